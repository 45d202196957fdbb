"""Adapters from plain functions to the `Scorer` interface."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from nrsref.fast import CountMeasure, CountScorer, VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback
from nrsref.reference import Classes, Granules, NeighborhoodSystem
from nrsref.scorer import CandidateScores, FeatureIndices, Scorer, Subset
from nrsref.scores import Score

GranuleFunction = Callable[[Granules, Classes], Score]
AnySystem = NeighborhoodSystem | VectorizedNeighborhoodSystem


def iter_with_progress(candidates: FeatureIndices, on_progress: ProgressCallback) -> Iterator[int]:
    """Yield each of `candidates`, reporting the fraction that came before it."""
    for index, candidate in enumerate(candidates.tolist()):
        on_progress(index / len(candidates))
        yield candidate


class CandidateFunctionScorer:
    """Calls `function(candidate, subset)` once for each candidate."""

    def __init__(self, function: Callable[[int, Subset], Score]) -> None:
        self._score_candidate = function

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        scores = [
            self._score_candidate(candidate, subset)
            for candidate in iter_with_progress(candidates, on_progress)
        ]
        # The object dtype preserves fractions.
        return np.array(scores, dtype=object), {}


class SubsetFunctionScorer(CandidateFunctionScorer):
    """Calls `function(subset)` on each subset, with the candidate as its last feature."""

    def __init__(self, function: Callable[[Subset], Score]) -> None:
        super().__init__(lambda candidate, subset: function((*subset, candidate)))
        self._score_subset = function

    def score_subset(self, subset: Subset, on_progress: ProgressCallback) -> Score:
        return self._score_subset(subset)


def score_by_granules(function: GranuleFunction) -> Callable[[AnySystem], Scorer]:
    """Adapt a function of granules for `SubsetMeasure`.

    Parameters
    ----------
    function : callable
        Takes the granules, as a mapping from each sample to a frozenset, and the classes, as a
        sequence of frozensets. Returns the score.

    Returns
    -------
    callable
        A value for `reference`. It also serves as `fast`, where numpy then builds the granules.
    """

    def make_scorer(system: AnySystem) -> Scorer:
        return SubsetFunctionScorer(
            lambda subset: function(system.granules(subset), system.classes)
        )

    return make_scorer


def score_by_counts(measure: CountMeasure) -> Callable[[VectorizedNeighborhoodSystem], Scorer]:
    """Adapt a function of class counts for `SubsetMeasure`.

    Parameters
    ----------
    measure : CountMeasure
        The counts that the function reads, and the function.

    Returns
    -------
    callable
        A value for `fast`.
    """
    return lambda system: CountScorer(system, measure)


def score_by_criterion(
    function: Callable[..., Score], options: tuple[str, ...] = ()
) -> Callable[[NeighborhoodSystem], Scorer]:
    """Adapt a function of one candidate for `RankingCriterion`.

    Parameters
    ----------
    function : callable
        Takes the `NeighborhoodSystem`, the candidate's index and the tuple of selected features.
        Returns the candidate's score.
    options : tuple of str
        The fields of `Parameters` that `function` also takes, as keywords.

    Returns
    -------
    callable
        A value for `reference`.
    """

    def make_scorer(system: NeighborhoodSystem) -> Scorer:
        keywords = {name: getattr(system.parameters, name) for name in options}
        return CandidateFunctionScorer(partial(function, system, **keywords))

    return make_scorer
