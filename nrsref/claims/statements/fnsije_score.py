"""The FNSIJE paper's statements about its fuzzy granules, score, reducts and K-S test."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    OrderRelation,
    StatementInstances,
    compare_sides,
    is_greater_or_close,
    remove_feature,
)
from nrsref.claims.statements.fnsije_information import compute_fuzzy_granules, compute_supports
from nrsref.reference import filters, fnsije, neighborhood
from nrsref.scorer import Subset
from nrsref.scores import is_close, is_greater


class _FactoredScore(NamedTuple):
    """FNSIJE as the method computes it, and its two factors as the paper defines them."""

    score: float
    information: float
    joint_entropy: float


def check_similarity_relation(case: StatementCase) -> StatementInstances:
    """Check that R_B is reflexive and symmetric, and that x1's granule holds the minimum R_a."""
    for B, granules in compute_fuzzy_granules(case).items():
        holds_minimum = all(
            granules[0].get(y, 0) == fnsije.subset_similarity(case.system, 0, y, B)
            for y in granules
        )
        yield holds_minimum and fnsije.is_similarity_relation(granules), {"B": B}


def check_dependency_is_crisp(case: StatementCase) -> StatementInstances:
    """Check that eq. 8 equals the dependency of crisp granules under the Chebyshev distance."""
    classes = case.system.classes
    for B, N in compute_supports(case).items():
        crisp_dependency = neighborhood.dependency(case.system.chebyshev.granules(B), classes)
        yield compare_sides(neighborhood.dependency(N, classes), crisp_dependency, B=B)


def check_region_determines_upper_approximations(case: StatementCase) -> StatementInstances:
    """Check that two subsets with the same positive region have the same upper approximations."""
    classes = case.system.classes
    supports = compute_supports(case)
    for P, Q in combinations(supports, 2):
        region = neighborhood.positive_region(supports[P], classes)
        if region != neighborhood.positive_region(supports[Q], classes):
            continue
        for D in classes:
            upper_p = neighborhood.upper_approximation(supports[P], D)
            upper_q = neighborhood.upper_approximation(supports[Q], D)
            variables = {"P": P, "Q": Q, "POS of both": region, "class": D}
            operands = {"upper under P": upper_p, "upper under Q": upper_q}
            yield upper_p == upper_q, variables | operands


@lru_cache(128)
def _compute_finite_scores(case: StatementCase) -> dict[Subset, _FactoredScore]:
    """Score the subsets with a finite I4(D), on which the method's score is the paper's."""
    classes = case.system.classes
    decision = fnsije.fuzzy_decision(case.system)
    scores = {}
    for B, granules in compute_fuzzy_granules(case).items():
        information = fnsije.decision_information(fnsije.support(granules), classes)
        if math.isfinite(information):
            scores[B] = _FactoredScore(
                score=fnsije.fnsije(granules, classes, decision),
                information=information,
                joint_entropy=fnsije.fuzzy_joint_entropy(granules, decision),
            )
    return scores


def check_score_is_product(case: StatementCase) -> StatementInstances:
    """Check that FNSIJE = I4(D) FNE(B, D) ≥ 0, wherever I4(D) is finite."""
    for B, (score, information, joint_entropy) in _compute_finite_scores(case).items():
        is_true = is_close(score, information * joint_entropy) and score >= 0
        yield is_true, {"B": B, "I4(D)": information, "FNE": joint_entropy, "FNSIJE": score}


def check_full_set_has_lowest_score(case: StatementCase) -> StatementInstances:
    """Check that no subset with a finite score has a lower FNSIJE than all features."""
    scores = _compute_finite_scores(case)
    for B, (score, _, _) in scores.items():
        target_score = scores[case.all_features].score
        variables = {"B": B, "its FNSIJE": score, "that of all features": target_score}
        yield is_greater_or_close(score, target_score), variables


def _test_reduct_condition(case: StatementCase, condition: OrderRelation) -> StatementInstances:
    """Test whether `condition` holds exactly for the features whose SIG (eq. 29) is positive.

    `condition` receives the score of a subset, and its score without the feature.
    """
    scores = _compute_finite_scores(case)
    for B in scores:
        for f in B:
            remaining = remove_feature(B, f)
            if remaining not in scores:
                continue
            is_met = condition(scores[B].score, scores[remaining].score)
            significance = fnsije.inner_significance(case.system, f, B)
            variables = {
                "AT'": B,
                "AT_i": (f,),
                "SIG": significance,
                "condition 2": "met" if is_met else "not met",
            }
            yield is_met == is_greater(significance, 0), variables


def check_printed_reduct_condition(case: StatementCase) -> StatementInstances:
    """Check that removing a feature lowers the score if and only if its SIG is positive."""
    return _test_reduct_condition(case, is_greater)


def check_reduct_condition(case: StatementCase) -> StatementInstances:
    """Check that removing a feature raises the score if and only if its SIG is positive."""
    return _test_reduct_condition(case, lambda before, after: is_greater(after, before))


def _test_distribution_maximum(
    case: StatementCase, formula: Callable[[int], int]
) -> StatementInstances:
    """Test whether the distribution function at the largest of n values is `formula`(n)."""
    values = filters.known_values(case.system, 0, case.system.universe)
    actual = filters.distribution(values, values[-1])
    expected = formula(len(values))
    variables = {"eq. 30 at the largest value": expected, "share of values up to it": actual}
    yield actual == expected, variables


def check_distribution_ends_at_n(case: StatementCase) -> StatementInstances:
    """Check that at the largest of n values, the distribution function is n."""
    return _test_distribution_maximum(case, lambda n: n)


def check_distribution_ends_at_one(case: StatementCase) -> StatementInstances:
    """Check that at the largest of n values, the distribution function is 1."""
    return _test_distribution_maximum(case, lambda n: 1)
