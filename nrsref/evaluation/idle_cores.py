"""Worker processes that join a computation in this process once it turns out to be long."""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any

from nrsref import fast
from nrsref.evaluation.dependencies import import_joblib, import_sklearn
from nrsref.fast.parallel import ParallelExecutor
from nrsref.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from concurrent.futures import Future

type ExecutorTask[T] = Callable[[ProgressCallback], T]

# A worker needs about two seconds to import scikit-learn, so it cannot help with less work.
_MIN_TOTAL_SECONDS = 3.0
# The first moments predict the total badly, because they include imports.
_MIN_ELAPSED_SECONDS = 0.3
_POLL_INTERVAL_SECONDS = 0.1
# A worker exits after this long without a task, also if this process was killed.
_IDLE_TIMEOUT_SECONDS = 60
_WORKER_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)
_ACTIVE_POOL: ContextVar[IdleCorePool | None] = ContextVar("idle_core_pool", default=None)


@contextmanager
def use_idle_cores() -> Iterator[None]:
    """Inside the `with` block, let long computations whose `jobs` is None start workers.

    This process and its workers use as many cores as the fast engine has threads.
    """
    pool = IdleCorePool()
    token = _ACTIVE_POOL.set(pool)
    try:
        yield
    finally:
        _ACTIVE_POOL.reset(token)
        pool.close()


def get_idle_core_pool() -> IdleCorePool | None:
    """Return the pool of the enclosing `use_idle_cores`, if there is one and a core for it."""
    pool = _ACTIVE_POOL.get()
    return pool if pool and _count_idle_cores() else None


def run_single_threaded[T](task: ExecutorTask[T]) -> T:
    """Run `task` in a worker. The other workers occupy the other cores."""
    with fast.threads(1):
        return task(ignore_progress)


class IdleCorePool:
    """Runs tasks in this process, and in each worker from the time that it is ready.

    This process never waits for a worker to start. It repeats a task that failed in a worker, so
    that a task need not be picklable, and an error is raised as it would be without workers.
    """

    def __init__(self) -> None:
        self._processes: Any = None
        self._worker_starts: list[Future[None]] = []
        self._earlier_seconds = 0.0

    def iter_completed[T](
        self, tasks: Sequence[ExecutorTask[T]], on_progress: ProgressCallback
    ) -> Iterator[tuple[int, T]]:
        """Yield the index and the result of each of `tasks`, in order of completion."""
        queue = _TaskQueue(tasks)
        start_time = time.monotonic()
        completed_count = 0
        is_shared = False

        def report_progress(task_fraction: float) -> None:
            nonlocal is_shared
            fraction = (completed_count + task_fraction) / len(tasks)
            on_progress(fraction)
            elapsed_seconds = time.monotonic() - start_time
            if not is_shared and queue.pending_indices and self._is_long(elapsed_seconds, fraction):
                is_shared = True
                self._share_queue(queue)

        try:
            while completed_count < len(tasks):
                yield queue.complete_task(report_progress)
                completed_count += 1
        finally:
            queue.pending_indices.clear()
            self._earlier_seconds += time.monotonic() - start_time

    def close(self) -> None:
        """Kill the workers, whether they are starting, busy or idle."""
        if self._processes:
            self._processes.shutdown(kill_workers=True)

    def _is_long(self, elapsed_seconds: float, fraction: float) -> bool:
        """Return whether workers pay off, if `fraction` of the tasks took `elapsed_seconds`."""
        if self._processes:
            return True
        total_seconds = self._earlier_seconds + elapsed_seconds
        if elapsed_seconds >= _MIN_ELAPSED_SECONDS and fraction > 0:
            total_seconds = self._earlier_seconds + elapsed_seconds / fraction
        return total_seconds >= _MIN_TOTAL_SECONDS

    def _share_queue(self, queue: _TaskQueue[Any]) -> None:
        if not self._processes:
            # Where the system allows no process or semaphore, this process runs every task.
            with suppress(OSError, NotImplementedError):
                self._start_workers()
        for worker_start in self._worker_starts:
            arguments = (self._processes, worker_start)
            Thread(target=queue.feed_worker, args=arguments, daemon=True).start()

    def _start_workers(self) -> None:
        worker_count = _count_idle_cores()
        self._processes = import_joblib("externals.loky").ProcessPoolExecutor(
            worker_count,
            timeout=_IDLE_TIMEOUT_SECONDS,
            # On Ctrl-C, this process kills the workers.
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env=_WORKER_ENVIRONMENT,
        )
        self._worker_starts = [self._processes.submit(_import_modules) for _ in range(worker_count)]


class _TaskQueue[T]:
    """The tasks that this process and the workers take in order."""

    def __init__(self, tasks: Sequence[ExecutorTask[T]]) -> None:
        self.pending_indices = deque(range(len(tasks)))
        self._tasks = tasks
        # A task's index, and its future, or None if it failed in a worker.
        self._outcomes: SimpleQueue[tuple[int, Future[T] | None]] = SimpleQueue()

    def complete_task(self, on_progress: ProgressCallback) -> tuple[int, T]:
        """Return the index and the result of a task that a worker finished, or else run one."""
        while True:
            on_progress(0.0)
            if self._outcomes.empty() and (index := self._take_index()) is not None:
                return index, self._tasks[index](on_progress)
            try:
                index, future = self._outcomes.get(timeout=_POLL_INTERVAL_SECONDS)
            except Empty:
                continue
            return index, future.result() if future else self._tasks[index](on_progress)

    def feed_worker(self, processes: Any, worker_start: Future[None]) -> None:
        """Once `worker_start` is done, keep one task running in `processes` until none is left."""
        with suppress(Exception):
            worker_start.result()
        while (index := self._take_index()) is not None:
            try:
                future = processes.submit(run_single_threaded, self._tasks[index])
                has_failed = future.exception() is not None
            except Exception:
                has_failed = True
            self._outcomes.put((index, None if has_failed else future))

    def _take_index(self) -> int | None:
        try:
            return self.pending_indices.popleft()
        except IndexError:
            return None


def _count_idle_cores() -> int:
    return ParallelExecutor(ignore_progress, 0, is_parallel=True).thread_count - 1


def _import_modules() -> None:
    import nrsref.evaluation.tuning  # noqa: F401

    for submodule in ("model_selection", "neighbors", "svm", "tree"):
        import_sklearn(submodule)
