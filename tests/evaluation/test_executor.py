import json
import os
import sys
import time

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from joblib.externals.loky import get_reusable_executor

import nrsref
from nrsref.evaluation import compare, evaluate, noise_sweep, stability, tune
from nrsref.evaluation.executor import TaskExecutor
from nrsref.progress import ignore_progress

TIMEOUT_SECONDS = 60


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
    ) as local_cluster:
        yield local_cluster


def run_custom_granulation(table, **worker_options):
    """Tune a user's granulation, with another search and an included feature."""

    @nrsref.granulation(parameters={"cells": nrsref.parameter(2, minimum=1, grid="2,4")})
    def make_cells(table, subset, cells):
        keys = {x: tuple(table.values[x, list(subset)] * cells // 1) for x in table.samples}
        return {x: {y for y in table.samples if keys[y] == keys[x]} for x in table.samples}

    options = {"granulation": make_cells, "search": "backward", "include": [0], "folds": 2}
    options |= {"classifiers": "bayes", **worker_options}
    tuned_options = {"grids": {"cells": "2:3:1"}, "inner_folds": 2, **options}
    tuning = tune(table, "nrs", **options)
    votes = stability(table, "nrs", **tuned_options)
    [evaluation] = noise_sweep(table, "nrs", levels=[0.01], **tuned_options).values()
    assert tuning.grid == {"cells": (2, 4)}
    assert votes.votes[0] == evaluation.stability.votes[0] == 2
    return json.dumps([result.to_dict() for result in (tuning, votes, evaluation)])


@pytest.fixture(scope="module")
def run_experiments(mixed_table, custom_method):
    """Return a function that runs three experiments with the keywords `jobs` or `dask`."""

    def run_with_workers(**worker_options):
        evaluation = evaluate(mixed_table, custom_method, folds=3, **worker_options)
        tuning = tune(
            mixed_table, "vpnrs", radii="0.1:0.3:0.1", folds=2, classifiers="knn", **worker_options
        )
        comparison = compare(mixed_table, "hangi", baselines="anova", folds=2, **worker_options)
        [table] = comparison.tables.values()
        return [result.to_dict() for result in (evaluation, tuning, *table.results.values())]

    return run_with_workers


@pytest.fixture(scope="module")
def serial_results(run_experiments):
    return run_experiments()


def collect_process_ids(executor):
    return set(executor.run_tasks([lambda on_progress: os.getpid()] * 2, ignore_progress))


def test_two_processes_give_the_serial_results(run_experiments, serial_results, iris):
    try:
        assert os.getpid() not in collect_process_ids(TaskExecutor(jobs=2))
        assert run_experiments(jobs=2) == serial_results
        table = iris.take(range(0, 150, 5))
        assert run_custom_granulation(table, jobs=2) == run_custom_granulation(table)
    finally:
        get_reusable_executor().shutdown()


def test_dask_cluster_gives_the_serial_results(run_experiments, serial_results, cluster):
    with Client(cluster) as client:
        process_ids = collect_process_ids(TaskExecutor(jobs=1, dask=client))
        assert process_ids == set(client.run(os.getpid).values()) != {os.getpid()}
        assert run_experiments(dask=client) == serial_results


def test_dask_option_runs_a_command_on_the_cluster(run_cli, cluster):
    arguments = ("evaluate", "iris", "--folds", 3, "--json")
    initial_transition_count = cluster.scheduler.transition_counter
    status, stdout, _ = run_cli(*arguments, "--dask", cluster.scheduler_address)
    assert status == 0
    assert json.loads(stdout) == json.loads(run_cli(*arguments).stdout)
    assert cluster.scheduler.transition_counter > initial_transition_count


def test_malformed_scheduler_address_is_rejected(run_cli):
    status, _, stderr = run_cli("evaluate", "iris", "--dask", "nonsense://")
    assert status == 2
    assert "cannot reach a Dask scheduler" in stderr
    assert "--jobs" in stderr


def test_sigterm_leaves_no_worker_and_no_temporary_file(tmp_path):
    # joblib passes an array of more than 1 MB to its workers through a temporary file.
    values = np.random.default_rng(0).random((2500, 60))
    rows = np.column_stack([values, np.arange(2500) % 2])
    np.savetxt(tmp_path / "large.csv", rows, "%.4g", ",")
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    arguments = ["evaluate", "large.csv", "--method", "hangi", "--radius", "0.9", "--jobs", "2"]
    variables = dict.fromkeys(["TMPDIR", "JOBLIB_TEMP_FOLDER"], str(temporary_directory))
    with psutil.Popen(
        [sys.executable, "-m", "nrsref", *arguments], cwd=tmp_path, env=os.environ | variables
    ) as process:
        try:
            wait_until(lambda: list(temporary_directory.glob("*/*")))
            children = process.children(recursive=True)
        finally:
            process.terminate()
        assert process.wait(TIMEOUT_SECONDS) == 143
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_running, children)))
    assert list(temporary_directory.iterdir()) == []


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
