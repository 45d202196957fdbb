"""Figures 2 to 4 of the VPNRS paper: searches on a 10 × 10 grid of radii and values of α.

`objective` is "accuracy", or "h" for the paper's comprehensive index.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from statistics import mean

from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.common import compute_accuracy, list_multiples, run_sweep
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_boolean, format_decimal, format_list
from nrsref.reference import vpnrs
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.table import DecisionTable
from nrsref.text import format_count

RadiusAlphaPoint = tuple[float, float]
RadiusAlphaRegion = list[list[float]]
"""A closed interval of radii, and one of α."""

_RADII = list_multiples("0.05", 1, 10)
_ALPHAS = list_multiples("0.05", 11, 20)
_GRID_POINTS = list(product(_RADII, _ALPHAS))
# For each parameter, the regions of its lower and of its upper five values.
_GRID_HALVES: dict[str, list[RadiusAlphaRegion]] = {
    "radius": [[[0.05, 0.25], [0.55, 1]], [[0.3, 0.5], [0.55, 1]]],
    "α": [[[0.05, 0.5], [0.55, 0.75]], [[0.05, 0.5], [0.8, 1]]],
}
_SMALL_PARAMETER_REGION = [[0.05, 0.15], [0.55, 0.65]]
_MAX_LISTED_POINTS = 5


def _select_on_grid(
    context: ClaimContext, title: str, table: DecisionTable
) -> dict[RadiusAlphaPoint, Subset]:
    """Run Algorithm 1 as printed at every point, because the figures include its last feature."""

    def run_searches() -> dict[RadiusAlphaPoint, Subset]:
        option_sets = [
            {"radius": radius, "alpha": alpha, "as_printed": True} for radius, alpha in _GRID_POINTS
        ]
        results = run_sweep(context, table, "vpnrs", option_sets)
        return {point: result.selected for point, result in zip(_GRID_POINTS, results, strict=True)}

    return context.cache.get_or_compute(("vpnrs", title), run_searches)


def _compute_redundancies(
    context: ClaimContext, title: str, table: DecisionTable
) -> dict[RadiusAlphaPoint, Fraction]:
    return {
        point: vpnrs.redundancy(len(subset), table.n_features)
        for point, subset in _select_on_grid(context, title, table).items()
    }


def _compute_accuracies(
    context: ClaimContext, title: str, table: DecisionTable
) -> dict[RadiusAlphaPoint, Fraction]:
    subsets = _select_on_grid(context, title, table)
    accuracies = {}
    for point in context.track_progress(_GRID_POINTS):
        subset = tuple(sorted(subsets[point]))
        accuracies[point] = context.cache.get_or_compute(
            ("svm", title, subset), partial(compute_accuracy, table, subset, "RBF SVM")
        )
    return accuracies


def _compute_objective(
    context: ClaimContext, title: str, table: DecisionTable, objective: str
) -> Mapping[RadiusAlphaPoint, Score]:
    accuracies = _compute_accuracies(context, title, table)
    if objective == "accuracy":
        return accuracies
    redundancies = _compute_redundancies(context, title, table)
    return {
        point: vpnrs.comprehensive_index(redundancies[point], float(accuracy))
        for point, accuracy in accuracies.items()
    }


def _is_in_region(point: RadiusAlphaPoint, region: RadiusAlphaRegion) -> bool:
    return all(low <= value <= high for value, (low, high) in zip(point, region, strict=True))


def _average_over_region(
    values: Mapping[RadiusAlphaPoint, Fraction], region: RadiusAlphaRegion
) -> Fraction:
    return mean(value for point, value in values.items() if _is_in_region(point, region))


def _find_extremum(
    scores: Mapping[RadiusAlphaPoint, Score], lowest: bool
) -> tuple[Score, list[RadiusAlphaPoint]]:
    """Return the highest of `scores`, or the lowest if `lowest` is set, and its points."""
    extremum = min(scores.values()) if lowest else max(scores.values())
    return extremum, [point for point, score in scores.items() if score == extremum]


def _format_points(points: Iterable[RadiusAlphaPoint]) -> str:
    return format_list(f"({radius:g}, {alpha:g})" for radius, alpha in points)


def compare_region_redundancies(
    context: ClaimContext, regions: dict[str, list[RadiusAlphaRegion]]
) -> ComputationOutput:
    """Yield whether the mean redundancy is lower in the first of each data set's two `regions`."""
    for title, table in context.iter_datasets():
        redundancies = _compute_redundancies(context, title, table)
        first, second = (_average_over_region(redundancies, region) for region in regions[title])
        label = f"{title}, lower in the first region"
        yield ComputedValue(label, format_boolean(first < second), "yes")
        means = f"{format_decimal(first, 2)} against {format_decimal(second, 2)}"
        yield VerdictRemark(f"{title}: mean redundancy {means}.")

        yield f"{title}, subset sizes: a row for each radius, and α from 0.55 to 1."
        subsets = _select_on_grid(context, title, table)
        for radius in _RADII:
            sizes = " ".join(f"{len(subsets[radius, alpha]):2}" for alpha in _ALPHAS)
            yield f"{radius:.2f}: {sizes}"


def describe_redundancy_trends(context: ClaimContext) -> ComputationOutput:
    """Yield whether the mean redundancy rises from the lower to the upper half of each range."""
    for title, table in context.iter_datasets():
        redundancies = _compute_redundancies(context, title, table)
        for parameter, halves in _GRID_HALVES.items():
            lower, upper = (_average_over_region(redundancies, half) for half in halves)
            trend = "rises" if upper > lower else "falls"
            derivation = (
                f"{format_decimal(lower, 2)} in the lower half, "
                f"{format_decimal(upper, 2)} in the upper"
            )
            yield ComputedValue(f"{title}, with {parameter}", trend, "rises", derivation)


def compute_glass_accuracy_range(context: ClaimContext) -> ComputationOutput:
    """Yield the highest and the lowest accuracy on Glass."""
    accuracies = _compute_accuracies(context, "Glass", context.load_dataset("glass"))
    for label, lowest in (("highest", False), ("lowest", True)):
        extremum, points = _find_extremum(accuracies, lowest)
        yield ComputedValue(label, extremum, derivation=f"at {_format_points(points)}")


def find_extreme_points(
    context: ClaimContext, objective: str, lowest: bool = False
) -> ComputationOutput:
    """Yield the points at which `objective` is highest, or lowest if `lowest` is set."""
    for title, table in context.iter_datasets():
        scores = _compute_objective(context, title, table, objective)
        extremum, points = _find_extremum(scores, lowest)
        formatted_extremum = format_decimal(extremum, 3)
        is_listed = len(points) <= _MAX_LISTED_POINTS
        summary = _format_points(points) if is_listed else f"{len(points)} points"
        derivation = f"{objective} {formatted_extremum} at {_format_points(points)}"
        yield ComputedValue(title, summary, derivation=derivation)

        scores_at_printed_points = [
            format_decimal(score, 3)
            for point, score in scores.items()
            if _format_points([point]) in context.claim.printed[title]
        ]
        if scores_at_printed_points:
            yield VerdictRemark(
                f"{title}: the computed extremum is {formatted_extremum}, and the printed points "
                f"give {format_list(scores_at_printed_points)}."
            )


def count_extreme_points_in_regions(
    context: ClaimContext,
    objective: str,
    regions: dict[str, RadiusAlphaRegion],
    lowest: bool = False,
) -> ComputationOutput:
    """Yield whether the majority of the extreme points of `objective` lie in `regions`."""
    for title, table in context.iter_datasets():
        scores = _compute_objective(context, title, table, objective)
        extremum, points = _find_extremum(scores, lowest)
        inside_count = sum(_is_in_region(point, regions[title]) for point in points)
        is_majority = format_boolean(2 * inside_count > len(points))
        derivation = f"{objective} {format_decimal(extremum, 3)} at {_format_points(points)}"
        yield ComputedValue(f"{title}, mostly there", is_majority, "yes", derivation)
        total = format_count(len(points), "computed point")
        yield VerdictRemark(f"{title}: {inside_count} of {total}.")


def compare_small_parameter_accuracy(context: ClaimContext) -> ComputationOutput:
    """Yield whether the mean accuracy at small radii and α is below that of the whole grid."""
    for title, table in context.iter_datasets():
        accuracies = _compute_accuracies(context, title, table)
        region_mean = _average_over_region(accuracies, _SMALL_PARAMETER_REGION)
        grid_mean = mean(accuracies.values())
        is_below = format_boolean(region_mean < grid_mean)
        derivation = f"{format_decimal(region_mean, 3)} against {format_decimal(grid_mean, 3)}"
        yield ComputedValue(f"{title}, below the mean", is_below, "yes", derivation)
