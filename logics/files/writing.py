"""Files that are written whole or not at all."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO

from ..errors import FileError
from .text import FilePath, reason_for


def write_whole(path: FilePath, data: bytes | str) -> None:
    """Replace the file by `data`. Text is written as UTF-8."""
    with writing(path) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """A stream that becomes the file if the block ends well. Otherwise the old file stays as it was.

    Standard output (`-`), pipes and devices cannot be replaced, and are written as the data comes.
    """
    try:
        if os.fspath(path) == "-":
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with _open(path) as stream:
                yield stream
    except BrokenPipeError:
        raise  # The reader has seen enough, as `head` does. That is no fault of the file.
    except OSError as error:
        folder = os.path.dirname(path) or "."
        reason = reason_for(error, path) if os.path.isdir(folder) else f"there is no folder {folder}"
        name = "standard output" if os.fspath(path) == "-" else os.fspath(path)
        raise FileError(f"cannot write {name}: {reason}") from None


def _open(path: FilePath) -> AbstractContextManager[BinaryIO]:
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        return open(path, "wb")
    return _replacing(os.path.realpath(path))


@contextmanager
def _replacing(target: str) -> Iterator[BinaryIO]:
    """Write beside the target, because a rename is atomic only within one file system."""
    exists = os.path.exists(target)
    if exists and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")
    draft = os.path.join(os.path.dirname(target), f".kamp-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.remove(draft)
