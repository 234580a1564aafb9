import json
import sys
from pathlib import Path

import pytest


def test_status_and_plain_output(cli):
    status, out, _ = cli("explain", "G(a -> F b)", "aba")
    assert status == 1 and "[0]" in out and "\x1b" not in out
    assert cli("explain", "G(a -> F b)", "").status == 0
    assert cli("explain", "G a").status == cli("explain", "G a", "a", "--csv", "x").status == 2


@pytest.mark.parametrize("rows", [3, 4000])
def test_series_with_a_plot(cli, rows):
    table = "date,$x^$\n2024-01-01,-1\n" + "2024-01-02,1\n" * rows
    status, out, _ = cli("explain", "G(`$x^$` > 0)", "--csv", "-", "--json", "--plot", "p.svg", stdin=table)
    assert status == 1 and "#f6b8b4" in Path("p.svg").read_text()
    assert json.loads(out)["violations"] == [
        {"first": 0, "last": 0, "first_date": "2024-01-01", "last_date": "2024-01-01"}
    ]


def test_plots_that_are_refused(cli, monkeypatch):
    assert ".png" in cli("explain", "G(x > 0)", "1,2", "--plot", "p.txt").err
    assert "no folder" in cli("explain", "G(x > 0)", "1,2", "--plot", "none/p.png").err
    assert "empty" in cli("explain", "G a", "", "--plot", "p.png").err
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "pip install '.[plot]'" in cli("explain", "G(x > 0)", "1,2", "--plot", "p.png").err
    assert not list(Path().iterdir())


def test_a_word_from_a_file(cli):
    long = cli("explain", "G a", "--words", "-", stdin="a" * 200_000 + "b\n")
    assert long.status == 1 and "`a` fails at position 200000" in long.out
    for line, heading in enumerate(["Accepted: aa", "Accepted: the empty word", "Rejected: ab"], 1):
        assert cli("explain", "G a", "--words", "-", "--line", line, stdin="aa\n\nab\n").out.startswith(
            heading
        )
    traces = '[["a"]]\n[["a", "b"], []]\n'
    assert "{a,b}" in cli("explain", "G a", "--words", "-", "--line", 2, stdin=traces).out
    assert "--line N" in cli("explain", "G a", "--words", "-", stdin="a\nb\n").err
    assert "no word on line 3" in cli("explain", "G a", "--words", "-", "--line", 3, stdin="a\nb\n").err
