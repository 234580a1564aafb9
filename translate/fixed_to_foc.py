"""Fixed-point encoder without masks → FOC[+;MOD] (thesis Theorem 5.20).

Positions with the same letter and residue have the same activations in every layer, so the verdict at a
marker is a function of how many positions each such class has. `symbolic` finds that function.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..logics.common import TRUE, Length, Term, conjoin, disjoin, linear
from ..logics.deadline import Deadline
from ..logics.first_order import Count, Index, LetterAt, Mod
from ..logics.sentence import Sentence
from ..models.transformer.network import Network
from .symbolic.cover import simplified
from .symbolic.diagram import inequality
from .symbolic.empty_word import with_empty_word
from .symbolic.regions import Region, Test
from .symbolic.reporting import Progress, cells, silent
from .symbolic.search import MAX_COUNTS, search
from .symbolic.stage import Stage
from .symbolic.tokens import Tokens, refusal, rules_of, tokens_of

_P = Index("p")


def extract(network: Network, deadline: Deadline, progress: Progress = silent) -> Sentence:
    """A sentence that holds of exactly the words that the network accepts."""
    rules = rules_of(network)
    tokens = tokens_of(network)
    _check_heads(network)
    reader, other = (
        (tokens.start, tokens.end) if network.readout_at == "first" else (tokens.end, tokens.start)
    )
    if reader is None:
        raise refusal(
            f"it is read at the {network.readout_at} letter and not at a marker, so it can tell which letter "
            "that is, which FOC[+;MOD] cannot"
        )
    terms = _counts(tokens)
    stream = np.vstack([*tokens.letters, *([] if other is None else [other]), reader])
    stage = Stage(network, rules, network.layers, stream, len(terms))
    domain = _words(tokens) if len(terms) <= MAX_COUNTS else None
    diagram = search(stage, domain, deadline, cells(progress, "splitting the counts"))
    progress("simplifying the formula")
    formula = simplified(
        diagram, domain, lambda test, sign: inequality(test, terms, sign), deadline.share(0.8)
    )
    return with_empty_word(Sentence("foc", formula, network.inputs.letters), network, Length())


def _check_heads(network: Network) -> None:
    for head in network.heads:
        if head.mask != "none":
            raise refusal(f"a head has the mask {head.mask!r}, and FOC[+;MOD] cannot compare positions")
        if head.kind in ("leftmost", "rightmost"):
            raise refusal(f"a head picks the {head.kind} best position, which depends on more than counts")


def _counts(tokens: Tokens) -> list[Term]:
    """By group of letters and then by residue."""
    phases = (
        [Mod(tokens.period, r, linear(_P)) for r in range(tokens.period)] if tokens.period > 1 else [TRUE]
    )
    letters = [disjoin(LetterAt(letter, linear(_P)) for letter in group) for group in tokens.groups]
    return [Count(_P, conjoin([letter, phase])) for letter in letters for phase in phases]


def _words(tokens: Tokens) -> Region | None:
    """The counts that words have. The residues' totals satisfy T₀ ≥ T₁ ≥ … ≥ T₀ − 1."""
    residues = np.tile(np.eye(tokens.period, dtype=np.int64), len(tokens.groups))
    walls: list[Test] = [(*(more - fewer).tolist(), 0) for more, fewer in pairwise(residues)]
    walls.append((*(residues[-1] - residues[0]).tolist(), 1))
    return Region.orthant(residues.shape[1]).within(walls)
