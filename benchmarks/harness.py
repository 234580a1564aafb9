"""Timing, the check that verdicts agree, and the rows of the table."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Job = Callable[[], object]

HEADER = "| | Case | kamp | Compared with | Measured | Target | Result | Beside rtamt |\n" + "|---" * 8 + "|"

_TIME_A_JOB = 0.5
_MAX_RUNS = 50


class Disagreement(Exception):
    """Two tools gave different verdicts, so their times mean nothing."""


@dataclass(frozen=True)
class Row:
    """One target. `rtamt` is how many times as fast as that monitor kamp is, for information."""

    case: str
    kamp: str
    other: str
    measured: str
    target: str
    met: bool
    rtamt: str = ""

    def markdown(self, workload: str) -> str:
        result = "met" if self.met else "**missed**"
        cells = (workload, self.case, self.kamp, self.other, self.measured, self.target, result, self.rtamt)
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


def faster(case: str, ours: Timing, theirs: Timing, target: float, rtamt: Timing | None = None) -> Row:
    """Positions a second, ours over theirs."""
    ratio = ours.rate / theirs.rate
    other = f"{theirs.tool}, {theirs}" + (
        f" on {theirs.size:,} positions" if theirs.size != ours.size else ""
    )
    beside = f"{figure(ours.rate / rtamt.rate)}×" if rtamt else ""
    return Row(case, str(ours), other, f"{figure(ratio)}× as fast", f"≥ {target}×", ratio >= target, beside)


def within(case: str, ours: Timing, floor: Timing, target: float) -> Row:
    ratio = floor.rate / ours.rate
    other = f"{floor.tool}, {floor}"
    return Row(case, str(ours), other, f"{figure(ratio)}× the time", f"≤ {target}×", ratio <= target)


def scaling(case: str, small: Job, tenfold: Job) -> Row:
    """Ten times the input may take 15 times the time and the memory."""
    before, after = timed("kamp", 1, small), timed("kamp", 10, tenfold)
    less, more = peak_bytes(small) / 1e6, peak_bytes(tenfold) / 1e6
    slower, larger = after.seconds / before.seconds, more / less
    return Row(
        f"{case}, ten times the input",
        f"{after}, {figure(more)} MB",
        f"a tenth: {before}, {figure(less)} MB",
        f"{figure(slower)}× the time, {figure(larger)}× the memory",
        "≤ 15×",
        max(slower, larger) <= 15,
    )
