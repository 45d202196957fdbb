"""The cells that one table needs under one protocol, and their assembly into results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nrsref.errors import InputError
from nrsref.evaluation.baselines import ComparedSelector, RankingBaseline
from nrsref.evaluation.comparison_cells import CellOutcome, ComparisonCell, get_search
from nrsref.evaluation.comparison_result import TableResults
from nrsref.evaluation.cross_validation import PartitionedTable
from nrsref.evaluation.grids import GridSetting, expand_grid, get_default_values
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.results import CrossValidationResult, FoldResult, combine_folds
from nrsref.evaluation.tuning_result import TuningTrial, rank_trials

_CURVE_RADIUS_COUNT = 8
_CURVE_SIZES = (*range(1, 11), 12, 15, 20, 25, 30)


@dataclass(frozen=True)
class ComparisonDesign:
    """What is run on every table. `curve_radii` of None selects a part of each method's grid."""

    methods: Mapping[str, ComparedSelector]
    baselines: Mapping[str, ComparedSelector]
    has_details: bool
    curve_radii: Sequence[float] | None
    seed: int

    @property
    def selectors(self) -> dict[str, ComparedSelector]:
        return {**self.methods, **self.baselines}

    @property
    def rankings(self) -> dict[str, RankingBaseline]:
        """The baselines that are truncated to a method's size."""
        return {
            label: baseline
            for label, baseline in self.baselines.items()
            if isinstance(baseline, RankingBaseline)
        }


class TablePlan:
    """Plans in two stages, because a ranking needs the sizes and settings that methods chose.

    Each fold selects on its training rows. If `is_optimistic`, one selection on all rows serves
    every fold, and a tuned method takes the setting that scores best on those same folds.
    `outcomes` must hold the cells of one stage before the next method is called.
    """

    def __init__(
        self,
        name: str,
        partitioned: PartitionedTable,
        design: ComparisonDesign,
        outcomes: Mapping[ComparisonCell, CellOutcome],
        is_optimistic: bool,
    ) -> None:
        self.errors: dict[str, InputError] = {}
        self._name = name
        self._table, splits, self._notes = partitioned
        self._design = design
        self._outcomes = outcomes
        self._is_optimistic = is_optimistic
        folds = range(len(splits))
        self._fold_groups = [list(folds)] if is_optimistic else [[index] for index in folds]
        # Each of these has the cells of one label, in the order of `_fold_groups`.
        self._main_cells: dict[str, list[ComparisonCell]] = {}
        self._sweep_cells: dict[str, list[ComparisonCell]] = {}
        self._curve_cells: dict[str, list[ComparisonCell]] = {}
        self._final_cells: dict[str, list[ComparisonCell]] = {}
        self._results: dict[str, CrossValidationResult] = {}

    def plan_methods(self) -> list[ComparisonCell]:
        """Return the cells of the selectors that choose their own size."""
        has_details = self._design.has_details
        for label, selector in self._design.selectors.items():
            if isinstance(selector, RankingBaseline):
                continue
            is_tuned = isinstance(selector, MethodSelector) and selector.tuning is not None
            uses_best_of_sweep = is_tuned and self._is_optimistic
            if (has_details or uses_best_of_sweep) and (settings := self._list_settings(selector)):
                self._sweep_cells[label] = self._make_cells(selector, settings)
            self._main_cells[label] = (
                self._sweep_cells[label] if uses_best_of_sweep else self._make_cells(selector)
            )
            if has_details and label in self._design.methods and not self._is_optimistic:
                cell = ComparisonCell(self._name, selector, [0], uses_all_rows=True)
                self._final_cells[label] = [cell]
        return _flatten_cells(self._main_cells, self._sweep_cells, self._final_cells)

    def plan_rankings(self) -> list[ComparisonCell]:
        """Return the cells of the ranking baselines, and of the curves of all rankings."""
        for label, cells in self._main_cells.items():
            if results := self._combine_cells(label, cells, self.errors):
                self._results[label] = self._choose_result(cells[0].selector, results)
        ranking_cells = {
            label: [
                replace(cell, sizes=self._list_method_sizes(cell.fold_indices[0]))
                for cell in self._make_cells(baseline)
            ]
            for label, baseline in self._design.rankings.items()
            if self._list_finished_methods()
        }
        self._main_cells |= ranking_cells
        if self._design.has_details:
            self._plan_curves()
        return _flatten_cells(ranking_cells, self._curve_cells)

    def collect_results(self) -> TableResults:
        """Return the results. A selector that failed in any fold is in `failures` instead."""
        at_equal_sizes = {
            method: {
                label: result
                for label in self._design.rankings
                if (result := self._truncate_ranking(label, method))
            }
            for method in self._list_finished_methods()
        }
        results = self._results | next(iter(at_equal_sizes.values()), {})
        notes = self._notes
        size_source = next(iter(at_equal_sizes), None)
        if self._design.rankings and size_source not in (None, next(iter(self._design.methods))):
            notes += (f"The ranking baselines keep as many features as {size_source}.",)
        detail_errors: dict[str, InputError] = {}
        sweeps, curves, final_results = (
            {
                label: combined
                for label, cells in cells_by_label.items()
                if (combined := self._combine_cells(label, cells, detail_errors))
            }
            for cells_by_label in (self._sweep_cells, self._curve_cells, self._final_cells)
        )
        if self._is_optimistic:
            final_results = {label: [results[label]] for label in at_equal_sizes}
        return TableResults(
            self._table,
            {label: results[label] for label in self._design.selectors if label in results},
            at_equal_sizes,
            notes,
            failures=self.errors,
            detail_failures={k: v for k, v in detail_errors.items() if k not in self.errors},
            selections={label: result.selections[0] for label, [result] in final_results.items()},
            sweeps=sweeps,
            ranking_curves=curves,
        )

    def _make_cells(
        self, selector: ComparedSelector, settings: Sequence[GridSetting] = ()
    ) -> list[ComparisonCell]:
        return [
            ComparisonCell(self._name, selector, folds, self._is_optimistic, settings=settings)
            for folds in self._fold_groups
        ]

    def _list_settings(self, selector: ComparedSelector) -> list[GridSetting]:
        """List the points of a method's curve: its tuning grid, or else radii if none is fixed."""
        if not isinstance(selector, MethodSelector):
            return []
        search = selector.search
        if selector.tuning:
            return expand_grid(selector.tuning.make_grid(search, self._table))
        method = search.effective_method
        if "radius" not in search.list_tunable_options():
            return []
        radii = self._design.curve_radii
        if radii is None:
            if not method.measure.scores_subsets:
                return []  # A ranking would cross-validate every prefix at every radius.
            radii = get_default_values("radius", method, search.make_parameters(), self._table)
            step = math.ceil(len(radii) / _CURVE_RADIUS_COUNT)
            radii = radii[step // 2 :: step]
        return [{"radius": radius} for radius in radii if radius < method.granulation.radius_limit]

    def _plan_curves(self) -> None:
        """Plan each ranking at a range of sizes. A ranking method keeps its tuned setting."""
        sizes = sorted({min(size, self._table.n_features) for size in _CURVE_SIZES})
        for label, selector in self._design.selectors.items():
            search = get_search(selector)
            cells = [replace(cell, sizes=sizes) for cell in self._make_cells(selector)]
            if isinstance(selector, RankingBaseline):
                self._curve_cells[label] = cells
            elif search and label in self._results and not search.method.measure.scores_subsets:
                self._curve_cells[label] = []
                for cell in cells:
                    setting = self._results[label].selections[cell.fold_indices[0]].setting
                    ranker = replace(search, fixed_options={**search.fixed_options, **setting})
                    baseline = RankingBaseline(ranker, self._design.seed)
                    self._curve_cells[label].append(replace(cell, selector=baseline))

    def _choose_result(
        self, selector: ComparedSelector, results: Sequence[CrossValidationResult]
    ) -> CrossValidationResult:
        """Return the only one of `results`, or the best by the criterion that `selector` tunes."""
        if not (isinstance(selector, MethodSelector) and selector.tuning):
            return results[0]
        trials = [
            TuningTrial(result.settings[0], result.subsets, self._table.n_features, result.scores)
            for result in results
        ]
        return results[trials.index(rank_trials(trials, selector.tuning.criterion)[0])]

    def _list_finished_methods(self) -> list[str]:
        return [label for label in self._design.methods if label in self._results]

    def _list_method_sizes(self, fold_index: int) -> list[int]:
        results = [self._results[method] for method in self._list_finished_methods()]
        return sorted({len(result.subsets[fold_index]) for result in results})

    def _truncate_ranking(self, label: str, method: str) -> CrossValidationResult | None:
        """Return the ranking baseline `label` at the size of `method` in each fold."""
        results_by_fold = self._read_folds(label, self._main_cells[label], self.errors)
        fold_results = [
            results[self._list_method_sizes(index).index(len(self._results[method].subsets[index]))]
            for index, results in enumerate(results_by_fold)
        ]
        return combine_folds(fold_results) if fold_results else None

    def _combine_cells(
        self, label: str, cells: Sequence[ComparisonCell], errors: dict[str, InputError]
    ) -> list[CrossValidationResult]:
        """Return a result for each of the sizes or settings of `cells`."""
        return list(map(combine_folds, zip(*self._read_folds(label, cells, errors), strict=True)))

    def _read_folds(
        self, label: str, cells: Sequence[ComparisonCell], errors: dict[str, InputError]
    ) -> list[list[FoldResult]]:
        """Return the results of each fold. If a cell failed, return none, and add to `errors`."""
        results_by_fold = []
        for cell in cells:
            outcome = self._outcomes[cell]
            if isinstance(outcome, InputError):
                errors.setdefault(label, outcome)
                return []
            count = len(outcome) // len(cell.fold_indices)
            results_by_fold += [outcome[i : i + count] for i in range(0, len(outcome), count)]
        return results_by_fold


def _flatten_cells(*mappings: Mapping[str, Sequence[ComparisonCell]]) -> list[ComparisonCell]:
    """Return each cell in the values of `mappings` once."""
    cells = (cell for mapping in mappings for cells in mapping.values() for cell in cells)
    return list(dict.fromkeys(cells))
