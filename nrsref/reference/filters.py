"""Tests of one numeric feature at a time, which reduce a wide table before a search."""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from statistics import mean

from nrsref.decimals import to_fraction
from nrsref.reference.logarithms import ln
from nrsref.reference.neighborhood import Samples
from nrsref.reference.system import NeighborhoodSystem

Numbers = Sequence[Fraction]


def known_values(system: NeighborhoodSystem, feature: int | str, samples: Samples) -> Numbers:
    """These samples' numbers on a feature, in ascending order, without missing cells."""
    values = system.values(feature)
    return sorted(value for x in samples if isinstance(value := values[x], Fraction))


def distribution(ordered: Numbers, value: Fraction) -> Fraction:
    """F(x): the share of sorted observations that are at most x (fnsije eq. 30).

    The paper prints its last case as "n, if x <= x(n)"; it is 1, if x >= x(n).
    """
    return Fraction(bisect_right(ordered, value), len(ordered))


def ks_statistic(first: Numbers, second: Numbers) -> Fraction:
    """TS = max |F_A(x) - F_B(x)| (fnsije eq. 31)."""
    A, B = sorted(first), sorted(second)
    return max(abs(distribution(A, value) - distribution(B, value)) for value in [*A, *B])


def ks_critical_value(level: float, n1: int, n2: int) -> float:
    """sqrt(-ln(level / 2) / 2) sqrt((n1 + n2) / (n1 n2)) (fnsije, under eq. 31).

    >>> round(ks_critical_value(0.05, 2, 2), 2)
    1.36
    """
    return sqrt(-ln(to_fraction(level) / 2) / 2) * sqrt((n1 + n2) / (n1 * n2))


def ks_test(system: NeighborhoodSystem, feature: int | str, level: float) -> tuple[float, float]:
    """TS and its critical value, for the class that does best against the rest.

    A feature stays if TS reaches that value. With nothing to compare, they are 0 and 1.
    """
    splits = [
        (known_values(system, feature, D), known_values(system, feature, system.universe - D))
        for D in system.classes
    ]
    tests = [
        (float(ks_statistic(A, B)), ks_critical_value(level, len(A), len(B)))
        for A, B in splits
        if A and B
    ]
    return max(tests, key=lambda test: test[0] - test[1], default=(0.0, 1.0))


def fisher_share(system: NeighborhoodSystem, feature: int | str) -> Fraction:
    """The share of a feature's variance that lies between the classes.

    It is F / (1 + F) for the Fisher score F = between / within, so it ranks features as F does,
    and stays finite where a feature is constant within every class.
    """
    values = known_values(system, feature, system.universe)
    groups = [group for D in system.classes if (group := known_values(system, feature, D))]
    center = mean(values) if values else Fraction(0)
    between = sum((len(group) * (mean(group) - center) ** 2 for group in groups), Fraction(0))
    total = sum((value - center) ** 2 for value in values)
    return between / total if total else Fraction(0)
