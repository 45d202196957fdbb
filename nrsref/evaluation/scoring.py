"""The held-out metrics of classifiers on feature subsets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.domains import ChoiceDomain
from nrsref.evaluation.classifiers import LabeledClassifiers, fit_single_threaded
from nrsref.evaluation.prediction import FoldPredictor
from nrsref.evaluation.splits import TrainTestSplit, make_splits
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import Subset
from nrsref.scores import is_greater
from nrsref.table import DecisionTable

ACCURACY_TITLES = {"accuracy": "accuracy", "balanced": "balanced accuracy"}
"""The kinds of accuracy, by the name that `by` and `rank_by` take."""

METRIC_TITLES = {**ACCURACY_TITLES, "f1": "macro F1", "auc": "AUC"}
"""The metrics, by the name that `ClassifierScores.get_metric` takes."""

METRIC_COLUMNS = {metric: metric for metric in METRIC_TITLES} | {"balanced": "balanced_accuracy"}
"""The name of each metric's column in a frame."""

_METRIC_DOMAIN = ChoiceDomain(tuple(METRIC_TITLES))
# From this share of the majority class, one lucky prediction of a rare class can decide a choice.
_IMBALANCED_SHARE = 0.9


class FoldCounts(NamedTuple):
    """One fold's held-out samples, and each classifier's predictions, counted by class.

    A cell of version 1 has neither `predicted_counts` nor `aucs`, and tuning omits `aucs` unless it
    needs them. An AUC is None if the held-out rows have only one class.
    """

    test_counts: Sequence[int]
    correct_counts: Mapping[str, Sequence[int]]
    predicted_counts: Mapping[str, Sequence[int]] | None = None
    aucs: Mapping[str, float | None] | None = None

    def compute_accuracy(self, classifier: str) -> float:
        """Return the fraction of the held-out samples that `classifier` predicts correctly."""
        return sum(self.correct_counts[classifier]) / sum(self.test_counts)

    def compute_metric(self, metric: str, classifier: str) -> float | None:
        """Return `metric` of `classifier` in this fold, or None if it is unknown."""
        if metric == "auc":
            return self.aucs[classifier] if self.aucs else None
        if metric == "accuracy":
            return self.compute_accuracy(classifier)
        correct_counts = np.array(self.correct_counts[classifier])
        denominators = np.array(self.test_counts, dtype=float)
        if metric == "f1":
            if not self.predicted_counts:
                return None
            denominators = (denominators + self.predicted_counts[classifier]) / 2
        is_present = denominators > 0
        return float(np.mean(correct_counts[is_present] / denominators[is_present]))


class MeanStd(NamedTuple):
    """A mean over the folds, and the sample standard deviation between them."""

    mean: float
    std: float

    @classmethod
    def from_values(cls, values: Sequence[float]) -> MeanStd:
        """Summarize `values`. The deviation of a single value is 0."""
        return cls(fmean(values), stdev(values) if len(values) > 1 else 0.0)


@dataclass(frozen=True)
class ClassifierScores:
    """The held-out predictions of every classifier in every fold.

    Attributes
    ----------
    fold_counts : tuple of FoldCounts
        For each fold, the held-out samples and the predictions of each class, and the AUCs.
    """

    fold_counts: tuple[FoldCounts, ...]

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The labels of the classifiers."""
        return tuple(self.fold_counts[0].correct_counts)

    def accuracy(self, classifier: str | None = None) -> MeanStd:
        """Return the accuracy, from 0 to 1.

        Parameters
        ----------
        classifier : str, optional
            A classifier's label. The default is the mean of all classifiers.

        Returns
        -------
        MeanStd
            The `mean` over the folds, and the `std` between them.
        """
        return MeanStd.from_values(self._compute_fold_accuracies(classifier))

    def balanced_accuracy(self, classifier: str | None = None) -> MeanStd:
        """Return the mean recall of the classes. A class that some folds lack has full weight.

        Parameters
        ----------
        classifier : str, optional
            A classifier's label. The default is the mean of all classifiers.

        Returns
        -------
        MeanStd
            The `mean` over the classes, and the `std` between the folds.
        """
        correct_counts, test_counts = self._stack_counts(classifier)
        recalls = correct_counts / np.where(test_counts > 0, test_counts, np.nan)
        class_recalls = np.nanmean(recalls, axis=0)
        fold_recalls = np.nanmean(recalls, axis=1)
        return MeanStd(float(class_recalls.mean()), MeanStd.from_values(fold_recalls.tolist()).std)

    def get_accuracy(self, kind: str, classifier: str | None = None) -> MeanStd:
        """Return the plain or the balanced accuracy.

        Parameters
        ----------
        kind : {"accuracy", "balanced"}
            The kind of accuracy.
        classifier : str, optional
            A classifier's label. The default is the mean of all classifiers.

        Returns
        -------
        MeanStd
        """
        if kind == "balanced":
            return self.balanced_accuracy(classifier)
        return self.accuracy(classifier)

    def get_metric(self, metric: str, classifier: str | None = None) -> MeanStd | None:
        """Return any metric, from 0 to 1.

        Parameters
        ----------
        metric : {"accuracy", "balanced", "f1", "auc"}
            Accuracy, balanced accuracy, macro F1, or the mean one-against-rest area under the ROC
            curve. The last two are computed in each fold, over the classes that occur there.
        classifier : str, optional
            A classifier's label. The default is the mean of all classifiers.

        Returns
        -------
        MeanStd or None
            None if no fold has a value.
        """
        if metric in ACCURACY_TITLES:
            return self.get_accuracy(metric, classifier)
        values = [value for value in self.list_fold_values(metric, classifier) if value is not None]
        return MeanStd.from_values(values) if values else None

    def list_fold_values(self, metric: str, classifier: str | None = None) -> list[float | None]:
        """List a metric's value in each fold.

        Parameters
        ----------
        metric, classifier
            As for `get_metric`.

        Returns
        -------
        list of (float or None)
            None where the metric was not recorded, and for the AUC of a fold with one class.
        """
        metric = _METRIC_DOMAIN.validate("metric", metric)
        labels = self.classifiers if classifier is None else (classifier,)
        fold_values = []
        for fold in self.fold_counts:
            values = [fold.compute_metric(metric, label) for label in labels]
            known_values = [value for value in values if value is not None]
            fold_values.append(fmean(known_values) if known_values else None)
        return fold_values

    def to_dict(self) -> dict[str, Any]:
        """Return the accuracies as plain data: their mean, then those of each classifier."""
        by_classifier = {label: self._serialize_accuracies(label) for label in self.classifiers}
        return {**self._serialize_accuracies(None), "classifiers": by_classifier}

    def _serialize_accuracies(self, classifier: str | None) -> dict[str, Any]:
        accuracy = self.accuracy(classifier)
        balanced_accuracy = self.balanced_accuracy(classifier)
        return {
            "accuracy": accuracy.mean,
            "accuracy_std": accuracy.std,
            "balanced_accuracy": balanced_accuracy.mean,
            "balanced_accuracy_std": balanced_accuracy.std,
            "fold_accuracies": self._compute_fold_accuracies(classifier),
        }

    def _compute_fold_accuracies(self, classifier: str | None) -> list[float]:
        correct_counts, test_counts = self._stack_counts(classifier)
        return list(map(float, correct_counts.sum(axis=1) / test_counts.sum(axis=1)))

    def _stack_counts(self, classifier: str | None) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Return the correct and the held-out counts, each of shape (fold_count, class_count)."""
        labels = self.classifiers if classifier is None else (classifier,)
        correct_counts = np.array(
            [[fold.correct_counts[label] for label in labels] for fold in self.fold_counts]
        )
        test_counts = np.array([fold.test_counts for fold in self.fold_counts])
        return correct_counts.mean(axis=1), test_counts


def tabulate_metrics(scores: ClassifierScores, classifier: str | None = None) -> dict[str, float]:
    """Return the mean and the deviation of each metric that `scores` has, by column name."""
    columns: dict[str, float] = {}
    for metric, column in METRIC_COLUMNS.items():
        if value := scores.get_metric(metric, classifier):
            columns |= {column: value.mean, f"{column}_std": value.std}
    return columns


def beats_majority(scores: ClassifierScores, kind: str) -> bool:
    """Return whether the accuracy of `kind` exceeds that of always predicting the largest class.

    If that class has 90% of the rows or more, the excess must be two standard errors.
    """
    test_counts = np.array([fold.test_counts for fold in scores.fold_counts])
    class_sizes = test_counts.sum(axis=0)
    if kind == "balanced":
        threshold = 1 / int(np.count_nonzero(class_sizes))
    else:
        threshold = float(np.mean(test_counts[:, class_sizes.argmax()] / test_counts.sum(axis=1)))
        if threshold >= _IMBALANCED_SHARE:
            threshold += 2 * math.sqrt(threshold * (1 - threshold) / class_sizes.sum())
    accuracy = scores.get_accuracy(kind).mean
    return accuracy == 1 or is_greater(accuracy, threshold)


def compute_threshold_free_score(scores: ClassifierScores) -> float:
    """Return the mean AUC, or the balanced accuracy if no fold has an AUC."""
    return (scores.get_metric("auc") or scores.balanced_accuracy()).mean


class FoldScorer:
    """Fits `classifiers` on `split.train` and tests them on `split.test`.

    Subsets that have the same features share one fit, also between calls.
    """

    def __init__(
        self,
        table: DecisionTable,
        split: TrainTestSplit,
        classifiers: LabeledClassifiers,
        seed: int,
        *,
        with_auc: bool = False,
    ) -> None:
        self._predictor = FoldPredictor(table, split, seed)
        self._y_test = table.labels[split.test]
        self._class_count = len(table.class_names)
        self._classifiers = classifiers
        self._with_auc = with_auc
        self._counts_by_subset: dict[frozenset[int], FoldCounts] = {}

    def get_known_counts(self, subset: Subset) -> FoldCounts | None:
        """Return the counts of `subset` if it has been scored."""
        return self._counts_by_subset.get(frozenset(subset))

    def score_subsets(
        self, subsets: Sequence[Subset], on_progress: ProgressCallback
    ) -> list[FoldCounts]:
        """Return the counts of each of `subsets`."""
        feature_sets = list(map(frozenset, subsets))
        new_sets = [key for key in dict.fromkeys(feature_sets) if key not in self._counts_by_subset]
        self._predictor.prepare_features(frozenset().union(*new_sets))
        is_builtin = all(isinstance(classifier, str) for classifier in self._classifiers.values())
        with fit_single_threaded(skips_validation=is_builtin):
            for index, features in enumerate(new_sets):
                on_progress(index / len(new_sets))
                self._counts_by_subset[features] = self._count_predictions(features)
        return [self._counts_by_subset[features] for features in feature_sets]

    def _count_predictions(self, features: frozenset[int]) -> FoldCounts:
        y_test = self._y_test
        correct_counts = {}
        predicted_counts = {}
        aucs = {}
        for label, classifier in self._classifiers.items():
            y_predicted, class_scores = self._predictor.predict_classes(
                classifier, features, self._with_auc
            )
            correct_counts[label] = self._count_by_class(y_test[y_predicted == y_test])
            predicted_counts[label] = self._count_by_class(y_predicted)
            if class_scores is not None:
                aucs[label] = _compute_auc(y_test, class_scores)
        test_counts = self._count_by_class(y_test)
        return FoldCounts(test_counts, correct_counts, predicted_counts, aucs or None)

    def _count_by_class(self, labels: NDArray[np.intp]) -> list[int]:
        return list(np.bincount(labels, minlength=self._class_count).tolist())


def score_subsets(
    table: DecisionTable,
    split: TrainTestSplit,
    subsets: Sequence[Subset],
    classifiers: LabeledClassifiers,
    seed: int,
    on_progress: ProgressCallback,
    *,
    with_auc: bool = False,
) -> list[FoldCounts]:
    """Return the counts of a new `FoldScorer` for each of `subsets`."""
    scorer = FoldScorer(table, split, classifiers, seed, with_auc=with_auc)
    return scorer.score_subsets(subsets, on_progress)


def make_fold_scorers(
    table: DecisionTable, fold_count: int, classifier: str, seed: int, *, with_auc: bool = False
) -> list[FoldScorer]:
    """Split `table`, and return a scorer with the built-in `classifier` for each fold."""
    return [
        FoldScorer(table, split, {classifier: classifier}, seed, with_auc=with_auc)
        for split in make_splits(table, fold_count, seed)
    ]


def cross_validate_subsets(
    scorers: Sequence[FoldScorer], subsets: Sequence[Subset], on_progress: ProgressCallback
) -> list[ClassifierScores]:
    """Return the scores over the folds of `scorers`, for each of `subsets`."""
    counts_by_fold = [
        scorer.score_subsets(subsets, scale_progress(on_progress, index, len(scorers)))
        for index, scorer in enumerate(scorers)
    ]
    return list(map(ClassifierScores, zip(*counts_by_fold, strict=True)))


def _compute_auc(labels: NDArray[np.intp], class_scores: NDArray[np.float64]) -> float | None:
    """Return the mean one-against-rest AUC of the classes in `labels`. None if there is only one.

    This is the Mann-Whitney statistic. `roc_auc_score` takes longer than most fits on small tables.
    """
    from scipy.stats import rankdata

    classes, positive_counts = np.unique(labels, return_counts=True)
    if len(classes) == 1:
        return None
    ranks = rankdata(class_scores[:, classes], axis=0)
    rank_sums = (ranks * (labels[:, None] == classes)).sum(axis=0)
    ordered_pair_counts = rank_sums - positive_counts * (positive_counts + 1) / 2
    return float(np.mean(ordered_pair_counts / positive_counts / (len(labels) - positive_counts)))
