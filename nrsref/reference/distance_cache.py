"""Gaps as integers over a common denominator, because `Fraction` arithmetic is slow.

This is the only module of the reference that is written for speed. The tests compare it with
`NeighborhoodSystem.gap`, which is the definition.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache

ScaledValue = Fraction | int | str | None
"""A cell after scaling: a number, a category, or None if it is missing."""

_MAX_CACHED_GAPS = 4_000_000


class IntegerDistanceCache:
    """Caches the gaps from one sample to all samples, feature by feature.

    `get_values(feature)` returns a scaled column. `compute_gap(u, v, one)` returns the gap between
    two cells, in units of which `one` makes a gap of 1.
    """

    def __init__(
        self,
        get_values: Callable[[int], Sequence[ScaledValue]],
        compute_gap: Callable[[ScaledValue, ScaledValue, int], Fraction | int],
        sample_count: int,
    ) -> None:
        self._get_values = get_values
        self._compute_gap = compute_gap
        self._sample_count = sample_count
        self._get_integer_column = cache(self._compute_integer_column)
        self._get_gap_row = lru_cache(_MAX_CACHED_GAPS // sample_count)(self._compute_gap_row)

    def find_neighbors(
        self, x: int, subset: Iterable[int], power: int | None, radius: Fraction | None
    ) -> tuple[dict[int, int], int]:
        """Return the samples within `radius` of x, with their distances raised to `power`.

        The distances are numerators over the denominator that is returned second. A distance
        cannot decrease when a feature is added, so a sample is dropped once it is too far. If
        `radius` is None, every sample is returned.
        """
        denominators = {feature: self._get_integer_column(feature)[1] for feature in subset}
        common_denominator = math.lcm(*denominators.values())
        p = power or 1
        limit: float = math.inf
        if radius is not None:
            limit = (radius.numerator * common_denominator) ** p // radius.denominator**p
        combine = operator.add if power else max

        distances = dict.fromkeys(range(self._sample_count), 0)
        for feature, denominator in denominators.items():
            weight = (common_denominator // denominator) ** p
            gaps = self._get_gap_row(feature, x)
            distances = {
                y: distance
                for y, partial_distance in distances.items()
                if (distance := combine(partial_distance, weight * gaps[y] ** p)) <= limit
            }
        return distances, common_denominator**p

    def _compute_integer_column(self, feature: int) -> tuple[list[ScaledValue], int]:
        values = self._get_values(feature)
        denominator = math.lcm(*(v.denominator for v in values if isinstance(v, Fraction)))
        return [int(v * denominator) if isinstance(v, Fraction) else v for v in values], denominator

    def _compute_gap_row(self, feature: int, x: int) -> list[int]:
        values, denominator = self._get_integer_column(feature)
        return [int(self._compute_gap(values[x], value, denominator)) for value in values]
