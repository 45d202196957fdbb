"""Candidate evaluation: score every remaining feature and find the best one."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from nrsref.parameters import Parameters
from nrsref.progress import ProgressCallback, ignore_progress, scale_progress
from nrsref.scorer import (
    AbandoningScorer,
    CandidateScores,
    FeatureIndices,
    Scorer,
    Subset,
    SubsetScorer,
)
from nrsref.scores import TOLERANCE, Direction, Score
from nrsref.search.events import DeferredScores, Step, StepAction, remove_feature

EmptyScore = Literal["formula", "zero", "none"]
"""What a search starts from: the measure's value on the empty subset, 0, or no score."""


def find_best_indices(scores: NDArray[Any], better: Direction) -> NDArray[np.intp]:
    """Return the ascending indices of the `scores` that equal the best, as `is_close` defines.

    Parameters
    ----------
    scores : ndarray of shape (candidate_count,)
        Floats or fractions.
    better : {"higher", "lower"}
        The optimization direction.
    """
    values = np.asarray(scores, dtype=float)
    best = values.max() if better == "higher" else values.min()
    magnitudes = np.maximum(np.abs(values), max(1.0, abs(best)))
    return np.flatnonzero(np.abs(values - best) <= TOLERANCE * magnitudes)


def _complete_scores(
    scorer: Scorer, subset: Subset, candidates: FeatureIndices, best_scores: dict[int, float]
) -> list[Score]:
    """Score all `candidates`. Keep `best_scores`, by index, as kernels can round differently."""
    scores, _ = scorer.score_candidates(subset, candidates, ignore_progress)
    scores[list(best_scores)] = list(best_scores.values())
    return cast(list[Score], scores.tolist())


class CandidateEvaluator:
    """A strategy's only access to the table: it scores subsets and candidates.

    Parameters
    ----------
    scorer : Scorer
        The measure, bound to the table.
    features : tuple of int
        "All features": the ascending indices of those that can be selected.
    parameters : Parameters
        The options of the search.
    better : {"higher", "lower"}
        The optimization direction.
    empty_score : {"formula", "zero", "none"}
        The score that the first step improves on.
    start_activity : callable
        Announces a named activity and returns its progress callback.
    sample_count : int
        The number of rows of the table.
    included : tuple of int
        The features that no step or pruning may remove.
    is_monotone : bool
        Whether a strategy may assume that adding a feature never worsens the score.
    caches_steps : bool
        Whether to keep each step, for a caller that repeats a run.

    Attributes
    ----------
    scores_all : bool
        Whether each round scores every candidate at once. By default it may abandon those that
        cannot win, and `Step.scores` then computes their scores on request.
    """

    def __init__(
        self,
        scorer: Scorer,
        features: Subset,
        parameters: Parameters,
        *,
        better: Direction,
        empty_score: EmptyScore,
        start_activity: Callable[[str], ProgressCallback],
        sample_count: int,
        included: Subset = (),
        is_monotone: bool = False,
        caches_steps: bool = False,
    ) -> None:
        self.sample_count = sample_count
        self.features = features
        self.included = included
        self.is_monotone = is_monotone
        self.parameters = parameters
        self.better: Direction = better
        self.scores_all = False
        self._scorer = scorer
        self._abandoning_scorer = scorer if isinstance(scorer, AbandoningScorer) else None
        self._empty_score = empty_score
        self.start_activity = start_activity
        self._feature_indices = np.array(features, dtype=np.intp)
        self._single_feature_scores: NDArray[Any] | None = None
        self._cache: dict[Hashable, Any] | None = {} if caches_steps else None

    @cached_property
    def empty_subset_score(self) -> Score:
        """The measure's value on the empty subset."""
        return self.score_subset(())

    @cached_property
    def full_score(self) -> Score:
        """The score of all features."""
        return self.score_subset(self.features, "scoring all features")

    def score_subset(self, subset: Subset, activity: str = "scoring the start") -> Score:
        """Return the measure's value on `subset`, reporting progress as `activity`."""
        scorer = cast(SubsetScorer, self._scorer)
        return scorer.score_subset(subset, self.start_activity(activity))

    def score_quietly(self, subset: Subset) -> Score:
        """Return the measure's value on `subset`, for a caller that reports its own progress."""
        return cast(SubsetScorer, self._scorer).score_subset(subset, ignore_progress)

    def compute_start_score(self, subset: Subset) -> Score | None:
        """Return the score that the next step after `subset` improves on, if there is one."""
        if subset:
            return self.score_subset(subset)
        if self._empty_score == "formula":
            return self.empty_subset_score
        if self._empty_score == "zero":
            # The product has the engine's own number type: Fraction or float.
            return 0 * self.empty_subset_score
        return None

    def score_additions(
        self, subset: Subset, candidates: Subset, on_progress: ProgressCallback
    ) -> list[Score]:
        """Score `subset` with each of the ascending `candidates`, reporting to `on_progress`."""
        candidate_indices = np.array(candidates, dtype=np.intp)
        scores, _ = self._scorer.score_candidates(subset, candidate_indices, on_progress)
        return cast(list[Score], scores.tolist())

    def evaluate_candidates(self, subset: Subset, previous_score: Score | None) -> Step:
        """Score every feature outside `subset`, whose own score is `previous_score`."""
        return self.memoize(("add", subset), lambda: self._compute_addition(subset, previous_score))

    def evaluate_removals(self, subset: Subset, previous_score: Score) -> Step:
        """Score `subset`, whose own score is `previous_score`, without each removable feature."""
        return self.memoize(
            ("remove", subset), lambda: self._compute_removal(subset, previous_score)
        )

    def memoize[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`. With `caches_steps`, it is called only once for each `key`."""
        if self._cache is None:
            return compute()
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    def _compute_addition(self, subset: Subset, previous_score: Score | None) -> Step:
        candidate_indices, candidate_features = self._list_candidates(subset)
        on_progress = self.start_activity(f"step {len(subset) - len(self.included) + 1}")
        if step := self._try_abandoning(
            subset, previous_score, candidate_indices, candidate_features, on_progress
        ):
            return step
        scores, terms = self._scorer.score_candidates(subset, candidate_indices, on_progress)
        if not subset:
            self._single_feature_scores = scores
        return self._make_step("add", subset, previous_score, candidate_features, (scores, terms))

    def _try_abandoning(
        self,
        subset: Subset,
        previous_score: Score | None,
        candidate_indices: FeatureIndices,
        candidate_features: Subset,
        on_progress: ProgressCallback,
    ) -> Step | None:
        """Return the step after `subset` without scoring every candidate, if the scorer can."""
        scorer = self._abandoning_scorer
        # Breaking ties by relevance reads all scores of the first round.
        if not scorer or self.scores_all or (not subset and self.parameters.ties != "position"):
            return None
        scores = scorer.score_best_candidates(subset, candidate_indices, self.better, on_progress)
        if scores is None:
            return None
        step = self._make_step("add", subset, previous_score, candidate_features, (scores, {}))
        best_scores = {index: scores[index] for index in find_best_indices(scores, self.better)}
        compute_all = partial(
            _complete_scores, scorer.clone(), subset, candidate_indices, best_scores
        )
        return replace(step, deferred_scores=DeferredScores(compute_all))

    def _compute_removal(self, subset: Subset, previous_score: Score) -> Step:
        scorer = cast(SubsetScorer, self._scorer)
        candidates = tuple(sorted(set(subset).difference(self.included)))
        on_progress = self.start_activity(f"removing one of {len(subset)} features")
        scores = np.empty(len(candidates), dtype=object)
        # From last to first, as in pruning, for which the fast engine shares pairs between trials.
        for trial_index, index in enumerate(reversed(range(len(candidates)))):
            on_trial_progress = scale_progress(on_progress, trial_index, len(candidates))
            on_trial_progress(0.0)
            reduced_subset = remove_feature(subset, candidates[index])
            scores[index] = scorer.score_subset(reduced_subset, on_trial_progress)
        return self._make_step("remove", subset, previous_score, candidates, (scores, {}))

    def _make_step(
        self,
        action: StepAction,
        subset: Subset,
        previous_score: Score | None,
        candidates: Subset,
        candidate_scores: CandidateScores,
    ) -> Step:
        scores, terms = candidate_scores
        best_indices = find_best_indices(scores, self.better).tolist()
        best_features = [candidates[index] for index in best_indices]
        winner_offset = self._break_tie(best_features, action)
        winner = best_features.pop(winner_offset)
        return Step(
            subset=subset,
            feature=winner,
            score=scores.item(best_indices[winner_offset]),
            previous_score=previous_score,
            ties=tuple(best_features),
            features=candidates,
            deferred_scores=DeferredScores(scores.tolist),
            better=self.better,
            terms={name: tuple(values.tolist()) for name, values in terms.items()},
            action=action,
        )

    def _list_candidates(self, subset: Subset) -> tuple[FeatureIndices, Subset]:
        """Return the features outside `subset`, as an array and as a tuple."""
        selected_offsets = sorted(bisect_left(self.features, feature) for feature in subset)
        is_candidate = np.ones(len(self.features), dtype=bool)
        is_candidate[selected_offsets] = False
        # On a wide table, deleting from a copy is much faster than boxing every index again.
        candidates = list(self.features)
        for offset in reversed(selected_offsets):
            del candidates[offset]
        return self._feature_indices[is_candidate], tuple(candidates)

    def _break_tie(self, tied_features: list[int], action: StepAction) -> int:
        """Return the winner's index in `tied_features`, according to the option `ties`."""
        if self.parameters.ties == "position" or len(tied_features) == 1:
            return 0
        if self._single_feature_scores is None:
            self._single_feature_scores, _ = self._scorer.score_candidates(
                (), self._feature_indices, self.start_activity("ties")
            )
        offsets = np.searchsorted(self._feature_indices, tied_features)
        scores = self._single_feature_scores[offsets]
        # A removal takes the feature that scores worst alone.
        return int(find_best_indices(scores if action == "add" else -scores, self.better)[0])
