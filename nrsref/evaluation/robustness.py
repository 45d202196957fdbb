"""How a selection changes when rows are removed, or noise is added."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nrsref.evaluation.config import (
    DEFAULT_FOLD_COUNT,
    NOISE_DOMAIN,
    CrossValidationConfig,
    extract_tuning_options,
)
from nrsref.evaluation.cross_validation import EvaluationResult, run_evaluation, split_table
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.grids import parse_grid
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.results import StabilityResult
from nrsref.evaluation.scoring import tabulate_metrics
from nrsref.evaluation.splits import TrainTestSplit
from nrsref.evaluation.tables import TableSource, resolve_table
from nrsref.methods import DEFAULT_METHOD, Method
from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity, scale_progress
from nrsref.rendering.frames import make_frame
from nrsref.scorer import Subset
from nrsref.table import DecisionTable

STABILITY_FORMAT = "nrsref-stability/1"
NOISE_FORMAT = "nrsref-noise/1"
# The vpnrs paper's "noise amount" of 0.004 can be a deviation, or a variance: 0.063 squared.
DEFAULT_NOISE_LEVELS = (0.0, 0.004, 0.063, 0.125, 0.25)


def stability(
    table: TableSource,
    method: str | Method = DEFAULT_METHOD,
    *,
    classifiers: Any = None,
    folds: int = DEFAULT_FOLD_COUNT,
    repeats: int = 1,
    seed: int = 0,
    groups: Any = None,
    split_copies: bool = False,
    radii: Sequence[float] | str | None = None,
    alphas: Sequence[float] | str | None = None,
    ks_levels: Sequence[float] | str | None = None,
    neighbor_counts: Sequence[int] | str | None = None,
    grids: Mapping[str, Any] | None = None,
    by: str | None = None,
    inner_folds: int | None = None,
    jobs: int | None = None,
    dask: Any = None,
    progress: ActivityCallback | None = None,
    **options: Any,
) -> StabilityResult:
    """Select on each training fold, and count how many folds select each feature.

    Parameters
    ----------
    table : DecisionTable, str or path
        The table, or a file or bundled table for `nrsref.load`.
    method : str or Method
        As for `nrsref.select`.
    folds, repeats, seed, groups, split_copies : optional
        The splits, as for `evaluate`.
    classifiers : optional
        As for `evaluate`. Only tuning uses them.
    radii, alphas, ks_levels, neighbor_counts, grids, by, inner_folds : optional
        Tuning inside each training fold, as for `evaluate`.
    jobs, dask, progress : optional
        As for `evaluate`.
    **options
        The options of `nrsref.select`.

    Returns
    -------
    StabilityResult

    Raises
    ------
    InputError
        If an argument cannot be used.
    """
    options |= extract_tuning_options(locals())
    config = CrossValidationConfig.from_options(
        classifiers=classifiers, folds=folds, repeats=repeats, seed=seed
    )
    selector = MethodSelector.from_options(
        method, options, classifiers=config.classifiers, seed=config.seed
    )
    executor = TaskExecutor(jobs, dask)
    table = resolve_table(table, groups, split_copies)

    table, splits, notes = split_table(selector.search.filter_rows(table), config)
    tasks = [partial(_select_in_fold, table, split, selector) for split in splits]
    subsets = executor.run_tasks(tasks, bind_activity(progress, "selecting on each fold"))
    return StabilityResult(tuple(subsets), table.names, (*notes, *selector.notes))


def _select_in_fold(
    table: DecisionTable,
    split: TrainTestSplit,
    selector: MethodSelector,
    on_progress: ProgressCallback,
) -> Subset:
    return selector.select_features(table.take(split.train), on_progress).features


def serialize_stability(result: StabilityResult) -> dict[str, Any]:
    """Return `result` as plain data in the format `nrsref-stability/1`."""
    return {"format": STABILITY_FORMAT, **result.to_dict(), "notes": list(result.notes)}


class NoiseSweep(dict[float, EvaluationResult]):
    """What `noise_sweep` returns: the `EvaluationResult` of each level, in ascending order."""

    @property
    def notes(self) -> tuple[str, ...]:
        """The distinct notes of all levels."""
        return tuple(dict.fromkeys(note for result in self.values() for note in result.notes))

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each level: its metrics, size and overlap."""
        return make_frame(
            {
                "noise": level,
                **tabulate_metrics(evaluation.selected.scores),
                "size": evaluation.selected.size.mean,
                "overlap": compute_overlap(self, level),
                "all_features_accuracy": evaluation.all_features.scores.accuracy().mean,
            }
            for level, evaluation in self.items()
        )

    def _repr_html_(self) -> str:
        from nrsref.evaluation.reports.notebook import render_noise_sweep

        return render_noise_sweep(self)


def noise_sweep(
    table: TableSource,
    method: str | Method = DEFAULT_METHOD,
    *,
    levels: Sequence[float] | str = DEFAULT_NOISE_LEVELS,
    classifiers: Any = None,
    folds: int = DEFAULT_FOLD_COUNT,
    repeats: int = 1,
    seed: int = 0,
    groups: Any = None,
    split_copies: bool = False,
    optimistic: bool = False,
    radii: Sequence[float] | str | None = None,
    alphas: Sequence[float] | str | None = None,
    ks_levels: Sequence[float] | str | None = None,
    neighbor_counts: Sequence[int] | str | None = None,
    grids: Mapping[str, Any] | None = None,
    by: str | None = None,
    inner_folds: int | None = None,
    jobs: int | None = None,
    dask: Any = None,
    progress: ActivityCallback | None = None,
    **options: Any,
) -> NoiseSweep:
    """Run `evaluate` at each level of Gaussian noise, on the same folds.

    Parameters
    ----------
    table : DecisionTable, str or path
        The table, or a file or bundled table for `nrsref.load`.
    method : str or Method
        As for `nrsref.select`.
    levels : sequence of float or str
        Standard deviations, as fractions of each numeric feature's range, from 0 to 100. A
        string holds comma-separated numbers and FIRST:LAST:STEP ranges.
    classifiers, folds, repeats, seed, groups, split_copies, optimistic : optional
        As for `evaluate`.
    radii, alphas, ks_levels, neighbor_counts, grids, by, inner_folds : optional
        Tuning inside each training fold, as for `evaluate`.
    jobs, dask, progress : optional
        As for `evaluate`.
    **options
        The options of `nrsref.select`.

    Returns
    -------
    NoiseSweep
        A dictionary with the `EvaluationResult` of each level, in ascending order of level.

    Raises
    ------
    InputError
        If an argument cannot be used.
    """
    options |= extract_tuning_options(locals())
    config = CrossValidationConfig.from_options(
        classifiers=classifiers, folds=folds, repeats=repeats, seed=seed
    )
    selector = MethodSelector.from_options(
        method, options, classifiers=config.classifiers, seed=config.seed
    )
    executor = TaskExecutor(jobs, dask)
    distinct_levels = {
        NOISE_DOMAIN.validate("levels", level) for level in parse_grid("levels", levels)
    }
    table = resolve_table(table, groups, split_copies)

    on_progress = bind_activity(progress, "cross-validating with noise")
    sweep = NoiseSweep()
    for index, level in enumerate(sorted(distinct_levels)):
        level_config = replace(config, noise=level)
        level_progress = _discard_activity(scale_progress(on_progress, index, len(distinct_levels)))
        sweep[level] = run_evaluation(
            table, selector, level_config, executor, optimistic, level_progress
        )
    return sweep


def _discard_activity(on_progress: ProgressCallback) -> ActivityCallback:
    return lambda activity, fraction: on_progress(fraction)


def compute_overlap(sweep: Mapping[float, EvaluationResult], level: float) -> float:
    """Return the mean Jaccard index of each fold's subsets at `level` and at the lowest level.

    Two empty subsets have the index 1.
    """
    noisy_subsets = map(set, sweep[level].selected.subsets)
    reference_subsets = map(set, sweep[min(sweep)].selected.subsets)
    jaccard_indices = [
        len(noisy & reference) / len(noisy | reference) if noisy or reference else 1
        for noisy, reference in zip(noisy_subsets, reference_subsets, strict=True)
    ]
    return sum(jaccard_indices) / len(jaccard_indices)


def serialize_noise_sweep(sweep: Mapping[float, EvaluationResult]) -> dict[str, Any]:
    """Return `sweep` as plain data in the format `nrsref-noise/1`."""
    levels = [
        {**evaluation.to_dict(), "overlap": compute_overlap(sweep, level)}
        for level, evaluation in sweep.items()
    ]
    return {"format": NOISE_FORMAT, "levels": levels}
