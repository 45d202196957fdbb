"""A method as a function from a training table to a subset: any tuning, then the search."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.config import (
    DEFAULT_CRITERION,
    DEFAULT_TUNING_FOLD_COUNT,
    FOLD_COUNT_DOMAIN,
    SearchConfig,
    TuningConfig,
    validate_search_and_grid,
)
from nrsref.evaluation.grids import OPTION_BY_GRID_NAME
from nrsref.evaluation.results import FoldSelection
from nrsref.evaluation.searches import run_search
from nrsref.evaluation.tuning import run_tuning
from nrsref.evaluation.tuning_result import serialize_options
from nrsref.messages import Message, format_option
from nrsref.methods import Method, find_method
from nrsref.parameters import is_auto
from nrsref.progress import ProgressCallback
from nrsref.table import DecisionTable


@dataclass(frozen=True)
class MethodSelector:
    """A search, and the tuning that precedes it if there is any."""

    search: SearchConfig
    tuning: TuningConfig | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_options(
        cls,
        method: str | Method,
        options: Mapping[str, Any],
        *,
        classifiers: Any = None,
        seed: int = 0,
    ) -> MethodSelector:
        """Validate `options`: the keywords of `select`, and `TUNING_KEYWORDS`.

        Only the options that have a grid are tuned, with `classifiers` and `seed`, and the radius
        if it is "auto" and the method cannot choose it. With no other keyword, `radius="auto"`
        therefore does the same as in `select`.
        """
        search_options = dict(options)
        criterion = search_options.pop("by", None)
        fold_count = search_options.pop("inner_folds", None)
        search, custom_grid = validate_search_and_grid(method, search_options)
        if not requests_tuning(method, options):
            control_notes = _check_unused_controls(search.method, options)
            return cls(search, notes=(*search.method.notes, *control_notes))

        if fold_count is None:
            fold_count = DEFAULT_TUNING_FOLD_COUNT
        tuning = TuningConfig.from_options(
            ("radius",) if _needs_tuned_radius(method, options) else (),
            custom_grid,
            by=DEFAULT_CRITERION if criterion is None else criterion,
            classifiers=classifiers,
            folds=FOLD_COUNT_DOMAIN.validate("inner_folds", fold_count),
            seed=seed,
            is_coarse=not custom_grid,
        )
        return cls(search, tuning, search.method.notes)

    def select_features(self, table: DecisionTable, on_progress: ProgressCallback) -> FoldSelection:
        """Tune and search on the training rows in `table`, which may have a single class."""
        if len(table.class_names) < 2:
            return FoldSelection((), {}, 0.0)
        start_time = time.perf_counter()
        setting: dict[str, Any] = {}
        if self.tuning:
            tuning_result = run_tuning(table, self.search, self.tuning, on_progress, is_brief=True)
            result = tuning_result.result
            setting = tuning_result.setting
        else:
            result = run_search(table, self.search, setting, on_progress, is_brief=True)
        if result.is_radius_automatic:
            setting = {"radius": result.parameters.radius, **setting}
        return FoldSelection(result.selected, setting, time.perf_counter() - start_time)

    def to_dict(self, *, with_engine: bool = False) -> dict[str, Any]:
        """Return the method and every option that applies. A tuned option has the value "auto"."""
        method = self.search.method
        parameters = serialize_options(method, self.search.make_parameters())
        tuning = None
        if self.tuning:
            parameters |= dict.fromkeys(self.tuning.options, "auto")
            grids = {option: list(values) for option, values in self.tuning.custom_grid.items()}
            tuning = {
                "grids": grids,
                "by": self.tuning.criterion,
                "inner_folds": self.tuning.fold_count,
            }
        description = {"method": method.name, "parameters": parameters, "tuning": tuning}
        if with_engine:
            description["engine"] = self.search.engine
        return description

    def get_cache_identity(self) -> tuple[Any, ...]:
        """Return everything about the selector on which a cached result depends."""
        return self.to_dict(with_engine=True), self.search.method_reference


def requests_tuning(method: str | Method, options: Mapping[str, Any]) -> bool:
    """Return whether `options` make `method` tune a setting by cross-validation."""
    has_grid = any(options.get(name) is not None for name in OPTION_BY_GRID_NAME)
    return has_grid or bool(options.get("grids")) or _needs_tuned_radius(method, options)


def _needs_tuned_radius(method: str | Method, options: Mapping[str, Any]) -> bool:
    return is_auto(options.get("radius")) and find_method(method).automatic_options is None


def _check_unused_controls(method: Method, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Reject `by` and `inner_folds` for an untuned `method`. With `radius="auto"`, return notes."""
    notes = []
    for name in ("by", "inner_folds"):
        if options.get(name) is None:
            continue
        option = format_option(name)
        grid = Message(t"a grid such as {format_option('radii')}")
        if not is_auto(options.get("radius")):
            if method.automatic_options is None:
                grid = Message(t"{format_option('radius', 'auto')}, or a grid")
            raise InputError(
                t"{option} applies only with {grid}",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter=name,
            )
        notes.append(
            Message(
                t"{method.name} chooses its radius without a classifier, so {option} has an "
                t"effect only with {grid}."
            )
        )
    return tuple(notes)
