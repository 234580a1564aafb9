"""Samples of any language: by rejection where words are common, else by the solver and local edits.

Every budget here counts work and not time, so a seed gives the same words however busy the machine is.
"""

from __future__ import annotations

import random
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ..membership import accepts_words
from ..unroll.space import Codes, Point, Space
from .edits import walk

if TYPE_CHECKING:
    from ..unroll.encoding import Encoding

_ROUND = 128
_DRAWS_PER_WORD = 64
_FIRST_WORDS = 4
_WALKERS = 32
_STEPS_BETWEEN = 30
_PATIENT_ROUNDS = 6


def random_rows(space: Space, rng: random.Random, many: int = _ROUND) -> Codes:
    generator = np.random.default_rng(rng.getrandbits(64))
    return generator.integers(space.radices or 1, size=(many, len(space.radices)), dtype=np.int32)


def by_rejection(space: Space, k: int, accepted: bool, rng: random.Random) -> list[Point]:
    """Up to k words. It stops once too few of the words drawn have the verdict."""
    found: list[Point] = []
    drawn, many = 0, 16 if space.fields else _ROUND
    while len(found) < k and drawn <= _DRAWS_PER_WORD * len(found):
        space.deadline.check()
        rows = random_rows(space, rng, many)
        points = [Point(row, _random_numbers(space, rng)) for row in rows]
        if space.fields:
            kept = accepts_words(space.sentences[0], list(map(space.word, points))) == accepted
        else:
            kept = space.wanted(rows, [[accepted]])
        found += [point for point, keep in zip(points, kept, strict=True) if keep]
        drawn += many
    return found[:k]


def _random_numbers(space: Space, rng: random.Random) -> dict[tuple[str, int], Fraction]:
    low, high = rng.choice([(0, 9), (-9, 9), (0, 99)])
    return {(name, p): Fraction(rng.randint(low, high)) for name in space.fields for p in range(space.n)}


def series(encoding: Encoding, point: Point, k: int, rng: random.Random) -> list[Point]:
    """The solver chooses which inequalities hold, and then the numbers move within them."""
    from ..unroll.numbers import ROOMY, on_grid, refilled, shaken

    found: list[Point] = []
    gridded = False
    while len(found) < k:
        point = _near_random(encoding, rng) or point
        fresh = refilled(encoding, point, rng)
        if fresh is None and not gridded:
            (encoding, point), gridded = on_grid(encoding, point, ROOMY), True
        else:
            found.append(fresh or shaken(encoding, point, rng))
    return found


def words(encoding: Encoding, point: Point, k: int, accepted: bool, rng: random.Random) -> list[Point]:
    """Walks from the solver's words. A walker that is stuck gets a new word, while the solver has any."""
    from ..unroll.encoding import EFFORT, Undecided

    known = [point.codes]
    more = True

    def another() -> Codes:
        nonlocal more
        if more:
            encoding.exclude(known[-1].tolist())
            try:
                found = _near_random(encoding, rng) or encoding.solve(effort=10 * EFFORT)
            except Undecided:
                found = None
            if found is not None:
                known.append(found.codes)
                return found.codes
            more = False
        return rng.choice(known)

    starts = [another() for _ in range(min(k, _FIRST_WORDS))]
    rows = np.array([starts[w % len(starts)] for w in range(min(k, _WALKERS))])
    sample: list[Codes] = []
    while len(sample) < k and more:
        before, rows = rows, next(islice(walk(encoding.space, rows, accepted, rng), _STEPS_BETWEEN, None))
        for stuck in np.flatnonzero((rows == before).all(axis=1)).tolist():
            rows[stuck] = another()
        sample += list(rows)
    sample += [rng.choice(known) for _ in range(k - len(sample))]
    return [Point(row, {}) for row in sample[:k]]


def _near_random(encoding: Encoding, rng: random.Random) -> Point | None:
    """A solution that shares much with a random word: wishes are dropped until the rest can be met."""
    from ..unroll.encoding import EFFORT, Undecided

    wishes: list[Any] = [encoding.slot_is(s, rng.randrange(r)) for s, r in enumerate(encoding.space.radices)]
    wishes += [encoding.inequality_is(node, rng.random() < 0.5) for node in encoding.inequalities]
    rng.shuffle(wishes)
    rounds = 0
    while wishes:
        rounds += 1
        try:
            if (point := encoding.solve(wishes, EFFORT)) is not None:
                return point
        except Undecided:
            del wishes[len(wishes) // 4 :]
            continue
        conflict = encoding.conflict()
        if not (blamed := [k for k, wish in enumerate(wishes) if wish.get_id() in conflict]):
            break
        for k in reversed(blamed[len(blamed) // 2 :]):
            del wishes[k]
        if rounds > _PATIENT_ROUNDS:
            del wishes[len(wishes) * 3 // 4 :]
    return None
