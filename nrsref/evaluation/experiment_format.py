"""The format of experiment files: TOML whose keys are the keywords of `compare` and `load`."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.evaluation.arguments import parse_list
from nrsref.evaluation.config import TUNING_KEYWORDS
from nrsref.evaluation.specs import split_method_spec
from nrsref.files import StrPath
from nrsref.parameters import PARAMETER_SPECS
from nrsref.readers import READING_OPTION_SPECS
from nrsref.text import quote_truncated

EXPERIMENT_FORMAT = "nrsref-experiment/1"

COMPARISON_KEYS = (
    *("methods", "baselines", "classifiers", "metrics", "rank_by", "level", "control"),
    *("folds", "repeats", "seed", "noise", "optimistic", "curve_radii", "engine", "patient"),
    *TUNING_KEYWORDS,
    *PARAMETER_SPECS,
)
"""The keys that are keywords of `compare`. A file cannot name a cache, a cluster or an output."""

PATH_KEYS = ("path", "labels")
"""The keys of a table whose values are paths, relative to the file."""

_FILE_KEYS = (
    *("format", "title", "tables", "parameters", "versions"),
    *COMPARISON_KEYS,
    *READING_OPTION_SPECS,
)
_TABLE_KEYS = ("path", "name", "optional", "sha256", *READING_OPTION_SPECS)
_KEY_TYPES: dict[str, type] = {
    **dict.fromkeys((*PATH_KEYS, "title", "name", "sha256", "method", "label", "control"), str),
    **dict.fromkeys(("parameters", "versions", "grids"), dict),
    "optional": bool,
}
_TYPE_NAMES = {str: "a string", dict: "a table of keys", bool: "true or false"}
_MAX_FILE_BYTES = 1_000_000
_RESERVED_NAMES = ("cache", "jobs", "dask", "progress", "details")


def read_experiment_file(path: StrPath) -> dict[str, Any]:
    """Parse `path`, and check its format, keys and structure. Each table becomes a mapping."""
    try:
        with open(path, "rb") as file:
            raw_content = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(error.strerror or str(error), kind=ErrorKind.FILE_ACCESS) from error
    if len(raw_content) > _MAX_FILE_BYTES:
        raise InputError(
            f"an experiment file has at most {_MAX_FILE_BYTES:,} bytes",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )
    try:
        content = tomllib.loads(raw_content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not TOML in UTF-8: {error}", kind=ErrorKind.INVALID_DATA) from error

    if content.get("format", EXPERIMENT_FORMAT) != EXPERIMENT_FORMAT:
        raise InputError(
            f"the format is {content['format']!r}, and this version reads {EXPERIMENT_FORMAT}",
            kind=ErrorKind.INVALID_DATA,
        )
    _check_keys(content, _FILE_KEYS, "key")
    content["tables"] = _parse_entries(content.get("tables", []), "tables", "path")
    if not content["tables"]:
        raise InputError(
            'name at least one table, as in tables = ["wine"]',
            kind=ErrorKind.INVALID_DATA,
            parameter="tables",
        )
    for entry in content["tables"]:
        _check_keys(entry, _TABLE_KEYS, f"key of the table {quote_truncated(entry['path'])}")
    for key in {"methods", "baselines"} & content.keys():
        _parse_entries(content[key], key, "method")
    if misplaced_names := content.get("parameters", {}).keys() & {*_FILE_KEYS, *_RESERVED_NAMES}:
        raise InputError(
            f"parameters holds only those that your own code declares, not {min(misplaced_names)}",
            kind=ErrorKind.INVALID_DATA,
            parameter="parameters",
        )
    return content


def _parse_entries(value: Any, key: str, main_key: str) -> list[dict[str, Any]]:
    """Return the entries of the list under `key`. A string stands for its `main_key`."""
    entries = [{main_key: item} if isinstance(item, str) else item for item in parse_list(value)]
    for number, entry in enumerate(entries, 1):
        if isinstance(value, dict) or not isinstance(entry, dict) or main_key not in entry:
            raise InputError(
                f"{key} must be a list, and its entry {number} a string or a table with the key "
                f"{main_key}",
                kind=ErrorKind.INVALID_DATA,
                parameter=key,
            )
        _check_types(entry)
    return entries


def _check_keys(content: Mapping[str, Any], known_keys: Collection[str], noun: str) -> None:
    for key in content:
        if key not in known_keys:
            matches = difflib.get_close_matches(key[:100], known_keys, n=2)
            hint = f"did you mean {' or '.join(matches)}?"
            if not matches:
                hint = f"the keys are {', '.join(known_keys)}"
            raise InputError(
                f"{quote_truncated(key)} is no {noun}; {hint}", kind=ErrorKind.UNKNOWN_NAME
            )
    _check_types(content)


def _check_types(content: Mapping[str, Any]) -> None:
    for key, value in content.items():
        if key in _KEY_TYPES and not isinstance(value, _KEY_TYPES[key]):
            raise InputError(
                f"{key} must be {_TYPE_NAMES[_KEY_TYPES[key]]}, not {value!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter=key,
            )


def iter_import_paths(content: Mapping[str, Any]) -> Iterator[str]:
    """Yield each `module:name` that running the experiment `content` would import."""
    names = [content.get("granulation")]
    for spec in (
        *parse_list(content.get("methods", [])),
        *parse_list(content.get("baselines", [])),
    ):
        method, options = split_method_spec(spec)
        names += [method, options.get("granulation")]
    return (name for name in names if isinstance(name, str) and ":" in name)


def format_experiment(content: Mapping[str, Any], directory: StrPath) -> str:
    """Return `content` as TOML for a file in `directory`, with paths relative to that."""
    tables = [
        entry | {key: _make_relative(entry[key], directory) for key in PATH_KEYS if key in entry}
        for entry in content["tables"]
    ]
    tomli_w = import_extra("tomli_w", "sklearn", "Writing an experiment file")
    return str(tomli_w.dumps({"format": EXPERIMENT_FORMAT, **content, "tables": tables}))


def _make_relative(path: str, directory: StrPath) -> str:
    if not os.path.isabs(path):
        return path  # It is the name of a bundled table, or standard input.
    try:
        return Path(path).relative_to(Path(directory).resolve(), walk_up=True).as_posix()
    except ValueError:
        return path  # It is on another drive.
