"""The two forms of a user's measure. Each makes a `Scorer` for a system of either engine."""

import math
import numbers
import threading
from fractions import Fraction
from functools import partial

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.fast import RequiredCounts, VectorizedNeighborhoodSystem
from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.request import LabelCounts
from nrsref.methods.scorers import AnySystem, SubsetFunctionScorer
from nrsref.methods.user_functions import UserFunction, list_argument_names
from nrsref.progress import ProgressCallback
from nrsref.reference import NeighborhoodSystem
from nrsref.reference.system import MAX_SAMPLES
from nrsref.scorer import CandidateScores, FeatureIndices, Scorer, Subset
from nrsref.scores import Score

# The counts of one call and the function's temporaries should fit the CPU's cache.
_COUNTS_PER_CALL = 1 << 15


class SetForm:
    """A function of granules and classes, as frozensets."""

    def __init__(self, function: UserFunction) -> None:
        self._function = function
        self._takes_subset = "subset" in list_argument_names(function.function)[2:]
        function.check_signature(("granules", "classes"), *["subset"] * self._takes_subset)

    def __call__(self, system: AnySystem) -> Scorer:
        table = system.table
        if table.n_samples > MAX_SAMPLES:
            raise InputError(
                f"{self._function.name} works on Python sets, which hold at most {MAX_SAMPLES:,} "
                f"samples; {table.source} has {table.n_samples:,}, so use a sample of it, or write "
                'the measure with inputs="counts"',
                kind=ErrorKind.LIMIT_EXCEEDED,
                parameter="method",
            )
        return SubsetFunctionScorer(partial(self._compute_score, system))

    def _compute_score(self, system: AnySystem, subset: Subset) -> Score:
        keywords = {"subset": tuple(sorted(subset))} if self._takes_subset else {}
        score = self._function.call(
            system.parameters, subset, system.granules(subset), system.classes, **keywords
        )
        if not isinstance(score, numbers.Real) or not math.isfinite(score):
            raise _make_score_error(self._function, score, subset)
        return score if isinstance(score, Fraction) else float(score)


class CountsForm:
    """A function of the class counts of every granule, under several candidates at once."""

    def __init__(self, function: UserFunction) -> None:
        self._function = function
        self._takes_subsets = "subsets" in list_argument_names(function.function)[2:]
        function.check_signature(("counts", "labels"), *["subsets"] * self._takes_subsets)

    def __call__(self, system: AnySystem) -> Scorer:
        if isinstance(system, VectorizedNeighborhoodSystem):
            return _BatchScorer(self, system)
        return SubsetFunctionScorer(partial(self._score_by_sets, system))

    def compute_scores(
        self, system: AnySystem, counts: Array, subset: Subset, candidates: Array | None = None
    ) -> Array:
        """Call the function, and validate its result.

        Parameters
        ----------
        system : NeighborhoodSystem or VectorizedNeighborhoodSystem
        counts : ndarray of shape (class_count, sample_count, candidate_count), integer dtype
        subset : tuple of int
        candidates : ndarray of shape (candidate_count,), dtype intp, optional
            The feature that each candidate adds to `subset`. By default `subset` itself is scored.

        Returns
        -------
        ndarray of shape (candidate_count,), dtype float64
        """
        candidate_count = counts.shape[2]

        def get_subset(index: int) -> Subset:
            return subset if candidates is None else (*subset, int(candidates[index]))

        keywords = {}
        if self._takes_subsets:
            keywords["subsets"] = [tuple(sorted(get_subset(i))) for i in range(candidate_count)]
        # With the classes outermost in memory, a sum over them adds long vectors. With the classes
        # innermost, numpy would run a loop of two or three elements for each granule.
        float_counts = counts.transpose(0, 2, 1).astype(np.float64, order="C").transpose(1, 2, 0)
        output = self._function.call(
            system.parameters, get_subset(0), float_counts, system.table.labels, **keywords
        )
        scores = self._function.convert_to_array(output, (candidate_count,), get_subset(0))
        is_finite = np.isfinite(scores)
        if not is_finite.all():
            index = int(is_finite.argmin())
            raise _make_score_error(self._function, float(scores[index]), get_subset(index))
        return scores.astype(np.float64, copy=False)

    def _score_by_sets(self, system: NeighborhoodSystem, subset: Subset) -> float:
        granules = system.granules(subset)
        counts = [[[len(granules[x] & D)] for x in sorted(granules)] for D in system.classes]
        return float(self.compute_scores(system, np.array(counts), subset)[0])


class _BatchScorer:
    """Passes the fast engine's counts to a `CountsForm`. It implements `SubsetScorer`."""

    def __init__(self, form: CountsForm, system: VectorizedNeighborhoodSystem) -> None:
        self._form = form
        self._system = system
        self._counter = system.make_counter(RequiredCounts.ALL)

    def score_subset(self, subset: Subset, on_progress: ProgressCallback) -> float:
        counts = self._counter.count_subset(subset, on_progress).to_dense(self._system.partition)
        return float(self._form.compute_scores(self._system, counts, subset)[0])

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        scores = np.empty(len(candidates))
        # The counter uses several threads, and the user's function need not be thread-safe.
        lock = threading.Lock()

        def store_scores(candidate_indices: Array, label_counts: LabelCounts) -> None:
            counts = label_counts.to_dense(self._system.partition)
            block_size = max(_COUNTS_PER_CALL // counts[:, :, 0].size, 1)
            with lock:
                for block in iter_slices(len(candidate_indices), block_size):
                    indices = candidate_indices[block]
                    scores[indices] = self._form.compute_scores(
                        self._system, counts[:, :, block], subset, candidates[indices]
                    )

        self._counter.count_candidates(subset, candidates, on_progress, store_scores)
        return scores, {}


def _make_score_error(function: UserFunction, score: object, subset: Subset) -> InputError:
    return function.make_error(
        f"gave {score!r} for the subset {list(subset)}; it must give a finite number"
    )
