"""Lines of progress."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str], None]


def silent(message: str) -> None:
    """For a caller that shows no progress."""


def cells(progress: Progress, task: str) -> Callable[[int, float], None]:
    """What a search reports to."""
    return lambda seen, share: progress(f"{task}: {seen:,} cells, about {share:.0%} settled")
