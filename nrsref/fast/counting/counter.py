"""Runs the rounds of a search, and caches the pairs that later rounds can reuse."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.counting import costs
from nrsref.fast.counting.batches import count_in_batches
from nrsref.fast.counting.estimation import (
    PairEstimate,
    count_required_pairs,
    estimate_pairs_by_sampling,
)
from nrsref.fast.counting.pairs import CachedPairs, StreamedPairs
from nrsref.fast.counting.planner import RoundPlanner
from nrsref.fast.counting.request import (
    CountConsumer,
    CountRequest,
    LabelCounts,
    LabelPartition,
    RequiredCounts,
)
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.fast.parallel import ParallelExecutor
from nrsref.progress import ProgressCallback
from nrsref.scorer import Subset


class NeighborCounter:
    """Counts labels in the granules of a `RadiusPredicate`. It implements `ClassCounter`.

    Parameters
    ----------
    predicate : RadiusPredicate
    partition : LabelPartition
    required_counts : RequiredCounts
    caches_pairs : bool
        Whether a round may keep the pairs that it finds for later rounds.
    """

    def __init__(
        self,
        predicate: RadiusPredicate,
        partition: LabelPartition,
        required_counts: RequiredCounts,
        caches_pairs: bool = True,
    ) -> None:
        self.predicate = predicate
        self.partition = partition
        self.cached_pairs: CachedPairs | None = None
        self._required_counts = required_counts
        self._max_cached_pairs = predicate.config.max_cached_pairs if caches_pairs else 0
        self._pruning_pairs: CachedPairs | None = None
        self._last_pruning_subset: Subset = ()

    def count_candidates(
        self, subset: Subset, features: Array, on_progress: ProgressCallback, consume: CountConsumer
    ) -> None:
        """Count under `subset` plus each of `features`, and pass the counts on in batches."""
        planner = self._make_planner(subset, features, on_progress)
        plan = planner.choose_plan()
        executor = costs.make_executor(on_progress, plan.cost)
        if plan.needs_cached_pairs:
            self.cached_pairs = planner.cache_pairs(executor)
        count_in_batches(plan, planner.request, features, executor, consume)

    def plan_partial_count(
        self,
        subset: Subset,
        features: Array,
        on_progress: ProgressCallback,
        growth: float | None = None,
    ) -> Callable[[CountConsumer], None] | None:
        """Plan to count a sample of the pairs, from which `CountMeasure.compute_bounds` can work.

        Parameters
        ----------
        subset, features, on_progress
            As for `count_candidates`.
        growth : float, optional
            For a round's second sample, how many times as large as the first it has to be.

        Returns
        -------
        callable or None
            Runs the plan. None if it would not cost much less than counting all pairs.
        """
        # On one feature, no sample of granules that could abandon it is much cheaper than windows.
        if not subset and self._required_counts is not RequiredCounts.OCCURRING_CLASSES:
            return None
        planner = self._make_planner(subset, features, on_progress)
        plan = planner.plan_partial_count(growth)
        if plan is None:
            return None
        executor = _make_setup_executor(on_progress, plan.cost)
        return partial(count_in_batches, plan, planner.request, features, executor)

    def count_subset(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        """Count under `subset`, without disturbing the pairs that the search has cached."""
        if not subset:
            return LabelCounts.from_universe(self.partition)
        results: list[LabelCounts] = []
        self._fork_for_pruning(subset[:-1], on_progress).count_candidates(
            subset[:-1],
            np.array(subset[-1:]),
            on_progress,
            lambda _, counts: results.append(counts),
        )
        return results[0]

    def _fork_for_pruning(self, subset: Subset, on_progress: ProgressCallback) -> NeighborCounter:
        """Return a counter for one round after `subset`, which leaves `cached_pairs` unchanged."""
        fork = NeighborCounter(
            self.predicate, self.partition, self._required_counts, caches_pairs=False
        )
        if not _is_reusable(self._pruning_pairs, subset):
            self._pruning_pairs = None  # Free the old pairs before searching for new ones.
            self._pruning_pairs = self._find_pruning_pairs(subset, on_progress)
        self._last_pruning_subset = subset
        if self._pruning_pairs is not None:
            fork.cached_pairs = self._pruning_pairs.copy()
        return fork

    def _make_planner(
        self, subset: Subset, features: Array, on_progress: ProgressCallback
    ) -> RoundPlanner:
        """Bring `cached_pairs` up to date with `subset`, and return the planner of that round."""
        request = self._make_request(subset)
        estimate = self._update_cache(request, on_progress)
        return RoundPlanner(request, features, estimate, self.cached_pairs, self._max_cached_pairs)

    def _make_request(self, subset: Subset) -> CountRequest:
        return CountRequest(self.predicate, self.partition, self._required_counts, subset)

    def _find_pruning_pairs(
        self, subset: Subset, on_progress: ProgressCallback
    ) -> CachedPairs | None:
        """Return pairs that serve `subset` and the next few pruning trials, if that is cheaper.

        Consecutive trials differ at one index, which moves toward the front. So the next trials
        contain all features except the few before that index.
        """
        trial_count = self.predicate.config.shared_pruning_trials
        changed_index = _count_common_prefix(subset, self._last_pruning_subset)
        shared_subset = subset[: max(changed_index - trial_count, 0)] + subset[changed_index + 1 :]
        if changed_index == 0 or len(shared_subset) <= trial_count:
            return None
        request = self._make_request(shared_subset)
        estimate = estimate_pairs_by_sampling(request)
        tiles_cost = costs.estimate_tiles_cost(request, 1, *estimate)
        max_pair_count = min(self._max_cached_pairs, tiles_cost / costs.PRUNING_TRIAL_NS_PER_PAIR)
        if estimate.pair_count > max_pair_count:
            return None
        return StreamedPairs(request).materialize(_make_setup_executor(on_progress, 0), 0)

    def _update_cache(self, request: CountRequest, on_progress: ProgressCallback) -> PairEstimate:
        """Refine, fill or clear `cached_pairs`, and return the number of pairs of `request`."""
        # If this round is cancelled, the cache must not keep partly refined pairs.
        pairs = self.cached_pairs
        self.cached_pairs = None
        max_pair_count = count_required_pairs(request)
        if pairs is not None and _is_reusable(pairs, request.subset):
            if len(pairs.request.subset) < len(request.subset):
                cost = pairs.listed_count * costs.PAIR_REFINEMENT_NS_PER_PAIR
                pairs = pairs.refine(request, _make_setup_executor(on_progress, cost))
            self.cached_pairs = pairs
            pair_count = 2 * pairs.listed_count
            scanned_pair_count = costs.SCANNED_PAIRS_PER_CACHED_PAIR * pair_count
            return PairEstimate(pair_count, min(max_pair_count, scanned_pair_count))
        if not request.subset:
            return PairEstimate(max_pair_count, max_pair_count)
        max_eager_count = costs.MAX_EAGER_SEARCH_CHUNKS * self.predicate.config.chunk_size
        if max_pair_count <= min(max_eager_count, self._max_cached_pairs):
            executor = _make_setup_executor(on_progress, 0)
            self.cached_pairs = StreamedPairs(request).materialize(executor, 0)
            return PairEstimate(2 * self.cached_pairs.listed_count, max_pair_count)
        return estimate_pairs_by_sampling(request)


def _is_reusable(pairs: CachedPairs | None, subset: Subset) -> bool:
    """Return whether `pairs` include all candidate pairs of `subset`."""
    return pairs is not None and set(pairs.request.subset) <= set(subset)


def _count_common_prefix(first: Subset, second: Subset) -> int:
    for index, (first_feature, second_feature) in enumerate(zip(first, second, strict=False)):
        if first_feature != second_feature:
            return index
    return min(len(first), len(second))


def _make_setup_executor(on_progress: ProgressCallback, cost: float) -> ParallelExecutor:
    """Return an executor for work before a round. It can be cancelled, but reports only 0."""
    return costs.make_executor(lambda fraction: on_progress(0.0), cost)
