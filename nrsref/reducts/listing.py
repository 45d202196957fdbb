"""The reducts and the core of a prepared `Search`."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.progress import bind_activity
from nrsref.reducts.levels import iter_levels_by_definition, iter_levels_with_pruning
from nrsref.reducts.problem import LimitReached, ReductLimits, ReductProblem
from nrsref.reducts.result import GreedyStanding, ReductList
from nrsref.reference import reducts as reference_reducts
from nrsref.scorer import Subset
from nrsref.search.events import remove_feature
from nrsref.selection import Search


def list_reducts(
    search: Search, max_subsets: int | None = None, timeout: float | None = None
) -> ReductList:
    """List the reducts of a search's method. A limit raises no error: read `complete`.

    Parameters
    ----------
    search : Search
        From `nrsref.api.prepare`.
    max_subsets, timeout
        As for `nrsref.find_reducts`.

    Returns
    -------
    ReductList
    """
    problem = _make_problem(search)
    limits = ReductLimits(search, max_subsets, timeout)
    selection = search.make_result(search.run())
    monotone_core = _find_monotone_core(problem)

    minimal_subsets: list[Subset] = []
    max_size = len(search.included) - 1
    limit = ""
    try:
        for level in _iter_levels(problem, limits, monotone_core):
            minimal_subsets += level
            max_size += 1
        max_size = len(search.features)
    except LimitReached as error:
        limit = error.reason
    accepted_subsets = filter(problem.is_accepted, minimal_subsets)
    reducts = tuple(map(problem.to_full_subset, accepted_subsets))

    core: Subset | None = reference_reducts.core(reducts)
    if limit and monotone_core is not None:
        core = problem.to_full_subset(monotone_core)
    elif limit and not (reducts and core == problem.to_full_subset(())):
        core = None

    selected = tuple(sorted(selection.selected))
    greedy = GreedyStanding(
        selected=selected,
        is_sufficient=problem.is_sufficient(_remove_included(problem, selected)),
        is_reduct=selected in reducts if len(selected) <= max_size else is_reduct(search, selected),
        excess=len(selected) - len(reducts[0]) if reducts else None,
    )
    return ReductList(
        reducts=reducts,
        core=core,
        greedy=greedy,
        selection=selection,
        full_score=problem.full_score,
        max_size=max_size,
        limit=limit,
        rejected_count=len(minimal_subsets) - len(reducts),
    )


def compute_core(
    search: Search, max_subsets: int | None = None, timeout: float | None = None
) -> Subset:
    """Return the features that are in every reduct, listing only as many reducts as that takes.

    Parameters
    ----------
    search : Search
        From `nrsref.api.prepare`.
    max_subsets, timeout
        As for `nrsref.find_reducts`.

    Returns
    -------
    tuple of int

    Raises
    ------
    InputError
        If a limit leaves the core unknown.
    """
    problem = _make_problem(search)
    limits = ReductLimits(search, max_subsets, timeout)
    if (monotone_core := _find_monotone_core(problem)) is not None:
        return problem.to_full_subset(monotone_core)
    reducts: list[Subset] = []
    try:
        for level in _iter_levels(problem, limits, None):
            reducts += filter(problem.is_accepted, level)
            if reducts and not reference_reducts.core(reducts):
                break
    except LimitReached as error:
        raise InputError(
            t"the core of {search.method.name} on {search.table.source} is unknown: the search for "
            t"its reducts reached {error.reason}. Raise that limit, or use a "
            t"{format_option('prefilter')}",
            kind=ErrorKind.LIMIT_EXCEEDED,
        ) from None
    return problem.to_full_subset(reference_reducts.core(reducts)) if reducts else ()


def is_reduct(search: Search, subset: Iterable[int | str], max_subsets: int = 4096) -> bool | None:
    """Return whether a subset is a reduct, or None if that takes too many scores to decide.

    Parameters
    ----------
    search : Search
        From `nrsref.api.prepare`.
    subset : iterable of int or str
        Features, by index or name.
    max_subsets : int
        The most subsets to score for a measure that is not monotone, which can need all subsets
        of `subset`. A monotone one needs a score for each feature.

    Returns
    -------
    bool or None
    """
    problem = ReductProblem(search)
    features = set(map(search.table.get_feature_index, subset))
    if not (set(search.included) <= features <= set(search.features) and search.is_applicable):
        return False
    free_subset = _remove_included(problem, features)
    score_counter = count(1)

    @cache
    def is_sufficient(other: Subset) -> bool:
        if next(score_counter) > max_subsets:
            raise LimitReached(format_option("max_subsets", max_subsets))
        return problem.is_sufficient(other)

    if search.evaluator.is_monotone:
        reduced_subsets = (remove_feature(free_subset, feature) for feature in free_subset)
        return problem.is_sufficient(free_subset) and not any(
            map(problem.is_sufficient, reduced_subsets)
        )
    try:
        return problem.is_accepted(free_subset) and reference_reducts.is_reduct(
            free_subset, is_sufficient
        )
    except LimitReached:
        return None


def _make_problem(search: Search) -> ReductProblem:
    problem = ReductProblem(search)
    if search.features and not search.is_applicable:
        raise InputError(
            t"the score of {search.method.name} is meaningless on {search.table.source} with these "
            t"options, so it has no reducts; try a smaller {format_option('radius')}",
            kind=ErrorKind.INVALID_DATA,
            parameter="radius",
        )
    return problem


def _remove_included(problem: ReductProblem, features: Iterable[int]) -> Subset:
    return tuple(sorted(set(features).difference(problem.included)))


def _find_monotone_core(problem: ReductProblem) -> Subset | None:
    """Return the free features of the core, or None if the measure may not be monotone."""
    if not problem.evaluator.is_monotone:
        return None
    return problem.find_indispensable_features(bind_activity(problem.search.progress, "the core"))


def _iter_levels(
    problem: ReductProblem, limits: ReductLimits, core: Subset | None
) -> Iterator[list[Subset]]:
    if problem.search.engine == "reference":
        return iter_levels_by_definition(problem, limits)
    return iter_levels_with_pruning(problem, limits, core or ())
