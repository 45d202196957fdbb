"""The measure of `hangi-loo`. It is our own, and comes from none of the papers.

A granule's Gini index is the Brier score of a neighborhood classifier on the granule's own members,
so whatever shrinks granules improves it, noise included. Predicting x from its neighbors alone
removes that bias.
"""

from collections.abc import Mapping
from fractions import Fraction
from statistics import mean

from nrsref.reference.neighborhood import Classes, Granules, Samples
from nrsref.reference.system import NeighborhoodSystem

Copies = Mapping[int, Samples]
"""Each sample's copies, itself included. A sample that is not listed has no other copy."""


def copies(system: NeighborhoodSystem) -> Copies:
    """The samples that were entered more than once, each with the set of its copies."""
    groups = system.table.copy_groups
    if groups is None:
        return {}
    return {
        x: frozenset(y for y in system.universe if groups[y] == groups[x]) for x in system.universe
    }


def class_estimates(neighbors: Samples, classes: Classes) -> list[Fraction]:
    """p_k = (c_k + prior_k) / (sum of c + 1), where c_k counts the neighbors of class k.

    >>> class_estimates(frozenset({1}), [frozenset({0, 1}), frozenset({2, 3})])
    [Fraction(3, 4), Fraction(1, 4)]
    """
    n = sum(map(len, classes))
    return [(len(neighbors & D) + Fraction(len(D), n)) / (len(neighbors) + 1) for D in classes]


def sample_error(x: int, neighbors: Samples, classes: Classes) -> Fraction:
    """The sum over the classes of (p_k - [x in D_k])^2, with p estimated from the neighbors."""
    estimates = zip(class_estimates(neighbors, classes), classes, strict=True)
    return sum(((p - (x in D)) ** 2 for p, D in estimates), Fraction(0))


def brier_score(granules: Granules, classes: Classes, copies: Copies | None = None) -> Fraction:
    """The mean error of the samples, each predicted from its granule without it and its copies."""
    copies = copies or {}
    return mean(sample_error(x, granules[x] - copies.get(x, {x}), classes) for x in granules)
