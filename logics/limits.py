"""What kamp refuses to start, so that it neither hangs nor runs out of memory."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .errors import LimitError, UsageError

MAX_DIGITS = 4000
"""Of a numerator or denominator. Python refuses to print integers that are much longer."""

MAX_FORMULA_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Limits:
    """The budget of one evaluation. A step is about one array element, or a nanosecond."""

    work: float = 2e10
    memory: float = 1e9

    def __post_init__(self) -> None:
        for name, value in (("max_work", self.work), ("max_memory", self.memory)):
            if not isinstance(value, int | float) or not value > 0:
                raise UsageError(f"{name} must be a positive number, not {value!r}")

    def allow_work(self, steps: float, task: str) -> None:
        if steps > self.work:
            raise LimitError(
                f"{task} would take about {roughly(steps)} steps, and the limit is {roughly(self.work)}. "
                "Raise it with --max-work (max_work= in Python)."
            )

    def allow_memory(self, size: float, task: str) -> None:
        if size > self.memory:
            raise LimitError(
                f"{task} would take about {roughly(size)} bytes, and the limit is {roughly(self.memory)}. "
                "Raise it with --max-memory (max_memory= in Python)."
            )


def roughly(amount: float) -> str:
    """Two digits of a positive number of any size, in the form that the options take."""
    if amount < 10_000 or amount == math.inf:
        return f"{amount:.0f}"
    exponent, fraction = divmod(math.log10(amount), 1)
    return f"{10**fraction:.1f}".removesuffix(".0") + f"e{exponent:.0f}"
