"""The statements of the NSUNCMI paper. R, S and P are sets of features, and may hold the class."""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from statistics import fmean
from typing import Any

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    StatementInstance,
    StatementInstances,
    compare_sides,
    is_greater_or_close,
    is_less_or_close,
    remove_feature,
)
from nrsref.reference import NeighborhoodSystem, criteria, nsuncmi
from nrsref.reference.nsuncmi import (
    CLASS,
    conditional_entropy,
    conditional_mutual_information,
    entropy,
    joint_entropy,
    mutual_information,
)
from nrsref.scorer import Subset
from nrsref.scores import is_close

VariableTuple = tuple[Any, ...]
"""Feature indices, or `CLASS`."""


def _iter_variable_sets(case: StatementCase, count: int) -> Iterator[tuple[VariableTuple, ...]]:
    """Choose `count` sets among the first feature, the last, all but the last, and the class."""
    features = case.all_features
    distinct_sets = dict.fromkeys([features[:1], features[-1:], features[:-1], (CLASS,)])
    return combinations([S for S in distinct_sets if S], count)


def _is_in_unit_interval(value: float) -> bool:
    return is_greater_or_close(value, 0) and is_less_or_close(value, 1)


def check_chain_rule(case: StatementCase) -> StatementInstances:
    """Check that NE(R | S) = NE(R, S) - NE(S)."""
    system = case.system
    for R, S in _iter_variable_sets(case, 2):
        right = joint_entropy(system, R, S) - entropy(system, S)
        yield compare_sides(conditional_entropy(system, R, S), right, R=R, S=S)


def check_nmi_identities(case: StatementCase) -> StatementInstances:
    """Check that NMI(R; S) = NMI(S; R) = NE(R) + NE(S) - NE(R, S) = NE(R) - NE(R | S)
    = NE(S) - NE(S | R).
    """
    system = case.system
    for R, S in _iter_variable_sets(case, 2):
        left = mutual_information(system, R, S)
        entropy_r = entropy(system, R)
        entropy_s = entropy(system, S)
        for right in (
            mutual_information(system, S, R),
            entropy_r + entropy_s - joint_entropy(system, R, S),
            entropy_r - conditional_entropy(system, R, S),
            entropy_s - conditional_entropy(system, S, R),
        ):
            yield compare_sides(left, right, R=R, S=S)


def check_ncmi_identities(case: StatementCase) -> StatementInstances:
    """Check that NCMI(R; P | S) = NCMI(P; R | S) = NE(R, S) + NE(P, S) - NE(R, P, S) - NE(S)."""
    system = case.system
    for S, R, P in _iter_variable_sets(case, 3):
        left = conditional_mutual_information(system, R, P, S)
        pair_entropies = joint_entropy(system, R, S) + joint_entropy(system, P, S)
        right = pair_entropies - joint_entropy(system, R + P, S) - entropy(system, S)
        yield compare_sides(left, right, R=R, P=P, S=S)
        yield compare_sides(left, conditional_mutual_information(system, P, R, S), R=R, P=P, S=S)


def check_ncmi_is_entropy_reduction(case: StatementCase) -> StatementInstances:
    """Check that NCMI(R; P | S) = NE(R | S) - NE(R | P, S)."""
    system = case.system
    for R, S, P in _iter_variable_sets(case, 3):
        right = conditional_entropy(system, R, S) - conditional_entropy(system, R, P + S)
        yield compare_sides(conditional_mutual_information(system, R, P, S), right, R=R, P=P, S=S)


def _test_nsu_range(
    case: StatementCase, R: VariableTuple, S: VariableTuple, nsu: float
) -> StatementInstance:
    """Test whether `nsu`, the NSU of `R` and `S`, lies in [0, 1]."""
    variables = {
        "R": R,
        "S": S,
        "NE(R)": entropy(case.system, R),
        "NE(S)": entropy(case.system, S),
        "NMI": mutual_information(case.system, R, S),
        "NSU": nsu,
    }
    return _is_in_unit_interval(nsu), variables


def check_redundancy_range(case: StatementCase) -> StatementInstances:
    """Check that the NSU of two features lies in [0, 1]."""
    for f, g in combinations(case.all_features, 2):
        yield _test_nsu_range(case, (f,), (g,), nsuncmi.redundancy(case.system, f, g))


def check_relevance_range(case: StatementCase) -> StatementInstances:
    """Check that the NSU of a feature and the class lies in [0, 1]."""
    for f in case.all_features:
        yield _test_nsu_range(case, (f,), (CLASS,), nsuncmi.relevance(case.system, f))


def check_nsu_bounds(case: StatementCase) -> StatementInstances:
    """Check that NSU is at most 1, and lies in [0, 1] at radius 0."""
    for R, S in _iter_variable_sets(case, 2):
        nsu = nsuncmi.symmetrical_uncertainty(case.system, R, S)
        shannon_nsu = nsuncmi.symmetrical_uncertainty(case.zero_radius_case.system, R, S)
        is_true = is_less_or_close(nsu, 1) and _is_in_unit_interval(shannon_nsu)
        yield is_true, {"R": R, "S": S, "NSU": nsu, "NSU at radius 0": shannon_nsu}


def _test_splitting(
    case: StatementCase, name: str, measure: Callable[..., float]
) -> StatementInstances:
    """Test that `measure`, labeled `name`, does not fall when a second feature is added.

    At radius 0, a pair of features is one variable that splits the values of the first.
    """
    system = case.zero_radius_case.system
    for f, g in permutations(case.all_features, 2):
        before = measure(system, {f}, {CLASS})
        after = measure(system, {f, g}, {CLASS})
        variables = {"R": (f,), "split by": (g,), f"{name} before": before, f"{name} after": after}
        yield is_less_or_close(before, after), variables


def check_splitting_never_lowers_nmi(case: StatementCase) -> StatementInstances:
    """Check that at radius 0, splitting a variable's values never lowers its NMI with the class."""
    return _test_splitting(case, "NMI", mutual_information)


def check_splitting_never_lowers_nsu(case: StatementCase) -> StatementInstances:
    """Check that at radius 0, splitting a variable's values never lowers its NSU with the class."""
    return _test_splitting(case, "NSU", nsuncmi.symmetrical_uncertainty)


def _compare_with_ncmi(
    case: StatementCase, formula: Callable[[NeighborhoodSystem, int, int], float]
) -> StatementInstances:
    """Test whether `formula`(system, f, g) is NCMI(f; d | g), as Proposition 3 gives it."""
    system = case.system
    for f, g in permutations(case.all_features, 2):
        pair_entropies = entropy(system, (f, g)) + entropy(system, (CLASS, g))
        ncmi = pair_entropies - entropy(system, (f, CLASS, g)) - entropy(system, (g,))
        value = formula(system, f, g)
        yield is_close(value, ncmi), {"f": (f,), "f_i": (g,), "eq. 18": value, "NCMI": ncmi}


def check_printed_interaction_is_ncmi(case: StatementCase) -> StatementInstances:
    """Check that eq. 18 as printed equals NCMI(f; d | f_i), as Proposition 3 gives it."""
    return _compare_with_ncmi(case, nsuncmi.printed_interaction)


def check_interaction_is_ncmi(case: StatementCase) -> StatementInstances:
    """Check that with the granule of f and f_i in its numerator, eq. 18 equals NCMI(f; d | f_i)."""
    return _compare_with_ncmi(case, nsuncmi.interaction)


def _test_categories(
    case: StatementCase, is_irrelevant: Callable[[NeighborhoodSystem, int], bool]
) -> StatementInstances:
    """Test whether each feature has exactly one category, with `is_irrelevant` as Definition 9."""
    system = case.zero_radius_case.system
    predicates = {
        "strongly relevant": nsuncmi.is_strongly_relevant,
        "weakly relevant": nsuncmi.is_weakly_relevant,
        "irrelevant": is_irrelevant,
    }
    for f in system.features:
        categories = [name for name, predicate in predicates.items() if predicate(system, f)]
        yield len(categories) == 1, {"feature": (f,), "its category": " and ".join(categories)}


def _is_irrelevant_as_printed(system: NeighborhoodSystem, f: int) -> bool:
    others = remove_feature(system.features, f)
    return any(
        nsuncmi.class_probabilities(system, (*S, f)) == nsuncmi.class_probabilities(system, S)
        for size in range(len(others))
        for S in combinations(others, size)
    )


def check_printed_categories_are_disjoint(case: StatementCase) -> StatementInstances:
    """Check that each feature has one category, if irrelevant means independent of the class
    given some subset.
    """
    return _test_categories(case, _is_irrelevant_as_printed)


def check_categories_are_disjoint(case: StatementCase) -> StatementInstances:
    """Check that each feature has one category, if irrelevant means independent of the class
    given every subset.
    """
    return _test_categories(case, nsuncmi.is_irrelevant)


def check_interaction_implies_redundancy(case: StatementCase) -> StatementInstances:
    """Check that features that satisfy eq. 13 are redundant by eq. 12."""
    system = case.zero_radius_case.system
    for f, g in combinations(case.all_features, 2):
        if nsuncmi.are_interactive(system, (f, g)):
            gain = nsuncmi.interaction_gain(system, {f}, {g}, {CLASS})
            yield nsuncmi.are_redundant(system, (f, g)), {"features": (f, g), "IG": gain}


def check_gain_is_never_positive(case: StatementCase) -> StatementInstances:
    """Check that with Shannon's entropies, the IG of two features with the class is at most 0."""
    for f, g in combinations(case.all_features, 2):
        gain = nsuncmi.interaction_gain(case.zero_radius_case.system, {f}, {g}, {CLASS})
        yield is_less_or_close(gain, 0), {"X": (f,), "Y": (g,), "IG": gain}


def check_normalized_gain_range(case: StatementCase) -> StatementInstances:
    """Check that with Shannon's entropies, NIG lies in (0, 1]."""
    for f, g in combinations(case.all_features, 2):
        gain = nsuncmi.normalized_interaction_gain(case.zero_radius_case.system, f, g)
        yield gain > 0 and is_less_or_close(gain, 1), {"features": (f, g), "NIG": gain}


def check_zero_gain_implies_independence(case: StatementCase) -> StatementInstances:
    """Check that with Shannon's entropies, two features whose IG with the class is 0 are
    independent.
    """
    system = case.zero_radius_case.system
    for f, g in combinations(case.all_features, 2):
        if is_close(nsuncmi.interaction_gain(system, {f}, {g}, {CLASS}), 0):
            information = mutual_information(system, {f}, {g})
            yield is_close(information, 0), {"X": (f,), "Y": (g,), "IG": 0, "I(X; Y)": information}


def _iter_selection_states(case: StatementCase) -> Iterator[tuple[int, Subset]]:
    """Yield the last feature as the candidate, with each non-empty prefix of the others."""
    features = case.all_features
    return ((features[-1], features[:size]) for size in range(1, len(features)))


def check_jmim_row_is_jmi(case: StatementCase) -> StatementInstances:
    """Check that the row is the mean of I(f, s; d), minus a term common to all candidates."""
    system = case.system
    for f, S in _iter_selection_states(case):
        joint_information = fmean(mutual_information(system, {f, s}, {CLASS}) for s in S)
        common_term = fmean(criteria.mim(system, s) for s in S)
        right = joint_information - common_term
        yield compare_sides(criteria.jmi(system, f, S), right, f=(f,), S=S)


def check_jmim_row_is_jmim(case: StatementCase) -> StatementInstances:
    """Check that the row never prefers a candidate that the minimum of I(f, s; d) ranks lower."""
    system = case.system
    for f, g in permutations(case.all_features, 2):
        S = remove_feature(remove_feature(case.all_features, f), g)
        if not S:
            continue
        row_difference = criteria.jmi(system, f, S) - criteria.jmi(system, g, S)
        jmim_difference = criteria.jmim(system, f, S) - criteria.jmim(system, g, S)
        differences = {"J(f) - J(g) by the row": row_difference, "by JMIM": jmim_difference}
        is_true = is_less_or_close(row_difference, 0) or is_greater_or_close(jmim_difference, 0)
        yield is_true, {"S": S, "f": (f,), "g": (g,), **differences}


def check_rows_coincide(case: StatementCase) -> StatementInstances:
    """Check that FIM's row equals CMIM's, and that IGIS's equals the one named JMIM."""
    system = case.system
    for f, S in _iter_selection_states(case):
        for row, left, right in (
            ("FIM", criteria.fim, criteria.cmim),
            ("IGIS", criteria.igis, criteria.jmi),
        ):
            yield compare_sides(left(system, f, S), right(system, f, S), row=row, f=(f,), S=S)
