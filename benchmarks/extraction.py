"""Time and formula size of extraction, by layers, width and bits: `python -m benchmarks.extraction`.

Each network is trained with seed 0 and quantised with four bits before the point. It needs the `torch` extra.
"""

import random
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import kamp
from kamp.language import sentence_of
from kamp.logics.common import Compare
from kamp.logics.graph import find

from .harness import agree, figure

HEADER = (
    "| Language | Network | Layers | Width | Value width | Bits | CPU s | Inequalities | Characters | Aim |\n"
    + "|---" * 10
    + "|"
)

LANGUAGES = {
    "majority": "#a > #b",
    "band": "#a < #b & #b <= 2*#a",
    "majority of 3 letters": "#a > #b + #c",
    "even a's": "#[p. Q_a(p) & MOD_2^0(p)] > #b",
    "Dyck-1": "crasp: #[#a < #b] = 0 & #a = #b",
}

_TIMEOUT = 60


@dataclass(frozen=True)
class Shape:
    language: str = "majority"
    depth: int = 1
    width: int = 8
    value_width: int = 1
    norm: bool = False
    causal: bool = False
    period: int = 1

    @property
    def remarks(self) -> str:
        extras = [", layer norm"] * self.norm + [f", period {self.period}"] * (self.period > 1)
        return "".join(["causal" if self.causal else "encoder", *extras])


@dataclass(frozen=True)
class Case:
    """`aim` is in seconds."""

    shape: Shape
    bits: int = 8
    aim: int | None = None


_WIDE, _DEEP = Shape(width=16, value_width=16), Shape(depth=2, value_width=4)
CASES = [
    Case(Shape()),
    Case(_WIDE, 6),
    Case(_WIDE, aim=5),
    Case(_WIDE, 12),
    Case(Shape(width=64, value_width=64)),
    Case(_DEEP, aim=30),
    Case(_DEEP, 12),
    Case(replace(_DEEP, norm=True)),
    Case(replace(_WIDE, depth=2)),
    Case(replace(_DEEP, depth=3)),
    Case(replace(_DEEP, language="band")),
    Case(Shape("majority of 3 letters", value_width=4)),
    Case(Shape("even a's", value_width=2, period=2)),
    Case(replace(_WIDE, causal=True)),
    Case(Shape("Dyck-1", depth=2, causal=True)),
    Case(Shape("Dyck-1", depth=2, value_width=2, causal=True), 6),
    Case(Shape("Dyck-1", depth=2, value_width=2, causal=True)),
]


@cache
def trained(shape: Shape) -> kamp.Transformer:
    options = {name: value for name, value in vars(shape).items() if name != "language"}
    return kamp.train(kamp.define(LANGUAGES[shape.language]), **options)


def trial_words(model: kamp.Transformer) -> list[list[str]]:
    """Words with letters in equal shares lie near the boundary of most of the languages."""
    rng = random.Random(0)
    return [rng.choices(model.alphabet, k=rng.choice((2, 6, 20, 60))) for _ in range(500)]


def row(case: Case) -> str:
    shape = case.shape
    with warnings.catch_warnings(action="ignore", category=kamp.KampWarning):
        model = trained(shape).quantize(case.bits, case.bits - 4)
    start = time.process_time()
    try:
        language = kamp.extract(model, timeout=_TIMEOUT)
    except kamp.LimitError:
        language = None
    seconds, sizes = time.process_time() - start, ["over a limit", ""]
    if language is not None:
        words = trial_words(model)
        agree(str(case), language.accepts_many(words), model.accepts_many(words))
        sizes = [f"{len(find(sentence_of(language).formula, Compare)):,}", f"{len(str(language)):,}"]
    aim = ""
    if case.aim:
        aim = f"{case.aim} s: {'met' if language is not None and seconds <= case.aim else '**missed**'}"
    numbers = shape.depth, shape.width, shape.value_width, case.bits, figure(seconds)
    return f"| {' | '.join([shape.language, shape.remarks, *map(str, numbers), *sizes, aim])} |"


def table() -> Iterator[str]:
    yield HEADER
    yield from map(row, CASES)


if __name__ == "__main__":
    for line in table():
        print(line, flush=True)
