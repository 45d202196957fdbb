"""Time the search for all reducts: Wine's 121, and tables of 20 features and 500 rows."""

import time

import numpy as np
from measuring import generate_table, print_table

import nrsref

HEADERS = ["Table", "Method", "Metric", "Reducts", "Complete", "Time, s"]
SHAPE = (500, 20)


def measure_case(name: str, table: nrsref.DecisionTable, method: str, metric: str) -> list[object]:
    """Return the row of `HEADERS` for one search."""
    start = time.perf_counter()
    reducts = nrsref.find_reducts(table, method, metric=metric, allow_incomplete=True)
    return [name, method, metric, len(reducts), reducts.complete, time.perf_counter() - start]


def main() -> None:
    nrsref.find_reducts(nrsref.load("iris"), "nrs")  # Keep the imports out of the first timing.
    wdbc = nrsref.load("wdbc")
    row_count, feature_count = SHAPE
    generator = np.random.default_rng(0)
    tables = {
        "wdbc, 500 x 20": nrsref.DecisionTable.from_arrays(
            wdbc.values[:row_count, :feature_count], wdbc.labels[:row_count]
        ),
        "Gaussian, 500 x 20": generate_table(SHAPE),
        # Independent noise has the most reducts.
        "noise, 500 x 20": nrsref.DecisionTable.from_arrays(
            generator.random(SHAPE), generator.integers(2, size=row_count)
        ),
    }
    cases = [("wine", nrsref.load("wine"), "nrs", "chebyshev")]
    for name, table in tables.items():
        cases += [
            (name, table, "nrs", "euclidean"),
            (name, table, "nrs", "chebyshev"),
            (name, table, "hansi", "euclidean"),
        ]
    print_table(HEADERS, (measure_case(*case) for case in cases), label_column_count=3)


if __name__ == "__main__":
    main()
