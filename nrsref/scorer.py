"""The interface between a search and an engine."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nrsref.progress import ProgressCallback
from nrsref.scores import Direction, Score

Subset = tuple[int, ...]
"""Feature indices, from 0, in the order of selection."""

FeatureIndices = NDArray[np.intp]
"""Ascending feature indices, of shape (candidate_count,)."""

CandidateScores = tuple[NDArray[Any], Mapping[str, NDArray[Any]]]
"""The scores, and any named terms that they consist of. Each has shape (candidate_count,)."""


class Scorer(Protocol):
    """One measure, bound to one table in one engine."""

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback, /
    ) -> CandidateScores:
        """Score each of `candidates` as the next feature after `subset`."""


@runtime_checkable
class AbandoningScorer(Scorer, Protocol):
    """A scorer that can find the best candidates without scoring all of them."""

    def score_best_candidates(
        self,
        subset: Subset,
        candidates: FeatureIndices,
        better: Direction,
        on_progress: ProgressCallback,
        /,
    ) -> NDArray[np.float64] | None:
        """Score the candidates that may be the best, or return None if that would save no time.

        Each other candidate gets some number that is worse than the best, and does not tie with it.
        """

    def clone(self) -> Scorer:
        """Return an equal scorer without cached state, which another thread may use."""


class SubsetScorer(Scorer, Protocol):
    """A scorer that also gives a whole subset a score, which a ranking criterion does not."""

    def score_subset(self, subset: Subset, on_progress: ProgressCallback, /) -> Score:
        """Score `subset`, which may be empty."""
