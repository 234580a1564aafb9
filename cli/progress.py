"""Progress on standard error, shown on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .output import visible


@contextmanager
def bar(title: str) -> Iterator[Callable[..., None]]:
    """Gives `show(text, done=0, total=None)`. With no total, the bar only shows that work goes on."""
    if not sys.stderr.isatty():
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(visible(title), total=None)

        def show(text: str, done: float = 0, total: float | None = None) -> None:
            progress.update(task, description=visible(text), completed=done, total=total)

        yield show
