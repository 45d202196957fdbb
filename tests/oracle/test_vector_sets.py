"""Set 1 stays as it was released, and set 2 runs only on request."""

import hashlib
import json

import pytest
from hypothesis import given
from oracle.independent_rivals import IndependentRivals
from oracle.mutants_2 import SET_2_MUTANTS

import nrsref
from helpers import scale_examples
from nrsref.oracle import assert_conforms, compute_answer, load_vectors, make_vector, read_vector
from nrsref.oracle.conformance import check_answers
from nrsref.oracle.reports import format_verdict
from nrsref.strategies import cases
from nrsref.vector_sets import SET_1_METHODS, is_set_1_option

RELEASED_CASES_SHA256 = "84955cbe5c492ce46174f708617596c2fb82faa443c8f654f01bffaeef0ee487"
"""The digest of the output of `nrsref golden cases` in release 0.1.0."""

SET_2_VECTORS = [vector for vector in load_vectors(vector_set=2) if vector.vector_set == 2]


def test_the_default_cases_are_the_released_ones(run_cli):
    digest = hashlib.sha256(run_cli("golden", "cases").stdout.encode()).hexdigest()
    assert digest == RELEASED_CASES_SHA256


@scale_examples(100)
@given(cases(max_rows=4, max_features=2))
def test_the_default_generated_cases_are_in_set_1(case):
    _, method, options = case
    assert method in SET_1_METHODS
    assert all(is_set_1_option(name, value) for name, value in options.items())


def test_set_2_runs_only_on_request():
    assert {vector.vector_set for vector in load_vectors(["nrs"])} == {1}
    assert {vector.vector_set for vector in load_vectors(["nrs"], vector_set=2)} == {1, 2}
    assert {vector.vector_set for vector in load_vectors(["hangi-loo"])} == {2}
    assert {vector.path.parents[1].name for vector in SET_2_VECTORS} == {"golden-2"}


@pytest.mark.parametrize(("vector_id", "vector_set"), [("nrs-xor", 1), ("nrs-never-floats", 2)])
def test_the_verdict_and_the_file_name_the_set(vector_id, vector_set):
    (vector,) = load_vectors(paths=[vector_id])
    verdict = format_verdict(check_answers([vector], [compute_answer(vector.case)]))
    assert verdict == f"PASS the exact profile: 1 passed, in vector set {vector_set}."
    assert json.loads(vector.to_json())["format"] == f"nrsref-vector/{vector_set}"


def test_the_independent_implementation_passes_set_2():
    for vector in SET_2_VECTORS:
        # The library is the definition of ReliefF.
        if "small" in vector.tags and vector.case["parameters"]["prefilter"] != "relieff":
            assert_conforms(IndependentRivals.answer_in_full, vector)


@pytest.mark.parametrize("name", SET_2_MUTANTS)
def test_a_vector_detects_each_mutant_by_its_selection(name):
    vectors = [vector for vector in SET_2_VECTORS if vector.id == f"{vector.method}-{name}"]
    assert vectors
    for vector in vectors:
        with pytest.raises(AssertionError, match=vector.id):
            assert_conforms(SET_2_MUTANTS[name].answer_minimally, vector)


def test_a_wrong_removal_is_located():
    (vector,) = load_vectors(paths=["nrs-last-removal-of-a-tie"])
    with pytest.raises(AssertionError, match=r"step \d, candidate \d: the winner should be"):
        assert_conforms(SET_2_MUTANTS["last-removal-of-a-tie"].answer_in_full, vector)


def test_a_vector_alone_never_imports_a_granulation(tmp_path, run_cli):
    vector = make_vector(
        "case", nrsref.load("bonje-example"), "nrs", granulation="knn", neighbors=1
    )
    path = tmp_path / "case.json"
    path.write_text(vector.to_json().replace('"knn"', '"no_such_module:name"'))
    assert read_vector(path).vector_set == 2
    for command in (["explain", path], ["golden", "cases", "--vector", path]):
        status, _, stderr = run_cli(*command)
        assert status == 2
        assert "would import Python code" in stderr
        assert "--granulation" in stderr
