"""Xu, Qu, Yuan, Yang 2021: Feature Selection Combining Information Theory View and Algebraic View
in the Neighborhood Decision System.

Logarithms are base 10, as in its Example 1. Equations 4 and 5 are in `system`, and 6 to 10 in
`neighborhood`.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import fsum
from statistics import fmean

from nrsref.reference.logarithms import log10
from nrsref.reference.neighborhood import (
    Classes,
    Granules,
    Samples,
    class_of,
    decision_lower_approximation,
    decision_upper_approximation,
    lower_approximation,
    upper_approximation,
)
from nrsref.reference.system import Features, NeighborhoodSystem
from nrsref.scores import is_greater

Partition = Iterable[Samples]


def partition(system: NeighborhoodSystem, subset: Features) -> list[Samples]:
    """U/B: the groups of samples with equal values on the subset (bonje section 2.1)."""
    columns = [system.values(feature) for feature in system.to_indices(subset)]
    rows = [tuple(column[x] for column in columns) for x in sorted(system.universe)]
    return [frozenset(x for x in system.universe if rows[x] == row) for row in dict.fromkeys(rows)]


def shannon_entropy(blocks: Partition) -> float:
    """H(B) = -sum of p(X) log p(X) (bonje eq. 1).

    >>> round(shannon_entropy([frozenset({0}), frozenset({1})]), 3)
    0.301
    """
    sizes = [len(block) for block in blocks if block]
    shares = [Fraction(size, sum(sizes)) for size in sizes]
    return -fsum(p * log10(p) for p in shares)


def shannon_conditional_entropy(blocks: Classes, given: Classes) -> float:
    """H(Q | B): the entropy of Q inside each block of B, weighted by its share (bonje eq. 2)."""
    n = sum(map(len, given))
    return fsum(len(X) / n * shannon_entropy(Y & X for Y in blocks) for X in given)


def shannon_joint_entropy(blocks: Classes, others: Classes) -> float:
    """H(Q, B): the entropy of the blocks' intersections (bonje eq. 3)."""
    return shannon_entropy(X & Y for X in others for Y in blocks)


def precision(granules: Granules, concept: Samples) -> Fraction:
    """P_B(X) = |lower| / |upper| (bonje eq. 11)."""
    lower = lower_approximation(granules, concept)
    upper = upper_approximation(granules, concept)
    return Fraction(len(lower), len(upper))


def decision_precision(granules: Granules, classes: Classes) -> Fraction:
    """P_B(D) (bonje eq. 12). Its denominator is the universe, so it equals the dependency."""
    lower = decision_lower_approximation(granules, classes)
    return Fraction(len(lower), len(decision_upper_approximation(granules, classes)))


def credibility(block: Samples, members: Samples) -> Fraction:
    """The share of a block that lies in a class (bonje eq. 13)."""
    return Fraction(len(block & members), len(block))


def coverage(block: Samples, members: Samples) -> Fraction:
    """The share of a class that lies in a block (bonje eq. 14)."""
    return Fraction(len(block & members), len(members))


def joint_granule(granules: Granules, classes: Classes, x: int) -> Samples:
    """x's granule united with its class (bonje Def. 1, eq. 15)."""
    return granules[x] | class_of(x, classes)


def neighborhood_credibility(granules: Granules, classes: Classes, x: int) -> Fraction:
    """|N(x) & [x]| / |N(x) | [x]| (bonje Def. 2, eq. 16)."""
    same_class = granules[x] & class_of(x, classes)
    return Fraction(len(same_class), len(joint_granule(granules, classes, x)))


def neighborhood_coverage(granules: Granules, classes: Classes, x: int) -> Fraction:
    """|N(x) & [x]| / |[x]| (bonje Def. 2, eq. 17)."""
    return coverage(granules[x], class_of(x, classes))


def sample_entropy(granules: Granules, x: int) -> float:
    """-log(|N(x)| / |U|) (bonje eq. 18)."""
    return -log10(Fraction(len(granules[x]), len(granules)))


def average_entropy(granules: Granules) -> float:
    """The mean of the samples' entropies (bonje eq. 19)."""
    return fmean(sample_entropy(granules, x) for x in granules)


def new_sample_entropy(granules: Granules, classes: Classes, x: int) -> float:
    """-log(|N(x)| / |N(x) | [x]|) (bonje Def. 3, eq. 20)."""
    return -log10(Fraction(len(granules[x]), len(joint_granule(granules, classes, x))))


def new_average_entropy(granules: Granules, classes: Classes) -> float:
    """H(B): P_B(D) times the mean of the new entropies (bonje Def. 4, eq. 21)."""
    terms = [new_sample_entropy(granules, classes, x) for x in granules]
    return decision_precision(granules, classes) * fmean(terms)


def conditional_entropy(granules: Granules, classes: Classes) -> float:
    """H(D | B) = -P_B(D) * mean of log(|N & [x]|^2 / (|N| |[x]|)) (bonje Def. 5, eq. 22)."""
    pairs = [(granule, class_of(x, classes)) for x, granule in granules.items()]
    terms = [log10(Fraction(len(N) * len(D), len(N & D) ** 2)) for N, D in pairs]
    return decision_precision(granules, classes) * fmean(terms)


def joint_ratio(granules: Granules, classes: Classes, x: int) -> Fraction:
    """|N(x) & [x]|^2 / (|N(x) | [x]| |[x]|): what bonje eq. 23 takes the logarithm of."""
    D = class_of(x, classes)
    return Fraction(len(granules[x] & D) ** 2, len(joint_granule(granules, classes, x)) * len(D))


def joint_entropy(granules: Granules, classes: Classes) -> float:
    """H(D, B) = -P_B(D) * mean of log(joint ratio) (bonje Def. 6, eq. 23).

    It is not monotone, and it is 0 both for a useless subset and for one whose granules are
    the classes.
    """
    terms = [log10(1 / joint_ratio(granules, classes, x)) for x in granules]
    return decision_precision(granules, classes) * fmean(terms)


def _compute_subset_entropy(system: NeighborhoodSystem, subset: Features) -> float:
    return joint_entropy(system.granules(subset), system.classes)


def is_redundant(system: NeighborhoodSystem, feature: int | str, subset: Features) -> bool:
    """Whether the subset's joint entropy is no higher than without the feature (bonje Def. 7)."""
    subset = system.to_indices(subset)
    without = subset - system.to_indices([feature])
    return not is_greater(
        _compute_subset_entropy(system, subset), _compute_subset_entropy(system, without)
    )


def is_reduct(system: NeighborhoodSystem, subset: Features) -> bool:
    """Whether the subset scores as high as all features, with none redundant (bonje Def. 7)."""
    subset = system.to_indices(subset)
    reaches = not is_greater(
        _compute_subset_entropy(system, system.features), _compute_subset_entropy(system, subset)
    )
    return reaches and not any(is_redundant(system, feature, subset) for feature in subset)


def significance(system: NeighborhoodSystem, feature: int | str, subset: Features) -> float:
    """How much adding the feature raises the joint entropy (bonje Def. 8, eq. 24)."""
    subset = system.to_indices(subset)
    return _compute_subset_entropy(system, {*subset, feature}) - _compute_subset_entropy(
        system, subset
    )
