"""The fast engine's tests of whether many subsets are sufficient, from general to specialized."""

from collections.abc import Callable
from itertools import groupby

import numpy as np

from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.fast.arrays import Array, iter_slices
from nrsref.methods import Measure
from nrsref.methods.gini import DEPENDENCY, SELF_INFORMATION
from nrsref.methods.rivals import NEIGHBORHOOD_JOINT_ENTROPY, UNDISCERNED_PAIRS
from nrsref.progress import ProgressCallback
from nrsref.reducts.problem import ReductProblem
from nrsref.scorer import Subset

_MAX_NARROW_FEATURES = 128
_MAX_PAIR_TEST_TERMS = 2**25
_SUBSET_BLOCK_SIZE = 2048
_PAIR_BLOCK_SIZE = 128


class ScoreTest:
    """Scores each subset, with `core` added. Subsets that differ only at the end share a round."""

    def __init__(self, problem: ReductProblem, core: Subset) -> None:
        self._problem = problem
        self._core = core

    def test_subsets(self, subsets: Array, on_progress: ProgressCallback) -> Array:
        """Decide which subsets are sufficient.

        Parameters
        ----------
        subsets : ndarray of shape (subset_count, size), of unsigned integers
            Ascending feature indices, with the rows in lexicographic order. No proper subset of a
            row is sufficient.
        on_progress : ProgressCallback

        Returns
        -------
        ndarray of shape (subset_count,), dtype bool
        """
        problem = self._problem
        is_sufficient: list[bool] = []
        for prefix, rows in groupby(map(np.ndarray.tolist, subsets), key=lambda row: row[:-1]):
            on_progress(len(is_sufficient) / len(subsets))
            scores = problem.score_additions((*self._core, *prefix), tuple(row[-1] for row in rows))
            is_sufficient += map(problem.reaches_full_score, scores)
        return np.array(is_sufficient, dtype=bool)


class MonotoneTest(ScoreTest):
    """Extends an insufficient subset as far as it stays so, which decides all subsets of that."""

    def __init__(self, problem: ReductProblem, core: Subset) -> None:
        super().__init__(problem, core)
        self._features = frozenset(problem.free_features).difference(core)
        self._maximal_subsets: list[frozenset[int]] = []
        self._sufficient_subsets: set[frozenset[int]] = set()

    def test_subsets(self, subsets: Array, on_progress: ProgressCallback) -> Array:
        # For each feature, a bit for each row: whether the row has it. Integers are fast bit sets.
        row_bits = {
            feature: int.from_bytes(
                np.packbits((subsets == feature).any(axis=1), bitorder="little").tobytes(), "little"
            )
            for feature in self._features
        }

        def keep_undecided(bits: int, maximal_subset: frozenset[int]) -> int:
            outside_bits = 0
            for feature in self._features - maximal_subset:
                outside_bits |= row_bits[feature]
            return bits & outside_bits

        undecided_bits = (1 << len(subsets)) - 1
        for maximal_subset in self._maximal_subsets:
            undecided_bits = keep_undecided(undecided_bits, maximal_subset)
        is_sufficient = np.zeros(len(subsets), dtype=bool)
        while undecided_bits:
            index = undecided_bits.bit_length() - 1
            on_progress(1 - (index + 1) / len(subsets))
            if maximal_subset := self._extend_subset(subsets[index].tolist(), on_progress):
                self._maximal_subsets.append(maximal_subset)
                undecided_bits = keep_undecided(undecided_bits, maximal_subset)
            else:
                is_sufficient[index] = True
                undecided_bits ^= 1 << index
        return is_sufficient

    def _extend_subset(self, row: list[int], on_progress: ProgressCallback) -> frozenset[int]:
        """Return a maximal insufficient superset of `row`, or no feature if `row` is sufficient."""
        if frozenset(row) in self._sufficient_subsets:
            return frozenset()
        *subset, last_feature = row
        candidates = self._score_round(subset, sorted(self._features.difference(subset)))
        if last_feature not in candidates:
            return frozenset()
        candidates.remove(last_feature)
        subset.append(last_feature)
        while candidates := self._score_round(subset, sorted(candidates)):
            on_progress(0.0)
            subset.append(candidates.pop(0))
        return frozenset(subset)

    def _score_round(self, subset: list[int], candidates: list[int]) -> list[int]:
        """Return the `candidates` with which `subset` stays insufficient, the worst one first."""
        if not candidates:
            return []
        problem = self._problem
        scores = problem.score_additions((*self._core, *subset), tuple(candidates))
        insufficient_scores = {}
        for feature, score in zip(candidates, scores, strict=True):
            if problem.reaches_full_score(score):
                self._sufficient_subsets.add(frozenset((*subset, feature)))
            else:
                insufficient_scores[feature] = score
        is_lower_better = problem.evaluator.better == "lower"
        return sorted(
            insufficient_scores, key=insufficient_scores.__getitem__, reverse=is_lower_better
        )


class PairTest(ScoreTest):
    """For a measure under which a subset is sufficient exactly if it separates the pairs (x, y).

    A matrix product gives the distances of many pairs under many subsets. Only a subset whose
    nearest pair is within rounding error of the radius is scored.
    """

    def __init__(self, problem: ReductProblem, core: Subset, x: Array, y: Array) -> None:
        super().__init__(problem, core)
        self._predicate = problem.search.fast_system.predicate
        self._features = np.array(problem.search.features)
        self._fixed_columns = self._features.searchsorted((*problem.included, *core))
        terms = np.empty((len(x), len(self._features)))
        for column, feature in enumerate(problem.search.features):
            distances = self._predicate.compute_partial_distances((feature,), x, y)
            self._distance_dtype = distances.dtype
            terms[:, column] = distances
        # An infinite term would give NaN in a product with 0.
        np.minimum(terms, np.finfo(float).max / _MAX_NARROW_FEATURES, out=terms)
        # The nearest pairs come first, because they decide most subsets.
        self._terms = terms[terms.sum(axis=1).argsort()]

    def test_subsets(self, subsets: Array, on_progress: ProgressCallback) -> Array:
        distances = np.empty(len(subsets), dtype=self._distance_dtype)
        for block in iter_slices(len(subsets), _SUBSET_BLOCK_SIZE):
            on_progress(block.start / len(subsets))
            distances[block] = self._compute_nearest_distances(subsets[block])
        is_sufficient = ~self._predicate.is_candidate_pair(distances)
        is_ambiguous = ~is_sufficient & ~self._predicate.is_certain_neighbor(distances)
        is_sufficient[is_ambiguous] = super().test_subsets(subsets[is_ambiguous], on_progress)
        return is_sufficient

    def _compute_nearest_distances(self, subsets: Array) -> Array:
        """Return each subset's least partial distance, or any that is certainly in the radius."""
        memberships = np.zeros((len(subsets), len(self._features)))
        memberships[:, self._fixed_columns] = 1
        np.put_along_axis(memberships, self._features.searchsorted(subsets), 1, axis=1)
        distances = np.full(len(subsets), np.inf)
        rows = np.arange(len(subsets))
        for block in iter_slices(len(self._terms), _PAIR_BLOCK_SIZE):
            nearest = np.minimum(distances[rows], (self._terms[block] @ memberships.T).min(axis=0))
            distances[rows] = nearest
            is_decided = self._predicate.is_certain_neighbor(nearest.astype(self._distance_dtype))
            if is_decided.any():
                rows = rows[~is_decided]
                memberships = memberships[~is_decided]
            if not len(rows):
                break
        return distances


def _find_new_classes(system: VectorizedNeighborhoodSystem) -> Array:
    """At [x, y], whether y's class is absent from x's granule under all features."""
    is_absent: Array = system.count_classes(system.features) == 0
    return is_absent[:, system.table.labels]


def _find_new_classes_of_pure_granules(system: VectorizedNeighborhoodSystem) -> Array:
    """At [x, y], whether x's granule under all features is pure, and y of another class."""
    is_new_class = _find_new_classes(system)
    is_pure = (is_new_class | _find_same_classes(system)).all(axis=1, keepdims=True)
    return np.asarray(is_new_class & is_pure)


def _find_same_classes(system: VectorizedNeighborhoodSystem) -> Array:
    labels = system.table.labels
    return np.asarray(labels[:, None] == labels)


def _find_separated_pairs(system: VectorizedNeighborhoodSystem) -> Array:
    samples = np.arange(system.table.n_samples)
    return ~system.compute_adjacency(samples, samples, system.features)


# For each measure, a boolean matrix of the pairs (x, y) such that a subset scores worse than all
# features exactly if it puts some such y in the granule of x.
_CRITICAL_PAIRS: dict[Measure, Callable[[VectorizedNeighborhoodSystem], Array]] = {
    DEPENDENCY: _find_new_classes_of_pure_granules,
    SELF_INFORMATION: _find_new_classes,
    NEIGHBORHOOD_JOINT_ENTROPY: (
        lambda system: _find_separated_pairs(system) & _find_same_classes(system)
    ),
    UNDISCERNED_PAIRS: lambda system: _find_separated_pairs(system) & ~_find_same_classes(system),
}


def make_sufficiency_test(problem: ReductProblem, core: Subset) -> ScoreTest:
    """Return the fastest test that is valid for `problem`. It adds `core` to every subset."""
    search = problem.search
    feature_count = len(search.features)
    # Only small subsets of a wide table are within reach, and one round scores many of them.
    if not problem.evaluator.is_monotone or feature_count > _MAX_NARROW_FEATURES:
        return ScoreTest(problem, core)
    find_critical_pairs = _CRITICAL_PAIRS.get(search.method.measure)
    if (
        find_critical_pairs is None
        or not search.fast_system.is_ball
        or feature_count * search.table.n_samples**2 / 2 > _MAX_PAIR_TEST_TERMS
    ):
        return MonotoneTest(problem, core)
    is_critical = find_critical_pairs(search.fast_system)
    x, y = np.triu(is_critical | is_critical.T).nonzero()
    return PairTest(problem, core, x, y)
