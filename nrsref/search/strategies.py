"""Search strategies: which subsets are scored, and when the search stops."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

from nrsref.messages import Message, format_option
from nrsref.parameters import Parameters
from nrsref.scorer import Subset
from nrsref.scores import Score, compute_improvement, is_better, is_close, is_greater
from nrsref.search.candidates import CandidateEvaluator
from nrsref.search.events import Pruning, Step, Stop, remove_feature

StepGenerator = Generator[Step, None, Stop]
"""Yields each accepted step, and returns the stop event."""

_TYPICAL_STEP_COUNT = 10


class EmptySelectionCause(NamedTuple):
    """Why a search selected nothing, with a specific suggestion if there is one."""

    description: str
    suggestion: str = ""


class ScoreComparison(NamedTuple):
    """Two numbers whose order decides a step. `subsets` are set if both are subsets' scores."""

    first: Score | None
    second: Score | None
    subsets: tuple[Subset, Subset] | None = None


class SearchWorkload(NamedTuple):
    """How many calls to the scorer a search makes, for how many subsets of what mean size."""

    call_count: int
    subset_count: int
    mean_size: float


class SearchStrategy(ABC):
    """The base class of search strategies. A subclass must define `run`.

    Attributes
    ----------
    name : str
        A short identifier.
    description : str
        One sentence that says when the search stops.
    options : tuple of str
        The fields of `Parameters` that the strategy adds to a method.
    scores_subsets : bool
        True if it needs a `SubsetMeasure`, and False if it needs a `RankingCriterion`.
    is_forward : bool
        Whether it grows the subset by the best candidate of each round.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    options: ClassVar[tuple[str, ...]] = ()
    scores_subsets: ClassVar[bool] = True
    is_forward: ClassVar[bool] = True

    @abstractmethod
    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        """Search from the subset `start` for at most `limit` features, scoring with `evaluator`."""

    def run_to_end(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> Stop:
        """Call `run` with `evaluator`, `start` and `limit`, and return only the stop event."""
        steps = self.run(evaluator, start, limit)
        while True:
            try:
                next(steps)
            except StopIteration as end:
                stop: Stop = end.value
                return stop

    def make_variant(self, search: str) -> SearchStrategy:
        """Return the strategy that replaces this one under the option `search`."""
        # Imported here, because the variants are subclasses of this class.
        from nrsref.search.variants import make_variant

        return make_variant(self, search)

    def make_start(self, features: Subset, included: Subset, start: Subset) -> Subset:
        """Return the subset of `features` that a run begins with: `included`, then `start`."""
        return tuple(dict.fromkeys((*included, *start)))

    def check_parameters(self, parameters: Parameters) -> None:  # noqa: B027
        """Raise `InputError` if the strategy cannot honor a universal option in `parameters`."""

    @property
    def has_printed_variant(self) -> bool:
        """Whether the option `as_printed` changes the strategy."""
        return False

    @property
    def stops_by_itself(self) -> bool:
        """Whether the strategy decides the subset's size. If not, a classifier or a limit does."""
        return True

    def get_target_score(self, evaluator: CandidateEvaluator) -> Score | None:
        """Return the score under `evaluator` that the search aims at, if it has one."""
        return None

    def get_threshold(self, evaluator: CandidateEvaluator, score: Score | None) -> float | None:
        """Return the significance that a step from `score` must exceed under `evaluator`."""
        return None

    def estimate_step_count(self, feature_count: int) -> int:
        """Estimate the number of steps of an unlimited search over `feature_count` features."""
        return min(feature_count, _TYPICAL_STEP_COUNT)

    def estimate_workload(
        self, feature_count: int, included_count: int, limit: int | None
    ) -> SearchWorkload | None:
        """Bound the work on `feature_count` features, or return None if it is a few rounds.

        `included_count` of the features are fixed, and a subset has at most `limit`.
        """
        return None

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        """Explain why the run that ended in `stop` selected nothing."""
        return EmptySelectionCause("the search accepted no feature")

    def list_stop_comparisons(
        self, step: Step, empty_score: Score | None, parameters: Parameters
    ) -> list[ScoreComparison]:
        """List the comparisons, other than with the target score, that accept or reject `step`.

        `empty_score` is the score of the empty subset, and `parameters` holds the options. The
        oracle tags a golden vector as `near-tie` if rounding could reverse one of them.
        """
        return []


def get_limit_reason(evaluator: CandidateEvaluator, subset: Subset, limit: int | None) -> str:
    """Return the stop reason if `subset` cannot grow, and "" if it can.

    Parameters
    ----------
    evaluator : CandidateEvaluator
        Holds the features that can be selected.
    subset : tuple of int
        The selection so far.
    limit : int or None
        The maximum number of features.
    """
    if limit is not None and len(subset) >= limit:
        return "max_features"
    if len(subset) == len(evaluator.features):
        return "exhausted"
    return ""


@dataclass(frozen=True, kw_only=True)
class GainSearch(SearchStrategy):
    """Forward selection while the best candidate's significance exceeds `threshold`.

    Parameters
    ----------
    always_takes_first : bool
        Accept the first feature whatever its significance, unless `as_printed`. If the search
        then ends no better than the empty subset, the selection is empty.
    printed_takes_last : bool
        With `as_printed`, also accept a final feature whose significance equals the threshold.
    """

    name = "gain"
    description = "It stops when no candidate's significance is above the threshold."
    options = ("threshold", "prune")

    always_takes_first: bool = False
    printed_takes_last: bool = False

    @property
    def has_printed_variant(self) -> bool:
        return self.always_takes_first or self.printed_takes_last

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        stop = yield from self._add_features(evaluator, start, limit)
        may_be_empty = self.always_takes_first and not evaluator.included
        if may_be_empty and stop.subset and stop.score is not None:
            gain = compute_improvement(evaluator.empty_subset_score, stop.score, evaluator.better)
            is_unchanged = is_close(stop.score, evaluator.empty_subset_score)
            if is_unchanged or gain <= self.get_required_gain(evaluator):
                return replace(stop, subset=())
        return stop

    def get_threshold(self, evaluator: CandidateEvaluator, score: Score | None) -> float:
        return evaluator.parameters.threshold or 0.0

    def get_required_gain(self, evaluator: CandidateEvaluator) -> float:
        """Return the total gain that a run under `evaluator` needs after a free first step."""
        return 0.0

    def is_exempt(self, evaluator: CandidateEvaluator, step: Step) -> bool:
        """Return whether `step` is accepted under `evaluator` whatever its significance."""
        return self.always_takes_first and not step.subset and not evaluator.parameters.as_printed

    def evaluate_step(
        self, evaluator: CandidateEvaluator, subset: Subset, score: Score | None
    ) -> Step:
        """Return the step that `evaluator` proposes after `subset`, whose score is `score`."""
        return evaluator.evaluate_candidates(subset, score)

    def _add_features(
        self, evaluator: CandidateEvaluator, subset: Subset, limit: int | None
    ) -> StepGenerator:
        as_printed = evaluator.parameters.as_printed
        score = evaluator.compute_start_score(subset)
        while not (reason := get_limit_reason(evaluator, subset, limit)):
            step = self.evaluate_step(evaluator, subset, score)
            significance = step.significance or 0
            threshold = self.get_threshold(evaluator, score)
            if not self.is_exempt(evaluator, step) and not is_greater(significance, threshold):
                if self.printed_takes_last and as_printed and is_close(significance, threshold):
                    yield step
                    return Stop("no_gain", step.next_subset, step.score)
                return Stop("no_gain", subset, score, rejected_step=step)
            yield step
            subset = step.next_subset
            score = step.score
        return Stop(reason, subset, score)

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        step = stop.rejected_step
        if step is None or step.subset:
            return EmptySelectionCause("the chosen features score no better than the empty subset")
        significance = float(step.significance or 0)
        if is_greater(significance, 0):
            return EmptySelectionCause(
                f"the best feature's significance, {significance:.6g}, is not above the threshold",
                Message(t"a lower {format_option('threshold')}"),
            )
        return EmptySelectionCause("no single feature scores better than the empty subset")

    def list_stop_comparisons(
        self, step: Step, empty_score: Score | None, parameters: Parameters
    ) -> list[ScoreComparison]:
        comparisons = [
            ScoreComparison(step.score, empty_score, (step.next_subset, ())),
            ScoreComparison(step.score, step.previous_score, (step.next_subset, step.subset)),
        ]
        if parameters.threshold:
            comparisons.append(ScoreComparison(step.significance, parameters.threshold))
        return comparisons


@dataclass(frozen=True, kw_only=True)
class ReachSearch(SearchStrategy):
    """Forward selection until the subset scores as well as all features, even without gain.

    Parameters
    ----------
    stalls_at_zero : bool
        Stop, as `stalled`, when the best candidate scores 0.
    """

    name = "reach"
    description = "It stops when the subset scores as well as all features."
    options = ("prune",)

    stalls_at_zero: bool = False

    def get_target_score(self, evaluator: CandidateEvaluator) -> Score:
        return evaluator.full_score

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        target_score = self.get_target_score(evaluator)
        subset = start
        score = evaluator.compute_start_score(subset)
        while score is None or is_better(target_score, score, evaluator.better):
            if reason := get_limit_reason(evaluator, subset, limit):
                return Stop(reason, subset, score, target_score=target_score)
            step = evaluator.evaluate_candidates(subset, score)
            if self.stalls_at_zero and is_close(step.score, 0):
                return Stop("stalled", subset, score, step, target_score)
            yield step
            subset = step.next_subset
            score = step.score
        return Stop("reached", subset, score, target_score=target_score)

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return EmptySelectionCause("the empty subset already scores as well as all features do")


@dataclass(frozen=True, kw_only=True)
class RankSearch(SearchStrategy):
    """Greedy ordering of the features. Scores belong to candidates, so no step has a significance.

    Parameters
    ----------
    stalls_at_zero : bool
        Stop, as `stalled`, when no candidate scores above 0.
    """

    name = "rank"
    description = "It orders the features, up to the limit on their number."
    scores_subsets = False

    stalls_at_zero: bool = False

    @property
    def stops_by_itself(self) -> bool:
        return self.stalls_at_zero

    def run(self, evaluator: CandidateEvaluator, start: Subset, limit: int | None) -> StepGenerator:
        subset = start
        while not (reason := get_limit_reason(evaluator, subset, limit)):
            step = evaluator.evaluate_candidates(subset, None)
            if self.stalls_at_zero and not is_greater(step.score, 0):
                return Stop("stalled", subset, None, rejected_step=step)
            yield step
            subset = step.next_subset
        return Stop(reason, subset, None)

    def estimate_step_count(self, feature_count: int) -> int:
        return feature_count

    def diagnose_empty_selection(self, stop: Stop) -> EmptySelectionCause:
        return EmptySelectionCause("no feature carries information about the class")


def prune_subset(evaluator: CandidateEvaluator, subset: Subset, score: Score) -> Iterator[Pruning]:
    """Try to remove each feature of `subset` once, last to first. One feature always remains.

    Parameters
    ----------
    evaluator : CandidateEvaluator
        Scores each reduced subset. Its `included` features are not tried.
    subset : tuple of int
        The selection.
    score : float or Fraction
        The score of `subset`.
    """
    for feature in reversed(subset):
        if len(subset) == 1:
            return
        if feature in evaluator.included:
            continue
        reduced_subset = remove_feature(subset, feature)
        reduced_score = evaluator.score_subset(reduced_subset, "pruning")
        dropped = not is_better(score, reduced_score, evaluator.better)
        yield Pruning(subset, feature, score, reduced_score, dropped)
        if dropped:
            subset = reduced_subset
            score = reduced_score
