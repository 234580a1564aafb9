"""Every `pycon`, `console` and `repl` block of the README and docs/ is run, and must print what it shows."""

import doctest
import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from kamp.cli.main import kamp
from kamp.cli.repl.entries import entries
from kamp.cli.repl.interpreter import execute
from kamp.cli.repl.session import Session

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console|repl)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, cli):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.replace("\\\n", "").partition("\n")
        program, *arguments = shlex.split(command)
        if program == "cat":
            printed = Path(*arguments).read_text(encoding="utf-8")
        else:
            assert program == "kamp"
            _, out, err = cli(*arguments)
            printed = out + err
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"$ {command}\n{printed}"


def run_repl(block, session):
    """An entry follows `kamp> ` and goes on after `  ... `. The blocks of a page share one session."""
    for exchange in re.split(r"^kamp> ", block, flags=re.MULTILINE)[1:]:
        typed, shown = re.fullmatch(r"(.*\n(?:  \.\.\. .*\n)*)((?s:.*))", exchange).groups()
        with redirect_stdout(io.StringIO()) as screen, redirect_stderr(screen):
            for entry in entries(typed.replace("\n  ... ", "\n")):
                execute(entry, session)
        printed = screen.getvalue()
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"kamp> {typed}{printed}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    names, session = {}, Session(kamp)
    for kind, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "console":
            run_console(block, cli)
            continue
        if kind == "repl":
            run_repl(block, session)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
        report = []
        failed, _ = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
        assert not failed, "".join(report)
        names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
