"""Mutants fail the vectors, and correct implementations that share no code with nrsref pass."""

import json
import shutil
import subprocess

import pytest
from oracle.bundled import SMALL_VECTORS, VECTORS_BY_ID
from oracle.independent import IndependentImplementation
from oracle.mutants import MUTANTS

from nrsref.oracle import GOLDEN_DIRECTORY, assert_conforms
from nrsref.oracle.conformance import check_answer, check_answers
from nrsref.oracle.fuzzing import fuzz_implementation
from nrsref.oracle.profiles import ScoreTolerance, is_in_profile
from nrsref.oracle.testing import call_implementation

SET_1_VECTORS = [vector for vector in SMALL_VECTORS if vector.vector_set == 1]
QUICK_VECTORS = [vector for vector in SET_1_VECTORS if len(vector.case["rows"]) < 100]
# Which vectors these fail depends on how the platform rounds.
ROUNDING_MUTANTS = ("float64", "float32", "ties-by-bits")


def is_failing(implementation, vector):
    answer = call_implementation(implementation, vector.case)
    return check_answer(vector, answer, ScoreTolerance()).status == "failed"


def test_independent_implementation_passes():
    for vector in QUICK_VECTORS:
        assert_conforms(IndependentImplementation.answer_in_full, vector)


@pytest.mark.parametrize("name", MUTANTS)
def test_vectors_detect_mutant(name):
    mutant = MUTANTS[name]
    vectors = [vector for vector in SET_1_VECTORS if vector.id == f"{vector.method}-{name}"]
    assert any(is_failing(mutant.answer_minimally, vector) for vector in vectors)
    if name not in ROUNDING_MUTANTS:
        assert [
            vector.id for vector in vectors if not is_failing(mutant.answer_in_full, vector)
        ] == []


def test_float64_passes_only_the_float_profile():
    float_safe_vectors = [vector for vector in QUICK_VECTORS if is_in_profile(vector, "float")]
    assert len(float_safe_vectors) >= 300
    vectors = [*float_safe_vectors, VECTORS_BY_ID["on-the-radius-1"]]
    implementation = MUTANTS["float64"].answer_in_full
    answers = (call_implementation(implementation, vector.case) for vector in vectors)
    report = check_answers(vectors, answers)
    assert [failure.vector.id for failure in report.failures] == ["on-the-radius-1"]
    assert (report.passed, report.profile_passed) == (False, "float")


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("strict-radius", "nrs"),
        ("float64", "hangi"),
        ("unsquared-radius", "hangi"),
        ("last-of-a-tie", "nrs"),
        ("missing-as-match", "hanmi"),
        ("stops-late", "vpnrs"),
        ("printed-eq-18", "nsuncmi"),
    ],
)
def test_fuzzer_shrinks_mutant_to_few_rows(name, method):
    implementation = MUTANTS[name].answer_in_full
    (failure,) = fuzz_implementation(implementation, [method], seed=1, shrink_timeout=600).failures
    assert len(failure.vector.case["rows"]) <= 6
    assert len(failure.vector.case["kinds"]) <= 3
    assert is_failing(implementation, failure.vector)
    assert not is_failing(IndependentImplementation.answer_in_full, failure.vector)


def test_fuzzer_shrinks_case_that_raises():
    def raise_on_missing_cell(case):
        if any(None in row for row in case["rows"]):
            raise ZeroDivisionError
        return IndependentImplementation.answer_in_full(case)

    (failure,) = fuzz_implementation(raise_on_missing_cell, ["nrs"], shrink_timeout=600).failures
    assert "ZeroDivisionError" in failure.divergence.detail
    assert failure.vector.table.values.shape == (2, 1)


def test_c_example_passes(run_cli, tmp_path):
    compiler = shutil.which("cc") or pytest.skip("no C compiler")
    executable = tmp_path / "example"
    flags = ["-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic"]
    source = GOLDEN_DIRECTORY / "example.c"
    subprocess.run([compiler, *flags, "-o", executable, source, "-lm"], check=True)
    result = run_cli("conform", "--method", "nrs", "--method", "hangi", "--json", "--", executable)
    report = json.loads(result.stdout)
    assert result.status == 0, [case for case in report["cases"] if case["divergence"]]
    assert "granules" in report["checked"]
    for case in report["cases"]:
        if case["status"] != "passed":
            assert {"prefilter", "extreme"} & set(VECTORS_BY_ID[case["id"]].tags), case["id"]
