"""Groups of samples that are equal on some features, and therefore have the same granule."""

from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.counting.request import CountRequest


class DuplicateGroups(NamedTuple):
    """A partition of the samples by their values.

    Attributes
    ----------
    representatives : ndarray of shape (group_count,), dtype intp
        One sample of each group.
    group_indices : ndarray of shape (sample_count,), dtype intp
        Each sample's group.
    """

    representatives: Array
    group_indices: Array

    def split(self, column: Array) -> DuplicateGroups:
        """Split the groups by the values in `column`, of shape (sample_count,). NaNs are equal."""
        _, codes = np.unique(column, return_inverse=True)
        keys, group_indices = np.unique(
            self.group_indices * len(codes) + codes, return_inverse=True
        )
        representatives = np.empty(len(keys), dtype=np.intp)
        representatives[group_indices] = np.arange(len(codes))
        return DuplicateGroups(representatives, group_indices)


def group_duplicates(request: CountRequest, max_group_pairs: float) -> DuplicateGroups | None:
    """Group the samples on `request.subset`, or return None beyond `max_group_pairs` pairs."""
    values = request.predicate.quantized.statistics.table.values
    groups = DuplicateGroups(np.zeros(1, dtype=np.intp), np.zeros(len(values), dtype=np.intp))
    for feature in request.subset:
        if len(groups.representatives) ** 2 > max_group_pairs:
            return None
        groups = groups.split(values[:, feature])
    return groups if len(groups.representatives) ** 2 <= max_group_pairs else None
