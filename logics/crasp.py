"""The one node of C-RASP's own. Its letters and predicates are those of LTL(Mon)."""

from __future__ import annotations

from .common import Formula, Term


class PrefixCount(Term):
    """#[φ] at position i: the number of j ≤ i at which φ holds."""

    body: Formula
