"""The search of `hangi-loo`: the gain rule with a default threshold and a lookahead over pairs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from nrsref.messages import Message, format_option
from nrsref.progress import scale_progress
from nrsref.scorer import Subset
from nrsref.scores import Score, compute_improvement, is_better, is_greater
from nrsref.search.candidates import CandidateEvaluator
from nrsref.search.events import Step, Stop
from nrsref.search.strategies import EmptySelectionCause, GainSearch

MIN_GAIN = 0.005
"""The default threshold is at least this fraction of the empty subset's score."""

NOISE_GAIN = 0.5
"""It is also at least this fraction of the current score, divided by sqrt(sample_count)."""

SIZE_PENALTY = 0.002
"""When radii are compared, each feature costs this fraction of the empty subset's score."""

MAX_PAIR_TESTS = 5 * 10**9
"""The lookahead runs only if pairs of features times sample_count ** 2 is at most this."""


class _RadiusRun(NamedTuple):
    evaluator: CandidateEvaluator
    subset: Subset
    cost: Score


@dataclass(frozen=True, kw_only=True)
class GuardedGainSearch(GainSearch):
    """Forward selection that resists noise features, and finds a pair that only works together.

    The measure must be an error: positive on the empty subset, and lower is better.

    Parameters
    ----------
    looks_ahead : bool
        If no single feature gains over twice the threshold, score every pair, and start with the
        best one if it gains over four times the threshold.
    """

    always_takes_first: bool = True
    looks_ahead: bool = True

    @property
    def has_printed_variant(self) -> bool:
        return False

    def get_threshold(self, evaluator: CandidateEvaluator, score: Score | None) -> float:
        if evaluator.parameters.threshold is not None:
            return evaluator.parameters.threshold
        # By chance, an irrelevant feature changes a mean of n errors in proportion to 1 / sqrt(n).
        noise_gain = NOISE_GAIN * float(score or 0) / math.sqrt(evaluator.sample_count)
        return max(MIN_GAIN * float(evaluator.empty_subset_score), noise_gain)

    def get_required_gain(self, evaluator: CandidateEvaluator) -> float:
        has_default_threshold = evaluator.parameters.threshold is None
        return self._get_first_threshold(evaluator) if has_default_threshold else 0.0

    def is_exempt(self, evaluator: CandidateEvaluator, step: Step) -> bool:
        return not step.subset

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return EmptySelectionCause(
            "no feature or pair that was tried predicts the class better than chance would",
            Message(t"a lower {format_option('threshold')}, or other features"),
        )

    def evaluate_step(
        self, evaluator: CandidateEvaluator, subset: Subset, score: Score | None
    ) -> Step:
        step = evaluator.evaluate_candidates(subset, score)
        if subset or not self.looks_ahead or self._is_clear_gain(evaluator, step):
            return step
        return self._look_ahead(evaluator, step)

    def choose_radius(
        self,
        radii: Sequence[float],
        make_evaluator: Callable[[float], CandidateEvaluator],
        start: Subset,
        limit: int | None,
        search: str = "forward",
    ) -> CandidateEvaluator:
        """Return the evaluator of the radius whose run has the least penalized score.

        The runs use the variant `search`, begin at `start` and end by `limit`. A forward variant
        tries the ascending `radii` until one is worse than an earlier one that selected a feature,
        and the others try all. Runs look ahead only if no single feature is a clear gain at any
        radius, because that costs a step for every feature. `make_evaluator` should cache its
        results.
        """
        looks_ahead = not start and not any(
            self._is_clear_gain(evaluator, self._evaluate_single_features(evaluator))
            for evaluator in map(make_evaluator, radii)
        )
        strategy = replace(self, looks_ahead=looks_ahead).make_variant(search)
        best_run: _RadiusRun | None = None
        for evaluator in map(make_evaluator, radii):
            stop = strategy.run_to_end(evaluator, start, limit)
            run = _RadiusRun(evaluator, stop.subset, _compute_cost(evaluator, stop))
            if best_run is None or is_better(run.cost, best_run.cost, "lower"):
                best_run = run
            elif strategy.is_forward and best_run.subset and is_greater(run.cost, best_run.cost):
                break
        assert best_run is not None
        return best_run.evaluator

    def _get_first_threshold(self, evaluator: CandidateEvaluator) -> float:
        return self.get_threshold(evaluator, evaluator.empty_subset_score)

    def _evaluate_single_features(self, evaluator: CandidateEvaluator) -> Step:
        return evaluator.evaluate_candidates((), evaluator.empty_subset_score)

    def _is_clear_gain(self, evaluator: CandidateEvaluator, first_step: Step) -> bool:
        return is_greater(first_step.significance or 0, 2 * self._get_first_threshold(evaluator))

    def _look_ahead(self, evaluator: CandidateEvaluator, first_step: Step) -> Step:
        """Return `first_step` with a member of the best pair as its winner, if that pair gains."""
        pair_count = math.comb(len(first_step.features), 2)
        if not 0 < pair_count * evaluator.sample_count**2 <= MAX_PAIR_TESTS:
            return first_step
        feature = evaluator.memoize("pair", lambda: _find_best_pair_start(evaluator))
        score = first_step.scores[first_step.features.index(feature)]
        best_step = evaluator.evaluate_candidates((feature,), score)
        gain = compute_improvement(evaluator.empty_subset_score, best_step.score, evaluator.better)
        if not is_greater(gain, 4 * self._get_first_threshold(evaluator)):
            return first_step
        step = first_step.instead(feature)
        return replace(step, forced=False, partner=best_step.feature)


def _find_best_pair_start(evaluator: CandidateEvaluator) -> int:
    """Score each pair of features once, and return the lower feature of the first best pair."""
    features = evaluator.features
    on_progress = evaluator.start_activity("pairs of features")
    best_feature = features[0]
    best_score: Score | None = None
    for index, feature in enumerate(features[:-1]):
        on_row_progress = scale_progress(on_progress, index, len(features) - 1)
        on_row_progress(0.0)
        score = min(evaluator.score_additions((feature,), features[index + 1 :], on_row_progress))
        if best_score is None or is_better(score, best_score, "lower"):
            best_feature = feature
            best_score = score
    return best_feature


def _compute_cost(evaluator: CandidateEvaluator, stop: Stop) -> Score:
    """Return the final score of a run plus the penalty for its size."""
    empty_score = evaluator.empty_subset_score
    if not stop.subset or stop.score is None:
        return empty_score
    return stop.score + SIZE_PENALTY * empty_score * len(stop.subset)
