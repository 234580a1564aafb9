import json
import subprocess
import sys
from pathlib import Path

import pytest


def test_words(cli):
    assert cli("check", "G(a -> F b)", "aab", "") == (0, "accept  aab\naccept  ε\n", "")
    assert cli("check", "G(a -> F b)", "aba") == (1, "reject  aba  (first fails at position 2)\n", "")


def test_arguments_may_start_with_a_minus(cli):
    assert cli("check", "-x > 0", "-2,3", "-1").status == 0


def test_json(cli):
    lines = cli("check", "G a", "a", "ab", "--json").out.splitlines()
    assert [json.loads(line) for line in lines] == [
        {"word": "a", "accepted": True, "first_failure": None},
        {"word": "ab", "accepted": False, "first_failure": 1},
    ]


def test_labels(cli):
    Path("labels").write_text("1\n0\n1\n")
    assert cli("check", "#1 > #0", "--words", "-", "--labels", "labels", stdin="1\n\n1 1 0\n").status == 0
    status, out, _ = cli("check", "#1 > #0", "--words", "-", "--labels", "labels", stdin="1\n\n1 0\n")
    assert (status, out) == (1, "reject  1 0  (line 3 is labelled 1)\n2 of 3 labels matched\n")


def test_a_foreign_letter_in_a_file_is_named_by_line(cli):
    status, _, err = cli("check", "F a", "--alphabet", "a,b", "--words", "-", stdin="ab\nbc\n")
    assert status == 2
    assert "line 2, position 1" in err


def test_series(cli):
    table = "date,x\n2024-01-01,1\n2024-01-02,-1\n"
    status, out, _ = cli("check", "G x > 0", "--csv", "-", stdin=table)
    assert status == 1
    assert "2 rows; first fails at row 1 (line 3), 2024-01-02" in out
    assert json.loads(cli("check", "F x < 0", "--csv", "-", "--json", stdin=table).out)["accepted"] is True


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "a"],
        ["check", "G(", "a"],
        ["check", "a", "--words", "none"],
        ["check", "a", "a", "--labels", "x"],
        ["normal", "F a"],
        ["nothing"],
    ],
)
def test_errors_have_status_2(cli, arguments):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert "rror" in err


def test_control_characters_are_not_echoed(cli):
    assert "\x1b" not in cli("check", "true", "\x1b[2J").out


def test_show_and_normal(cli):
    assert cli("show", "G(a->F b)", "--unicode").out == "ltl: G(a → F b)\n"
    assert cli("normal", "exists p. Q_a(p)", "--counts").out == "foc: #a > 0\n"


def test_a_closed_pipe_is_neither_a_traceback_nor_a_verdict(tmp_path):
    (words := tmp_path / "words").write_text("a\n" * 100_000)
    command = [sys.executable, "-m", "kamp", "check", "a", "--words", words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"accept  a\n"
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")
