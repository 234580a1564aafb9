"""The nodes of LTL(Mon) and LTLTL, and the derived operators in terms of the core ones."""

from __future__ import annotations

from typing import Literal

from .common import TRUE, Formula, Implies, Not, Or, Term, negate
from .graph import rewrite


class Letter(Formula):
    """The letter is here: as the token, as one of a set of propositions, or as a Boolean column."""

    name: str


class Field(Term):
    """The sum of a column from row i + first to row i + last. For `x[k]`, both are k."""

    name: str
    first: int = 0
    last: int = 0


class TextCompare(Formula):
    """`name[offset] = "text"`. Like any constraint it is false where the offset leaves the word."""

    name: str
    offset: int
    relation: Literal["=", "!="]
    text: str


class Step(Formula):
    """An operator that looks exactly `steps` ≥ 1 positions away."""

    body: Formula
    steps: int = 1


class Next(Step): ...


class WeakNext(Step): ...


class Previous(Step): ...


class WeakPrevious(Step): ...


class Sweep(Formula):
    """An operator that looks from `low` to `high` positions away. With no `high`, `low` is 0."""

    body: Formula
    low: int = 0
    high: int | None = None


class Eventually(Sweep): ...


class Always(Sweep): ...


class Once(Sweep): ...


class Historically(Sweep): ...


class Span(Formula):
    """A binary temporal operator."""

    left: Formula
    right: Formula


class Until(Span): ...


class WeakUntil(Span): ...


class Release(Span): ...


class Since(Span): ...


STEPS: dict[str, type[Step]] = {"X": Next, "WX": WeakNext, "Y": Previous, "WY": WeakPrevious}
SWEEPS: dict[str, type[Sweep]] = {"F": Eventually, "G": Always, "O": Once, "H": Historically}
SPANS: dict[str, type[Span]] = {"U": Until, "W": WeakUntil, "R": Release, "S": Since}


def core(formula: Formula) -> Formula:
    """The same truth at every position and on the empty word, from fewer operators.

    Left are the connectives but `Implies`, `Next`, `Previous`, `Until`, `Since`, and `Eventually`
    and `Once` with bounds.
    """
    return rewrite(formula, _to_core)


def _to_core(node: Formula) -> Formula:
    match node:
        case Implies(left, right):
            return Or((negate(left), right))
        case WeakNext(body, steps):
            return Not(Next(negate(body), steps))
        case WeakPrevious(body, steps):
            return Not(Previous(negate(body), steps))
        case Eventually(body, _, None):
            return Until(TRUE, body)
        case Once(body, _, None):
            return Since(TRUE, body)
        case Always(body, low, high):
            return Not(_to_core(Eventually(negate(body), low, high)))
        case Historically(body, low, high):
            return Not(_to_core(Once(negate(body), low, high)))
        case Release(left, right):
            return Not(Until(negate(left), negate(right)))
        case WeakUntil(left, right):
            return Not(Until(negate(right), Not(Or((left, right)))))
        case Not(body):
            return negate(body)
    return node
