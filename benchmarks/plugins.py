"""Time a Gini index that a user writes on class counts, against the built-in `hangi`.

The target is a ratio of at most 3. Each time is that of a whole search,
on `NRSREF_THREADS` threads.
"""

from functools import partial
from pathlib import Path

import numpy as np
from measuring import RADIUS, measure_median_seconds, parse_arguments, print_table
from numpy.typing import NDArray

import nrsref

TABLE_NAMES = ("wdbc", "leukemia", "spambase")


@nrsref.measure(better="lower", inputs="counts")
def compute_gini(counts: NDArray[np.float64], labels: NDArray[np.intp]) -> NDArray[np.float64]:
    shares = counts / counts.sum(axis=2, keepdims=True)
    return (1 - (shares**2).sum(axis=2)).mean(axis=1)


def measure_table(path: Path) -> list[float]:
    """Return the milliseconds of `hangi` and of the user's measure at `path`, and their ratio."""
    table = nrsref.load(path)
    run_builtin = partial(nrsref.select, table, "hangi", radius=RADIUS)
    run_custom = partial(nrsref.select, table, compute_gini, radius=RADIUS)
    if run_builtin().selected != run_custom().selected:
        raise SystemExit(f"the two measures select different features from {path}")
    builtin_seconds, custom_seconds = measure_median_seconds(run_builtin, run_custom)
    return [1e3 * builtin_seconds, 1e3 * custom_seconds, custom_seconds / builtin_seconds]


def main() -> None:
    arguments = parse_arguments(__doc__, TABLE_NAMES)
    rows = ([name, *measure_table(path)] for name, path in arguments.paths.items())
    print_table(["Table", "hangi, ms", "Your own Gini, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
