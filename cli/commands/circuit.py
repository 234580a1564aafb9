"""`kamp circuit`."""

from __future__ import annotations

import click

from ...models.circuits.circuit import Circuit
from ..options import Command
from ..output import say


@click.command(cls=Command)
@click.argument("text")
def circuit(text: str) -> None:
    """Measure a serialised circuit."""
    say(repr(Circuit.parse(text)))
