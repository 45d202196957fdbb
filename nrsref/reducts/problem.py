"""What makes a subset sufficient, and the limits on a search for reducts."""

import math
import time
from functools import cached_property

from nrsref.domains import IntegerDomain, RealDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.methods.fnsije import FUZZY_JOINT_ENTROPY
from nrsref.methods.vpnrs import VARIABLE_PRECISION_DEPENDENCE
from nrsref.progress import ProgressCallback, bind_activity, ignore_progress
from nrsref.scorer import Subset
from nrsref.scores import Score, is_better, is_close
from nrsref.selection import Search

DEFAULT_MAX_SUBSETS = 2**22
DEFAULT_TIMEOUT_SECONDS = 120

# vpnrs Def. 12 and fnsije Def. 23 require a reduct's score to equal that of all features.
_EQUAL_SCORE_FORMULAS = (VARIABLE_PRECISION_DEPENDENCE.formula, FUZZY_JOINT_ENTROPY.formula)


class LimitReached(Exception):
    """Ends a search for reducts early. `reason` names the limit."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


class ReductLimits:
    """Counts subsets and time, reports progress, and raises `LimitReached`.

    `max_subsets` and `timeout` are as for `nrsref.find_reducts`.
    """

    def __init__(self, search: Search, max_subsets: int | None, timeout: float | None) -> None:
        self.max_subsets = DEFAULT_MAX_SUBSETS
        if max_subsets is not None:
            self.max_subsets = IntegerDomain().validate("max_subsets", max_subsets)
        self.timeout: float = math.inf if search.patient else DEFAULT_TIMEOUT_SECONDS
        if timeout is not None:
            self.timeout = RealDomain().validate("timeout", timeout)
        self._search = search
        self._subset_count = 0

    @cached_property
    def _deadline(self) -> float:
        """The clock starts at the first report of progress."""
        return time.monotonic() + self.timeout

    def start_size(self, size: int, subset_count: int) -> ProgressCallback:
        """Admit `subset_count` subsets of `size` features, and return their progress callback."""
        max_features = self._search.parameters.max_features
        if max_features and size > max_features:
            raise LimitReached(format_option("max_features", max_features))
        self._subset_count += subset_count
        if self._subset_count > self.max_subsets:
            raise LimitReached(format_option("max_subsets", self.max_subsets))
        report_progress = bind_activity(self._search.progress, f"subsets of size {size}")

        def on_progress(fraction: float) -> None:
            report_progress(fraction)
            if self._deadline <= time.monotonic():
                seconds = int(self.timeout) if self.timeout.is_integer() else self.timeout
                raise LimitReached(format_option("timeout", seconds))

        return on_progress


class ReductProblem:
    """The subsets among which the reducts of `search` lie, and the test of their scores.

    Every method here takes subsets of `free_features`, and adds the included features itself.
    """

    def __init__(self, search: Search) -> None:
        method = search.method
        if not method.measure.scores_subsets:
            raise InputError(
                t"{method.name} ranks single features and gives subsets no score, so it has no "
                t"reducts; choose another, such as {format_option('method', 'nrs')}",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="method",
            )
        self.search = search
        self.evaluator = search.evaluator
        self.included = search.included
        self._needs_equal_score = method.measure.formula in _EQUAL_SCORE_FORMULAS
        self.free_features = tuple(sorted(set(search.features).difference(search.included)))

    @cached_property
    def full_score(self) -> Score:
        """The score that a sufficient subset reaches."""
        return self.evaluator.full_score

    def to_full_subset(self, subset: Subset) -> Subset:
        """Return `subset` with the included features, in ascending order."""
        return tuple(sorted((*self.included, *subset)))

    def reaches_full_score(self, score: Score | None) -> bool:
        """Return whether `score` exists, and is no worse than that of all features."""
        return score is not None and not is_better(self.full_score, score, self.evaluator.better)

    def is_sufficient(self, subset: Subset) -> bool:
        """Return whether `subset` scores at least as well as all features."""
        return subset == self.free_features or self.reaches_full_score(self._score_subset(subset))

    def is_accepted(self, subset: Subset) -> bool:
        """Return whether the method's own definition accepts the minimal sufficient `subset`."""
        if not self._needs_equal_score or subset == self.free_features:
            return True
        score = self._score_subset(subset)
        return score is not None and is_close(score, self.full_score)

    def score_additions(self, subset: Subset, candidates: Subset) -> list[Score]:
        """Score `subset` with each of the ascending `candidates`."""
        full_subset = (*self.included, *subset)
        return self.evaluator.score_additions(full_subset, candidates, ignore_progress)

    def find_indispensable_features(self, on_progress: ProgressCallback) -> Subset:
        """Return the features without which all others are not sufficient: a monotone core."""
        features: list[int] = []
        blocks = [self.free_features] if self.free_features else []
        # If the others suffice without a whole block, none of its features is needed.
        while blocks:
            on_progress(1 - sum(map(len, blocks)) / len(self.free_features))
            block = blocks.pop()
            if self.is_sufficient(tuple(sorted(set(self.free_features).difference(block)))):
                continue
            if len(block) == 1:
                features += block
            else:
                blocks += [block[len(block) // 2 :], block[: len(block) // 2]]
        return tuple(features)

    def _score_subset(self, subset: Subset) -> Score | None:
        full_subset = (*self.included, *subset)
        # A paper's own definition also applies its formula to the empty subset.
        if full_subset or self._needs_equal_score:
            return self.evaluator.score_quietly(full_subset)
        return self.evaluator.compute_start_score(())
