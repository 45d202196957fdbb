"""The searches, splits and classifiers that the experiments share."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from nrsref.api import prepare
from nrsref.claims.context import ClaimContext
from nrsref.evaluation.classifiers import fit_single_threaded
from nrsref.evaluation.dependencies import import_sklearn
from nrsref.evaluation.encoding import encode_features
from nrsref.evaluation.splits import TrainTestSplit, make_splits
from nrsref.selection import Result, Search
from nrsref.table import DecisionTable

# The scikit-learn module, class and keyword arguments of each classifier.
_CLASSIFIERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "1-NN": ("neighbors", "KNeighborsClassifier", {"n_neighbors": 1}),
    "3-NN": ("neighbors", "KNeighborsClassifier", {"n_neighbors": 3}),
    "linear SVM": ("svm", "SVC", {"kernel": "linear"}),
    "RBF SVM": ("svm", "SVC", {}),
    "entropy tree": ("tree", "DecisionTreeClassifier", {"criterion": "entropy", "random_state": 0}),
}


def run_search(search: Search, start: Iterable[int] = ()) -> Result:
    """Run `search` to its end, from the features in `start`."""
    return search.make_result(search.run(start))


def run_sweep(
    context: ClaimContext, table: DecisionTable, method: str, option_sets: list[dict[str, Any]]
) -> list[Result]:
    """Run `method` on `table` once with each of `option_sets`, using the fast engine."""
    search = prepare(table, method)
    return [run_search(search.vary(**options)) for options in context.track_progress(option_sets)]


def list_multiples(step: str, first: int, last: int) -> list[float]:
    """Return `first` × `step` to `last` × `step`, each as the float nearest to its exact value.

    >>> list_multiples("0.05", 1, 3)
    [0.05, 0.1, 0.15]
    """
    return [float(multiplier * Fraction(step)) for multiplier in range(first, last + 1)]


def prepend_id_column(table: DecisionTable) -> DecisionTable:
    """Return `table` with its row numbers as the first feature, as in UCI's glass.data."""
    return replace(
        table,
        values=np.column_stack([np.arange(1, table.n_samples + 1), table.values]),
        names=("id", *table.names),
        levels=(None, *table.levels),
        origin=None,
    )


def make_ten_folds(table: DecisionTable, repeat_count: int = 1) -> list[TrainTestSplit]:
    """Return `repeat_count` seeded runs of stratified ten-fold cross-validation on `table`."""
    return make_splits(table, fold_count=10, seed=0, repeat_count=repeat_count)


def compute_accuracy(
    table: DecisionTable,
    features: Iterable[int],
    classifier: str,
    splits: list[TrainTestSplit] | None = None,
    *,
    is_scaled: bool = True,
) -> Fraction:
    """Return the accuracy of `classifier` on `features`, pooled over `splits` (default: ten folds).

    As in the papers, the features are selected and scaled on all rows, so this is optimistic.
    """
    module_name, class_name, options = _CLASSIFIERS[classifier]
    estimator_class = getattr(import_sklearn(module_name), class_name)
    features = list(features)
    y = table.labels
    if not is_scaled:
        X = table.values[:, features]
    elif features:
        X = encode_features(table, features, np.arange(table.n_samples)).matrix
    else:
        # On a constant column, a classifier can learn only the class proportions.
        X = np.zeros((table.n_samples, 1))

    correct_count = 0
    test_count = 0
    for train, test in splits or make_ten_folds(table):
        with fit_single_threaded():
            predictions = estimator_class(**options).fit(X[train], y[train]).predict(X[test])
        correct_count += int((predictions == y[test]).sum())
        test_count += len(test)
    return Fraction(correct_count, test_count)
