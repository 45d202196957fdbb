"""Likely causes of a divergence: known defects, and options under which the answer is correct."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import Any

from nrsref.domains import METRIC_POWERS, IntegerDomain, RealDomain
from nrsref.errors import InputError
from nrsref.oracle.answers import SCORE_KEYS, ProtocolAnswer, compute_answer, parse_score
from nrsref.oracle.cases import format_decimal
from nrsref.oracle.divergence import AnswerComparator, Divergence
from nrsref.parameters import PARAMETER_SPECS, ParameterSpec
from nrsref.scorer import Subset

OptionChange = tuple[str, dict[str, Any]]
"""The description of a defect, and the option values that reproduce it."""

_STRICT_RADIUS_CAUSE = (
    "a pair exactly on the radius is excluded: the test is < where it must be <=, or it is done "
    "in floats, which round (for floats, use the float profile)"
)
_ROUNDING_CAUSE = "a pair very near the radius is misjudged, as floats round; compare it exactly"

# By option, then by the value that the implementation appears to use. Earlier causes rank first.
_WRONG_VALUE_CAUSES: dict[str, dict[Any, str]] = {
    "missing": {
        "value": "a missing cell is treated as a distinct value",
        "match": "a missing cell is taken to match every value",
        "drop": "rows with a missing cell are dropped",
    },
    "scale": {
        "minmax": "the features are scaled, though scale is none",
        "none": "the features are not scaled",
    },
    "inclusion": {
        "universe": "the inclusion degree divides by n, not by the granule's size",
        "ziarko": "the inclusion degree is Ziarko's, which divides by the granule's size",
    },
    "as_printed": {
        False: "as_printed is ignored",
        True: "the paper is followed as printed, where it has a misprint",
    },
    "prune": {
        False: "the selection is not pruned",
        True: "the selection is pruned, though prune is false",
    },
    "ties": {
        "position": "ties go to the lowest feature index, though ties is relevance",
        "relevance": "ties go to the most relevant feature, though ties is position",
    },
    "metric": {name: f"the distance is {name}, whatever the metric" for name in METRIC_POWERS},
}
_LOGARITHM_BASES = {"2": 2, "e": math.e, "10": 10}
# On tables up to this size, the reference engine is the faster one.
_MAX_REFERENCE_ROW_COUNT = 30


def match_known_errors(
    comparator: AnswerComparator, answer: Any, divergence: Divergence
) -> Iterator[str]:
    """Yield the defects whose signature `divergence` has, the most likely first."""
    if divergence.kind == "id":
        yield "the answers are out of order: write exactly one line for each case, in order"
    if divergence.kind in ("id", "malformed"):
        return
    if divergence.samples and divergence.subset:
        yield from _match_pair_errors(
            comparator, divergence, divergence.subset, *divergence.samples
        )
    elif divergence.kind in SCORE_KEYS or divergence.kind in comparator.term_names:
        yield from _match_score_errors(comparator, divergence)
    else:
        yield from _match_search_errors(comparator, divergence)
    yield from _match_index_errors(comparator.expected, answer["selected"], divergence)


def find_matching_options(
    comparator: AnswerComparator, answer: ProtocolAnswer, causes: Collection[str] | None = None
) -> Iterator[str]:
    """Yield the defects that act like one changed option, under which all of `answer` is correct.

    If `causes` is set, only those defects are tried.
    """
    for cause, variant in _iter_variants(comparator, causes):
        if not variant.find_first_divergence(answer):
            yield cause


def is_ruled_out(comparator: AnswerComparator, cause: str) -> bool:
    """Return whether an implementation with the defect `cause` could not have passed the case."""
    return any(
        variant.expected["selected"] != comparator.expected["selected"]
        for _, variant in _iter_variants(comparator, [cause])
    )


def _match_pair_errors(
    comparator: AnswerComparator, divergence: Divergence, subset: Subset, x: int, y: int
) -> Iterator[str]:
    system = comparator.search.reference_system
    if sorted(divergence.actual) == [member + 1 for member in divergence.expected]:
        yield "sample indices count from 1; they must count from 0"
        return
    if x == y:
        yield "a sample is excluded from its own granule"
        return
    if y not in system.universe or not comparator.is_ball_granule(x, subset):
        return

    power = system.power or 1
    powered_distance = system.powered_distance(x, y, subset)
    powered_radius = system.radius**power
    nominal_features = [feature for feature in subset if system.table.kinds[feature] == "nominal"]
    if powered_distance == powered_radius:
        yield _STRICT_RADIUS_CAUSE
    elif abs(powered_distance - powered_radius) <= powered_radius * Fraction(power, 10**6):
        yield _ROUNDING_CAUSE
    elif any(system.values(feature)[sample] is None for feature in subset for sample in (x, y)):
        yield f"a missing cell is not treated as missing={system.parameters.missing} requires"
    elif any(system.gap(x, y, feature) for feature in nominal_features):
        yield "the gap between two different nominal values must be 1"


def _match_score_errors(comparator: AnswerComparator, divergence: Divergence) -> Iterator[str]:
    expected = parse_score(divergence.expected)
    actual = parse_score(divergence.actual)
    if math.isclose(actual, expected, rel_tol=1e-4, abs_tol=1e-6):
        yield "the score is rounded; print 17 digits of a double, or raise the tolerance"
        return
    if expected == 0:
        return

    causes_by_ratio = [
        (
            math.log(_LOGARITHM_BASES[expected_base], _LOGARITHM_BASES[actual_base]),
            f"logarithms are to base {actual_base}; here they must be to base {expected_base}",
        )
        for expected_base, actual_base in permutations(_LOGARITHM_BASES, 2)
    ]
    sum_cause = "the score is a sum over the samples; it must be divided by their number"
    causes_by_ratio += [
        (comparator.search.table.n_samples, sum_cause),
        (-1, "the sign is reversed"),
    ]
    for ratio, cause in causes_by_ratio:
        if math.isclose(actual / expected, ratio, rel_tol=1e-6):
            yield cause


def _match_search_errors(comparator: AnswerComparator, divergence: Divergence) -> Iterator[str]:
    if divergence.kind == "feature" and divergence.step:
        ties = comparator.rounds[divergence.step - 1]["ties"]
        if divergence.actual in ties:
            winner = "the last of a tie" if divergence.actual == max(ties) else "another of a tie"
            yield f"{winner} wins; scores within 1e-12 are equal, and the option ties decides"
    elif divergence.kind == "steps":
        extra_step_count = len(divergence.actual) - len(divergence.expected)
        if abs(extra_step_count) == 1:
            yield f"the search stops one step {'late' if extra_step_count > 0 else 'early'}"


def _match_index_errors(
    expected: ProtocolAnswer, selected: list[int], divergence: Divergence
) -> Iterator[str]:
    if divergence.kind in ("feature", "selected", "candidates"):
        if selected and selected == [feature + 1 for feature in expected["selected"]]:
            yield "feature indices count from 1; they must count from 0"
        if selected != expected["selected"] and selected == sorted(expected["selected"]):
            yield "selected is sorted; it must be in the order of selection"
    used_features = divergence.actual if divergence.kind == "candidates" else selected
    if divergence.kind == "set_aside" or set(used_features) & set(expected["set_aside"]):
        yield "a feature on which every gap is 0 must be set aside, and no other"


def _iter_variants(
    comparator: AnswerComparator, causes: Collection[str] | None
) -> Iterator[tuple[str, AnswerComparator]]:
    """Yield each defect with a comparator for the answer that it would produce."""
    vector = comparator.vector
    engine = "reference" if len(vector.case["rows"]) <= _MAX_REFERENCE_ROW_COUNT else "fast"
    for cause, changes in _iter_option_changes(comparator):
        if causes is not None and cause not in causes:
            continue
        case = {**vector.case, "parameters": {**vector.case["parameters"], **changes}}
        try:
            expected = compute_answer(case, engine, method=vector.definition, with_granules=False)
        except InputError:
            # The method or the table does not allow this value.
            continue
        variant = replace(vector, case=case, expected=expected)
        yield cause, AnswerComparator(variant, comparator.tolerance)


def _iter_option_changes(comparator: AnswerComparator) -> Iterator[OptionChange]:
    parameters = comparator.search.parameters
    options = comparator.search.method.get_effective_options(parameters)
    if "radius" in options:
        yield from _iter_radius_changes(parameters.radius, parameters.power or 1)
    for name, causes in _WRONG_VALUE_CAUSES.items():
        for value, cause in causes.items():
            if (name, value, options.get(name)) == ("scale", "minmax", "robust"):
                cause = "outliers are not clipped, though scale is robust"
            if name in options and value != options[name]:
                yield cause, {name: value}
    if "alpha" in options:
        cause = "an inclusion degree equal to alpha is excluded: > for >=, or floats that round"
        yield cause, {"alpha": parameters.alpha + 1e-12}
    yield from _iter_ignored_numbers(options, comparator.search.method.parameter_specs)
    for name, spec in PARAMETER_SPECS.items():
        if (
            spec.default is None
            and options.get(name)
            and not isinstance(spec.domain, IntegerDomain)
        ):
            remaining_names = comparator.vector.resolve_method().get_option_names(
                **options | {name: None}
            )
            dependent_names = [other for other in options if other not in remaining_names]
            yield f"{name} is ignored", dict.fromkeys([name, *dependent_names])


def _iter_radius_changes(radius: float, power: int) -> Iterator[OptionChange]:
    yield _STRICT_RADIUS_CAUSE, {"radius": radius * (1 - 1e-13)}
    yield _ROUNDING_CAUSE, {"radius": radius * (1 + 1e-7)}
    if power > 1:
        cause = "the sum of the gaps' powers is compared with the radius, not with its power"
        yield cause, {"radius": radius ** (1 / power)}


def _iter_ignored_numbers(
    options: dict[str, Any], specs: Mapping[str, ParameterSpec]
) -> Iterator[OptionChange]:
    """Yield a change that resets each numeric option to its default."""
    for name, value in options.items():
        spec = specs[name]
        if isinstance(spec.domain, RealDomain | IntegerDomain) and value not in (
            None,
            spec.default,
        ):
            cause = f"{name} is ignored"
            if spec.default is not None:
                cause += f", and taken as {format_decimal(float(spec.default))}"
            yield cause, {name: spec.default}
