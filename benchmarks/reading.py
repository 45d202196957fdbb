"""Time `nrsref.load` against `numpy.loadtxt` on CSV files, tall and wide."""

import argparse
import tempfile
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import print_table
from numpy.typing import NDArray

import nrsref

TABLE_NAMES = ("leukemia", "shuttle", "lung")
GENERATED_SHAPES = ((100_000, 5), (1_000_000, 5), (20, 10_000), (20, 100_000))
REPEAT_COUNT = 3


def write_random_csv(path: Path, shape: tuple[int, int]) -> None:
    """Write seeded values of `shape` to `path`, with one decimal place and three classes."""
    values = np.random.default_rng(0).integers(0, 10_000, shape) / 10
    with path.open("w") as file:
        print(*(f"g{index}" for index in range(shape[1])), "class", sep=",", file=file)
        for index, row in enumerate(values):
            print(*row.tolist(), f"c{index % 3}", sep=",", file=file)


def measure_file(path: Path) -> list[object]:
    """Return the shape and megabytes of `path`, both shortest CPU times, and their ratio."""
    table = nrsref.load(path)
    feature_indices = range(table.n_features)

    def load_numbers() -> NDArray[np.float64]:
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=feature_indices)

    if not np.array_equal(table.values, load_numbers()):
        raise SystemExit(f"{path}: nrsref.load and numpy.loadtxt give different values")
    load_seconds, loadtxt_seconds = (
        min(timeit.repeat(workload, timer=time.process_time, repeat=REPEAT_COUNT, number=1))
        for workload in (lambda: nrsref.load(path), load_numbers)
    )
    shape = [f"{table.n_samples:,}", f"{table.n_features:,}", path.stat().st_size / 1e6]
    return [*shape, load_seconds, loadtxt_seconds, load_seconds / loadtxt_seconds]


def iter_rows(data_directory: Path | None) -> Iterator[list[object]]:
    """Yield a row for each table in `data_directory`, if any, and for each generated shape."""
    if data_directory:
        if (data_directory / "clean").is_dir():
            data_directory /= "clean"
        for name in TABLE_NAMES:
            yield [name, *measure_file(data_directory / f"{name}.csv")]
    with tempfile.TemporaryDirectory() as temporary_directory:
        path = Path(temporary_directory, "generated.csv")
        for shape in GENERATED_SHAPES:
            write_random_csv(path, shape)
            yield ["generated", *measure_file(path)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, help="holds leukemia, shuttle and lung as CSV")
    arguments = parser.parse_args()
    headers = ["Table", "Samples", "Features", "MB", "load (s)", "loadtxt (s)", "Ratio"]
    print_table(headers, iter_rows(arguments.data_dir))


if __name__ == "__main__":
    main()
