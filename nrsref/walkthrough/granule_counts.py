"""The class counts of every granule, and the set sizes that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

SampleMask = NDArray[np.bool_]
"""A set of samples, of shape (sample_count,)."""


@dataclass(frozen=True, eq=False)
class GranuleCounts:
    """The granules of one subset. N(x) is the granule of x, [x] its class, and D_k class k.

    Attributes
    ----------
    class_counts : integer array of shape (sample_count, class_count)
        |N(x) ∩ D_k|.
    labels : integer array of shape (sample_count,)
        Each sample's class index.
    """

    class_counts: NDArray[Any]
    labels: NDArray[Any]

    @property
    def sample_count(self) -> int:
        return len(self.labels)

    @property
    def class_indices(self) -> range:
        return range(self.class_counts.shape[1])

    @cached_property
    def granule_sizes(self) -> NDArray[np.int64]:
        """|N(x)| for each sample."""
        return np.asarray(self.class_counts.sum(axis=1, dtype=np.int64))

    @cached_property
    def same_class_counts(self) -> NDArray[np.int64]:
        """|N(x) ∩ [x]| for each sample."""
        return self.class_counts[np.arange(self.sample_count), self.labels].astype(np.int64)

    @cached_property
    def sample_class_sizes(self) -> NDArray[np.intp]:
        """|[x]| for each sample."""
        return np.asarray(np.bincount(self.labels)[self.labels])

    @cached_property
    def is_pure(self) -> SampleMask:
        """The positive region: the samples whose granules hold one class."""
        return np.asarray(self.same_class_counts == self.granule_sizes)

    @cached_property
    def impurities(self) -> NDArray[np.float64]:
        """The Gini index of each sample's granule."""
        return compute_impurities(self.class_counts)

    def get_lower_approximation(self, class_index: int) -> SampleMask:
        """Return the samples whose granules lie inside the class `class_index`."""
        return np.asarray(self.is_pure & (self.labels == class_index))

    def get_upper_approximation(self, class_index: int) -> SampleMask:
        """Return the samples whose granules intersect the class `class_index`."""
        return np.asarray(self.class_counts[:, class_index] > 0)

    @cached_property
    def lower_sizes(self) -> list[int]:
        """The size of each class's lower approximation."""
        return self.count_classes(self.is_pure)

    @cached_property
    def upper_sizes(self) -> list[int]:
        """The size of each class's upper approximation."""
        return [sum(counts) for counts in self.upper_class_counts]

    @cached_property
    def upper_class_counts(self) -> list[list[int]]:
        """The class counts of each class's upper approximation."""
        return [
            self.count_classes(self.get_upper_approximation(class_index))
            for class_index in self.class_indices
        ]

    def count_classes(self, samples: SampleMask) -> list[int]:
        """Return how many of `samples` are in each class."""
        return list(np.bincount(self.labels[samples], minlength=len(self.class_indices)).tolist())


def compute_impurities(class_counts: NDArray[Any]) -> NDArray[np.float64]:
    """Return the Gini index of each row of `class_counts`, of shape (set_count, class_count)."""
    set_sizes = class_counts.sum(axis=1, dtype=np.int64)
    return np.asarray(1 - np.square(class_counts, dtype=float).sum(axis=1) / set_sizes**2)
