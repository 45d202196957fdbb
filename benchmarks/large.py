"""Time large jobs as whole processes, and measure how time and memory grow with a table's size.

A case is a table's name, `classes-gaussian`, `classes-uniform` or `scaling`. With a suffix, as in
`shuttle:hangi,fnsije`, it runs only those methods.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from measuring import (
    NRSREF_EXECUTABLE,
    generate_table,
    is_ranking,
    measure_median_seconds,
    measure_peak_mib,
    measure_process,
    parse_arguments,
    print_table,
)

import nrsref

# Generated tables with many classes. Most granules are impure in the first, and half in the second.
CLASS_TABLE_TRANSFORMS = {
    "classes-gaussian": np.asarray,
    "classes-uniform": lambda values: np.random.default_rng(0).random(values.shape),
}
CLASS_TABLE_SHAPE = (20_000, 8)
CLASS_COUNT = 2_000
CLASS_TABLE_STEP_COUNT = 2

METHODS_BY_CASE = {
    "colon": ["nsuncmi"],
    "leukemia": ["nsuncmi"],
    "spambase": ["hangi"],
    "letter": ["hangi"],
    "shuttle": list(nrsref.METHODS),
    **{name: ["nrs", "hangi", "bonje", "nsuncmi", "fnsije"] for name in CLASS_TABLE_TRANSFORMS},
    "scaling": ["hangi", "nrs", "nsuncmi"],
}
RANKING_LENGTH = 50

SCALING_SHAPES = {"rows": [(2_000, 20), (20_000, 20)], "columns": [(100, 1_000), (100, 10_000)]}
SCALING_STEP_COUNT = 3


def select_on_class_table(name: str, method: str) -> None:
    """Run the first steps of `method` on the generated table `name`."""
    table = generate_table(CLASS_TABLE_SHAPE, CLASS_TABLE_TRANSFORMS[name], CLASS_COUNT)
    nrsref.select(table, method, max_features=CLASS_TABLE_STEP_COUNT)


def make_command(name: str, method: str, data_directory: Path) -> list[str]:
    """Return the command that runs `method` on the table `name`."""
    if name in CLASS_TABLE_TRANSFORMS:
        program = (
            f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); "
            f"import large; large.select_on_class_table({name!r}, {method!r})"
        )
        return [sys.executable, "-c", program]
    command = [NRSREF_EXECUTABLE, "select", str(data_directory / f"{name}.csv"), "--method", method]
    if is_ranking(method):
        command += ["--max-features", str(RANKING_LENGTH)]
    return command


def iter_job_rows(jobs: dict[str, list[str]], data_directory: Path) -> Iterator[list[object]]:
    """Yield the time and peak memory of a process, for each table of `jobs` and its methods."""
    for name, methods in jobs.items():
        for method in methods:
            usage = measure_process(*make_command(name, method, data_directory))
            yield [name, method, usage.seconds, round(usage.peak_mib)]


def iter_scaling_rows(methods: Sequence[str]) -> Iterator[list[object]]:
    """Yield the time ratio and peak memory of each method, when one dimension grows tenfold."""
    for dimension, shapes in SCALING_SHAPES.items():
        tables = [generate_table(shape) for shape in shapes]
        for method in methods:
            workloads = [
                partial(nrsref.select, table, method, max_features=SCALING_STEP_COUNT)
                for table in tables
            ]
            small_seconds, large_seconds = measure_median_seconds(*workloads, budget_seconds=1)
            peak_mibs = [round(measure_peak_mib(workload)) for workload in workloads]
            yield [dimension, method, large_seconds / small_seconds, *peak_mibs]


def main() -> None:
    arguments = parse_arguments(__doc__, METHODS_BY_CASE)
    jobs = {}
    for case in arguments.tables:
        name, _, methods = case.partition(":")
        jobs[name] = methods.split(",") if methods else METHODS_BY_CASE[name]
    scaling_methods = jobs.pop("scaling", [])
    # The processes run first, because a child inherits its parent's peak resident memory.
    if jobs:
        job_headers = ["Table", "Method", "Seconds", "Peak MiB"]
        print_table(job_headers, iter_job_rows(jobs, arguments.data_dir), label_column_count=2)
    if scaling_methods:
        scaling_headers = ["Ten times the", "Method", "Time ratio", "MiB before", "MiB after"]
        print_table(scaling_headers, iter_scaling_rows(scaling_methods), label_column_count=2)


if __name__ == "__main__":
    main()
