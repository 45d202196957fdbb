"""Validation of vectors, cases and answers against `vector.schema.json`."""

import json
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, Literal

import fastjsonschema

import nrsref_fixtures

GOLDEN_DIRECTORY = Path(nrsref_fixtures.__file__).with_name("golden")
"""The directory of the bundled vectors of set 1, and of the schema."""
SET_DIRECTORIES = {1: GOLDEN_DIRECTORY, 2: GOLDEN_DIRECTORY.with_name("golden-2")}
"""The directory of the vectors that each set adds."""
SCHEMA_PATH = GOLDEN_DIRECTORY / "vector.schema.json"

DocumentKind = Literal["vector", "case", "answer"]
KeyTree = dict[str, "KeyTree"]
"""Maps each key of an object to the keys of its value, or of its value's items."""

# The schema means the same in draft 4, except that this draft does not accept 1.0 as an integer.
_DRAFT_4 = "http://json-schema.org/draft-04/schema#"
_INTEGER_ARRAY = {"type": "array", "items": {"type": "integer"}}

# These definitions are checked for their type only, because later code has better messages for
# their values. A wrong index or stop reason is a divergence, and the method validates its options.
_TYPE_ONLY_DEFINITIONS = {
    "index": {"type": "integer"},
    "indices": _INTEGER_ARRAY,
    "granules": {"type": "array", "items": _INTEGER_ARRAY},
    "stop": {"type": "string"},
    "filter": {"type": "string"},
    "parameters": {"type": "object"},
}
_MAX_JSON_LENGTH = 100


def find_schema_error(document: Any, kind: DocumentKind) -> str | None:
    """Return a message that names the first invalid key of `document`, or None if it is valid.

    >>> find_schema_error({"selected": [0, "1"]}, "answer")
    'selected[1] must be integer, not "1"'
    """
    try:
        _compile_validator(kind, is_detailed=False)(document)
    except fastjsonschema.JsonSchemaValueException:
        # The detailed validator takes longer to compile, so only an invalid document pays for it.
        try:
            _compile_validator(kind, is_detailed=True)(document)
        except fastjsonschema.JsonSchemaValueException as error:
            return _format_error(error, kind)
    return None


@cache
def get_answer_keys() -> KeyTree:
    """Return the keys that the schema defines for an answer."""
    return _collect_keys(_load_schema()["$defs"]["selection"])


def truncate_json(value: Any) -> str:
    """Format `value` as JSON of at most 100 characters, for a message."""
    text = json.dumps(value, default=repr)
    return text if len(text) <= _MAX_JSON_LENGTH else text[: _MAX_JSON_LENGTH - 3] + "..."


@cache
def _load_schema() -> Any:
    return json.loads(SCHEMA_PATH.read_bytes())


@cache
def _compile_validator(kind: DocumentKind, *, is_detailed: bool) -> Callable[[Any], Any]:
    """Compile the part of the schema for `kind`. Only detailed errors carry the invalid value."""
    schema = _load_schema()
    definitions = schema["$defs"] | _TYPE_ONLY_DEFINITIONS
    if kind == "vector":
        # Unknown keys are ignored, so that users can annotate their files.
        root = {key: schema[key] for key in ("allOf", "required", "properties")}
    elif kind == "case":
        root = definitions["case"]
        # The id of a bare case never becomes a file name.
        definitions["id"] = {"type": "string"}
    else:
        root = definitions["selection"]
    # fastjsonschema rewrites the references of its argument in place.
    definition = deepcopy({**root, "$schema": _DRAFT_4, "$defs": definitions})
    return fastjsonschema.compile(definition, detailed_exceptions=is_detailed)


def _format_error(error: fastjsonschema.JsonSchemaValueException, kind: DocumentKind) -> str:
    name = error.name or ""
    path = name.removeprefix("data").removeprefix(".") or f"the {kind}"
    if error.rule == "required":
        missing_key = next(key for key in error.rule_definition if key not in error.value)
        return f'{path} has no "{missing_key}"'
    if "title" in error.definition:
        requirement = f"must be {error.definition['title']}"
    else:
        requirement = error.message.removeprefix(name).strip()
    return f"{path} {requirement}, not {truncate_json(error.value)}"


def _collect_keys(definition: dict[str, Any]) -> KeyTree:
    if "$ref" in definition:
        return _collect_keys(_load_schema()["$defs"][definition["$ref"].rpartition("/")[2]])
    if "items" in definition:
        return _collect_keys(definition["items"])
    keys = {key: _collect_keys(value) for key, value in definition.get("properties", {}).items()}
    for base in definition.get("allOf", ()):
        keys |= _collect_keys(base)
    return keys
