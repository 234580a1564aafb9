"""Transformers with unique hard attention whose parts are any functions (thesis 5.1.1 and 5.1.2)."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..logics.errors import KampError, ModelError
from ..logics.limits import Limits

END = "$"
STEPS_PER_CALL = 2000

Score: TypeAlias = Callable[[Any, Any], Any]

_LENGTHS_REMEMBERED = 64
_MOST_PARTS = 1000


class GeneralLayer(NamedTuple):
    """A scoring function for each head, and f(v, (b₀, b₁, …)) for the values that the heads select."""

    scores: tuple[Score, ...]
    activation: Callable[[Any, tuple[Any, ...]], Any]


@dataclass(frozen=True)
class Activation:
    """Any value, as a key. Two are equal only if no pure function can tell them apart: 1 is not 1.0."""

    value: Any = field(compare=False)
    key: Hashable

    @classmethod
    def of(cls, value: Any) -> Activation:
        parts: list[tuple[type, object]] = []
        waiting = [value]
        while waiting and len(parts) < _MOST_PARTS:
            part = waiting.pop()
            kind = type(part)
            if kind in (tuple, list):
                parts.append((kind, len(part)))
                waiting.extend(part)
            elif kind in (int, bool, str, bytes, Fraction, type(None)):
                parts.append((kind, part))
            elif kind is float:
                parts.append((kind, part.hex()))
            else:
                return cls(value, object())
        return cls(value, object() if waiting else tuple(parts))


def _called(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except KampError:
        raise
    except Exception as error:
        raise ModelError(f"{name} fails on {arguments!r:.120}: {type(error).__name__}: {error}") from error


@dataclass(frozen=True)
class Generalised:
    """It reads the word and then `END`. A head selects the leftmost position of the highest score."""

    letters: tuple[str, ...]
    embedding: Callable[[str, int, int], Any]
    layers: tuple[GeneralLayer, ...]
    output: Callable[[Any], Any]
    limits: Limits

    def embed(self, symbol: str, i: int, size: int) -> Any:
        return _called("the embedding", self.embedding, symbol, i, size)

    def score(self, layer: int, head: int, own: Any, other: Any) -> Any:
        name = f"the score of head {head} in layer {layer}"
        score = _called(name, self.layers[layer].scores[head], own, other)
        # NumPy would round an integer in order to compare it with a float.
        score = score.item() if isinstance(score, np.generic) else score
        if not isinstance(score, Real | Decimal) or score != score:
            raise ModelError(f"{name} must be a real number, not {score!r:.60}")
        return score

    def activate(self, layer: int, own: Any, selected: tuple[Any, ...]) -> Any:
        return _called(f"the activation of layer {layer}", self.layers[layer].activation, own, selected)

    def verdict(self, value: Any) -> bool:
        verdict = _called("the output", self.output, value)
        if not isinstance(verdict, int | np.integer | np.bool_) or verdict not in (0, 1):
            raise ModelError(f"the output must be true or false, not {verdict!r:.60}")
        return bool(verdict)

    def symbols(self, i: int, size: int) -> tuple[str, ...]:
        return self.letters if i < size - 1 else (END,)

    def positions(self, layer: int, size: int) -> range:
        """Where the layer's result matters: that of the last is read only at the end."""
        return range(size - 1 if layer == len(self.layers) - 1 else 0, size)

    def scores_needed(self, size: int) -> int:
        layers = enumerate(self.layers)
        return sum(size * len(layer.scores) * len(self.positions(k, size)) for k, layer in layers)

    def accepts(self, word: Sequence[str]) -> bool:
        size = len(word) + 1
        self.limits.allow_work(
            self.scores_needed(size) * STEPS_PER_CALL, f"attention over {size:,} positions"
        )
        values = [self.embed(symbol, i, size) for i, symbol in enumerate([*word, END])]
        for k, layer in enumerate(self.layers):
            heads = range(len(layer.scores))
            owns = (values[i] for i in self.positions(k, size))
            values = [
                self.activate(k, own, tuple(max(values, key=partial(self.score, k, h, own)) for h in heads))
                for own in owns
            ]
        return self.verdict(values[-1])


def informative_normal_form(model: Generalised) -> Generalised:
    """Lemma 5.2. An activation is the tuple of all that it was made from, and a score is a rank."""
    leaves = 1
    for layer in model.layers:
        leaves *= len(layer.scores) + 1
        model.limits.allow_work(leaves * STEPS_PER_CALL, "one activation of the informative normal form")

    def translated(depth: int, value: Any) -> Any:
        """The model's own activation after so many layers."""
        if depth == 0:
            return model.embed(*value)
        own, selected = value
        below = partial(translated, depth - 1)
        return model.activate(depth - 1, below(own), tuple(map(below, selected)))

    ranks = lru_cache(_LENGTHS_REMEMBERED)(partial(_ranks, model))

    def rank(layer: int, head: int, own: Any, other: Any) -> int:
        first = own
        for _ in range(layer):
            first = first[0]
        score = model.score(layer, head, translated(layer, own), translated(layer, other))
        if (found := ranks(first[2])[layer][head].get(score)) is None:
            raise ModelError("a function of this transformer gave two results for the same arguments")
        return found

    layers = tuple(
        GeneralLayer(tuple(partial(rank, k, h) for h in range(len(layer.scores))), _tupled)
        for k, layer in enumerate(model.layers)
    )
    return Generalised(
        model.letters, _tupled, layers, lambda v: model.verdict(translated(len(layers), v)), model.limits
    )


def _tupled(*arguments: Any) -> tuple[Any, ...]:
    return arguments


def _ranks(model: Generalised, size: int) -> list[list[dict[Any, int]]]:
    """By layer and head: the place of each score among those of all pairs of possible activations."""

    def allow(calls: int) -> None:
        model.limits.allow_work(calls * STEPS_PER_CALL, f"ranking the scores for length {size - 1:,}")

    possible = {Activation.of(model.embed(s, i, size)) for i in range(size) for s in model.symbols(i, size)}
    ranks = []
    for k, layer in enumerate(model.layers):
        values, heads = [activation.value for activation in possible], len(layer.scores)
        allow(heads * len(values) ** 2)
        scores = ({model.score(k, h, *pair) for pair in product(values, repeat=2)} for h in range(heads))
        ranks.append([{score: rank for rank, score in enumerate(sorted(some))} for some in scores])
        if k + 1 < len(model.layers):
            allow(4 * len(values) ** (heads + 1))
            arguments = product(values, product(values, repeat=heads))
            possible = {Activation.of(model.activate(k, *pair)) for pair in arguments}
    return ranks
