"""Fuzzy-rough QuickReduct (Jensen and Shen 2009), with the Łukasiewicz t-norm and implicator."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from statistics import mean, variance

from nrsref.reference.distance_cache import ScaledValue
from nrsref.reference.fuzzy_system import FuzzyGranules, FuzzyGranuleSystem, FuzzySet
from nrsref.reference.neighborhood import Classes, class_of
from nrsref.reference.system import Features
from nrsref.roots import compute_square_root


def _compute_deviation(values: Sequence[ScaledValue]) -> Fraction:
    numbers = [value for value in values if isinstance(value, Fraction)]
    return compute_square_root(variance(numbers)) if len(numbers) > 1 else Fraction(0)


class FuzzySimilaritySystem(FuzzyGranuleSystem):
    """The system whose granules are the rows of the fuzzy similarity relation. It has no radius."""

    @cached_property
    def deviations(self) -> list[Fraction]:
        """Each feature's sigma over its known numbers, with the divisor n - 1. 0 if nominal."""
        return [_compute_deviation(self.values(a)) for a in range(self.table.n_features)]

    def similarity(self, x: int, y: int, feature: int) -> Fraction:
        """R_a = max(0, 1 - gap / sigma), and 1 - gap where a cell is nominal or missing."""
        values = self.values(feature)
        gap = self.gap(x, y, feature)
        if gap and isinstance(values[x], Fraction) and isinstance(values[y], Fraction):
            return max(Fraction(0), 1 - gap / self.deviations[feature])
        return 1 - gap

    def fuzzy_granule(self, x: int, subset: Features) -> FuzzySet:
        """R_B = max(0, sum of R_a - (|B| - 1)), where it is positive."""
        degrees = dict.fromkeys(self.universe, Fraction(1))
        # The t-norm is associative, and a degree that has reached 0 stays there.
        for a in self.to_indices(subset):
            degrees = {
                y: degree
                for y, previous_degree in degrees.items()
                if (degree := previous_degree + self.similarity(x, y, a) - 1) > 0
            }
        return degrees


def positive_membership(granules: FuzzyGranules, classes: Classes, x: int) -> Fraction:
    """POS(x): 1 minus the largest membership, in x's granule, of a sample of another class."""
    own_class = class_of(x, classes)
    degrees = (degree for y, degree in granules[x].items() if y not in own_class)
    return 1 - max(degrees, default=Fraction(0))


def dependency(granules: FuzzyGranules, classes: Classes) -> Fraction:
    """The fuzzy-rough dependency: the mean of POS."""
    return mean(positive_membership(granules, classes, x) for x in granules)
