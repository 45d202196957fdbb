"""The fast engine's neighborhood system: a table with a metric and a radius."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting.counter import NeighborCounter
from nrsref.fast.counting.request import ClassCounter, LabelPartition, RequiredCounts
from nrsref.fast.distance.chebyshev import ChebyshevPredicate
from nrsref.fast.distance.corrected import CorrectedGridPredicate
from nrsref.fast.distance.minkowski import MinkowskiPredicate
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.fast.distance.quantization import QuantizedTable
from nrsref.fast.distance.statistics import FeatureStatistics
from nrsref.parameters import Parameters
from nrsref.progress import ProgressCallback, ignore_progress
from nrsref.scorer import Subset
from nrsref.table import DecisionTable
from nrsref.table.preprocessing import transform_values


class VectorizedNeighborhoodSystem:
    """The granules of the ball, computed with numpy.

    For another granulation, subclass `DenseNeighborhoodSystem`.

    Parameters
    ----------
    table : DecisionTable
    parameters : Parameters
    features : tuple of int, optional
        What counts as all features. By default, those that are not constant.
    statistics : FeatureStatistics, optional
        The `statistics` of another system with the same table and `VALUE_OPTIONS`.

    Attributes
    ----------
    table : DecisionTable
        The table after `missing="drop"` has removed any rows.
    parameters : Parameters
    features : tuple of int
    statistics : FeatureStatistics
        Its `table` holds the values after clipping or discretization, which the granules use.
    is_ball : bool
        Whether the granules are those of the radius test, which the specialized kernels need.

    Examples
    --------
    >>> table = DecisionTable.from_arrays([[0.1], [0.4], [0.5]], ["y", "n", "n"])
    >>> VectorizedNeighborhoodSystem(table, Parameters(radius=0.3, scale="none")).granule(0, (0,))
    array([0, 1])
    """

    config: ClassVar[EngineConfig] = EngineConfig()
    is_ball: ClassVar[bool] = True

    def __init__(
        self,
        table: DecisionTable,
        parameters: Parameters,
        features: Subset | None = None,
        statistics: FeatureStatistics | None = None,
    ) -> None:
        self.table = table.drop_incomplete_rows() if parameters.missing == "drop" else table
        self.parameters = parameters
        self.statistics = statistics or FeatureStatistics(
            transform_values(self.table, parameters),
            parameters.scale,
            parameters.missing,
            self.config,
        )
        if features is None:
            features = tuple(np.flatnonzero(self.statistics.is_informative).tolist())
        self.features: Subset = features
        self.partition = LabelPartition(self.table.labels, len(self.table.class_names))

    @cached_property
    def predicate(self) -> RadiusPredicate:
        """The radius test of the options `metric` and `radius`."""
        power = self.parameters.power
        quantized = QuantizedTable(self.statistics, self.parameters.radius, power)
        # At radius 0, all metrics give the same granules.
        if power is None or quantized.radius == 0:
            return ChebyshevPredicate(quantized)
        if quantized.magnification:
            return CorrectedGridPredicate(quantized, quantized.magnification, power)
        return MinkowskiPredicate(quantized, power)

    @cached_property
    def classes(self) -> tuple[frozenset[int], ...]:
        """The samples of each class, in the order of the table's `class_names`."""
        return tuple(frozenset(samples.tolist()) for samples in self.partition.split_samples())

    def make_counter(self, required_counts: RequiredCounts) -> ClassCounter:
        """Return a new counter that gives at least the `required_counts` correctly."""
        return NeighborCounter(self.predicate, self.partition, required_counts)

    def compute_adjacency(self, rows: Array, columns: Array, subset: Subset) -> Array:
        """Decide which samples are in which granules.

        Parameters
        ----------
        rows : array_like of shape (row_count,)
            The samples whose granules are tested.
        columns : array_like of shape (column_count,)
            The possible members.
        subset : tuple of int

        Returns
        -------
        ndarray of shape (row_count, column_count), dtype bool
        """
        return self.predicate.compute_adjacency(
            np.asarray(rows, dtype=np.intp), np.asarray(columns, dtype=np.intp), tuple(subset)
        )

    def granule(self, x: int, subset: Subset) -> Array:
        """Return the granule of one sample.

        Parameters
        ----------
        x : int
        subset : tuple of int

        Returns
        -------
        ndarray of shape (member_count,), dtype intp
            Ascending sample indices.
        """
        all_samples = np.arange(self.table.n_samples)
        return np.flatnonzero(self.compute_adjacency(np.array([x]), all_samples, subset))

    def granules(self, subset: Subset) -> dict[int, frozenset[int]]:
        """Return every sample's granule, in the form that the reference engine uses.

        Parameters
        ----------
        subset : tuple of int

        Returns
        -------
        dict of int to frozenset of int
        """
        all_samples = np.arange(self.table.n_samples)
        adjacency = self.compute_adjacency(all_samples, all_samples, subset)
        # The sets share these integer objects, which saves memory.
        sample_objects = all_samples.astype(object)
        return {x: frozenset(sample_objects[row]) for x, row in enumerate(adjacency)}

    def count_classes(
        self, subset: Subset, on_progress: ProgressCallback = ignore_progress
    ) -> Array:
        """Count the samples of each class in each granule, without building the granules.

        Parameters
        ----------
        subset : tuple of int
        on_progress : ProgressCallback, optional

        Returns
        -------
        ndarray of shape (sample_count, class_count), dtype int64
        """
        counts = self.make_counter(RequiredCounts.ALL).count_subset(tuple(subset), on_progress)
        return counts.to_dense(self.partition)[:, :, 0].T.astype(np.int64, order="C")
