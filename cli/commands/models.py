"""`kamp compile`, `run` and `inspect`."""

from __future__ import annotations

from functools import wraps
from typing import Any, get_args

import click

from ...language import Language, sentence_of
from ...logics.display.document import clipped
from ...logics.words.batch import Batch
from ...logics.words.letters import EMPTY_WORD
from ...logics.words.reading import check_alphabet, read_word
from ...models.transformer import summary
from ...models.transformer.forward import ARITHMETICS
from ...transformer import Transformer, load_model, network_of
from ...translate.weights.targets import Target
from ..options import Callback, Command, csv_options, json_option, languages, limit_options, together
from ..output import Status, display, note, say, say_json, verdict, visible

output_option = click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")


def running_model(function: Callback) -> Callback:
    """Declare a MODEL, and the options that say how it runs. The command receives a `Transformer`."""

    @wraps(function)
    def with_model(
        model: str, numbers: str | None, unchecked: bool, max_work: float, max_memory: float, **rest: Any
    ) -> Any:
        loaded = load_model(model).using(
            numbers, unchecked=unchecked, max_work=max_work, max_memory=max_memory
        )
        return function(model=loaded, **rest)

    return together(
        click.argument("model"),
        click.option(
            "--numbers",
            metavar="TYPE",
            help=f"The number type, if not its own: {', '.join(ARITHMETICS)}, float:12 or float:4log.",
        ),
        click.option("--unchecked", is_flag=True, help="Run even where it is not known to be right."),
        limit_options,
    )(with_model)


def write_model(model: Transformer, path: str, as_json: bool, shown: tuple[str, ...] = ()) -> None:
    """Save it, and say what it is. `shown` names notes to print."""
    model.save(path)
    network = network_of(model)
    if as_json:
        say_json(file=path, **summary.facts(network))
    else:
        say(f"{path}: depth {model.depth}, width {model.width}, heads {model.heads}")
        say(f"runs in {summary.guarantee(network)}")
        for key in shown:
            say(f"{key}: {model.notes[key]}")


@click.command("compile", cls=Command)
@languages("lang")
@output_option
@click.option("--target", type=click.Choice(get_args(Target)), help="The kind of attention.")
@click.option("--max-length", type=click.IntRange(1), metavar="N", help="The longest word that it must take.")
@json_option
def compile(lang: Language, output: str, target: str | None, max_length: int | None, as_json: bool) -> None:
    """Turn a formula into a transformer with explicit weights.

    \b
    kamp compile 'G(a -> F b)' -o response.safetensors
    kamp compile catalog:dyck1 -o dyck.safetensors --target softmax --max-length 200
    """
    model = lang.compile(target, max_length)
    if not (sentence_of(lang).alphabet or model.fields):
        note(f"Over the letters {{{', '.join(model.alphabet[:30])}}}.")
    write_model(model, output, as_json)


@click.command(cls=Command)
@running_model
@click.argument("word", nargs=-1)
@click.option("--words", metavar="FILE", help="A file with one word a line, or JSON Lines.")
@csv_options
@json_option
def run(
    model: Transformer,
    word: tuple[str, ...],
    words: str | None,
    csv: str | None,
    as_json: bool,
    **dialect: Any,
) -> Status:
    """Run a transformer on words or on a series.

    MODEL is a file, or example:NAME with majority, parity, compare or double.
    The exit status is 0 if all are accepted, and otherwise 1.

    \b
    kamp run response.safetensors aab aba
    kamp run example:double 1,3,7
    """
    if sum([bool(word), words is not None, csv is not None]) != 1:
        raise click.UsageError("Give words, or --words FILE, or --csv FILE: one of the three.")
    reader = network_of(model).inputs.reader
    if words is not None:
        from ...logics.files.word_lists import read_word_file

        file = read_word_file(words, reader, None, dialect["encoding"])
        check_alphabet(file.batches, reader, file.lines)
        batches, texts = list(file.batches), list(map(file.text, range(len(file.lines))))
    elif csv is not None:
        batches, texts = [_series(csv, model, dialect)], [csv]
    else:
        batches, texts = [read_word(text, reader) for text in word], [text.strip() for text in word]
    verdicts = model.accepts_many(batches).tolist()
    for text, accepted in zip(texts, verdicts, strict=True):
        if as_json:
            say_json(word=text, accepted=accepted)
        else:
            print(verdict(accepted), visible(clipped(text or EMPTY_WORD, 60)), sep="  ")
    return Status.YES if all(verdicts) else Status.NO


def _series(path: str, model: Transformer, dialect: dict[str, Any]) -> Batch:
    from ...logics.files.series import read_csv

    return read_csv(path, network_of(model).inputs.reader, **dialect)


@click.command(cls=Command)
@running_model
@click.argument("word", required=False)
@click.option("--html", metavar="FILE", help="Write a page with the attention patterns as pictures.")
@json_option
def inspect(model: Transformer, word: str | None, html: str | None, as_json: bool) -> None:
    """Show a transformer's layers and directions, and what they do on a word.

    \b
    kamp inspect example:majority
    kamp inspect response.safetensors aba --html response.html
    """
    inspection = model.inspect(word)
    if html is not None:
        inspection.save(html)
    if as_json:
        say_json(**inspection.to_json())
    elif html is None:
        display(inspection)
