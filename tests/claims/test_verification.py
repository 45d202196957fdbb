"""Each verdict must follow from the computation, and change when a printed value changes."""

from dataclasses import replace

import pytest

from nrsref.claims import find_claims, verify
from nrsref.claims.arithmetic.ranks import compute_f_statistic
from nrsref.claims.cases import StatementCase
from nrsref.claims.context import DatasetCache
from nrsref.claims.model import RecordedCounterexample
from nrsref.claims.report import collect_fields
from nrsref.claims.statements import bonje
from nrsref.claims.verification import verify_claim
from nrsref.errors import ErrorKind, InputError


def verify_modified(claim_id, **changes):
    (claim,) = find_claims(claim_id)
    return verify_claim(replace(claim, **changes), DatasetCache())


def verify_with_printed_value(claim_id, label, value):
    (claim,) = find_claims(claim_id)
    return verify_modified(claim_id, printed={**claim.printed, label: value})


def test_wrong_digit_is_detected_and_quantified():
    finding = verify_with_printed_value("bonje/table-17", "χ² SVM", "7.6")
    assert finding.verdict == "not reproduced"
    assert finding.is_unexpected
    assert "3 of 4 agree" in finding.detail
    assert "(χ² SVM)" in finding.detail


def test_recorded_verdict_does_not_affect_the_result():
    assert verify_modified("bonje/theorem-3", verdict="false").verdict == "holds"
    assert verify_modified("nsuncmi/nsu-range", verdict="holds").verdict == "false"


def test_note_is_omitted_under_another_verdict():
    expected = verify_modified("bonje/table-22-statistics")
    unexpected = verify_with_printed_value("bonje/table-22-statistics", "F SVM", "2.7")
    assert "note" in collect_fields(expected, include_summaries=True)
    assert "note" not in collect_fields(unexpected, include_summaries=True)


def test_misprint_requires_the_recorded_correction():
    claim_id = "bonje/f-given-twice"
    assert verify_modified(claim_id).verdict == "misprint"
    assert verify_modified(claim_id, corrected_values={"second": "2.7"}).verdict == "not reproduced"
    assert verify_with_printed_value(claim_id, "first", "2.5").verdict == "not reproduced"
    assert verify_with_printed_value(claim_id, "second", "2.6329").verdict == "holds"


def test_failing_correction_makes_the_claim_false():
    statement = "nsuncmi.check_printed_interaction_is_ncmi"
    assert verify_modified("nsuncmi/equation-18", corrected_statement=statement).verdict == "false"


def test_seeded_tables_refute_a_statement_without_recorded_counterexamples():
    finding = verify_modified("nsuncmi/nsu-range", counterexamples=())
    assert finding.verdict == "false"
    assert "NSU = -" in finding.detail


def test_true_statement_reports_its_table_count():
    assert "on 50 seeded tables (tried, not proved)" in verify_modified("bonje/theorem-3").computed


def test_statement_without_instances_cannot_be_checked(monkeypatch):
    monkeypatch.setattr(bonje, "check_nothing", lambda case: [], raising=False)
    finding = verify_modified("bonje/theorem-3", statement="bonje.check_nothing")
    assert finding.verdict == "cannot be checked"


def test_witness_must_refute_the_negation():
    constant_case = StatementCase(((0, 0), (0, 0)), "AB")
    witness = RecordedCounterexample("bonje.check_entropy_never_rises", constant_case)
    finding = verify_modified("bonje/theorem-4", counterexamples=(witness,))
    assert finding.verdict == "not reproduced"


def test_printed_value_without_a_computed_one_raises():
    with pytest.raises(LookupError, match="uncomputed"):
        verify_with_printed_value("bonje/table-17", "uncomputed", "1")


def test_f_from_table_7_is_not_significant():
    finding = verify_modified("bonje/svm-from-table-7")
    computed = {value.label: value.computed for value in finding.values}
    assert round(float(computed["F"]), 2) == 0.43
    assert computed["significant"] == "no"


@pytest.mark.parametrize(
    ("mean_ranks", "expected_verdict"),
    [([1.6, 3.4, 2.5, 2.5], "holds"), ([1.7, 3.3, 2.5, 2.5], "not reproduced")],
)
def test_bound_on_the_rank_lead_is_tight(mean_ranks, expected_verdict):
    # The critical distance, 1.71, lies between the leads 1.8 and 1.6.
    arguments = {"level": 0.1, "tests": {"possible": [compute_f_statistic(mean_ranks, 6), 4, 6, 1]}}
    finding = verify_modified("fnsije/knn-post-hoc", arguments=arguments)
    assert finding.verdict == expected_verdict
    assert f"a lead of {mean_ranks[1] - mean_ranks[0]:.2f} at most" in finding.values[0].derivation


def test_progress_reports_the_claim_and_a_valid_fraction():
    calls = []
    list(verify("gini/sonar-radii", progress=lambda *arguments: calls.append(arguments)))
    assert len(calls) > 10
    assert all(activity == "gini/sonar-radii" and 0 <= fraction < 1 for activity, fraction in calls)


def test_skipped_finding_names_python_keywords():
    (claim,) = find_claims("bonje/lung")
    finding = verify_claim(claim, DatasetCache(), slow=False)
    assert finding.detail == "slow=True, and lung.csv in a directory set by data_dir"


@pytest.mark.parametrize(
    ("parameter", "kind"), [("query", ErrorKind.UNKNOWN_NAME), ("data_dir", ErrorKind.FILE_ACCESS)]
)
def test_invalid_argument_raises_before_iteration(parameter, kind):
    with pytest.raises(InputError) as raised:
        verify(**{parameter: "nonexistent"})
    assert (raised.value.kind, raised.value.parameter) == (kind, parameter)
    assert "--" not in str(raised.value)
