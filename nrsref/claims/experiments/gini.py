"""The Gini paper's curves, and its remark on the voting records.

`features` are numbered from 0. With `skip_constant`, the numbering counts only the columns that
have at least two distinct known values.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from nrsref.api import prepare
from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.common import list_multiples, run_sweep
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_boolean, format_decimal, format_list
from nrsref.scores import Score, is_close, is_greater
from nrsref.table import DecisionTable

_METHODS_BY_TITLE = {
    "HANRS": "nrs",
    "HANMI": "hanmi",
    "HANDI": "handi",
    "HANSI": "hansi",
    "HANGI": "hangi",
    "HANCGI": "hancgi",
}
_METHODS_BY_MEASURE = {"NGI": "hangi", "NCGI": "hancgi"}
_RADII = list_multiples("0.025", 0, 40)


def count_nonempty_selections(context: ClaimContext) -> ComputationOutput:
    """Yield the number of radii at which HANRS selects any feature of the voting records."""
    option_sets = [{"radius": radius} for radius in _RADII]
    results = run_sweep(context, context.load_dataset("voting"), "nrs", option_sets)
    count = sum(bool(result.selected) for result in results)
    derivation = f"of {len(results)} radii from 0 to 1"
    yield ComputedValue("radii at which it selects", count, derivation=derivation)


def find_empty_selections(context: ClaimContext, as_printed: bool) -> ComputationOutput:
    """Yield the methods that select no feature of the voting records, under `as_printed`."""
    table = context.load_dataset("voting")
    empty_titles = []
    for title, method in _METHODS_BY_TITLE.items():
        (result,) = run_sweep(context, table, method, [{"radius": 0.025, "as_printed": as_printed}])
        yield f"{title} selects {len(result.selected)} features."
        if not result.selected:
            empty_titles.append(title)
    yield ComputedValue("selecting nothing", format_list(empty_titles))
    method_count = len(_METHODS_BY_TITLE)
    nonempty_count = method_count - len(empty_titles)
    yield VerdictRemark(f"{nonempty_count} of the {method_count} methods select features.")


def _resolve_features(table: DecisionTable, features: list[int], skip_constant: bool) -> list[int]:
    if not skip_constant:
        return features
    varying = [f for f in range(table.n_features) if len(set(table.get_column(f)) - {None}) > 1]
    return [varying[feature] for feature in features]


def _describe_trend(first: Score, last: Score) -> str:
    if is_close(first, last):
        return "level"
    return "falls" if last < first else "rises"


def _describe_curve(measure: str, curve: Sequence[Score]) -> ComputationOutput:
    points = [format_decimal(score, 3) for score in curve]
    yield f"{measure}: {format_list(points)}"
    yield ComputedValue(f"{measure} overall", _describe_trend(curve[0], curve[-1]))
    yield VerdictRemark(f"{measure} goes from {points[0]} to {points[-1]}.")


def _compute_prefix_curves(
    context: ClaimContext, features: list[int], radius: float, skip_constant: bool
) -> dict[str, list[Score]]:
    """Return each measure's score of every non-empty prefix of `features`."""
    table = context.load_only_dataset()
    indices = _resolve_features(table, features, skip_constant)
    curves = {}
    for measure, method in _METHODS_BY_MEASURE.items():
        search = prepare(table, method, radius=radius)
        curves[measure] = [search.score(indices[:size]) or 0 for size in range(1, len(indices) + 1)]
    return curves


def describe_prefix_curves(
    context: ClaimContext, features: list[int], radius: float
) -> ComputationOutput:
    """Yield the trend and the last value of both measures, as `features` are added at `radius`."""
    curves = _compute_prefix_curves(context, features, radius, skip_constant=False)
    for measure, curve in curves.items():
        yield from _describe_curve(measure, curve)
        yield ComputedValue(f"{measure} at the end", curve[-1])


def describe_prefix_step(
    context: ClaimContext, features: list[int], radius: float, skip_constant: bool, size: int
) -> ComputationOutput:
    """Yield how both measures change when the prefix of `features` grows to `size`, and later."""
    decreases = {}
    for measure, curve in _compute_prefix_curves(context, features, radius, skip_constant).items():
        yield from _describe_curve(measure, curve)
        trend = _describe_trend(curve[size - 2], curve[size - 1])
        yield ComputedValue(f"{measure} at feature {size}", trend)
        by_size = {n: before - after for n, (before, after) in enumerate(pairwise(curve), 2)}
        rank = sum(decrease >= by_size[size] for decrease in by_size.values())
        decrease = format_decimal(by_size[size], 3)
        yield VerdictRemark(f"Its fall at {size}, {decrease}, ranks {rank} in size.")
        decreases[measure] = by_size
    diverges = any(
        is_greater(decreases["NGI"][n], 0) and is_greater(0, decreases["NCGI"][n])
        for n in range(size + 1, len(features) + 1)
    )
    yield ComputedValue("later, NGI falls where NCGI rises", format_boolean(diverges))


def _compute_radius_curve(context: ClaimContext, method: str, indices: list[int]) -> list[Score]:
    """Return the score that `method` gives the features `indices` at each of `_RADII`."""
    search = prepare(context.load_only_dataset(), method)
    radii = context.track_progress(_RADII)
    return [search.vary(radius=radius).score(indices) or 0 for radius in radii]


def _format_by_measure(values: Mapping[str, Score], separator: str) -> str:
    return format_list(
        f"{measure}{separator}{format_decimal(value, 3)}" for measure, value in values.items()
    )


def describe_radius_curves(
    context: ClaimContext,
    features: list[int],
    skip_constant: bool = False,
    interval: list[float] | None = None,
) -> ComputationOutput:
    """Yield the trend of both measures of `features` over the radii 0 to 1, and in `interval`."""
    table = context.load_only_dataset()
    indices = _resolve_features(table, features, skip_constant)
    curves = {
        measure: _compute_radius_curve(context, method, indices)
        for measure, method in _METHODS_BY_MEASURE.items()
    }
    for measure, curve in curves.items():
        yield from _describe_curve(measure, curve)
    proportions = (Fraction(int(size), table.n_samples) for size in np.bincount(table.labels))
    table_index = 1 - sum(proportion**2 for proportion in proportions)
    yield VerdictRemark(f"The whole table's GI is {format_decimal(table_index, 3)}.")

    if "smaller range" in context.claim.printed:
        ranges = {measure: max(curve) - min(curve) for measure, curve in curves.items()}
        measure = min(ranges, key=ranges.__getitem__)
        yield ComputedValue("smaller range", measure, derivation=_format_by_measure(ranges, " "))
    if interval:
        start, stop = map(_RADII.index, interval)
        increases = {measure: curve[stop] - curve[start] for measure, curve in curves.items()}
        yield ComputedValue(
            f"rises more from {interval[0]} to {interval[1]}",
            max(increases, key=increases.__getitem__),
            derivation=_format_by_measure(increases, " by "),
        )


def describe_small_radii(
    context: ClaimContext, features: list[int], max_radius: float
) -> ComputationOutput:
    """Yield the nonzero values of the NGI of `features` at the radii up to `max_radius`."""
    curve = _compute_radius_curve(context, _METHODS_BY_MEASURE["NGI"], features)
    points = format_list(
        f"{format_decimal(score, 4)} at {radius:g}"
        for radius, score in zip(_RADII, curve, strict=True)
        if radius <= max_radius and score != 0
    )
    yield VerdictRemark(f"NGI is 0 at smaller radii, and then {points}.")
