"""Σ coefficient·window + constant ⋈ 0 on a run of rows, exactly, by the cheapest arithmetic that suffices.

Rows are taken in chunks that stay in the cache. A chunk is decided in machine integers if its values
are short decimals and the sum cannot overflow. Otherwise it is summed in doubles with a bound on the
error, and only the rows whose sign the bound leaves in doubt are summed again without rounding.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...logics.common import RELATIONS, Compare
from ...logics.limits import Limits
from ...logics.temporal import Field
from ...logics.words.batch import Bools, Ints
from ...logics.words.numbers import INT64_LIMIT, Doubles, Floats, Numbers, common_denominator

CHUNK = 1 << 15

_TASK = "evaluating this constraint exactly"
_TINY = 2.0**-1000
_LONG_DENOMINATOR = 1 << 4096
# In steps: reading one value exactly, and one operation on Python's integers and on its fractions.
_CONVERSION_COST, _INTEGER_COST, _FRACTION_COST = 1000, 50, 2000


class _Window(NamedTuple):
    """`weight` times the sum of `width` values, which start `offset` rows into a stretch."""

    weight: int
    offset: int
    width: int


@dataclass
class _Stretch:
    """Windows on one column that lie so close together that one slice of it serves them all."""

    column: Numbers
    first: int
    last: int
    windows: list[_Window]


class Inequality:
    """A comparison of fields, multiplied out to integer coefficients."""

    def __init__(self, node: Compare, columns: Mapping[str, Numbers], limits: Limits) -> None:
        difference = node.difference()
        scale = math.lcm(*(c.denominator for c in (*difference.coefficients, difference.constant)))
        weights = {term: int(c * scale) for term, c in difference.items() if c and isinstance(term, Field)}
        self._relation = node.relation
        self._compare = RELATIONS[node.relation]
        self._constant = int(difference.constant * scale)
        self._stretches = _stretches(weights, columns)
        self._windows = [window for stretch in self._stretches for window in stretch.windows]
        self._limits = limits
        self._work = 0

    def decide(self, start: int, out: Bools) -> None:
        """Fill `out` with the verdicts from row `start` on. Every window must stay inside its column."""
        if not self._windows:
            out[:] = self._compare(self._constant, 0)
            return
        self._spend(len(out) * len(self._windows))
        step = max(CHUNK, *(stretch.last - stretch.first for stretch in self._stretches))
        for done in range(0, len(out), step):
            row, count = start + done, min(step, len(out) - done)
            slices = [s.column[row + s.first : row + s.last + count] for s in self._stretches]
            verdicts = self._by_order(slices, count)
            if verdicts is None:
                verdicts = self._in_integers(slices, count)
            out[done : done + count] = self._in_doubles(slices, count) if verdicts is None else verdicts

    def _spend(self, steps: int) -> None:
        self._work += steps
        self._limits.allow_work(self._work, _TASK)

    def _by_order(self, slices: Sequence[Numbers], count: int) -> Bools | None:
        """One cell against another needs no arithmetic: doubles are ordered as their decimals are."""
        if self._constant or len(self._windows) != 2 or sum(window.weight for window in self._windows):
            return None
        cells = {
            weight > 0: numbers.values[offset : offset + count]
            for stretch, numbers in zip(self._stretches, slices, strict=True)
            for weight, offset, width in stretch.windows
            if width == 1 and isinstance(numbers, Floats)
        }
        return np.asarray(self._compare(cells[True], cells[False])) if len(cells) == 2 else None

    def _in_integers(self, slices: Sequence[Numbers], count: int) -> Bools | None:
        scaled = [form for numbers in slices if (form := numbers.scaled()) is not None]
        if len(scaled) < len(slices):
            return None
        common = math.lcm(*(form.denominator for form in scaled))
        terms = [
            (form.values, peak, _Window(weight * (common // form.denominator), offset, width))
            for stretch, form in zip(self._stretches, scaled, strict=True)
            for peak in [form.peak()]
            for weight, offset, width in stretch.windows
        ]
        divisor = math.gcd(*(window.weight for _, _, window in terms))
        if (
            sum(peak * abs(window.weight) * window.width for _, peak, window in terms)
            >= INT64_LIMIT * divisor
        ):
            return None
        total = np.zeros(count, np.int64)
        for values, _, (weight, offset, width) in terms:
            sums = _running_sums(values[offset : offset + count + width - 1], width)
            if weight == -divisor:
                total -= sums
            else:
                total += sums if weight == divisor else sums * (weight // divisor)
        floor, remainder = divmod(-self._constant * common, divisor)
        if remainder:  # No total equals the threshold, so each lies on one side of it.
            return np.asarray(np.where(total > floor, self._compare(1, 0), self._compare(-1, 0)))
        return np.asarray(self._compare(total, floor))

    def _in_doubles(self, slices: Sequence[Numbers], count: int) -> Bools:
        """The standard bound for a sum: the roundings that a term meets, times the sum of magnitudes.

        Coefficients are scaled to at most 1, so underflow adds less than `_TINY` for each value. Overflow
        makes the magnitude infinite, which leaves the row in doubt.
        """
        largest = max(abs(self._constant), *(abs(window.weight) for window in self._windows))
        total = np.full(count, self._constant / largest)
        magnitude = np.abs(total)
        widths = [window.width for window in self._windows]
        roundings = len(widths) + 2 * max(widths).bit_length() + 8
        with np.errstate(all="ignore"):
            for stretch, numbers in zip(self._stretches, slices, strict=True):
                values = numbers.approximate()
                sizes = np.abs(values)
                for weight, offset, width in stretch.windows:
                    rows, coefficient = slice(offset, offset + count + width - 1), weight / largest
                    total += coefficient * _doubling_sums(values[rows], width)
                    magnitude += max(abs(coefficient), _TINY) * _doubling_sums(sizes[rows], width)
            certain = np.abs(total) > magnitude * (roundings * 2.0**-52) + _TINY * (sum(widths) + 1)
            verdicts: Bools = self._compare(total, 0)
        if not certain.all():
            doubtful = np.flatnonzero(~certain)
            verdicts[doubtful] = self._without_rounding(slices, doubtful)
        return verdicts

    def _without_rounding(self, slices: Sequence[Numbers], rows: Ints) -> Bools:
        """Python's numbers in arrays of objects. Only the values that these rows read are converted."""
        total, scale = np.full(len(rows), self._constant, object), 1
        for stretch, numbers in zip(self._stretches, slices, strict=True):
            needed = _covered(rows, stretch.windows, len(numbers))
            values, denominator = self._objects(numbers[needed], stretch, len(rows))
            common = math.lcm(scale, denominator)
            total *= common // scale
            scale = common
            for weight, offset, width in stretch.windows:
                sums = _running_sums(values, width)[np.searchsorted(needed, rows + offset)]
                total += sums * (weight * (common // denominator))
        return np.asarray(self._compare(total, 0))

    def _objects(self, numbers: Numbers, stretch: _Stretch, rows: int) -> tuple[NDArray[Any], int]:
        """Integers over one denominator, or fractions over 1 if that denominator would be very long."""
        self._spend(len(numbers) * _CONVERSION_COST)
        ratios = numbers.ratios()
        denominators = {denominator for _, denominator in ratios}
        operations = sum(rows + (window.width > 1) * len(numbers) for window in stretch.windows)
        if (common := common_denominator(denominators, _LONG_DENOMINATOR)) is not None:
            self._spend(operations * _INTEGER_COST)
            return np.array([p * (common // q) for p, q in ratios], object), common
        # The denominator of a running sum grows towards the product of all those before it.
        wide = any(window.width > 1 for window in stretch.windows)
        size = sum(q.bit_length() for q in denominators) // 4 if wide else 0
        self._limits.allow_memory(len(numbers) * size, _TASK)
        self._spend(operations * (_FRACTION_COST + size**2 // 100))
        return np.array([Fraction(p, q) for p, q in ratios], object), 1


def _stretches(weights: Mapping[Field, int], columns: Mapping[str, Numbers]) -> list[_Stretch]:
    stretches: list[_Stretch] = []
    for field in sorted(weights, key=lambda field: (field.name, field.first)):
        column = columns[field.name]
        if not stretches or stretches[-1].column is not column or field.first > stretches[-1].last + CHUNK:
            stretches.append(_Stretch(column, field.first, field.last, []))
        stretch = stretches[-1]
        stretch.last = max(stretch.last, field.last)
        width = field.last - field.first + 1
        stretch.windows.append(_Window(weights[field], field.first - stretch.first, width))
    return stretches


def _covered(rows: Ints, windows: Sequence[_Window], size: int) -> Ints:
    """The places of a slice that some window reads at one of the rows, in order."""
    edges = np.zeros(size + 1, np.int64)
    for _, offset, width in windows:
        edges[rows + offset] += 1
        edges[rows + offset + width] -= 1
    return np.flatnonzero(np.cumsum(edges))


def _running_sums(values: NDArray[Any], width: int) -> NDArray[Any]:
    """The sum of every window. A prefix sum may wrap around: the difference of two is right if it fits."""
    if width == 1:
        return values
    prefix = np.zeros(len(values) + 1, values.dtype)
    np.cumsum(values, out=prefix[1:])
    return np.asarray(prefix[width:] - prefix[:-width])


def _doubling_sums(values: Doubles, width: int) -> Doubles:
    """The sum of every window, in which a value meets two roundings for each bit of the width.

    Prefix sums would let one large value spoil every window after it.
    """
    sums, summed = values, 1
    for bit in bin(width)[3:]:
        sums = sums[:-summed] + sums[summed:]
        summed *= 2
        if bit == "1":
            sums = sums[:-1] + values[summed:]
            summed += 1
    return sums
