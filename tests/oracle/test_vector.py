"""Reading of vector files, including malformed ones and those of the previous release."""

import re
from pathlib import Path

import pytest
from oracle.bundled import ALL_VECTORS, VECTORS_BY_ID

import nrsref
from nrsref.errors import ErrorKind, InputError
from nrsref.oracle import assert_conforms, open_vector, read_vector, table_of
from nrsref.oracle.generation import regenerate_vector

VECTOR = VECTORS_BY_ID["on-the-radius-1"]
VECTOR_TEXT = VECTOR.to_json()


def test_every_bundled_vector_passes_validation():
    assert [read_vector(vector.path) for vector in ALL_VECTORS] == ALL_VECTORS


def test_released_vector_opens_and_regenerates():
    path = Path(__file__).with_name("released") / "vector.json"
    vector = read_vector(path)
    assert vector.table.names == ("width", "color")
    assert vector.to_json() == regenerate_vector(vector).to_json() == path.read_text()


@pytest.mark.parametrize(
    "vector_id", ["hangi-rows-not-dropped", "nsuncmi-xor", "fnsije-never-prunes"]
)
def test_select_repeats_opened_vector_and_its_trace_is_an_answer(vector_id):
    vector = VECTORS_BY_ID[vector_id]
    table, options = open_vector(vector.path)
    assert_conforms(lambda case: nrsref.select(table, **options), vector)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_vector_saved_on_windows_is_equal(tmp_path, encoding):
    (tmp_path / "vector.json").write_text(VECTOR_TEXT, encoding=encoding, newline="\r\n")
    assert read_vector(tmp_path / "vector.json") == VECTOR


@pytest.mark.parametrize(
    ("old", "new"),
    [('"0.3"', "0.3"), ('"threshold": "0",', ""), ('"tags"', '"comment": "mine", "tags"')],
    ids=["numeric-radius", "omitted-default", "unknown-key"],
)
def test_hand_edited_vector_opens(tmp_path, old, new):
    assert old in VECTOR_TEXT
    (tmp_path / "vector.json").write_text(VECTOR_TEXT.replace(old, new))
    assert open_vector(tmp_path / "vector.json")[1] == VECTOR.options


MALFORMED_VECTORS = {
    "other-version": ("vector/1", "vector/3", 'not "nrsref-vector/3"'),
    "not-an-object": (VECTOR_TEXT, "[]", "names no format"),
    "truncated": (VECTOR_TEXT, VECTOR_TEXT[:90], "not JSON"),
    "numeric-cell": ('["0.1"]', "[0.1]", "rows[0][0] must be string or null"),
    "long-row": ('["0.1"]', '["0.1", "0.2"]', "rows[0] must have one cell for each"),
    "decimal-comma": ('["0.1"]', '["0,1"]', "'0,1' is not a decimal"),
    "overflow": ('["0.1"]', f'["{"9" * 400}"]', "is not a decimal"),
    "one-class": ('"no"]', '"yes"]', "two distinct ones"),
    "extra-name": ('"tags"', '"names": ["a", "b"], "tags"', "names must have one distinct string"),
    "negative-radius": ('"0.3"', '"-1"', "radius must be"),
    "unknown-method": ('"nrs"', '"nsr"', "unknown method"),
    "path-as-id": ('"on-the-radius-1"', '"../../escape"', "id must be up to 120 letters"),
    "no-steps": ('"steps": [],', "", 'expected has no "steps"'),
    "scalar-selected": ('"selected": []', '"selected": 0', "expected.selected must be array"),
    "nan-goal": ('"goal": null', '"goal": NaN', "expected.goal must be a finite score"),
}


@pytest.mark.parametrize(
    ("old", "new", "message"), MALFORMED_VECTORS.values(), ids=MALFORMED_VECTORS
)
def test_malformed_vector_is_rejected_with_its_key(tmp_path, old, new, message):
    (tmp_path / "vector.json").write_text(VECTOR_TEXT.replace(old, new))
    with pytest.raises(InputError, match=re.escape(message)):
        open_vector(tmp_path / "vector.json")


def test_table_of_validates_case():
    assert table_of({**VECTOR.case, "id": "any text", "parameters": {}}).n_samples == 2
    with pytest.raises(InputError, match=r"kinds\[0\] must be one of") as error:
        table_of({**VECTOR.case, "kinds": ["real"]})
    assert error.value.kind == ErrorKind.INVALID_DATA
