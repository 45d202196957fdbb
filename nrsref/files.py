"""Atomic file output."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from nrsref.errors import ErrorKind, InputError

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> None:
    """Raise `InputError` if `path` cannot be written, so that a long job fails before it starts."""
    resolved_path = Path(os.path.realpath(path))
    directory = resolved_path.parent
    if resolved_path.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        message = f"{path} is a directory; give the name of a file"
    elif not _is_stream(path) and not directory.is_dir():
        message = f"cannot write {path}: the directory {directory} does not exist"
    elif not os.access(path if os.path.exists(path) else directory, os.W_OK):
        message = f"cannot write {path}: permission denied"
    else:
        return
    raise InputError(message, kind=ErrorKind.FILE_ACCESS)


@contextmanager
def atomic_write(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open `path` for writing. It is created or replaced only if the block raises no exception.

    Text is encoded as UTF-8, without newline translation.
    """
    check_writable(path)
    open_options: dict[str, Any] = (
        {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    )
    if _is_stream(path):
        with open(path, **open_options) as file:
            yield file
        return

    resolved_path = Path(os.path.realpath(path))
    temporary_path = resolved_path.with_name(f".nrsref-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary_path, **open_options) as file:
            if resolved_path.exists():
                shutil.copymode(resolved_path, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary_path, resolved_path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _is_stream(path: StrPath) -> bool:
    """Return whether `path` is a device or pipe, which must be written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)
