"""The comparison of methods and baselines over several tables, on shared folds."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import PurePath
from typing import Any

from nrsref.domains import BooleanDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.cache import ResultCache, compute_data_digest
from nrsref.evaluation.comparison_cells import CellRunner, has_user_classifier, runs_user_code
from nrsref.evaluation.comparison_data import validate_report_options
from nrsref.evaluation.comparison_plan import ComparisonDesign, TablePlan
from nrsref.evaluation.comparison_result import ComparisonResult, TableResults
from nrsref.evaluation.config import (
    DEFAULT_FOLD_COUNT,
    CrossValidationConfig,
    extract_tuning_options,
)
from nrsref.evaluation.cross_validation import PartitionedTable, split_table
from nrsref.evaluation.executor import TaskExecutor
from nrsref.evaluation.grids import parse_grid
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.scoring import ACCURACY_TITLES
from nrsref.evaluation.specs import (
    DEFAULT_BASELINES,
    DEFAULT_METHODS,
    build_baselines,
    build_selectors,
)
from nrsref.evaluation.tables import TableSource, resolve_table
from nrsref.files import StrPath
from nrsref.parameters import PARAMETER_SPECS
from nrsref.progress import ActivityCallback, bind_activity
from nrsref.statistics.significance import DEFAULT_LEVEL
from nrsref.table import DecisionTable

_RECORDED_PACKAGES = ("nrsref", "numpy", "scipy", "scikit-learn")


def compare(
    tables: TableSource | Sequence[TableSource] | Mapping[str, TableSource],
    methods: Any = DEFAULT_METHODS,
    *,
    baselines: Any = None,
    classifiers: Any = None,
    folds: int = DEFAULT_FOLD_COUNT,
    repeats: int = 1,
    seed: int = 0,
    groups: Any = None,
    split_copies: bool = False,
    noise: float = 0.0,
    optimistic: bool = False,
    details: bool = False,
    curve_radii: Sequence[float] | str | None = None,
    metrics: Sequence[str] | str | None = None,
    control: str | None = None,
    rank_by: str = "accuracy",
    level: float = DEFAULT_LEVEL,
    cache: StrPath | None = None,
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
) -> ComparisonResult:
    """Cross-validate methods and baselines on each table, and test the differences in rank.

    Parameters
    ----------
    tables : DecisionTable, str, path, sequence or mapping
        The tables, or anything that `nrsref.load` reads, or a mapping from names to them. By
        default a table is named after its file.
    methods : str, Method, estimator, sequence or mapping
        Methods or scikit-learn selectors, or a mapping from labels to them. A method's name can
        carry options for that method alone, as in `"hangi+ties=relevance"`. So can a value of the
        mapping, as in `{"RS": {"method": "nrs", "radius": 0}}`.
    baselines : str, Method, estimator, sequence or mapping, optional
        `all`, `anova`, `chi2`, `mutual-info`, `relieff`, `rfe`, `forest`, `sfs`, ranking methods,
        or estimators that have `ranking_`, `feature_importances_` or `scores_` once fitted; or
        `"none"`. In each fold, a ranking keeps as many features as a method did. The default is
        `"all,anova,mutual-info,mrmr"`.
    classifiers, folds, repeats, seed, groups, split_copies, noise : optional
        As for `evaluate`. `groups` applies to every table.
    optimistic : bool
        Also run the papers' protocol: select on all rows, cross-validate the classifiers, and keep
        the best setting of a grid. That is no estimate of accuracy on new data.
    details : bool
        Also compute what a full report needs: each method's subset on all rows, its scores at each
        setting of its grid, and each ranking's scores at up to 30 features.
    curve_radii : sequence of float or str, optional
        The radii at which `details` scores a method that has neither a grid nor a fixed radius, or
        `"none"`. The default is up to 8 radii of the method's own grid, and none for a ranking.
    metrics : str or sequence of str, optional
        Those of `accuracy`, `balanced`, `f1` and `auc` that a report tabulates. The default is all.
    control : str, optional
        The label against which a report counts wins and tests. The default is the first method.
    rank_by : {"accuracy", "balanced", "f1", "auc"}
        The metric that is ranked and plotted.
    level : float
        The significance level of the rank tests, between 0 and 1.
    cache : path, optional
        A directory in which the result of each selector on each fold is stored and looked up.
        By default nothing is stored. No result of a user's own code or estimator ever is.
    radii, alphas, ks_levels, neighbor_counts, grids, by, inner_folds : optional
        Tuning inside each training fold, as for `evaluate`.
    jobs, dask, progress : optional
        As for `evaluate`.
    **options
        The options of `nrsref.select`. Each goes to the methods that take it, and to no baseline.

    Returns
    -------
    ComparisonResult

    Raises
    ------
    InputError
        If an argument cannot be used, none of the methods takes one of the options, or every method
        fails on every table. Any other failure is in the result's `failure_notes`.
    """
    shared_options = extract_tuning_options(locals()) | options
    config = CrossValidationConfig.from_options(
        classifiers=classifiers, folds=folds, repeats=repeats, seed=seed, noise=noise
    )
    executor = TaskExecutor(jobs, dask)
    details = BooleanDomain().validate("details", details)
    protocols = [False, True] if BooleanDomain().validate("optimistic", optimistic) else [False]
    design = _make_design(methods, baselines, shared_options, config, details, curve_radii)
    report_options = validate_report_options(
        list(design.selectors), rank_by, level, metrics, control
    )
    source_tables = _index_tables(tables, groups, split_copies)
    partitioned_tables = {
        name: split_table(_filter_rows(table, options.get("missing")), config)
        for name, table in source_tables.items()
    }

    needs_all_metrics = details or metrics is not None or rank_by not in ACCURACY_TITLES
    result_cache = None if cache is None else ResultCache(cache, needs_all_metrics)
    runner = CellRunner(partitioned_tables, config, executor, result_cache)
    results = _run_plans(partitioned_tables, design, protocols, runner, progress)
    return ComparisonResult(
        tables={
            name: results[name]._replace(source_digest=compute_data_digest(table))
            for name, table in source_tables.items()
        },
        labels=tuple(design.selectors),
        method_labels=tuple(design.methods),
        ranking_baseline_labels=tuple(design.rankings),
        method_options={
            label: selector.to_dict(with_engine=True)
            for label, selector in design.methods.items()
            if isinstance(selector, MethodSelector)
        },
        config=config,
        details=details,
        versions=get_recorded_versions(),
        general_notes=_list_general_notes(design, config, has_cache=cache is not None),
        reused_cell_count=runner.reused_cell_count,
        computed_cell_count=runner.computed_cell_count,
        **report_options,
    )


def get_recorded_versions() -> dict[str, str]:
    """Return the versions of Python and of the packages on which the results depend."""
    return {"python": platform.python_version()} | {
        name: version(name) for name in _RECORDED_PACKAGES
    }


def _make_design(
    methods: Any,
    baselines: Any,
    shared_options: Mapping[str, Any],
    config: CrossValidationConfig,
    details: bool,
    curve_radii: Any,
) -> ComparisonDesign:
    method_selectors = build_selectors(methods, shared_options, config)
    if baselines is None:
        baselines = [name for name in DEFAULT_BASELINES if name not in method_selectors]
    baseline_selectors = build_baselines(baselines, config.seed)
    if duplicate_labels := method_selectors.keys() & baseline_selectors.keys():
        raise InputError(
            f"{min(duplicate_labels)} is both a method and a baseline; name it once",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="baselines",
        )
    if isinstance(curve_radii, str) and curve_radii.lower() == "none":
        curve_radii = ()
    elif curve_radii is not None:
        domain = PARAMETER_SPECS["radius"].domain
        radii = parse_grid("curve_radii", curve_radii)
        curve_radii = sorted({domain.validate("curve_radii", radius) for radius in radii})
    return ComparisonDesign(method_selectors, baseline_selectors, details, curve_radii, config.seed)


def _run_plans(
    tables: Mapping[str, PartitionedTable],
    design: ComparisonDesign,
    protocols: Sequence[bool],
    runner: CellRunner,
    progress: ActivityCallback | None,
) -> dict[str, TableResults]:
    """Run every table under `protocols`, the values of `is_optimistic`."""
    plans = {
        (name, is_optimistic): TablePlan(name, table, design, runner.outcomes, is_optimistic)
        for name, table in tables.items()
        for is_optimistic in protocols
    }
    cells = [cell for plan in plans.values() for cell in plan.plan_methods()]
    runner.run_cells(cells, bind_activity(progress, "methods"))
    cells = [cell for plan in plans.values() for cell in plan.plan_rankings()]
    runner.run_cells(cells, bind_activity(progress, "baselines"))

    results = {key: plan.collect_results() for key, plan in plans.items()}
    if not any(results[name, False].at_equal_sizes for name in tables):
        raise next(error for plan in plans.values() for error in plan.errors.values())
    return {
        name: results[name, False]._replace(optimistic=results.get((name, True))) for name in tables
    }


def _list_general_notes(
    design: ComparisonDesign, config: CrossValidationConfig, has_cache: bool
) -> tuple[str, ...]:
    selectors = design.selectors
    notes = [note for selector in selectors.values() for note in getattr(selector, "notes", ())]
    if design.rankings:
        first_method = next(iter(design.methods))
        notes.append(f"In each fold, a ranking baseline keeps as many features as {first_method}.")
    uncached_labels = [
        label
        for label, selector in selectors.items()
        if has_user_classifier(config) or runs_user_code(selector)
    ]
    if has_cache and uncached_labels:
        notes.append(
            f"Not cached, as a change to your own code cannot be detected: "
            f"{', '.join(uncached_labels)}."
        )
    return tuple(dict.fromkeys(notes))


def _filter_rows(table: DecisionTable, missing: str | None) -> DecisionTable:
    """Apply the shared option `missing` to `table`, so that all selectors share its folds."""
    if missing is None or PARAMETER_SPECS["missing"].domain.validate("missing", missing) != "drop":
        return table
    return table.drop_incomplete_rows()


def _index_tables(tables: Any, groups: Any, split_copies: bool) -> dict[str, DecisionTable]:
    """Validate and load the argument `tables`, and return the tables by name."""
    if not isinstance(tables, Iterable) or isinstance(tables, str):
        tables = [tables]
    sources = list(tables.values() if isinstance(tables, Mapping) else tables)
    if not sources or not all(isinstance(item, DecisionTable | str | PathLike) for item in sources):
        raise InputError(
            "compare takes one or more tables, as `nrsref.load` returns them, or their paths",
            kind=ErrorKind.INVALID_VALUE,
            parameter="tables",
        )
    values = [resolve_table(source, groups, split_copies) for source in sources]
    names = map(str, tables)
    if not isinstance(tables, Mapping):
        names = map(str, derive_table_names([table.source for table in values]))
    return dict(zip(names, values, strict=True))


def derive_table_names(sources: list[str]) -> list[str]:
    """Name tables after the stems of their `sources`, or after the paths if two stems are equal."""
    stems = [PurePath(source).stem or source for source in sources]
    if len(set(stems)) == len(stems):
        return stems
    for source in sources:
        if sources.count(source) > 1:
            raise InputError(
                f"{source} is given twice; from Python, pass a mapping from names to tables",
                kind=ErrorKind.INVALID_VALUE,
                parameter="tables",
            )
    return sources
