"""Time the reconstructions, `fuzzy-rough` and k-nearest granules, on one thread.

The tables are, with their targets:

1. The peak resident memory of `nrsref select` on k-nearest granules of 20,000 rows: under 1 GiB.
2. Each measure's time for the first rounds of `hangi`'s search, divided by `hangi`'s: at most 1.5.
3. The same ratio for each method's own search, against as many rounds of `hangi`. Early rounds
   have the largest granules, so searches of different lengths are not comparable per round.
4. The speedup of `fuzzy-rough` over `FRFS` of fuzzy-rough-learn, which must be importable: at
   least 10.
5. The speedup of k-nearest granules over a loop of scikit-learn's `NearestNeighbors`: at least 3.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from frlearn.feature_preprocessors import FRFS
from measuring import (
    NRSREF_EXECUTABLE,
    RADIUS,
    Workload,
    count_rounds,
    generate_table,
    list_round_winners,
    measure_median_seconds,
    measure_process,
    parse_arguments,
    print_table,
    run_single_threaded,
)
from sklearn.neighbors import NearestNeighbors

import nrsref
from nrsref.api import prepare
from nrsref.evaluation.splits import subsample_stratified
from nrsref.progress import ignore_progress

METHOD_NAMES = (
    "majority",
    "joint-entropy",
    "decision-entropy",
    "johnson",
    "fnrs-vp",
    "fuzzy-conditional-entropy",
)
NEIGHBOR_COUNT = 5
MAX_STEP_COUNT = 12
# On a table of more rows, such as Spambase, whole searches would take minutes.
MAX_SHORT_TABLE_ROWS = 1_000
MAX_TALL_STEP_COUNT = 3
MAX_FRFS_STEP_COUNT = 5
# A step of the scikit-learn loop takes seconds on Leukemia and Spambase.
MAX_KNN_STEP_COUNT = 2
# FRFS holds several float64 arrays with an element for each pair and feature.
MAX_FRFS_ELEMENTS = 40_000_000
TALL_SHAPE = (20_000, 8)
BUDGET_SECONDS = 0.7


def measure_workloads(*workloads: Workload) -> list[float]:
    """Return the median single-threaded time of each of `workloads`."""
    single_threaded = (partial(run_single_threaded, workload) for workload in workloads)
    return measure_median_seconds(*single_threaded, budget_seconds=BUDGET_SECONDS)


def measure_knn_memory() -> float:
    """Return the peak resident MiB of a command that selects on k-nearest granules."""
    table = generate_table(TALL_SHAPE)
    options = ["--method=hangi", "--granulation=knn", f"--max-features={MAX_KNN_STEP_COUNT}"]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "tall.csv")
        rows = np.column_stack([table.values, table.labels])
        header = ",".join([*table.names, "class"])
        np.savetxt(path, rows, fmt="%.6g", delimiter=",", header=header, comments="")
        return measure_process(NRSREF_EXECUTABLE, "select", path, *options).peak_mib


def get_step_limit(table: nrsref.DecisionTable) -> int:
    """Return the `max_features` of the searches on `table` that are compared with `hangi`."""
    return MAX_STEP_COUNT if table.n_samples <= MAX_SHORT_TABLE_ROWS else MAX_TALL_STEP_COUNT


def score_rounds(table: nrsref.DecisionTable, method: str, features: list[int]) -> None:
    """Score every candidate of `method` after each proper prefix of `features`."""
    search = prepare(table, method, radius=RADIUS)
    scorer = search.method.measure.fast(search.fast_system)
    for size in range(len(features)):
        candidates = np.setdiff1d(search.features, features[:size])
        scorer.score_candidates(tuple(features[:size]), candidates, ignore_progress)


def measure_same_rounds(table: nrsref.DecisionTable) -> list[float]:
    """Return `hangi`'s milliseconds for a round, then each method's ratio on the same subsets."""
    result = nrsref.select(table, "hangi", radius=RADIUS, max_features=get_step_limit(table))
    features = list_round_winners(result)
    hangi_seconds, *method_seconds = measure_workloads(
        *(partial(score_rounds, table, method, features) for method in ("hangi", *METHOD_NAMES))
    )
    ratios = [seconds / hangi_seconds for seconds in method_seconds]
    return [1e3 * hangi_seconds / len(features), *ratios]


def measure_own_search(table: nrsref.DecisionTable, method: str) -> float:
    """Return the time of a round of `method` over that of `hangi`, in searches of equal length."""
    run_search = partial(nrsref.select, table, radius=RADIUS)
    run_method = partial(run_search, method, max_features=get_step_limit(table))
    round_count = count_rounds(run_method())
    hangi_results = []
    method_seconds, hangi_seconds = measure_workloads(
        run_method, lambda: hangi_results.append(run_search("hangi", max_features=round_count))
    )
    return (method_seconds / round_count) / (hangi_seconds / count_rounds(hangi_results[0]))


def measure_fuzzy_rough(table: nrsref.DecisionTable) -> list[float | str]:
    """Return the rows used, `fuzzy-rough`'s milliseconds and speedup, and whether FRFS agrees.

    Both run on a sample of the rows of `table` if FRFS would exceed `MAX_FRFS_ELEMENTS`.
    """
    table = subsample_stratified(table, int((MAX_FRFS_ELEMENTS / table.n_features) ** 0.5), 0)
    run_nrsref = partial(nrsref.select, table, "fuzzy-rough", max_features=MAX_FRFS_STEP_COUNT)
    selected = run_nrsref().selected
    # With all OWA weight on the minimum, FRFS has our measure, except for the divisor of σ.
    selector = FRFS(n_features=len(selected), owa_weights=lambda length: np.eye(1, length)[0])
    models = []
    nrsref_seconds, frfs_seconds = measure_workloads(
        run_nrsref, lambda: models.append(selector(table.values, table.labels))
    )
    agrees = np.flatnonzero(models[0].selection).tolist() == sorted(selected)
    speedup = frfs_seconds / nrsref_seconds
    return [table.n_samples, 1e3 * nrsref_seconds, speedup, "yes" if agrees else "no"]


def score_with_sklearn(table: nrsref.DecisionTable, features: list[int]) -> None:
    """Compute each candidate's Gini index after each proper prefix of `features`, ignoring ties."""
    values = (table.values - table.values.min(axis=0)) / np.maximum(
        np.ptp(table.values, axis=0), np.finfo(float).tiny
    )
    indicators = np.eye(len(table.class_names))[table.labels]
    for size in range(len(features)):
        for candidate in np.setdiff1d(range(table.n_features), features[:size]):
            X = values[:, [*features[:size], candidate]]
            model = NearestNeighbors(n_neighbors=NEIGHBOR_COUNT + 1).fit(X)
            shares = indicators[model.kneighbors(X, return_distance=False)].mean(axis=1)
            np.mean(1 - np.square(shares).sum(axis=1))


def measure_knn(table: nrsref.DecisionTable) -> list[float]:
    """Return the milliseconds on k-nearest granules, and the speedup for as many rounds."""
    options = {"neighbors": NEIGHBOR_COUNT, "max_features": MAX_KNN_STEP_COUNT}
    run_nrsref = partial(nrsref.select, table, "hangi", granulation="knn", **options)
    run_sklearn = partial(score_with_sklearn, table, list_round_winners(run_nrsref()))
    nrsref_seconds, sklearn_seconds = measure_workloads(run_nrsref, run_sklearn)
    return [1e3 * nrsref_seconds, sklearn_seconds / nrsref_seconds]


def main() -> None:
    paths = parse_arguments(__doc__, ["wdbc", "leukemia", "spambase"]).paths
    # This runs first, because on Linux a child's peak memory is at least that of its parent.
    print_table(["Rows", "Features", "knn, peak MiB"], [[*TALL_SHAPE, measure_knn_memory()]], 0)

    tables = {name: nrsref.load(path) for name, path in paths.items()}
    print_table(
        ["Same rounds", "hangi, ms a round", *METHOD_NAMES],
        ([name, *measure_same_rounds(table)] for name, table in tables.items()),
    )
    print_table(
        ["Own search", *METHOD_NAMES],
        (
            [name, *(measure_own_search(table, method) for method in METHOD_NAMES)]
            for name, table in tables.items()
        ),
    )
    print_table(
        ["Table", "Rows", "fuzzy-rough, ms", "Speedup over FRFS", "Same features"],
        ([name, *measure_fuzzy_rough(table)] for name, table in tables.items()),
    )
    print_table(
        ["Table", "knn, ms", "Speedup over the loop"],
        ([name, *measure_knn(table)] for name, table in tables.items()),
    )


if __name__ == "__main__":
    main()
