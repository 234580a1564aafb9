"""`kamp validate`."""

from __future__ import annotations

import click

from ..options import Command


@click.command(cls=Command)
def validate() -> None:
    """Look for words on which a model and a formula disagree."""
    raise click.UsageError("validate is not built yet.")
