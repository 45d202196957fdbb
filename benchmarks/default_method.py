"""Time the default method, which chooses its own radius, against one run of `hangi`."""

from functools import partial
from statistics import geometric_mean

from default_accuracy import TABLES
from measuring import measure_median_seconds, parse_arguments, print_table

import nrsref

# Shuttle takes too long to repeat, and large.py times it.
TIMED_TABLES = [name for name in TABLES if name != "shuttle"]


def main() -> None:
    arguments = parse_arguments(__doc__, TIMED_TABLES)
    rows = []
    for name, path in arguments.paths.items():
        table = nrsref.load(path)
        hangi_seconds, default_seconds = measure_median_seconds(
            partial(nrsref.select, table, "hangi"), partial(nrsref.select, table), budget_seconds=1
        )
        rows.append([name, hangi_seconds, default_seconds, default_seconds / hangi_seconds])
    means = [geometric_mean(column) for column in list(zip(*rows, strict=True))[1:]]
    print_table(["Table", "hangi, s", "default, s", "Ratio"], [*rows, ["Geometric mean", *means]])


if __name__ == "__main__":
    main()
