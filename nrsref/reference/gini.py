"""Zhang, Nie, Du et al. 2023: Feature selection based on neighborhood rough sets and Gini index.

Equations 2 to 10 are in `neighborhood`.
"""

from collections.abc import Callable
from fractions import Fraction
from statistics import mean

from nrsref.reference.neighborhood import Classes, Granules, Samples, upper_approximation
from nrsref.reference.system import Features, NeighborhoodSystem


def gini_index(samples: Samples, classes: Classes) -> Fraction:
    """GI = 1 - sum of p^2 over the classes' shares p of the samples (gini eq. 11).

    >>> gini_index(frozenset({0, 1, 2}), [frozenset({0}), frozenset({1, 2})])
    Fraction(4, 9)
    """
    shares = [Fraction(len(samples & members), len(samples)) for members in classes]
    return Fraction(1) - sum(p**2 for p in shares)


def granule_impurity(granules: Granules, classes: Classes, x: int) -> Fraction:
    """The Gini index of x's granule (gini Def. 1, eq. 12)."""
    return gini_index(granules[x], classes)


def neighborhood_gini(granules: Granules, classes: Classes) -> Fraction:
    """NGI, the mean impurity of the granules (gini eq. 13). It is not monotone."""
    return mean(granule_impurity(granules, classes, x) for x in granules)


def class_impurity(granules: Granules, classes: Classes, members: Samples) -> Fraction:
    """The Gini index of a class's upper approximation (gini Def. 2, eq. 14)."""
    return gini_index(upper_approximation(granules, members), classes)


def neighborhood_class_gini(granules: Granules, classes: Classes) -> Fraction:
    """NCGI, the mean impurity of the upper approximations (gini eq. 15). It is not monotone."""
    return mean(class_impurity(granules, classes, members) for members in classes)


def significance(
    system: NeighborhoodSystem,
    feature: int | str,
    subset: Features,
    impurity: Callable[[Granules, Classes], Fraction] = neighborhood_gini,
) -> Fraction:
    """How much adding the feature lowers NGI or NCGI (gini Def. 3, eq. 16)."""
    subset = system.to_indices(subset)
    before, after = system.granules(subset), system.granules({*subset, feature})
    return impurity(before, system.classes) - impurity(after, system.classes)
