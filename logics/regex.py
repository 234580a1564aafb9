"""The nodes of regular expressions."""

from __future__ import annotations

from .common import Formula
from .graph import Node


class Pattern(Node):
    """A set of words."""


class Symbols(Pattern):
    """One letter that is among `letters`, or with `negated` is not. `.` excludes none."""

    letters: tuple[str, ...]
    negated: bool = False

    def takes(self, letter: str) -> bool:
        return (letter in self.letters) != self.negated


class Concatenation(Pattern):
    """No parts, or two or more."""

    parts: tuple[Pattern, ...]


class Choice(Pattern):
    """Two or more options."""

    options: tuple[Pattern, ...]


class Repeat(Pattern):
    body: Pattern
    low: int
    high: int | None


class Matches(Formula):
    """The whole word matches."""

    pattern: Pattern
