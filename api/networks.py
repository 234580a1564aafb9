"""The functions that lead from a transformer to a language, and from a language to a trained transformer."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING

from .language import MAX_LENGTH, Language, sentence_of
from .logics.deadline import Deadline
from .logics.errors import whole_number
from .transformer import Transformer, network_of

if TYPE_CHECKING:
    from .translate.verify import Verification

TIMEOUT = 120.0
"""Seconds for extracting a formula."""


def _quiet(*_: object) -> None:
    """No report of progress."""


def extract(
    model: Transformer | str | PathLike[str],
    *,
    to: str | None = None,
    timeout: float | None = TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Language:
    """The language of a fixed-point or unique hard attention network, exactly, at every length.

    It is written in FOC[+;MOD], C-RASP or LTL(Mon), or converted `to` a logic such as "fom".
    `progress` is given a line of text from time to time.
    """
    from .translate.extract import extract

    language = Language(extract(network_of(model), Deadline(timeout), progress or _quiet))
    return language if to is None else language.to(to)


def verify(
    model: Transformer | str | PathLike[str],
    language: Language | str,
    *,
    bits: int = 8,
    min_length: int = 0,
    timeout: float | None = TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Verification:
    """Does the network recognise the language? If not, the answer has a shortest word on which it is wrong.

    A floating-point network is first quantised to `bits` bits, and the answer concerns that one.
    """
    from .translate.verify import verify

    least = whole_number(min_length, "min_length", 0, 10_000)
    network, sentence = network_of(model), sentence_of(language)
    return verify(
        network, sentence, bits, least, max(least, MAX_LENGTH), Deadline(timeout), progress or _quiet
    )


def train(
    language: Language | str,
    *,
    layers: int = 1,
    width: int = 8,
    heads: int = 1,
    value_width: int = 1,
    masked: bool = False,
    period: int = 1,
    norm: bool = False,
    max_length: int = 20,
    steps: int = 400,
    seed: int = 0,
    progress: Callable[[int, int, float], None] | None = None,
) -> Transformer:
    """A small softmax network, fitted to words of the language up to `max_length`. It needs PyTorch.

    `masked` makes it causal, it sees positions modulo `period`, and `norm` adds layer norms. `progress` is
    given the step, the number of steps and the loss.
    """
    from .translate.pytorch.train import train

    network = train(
        sentence_of(language),
        layers=layers,
        width=width,
        heads=heads,
        value_width=value_width,
        masked=masked,
        period=period,
        norm=norm,
        max_length=max_length,
        steps=steps,
        seed=seed,
        progress=progress or _quiet,
    )
    return Transformer(network)
