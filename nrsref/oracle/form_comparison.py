"""Comparison of the set form and the numpy form of a user's measure or granulation."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.fast import DenseNeighborhoodSystem, VectorizedNeighborhoodSystem
from nrsref.methods import METHODS, Granulation, Method, find_method
from nrsref.methods.granulation_forms import CustomFastSystem
from nrsref.methods.importing import import_object
from nrsref.oracle.answers import compute_answer
from nrsref.oracle.cases import ProtocolCase, table_of
from nrsref.oracle.fuzzing import fuzz_implementation
from nrsref.parameters import PARAMETER_SPECS, Parameters
from nrsref.progress import ActivityCallback, ignore_progress
from nrsref.reference import FuzzyGranuleSystem, NeighborhoodSystem
from nrsref.scorer import Subset
from nrsref.scores import TOLERANCE
from nrsref.table import DecisionTable

DEFAULT_TABLE_COUNT = 300

# The fuzzer draws and shrinks cases of this method, so that only the comparison runs user code.
_CARRIER_METHOD = METHODS["nrs"]
_DRAWN_OPTIONS = ("radius", "metric", "scale", "missing")

type _Observations = dict[str, float]
"""What one form computes on a table, by a phrase that names each quantity."""


class FormDisagreement(NamedTuple):
    """An input on which the two forms differ.

    Attributes
    ----------
    table : DecisionTable
    options : dict
        The keywords of `nrsref.select` that differ from their defaults.
    quantity : str
        What differs, such as "the score of the subset [0]".
    set_result, numpy_result : str
        Each form's value, or the message of its error.
    """

    table: DecisionTable
    options: dict[str, Any]
    quantity: str
    set_result: str
    numpy_result: str


@dataclass
class FormComparison:
    """The result of `compare_forms`.

    Attributes
    ----------
    agreement_count : int
        The number of cases on which the forms agree.
    shared_errors : list of str
        The set form's message for each case on which both forms fail.
    disagreement : FormDisagreement or None
        The smallest disagreement that was found.
    """

    agreement_count: int
    shared_errors: list[str]
    disagreement: FormDisagreement | None = None


def compare_forms(
    plugin: str | Method | Granulation,
    other: str | Method | Granulation | None = None,
    *,
    seed: int = 0,
    table_count: int = DEFAULT_TABLE_COUNT,
    tolerance: float = TOLERANCE,
    progress: ActivityCallback | None = None,
) -> FormComparison:
    """Compare a set form with a numpy form on generated tables, and shrink a disagreement.

    Each declared parameter takes its default, its bounds and the values of its grid in turn.

    Parameters
    ----------
    plugin : str, Method or Granulation
        A measure or granulation, its `"module:name"`, or the name of a built-in method.
    other : str, Method or Granulation, optional
        The one whose numpy form is compared. The default is `plugin`.
    seed : int
        The seed of the tables.
    table_count : int
        The number of tables, over all values of the parameters.
    tolerance : float
        The relative and absolute tolerance on scores and memberships.
    progress : callable, optional
        Called with an activity's name and its completed fraction.

    Returns
    -------
    FormComparison

    Raises
    ------
    InputError
        If there are no two forms, or both fail on every table.
    """
    forms = _FormPair.from_plugins(plugin, other, tolerance)
    comparison = FormComparison(0, [])
    settings = _list_settings(forms.set_method)
    for index, setting in enumerate(settings):
        if progress:
            progress("comparing the forms", index / len(settings))
        example_count = math.ceil(table_count / len(settings))
        _fuzz_setting(forms, setting, comparison, seed + index, example_count)
        if comparison.disagreement:
            return comparison
    if not comparison.agreement_count:
        raise InputError(
            f"both forms fail on every table: {comparison.shared_errors[0]}",
            kind=ErrorKind.USER_CODE,
        )
    return comparison


def _fuzz_setting(
    forms: _FormPair,
    setting: Mapping[str, Any],
    comparison: FormComparison,
    seed: int,
    example_count: int,
) -> None:
    """Add the outcomes of `example_count` cases under `setting` to `comparison`."""
    disagreements: dict[str, FormDisagreement] = {}

    def answer_case(case: ProtocolCase) -> Any:
        outcome = forms.compare_case(case, setting)
        if isinstance(outcome, FormDisagreement):
            disagreements[repr(case)] = outcome
            return None  # The fuzzer shrinks a case without a valid answer.
        if not disagreements and outcome is None:
            comparison.agreement_count += 1
        elif not disagreements:
            comparison.shared_errors.append(str(outcome))
        return compute_answer(case)

    report = fuzz_implementation(
        answer_case, [_CARRIER_METHOD], seed=seed, example_count=example_count
    )
    if report.failures:
        comparison.disagreement = disagreements[repr(report.failures[0].vector.case)]


def _list_settings(method: Method) -> list[dict[str, Any]]:
    """List the defaults, then each other example value of each option that is not drawn."""
    names = [*method.granulation.options, *method.granulation.parameters]
    names += [*method.measure.options, *method.measure.parameters]
    specs = method.parameter_specs
    variations = [
        {name: value}
        for name in names
        if name not in _DRAWN_OPTIONS
        for value in specs[name].examples
        if value != specs[name].default
    ]
    return [{}, *variations]


@dataclass(frozen=True)
class _FormPair:
    """The reference form of `set_method` and the fast form of `numpy_method`."""

    set_method: Method
    numpy_method: Method
    compares_granules: bool
    tolerance: float

    @classmethod
    def from_plugins(cls, plugin: object, other: object, tolerance: float) -> _FormPair:
        first = _find_plugin(plugin)
        second = first if other is None else _find_plugin(other)
        if other is None and not _has_two_forms(first):
            raise InputError(
                f"{first.name} has only one form; give its decorator a numpy form with fast=, or "
                "name a second one to compare it with",
                kind=ErrorKind.INVALID_VALUE,
                parameter="plugin",
            )
        if isinstance(first, Granulation) and isinstance(second, Granulation):
            methods = (replace(_CARRIER_METHOD, granulation=part) for part in (first, second))
            return cls(next(methods), next(methods), True, tolerance)
        if isinstance(first, Method) and isinstance(second, Method) and second.measure.fast:
            return cls(first, second, False, tolerance)
        raise InputError(
            f"{first.name} and {second.name} must be two granulations, or two measures of which "
            "the second has a numpy form",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="other",
        )

    def compare_case(
        self, case: ProtocolCase, setting: Mapping[str, Any]
    ) -> FormDisagreement | InputError | None:
        """Return the first disagreement on `case`, the error if both forms fail, or None."""
        table = table_of(case)
        drawn = _CARRIER_METHOD.make_parameters(**case["parameters"])
        options = {name: drawn.get_value(name) for name in _DRAWN_OPTIONS} | dict(setting)
        limit = min(m.granulation.radius_limit for m in (self.set_method, self.numpy_method))
        options["radius"] = min(options["radius"], math.nextafter(limit, 0))
        set_results = _try_form(lambda: self._observe_set_form(table, options))
        numpy_results = _try_form(lambda: self._observe_numpy_form(table, options))

        changed_options = {
            name: value
            for name, value in _filter_options(self.set_method, options).items()
            if name not in PARAMETER_SPECS or value != PARAMETER_SPECS[name].default
        }
        if isinstance(set_results, InputError) and isinstance(numpy_results, InputError):
            return set_results
        if isinstance(set_results, InputError) or isinstance(numpy_results, InputError):
            set_text, numpy_text = (
                str(results) if isinstance(results, InputError) else "no error"
                for results in (set_results, numpy_results)
            )
            return FormDisagreement(
                table, changed_options, "whether they fail", set_text, numpy_text
            )
        for quantity in set_results | numpy_results:
            # A membership of 0 is not listed. No tolerance applies, as it changes the support.
            values = [results.get(quantity) for results in (set_results, numpy_results)]
            if not self._are_close(*values):
                set_text, numpy_text = (repr(value or 0.0).removesuffix(".0") for value in values)
                return FormDisagreement(table, changed_options, quantity, set_text, numpy_text)
        return None

    def _are_close(self, first: float | None, second: float | None) -> bool:
        if first is None or second is None:
            return False
        return math.isclose(first, second, rel_tol=self.tolerance, abs_tol=self.tolerance)

    def _observe_set_form(self, table: DecisionTable, options: Mapping[str, Any]) -> _Observations:
        method = self.set_method
        system = method.granulation.make_reference_system(table, _make_parameters(method, options))
        if not self.compares_granules:
            return _observe_scores(method, method.measure.reference(system), system.features)
        return _observe_granules(system, lambda rows, subset: _read_granules(system, rows, subset))

    def _observe_numpy_form(
        self, table: DecisionTable, options: Mapping[str, Any]
    ) -> _Observations:
        method = self.numpy_method
        system = method.granulation.fast(table, _make_parameters(method, options))
        if not self.compares_granules:
            assert method.measure.fast is not None
            return _observe_scores(method, method.measure.fast(system), system.features)
        return _observe_granules(system, lambda rows, subset: _read_block(system, rows, subset))


def _find_plugin(plugin: Any) -> Method | Granulation:
    if isinstance(plugin, str) and ":" in plugin:
        imported = import_object(plugin, "plugin")
        if isinstance(imported, Granulation):
            return imported
        if not isinstance(imported, Method):
            raise InputError(
                f"{plugin} must be decorated with @nrsref.measure or @nrsref.granulation",
                kind=ErrorKind.INVALID_VALUE,
                parameter="plugin",
            )
    return plugin if isinstance(plugin, Granulation) else find_method(plugin)


def _has_two_forms(plugin: Method | Granulation) -> bool:
    if isinstance(plugin, Method):
        fast: object = plugin.measure.fast
        return fast is not None and fast is not plugin.measure.reference
    return not issubclass(plugin.fast, CustomFastSystem) or bool(plugin.fast.forms.numpy_form)


def _filter_options(method: Method, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in method.get_option_names() if name in options}


def _make_parameters(method: Method, options: Mapping[str, Any]) -> Parameters:
    return method.make_parameters(**_filter_options(method, options))


def _try_form(observe_form: Callable[[], _Observations]) -> _Observations | InputError:
    # The tables have numbers at the limits of float64, so overflow warnings are expected.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        try:
            return observe_form()
        except InputError as error:
            return error
        except Exception as error:  # The parts of a `Method` are called without a wrapper.
            return InputError(repr(error), kind=ErrorKind.USER_CODE)


def _iter_rounds(features: Subset) -> Iterator[tuple[Subset, Subset]]:
    """Yield the subset and the candidates of each round of a search that adds `features`."""
    for count in range(len(features)):
        yield features[:count], features[count:]


def _observe_scores(method: Method, scorer: Any, features: Subset) -> _Observations:
    observations = {}
    if method.measure.empty_score == "formula":
        observations["the score of the subset []"] = float(scorer.score_subset((), ignore_progress))
    for subset, candidates in _iter_rounds(features):
        scores, _ = scorer.score_candidates(subset, np.array(candidates), ignore_progress)
        for candidate, score in zip(candidates, scores, strict=True):
            observations[f"the score of the subset {[*subset, candidate]}"] = float(score)
    return observations


def _observe_granules(
    system: NeighborhoodSystem | VectorizedNeighborhoodSystem,
    read_granules: Callable[[list[int], Subset], list[Mapping[int, Any]]],
) -> _Observations:
    samples = list(range(system.table.n_samples))
    observations = {}
    for prefix, candidates in _iter_rounds(system.features):
        for candidate in candidates:
            subset = (*prefix, candidate)
            # A tall table is computed in blocks, so a numpy form must respect `rows`.
            for rows, suffix in ((samples, ""), (samples[-1:], f", with rows={samples[-1:]}")):
                for x, granule in zip(rows, read_granules(rows, subset), strict=True):
                    location = f"in the granule of sample {x} for the subset {list(subset)}{suffix}"
                    for y, degree in granule.items():
                        observations[f"the membership of sample {y} {location}"] = float(degree)
    return observations


def _read_granules(
    system: NeighborhoodSystem, rows: list[int], subset: Subset
) -> list[Mapping[int, Any]]:
    if isinstance(system, FuzzyGranuleSystem):
        return [system.fuzzy_granule(x, subset) for x in rows]
    return [dict.fromkeys(sorted(system.granule(x, subset)), 1) for x in rows]


def _read_block(
    system: VectorizedNeighborhoodSystem, rows: list[int], subset: Subset
) -> list[Mapping[int, Any]]:
    if isinstance(system, DenseNeighborhoodSystem):
        block = system.compute_memberships(np.array(rows), subset)
    else:
        block = system.compute_adjacency(np.array(rows), np.arange(system.table.n_samples), subset)
    return [{y: degree for y, degree in enumerate(row) if degree} for row in block.tolist()]
