"""Parsing of the `methods` and `baselines` of a comparison, such as "hangi+ties=relevance"."""

from collections.abc import Mapping
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import format_label, index_by_label
from nrsref.evaluation.baselines import (
    AllFeaturesSelector,
    ComparedSelector,
    RankingBaseline,
    SklearnSelectorAdapter,
)
from nrsref.evaluation.config import TUNING_KEYWORDS, CrossValidationConfig, SearchConfig
from nrsref.evaluation.dependencies import import_skrebate
from nrsref.evaluation.grids import OPTION_BY_GRID_NAME
from nrsref.evaluation.method_selector import MethodSelector, requests_tuning
from nrsref.evaluation.rankers import RANKERS
from nrsref.messages import format_option
from nrsref.methods import DEFAULT_METHOD, METHODS, Method, find_method
from nrsref.parameters import is_auto

ALL_FEATURES = "all"
NO_BASELINE = "none"
DEFAULT_METHODS = (DEFAULT_METHOD, "hangi", "hancgi", "nrs")
DEFAULT_BASELINES = (ALL_FEATURES, "anova", "mutual-info", "mrmr")

_LITERALS = {"true": True, "false": False, "none": None}
# These options cannot change a result, so it is no error if no method uses them.
_ENGINE_OPTIONS = {"engine", "patient"}


def split_method_spec(spec: Any) -> tuple[Any, dict[str, Any]]:
    """Return the method in `spec` and its options, without importing or validating anything.

    The options follow a name after plus signs, or are the other keys of a mapping with "method".

    >>> split_method_spec("hangi+ties=relevance+max-features=5+prune")
    ('hangi', {'ties': 'relevance', 'max_features': 5, 'prune': True})
    """
    if isinstance(spec, Mapping):
        own_options = dict(spec)
        method, options = split_method_spec(own_options.pop("method", None))
        return method, options | own_options
    if not isinstance(spec, str):
        return spec, {}
    method_name, *assignments = spec.split("+")
    options = {}
    for assignment in assignments:
        name, equals_sign, text = (part.strip() for part in assignment.partition("="))
        options[name.replace("-", "_")] = _parse_value(text) if equals_sign else True
    return method_name.strip(), options


def parse_method_spec(spec: Any) -> tuple[Method, dict[str, Any]]:
    """Return the method in `spec`, and its options."""
    method, options = split_method_spec(spec)
    return find_method(method), options


def _parse_value(text: str) -> Any:
    """Convert integers and literals. The option's domain validates any other `text`."""
    return int(text) if text.isdecimal() else _LITERALS.get(text.lower(), text)


def build_selectors(
    specs: Any, shared_options: Mapping[str, Any], config: CrossValidationConfig
) -> dict[str, ComparedSelector]:
    """Return a selector for each method in `specs`, by label.

    Each method receives those of `shared_options` that it takes. It is an error if no method
    takes one of them.
    """
    shared_options = {name: value for name, value in shared_options.items() if value is not None}
    unused_names = {name for name, value in shared_options.items() if value is not False}
    unused_names -= {*_ENGINE_OPTIONS, "grids"}
    unused_grids = set(_get_grids(shared_options))
    specs_by_label = index_by_label(specs, "methods")

    selectors: dict[str, ComparedSelector] = {}
    entries = {}
    for label, spec in specs_by_label.items():
        if hasattr(spec, "get_support"):
            selectors[label] = SklearnSelectorAdapter(spec, config.seed)
            continue
        if isinstance(spec, str) and spec.lower() in (ALL_FEATURES, *RANKERS):
            raise InputError(
                t"{spec} is a baseline: give it with {format_option('baselines')}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="methods",
            )
        method, spec_options = parse_method_spec(spec)
        options = _merge_options(method, shared_options, spec_options)
        entries[label] = method, options, spec_options

    is_any_tuned = any(requests_tuning(method, options) for method, options, _ in entries.values())
    for label, (method, options, spec_options) in entries.items():
        # If the shared `by` and `inner_folds` can be meant for other methods, an untuned method
        # ignores them. Otherwise it receives them, and rejects them.
        if is_any_tuned and not requests_tuning(method, options):
            for name in {"by", "inner_folds"} - spec_options.keys():
                options.pop(name, None)
        unused_names -= options.keys()
        unused_grids -= options.get("grids", {}).keys()
        selectors[label] = MethodSelector.from_options(
            method, options, classifiers=config.classifiers, seed=config.seed
        )

    if not selectors:
        raise InputError(
            "name at least one method", kind=ErrorKind.INVALID_VALUE, parameter="methods"
        )
    if unused_names or unused_grids:
        name = min(unused_names | unused_grids)
        raise InputError(
            t"none of the methods takes the option {format_option(name)}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=name,
        )
    return {label: selectors[label] for label in specs_by_label}


def _merge_options(
    method: Method, shared_options: Mapping[str, Any], spec_options: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `spec_options` with those of `shared_options` that apply to `method`.

    A value in `spec_options` overrides both the shared value and the shared grid of its option.
    """
    options = {**shared_options, **spec_options}
    plain_options = {name: value for name, value in options.items() if name not in TUNING_KEYWORDS}
    inherited_names = set(method.get_option_names(**plain_options))
    inherited_names -= {name for name, value in spec_options.items() if not is_auto(value)}
    own_grids = _get_grids(spec_options)
    inherited_names -= {*own_grids, *(OPTION_BY_GRID_NAME.get(name) for name in spec_options)}
    inherited_names |= {*_ENGINE_OPTIONS, "by", "inner_folds"}

    merged_options = {
        name: value
        for name, value in shared_options.items()
        if OPTION_BY_GRID_NAME.get(name, name) in inherited_names
    } | dict(spec_options)
    shared_grids = _get_grids(shared_options)
    grids = {name: shared_grids[name] for name in shared_grids if name in inherited_names}
    if grids or own_grids:
        merged_options["grids"] = grids | dict(own_grids)
    return merged_options


def _get_grids(options: Mapping[str, Any]) -> Mapping[str, Any]:
    grids = options.get("grids", {})
    if not isinstance(grids, Mapping):
        raise InputError(
            f"grids must map option names to their values, not be {grids!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="grids",
        )
    return grids


def build_baselines(specs: Any, seed: int) -> dict[str, ComparedSelector]:
    """Return a selector for each baseline in `specs`, by label. They take no shared options."""
    return {
        label: _build_baseline(spec, seed)
        for label, spec in index_by_label(specs, "baselines").items()
        if not (isinstance(spec, str) and format_label(spec).lower() == NO_BASELINE)
    }


def _build_baseline(spec: Any, seed: int) -> ComparedSelector:
    if isinstance(spec, str):
        name = format_label(spec).lower()
        if name == ALL_FEATURES:
            return AllFeaturesSelector()
        if name == "relieff":
            import_skrebate()  # A missing extra must be reported before the work starts.
        if name in RANKERS:
            return RankingBaseline(name, seed)
    if isinstance(spec, str | Method | Mapping):
        return RankingBaseline(_configure_ranking_method(spec), seed)
    if isinstance(spec, type) or not hasattr(spec, "fit"):
        raise InputError(
            f"a baseline is a name, a ranking method or a scikit-learn estimator, not {spec!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="baselines",
        )
    return RankingBaseline(spec, seed)


def _configure_ranking_method(spec: Any) -> SearchConfig:
    """Return the search in `spec`, whose method must have a ranking criterion."""
    try:
        method, options = parse_method_spec(spec)
    except InputError as error:
        if error.kind is ErrorKind.UNKNOWN_NAME:
            raise _make_unknown_baseline_error(spec) from None
        raise
    if method.measure.scores_subsets:
        raise _make_unknown_baseline_error(spec)
    return SearchConfig.from_options(method, **options)


def _make_unknown_baseline_error(spec: str | Method) -> InputError:
    ranking_names = [name for name, method in METHODS.items() if not method.measure.scores_subsets]
    names = ", ".join([ALL_FEATURES, *RANKERS, *ranking_names])
    return InputError(
        f"unknown baseline {format_label(spec)!r}; the baselines are {names}, or {NO_BASELINE}",
        kind=ErrorKind.UNKNOWN_NAME,
        parameter="baselines",
    )
