"""An automaton for the words of one length, through which they are counted, listed and drawn uniformly."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...logics.deadline import Deadline
from ...logics.limits import Limits
from ...logics.words.batch import Bools, Ints
from ...logics.words.found import Symbol
from .dfa import Dfa

_STEPS_PER_EDGE = 2000


class Layers:
    """`tables[i][q, k]` is the state of layer i + 1 that follows q on `symbols[k]`. The start is 0."""

    def __init__(
        self,
        symbols: Sequence[Symbol],
        tables: Sequence[Ints],
        accepting: Bools,
        limits: Limits,
        deadline: Deadline,
    ) -> None:
        self.symbols, self.tables, self.accepting = symbols, tables, accepting
        self._limits, self._deadline = limits, deadline
        self._task = f"counting the words of length {len(tables)}"
        self._bytes = 40 + len(tables) * max(len(symbols) - 1, 1).bit_length() // 16
        limits.allow_work(sum(table.size for table in tables) * self._bytes, self._task)

    @classmethod
    def unrolled(cls, dfa: Dfa, n: int, limits: Limits, deadline: Deadline) -> Layers:
        limits.allow_work(n * (dfa.table.size * 40 + _STEPS_PER_EDGE), f"counting the words of length {n}")
        return cls(dfa.symbols, [dfa.table] * n, dfa.accepting, limits, deadline)

    def _ways(self, accepted: bool) -> Iterator[NDArray[Any]]:
        """From the last layer to the first: in how many ways each state ends with that verdict."""
        ways = np.array([int(verdict == accepted) for verdict in self.accepting.tolist()], object)
        yield ways
        for table in reversed(self.tables):
            self._deadline.check()
            ways = ways[table].sum(axis=1)
            yield ways

    def count(self, accepted: bool = True) -> int:
        for ways in self._ways(accepted):  # noqa: B007 (only the last is kept)
            pass
        return int(ways[0])

    def words(self, accepted: bool = True) -> Iterator[list[Symbol]]:
        """In the order of the symbols."""
        alive = [self.accepting == accepted]
        for table in reversed(self.tables):
            alive.append(alive[-1][table].any(axis=1))
        alive.reverse()
        word: list[Symbol] = []
        stack = [(0, 0, 0)] if alive[0][0] else []
        while stack:
            i, state, k = stack.pop()
            word[max(i - 1, 0) :] = [self.symbols[k]] if i else []
            if i == len(self.tables):
                yield list(word)
                continue
            row = self.tables[i][state].tolist()
            stack += [(i + 1, row[k], k) for k in reversed(range(len(row))) if alive[i + 1][row[k]]]

    def sample(self, k: int, rng: random.Random, accepted: bool = True) -> list[list[Symbol]]:
        """k independent uniform draws, or no word if there is none."""
        self._limits.allow_memory(sum(map(len, self.tables)) * self._bytes, self._task)
        ways = list(self._ways(accepted))[::-1]
        words = []
        for _ in range(k if ways[0][0] else 0):
            self._deadline.check()
            rank, state, word = rng.randrange(ways[0][0]), 0, []
            for table, following in zip(self.tables, ways[1:], strict=True):
                for symbol, to in zip(self.symbols, table[state].tolist(), strict=True):
                    if rank < following[to]:
                        word.append(symbol)
                        state = to
                        break
                    rank -= following[to]
            words.append(word)
        return words
