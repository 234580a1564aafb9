"""Words as integer programs: the unknowns are the sizes of the kinds, and how a word comes to have them.

Programs are written as SMT-LIB text, which Z3 reads many times faster than Python can build terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np
import z3
from gmpy2 import mpz

from ...logics.common import And, Constant, Formula, Iff, Not
from ...logics.deadline import Deadline
from ...logics.graph import Node, postorder
from ...logics.limits import Limits, roughly
from ..foc.arithmetic import Atom, Guarded, Size
from ..foc.kinds import Kinds
from ..solver import Solver

STEPS_PER_UNKNOWN = 500_000
_CHARACTERS_PER_READ = 20_000  # Z3 cannot be stopped while it reads.

Values = Callable[[str], int]
"""A solution: the value of each unknown."""


def numeral(number: int) -> str:
    """Through GMP, since Python refuses to print long integers."""
    return str(mpz(number)) if number >= 0 else f"(- {mpz(-number)})"


def total(terms: Iterable[str]) -> str:
    return f"(+ 0 0 {' '.join(terms)})"


class Program:
    """Constraints on natural numbers. `sizes[k]` counts the kind k, and `length` is their sum."""

    def __init__(self, kinds: int, deadline: Deadline) -> None:
        self._solver = Solver(deadline)
        self._parser = z3.ParserContext(self._solver.context)
        self._unread: list[str] = []
        self._characters = 0
        self._names = 0
        self._written: dict[Node, str] = {}
        self.length = self.natural()
        self.sizes = [self.natural() for _ in range(kinds)]
        self.require(f"(= {self.length} {total(self.sizes)})")

    def natural(self) -> str:
        name = self._declare("Int")
        self.require(f"(>= {name} 0)")
        return name

    def require(self, constraint: str) -> None:
        self._write(f"(assert {constraint})")

    def condition(self, condition: Formula) -> str:
        """A name for a condition on `Size`s. Every node gets one, so that no text is nested deeply."""
        written = self._written
        for node in postorder(condition):
            if isinstance(node, Size):
                written[node] = self.sizes[node.number]
            elif node not in written:
                text = _operation(node, [written[child] for child in node.children])
                written[node] = self._declare("Int" if isinstance(node, Guarded) else "Bool")
                self.require(f"(= {written[node]} {text})")
        return written[condition]

    def solve(self, longest: int | None) -> Values | None:
        """A solution of at most that length, or None if there is none."""
        context, short = self._solver.context, self._declare("Bool")
        if longest is not None:
            self.require(f"(=> {short} (<= {self.length} {numeral(longest)}))")
        self._read()
        model: Any = self._solver.solve(z3.Bool(short, context))
        if model is None:
            return None
        return lambda name: int(mpz(model.eval(z3.Int(name, context), True).as_string()))

    def _declare(self, sort: str) -> str:
        self._names += 1
        self._write(f"(declare-const v{self._names} {sort})")
        return f"v{self._names}"

    def _write(self, command: str) -> None:
        self._unread.append(command)
        self._characters += len(command)
        if self._characters > _CHARACTERS_PER_READ:
            self._read()

    def _read(self) -> None:
        self._solver.deadline.check()
        self._solver.z3.add(self._parser.from_string("".join(self._unread)))
        self._unread, self._characters = [], 0


_CONNECTIVES: dict[type[Node], str] = {Not: "not", And: "and", Iff: "="}


def _operation(node: Node, parts: list[str]) -> str:
    match node:
        case Constant(value):
            return "true" if value else "false"
        case Guarded():
            return f"(ite {parts[0]} {parts[1]} 0)"
        case Atom(_, coefficients, constant):
            products = (f"(* {numeral(c)} {part})" for c, part in zip(coefficients, parts, strict=True))
            return f"({node.relation} {total(products)} {numeral(-constant)})"
    return f"({_CONNECTIVES[type(node)]} {' '.join(parts)})"


class Shape(Protocol):
    """The constraints under which sizes are those of a word, and the way back to that word."""

    def confirm(self, values: Values) -> bool:
        """Whether the solution is a word. If not, the program has been told to exclude it."""

    def word(self, values: Values, deadline: Deadline) -> list[str]: ...


class AnyWord:
    """A word is some whole periods and the start of another, which fixes how often each phase occurs."""

    def __init__(self, program: Program, kinds: Kinds, limits: Limits) -> None:
        self._kinds, self._length = kinds, program.length
        starts = np.flatnonzero(np.diff(kinds.phase_of, prepend=-1))
        task = f"solving for {roughly(len(starts))} residues of the moduli's least common multiple"
        limits.allow_work(len(starts) * STEPS_PER_UNKNOWN, task)
        periods = program.natural()
        positions = [[f"(* {width} {periods})"] for width in np.bincount(kinds.phase_of).tolist()]
        # The last period covers a part of each run of equal phases, once the run before is full.
        before, full = "1", 1
        for start, width in zip(starts.tolist(), np.diff(starts, append=kinds.period).tolist(), strict=True):
            part = program.natural()
            program.require(f"(<= {part} {width})")
            program.require(
                f"(<= {part} {before})" if full == width == 1 else f"(or (<= {part} 0) (>= {before} {full}))"
            )
            positions[kinds.phase_of[start]].append(part)
            before, full = part, width
        program.require(f"(< {before} {full})")

        self._shares = [{kind: program.natural() for kind in set(row)} for row in kinds.table.tolist()]
        for shares, parts in zip(self._shares, positions, strict=True):
            program.require(f"(= {total(shares.values())} {total(parts)})")
        tie_sizes(program, [pair for shares in self._shares for pair in shares.items()])

    def confirm(self, values: Values) -> bool:
        return True

    def word(self, values: Values, deadline: Deadline) -> list[str]:
        """Deal each phase its letters, in the order of the alphabet."""
        dealt = []
        for row, shares in zip(self._kinds.table.tolist(), self._shares, strict=True):
            deadline.check()
            firsts = sorted(map(row.index, shares))
            dealt.append(np.repeat(firsts, [values(shares[row[k]]) for k in firsts]))
        codes = np.zeros(values(self._length), np.int64)
        codes[np.argsort(self._kinds.phases(len(codes)), kind="stable")] = np.concatenate(dealt)
        word: list[str] = np.array(self._kinds.letters, object)[codes].tolist()
        return word


def tie_sizes(program: Program, shares: Sequence[tuple[int, str]]) -> None:
    """The size of each kind is the sum of the unknowns that are paired with it."""
    parts: list[list[str]] = [[] for _ in program.sizes]
    for kind, share in shares:
        parts[kind].append(share)
    for size, own in zip(program.sizes, parts, strict=True):
        program.require(f"(= {size} {total(own)})")
