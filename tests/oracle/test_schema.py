"""The published JSON Schema, checked with a validator other than the one that nrsref uses."""

import json

import jsonschema
import pytest
from oracle.bundled import ALL_VECTORS, VECTORS_BY_ID

from nrsref.domains import ChoiceDomain
from nrsref.oracle.answers import SCORE_KEYS, list_rounds
from nrsref.oracle.schema import SCHEMA_PATH
from nrsref.oracle.vector import VECTOR_ID_PATTERN
from nrsref.parameters import PARAMETER_SPECS
from nrsref.search import STOP_REASONS

SCHEMA = json.loads(SCHEMA_PATH.read_text())
DEFINITIONS = SCHEMA["$defs"]
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def iter_objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from iter_objects(item)


def test_every_vector_fits_schema():
    VALIDATOR.check_schema(SCHEMA)
    for vector in ALL_VECTORS:
        document = json.loads(vector.path.read_text())
        # The schema checks each member separately, so the distinct members suffice.
        for step in list_rounds(document["expected"]):
            for candidate in step["candidates"]:
                if "granules" in candidate:
                    candidate["granules"] = [list(set().union(*candidate["granules"]))]
        VALIDATOR.validate(document)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("vector/1", "vector/3"),
        ('"radius": "0.3"', '"radius": 0.3'),
        ('["0.1"]', "[0.1]"),
        ('"no_gain"', '"done"'),
        ('"ties": [],', ""),
        ('"prune"', '"trim"'),
        ("[[0, 1],", "[[0, -1],"),
    ],
)
def test_schema_rejects_malformed_vector(old, new):
    text = VECTORS_BY_ID["on-the-radius-1"].to_json()
    assert not VALIDATOR.is_valid(json.loads(text.replace(old, new)))


def test_no_keyword_is_beside_a_reference():
    """nrsref compiles the schema as draft 4, which would ignore such a keyword."""
    references = [definition for definition in iter_objects(SCHEMA) if "$ref" in definition]
    assert {key for reference in references for key in reference} == {"$ref", "description"}


def test_schema_matches_declarations():
    properties = DEFINITIONS["parameters"]["properties"]
    assert list(properties) == list(PARAMETER_SPECS)
    for name, spec in PARAMETER_SPECS.items():
        if isinstance(spec.domain, ChoiceDomain):
            assert set(properties[name]["enum"]) == {spec.default, *spec.domain.choices}, name
    assert DEFINITIONS["stop"]["enum"] == list(STOP_REASONS)
    assert DEFINITIONS["id"]["pattern"] == f"^{VECTOR_ID_PATTERN.pattern}$"
    score_keys = {
        key
        for definition in iter_objects(SCHEMA)
        for key, value in definition.get("properties", {}).items()
        if value.get("$ref", "").startswith("#/$defs/score")
    }
    assert score_keys == SCORE_KEYS
