"""`kamp check`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click
import numpy as np

from ...checker.membership import accepts_all
from ...checker.temporal.violations import first_violations
from ...language import Language, sentence_of
from ...logics.sentence import Sentence
from ...logics.words.batch import Batch, Bools
from ...logics.words.letters import EMPTY_WORD
from ...logics.words.near_miss import warn_of_near_misses
from ...logics.words.reading import check_alphabet, read_word
from ..options import Command, csv_options, json_option, languages, refuse_misplaced
from ..output import Status, counted, note, say_json, verdict, visible

_SHOWN = 60


@click.command(cls=Command)
@languages("lang")
@click.argument("word", nargs=-1)
@click.option("--words", metavar="FILE", help="A file with one word a line, or JSON Lines.")
@click.option("--labels", metavar="FILE", help="The expected verdicts of --words, 1 or 0 a line.")
@csv_options
@json_option
def check(
    lang: Language,
    word: tuple[str, ...],
    words: str | None,
    labels: str | None,
    csv: str | None,
    as_json: bool,
    **dialect: Any,
) -> Status:
    """Decide whether words or a series satisfy a formula.

    The exit status is 0 if all are accepted, or with labels if all match, and otherwise 1.
    A FILE may be - for standard input.

    \b
    kamp check 'G(a -> F b)' aab aba
    kamp check 'G(X true -> 2*x < x[1])' 1,3,7
    kamp check 'G(temp_max >= temp_min)' --csv weather.csv
    """
    if labels is not None and words is None:
        raise click.UsageError("--labels goes with --words.")
    if sum([bool(word), words is not None, csv is not None]) != 1:
        raise click.UsageError("Give words, or --words FILE, or --csv FILE: one of the three.")
    sentence = sentence_of(lang)
    if csv is not None:
        return _check_series(sentence, csv, as_json, dialect)
    refuse_misplaced(lang, word, dialect)
    if words is not None:
        return _check_file(sentence, words, labels, dialect["encoding"], as_json)
    batches = [read_word(text, sentence) for text in word]
    verdicts, failures = _judge(sentence, batches)
    for text, accepted, failure in zip(word, verdicts, failures, strict=True):
        _report(sentence, text.strip(), bool(accepted), failure, as_json)
    return Status.YES if verdicts.all() else Status.NO


def _judge(sentence: Sentence, batches: Sequence[Batch]) -> tuple[Bools, list[int]]:
    """The verdicts, and for each word the first position that breaks a `G φ`, or −1."""
    warn_of_near_misses(sentence, batches)
    verdicts = accepts_all(sentence, batches)
    if verdicts.all():
        return verdicts, [-1] * len(verdicts)
    return verdicts, [at for batch in batches for at in first_violations(sentence, batch).tolist()]


def _report(sentence: Sentence, word: str, accepted: bool, failure: int, as_json: bool, **extra: Any) -> None:
    if as_json:
        say_json(word=word, accepted=accepted, first_failure=failure if failure >= 0 else None, **extra)
        return
    shown = (word or EMPTY_WORD) if len(word) <= _SHOWN else word[: _SHOWN - 3] + "..."
    unit = "row" if sentence.logic == "ltltl" else "position"
    remarks = [f"first fails at {unit} {failure}"] * (failure >= 0)
    if "label" in extra:
        remarks.insert(0, f"line {extra['line']} is labelled {int(extra['label'])}")
    print(f"{verdict(accepted)}  {visible(shown)}" + f"  ({'; '.join(remarks)})" * bool(remarks))


def _check_file(
    sentence: Sentence, path: str, labels: str | None, encoding: str | None, as_json: bool
) -> Status:
    from ...logics.files.word_lists import read_word_file

    file = read_word_file(path, sentence, labels, encoding)
    check_alphabet(file.batches, sentence, file.lines)
    verdicts, failures = _judge(sentence, file.batches)
    good = verdicts if file.labels is None else verdicts == file.labels
    listed = range(len(good)) if as_json or file.labels is None else np.flatnonzero(~good).tolist()
    for k in listed:
        label = {} if file.labels is None else {"label": bool(file.labels[k])}
        _report(
            sentence, file.text(k), bool(verdicts[k]), failures[k], as_json, line=int(file.lines[k]), **label
        )
    if file.labels is None:
        note(f"{good.sum():,} of {counted(len(good), 'word')} accepted")
    else:
        (note if as_json else print)(f"{good.sum():,} of {counted(len(good), 'label')} matched")
    return Status.YES if good.all() else Status.NO


def _check_series(sentence: Sentence, path: str, as_json: bool, dialect: dict[str, Any]) -> Status:
    from ...logics.files.series import read_csv
    from ...logics.files.text import name_of
    from ...logics.words.dates import date_column

    table = read_csv(path, sentence, **dialect)
    [accepted], [row] = _judge(sentence, [table])
    dates = date_column(table) if row >= 0 else None
    date = None if dates is None else table.columns[dates].cell(row)
    if as_json:
        failure = row if row >= 0 else None
        say_json(file=path, rows=table.size, accepted=bool(accepted), first_failure=failure, date=date)
    else:
        where = f"; first fails at {table.locate(row)}" + f", {date}" * (date is not None) if row >= 0 else ""
        print(f"{verdict(accepted)}  " + visible(f"{name_of(path)}: {counted(table.size, 'row')}{where}"))
    return Status.YES if accepted else Status.NO
