"""The baseline `sfs`: sequential forward selection by a classifier's cross-validated accuracy."""

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.scoring import cross_validate_subsets, make_fold_scorers
from nrsref.evaluation.splits import MAX_TUNING_ROWS, subsample_stratified
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import Subset
from nrsref.search import find_best_indices
from nrsref.table import DecisionTable

SEQUENTIAL_NOTE = (
    "sfs is a reconstruction: the bonje paper does not define its SFS. Ours adds the feature with "
    "the best 5-fold accuracy of 3-NN."
)
MAX_SEQUENTIAL_FITS = 1_000_000
_FOLD_COUNT = 5


def select_sequentially(
    table: DecisionTable, size: int, seed: int, on_progress: ProgressCallback
) -> Subset:
    """Return the `size` features of scikit-learn's `SequentialFeatureSelector`, in their order.

    That class is not called, because it gives no order, so that each size would need a run, and it
    would select the one-hot columns of a nominal feature separately.
    """
    fit_count = _FOLD_COUNT * sum(range(table.n_features, table.n_features - size, -1))
    if fit_count > MAX_SEQUENTIAL_FITS:
        raise InputError(
            f"sfs needs {fit_count:,} fits in a fold to select {size:,} of {table.n_features:,} "
            f"features, and the limit is {MAX_SEQUENTIAL_FITS:,}; omit it from the baselines",
            kind=ErrorKind.LIMIT_EXCEEDED,
            parameter="baselines",
        )
    table = subsample_stratified(table, MAX_TUNING_ROWS, seed)
    scorers = make_fold_scorers(table, _FOLD_COUNT, "knn", seed)
    selected: Subset = ()
    for index in range(size):
        candidates = [(*selected, f) for f in range(table.n_features) if f not in selected]
        on_step_progress = scale_progress(on_progress, index, size)
        scores = cross_validate_subsets(scorers, candidates, on_step_progress)
        accuracies = np.array([candidate_scores.accuracy().mean for candidate_scores in scores])
        selected = candidates[find_best_indices(accuracies, "higher")[0]]
    return selected
