"""Reconstructions of the measures that the bonje and fnsije papers compare with.

The papers name these methods without defining them, and the original articles were not available.
The formulas are therefore our readings, and have descriptive names in place of the acronyms.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum
from statistics import fmean

from nrsref.decimals import to_fraction
from nrsref.reference.fnsije import intersection_size, support
from nrsref.reference.fuzzy_system import FuzzyGranules, FuzzySet
from nrsref.reference.logarithms import log2
from nrsref.reference.neighborhood import Classes, Granules, Samples, class_of


def majority_region(granules: Granules, classes: Classes) -> Samples:
    """The samples x with |N(x) & [x]| = max over k of |N(x) & D_k|. A tie counts for x."""
    return frozenset(
        x
        for x, N in granules.items()
        if len(N & class_of(x, classes)) == max(len(N & D) for D in classes)
    )


def majority_dependency(granules: Granules, classes: Classes) -> Fraction:
    """The majority region's share of the universe: our reading of MDNRS."""
    return Fraction(len(majority_region(granules, classes)), len(granules))


def joint_entropy(granules: Granules, classes: Classes) -> float:
    """-mean of log2(|N(x) & [x]| / n): our reading of EGGS."""
    n = len(granules)
    return fmean(log2(Fraction(n, len(N & class_of(x, classes)))) for x, N in granules.items())


def decision_entropy(granules: Granules, classes: Classes) -> float:
    """-mean of log2(|N(x) & [x]|^2 / (|N(x)| |[x]|)): our reading of FSDNE."""
    pairs = [(granule, class_of(x, classes)) for x, granule in granules.items()]
    return fmean(log2(Fraction(len(N) * len(D), len(N & D) ** 2)) for N, D in pairs)


def undiscerned_pair_count(granules: Granules, classes: Classes) -> Fraction:
    """Half the sum of |N(x) - [x]|: the unordered pairs of neighbors of different classes.

    Lowering it greedily is Johnson's algorithm, our reading of CDA.
    """
    return Fraction(sum(len(N - class_of(x, classes)) for x, N in granules.items()), 2)


def fuzzy_inclusion(granule: FuzzySet, decision: FuzzySet) -> Fraction:
    """c_j(x) / s(x): the share of a granule's support that is in its intersection with FD_j."""
    support_size = sum(degree > 0 for degree in granule.values())
    return Fraction(intersection_size(granule, decision), support_size)


def variable_precision_dependency(
    granules: FuzzyGranules, classes: Classes, decision: Sequence[FuzzySet], alpha: float | Fraction
) -> Fraction:
    """The share of samples whose inclusion in their own class is at least alpha.

    This is our reading of FNRS with variable precision.
    """
    positive_count = sum(
        fuzzy_inclusion(granules[x], FD) >= to_fraction(alpha)
        for D, FD in zip(classes, decision, strict=True)
        for x in D
    )
    return Fraction(positive_count, len(granules))


def fuzzy_conditional_entropy(granules: FuzzyGranules, decision: Sequence[FuzzySet]) -> float:
    """-sum over x and j of (c_j(x) / n) log2(c_j(x) / s(x)): our reading of FNCE."""
    supports = support(granules)
    sizes = [
        (intersection_size(granules[x], FD), len(supports[x])) for x in granules for FD in decision
    ]
    return fsum(c * log2(Fraction(s, c)) for c, s in sizes if c) / len(granules)
