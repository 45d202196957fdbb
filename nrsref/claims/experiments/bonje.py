"""Tables 3 and 4 of the BONJE paper. As there, the output numbers the features from 1."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from statistics import mean

import numpy as np

from nrsref.api import prepare
from nrsref.claims.arithmetic.bonje import get_published_subset
from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.common import (
    compute_accuracy,
    list_multiples,
    make_ten_folds,
    run_search,
    run_sweep,
)
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_boolean, format_decimal, format_list
from nrsref.reference import NeighborhoodSystem
from nrsref.scorer import Subset
from nrsref.scores import is_greater
from nrsref.selection import Result, Search
from nrsref.table import DecisionTable

SUBSTITUTE_CLASSIFIERS = {"KNN": "3-NN", "SVM": "linear SVM", "C4.5": "entropy tree"}
# Wine, with 178² × 13 gaps, is the largest table that the reference engine searches in 2 seconds.
_MAX_REFERENCE_GAP_COUNT = 420_000


def _format_feature_numbers(features: Iterable[int]) -> str:
    return format_list(feature + 1 for feature in features)


def _prepare_search(
    context: ClaimContext, title: str, table: DecisionTable, engine: str = "fast"
) -> Search:
    """Prepare BONJE on `table`, at the radius that Table 3 gives for `title`."""
    radius = context.get_printed_table(3)[title, "radius"]
    return prepare(table, "bonje", engine=engine, radius=radius)


def _select_cached(context: ClaimContext, title: str, table: DecisionTable) -> Result:
    """Run BONJE on `table`. A slow run uses the reference engine if the table is small."""
    is_small = table.n_samples**2 * table.n_features <= _MAX_REFERENCE_GAP_COUNT
    engine = "reference" if is_small and context.slow else "fast"
    return context.cache.get_or_compute(
        ("bonje", title), lambda: run_search(_prepare_search(context, title, table, engine))
    )


def _format_steps(result: Result) -> ComputationOutput:
    yield f"Radius {result.parameters.radius:g}, {result.engine} engine."
    for step in result.steps:
        tie_note = f" ({step.tie_note})" if step.ties else ""
        yield f"Select {step.feature + 1}: H = {format_decimal(step.score, 4)}{tie_note}"
    yield f"All features: H = {format_decimal(result.stop_event.target_score or 0, 4)}"


def compare_subsets(context: ClaimContext) -> ComputationOutput:
    """Yield the selected features of each data set, and their overlap with Table 4."""
    for title, table in context.iter_datasets():
        result = _select_cached(context, title, table)
        published = get_published_subset(context, title)
        yield from _format_steps(result)
        yield ComputedValue(
            title, _format_feature_numbers(result.selected), _format_feature_numbers(published)
        )
        pairs = zip(result.selected, published, strict=False)
        prefix_length = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        common_count = len(set(result.selected) & set(published))
        yield VerdictRemark(
            f"In common: {common_count} of {len(published)}. Common prefix length: {prefix_length}."
        )
        if tied := [step.feature for step in result.steps if step.ties]:
            yield VerdictRemark(
                f"Selected on a tie, by column order: {_format_feature_numbers(tied)}."
            )


def select_on_rounded_wine(context: ClaimContext) -> ComputationOutput:
    """Yield the subset of Wine after its scaled values are rounded to two decimal places."""
    table = context.load_dataset("wine")
    system = NeighborhoodSystem(table)
    columns = [
        [float(format_decimal(Fraction(value or 0), 2)) for value in system.values(feature)]
        for feature in range(table.n_features)
    ]
    rounded_table = replace(table, values=np.array(columns).T)
    result = run_search(_prepare_search(context, "Wine", rounded_table))
    yield from _format_steps(result)
    published = _format_feature_numbers(sorted(get_published_subset(context, "Wine")))
    yield ComputedValue("the set", _format_feature_numbers(sorted(result.selected)), published)
    yield VerdictRemark(f"The order is {_format_feature_numbers(result.selected)}.")


def select_from_published_start(context: ClaimContext) -> ComputationOutput:
    """Yield the subset of Wine when the search starts from the first feature of Table 4."""
    search = _prepare_search(context, "Wine", context.load_dataset("wine"))
    published = get_published_subset(context, "Wine")
    result = run_search(search, start=published[:1])
    yield from _format_steps(result)
    yield ComputedValue(
        "in order", _format_feature_numbers(result.selected), _format_feature_numbers(published)
    )
    scores = {feature: search.score([feature]) or 0 for feature in search.features}
    best_feature = max(scores, key=scores.__getitem__)
    clauses = (
        f"feature {feature + 1} scores {format_decimal(scores[feature], 4)}"
        for feature in (published[0], best_feature)
    )
    yield VerdictRemark(f"Alone, {' and '.join(clauses)}.")


def compare_subset_sizes(context: ClaimContext) -> ComputationOutput:
    """Yield the number of selected features of each data set, to be compared with Table 3."""
    for title, table in context.iter_datasets():
        printed = context.get_printed_table(3).cells[title]["features"]
        yield ComputedValue(title, len(_select_cached(context, title, table).selected), printed)


def score_published_subsets(context: ClaimContext) -> ComputationOutput:
    """Yield whether each published subset meets condition 1 of Definition 7."""
    for title, table in context.iter_datasets():
        search = _prepare_search(context, title, table)
        score = search.score(get_published_subset(context, title)) or 0
        target_score = search.target_score or 0
        reaches_target = not is_greater(target_score, score)
        derivation = f"{format_decimal(score, 4)} against {format_decimal(target_score, 4)}"
        yield ComputedValue(title, format_boolean(reaches_target), "yes", derivation)
        if not reaches_target:
            yield VerdictRemark(f"{title} scores {derivation}.")


def compare_accuracies(
    context: ClaimContext, classifiers: list[str], all_features: bool = False
) -> ComputationOutput:
    """Yield the accuracy of `classifiers` on the published subsets, or on `all_features`."""
    column_prefix = "raw " if all_features else ""
    for title, table in context.iter_datasets():
        features = range(table.n_features) if all_features else get_published_subset(context, title)
        splits = make_ten_folds(table, repeat_count=1 if all_features else 3)
        for classifier in classifiers:
            substitute = SUBSTITUTE_CLASSIFIERS[classifier]
            accuracy = compute_accuracy(table, features, substitute, splits)
            printed = context.get_printed_table(3).cells[title][column_prefix + classifier]
            yield ComputedValue(f"{title} {classifier}", accuracy, printed, substitute)


def _select_at_radii(context: ClaimContext, radii: list[float]) -> dict[float, Subset]:
    option_sets = [{"radius": radius} for radius in radii]
    results = run_sweep(context, context.load_only_dataset(), "bonje", option_sets)
    return {radius: result.selected for radius, result in zip(radii, results, strict=True)}


def find_radius_of_best_accuracy(context: ClaimContext, radii: list[float]) -> ComputationOutput:
    """Yield the one of `radii` whose subset has the highest mean accuracy over the classifiers."""
    table = context.load_only_dataset()
    splits = make_ten_folds(table, repeat_count=3)
    accuracies = {
        radius: mean(
            compute_accuracy(table, subset, classifier, splits)
            for classifier in SUBSTITUTE_CLASSIFIERS.values()
        )
        for radius, subset in _select_at_radii(context, radii).items()
    }
    # The radius is compared as text, because the number 0.15 would match a printed 0.1.
    yield ComputedValue("radius", str(max(accuracies, key=accuracies.__getitem__)))
    terms = (f"{format_decimal(value, 3)} at {radius}" for radius, value in accuracies.items())
    yield VerdictRemark(f"Mean accuracies: {format_list(terms)}.")


def find_radius_of_smallest_subset(context: ClaimContext, radii: list[float]) -> ComputationOutput:
    """Yield the one of `radii` at which the fewest features are selected."""
    sizes = {radius: len(subset) for radius, subset in _select_at_radii(context, radii).items()}
    yield ComputedValue("radius", str(min(sizes, key=sizes.__getitem__)))
    terms = (f"{size} at {radius}" for radius, size in sizes.items())
    yield VerdictRemark(f"Subset sizes: {format_list(terms)}.")


def compare_sizes_across_radii(context: ClaimContext) -> ComputationOutput:
    """Yield whether the subset at radius 0.3 is larger than those at all radii up to 0.15."""
    subsets = _select_at_radii(context, list_multiples("0.05", 1, 20))
    sizes = {radius: len(subset) for radius, subset in subsets.items()}
    is_larger = all(sizes[0.3] > size for radius, size in sizes.items() if radius <= 0.15)
    label = "more features at 0.3 than at any radius to 0.15"
    yield ComputedValue(label, format_boolean(is_larger))
    yield VerdictRemark(f"Sizes at radii 0.05, 0.1, ..., 1: {format_list(sizes.values())}.")
