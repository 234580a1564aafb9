"""E: a formula against a rewriting of itself, over non-empty traces of sets of propositions, beside Spot."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from importlib.util import find_spec

import kamp

from .harness import Row, Timing, agree, timed, within

# Spot is not on PyPI, so it may live in another Python.
_SPOT = """
import json, sys, time
import spot

def equivalent(left, right):
    start = time.perf_counter()
    verdict = spot.product_xor(spot.ltlf_to_mtdfa(left), spot.ltlf_to_mtdfa(right)).is_empty()
    return verdict, time.perf_counter() - start

formula, rewriting, mistake = map(spot.formula, sys.argv[1:])
runs = [equivalent(formula, other) for other in (rewriting, rewriting, mistake)]
print(json.dumps([spot.version(), [runs[0][0], runs[2][0]], min(runs[0][1], runs[1][1])]))
"""


@dataclass(frozen=True)
class Case:
    """Both tools read `X[!]` as the strong next. The mistake is a rewriting that is not equivalent."""

    name: str
    formula: str
    rewriting: str
    mistake: str


def chain(link: str, last: str = "p16") -> str:
    return reduce(lambda rest, k: link.format(p=f"p{k}", rest=rest), reversed(range(16)), last)


def responses(pattern: str) -> str:
    return " & ".join(pattern.format(a=f"a{k}", b=f"b{k}") for k in range(10))


_AHEAD = "X[!] " * 16

CASES = [
    Case(
        "a chain of 16 `U`",
        chain("{p} U ({rest})"),
        chain("({p} | p16) U ({rest})"),
        chain("({p} | p16) U ({rest})", "p16 & p0"),
    ),
    Case(
        "10 response patterns",
        responses("G({a} -> F {b})"),
        responses("G({a} -> (!{b} U {b}))"),
        responses("G({a} -> (!{b} W {b}))"),
    ),
    Case(
        "`F(a & X^16 b)`",
        f"F(a & {_AHEAD} b)",
        f"F(a & {_AHEAD} (a & b)) | F(a & {_AHEAD} (!a & b))",
        f"F(a & {_AHEAD} (a & b))",
    ),
]


def equivalent(left: kamp.Language, right: kamp.Language) -> bool:
    return bool(left.equivalent(right, min_length=1))


def by_spot(case: Case) -> tuple[list[bool], Timing]:
    python = os.environ.get("SPOT_PYTHON", sys.executable)
    command = [python, "-c", _SPOT, case.formula, case.rewriting, case.mistake]
    version, verdicts, seconds = json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    )
    return verdicts, Timing(f"Spot {version}", 1, seconds)


def rows() -> Iterator[Row]:
    for case in CASES:
        texts = case.formula, case.rewriting, case.mistake
        formula, rewriting, mistake = (kamp.define(text, props=True) for text in texts)
        ours = timed("kamp", 1, partial(equivalent, formula, rewriting))
        if "SPOT_PYTHON" not in os.environ and find_spec("spot") is None:
            yield Row(case.name, str(ours), "no Spot: set SPOT_PYTHON", "not compared", "≤ 1×", False)
            continue
        verdicts, theirs = by_spot(case)
        agree(case.name, [equivalent(formula, rewriting), equivalent(formula, mistake)], verdicts)
        yield within(case.name, ours, theirs, 1)
