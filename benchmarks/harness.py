"""Timing, the check that verdicts agree, and the rows of the table."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Job = Callable[[], object]

HEADER = "| | Case | kamp | Compared with | Measured | Target | Result |\n|---|---|---|---|---|---|---|"

_TIME_A_JOB = 0.5
_MAX_RUNS = 50


class Disagreement(Exception):
    """Two tools gave different verdicts, so their times mean nothing."""


@dataclass(frozen=True)
class Row:
    """A row without a target is for information."""

    case: str
    kamp: str
    other: str
    measured: str
    target: str = ""
    met: bool | None = None

    def markdown(self, workload: str) -> str:
        result = {True: "met", False: "**missed**", None: ""}[self.met]
        cells = (workload, self.case, self.kamp, self.other, self.measured, self.target, result)
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Timing:
    """A tool's best time on `size` positions."""

    tool: str
    size: int
    seconds: float

    @property
    def rate(self) -> float:
        return self.size / self.seconds

    def __str__(self) -> str:
        return f"{figure(self.seconds * 1000)} ms"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def agree(what: str, ours: ArrayLike, theirs: ArrayLike) -> None:
    """Verdicts that are all alike would agree with a constant, so they do not count."""
    left, right = np.asarray(ours), np.asarray(theirs)
    if left.shape != right.shape:
        raise Disagreement(f"{what}: {left.size} verdicts against {right.size}")
    if (differing := np.flatnonzero(left != right)).size:
        raise Disagreement(f"{what}: {differing.size} verdicts differ, the first at {differing[0]}")
    if left.all() or not left.any():
        raise Disagreement(f"{what}: the input gives only one verdict")


def timed(tool: str, size: int, job: Job) -> Timing:
    """The best of as many runs as fit in half a second, and of two at least."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < _TIME_A_JOB and len(times) < _MAX_RUNS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return Timing(tool, size, min(times))


def peak_bytes(job: Job) -> int:
    """The most that Python and NumPy hold at once during the job, beyond its input."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def faster(case: str, ours: Timing, theirs: Timing, target: float | None = None) -> Row:
    """Positions a second, ours over theirs."""
    ratio = ours.rate / theirs.rate
    other = f"{theirs.tool}, {theirs}" + (
        f" on {theirs.size:,} positions" if theirs.size != ours.size else ""
    )
    goal, met = (f"≥ {target}×", ratio >= target) if target else ("", None)
    return Row(case, str(ours), other, f"{figure(ratio)}× as fast", goal, met)


def within(case: str, ours: Timing, floor: Timing, target: float) -> Row:
    ratio = floor.rate / ours.rate
    other = f"{floor.tool}, {floor}"
    return Row(case, str(ours), other, f"{figure(ratio)}× the time", f"≤ {target}×", ratio <= target)


def scaling(case: str, small: Job, tenfold: Job) -> Iterator[Row]:
    """Ten times the input may take 15 times the time and the memory."""
    case, other = f"{case}, ten times the input", "a tenth of it"
    before, after = timed("kamp", 1, small), timed("kamp", 10, tenfold)
    ratio = after.seconds / before.seconds
    yield Row(case, str(after), f"{other}, {before}", f"{figure(ratio)}× the time", "≤ 15×", ratio <= 15)
    less, more = peak_bytes(small) / 1e6, peak_bytes(tenfold) / 1e6
    measured = f"{figure(more / less)}× the memory"
    yield Row(case, f"{figure(more)} MB", f"{other}, {figure(less)} MB", measured, "≤ 15×", more <= 15 * less)
