"""Shared by the benchmarks: arguments, input tables, timers, memory measurement and output.

The benchmarks use nrsref's documented API wherever they can, so that they also run against an
earlier release.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

import nrsref
from nrsref.fast import threads

NRSREF_EXECUTABLE = str(Path(sys.executable).with_name("nrsref"))
RADIUS = 0.15
STANDARD_TABLES = (
    "wdbc",
    "segmentation_full",
    "madelon",
    "spambase",
    "letter",
    "colon",
    "leukemia",
    "lung",
)

_MAX_REPEAT_COUNT = 9
_SINGLE_RUN_BUDGET_FACTOR = 7
_THREAD_POOLS = ThreadpoolController()

type Workload = Callable[[], object]
type ValueTransform = Callable[[NDArray[np.float64]], NDArray[np.float64]]


class ProcessUsage(NamedTuple):
    """The wall-clock time and peak resident memory of a process."""

    seconds: float
    peak_mib: float


def parse_arguments(
    description: str | None,
    default_tables: Iterable[str],
    parents: Iterable[argparse.ArgumentParser] = (),
) -> argparse.Namespace:
    """Parse `--data-dir`, the table names and the options of `parents`.

    The result also has `paths`: each table's file by its name.
    """
    parser = argparse.ArgumentParser(description=description, parents=list(parents))
    parser.add_argument("--data-dir", type=Path, required=True, help="holds each table as NAME.csv")
    parser.add_argument("tables", nargs="*", default=list(default_tables), help="table names")
    arguments = parser.parse_args()
    arguments.paths = {name: arguments.data_dir / f"{name}.csv" for name in arguments.tables}
    return arguments


def generate_table(
    shape: tuple[int, int],
    transform: ValueTransform = np.asarray,
    class_count: int = 3,
    is_nominal: bool = False,
) -> nrsref.DecisionTable:
    """Return a seeded table of Gaussian features, each weakly related to the class.

    `shape` is (sample_count, feature_count). `transform` receives the values scaled to [0, 1].
    """
    sample_count, feature_count = shape
    generator = np.random.default_rng(0)
    labels = generator.permutation(sample_count) % class_count
    noise = generator.normal(size=shape)
    class_means = 0.5 * generator.normal(size=(class_count, feature_count))
    values = noise + class_means[labels]
    scaled_values = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    nominal_indices = range(feature_count) if is_nominal else ()
    return nrsref.DecisionTable.from_arrays(
        transform(scaled_values), labels, nominal=nominal_indices
    )


def list_round_winners(result: nrsref.Result) -> list[int]:
    """Return the best feature of each round, including a final round that was rejected."""
    trace = result.to_dict()
    rounds = [*trace["steps"], trace["final_round"]]
    return [step["feature"] for step in rounds if step is not None]


def count_rounds(result: nrsref.Result) -> int:
    """Return the number of rounds that the search scored, or 1 if it scored none."""
    return max(len(list_round_winners(result)), 1)


def is_ranking(method: str) -> bool:
    """Return whether `method` ranks features, and therefore needs `max_features` to stop."""
    # Only a ranking has a selection without a score.
    result = nrsref.select(nrsref.load("iris"), method, max_features=1)
    return bool(result.selected) and result.score is None


def measure_seconds(workload: Workload) -> float:
    """Return the wall-clock time of one call of `workload`."""
    start = time.perf_counter()
    workload()
    return time.perf_counter() - start


def measure_median_seconds(*workloads: Workload, budget_seconds: float = 3) -> list[float]:
    """Return the median time of each of `workloads`, which are interleaved to share any drift.

    Each runs an odd number of times, at most 9. Repetition stops after 3 or more runs once the
    total time exceeds `budget_seconds`, and after 1 run if it exceeds 7 times that.
    """
    timings: list[list[float]] = [[] for _ in workloads]
    for repeat_count in range(1, _MAX_REPEAT_COUNT + 1):
        for workload, seconds in zip(workloads, timings, strict=True):
            seconds.append(measure_seconds(workload))
        factor = _SINGLE_RUN_BUDGET_FACTOR if repeat_count == 1 else 1
        if repeat_count % 2 == 1 and sum(map(sum, timings)) > factor * budget_seconds:
            break
    return [statistics.median(seconds) for seconds in timings]


def run_single_threaded(workload: Workload) -> None:
    """Call `workload` with nrsref and BLAS limited to one thread."""
    with threads(1), _THREAD_POOLS.limit(limits=1):
        workload()


def measure_peak_mib(workload: Workload) -> float:
    """Return the peak memory that Python and numpy allocate during one call of `workload`."""
    tracemalloc.start()
    workload()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes / 2**20


def measure_process(*command: str | Path) -> ProcessUsage:
    """Run `command` with its output discarded. Exit if it fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, wait_status, usage = os.wait4(child.pid, 0)
    if wait_status != 0:
        raise SystemExit(f"command failed: {' '.join(map(str, command))}")
    # Linux reports ru_maxrss in KiB.
    return ProcessUsage(time.perf_counter() - start, usage.ru_maxrss / 1024)


def format_cell(value: object) -> str:
    """Return `value` as text, with three significant digits if it is a float."""
    if isinstance(value, float):
        rounded = float(f"{value:.3g}")
        return f"{rounded:g}"
    return str(value)


def print_table(
    headers: list[str], rows: Iterable[Iterable[object]], label_column_count: int = 1
) -> None:
    """Log each of `rows` to stderr as it is measured, then print the table as Markdown.

    The first `label_column_count` columns are left-aligned.
    """
    print(*headers, sep="\t", file=sys.stderr)
    formatted_rows = []
    for row in rows:
        formatted_rows.append([format_cell(value) for value in row])
        print(*formatted_rows[-1], sep="\t", file=sys.stderr)
    # Against a release without nrsref.rendering, the log is the only output.
    if find_spec("nrsref.rendering"):
        from nrsref.rendering import make_table, render_markdown

        table = make_table(headers, formatted_rows, left_aligned=range(label_column_count))
        print(render_markdown([table]), flush=True)
