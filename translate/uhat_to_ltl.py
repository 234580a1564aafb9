"""Unique hard attention with finitely many activations → LTL(Mon) with past.

The forward pass runs once, on tables that give a formula for each value of each coordinate. Affine maps
and ReLUs act on the values. A head needs temporal operators (unique/picks.py), and a bimachine tells which
of its results can occur (unique/contexts.py). Nothing is sampled: a case is dropped only if it is impossible.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter

from ..logics.common import FALSE, Formula
from ..logics.deadline import Deadline
from ..logics.errors import LimitError, UnsupportedError
from ..logics.sentence import Sentence
from ..logics.words.reading import read_words
from ..models.transformer import forward
from ..models.transformer.network import Attention, FeedForward, Head, Network
from .unique.attention import Heads, Request
from .unique.entries import Column, Entries, Unbounded
from .unique.facts import DDMemoryError, Fact, Facts
from .unique.markers import without_markers
from .unique.numbers import ExactTables, FixedTables, bounded
from .unique.tables import Table, Tables
from .unique.wording import reworded, with_verdict


def extract(
    network: Network, deadline: Deadline, progress: Callable[[str], None] = lambda _: None
) -> Sentence:
    """The sentence that equals the network, in its own number type, on every word."""
    inputs = network.inputs
    if network.numbers not in ("exact", "fixed"):
        raise UnsupportedError(
            f"this model computes in {network.numbers}, whose rounding depends on the order of summation, so "
            "no formula is read from it. Make a fixed-point model with quantize, and extract that."
        )
    if inputs.padding:
        raise _refusal("it pads the word with blanks, which are not positions of the word")
    if inputs.fields:
        raise _refusal(f"it reads the field {inputs.fields[0]}, which may be any number")
    formula: Formula = FALSE
    if inputs.letters or inputs.props:
        try:
            formula = _Pass(network, deadline).verdict(progress)
        except DDMemoryError:
            raise LimitError("the decision diagrams for this network outgrew their memory") from None
    progress("simplifying the formula")
    formula = reworded(without_markers(formula, network, deadline), deadline)
    return Sentence("ltl", with_verdict(formula, _accepts_empty_word(network)), inputs.letters, inputs.props)


def _refusal(reason: str) -> UnsupportedError:
    return UnsupportedError(
        f"this model cannot be read as LTL(Mon): {reason}. That takes leftmost or rightmost attention over "
        "finitely many activations. To compare it with a formula on sampled words, use validate."
    )


def _accepts_empty_word(network: Network) -> bool:
    if network.empty_word is not None:
        return network.empty_word
    (batch,) = read_words([[]], network.inputs.reader)
    return bool(forward.accepts(network, batch)[0])


class _Pass:
    """`forward.encode`, on all positions of all words at once."""

    def __init__(self, network: Network, deadline: Deadline) -> None:
        self.network, self.facts = network, Facts(deadline)
        self.tables = tables = Tables(self.facts)
        fixed = network.fixed if network.numbers == "fixed" else None
        self.numbers = FixedTables(tables, fixed) if fixed else ExactTables(tables)
        used = {column for row in network.embedding.by_row.values() for column in row}
        self.entries = Entries(network.inputs, used, tables)
        self.heads = Heads(tables, self.numbers.score, self.entries.choices)

    def verdict(self, progress: Callable[[str], None]) -> Formula:
        """A formula that holds at the index of the read-out when the read-out is positive."""
        network, numbers = self.network, self.numbers
        readout = self.entries.first if network.readout_at == "first" else self.entries.last
        final = max((k for k, layer in enumerate(network.layers, 1) if layer.attention), default=0)
        x = numbers.apply(network.embedding, numbers.read(self.entries.columns))
        for k, layer in enumerate(network.layers, 1):
            cases = max((len(column.cases) for column in x if isinstance(column, Table)), default=0)
            progress(f"layer {k} of {len(network.layers)}, on up to {cases:,} activations")
            for sublayer, norm in layer.sublayers:
                seen = numbers.normalised(norm, x) if layer.norm_first else x
                match sublayer:
                    case Attention(heads, output):
                        results = self._attend(heads, seen, readout if k == final else self.facts.true)
                        x = numbers.add(x, numbers.apply(output, results))
                    case FeedForward(hidden, output):
                        x = numbers.add(x, numbers.apply(output, numbers.relu(numbers.apply(hidden, seen))))
                x = x if layer.norm_first else numbers.normalised(norm, x)
        (logit,) = numbers.apply(network.readout, numbers.normalised(network.final_norm, x))
        if isinstance(logit, Unbounded):
            raise _refusal(logit.reason)
        self.facts.assume(readout)
        signs = self.tables.merged(logit.map(lambda number: number > 0))
        return self.facts.formula(dict(signs.items()).get(True, self.facts.false))

    def _attend(self, heads: tuple[Head, ...], x: list[Column], where: Fact) -> list[Column]:
        """The heads' results side by side. Bits are fetched one by one, and other coordinates together."""
        results: list[Column] = []
        requests: list[Request] = []
        places: list[list[int]] = []
        for head in heads:
            values = dict(enumerate(self.numbers.apply(head.value, x), len(results)))
            scoring = self._scoring(head, x)
            if isinstance(scoring, Unbounded):
                results += [scoring] * len(values)
                continue
            results += values.values()
            finite = {k: value for k, value in values.items() if isinstance(value, Table)}
            rich = [k for k, table in finite.items() if len(table.cases) > 2]
            for group in filter(None, [*([k] for k in finite if k not in rich), rich]):
                requests.append(Request(head, *scoring, self.tables.joint(finite[k] for k in group)))
                places.append(group)
        for group, table in zip(places, self.heads.attend(requests, where), strict=True):
            for k, place in enumerate(group):
                results[place] = table.map(itemgetter(k))
        return results

    def _scoring(self, head: Head, x: list[Column]) -> tuple[Table, Table] | Unbounded:
        """The queries and the keys, on the coordinates where neither is 0 throughout."""
        if head.kind not in ("leftmost", "rightmost"):
            return Unbounded(f"it has a head with {head.kind} attention, which averages over positions")
        pairs = zip(self.numbers.apply(head.query, x), self.numbers.apply(head.key, x), strict=True)
        scored = [pair for pair in pairs if all(isinstance(c, Unbounded) or any(c.values) for c in pair)]
        if isinstance(tables := bounded([column for pair in scored for column in pair]), Unbounded):
            return tables
        return self.tables.joint(tables[::2]), self.tables.joint(tables[1::2])
