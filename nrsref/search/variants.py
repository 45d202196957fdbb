"""The strategies that the option `search` puts in place of a method's forward search."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from itertools import combinations

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.parameters import Parameters
from nrsref.progress import scale_progress
from nrsref.scorer import Subset
from nrsref.scores import Score, compute_improvement, is_better, is_close
from nrsref.search.candidates import CandidateEvaluator
from nrsref.search.events import Step, Stop
from nrsref.search.strategies import (
    EmptySelectionCause,
    ReachSearch,
    ScoreComparison,
    SearchStrategy,
    SearchWorkload,
    StepGenerator,
)


@dataclass(frozen=True, kw_only=True)
class SearchVariant(SearchStrategy):
    """A strategy that replaces `forward`, which `search="forward"` restores."""

    forward: SearchStrategy = field(default_factory=ReachSearch)

    def make_variant(self, search: str) -> SearchStrategy:
        return self.forward.make_variant(search)


@dataclass(frozen=True, kw_only=True)
class BackwardSearch(SearchVariant):
    """Backward elimination, while the subset scores as well as all features.

    Parameters
    ----------
    forward : SearchStrategy
        The method's own strategy, which this one replaces.
    """

    name = "backward"
    description = "It removes features while the subset scores as well as all features."
    options = ("prune",)
    is_forward = False

    def make_start(self, features: Subset, included: Subset, start: Subset) -> Subset:
        return super().make_start(features, included, start) if start else features

    def get_target_score(self, evaluator: CandidateEvaluator) -> Score:
        return evaluator.full_score

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        target_score = self.get_target_score(evaluator)
        subset = start
        score = target_score if subset == evaluator.features else evaluator.score_subset(subset)
        rejected_step = None
        while len(subset) > max(len(evaluator.included), 1):
            step = evaluator.evaluate_removals(subset, score)
            is_above_limit = limit is not None and len(subset) > limit
            if not is_above_limit and is_better(target_score, step.score, evaluator.better):
                rejected_step = step
                break
            yield step
            subset = step.next_subset
            score = step.score

        is_at_limit = len(subset) == limit and is_better(target_score, score, evaluator.better)
        if len(subset) == 1 and not evaluator.included:
            # No step removes the last feature, because an empty `start` means all features.
            empty_score = evaluator.compute_start_score(())
            if empty_score is not None and not is_better(score, empty_score, evaluator.better):
                subset = ()
        reason = "max_features" if is_at_limit else "minimal"
        return Stop(reason, subset, score, rejected_step, target_score)

    def estimate_workload(
        self, feature_count: int, included_count: int, limit: int | None
    ) -> SearchWorkload:
        subset_count = math.comb(feature_count - included_count + 1, 2)
        return SearchWorkload(subset_count, subset_count, 2 * feature_count / 3)

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return EmptySelectionCause("the last feature scores no better than the empty subset")


@dataclass(frozen=True, kw_only=True)
class FloatingSearch(SearchVariant):
    """Sequential forward floating selection: the steps of `forward`, with removals between them.

    Parameters
    ----------
    forward : SearchStrategy
        The method's own strategy, which this one replaces.
    """

    name = "floating"

    @property
    def description(self) -> str:  # type: ignore[override]
        return (
            "It removes a feature when that gives the best subset of that size so far. "
            f"{self.forward.description}"
        )

    @property
    def options(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.forward.options

    @property
    def has_printed_variant(self) -> bool:
        return self.forward.has_printed_variant

    def get_target_score(self, evaluator: CandidateEvaluator) -> Score | None:
        return self.forward.get_target_score(evaluator)

    def get_threshold(self, evaluator: CandidateEvaluator, score: Score | None) -> float | None:
        return self.forward.get_threshold(evaluator, score)

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        first_size = max(len(evaluator.included), 1)
        best_scores = {
            size: evaluator.score_subset(start[:size]) for size in range(first_size, len(start) + 1)
        }
        additions = self.forward.run(evaluator, start, limit)
        while True:
            try:
                step = next(additions)
            except StopIteration as end:
                stop: Stop = end.value
                return stop
            yield step
            size = len(step.next_subset)
            if size not in best_scores or is_better(step.score, best_scores[size], step.better):
                best_scores[size] = step.score
            subset = yield from self._remove_features(evaluator, step, best_scores)
            if subset != step.next_subset:
                additions = self.forward.run(evaluator, subset, limit)

    def _remove_features(
        self, evaluator: CandidateEvaluator, step: Step, best_scores: dict[int, Score]
    ) -> Generator[Step, None, Subset]:
        """Yield the removals after `step` that improve `best_scores`, and return the subset.

        Each removal strictly improves the best score of one size, so the search terminates.
        """
        while (size := len(step.next_subset) - 1) > max(len(evaluator.included), 1):
            removal = evaluator.evaluate_removals(step.next_subset, step.score)
            if not is_better(removal.score, best_scores[size], evaluator.better):
                break
            yield removal
            best_scores[size] = removal.score
            step = removal
        return step.next_subset

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return self.forward.diagnose_empty_selection(stop)

    def list_stop_comparisons(
        self, step: Step, empty_score: Score | None, parameters: Parameters
    ) -> list[ScoreComparison]:
        if step.action == "remove":
            return []
        return self.forward.list_stop_comparisons(step, empty_score, parameters)


@dataclass(frozen=True, kw_only=True)
class ExhaustiveSearch(SearchVariant):
    """The smallest subset with the best score. Its steps add that subset's features in order.

    Parameters
    ----------
    forward : SearchStrategy
        The method's own strategy, which this one replaces.
    """

    name = "exhaustive"
    description = "It scores every subset, and takes the smallest with the best score."
    options = ("prune",)
    is_forward = False

    def check_parameters(self, parameters: Parameters) -> None:
        if parameters.ties != "position":
            raise InputError(
                t"{format_option('ties', parameters.ties)} does not apply to "
                t"{format_option('search', self.name)}: of equal subsets, it takes the first in "
                t"table order",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="ties",
            )

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        subset = start
        score = evaluator.compute_start_score(start)
        additions = evaluator.memoize(
            (self.name, start, limit), lambda: _find_best_additions(evaluator, start, score, limit)
        )
        for feature in additions:
            step = evaluator.evaluate_candidates(subset, score).instead(feature)
            yield replace(step, forced=False, planned=True)
            subset = step.next_subset
            score = step.score
        return Stop("optimal", subset, score)

    def estimate_workload(
        self, feature_count: int, included_count: int, limit: int | None
    ) -> SearchWorkload:
        free_count = feature_count - included_count
        max_size = free_count if limit is None else min(free_count, limit - included_count)
        # Larger sizes are far beyond any limit, and their counts would overflow a float.
        sizes = range(1, min(max_size, 40) + 1)
        return SearchWorkload(
            call_count=sum(math.comb(free_count - 1, size - 1) for size in sizes),
            subset_count=sum(math.comb(free_count, size) for size in sizes),
            mean_size=included_count + min(max_size, free_count / 2),
        )

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return EmptySelectionCause("no subset scores better than the empty subset")


def _find_best_additions(
    evaluator: CandidateEvaluator, start: Subset, start_score: Score | None, limit: int | None
) -> Subset:
    """Return the best features to add to `start`: of equal sets the first, by size and index."""
    features = tuple(feature for feature in evaluator.features if feature not in start)
    max_size = len(features) if limit is None else min(len(features), limit - len(start))
    # Equality within the tolerance is not transitive, so every improvement is kept to the end.
    records: list[tuple[Score, Subset]] = [] if start_score is None else [(start_score, ())]
    for size in range(1, max_size + 1):
        if evaluator.is_monotone and records and is_close(records[-1][0], evaluator.full_score):
            break
        on_progress = evaluator.start_activity(f"subsets of size {len(start) + size}")
        prefix_count = math.comb(len(features) - 1, size - 1)
        for prefix_index, offsets in enumerate(combinations(range(len(features) - 1), size - 1)):
            on_round_progress = scale_progress(on_progress, prefix_index, prefix_count)
            on_round_progress(0.0)
            prefix = tuple(features[offset] for offset in offsets)
            candidates = features[offsets[-1] + 1 :] if offsets else features
            scores = evaluator.score_additions((*start, *prefix), candidates, on_round_progress)
            for feature, score in zip(candidates, scores, strict=True):
                if not records or compute_improvement(records[-1][0], score, evaluator.better) > 0:
                    records.append((score, (*prefix, feature)))
    return next(additions for score, additions in records if is_close(score, records[-1][0]))


_VARIANTS = {
    variant.name: variant for variant in (BackwardSearch, FloatingSearch, ExhaustiveSearch)
}


def make_variant(forward: SearchStrategy, search: str) -> SearchStrategy:
    """Return the strategy for the value `search` of the option, given the method's `forward`."""
    if search not in _VARIANTS:
        return forward
    if not forward.scores_subsets:
        raise InputError(
            t"{format_option('search', search)} needs a method that scores subsets, and this one "
            t"ranks single features; choose another {format_option('method')}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="search",
        )
    return _VARIANTS[search](forward=forward)
