"""Transformer → formula: chooses the method from the weights, and holds the result against the network."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product
from typing import TypeAlias

import numpy as np

from ..checker.decide.universe import MAX_LISTED_PROPOSITIONS, symbols
from ..checker.membership import accepts_all
from ..logics.deadline import Deadline
from ..logics.errors import UnsupportedError
from ..logics.sentence import Sentence
from ..logics.words.batch import Bools
from ..logics.words.found import Symbol
from ..logics.words.reading import read_words
from ..models.transformer import forward
from ..models.transformer.encoding import At, Holds
from ..models.transformer.network import Network

Progress: TypeAlias = Callable[[str], None]

_ELSEWHERE = "To compare it with a formula on many words, use validate."
_CHECKED_WORDS = 128


def refuse_infinite(network: Network) -> None:
    """A formula can follow a network only if its first layer sees finitely many vectors."""
    inputs = network.inputs
    first = len(inputs.names) - len(inputs.features)
    used = set(network.embedding.columns.tolist())
    growing = [f for k, f in enumerate(inputs.features, first) if k in used and not isinstance(f, Holds | At)]
    if inputs.fields:
        reason = f"it reads rational numbers ({', '.join(inputs.fields[:5])})"
    elif inputs.padding:
        reason = "it pads the word with blanks"
    elif growing:
        reason = f"its positional encoding ({', '.join(map(str, growing[:5]))}) takes infinitely many values"
    else:
        return
    hint = (
        " A formula compiled with --target masked-uhat has none."
        if is_unique_hard(network) and growing
        else ""
    )
    raise UnsupportedError(f"no formula can be read from this network: {reason}.{hint} {_ELSEWHERE}")


def is_unique_hard(network: Network) -> bool:
    return all(head.kind in ("leftmost", "rightmost") for head in network.heads)


def needs_quantising(network: Network) -> bool:
    return network.numbers != "fixed" and not (network.numbers == "exact" and is_unique_hard(network))


def extract(network: Network, deadline: Deadline, progress: Progress = lambda _: None) -> Sentence:
    """A sentence with the network's verdict on every word."""
    refuse_infinite(network)
    if needs_quantising(network):
        raise UnsupportedError(
            f"this network runs in {network.numbers} arithmetic, and only a fixed-point one has an "
            "exact formula. Quantise it first, with `kamp quantize` (net.quantize() in Python)."
        )
    if is_unique_hard(network):
        from .uhat_to_ltl import extract as method
    elif all(head.mask == "none" for head in network.heads):
        from .fixed_to_foc import extract as method
    else:
        from .fixed_to_crasp import extract as method
    try:
        sentence = method(network, deadline, progress)
    except UnsupportedError as error:
        raise (
            error if "validate" in str(error) else UnsupportedError(f"{str(error).rstrip('.')}. {_ELSEWHERE}")
        ) from None
    words = list(_trial_words(sentence))
    if (verdicts(network, words) != accepts_all(sentence, read_words(words, sentence))).any():
        raise AssertionError("a fault in kamp: the extracted formula differs from the network")
    return sentence


def verdicts(network: Network, words: Sequence[Sequence[Symbol]], numbers: str | None = None) -> Bools:
    """What the weights compute, whatever lengths they were meant for."""
    run = forward.Run(numbers, unchecked=True)
    parts = [forward.accepts(network, batch, run) for batch in read_words(words, network.inputs.reader)]
    return np.concatenate([np.zeros(0, np.bool_), *parts])


def some_symbols(sentence: Sentence) -> Sequence[Symbol]:
    """All that a position can hold; of very many propositions, the sets of at most one."""
    if sentence.props and len(sentence.letters) > MAX_LISTED_PROPOSITIONS:
        return [frozenset(), *(frozenset([letter]) for letter in sentence.letters)]
    return symbols(sentence)


def short_words(choices: Sequence[Symbol], most: int) -> Iterator[list[list[Symbol]]]:
    """All words of length 0, 1, … as long as there are at most so many of a length."""
    for n in count():
        if max(len(choices), 2) ** n > most:
            return
        yield list(map(list, product(choices, repeat=n)))


def _trial_words(sentence: Sentence) -> Iterator[list[Symbol]]:
    choices, rng = some_symbols(sentence), random.Random(0)
    for words in short_words(choices, _CHECKED_WORDS):
        yield from words
    for _ in range(_CHECKED_WORDS):
        yield rng.choices(choices, [rng.random() for _ in choices], k=rng.choice((9, 16, 33)))
