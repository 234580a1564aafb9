import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import kamp

RESPONSE = kamp.define("G(a -> F b)")
DOUBLE = kamp.define("G(X true -> 2*x < x[1])")


@pytest.mark.parametrize(
    ("word", "accepted"),
    [
        (" aab\n", True),
        ("a a b a", False),
        ("ε", True),
        ('""', True),
        ("aéb", True),
        (["a", "b"], True),
        (("b", "a"), False),
        (iter("ba"), False),
        (np.array(["a", "b"]), True),
        (pd.Series(["b", "a"]), False),
        ([{"a", "b"}], True),
        ("{a} {} {a,b}", True),
        ("{a} {}", False),
        ({"a": [1, 0], "b": [False, True]}, True),
        ([], True),
    ],
)
def test_forms_of_a_word(word, accepted):
    assert RESPONSE.accepts(word) is accepted


@pytest.mark.parametrize(
    "word",
    ["1 3 7", "1,3,7", "[1, 3, 7]", "x=1/3,1 y=0,0", "", [Fraction(1, 3), 1], np.array([1.0, 2.5]), range(2)],
)
def test_forms_of_a_series(word):
    assert word in DOUBLE
    assert word not in kamp.define("F(x[1] < x)")


def test_forms_can_be_mixed_and_each_text_is_split_on_its_own():
    words = ["ab", ["a"], [{"a", "b"}], "b a", {"a": [1], "b": [0]}, "", "ba"]
    assert RESPONSE.accepts_many(words).tolist() == [True, False, True, False, False, True, False]
    assert RESPONSE.accepts_many([]).tolist() == []
    assert DOUBLE.accepts_many(np.array([[1, 3], [1, 2]])).tolist() == [True, False]


def test_whole_numbers_spell_letters_that_are_digits():
    assert kamp.define("#1 > #0").accepts_many([[1, 0, 1], np.array([0, 1])]).tolist() == [True, False]


@pytest.mark.parametrize("word", [None, 3, b"ab", {"a"}, [1, 2], ["a", 1], [{1}], [["a"], "b"], object()])
def test_what_is_no_word_is_refused(word):
    with pytest.raises(kamp.WordError):
        RESPONSE.accepts(word)


@pytest.mark.parametrize("word", ["ab", "1,5 2,5", [{"x"}], None, "x=1 x=2"])
def test_what_is_no_series_is_refused(word):
    with pytest.raises(kamp.WordError):
        DOUBLE.accepts(word)


def test_one_word_is_not_many():
    with pytest.raises(kamp.WordError, match="list of words"):
        RESPONSE.accepts_many("ab")


def test_a_file_is_given_as_a_path(tmp_path):
    (path := tmp_path / "x.csv").write_text("x\n1\n3\n")
    assert path in DOUBLE
    with pytest.raises(kamp.WordError, match="is a file"):
        RESPONSE.accepts(str(path))


@pytest.mark.parametrize("words", [["ab", "", "abc"], ["ab", [], [{"a"}, set(), {"c"}]]])
def test_a_foreign_letter_is_named_with_its_place(words):
    with pytest.raises(kamp.WordError, match='word 2, position 2: the letter "c"'):
        kamp.define("F a", alphabet="ab").accepts_many(words)


@pytest.mark.parametrize(
    ("given", "letters"),
    [
        ("ba", "b a"),
        ("a,b", "a b"),
        ("req, ack", "req ack"),
        ("req,", "req"),
        ("a , b", "a , b"),
        ({"b", "a"}, "a b"),
    ],
)
def test_alphabets(given, letters):
    assert kamp.define("true", alphabet=given).alphabet == tuple(letters.split())


@pytest.mark.parametrize(
    "options",
    [
        {"alphabet": ""},
        {"alphabet": "aa"},
        {"alphabet": [0]},
        {"logic": "stl"},
        {"max_work": 0},
        {"predicates": {"even": max}},
    ],
)
def test_bad_options(options):
    with pytest.raises(kamp.UsageError):
        kamp.define("true", **options)


def test_operations_of_other_logics_are_refused():
    with pytest.raises(kamp.UnsupportedError):
        RESPONSE.normal_form()
    with pytest.raises(kamp.UnsupportedError):
        kamp.define("#a > 0").positions("a")


def test_threads_share_a_language():
    language = kamp.define("foc: forall x. exists y. x < y & (y < #a | x >= #b + 3)")
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(language.accepts, ["b" * 0, "aaa", "aaaab", "aaab"] * 5))
            == [False, True, True, False] * 5
        )


def test_checking_ltl_loads_no_heavy_library():
    code = "import sys, kamp; 'ab' in kamp.define('F b'); "
    code += "print({'z3', 'torch', 'pyarrow', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
