"""Grid search over a method's options, by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, chain
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.config import (
    CRITERION_TITLES,
    DEFAULT_CRITERION,
    DEFAULT_TUNING_FOLD_COUNT,
    GRID_KEYWORDS,
    SearchConfig,
    TuningConfig,
    validate_search_and_grid,
)
from nrsref.evaluation.executor import SERIAL_EXECUTOR, TaskExecutor
from nrsref.evaluation.grids import (
    MAX_SETTINGS,
    GridSetting,
    expand_grid,
    list_coarse_indices,
    list_refined_indices,
)
from nrsref.evaluation.scoring import ClassifierScores, score_subsets
from nrsref.evaluation.searches import run_search, select_subsets
from nrsref.evaluation.splits import (
    MAX_TUNING_ROWS,
    TrainTestSplit,
    describe_groups,
    describe_splits,
    make_splits,
    subsample_stratified,
)
from nrsref.evaluation.tables import TableSource, resolve_table
from nrsref.evaluation.tuning_result import TuningResult, TuningTrial, is_informative, rank_trials
from nrsref.messages import Message, format_option
from nrsref.methods import DEFAULT_METHOD, Method
from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity, scale_progress
from nrsref.scorer import Subset
from nrsref.selection import Result
from nrsref.table import DecisionTable

# The settings of one task share the preparation of a training fold. Short tasks balance the load.
_SETTINGS_PER_TASK = 10
# The part of the progress bar that the searches get. The classifiers get the rest.
_SEARCH_SHARE = 0.75


def tune(
    table: TableSource,
    method: str | Method = DEFAULT_METHOD,
    *,
    radii: Sequence[float] | str | None = None,
    alphas: Sequence[float] | str | None = None,
    ks_levels: Sequence[float] | str | None = None,
    neighbor_counts: Sequence[int] | str | None = None,
    grids: Mapping[str, Any] | None = None,
    by: str = DEFAULT_CRITERION,
    classifiers: Any = None,
    folds: int = DEFAULT_TUNING_FOLD_COUNT,
    seed: int = 0,
    groups: Any = None,
    split_copies: bool = False,
    max_rows: int = MAX_TUNING_ROWS,
    optimistic: bool = False,
    jobs: int | None = None,
    dask: Any = None,
    progress: ActivityCallback | None = None,
    **options: Any,
) -> TuningResult:
    """Cross-validate each setting of a grid, and recommend the best.

    Each setting selects inside each training fold. The best of many scores overestimates the
    accuracy on new data; `evaluate` with `radius="auto"` does not.

    Parameters
    ----------
    table : DecisionTable, str or path
        The table, or a file or bundled table for `nrsref.load`.
    method : str or Method
        As for `nrsref.select`.
    radii, alphas, ks_levels, neighbor_counts : sequence of float or str, optional
        The values of `radius`, `alpha`, `ks_level` and `neighbors` to try. A string holds
        comma-separated numbers and FIRST:LAST:STEP ranges. The default is the method's grid.
    grids : mapping, optional
        The values of any options or declared parameters to try, by name.
    by : {"accuracy", "balanced", "h", "auc"}
        The criterion to maximize: accuracy, balanced accuracy, the index h, which also rewards a
        small subset, or the AUC. If no setting beats the majority class, the AUC is used.
    classifiers : str, estimator, sequence or mapping, optional
        As for `evaluate`.
    folds : int
        The number of stratified folds, 2 or more.
    seed : int
        The seed of the folds, the classifiers and the sample of rows.
    groups, split_copies : optional
        As for `evaluate`.
    max_rows : int
        A table with more rows is tuned on a stratified sample of this size, 10 or more.
    optimistic : bool
        Also score each setting with its features selected on all rows.
    jobs, dask, progress : optional
        As for `evaluate`.
    **options
        The options of `nrsref.select`. An option that has a value is not tuned.

    Returns
    -------
    TuningResult

    Raises
    ------
    InputError
        If an argument cannot be used, or no option is left to tune.

    Examples
    --------
    >>> tune("wine", "hangi", radii=[0.05, 0.5], classifiers="svm").setting
    {'radius': 0.5}
    """
    grid_options = {name: value for name, value in locals().items() if name in GRID_KEYWORDS}
    search, custom_grid = validate_search_and_grid(method, grid_options | options)
    config = TuningConfig.from_options(
        search.list_tunable_options(),
        custom_grid,
        by=by,
        classifiers=classifiers,
        folds=folds,
        seed=seed,
        max_rows=max_rows,
    )
    return run_tuning(
        resolve_table(table, groups, split_copies),
        search,
        config,
        bind_activity(progress, "tuning"),
        executor=TaskExecutor(jobs, dask),
        optimistic=optimistic,
    )


def choose_radius(
    table: DecisionTable,
    method: str | Method,
    options: Mapping[str, Any],
    *,
    engine: str = "fast",
    progress: ActivityCallback | None = None,
    patient: bool = False,
) -> float:
    """Return the best radius of a coarse grid that is refined around its best point."""
    search, _ = validate_search_and_grid(
        method, {**options, "radius": "auto", "engine": engine, "patient": patient}
    )
    config = TuningConfig.from_options(("radius",), {}, is_coarse=True)
    on_progress = bind_activity(progress, "choosing the radius")
    tuning = run_tuning(table, search, config, on_progress, executor=TaskExecutor(), is_brief=True)
    return float(tuning.setting["radius"])


def run_tuning(
    table: DecisionTable,
    search: SearchConfig,
    config: TuningConfig,
    on_progress: ProgressCallback,
    *,
    executor: TaskExecutor = SERIAL_EXECUTOR,
    optimistic: bool = False,
    splits: Sequence[TrainTestSplit] = (),
    is_brief: bool = False,
) -> TuningResult:
    """Tune `search` on `table`. If `splits` are provided, they are used with all of their rows.

    `is_brief` applies to the final search, as in `run_search`.
    """
    if not config.options:
        raise _make_empty_grid_error(search)
    filtered_table = search.filter_rows(table)
    grid = config.make_grid(search, filtered_table)
    settings = expand_grid(grid)

    sample = table
    notes: list[str] = []
    if not splits:
        sample, splits, notes = _split_sample(filtered_table, config)
    grid_search = _GridSearch(sample, splits, search, config, executor)

    on_trial_progress = scale_progress(on_progress, 0, 1 + optimistic)
    grid_search, trials = _search_grid(grid_search, settings, on_trial_progress)
    if grid_search.config.criterion != config.criterion:
        notes.append(
            f"By {CRITERION_TITLES[config.criterion]}, no setting is clearly better than "
            "predicting the majority class, so the AUC chose the setting."
        )
        config = grid_search.config
    if config.is_coarse:
        settings = [trial.setting for trial in trials]
        grid = {option: tuple(setting[option] for setting in settings) for option in grid}

    optimistic_trials: tuple[TuningTrial, ...] = ()
    if optimistic:
        optimistic_trials = grid_search.run_optimistic_trials(
            settings, scale_progress(on_progress, 1, 2)
        )

    def run_final_search(setting: GridSetting) -> Result:
        return run_search(table, search, setting, lambda _: on_progress(1.0), is_brief=is_brief)

    ranked_trials = rank_trials(trials, config.criterion)
    best_trial, result = _select_with_best_trial(ranked_trials, run_final_search)
    if len(result.selected) == table.n_features and config.criterion != "h":
        option = format_option("by", "h")
        notes.append(
            Message(t"The best setting keeps every feature; the index h favors fewer ({option}).")
        )
    return TuningResult(
        grid=grid,
        by=config.criterion,
        seed=config.seed,
        trials=trials,
        best=best_trial,
        result=result,
        optimistic=optimistic_trials,
        notes=tuple(dict.fromkeys([*notes, *result.notes])),
    )


def _search_grid(
    grid_search: _GridSearch, settings: Sequence[GridSetting], on_progress: ProgressCallback
) -> tuple[_GridSearch, tuple[TuningTrial, ...]]:
    """Return the trials in the order of `settings`, and the search with the criterion to use.

    That is the AUC if no trial beats the majority class.
    """
    is_coarse = grid_search.config.is_coarse
    criterion = grid_search.config.criterion
    indices = list_coarse_indices(len(settings)) if is_coarse else range(len(settings))
    on_stage_progress = scale_progress(on_progress, 0, 1 + is_coarse)
    trials = grid_search.run_trials([settings[index] for index in indices], on_stage_progress)

    best_trial = rank_trials(trials, criterion)[0]
    if len(trials) > 1 and best_trial.mean_size and not is_informative(best_trial, criterion):
        grid_search = replace(grid_search, config=replace(grid_search.config, criterion="auc"))
        trials = grid_search.rescore_trials(trials, lambda fraction: on_stage_progress(1.0))
        best_trial = rank_trials(trials, "auc")[0]

    if is_coarse:
        indices = list_refined_indices(len(settings), settings.index(best_trial.setting))
        refined_settings = [settings[index] for index in indices]
        trials += grid_search.run_trials(refined_settings, scale_progress(on_progress, 1, 2))
        trials = tuple(sorted(trials, key=lambda trial: settings.index(trial.setting)))
    return grid_search, trials


def _make_empty_grid_error(search: SearchConfig) -> InputError:
    if "radius" in search.fixed_options:
        return InputError(
            t"the radius is fixed, so there is nothing to tune; use {format_option('radii')}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="radius",
        )
    return InputError(
        f"no free option of {search.method.name} has a grid, so there is nothing to tune",
        kind=ErrorKind.INCOMPATIBLE_OPTIONS,
        parameter="method",
    )


def _split_sample(
    table: DecisionTable, config: TuningConfig
) -> tuple[DecisionTable, list[TrainTestSplit], list[str]]:
    """Return a sample of at most `config.max_rows` rows of `table`, its splits, and notes."""
    sample = subsample_stratified(table, config.max_rows, config.seed)
    splits = make_splits(sample, config.fold_count, config.seed)
    notes = describe_groups(table) + describe_splits(sample, config.fold_count, len(splits))
    if sample.n_samples < table.n_samples:
        notes.append(f"Tuned on {sample.n_samples:,} of the {table.n_samples:,} rows.")
    return sample, splits, notes


def _select_with_best_trial(
    ranked_trials: Sequence[TuningTrial], run_final_search: Callable[[GridSetting], Result]
) -> tuple[TuningTrial, Result]:
    """Return the first of `ranked_trials` that selects a feature on all rows, with its result.

    The whole table has more sample pairs than a fold, so a setting can select nothing on it
    although it did in the folds. If no trial selects a feature, the first one is returned.
    """
    best_trial, *other_trials = ranked_trials
    best_result = run_final_search(best_trial.setting)
    if best_trial.mean_size > 0 and not best_result.selected:
        for trial in other_trials:
            result = run_final_search(trial.setting)
            if result.selected:
                return trial, result
    return best_trial, best_result


@dataclass(frozen=True)
class _GridSearch:
    """The cross-validation of settings on the `splits` of `table`."""

    table: DecisionTable
    splits: Sequence[TrainTestSplit]
    search: SearchConfig
    config: TuningConfig
    executor: TaskExecutor

    def run_trials(
        self, settings: Sequence[GridSetting], on_progress: ProgressCallback
    ) -> tuple[TuningTrial, ...]:
        """Return a trial for each of `settings`, which selects inside each training fold."""
        if not settings:
            return ()
        batch_size = _SETTINGS_PER_TASK if self.executor.is_parallel else MAX_SETTINGS
        tasks = [
            partial(_select_in_fold, self.table, split, self.search, batch)
            for split in self.splits
            for batch in batched(settings, batch_size, strict=False)
        ]
        results = self.executor.run_tasks(tasks, lambda done: on_progress(_SEARCH_SHARE * done))
        subsets_by_fold = list(batched(chain.from_iterable(results), len(settings), strict=True))
        return self._score_trials(
            settings,
            subsets_by_fold,
            lambda done: on_progress(_SEARCH_SHARE + (1 - _SEARCH_SHARE) * done),
        )

    def rescore_trials(
        self, trials: Sequence[TuningTrial], on_progress: ProgressCallback
    ) -> tuple[TuningTrial, ...]:
        """Fit the classifiers again on the subsets of `trials`."""
        subsets_by_fold = list(zip(*(trial.subsets for trial in trials), strict=True))
        return self._score_trials([trial.setting for trial in trials], subsets_by_fold, on_progress)

    def run_optimistic_trials(
        self, settings: Sequence[GridSetting], on_progress: ProgressCallback
    ) -> tuple[TuningTrial, ...]:
        """Return a trial for each of `settings`, with its features selected on all rows."""
        subsets = select_subsets(
            self.table, self.search, settings, scale_progress(on_progress, 0, 2)
        )
        subsets_by_fold = [subsets] * len(self.splits)
        return self._score_trials(settings, subsets_by_fold, scale_progress(on_progress, 1, 2))

    def _score_trials(
        self,
        settings: Sequence[GridSetting],
        subsets_by_fold: Sequence[Sequence[Subset]],
        on_progress: ProgressCallback,
    ) -> tuple[TuningTrial, ...]:
        """Score a subset for each fold and setting. A fold is one task, so no fit is repeated."""
        config = self.config
        score_fold = partial(score_subsets, self.table, with_auc=config.criterion == "auc")
        tasks = [
            partial(score_fold, split, subsets, config.classifiers, config.seed)
            for split, subsets in zip(self.splits, subsets_by_fold, strict=True)
        ]
        counts_by_fold = self.executor.run_tasks(tasks, on_progress)
        return tuple(
            TuningTrial(
                setting,
                tuple(subsets[index] for subsets in subsets_by_fold),
                self.table.n_features,
                ClassifierScores(tuple(counts[index] for counts in counts_by_fold)),
            )
            for index, setting in enumerate(settings)
        )


def _select_in_fold(
    table: DecisionTable,
    split: TrainTestSplit,
    search: SearchConfig,
    settings: Sequence[GridSetting],
    on_progress: ProgressCallback,
) -> list[Subset]:
    return select_subsets(table.take(split.train), search, settings, on_progress)
