"""The quantities that an example file can name, and the keys that each takes.

Both come from the signatures in `nrsref.reference`, so a new function there needs no entry here.
"""

import inspect
import re
from annotationlib import Format
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from nrsref import statistics
from nrsref.errors import ErrorKind, InputError
from nrsref.examples.interception import REFERENCE_MODULES
from nrsref.examples.loading import make_unknown_name_error
from nrsref.examples.printed import FeatureSelection
from nrsref.methods import Method
from nrsref.progress import ignore_progress
from nrsref.reference import NeighborhoodSystem, Samples
from nrsref.reference.system import Features
from nrsref.scorer import SubsetScorer
from nrsref.scores import Score
from nrsref.selection import Search

EXPRESSION = "expression"
"""The one quantity that is not a function."""


class ArgumentKind(Enum):
    """What a parameter of a quantity receives."""

    CONTEXT = auto()
    """An object that the example itself determines, such as the system or the classes."""
    SAMPLE = auto()
    FEATURE = auto()
    SUBSET = auto()
    VARIABLES = auto()
    """A subset that may hold the class column."""
    GRANULES = auto()
    FUZZY_GRANULES = auto()
    PARTITION = auto()
    CLASS = auto()
    FUZZY_CLASS = auto()
    SAMPLE_SET = auto()
    FUZZY_GRANULE = auto()
    FUNCTION = auto()
    INTEGER = auto()
    NUMBER = auto()
    NUMBERS = auto()


_KINDS_BY_ANNOTATION = {
    "int | str": ArgumentKind.FEATURE,
    "Feature": ArgumentKind.FEATURE,
    "Features": ArgumentKind.SUBSET,
    "SelectedFeatures": ArgumentKind.SUBSET,
    "Variables": ArgumentKind.VARIABLES,
    "Granules": ArgumentKind.GRANULES,
    "FuzzyGranules": ArgumentKind.FUZZY_GRANULES,
    "Partition": ArgumentKind.PARTITION,
    "Classes": ArgumentKind.PARTITION,
    "Samples": ArgumentKind.SAMPLE_SET,
    "FuzzySet": ArgumentKind.FUZZY_GRANULE,
    "Sequence[FuzzySet]": ArgumentKind.CONTEXT,
    "int": ArgumentKind.INTEGER,
    "Fraction": ArgumentKind.NUMBER,
    "float": ArgumentKind.NUMBER,
    "float | Fraction": ArgumentKind.NUMBER,
    "Level": ArgumentKind.NUMBER,
    "Numbers": ArgumentKind.NUMBERS,
    "Sequence[float]": ArgumentKind.NUMBERS,
    "Callable": ArgumentKind.FUNCTION,
}
_CONTEXT_NAMES = "self system method search classes universe copies inclusion as_printed"
_KINDS_BY_NAME = dict.fromkeys(_CONTEXT_NAMES.split(), ArgumentKind.CONTEXT) | {
    "x": ArgumentKind.SAMPLE,
    "y": ArgumentKind.SAMPLE,
    "concept": ArgumentKind.CLASS,
    "members": ArgumentKind.CLASS,
    "decision": ArgumentKind.FUZZY_CLASS,
}
# A parameter of any other kind has a key of its own name.
_KEYS_BY_KIND = {
    ArgumentKind.SAMPLE: "sample",
    ArgumentKind.FEATURE: "feature",
    ArgumentKind.SUBSET: "subset",
    ArgumentKind.VARIABLES: "subset",
    ArgumentKind.GRANULES: "subset",
    ArgumentKind.FUZZY_GRANULES: "subset",
    ArgumentKind.PARTITION: "subset",
    ArgumentKind.CLASS: "class",
    ArgumentKind.FUZZY_CLASS: "class",
    ArgumentKind.FUZZY_GRANULE: "sample",
}
_KEY_PREFIXES = ("", "second_", "third_", "fourth_")
_AXES_BY_RETURN_ANNOTATION = {
    "Granules": ("sample",),
    "Copies": ("sample",),
    "FuzzySet": ("sample",),
    "dict[int, Fraction]": ("sample",),
    "tuple[ScaledValue, ...]": ("sample",),
    "FuzzyGranules": ("sample", "sample"),
    "list[list[int]]": ("sample", "sample"),
    "list[list[float]]": ("sample", "sample"),
    "frozenset[tuple[int, int]]": ("sample", "sample"),
    "dict[int, list[Fraction]]": ("sample", "class"),
    "list[FuzzySet]": ("class", "sample"),
    "list[Fraction]": ("class",),
    "dict[str, float]": ("term",),
}
_SYSTEM_METHODS = "values gap distance powered_distance neighbors granule granules"
_STATISTICS = ("friedman_statistic", "iman_davenport_statistic", "critical_distance")


class QuantityParameter(NamedTuple):
    """A parameter of a quantity's function, and the key of an entry that supplies it."""

    name: str
    kind: ArgumentKind
    key: str
    default: Any


@dataclass(frozen=True, eq=False)
class Quantity:
    """A function that an example file can name.

    Attributes
    ----------
    name : str
    function : callable
    parameters : tuple of QuantityParameter
    index_keys : tuple of str
        The optional keys that select a part of the result, one for each of its axes.
    return_annotation : str
    """

    name: str
    function: Callable[..., Any]
    parameters: tuple[QuantityParameter, ...]
    index_keys: tuple[str, ...]
    return_annotation: str

    @property
    def keys(self) -> list[str]:
        """Every key that an entry of this quantity may have."""
        keys = []
        for parameter in self.parameters:
            if parameter.kind is ArgumentKind.FUZZY_GRANULE:
                keys.append("subset")
            if parameter.kind is not ArgumentKind.CONTEXT:
                keys.append(parameter.key)
            if parameter.kind is ArgumentKind.SAMPLE_SET:
                keys += ["subset", "sample"]
        return list(dict.fromkeys([*keys, *self.index_keys]))

    @property
    def definition(self) -> str:
        """The first paragraph of the function's docstring, on one line."""
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())


def get_class_members(members: Samples) -> Samples:
    """The samples of a class."""
    return members


def compute_distance_matrix(system: NeighborhoodSystem, subset: Features) -> list[list[float]]:
    """The distance between every two samples."""
    samples = sorted(system.universe)
    return [[system.distance(x, y, subset) for y in samples] for x in samples]


def compute_score(
    method: Method, system: NeighborhoodSystem, subset: Features = (), feature: int | str = ""
) -> Score:
    """The method's score of the subset, or of the feature as the next one after the subset."""
    scorer = method.measure.reference(system)
    indices = tuple(sorted(system.to_indices(subset)))
    if feature != "":
        candidates = np.array([system.table.get_feature_index(feature)], dtype=np.intp)
        score: Score = scorer.score_candidates(indices, candidates, ignore_progress)[0].tolist()[0]
        return score
    if not method.measure.scores_subsets:
        raise InputError(
            f"{method.name} scores a candidate and not a subset; add the key feature",
            kind=ErrorKind.INVALID_DATA,
        )
    return cast(SubsetScorer, scorer).score_subset(indices, ignore_progress)


def run_selection(search: Search) -> FeatureSelection:
    """The features that the method selects, in their order."""
    return FeatureSelection(tuple(search.make_result(search.run()).names), search.table.names)


@cache
def list_quantities() -> dict[str, Quantity]:
    """Return every quantity that is a function, by name."""
    functions: dict[str, Callable[..., Any]] = {
        **{name: getattr(NeighborhoodSystem, name) for name in _SYSTEM_METHODS.split()},
        "class": get_class_members,
        "distance_matrix": compute_distance_matrix,
        "score": compute_score,
        "selection": run_selection,
        **{f"statistics.{name}": getattr(statistics, name) for name in _STATISTICS},
    }
    for module_name, module in REFERENCE_MODULES.items():
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                functions[f"{module_name}.{name}"] = function
    quantities = (_make_quantity(name, function) for name, function in functions.items())
    return {quantity.name: quantity for quantity in quantities if quantity}


def find_quantity(name: str) -> Quantity:
    """Return the quantity `name`. The prefixes of the shared definitions are optional."""
    quantities = list_quantities()
    for full_name in (name.removeprefix("NeighborhoodSystem."), f"neighborhood.{name}"):
        if full_name in quantities:
            return quantities[full_name]
    if ":" in name:
        raise InputError(
            'a file alone never imports code; write quantity = "score", and give your measure as '
            "the method",
            kind=ErrorKind.UNKNOWN_NAME,
        )
    same_names = [other for other in quantities if other.endswith(f".{name}")]
    error = make_unknown_name_error("quantity", name, same_names or [*quantities, EXPRESSION])
    raise InputError(f"{error} (docs/examples.md lists the quantities)", kind=error.kind)


def _make_quantity(name: str, function: Callable[..., Any]) -> Quantity | None:
    """Return the quantity of `function`, or None if no key can express one of its arguments."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    key_counts = Counter[str]()

    def allocate_key(base_key: str) -> str:
        key_counts[base_key] += 1
        return _KEY_PREFIXES[key_counts[base_key] - 1] + base_key

    parameters = []
    for parameter in signature.parameters.values():
        kind = _get_argument_kind(parameter)
        if kind is None and parameter.default is parameter.empty:
            return None
        if kind is not None:
            key = allocate_key(_KEYS_BY_KIND[kind]) if kind in _KEYS_BY_KIND else parameter.name
            parameters.append(QuantityParameter(parameter.name, kind, key, parameter.default))
    axes = _AXES_BY_RETURN_ANNOTATION.get(signature.return_annotation, ())
    index_keys = tuple(map(allocate_key, axes))
    return Quantity(name, function, tuple(parameters), index_keys, signature.return_annotation)


def _get_argument_kind(parameter: inspect.Parameter) -> ArgumentKind | None:
    annotation = re.sub(r"^Callable.*", "Callable", str(parameter.annotation))
    kind = _KINDS_BY_ANNOTATION.get(annotation)
    return kind if kind is ArgumentKind.CONTEXT else _KINDS_BY_NAME.get(parameter.name, kind)
