"""The arithmetic of the forward pass, on tables: exact rationals, or the rules of a fixed-point format."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from ...logics.errors import UnsupportedError
from ...models.transformer.affine import Affine
from ...models.transformer.fixed import FixedRules, rounded
from ...models.transformer.network import FixedPoint, Norm
from .tables import Table, Tables


class ExactTables:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables

    def weight(self, weight: Fraction) -> Fraction | int:
        return weight.numerator if weight.denominator == 1 else weight

    def rescale(self, products: Any) -> Any:
        return products

    def saturate(self, number: Any) -> Any:
        return number

    def standardise(self, norm: Norm, x: list[Table]) -> list[Table]:
        raise UnsupportedError("layer norm takes a square root, so it is not exact: use quantize first")

    def score(self, query: Sequence[Any], key: Sequence[Any]) -> Any:
        return self.saturate(self.rescale(sum(map(operator.mul, query, key))))

    def read(self, entries: list[Table]) -> list[Table]:
        one = self.weight(Fraction(1))
        return [self._map(lambda bit: bit * one, entry) for entry in entries]

    def apply(self, affine: Affine, x: list[Table]) -> list[Table]:
        return [self._row(affine.by_row.get(row, {}), x) for row in range(affine.outputs)]

    def add(self, x: list[Table], y: list[Table]) -> list[Table]:
        return [self._map(self.saturate, self._sum([(1, u), (1, v)])) for u, v in zip(x, y, strict=True)]

    def relu(self, x: list[Table]) -> list[Table]:
        return [self._map(lambda number: max(number, 0), column) for column in x]

    def normalised(self, norm: Norm | None, x: list[Table]) -> list[Table]:
        return x if norm is None else self.apply(norm.output, self.standardise(norm, x))

    def _row(self, row: dict[int, Fraction], x: list[Table]) -> Table:
        bias = self.weight(row.get(len(x), Fraction(0)))
        total = self._sum([(self.weight(weight), x[k]) for k, weight in row.items() if k < len(x)])
        return self._map(lambda products: self.saturate(self.rescale(products) + bias), total)

    def _sum(self, terms: list[tuple[Any, Table]]) -> Table:
        scaled = [table.map(partial(operator.mul, weight)) for weight, table in terms if weight]
        return reduce(partial(self.tables.combine, operator.add), scaled or [self.tables.constant(0)])

    def _map(self, function: Callable[[Any], Any], column: Table) -> Table:
        """A bit gets two cases of its own, so that its formula is φ and ¬φ."""
        return self.tables.merged(column.map(function), 2)


class FixedTables(ExactTables):
    """Numbers are integers, in units of the last bit."""

    def __init__(self, tables: Tables, form: FixedPoint) -> None:
        super().__init__(tables)
        self.rules = FixedRules(form)

    def weight(self, weight: Fraction) -> int:
        return int(self.rules.units(np.array([float(self.saturate(weight))]))[0])

    def rescale(self, products: Any) -> Any:
        return rounded(products, self.rules.unit)

    def saturate(self, number: Any) -> Any:
        return min(max(number, self.rules.low), self.rules.high)

    def standardise(self, norm: Norm, x: list[Table]) -> list[Table]:
        whole = self.tables.joint(x)
        vectors = self.rules.standardise(norm, np.array(whole.values, np.int64))
        return [Table(whole.cases, values) for values in vectors.T.tolist()]
