"""Estimates of the number of neighbor pairs, on which the planner bases its costs."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.counting import costs
from nrsref.fast.counting.request import CountRequest
from nrsref.fast.distance.predicate import PairList

_PROBE_PAIR_COUNT = 2048


class PairEstimate(NamedTuple):
    """How many ordered pairs are candidates, and how many the k-d tree cannot exclude."""

    pair_count: float
    scanned_pair_count: float


def count_required_pairs(request: CountRequest) -> float:
    """Return the number of ordered pairs that `request` needs under the empty subset."""
    partition = request.partition
    if request.required_counts.skips_same_class:
        return partition.other_label_pair_count
    return partition.sample_count * partition.labeled_count


@cache
def _make_probe_pairs(sample_count: int) -> tuple[Array, Array]:
    """Return x and y of pairs that cover the table evenly, from a low-discrepancy sequence."""
    increments = [0.7548776662466927, 0.5698402909980532]
    points = (np.arange(_PROBE_PAIR_COUNT)[:, None] * increments + [0.1, 0.6]) % 1
    x, y = (points * sample_count).astype(np.intp).T
    return x, y


def estimate_pairs_by_sampling(request: CountRequest) -> PairEstimate:
    """Extrapolate the number of pairs of `request` from a fixed sample of pairs."""
    predicate, partition, required_counts, subset = request
    x, y = _make_probe_pairs(partition.sample_count)
    is_required = (x != y) & (partition.labels[y] < partition.label_count)
    if required_counts.skips_same_class:
        is_required &= partition.labels[x] != partition.labels[y]
    x = x[is_required]
    y = y[is_required]

    distances = predicate.compute_partial_distances(subset[:2], x, y)
    candidate_indices = np.flatnonzero(predicate.is_candidate_pair(distances))
    near_pairs = PairList(x, y, distances).take(candidate_indices)
    candidate_pairs = predicate.filter_candidate_pairs(near_pairs, subset[2:])

    pairs_per_probe = partition.sample_count**2 / _PROBE_PAIR_COUNT
    # One more probe keeps the estimate above 0.
    pair_count = (candidate_pairs.pair_count + 1) * pairs_per_probe
    near_count = near_pairs.pair_count * pairs_per_probe
    scanned_pair_count = costs.SCANNED_PAIRS_PER_PAIR_ON_TWO_FEATURES * near_count
    max_pair_count = count_required_pairs(request)
    return PairEstimate(min(max_pair_count, pair_count), min(max_pair_count, scanned_pair_count))
