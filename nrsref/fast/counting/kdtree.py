"""A spatial partition of the samples, which excludes distant pairs without testing them."""

from itertools import pairwise

import numpy as np

from nrsref.fast.arrays import Array, divide_rounding_up, get_work_array
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.scorer import Subset

_MAX_DIMENSIONS = 6


class KDTreePartition:
    """The leaves of a k-d tree on the first features of a subset.

    Parameters
    ----------
    predicate : RadiusPredicate
    subset : tuple of int
    sample_groups : list of ndarray
        Sample indices. Each group gets a separate tree, so no leaf mixes groups.
    max_leaf_size : int
    split_coordinates : ndarray of shape (dimension_count, sample_count), optional
        The values to split by, in place of those of the first features of `subset`.

    Attributes
    ----------
    order : ndarray of shape (sample_count,), dtype intp
        The samples, leaf by leaf.
    leaves : list of slice
        Each leaf's part of `order`.
    """

    def __init__(
        self,
        predicate: RadiusPredicate,
        subset: Subset,
        sample_groups: list[Array],
        max_leaf_size: int,
        split_coordinates: Array | None = None,
    ) -> None:
        self._predicate = predicate
        self._max_leaf_size = max_leaf_size
        quantized = predicate.quantized
        # Sentinels are not coordinates.
        features = [
            feature
            for feature in subset[: 4 * _MAX_DIMENSIONS]
            if not quantized.uses_sentinels[feature]
        ]
        self._coordinates = quantized.float_values.get_columns(features[:_MAX_DIMENSIONS])
        self._split_coordinates = (
            self._coordinates if split_coordinates is None else split_coordinates
        )

        leaves = [leaf for group in sample_groups if len(group) for leaf in self._split(group)]
        self.order: Array = np.concatenate(leaves)
        boundaries = np.cumsum([0, *map(len, leaves)]).tolist()
        self.leaves = [slice(start, stop) for start, stop in pairwise(boundaries)]

    def _split(self, samples: Array) -> list[Array]:
        """Split `samples` recursively along the dimension with the largest variance."""
        if len(samples) <= self._max_leaf_size:
            return [samples]
        leaf_count = divide_rounding_up(len(samples), self._max_leaf_size)
        split_index = len(samples) * (leaf_count // 2) // leaf_count
        if len(self._split_coordinates):
            coordinates = self._split_coordinates.take(samples, axis=1)
            keys = coordinates[coordinates.var(axis=1).argmax()]
            samples = samples[np.argpartition(keys, split_index)]
        return self._split(samples[:split_index]) + self._split(samples[split_index:])

    def get_coordinates(self, samples: Array) -> Array:
        """Return float64 fixed-point coordinates, of shape (dimension_count, len(samples))."""
        return self._coordinates.take(samples, axis=1)

    def may_have_neighbor(self, leaf: slice, coordinates: Array) -> Array:
        """Test samples against the bounding box of `leaf`.

        Parameters
        ----------
        leaf : slice
        coordinates : ndarray of shape (dimension_count, tested_count)
            From `get_coordinates`.

        Returns
        -------
        ndarray of shape (tested_count,), dtype bool
            False only for samples without a neighbor in the leaf.
        """
        if not len(self._coordinates):
            return np.ones(coordinates.shape[1], dtype=bool)
        leaf_coordinates = self.get_coordinates(self.order[leaf])
        minima = leaf_coordinates.min(axis=1, keepdims=True)
        maxima = leaf_coordinates.max(axis=1, keepdims=True)
        offsets = get_work_array("differences", coordinates.shape, np.float64)
        np.clip(coordinates, minima, maxima, out=offsets)
        offsets -= coordinates
        return self._predicate.may_be_within_radius(np.abs(offsets, out=offsets))
