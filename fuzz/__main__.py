"""Run one target for some seconds of CPU. Anything but a result or a KampError is a fault."""

from __future__ import annotations

import random
import resource
import shutil
import signal
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from typing import NoReturn

import click

import kamp

from .targets import TARGETS

PATIENCE = 10
"""Seconds of CPU after which one input counts as a hang."""

MEMORY = 2_048_000_000


class Hang(BaseException):
    """No `except Exception` in the code under test can swallow it."""


def _give_up(*_: object) -> NoReturn:
    raise Hang(f"no answer after {PATIENCE} s")


@click.command()
@click.argument("target", type=click.Choice(list(TARGETS)))
@click.option("--seconds", default=60.0, show_default=True, help="Of CPU time.")
@click.option("--seed", default=0, show_default=True)
def main(target: str, seconds: float, seed: int) -> None:
    """Print each kind of fault once, and keep the input that showed it. The status is 1 if there was any."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, resource.getrlimit(resource.RLIMIT_AS)[1]))
    signal.signal(signal.SIGPROF, _give_up)
    warnings.simplefilter("ignore", kamp.KampWarning)
    warnings.simplefilter("error", RuntimeWarning)
    file = Path(tempfile.mkdtemp(prefix="kamp-fuzz-"), "input")
    outcomes: Counter[str] = Counter()
    kinds = set()
    end = time.process_time() + seconds
    while time.process_time() < end:
        number = outcomes.total()
        fault = None
        try:
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
            TARGETS[target](random.Random(f"{seed} {number}"), file)
            outcomes["results"] += 1
        except kamp.KampError:
            outcomes["refusals"] += 1
        except (Exception, Hang) as error:
            outcomes["faults"] += 1
            fault = traceback.TracebackException.from_exception(error, limit=-4)
            kind = type(error), fault.stack[-1].filename, fault.stack[-1].lineno
        signal.setitimer(signal.ITIMER_PROF, 0)
        if fault is not None and kind not in kinds:
            kinds.add(kind)
            kept = shutil.copy(file, file.with_name(f"{target}-{number}"))
            click.echo(f"{kept}\n{''.join(fault.format())[-2000:]}")
    tally = ", ".join(f"{outcomes[name]:,} {name}" for name in ("results", "refusals", "faults"))
    click.echo(f"{target}: {outcomes.total():,} inputs: {tally}")
    if not kinds:
        shutil.rmtree(file.parent)
    raise SystemExit(bool(kinds))


main()
