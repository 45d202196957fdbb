"""One round in which only the candidates that can win are scored."""

from collections.abc import Callable

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.scores import TOLERANCE, Direction


class CandidateEliminator:
    """Abandons the candidates whose bounds are worse than the best score so far.

    Parameters
    ----------
    features : ndarray of shape (candidate_count,), dtype intp
    better : {"higher", "lower"}
        The optimization direction.
    compute_scores : callable
        Returns the true scores of some of `features`.
    top_candidate_count : int
        How many candidates with the best bounds are scored, to raise the score to beat.

    Attributes
    ----------
    best_score : float
        The best true score so far.
    """

    def __init__(
        self,
        features: Array,
        better: Direction,
        compute_scores: Callable[[Array], Array],
        top_candidate_count: int,
    ) -> None:
        self._features = features
        self._sign = -1 if better == "higher" else 1
        self._compute_scores = compute_scores
        self._top_candidate_count = top_candidate_count
        self._open_indices = np.arange(len(features))
        self._scores = np.empty(len(features))
        self.best_score = self._sign * np.inf

    @property
    def open_features(self) -> Array:
        """The ascending features that are neither scored nor abandoned."""
        return self._features.take(self._open_indices)

    def apply_bounds(self, bounds: Array) -> None:
        """Score the top candidates, and abandon the features that cannot tie with the best of them.

        `bounds` has, for each of `open_features`, a number that its score does not beat.
        """
        self._scores[self._open_indices] = bounds
        losses = self._sign * bounds
        top_candidate_count = min(self._top_candidate_count, len(bounds))
        top_candidates = np.sort(losses.argpartition(top_candidate_count - 1)[:top_candidate_count])
        scores = self._score(self._open_indices.take(top_candidates))
        best_loss = min(self._sign * self.best_score, (self._sign * scores).min())
        self.best_score = self._sign * best_loss

        # One tolerance defines a tie, and the others cover the rounding of the bounds.
        is_open = losses <= best_loss + 4 * TOLERANCE * max(1, abs(best_loss))
        is_open[top_candidates] = False
        self._open_indices = self._open_indices.compress(is_open)

    def finish(self) -> Array:
        """Score the open features, and return all scores, with a bound for each abandoned one."""
        if len(self._open_indices):
            self._score(self._open_indices)
        return self._scores

    def _score(self, indices: Array) -> Array:
        scores = self._compute_scores(self._features.take(indices))
        self._scores[indices] = scores
        return scores
