"""Small changes to valid input, so that much of the result still gets past the first check."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy
from random import Random
from typing import Any

import numpy as np

_PIECE = re.compile(r"\d+|[^\W\d]+|\s+|.", re.DOTALL)
_NUMBERS = ("0", "1", "2", "-1", "63", "64", "65", "0.5", "1/3", "1e30", "1e-30", "1e400", "1000000")
_HUGE = tuple(str(n) for n in (2**31, 2**53 + 1, 2**63 - 1, 2**63, 2**64, 10**40, 10**3999))
_ODD = (*"\"'`\\()[]{},;:.#@_-\n\r\t \0\x1b\x85\xa0\u2028\ufeff\u0301εé²٣ß😀", "", "//", "nan", "9" * 5000)
_VALUES = (None, True, 0, 1, -1, 2, 3, 17, 10**6, 2**63, 10**400, 0.5, float("nan"), "", "a", "1/0", [], {})


def text(rng: Random, samples: Sequence[str]) -> str:
    """A sample in which a few words, numbers or signs are dropped, repeated or taken from another."""
    pieces = _PIECE.findall(rng.choice(samples)) or [""]
    for _ in range(rng.choice((1, 1, 1, 2, 2, 5))):
        at = rng.randrange(len(pieces))
        donor = _PIECE.findall(rng.choice(samples)) or [""]
        start = rng.randrange(len(donor))
        match rng.randrange(7):
            case 0:
                pieces[at] = rng.choice(_ODD) + rng.choice(("", pieces[at]))
            case 1:
                pieces[at] = "".join(donor[start : start + rng.randint(0, 8)]) + rng.choice(("", pieces[at]))
            case 2:
                pieces[at] = "".join(pieces[at : at + rng.randint(1, 4)])[:50] * rng.choice((2, 3, 200))
            case 3 | 4:
                at = rng.choice([k for k, piece in enumerate(pieces) if piece.isdigit()] or [at])
                pieces[at] = rng.choice(_NUMBERS + _HUGE)
            case _:
                alike = [piece for piece in donor if piece.isalpha() == pieces[at].isalpha()]
                pieces[at] = rng.choice(alike or donor)
    return "".join(pieces)


def saved(rng: Random, content: str) -> bytes:
    """As some program might store the text, now and then with a wrong byte."""
    content = content.replace("\n", rng.choice(("\n", "\n", "\r\n", "\r")))
    encoding = rng.choice(("utf-8",) * 6 + ("utf-8-sig", "utf-16", "utf-16-be", "cp1252"))
    return damaged(rng, content.encode(encoding, "replace"))


def damaged(rng: Random, data: bytes) -> bytes:
    """One time in ten, with a byte changed or the end cut off."""
    if not data or rng.random() > 0.1:
        return data
    at = rng.randrange(len(data))
    return data[:at] + rng.choice((b"", rng.randbytes(1) + data[at + 1 :]))


def json_value(rng: Random, root: Any) -> None:
    """Change one entry in place, at any depth."""
    slots, waiting = [], [root]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            slots.append((holder, key))
            if isinstance(holder[key], dict | list):
                waiting.append(holder[key])
    holder, key = rng.choice(slots)
    old = holder[key]
    match rng.randrange(5), old:
        case 0, _:
            del holder[key]
        case 1 | 2, bool():
            holder[key] = not old
        case 1 | 2, int():
            holder[key] = rng.choice((old + 1, old - 1, 0, int(rng.choice(_HUGE))))
        case 1 | 2, str():
            holder[key] = text(rng, [old])
        case 3, _:
            holder[key] = deepcopy(rng.choice([other[k] for other, k in slots if k == key]))
        case _:
            holder[key] = deepcopy(rng.choice(_VALUES))


def tensor(rng: Random, old: np.ndarray) -> np.ndarray:
    """Another shape or type, or one entry changed. Bytes are taken as text."""
    if not old.size or rng.random() < 0.2:
        return rng.choice((old[1:], old[None], np.tile(old, 2), np.zeros(old.shape, np.float32)))
    if old.dtype == np.uint8:
        return np.frombuffer(text(rng, [old.tobytes().decode(errors="replace")]).encode(), np.uint8)
    new = old.copy()
    extremes = (np.nan, np.inf, 3e38, -3e38, 1e-40) if old.dtype.kind == "f" else (2**31, 2**63 - 1)
    if old.dtype == np.float64:
        extremes += (1e308, 5e-324)
    new.flat[rng.randrange(old.size)] = rng.choice((0, 1, -1, 2, *extremes))
    return new
