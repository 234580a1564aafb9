"""Constructions of the thesis and the poster that prove a theorem rather than serve a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

from .grammar.options import read_alphabet
from .language import Language, sentence_of
from .logics.errors import UsageError, whole_number
from .logics.limits import Limits
from .models.circuits.circuit import Circuit
from .models.number_sizes import NumberSizes, measure
from .models.prime_encoding import Code, WholeWordTransformer
from .models.transformer.forward import Run
from .symbolic_automaton import SymbolicAutomaton
from .transformer import Transformer, network_of
from .translate import circuit_evaluator
from .translate.advice import Prompted

__all__ = ["CircuitEvaluator", "SymbolicAutomaton", "number_sizes", "whole_word_transformer"]

_LONGEST_MEASURED = 20_000


class CircuitEvaluator(Transformer):
    """The one network that evaluates every threshold circuit of at most this depth (Lemma 5.38).

    It has 2·`circuit_depth` + 3 layers. Its words are prompts, and `prompt` writes them.
    """

    def __init__(
        self, circuit_depth: int, *, max_work: float = Limits.work, max_memory: float = Limits.memory
    ) -> None:
        self._circuit_depth = whole_number(circuit_depth, "circuit_depth", 0, circuit_evaluator.MAX_DEPTH)
        network = circuit_evaluator.build(self._circuit_depth)
        super().__init__(network, Run(limits=Limits(max_work, max_memory)))

    @property
    def circuit_depth(self) -> int:
        return self._circuit_depth

    def prompt(self, circuit: Circuit | str, word: object) -> list[str]:
        """The tokens of ⟨C, x⟩, where x is the word in the circuit's bits. Too deep a circuit is refused."""
        circuit = _circuit(circuit)
        tokens = circuit_evaluator.instruction(circuit, self._circuit_depth, self._run.limits)
        return circuit_evaluator.prompt(tokens, (bit == "1" for bit in circuit.encode(word)))

    def following(self, circuit: Circuit | str) -> Prompted:
        """A recogniser of the circuit's words, which gives this network the circuit (Corollary 5.40)."""
        given = _circuit(circuit)
        prompted = Prompted(self._network, self._run, self._circuit_depth, lambda _: given)
        prompted.advice(given.length)  # Refuses now what could not be followed later.
        return prompted

    def with_advice(self, language: Language | str, *, bits: int | None = None) -> Prompted:
        """A recogniser of the language, which gives this network a circuit for each length (Corollary 5.41).

        `bits` is as for `Language.circuit`.
        """
        source = Language(sentence_of(language))
        return Prompted(self._network, self._run, self._circuit_depth, lambda n: source.circuit(n, bits=bits))


def _circuit(given: Circuit | str) -> Circuit:
    return given if isinstance(given, Circuit) else Circuit.parse(given)


def whole_word_transformer(
    predicate: Callable[[Any], object],
    alphabet: str | Iterable[str] = "01",
    *,
    code: Code = "primes",
    max_work: float = Limits.work,
    max_memory: float = Limits.memory,
) -> WholeWordTransformer:
    """One uniform head that recognises any language, with "primes" (Theorem 5.7) or "powers" (5.8 and 5.9).

    The predicate is given the word that is decoded from the head's output: text, or else a list of tokens.
    """
    return WholeWordTransformer(predicate, read_alphabet(alphabet), code, Limits(max_work, max_memory))


def number_sizes(
    lengths: Iterable[int] = (4, 16, 64, 256, 1024),
    model: Transformer | str | PathLike[str] = "example:majority",
    *,
    seed: int = 0,
) -> NumberSizes:
    """The sizes of the numbers in both whole-word codes, and in a network run exactly (Theorem 5.13)."""
    listed = list(lengths) if isinstance(lengths, Iterable) else []
    if not listed:
        raise UsageError(f"lengths must be a list of one or more whole numbers, not {lengths!r:.60}")
    checked = sorted({whole_number(n, "a length", 1, _LONGEST_MEASURED) for n in listed})
    return measure(checked, network_of(model), whole_number(seed, "seed"))
