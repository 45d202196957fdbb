"""Reducts, the core and the discernibility matrix, by their definitions.

A subset is sufficient if it scores at least as well as all features.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from nrsref.reference.neighborhood import class_of
from nrsref.reference.system import NeighborhoodSystem
from nrsref.scorer import Subset


def is_reduct(subset: Subset, is_sufficient: Callable[[Subset], bool]) -> bool:
    """Whether the subset is sufficient, and no proper subset of it is."""
    proper_subsets = (
        other for size in reversed(range(len(subset))) for other in combinations(subset, size)
    )
    return is_sufficient(subset) and not any(map(is_sufficient, proper_subsets))


def core(reducts: Sequence[Subset]) -> Subset:
    """The features that are in every reduct."""
    return tuple(sorted(set.intersection(*map(set, reducts)))) if reducts else ()


def discernibility_matrix(system: NeighborhoodSystem) -> dict[tuple[int, int], Subset]:
    """For each pair x < y of different classes, the features whose gap exceeds the radius.

    Under the Chebyshev metric or at radius 0, a subset keeps y out of x's granule exactly if it
    has one of them.
    """
    return {
        (x, y): tuple(a for a in system.features if system.gap(x, y, a) > system.radius)
        for x, y in combinations(sorted(system.universe), 2)
        if y not in class_of(x, system.classes)
    }
