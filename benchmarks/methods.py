"""Time the methods that the C baseline lacks, against its `hangi`.

A speedup is the time of C for one step, divided by nrsref's mean time for one round. That mean
includes the score of all features and the pruning.
"""

from functools import partial
from pathlib import Path

from measuring import (
    RADIUS,
    STANDARD_TABLES,
    count_rounds,
    measure_median_seconds,
    parse_arguments,
    print_table,
)
from yardstick import prepare_c_baseline

import nrsref

METHOD_NAMES = ("vpnrs", "hanmi", "handi", "hansi", "fnrs", "fnsije")


def measure_table(path: Path) -> list[float]:
    """Return C's milliseconds for a step on the table at `path`, then each method's speedup."""
    table = nrsref.load(path)
    step_count = len(nrsref.select(table, "hangi", radius=RADIUS).steps)
    run_c = prepare_c_baseline(table, "hangi", RADIUS, step_count)
    workloads = [partial(nrsref.select, table, method, radius=RADIUS) for method in METHOD_NAMES]
    c_seconds, *method_seconds = measure_median_seconds(run_c, *workloads)
    c_step_seconds = c_seconds / step_count
    speedups = [
        c_step_seconds * count_rounds(workload()) / seconds
        for workload, seconds in zip(workloads, method_seconds, strict=True)
    ]
    return [1e3 * c_step_seconds, *speedups]


def main() -> None:
    arguments = parse_arguments(__doc__, STANDARD_TABLES)
    rows = ([name, *measure_table(path)] for name, path in arguments.paths.items())
    print_table(["Table", "C, ms a step", *METHOD_NAMES], rows)


if __name__ == "__main__":
    main()
