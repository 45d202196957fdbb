"""The fuzzy-rough dependency: the mean of POS(x), 1 minus the largest degree of another class."""

from collections.abc import Iterator

import numpy as np

from nrsref.fast.arrays import Array, iter_slices, sum_columns
from nrsref.fast.dense import DenseNeighborhoodSystem
from nrsref.fast.similarity import VectorizedSimilaritySystem
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import CandidateScores, FeatureIndices, Subset


class _DenseFuzzyNeighborhoodSystem(DenseNeighborhoodSystem):
    """The memberships of the fuzzy neighborhood, of which the ball's kernels have the support."""

    def compute_memberships(self, rows: Array, subset: Subset) -> Array:
        distances = np.zeros((len(rows), self.table.n_samples))
        for feature in subset:
            numerators, denominator = self.compute_exact_differences(rows, feature)
            # A difference of 1 or more is outside the ball, and could overflow a float.
            differences = np.where(numerators < denominator, numerators, 0) / denominator
            np.maximum(distances, differences.astype(float), out=distances)
        return np.where(self.compute_ball_adjacency(rows, subset), 1 - distances, 0)


class FuzzyRoughScorer:
    """Scores subsets on any fuzzy granulation. It implements `SubsetScorer`.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
        A `DenseNeighborhoodSystem`, or else a Chebyshev ball, which stands for the fuzzy
        neighborhood.
    """

    def __init__(self, system: VectorizedNeighborhoodSystem) -> None:
        if not isinstance(system, DenseNeighborhoodSystem):
            system = _DenseFuzzyNeighborhoodSystem(
                system.table, system.parameters, system.features, system.statistics
            )
        self._system = system

    def score_subset(self, subset: Subset, on_progress: ProgressCallback) -> float:
        """Score `subset`, which may be empty."""
        return float(self.compute_positive_memberships(subset, on_progress).mean())

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        """Score `subset` plus each of `candidates`."""
        scores = [
            self.score_subset(
                (*subset, feature), scale_progress(on_progress, index, len(candidates))
            )
            for index, feature in enumerate(candidates.tolist())
        ]
        return np.array(scores), {}

    def compute_positive_memberships(self, subset: Subset, on_progress: ProgressCallback) -> Array:
        """Compute POS under `subset`, as float64 of shape (sample_count,)."""
        labels = self._system.partition.labels
        largest_degrees = np.empty(len(labels))
        for rows, memberships in self._system.iter_membership_blocks(subset, on_progress):
            is_other_class = labels[rows, None] != labels
            largest_degrees[rows] = memberships.max(axis=1, where=is_other_class, initial=0)
        return 1 - largest_degrees


class SimilarityScorer(FuzzyRoughScorer):
    """The same scores on the fuzzy similarity relation, from pairs of different classes only.

    There POS(x) is the distance to the nearest sample of another class, capped at 1. Distances grow
    with the subset, so a pair that has reached 1 is not compared on further features.
    """

    _system: VectorizedSimilaritySystem

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        system = self._system
        sample_count = system.table.n_samples
        scores = np.empty(len(candidates))
        batches = list(iter_slices(len(candidates), system.config.block_size // sample_count))
        for index, batch in enumerate(batches):
            coordinates = system.coordinates.take(candidates[batch], axis=1)
            memberships = np.ones(coordinates.shape)
            max_rows = max(system.config.chunk_size // coordinates.shape[1], 1)
            on_batch_progress = scale_progress(on_progress, index, len(batches))
            for x, others, distances in self._iter_near_samples(subset, on_batch_progress):
                for start in range(0, len(others), max_rows):
                    differences = coordinates.take(others[start : start + max_rows], axis=0)
                    differences -= coordinates[x]
                    system.to_differences(differences)
                    if subset:
                        differences += distances[start : start + max_rows, None]
                    np.minimum(memberships[x], differences.min(axis=0), out=memberships[x])
            scores[batch] = sum_columns(memberships) / sample_count
        return scores, {}

    def compute_positive_memberships(self, subset: Subset, on_progress: ProgressCallback) -> Array:
        memberships = np.ones(self._system.table.n_samples)
        for x, _, distances in self._iter_near_samples(subset, on_progress):
            memberships[x] = distances.min()
        return memberships

    def _iter_near_samples(
        self, subset: Subset, on_progress: ProgressCallback
    ) -> Iterator[tuple[int, Array, Array]]:
        """Yield each x that has samples of other classes closer than 1, those, and how close."""
        system = self._system
        partition = system.partition
        columns = np.ascontiguousarray(system.coordinates.T[sorted(subset)])
        done_count = 0
        for label, samples in enumerate(partition.split_samples()):
            others = np.flatnonzero(partition.labels != label)
            other_columns = columns.take(others, axis=1)
            for block in iter_slices(len(samples), system.config.chunk_size // len(others)):
                rows = samples[block]
                distances = np.zeros((len(rows), len(others)))
                for column, other_column in zip(columns, other_columns, strict=True):
                    distances += system.to_differences(column[rows, None] - other_column)
                    if distances.min() >= 1:
                        break
                is_near = distances < 1
                for index in np.flatnonzero(is_near.any(axis=1)).tolist():
                    yield int(rows[index]), others[is_near[index]], distances[index, is_near[index]]
                done_count += len(rows)
                on_progress(done_count / partition.sample_count)


def make_fuzzy_rough_scorer(system: VectorizedNeighborhoodSystem) -> FuzzyRoughScorer:
    """Return the fastest scorer for the granulation of `system`."""
    if type(system) is VectorizedSimilaritySystem:
        return SimilarityScorer(system)
    return FuzzyRoughScorer(system)
