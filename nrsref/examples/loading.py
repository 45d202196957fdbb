"""Reading and validation of example files. A file alone never causes an import."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.examples.model import EXAMPLE_FORMAT, ExampleValue, WorkedExample, locate_errors
from nrsref.examples.settings import PLAIN_METHOD, ExampleSettings, filter_options, make_settings
from nrsref.examples.tables import parse_table
from nrsref.files import StrPath
from nrsref.messages import format_option
from nrsref.methods import Granulation, Method, find_method
from nrsref.methods.fuzzy_rough import FUZZY_ROUGH
from nrsref.parameters import PARAMETER_SPECS
from nrsref.table import DecisionTable
from nrsref.text import join_truncated, quote_truncated

_MAX_FILE_BYTES = 4_000_000
_MAX_NESTING_DEPTH = 6
_FILE_KEYS = (
    "format",
    "title",
    "columns",
    "rows",
    "nominal",
    "parameters",
    "conventions",
    "values",
)
_TEXT_KEYS = ("quantity", "label", "name", "group", "method")


def is_example_path(path: StrPath) -> bool:
    """Return whether `path` names an example file, which has the extension .toml.

    Parameters
    ----------
    path : str or path
        The file need not exist.
    """
    return os.fspath(path).lower().endswith(".toml")


def load_example(
    path: StrPath,
    method: str | Method | None = None,
    granulation: str | Granulation | None = None,
) -> WorkedExample:
    """Read an example file.

    Parameters
    ----------
    path : str or path
        A TOML file of the format `nrsref-example/1`.
    method : str or Method, optional
        Replaces the method in the file's `parameters`. A user's own method must be given here,
        because a `"module:name"` in the file is never imported.
    granulation : str or Granulation, optional
        Replaces the file's granulation, under the same rule.

    Returns
    -------
    WorkedExample

    Raises
    ------
    InputError
        If the file cannot be read or is malformed. The message names the entry.
    """
    source = os.fspath(path)
    own_method = None if method is None else find_method(method)
    with locate_errors(source):
        return parse_example(_read_document(source), source, own_method, granulation)


def make_unknown_name_error(noun: str, name: object, choices: Collection[str]) -> InputError:
    """Return the error for a `name` that is none of `choices`, with the nearest ones."""
    matches = difflib.get_close_matches(str(name)[:100], choices, n=3)
    hint = f"did you mean {' or '.join(matches)}?"
    if len(choices) <= 12 or not matches:
        hint = f"choose from {join_truncated(choices, 12) or 'none'}"
    return InputError(
        f"unknown {noun} {quote_truncated(str(name))}; {hint}", kind=ErrorKind.UNKNOWN_NAME
    )


def check_keys(keys: Iterable[str], known_keys: Collection[str], noun: str = "key") -> None:
    """Raise `InputError` for the first of `keys` that is not in `known_keys`."""
    for key in keys:
        if key not in known_keys:
            raise make_unknown_name_error(noun, key, known_keys)


def _read_document(path: str) -> dict[str, Any]:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(error.strerror or str(error), kind=ErrorKind.FILE_ACCESS) from error
    if len(content) > _MAX_FILE_BYTES:
        raise InputError(
            f"an example file has at most {_MAX_FILE_BYTES:,} bytes", kind=ErrorKind.LIMIT_EXCEEDED
        )
    try:
        # Decimal keeps the trailing zeros that give a printed number its precision.
        return tomllib.loads(content.decode("utf-8-sig"), parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"not TOML in UTF-8: {error}", kind=ErrorKind.INVALID_DATA) from error


def parse_example(
    document: dict[str, Any], source: str, own_method: Method | None, own_granulation: object
) -> WorkedExample:
    """Validate the parsed TOML `document` of the file `source`, as `load_example` describes."""
    if document.get("format") != EXAMPLE_FORMAT:
        found = f", not {quote_truncated(str(document['format']))}" if "format" in document else ""
        raise InputError(
            f'an example file needs the line format = "{EXAMPLE_FORMAT}"{found}',
            kind=ErrorKind.INVALID_DATA,
        )
    check_keys(document, _FILE_KEYS)
    table = parse_table(
        document.get("columns"), document.get("rows"), document.get("nominal", []), source
    )
    options = dict(_get_item(document, "parameters", dict))
    with locate_errors("parameters"):
        method_name = _get_item(options, "method", str)
        options.pop("method", None)
        method = own_method or (_find_named_method(method_name) if method_name else PLAIN_METHOD)
        if own_granulation is None:
            _check_no_import("granulation", options.get("granulation"))
        else:
            options["granulation"] = own_granulation
        settings = make_settings(table, method, options)

    # An example has one scaling and one radius, whichever methods its entries name.
    options |= {"scale": settings.parameters.scale, "radius": settings.parameters.radius}
    parser = _EntryParser(table, method, method_name, options)
    values = []
    for number, entry in enumerate(_get_item(document, "values", list), start=1):
        with locate_errors(f"value {number}"):
            values.append(parser.parse_entry(number, entry))
    effective_options = method.get_effective_options(
        method.make_parameters(**filter_options(method, options))
    )
    return WorkedExample(
        title=_get_item(document, "title", str) or source,
        table=table,
        options={"method": method.name if own_method is None else own_method}
        | {name: value for name, value in effective_options.items() if name in options},
        settings=settings,
        conventions=_get_item(document, "conventions", dict),
        values=tuple(values),
    )


class _EntryParser:
    """Parses `[[values]]` entries. `method_name` is the file's name for `method`, if it has one."""

    def __init__(
        self, table: DecisionTable, method: Method, method_name: str, options: Mapping[str, Any]
    ) -> None:
        self._table = table
        self._method = method
        self._method_name = method_name
        self._options = options
        self._get_shared_settings = cache(lambda name: self._make_settings(name, {}))

    def parse_entry(self, number: int, entry: Any) -> ExampleValue:
        """Return the value that `entry`, at the position `number`, describes."""
        if not isinstance(entry, dict):
            raise InputError("write each value under [[values]]", kind=ErrorKind.INVALID_DATA)
        quantity, label, name, group, method_name = (
            _get_item(entry, key, str) for key in _TEXT_KEYS
        )
        if not quantity or not (name or "printed" in entry):
            missing_key = 'printed, such as "0.25"' if quantity else 'quantity, such as "granule"'
            raise InputError(f"add the key {missing_key}", kind=ErrorKind.INVALID_DATA)
        # The functions of this module are defined on its own granules.
        if quantity.startswith("fuzzy_rough.") and not self._method.granulation.has_memberships:
            method_name = method_name or FUZZY_ROUGH.name
        entry_options = _get_item(entry, "parameters", dict)
        if entry_options:
            _check_no_import("granulation", entry_options.get("granulation"))
            settings = self._make_settings(method_name, entry_options)
        else:
            settings = self._get_shared_settings(method_name)
        arguments = {
            key: _convert_to_text(value)
            for key, value in entry.items()
            if key not in (*_TEXT_KEYS, "parameters")
        }
        printed = arguments.pop("printed", None)
        details = [method_name, *map(_format_argument, arguments.values())]
        details += [f"{key} {value}" for key, value in entry_options.items()]
        return ExampleValue(
            number=number,
            quantity=quantity,
            arguments=arguments,
            printed=printed,
            label=label or f"{quantity}({', '.join(filter(None, details))})".removesuffix("()"),
            name=name,
            group=group,
            settings=settings,
        )

    def _make_settings(self, method_name: str, entry_options: Mapping[str, Any]) -> ExampleSettings:
        method = self._method
        options = self._options
        if method_name not in ("", self._method_name, method.name):
            method = _find_named_method(method_name)
            own_names = self._method.measure.parameters
            options = {
                name: value
                for name, value in options.items()
                if name in PARAMETER_SPECS or name not in own_names
            }
        return make_settings(self._table, method, {**options, **entry_options})


def _find_named_method(name: str) -> Method:
    _check_no_import("method", name)
    return find_method(name)


def _check_no_import(option: str, value: object) -> None:
    """Raise `InputError` unless `value`, which the file gives for `option`, is a plain name."""
    if value is not None and not isinstance(value, str):
        raise InputError(f"{option} must be a string", kind=ErrorKind.INVALID_DATA)
    if value and ":" in value:
        raise InputError(
            t"a file alone never imports code; if you trust that module, add "
            t"{format_option(option, value)}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=option,
        )


def _get_item[Value](entry: Mapping[str, Any], key: str, value_type: type[Value]) -> Value:
    """Return `entry[key]`, which must be a `value_type`, or an empty one if `key` is absent."""
    value = entry.get(key, value_type())
    if not isinstance(value, value_type):
        nouns: dict[type, str] = {str: "a string", list: "an array of tables", dict: "a table"}
        raise InputError(f"{key} must be {nouns[value_type]}", kind=ErrorKind.INVALID_DATA)
    return value


def _convert_to_text(value: Any, depth: int = 0) -> Any:
    """Return `value` with every scalar in it as a string."""
    if depth > _MAX_NESTING_DEPTH:
        raise InputError("its arrays are nested too deeply", kind=ErrorKind.INVALID_DATA)
    if isinstance(value, list):
        return [_convert_to_text(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _convert_to_text(item, depth + 1) for key, item in value.items()}
    return str(value).lower() if isinstance(value, bool) else str(value)


def _format_argument(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(map(_format_argument, value.values()))
    if isinstance(value, list):
        return "{" + ", ".join(map(_format_argument, value)) + "}"
    return str(value)
