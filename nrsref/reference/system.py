"""A neighborhood decision system: a table, a metric and a radius, and the granules they make."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any

from nrsref.decimals import to_fraction
from nrsref.parameters import Parameters
from nrsref.reference.distance_cache import IntegerDistanceCache, ScaledValue
from nrsref.reference.neighborhood import Classes, Granules, Samples, min_max
from nrsref.table import DecisionTable
from nrsref.table.preprocessing import transform_values

Features = Iterable[int | str]
"""Features, each by name or by index from 0."""

MAX_SAMPLES = 5_000
"""The largest table for set-based code: granules take up to 50 bytes for each pair of samples."""

_MAX_CACHED_MEMBERS = 8_000_000


class NeighborhoodSystem:
    """The NDS of the papers. Samples are numbered from 0, after any rows have been dropped.

    Its granules are balls. A subclass that overrides `granule` defines another granulation.

    Parameters
    ----------
    table : DecisionTable
        The samples and their classes.
    radius, metric, scale, missing
        As for `nrsref.select`.
    features : iterable of int or str, optional
        What counts as all features, as after a prefilter. The default is every non-constant one.
    **other_options
        Further options of `nrsref.select`, which measures read from `parameters`.

    Examples
    --------
    >>> table = DecisionTable.from_arrays([[0.1], [0.4], [0.5]], ["y", "n", "n"], names=["a"])
    >>> sorted(NeighborhoodSystem(table, radius=0.3, scale="none").granule(0, {"a"}))
    [0, 1]
    """

    def __init__(
        self,
        table: DecisionTable,
        radius: float | str | Fraction = Parameters.radius,
        metric: str | int = Parameters.metric,
        scale: str = Parameters.scale,
        missing: str = Parameters.missing,
        features: Features | None = None,
        **other_options: Any,
    ) -> None:
        other_options.update(radius=radius, metric=metric, scale=scale, missing=missing)
        self.parameters = Parameters(**other_options)
        self.table = table.drop_incomplete_rows() if self.parameters.missing == "drop" else table
        self._transformed_table = transform_values(self.table, self.parameters)
        self.radius = to_fraction(self.parameters.radius)
        self.power = self.parameters.power
        self.universe: Samples = frozenset(range(self.table.n_samples))
        self._features = None if features is None else tuple(sorted(self.to_indices(features)))
        sample_count = len(self.universe)
        self._get_values = cache(self._scale_column)
        self._distances = IntegerDistanceCache(self._get_values, self._compute_gap, sample_count)
        cache_size = 2 + _MAX_CACHED_MEMBERS // sample_count**2
        self._get_granules = lru_cache(cache_size)(self._compute_granules)

    @cached_property
    def classes(self) -> Classes:
        """The partition U/D, in the order of the table's `class_names`."""
        labels = self.table.labels.tolist()
        return tuple(
            frozenset(x for x in self.universe if labels[x] == k)
            for k in range(len(self.table.class_names))
        )

    @cached_property
    def features(self) -> tuple[int, ...]:
        """All features, without those on which every gap is 0."""
        if self._features is not None:
            return self._features
        return tuple(f for f in range(self.table.n_features) if self._has_nonzero_gap(f))

    @cached_property
    def chebyshev(self) -> NeighborhoodSystem:
        """The same system with the largest gap as its distance."""
        if self.power is None:
            return self
        options = vars(self.parameters) | {"metric": "chebyshev"}
        return NeighborhoodSystem(self.table, features=self._features, **options)

    def to_indices(self, subset: Features) -> frozenset[int]:
        """Convert `subset` to feature indices. A single name is a subset of one."""
        return frozenset(
            map(self.table.get_feature_index, [subset] if isinstance(subset, str) else subset)
        )

    def values(self, feature: int | str) -> tuple[ScaledValue, ...]:
        """A feature's cells after scaling: fractions or categories, and None where missing."""
        return self._get_values(self.table.get_feature_index(feature))

    def gap(self, x: int, y: int, feature: int | str) -> Fraction:
        """How far apart two samples are on one feature."""
        values = self.values(feature)
        return Fraction(self._compute_gap(values[x], values[y], 1))

    def powered_distance(self, x: int, y: int, subset: Features) -> Fraction:
        """The distance raised to the power p, which is exact. For chebyshev, the distance."""
        gaps = [self.gap(x, y, feature) for feature in self.to_indices(subset)]
        if self.power is None:
            return max(gaps, default=Fraction(0))
        return sum((gap**self.power for gap in gaps), Fraction(0))

    def distance(self, x: int, y: int, subset: Features) -> float:
        """Minkowski's distance (bonje eq. 4; vpnrs Def. 2; gini eq. 1, as its text reads it).

        The root is rounded, so granules never rest on this value.
        """
        gaps = [self.gap(x, y, feature) for feature in self.to_indices(subset)]
        largest = max(gaps, default=Fraction(0))
        if self.power is None or largest == 0:
            return float(largest)
        # Dividing by the largest gap keeps high powers from overflowing.
        total = sum((gap / largest) ** self.power for gap in gaps)
        return float(largest) * math.pow(total, 1 / self.power)

    def neighbors(self, x: int, subset: Features) -> dict[int, Fraction]:
        """The members of x's granule, each with its `powered_distance` from x."""
        members, denominator = self._find_neighbors(x, self.to_indices(subset))
        return {y: Fraction(distance, denominator) for y, distance in members.items()}

    def granule(self, x: int, subset: Features) -> Samples:
        """The samples no farther from x than the radius (gini eq. 3; bonje eq. 5; vpnrs Def. 3)."""
        members, _ = self._find_neighbors(x, self.to_indices(subset))
        return frozenset(members)

    def granules(self, subset: Features) -> Granules:
        """Every sample's granule: the granular swarm (vpnrs Def. 3)."""
        return dict(self._get_granules(self.to_indices(subset)))

    def _compute_granules(self, subset: frozenset[int]) -> Granules:
        return {x: self.granule(x, subset) for x in self.universe}

    def _find_neighbors(self, x: int, subset: frozenset[int]) -> tuple[dict[int, int], int]:
        return self._distances.find_neighbors(x, subset, self.power, self.radius)

    def _scale_column(self, feature: int) -> tuple[ScaledValue, ...]:
        cells = self._transformed_table.get_column(feature)
        numbers = {cell: to_fraction(cell) for cell in set(cells) if isinstance(cell, float)}
        if numbers and self.parameters.scale != "none":
            low, high = min(numbers.values()), max(numbers.values())
            numbers = {cell: min_max(number, low, high) for cell, number in numbers.items()}
        return tuple(numbers[cell] if isinstance(cell, float) else cell for cell in cells)

    def _compute_gap(self, u: ScaledValue, v: ScaledValue, one: int) -> Fraction | int:
        if u is None or v is None:
            return 0 if u == v or self.parameters.missing == "match" else one
        if isinstance(u, str) or isinstance(v, str):
            return 0 if u == v else one
        return u - v if u > v else v - u

    def _has_nonzero_gap(self, feature: int) -> bool:
        distinct = set(self._transformed_table.get_column(feature))
        return len(distinct - {None} if self.parameters.missing == "match" else distinct) > 1
