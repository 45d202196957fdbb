"""The statements of the BONJE paper."""

from functools import partial
from itertools import combinations
from math import log10
from statistics import fmean

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    GranuleQuantity,
    StatementInstances,
    compare_across_subsets,
    compare_sides,
    is_greater_or_close,
    is_less_or_close,
    remove_feature,
    select_features,
)
from nrsref.reference import bonje, neighborhood
from nrsref.scores import is_greater


def _bind_entropy(case: StatementCase) -> GranuleQuantity:
    return partial(bonje.joint_entropy, classes=case.system.classes)


def check_shannon_chain_rule(case: StatementCase) -> StatementInstances:
    """Check that H(Q | B) = H(Q, B) - H(B), on the partitions by equal values."""
    partitions = {B: bonje.partition(case.system, B) for B in case.granules}
    for Q, B in combinations(partitions, 2):
        joint = bonje.shannon_joint_entropy(partitions[Q], partitions[B])
        conditional = bonje.shannon_conditional_entropy(partitions[Q], partitions[B])
        yield compare_sides(conditional, joint - bonje.shannon_entropy(partitions[B]), Q=Q, B=B)


def check_entropy_from_credibility(case: StatementCase) -> StatementInstances:
    """Check that H(D, B) = -P_B(D) times the mean of log(coverage times credibility)."""
    classes = case.system.classes
    for B, N in case.granules.items():
        products = (
            bonje.neighborhood_credibility(N, classes, x)
            * bonje.neighborhood_coverage(N, classes, x)
            for x in N
        )
        right = -bonje.decision_precision(N, classes) * fmean(map(log10, products))
        yield compare_sides(bonje.joint_entropy(N, classes), right, B=B)


def check_neighborhood_chain_rule(case: StatementCase) -> StatementInstances:
    """Check that H(D | B) = H(D, B) - H(B), with the new average entropy of Definition 4."""
    classes = case.system.classes
    for B, N in case.granules.items():
        right = bonje.joint_entropy(N, classes) - bonje.new_average_entropy(N, classes)
        yield compare_sides(bonje.conditional_entropy(N, classes), right, B=B)


def check_entropy_never_rises(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises H(D, B)."""
    return compare_across_subsets(case, "H", _bind_entropy(case), is_greater_or_close)


def check_entropy_never_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers H(D, B)."""
    return compare_across_subsets(case, "H", _bind_entropy(case), is_less_or_close)


def check_terms_are_monotone(case: StatementCase) -> StatementInstances:
    """Check that adding features never enlarges N(x), N(x) & [x] or N(x) | [x], and never lowers
    P_B(D).
    """
    classes = case.system.classes
    precision = partial(bonje.decision_precision, classes=classes)
    yield from compare_across_subsets(case, "precision", precision, is_less_or_close)
    for P, Q in case.nested_subsets:
        for x, before in case.granules[P].items():
            after = case.granules[Q][x]
            D = neighborhood.class_of(x, classes)
            is_true = (
                len(before) >= len(after)
                and len(before & D) >= len(after & D)
                and len(before | D) >= len(after | D)
            )
            yield is_true, {"x": x, "P": P, "Q": Q, "N(x) under P": before, "N(x) under Q": after}


def check_precision_is_dependency(case: StatementCase) -> StatementInstances:
    """Check that P_B(D) is the dependency, because the upper approximation of D is U."""
    for B, N in case.granules.items():
        precision = bonje.decision_precision(N, case.system.classes)
        yield compare_sides(precision, neighborhood.dependency(N, case.system.classes), B=B)


def check_first_significance_is_entropy(case: StatementCase) -> StatementInstances:
    """Check that under the empty subset, a feature's significance is its joint entropy."""
    for f in case.all_features:
        entropy = bonje.joint_entropy(case.granules[f,], case.system.classes)
        yield compare_sides(bonje.significance(case.system, f, ()), entropy, feature=(f,))


def check_perfect_feature_is_significant(case: StatementCase) -> StatementInstances:
    """Check that a feature whose granules are the classes has a positive significance."""
    for f in case.all_features:
        if set(case.granules[f,].values()) == set(case.system.classes):
            significance = bonje.significance(case.system, f, ())
            yield is_greater(significance, 0), {"feature": (f,), "significance": significance}


def check_search_terminates(case: StatementCase) -> StatementInstances:
    """Check that until the subset reaches the score of all features, a candidate scores above 0."""
    stop = select_features(case, "bonje").stop_event
    variables = {"B": stop.subset, "H(D, B)": stop.score, "H(D, C)": stop.target_score}
    if stop.rejected_step:
        variables["best candidate's score"] = stop.rejected_step.score
    yield stop.reason != "stalled", variables


def check_result_is_reduct(case: StatementCase) -> StatementInstances:
    """Check that a result that reaches the score of all features has no redundant feature."""
    result = select_features(case, "bonje")
    if result.stop != "reached":
        return
    for f in result.selected:
        remaining = remove_feature(result.selected, f)
        variables = {
            "result": result.selected,
            "H": result.score,
            "part of it": remaining,
            "its H": bonje.joint_entropy(case.system.granules(remaining), case.system.classes),
        }
        yield not bonje.is_redundant(case.system, f, result.selected), variables


def check_result_is_optimal(case: StatementCase) -> StatementInstances:
    """Check that no subset has a higher H(D, B) than a result that reaches that of all features."""
    result = select_features(case, "bonje")
    if result.stop != "reached" or result.score is None:
        return
    for B, N in case.granules.items():
        entropy = bonje.joint_entropy(N, case.system.classes)
        variables = {"result": result.selected, "H": result.score, "B": B, "H(D, B)": entropy}
        yield is_less_or_close(entropy, result.score), variables
