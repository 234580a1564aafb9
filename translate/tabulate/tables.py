"""Activations as tables: the value for each combination of a few choices that the circuit makes.

Functions of tables are computed here, and cost no gates. Gates are made when a table is *settled*: it becomes
a choice of its own, by a disjunctive normal form of depth 2 (Lemma 5.4). That forgets how it relates to other
tables, so later ones may list values that no word reaches. The wires of those are never 1.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

import numpy as np

from ...logics.limits import roughly
from ...logics.words.batch import Ints
from ...models.circuits.builder import ONE, ZERO, Builder, Wire
from ...models.circuits.circuit import Circuit

Options: TypeAlias = dict[Any, Wire]
"""For each value, the wire that says that it is the one."""

_SMALL = 128
"""A table of so many cases is not worth what settling its parts would forget."""

_STEPS_PER_OPERATION = 2000
_CASES_PER_OPERATION = 20
_OPERATIONS_PER_TABLE = 20
_BYTES_PER_CASE = 200


@dataclass(frozen=True, eq=False)
class Choice:
    """On every word exactly one of the wires is 1."""

    number: int
    wires: tuple[Wire, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """`codes` has an axis for each choice, and points into `values`, which are distinct."""

    choices: tuple[Choice, ...]
    codes: Ints
    values: tuple[Any, ...]

    def over(self, choices: Sequence[Choice]) -> Ints:
        """The codes, with an axis for each of these choices, which include its own."""
        own = [len(choice.wires) if choice in self.choices else 1 for choice in choices]
        return np.broadcast_to(self.codes.reshape(own), shape(choices))


def constant(value: Hashable) -> Table:
    return Table((), np.zeros((), np.int64), (value,))


def tabled(choices: Sequence[Choice], codes: Ints, values: Iterable[Hashable]) -> Table:
    """With equal values merged, and without the choices that make no difference."""
    distinct: dict[Hashable, int] = {}
    merged = np.array([distinct.setdefault(value, len(distinct)) for value in values])
    codes, kept = merged[codes.ravel()].reshape(shape(choices)), list(choices)
    for axis in reversed(range(len(choices))):
        if (codes == codes.take([0], axis)).all():
            codes = np.asarray(codes.take(0, axis))
            del kept[axis]
    return Table(tuple(kept), codes, tuple(distinct))


def in_order(choices: Iterable[Choice]) -> tuple[Choice, ...]:
    return tuple(sorted(set(choices), key=attrgetter("number")))


def choices_of(tables: Iterable[Table]) -> tuple[Choice, ...]:
    return in_order(choice for table in tables for choice in table.choices)


def shape(choices: Iterable[Choice]) -> list[int]:
    return [len(choice.wires) for choice in choices]


def cases(tables: Iterable[Table]) -> int:
    """Of a function of them all."""
    return math.prod(shape(choices_of(tables)))


class Tabulator:
    """Makes the tables of one circuit. Each piece of work is charged to the limits before it is done."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._choices: dict[tuple[Wire, ...], Choice] = {}
        self._wires: dict[tuple[tuple[Choice, ...], bytes], list[Wire]] = {}
        self._spent: float = 0

    def foresee(self, operations: float, task: str) -> None:
        """Refuse now, if so many more operations on single values would pass the limit."""
        steps = (self._spent + operations) * _STEPS_PER_OPERATION
        self.builder.limits.allow_work(steps, f"the circuit, with {task},")

    def spend(self, operations: float, task: str) -> None:
        self.foresee(operations, task)
        self._spent += operations

    def allow_table(self, size: int, operations_each: float) -> None:
        task = f"a table of {roughly(size)} cases"
        self.builder.limits.allow_memory(size * _BYTES_PER_CASE, f"the circuit, with {task},")
        self.spend(_OPERATIONS_PER_TABLE + math.ceil(size * operations_each), task)

    def chosen(self, options: Mapping[Any, Wire]) -> Table:
        """Exactly one of the wires must be 1 on every word. The same wires make the same choice."""
        possible = sorted(((w, value) for value, w in options.items() if w != ZERO), key=itemgetter(0))
        wires, values = zip(*possible, strict=True)
        if wires[0] == ONE or len(wires) == 1:
            return constant(values[0])
        choice = self._choices.setdefault(wires, Choice(len(self._choices), wires))
        return Table((choice,), np.arange(len(wires)), values)

    def options(self, table: Table) -> Options:
        key = table.choices, table.codes.tobytes()
        if key not in self._wires:
            size, builder = table.codes.size, self.builder
            builder.allow(size, size * (len(table.choices) + 1))
            self.allow_table(size, 2)
            terms: list[list[Wire]] = [[] for _ in table.values]
            combinations = product(*(choice.wires for choice in table.choices))
            for code, wires in zip(table.codes.ravel().tolist(), combinations, strict=True):
                terms[code].append(builder.all(wires))
            self._wires[key] = list(map(builder.any, terms))
        pairs = zip(table.values, self._wires[key], strict=True)
        return {value: wire for value, wire in pairs if wire != ZERO}

    def map(self, function: Callable[..., Hashable], *tables: Table, cost: float = 1) -> Table:
        """The function of their values. A call of it takes about `cost` operations."""
        return self._joined(function, self.aligned(tables), cost)

    def vector(self, tables: Sequence[Table]) -> Table:
        return self.map(_tupled, *tables)

    def entries(self, vector: Table) -> list[Table]:
        return [self.map(itemgetter(k), vector) for k in range(len(vector.values[0]))]

    def aligned(self, tables: Sequence[Table]) -> Sequence[Table]:
        """The same activations, with some settled if that at least halves the cases of them all.

        Those that depend on the same choices are settled together, so they stay related.
        """
        size = cases(tables)
        if size <= max(_SMALL, *(table.codes.size for table in tables), 0):
            return tables
        groups: dict[frozenset[Choice], list[int]] = {}
        for k, table in sorted(enumerate(tables), key=lambda pair: -pair[1].codes.size):
            own = frozenset(table.choices)
            if own:
                groups.setdefault(next((group for group in groups if own <= group), own), []).append(k)
        vectors = {tuple(ks): self._joined(_tupled, [tables[k] for k in ks], 1) for ks in groups.values()}
        shrinking = {ks: vector for ks, vector in vectors.items() if len(vector.values) < vector.codes.size}
        rest = cases(vector for ks, vector in vectors.items() if ks not in shrinking)
        if 2 * rest * math.prod(len(vector.values) for vector in shrinking.values()) > size:
            return tables
        settled: dict[int, Table] = {}
        for ks, vector in shrinking.items():
            settled.update(zip(ks, self.entries(self.chosen(self.options(vector))), strict=True))
        return [settled.get(k, table) for k, table in enumerate(tables)]

    def finish(self, verdict: Table) -> Circuit:
        return self.builder.finish(self.options(verdict).get(True, ZERO))

    def _joined(self, function: Callable[..., Hashable], tables: Sequence[Table], cost: float) -> Table:
        choices = choices_of(tables)
        if not choices:
            self.spend(cost + 2, "its constants")
            return constant(function(*(table.values[0] for table in tables)))
        self.allow_table(cases(tables), len(tables) / _CASES_PER_OPERATION)
        if len(tables) == 1:
            self.allow_table(len(tables[0].values), cost)
            return tabled(choices, tables[0].codes, map(function, tables[0].values))
        columns = [table.over(choices).ravel() for table in tables]
        codes, first = np.zeros(len(columns[0]), np.int64), np.zeros(1, np.int64)
        for table, column in zip(tables, columns, strict=True):
            if table.choices:
                _, first, codes = np.unique(codes * len(table.values) + column, True, True)
        self.allow_table(len(first), cost)
        arguments = ([t.values[k] for k in c[first].tolist()] for t, c in zip(tables, columns, strict=True))
        return tabled(choices, codes, map(function, *arguments))


def _tupled(*values: Hashable) -> tuple[Hashable, ...]:
    return values
