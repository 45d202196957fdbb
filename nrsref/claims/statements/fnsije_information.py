"""The FNSIJE paper's statements about its indices and self-information, for each class."""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    OrderRelation,
    StatementInstances,
    compare_sides,
    is_greater_or_close,
)
from nrsref.reference import FuzzyGranules, Granules, fnsije, neighborhood
from nrsref.scorer import Subset
from nrsref.scores import is_close, is_greater

_FUNCTIONS_BY_SYMBOL: dict[str, Callable[..., Any]] = {
    "opt": fnsije.optimistic_index,
    "pess": fnsije.pessimistic_index,
    "ρ1": fnsije.optimistic_precision,
    "ω1": fnsije.optimistic_roughness,
    "ρ2": fnsije.pessimistic_precision,
    "ω2": fnsije.pessimistic_roughness,
    "ρ3": fnsije.tolerance_precision,
    "ω3": fnsije.tolerance_roughness,
    "I1": fnsije.optimistic_information,
    "I2": fnsije.pessimistic_information,
    "I3": fnsije.optimistic_pessimistic_information,
    "I4": fnsije.tolerance_information,
}
_PRECISION_BY_INFORMATION = {"I1": "ρ1", "I2": "ρ2", "I4": "ρ3"}

ClassQuantities = dict[str, Any]
"""For one subset and one class: "B", "class", its size "dec", and every symbol's value."""


@lru_cache(128)
def compute_fuzzy_granules(case: StatementCase) -> dict[Subset, FuzzyGranules]:
    """Return the fuzzy granules under every subset of `case`, with its radius as λ."""
    return {B: fnsije.fuzzy_granules(case.system, B) for B in case.granules}


def compute_supports(case: StatementCase) -> dict[Subset, Granules]:
    """Return the supports of the fuzzy granules under every subset of `case`."""
    return {B: fnsije.support(granules) for B, granules in compute_fuzzy_granules(case).items()}


@lru_cache(128)
def _compute_quantities(case: StatementCase) -> list[dict[Subset, ClassQuantities]]:
    """Return the quantities of `case`, by class index and then by subset."""
    supports = compute_supports(case)
    return [
        {
            B: {"B": B, "class": D, "dec": len(D)}
            | {symbol: function(N, D) for symbol, function in _FUNCTIONS_BY_SYMBOL.items()}
            for B, N in supports.items()
        }
        for D in case.system.classes
    ]


def _iter_quantities(case: StatementCase) -> Iterator[ClassQuantities]:
    for by_subset in _compute_quantities(case):
        yield from by_subset.values()


def _iter_nested_quantities(
    case: StatementCase,
) -> Iterator[tuple[ClassQuantities, ClassQuantities, dict[str, Any]]]:
    """Yield a class's quantities under B1 and under a superset B2, and those three variables."""
    for by_subset in _compute_quantities(case):
        for P, Q in case.nested_subsets:
            yield by_subset[P], by_subset[Q], {"class": by_subset[P]["class"], "B1": P, "B2": Q}


def _select_variables(values: ClassQuantities, *symbols: str) -> ClassQuantities:
    return {name: values[name] for name in ("B", "class", *symbols)}


def _test_monotonicity(
    case: StatementCase, relations: dict[str, OrderRelation]
) -> StatementInstances:
    """Test each of `relations` between its symbol's value under B1 and under a superset B2."""
    for before, after, variables in _iter_nested_quantities(case):
        for symbol, relation in relations.items():
            operands = {f"{symbol} under B1": before[symbol], f"{symbol} under B2": after[symbol]}
            yield relation(before[symbol], after[symbol]), variables | operands


def check_indices_are_ordered(case: StatementCase) -> StatementInstances:
    """Check that opt ≤ dec ≤ pess."""
    for values in _iter_quantities(case):
        is_true = values["opt"] <= values["dec"] <= values["pess"]
        yield is_true, _select_variables(values, "opt", "dec", "pess")


def check_indices_are_monotone(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers opt, and never raises pess."""
    return _test_monotonicity(case, {"opt": operator.le, "pess": operator.ge})


def check_precision_range(case: StatementCase) -> StatementInstances:
    """Check that precisions and roughnesses lie in [0, 1], with ρ1 = 1, ρ1 = 0 and ρ2 = 1 exactly
    where opt = dec, opt = 0 and pess = dec.
    """
    symbols = ("ρ1", "ω1", "ρ2", "ω2", "ρ3", "ω3")
    for values in _iter_quantities(case):
        is_true = (
            all(0 <= values[symbol] <= 1 for symbol in symbols)
            and (values["ρ1"] == 1) == (values["opt"] == values["dec"])
            and (values["ρ1"] == 0) == (values["opt"] == 0)
            and (values["ρ2"] == 1) == (values["pess"] == values["dec"])
        )
        yield is_true, _select_variables(values, *symbols)


def check_optimistic_precision_grows(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers ρ1, and never raises ω1."""
    return _test_monotonicity(case, {"ρ1": operator.le, "ω1": operator.ge})


def check_pessimistic_precision_grows(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers ρ2, and never raises ω2."""
    return _test_monotonicity(case, {"ρ2": operator.le, "ω2": operator.ge})


def check_tolerance_precision_grows(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers ρ3 or raises ω3; ρ3 = ρ1 ρ2; ω3 = ω1 + ω2 - ω1 ω2."""
    yield from _test_monotonicity(case, {"ρ3": operator.le, "ω3": operator.ge})
    for values in _iter_quantities(case):
        precision = values["ρ1"] * values["ρ2"]
        roughness = values["ω1"] + values["ω2"] - values["ω1"] * values["ω2"]
        is_true = values["ρ3"] == precision and values["ω3"] == roughness
        yield is_true, _select_variables(values, "ρ1", "ρ2", "ρ3", "ω3")


def check_i1_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises I1."""
    return _test_monotonicity(case, {"I1": is_greater_or_close})


def check_i2_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises I2."""
    return _test_monotonicity(case, {"I2": is_greater_or_close})


def check_i3_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises I3."""
    return _test_monotonicity(case, {"I3": is_greater_or_close})


def check_i4_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises I4."""
    return _test_monotonicity(case, {"I4": is_greater_or_close})


def check_total_i4_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises I4(D), the sum over the classes."""
    classes = case.system.classes
    totals = {B: fnsije.decision_information(N, classes) for B, N in compute_supports(case).items()}
    for P, Q in case.nested_subsets:
        variables = {"B1": P, "B2": Q, "I4(D) under B1": totals[P], "I4(D) under B2": totals[Q]}
        yield is_greater_or_close(totals[P], totals[Q]), variables


def check_zero_i1_means_consistent(case: StatementCase) -> StatementInstances:
    """Check that I1(D) is 0 if and only if the positive region is U."""
    classes = case.system.classes
    for B, N in compute_supports(case).items():
        total = fnsije.decision_information(N, classes, fnsije.optimistic_information)
        dependency = neighborhood.dependency(N, classes)
        yield (total == 0) == (dependency == 1), {"B": B, "I1(D)": total, "dependency": dependency}


def check_i4_bounds_i3(case: StatementCase) -> StatementInstances:
    """Check that I4 ≥ I3, and that where both are finite they differ by the Δ of the proof."""
    for values in _iter_quantities(case):
        is_true = is_greater_or_close(values["I4"], values["I3"])
        if values["opt"] > 0:
            first_term = (values["ω1"] - 1) * values["ω2"] * math.log(values["ρ1"])
            second_term = (values["ω2"] - 1) * values["ω1"] * math.log(values["ρ2"])
            is_true = is_true and is_close(values["I4"], values["I3"] + first_term + second_term)
        yield is_true, _select_variables(values, "I3", "I4")


def check_i4_has_largest_change(case: StatementCase) -> StatementInstances:
    """Check that adding features lowers I4 at least as much as I1, I2 and I3, if all are finite."""
    for before, after, variables in _iter_nested_quantities(case):
        if before["opt"] > 0:
            decreases = {
                f"fall of {symbol}": before[symbol] - after[symbol]
                for symbol in ("I1", "I2", "I3", "I4")
            }
            is_true = is_greater_or_close(decreases["fall of I4"], max(decreases.values()))
            yield is_true, variables | decreases


def _test_proof_step(
    case: StatementCase, combine: Callable[[Fraction, Fraction], Fraction]
) -> StatementInstances:
    """Test I4 = -ω3 log(`combine`(ρ1, ρ2)), wherever I4 is finite and positive."""
    for values in _iter_quantities(case):
        if 0 < values["ρ3"] < 1:
            right = -values["ω3"] * math.log(combine(values["ρ1"], values["ρ2"]))
            yield compare_sides(values["I4"], right, **_select_variables(values))


def check_i4_from_sum(case: StatementCase) -> StatementInstances:
    """Check that I4 = -ω3 log(ρ1 + ρ2)."""
    return _test_proof_step(case, operator.add)


def check_i4_from_product(case: StatementCase) -> StatementInstances:
    """Check that I4 = -ω3 log(ρ1 ρ2)."""
    return _test_proof_step(case, operator.mul)


def _list_information_pairs(case: StatementCase) -> list[tuple[Fraction, float]]:
    """Return the distinct pairs of a precision p and its self-information, ordered by p."""
    return sorted(
        {
            (values[precision], values[information])
            for values in _iter_quantities(case)
            for information, precision in _PRECISION_BY_INFORMATION.items()
        }
    )


def check_information_is_nonnegative(case: StatementCase) -> StatementInstances:
    """Check that I1, I2 and I4 are non-negative, and infinite exactly at precision 0."""
    for p, information in _list_information_pairs(case):
        yield information >= 0 and (p == 0) == math.isinf(information), {"p": p, "I": information}


def check_information_at_zero_is_one(case: StatementCase) -> StatementInstances:
    """Check that at precision 0, the self-information is 1."""
    for p, information in _list_information_pairs(case):
        if p == 0:
            yield information == 1, {"p": p, "I": information}


def check_information_at_one_is_zero(case: StatementCase) -> StatementInstances:
    """Check that at precision 1, the self-information is 0."""
    for p, information in _list_information_pairs(case):
        if p == 1:
            yield information == 0, {"p": p, "I": information}


def _compare_informations(case: StatementCase, relation: OrderRelation) -> StatementInstances:
    """Test `relation` between I(x) and I(y), wherever p(x) < p(y)."""
    for (p_x, i_x), (p_y, i_y) in combinations(_list_information_pairs(case), 2):
        if p_x < p_y:
            yield relation(i_x, i_y), {"p(x)": p_x, "p(y)": p_y, "I(x)": i_x, "I(y)": i_y}


def check_information_rises_with_probability(case: StatementCase) -> StatementInstances:
    """Check that the lower of two precisions has the lower self-information."""
    return _compare_informations(case, lambda i_x, i_y: is_greater(i_y, i_x))


def check_information_falls_with_probability(case: StatementCase) -> StatementInstances:
    """Check that the lower of two precisions has the higher self-information."""
    return _compare_informations(case, is_greater)
