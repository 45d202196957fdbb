"""The base class of fuzzy granulations."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction

from nrsref.reference.neighborhood import Samples
from nrsref.reference.system import Features, NeighborhoodSystem

FuzzySet = Mapping[int, Fraction]
"""Memberships. A sample that is left out has membership 0."""
FuzzyGranules = Mapping[int, FuzzySet]


class FuzzyGranuleSystem(NeighborhoodSystem, ABC):
    """A system whose subclass defines `fuzzy_granule`. Its crisp granules are the supports.

    It takes the parameters of `NeighborhoodSystem`.
    """

    @abstractmethod
    def fuzzy_granule(self, x: int, subset: Features) -> FuzzySet:
        """The memberships in the granule of `x` under `subset`: in [0, 1], and positive for x."""

    def granule(self, x: int, subset: Features) -> Samples:
        return frozenset(y for y, degree in self.fuzzy_granule(x, subset).items() if degree > 0)
