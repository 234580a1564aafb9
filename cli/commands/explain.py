"""`kamp explain`."""

from __future__ import annotations

import sys
from typing import Any

import click

from ...checker.explain import build
from ...language import Language, sentence_of
from ...logics.words.batch import Batch
from ...logics.words.near_miss import warn_of_near_misses
from ...logics.words.reading import read_word
from ..options import Command, csv_options, json_option, languages
from ..output import Status, say_json


@click.command(cls=Command)
@languages("lang")
@click.argument("word", required=False)
@csv_options
@click.option("--plot", metavar="FILE", help="Draw the series with its violations: .png, .svg or .pdf.")
@json_option
def explain(
    lang: Language, word: str | None, csv: str | None, plot: str | None, as_json: bool, **dialect: Any
) -> Status:
    """Show why a word or a series is accepted or rejected.

    The exit status is 0 if it is accepted, and otherwise 1.

    \b
    kamp explain 'G(a -> F b)' aba
    kamp explain '#a = #b' aab
    kamp explain 'regex: (ab)*' abba
    kamp explain 'G(temp_max < 30)' --csv weather.csv --plot hot.png
    """
    if (word is None) == (csv is None):
        raise click.UsageError("Give a word or --csv FILE: one of the two.")
    sentence = sentence_of(lang)
    if csv is None:
        batch: Batch = read_word(word, sentence)
    else:
        from ...logics.files.series import read_csv

        batch = read_csv(csv, sentence, **dialect)
    warn_of_near_misses(sentence, [batch])
    explanation = build.explain(sentence, batch)
    if plot is not None:
        explanation.plot(plot)
    if as_json:
        say_json(**explanation.to_json())
    elif sys.stdout.isatty():
        from rich.console import Console

        Console().print(explanation)
    else:
        print(explanation)
    return Status.YES if explanation.accepted else Status.NO
