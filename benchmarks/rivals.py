"""Time `hangi` against other Python implementations, for the same number of steps.

The `cdist` loop computes the same selection. fuzzy-rough-learn, which must be installed first,
uses another measure, so only its time is comparable.
"""

from functools import partial
from pathlib import Path

from frlearn.feature_preprocessors import FRFS
from measuring import RADIUS, measure_median_seconds, parse_arguments, print_table
from yardstick import prepare_cdist_baseline

import nrsref

HEADERS = ["Table", "nrsref, ms", "Speedup over cdist", "Speedup over fuzzy-rough-learn"]


def measure_table(path: Path) -> list[float]:
    """Return nrsref's milliseconds on the table at `path`, then its speedup over each baseline."""
    table = nrsref.load(path)
    run_nrsref = partial(nrsref.select, table, "hangi", radius=RADIUS)
    expected = list(run_nrsref().selected)
    run_cdist = prepare_cdist_baseline(table, RADIUS, len(expected))
    actual = run_cdist()
    if actual != expected:
        raise SystemExit(f"{path.stem}: nrsref selects {expected}, and the cdist loop {actual}")
    run_frlearn = partial(FRFS(n_features=len(expected)), table.values, table.labels)
    (nrsref_seconds,) = measure_median_seconds(run_nrsref)
    baseline_seconds = measure_median_seconds(run_cdist, run_frlearn)
    return [1e3 * nrsref_seconds, *(seconds / nrsref_seconds for seconds in baseline_seconds)]


def main() -> None:
    arguments = parse_arguments(__doc__, ["wdbc", "colon", "leukemia"])
    print_table(HEADERS, ([name, *measure_table(path)] for name, path in arguments.paths.items()))


if __name__ == "__main__":
    main()
