"""Time each command as a whole process, and `select` and the scikit-learn selector as calls."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import (
    NRSREF_EXECUTABLE,
    measure_median_seconds,
    measure_process,
    parse_arguments,
    print_table,
)

import nrsref
from nrsref.sklearn import NeighborhoodSelector

TABLE_COMMANDS = ("info", "select", "explain", "evaluate", "stability", "tune")
OTHER_COMMANDS = {
    "verify": ["verify"],
    "golden list": ["golden", "list"],
    "conform": ["conform", "--", NRSREF_EXECUTABLE, "golden", "answer"],
}


def measure_command_seconds(*arguments: str | Path) -> float:
    """Return the median time of the process `nrsref` with `arguments`."""
    workload = partial(measure_process, NRSREF_EXECUTABLE, *arguments)
    (seconds,) = measure_median_seconds(workload, budget_seconds=1)
    return seconds


def iter_startup_rows() -> Iterator[tuple[str, float]]:
    """Yield the time to import numpy, and that of a small selection, which is mostly start-up."""
    numpy_seconds, select_seconds = measure_median_seconds(
        partial(measure_process, sys.executable, "-c", "import numpy"),
        partial(measure_process, NRSREF_EXECUTABLE, "select", "wine"),
    )
    yield 'python -c "import numpy"', numpy_seconds
    yield "nrsref select wine", select_seconds


def iter_table_rows(paths: list[Path]) -> Iterator[list[object]]:
    """Yield a row for each command or call, with its time on each table of `paths`."""
    for command in TABLE_COMMANDS:
        yield [f"nrsref {command}", *(measure_command_seconds(command, path) for path in paths)]
    tables = [nrsref.load(path) for path in paths]
    select_calls = [partial(nrsref.select, table) for table in tables]
    yield ["nrsref.select", *measure_median_seconds(*select_calls)]
    fit_calls = [
        partial(NeighborhoodSelector().fit, table.values, table.labels) for table in tables
    ]
    yield ["NeighborhoodSelector.fit", *measure_median_seconds(*fit_calls)]


def main() -> None:
    paths = parse_arguments(__doc__, ["wine", "vehicle", "prostate"]).paths
    print_table(["Command", "Seconds"], iter_startup_rows())
    print_table(["Seconds", *paths], iter_table_rows(list(paths.values())))
    other_rows = (
        (f"nrsref {name}", measure_command_seconds(*arguments))
        for name, arguments in OTHER_COMMANDS.items()
    )
    print_table(["Command", "Seconds"], other_rows)


if __name__ == "__main__":
    main()
