"""Words of a batch as letters again, for the recognisers that read exactly one letter a position."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..logics.errors import WordError
from ..logics.words.batch import Batch, Ints


def letter_numbers(batch: Batch, letters: Sequence[str], recogniser: str) -> Ints:
    """For each position of the batch, which of the letters stands there."""
    numbers, holding = np.zeros((2, batch.size), np.int64)
    for k, letter in enumerate(letters):
        holds = batch.holds(letter)
        numbers[holds] = k
        holding += holds
    if (faulty := holding != 1).any():
        raise WordError(
            f"position {batch.index[faulty.argmax()]}: this {recogniser} reads exactly one letter "
            f"a position, out of {', '.join(letters[:30])}"
        )
    return np.asarray(numbers)


def spelled(batch: Batch, letters: Sequence[str]) -> list[list[int]]:
    """Each word as the numbers of its letters."""
    numbers = letter_numbers(batch, letters, "model").tolist()
    places = zip(batch.starts.tolist(), batch.lengths.tolist(), strict=True)
    return [numbers[start : start + n] for start, n in places]
