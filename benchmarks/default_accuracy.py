"""Measure the default method's held-out accuracy, subset size and resistance to noise features.

Each table is cut to 700 rows. Every selector runs inside each of five training folds, and the
baselines keep as many features as the default method did in that fold.
"""

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from measuring import parse_arguments, print_table
from scipy import stats

import nrsref
from nrsref.evaluation import compare
from nrsref.evaluation.splits import subsample_stratified
from nrsref.methods import DEFAULT_METHOD
from nrsref.statistics import friedman, mean_ranks, nemenyi, ranks

TABLES = (
    *("iris", "wine", "wdbc", "wpbc", "ionosphere", "glass", "pima", "segmentation_full", "sonar"),
    *("vehicle", "credit", "anneal", "voting", "parkinsons", "spambase", "letter", "shuttle"),
    *("madelon", "colon", "srbct", "dlbcl", "leukemia"),
)
METHODS = (DEFAULT_METHOD, "hangi")
RANKERS = ("anova", "mutual-info", "mrmr", "relieff", "forest", "rfe")
MAX_ROWS = 700
NOISE_FEATURE_COUNT = 20
NOISE_TRIAL_COUNT = 5
SEED = 1


class TableMeasurements(NamedTuple):
    """One table's results. The mappings are keyed by selector."""

    feature_count: int
    accuracies: dict[str, float]
    sizes: dict[str, float]
    noise_rates: dict[str, float]


def add_noise_features(table: nrsref.DecisionTable, seed: int) -> nrsref.DecisionTable:
    """Return `table` with Gaussian features appended that are independent of the class."""
    noise = np.random.default_rng(seed).normal(size=(table.n_samples, NOISE_FEATURE_COUNT))
    return replace(
        table,
        values=np.hstack([table.values, noise]),
        names=(*table.names, *(f"noise{index}" for index in range(NOISE_FEATURE_COUNT))),
        levels=(*table.levels, *[None] * NOISE_FEATURE_COUNT),
        origin=None,
    )


def measure_noise_rate(table: nrsref.DecisionTable, method: str) -> float:
    """Return the fraction of trials in which `method` selects a noise feature."""
    selections = (
        nrsref.select(add_noise_features(table, 100 + trial), method).selected
        for trial in range(NOISE_TRIAL_COUNT)
    )
    return fmean(max(selected, default=0) >= table.n_features for selected in selections)


def measure_table(path: Path) -> TableMeasurements:
    """Cross-validate every selector on the table at `path`."""
    table = subsample_stratified(nrsref.load(path), MAX_ROWS, SEED)
    comparison = compare({"table": table}, METHODS, baselines=["all", *RANKERS], folds=5, seed=SEED)
    if comparison.failure_notes:
        raise SystemExit("\n".join(comparison.failure_notes))
    report = comparison.to_dict()["tables"]["table"]
    results = report["results"] | report["at_equal_sizes"][DEFAULT_METHOD]
    return TableMeasurements(
        table.n_features,
        {name: 100 * result["accuracy"] for name, result in results.items()},
        {method: results[method]["size"] for method in METHODS},
        {method: measure_noise_rate(table, method) for method in METHODS},
    )


def print_summary(tables: list[TableMeasurements]) -> None:
    """Print each selector's means, its paired difference from the default method, and its rank."""
    ranked_names = [DEFAULT_METHOD, *RANKERS]
    table_ranks = ranks([[table.accuracies[name] for name in ranked_names] for table in tables])
    rank_by_name = dict(zip(ranked_names, mean_ranks(table_ranks), strict=True))
    rows = []
    for name in (*METHODS, "all", *RANKERS):
        accuracies = [table.accuracies[name] for table in tables]
        differences = np.subtract(accuracies, [t.accuracies[DEFAULT_METHOD] for t in tables])
        margin = stats.t.ppf(0.975, len(tables) - 1) * stats.sem(differences)
        row = [name, fmean(accuracies), f"{differences.mean():+.1f} ± {margin:.1f}"]
        row.append(rank_by_name.get(name, ""))
        if name in METHODS:
            row.append(100 * fmean(table.sizes[name] / table.feature_count for table in tables))
            row.append(100 * fmean(table.noise_rates[name] for table in tables))
        else:
            row += ["", ""]
        rows.append(row)
    print_table(["Selector", "Accuracy", "Difference", "Mean rank", "Kept, %", "Noise, %"], rows)
    distance = nemenyi(len(ranked_names), len(tables)).critical_distance
    print(f"Friedman p = {friedman(table_ranks).p_value:.2g}; critical difference {distance:.2f}")


def main() -> None:
    arguments = parse_arguments(__doc__, TABLES)
    tables = {name: measure_table(path) for name, path in arguments.paths.items()}
    selectors = (*METHODS, "all", *RANKERS)
    rows = (
        [
            name,
            *(f"{table.accuracies[selector]:.1f}" for selector in selectors),
            f"{table.sizes[DEFAULT_METHOD]:.1f} / {table.feature_count}",
            f"{100 * table.noise_rates[DEFAULT_METHOD]:.0f}",
        ]
        for name, table in tables.items()
    )
    print_table(["Table", *selectors, "Kept", "Noise, %"], rows)
    print_summary(list(tables.values()))


if __name__ == "__main__":
    main()
