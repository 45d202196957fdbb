"""The selectors of a comparison, other than `MethodSelector`."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nrsref.evaluation.cache import get_package_versions
from nrsref.evaluation.classifiers import clone_with_seed, fit_single_threaded
from nrsref.evaluation.config import SearchConfig
from nrsref.evaluation.cross_validation import select_all_features
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.rankers import (
    RANKER_NOTES,
    RANKERS,
    RankingRequest,
    encode_table,
    make_estimator_ranker,
)
from nrsref.evaluation.results import FoldSelection
from nrsref.evaluation.searches import select_subsets
from nrsref.methods import is_builtin
from nrsref.progress import ProgressCallback
from nrsref.scorer import Subset
from nrsref.table import DecisionTable

# These tags are hashed into cache keys. Changing one invalidates users' cached cells.
_SELECTOR_CACHE_TAG = "Foreign"
_RANKING_CACHE_TAG = "Ranker"


@dataclass(frozen=True)
class AllFeaturesSelector:
    """The baseline that keeps every feature."""

    def select_features(self, table: DecisionTable, on_progress: ProgressCallback) -> FoldSelection:
        """Select every feature of `table`."""
        return select_all_features(table)

    def get_cache_identity(self) -> tuple[Any, ...]:
        """Return everything about the selector on which a cached result depends."""
        return _SELECTOR_CACHE_TAG, None, None


@dataclass(frozen=True)
class SklearnSelectorAdapter:
    """A scikit-learn selector, which chooses the size of its subset."""

    estimator: Any
    seed: int

    def select_features(self, table: DecisionTable, on_progress: ProgressCallback) -> FoldSelection:
        """Select each feature of `table` of which the estimator keeps an encoded column."""
        if len(table.class_names) < 2:
            return FoldSelection((), {}, 0.0)
        start_time = time.perf_counter()
        matrix, feature_indices = encode_table(table)
        with fit_single_threaded():
            fitted = clone_with_seed(self.estimator, self.seed).fit(matrix, table.labels)
            column_mask = fitted.get_support()
        features = tuple(np.unique(feature_indices[column_mask]).tolist())
        return FoldSelection(features, {}, time.perf_counter() - start_time)

    def get_cache_identity(self) -> tuple[Any, ...]:
        """Return everything about the selector on which a cached result depends."""
        return _SELECTOR_CACHE_TAG, self.estimator, None


@dataclass(frozen=True)
class RankingBaseline:
    """A ranking of the features, which is truncated to the size of another selector's subset.

    `ranker` is a key of `RANKERS`, a ranking method's `SearchConfig`, or a scikit-learn estimator.
    """

    ranker: Any
    seed: int

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that a report of this baseline must include."""
        note = RANKER_NOTES.get(self.ranker) if isinstance(self.ranker, str) else None
        return (note,) if note else ()

    def select_top_k(
        self, table: DecisionTable, sizes: Sequence[int], on_progress: ProgressCallback
    ) -> list[FoldSelection]:
        """Rank the features of `table` once, and return the best k for each k in `sizes`."""
        start_time = time.perf_counter()
        ranking: Subset = ()
        if max(sizes) > 0 and len(table.class_names) > 1:
            ranking = self._rank_features(table, max(sizes), on_progress)
        seconds = time.perf_counter() - start_time
        return [FoldSelection(ranking[:size], {}, seconds) for size in sizes]

    def get_cache_identity(self) -> tuple[Any, ...]:
        """Return everything about the baseline on which a cached result depends."""
        if isinstance(self.ranker, SearchConfig):
            description, method_reference = MethodSelector(self.ranker).get_cache_identity()
            if is_builtin(self.ranker.method):
                return _RANKING_CACHE_TAG, description
            return _RANKING_CACHE_TAG, description, method_reference
        versions = get_package_versions("skrebate") if self.ranker == "relieff" else None
        return _RANKING_CACHE_TAG, self.ranker, versions

    def _rank_features(
        self, table: DecisionTable, min_length: int, on_progress: ProgressCallback
    ) -> Subset:
        """Return the features in descending order. Those after `min_length` may be omitted."""
        if isinstance(self.ranker, SearchConfig):
            setting = {"max_features": min_length}
            [ranking] = select_subsets(table, self.ranker, [setting], on_progress)
            return ranking

        if isinstance(self.ranker, str):
            score_features = RANKERS[self.ranker]
        else:
            score_features = make_estimator_ranker(self.ranker)
        with (
            fit_single_threaded(skips_validation=isinstance(self.ranker, str)),
            np.errstate(all="ignore"),
            warnings.catch_warnings(),
        ):
            # A constant feature has no score, and is ranked last.
            warnings.filterwarnings("ignore", "(?s)Features .* are constant")
            scores = score_features(table, RankingRequest(self.seed, min_length, on_progress))
        return tuple(np.argsort(-scores, kind="stable").tolist())


type ComparedSelector = (
    MethodSelector | SklearnSelectorAdapter | AllFeaturesSelector | RankingBaseline
)
