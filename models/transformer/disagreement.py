"""How often two networks over the same inputs differ, on a seeded sample of words."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from ...logics.errors import UsageError, whole_number
from ...logics.words import found
from ...logics.words.reading import read_words
from .forward import Run, logits
from .inputs import Inputs
from .network import Network
from .ratios import Array

_RANDOM_WORDS = 1000
_LONGEST = 100
_MOST_BLANKS = 256


@dataclass(frozen=True)
class Disagreement:
    """Of `tried` distinct words, none longer than `longest`, the verdicts on `differing` differ.

    `word` is a shortest of those in the sample, as `accepts` takes it, or None. A sample proves no equality.
    """

    tried: int
    differing: int
    longest: int
    word: Any = None

    def __str__(self) -> str:
        return (
            f"the verdicts differ on {self.differing:,} of {self.tried:,} sampled words "
            f"of length up to {self.longest:,}"
        )


def disagreement(original: Network, quantised: Network, seed: int = 0) -> Disagreement:
    """Each network runs in its own number type, on words that both of them take."""
    if original.inputs.reader != quantised.inputs.reader:
        raise UsageError("the two models read different letters or fields")
    rng = random.Random(whole_number(seed, "the seed"))
    longest = min(within_reach(original, _LONGEST), within_reach(quantised, _LONGEST))
    words = sample(original.inputs, _RANDOM_WORDS, longest, rng)
    differ = np.flatnonzero((read_out(original, words) > 0) != (read_out(quantised, words) > 0))
    shortest = found.present(words[differ[0]], original.inputs.letters) if len(differ) else None
    return Disagreement(len(words), len(differ), found.length(words[-1]), shortest)


def read_out(network: Network, words: Sequence[found.Word]) -> Array:
    batches = read_words(words, network.inputs.reader)
    return np.concatenate([logits(network, batch, Run()) for batch in batches])


def within_reach(network: Network, length: int) -> int:
    """This length, or less if the network does not take it or would pad it with too many blanks."""
    if network.inputs.padding:
        length = min(length, int(_MOST_BLANKS ** (1 / network.inputs.padding)))
    promised = network.lengths[network.numbers]
    return length if promised is None else min(length, promised)


def sample(inputs: Inputs, size: int, longest: int, rng: random.Random) -> list[found.Word]:
    """Distinct words, shortest first: all short ones, and `size` draws of varied letter frequencies."""
    lengths = [rng.randint(0, rng.choice((longest // 4, longest))) for _ in range(size)]
    if inputs.fields:
        tables = dict.fromkeys(_columns(inputs, n, rng) for n in sorted(lengths))
        names = (*inputs.fields, *inputs.letters)
        return [dict(zip(names, map(list, table), strict=True)) for table in tables]
    words: list[tuple[found.Symbol, ...]] = [()]
    for n in range(1, longest + 1):
        if inputs.props or len(words) + len(inputs.letters) ** n > size // 2:
            break
        words += product(inputs.letters, repeat=n)
    words += [_word(inputs, n, rng) for n in lengths]
    return [list(word) for word in sorted(dict.fromkeys(words), key=len)]


def _word(inputs: Inputs, n: int, rng: random.Random) -> tuple[found.Symbol, ...]:
    even = rng.random() < 1 / 3
    shares = {letter: 0.5 if even else 1 - rng.random() for letter in inputs.letters}
    if inputs.props:
        return tuple(frozenset(p for p, share in shares.items() if rng.random() < share) for _ in range(n))
    return tuple(rng.choices(inputs.letters, list(shares.values()), k=n))


def _columns(inputs: Inputs, n: int, rng: random.Random) -> tuple[tuple[Fraction | bool, ...], ...]:
    """Fields hold quarters from −2 to 2."""
    numbers = [tuple(Fraction(rng.randint(-8, 8), 4) for _ in range(n)) for _ in inputs.fields]
    return (*numbers, *(tuple(rng.random() < 0.5 for _ in range(n)) for _ in inputs.letters))
