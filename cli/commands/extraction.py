"""`kamp train`, `quantize`, `extract` and `verify`."""

from __future__ import annotations

from typing import Any

import click

from ... import networks
from ...language import Language
from ...logics.sentence import TITLES
from ...transformer import load_model
from ..options import Command, json_option, languages, timeout_option
from ..output import Status
from ..progress import bar
from .questions import print_answer
from .show import print_language, style_options

_BITS = click.IntRange(2, 16)


@click.command(cls=Command)
@click.argument("model")
@click.option("--to", type=click.Choice(list(TITLES)), help="Convert the formula to this logic, such as fom.")
@timeout_option(networks.TIMEOUT)
@style_options
def extract(model: str, to: str | None, timeout: float, style: str | None, as_json: bool) -> None:
    """Print a formula that says exactly what a transformer computes.

    \b
    kamp extract quantised.safetensors
    kamp extract quantised.safetensors --to fom
    """
    with bar("extracting") as show:
        language = networks.extract(load_model(model), to=to, timeout=timeout, progress=show)
    print_language(language, style, as_json)


@click.command(cls=Command)
@click.argument("model")
@languages("lang")
@click.option("--bits", type=_BITS, default=8, show_default=True, help="For quantising a float model first.")
@click.option("--min-length", type=click.IntRange(0), default=0, metavar="N", help="Skip shorter words.")
@timeout_option(networks.TIMEOUT)
@json_option
def verify(model: str, lang: Language, as_json: bool, **options: Any) -> Status:
    """Prove a transformer right at every length, or find a shortest word on which it is wrong.

    \b
    kamp verify trained.safetensors '#a > #b'
    """
    with bar("verifying") as show:
        answer = networks.verify(load_model(model), lang, progress=show, **options)
    return print_answer(answer, as_json)
