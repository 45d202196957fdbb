"""k-nearest granules."""

from typing import Any

from nrsref.reference.neighborhood import Samples
from nrsref.reference.system import Features, NeighborhoodSystem
from nrsref.table.neighbor_count import validate_neighbor_count


class NearestNeighborSystem(NeighborhoodSystem):
    """The system whose granules hold the nearest samples. The option `neighbors` is k."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        validate_neighbor_count(self.table, self.parameters.neighbors)

    def granule(self, x: int, subset: Features) -> Samples:
        """x, and every sample that is no farther from x than its k-th nearest other sample."""
        distances, _ = self._distances.find_neighbors(x, self.to_indices(subset), self.power, None)
        other_distances = sorted(distances[y] for y in self.universe - {x})
        limit = other_distances[self.parameters.neighbors - 1]
        return frozenset(y for y in self.universe if distances[y] <= limit)
