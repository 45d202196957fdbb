"""The leave-one-out Brier score of `hangi-loo`."""

from itertools import pairwise

import numpy as np

from nrsref.fast.arrays import Array, sum_columns_blockwise
from nrsref.fast.counting.request import RequiredCounts
from nrsref.fast.measures.counts import CountMeasure, NeighborhoodCounts
from nrsref.table import DecisionTable


def make_brier_measure(table: DecisionTable) -> CountMeasure:
    """Return the measure for `table`, whose copies of a row are left out together."""
    groups = table.copy_groups
    copy_counts = np.ones(table.n_samples) if groups is None else np.bincount(groups)[groups]

    def compute_bounds(counts: NeighborhoodCounts) -> Array:
        row_copy_counts = copy_counts.take(counts.rows)[:, None].astype(float)
        return _sum_errors(counts, row_copy_counts) / counts.sample_count

    def compute_scores(counts: NeighborhoodCounts) -> Array:
        # A sample without neighbors is predicted by the priors.
        priors = counts.class_sizes / counts.sample_count
        singleton_errors = priors @ priors - np.square(priors) + np.square(1 - priors)
        omitted_error = counts.omitted_counts @ singleton_errors / counts.sample_count
        return np.asarray(compute_bounds(counts) + omitted_error)

    # Even a pure granule's error depends on its size.
    return CountMeasure(RequiredCounts.ALL, compute_scores, compute_bounds)


def _sum_errors(counts: NeighborhoodCounts, copy_counts: Array) -> Array:
    """Sum the errors of the samples that have a row.

    Parameters
    ----------
    counts : NeighborhoodCounts
    copy_counts : ndarray of shape (row_count, 1), dtype float64
        How many samples each row leaves out of its granule: itself and its copies.

    Returns
    -------
    ndarray of shape (candidate_count,), dtype float64
        Each term is a sum of squares without cancellation, so the relative error is a few ulps.
    """
    priors = counts.class_sizes / counts.sample_count

    def compute_errors(
        sizes: Array, same_class_counts: Array, class_counts: Array, labels: Array, copies: Array
    ) -> Array:
        boundaries = labels[:, 0].searchsorted(np.arange(len(priors) + 1)).tolist()
        # With s neighbors, of which c_k are of class k, (s + 1) (p_k - [x in D_k]) is c_k + prior_k
        # for another class. For x's own class it is -(|N(x) - [x]| + 1 - prior_k).
        errors = np.zeros(sizes.shape)
        for label, (start, stop) in enumerate(pairwise(boundaries)):
            residuals = class_counts[label] + priors[label]
            other_class_counts = sizes[start:stop] - same_class_counts[start:stop]
            residuals[start:stop] = other_class_counts + (1 - priors[label])
            errors += np.square(residuals, out=residuals)
        errors /= np.square(sizes - (copies[:, :1] - 1))
        return errors

    sizes = counts.neighborhood_size
    # A block may hold only some rows, so the values of each row are cut along with the counts.
    row_values = [
        np.broadcast_to(column, sizes.shape) for column in (counts.labels[:, None], copy_counts)
    ]
    return sum_columns_blockwise(
        compute_errors, sizes, counts.same_class_count, counts.counts, *row_values
    )
