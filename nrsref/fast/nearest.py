"""k-nearest granules in the fast engine."""

from functools import cached_property
from typing import Any

from nrsref.fast.arrays import Array
from nrsref.fast.counting.nearest import NearestNeighborCounter
from nrsref.fast.counting.request import RequiredCounts
from nrsref.fast.dense import DenseNeighborhoodSystem
from nrsref.fast.distance.powered import PoweredDistances
from nrsref.scorer import Subset
from nrsref.table.neighbor_count import validate_neighbor_count


class VectorizedNearestNeighborSystem(DenseNeighborhoodSystem):
    """The granules of `NearestNeighborSystem`. It has the parameters of its base class."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        validate_neighbor_count(self.table, self.parameters.neighbors)

    @cached_property
    def _counter(self) -> NearestNeighborCounter:
        distances = PoweredDistances(self.statistics, self.parameters.power)
        return NearestNeighborCounter(distances, self.partition, self.parameters.neighbors)

    def make_counter(self, required_counts: RequiredCounts) -> NearestNeighborCounter:
        return self._counter

    def compute_memberships(self, rows: Array, subset: Subset) -> Array:
        return self._counter.compute_adjacency(rows, subset)
