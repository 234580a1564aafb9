import json
from pathlib import Path


def test_a_written_circuit_is_read_back_and_runs_on_the_encoded_words(cli):
    built = cli("circuit", "formula", "G(a -> F b)", "-n", 3, "aab", "aba", "-o", "c.txt", "--json")
    records = list(map(json.loads, built.out.splitlines()))
    assert [(record["bits"], record["accepted"]) for record in records] == [("001", True), ("010", False)]
    assert (built.status, built.err) == (1, "Over the letters {a, b}.\n")
    assert cli("circuit", "read", "c.txt", "001") == (0, "accept  001\n", "")
    assert cli("circuit", "read", "-", "010", stdin=Path("c.txt").read_text()) == (1, "reject  010\n", "")


def test_standard_output_holds_only_what_was_sent_there(cli):
    converted = cli(
        "circuit", "read", "X NOT & X AND &1 &11", "--threshold", "--prefix", "--unicode", "-o", "-"
    )
    assert converted.out == "X X ≤ 0 & ≥ 11 &11 &1\n"
    assert cli("circuit", "read", "X", "--dot").out.startswith("digraph")
    assert cli("circuit", "read", "X <= 0 &", "--unicode").out == "X ≤ 0 &\n"
    assert cli("circuit", "read", "X", "1", "--dot", "-o", "x.dot").out == "accept  1\n"
    assert Path("x.dot").read_text().startswith("digraph")
    assert cli("circuit", "read", "X", "1", "-o", "-").status == 2


def test_measuring(cli):
    figures = json.loads(cli("circuit", "formula", "#a > #b", "-n", 3, "--inputs", "--json").out)
    names = ["b[0]", "b[1]", "b[2]"]
    assert figures == {
        "kind": "threshold",
        "inputs": 3,
        "size": 1,
        "wires": 3,
        "depth": 1,
        "input_names": names,
    }


def test_errors_name_the_file_and_the_place(cli):
    Path("bad.txt").write_text("X X\nOR & &11\n")
    assert "bad.txt, line 2, column 6" in cli("circuit", "read", "bad.txt").err
    assert "cannot read" in cli("circuit", "read", "missing.txt").err
    assert "in quotes" in cli(stdin="circuit read X X AND & &1\n").err


def test_a_bad_word_leaves_no_file(cli):
    assert cli("circuit", "formula", "a U b", "-n", 2, "aaa", "-o", "c.txt").status == 2
    assert not Path("c.txt").exists()


def test_the_repl_supplies_its_current_language(cli):
    typed = "F(x[1] > 2*x)\ncircuit formula -n 2 --bits 4 -1,3\ncircuit formula a U b -n 2 aa\n"
    printed = cli(stdin=typed).out
    assert "accept  -1,3  11110011" in printed
    assert "reject  aa  00" in printed
