"""The parameters that a user's function declares, and calls to such a function."""

import inspect
import math
import re
import reprlib
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nrsref.domains import BooleanDomain, ChoiceDomain, IntegerDomain, RealDomain, ValueDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.fast.arrays import Array
from nrsref.parameters import PARAMETER_SPECS, Parameters, ParameterSpec
from nrsref.scorer import Subset

ParameterDeclarations = Mapping[str, ParameterSpec | bool | int | float]
"""By name, the result of `parameter`, or only a default value."""

RESERVED_NAMES = frozenset(
    [
        *PARAMETER_SPECS,
        *(spec.grid_name for spec in PARAMETER_SPECS.values() if spec.grid_name),
        *("table", "tables", "method", "methods", "engine", "progress", "patient", "custom"),
        *("subset", "subsets", "features", "groups", "split_copies", "grids", "by", "seed"),
        *("classifiers", "folds", "inner_folds", "repeats", "noise", "max_rows", "optimistic"),
        *("jobs", "dask", "baselines", "rank_by", "level", "levels", "cache"),
        *("control", "curve_radii", "details", "metrics"),
    ]
)
"""The keywords of the entry points, which would never reach a parameter of the same name."""

_NAME_PATTERN = re.compile(r"[a-z][a-z0-9_]*")


@dataclass(frozen=True)
class _UnboundedRealDomain(RealDomain):
    """A `RealDomain` without a lower bound."""

    def describe(self) -> str:
        return "a finite number" + ("" if self.maximum == math.inf else f", {self.maximum} or less")


def parameter(
    default: bool | int | float | str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    choices: Sequence[str] | None = None,
    grid: str | Iterable[bool | int | float | str] | None = None,
    help: str = "",
) -> ParameterSpec:
    """Declare a parameter of your own measure or granulation.

    Parameters
    ----------
    default : bool, int, float or str
        The value unless the caller sets one. Its type is the parameter's type.
    minimum, maximum : int or float, optional
        The inclusive bounds of a number. An integer's `minimum` is 0 by default.
    choices : sequence of str, optional
        The lowercase values of a string parameter, which must have them.
    grid : iterable or str, optional
        The values that `tune` tries: a list, or comma-separated values and FIRST:LAST:STEP ranges.
        Without it, the parameter is tuned only if the caller gives a grid.
    help : str
        One line for `--help` and the UI.

    Returns
    -------
    ParameterSpec
        A value for the `parameters` of `nrsref.measure` or `nrsref.granulation`.

    Examples
    --------
    >>> parameter(0.5, minimum=0, maximum=1, grid=[0.25, 0.5]).grid
    '0.25,0.5'
    """
    domain = _make_domain(default, minimum, maximum, choices)
    default = domain.validate("default", default)
    if grid is not None and not isinstance(grid, str):
        grid = ",".join(str(domain.validate("grid", value)).lower() for value in grid)
    texts = re.split(r"[,:]", grid or "")
    candidates = [default, *(choices or ()), minimum, maximum, False, True]
    candidates += [domain.parse(text.strip()) for text in texts]
    examples = dict.fromkeys(map(domain.normalize, candidates))
    return ParameterSpec(
        domain=domain,
        default=default,
        help=help,
        grid=grid or None,
        examples=tuple(value for value in examples if value is not None),
    )


def _make_domain(default: object, minimum: Any, maximum: Any, choices: Any) -> ValueDomain:
    has_bounds = minimum is not None or maximum is not None
    match default:
        case bool() if not (has_bounds or choices):
            return BooleanDomain()
        case int() if not (isinstance(default, bool) or choices):
            return IntegerDomain(minimum or 0, maximum)
        case float() if not choices:
            maximum = math.inf if maximum is None else maximum
            if minimum is None:
                return _UnboundedRealDomain(-math.inf, maximum)
            return RealDomain(minimum, maximum)
        case str() if choices and not has_bounds and all(c == str(c).lower() for c in choices):
            return ChoiceDomain(tuple(choices))
    raise InputError(
        "a parameter is a bool, an int or a float with optional minimum and maximum, or a str "
        f"with lowercase choices; the declaration with the default {default!r} is none of these",
        kind=ErrorKind.INVALID_VALUE,
        parameter="default",
    )


def make_parameter_specs(declarations: ParameterDeclarations | None) -> dict[str, ParameterSpec]:
    """Validate the `parameters` argument of a decorator, and return a spec for each name."""
    if not isinstance(declarations, Mapping | None):
        raise _make_declaration_error(
            f'parameters must be a mapping such as {{"weight": 0.5}}, not {declarations!r}'
        )
    specs = {}
    for name, value in (declarations or {}).items():
        if not (isinstance(name, str) and _NAME_PATTERN.fullmatch(name)):
            raise _make_declaration_error(
                f"the parameter name {name!r} must have only lowercase letters, digits and _"
            )
        if name in RESERVED_NAMES:
            raise _make_declaration_error(
                f"the parameter name {name!r} is already an option of nrsref; choose another"
            )
        specs[name] = value if isinstance(value, ParameterSpec) else parameter(value)
    return specs


def _make_declaration_error(message: str) -> InputError:
    return InputError(message, kind=ErrorKind.INVALID_VALUE, parameter="parameters")


def list_argument_names(function: object) -> list[str]:
    """List the names in the signature of `function`, which must be callable."""
    return list(_get_signature(function).parameters)


def _get_signature(function: Any) -> inspect.Signature:
    try:
        return inspect.signature(function, annotation_format=Format.STRING)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"expected a Python function, not {function!r}", kind=ErrorKind.INVALID_VALUE
        ) from error


def get_summary(function: object, default: str) -> str:
    """Return the first line of the docstring of `function`, or `default` if it has none."""
    return ((function.__doc__ or "").strip() or default).splitlines()[0]


@dataclass(frozen=True)
class UserFunction:
    """A user's function, whose failures become an `InputError` that names it and the subset.

    Attributes
    ----------
    function : callable
    name : str
        Its name in messages.
    option : {"method", "granulation"}
        The option through which the user passed it.
    option_names : tuple of str
        The built-in options and declared parameters that it takes as keywords.
    """

    function: Callable[..., object]
    name: str
    option: str
    option_names: tuple[str, ...]

    def check_signature(self, positional_names: Sequence[str], *keyword_names: str) -> None:
        """Raise `InputError` unless the function accepts these arguments and its options."""
        keywords = dict.fromkeys([*keyword_names, *self.option_names])
        try:
            _get_signature(self.function).bind(*positional_names, **keywords)
        except TypeError as error:
            arguments = ", ".join([*positional_names, *keywords])
            raise self.make_error(f"must take the arguments ({arguments}): {error}") from error

    def call(self, parameters: Parameters, subset: Subset, /, *args: Any, **keywords: Any) -> Any:
        """Call the function with `args`, `keywords` and its options, to evaluate `subset`."""
        options = {name: parameters.get_value(name) for name in self.option_names}
        try:
            return self.function(*args, **keywords, **options)
        except Exception as error:
            raise self.make_error(
                f"failed on the subset {list(subset)}: {error!r}{_format_location(error)}"
            ) from error

    def convert_to_array(self, output: Any, shape: tuple[int, ...], subset: Subset) -> Array:
        """Return the function's `output` for `subset` as a real or boolean array of `shape`."""
        try:
            array = np.asarray(output)
        except ValueError:  # The output is a ragged sequence.
            array = np.asarray(None)
        is_numeric = array.dtype.kind in "biuf"
        if not is_numeric or array.shape != shape:
            actual = f"shape {array.shape}" if is_numeric else reprlib.repr(output)
            raise self.make_error(
                f"gave {actual} for the subset {list(subset)}; it must give an array of numbers "
                f"of shape {shape}"
            )
        return array

    def make_error(self, predicate: str) -> InputError:
        """Return the error whose message is the function's name, followed by `predicate`."""
        return InputError(
            f"{self.name} {predicate}", kind=ErrorKind.USER_CODE, parameter=self.option
        )


def _format_location(error: Exception) -> str:
    """Return the last line of the user's file in the traceback, which a command does not print."""
    _call_frame, *frames = traceback.extract_tb(error.__traceback__)
    user_frames = [frame for frame in frames if frame.filename == frames[0].filename]
    if not user_frames:
        return ""
    return f" ({Path(user_frames[-1].filename).name}, line {user_frames[-1].lineno})"
