"""A formula of `gates` in Z3. It goes there as SMT-LIB text, which is far quicker than Z3's objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np
import z3

from ...logics.common import And, Constant, Formula, Iff, Not, Or
from ...logics.deadline import OutOfTime
from ...logics.errors import LimitError
from ...logics.graph import Node, postorder
from ..solver import Solver
from .gates import AtLeast, Cell, Holds, Inequality, Reads
from .space import Point, Space

EFFORT = 300_000
"""What a quick attempt may spend, in Z3's own count of work, which is the same on every run."""

_LINES_PER_CHECK = 50
_HEAVIEST_GATE = 2**30


class Undecided(LimitError):
    """The effort allowed for one attempt is spent."""


class Grid(NamedTuple):
    """Numbers that are multiples of 1/`parts`, within the bounds that are given."""

    parts: int
    low: int | None = None
    high: int | None = None


class Encoding:
    """The words of the space that satisfy the goal.

    Threshold gates are pseudo-Boolean constraints, or with `arithmetic` become sums of integers.
    """

    def __init__(
        self, goal: Formula, space: Space, arithmetic: bool = False, grid: Grid | None = None, seed: int = 0
    ) -> None:
        self.goal, self.space, self.grid = goal, space, grid
        nodes = postorder(goal, self._children)
        self.gates = [node for node in nodes if isinstance(node, AtLeast)]
        self.inequalities = [node for node in nodes if isinstance(node, Inequality)]
        cells = dict.fromkeys(cell for node in self.inequalities for cell in node.cells)
        self.cells = {cell: f"x{k}" for k, cell in enumerate(cells)}
        heavy = any(sum(gate.weights) > _HEAVIEST_GATE for gate in self.gates)
        self.arithmetic = arithmetic or heavy or bool(cells)
        self._solver = Solver(space.deadline)
        # Z3's usual preprocessing spends seconds on wide threshold gates, and overruns its timeout.
        self._solver.z3 = z3.SimpleSolver(ctx=self._solver.context)
        self._solver.z3.set("random_seed", seed)
        self._names: dict[Node, str] = {}
        self._tracks = {track.name: k for k, track in enumerate(space.tracks)}
        self.slot_is = cache(self._slot_is)
        lines = self._lines(nodes)
        while text := "".join(islice(lines, _LINES_PER_CHECK)):
            space.deadline.check()
            self._solver.z3.from_string(text)

    def _children(self, node: Node) -> tuple[Node, ...]:
        self.space.deadline.check()
        return node.children

    def solve(self, assumptions: Sequence[Any] = (), effort: int = 0) -> Point | None:
        """A word, or None if there is none. With a limit on `effort`, it may raise `Undecided`."""
        solver = self._solver.z3
        solver.set("rlimit", effort := min(effort, 2**32 - 1))
        before = self._spent()
        try:
            model = self._solver.solve(*assumptions)
        except OutOfTime:
            raise
        except (LimitError, KeyboardInterrupt):
            # Z3 gives the same reason for stopping when the effort is spent as for Ctrl-C.
            if effort and self._spent() - before >= effort:
                raise Undecided("the solver gave up") from None
            raise
        return None if model is None else self._read(model)

    def _spent(self) -> int:
        statistics = self._solver.z3.statistics()
        return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118

    def conflict(self) -> set[int]:
        """After `solve` has found nothing: the `get_id()` of assumptions that cannot all hold."""
        return {assumption.get_id() for assumption in self._solver.z3.unsat_core()}

    def exclude(self, prefix: Iterable[int]) -> None:
        """Rule out the words whose slots start so."""
        self._solver.z3.from_string(
            f"(assert (not (and true {' '.join(starmap(self._slot, enumerate(prefix)))})))"
        )

    def _slot_is(self, slot: int, code: int) -> Any:
        if self.space.radices[slot] == 2:
            atom = z3.Bool(f"s{slot}", self._solver.context)
            return atom if code else z3.Not(atom)
        return z3.Bool(self._slot(slot, code), self._solver.context)

    def inequality_is(self, node: Inequality, truth: bool) -> Any:
        atom = z3.Bool(self._names[node], self._solver.context)
        return atom if truth else z3.Not(atom)

    def _cell(self, cell: Cell) -> Any:
        return (z3.Int if self.grid else z3.Real)(self.cells[cell], self._solver.context)

    def _read(self, model: Any) -> Point:
        def code(slot: int, radix: int) -> int:
            return next((c for c in range(1, radix) if z3.is_true(model.eval(self.slot_is(slot, c)))), 0)

        parts = self.grid.parts if self.grid else 1
        numbers = {c: Fraction(model.eval(self._cell(c), True).as_string()) / parts for c in self.cells}
        return Point(np.array(list(starmap(code, enumerate(self.space.radices))), np.int32), numbers)

    def _slot(self, slot: int, code: int) -> str:
        if self.space.radices[slot] == 2:
            return f"s{slot}" if code else f"(not s{slot})"
        return f"s{slot}_{code}"

    def _lines(self, nodes: list[Node]) -> Iterator[str]:
        summed: set[str] = set()

        def at_least(inputs: Sequence[str], weights: Sequence[int], bound: int) -> Iterator[str]:
            """What must be declared, and last the gate itself."""
            if not self.arithmetic:
                yield f"((_ pbge {bound} {' '.join(map(str, weights))}) {' '.join(inputs)})"
                return
            terms = []
            for literal, weight in zip(inputs, weights, strict=True):
                name = literal.removeprefix("(not ").removesuffix(")")
                if name not in summed:
                    summed.add(name)
                    yield f"(declare-const i{name} Int)(assert (<= 0 i{name} 1))"
                    yield f"(assert (= {name} (>= i{name} 1)))"
                terms.append(f"(* {weight} i{name})" if name == literal else f"(* {weight} (- 1 i{name}))")
            yield f"(>= (+ 0 {' '.join(terms)}) {bound})"

        for slot, radix in enumerate(self.space.radices):
            if radix == 2:
                yield f"(declare-const s{slot} Bool)"
                continue
            choices = [self._slot(slot, code) for code in range(radix)]
            yield "".join(f"(declare-const {choice} Bool)" for choice in choices)
            *declared, some = at_least(choices, [1] * radix, 1)
            *_, several = at_least(choices, [1] * radix, 2)
            yield f"{''.join(declared)}(assert {some})(assert (not {several}))"
        for name in self.cells.values():
            yield f"(declare-const {name} {'Int' if self.grid else 'Real'})"
            if self.grid and self.grid.low is not None and self.grid.high is not None:
                low, high = (_number(end * self.grid.parts) for end in (self.grid.low, self.grid.high))
                yield f"(assert (<= {low} {name} {high}))"
        names = self._names
        for node in nodes:
            if (literal := self._literal(node)) is not None:
                names[node] = literal
                continue
            operands = [names[child] for child in node.children]
            if isinstance(node, AtLeast):
                *declared, meaning = at_least(operands, node.weights, node.bound)
                yield from declared
            else:
                meaning = self._meaning(node, " ".join(operands))
            names[node] = name = f"g{len(names)}"
            yield f"(declare-const {name} Bool)(assert (= {name} {meaning}))"
        yield f"(assert {names[self.goal]})"

    def _literal(self, node: Node) -> str | None:
        """The text of a node that needs no name of its own."""
        match node:
            case Not(body):
                name = self._names[body]
                return name[len("(not ") : -1] if name.startswith("(") else f"(not {name})"
            case Holds(name, position) if None in self._tracks:
                return None if self.space.props else self._value(None, position, name)
            case Holds(name, position):
                return self._value(name, position, True)
            case Reads(name, row, text):
                return self._value(name, row, text)
        return None

    def _value(self, name: str | None, position: int, value: Any) -> str:
        tracks, k = self.space.tracks, self._tracks[name]
        return self._slot(position * len(tracks) + k, tracks[k].values.index(value))

    def _meaning(self, node: Node, operands: str) -> str:
        match node:
            case Constant(truth):
                return "true" if truth else "false"
            case And():
                return f"(and {operands})"
            case Or():
                return f"(or {operands})"
            case Iff():
                return f"(= {operands})"
            case Holds(name, position):
                sets = (some for some in self.space.tracks[0].values if name in some)
                return f"(or false {' '.join(self._value(None, position, some) for some in sets)})"
            case Inequality(cells, weights, bound):
                terms = (f"(* {_number(w)} {self.cells[c]})" for c, w in zip(cells, weights, strict=True))
                return (
                    f"(>= (+ 0 {' '.join(terms)}) {_number(bound * (self.grid.parts if self.grid else 1))})"
                )
        raise TypeError(node)


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"
