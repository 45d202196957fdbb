"""An external program that implements the line protocol, across restarts."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil

from nrsref.oracle.cases import ProtocolCase
from nrsref.oracle.process import ProgramProcess, ProtocolError

DEFAULT_ANSWER_TIMEOUT = 20.0

_MAX_CRASH_COUNT = 3
_FLUSH_DETECTION_SECONDS = 5.0
_PR_SET_CHILD_SUBREAPER = 36


class ExternalProgram:
    """The program that `command` starts. It has `timeout` seconds for each answer."""

    def __init__(self, command: Sequence[str], timeout: float = DEFAULT_ANSWER_TIMEOUT) -> None:
        self._command = list(command)
        self._timeout = timeout
        self._process: ProgramProcess | None = None
        # Whether it answers before its input ends. None until the first answer shows it.
        self._flushes_output: bool | None = None

    def iter_answers(self, cases: Sequence[ProtocolCase]) -> Generator[Any]:
        """Yield an answer or a `ProtocolError` for each case, and one more error after a bad exit.

        The program is restarted after a crash, so that one method cannot hide the others. After
        any other error, or the third crash, the remaining cases get no answer.
        """
        next_index = 0
        for _ in range(_MAX_CRASH_COUNT):
            process = ProgramProcess(self._command, self._timeout)
            try:
                for case in cases[next_index:]:
                    process.send_case(case)
                process.close_input()
                while next_index < len(cases):
                    # A case that crashes the program is not sent again.
                    next_index += 1
                    yield process.receive_answer()
                process.check_clean_exit()
                return
            except ProtocolError as error:
                yield error
                if error.kind != "crash" or next_index == len(cases):
                    return
            finally:
                process.kill()

    def request_answer(self, case: ProtocolCase) -> Any:
        """Return the answer to one `case`. A program that flushes keeps running for the next."""
        if self._process is None:
            self._process = ProgramProcess(self._command, self._timeout)
        process = self._process
        try:
            process.send_case(case)
            if self._flushes_output is None:
                return self._receive_first_answer(process)
            if not self._flushes_output:
                process.close_input()
            return process.receive_answer()
        except BaseException:
            self.close()
            raise
        finally:
            if not self._flushes_output:
                self.close()

    def close(self) -> None:
        """Kill the process that `request_answer` left running, if any."""
        if self._process:
            self._process.kill()
        self._process = None

    def _receive_first_answer(self, process: ProgramProcess) -> Any:
        """Return the first answer, and detect whether it needs the end of input to arrive."""
        try:
            answer = process.receive_answer(min(_FLUSH_DETECTION_SECONDS, self._timeout))
            self._flushes_output = True
        except ProtocolError as error:
            if error.kind != "hang":
                raise
            process.close_input()
            answer = process.receive_answer()
            self._flushes_output = False
        return answer


@contextmanager
def terminate_descendants_on_exit() -> Iterator[None]:
    """Kill every process that starts inside the block when it ends, even on SIGTERM or SIGHUP.

    This changes the state of the whole process, so it suits a command and not a library.
    """
    current_process = psutil.Process()
    existing_descendants = set(current_process.children(recursive=True))
    with ExitStack() as cleanup:
        _adopt_orphans(cleanup)
        _exit_on_termination_signals(cleanup)
        try:
            yield
        finally:
            descendants = set(current_process.children(recursive=True)) - existing_descendants
            for descendant in descendants:
                with suppress(psutil.Error):
                    descendant.kill()
            psutil.wait_procs(descendants, timeout=2)


def _adopt_orphans(cleanup: ExitStack) -> None:
    """On Linux, become the parent of descendants that detach, until `cleanup` closes."""
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        cleanup.callback(prctl, _PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _exit_on_termination_signals(cleanup: ExitStack) -> None:
    """Raise `SystemExit` on SIGTERM and SIGHUP, until `cleanup` closes, so `finally` blocks run."""
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        return
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, lambda received, _: sys.exit(128 + received))
            cleanup.callback(signal.signal, signal_number, signal.SIG_DFL)
