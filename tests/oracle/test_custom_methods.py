"""The oracle works for methods that are defined outside the package."""

import json
import sys
from copy import deepcopy
from functools import partial
from pathlib import Path

import jsonschema
import pytest
from oracle.custom_methods import EQUIVALENCE, FNRS_COPY, SEPARATION

from helpers import make_table
from nrsref import METHODS
from nrsref.oracle import assert_agrees, assert_conforms, compute_answer, load_vectors, make_vector
from nrsref.oracle.conformance import check_answers
from nrsref.oracle.fuzzing import fuzz_implementation
from nrsref.oracle.schema import SCHEMA_PATH

TABLE = make_table("YYNN", a=[0.0, 0.1, 0.1, 1.0], b=[0.0, 0.5, 0.6, 1.0])

each_method = pytest.mark.parametrize(
    "method", [EQUIVALENCE, SEPARATION, FNRS_COPY], ids=lambda method: method.name
)


def diagnose_edit(vector, key, value):
    """Return the divergence of an answer whose first candidate has `value` for `key`."""
    answer = deepcopy(vector.expected)
    answer["steps"][0]["candidates"][0][key] = value
    return check_answers([vector], [answer]).outcomes[0].divergence


@pytest.mark.parametrize("name", ["EQUIVALENCE", "SEPARATION", "FNRS_COPY"])
def test_golden_make_and_conform_take_import_path(run_cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    method = ["--method", f"oracle.custom_methods:{name}"]
    assert run_cli("golden", "make", "bonje-example", *method, "--output", "v.json").status == 0
    jsonschema.validate(json.loads(Path("v.json").read_text()), json.loads(SCHEMA_PATH.read_text()))
    assert run_cli("golden", "check", "--vector", "v.json", *method).status == 0

    program = [sys.executable, "-m", "nrsref", "golden", "answer", *method]
    result = run_cli("conform", *method, "--json", "--", *program)
    report = json.loads(result.stdout)
    assert (result.status, report["not_checked"]) == (0, [])
    assert report["passed"] > 20


@each_method
def test_method_object_needs_no_importable_name(method):
    implementation = partial(compute_answer, method=method)
    assert_agrees(implementation, TABLE, method)
    assert fuzz_implementation(implementation, [method], example_count=10).passed


@each_method
def test_fuzzer_shrinks_failure(method):
    (failure,) = fuzz_implementation(lambda case: [99], [method], shrink_timeout=600).failures
    assert failure.vector.table.values.shape == (2, 1)


def test_copy_of_builtin_method_has_same_answer_and_tags():
    original = make_vector("case", TABLE, METHODS["fnrs"], radius=0.1)
    copy = make_vector("case", TABLE, FNRS_COPY, radius=0.1)
    assert (copy.expected, copy.tags) == (original.expected, original.tags)
    assert "on-radius" in copy.tags


def test_vector_has_granules_of_custom_granulation():
    vector = make_vector("case", TABLE, EQUIVALENCE)
    assert vector.expected["steps"][0]["candidates"][0]["granules"] == [[0], [1, 2], [1, 2], [3]]
    assert "radius" not in vector.case["parameters"]


def test_wrong_granule_is_not_blamed_on_radius():
    vector = make_vector("case", TABLE, EQUIVALENCE)
    divergence = diagnose_edit(vector, "granules", [[0, 1], [1, 2], [1, 2], [3]])
    assert divergence.samples == (0, 1)
    assert divergence.derivation[-1].endswith(EQUIVALENCE.granulation.description)
    assert divergence.cause is None


@pytest.mark.parametrize(
    ("method", "key"), [(EQUIVALENCE, "score"), (SEPARATION, "score"), (SEPARATION, "purity")]
)
def test_wrong_score_is_derived_with_formula_of_method(method, key):
    divergence = diagnose_edit(make_vector("case", TABLE, method), key, 7)
    assert divergence.kind == key
    assert divergence.derivation[0] == f"{method.measure.formula.text}  ({method.citation})"


def test_float_profile_omits_custom_boundary_tag():
    vectors = load_vectors([EQUIVALENCE], without=["on-radius", "near-tie", "extreme"])
    float_vectors = load_vectors([EQUIVALENCE], profile="float")
    assert float_vectors == [vector for vector in vectors if "two-samples" not in vector.tags]
    assert 0 < len(float_vectors) < len(vectors)
    assert_conforms(partial(compute_answer, method=EQUIVALENCE), vectors[0])
