"""Look for performance cliffs: time other radii, metrics and kinds of data on generated tables.

A speedup is the time of the C baseline for one step of `hangi`, divided by nrsref's mean time for
one of the first five rounds, which are the slowest. The time of C depends only on the shape.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from measuring import (
    RADIUS,
    ValueTransform,
    count_rounds,
    generate_table,
    measure_median_seconds,
    print_table,
)
from numpy.typing import NDArray
from yardstick import prepare_c_baseline

import nrsref

SHAPES = [(4000, 30), (1000, 300), (150, 5000)]
METHOD_NAMES = ("hangi", "nrs", "bonje")
STEP_COUNT = 5


@dataclass(frozen=True)
class BenchmarkCase:
    """The `options` of `nrsref.select`, and the arguments of `generate_table`."""

    transform: ValueTransform = np.asarray
    options: dict[str, Any] = field(default_factory=dict)
    class_count: int = 3
    is_nominal: bool = False


def insert_missing(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Replace a random 10% of `values` with NaN."""
    return np.where(np.random.default_rng(1).random(values.shape) < 0.1, np.nan, values)


def round_to_integers(values: NDArray[np.float64], max_value: int = 20) -> NDArray[np.float64]:
    """Map `values` to integers from 0 to `max_value`, so that many distances equal the radius."""
    return np.rint(values * max_value)


def round_all_but_first_column(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Apply `round_to_integers` to every column of `values` except the first."""
    return np.column_stack([values[:, 0], round_to_integers(values[:, 1:])])


def apply_min_max_scaler(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scale each column of `values` with the arithmetic of scikit-learn's `MinMaxScaler`."""
    scale = 1 / np.ptp(values, axis=0)
    return np.asarray(values * scale - values.min(axis=0) * scale)


def add_column_offsets(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Add 0 to 10 to each column. After `MinMaxScaler`, some then end at 0.9999999999999999."""
    return values + np.arange(values.shape[1]) % 11


def round_to_mixed_ranges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Map the columns of `values` to integers with six different ranges."""
    return np.asarray(np.rint(values * np.resize([20, 15, 10, 5, 4, 12], values.shape[1])))


def round_to_15_digits(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return `values` as they are after saving with 15 significant digits."""
    return np.strings.mod("%.15g", values).astype(np.float64)


def widen_first_column(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Multiply the first column of `values` by a million."""
    return np.column_stack([1e6 * values[:, 0], values[:, 1:]])


round_to_categories = partial(round_to_integers, max_value=4)

CASES = {
    "radius 0.15": BenchmarkCase(),
    "radius 0": BenchmarkCase(options={"radius": 0}),
    "radius 0.05": BenchmarkCase(options={"radius": 0.05}),
    "radius 0.3": BenchmarkCase(options={"radius": 0.3}),
    "radius 1": BenchmarkCase(options={"radius": 1}),
    "manhattan": BenchmarkCase(options={"metric": "manhattan"}),
    "chebyshev": BenchmarkCase(options={"metric": "chebyshev"}),
    "p = 3": BenchmarkCase(options={"metric": 3}),
    "p = 10": BenchmarkCase(options={"metric": 10}),
    "30 classes": BenchmarkCase(class_count=30),
    "nominal": BenchmarkCase(round_to_categories, is_nominal=True),
    "nominal, radius 1": BenchmarkCase(round_to_categories, {"radius": 1}, is_nominal=True),
    "10% missing": BenchmarkCase(insert_missing),
    "10% missing, match": BenchmarkCase(insert_missing, {"missing": "match"}),
    "integers to 20": BenchmarkCase(round_to_integers),
    "integers to 20, one column real": BenchmarkCase(round_all_but_first_column),
    "integers to 20, in 17 digits": BenchmarkCase(lambda values: round_to_integers(values) / 7),
    "integers to 20, in 15 digits": BenchmarkCase(
        lambda values: round_to_15_digits(round_to_integers(values) / 7)
    ),
    "integers to 20, MinMaxScaler": BenchmarkCase(
        lambda values: apply_min_max_scaler(round_to_integers(values))
    ),
    "integers to 20, with offsets, MinMaxScaler": BenchmarkCase(
        lambda values: apply_min_max_scaler(add_column_offsets(round_to_integers(values)))
    ),
    "integers to 20, one column real, MinMaxScaler": BenchmarkCase(
        lambda values: apply_min_max_scaler(round_all_but_first_column(values))
    ),
    "integers of six ranges": BenchmarkCase(round_to_mixed_ranges),
    "integers of six ranges, MinMaxScaler": BenchmarkCase(
        lambda values: apply_min_max_scaler(round_to_mixed_ranges(values))
    ),
    "90% zeros": BenchmarkCase(lambda values: np.where(values > 0.72, values, 0)),
    "offset 1e9": BenchmarkCase(lambda values: (1e9 + values).round(3)),
    "unscaled, one wide column": BenchmarkCase(widen_first_column, {"scale": "none"}),
}


def measure_c_step_seconds(shape: tuple[int, int]) -> float:
    """Return the time of the C baseline for one step on a table of `shape`."""
    run_c = prepare_c_baseline(generate_table(shape), "hangi", RADIUS, STEP_COUNT)
    (seconds,) = measure_median_seconds(run_c)
    return seconds / STEP_COUNT


def measure_round_seconds(case: BenchmarkCase, shape: tuple[int, int]) -> list[float]:
    """Return each method's mean time for one round of `case`, on a table of `shape`."""
    table = generate_table(shape, case.transform, case.class_count, case.is_nominal)
    workloads = [
        partial(nrsref.select, table, method, max_features=STEP_COUNT, **case.options)
        for method in METHOD_NAMES
    ]
    method_seconds = measure_median_seconds(*workloads, budget_seconds=1)
    return [
        seconds / count_rounds(workload())
        for workload, seconds in zip(workloads, method_seconds, strict=True)
    ]


def iter_rows() -> Iterator[list[str]]:
    """Yield a row for each case, in which each shape's cell lists the methods' speedups."""
    c_step_seconds = {shape: measure_c_step_seconds(shape) for shape in SHAPES}
    for name, case in CASES.items():
        row = [name]
        for shape in SHAPES:
            round_seconds = measure_round_seconds(case, shape)
            speedups = [c_step_seconds[shape] / seconds for seconds in round_seconds]
            row.append(" / ".join(f"{speedup:.2g}" for speedup in speedups))
        yield row


def main() -> None:
    shape_headers = [f"{row_count:,} x {column_count:,}" for row_count, column_count in SHAPES]
    print_table([f"Case ({' / '.join(METHOD_NAMES)})", *shape_headers], iter_rows())


if __name__ == "__main__":
    main()
