"""What the forward pass asks of a number type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from .affine import Affine
from .encoding import Layout
from .network import Head, Network, Norm
from .pooling import Scoring, pool
from .ratios import Array, Ratios

V = TypeVar("V")

_STEPS_PER_SCORE = 4
_STEPS_PER_PYTHON_SCORE = 200


class Arithmetic(ABC, Generic[V]):
    """A `V` holds one vector for each position of each of `words` words of equal length."""

    def __init__(self, network: Network, words: int, layout: Layout) -> None:
        self.network, self.layout, self.shape = network, layout, (words, layout.size)
        self._scoring_heads = sum(not head.is_uniform for head in network.heads)

    @abstractmethod
    def read(self, entries: Sequence[Ratios]) -> V: ...

    @abstractmethod
    def apply(self, affine: Affine, x: V) -> V: ...

    @abstractmethod
    def add(self, x: V, y: V) -> V: ...

    @abstractmethod
    def relu(self, x: V) -> V: ...

    @abstractmethod
    def standardise(self, norm: Norm, x: V) -> V:
        """(x − mean) / √(variance + epsilon)."""

    @abstractmethod
    def scoring(self, head: Head, x: V) -> Scoring: ...

    @abstractmethod
    def attend(self, scoring: Scoring, values: V) -> V: ...

    @abstractmethod
    def join(self, parts: Sequence[V]) -> V:
        """The vectors side by side."""

    @abstractmethod
    def numbers(self, x: V, at: slice = slice(None)) -> Array:
        """By word, position and coordinate: Fractions, or floats that are exactly the values held."""

    def pool(self, scoring: Scoring, values: Array) -> tuple[Array, Array]:
        slow = object in (scoring.keys.dtype, values.dtype)
        cost = self._scoring_heads * (_STEPS_PER_PYTHON_SCORE if slow else _STEPS_PER_SCORE)
        task = f"attention over {self.layout.size:,} positions"
        return pool(scoring, values, lambda scores: self.layout.limits.allow_work(scores * cost, task))
