"""Attention over arrays of any number type: weighted sums of values, and the totals to divide them by.

Arrays are indexed by word, position and coordinate. The general method is quadratic in the length. A head
that asks only a few distinct queries is answered in linear time, by running maxima and running sums.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .network import Kind, Mask
from .ratios import Array

_BLOCK = 2**19
_SHORT = 48
_POSITIONS_PER_QUERY = 24
_MIRRORED: dict[Kind, Kind] = {"leftmost": "rightmost", "rightmost": "leftmost"}


def _unchanged(values: Array) -> Array:
    return values


@dataclass(frozen=True)
class Scoring:
    """Scores are `rounded(queries · keys)`. Soft attention weighs them by `weigh`, or else by softmax.

    `exact` says that sums have no rounding error, so that a difference of running sums is as good as a sum.
    """

    kind: Kind
    mask: Mask
    queries: Array
    keys: Array
    exact: bool
    rounded: Callable[[Array], Array] = _unchanged
    weigh: Callable[[Array], Array] | None = None


def pool(scoring: Scoring, values: Array, allow: Callable[[float], None]) -> tuple[Array, Array]:
    """The total is 0 where a position sees nothing. `allow` is told how many scores a word will need."""
    words, size, _ = values.shape
    if scoring.kind == "uniform":
        return _running(scoring, np.zeros((words, size)), values)
    if size > _SHORT and (scoring.exact or scoring.kind in _MIRRORED):
        distinct, which = _distinct(scoring.queries)
        if len(distinct) * _POSITIONS_PER_QUERY < size:
            allow(len(distinct) * _POSITIONS_PER_QUERY * size)
            sums, totals = np.zeros_like(values), np.zeros_like(values, shape=(words, size, 1))
            for k, query in enumerate(distinct):
                here = which == k
                some, total = _running(scoring, scoring.rounded(scoring.keys @ query), values)
                sums[here], totals[here] = some[here], total[here]
            return sums, totals
    allow(size * size)
    step = max(1, _BLOCK // (words * size))
    blocks = [_all_pairs(scoring, np.arange(i, min(i + step, size)), values) for i in range(0, size, step)]
    return np.concatenate([b[0] for b in blocks], axis=1), np.concatenate([b[1] for b in blocks], axis=1)


def _distinct(queries: Array) -> tuple[Array, Array]:
    """The distinct queries, and for each word and position the number of its own."""
    words, size, width = queries.shape
    rows = queries.reshape(words * size, width)
    which = np.zeros(len(rows), np.int64)
    first = which[:1]
    for column in rows.T:
        if (column != column[0]).any():
            codes = np.unique(column, return_inverse=True)[1]
            _, first, which = np.unique(which * len(rows) + codes, return_index=True, return_inverse=True)
    return rows[first], which.reshape(words, size)


def visible(mask: Mask, rows: Array, size: int) -> Array:
    """For each of these positions, which of all positions it sees."""
    i, j = rows[:, None], np.arange(size)
    if mask == "none":
        return np.ones((len(rows), size), np.bool_)
    relation = {"past": np.less_equal, "strict-past": np.less, "future": np.greater_equal}.get(
        mask, np.greater
    )
    seen: Array = relation(j, i)
    return seen


def _all_pairs(scoring: Scoring, rows: Array, values: Array) -> tuple[Array, Array]:
    size = values.shape[1]
    scores = scoring.rounded(scoring.queries[:, rows] @ scoring.keys.transpose(0, 2, 1))
    seen = visible(scoring.mask, rows, size)
    if scoring.kind == "soft" and scoring.weigh is not None:
        weights = (scoring.weigh(scores) * seen).astype(values.dtype)
        return weights @ values, weights.sum(axis=2, keepdims=True)
    sees = np.asarray(seen.any(axis=1, keepdims=True))
    if scoring.mask != "none":
        lowest = -np.inf if scores.dtype.kind == "f" else scores.min() - 1
        np.copyto(scores, lowest, where=~seen & sees)
    if scoring.kind == "soft":
        weights = _like(np.exp(scores - scores.max(axis=2, keepdims=True)), values)
    else:
        last = scoring.kind == "rightmost"
        pick = (size - 1 - scores[..., ::-1].argmax(axis=2) if last else scores.argmax(axis=2))[..., None]
        tied = scores == np.take_along_axis(scores, pick, axis=2) if scoring.kind == "average" else None
        # Where nothing ties, as in most compiled heads, averaging is picking too.
        if tied is None or np.count_nonzero(tied) == pick.size:
            totals = np.broadcast_to(_like(sees, values), pick.shape)
            return np.take_along_axis(values, pick, axis=1) * totals, totals
        weights = _like(tied, values)
    weights[:, ~sees[:, 0]] = 0
    return weights @ values, weights.sum(axis=2, keepdims=True)


def _like(weights: Array, values: Array) -> Array:
    """In the type of the values. Booleans go through integers, lest they stay Booleans among objects."""
    return (weights.astype(np.int64) if values.dtype == object else weights).astype(values.dtype, copy=False)


def _running(scoring: Scoring, scores: Array, values: Array) -> tuple[Array, Array]:
    """For one query, asked at every position."""
    values = np.concatenate([values, np.ones_like(values, shape=(*scores.shape, 1))], axis=2)
    kind, ahead = scoring.kind, scoring.mask.endswith("future")
    if ahead:
        kind, scores, values = _MIRRORED.get(kind, kind), scores[:, ::-1], values[:, ::-1]
    if kind == "soft" and scoring.weigh is not None:
        kind, values = "uniform", values * scoring.weigh(scores).astype(values.dtype)[..., None]
    sums = np.cumsum(values, axis=1) if kind == "uniform" else _running_best(kind, scores, values)
    if scoring.mask == "none":
        sums = np.broadcast_to(sums[:, -1:], sums.shape)
    elif scoring.mask.startswith("strict"):
        sums = np.concatenate([np.zeros_like(sums[:, :1]), sums[:, :-1]], axis=1)
    if ahead:
        sums = sums[:, ::-1]
    return sums[..., :-1], sums[..., -1:]


def _running_best(kind: Kind, scores: Array, values: Array) -> Array:
    """At each i: the sum of the values that hard attention selects among the positions j ≤ i."""
    index = np.arange(scores.shape[1])
    best = np.maximum.accumulate(scores, axis=1)
    tied = scores == best
    rises = np.concatenate([np.ones_like(tied[:, :1]), best[:, 1:] > best[:, :-1]], axis=1)
    pick = np.maximum.accumulate((tied if kind == "rightmost" else rises) * index, axis=1)[..., None]
    if kind in _MIRRORED:
        return np.take_along_axis(values, pick, axis=1)
    values = values * _like(tied, values)[..., None]
    sums = np.cumsum(values, axis=1)
    selected: Array = sums - np.take_along_axis(sums - values, pick, axis=1)
    return selected
