"""One sample's granule, with its distance from every sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nrsref.progress import ProgressCallback
from nrsref.reference import NeighborhoodSystem
from nrsref.scorer import Subset
from nrsref.scores import TOLERANCE
from nrsref.selection import Search
from nrsref.walkthrough.axes import FeatureAxis, combine_gaps
from nrsref.walkthrough.granule_counts import SampleMask


@dataclass(frozen=True, eq=False)
class SampleNeighborhood:
    """The granule of `sample` under `subset`. Every array has shape (sample_count,).

    Attributes
    ----------
    sample : int
    subset : tuple of int
    distances : float64 array
        Rounded distances from `sample`.
    is_member, was_member : bool array
        Exact membership under `subset`, and under the subset before the change.
    is_on_radius : bool array
        Whether the exact distance equals the radius. All False unless the granule is a ball.
    sorted_samples : integer array
        `sample`, the other members, then the remaining samples, each group by distance.
    """

    sample: int
    subset: Subset
    distances: NDArray[np.float64]
    is_member: SampleMask
    was_member: SampleMask
    is_on_radius: SampleMask
    sorted_samples: NDArray[np.intp]


def compute_sample_neighborhood(
    search: Search,
    sample: int,
    axes: Sequence[FeatureAxis],
    subset_before: Subset,
    on_progress: ProgressCallback,
) -> SampleNeighborhood:
    """Return the neighborhood of `sample` on the features of `axes`."""
    sample_count = search.table.n_samples
    radius = float(search.parameters.radius)
    subset = tuple(axis.feature for axis in axes)
    is_member = _compute_member_mask(search, sample, subset)
    gaps = [axis.compute_gaps(sample, axis.coordinates) for axis in axes]
    distances = combine_gaps(gaps, search.parameters.power, (sample_count,))

    is_on_radius = np.zeros(sample_count, dtype=bool)
    if subset and search.fast_system.is_ball:
        error_bound = TOLERANCE * radius + sum(axis.gap_error for axis in axes)
        ambiguous_samples = np.flatnonzero(is_member & (np.abs(distances - radius) <= error_bound))
        if len(ambiguous_samples):
            is_on_radius[ambiguous_samples] = _test_on_radius(
                search.reference_system, sample, ambiguous_samples, subset, on_progress
            )
    distances[is_on_radius] = radius

    # Rounding lets equal distances keep the table's order, and normalizing keeps it finite.
    sort_keys = (distances / (distances.max() or 1)).round(12)
    return SampleNeighborhood(
        sample=sample,
        subset=subset,
        distances=distances,
        is_member=is_member,
        was_member=_compute_member_mask(search, sample, subset_before),
        is_on_radius=is_on_radius,
        sorted_samples=np.lexsort((sort_keys, ~is_member, np.arange(sample_count) != sample)),
    )


def _compute_member_mask(search: Search, sample: int, subset: Subset) -> SampleMask:
    is_member = np.zeros(search.table.n_samples, dtype=bool)
    is_member[search.fast_system.granule(sample, subset)] = True
    return is_member


def _test_on_radius(
    system: NeighborhoodSystem,
    sample: int,
    other_samples: NDArray[np.intp],
    subset: Subset,
    on_progress: ProgressCallback,
) -> NDArray[np.bool_]:
    """Return whether each of `other_samples` is at exactly the radius from `sample`."""
    rows = system.table.values[other_samples[:, None], list(subset)]
    # Equal rows share one exact test. No cell is infinite, so inf can replace NaN for np.unique.
    rows = np.where(np.isnan(rows), np.inf, rows)
    _, first_indices, inverse = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    powered_radius = system.radius ** (system.power or 1)
    results = []
    for index, other_sample in enumerate(other_samples[first_indices].tolist()):
        on_progress(index / len(first_indices))
        results.append(system.powered_distance(sample, other_sample, subset) == powered_radius)
    return np.array(results, dtype=bool)[inverse.ravel()]
