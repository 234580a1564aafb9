"""What a validation has found so far. It can be made a report at any moment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...logics.words import found
from .kinds import TITLES, Kind
from .report import Counterexample, Failure, Report, Tally
from .words import Domain, Word

_SHOWN = 5


@dataclass
class Findings:
    """`wrong` has the kind and the formula's verdict of each disagreement, and `shrunk` what some became.

    Every allowed word up to the length `exhaustive` has been tested.
    """

    domain: Domain
    model: str
    reading: str
    seed: int | None
    notes: list[str]
    counts: Counter[tuple[Kind, int, bool, bool]] = field(default_factory=Counter)
    wrong: dict[Word, tuple[Kind, bool]] = field(default_factory=dict)
    shrunk: dict[Word, Word] = field(default_factory=dict)
    unstable: set[Word] = field(default_factory=set)
    exhaustive: int | None = None
    failure: Failure | None = None
    interrupted: bool = False

    def add(
        self, kinds: Sequence[Kind], words: Sequence[Word], truths: Iterable[Any], verdicts: Iterable[Any]
    ) -> None:
        for kind, word, truth, verdict in zip(
            kinds, words, map(bool, truths), map(bool, verdicts), strict=True
        ):
            if truth != verdict:
                self.wrong[word] = kind, truth
            self.counts[kind, len(word), truth, verdict] += 1

    def is_shortest(self, word: Word) -> bool:
        """Whether every allowed word that is shorter was tested, and the model was right on each."""
        covered = self.domain.lengths.start - 1 if self.exhaustive is None else self.exhaustive
        return len(word) <= min([covered + 1, *map(len, self.wrong)])

    def _origins(self) -> dict[Word, Word]:
        """Each disagreement as small as it was made, smallest first, with the word that it came from."""
        origins: dict[Word, Word] = {}
        for word in self.wrong:
            small = self.shrunk.get(word, word)
            if small not in origins or small == word:
                origins[small] = word
        return {small: origins[small] for small in sorted(origins, key=self.domain.order)}

    def smallest(self) -> list[Word]:
        """A few, among them a false accept and a false reject if there are both."""
        origins = self._origins()
        firsts = {self.wrong[origins[small]][1]: small for small in reversed(origins)}
        shrunk = set(self.shrunk.values())
        tidy = [small for small in origins if small in shrunk or not shrunk]
        chosen = list(dict.fromkeys([*firsts.values(), *tidy]))[:_SHOWN]
        return sorted(chosen, key=self.domain.order)

    def _example(self, word: Word, origin: Word, shortest: bool = False) -> Counterexample:
        kind, accepted = self.wrong[origin]
        shown = found.present(self.domain.given(word), self.domain.sentence.letters)
        return Counterexample(
            shown, len(word), accepted, kind, len(origin), shortest, word not in self.unstable
        )

    def report(self) -> Report:
        by_length: dict[int, Tally] = {}
        by_kind: dict[str, Tally] = {}
        for (kind, n, truth, verdict), count in sorted(self.counts.items(), key=lambda item: item[0][1]):
            tally = Tally(
                count, count * truth, count * (verdict and not truth), count * (truth and not verdict)
            )
            by_length[n] = by_length.get(n, Tally()) + tally
            by_kind[kind] = by_kind.get(kind, Tally()) + tally
        origins, domain = self._origins(), self.domain
        return Report(
            model=self.model,
            lengths=domain.lengths,
            seed=self.seed,
            by_length=by_length,
            by_kind={kind: by_kind[kind] for kind in TITLES if kind in by_kind},
            counterexamples=tuple(self._example(w, origins[w], self.is_shortest(w)) for w in self.smallest()),
            disagreements=tuple(self._example(w, w) for w in sorted(self.wrong, key=domain.order)),
            shrunk=len(self.shrunk),
            exhaustive_up_to=self.exhaustive,
            failure=self.failure,
            interrupted=self.interrupted,
            notes=tuple(filter(None, [self.reading, *self.notes])),
            _sentence=domain.sentence,
            _only=domain.only,
        )
