"""Programs keep working: every public name, argument and flag in stored/interface.txt must still be there.

Add to that file with `python -m tests.test_promises >> tests/stored/interface.txt`. Never take a line out.
"""

import dataclasses
import inspect
from pathlib import Path

import click
import pytest

import kamp
from kamp.cli.main import kamp as group

STORED = Path(__file__).parent / "stored" / "interface.txt"


def arguments(name, function):
    yield name
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for k, parameter in enumerate(parameters):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"argument {k}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name}: {place} {parameter.name}{default}"


def members(name, kind):
    yield name
    if issubclass(kind, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-3])
        return
    if name.startswith("kamp.papers."):
        yield from arguments(name, kind)
    inherited = set(dir(tuple)) if issubclass(kind, tuple) else set()
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in sorted({*dir(kind), *fields} - inherited):
        if not member.startswith("_"):
            value = getattr(kind, member, None)
            yield from arguments(f"{name}.{member}", value) if callable(value) else [f"{name}.{member}"]


def python(module):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from python(value)
        else:
            yield from (members if inspect.isclass(value) else arguments)(f"{module.__name__}.{name}", value)


def commands(name, command):
    yield f"$ {name}"
    yield from (
        f"$ {name} {flag}" for p in command.params for flag in (*p.opts, *p.secondary_opts) if flag[0] == "-"
    )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(f"{name} {inner}", command.get_command(context, inner))


def interface():
    return list(dict.fromkeys([*python(kamp), *commands("kamp", group)]))


def promised():
    return STORED.read_text(encoding="utf-8").splitlines()


def test_no_promise_is_broken():
    assert sorted(set(promised()) - set(interface())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(interface()) - set(promised())) == []


def test_attributes_of_instances():
    assert kamp.define("F a").explain("a").accepted is True
    with pytest.raises(kamp.FormulaError) as caught:
        kamp.define("a &")
    assert (caught.value.place.line, caught.value.place.column) == (1, 4) and caught.value.reason


if __name__ == "__main__":
    print(*(line for line in interface() if line not in promised()), sep="\n")
