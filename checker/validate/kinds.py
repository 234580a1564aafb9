"""The kinds of words that are put to a model. None depends on its answers, so all models get the same."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal, TypeAlias

from ..enumerate.nearby import neighbours
from .boundaries import Boundaries
from .draws import Draws
from .words import Domain, Word

Kind: TypeAlias = Literal[
    "short", "random", "near", "runs", "blocks", "start", "middle", "end", "boundary", "file"
]

TITLES: dict[Kind, str] = {
    "short": "short",
    "random": "random, in balance",
    "near": "one edit from changing",
    "runs": "long runs",
    "blocks": "repeated blocks",
    "start": "defect at the start",
    "middle": "defect in the middle",
    "end": "defect at the end",
    "boundary": "at a constraint's boundary",
    "file": "from the file",
}

_BINS = 10
_ROUNDS = 3
_LONGEST_BLOCK = 6


def length_bins(lengths: range) -> list[range]:
    """About ten, which end at multiples of their width: 0 to 20, 21 to 40, and so on."""
    if not lengths:
        return []
    width = max(1, -(-(lengths[-1] - max(lengths[0], 1) + 1) // _BINS))
    ends = [*range(-(-max(lengths[0], 1) // width) * width + 1, lengths.stop, width), lengths.stop]
    return list(map(range, [lengths.start, *ends], ends))


class Maker:
    """Makes up to `size` words of each kind for a bin of lengths, and never the same word twice."""

    def __init__(self, domain: Domain, size: int, seed: int) -> None:
        self._domain, self._size = domain, size
        self._rng = random.Random(seed)
        self._boundaries = Boundaries(domain)
        self._seen: set[Word] = set()
        self.draws = Draws(domain)

    def short(self, n: int) -> list[Word]:
        """Every word of length n over the domain's symbols that was not made before."""
        return self._kept(self._fresh(self._domain.every(n)))

    def of(self, lengths: range) -> Iterator[tuple[Kind, list[Word]]]:
        size, rng = self._size, self._rng
        drawn = self.draws.of(lengths, (size + 1) // 2, rng)
        yield "random", self._balanced(drawn, lengths)
        accepted, rejected = self._split(drawn)
        edges = self._crossings(accepted, rejected)
        # Defects come first, so that a word with one at either end is counted as such.
        sound = [word for word in _mixed(accepted, edges[::2]) if word]
        yield "start", self._defects(sound, lengths, "start")
        yield "end", self._defects(sound, lengths, "end")
        yield "middle", self._defects(sound, lengths, "middle")
        if self._boundaries.constraints:
            yield "boundary", self._on_boundaries([*sound, *sound, *rejected], lengths)
        yield "near", self._balanced(chain(edges, self._flips(sound)), lengths, shuffle=False)
        runs = [self._runs(rng.choice(lengths)) for _ in range(2 * size)]
        yield "runs", self._balanced(chain(self._turning_runs(lengths), runs), lengths, shuffle=False)
        blocks = [self._blocks(rng.choice(lengths), sound) for _ in range(2 * size)]
        yield "blocks", self._balanced(blocks, lengths)

    def _fresh(self, words: Iterable[Word]) -> list[Word]:
        return self._domain.allowed(word for word in words if word not in self._seen)

    def _split(self, words: Sequence[Word]) -> tuple[list[Word], list[Word]]:
        judged = list(zip(words, self._domain.accepted(words).tolist(), strict=True))
        return [word for word, yes in judged if yes], [word for word, yes in judged if not yes]

    def _kept(self, words: list[Word]) -> list[Word]:
        self._seen.update(words)
        return words

    def _balanced(self, words: Iterable[Word], lengths: range, shuffle: bool = True) -> list[Word]:
        """Half of each verdict. Where one is scarce, the other does not take its place."""
        fresh = self._fresh(word for word in words if len(word) in lengths)
        if shuffle:
            self._rng.shuffle(fresh)
        accepted, rejected = self._split(fresh)
        half = (self._size + 1) // 2
        return self._kept(accepted[:half] + rejected[:half])

    def _crossings(self, accepted: Sequence[Word], rejected: Sequence[Word]) -> list[Word]:
        """An accepted and a rejected word in turn, each pair differing at one position.

        A prefix of one word is put on the rest of another, and bisection finds where the verdict turns.
        So the edge of a language is reached even if random words lie far from it.
        """
        by_length: dict[int, list[Word]] = {}
        for word in rejected:
            by_length.setdefault(len(word), []).append(word)
        pairs = [(yes, self._rng.choice(by_length[len(yes)])) for yes in accepted if len(yes) in by_length]
        return self._bisected([*self._rng.sample(pairs, min(len(pairs), self._size // 2 + 1))])

    def _bisected(self, pairs: Sequence[tuple[Word, Word]]) -> list[Word]:
        cuts = [[0, len(yes)] for yes, _ in pairs]

        def spliced(k: int, cut: int) -> Word:
            return pairs[k][1][:cut] + pairs[k][0][cut:]

        while wide := [(k, (low + high) // 2) for k, (low, high) in enumerate(cuts) if high - low > 1]:
            verdicts = self._domain.accepted([spliced(k, cut) for k, cut in wide]).tolist()
            for (k, cut), verdict in zip(wide, verdicts, strict=True):
                cuts[k][not verdict] = cut
        return [spliced(k, cut) for k, ends in enumerate(cuts) for cut in ends]

    def _flips(self, sound: Sequence[Word]) -> list[Word]:
        """Rejected words one insertion, deletion, swap or substitution from accepted ones, and those."""
        some = self._rng.sample(sound, min(len(sound), self._size // 2 + 1))
        if self._domain.series:
            pairs = [(word, self._edited(word, self._rng.randrange(len(word)))) for word in some]
        else:
            supplies = ((word, neighbours(self._domain.sentence, word, self._rng)) for word in some)
            pairs = [(word, near.word) for word, supply in supplies for near in islice(supply, 2)]
        verdicts = self._domain.accepted([edited for _, edited in pairs])
        return [word for pair, yes in zip(pairs, verdicts, strict=True) if not yes for word in pair]

    def _defects(self, sound: Sequence[Word], lengths: range, place: Kind) -> list[Word]:
        """Rejected words that one edit at this place would repair."""
        rng, found = self._rng, dict[Word, None]()
        for _ in range(_ROUNDS if sound else 0):
            edited = []
            for word in rng.choices(sound, k=self._size):
                n = len(word)
                at = {"start": 0, "end": n - 1}.get(place, rng.randint(n // 3, max(2 * n // 3 - 1, n // 3)))
                edited.append(self._edited(word, at))
            before = len(found)
            found |= dict.fromkeys(self._split(self._fresh(w for w in edited if len(w) in lengths))[1])
            if not before < len(found) < self._size // 2:
                break
        return self._kept(list(found)[: self._size])

    def _edited(self, word: Word, at: int) -> Word:
        rng = self._rng
        if self._boundaries.constraints and rng.random() < 0.7:
            return rng.choice(self._boundaries.around(word, rng, at) or [word])
        new = rng.choice(self._domain.symbols)
        last = at == len(word) - 1
        match rng.randrange(5):
            case 0:
                return word[:at] + word[at + 1 :]
            case 1:
                return (*word[: at + last], new, *word[at + last :])
            case 2 if len(word) > 1:
                at -= last
                return (*word[:at], word[at + 1], word[at], *word[at + 2 :])
        return (*word[:at], new, *word[at + 1 :])

    def _on_boundaries(self, words: Sequence[Word], lengths: range) -> list[Word]:
        """Those threes come first within which the verdict changes, since there the constraint matters."""
        some = self._rng.choices(words, k=self._size) if words else []
        threes = list(filter(None, (self._boundaries.around(word, self._rng) for word in some)))
        verdicts = self._domain.accepted(list(chain.from_iterable(threes))).reshape(-1, 3)
        ranked = sorted(range(len(threes)), key=lambda k: len(set(verdicts[k].tolist())), reverse=True)
        fresh = self._fresh(word for k in ranked for word in threes[k] if len(word) in lengths)
        return self._kept(fresh[: self._size])

    def _runs(self, n: int) -> Word:
        """Up to four runs, of equal or of random lengths."""
        rng, count = self._rng, self._rng.randint(1, 4)
        even = rng.random() < 0.3
        cuts = sorted(n * k // count if even else rng.randint(0, n) for k in range(1, count))
        word: Word = ()
        for cut in (*cuts, n):
            word += (rng.choice(self._domain.symbols),) * (cut - len(word))
        return word

    def _turning_runs(self, lengths: range) -> list[Word]:
        """Words of two runs, on both sides of the split at which the verdict turns."""
        rng, symbols = self._rng, self._domain.symbols
        some = rng.sample(lengths, min(len(lengths), self._size // 4 + 1))
        letters = rng.sample(symbols, min(len(symbols), 4))
        accepted, rejected = self._split([(letter,) * n for n in some for letter in letters])
        pairs = [(yes, no) for yes in accepted for no in rejected if len(yes) == len(no)]
        words = self._bisected(rng.sample(pairs, min(len(pairs), self._size // 6 + 1)))
        return _mixed(words, [word[::-1] for word in words])

    def _blocks(self, n: int, sound: Sequence[Word]) -> Word:
        """One or two short blocks, each repeated; or an accepted word with one of its own blocks pumped."""
        rng = self._rng
        size = rng.randint(2, _LONGEST_BLOCK)
        if sound and rng.random() < 0.5:
            word = rng.choice(sound)
            at = rng.randrange(len(word))
            block = word[at : at + size]
            head, tail = word[: min(at, rng.choice([at, size]))], word[len(word) - rng.randrange(size) :]
            return head + block * ((n - len(head) - len(tail)) // len(block)) + tail
        first, second = (tuple(rng.choices(self._domain.symbols, k=size)) * (n // size + 1) for _ in range(2))
        cut = rng.choice([n, n // 2, rng.randint(0, n)]) // size * size
        return first[:cut] + rng.choice([first, second])[: n - cut]


def _mixed(first: Sequence[Word], second: Sequence[Word]) -> list[Word]:
    return [word for pair in zip_longest(first, second) for word in pair if word is not None]
