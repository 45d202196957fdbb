"""The fuzzy neighborhood. Its support is a Chebyshev ball with a radius below 1, which is a box."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting import costs
from nrsref.fast.counting.boxes import BoxCounter, LabeledBoxes
from nrsref.fast.counting.counter import NeighborCounter
from nrsref.fast.counting.estimation import count_required_pairs, estimate_pairs_by_sampling
from nrsref.fast.counting.request import (
    ClassCounter,
    CountConsumer,
    CountRequest,
    LabelCounts,
    RequiredCounts,
)
from nrsref.fast.distance.boxes import RankedTable, rank_table
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import Subset

# More features would make the estimate of a wide subset cost as much as its count.
_MAX_PROBE_FEATURES = 16


class VectorizedFuzzyNeighborhoodSystem(VectorizedNeighborhoodSystem):
    """The supports of the fuzzy neighborhoods. The parameters are those of the base class."""

    _full_counts: LabelCounts | None = None

    @cached_property
    def ranked_table(self) -> RankedTable:
        """The `ranks` in `partition.order`, and the supports as `boxes` in the table's order."""
        table = rank_table(self.predicate)
        return table._replace(ranks=table.ranks.take(self.partition.order, axis=1))

    @cached_property
    def box_counter(self) -> BoxCounter:
        """Counts the classes in each support."""
        # By symmetry, the members of a support are the samples whose boxes contain its center.
        terms = [LabeledBoxes(self.ranked_table.boxes, self.partition.labels, weight=1)]
        return BoxCounter(self.ranked_table, terms, self.config)

    def make_counter(self, required_counts: RequiredCounts) -> ClassCounter:
        return _SupportCounter(self, required_counts)

    def count_full_subset(self, on_progress: ProgressCallback) -> LabelCounts:
        """Count every class under all features, once for all measures."""
        if self._full_counts is None:
            counter = _SupportCounter(self, RequiredCounts.ALL)
            self._full_counts = counter.count_uncached(self.features, on_progress)
        return self._full_counts

    def is_box_counter_cheaper(self, request: CountRequest, features: Array) -> bool:
        """Return whether bit sets beat the ball's kernels, for a round on `features`."""
        is_ranked = "ranked_table" in vars(self)
        box_cost = costs.estimate_class_boxes_cost(request, len(features), is_ranked)
        estimate_ball_cost = partial(costs.estimate_chebyshev_ball_cost, request, features)
        # The extreme pair counts often decide, which saves estimating the true ones.
        if box_cost <= estimate_ball_cost(0, 0):
            return True
        max_pair_count = count_required_pairs(request)
        if box_cost >= estimate_ball_cost(max_pair_count, max_pair_count):
            return False
        probe_request = request._replace(subset=request.subset[:_MAX_PROBE_FEATURES])
        return box_cost < estimate_ball_cost(*estimate_pairs_by_sampling(probe_request))


class _SupportCounter(NeighborCounter):
    """A `NeighborCounter` that counts boxes instead, in the rounds where that is cheaper."""

    def __init__(
        self, system: VectorizedFuzzyNeighborhoodSystem, required_counts: RequiredCounts
    ) -> None:
        super().__init__(system.predicate, system.partition, required_counts)
        self._system = system

    def plan_partial_count(
        self,
        subset: Subset,
        features: Array,
        on_progress: ProgressCallback,
        growth: float | None = None,
    ) -> Callable[[CountConsumer], None] | None:
        if self._prefers_boxes(subset, features):
            return None
        return super().plan_partial_count(subset, features, on_progress, growth)

    def count_candidates(
        self, subset: Subset, features: Array, on_progress: ProgressCallback, consume: CountConsumer
    ) -> None:
        system = self._system
        if not self._prefers_boxes(subset, features):
            super().count_candidates(subset, features, on_progress, consume)
            return
        counts_per_feature = system.partition.sample_count * system.partition.label_count
        max_batch_size = system.config.max_count_array_size // counts_per_feature
        batches = list(iter_slices(len(features), max_batch_size))
        for index, batch in enumerate(batches):
            on_batch_progress = scale_progress(on_progress, index, len(batches))
            counts = self._count_boxes(subset, features[batch], on_batch_progress)
            consume(np.arange(batch.start, batch.stop), counts)

    def count_subset(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        if subset == self._system.features:
            return self._system.count_full_subset(on_progress)
        return self.count_uncached(subset, on_progress)

    def count_uncached(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        """Count under `subset`, even if the system has the result."""
        last_feature = np.array(subset[-1:])
        if subset and self._prefers_boxes(subset[:-1], last_feature):
            return self._count_boxes(subset[:-1], last_feature, on_progress)
        return super().count_subset(subset, on_progress)

    def _prefers_boxes(self, subset: Subset, features: Array) -> bool:
        return self._system.is_box_counter_cheaper(self._make_request(subset), features)

    def _count_boxes(
        self, subset: Subset, features: Array, on_progress: ProgressCallback
    ) -> LabelCounts:
        partition = self._system.partition
        counts = self._system.box_counter.count_candidates(
            subset, features, partition.count_dtype, on_progress
        )
        return LabelCounts(partition.order, counts)
