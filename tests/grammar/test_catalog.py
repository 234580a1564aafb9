"""Every definition in the catalogue against a recogniser written directly in Python."""

import random
import re
from fractions import Fraction
from itertools import accumulate, groupby, pairwise, product
from pathlib import Path

import pytest

import kamp
from kamp.grammar import catalog


def heights(word):
    return list(accumulate((1 if letter == "a" else -1 for letter in word), initial=0))


def tomita3(word):
    runs = [(letter, len(list(run)) % 2) for letter, run in groupby(word)]
    return (("1", 1), ("0", 1)) not in pairwise(runs)


def dyck2_depth3(tokens):
    stack = []
    for bracket, kind in tokens:
        if bracket == "(":
            stack.append(kind)
        if len(stack) > 3 or (bracket == ")" and (not stack or stack.pop() != kind)):
            return False
    return not stack


def cycle_navigation(word):
    return bool(re.fullmatch("[<=>]*[0-4]", word)) and (word.count(">") - word.count("<")) % 5 == int(
        word[-1]
    )


OF_WORDS = {
    "aa_star": lambda w: len(w) % 2 == 0,
    "alternate_response": lambda w: all("b" in after for after in w.split("a")[1:]),
    "alternating_blocks": lambda w: [letter for letter, _ in groupby(w)] == list("aba"),
    "chain_precedence": lambda w: w.count("b") == w.count("ab"),
    "chain_response": lambda w: w.count("a") == w.count("ab"),
    "copy": lambda w: w == w[: len(w) // 2] * 2,
    "cycle_navigation": cycle_navigation,
    "dyck1": lambda w: min(heights(w)) == 0 == heights(w)[-1],
    "dyck1_depth2": lambda w: min(heights(w)) == 0 == heights(w)[-1] and max(heights(w)) <= 2,
    "dyck2_depth3": dyck2_depth3,
    "even_pairs": lambda w: sum(a != b for a, b in pairwise(w)) % 2 == 0,
    "first": lambda w: w.startswith("1"),
    "majority": lambda w: w.count("1") > w.count("0"),
    "palindromes": lambda w: w == w[::-1],
    "parity": lambda w: w.count("1") % 2 == 1,
    "precedence": lambda w: "b" not in w.partition("a")[0],
    "response": lambda w: w.rfind("a") <= w.rfind("b"),
    "tomita1": lambda w: "0" not in w,
    "tomita2": lambda w: w == "10" * (len(w) // 2),
    "tomita3": tomita3,
    "tomita4": lambda w: "000" not in w,
    "tomita5": lambda w: w.count("0") % 2 == 0 == w.count("1") % 2,
    "tomita6": lambda w: (w.count("0") - w.count("1")) % 3 == 0,
    "tomita7": lambda w: len(list(groupby("0" + w))) <= 4,
    "zero_n_one_n": lambda w: w == "0" * (len(w) // 2) + "1" * (len(w) // 2),
}
OF_SERIES = {
    "compare": lambda x, y: bool(x) and x[0] > y[0],
    "double": lambda x, y: all(2 * a < b for a, b in pairwise(x)),
    "uptrend": lambda x, y: all(x[k] > Fraction(sum(x[k - 6 : k + 1]), 7) for k in range(6, len(x))),
}


@pytest.mark.parametrize("name", catalog.names())
def test_each_definition_agrees_with_a_recogniser(name):
    for logic in catalog.versions(name):
        language = kamp.define(f"catalog:{name}", logic=logic)
        assert language == kamp.define(f"catalog:{name}_{logic}")
        if name in OF_SERIES:
            rng = random.Random(0)
            words = [{f: rng.choices(range(-4, 5), k=n % 10) for f in "xy"} for n in range(500)]
            expected = [OF_SERIES[name](**word) for word in words]
        else:
            letters = language.alphabet
            longest = {1: 20, 2: 12, 3: 7, 4: 8, 8: 4}[len(letters)]
            words = [word for n in range(longest + 1) for word in product(letters, repeat=n)]
            words = words if len(letters[0]) > 1 else list(map("".join, words))
            expected = list(map(OF_WORDS[name], words))
        assert language.accepts_many(words).tolist() == expected, logic
        assert len(set(expected)) == 2


def test_the_examples_pass(cli):
    assert cli("test", *Path(catalog.__file__).parent.glob("*.kamp")).status == 0


def test_listing(cli):
    rows = [line.split() for line in cli("catalog").out.splitlines()]
    assert [row[0] for row in rows] == sorted([*OF_WORDS, *OF_SERIES])
    assert all(row[-1].endswith(".") for row in rows)
    assert "language majority = foc: #1 > #0" in cli("catalog", "MAJORITY").out


def test_unknown_names_get_a_suggestion():
    with pytest.raises(kamp.UnknownNameError, match="Try majority"):
        kamp.define("catalog:majorty")
    with pytest.raises(kamp.UsageError, match="not in ltl"):
        kamp.define("catalog:copy", logic="ltl")
