"""Constraints on one row of a series, and the rows that satisfy them, by Z3."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import z3

from ..logics.common import RELATIONS, And, Compare, Constant, Formula, Iff, Implies, Linear, Not, Or
from ..logics.deadline import Deadline
from ..logics.graph import Node, fold
from ..logics.temporal import Field, Letter
from .solver import Solver

Row: TypeAlias = dict[str, Fraction | bool]

_CONNECTIVES = {Not: z3.Not, And: z3.And, Or: z3.Or, Implies: z3.Implies}


class Rows:
    """Linear constraints that have a real solution have a rational one, and Z3 gives that."""

    def __init__(self, fields: Sequence[str], flags: Sequence[str], deadline: Deadline) -> None:
        self._solver = Solver(deadline)
        sorts = {**dict.fromkeys(fields, z3.Real), **dict.fromkeys(flags, z3.Bool)}
        self._cells = {name: sorts[name](f"c{k}", self._solver.context) for k, name in enumerate(sorts)}

    def satisfying(self, guard: Formula) -> Row | None:
        model = self._solver.solve(fold(guard, self._encode))
        if model is None:
            return None
        values = {name: model.eval(cell, model_completion=True) for name, cell in self._cells.items()}
        return {name: z3.is_true(x) if z3.is_bool(x) else _fraction(x) for name, x in values.items()}

    def kinds(self, atoms: Sequence[Formula]) -> Iterator[tuple[bool, ...]]:
        """Each combination of truth values that some row gives the atoms. It uses the solver up."""
        encoded = [fold(atom, self._encode) for atom in atoms]
        while (model := self._solver.solve()) is not None:
            values = [model.eval(atom, model_completion=True) for atom in encoded]
            yield tuple(map(z3.is_true, values))
            changes = [atom != value for atom, value in zip(encoded, values, strict=True)]
            self._solver.z3.add(z3.Or(z3.BoolVal(False, self._solver.context), *changes))

    def _encode(self, node: Node, value: Callable[[Node], Any]) -> Any:
        context = self._solver.context
        self._solver.deadline.check()
        match node:
            case Field(name) | Letter(name):
                return self._cells[name]
            case Linear():
                terms = [z3.RealVal(str(c), context) * value(term) for term, c in node.items()]
                return z3.Sum([z3.RealVal(str(node.constant), context), *terms])
            case Compare(left, relation, right):
                return RELATIONS[relation](value(left), value(right))
            case Constant(truth):
                return z3.BoolVal(truth, context)
            case Iff(left, right):
                return value(left) == value(right)
        return _CONNECTIVES[type(node)](*map(value, node.children))


def _fraction(number: Any) -> Fraction:
    """Through binary, because Python refuses to read long decimals."""
    above, below = number.numerator(), number.denominator()
    sign = -1 if above.as_string().startswith("-") else 1
    return Fraction(
        sign * int(z3.simplify(above * sign).as_binary_string(), 2), int(below.as_binary_string(), 2)
    )
