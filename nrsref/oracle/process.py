"""One process of an external program, which may crash, hang, flood a pipe or print invalid JSON."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import IO, Any

import psutil

from nrsref.errors import ErrorKind, InputError
from nrsref.oracle.cases import ProtocolCase

PROTOCOL_ERROR_KINDS = ("crash", "hang", "flood", "rubbish")
"""The values of `kind` in a report. "rubbish" is a line that is not JSON."""

_MEBIBYTE = 2**20
_MAX_LINE_BYTES = 32 * _MEBIBYTE
_MAX_STDERR_BYTES = 256 * _MEBIBYTE
_STDERR_TAIL_BYTES = 1500
_MAX_QUOTED_LENGTH = 80
_EXIT_TIMEOUT_SECONDS = 2.0
_POLL_INTERVAL_SECONDS = 0.05


class ProtocolError(Exception):
    """The program violated the protocol. `stderr` is the end of its standard error."""

    def __init__(self, kind: str, detail: str, stderr: str = "") -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.stderr = stderr


class ProgramProcess:
    """A running `command`, which has `timeout` seconds for each answer.

    One thread serves each of the three pipes, so that a full pipe cannot block the caller.
    """

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._child = _start_process(command)
        self._timeout = timeout
        self._pending_cases: Queue[ProtocolCase | None] = Queue()
        # The bound limits memory if the program floods its output.
        self._output_lines: Queue[bytes] = Queue(maxsize=4)
        self._killed = Event()
        self._last_activity_time = time.monotonic()
        self._stderr_tail = b""
        self._stderr_byte_count = 0
        self._stderr_thread = Thread(
            target=self._read_stderr, args=[self._child.stderr], daemon=True
        )
        self._stderr_thread.start()
        Thread(target=self._write_stdin, args=[self._child.stdin], daemon=True).start()
        Thread(target=self._read_stdout, args=[self._child.stdout], daemon=True).start()

    def send_case(self, case: ProtocolCase) -> None:
        """Queue `case` for the program's standard input."""
        self._pending_cases.put(case)

    def close_input(self) -> None:
        """Close the program's standard input after the queued cases."""
        self._pending_cases.put(None)

    def receive_answer(self, timeout: float | None = None) -> Any:
        """Return the next line of output as parsed JSON, or raise `ProtocolError`."""
        line = self._wait_for_line(timeout or self._timeout)
        if line is None:
            raise self._make_error(
                "hang",
                f"no answer within {self._timeout:g} s; end each answer with a newline, and flush",
            )
        if not line:
            detail = f"the program {self._describe_exit()} before it answered"
            raise self._make_error("crash", detail)
        if len(line) > _MAX_LINE_BYTES:
            detail = f"a line is longer than {_MAX_LINE_BYTES // _MEBIBYTE} MiB"
            raise self._make_error("flood", detail)
        try:
            return json.loads(line)
        except ValueError, RecursionError:
            detail = f"this line is not JSON: {_quote_line(line)}; write logs to standard error"
            raise self._make_error("rubbish", detail) from None

    def check_clean_exit(self) -> None:
        """Raise `ProtocolError` if, after its last answer, the program prints more or fails."""
        self.close_input()
        line = self._wait_for_line(min(_EXIT_TIMEOUT_SECONDS, self._timeout))
        if line:
            detail = f"the output continues after the last answer: {_quote_line(line)}"
            raise self._make_error("flood", detail)
        # A program that keeps running has still answered every case.
        with suppress(subprocess.TimeoutExpired):
            if line is not None and self._child.wait(_EXIT_TIMEOUT_SECONDS) != 0:
                detail = f"the program {self._describe_exit()} after its last answer"
                raise self._make_error("crash", detail)

    def kill(self) -> None:
        """Kill the program, its process group and its descendants."""
        self._killed.set()
        self.close_input()
        descendants = []
        with suppress(psutil.Error):
            if self._child.returncode is None:
                descendants = psutil.Process(self._child.pid).children(recursive=True)
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
        for process in (self._child, *descendants):
            with suppress(psutil.Error):
                process.kill()
        self._child.wait()

    def _wait_for_line(self, timeout: float) -> bytes | None:
        """Return the next line that is not blank, b"" at the end of output, or None on timeout.

        The timeout restarts whenever the program consumes a case, because it may read ahead.
        """
        self._last_activity_time = time.monotonic()
        self._stderr_byte_count = 0
        exit_time = None
        while (now := time.monotonic()) < self._last_activity_time + timeout:
            try:
                line = self._output_lines.get(timeout=_POLL_INTERVAL_SECONDS)
            except Empty:
                # A descendant may keep the pipe open after the program has exited.
                if exit_time is None and self._child.poll() is not None:
                    exit_time = now
                if exit_time is not None and now > exit_time + _EXIT_TIMEOUT_SECONDS / 2:
                    return b""
            else:
                if not line.isspace() or len(line) > _MAX_LINE_BYTES:
                    return line
            if self._stderr_byte_count > _MAX_STDERR_BYTES:
                limit = _MAX_STDERR_BYTES // _MEBIBYTE
                detail = f"over {limit} MiB on standard error, and no answer"
                raise self._make_error("flood", detail)
        return None if exit_time is None else b""

    def _describe_exit(self) -> str:
        try:
            status = self._child.wait(_EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._stderr_thread.join(_EXIT_TIMEOUT_SECONDS / 4)
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def _make_error(self, kind: str, detail: str) -> ProtocolError:
        return ProtocolError(kind, detail, self._stderr_tail.decode(errors="replace"))

    def _write_stdin(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (case := self._pending_cases.get()) is not None:
                pipe.write(json.dumps(case).encode() + b"\n")
                pipe.flush()
                self._last_activity_time = time.monotonic()

    def _read_stdout(self, pipe: IO[bytes]) -> None:
        with pipe:
            line = None
            while line != b"" and not self._killed.is_set():
                line = pipe.readline(_MAX_LINE_BYTES + 1)
                self._enqueue_line(line)

    def _enqueue_line(self, line: bytes) -> None:
        """Block until the queue accepts `line`, or the process is killed."""
        while not self._killed.is_set():
            with suppress(Full):
                self._output_lines.put(line, timeout=_POLL_INTERVAL_SECONDS)
                return

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._killed.is_set() and (chunk := os.read(pipe.fileno(), 2**16)):
                self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]
                self._stderr_byte_count += len(chunk)


def _start_process(command: Sequence[str]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        executable = command[0]
        message = f"cannot run {executable}: {error.strerror}"
        if os.path.isfile(executable) and not os.path.dirname(executable):
            message += f"; for the file in the current directory, write ./{executable}"
        raise InputError(message, kind=ErrorKind.FILE_ACCESS) from None


def _quote_line(line: bytes) -> str:
    text = line[: _MAX_QUOTED_LENGTH + 1].decode(errors="replace").rstrip("\r\n")
    if len(text) > _MAX_QUOTED_LENGTH:
        text = text[: _MAX_QUOTED_LENGTH - 3] + "..."
    return repr(text)
