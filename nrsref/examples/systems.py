"""Neighborhood systems that follow a paper's conventions, and can repeat its slips."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, cast

from nrsref.examples.conventions import PaperConventions
from nrsref.examples.notation import round_half_up
from nrsref.methods import Granulation
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem, Samples
from nrsref.reference.distance_cache import ScaledValue
from nrsref.reference.system import Features
from nrsref.table import DecisionTable
from nrsref.table.preprocessing import VALUE_OPTIONS

SamplePairKey = tuple[frozenset[int], int, int]
"""A subset and two samples."""


@dataclass
class SystemOverrides:
    """Printed values that replace computed ones. `cells` is keyed by feature and sample."""

    cells: dict[tuple[int, int], ScaledValue] = field(default_factory=dict)
    distances: dict[SamplePairKey, Fraction] = field(default_factory=dict)
    memberships: dict[SamplePairKey, bool] = field(default_factory=dict)


class _ConventionalBall(NeighborhoodSystem):
    """The ball, with values and distances rounded and compared as `conventions` say."""

    conventions: PaperConventions
    overrides: SystemOverrides
    shared_cache: dict[Hashable, Any]

    @cached_property
    def chebyshev(self) -> NeighborhoodSystem:
        if self.power is None:
            return self
        parameters = replace(self.parameters, metric="chebyshev")
        system = _derive_class(NeighborhoodSystem)(
            self.table, features=self.features, **vars(parameters)
        )
        system.configure(self.conventions, self.overrides, self.shared_cache)
        return system

    def configure(
        self,
        conventions: PaperConventions,
        overrides: SystemOverrides,
        shared_cache: dict[Hashable, Any],
    ) -> None:
        """Set the attributes. Only systems with equal `overrides` may share a cache."""
        self.conventions = conventions
        self.overrides = overrides
        self.shared_cache = shared_cache
        self._value_key = (conventions.round_values, *map(self.parameters.get_value, VALUE_OPTIONS))

    def values(self, feature: int | str) -> tuple[ScaledValue, ...]:
        index = self.table.get_feature_index(feature)
        return self._get_cached(index, lambda: self._compute_values(index))

    def distance(self, x: int, y: int, subset: Features) -> float:
        indices = self.to_indices(subset)
        adjusted_distance = self._compute_adjusted_distance(x, y, indices)
        if adjusted_distance is None:
            return self._get_unrounded_distance(x, y, indices)
        return float(adjusted_distance)

    def powered_distance(self, x: int, y: int, subset: Features) -> Fraction:
        indices = self.to_indices(subset)
        adjusted_distance = self._compute_adjusted_distance(x, y, indices)
        if adjusted_distance is None:
            return super().powered_distance(x, y, indices)
        return adjusted_distance ** (self.power or 1)

    def neighbors(self, x: int, subset: Features) -> dict[int, Fraction]:
        indices = self.to_indices(subset)
        distances = self._get_cached(
            ("row", self.power, self.conventions.round_distances, indices, x),
            lambda: [self.powered_distance(x, y, indices) for y in range(len(self.universe))],
        )
        limit = self.radius ** (self.power or 1)
        is_within = limit.__gt__ if self.conventions.comparison == "<" else limit.__ge__
        return {
            y: distance
            for y, distance in enumerate(distances)
            if (self.conventions.include_self if y == x else is_within(distance))
        }

    def granule(self, x: int, subset: Features) -> Samples:
        return frozenset(self.neighbors(x, subset))

    def _get_cached[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        full_key = (self._value_key, key)
        if full_key not in self.shared_cache:
            self.shared_cache[full_key] = compute()
        value: Value = self.shared_cache[full_key]
        return value

    def _compute_values(self, feature: int) -> tuple[ScaledValue, ...]:
        values = super().values(feature)
        if places := self.conventions.round_values:
            values = tuple(
                round_half_up(v, places) if isinstance(v, Fraction) else v for v in values
            )
        return tuple(self.overrides.cells.get((feature, x), v) for x, v in enumerate(values))

    def _compute_adjusted_distance(self, x: int, y: int, subset: frozenset[int]) -> Fraction | None:
        """Return the printed or the rounded distance, or None if the exact one applies."""
        if (subset, x, y) in self.overrides.distances:
            return self.overrides.distances[subset, x, y]
        places = self.conventions.round_distances
        if not places:
            return None
        return self._get_cached(
            ("rounded", self.power, places, subset, frozenset((x, y))),
            lambda: round_half_up(self._get_unrounded_distance(x, y, subset), places),
        )

    def _get_unrounded_distance(self, x: int, y: int, subset: frozenset[int]) -> float:
        return self._get_cached(
            ("unrounded", self.power, subset, frozenset((x, y))),
            lambda: NeighborhoodSystem.distance(self, x, y, subset),
        )


class _ConventionalMembership(NeighborhoodSystem):
    """Adjusts the members of the granules, whichever granulation computes them."""

    conventions: PaperConventions
    overrides: SystemOverrides

    def granule(self, x: int, subset: Features) -> Samples:
        indices = self.to_indices(subset)
        granule = super().granule(x, indices)
        for (printed_subset, center, y), is_member in self.overrides.memberships.items():
            if (printed_subset, center) == (indices, x):
                granule = granule | {y} if is_member else granule - {y}
        return granule if self.conventions.include_self else granule - {x}


@cache
def _derive_class(system_class: Any) -> type[_ConventionalBall]:
    """Return a subclass in which `system_class` builds on the conventional ball."""
    own_bases = () if system_class is NeighborhoodSystem else (system_class,)
    return type(system_class.__name__, (_ConventionalMembership, *own_bases, _ConventionalBall), {})


def make_system(
    table: DecisionTable,
    granulation: Granulation,
    parameters: Parameters,
    conventions: PaperConventions,
    overrides: SystemOverrides,
    shared_cache: dict[Hashable, Any],
    features: Features | None = None,
) -> NeighborhoodSystem:
    """Granulate `table`. Without conventions or overrides, the result is the reference's own."""
    options: dict[str, Any] = vars(parameters) | {
        "metric": conventions.metric or parameters.metric,
        "scale": conventions.scale or parameters.scale,
    }
    is_unchanged = (
        replace(conventions, metric=None, scale=None, log_base=None) == PaperConventions()
    )
    if is_unchanged and overrides == SystemOverrides():
        return granulation.reference(table, features=features, **options)
    system = _derive_class(cast(Any, granulation.reference))(table, features=features, **options)
    system.configure(conventions, overrides, shared_cache)
    return system
