"""The cells of a comparison: each is one selection, scored on held-out rows, and cached."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from nrsref.errors import Cancelled, ErrorKind, InputError
from nrsref.evaluation.baselines import ComparedSelector, RankingBaseline
from nrsref.evaluation.cache import (
    ResultCache,
    compute_digest,
    compute_table_digest,
    get_package_versions,
)
from nrsref.evaluation.config import CrossValidationConfig, SearchConfig
from nrsref.evaluation.cross_validation import PartitionedTable, score_selections
from nrsref.evaluation.dependencies import import_sklearn
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.grids import GridSetting
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.results import FoldResult, FoldSelection
from nrsref.evaluation.searches import select_subsets
from nrsref.evaluation.splits import TrainTestSplit
from nrsref.methods import is_builtin
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.table import DecisionTable

type CellOutcome = list[FoldResult] | InputError
"""A result for each of a cell's folds and, within a fold, for each selection; or the failure."""


@dataclass(frozen=True, eq=False)
class ComparisonCell:
    """A run of `selector`, which gives one subset, or one for each of `sizes` or `settings`.

    It selects on the training rows of its only fold, or on all rows if `uses_all_rows`.
    """

    table_name: str
    selector: ComparedSelector
    fold_indices: Sequence[int]
    uses_all_rows: bool = False
    sizes: Sequence[int] = ()
    settings: Sequence[GridSetting] = ()


class CellKeyParts(NamedTuple):
    """What the cache keys of all cells of one table share."""

    config_digest: str
    table_digest: str


class CellRunner:
    """Computes cells, or reads them from `cache`. Results of user code are never cached."""

    def __init__(
        self,
        tables: Mapping[str, PartitionedTable],
        config: CrossValidationConfig,
        executor: TaskExecutor,
        cache: ResultCache | None,
    ) -> None:
        self.outcomes: dict[ComparisonCell, CellOutcome] = {}
        self.reused_cell_count = 0
        self.computed_cell_count = 0
        self._tables = tables
        self._config = config
        self._executor = executor
        self._cache = cache
        self._key_parts = {}
        if cache and not has_user_classifier(config):
            config_digest = compute_digest(get_package_versions(), config.classifiers, config.seed)
            self._key_parts = {
                name: CellKeyParts(config_digest, compute_table_digest(partitioned.table))
                for name, partitioned in tables.items()
            }

    def run_cells(self, cells: Sequence[ComparisonCell], on_progress: ProgressCallback) -> None:
        """Add `cells` to `outcomes`. Each computed cell is cached as soon as it finishes."""
        keys = {cell: key for cell in cells if (key := self._compute_key(cell))}
        for cell, key in keys.items():
            if self._cache and (results := self._cache.read_cell(key)):
                self.outcomes[cell] = results
                self.reused_cell_count += 1

        pending_cells = [cell for cell in cells if cell not in self.outcomes]
        if self._executor.is_parallel:
            # A long cell at the end would leave the other workers idle.
            pending_cells.sort(key=lambda cell: -self._tables[cell.table_name].table.values.size)
        tasks = [
            partial(
                _try_cell,
                cell,
                self._tables[cell.table_name].table,
                self._list_splits(cell),
                self._config,
            )
            for cell in pending_cells
        ]
        for index, outcome in self._executor.iter_completed(tasks, on_progress):
            cell = pending_cells[index]
            self.outcomes[cell] = outcome
            self.computed_cell_count += 1
            if self._cache and cell in keys and isinstance(outcome, list):
                self._cache.write_cell(keys[cell], outcome)

    def _list_splits(self, cell: ComparisonCell) -> list[TrainTestSplit]:
        return [self._tables[cell.table_name].splits[index] for index in cell.fold_indices]

    def _compute_key(self, cell: ComparisonCell) -> str | None:
        """Return the digest of all that the results of `cell` depend on, if that can be known."""
        if not self._key_parts or runs_user_code(cell.selector):
            return None
        test_rows, *other_test_rows = (split.test.tolist() for split in self._list_splits(cell))
        search = get_search(cell.selector)
        # A cell to which none of these applies has the key that version 0.1.0 gave it.
        extras: dict[str, Any] = {
            "other_test_rows": other_test_rows,
            "uses_all_rows": cell.uses_all_rows,
            "settings": cell.settings,
            "selects_by_classifier": _selects_by_classifier(cell.selector),
        }
        if search and "include" in search.fixed_options:
            extras["names"] = self._tables[cell.table_name].table.names
        return compute_digest(
            *self._key_parts[cell.table_name],
            compute_digest(*cell.selector.get_cache_identity()),
            test_rows,
            cell.sizes,
            *(item for item in extras.items() if item[1]),
        )


def get_search(selector: ComparedSelector) -> SearchConfig | None:
    """Return the search that `selector` runs, if it is one of nrsref's."""
    if isinstance(selector, MethodSelector):
        return selector.search
    if isinstance(selector, RankingBaseline) and isinstance(selector.ranker, SearchConfig):
        return selector.ranker
    return None


def has_user_classifier(config: CrossValidationConfig) -> bool:
    """Return whether a classifier of `config` is an estimator, and not a built-in name."""
    return not all(isinstance(classifier, str) for classifier in config.classifiers.values())


def runs_user_code(selector: ComparedSelector) -> bool:
    """Return whether `selector` holds a user's method, granulation or estimator.

    Such code can depend on any module, file or variable, so no digest could detect every change.
    """
    if search := get_search(selector):
        granulation = search.fixed_options.get("granulation", "")
        return (
            not is_builtin(search.method) or not isinstance(granulation, str) or ":" in granulation
        )
    return any(hasattr(part, "fit") for part in vars(selector).values())


def _selects_by_classifier(selector: ComparedSelector) -> bool:
    return isinstance(selector, MethodSelector) and (
        selector.tuning is not None or not selector.search.method.measure.scores_subsets
    )


def _try_cell(
    cell: ComparisonCell,
    table: DecisionTable,
    splits: Sequence[TrainTestSplit],
    config: CrossValidationConfig,
    on_progress: ProgressCallback,
) -> CellOutcome:
    """Compute `cell`. An error is returned and not raised, so that the other cells continue."""
    import_sklearn("feature_selection")  # The time of a worker's first cell must exclude imports.
    training_table = table if cell.uses_all_rows else table.take(splits[0].train)
    try:
        selections = _select_features(cell, training_table, scale_progress(on_progress, 0, 2))
        results = []
        for index, split in enumerate(splits):
            on_split_progress = scale_progress(on_progress, len(splits) + index, 2 * len(splits))
            results += score_selections(table, split, selections, config, on_split_progress)
    except Cancelled, BrokenPipeError:
        raise
    except InputError as error:
        return error
    except Exception as error:
        failure = InputError(f"{type(error).__name__}: {error}", kind=ErrorKind.USER_CODE)
        failure.__cause__ = error
        return failure
    return results


def _select_features(
    cell: ComparisonCell, table: DecisionTable, on_progress: ProgressCallback
) -> list[FoldSelection]:
    if isinstance(cell.selector, RankingBaseline):
        return cell.selector.select_top_k(table, cell.sizes, on_progress)
    if not (cell.settings and isinstance(cell.selector, MethodSelector)):
        return [cell.selector.select_features(table, on_progress)]
    start_time = time.perf_counter()
    subsets = select_subsets(table, cell.selector.search, cell.settings, on_progress)
    seconds = (time.perf_counter() - start_time) / len(subsets)
    return [
        FoldSelection(subset, setting, seconds)
        for subset, setting in zip(subsets, cell.settings, strict=True)
    ]
