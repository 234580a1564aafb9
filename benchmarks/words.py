"""C: many short words, given as a list of strings."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kamp

from .harness import Row, Timing, agree, faster, scaling, timed
from .peers import Peer, Rtamt, Sentil
from .traces import FUTURE, IN_STL

WORDS = 10**5
LENGTH = 32
LETTERS = "abcd"
FOC = "foc: exists x. (exists=x p. Q_a(p)) & forall y. (exists=y p. Q_b(p) & MOD_2^0(p)) -> x > 2*y"


def _peer(kind: Peer, words: list[str]) -> Timing:
    traces = [{letter: np.array(list(word)) == letter for letter in LETTERS} for word in words]
    peer = kind(IN_STL[FUTURE], traces)
    agree(f"{FUTURE} and {peer.name}", kamp.define(FUTURE).accepts_many(words), peer.robustness()[:, 0] > 0)
    return timed(peer.name, len(words) * LENGTH, peer.run)


def rows() -> Iterator[Row]:
    letters = np.random.default_rng(0).choice(list(LETTERS), (WORDS, LENGTH))
    words = ["".join(row) for row in letters.tolist()]
    counted = [word.count("a") > 2 * word[::2].count("b") for word in words]
    agree("the FOC formula and str.count", kamp.define(FOC).accepts_many(words), counted)
    sentil, rtamt = _peer(Sentil, words[: 10**4]), _peer(Rtamt, words[:500])

    # Neither peer can count, so FOC is held to half of the LTL target, against their LTL times.
    for name, formula, target in (("LTL", FUTURE, 30), ("FOC", FOC, 15)):
        accepts_many = kamp.define(formula).accepts_many
        job = partial(accepts_many, words)
        case, ours = f"{name}, {WORDS:,} words of length {LENGTH}", timed("kamp", WORDS * LENGTH, job)
        yield faster(case, ours, sentil, target, rtamt)
        yield scaling(name, partial(accepts_many, words[: WORDS // 10]), job)
