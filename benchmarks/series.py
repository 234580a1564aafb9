"""B: linear constraints at every row of a series of integers, or of prices with two decimals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kamp

from .harness import Row, Timing, agree, faster, scaling, timed
from .peers import Peer, Rtamt, Sentil

Column = NDArray[Any]


@dataclass(frozen=True)
class Constraint:
    """`in_stl` and `in_numpy` read the shifted columns x0 … x`reach`."""

    name: str
    formula: str
    reach: int
    in_stl: str
    in_numpy: Callable[[list[Column]], Column]

    def shifted(self, x: Column) -> list[Column]:
        return [x[k : len(x) - self.reach + k] for k in range(self.reach + 1)]


CONSTRAINTS = [
    Constraint("DOUBLE", "2*x < x[1]", 1, "2*x0 < x1", lambda x: 2 * x[0] < x[1]),
    Constraint(
        "uptrend",
        "7*x[6] > sum(x[0..6])",
        6,
        "7*x6 > x0 + x1 + x2 + x3 + x4 + x5 + x6",
        lambda x: 7 * x[6] > sum(x),
    ),
]
TARGETS = {"int64": 20, "float64": 8}

_ROUNDING = 1e-6
"""Below this robustness a peer's floating point cannot tell a tie from a win. True margins are ≥ 0.01."""


def _peer(kind: Peer, constraint: Constraint, x: Column) -> Timing:
    peer = kind(constraint.in_stl, [{f"x{k}": column for k, column in enumerate(constraint.shifted(x))}])
    ours = kamp.define(constraint.formula).positions({"x": x})[: -constraint.reach]
    agree(f"{constraint.formula} and {peer.name}", ours, peer.robustness()[0] > _ROUNDING)
    return timed(peer.name, len(x), peer.run)


def rows() -> Iterator[Row]:
    cents = np.random.default_rng(0).integers(1, 100_000, 10**7)
    for constraint in CONSTRAINTS:
        language = kamp.define(constraint.formula)
        exact = np.append(constraint.in_numpy(constraint.shifted(cents)), [False] * constraint.reach)
        for kind, x in (("int64", cents), ("float64", cents / 100)):
            name = f"{constraint.name}, {kind}"
            agree(f"{name} and arithmetic in whole cents", language.positions({"x": x}), exact)
            rtamt = _peer(Rtamt, constraint, x[: 10**4])
            jobs = {size: partial(language.positions, {"x": x[:size]}) for size in (10**6, 10**7)}
            for size, job in jobs.items():
                sentil = _peer(Sentil, constraint, x[:size])
                case, ours = f"{name}, {size:,} rows", timed("kamp", size, job)
                yield faster(case, ours, sentil, TARGETS[kind], rtamt)
            yield scaling(name, *jobs.values())
