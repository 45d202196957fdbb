from dataclasses import replace
from pathlib import Path

import pytest

from nrsref.claims import find_claims, measurements, verify
from nrsref.claims.measurements import is_measured, load_measurements, save_measurements
from nrsref.claims.pages import render_page
from nrsref.errors import InputError
from nrsref.methods import PAPERS

PAGE_DIRECTORY = Path(__file__).parents[2] / "docs" / "papers"


@pytest.mark.parametrize("paper_key", PAPERS)
def test_page_is_current(paper_key):
    actual = (PAGE_DIRECTORY / f"{paper_key}.md").read_text(encoding="utf-8")
    expected = render_page(paper_key, load_measurements())
    assert actual == expected, "run: python -m nrsref.claims.pages docs/papers"


def test_measurement_with_another_verdict_is_rejected():
    findings = load_measurements()
    findings["gini/sonar-radii"] = replace(findings["gini/sonar-radii"], verdict="false")
    with pytest.raises(InputError, match="gini/sonar-radii has no measurement"):
        render_page("gini", findings)


def test_every_experiment_has_a_measurement():
    findings = load_measurements()
    assert list(findings) == [claim.id for claim in find_claims() if is_measured(claim)]
    assert all(
        finding.detail for finding in findings.values() if finding.verdict == "not reproduced"
    )


def test_measurements_round_trip(monkeypatch, tmp_path):
    expected = measurements.MEASUREMENTS_PATH.read_bytes()
    findings = load_measurements()
    output_path = tmp_path / "measured.json"
    monkeypatch.setattr(measurements, "MEASUREMENTS_PATH", output_path)
    save_measurements(findings.values())
    assert output_path.read_bytes() == expected


@pytest.mark.parametrize(
    "claim_id", ["bonje/wdbc", "bonje/ionosphere", "gini/sonar-features", "gini/voting-others"]
)
def test_measurement_of_a_quick_experiment_is_current(claim_id):
    (actual,) = verify(claim_id)
    expected = load_measurements()[claim_id]
    assert (actual.computed, actual.detail) == (expected.computed, expected.detail)
