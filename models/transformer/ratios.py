"""Arrays of exact rationals: machine integers while they fit, and Python's integers beyond."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Whole: TypeAlias = Array | int


def magnitude(values: Whole) -> int:
    if isinstance(values, int):
        return abs(values)
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def fitted(values: Array, bound: int) -> Array:
    """In a type that holds every integer up to this magnitude."""
    if values.dtype.kind == "f":
        values = values.astype(np.int64)
    return values.astype(np.int64 if bound < 2**62 else object, copy=False)


def for_products(values: Array, bound: int) -> Array:
    """As doubles if they hold every integer up to this magnitude, because BLAS multiplies them fastest."""
    return values.astype(np.float64) if bound < 2**53 else fitted(values, bound)


def times(left: Whole, right: Whole) -> Any:
    if isinstance(right, int) and (right == 1 or isinstance(left, int)):
        return left if right == 1 else left * right
    bound = max(magnitude(left), 1) * max(magnitude(right), 1)
    left, right = (x if isinstance(x, int) else fitted(x, bound) for x in (left, right))
    return left * right


def quotient(dividend: Whole, divisor: Whole) -> Any:
    return _apply(np.floor_divide, dividend, divisor)


def _apply(operation: np.ufunc, left: Whole, right: Whole) -> Any:
    bound = max(magnitude(left), magnitude(right))
    result = operation(
        *(fitted(np.array(x, object) if isinstance(x, int) else x, bound) for x in (left, right))
    )
    return int(result) if np.ndim(result) == 0 else result


def lcm(left: Whole, right: Whole) -> Whole:
    if isinstance(left, int) and isinstance(right, int):
        return math.lcm(left, right)
    multiple: Whole = times(left, quotient(right, _apply(np.gcd, left, right)))
    return multiple


@dataclass(frozen=True, eq=False)
class Ratios:
    """One number for each word and position. Both parts broadcast to that shape. Denominators are > 0."""

    numerators: Array
    denominators: Whole = 1

    @classmethod
    def reduced(cls, numerators: Array, denominators: Whole) -> Ratios:
        """With small parts, and with one denominator for all where they are equal."""
        if not isinstance(denominators, int):
            divisors = _apply(np.gcd, numerators, denominators)
            numerators, each = quotient(numerators, divisors), quotient(denominators, divisors)
            largest = magnitude(each)
            denominators = largest if each.min() == largest else fitted(each, largest)
        elif denominators > 1:
            divisor = math.gcd(denominators, int(np.gcd.reduce(numerators, axis=None)))
            numerators, denominators = quotient(numerators, divisor), denominators // divisor
        return cls(fitted(numerators, magnitude(numerators)), denominators)

    def over_one_denominator(self) -> Ratios:
        """With one denominator for all positions of a word."""
        if isinstance(self.denominators, int):
            return self
        common = np.lcm.reduce(self.denominators.astype(object), axis=1, keepdims=True)
        return Ratios(times(self.numerators, quotient(common, self.denominators)), common)

    def fractions(self) -> Array:
        fractions: Array = np.frompyfunc(Fraction, 2, 1)(
            self.numerators.astype(object), _objects(self.denominators)
        )
        return fractions

    def doubles(self) -> NDArray[np.float64]:
        """Each correctly rounded. Raises `OverflowError` if one is too large."""
        small = max(magnitude(self.numerators), magnitude(self.denominators)) < 2**53
        parts = (self.numerators, self.denominators)
        return np.asarray(np.true_divide(*(parts if small else map(_objects, parts))), np.float64)


def _objects(values: Whole) -> Array:
    return np.array(values, object)


ZERO = Ratios(np.zeros((1, 1), np.int64))
ONE = Ratios(np.ones((1, 1), np.int64))


def on_common_denominator(columns: Sequence[Ratios]) -> tuple[list[Array], Whole]:
    common: Whole = 1
    for column in columns:
        common = lcm(common, column.denominators)
    return [times(column.numerators, quotient(common, column.denominators)) for column in columns], common


def weighted_sum(weights: Sequence[Fraction | int], columns: Sequence[Ratios]) -> Ratios:
    if len(columns) == 1 and weights[0] == 1:
        return columns[0]
    scale = math.lcm(*(weight.denominator for weight in weights))
    whole = all(isinstance(column.denominators, int) and column.denominators == 1 for column in columns)
    parts, common = (
        ([column.numerators for column in columns], 1) if whole else on_common_denominator(columns)
    )
    factors = [int(weight * scale) for weight in weights]
    bound = sum(abs(factor) * max(magnitude(part), 1) for factor, part in zip(factors, parts, strict=True))
    total = reduce(
        np.add, (fitted(part, bound) * factor for factor, part in zip(factors, parts, strict=True))
    )
    return Ratios.reduced(total, times(common, scale))
