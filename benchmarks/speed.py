"""Time `nrsref.select` against the C baseline, on the same tables and number of steps.

A speedup is the time of C divided by that of nrsref. The script fails if they select differently.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from measuring import (
    RADIUS,
    STANDARD_TABLES,
    list_round_winners,
    measure_median_seconds,
    measure_peak_mib,
    parse_arguments,
    print_table,
    run_single_threaded,
)
from yardstick import C_METHODS, prepare_c_baseline

import nrsref

HEADERS = ["Table", "Method", "Steps", "C, ms", "nrsref, ms", "Speedup", "One thread", "MiB"]


class SpeedMeasurement(NamedTuple):
    """The figures for one method on one table, in the order of `HEADERS`."""

    step_count: int
    c_milliseconds: float
    nrsref_milliseconds: float
    speedup: float
    single_thread_speedup: float
    peak_mib: int


def measure_method(table: nrsref.DecisionTable, table_name: str, method: str) -> SpeedMeasurement:
    """Time `method` on `table` in C and in nrsref, and check that both select the same features."""
    run_nrsref = partial(nrsref.select, table, method, radius=RADIUS)
    result = run_nrsref()
    # A search that selects nothing has still scored one round.
    expected = [step.feature for step in result.steps] or list_round_winners(result)
    run_c = prepare_c_baseline(table, method, RADIUS, len(expected))

    def run_c_and_check() -> None:
        actual = run_c()
        if actual != expected:
            raise SystemExit(f"{table_name}, {method}: nrsref selects {expected}, and C {actual}")

    c_seconds, nrsref_seconds, single_thread_seconds = measure_median_seconds(
        run_c_and_check, run_nrsref, partial(run_single_threaded, run_nrsref)
    )
    return SpeedMeasurement(
        step_count=len(expected),
        c_milliseconds=1e3 * c_seconds,
        nrsref_milliseconds=1e3 * nrsref_seconds,
        speedup=c_seconds / nrsref_seconds,
        single_thread_speedup=c_seconds / single_thread_seconds,
        peak_mib=round(measure_peak_mib(run_nrsref)),
    )


def iter_rows(paths: dict[str, Path]) -> Iterator[list[object]]:
    """Yield a row for each table of `paths` and each method, then the mean speedups."""
    measurements = []
    for name, path in paths.items():
        table = nrsref.load(path)
        for method in C_METHODS:
            measurements.append(measure_method(table, name, method))
            yield [name, method, *measurements[-1]]
    mean_speedup = geometric_mean(item.speedup for item in measurements)
    mean_single_thread_speedup = geometric_mean(item.single_thread_speedup for item in measurements)
    yield ["Geometric mean", "", "", "", "", mean_speedup, mean_single_thread_speedup, ""]


def main() -> None:
    arguments = parse_arguments(__doc__, STANDARD_TABLES)
    print_table(HEADERS, iter_rows(arguments.paths), label_column_count=2)


if __name__ == "__main__":
    main()
