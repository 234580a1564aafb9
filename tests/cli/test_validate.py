import json
from pathlib import Path

import pytest

MODELS = """
from helper import margin
print("loading")
def strict(word): return margin(word) > 0
def ties(word): return margin(word) >= 0
def many(words): return map(strict, words)
def broken(word): return strict(word) and word[2] != "?"
"""
QUICK = ("#1 > #0", "--max-length", 14, "--samples", 5)


@pytest.fixture(autouse=True)
def models(cli):
    Path("m.py").write_text(MODELS)
    Path("helper.py").write_text("def margin(word): return word.count('1') - word.count('0')")


def test_exit_statuses(cli):
    assert cli("validate", "m.py:strict", *QUICK).out.startswith("No disagreement in")
    assert cli("validate", "m.py:many", *QUICK, "--batched").status == 0
    assert cli("validate", "m.py:ties", *QUICK).status == 1
    assert cli("validate", "m.py:ties", *QUICK, "--only", "#0 != #1").status == 0
    assert cli("validate", "m.py:ties", *QUICK, "--only", "#1 > #0").status == 3
    status, out, _ = cli("validate", "m.py:broken", *QUICK, "--report", "r.html")
    assert (
        status == 2
        and "failed on 1: it raised IndexError" in out
        and "IndexError" in Path("r.html").read_text()
    )


def test_json_is_the_same_with_worker_processes(cli):
    alone, shared = (cli("validate", "m.py:ties", *QUICK, "--json", "--jobs", jobs).out for jobs in (1, 2))
    assert alone == shared
    assert json.loads(alone)["counterexamples"][0]["word"] == ""


def test_words_and_predictions_in_two_files(cli):
    Path("main.tok").write_text("\n0 1 1\n" + "1 " * 300 + "\n")
    Path("said.txt").write_text("0\n1\n0\n")
    arguments = ("validate", "main.tok", "#1 > #0", "--predictions", "said.txt")
    assert "1^300" in cli(*arguments).out
    status, out, _ = cli(*arguments, "--max-length", 9)
    assert status == 0 and "1 of 3 words" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m.py"], "m.py:NAME"),
        (["m.py:other"], "It has: margin, strict"),
        (["lost.py:f"], "no file"),
        (["./lost"], "no file or folder"),
        (["."], "no config.json"),
        (["m.py:strict", "--vocab", "0,1"], "does not apply to a function"),
        (["m.py:strict", "--report", "lost/r.html"], "no folder lost"),
        (["m.py:strict", "--min-length", 15], "max_length"),
        (["m.py:strict", "--samples", 10**9], "--max-memory"),
    ],
)
def test_bad_input(cli, arguments, message):
    status, out, err = cli("validate", arguments[0], *QUICK, *arguments[1:])
    assert (status, out) == (2, "") and message in err
