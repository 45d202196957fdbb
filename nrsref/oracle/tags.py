"""A vector's tags. All are computed from its case, so none can become stale."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from nrsref.methods import BALL, PREFILTERS, Method
from nrsref.oracle.answers import MAX_SMALL_CELL_COUNT
from nrsref.reference import NeighborhoodSystem
from nrsref.scorer import Subset
from nrsref.scores import Score, is_rounding_sensitive
from nrsref.search import Screening
from nrsref.search.strategies import ScoreComparison
from nrsref.selection import Result, Search
from nrsref.table.outliers import has_value_near_fence
from nrsref.vector_sets import is_set_1_option

_COMMON_FLOAT_UNSAFE_TAGS = frozenset({"on-radius", "near-tie", "extreme", "exact-only"})

_RELATIVE_RADIUS_MARGIN = Fraction(1, 10**9)
# A generous bound on the relative error of a cell that is parsed to float64 and scaled.
_RELATIVE_CELL_ERROR = Fraction(1, 10**14)
_MAX_SAFE_MAGNITUDE = Fraction(10**300)
_MIN_SAFE_MAGNITUDE = 1 / _MAX_SAFE_MAGNITUDE


def get_float_unsafe_tags(method: Method) -> frozenset[str]:
    """Return the tags of the cases on which a correct float64 version of `method` may fail."""
    return _COMMON_FLOAT_UNSAFE_TAGS.union(check.tag for check in method.measure.boundary_checks)


def compute_tags(search: Search, result: Result) -> tuple[str, ...]:
    """Return the sorted tags for the `result` of `search`."""
    return tuple(sorted({*_iter_coverage_tags(result), *_iter_float_unsafe_tags(search, result)}))


def _iter_coverage_tags(result: Result) -> Iterator[str]:
    """Yield the tags that say what the table holds, which options are set, and what happened."""
    table = result.table
    parameters = result.parameters
    has_missing = any(None in table.get_column(feature) for feature in range(table.n_features))
    yield "small" if table.values.size <= MAX_SMALL_CELL_COUNT else "large"
    yield f"stop-{result.stop.replace('_', '-')}"
    yield "minkowski" if isinstance(parameters.metric, int) else parameters.metric
    conditions = {
        "unscaled": parameters.scale == "none",
        "robust": parameters.scale == "robust",
        "nominal": "nominal" in table.kinds,
        "missing": has_missing or result.dropped_row_count > 0,
        "set-aside": bool(result.constant_features),
        "prefilter": parameters.prefilter is not None,
        "prune": parameters.prune,
        "as-printed": parameters.as_printed,
        "empty": not result.selected,
        "tie": any(step.ties for step in result.steps),
    }
    yield from (tag for tag, applies in conditions.items() if applies)


def _iter_float_unsafe_tags(search: Search, result: Result) -> Iterator[str]:
    system = search.reference_system
    subsets = _list_granulated_subsets(search, result)
    if _has_pair_on_radius(search, subsets):
        yield "on-radius"
    if _has_unexamined_comparisons(search, result):
        yield "exact-only"
    if _has_near_tie(search, result):
        yield "near-tie"
    if _has_extreme_magnitude(system):
        yield "extreme"
    for check in search.method.measure.boundary_checks:
        if check.is_on_boundary(system, subsets, result.rounds):
            yield check.tag


def _has_unexamined_comparisons(search: Search, result: Result) -> bool:
    """Return whether `result` rests on comparisons that the other tags do not examine."""
    parameters = search.parameters
    if parameters.scale == "robust" and has_value_near_fence(search.table):
        return True
    return bool(
        search.is_radius_automatic
        or any(step.partner is not None for step in result.steps)
        or parameters.search in ("floating", "exhaustive")
        or parameters.discretize
        or parameters.granulation
        or not is_set_1_option("prefilter", parameters.prefilter)
    )


def _list_granulated_subsets(search: Search, result: Result) -> list[Subset]:
    """List every subset whose granules influenced `result`."""
    added_features = (*result.included, *(step.feature for step in result.steps))
    subsets = search.method.measure.list_granulated_subsets(
        result.rounds, added_features, search.features
    )
    subsets += [remove_feature(trial.subset, trial.feature) for trial in result.pruning]
    # A target score and a measure's precondition both come from all features.
    if result.stop_event.target_score is not None or search.method.measure.is_applicable:
        subsets.append(search.features)
    return subsets


def remove_feature(subset: Subset, feature: int) -> Subset:
    """Return `subset` without `feature`, in the same order."""
    return tuple(other for other in subset if other != feature)


def _iter_numeric_columns(system: NeighborhoodSystem) -> Iterator[tuple[list[Fraction], Fraction]]:
    """Yield each numeric feature's distinct values, ascending, and the divisor that scales them."""
    for feature in system.features:
        cells = {cell for cell in system.table.get_column(feature) if isinstance(cell, float)}
        if len(cells) > 1:
            values = sorted(map(Fraction, cells))
            is_scaled = system.parameters.scale != "none"
            yield values, (values[-1] - values[0]) if is_scaled else Fraction(1)


def _has_pair_on_radius(search: Search, subsets: Sequence[Subset]) -> bool:
    """Return whether a granule changes when the radius moves by more than float64 error."""
    system = search.reference_system
    margin = system.radius * _RELATIVE_RADIUS_MARGIN
    for values, divisor in _iter_numeric_columns(system):
        margin += _RELATIVE_CELL_ERROR * max(-values[0], values[-1]) / divisor
    inner = _granulate_at_radius(search, max(system.radius - margin, Fraction(0)))
    outer = _granulate_at_radius(search, min(system.radius + margin, _MAX_SAFE_MAGNITUDE))
    return any(inner.granules(subset) != outer.granules(subset) for subset in subsets)


def _granulate_at_radius(search: Search, radius: Fraction) -> NeighborhoodSystem:
    parameters = replace(search.parameters, radius=float(radius))
    granulation = search.method.granulation
    if parameters.radius >= granulation.radius_limit:
        # The granulation is undefined here, but a pair at this distance is still near the radius.
        granulation = BALL
    return granulation.make_reference_system(search.table, parameters, search.features)


def _has_extreme_magnitude(system: NeighborhoodSystem) -> bool:
    """Return whether a cell, or a power of a gap or of the radius, nears the limits of float64."""
    magnitudes = [system.radius]
    for values, divisor in _iter_numeric_columns(system):
        value_range = values[-1] - values[0]
        if max(-values[0], values[-1]) > _MAX_SAFE_MAGNITUDE or value_range < _MIN_SAFE_MAGNITUDE:
            return True
        min_gap = min(high - low for low, high in pairwise(values))
        magnitudes += [min_gap / divisor, value_range / divisor]
    powers = (magnitude ** (system.power or 1) for magnitude in magnitudes if magnitude)
    return not all(_MIN_SAFE_MAGNITUDE < power < _MAX_SAFE_MAGNITUDE for power in powers)


def _has_near_tie(search: Search, result: Result) -> bool:
    """Return whether float64 rounding could reverse a comparison that decided `result`."""
    if result.screening and _has_statistic_on_cutoff(result.screening):
        return True
    return any(_is_unsafe(search, comparison) for comparison in _iter_comparisons(search, result))


def _has_statistic_on_cutoff(screening: Screening) -> bool:
    tie_count = sum(
        map(is_rounding_sensitive, screening.statistics, screening.critical_values, strict=True)
    )
    unavoidable_tie_count = 1 if PREFILTERS[screening.filter].cutoff_is_statistic else 0
    return tie_count > unavoidable_tie_count


def _iter_comparisons(search: Search, result: Result) -> Iterator[ScoreComparison]:
    """Yield every comparison of two scores that the search made."""
    target_score = result.stop_event.target_score
    empty_score = search.score(()) if search.features else None
    yield ScoreComparison(empty_score, target_score, ((), search.features))

    single_scores: dict[int, Score] = {}

    def get_single_score(feature: int) -> Score | None:
        return single_scores[feature] if feature in single_scores else search.score([feature])

    for step in result.rounds:
        scores = dict(zip(step.features, step.scores, strict=True))
        if not step.subset:
            single_scores = scores
        best_subset = step.next_subset
        for feature, score in scores.items():
            if feature != step.feature:
                yield ScoreComparison(
                    step.score, score, (best_subset, step.get_next_subset(feature))
                )
        if search.parameters.ties == "relevance":
            for feature in step.ties:
                subsets = ((step.feature,), (feature,))
                yield ScoreComparison(
                    get_single_score(step.feature), get_single_score(feature), subsets
                )
        yield ScoreComparison(step.score, target_score, (best_subset, search.features))
        yield from search.method.strategy.list_stop_comparisons(
            step, empty_score, search.parameters
        )

    for trial in result.pruning:
        subsets_compared = (trial.subset, remove_feature(trial.subset, trial.feature))
        yield ScoreComparison(trial.score, trial.score_without, subsets_compared)


def _is_unsafe(search: Search, comparison: ScoreComparison) -> bool:
    """Return whether the two scores are close, and float64 need not give them the same bits."""
    first, second, subsets = comparison
    measure = search.method.measure
    if first is None or second is None or not is_rounding_sensitive(first, second):
        return False
    if first != second or subsets is None or not measure.scores_subsets:
        return True
    if measure.is_float_exact(first):
        return False
    if search.method.granulation.has_memberships:
        return True
    # Equal crisp granules go through the same arithmetic.
    system = search.reference_system
    return system.granules(subsets[0]) != system.granules(subsets[1])
