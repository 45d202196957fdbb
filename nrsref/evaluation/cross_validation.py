"""The held-out accuracy of a selection procedure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from nrsref.evaluation.config import (
    DEFAULT_FOLD_COUNT,
    CrossValidationConfig,
    extract_tuning_options,
)
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.noise import add_noise
from nrsref.evaluation.results import (
    CrossValidationResult,
    FoldResult,
    FoldSelection,
    StabilityResult,
    combine_folds,
)
from nrsref.evaluation.scoring import score_subsets, tabulate_metrics
from nrsref.evaluation.splits import (
    TrainTestSplit,
    describe_groups,
    describe_splits,
    make_splits,
    store_fold_groups,
)
from nrsref.evaluation.tables import TableSource, resolve_table
from nrsref.methods import DEFAULT_METHOD, Method
from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity, scale_progress
from nrsref.rendering.frames import make_frame
from nrsref.table import DecisionTable

EVALUATION_FORMAT = "nrsref-evaluation/1"


@dataclass(frozen=True, repr=False, kw_only=True)
class EvaluationResult:
    """What `evaluate` returns.

    Attributes
    ----------
    table : DecisionTable
        The table that was split, after `missing="drop"` and any noise.
    selector : MethodSelector
        The method, its options and its tuning.
    config : CrossValidationConfig
        The classifiers, folds, repeats, seed and noise.
    selected : CrossValidationResult
        The results with the features that each training fold selected.
    all_features : CrossValidationResult
        The results with every feature.
    majority : CrossValidationResult
        The results of predicting each training fold's majority class.
    optimistic : CrossValidationResult or None
        If requested, the results with the features that were selected on all rows.
    notes : tuple of str
        Sentences for the user.
    """

    table: DecisionTable
    selector: MethodSelector
    config: CrossValidationConfig
    selected: CrossValidationResult
    all_features: CrossValidationResult
    majority: CrossValidationResult
    optimistic: CrossValidationResult | None
    notes: tuple[str, ...]

    @property
    def method(self) -> Method:
        """The method that was evaluated."""
        return self.selector.search.method

    @property
    def accuracy(self) -> float:
        """The held-out accuracy, from 0 to 1, as a mean over the folds and the classifiers."""
        return self.selected.scores.accuracy().mean

    @property
    def balanced_accuracy(self) -> float:
        """The held-out balanced accuracy, from 0 to 1, as a mean over the classifiers."""
        return self.selected.scores.balanced_accuracy().mean

    @property
    def stability(self) -> StabilityResult:
        """The agreement between the folds' subsets."""
        return StabilityResult(self.selected.subsets, self.table.names)

    def to_dict(self) -> dict[str, Any]:
        """Return plain data in the format `nrsref-evaluation/1`."""
        optimistic = None
        if self.optimistic:
            optimistic = {**self.optimistic.to_dict(), "selected": list(self.optimistic.subsets[0])}
        return {
            "format": EVALUATION_FORMAT,
            **self.selector.to_dict(),
            "samples": self.table.n_samples,
            "features": self.table.n_features,
            **self.config.to_dict(),
            # Small classes can reduce the requested number of folds.
            "folds": len(self.selected.selections) // self.config.repeat_count,
            **self.selected.to_dict(),
            "settings": self.selected.settings,
            "stability": self.stability.to_dict(),
            "all_features": self.all_features.to_dict(),
            "majority": self.majority.to_dict(),
            "optimistic": optimistic,
            "notes": list(self.notes),
        }

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each kind of subset and each classifier.

        The column `features` is "selected", "all", "none" (the majority class) or "optimistic".
        The others hold each metric and the subset size, with their deviations between folds.
        """
        results = {
            "selected": self.selected,
            "all": self.all_features,
            "none": self.majority,
            "optimistic": self.optimistic,
        }
        return make_frame(
            {
                "features": label,
                "classifier": classifier,
                **tabulate_metrics(result.scores, classifier),
                "size": result.size.mean,
                "size_std": result.size.std,
            }
            for label, result in results.items()
            if result
            for classifier in result.scores.classifiers
        )

    def _repr_html_(self) -> str:
        from nrsref.evaluation.reports.notebook import render_evaluation

        return render_evaluation(self)

    def __repr__(self) -> str:
        return (
            f"<Evaluation of {self.method.name}: accuracy {self.accuracy:.3f} "
            f"with {self.selected.size.mean:.1f} features>"
        )


def evaluate(
    table: TableSource,
    method: str | Method = DEFAULT_METHOD,
    *,
    classifiers: Any = None,
    folds: int = DEFAULT_FOLD_COUNT,
    repeats: int = 1,
    seed: int = 0,
    groups: Any = None,
    split_copies: bool = False,
    noise: float = 0.0,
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
) -> EvaluationResult:
    """Cross-validate a method. Each training fold scales, filters, tunes and selects on its own.

    Parameters
    ----------
    table : DecisionTable, str or path
        The table, or a file or bundled table for `nrsref.load`.
    method : str or Method
        As for `nrsref.select`.
    classifiers : str, estimator, sequence or mapping, optional
        Names (`knn`, `svm`, `svm-poly`, `tree`, `bayes`, `mlp`, `boosting`, `nec`) or scikit-learn
        classifiers, or a mapping from labels to them. The default is `"knn,svm,tree"`.
    folds : int
        The number of stratified folds, 2 or more.
    repeats : int
        How many times the rows are shuffled and split, from 1 to 1,000.
    seed : int
        The seed of the folds, the classifiers and the noise.
    groups : str or array-like, optional
        A column, which is then no feature, or a label for each row. The rows of one group stay in
        one fold, in inner folds too. The default is the table's own `groups`.
    split_copies : bool
        Let the folds separate rows that were entered twice.
    noise : float
        The standard deviation of Gaussian noise, as a fraction of each numeric feature's range.
    optimistic : bool
        Also score the features that are selected on all rows, the held-out ones included.
    radii, alphas, ks_levels, neighbor_counts, grids : optional
        Grids over which each training fold tunes, as for `tune`.
    by : {"accuracy", "balanced", "h", "auc"}, optional
        The criterion of that tuning. The default is `"accuracy"`.
    inner_folds : int, optional
        The number of folds of that tuning. The default is 5.
    jobs : int, optional
        The number of processes, or -1 for one on each core. The default is 1, unless joblib is
        configured otherwise.
    dask : str or distributed.Client, optional
        Run on the Dask cluster that has this scheduler address or client.
    progress : callable, optional
        Called with an activity's name and its completed fraction. It may raise `Cancelled`.
    **options
        The options of `nrsref.select`. With `radius="auto"`, each training fold chooses the
        radius as `select` does; any tuning uses `classifiers` and `seed`.

    Returns
    -------
    EvaluationResult

    Raises
    ------
    InputError
        If an argument cannot be used.

    Examples
    --------
    >>> round(evaluate("wine", "hangi", classifiers="svm").accuracy, 3)
    0.966
    """
    options |= extract_tuning_options(locals())
    config = CrossValidationConfig.from_options(
        classifiers=classifiers, folds=folds, repeats=repeats, seed=seed, noise=noise
    )
    selector = MethodSelector.from_options(
        method, options, classifiers=config.classifiers, seed=config.seed
    )
    table = resolve_table(table, groups, split_copies)
    return run_evaluation(table, selector, config, TaskExecutor(jobs, dask), optimistic, progress)


def run_evaluation(
    table: DecisionTable,
    selector: MethodSelector,
    config: CrossValidationConfig,
    executor: TaskExecutor,
    optimistic: bool,
    progress: ActivityCallback | None,
) -> EvaluationResult:
    """Cross-validate `selector` on `table`, along with all features and with none."""
    original_row_count = table.n_samples
    table, splits, notes = split_table(selector.search.filter_rows(table), config)
    if dropped_row_count := original_row_count - table.n_samples:
        notes += (f"Dropped the {dropped_row_count} rows that have a missing cell.",)

    fixed_selections = [select_all_features(table), FoldSelection((), {}, 0.0)]
    if optimistic:
        on_progress = bind_activity(progress, "selecting on all rows")
        fixed_selections.append(selector.select_features(table, on_progress))

    tasks = [
        partial(_evaluate_fold, table, split, selector, fixed_selections, config)
        for split in splits
    ]
    results_by_fold = executor.run_tasks(tasks, bind_activity(progress, "cross-validating"))
    results = [combine_folds(fold_results) for fold_results in zip(*results_by_fold, strict=True)]
    selected, all_features, majority = results[:3]

    if empty_count := selected.subsets.count(()):
        notes += (
            f"Nothing was selected in {empty_count} of {len(splits)} folds, which predict the "
            "majority class; `select` says why.",
        )
    return EvaluationResult(
        table=table,
        selector=selector,
        config=config,
        selected=selected,
        all_features=all_features,
        majority=majority,
        optimistic=results[3] if optimistic else None,
        notes=(*notes, *selector.notes),
    )


class PartitionedTable(NamedTuple):
    """A table with its noise added, the splits of every repeat, and notes on both."""

    table: DecisionTable
    splits: list[TrainTestSplit]
    notes: tuple[str, ...]


def split_table(table: DecisionTable, config: CrossValidationConfig) -> PartitionedTable:
    """Split `table` into folds and add noise, as `config` specifies."""
    splits = make_splits(table, config.fold_count, config.seed, config.repeat_count)
    notes = describe_groups(table)
    notes += describe_splits(table, config.fold_count, len(splits) // config.repeat_count)
    if config.noise and table.is_nominal.all():
        notes.append("The noise changes nothing, as every feature is nominal.")
    noisy_table = add_noise(store_fold_groups(table), config.noise, config.seed)
    return PartitionedTable(noisy_table, splits, tuple(notes))


def select_all_features(table: DecisionTable) -> FoldSelection:
    """Return the selection that keeps every feature of `table`."""
    return FoldSelection(tuple(range(table.n_features)), {}, 0.0)


def score_selections(
    table: DecisionTable,
    split: TrainTestSplit,
    selections: Sequence[FoldSelection],
    config: CrossValidationConfig,
    on_progress: ProgressCallback,
) -> list[FoldResult]:
    """Fit each classifier on `split.train` and test it on `split.test`, for all `selections`."""
    subsets = [selection.features for selection in selections]
    counts = score_subsets(
        table, split, subsets, config.classifiers, config.seed, on_progress, with_auc=True
    )
    return list(map(FoldResult, selections, counts, strict=True))


def _evaluate_fold(
    table: DecisionTable,
    split: TrainTestSplit,
    selector: MethodSelector,
    fixed_selections: Sequence[FoldSelection],
    config: CrossValidationConfig,
    on_progress: ProgressCallback,
) -> list[FoldResult]:
    """Return the result of `selector` on `split`, followed by those of `fixed_selections`."""
    selection = selector.select_features(table.take(split.train), scale_progress(on_progress, 0, 2))
    selections = [selection, *fixed_selections]
    return score_selections(table, split, selections, config, scale_progress(on_progress, 1, 2))
