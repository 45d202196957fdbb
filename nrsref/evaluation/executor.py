"""Execution of tasks in this process, in several, or on a Dask cluster, with equal results."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from nrsref.domains import IntegerDomain
from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.evaluation.dependencies import import_joblib
from nrsref.evaluation.idle_cores import ExecutorTask, get_idle_core_pool, run_single_threaded
from nrsref.messages import format_option
from nrsref.progress import ProgressCallback, scale_progress

_ALL_CORES = -1
_MAX_JOBS = 1024
_JOB_COUNT_DOMAIN = IntegerDomain(-_MAX_JOBS, _MAX_JOBS)
_CONNECT_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class TaskExecutor:
    """Runs picklable tasks through joblib.

    Attributes
    ----------
    jobs : int or None
        joblib's `n_jobs`: -1 is one for each core, and None is 1 unless joblib is configured
        or `use_idle_cores` applies.
    dask : str, distributed.Client or None
        A Dask scheduler's address, or a client of it.
    """

    jobs: int | None = None
    dask: Any = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not _JOB_COUNT_DOMAIN.normalize(self.jobs):
            raise InputError(
                f"jobs must be an integer from 1 to {_MAX_JOBS:,}, or {_ALL_CORES} for every core, "
                f"-2 for all but one and so on, not {self.jobs!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="jobs",
            )

    @property
    def is_parallel(self) -> bool:
        """Whether tasks may run in workers."""
        return self._uses_joblib or (self.jobs is None and get_idle_core_pool() is not None)

    @property
    def _uses_joblib(self) -> bool:
        return self.dask is not None or import_joblib().effective_n_jobs(self.jobs) > 1

    def run_tasks[T](
        self, tasks: Sequence[ExecutorTask[T]], on_progress: ProgressCallback
    ) -> list[T]:
        """Return the results of `tasks`, in the order of `tasks`."""
        results = dict(self.iter_completed(tasks, on_progress))
        return [results[index] for index in range(len(tasks))]

    def iter_completed[T](
        self, tasks: Sequence[ExecutorTask[T]], on_progress: ProgressCallback
    ) -> Iterator[tuple[int, T]]:
        """Yield the index and the result of each of `tasks`, in order of completion."""
        if not tasks:
            return
        on_progress(0.0)
        if not self.is_parallel:
            for index, task in enumerate(tasks):
                yield index, task(scale_progress(on_progress, index, len(tasks)))
            on_progress(1.0)
            return
        if not self._uses_joblib and (idle_core_pool := get_idle_core_pool()):
            yield from idle_core_pool.iter_completed(tasks, on_progress)
            on_progress(1.0)
            return

        with self._open_pool() as pool:
            run_delayed = import_joblib().delayed(_run_indexed)
            calls = (run_delayed(index, task) for index, task in enumerate(tasks))
            for completed_count, indexed_result in enumerate(pool(calls), 1):
                yield indexed_result
                on_progress(completed_count / len(tasks))

    @contextmanager
    def _open_pool(self) -> Iterator[Any]:
        joblib = import_joblib()
        job_count = self.jobs
        with ExitStack() as stack:
            if self.dask is not None:
                client = stack.enter_context(_connect_to_dask(self.dask))
                stack.enter_context(joblib.parallel_config("dask", client=client))
                # With one job, joblib would run the tasks in this process and not on the cluster.
                job_count = max(2, joblib.effective_n_jobs(self.jobs or _ALL_CORES))
            backend, _ = joblib.parallel.get_active_backend()
            return_as = "generator_unordered" if backend.supports_return_generator else "list"
            yield joblib.Parallel(job_count, return_as=return_as, batch_size=1)


SERIAL_EXECUTOR = TaskExecutor(jobs=1)


def _run_indexed[T](index: int, task: ExecutorTask[T]) -> tuple[int, T]:
    return index, run_single_threaded(task)


@contextmanager
def _connect_to_dask(dask: Any) -> Iterator[Any]:
    """Provide a client for `dask`. A client that the caller passed stays open afterwards."""
    distributed = import_extra("distributed", "dask", "Running on a Dask cluster")
    if isinstance(dask, distributed.Client):
        yield dask
        return
    try:
        client = distributed.Client(dask, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            t"cannot reach a Dask scheduler at {dask!r} ({error}); start one with "
            t"`dask scheduler`, or use {format_option('jobs')}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="dask",
        ) from error
    try:
        if not client.nthreads():
            raise InputError(
                f"the Dask cluster at {dask} has no worker; start one with `dask worker`",
                kind=ErrorKind.INVALID_VALUE,
                parameter="dask",
            )
        yield client
    finally:
        client.close()
