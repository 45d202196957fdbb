"""Feature scores from other libraries, for the baselines of a comparison."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.classifiers import clone_with_seed
from nrsref.evaluation.dependencies import import_sklearn
from nrsref.evaluation.encoding import (
    EncodedFeatures,
    encode_features,
    fill_missing_codes,
    scale_and_impute,
)
from nrsref.evaluation.sequential import SEQUENTIAL_NOTE, select_sequentially
from nrsref.methods.relieff import compute_relieff_weights
from nrsref.progress import ProgressCallback
from nrsref.table import DecisionTable


class RankingRequest(NamedTuple):
    """The `seed` of a ranking, and how many of its best features must be in order."""

    seed: int
    min_length: int
    on_progress: ProgressCallback


FeatureRanker = Callable[[DecisionTable, RankingRequest], NDArray[np.float64]]
"""Returns a score for each feature of a table. Higher is better."""

# Above this many columns, recursive elimination removes 1% of them in each step and not one.
_MAX_COLUMNS_FOR_SINGLE_STEPS = 100
# The attributes in which a fitted estimator ranks columns, with the sign that makes higher better.
_RANKING_ATTRIBUTE_SIGNS = {"ranking_": -1, "feature_importances_": 1, "scores_": 1}


def encode_table(table: DecisionTable) -> EncodedFeatures:
    """Encode every feature of `table`, all of whose rows are training rows."""
    return encode_features(table, range(table.n_features), np.arange(table.n_samples))


def _score_one_hot(
    score_columns: Callable[..., Any], table: DecisionTable, request: RankingRequest
) -> NDArray[np.float64]:
    """Call `score_columns(X, y, seed)`. A nominal feature gets its best one-hot column's score."""
    matrix, feature_indices = encode_table(table)
    column_scores = np.asarray(score_columns(matrix, table.labels, request.seed), dtype=float)
    feature_scores = np.full(table.n_features, -np.inf)
    np.fmax.at(feature_scores, feature_indices, column_scores)
    return feature_scores


def _score_category_codes(
    score_columns: Callable[..., Any], table: DecisionTable, request: RankingRequest
) -> NDArray[np.float64]:
    """Call `score_columns(X, y, is_nominal, seed)` with one column for each varying feature."""
    scaled = scale_and_impute(table.values, np.arange(table.n_samples))
    matrix = np.where(table.is_nominal, fill_missing_codes(table.values), scaled)
    is_varying = np.ptp(matrix, axis=0) > 0
    feature_scores = np.full(table.n_features, -np.inf)
    if is_varying.any():
        feature_scores[is_varying] = score_columns(
            matrix[:, is_varying], table.labels, table.is_nominal[is_varying], request.seed
        )
    return feature_scores


def _score_sequentially(table: DecisionTable, request: RankingRequest) -> NDArray[np.float64]:
    """Score each feature by how early sequential forward selection takes it."""
    selected = select_sequentially(table, request.min_length, request.seed, request.on_progress)
    feature_scores = np.full(table.n_features, -np.inf)
    feature_scores[list(selected)] = -np.arange(len(selected))
    return feature_scores


def _compute_anova(X: NDArray[np.float64], y: NDArray[np.intp], seed: int) -> Any:
    statistics, _ = import_sklearn("feature_selection").f_classif(X, y)
    return statistics


def _compute_chi2(X: NDArray[np.float64], y: NDArray[np.intp], seed: int) -> Any:
    statistics, _ = import_sklearn("feature_selection").chi2(X, y)
    return statistics


def _compute_mutual_information(
    X: NDArray[np.float64], y: NDArray[np.intp], is_nominal: NDArray[np.bool_], seed: int
) -> Any:
    return import_sklearn("feature_selection").mutual_info_classif(
        X, y, discrete_features=is_nominal, random_state=seed
    )


def _compute_relieff(
    X: NDArray[np.float64], y: NDArray[np.intp], is_nominal: NDArray[np.bool_], seed: int
) -> Any:
    return compute_relieff_weights(X, y, is_nominal, "baselines")


def _compute_elimination_order(X: NDArray[np.float64], y: NDArray[np.intp], seed: int) -> Any:
    column_count = X.shape[1]
    if column_count == 1:
        return [0]
    svm = import_sklearn("svm").LinearSVC(random_state=seed)
    step = 1 if column_count <= _MAX_COLUMNS_FOR_SINGLE_STEPS else 0.01
    eliminator = import_sklearn("feature_selection").RFE(svm, n_features_to_select=1, step=step)
    # Columns eliminated in one step share a rank. Their weights in the first fit, scaled to
    # [0, 1), break the tie.
    weights = (svm.fit(X, y).coef_ ** 2).sum(axis=0)
    return weights / (1 + weights.max()) - eliminator.fit(X, y).ranking_


def _compute_forest_importances(X: NDArray[np.float64], y: NDArray[np.intp], seed: int) -> Any:
    forest = import_sklearn("ensemble").RandomForestClassifier(random_state=seed)
    return forest.fit(X, y).feature_importances_


def _compute_estimator_scores(
    estimator: Any, X: NDArray[np.float64], y: NDArray[np.intp], seed: int
) -> Any:
    fitted = clone_with_seed(estimator, seed).fit(X, y)
    for attribute, sign in _RANKING_ATTRIBUTE_SIGNS.items():
        if hasattr(fitted, attribute):
            return sign * np.asarray(getattr(fitted, attribute))
    raise InputError(
        f"{type(fitted).__name__} does not rank features (it has no ranking_, "
        "feature_importances_ or scores_); pass it in methods, where it chooses its own size",
        kind=ErrorKind.USER_CODE,
        parameter="baselines",
    )


RANKERS: dict[str, FeatureRanker] = {
    "anova": partial(_score_one_hot, _compute_anova),
    "chi2": partial(_score_one_hot, _compute_chi2),
    "mutual-info": partial(_score_category_codes, _compute_mutual_information),
    "relieff": partial(_score_category_codes, _compute_relieff),
    "rfe": partial(_score_one_hot, _compute_elimination_order),
    "forest": partial(_score_one_hot, _compute_forest_importances),
    "sfs": _score_sequentially,
}

RANKER_NOTES = {"sfs": SEQUENTIAL_NOTE}
"""What a report must say about a key of `RANKERS`."""


def make_estimator_ranker(estimator: Any) -> FeatureRanker:
    """Return a ranker that fits a clone of the scikit-learn `estimator` and reads its scores."""
    return partial(_score_one_hot, partial(_compute_estimator_scores, estimator))
