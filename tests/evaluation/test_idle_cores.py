import math
import os
import threading
import time
from concurrent.futures import wait
from functools import partial
from unittest.mock import Mock

import psutil
import pytest

import nrsref
from nrsref.errors import Cancelled
from nrsref.evaluation import compare, comparison_cells, evaluate, idle_cores, tune
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.idle_cores import get_idle_core_pool, use_idle_cores
from nrsref.evaluation.prediction import FoldPredictor
from nrsref.fast import threads
from nrsref.progress import ignore_progress

TIMEOUT_SECONDS = 120


def collect_process_ids(executor):
    return set(executor.run_tasks([lambda on_progress: os.getpid()] * 2, ignore_progress))


@pytest.fixture
def no_minimum_time(monkeypatch):
    monkeypatch.setattr(idle_cores, "_MIN_TOTAL_SECONDS", 0)


@pytest.fixture(scope="module")
def started_pool():
    """Return a pool with one worker that is ready."""
    pool = idle_cores.IdleCorePool()
    with threads(2):
        pool._start_workers()
    assert not wait(pool._worker_starts, TIMEOUT_SECONDS).not_done
    yield pool
    pool.close()


@pytest.fixture
def worker_only(started_pool, monkeypatch):
    """Activate `started_pool`, and leave to its worker every task that does not fail there."""
    take_index = idle_cores._TaskQueue._take_index

    def take_index_in_feeder(queue):
        return None if threading.current_thread() is test_thread else take_index(queue)

    test_thread = threading.current_thread()
    monkeypatch.setattr(idle_cores._TaskQueue, "_take_index", take_index_in_feeder)
    token = idle_cores._ACTIVE_POOL.set(started_pool)
    with threads(2):
        yield
    idle_cores._ACTIVE_POOL.reset(token)


def run_experiments(table, custom_method):
    evaluation = evaluate(table, custom_method, folds=3)
    tuning = tune(table, "vpnrs", radii="0.1:0.3:0.1", folds=2, classifiers="knn")
    selection = nrsref.select(table, "hangi", radius="auto")
    [compared] = compare(table, "hangi", baselines="anova", folds=2).tables.values()
    results = (evaluation, tuning, selection, *compared.results.values())
    return [result.to_dict() for result in results]


def test_worker_gives_the_serial_results(mixed_table, custom_method, request, monkeypatch):
    expected = run_experiments(mixed_table, custom_method)
    request.getfixturevalue("worker_only")
    # Any fit in this process now fails.
    monkeypatch.delattr(FoldPredictor, "predict_classes")
    assert os.getpid() not in collect_process_ids(TaskExecutor())
    assert run_experiments(mixed_table, custom_method) == expected


def test_this_process_and_the_worker_share_the_tasks(started_pool, tmp_path):
    def wait_for_both_processes(on_progress):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len(list(tmp_path.iterdir())) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return os.getpid()

    fractions = []
    results = dict(started_pool.iter_completed([wait_for_both_processes] * 6, fractions.append))
    assert sorted(results) == list(range(6))
    assert len(set(results.values()) - {os.getpid()}) == 1
    assert os.getpid() in results.values()
    assert fractions == sorted(fractions)


@pytest.mark.usefixtures("worker_only")
def test_unpicklable_task_runs_in_this_process():
    task = partial(lambda lock, on_progress: os.getpid(), threading.Lock())
    assert TaskExecutor().run_tasks([task], ignore_progress) == [os.getpid()]


@pytest.mark.usefixtures("worker_only")
def test_error_is_raised_by_this_process():
    def raise_process_id(on_progress):
        raise ValueError(os.getpid())

    with pytest.raises(ValueError, match=f"^{os.getpid()}$"):
        TaskExecutor().run_tasks([raise_process_id], ignore_progress)


@pytest.mark.usefixtures("worker_only")
def test_explicit_job_count_takes_precedence():
    assert collect_process_ids(TaskExecutor(jobs=1)) == {os.getpid()}


@pytest.mark.usefixtures("worker_only")
def test_tasks_of_a_dead_worker_run_in_this_process():
    parent_id = os.getpid()

    def exit_in_worker(on_progress):
        return parent_id if os.getpid() == parent_id else os._exit(1)

    with use_idle_cores():
        get_idle_core_pool()._start_workers()
        assert TaskExecutor().run_tasks([exit_in_worker] * 3, ignore_progress) == [parent_id] * 3


def test_one_thread_leaves_no_core_for_a_worker():
    with threads(1), use_idle_cores():
        assert not TaskExecutor().is_parallel
    with threads(2):
        assert not TaskExecutor().is_parallel


@pytest.mark.parametrize(
    ("elapsed_seconds", "fraction", "expected"),
    [(0.1, 0.001, False), (1, 0.5, False), (1, 0.1, True), (1, 0, False), (4, 0, True)],
)
def test_workers_start_only_for_long_work(elapsed_seconds, fraction, expected):
    assert idle_cores.IdleCorePool()._is_long(elapsed_seconds, fraction) == expected


@pytest.mark.usefixtures("no_minimum_time")
def test_cancellation_kills_a_starting_worker():
    workers = []

    def cancel_task(on_progress):
        workers.extend(get_idle_core_pool()._processes._processes)
        raise Cancelled

    with pytest.raises(Cancelled), threads(2), use_idle_cores():
        TaskExecutor().run_tasks([cancel_task], ignore_progress)
    assert workers
    assert not any(map(psutil.pid_exists, workers))


@pytest.mark.usefixtures("no_minimum_time")
def test_tasks_run_here_if_no_process_can_start(monkeypatch):
    def refuse_start(pool):
        raise PermissionError

    monkeypatch.setattr(idle_cores.IdleCorePool, "_start_workers", refuse_start)
    with threads(2), use_idle_cores():
        assert collect_process_ids(TaskExecutor()) == {os.getpid()}


def test_comparison_starts_with_its_largest_table(iris, wine, monkeypatch):
    def run_comparison():
        comparison = compare({"iris": iris, "wine": wine}, "hangi", baselines="none", folds=2)
        return {name: table.results["hangi"].to_dict() for name, table in comparison.tables.items()}

    def record_cell(cell, *arguments):
        table_names.append(cell.table_name)
        return try_cell(cell, *arguments)

    expected = run_comparison()
    table_names = []
    try_cell = comparison_cells._try_cell
    monkeypatch.setattr(comparison_cells, "_try_cell", record_cell)
    monkeypatch.setattr(idle_cores, "_MIN_TOTAL_SECONDS", math.inf)
    with threads(2), use_idle_cores():
        assert list(run_comparison().items()) == list(expected.items())
    assert table_names == ["wine", "wine", "iris", "iris"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("select iris --method nrs --radius auto", True),
        ("select iris", False),
        ("tune iris --radii 0.1 --folds 2", True),
        ("tune iris --radii 0.1 --folds 2 --jobs 1", False),
        ("evaluate iris --folds 2", True),
        ("stability iris --folds 2", True),
        ("noise iris --levels 0 --folds 2", True),
        ("compare iris --methods nrs --baselines none --folds 2 --no-cache", True),
    ],
)
@pytest.mark.usefixtures("no_minimum_time")
def test_commands_use_idle_cores(arguments, expected, run_cli, monkeypatch):
    start_workers = Mock()
    monkeypatch.setattr(idle_cores.IdleCorePool, "_start_workers", start_workers)
    with threads(2):
        assert run_cli(*arguments.split()).status == 0
    assert start_workers.called == expected
