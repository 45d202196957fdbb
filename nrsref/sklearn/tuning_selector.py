"""`NeighborhoodSelectorCV`: a selector that tunes its options by cross-validation."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.config import (
    DEFAULT_CRITERION,
    DEFAULT_TUNING_FOLD_COUNT,
    FOLD_COUNT_DOMAIN,
    GRID_KEYWORDS,
    TuningConfig,
    validate_search_and_grid,
)
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.splits import (
    MAX_TUNING_ROWS,
    TrainTestSplit,
    get_fold_groups,
    subsample_stratified,
)
from nrsref.evaluation.tuning import run_tuning
from nrsref.evaluation.tuning_result import TuningResult
from nrsref.progress import ignore_progress
from nrsref.sklearn.selector import NeighborhoodSelector
from nrsref.table import DecisionTable


@dataclass(eq=False, repr=False, kw_only=True)
class NeighborhoodSelectorCV(NeighborhoodSelector):
    """A `NeighborhoodSelector` that first tunes its options, as `nrsref.evaluation.tune` does.

    It has the parameters and attributes of `NeighborhoodSelector`, and those below. An option
    that has a value is not tuned.

    Parameters
    ----------
    radius : float, optional
        A fixed radius. By default the radius is tuned.
    radii, alphas, ks_levels, neighbor_counts : sequence of float or str, optional
        The values to try. The default is the method's grid.
    grids : mapping, optional
        The values to try for any option or declared parameter, by name.
    by : {"accuracy", "balanced", "h", "auc"}
        The criterion to maximize.
    classifiers : str, estimator, sequence or mapping, optional
        As for `nrsref.evaluation.evaluate`.
    cv : int, splitter or iterable of splits, optional
        As for `RFECV`: a number of stratified folds is not shuffled. The default is the 5 shuffled
        folds of `tune`.
    max_rows : int
        If `cv` is None or a number, a table with more rows is tuned on a stratified sample of this
        size.
    random_state : int
        The seed of the default folds, the classifiers and the sample.
    n_jobs : int, optional
        The number of processes, as in joblib.

    Attributes
    ----------
    best_params_ : dict
        The recommended setting.
    best_score_ : float
        Its score under `by`. As the maximum of many scores, it overestimates.
    cv_results_ : dict
        Columns with one entry for each setting, for `pandas.DataFrame`.
    """

    radii: Sequence[float] | str | None = None
    alphas: Sequence[float] | str | None = None
    ks_levels: Sequence[float] | str | None = None
    neighbor_counts: Sequence[int] | str | None = None
    grids: Mapping[str, Any] | None = None
    by: str = DEFAULT_CRITERION
    classifiers: Any = None
    cv: Any = None
    max_rows: int = MAX_TUNING_ROWS
    random_state: int = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """Tune, then select on all of X with the best setting.

        Parameters
        ----------
        X, y : array-like
            As for `NeighborhoodSelector.fit`.
        groups : array-like of shape (sample_count,), optional
            Each row's subject. It is passed to the splitter in `cv`. If `cv` is None or a
            number, and in inner folds, a subject's rows stay together.
        **params
            With `enable_metadata_routing`, any metadata that the splitter requests.

        Returns
        -------
        self
        """
        split_params = self._route_split_params(groups, params)
        table = self._make_table(X, y, split_params.get("groups", groups))
        grids = {name: getattr(self, name) for name in GRID_KEYWORDS}
        options = self._get_search_options() | grids
        search, custom_grid = validate_search_and_grid(self.method, options)
        config = TuningConfig.from_options(
            search.list_tunable_options(),
            custom_grid,
            by=self.by,
            classifiers=self.classifiers,
            folds=DEFAULT_TUNING_FOLD_COUNT,
            seed=self.random_state,
            max_rows=self.max_rows,
        )
        splits = []
        if isinstance(self.cv, numbers.Integral):
            splits = _make_unshuffled_splits(
                table, FOLD_COUNT_DOMAIN.validate("cv", self.cv), config
            )
        elif self.cv is not None:
            splits = _validate_splits(check_cv(self.cv).split(X, y, **split_params), table)
        executor = TaskExecutor(self.n_jobs)
        tuning = run_tuning(
            table, search, config, ignore_progress, executor=executor, splits=splits
        )

        self.best_params_ = tuning.setting
        self.best_score_ = tuning.best.get_score(tuning.by)
        self.cv_results_ = _tabulate_trials(tuning)
        self._store_result(tuning.result)
        self.notes_ = (*table.notes, *tuning.notes)
        if isinstance(self.cv, numbers.Integral) and table.n_samples > config.max_rows:
            self.notes_ += (f"Tuned on {config.max_rows:,} of the {table.n_samples:,} rows.",)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Return the router that passes the metadata of `fit` to the splitter in `cv`."""
        router = MetadataRouter(owner=self).add_self_request(self)
        # `check_cv` would exhaust a generator of splits, which takes no metadata anyway.
        if hasattr(self.cv, "get_n_splits"):
            mapping = MethodMapping().add(caller="fit", callee="split")
            router.add(splitter=self.cv, method_mapping=mapping)
        return router

    def _route_split_params(self, groups: Any, params: dict[str, Any]) -> dict[str, Any]:
        """Return the keywords for the splitter, given the metadata of `fit`."""
        if get_config()["enable_metadata_routing"]:
            metadata = params if groups is None else {**params, "groups": groups}
            routed_params = process_routing(self, "fit", **metadata)
            is_splitter = hasattr(self.cv, "get_n_splits")
            return dict(routed_params["splitter"]["split"]) if is_splitter else {}
        if params:
            raise InputError(
                f"fit takes {', '.join(params)} only after "
                "sklearn.set_config(enable_metadata_routing=True)",
                kind=ErrorKind.UNKNOWN_NAME,
                parameter=next(iter(params)),
            )
        return {"groups": groups}


def _make_unshuffled_splits(
    table: DecisionTable, fold_count: int, config: TuningConfig
) -> list[TrainTestSplit]:
    """Return the folds of `RFECV(cv=fold_count)`, on at most `config.max_rows` rows of `table`.

    Unlike those, they keep each group together.
    """
    numbered_table = replace(table, sample_names=tuple(map(str, range(table.n_samples))))
    sample = subsample_stratified(numbered_table, config.max_rows, config.seed)
    row_indices = np.array(sample.sample_names).astype(np.intp)
    groups = get_fold_groups(sample)
    splitter = StratifiedKFold(fold_count) if groups is None else StratifiedGroupKFold(fold_count)
    try:
        pairs = list(splitter.split(row_indices, sample.labels, groups))
    except ValueError as error:
        raise _make_split_error(f"has too many folds: {error}") from error
    return _validate_splits(
        ((row_indices[train], row_indices[test]) for train, test in pairs), table
    )


def _validate_splits(pairs: Iterable[Any], table: DecisionTable) -> list[TrainTestSplit]:
    """Convert the training and test rows of `pairs`, as indices or boolean masks, to indices."""
    row_indices = np.arange(table.n_samples)
    try:
        splits = [
            TrainTestSplit(row_indices[np.asarray(train)], row_indices[np.asarray(test)])
            for train, test in pairs
        ]
    except IndexError as error:
        raise _make_split_error(f"has a split that does not fit the rows of X: {error}") from error
    if not splits:
        raise _make_split_error("has no splits; a generator serves only one fit, so pass a list")
    if not all(len(split.train) and len(split.test) for split in splits):
        raise _make_split_error("has a split without training rows or without test rows")
    return splits


def _make_split_error(predicate: str) -> InputError:
    return InputError(f"cv {predicate}", kind=ErrorKind.INVALID_VALUE, parameter="cv")


def _tabulate_trials(tuning: TuningResult) -> dict[str, Any]:
    """Return the columns of `cv_results_`."""
    trials = tuning.trials
    option_columns = {
        f"param_{option}": np.array([trial.setting[option] for trial in trials])
        for option in tuning.grid
    }
    accuracies = [trial.scores.accuracy() for trial in trials]
    return {
        "params": [dict(trial.setting) for trial in trials],
        **option_columns,
        "mean_test_score": np.array([trial.get_score(tuning.by) for trial in trials]),
        "mean_accuracy": np.array([accuracy.mean for accuracy in accuracies]),
        "std_accuracy": np.array([accuracy.std for accuracy in accuracies]),
        "mean_size": np.array([trial.mean_size for trial in trials]),
    }
