"""The validated, picklable form of the entry points' arguments.

Each `from_options` is the only code that validates its arguments. Everything below an entry point
receives these objects.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nrsref.domains import ChoiceDomain, IntegerDomain, RealDomain
from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.evaluation.classifiers import LabeledClassifiers, validate_classifiers
from nrsref.evaluation.grids import (
    OPTION_BY_GRID_NAME,
    ParameterGrid,
    get_default_values,
    parse_option_grid,
    sort_grid_values,
)
from nrsref.evaluation.scoring import ACCURACY_TITLES, METRIC_TITLES
from nrsref.evaluation.splits import MAX_TUNING_ROWS
from nrsref.messages import Message, format_option
from nrsref.methods import Method, find_method, is_builtin
from nrsref.parameters import PARAMETER_SPECS, Parameters, is_auto
from nrsref.selection import ENGINES
from nrsref.table import DecisionTable

DEFAULT_FOLD_COUNT = 10
DEFAULT_TUNING_FOLD_COUNT = 5
DEFAULT_CRITERION = "accuracy"
CRITERION_TITLES = {**ACCURACY_TITLES, "h": "index h", "auc": METRIC_TITLES["auc"]}
"""What tuning can maximize, by the name that `by` takes."""

GRID_KEYWORDS = (*OPTION_BY_GRID_NAME, "grids")
TUNING_KEYWORDS = (*GRID_KEYWORDS, "by", "inner_folds")
"""The keywords that request or control tuning inside each training fold."""

FOLD_COUNT_DOMAIN = IntegerDomain(2)
NOISE_DOMAIN = RealDomain(0, 100)
_REPEAT_COUNT_DOMAIN = IntegerDomain(1, 1000)
_SEED_DOMAIN = IntegerDomain(0, 2**32 - 1)
_MAX_ROWS_DOMAIN = IntegerDomain(10)
_CRITERION_DOMAIN = ChoiceDomain(tuple(CRITERION_TITLES))
# These change which rows are split or which other options apply, or are lists themselves.
_UNTUNABLE_OPTIONS = ("missing", "granulation", "search", "prefilter", "discretize", "include")


@dataclass(frozen=True)
class SearchConfig:
    """A method with its options, which can run on any rows of a table in any process.

    Attributes
    ----------
    method_reference : str or Method
        The name of a built-in method, which every worker can look up, or any other method itself.
    fixed_options : mapping
        The search options that the caller gave a value. These are never tuned.
    engine, patient
        As for `nrsref.select`.
    """

    method_reference: str | Method
    fixed_options: Mapping[str, Any]
    engine: str
    patient: bool

    @classmethod
    def from_options(
        cls, method: str | Method, *, engine: str = "fast", patient: bool = False, **options: Any
    ) -> SearchConfig:
        """Validate the arguments of `nrsref.select`. An option that is None is unset."""
        method = find_method(method)
        fixed_options = {name: value for name, value in options.items() if value is not None}
        method.make_parameters(**fixed_options)
        return cls(
            method_reference=method.name if is_builtin(method) else method,
            fixed_options=fixed_options,
            engine=ChoiceDomain(ENGINES).validate("engine", engine),
            patient=patient,
        )

    @property
    def method(self) -> Method:
        return find_method(self.method_reference)

    @property
    def effective_method(self) -> Method:
        """The method with the parts that the options `granulation` and `search` replace."""
        parameters = self.make_parameters()
        return self.method.replace_parts(parameters.granulation, parameters.search)

    def make_parameters(self, **setting: Any) -> Parameters:
        """Return the parameters of a search with the fixed options and those in `setting`."""
        return self.method.make_parameters(**{**self.fixed_options, **setting})

    def list_tunable_options(self) -> tuple[str, ...]:
        """List the options that apply to the method, have a default grid and are not fixed."""
        method = self.effective_method
        return tuple(
            option
            for option in method.get_option_names(**self.fixed_options)
            if method.get_grid(option) and option not in self.fixed_options
        )

    def filter_rows(self, table: DecisionTable) -> DecisionTable:
        """Apply `missing="drop"` to `table`. This must precede splitting."""
        return table.drop_incomplete_rows() if self.make_parameters().missing == "drop" else table


@dataclass(frozen=True)
class TuningConfig:
    """How to tune a search.

    Attributes
    ----------
    options : tuple of str
        The options to tune.
    custom_grid : ParameterGrid
        The values that the caller provided. The other `options` get the method's default grid.
    criterion : str
        A key of `CRITERION_TITLES`.
    classifiers, fold_count, seed, max_rows
        As for `tune`.
    is_coarse : bool
        Whether to try a few values of the one option, and then two more around the best.
    """

    options: tuple[str, ...]
    custom_grid: ParameterGrid
    criterion: str
    classifiers: LabeledClassifiers
    fold_count: int
    seed: int
    max_rows: int
    is_coarse: bool = False

    @classmethod
    def from_options(
        cls,
        default_grid_options: tuple[str, ...],
        custom_grid: ParameterGrid,
        *,
        by: str = DEFAULT_CRITERION,
        classifiers: Any = None,
        folds: int = DEFAULT_TUNING_FOLD_COUNT,
        seed: int = 0,
        max_rows: int = MAX_TUNING_ROWS,
        is_coarse: bool = False,
    ) -> TuningConfig:
        """Validate the keywords of `tune`, to tune `default_grid_options` and `custom_grid`."""
        alternative = Message(t"or call `select` with a number as the {format_option('radius')}")
        import_extra("sklearn", "sklearn", "Tuning", alternative)
        options = dict.fromkeys([*default_grid_options, *custom_grid])
        builtin_options = [option for option in PARAMETER_SPECS if option in options]
        return cls(
            options=tuple(dict.fromkeys(builtin_options) | options),
            custom_grid=custom_grid,
            criterion=_CRITERION_DOMAIN.validate("by", by),
            classifiers=validate_classifiers(classifiers),
            fold_count=FOLD_COUNT_DOMAIN.validate("folds", folds),
            seed=_SEED_DOMAIN.validate("seed", seed),
            max_rows=_MAX_ROWS_DOMAIN.validate("max_rows", max_rows),
            is_coarse=is_coarse,
        )

    def make_grid(self, search: SearchConfig, table: DecisionTable) -> ParameterGrid:
        """Return the values to try for every tuned option, when `search` runs on `table`."""
        parameters = search.make_parameters()
        return {
            option: self.custom_grid.get(option)
            or get_default_values(option, search.effective_method, parameters, table)
            for option in self.options
        }


@dataclass(frozen=True)
class CrossValidationConfig:
    """The conditions of an experiment, which all of its methods share."""

    classifiers: LabeledClassifiers
    fold_count: int
    repeat_count: int
    seed: int
    noise: float

    @classmethod
    def from_options(
        cls, *, folds: int, repeats: int, seed: int, classifiers: Any = None, noise: float = 0.0
    ) -> CrossValidationConfig:
        """Validate the keywords of `evaluate`."""
        return cls(
            classifiers=validate_classifiers(classifiers),
            fold_count=FOLD_COUNT_DOMAIN.validate("folds", folds),
            repeat_count=_REPEAT_COUNT_DOMAIN.validate("repeats", repeats),
            seed=_SEED_DOMAIN.validate("seed", seed),
            noise=NOISE_DOMAIN.validate("noise", noise),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the conditions, except the classifiers, under their keys in the JSON formats."""
        return {
            "folds": self.fold_count,
            "repeats": self.repeat_count,
            "seed": self.seed,
            "noise": self.noise,
        }


def extract_tuning_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `TUNING_KEYWORDS` among an entry point's `arguments`."""
    return {name: arguments[name] for name in TUNING_KEYWORDS if name in arguments}


def validate_search_and_grid(
    method: str | Method, options: Mapping[str, Any]
) -> tuple[SearchConfig, ParameterGrid]:
    """Validate `options`: the keywords of `select`, grids such as `radii`, and `grids`.

    `radius="auto"` leaves the radius unset.
    """
    search_options = {name: value for name, value in options.items() if name not in GRID_KEYWORDS}
    is_auto_radius = is_auto(options.get("radius"))
    if is_auto_radius:
        del search_options["radius"]
    search = SearchConfig.from_options(method, **search_options)
    if is_auto_radius:
        search.make_parameters(radius=0)  # Raises InputError if the method takes no radius.

    grid = {
        option: _validate_grid_values(search, option, keyword, argument)
        for option, (keyword, argument) in _collect_grid_arguments(options).items()
    }
    return search, grid


def _collect_grid_arguments(options: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """Return the keyword and the argument of each grid in `options`, by the option it varies."""
    arguments = {
        option: (grid_name, options[grid_name])
        for grid_name, option in OPTION_BY_GRID_NAME.items()
        if options.get(grid_name) is not None
    }
    grids = {} if options.get("grids") is None else options["grids"]
    if not isinstance(grids, Mapping):
        raise InputError(
            f"grids must map option names to their values, not be {grids!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="grids",
        )
    for option, argument in grids.items():
        if option in arguments:
            raise _make_grid_conflict_error(arguments[option][0], "grids")
        arguments[str(option)] = ("grids", argument)
    return arguments


def _validate_grid_values(
    search: SearchConfig, option: str, keyword: str, argument: Any
) -> tuple[Any, ...]:
    """Return the distinct values of `option` in the grid `argument`, in ascending order."""
    if option in search.fixed_options:
        raise _make_grid_conflict_error(option, keyword)
    specs = search.effective_method.parameter_specs
    tunable_names = [name for name in specs if name not in _UNTUNABLE_OPTIONS]
    if option not in tunable_names:
        raise InputError(
            f"{option!r} cannot have a grid; the options that can are {', '.join(tunable_names)}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter=keyword,
        )
    domain = specs[option].domain
    values = {
        domain.validate(option, value)
        for value in parse_option_grid(option if keyword == "grids" else keyword, argument, domain)
    }
    for value in values:
        search.make_parameters(**{option: value})
    return sort_grid_values(values)


def _make_grid_conflict_error(name: str, keyword: str) -> InputError:
    grid = Message("grids", "--grid") if keyword == "grids" else format_option(keyword)
    return InputError(
        t"give {format_option(name)} or {grid}, not both",
        kind=ErrorKind.INCOMPATIBLE_OPTIONS,
        parameter=keyword,
    )
