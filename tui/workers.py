"""Cancellable background jobs, which run in threads and post their results to the UI thread."""

import threading
import time
from collections.abc import Callable
from typing import ClassVar

from textual.dom import DOMNode

from nrsref.errors import Cancelled, ErrorKind, InputError
from nrsref.fast import threads

# Jobs compete with the UI thread for the GIL, so they sleep for this long after each input event.
_INPUT_PRIORITY_SECONDS = 0.06
# A job younger than this does not sleep, since it is probably computing the response to the input.
_SHORT_JOB_SECONDS = 0.005
# The progress of a job is displayed only once it has run for this long.
_SLOW_JOB_SECONDS = 0.15


def to_input_error(error: Exception) -> InputError:
    """Return `error` as an `InputError`, whose message can be displayed to the user."""
    match error:
        case InputError():
            return error
        case OSError():
            prefix = f"{error.filename}: " if error.filename else ""
            return InputError(f"{prefix}{error.strerror or error}", kind=ErrorKind.FILE_ACCESS)
        case MemoryError():
            return InputError("out of memory", kind=ErrorKind.LIMIT_EXCEEDED)
        case _:
            return InputError(repr(error), kind=ErrorKind.USER_CODE)


class BackgroundJob:
    """The state of one computation, shared between its thread and the UI thread."""

    last_input_time: ClassVar[float] = 0.0
    """The `time.monotonic()` of the latest key press or click."""

    def __init__(self, node: DOMNode, activity: str) -> None:
        self.activity = activity
        self.fraction = 0.0
        self.start_time = time.monotonic()
        self.is_cancelled = False
        self._node = node

    def report_progress(self, activity: str, fraction: float) -> None:
        """Record `activity` and `fraction`, or raise `Cancelled`. This is an `ActivityCallback`."""
        now = time.monotonic()
        resume_time = BackgroundJob.last_input_time + _INPUT_PRIORITY_SECONDS
        if self.start_time + _SHORT_JOB_SECONDS < now < resume_time:
            time.sleep(resume_time - now)
        if self.is_cancelled:
            raise Cancelled
        self.activity = activity
        self.fraction = fraction

    def post_result[*Arguments](
        self, callback: Callable[[*Arguments], object], *arguments: *Arguments
    ) -> None:
        """Call `callback(*arguments)` on the UI thread, unless the job is cancelled by then."""

        def call_unless_cancelled() -> None:
            if not self.is_cancelled:
                callback(*arguments)

        self._node.call_later(call_unless_cancelled)


class ExclusiveWorker:
    """Runs one job at a time. Starting a job cancels the previous one.

    Unlike Textual's exclusive workers, a new job waits until the cancelled one has returned, so
    the jobs may share objects that are not thread-safe. `on_error` is called on the UI thread.
    """

    def __init__(self, node: DOMNode, on_error: Callable[[InputError], object]) -> None:
        self.job: BackgroundJob | None = None
        self._node = node
        self._on_error = on_error
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self.job is not None

    @property
    def slow_job(self) -> BackgroundJob | None:
        """The current job, if it has run long enough for its progress to be displayed."""
        if self.job and time.monotonic() - self.job.start_time > _SLOW_JOB_SECONDS:
            return self.job
        return None

    def start_job(self, activity: str, function: Callable[[BackgroundJob], None]) -> None:
        """Call `function` in a thread, with a new job whose initial label is `activity`."""
        self.cancel_job()
        job = BackgroundJob(self._node, activity)
        self.job = job
        self._node.run_worker(lambda: self._run_job(job, function), thread=True)

    def cancel_job(self) -> None:
        """Discard the current job's pending results, and abort it at its next progress report."""
        if self.job:
            self.job.is_cancelled = True
            self.job = None

    def _run_job(self, job: BackgroundJob, function: Callable[[BackgroundJob], None]) -> None:
        try:
            with self._lock, threads(1):
                job.report_progress(job.activity, 0)
                function(job)
        except Cancelled:
            pass
        except Exception as error:
            # No exception from a file or a user's measure may end the app and lose its runs.
            job.post_result(self._handle_error, to_input_error(error))
        else:
            job.post_result(self.cancel_job)

    def _handle_error(self, error: InputError) -> None:
        self.cancel_job()
        self._on_error(error)
