"""Chooses the kernel for one round, by the estimates of `costs`."""

import math
from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from nrsref.fast.arrays import Array
from nrsref.fast.counting import costs
from nrsref.fast.counting.duplicates import group_duplicates
from nrsref.fast.counting.estimation import PairEstimate, estimate_pairs_by_sampling
from nrsref.fast.counting.kernels import (
    histograms,
    label_runs,
    merged_rows,
    pair_list,
    rectangles,
    tiles,
    windows,
    witnesses,
)
from nrsref.fast.counting.pairs import CachedPairs, StreamedPairs, sample_granules
from nrsref.fast.counting.request import CountRequest, LabelCounts, RequiredCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor


class KernelName(StrEnum):
    """The kernels that the planner chooses from. Each value is a module of `kernels`."""

    PAIR_LIST = auto()
    RECTANGLES = auto()
    TILES = auto()
    LABEL_RUNS = auto()
    WINDOWS = auto()
    HISTOGRAMS = auto()
    MERGED_ROWS = auto()
    WITNESSES = auto()


class CountingPlan(NamedTuple):
    """One way to count a round.

    Attributes
    ----------
    cost : float
        Estimated nanoseconds for all candidate features.
    count_batch : callable
        Runs the kernel on one batch of them.
    is_parallel_over_batches : bool
        Whether the threads take whole batches. Otherwise the kernel divides each batch.
    needs_cached_pairs : bool
        Whether `RoundPlanner.cache_pairs` must be called first.
    """

    cost: float
    count_batch: Callable[[FeatureBatch, ParallelExecutor], LabelCounts]
    is_parallel_over_batches: bool = False
    needs_cached_pairs: bool = False


def select_plan(plans: dict[KernelName, CountingPlan]) -> CountingPlan:
    """Return the cheapest of `plans`."""
    return min(plans.values(), key=lambda plan: plan.cost)


class RoundPlanner:
    """Plans the counting of `request` for the candidate `features`.

    Parameters
    ----------
    request : CountRequest
    features : ndarray of shape (candidate_count,), dtype intp
    estimate : PairEstimate
    cached_pairs : CachedPairs or None
        The candidate pairs of `request`, if they are known.
    max_cached_pairs : float
        How many pairs a plan may cache.
    """

    def __init__(
        self,
        request: CountRequest,
        features: Array,
        estimate: PairEstimate,
        cached_pairs: CachedPairs | None,
        max_cached_pairs: float,
    ) -> None:
        self.request = request
        self._features = features
        self._estimate = estimate
        self._cached_pairs = cached_pairs
        self._max_cached_pairs = max_cached_pairs
        self._config = request.predicate.config
        self._counted_row_count = len(
            cached_pairs.rows if cached_pairs else request.partition.order
        )
        self._listed_count = estimate.pair_count / 2
        self._can_cache = cached_pairs is not None or self._listed_count <= max_cached_pairs
        self._search_cost = 0.0
        if cached_pairs is None:
            self._search_cost = costs.estimate_pair_search_cost(request, *estimate)

    def choose_plan(self) -> CountingPlan:
        """Return the cheapest plan among the kernels that apply."""
        plans = {KernelName.PAIR_LIST: self._plan_pair_list()}
        if plans[KernelName.PAIR_LIST].cost < costs.MIN_PLANNED_ROUND_NS:
            return select_plan(plans)
        if self._cached_pairs is None or self._estimate.pair_count > self._config.chunk_size:
            plans[KernelName.TILES] = self._plan_tiles(len(self._features))
            plans[KernelName.LABEL_RUNS] = self._plan_label_runs()
        if self.request.required_counts is RequiredCounts.OCCURRING_CLASSES:
            plans[KernelName.WITNESSES] = self._plan_witnesses(is_partial=False)
        if self.request.partition.sample_count <= costs.MAX_RECTANGLE_SAMPLES:
            plans[KernelName.RECTANGLES] = self._plan_rectangles()
        if windows_plan := self._plan_windows():
            plans[KernelName.WINDOWS] = windows_plan
        # These two plans are costly to make, so each gets a budget from the best plan so far.
        if histograms_plan := self._plan_histograms(min(plan.cost for plan in plans.values())):
            plans[KernelName.HISTOGRAMS] = histograms_plan
        if merged_rows_plan := self._plan_merged_rows(min(plan.cost for plan in plans.values())):
            plans[KernelName.MERGED_ROWS] = merged_rows_plan
        return select_plan(plans)

    def plan_partial_count(self, growth: float | None) -> CountingPlan | None:
        """Return a plan for `NeighborCounter.plan_partial_count`, if one is cheap enough."""
        full_cost = self.choose_plan().cost
        if not costs.is_bounding_worthwhile(0, full_cost):
            return None
        plan = None
        if self.request.required_counts is RequiredCounts.OCCURRING_CLASSES:
            if growth is None:
                plan = self._plan_witnesses(is_partial=True)
        else:
            growth = 1 if growth is None else max(growth * costs.SAMPLE_GROWTH_MARGIN, 2)
            plan = self._plan_row_sample(math.ceil(growth * self._config.pilot_row_count))
        if plan is None:
            return None
        top_candidates = self._features[: self._config.top_candidate_count]
        top_planner = RoundPlanner(
            self.request, top_candidates, self._estimate, self._cached_pairs, self._max_cached_pairs
        )
        bounding_cost = plan.cost + top_planner.choose_plan().cost
        return plan if costs.is_bounding_worthwhile(bounding_cost, full_cost) else None

    def cache_pairs(self, executor: ParallelExecutor) -> CachedPairs:
        """Return the candidate pairs, searching for them on the first call."""
        if self._cached_pairs is None:
            streamed_pairs = StreamedPairs(self.request)
            self._cached_pairs = streamed_pairs.materialize(executor, self._search_cost)
        return self._cached_pairs

    def _plan_pair_list(self) -> CountingPlan:
        feature_count = len(self._features)
        pair_count = self._listed_count
        test_cost = costs.estimate_pair_list_cost(
            self.request, feature_count, pair_count, self._counted_row_count
        )
        cost = self._search_cost + test_cost

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            pairs = self.cache_pairs(executor) if self._can_cache else StreamedPairs(self.request)
            pair_cost = test_cost * len(batch.features) / feature_count / max(pair_count, 1)
            search_cost = self._search_cost * len(batch.features) / feature_count
            return pair_list.count_batch(pairs, batch, executor, pair_count, pair_cost, search_cost)

        is_parallel_over_batches = (
            self._can_cache and feature_count >= costs.MIN_FEATURE_PARALLEL_FEATURES
        )
        return CountingPlan(cost, count_batch, is_parallel_over_batches, self._can_cache)

    def _plan_row_sample(self, row_count: int) -> CountingPlan | None:
        """Plan to count the granules of only `row_count` samples."""
        if row_count >= self._counted_row_count:
            return None
        pair_count = self._estimate.pair_count * row_count / self._counted_row_count
        cost = costs.estimate_row_sample_cost(
            self.request, len(self._features), pair_count, row_count
        )
        get_pairs = cache(lambda: sample_granules(self.request, self._cached_pairs, row_count))

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            pair_cost = cost * len(batch.features) / len(self._features) / max(pair_count, 1)
            return pair_list.count_batch(get_pairs(), batch, executor, 0, pair_cost, 0)

        return CountingPlan(cost, count_batch, is_parallel_over_batches=True)

    def _plan_rectangles(self) -> CountingPlan:
        cost = costs.estimate_rectangles_cost(self.request, len(self._features))

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            batch_cost = cost * len(batch.features) / len(self._features)
            return rectangles.count_batch(self.request, batch, executor, batch_cost)

        return CountingPlan(cost, count_batch, is_parallel_over_batches=True)

    def _plan_tiles(self, feature_count: int) -> CountingPlan:
        filters_columns = costs.should_filter_columns(self.request, feature_count, *self._estimate)
        cost = costs.estimate_tiles_cost(
            self.request, feature_count, *self._estimate, filters_columns
        )
        accepts_interior = cost >= costs.MIN_INTERIOR_ROUND_NS and self._has_large_interior()
        if accepts_interior:
            cost *= costs.INTERIOR_COST_FACTOR

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            batch_cost = cost * len(batch.features) / feature_count
            return tiles.count_batch(
                self.request, batch, executor, batch_cost, filters_columns, accepts_interior
            )

        return CountingPlan(cost, count_batch)

    def _has_large_interior(self) -> bool:
        """Return whether many neighbor pairs remain neighbors under all candidates together."""
        predicate, _, _, subset = self.request
        features = (*subset, *self._features.tolist())
        if len(features) > costs.MAX_INTERIOR_FEATURES:
            return False
        if predicate.quantized.uses_sentinels[list(features)].any():
            return False
        pair_count, _ = estimate_pairs_by_sampling(self.request._replace(subset=features))
        return pair_count >= costs.MIN_INTERIOR_FRACTION * self._estimate.pair_count

    def _plan_label_runs(self) -> CountingPlan:
        cost = costs.estimate_label_runs_cost(self.request, len(self._features))

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            batch_cost = cost * len(batch.features) / len(self._features)
            return label_runs.count_batch(self.request, batch, executor, batch_cost)

        return CountingPlan(cost, count_batch)

    def _plan_witnesses(self, is_partial: bool) -> CountingPlan:
        feature_count = len(self._features)
        cost = costs.estimate_witnesses_cost(
            self.request, self._features, self._estimate.pair_count, is_partial
        )

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            batch_cost = cost * len(batch.features) / feature_count
            return witnesses.count_batch(self.request, batch, executor, batch_cost, is_partial)

        return CountingPlan(cost, count_batch)

    def _plan_windows(self) -> CountingPlan | None:
        """Plan windows for the features that have an order, and tiles for the others."""
        request = self.request
        if request.subset:
            return None
        quantized = request.predicate.quantized
        if windows.is_universal(quantized):
            return CountingPlan(0, lambda batch, _: windows.count_universe(request, batch))
        unordered_count = 0
        if not windows.supports_sentinels(quantized):
            unordered_count = int(quantized.uses_sentinels[self._features].sum())
        window_count = len(self._features) - unordered_count
        if not window_count:
            return None
        fallback = self._plan_tiles(unordered_count)
        cost = costs.estimate_windows_cost(request.partition, window_count)

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            if unordered_count and batch.uses_sentinels:
                return fallback.count_batch(batch, executor)
            return windows.count_batch(request, batch, executor, cost / window_count)

        return CountingPlan(cost + fallback.cost, count_batch)

    def _plan_merged_rows(self, min_other_cost: float) -> CountingPlan | None:
        request = self.request
        max_group_pairs = costs.compute_max_group_pairs(
            request, len(self._features), min_other_cost
        )
        groups = group_duplicates(request, max_group_pairs)
        if groups is None:
            return None
        values = request.predicate.quantized.statistics.table.values
        group_counts = [
            len(groups.split(values[:, feature]).representatives) for feature in self._features
        ]
        cost = costs.estimate_merged_rows_cost(request, group_counts)

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            feature_cost = cost / len(self._features)
            return merged_rows.count_batch(request, groups, batch, executor, feature_cost)

        return CountingPlan(cost, count_batch)

    def _plan_histograms(self, min_other_cost: float) -> CountingPlan | None:
        """Plan histograms for the exact features, and tiles for the others."""
        if min_other_cost < costs.MIN_HISTOGRAM_ROUND_NS:
            return None
        request = self.request
        quantized = request.predicate.quantized
        is_subset_exact = request.predicate.is_subset_exact(request.subset)
        exact_features = self._features[quantized.get_exact_mask(self._features, is_subset_exact)]
        if not len(exact_features):
            return None
        fallback = self._plan_tiles(len(self._features) - len(exact_features))
        max_row_pairs = costs.compute_max_unique_row_pairs(
            request, len(exact_features), self._estimate.pair_count, min_other_cost - fallback.cost
        )
        unique_rows = histograms.group_unique_rows(request, max_row_pairs)
        if unique_rows is None:
            return None
        distinct_counts = quantized.count_distinct_values(exact_features)
        cost = costs.estimate_histograms_cost(request, unique_rows, distinct_counts)

        def count_batch(batch: FeatureBatch, executor: ParallelExecutor) -> LabelCounts:
            if not batch.is_exact:
                return fallback.count_batch(batch, executor)
            feature_cost = cost / len(exact_features)
            return histograms.count_batch(request, unique_rows, batch, executor, feature_cost)

        return CountingPlan(cost + fallback.cost, count_batch)
