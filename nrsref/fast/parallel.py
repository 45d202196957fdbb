"""Threads, progress and cancellation for one round of work."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

from nrsref.errors import Cancelled, ErrorKind, InputError
from nrsref.progress import ProgressCallback

# Threads contend for the GIL between numpy calls, so more than a few gain nothing.
_MAX_DEFAULT_THREADS = 4
_POLL_INTERVAL_SECONDS = 0.05
_THREAD_COUNT: ContextVar[int | None] = ContextVar("thread_count", default=None)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Set the number of threads that the fast engine may use inside a `with` block.

    No result depends on it.

    Parameters
    ----------
    count : int
        The maximum thread count. It overrides the environment variable `NRSREF_THREADS`. Without
        either, the engine uses all cores, up to four.
    """
    token = _THREAD_COUNT.set(count)
    try:
        yield
    finally:
        _THREAD_COUNT.reset(token)


def _get_thread_count() -> int:
    requested = str(_THREAD_COUNT.get() or os.environ.get("NRSREF_THREADS", ""))
    if not requested:
        return min(os.process_cpu_count() or 1, _MAX_DEFAULT_THREADS)
    if not requested.isdecimal() or int(requested) < 1:
        raise InputError(
            f"the number of threads (NRSREF_THREADS) must be 1 or more, not {requested!r}",
            kind=ErrorKind.INVALID_VALUE,
        )
    return int(requested)


@cache
def _get_threadpool_controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class ParallelExecutor:
    """Runs the tasks of one round, and reports their progress.

    Parameters
    ----------
    on_progress : ProgressCallback
        Called only on the thread that created the executor.
    total_cost : float
        The sum of the costs that the tasks will pass to `advance`.
    is_parallel : bool
        Whether `map` may start threads.
    """

    def __init__(self, on_progress: ProgressCallback, total_cost: float, is_parallel: bool) -> None:
        self.thread_count = _get_thread_count() if is_parallel else 1
        self._on_progress = on_progress
        self._total_cost = max(total_cost, 1.0)
        self._completed_cost = 0.0
        self._is_parallel = is_parallel
        self._is_mapping = False
        self._owner_thread_id = threading.get_ident()
        self._errors: list[BaseException] = []

    def advance(self, cost: float) -> None:
        """Record `cost` as completed. Raise `Cancelled` if another task has failed."""
        if self._errors:
            raise Cancelled
        self._completed_cost += cost
        if threading.get_ident() == self._owner_thread_id:
            self._on_progress(min(self._completed_cost / self._total_cost, 1.0))

    def map[Input, Output](
        self, function: Callable[[Input], Output], items: Sequence[Input]
    ) -> list[Output]:
        """Return `function(item)` for each of `items`, in order. A nested call runs serially."""
        if not self._is_parallel or self._is_mapping or len(items) < 2:
            return [function(item) for item in items]
        results: dict[int, Output] = {}
        queue = enumerate(items)

        def process_queue() -> None:
            try:
                for index, item in queue:
                    results[index] = function(item)
                    self.advance(0)
            except BaseException as error:
                self._errors.append(error)

        self._is_mapping = True
        # BLAS threads would oversubscribe the cores.
        with _get_threadpool_controller().limit(limits=1, user_api="blas"):
            self._run_on_threads(process_queue, min(self.thread_count, len(items)))
        self._is_mapping = False
        if self._errors:
            raise self._errors[0]
        return [results[index] for index in range(len(items))]

    def _run_on_threads(self, task: Callable[[], None], thread_count: int) -> None:
        """Run `task` on `thread_count` threads, this one included, and wait for all of them."""
        # numpy keeps its error state and its buffer size in the context.
        workers = [
            threading.Thread(target=copy_context().run, args=[task], daemon=True)
            for _ in range(thread_count - 1)
        ]
        try:
            for worker in workers:
                worker.start()
            task()
            for worker in workers:
                while worker.is_alive() and not self._errors:
                    worker.join(_POLL_INTERVAL_SECONDS)
                    self.advance(0)
        except BaseException as error:
            self._errors.append(error)
        for worker in workers:
            if worker.is_alive():
                worker.join()
