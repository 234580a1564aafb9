"""Sets of count vectors, as lists of regions that each have an integer point."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...logics.deadline import Deadline
from ...logics.errors import LimitError
from .diagram import ACCEPT, Branch, Diagram
from .lattice import Points, tightened
from .regions import Region, Test, Vector, opposite


class Piece(NamedTuple):
    region: Region
    witness: Vector


class Pieces:
    """Operations on such sets. They share an allowance of regions, which is the same on every machine."""

    def __init__(self, deadline: Deadline, allowance: int) -> None:
        self._points, self._allowance = Points(deadline), allowance

    def spend(self, regions: int) -> None:
        self._points.deadline.check()
        self._allowance -= regions
        if self._allowance < 0:
            raise LimitError("the formula is too large to simplify")

    def _inhabited(self, regions: Iterable[Region | None], whole: Piece | None = None) -> Iterator[Piece]:
        for region in regions:
            if whole and region is whole.region:
                yield whole
            elif region:
                self.spend(10)
                if (tight := tightened(region)) and (witness := self._points.find(tight)):
                    yield Piece(tight, witness)

    def by_verdict(self, diagram: Diagram, domain: Region) -> tuple[list[Piece], list[Piece]]:
        """What the diagram accepts, and what it rejects."""
        accepted, rejected = list[Piece](), list[Piece]()
        stack = [(diagram, piece) for piece in self._inhabited([domain])]
        while stack:
            node, piece = stack.pop()
            if isinstance(node, Branch):
                for side, test in (node.high, node.test), (node.low, opposite(node.test)):
                    stack += [(side, part) for part in self.within([piece], [test])]
            else:
                (accepted if node is ACCEPT else rejected).append(piece)
        return accepted, rejected

    def within(self, pieces: Sequence[Piece], tests: Sequence[Test]) -> Iterator[Piece]:
        """Where all the tests hold."""
        self.spend(len(pieces))
        for piece in pieces:
            yield from self._inhabited([piece.region.within(tests)], piece)

    def outside(self, pieces: Sequence[Piece], tests: Sequence[Test]) -> Iterator[Piece]:
        """Where some test fails."""
        self.spend(len(pieces))
        for piece in pieces:
            yield from self._inhabited(piece.region.outside(tests), piece)
