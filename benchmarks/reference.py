"""Measure the CPU time of the reference engine on Wine, for every method."""

import time
from collections.abc import Iterator

from measuring import is_ranking, print_table

import nrsref


def iter_rows() -> Iterator[list[object]]:
    """Yield each method's step count and CPU time. A ranking orders all features."""
    wine = nrsref.load("wine")
    for method in nrsref.METHODS:
        max_features = wine.n_features if is_ranking(method) else None
        start = time.process_time()
        result = nrsref.select(wine, method, engine="reference", max_features=max_features)
        yield [method, len(result.steps), time.process_time() - start]


def main() -> None:
    print_table(["Method", "Steps", "CPU seconds"], iter_rows())


if __name__ == "__main__":
    main()
