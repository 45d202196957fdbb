"""The predictions of classifiers for the held-out rows of one split."""

from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.evaluation.classifiers import NEIGHBORHOOD_CLASSIFIER, make_classifier
from nrsref.evaluation.encoding import encode_features
from nrsref.evaluation.neighborhood_vote import NeighborhoodVote
from nrsref.evaluation.splits import TrainTestSplit
from nrsref.table import DecisionTable


class FoldPrediction(NamedTuple):
    """The predicted `labels`, and if requested `class_scores` of shape (row_count, class_count)."""

    labels: NDArray[np.intp]
    class_scores: NDArray[np.float64] | None


class FoldPredictor:
    """Fits classifiers on `split.train` with subsets of the features of `table`."""

    def __init__(self, table: DecisionTable, split: TrainTestSplit, seed: int) -> None:
        self._table = table
        self._split = split
        self._seed = seed
        self._X_train = np.empty((len(split.train), 0))
        self._X_test = np.empty((len(split.test), 0))
        self._feature_indices: NDArray[np.intp] = np.empty(0, dtype=np.intp)
        self._encoded_features: set[int] = set()
        # A training fold can lack a class.
        self._y_train = table.labels[split.train]
        self._classes = np.unique(self._y_train)

    def prepare_features(self, features: Set[int]) -> None:
        """Encode `features`, if any of them is new. One call for many subsets is the fastest."""
        if features <= self._encoded_features:
            return
        self._encoded_features.update(features)
        matrix, self._feature_indices = encode_features(
            self._table, self._encoded_features, self._split.train
        )
        self._X_train = matrix[self._split.train]
        self._X_test = matrix[self._split.test]

    def predict_classes(
        self, classifier: Any, subset: Set[int], with_scores: bool
    ) -> FoldPrediction:
        """Predict from `subset`. With no feature or only one class, predict the majority."""
        scores = None
        if not subset or len(self._classes) == 1:
            labels = np.full(len(self._X_test), np.bincount(self._y_train).argmax())
        elif classifier == NEIGHBORHOOD_CLASSIFIER:
            scores = self._compute_vote_shares(sorted(subset))
            labels = self._classes[scores.argmax(axis=1)]
        else:
            self.prepare_features(subset)
            is_selected = np.zeros(self._table.n_features, dtype=bool)
            is_selected[list(subset)] = True
            column_mask = is_selected[self._feature_indices]
            X_test = self._X_test[:, column_mask]
            estimator = make_classifier(classifier, len(self._y_train), self._seed)
            # Naive Bayes divides by the variance, which is 0 if every column is constant.
            with np.errstate(divide="ignore", invalid="ignore"):
                estimator = estimator.fit(self._X_train[:, column_mask], self._y_train)
                labels = np.ravel(estimator.predict(X_test)).astype(np.intp)
                if with_scores:
                    scores = self._compute_estimator_scores(estimator, X_test)
        if not with_scores:
            return FoldPrediction(labels, None)

        class_scores = np.zeros((len(labels), len(self._table.class_names)))
        class_scores[:, self._classes] = (
            labels[:, None] == self._classes if scores is None else np.nan_to_num(scores)
        )
        return FoldPrediction(labels, class_scores)

    def _compute_vote_shares(self, features: list[int]) -> NDArray[np.float64]:
        values = self._table.values[:, features]
        is_nominal = self._table.is_nominal[features]
        vote = NeighborhoodVote(values[self._split.train], self._y_train, is_nominal)
        counts = vote.count_votes(values[self._split.test])[:, self._classes]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _compute_estimator_scores(
        self, estimator: Any, X_test: NDArray[np.float64]
    ) -> NDArray[np.float64] | None:
        """Return a score for each row and training class, or None if `estimator` gives none."""
        for method_name in ("predict_proba", "decision_function"):
            if hasattr(estimator, method_name):
                scores = np.asarray(getattr(estimator, method_name)(X_test), dtype=float)
                if scores.ndim == 1:
                    scores = np.column_stack([-scores, scores])
                return scores if scores.shape[1] == len(self._classes) else None
        return None
