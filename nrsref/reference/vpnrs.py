"""Chen, Chen 2021: Feature Subset Selection Based on Variable Precision Neighborhood Rough Sets.

Definitions 2 and 3 are in `system`, and 4 and 7 in `neighborhood`.
"""

from collections.abc import Callable
from fractions import Fraction
from statistics import mean

from nrsref.decimals import to_fraction
from nrsref.reference.neighborhood import Classes, Granules, Samples, class_of
from nrsref.reference.system import Features, NeighborhoodSystem

Level = float | Fraction
Inclusion = Callable[[Samples, Samples, Samples], Fraction]


def granule_size(granules: Granules, x: int) -> Fraction:
    """|N(x)| / |U| (vpnrs Def. 5)."""
    return Fraction(len(granules[x]), len(granules))


def swarm_size(granules: Granules) -> Fraction:
    """GM, the mean size of the granules (vpnrs Def. 6)."""
    return mean(granule_size(granules, x) for x in granules)


def inclusion_degree(S: Samples, T: Samples, universe: Samples) -> Fraction:
    """I(S, T) = |U - (S - T)| / |U| (vpnrs Def. 8). Its Example 1:

    >>> inclusion_degree(frozenset({1, 2, 3}), frozenset({1, 2, 5}), frozenset({1, 2, 3, 4, 5}))
    Fraction(4, 5)
    """
    return Fraction(len(universe - (S - T)), len(universe))


def ziarko_inclusion(S: Samples, T: Samples, universe: Samples) -> Fraction:
    """|S & T| / |S|: Ziarko's inclusion, which the paper does not use."""
    return Fraction(len(S & T), len(S))


INCLUSIONS: dict[str, Inclusion] = {"universe": inclusion_degree, "ziarko": ziarko_inclusion}


def class_inclusions(
    granules: Granules, classes: Classes, inclusion: Inclusion = inclusion_degree
) -> dict[int, Fraction]:
    """I(N(x), [x]) for every sample (vpnrs, after Example 1)."""
    universe = frozenset(granules)
    return {x: inclusion(granules[x], class_of(x, classes), universe) for x in granules}


def positive_region(
    granules: Granules, classes: Classes, alpha: Level, inclusion: Inclusion = inclusion_degree
) -> Samples:
    """The lower approximation of D: inclusion of at least alpha (vpnrs Def. 9)."""
    alpha = to_fraction(alpha)
    degrees = class_inclusions(granules, classes, inclusion)
    return frozenset(x for x in granules if degrees[x] >= alpha)


def upper_approximation(
    granules: Granules, classes: Classes, beta: Level, inclusion: Inclusion = inclusion_degree
) -> Samples:
    """The upper approximation of D: inclusion above beta (vpnrs Def. 9)."""
    beta = to_fraction(beta)
    degrees = class_inclusions(granules, classes, inclusion)
    return frozenset(x for x in granules if degrees[x] > beta)


def boundary_region(
    granules: Granules,
    classes: Classes,
    alpha: Level,
    beta: Level,
    inclusion: Inclusion = inclusion_degree,
) -> Samples:
    """The upper approximation without the lower (vpnrs Def. 9)."""
    upper = upper_approximation(granules, classes, beta, inclusion)
    return upper - positive_region(granules, classes, alpha, inclusion)


def negative_region(
    granules: Granules, classes: Classes, beta: Level, inclusion: Inclusion = inclusion_degree
) -> Samples:
    """The universe without the upper approximation (vpnrs Def. 9)."""
    return frozenset(granules) - upper_approximation(granules, classes, beta, inclusion)


def dependence(
    granules: Granules, classes: Classes, alpha: Level, inclusion: Inclusion = inclusion_degree
) -> Fraction:
    """The positive region's share of the universe (vpnrs Def. 10)."""
    return Fraction(len(positive_region(granules, classes, alpha, inclusion)), len(granules))


def _compute_subset_dependence(
    system: NeighborhoodSystem, subset: Features, alpha: Level
) -> Fraction:
    inclusion = INCLUSIONS[system.parameters.inclusion]
    return dependence(system.granules(subset), system.classes, alpha, inclusion)


def inner_significance(
    system: NeighborhoodSystem, feature: int | str, subset: Features, alpha: Level
) -> Fraction:
    """How much dropping the feature lowers the dependence: what vpnrs Def. 11 and 12 test."""
    subset = system.to_indices(subset)
    return significance(system, feature, subset - system.to_indices([feature]), alpha)


def is_independent(
    system: NeighborhoodSystem, feature: int | str, subset: Features, alpha: Level
) -> bool:
    """Whether dropping the feature changes the dependence. If not, redundant (vpnrs Def. 11)."""
    return inner_significance(system, feature, subset, alpha) != 0


def is_reduct(system: NeighborhoodSystem, subset: Features, alpha: Level) -> bool:
    """Whether the subset is as good as all features, and needs each of its own (vpnrs Def. 12)."""
    subset = system.to_indices(subset)
    full_dependence = _compute_subset_dependence(system, system.features, alpha)
    is_sufficient = _compute_subset_dependence(system, subset, alpha) == full_dependence
    return is_sufficient and all(inner_significance(system, p, subset, alpha) > 0 for p in subset)


def significance(
    system: NeighborhoodSystem, feature: int | str, subset: Features, alpha: Level
) -> Fraction:
    """How much adding the feature raises the dependence (vpnrs Def. 13)."""
    subset = system.to_indices(subset)
    return _compute_subset_dependence(
        system, {*subset, feature}, alpha
    ) - _compute_subset_dependence(system, subset, alpha)


def redundancy(selected: int, features: int) -> Fraction:
    """r = |RED| / |A| (vpnrs section 5.1)."""
    return Fraction(selected, features)


def comprehensive_index(r: Level, accuracy: float) -> float:
    """h = (1 - 0.618)(1 - r) + 0.618 c, for redundancy r and accuracy c (vpnrs section 5.3)."""
    return (1 - 0.618) * (1 - r) + 0.618 * accuracy
