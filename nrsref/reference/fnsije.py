"""Xu, Yuan, Ma 2022: Feature selection using self-information and entropy-based uncertainty measure
for fuzzy neighborhood rough set.

The system's radius is the paper's lambda, and its metric plays no part. Approximations test a
fuzzy granule's `support`, so equations 5 to 8 are those of `neighborhood`. Self-information uses
the natural logarithm. The K-S test is in `filters`.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import fsum, inf

from nrsref.errors import ErrorKind, InputError
from nrsref.reference.fuzzy_system import FuzzyGranules, FuzzyGranuleSystem, FuzzySet
from nrsref.reference.logarithms import ln, log2
from nrsref.reference.neighborhood import (
    Classes,
    Granules,
    Samples,
    lower_approximation,
    upper_approximation,
)
from nrsref.reference.system import Features, NeighborhoodSystem
from nrsref.scores import is_close, is_greater


def _check_lambda(system: NeighborhoodSystem) -> None:
    if system.radius >= 1:
        raise InputError(
            f"lambda, the radius, must be below 1, not {system.parameters.radius:g}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="radius",
        )


def similarity(system: NeighborhoodSystem, x: int, y: int, feature: int | str) -> Fraction:
    """R_a: 1 - gap where the gap is at most lambda, else 0 (fnsije Def. 3, eq. 1)."""
    _check_lambda(system)
    gap = system.gap(x, y, feature)
    return 1 - gap if gap <= system.radius else Fraction(0)


def subset_similarity(system: NeighborhoodSystem, x: int, y: int, subset: Features) -> Fraction:
    """R_B: the least similarity on the subset's features (fnsije Def. 3)."""
    return min(
        (similarity(system, x, y, a) for a in system.to_indices(subset)), default=Fraction(1)
    )


def is_similarity_relation(granules: FuzzyGranules) -> bool:
    """Whether the memberships are reflexive and symmetric (fnsije Def. 2)."""
    return all(granules[x].get(x) == 1 for x in granules) and all(
        granules[y].get(x, 0) == degree for x in granules for y, degree in granules[x].items()
    )


def fuzzy_granule(system: NeighborhoodSystem, x: int, subset: Features) -> FuzzySet:
    """alpha_B(x): R_B where it is at least 1 - lambda (fnsije Def. 4, eq. 2).

    The least similarity is 1 minus the largest gap, so these are x's chebyshev neighbors.
    """
    _check_lambda(system)
    return {y: 1 - gap for y, gap in system.chebyshev.neighbors(x, subset).items()}


def fuzzy_granules(system: NeighborhoodSystem, subset: Features) -> FuzzyGranules:
    """Every sample's fuzzy granule (fnsije Def. 4), or the system's own if it defines them."""
    subset = system.to_indices(subset)
    if isinstance(system, FuzzyGranuleSystem):
        return {x: system.fuzzy_granule(x, subset) for x in system.universe}
    return {x: fuzzy_granule(system, x, subset) for x in system.universe}


def support(granules: FuzzyGranules) -> Granules:
    """The crisp granules that approximations test (fnsije Def. 6)."""
    return {x: frozenset(y for y in granule if granule[y] > 0) for x, granule in granules.items()}


class FuzzyNeighborhoodSystem(FuzzyGranuleSystem):
    """The system whose crisp granules are the supports of the fuzzy ones (fnsije Def. 6)."""

    def fuzzy_granule(self, x: int, subset: Features) -> FuzzySet:
        return fuzzy_granule(self, x, subset)


def decision_membership(granule: FuzzySet, members: Samples) -> Fraction:
    """FD_j(x): the class's share of the memberships in x's granule (fnsije eq. 4)."""
    inside = sum((degree for y, degree in granule.items() if y in members), Fraction(0))
    return inside / sum(granule.values())


def fuzzy_decision(system: NeighborhoodSystem) -> list[FuzzySet]:
    """FD: one fuzzy set for each class, from all features (fnsije Def. 5, eq. 3)."""
    granules = fuzzy_granules(system, system.features)
    return [{x: decision_membership(granules[x], D) for x in granules} for D in system.classes]


def decision_index(members: Samples) -> int:
    """dec(D_r) = |D_r| (fnsije Def. 8, eq. 9)."""
    return len(members)


def optimistic_index(granules: Granules, members: Samples) -> int:
    """opt(D_r): the size of the lower approximation (fnsije Def. 8, eq. 10)."""
    return len(lower_approximation(granules, members))


def pessimistic_index(granules: Granules, members: Samples) -> int:
    """pess(D_r): the size of the upper approximation (fnsije Def. 8, eq. 11)."""
    return len(upper_approximation(granules, members))


def optimistic_precision(granules: Granules, members: Samples) -> Fraction:
    """rho1 = opt / dec (fnsije Def. 9, eq. 12)."""
    return Fraction(optimistic_index(granules, members), decision_index(members))


def optimistic_roughness(granules: Granules, members: Samples) -> Fraction:
    """omega1 = 1 - rho1 (fnsije Def. 9, eq. 13)."""
    return 1 - optimistic_precision(granules, members)


def pessimistic_precision(granules: Granules, members: Samples) -> Fraction:
    """rho2 = dec / pess (fnsije Def. 12, eq. 16)."""
    return Fraction(decision_index(members), pessimistic_index(granules, members))


def pessimistic_roughness(granules: Granules, members: Samples) -> Fraction:
    """omega2 = 1 - rho2 (fnsije Def. 12, eq. 17)."""
    return 1 - pessimistic_precision(granules, members)


def tolerance_precision(granules: Granules, members: Samples) -> Fraction:
    """rho3 = opt / pess (fnsije Def. 17, eq. 22)."""
    return Fraction(optimistic_index(granules, members), pessimistic_index(granules, members))


def tolerance_roughness(granules: Granules, members: Samples) -> Fraction:
    """omega3 = 1 - rho3 (fnsije Def. 17, eq. 23)."""
    return 1 - tolerance_precision(granules, members)


def self_information(rho: Fraction) -> float:
    """-(1 - rho) ln(rho), the form of all four measures (fnsije Def. 1). Infinite at 0.

    >>> self_information(Fraction(1)), self_information(Fraction(0))
    (0.0, inf)
    """
    return (1 - rho) * ln(1 / rho) if rho else inf


def optimistic_information(granules: Granules, members: Samples) -> float:
    """I1(D_r) = -omega1 ln(rho1) (fnsije Def. 10, eq. 14)."""
    return self_information(optimistic_precision(granules, members))


def pessimistic_information(granules: Granules, members: Samples) -> float:
    """I2(D_r) = -omega2 ln(rho2) (fnsije Def. 13, eq. 18)."""
    return self_information(pessimistic_precision(granules, members))


def optimistic_pessimistic_information(granules: Granules, members: Samples) -> float:
    """I3(D_r) = I1(D_r) + I2(D_r) (fnsije Def. 15, eq. 20)."""
    return optimistic_information(granules, members) + pessimistic_information(granules, members)


def tolerance_information(granules: Granules, members: Samples) -> float:
    """I4(D_r) = -omega3 ln(rho3) (fnsije Def. 18, eq. 24)."""
    return self_information(tolerance_precision(granules, members))


def decision_information(
    granules: Granules,
    classes: Classes,
    information: Callable[[Granules, Samples], float] = tolerance_information,
) -> float:
    """I1(D) to I4(D): the sum over the classes.

    fnsije Def. 11, eq. 15; Def. 14, eq. 19; Def. 16, eq. 21; Def. 19, eq. 25.
    """
    return fsum(information(granules, members) for members in classes)


def scored_precision(granules: Granules, members: Samples) -> Fraction:
    """rho3 as a search uses it: an empty lower approximation counts as half a sample."""
    lower = Fraction(optimistic_index(granules, members)) or Fraction(1, 2)
    return lower / pessimistic_index(granules, members)


def tolerance_score(granules: Granules, classes: Classes) -> float:
    """I4(D) on `scored_precision`, which keeps it finite and monotone."""
    return fsum(self_information(scored_precision(granules, members)) for members in classes)


def _compute_entropy_term(share: Fraction) -> float:
    return share * log2(1 / share) if share else 0.0


def fuzzy_entropy(granules: FuzzyGranules) -> float:
    """FNE(A) = -sum of p log2 p, with p = |alpha(x)| / |U| (fnsije Def. 20, eq. 26).

    A fuzzy granule's size is the sum of its memberships, as in eq. 4.
    """
    sizes = (sum(granule.values(), Fraction(0)) for granule in granules.values())
    return fsum(_compute_entropy_term(size / len(granules)) for size in sizes)


def intersection_size(granule: FuzzySet, decision: FuzzySet) -> int:
    """|alpha(x) & FD_j|: how many y have 0 < membership <= FD_j(y) (fnsije, under eq. 27)."""
    return sum(0 < degree <= decision[y] for y, degree in granule.items())


def fuzzy_joint_entropy(granules: FuzzyGranules, decision: Sequence[FuzzySet]) -> float:
    """FNE(B, D) = -sum of p log2 p / |U|, p = |alpha(x) & FD_j| / |U| (fnsije Def. 21, eq. 27)."""
    n = len(granules)
    sizes = (intersection_size(granule, FD) for granule in granules.values() for FD in decision)
    return fsum(_compute_entropy_term(Fraction(size, n)) for size in sizes) / n


def fnsije(granules: FuzzyGranules, classes: Classes, decision: Sequence[FuzzySet]) -> float:
    """FNSIJE = I4(D) FNE(B, D) (fnsije Def. 22, eq. 28), with I4 as `tolerance_score`."""
    return tolerance_score(support(granules), classes) * fuzzy_joint_entropy(granules, decision)


def _score_subsets(system: NeighborhoodSystem, *subsets: Features) -> list[float]:
    decision = fuzzy_decision(system)
    return [fnsije(fuzzy_granules(system, B), system.classes, decision) for B in subsets]


def is_reduct(system: NeighborhoodSystem, subset: Features) -> bool:
    """Whether the subset scores as all features do, and worse without any one (fnsije Def. 23).

    Condition 2 is printed with its inequality reversed.
    """
    B = system.to_indices(subset)
    full_score, score, *without = _score_subsets(system, system.features, B, *(B - {a} for a in B))
    return is_close(score, full_score) and all(is_greater(other, score) for other in without)


def inner_significance(system: NeighborhoodSystem, feature: int | str, subset: Features) -> float:
    """How much dropping the feature raises FNSIJE (fnsije Def. 24, eq. 29)."""
    B = system.to_indices(subset)
    without, score = _score_subsets(system, B - system.to_indices([feature]), B)
    return without - score


def outer_significance(system: NeighborhoodSystem, feature: int | str, subset: Features) -> float:
    """How much adding the feature lowers FNSIJE: fnsije eq. 29 on the larger subset."""
    return inner_significance(system, feature, {*system.to_indices(subset), feature})
