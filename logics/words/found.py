"""Words that kamp finds, in the forms in which users get them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from ..numerals import format_number
from .letters import EMPTY_WORD, format_word, split_word

Symbol: TypeAlias = str | frozenset[str]
"""A letter, or the propositions that hold at one position of a trace."""

Series: TypeAlias = Mapping[str, Sequence[Fraction | int | bool | str]]
Word: TypeAlias = Sequence[Symbol] | Series
"""`read_word` takes each of these."""


def length(word: Word) -> int:
    return len(next(iter(word.values()), ())) if isinstance(word, Mapping) else len(word)


def present(word: Word, letters: Collection[str]) -> Any:
    """Text if every letter is one character; otherwise a list of tokens or of sets, or a dict of columns."""
    if isinstance(word, Mapping):
        return {name: [_plain(cell) for cell in cells] for name, cells in word.items()}
    tokens = [symbol for symbol in word if isinstance(symbol, str)]
    if len(tokens) < len(word):
        return [set(symbol) for symbol in word]
    text = "".join(tokens)
    one_each = all(len(letter) == 1 for letter in letters) and split_word(text, letters) == tokens
    return text if one_each else tokens


def _plain(cell: Fraction | int | bool | str) -> Fraction | int | bool | str:
    return int(cell) if isinstance(cell, Fraction) and cell.denominator == 1 else cell


def to_text(word: Word, letters: Collection[str]) -> str:
    """One line that `kamp check` reads back."""
    if not isinstance(word, Mapping):
        shown = [s if isinstance(s, str) else "{" + ",".join(sorted(s)) + "}" for s in word]
        return format_word(shown, letters)
    if not length(word):
        return EMPTY_WORD
    return " ".join(f"{name}={','.join(map(_cell, cells))}" for name, cells in word.items())


def _cell(cell: Fraction | int | bool | str) -> str:
    return (
        str(cell).lower()
        if isinstance(cell, bool)
        else cell
        if isinstance(cell, str)
        else format_number(cell)
    )


def to_json(word: Word, letters: Collection[str]) -> Any:
    """As `present`, with sets as sorted lists, and numbers that are not whole as exact text."""
    given = present(word, letters)
    if isinstance(given, dict):
        return {
            name: [_cell(c) if isinstance(c, Fraction) else c for c in cells] for name, cells in given.items()
        }
    return given if isinstance(given, str) else [s if isinstance(s, str) else sorted(s) for s in given]
