"""Process setup for the command line: the standard streams and SIGTERM."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from types import FrameType
from typing import Any, TextIO, cast


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. As a `KeyboardInterrupt`, it gets the same cleanup as Ctrl-C."""


class _BestEffortStream:
    """Discards a stream's output once it cannot be written, so a lost note never aborts a job."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            discard_output(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def discard_output(stream: TextIO) -> None:
    """Point `stream` at the null device, so that Python's flush at exit cannot fail on it."""
    with suppress(io.UnsupportedOperation), open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())


@contextmanager
def prepare_streams() -> Iterator[None]:
    """Replace closed standard streams, and encode redirected ones as UTF-8."""
    # With a stream closed, Python sets it to None, `print(file=None)` writes to standard output,
    # and the next file to be opened takes its descriptor. Opening these in order fills the gaps.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    with redirect_stderr(cast(TextIO, _BestEffortStream(sys.stderr))):
        yield


@contextmanager
def raise_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into `Terminated`, which stops the workers and deletes temporary files."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGTERM, _raise_terminated)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _raise_terminated(signal_number: int, frame: FrameType | None) -> None:
    raise Terminated
