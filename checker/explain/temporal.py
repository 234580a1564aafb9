"""LTL(Mon) and LTLTL: the part of the table of subformulas by positions that matters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from ...logics.common import Compare, Formula
from ...logics.display.document import Block, Cell, Document, Paragraph, Table, clipped
from ...logics.display.text import text_width
from ...logics.printing import abbreviate
from ...logics.sentence import Sentence
from ...logics.words.batch import Batch
from ...logics.words.letters import EMPTY_WORD
from ..temporal.constraints import sides
from .account import confirm, exact, number, outcome
from .justification import Justification
from .places import Places
from .story import follow, tell

_ROWS, _CONSTRAINTS, _JSON_COLUMNS = 24, 6, 200
_GAP = "..."


class TemporalAccount:
    def __init__(self, sentence: Sentence, word: Batch, accepted: bool) -> None:
        self._word = word
        self._places = Places(sentence, word)
        self._table = Justification(sentence, word)
        confirm(self._table.holds(sentence.formula, 0), accepted, sentence.formula)
        self._path = follow(self._table)
        self._story = tell(self._path, self._table, self._places)
        self._rows = self._choose_rows()
        self._constraints = [(node, at, sides(node, word, at)) for node, at in self._choose_constraints()]

    def document(self, width: int) -> Document:
        return [*map(Paragraph, self._story), *self._grid(width), *self._sides()]

    def facts(self) -> dict[str, Any]:
        columns = sorted(islice(self._by_interest(), _JSON_COLUMNS)) if self._word.size else []
        table = [
            {
                "formula": abbreviate(node, 200),
                "values": self._table.truth(node)[columns].tolist(),
                "deciding": [at for at in columns if marks[at]],
            }
            for node in self._rows
            for marks in [self._table.marks(node)]
        ]
        constraints = [
            {
                "formula": abbreviate(node, 200),
                "position": at,
                "holds": self._table.holds(node, at),
                "left": values and exact(values[0]),
                "right": values and exact(values[1]),
            }
            for node, at, values in self._constraints
        ]
        return {"reasons": self._story, "positions": columns, "table": table, "constraints": constraints}

    def _choose_rows(self) -> list[Formula]:
        """All subformulas, or else both ends of the path and then others that have a marked cell."""
        nodes = self._table.nodes
        if len(nodes) <= _ROWS:
            return nodes
        path = [link.node for link in self._path]
        wanted = chain(path[: _ROWS // 3], path[-_ROWS // 3 :], filter(self._table.matters, reversed(nodes)))
        kept = set(islice(dict.fromkeys(wanted), _ROWS))
        return [node for node in nodes if node in kept]

    def _choose_constraints(self) -> list[tuple[Compare, int]]:
        """Marked cells of constraints: the one at the end of the path, then failures, then the others."""
        if not self._word.size:
            return []
        table, end = self._table, self._path[-1]
        nodes = [node for node in table.nodes if isinstance(node, Compare) and table.matters(node)]
        marked = (
            (node, int(at))
            for truth in (False, True)
            for node in nodes
            for at in np.flatnonzero(table.marks(node) & (table.truth(node) == truth))[:_CONSTRAINTS]
        )
        first = [(end.node, end.at)] if isinstance(end.node, Compare) else []
        return list(dict.fromkeys([*first, *islice(marked, _CONSTRAINTS)]))[:_CONSTRAINTS]

    def _by_interest(self) -> Iterator[int]:
        """Every position once: those that the story names, and then outwards from them."""
        told = [*self._path[:-4:-1], *self._path[:3]]
        ends = (at for link in told for run in link.because[:3] for at in (run.first, run.last))
        anchors = list(dict.fromkeys([self._path[-1].at, *ends, 0]))
        seen = set()
        for distance in range(self._table.size):
            for at in (anchor + side * distance for anchor in anchors for side in (1, -1)):
                if 0 <= at < self._table.size and at not in seen:
                    seen.add(at)
                    yield at

    def _grid(self, width: int) -> list[Block]:
        table, places, n = self._table, self._places, self._word.size
        headings = [places.unit, *places.contents(0)] if n else ["word"]
        room = max(width * 2 // 5, 12)
        labels = [clipped(text, room) for text in headings] + [abbreviate(node, room) for node in self._rows]
        marks = [table.marks(node) for node in self._rows]
        columns: dict[int, list[Cell]] = {}
        used = max(map(text_width, labels))
        for at in self._by_interest():
            above = [str(at), *places.contents(at).values()] if n else [EMPTY_WORD]
            column = [Cell(clipped(text, 24)) for text in above]
            for node, row in zip(self._rows, marks, strict=True):
                truth = table.holds(node, at)
                column.append(Cell("1" if truth else "0", "good" if truth else "bad", bool(row[at])))
            used += 2 + max(text_width(cell.text) + 2 * cell.marked for cell in column)
            shown = {*columns, at}
            gaps = (0 not in shown) + sum(k + 1 not in shown and k + 1 < n for k in shown)
            if columns and used + gaps * (2 + len(_GAP)) > width:
                break
            columns[at] = column
        gap = [Cell(_GAP, "faint")] * len(labels)
        laid = [list(map(Cell, labels)), *[gap] * (0 not in columns)]
        for at in sorted(columns):
            laid += [columns[at], *[gap] * (at + 1 not in columns and at + 1 < n)]
        legend = "1 holds, 0 fails. The marked cells force the verdict."
        if len(columns) < n or len(self._rows) < len(table.nodes):
            legend += (
                f" Shown: {len(columns)} of {n:,} {places.unit}s and"
                f" {len(self._rows)} of {len(table.nodes):,} subformulas."
            )
        return [Table(list(zip(*laid, strict=True)), "<^", len(headings)), Paragraph(legend, "faint")]

    def _sides(self) -> list[Block]:
        rows: list[list[Cell | str]] = [["constraint", "at", "left and right side", ""]]
        for node, at, values in self._constraints:
            compared = "the window leaves the word"
            if values is not None:
                compared = f"{number(values[0])} {node.relation} {number(values[1])}"
            rows.append(
                [abbreviate(node), self._places.name(at), compared, outcome(self._table.holds(node, at))]
            )
        return [Table(rows)] if self._constraints else []
