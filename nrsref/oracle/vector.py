"""A golden vector: a case with its expected answer, stored as one JSON file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.files import StrPath, atomic_write
from nrsref.messages import format_option
from nrsref.methods import Method, find_method
from nrsref.oracle.answers import ProtocolAnswer, find_nonfinite_score
from nrsref.oracle.cases import CASE_KEYS, ProtocolCase, build_table
from nrsref.oracle.schema import find_schema_error, truncate_json
from nrsref.readers.limits import check_byte_count
from nrsref.table import DecisionTable
from nrsref.vector_sets import find_case_set

VECTOR_FORMATS = {1: "nrsref-vector/1", 2: "nrsref-vector/2"}
"""The format of a vector, by its set. Version 2 has more options, and steps that remove."""

MAX_ID_LENGTH = 120
VECTOR_ID_PATTERN = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{0,{MAX_ID_LENGTH - 1}}}")

_METADATA_KEYS = ("source", "names")
_LINE_WIDTH = 100


@dataclass(frozen=True)
class GoldenVector:
    """A case, and the reference engine's answer to it.

    Attributes
    ----------
    case : mapping
        What an implementation receives.
    expected : mapping
        The complete answer.
    catches : str
        The defect that the case detects.
    tags : tuple of str
        What the case exercises.
    metadata : mapping
        The features' `names` and the table's `source`, where they are known.
    path : Path or None
        The file, if the vector has one.
    definition : Method or None
        The method, if the vector was made in this process. It need not have an importable name.
    """

    case: ProtocolCase = field(repr=False)
    expected: ProtocolAnswer = field(repr=False)
    catches: str
    tags: tuple[str, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict, repr=False)
    path: Path | None = field(default=None, compare=False)
    definition: Method | None = field(default=None, compare=False, repr=False)

    @property
    def id(self) -> str:
        """The name of the case."""
        return str(self.case["id"])

    @property
    def method(self) -> str:
        """The name of the method."""
        return str(self.case["method"])

    @property
    def vector_set(self) -> int:
        """The first set that can hold the vector: 1 or 2."""
        return find_case_set(self.case)

    @property
    def cell_count(self) -> int:
        """The number of rows times the number of features."""
        return len(self.case["rows"]) * len(self.case["kinds"])

    @property
    def table(self) -> DecisionTable:
        """The table of the case."""
        return build_table({**self.case, **self.metadata})

    @property
    def options(self) -> dict[str, Any]:
        """The keywords with which `select` repeats the search, including `method`."""
        method = self.resolve_method()
        parameters = method.make_parameters(**self.case["parameters"])
        return {"method": self.definition or self.method} | method.get_effective_options(parameters)

    def resolve_method(self) -> Method:
        """Return the method. For a name of the form `module:name`, this imports the module."""
        return self.definition or find_method(self.method)

    def to_json(self) -> str:
        """Return the content of the vector's file, with one row or one candidate on a line."""
        header = {
            "format": VECTOR_FORMATS[self.vector_set],
            "id": self.id,
            "catches": self.catches,
            "tags": self.tags,
        }
        document = {**header, **self.metadata, **self.case, "expected": self.expected}
        return _format_json(document) + "\n"

    def save(self, path: StrPath) -> GoldenVector:
        """Write the vector's file.

        Parameters
        ----------
        path : path-like
            The file to create or replace.

        Returns
        -------
        GoldenVector
            A copy with its `path` set.
        """
        with atomic_write(path) as file:
            file.write(self.to_json())
        return replace(self, path=Path(path))


def read_vector(path: StrPath) -> GoldenVector:
    """Read and validate a vector. This imports no code, whichever method the file names.

    Parameters
    ----------
    path : path-like
        A file in the format `nrsref-vector/1` or `nrsref-vector/2`.

    Returns
    -------
    GoldenVector

    Raises
    ------
    InputError
        If the file is malformed. The message names the key.
    """
    check_byte_count(str(path), Path(path).stat().st_size)
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a golden vector, as it is not JSON: {error}",
            kind=ErrorKind.INVALID_DATA,
        ) from None
    try:
        _validate_document(document)
    except InputError as error:
        raise InputError(t"{path}: {error}", kind=error.kind, parameter=error.parameter) from None
    return deserialize_vector(document, Path(path))


def open_vector(
    path: StrPath, method: str | None = None, granulation: str | None = None
) -> tuple[DecisionTable, dict[str, Any]]:
    """Read the arguments with which `select` repeats a vector's search.

    Parameters
    ----------
    path : path-like
        The vector's file.
    method, granulation : str, optional
        The `module:name` that may be imported. A vector for any other such name is refused.

    Returns
    -------
    table : DecisionTable
    options : dict
        The keywords of `select`, including `method`.
    """
    vector = read_vector(path)
    check_import_allowed(vector.case, method, granulation)
    return replace(vector.table, source=str(path)), vector.options


def deserialize_vector(document: Mapping[str, Any], path: Path) -> GoldenVector:
    """Convert the parsed content of the file at `path` to a vector, without validation."""
    return GoldenVector(
        case={key: document[key] for key in CASE_KEYS},
        expected=document["expected"],
        catches=document["catches"],
        tags=tuple(document["tags"]),
        metadata={key: document[key] for key in _METADATA_KEYS if key in document},
        path=path,
    )


def list_import_paths(case: ProtocolCase) -> dict[str, str]:
    """Return the `module:name` values in `case`, by the name of their option."""
    values = {"method": case["method"], "granulation": case["parameters"].get("granulation")}
    return {
        name: value for name, value in values.items() if isinstance(value, str) and ":" in value
    }


def check_import_allowed(case: ProtocolCase, *allowed_paths: str | None) -> None:
    """Raise `InputError` if `case` would import code that is not among `allowed_paths`.

    A data file alone must never cause an import, so the user has to name the code too.
    """
    for name, import_path in list_import_paths(case).items():
        if import_path not in allowed_paths:
            raise InputError(
                t"this vector's {name}, {import_path!r}, would import Python code; if you trust "
                t"that code, name it with {format_option(name)}",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter=name,
            )


def _validate_document(document: Any) -> None:
    # The format comes first: a file of another version may differ in any key.
    version = document.get("format") if isinstance(document, dict) else None
    if version not in VECTOR_FORMATS.values():
        formats = " or ".join(map(json.dumps, VECTOR_FORMATS.values()))
        actual = f"not {truncate_json(version)}" if version else "and this file names no format"
        raise InputError(
            f'this nrsref reads golden vectors whose "format" is {formats}, {actual}',
            kind=ErrorKind.INVALID_DATA,
        )
    if message := find_schema_error(document, "vector"):
        raise InputError(message, kind=ErrorKind.INVALID_DATA)
    if message := find_nonfinite_score(document["expected"]):
        raise InputError(f"expected.{message}", kind=ErrorKind.INVALID_DATA)
    build_table(document)
    if not list_import_paths(document):
        find_method(document["method"]).make_parameters(**document["parameters"])


def _format_json(value: Any, indent: str = "", key: str = "") -> str:
    """Format `value`, breaking long objects and nested arrays into one item on each line."""
    single_line = json.dumps(value)
    if key == "granules":
        fits = len(single_line) <= _LINE_WIDTH
        return single_line if fits else json.dumps(value, separators=(",", ":"))

    item_indent = indent + " "
    if isinstance(value, dict) and len(indent + single_line) > _LINE_WIDTH:
        lines = (
            f"{item_indent}{json.dumps(name)}: {_format_json(item, item_indent, name)}"
            for name, item in value.items()
        )
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        lines = (item_indent + _format_json(item, item_indent) for item in value)
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return single_line
