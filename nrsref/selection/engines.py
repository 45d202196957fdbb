"""The two engines behind one interface, and the limits on the cost of a search."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nrsref.errors import ErrorKind, InputError
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.messages import Message, format_option
from nrsref.methods import Measure, Method, Prefilter
from nrsref.methods.prefilters import TestResults
from nrsref.reference import NeighborhoodSystem
from nrsref.reference.system import MAX_SAMPLES
from nrsref.scorer import Scorer, Subset
from nrsref.search.strategies import SearchWorkload
from nrsref.table import DecisionTable

ENGINES = ("fast", "reference")

_SECONDS_PER_DIFFERENCE = 1e-7
_FAST_SECONDS_PER_CALL = 5e-4
_FAST_SECONDS_PER_PAIR_AND_CALL = 2e-9
_FAST_SECONDS_PER_PAIR_AND_SUBSET = 1e-10
_MAX_ESTIMATED_SECONDS = 30 * 60


@dataclass(frozen=True)
class ReferenceEngine:
    """Computes with sets and fractions."""

    system: NeighborhoodSystem

    def make_scorer(self, measure: Measure) -> Scorer:
        return measure.reference(self.system)

    def run_prefilter(self, prefilter: Prefilter, features: Subset) -> TestResults:
        return prefilter.reference(self.system, features)


@dataclass(frozen=True)
class FastEngine:
    """Computes with numpy. A measure without a numpy form runs on `get_reference_system()`."""

    system: VectorizedNeighborhoodSystem
    get_reference_system: Callable[[], NeighborhoodSystem]

    def make_scorer(self, measure: Measure) -> Scorer:
        if measure.fast is None:
            return measure.reference(self.get_reference_system())
        return measure.fast(self.system)

    def run_prefilter(self, prefilter: Prefilter, features: Subset) -> TestResults:
        return prefilter.fast(self.system, features)


Engine = FastEngine | ReferenceEngine


def check_reference_cost(
    table: DecisionTable, method: Method, feature_count: int, limit: int | None
) -> None:
    """Raise `InputError` if the reference engine would need hours or gigabytes for this search."""
    step_count = min(feature_count, limit or method.strategy.estimate_step_count(feature_count))
    column_passes = max(method.measure.estimate_column_passes(step_count, feature_count), 1)
    seconds = table.n_samples**2 * feature_count * column_passes * _SECONDS_PER_DIFFERENCE
    if seconds > _MAX_ESTIMATED_SECONDS:
        cost = f"at least {seconds / 3600:.1f} hours"
    elif table.n_samples > MAX_SAMPLES:
        cost = "gigabytes"
    else:
        return
    message = (
        t"the reference engine would need {cost} for {table.source} ({table.n_samples:,} "
        t"samples, {feature_count:,} features); "
    )
    if method.measure.fast is not None:
        message += t"{format_option('engine', 'fast')} gives the same result, or "
    message += t"add {format_option('patient', True)} to run it anyway"
    raise InputError(message, kind=ErrorKind.LIMIT_EXCEEDED, parameter="patient")


def estimate_seconds(workload: SearchWorkload, sample_count: int, uses_reference: bool) -> float:
    """Estimate the time of `workload` on `sample_count` rows, to within a factor of about 5."""
    pair_count = sample_count**2
    if uses_reference:
        seconds_per_subset = pair_count * workload.mean_size * _SECONDS_PER_DIFFERENCE
        return workload.subset_count * (seconds_per_subset + _FAST_SECONDS_PER_CALL)
    seconds_per_call = _FAST_SECONDS_PER_CALL + pair_count * _FAST_SECONDS_PER_PAIR_AND_CALL
    seconds_per_subset = pair_count * _FAST_SECONDS_PER_PAIR_AND_SUBSET
    return workload.call_count * seconds_per_call + workload.subset_count * seconds_per_subset


def check_search_cost(
    method: Method,
    feature_count: int,
    included_count: int,
    limit: int | None,
    sample_counts: Sequence[int],
    uses_reference: bool,
) -> None:
    """Raise `InputError` if the strategy of `method` scores too many subsets to finish soon.

    `sample_counts` has the number of rows of each run that the search makes.
    """

    def is_too_slow(max_size: int | None) -> bool:
        workload = method.strategy.estimate_workload(feature_count, included_count, max_size)
        if workload is None:
            return False
        seconds = sum(estimate_seconds(workload, count, uses_reference) for count in sample_counts)
        return seconds > _MAX_ESTIMATED_SECONDS

    if not is_too_slow(limit):
        return
    suggestion = Message(t"Use a {format_option('prefilter')}")
    sizes = range(included_count + 1, (limit or feature_count) + 1)
    if affordable_count := bisect_right(sizes, False, key=is_too_slow):
        size_option = format_option("max_features", sizes[affordable_count - 1])
        suggestion = Message(t"Use {size_option} or less, a {format_option('prefilter')}")
    raise InputError(
        t"the {method.strategy.name} search of {feature_count:,} features and "
        t"{max(sample_counts):,} samples could take over {_MAX_ESTIMATED_SECONDS // 60} minutes. "
        t"{suggestion} or {format_option('search', 'floating')}, or add "
        t"{format_option('patient', True)} to run it anyway",
        kind=ErrorKind.LIMIT_EXCEEDED,
        parameter="search",
    )
