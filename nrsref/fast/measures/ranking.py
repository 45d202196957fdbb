"""Scorers for the ranking methods, which need only entropies of one or two features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, sum_columns_blockwise
from nrsref.fast.counting import costs
from nrsref.fast.counting.kernels import bitsets
from nrsref.fast.counting.request import LabelCounts, RequiredCounts
from nrsref.fast.distance.chebyshev import ChebyshevPredicate
from nrsref.fast.measures.count_measures import build_log_table, sum_class_bits
from nrsref.fast.measures.counts import NeighborhoodCounts
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.parameters import Parameters
from nrsref.progress import ProgressCallback
from nrsref.scorer import CandidateScores, FeatureIndices, Subset

# Subtracting most terms of a sum would leave mostly its rounding error. So the sums over a pool
# are recomputed when it is this many times larger than the candidates, unless it is small.
_MAX_POOL_RATIO = 4
_MAX_SMALL_POOL_SIZE = 32


class Entropies(NamedTuple):
    """Neighborhood entropies in bits, of each candidate f, each selected s, and the class d.

    A name lists the variables of a joint entropy. The arrays are float64, and broadcast to
    (selected_count, candidate_count).

    Attributes
    ----------
    d : float
    f, fd : ndarray of shape (candidate_count,)
    s, sd : ndarray of shape (selected_count, 1)
    fs, fsd : ndarray of shape (selected_count, candidate_count)
    """

    d: float
    f: Array
    fd: Array
    s: Array
    sd: Array
    fs: Array
    fsd: Array


EntropyCriterion = Callable[[Entropies, Parameters], Array]
"""Returns the scores, of shape (candidate_count,)."""


def compute_symmetrical_uncertainty(information: Array, entropy_sums: Array) -> Array:
    """Return 2 * `information` / `entropy_sums` elementwise, and 0 where the sum is 0."""
    return np.asarray(2 * information / np.where(entropy_sums == 0, np.inf, entropy_sums))


def compute_relevance(H: Entropies) -> Array:
    """Return NSU(f; d), of shape (candidate_count,)."""
    return compute_symmetrical_uncertainty(H.f + H.d - H.fd, H.f + H.d)


def compute_redundancy(H: Entropies) -> Array:
    """Return NSU(f; s), of shape (selected_count, candidate_count)."""
    return compute_symmetrical_uncertainty(H.f + H.s - H.fs, H.f + H.s)


class _EntropyCache:
    """Computes the entropies of `system`, and keeps those of each selected feature."""

    def __init__(self, system: VectorizedNeighborhoodSystem) -> None:
        self._system = system
        self._features = np.array(system.features, dtype=np.intp)
        self._log_table = build_log_table(system.table.n_samples)
        self._joint_entropies: dict[Subset, Array] = {}
        self._class_entropy = sum_class_bits(system) / system.table.n_samples

    def get_entropies(
        self, selected: Subset, candidates: Array, on_progress: ProgressCallback
    ) -> Entropies:
        """Return the entropies of the round after `selected`."""
        single_entropies = self._get_joint_entropies((), on_progress)
        f, fd = single_entropies.take(candidates, axis=1)
        s, sd = single_entropies[:, list(selected), None]
        pair_entropies = np.empty((2, len(selected), len(candidates)))
        for index, feature in enumerate(selected):
            entropies = self._get_joint_entropies((feature,), on_progress)
            entropies.take(candidates, axis=1, out=pair_entropies[:, index])
        fs, fsd = pair_entropies
        return Entropies(self._class_entropy, f, fd, s, sd, fs, fsd)

    def compute_joint_entropies(
        self, subset: Subset, features: Array, on_progress: ProgressCallback
    ) -> Array:
        """Return NE(subset, f) and NE(subset, f, class) in bits, of shape (2, len(features))."""
        entropies = np.empty((2, len(features)))

        def store_entropies(candidate_indices: Array, label_counts: LabelCounts) -> None:
            counts = NeighborhoodCounts(self._system.partition, label_counts)
            singleton_bits = counts.omitted_counts.sum() * self._log_table[1]
            for index, sizes in enumerate((counts.neighborhood_size, counts.same_class_count)):
                bits = sum_columns_blockwise(self._log_table.take, sizes) + singleton_bits
                entropies[index, candidate_indices] = bits / counts.sample_count

        counter = self._system.make_counter(RequiredCounts.ALL)
        counter.count_candidates(subset, features, on_progress, store_entropies)
        return entropies

    def _get_joint_entropies(self, subset: Subset, on_progress: ProgressCallback) -> Array:
        """Return the cached `compute_joint_entropies`, with a column for every feature index."""
        if subset not in self._joint_entropies:
            entropies = np.zeros((2, self._system.table.n_features))
            features = self._features[~np.isin(self._features, subset)]
            entropies[:, features] = self.compute_joint_entropies(subset, features, on_progress)
            self._joint_entropies[subset] = entropies
        return self._joint_entropies[subset]


class RankScorer:
    """Scores candidates by a function of entropies. It implements `Scorer`.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
    criterion : callable
        Maps `Entropies` and `Parameters` to scores of shape (candidate_count,).
    uses_selected : bool
        False if `criterion` ignores the selected features, which saves their joint entropies.
    """

    def __init__(
        self,
        system: VectorizedNeighborhoodSystem,
        criterion: EntropyCriterion,
        uses_selected: bool = True,
    ) -> None:
        self._parameters = system.parameters
        self._cache = _EntropyCache(system)
        self._criterion = criterion
        self._uses_selected = uses_selected

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        """Score each of `candidates` as the next feature after `subset`."""
        selected = subset if self._uses_selected else ()
        entropies = self._cache.get_entropies(selected, candidates, on_progress)
        return self._criterion(entropies, self._parameters), {}


class ObjectiveScorer:
    """Scores candidates by nsuncmi's objective J. It implements `Scorer`.

    The interaction term sums over all other candidates. Those sums are computed once for a pool
    of candidates, and each later round subtracts the terms of the features selected since.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
    """

    def __init__(self, system: VectorizedNeighborhoodSystem) -> None:
        self._system = system
        self._cache = _EntropyCache(system)
        self._pool: frozenset[int] = frozenset()
        self._pool_sums: Array = np.empty((2, 0))

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        """Score each of `candidates` after `subset`, and also return the three terms of J."""
        H = self._cache.get_entropies(subset, candidates, on_progress)
        relevance = compute_relevance(H)
        redundancy = np.zeros(len(candidates))
        interaction = np.zeros(len(candidates))
        if subset:
            redundancy = compute_redundancy(H).mean(axis=0)
            interaction = self._compute_interaction(H, subset, candidates, on_progress)
        terms = {"relevance": relevance, "redundancy": redundancy, "interaction": interaction}
        return relevance - redundancy + interaction, terms

    def _compute_interaction(
        self, H: Entropies, subset: Subset, candidates: Array, on_progress: ProgressCallback
    ) -> Array:
        """Return the sum of NCMI(g; d | f) over the other candidates g, over `len(candidates)`."""
        max_pool_size = max(_MAX_POOL_RATIO * len(candidates), _MAX_SMALL_POOL_SIZE)
        if not self._pool.issuperset(candidates.tolist()) or len(self._pool) > max_pool_size:
            pool_sums = np.zeros((2, self._system.table.n_features))
            pool_sums[:, candidates] = self._sum_pairwise_entropies(candidates, on_progress)
            self._pool_sums = pool_sums
            self._pool = frozenset(candidates.tolist())

        # The sums over the other candidates g of NE(f, g) and of NE(f, g, d).
        pooled_indices = [index for index, feature in enumerate(subset) if feature in self._pool]
        fg_sums = self._pool_sums[0].take(candidates) - H.fs[pooled_indices].sum(axis=0) - H.f
        fgd_sums = self._pool_sums[1].take(candidates) - H.fsd[pooled_indices].sum(axis=0) - H.fd
        if self._system.parameters.as_printed:
            # The paper prints NE(g, d) for NE(f, g).
            fg_sums = H.fd.sum() - H.fd
        information_sums = fg_sums - fgd_sums + (len(candidates) - 1) * (H.fd - H.f)
        return np.asarray(information_sums / len(candidates))

    def _sum_pairwise_entropies(self, pool: Array, on_progress: ProgressCallback) -> Array:
        """Sum NE(f, g) and NE(f, g, class) over all g in `pool`, to shape (2, len(pool))."""
        system = self._system
        if system.is_ball and isinstance(system.predicate, ChebyshevPredicate):
            cost = costs.estimate_bitsets_cost(system.table.n_samples, len(pool))
            executor = costs.make_executor(on_progress, cost)
            return bitsets.sum_pairwise_entropies(
                system.predicate, system.partition, pool, executor, cost
            )

        def report_constant(fraction: float) -> ProgressCallback:
            return lambda _: on_progress(fraction)

        sums = self._cache.compute_joint_entropies((), pool, report_constant(0.0))
        for index, feature in enumerate(pool[:-1].tolist()):
            completed_fraction = 1 - (1 - index / len(pool)) ** 2
            entropies = self._cache.compute_joint_entropies(
                (feature,), pool[index + 1 :], report_constant(completed_fraction)
            )
            sums[:, index] += entropies.sum(axis=1)
            sums[:, index + 1 :] += entropies
        return sums
