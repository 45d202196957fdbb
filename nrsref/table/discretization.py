"""Discretization: replace each number by the index of its bin."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nrsref.decimals import to_fraction
from nrsref.scores import TOLERANCE, is_greater
from nrsref.table.decision_table import DecisionTable

# Far above the few ulps by which float arithmetic can misplace a value between two edges.
_EDGE_MARGIN = 1e-12


def discretize_table(table: DecisionTable, rule: str, bin_count: int) -> DecisionTable:
    """Return `table` with each known number replaced by the index of its bin, from 0.

    `rule` is "width", "frequency" or "mdl", which ignores `bin_count`. Features stay numeric.
    """
    values = table.values.copy()
    for feature in np.flatnonzero(~table.is_nominal).tolist():
        is_known = ~np.isnan(values[:, feature])
        distinct_values, ranks = np.unique(values[is_known, feature], return_inverse=True)
        if len(distinct_values) < 2:
            bins = np.zeros(len(distinct_values), dtype=np.intp)
        elif rule == "width":
            bins = _bin_by_width(distinct_values, bin_count)
        elif rule == "frequency":
            bins = _bin_by_frequency(np.bincount(ranks), bin_count)
        else:
            class_counts = np.zeros((len(distinct_values), len(table.class_names)), dtype=np.intp)
            np.add.at(class_counts, (ranks, table.labels[is_known]), 1)
            bins = _bin_by_mdl(class_counts)
        values[is_known, feature] = bins[ranks]
    return replace(table, values=values)


def _bin_by_width(values: NDArray[np.float64], bin_count: int) -> NDArray[np.intp]:
    """Return floor(bin_count (v - min) / (max - min)) of the ascending `values`, exactly.

    The maximum is in the last bin.
    """
    low = values[0]
    high = values[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        positions = (values - low) / (high - low) * bin_count
        error = _EDGE_MARGIN * (abs(low) + abs(high)) + np.finfo(float).smallest_normal
        is_clear = np.abs(positions - np.rint(positions)) > error / (high - low) * bin_count
    bins = np.where(is_clear, positions, 0).astype(np.intp)
    exact_low = to_fraction(low)
    exact_range = to_fraction(high) - exact_low
    for index in np.flatnonzero(~is_clear).tolist():
        bins[index] = bin_count * (to_fraction(values[index]) - exact_low) // exact_range
    return np.asarray(np.minimum(bins, bin_count - 1))


def _bin_by_frequency(counts: NDArray[np.intp], bin_count: int) -> NDArray[np.intp]:
    """Return the bin of each distinct value's middle rank. `counts` are their multiplicities."""
    doubled_ranks = 2 * counts.cumsum() - counts
    return np.asarray(bin_count * doubled_ranks // (2 * counts.sum()))


def _bin_by_mdl(class_counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Split recursively by Fayyad and Irani's rule. `class_counts` has a row for each value."""
    is_bin_start = np.zeros(len(class_counts), dtype=bool)
    intervals = [(0, len(class_counts))]
    while intervals:
        start, stop = intervals.pop()
        if offset := _find_mdl_cut(class_counts[start:stop]):
            is_bin_start[start + offset] = True
            intervals += [(start, start + offset), (start + offset, stop)]
    return is_bin_start.cumsum()


def _find_mdl_cut(class_counts: NDArray[np.intp]) -> int:
    """Return how many rows of `class_counts` are below the best cut, or 0 if MDL rejects it."""
    if len(class_counts) < 2:
        return 0
    totals = class_counts.sum(axis=0)
    sample_count = int(totals.sum())
    below = class_counts.cumsum(axis=0)[:-1]
    above = totals - below
    entropies = (_compute_total_bits(below) + _compute_total_bits(above)) / sample_count
    least_entropy = entropies.min()
    index = int(np.argmax(entropies <= least_entropy + TOLERANCE * max(1, least_entropy)))

    parts = np.array([totals, below[index], above[index]])
    part_entropies = _compute_total_bits(parts) / parts.sum(axis=1)
    part_class_counts = np.count_nonzero(parts, axis=1)
    weighted_entropies = part_class_counts * part_entropies
    delta = math.log2(3 ** int(part_class_counts[0]) - 2)
    delta -= weighted_entropies[0] - weighted_entropies[1:].sum()
    cost = (math.log2(sample_count - 1) + delta) / sample_count
    return index + 1 if is_greater(part_entropies[0] - entropies[index], cost) else 0


def _compute_total_bits(class_counts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the class entropy times the sample count, for each row of `class_counts`."""
    sizes = class_counts.sum(axis=1, keepdims=True)
    return np.asarray((class_counts * np.log2(sizes / np.maximum(class_counts, 1))).sum(axis=1))
