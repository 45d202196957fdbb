"""The choice of a ranking's prefix by a classifier (nsuncmi Algorithm 1, line 24)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import import_extra
from nrsref.evaluation.scoring import (
    FoldScorer,
    beats_majority,
    compute_threshold_free_score,
    cross_validate_subsets,
    make_fold_scorers,
)
from nrsref.evaluation.splits import MAX_TUNING_ROWS, describe_groups, subsample_stratified
from nrsref.messages import Message, format_option
from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity, ignore_progress
from nrsref.scorer import Subset
from nrsref.search import find_best_indices
from nrsref.selection import Result
from nrsref.table import DecisionTable

_FOLD_COUNT = 5
_SEED = 0
_SVM = "svm"
_ACTIVITY = "choosing the prefix"
# A longer prefix must gain this much AUC. Noise features gain less.
_AUC_TOLERANCE = 0.005
_AUC_NOTE = (
    "No prefix of the ranking is clearly more accurate than predicting the majority class, so the "
    "AUC of naive Bayes chose the prefix."
)


def require_classifier() -> None:
    """Raise `MissingExtraError` without scikit-learn, so that a ranking fails before it starts."""
    alternative = Message(t"or set the number of features with {format_option('max_features')}")
    import_extra("sklearn", "sklearn", "Choosing the prefix of a ranking", alternative)


def select_best_prefix(result: Result, progress: ActivityCallback | None = None) -> Result:
    """Truncate the ranking in `result` to the shortest prefix with the best SVM accuracy.

    If the majority class alone is as accurate, the AUC decides. The ranking was computed on all
    rows, so `prefix_accuracies` overestimate held-out accuracy.
    """
    require_classifier()
    if not result.selected:
        return result
    selector = PrefixSelector(result.table)
    accuracies = selector.compute_accuracies(_list_prefixes(result.selected, 1), progress)
    choice = selector.choose_prefix(result.selected, len(result.included), progress)
    notes = describe_groups(result.table) + [_AUC_NOTE] * choice.is_by_auc
    return replace(
        result,
        selected=choice.prefix,
        prefix_accuracies=accuracies,
        extra_notes=(*result.extra_notes, *notes),
    )


class PrefixChoice(NamedTuple):
    """The chosen `prefix`, and whether the AUC chose it."""

    prefix: Subset
    is_by_auc: bool


class PrefixSelector:
    """Chooses prefixes of rankings of `table`. All rankings share the folds and the fits."""

    def __init__(self, table: DecisionTable) -> None:
        self._table = table
        self._latest_accuracies: dict[int, float] = {}

    def compute_accuracies(
        self, prefixes: Sequence[Subset], progress: ActivityCallback | None
    ) -> tuple[float, ...]:
        """Return the cross-validated accuracy of every one of `prefixes`."""
        on_progress = bind_activity(progress, _ACTIVITY)
        scores = cross_validate_subsets(self._svm_scorers, prefixes, on_progress)
        return tuple(prefix_scores.accuracy().mean for prefix_scores in scores)

    def is_error_free(self, prefix: Subset) -> bool:
        """Return whether `prefix` has the accuracy 1, so that no longer prefix can be chosen."""
        return all(self._score_fold(prefix, index) == 1 for index in self._list_folds_by_errors())

    def choose_prefix(
        self, ranking: Subset, min_size: int, progress: ActivityCallback | None
    ) -> PrefixChoice:
        """Choose among the prefixes of the non-empty `ranking` with `min_size` or more features."""
        prefixes = _list_prefixes(ranking, max(min_size, 1))
        prefix = prefixes[self._find_best_index(prefixes, bind_activity(progress, _ACTIVITY))]
        [scores] = cross_validate_subsets(self._svm_scorers, [prefix], ignore_progress)
        if len(prefixes) > 1 and not beats_majority(scores, "accuracy"):
            return PrefixChoice(self._select_by_auc(prefixes, progress), is_by_auc=True)
        return PrefixChoice(prefix, is_by_auc=False)

    def _find_best_index(self, prefixes: Sequence[Subset], on_progress: ProgressCallback) -> int:
        """Return the index of the first of `prefixes` that ties with the best accuracy.

        This is a best-first branch and bound. A fold that has not been fitted counts as accuracy
        1, so a prefix's mean is an upper bound, and only a prefix that leads is fitted further.
        """
        accuracies = np.array(list(map(self._list_known_accuracies, prefixes)))
        bounds = np.array(list(map(_compute_upper_bound, accuracies)))
        while True:
            is_unknown = np.isnan(accuracies)
            first_index = int(find_best_indices(bounds, "higher")[0])
            # A tie is relative to the maximum, which must therefore be exact too.
            index = first_index if is_unknown[first_index].any() else int(bounds.argmax())
            if not is_unknown[index].any():
                return first_index
            on_progress(1 - float(is_unknown.mean()))
            fold_index = next(i for i in self._list_folds_by_errors() if is_unknown[index, i])
            accuracies[index, fold_index] = self._score_fold(prefixes[index], fold_index)
            bounds[index] = _compute_upper_bound(accuracies[index])

    def _list_known_accuracies(self, prefix: Subset) -> list[float]:
        """List the accuracy of `prefix` in each fold, with NaN where it has not been fitted."""
        fold_counts = [scorer.get_known_counts(prefix) for scorer in self._svm_scorers]
        return [counts.compute_accuracy(_SVM) if counts else np.nan for counts in fold_counts]

    def _score_fold(self, prefix: Subset, fold_index: int) -> float:
        [counts] = self._svm_scorers[fold_index].score_subsets([prefix], ignore_progress)
        accuracy = counts.compute_accuracy(_SVM)
        self._latest_accuracies[fold_index] = accuracy
        return accuracy

    def _list_folds_by_errors(self) -> list[int]:
        """List first the folds that are likely to lower a bound the most."""
        fold_indices = range(len(self._svm_scorers))
        return sorted(fold_indices, key=lambda index: self._latest_accuracies.get(index, 0))

    def _select_by_auc(
        self, prefixes: Sequence[Subset], progress: ActivityCallback | None
    ) -> Subset:
        """Return the shortest of `prefixes` whose AUC is within `_AUC_TOLERANCE` of the best.

        With few rows of a class, an SVM's AUC varies more between samples than between prefixes.
        That of naive Bayes varies less, and its linear cost lets it use every row.
        """
        on_progress = bind_activity(progress, f"{_ACTIVITY} by AUC")
        scores = cross_validate_subsets(self._bayes_scorers, prefixes, on_progress)
        aucs = np.array(list(map(compute_threshold_free_score, scores)))
        return prefixes[int(np.argmax(aucs >= aucs.max() - _AUC_TOLERANCE))]

    @cached_property
    def _svm_scorers(self) -> list[FoldScorer]:
        sample = subsample_stratified(self._table, MAX_TUNING_ROWS, _SEED)
        return make_fold_scorers(sample, _FOLD_COUNT, _SVM, _SEED)

    @cached_property
    def _bayes_scorers(self) -> list[FoldScorer]:
        return make_fold_scorers(self._table, _FOLD_COUNT, "bayes", _SEED, with_auc=True)


def _list_prefixes(ranking: Subset, min_size: int) -> list[Subset]:
    return [ranking[:size] for size in range(min_size, len(ranking) + 1)]


def _compute_upper_bound(accuracies: NDArray[np.float64]) -> float:
    """Return the mean of the folds' `accuracies`, with 1 for each NaN."""
    return fmean(np.fmin(accuracies, 1))
