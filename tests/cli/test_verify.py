import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from nrsref.claims import find_claims, verification
from nrsref.claims.model import ClaimVerdict

RELEASED_REPORT_PATH = Path(__file__).with_name("released") / "verify-vpnrs.json"
SMALL_CSV = "a,class\n0.5,N\n0.7,R\n0.9,R\n"


def collapse_whitespace(text):
    return " ".join(text.split())


def test_default_run_gives_every_recorded_verdict(run_cli):
    status, stdout, _ = run_cli("verify", "--json")
    report = json.loads(stdout)
    claims = find_claims()
    assert (status, report["unexpected"], report["format"]) == (0, [], "nrsref-verify/1")
    assert sum(report["counts"].values()) == len(report["claims"]) == len(claims)
    assert all(report["counts"][verdict] for verdict in ClaimVerdict)
    for entry, claim in zip(report["claims"], claims, strict=True):
        if entry["verdict"] == "skipped":
            assert claim.kind == "experiment"
            assert re.search("--slow|--data-dir", entry["detail"])
        elif entry["verdict"] in ("misprint", "false", "cannot be checked"):
            assert entry["detail"]
        else:
            assert entry["ours"]
            assert entry["computed"]


def test_json_has_the_keys_and_values_of_the_release(run_cli):
    def mask_prose(report):
        for entry in report["claims"]:
            for key in ("claim", "note", "working"):
                entry[key] = len(entry[key]) > 0
            if entry["verdict"] == "misprint":
                entry["detail"] = len(entry["detail"]) > 0
        return report

    result = run_cli("verify", "vpnrs", "--json", "--verdict", "false", "--verdict", "misprint")
    expected = json.loads(RELEASED_REPORT_PATH.read_text(encoding="utf-8"))
    # The claims on reducts are newer than the release.
    expected["counts"]["holds"] += 1
    expected["counts"]["skipped"] += 1
    assert mask_prose(json.loads(result.stdout)) == mask_prose(expected)


def test_paper_report_lists_location_values_and_verdict(run_cli):
    status, stdout, _ = run_cli("verify", "VPNRS")
    assert status == 0
    assert "vpnrs/example-1 (Example 1): holds" in stdout
    assert re.search(r"I\(S, T\) +0\.80 +0\.80\n", stdout)
    assert "bonje/" not in stdout
    assert "Derivation" not in stdout
    assert stdout.splitlines()[-1].split() == ["claims", str(len(find_claims("vpnrs")))]


def test_report_fits_the_terminal_and_marks_mismatches(run_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    stdout = run_cli("verify", "bonje").stdout
    assert max(map(len, stdout.splitlines())) <= 80
    assert re.search(r"Ionosphere +13 +12 +differs\n", stdout)
    assert "and 16 values in agreement" in stdout


def test_derivation_of_a_counterexample_shows_its_granules(run_cli):
    stdout = run_cli("verify", "nsuncmi/nsu-range").stdout
    assert '"the NSU of two features lies in [0, 1]"' in stdout
    assert "x1: a = 4, b = 1, class A" in stdout
    assert "Under {a, b}: N(x1) = {x1}, N(x2) = {x2}" in stdout


def test_single_claim_shows_its_derivation(run_cli):
    status, stdout, _ = run_cli("verify", "bonje/example-entropies")
    assert status == 0
    assert "a: printed 0.041, computed 0.0408" in collapse_whitespace(stdout)
    assert "joint_ratio(x4) = 1 decision_precision = 1/4" in collapse_whitespace(stdout)


def test_slow_claim_runs_when_it_is_named(run_cli):
    (entry,) = json.loads(run_cli("verify", "nsuncmi/glass-id", "--json").stdout)["claims"]
    assert entry["verdict"] == "not reproduced"
    assert max(float(value["ours"]) for value in entry["values"]) < 75
    assert float(re.search(r"Unscaled, they give KNN ([\d.]+\d)", entry["detail"])[1]) > 95


def test_verdict_option_filters_the_claims(run_cli):
    filters = ["--verdict", "false", "--verdict", "Cannot be checked"]
    report = json.loads(run_cli("verify", "vpnrs", "--json", *filters).stdout)
    assert {entry["verdict"] for entry in report["claims"]} == {"false", "cannot be checked"}


def test_unexpected_verdict_exits_1_and_is_always_listed(run_cli, monkeypatch):
    (claim,) = find_claims("bonje/theorem-2")
    claims = (replace(claim, verdict=ClaimVerdict.FALSE), *find_claims("bonje/theorem-3"))
    monkeypatch.setattr(verification, "find_claims", lambda query: claims)
    status, stdout, stderr = run_cli("verify", "--verdict", "misprint")
    assert status == 1
    assert "RECORDED AS" in stdout
    assert "theorem-3" not in stdout
    assert "1 verdict not as recorded: bonje/theorem-2" in stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["bonj"], "choose from gini, bonje"),
        (["theorem-4"], "Did you mean bonje/theorem-4?"),
        (["bonje/theorem4"], "Did you mean bonje/theorem-4?"),
        (["--data-dir", "no such directory"], "is not a directory; --data-dir takes"),
        (["--verdict", "wrong"], "invalid choice"),
    ],
)
def test_invalid_argument_prints_one_message(run_cli, arguments, expected_message):
    status, stdout, stderr = run_cli("verify", *arguments)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert expected_message in stderr


@pytest.mark.parametrize(
    ("claim_id", "module"),
    [
        ("gini/critical-value", "scipy.stats"),
        ("fnsije/glass-id", "sklearn.neighbors"),
        ("nsuncmi/sizes", "sklearn.svm"),
    ],
)
def test_missing_extra_skips_the_claim(run_cli, monkeypatch, claim_id, module):
    monkeypatch.setitem(sys.modules, module, None)
    status, stdout, _ = run_cli("verify", claim_id)
    assert status == 0
    assert ": skipped" in stdout
    assert "'sklearn'" in stdout
    assert "--max-features" not in stdout


def test_missing_dataset_skips_the_claim(run_cli, tmp_path):
    assert "--data-dir" in run_cli("verify", "bonje/wpbc").stdout
    status, stdout, _ = run_cli("verify", "bonje/wpbc", "--data-dir", tmp_path)
    assert status == 0
    assert ": skipped" in stdout
    assert "wpbc.csv" in stdout


@pytest.mark.parametrize(
    ("claim_id", "file_name", "expected_shape"),
    [
        ("bonje/wpbc", "wpbc.csv", "194 samples and 32 features"),
        ("vpnrs/shapes-segmentation", "segmentation.csv", "210 samples and 19 features"),
    ],
)
def test_dataset_of_another_shape_skips_the_claim(
    run_cli, tmp_path, claim_id, file_name, expected_shape
):
    (tmp_path / file_name).write_text(SMALL_CSV)
    status, stdout, _ = run_cli("verify", claim_id, "--data-dir", tmp_path)
    assert status == 0
    assert ": skipped" in stdout
    assert f"{expected_shape}; this one has 3 and 1" in collapse_whitespace(stdout)


def test_unreadable_dataset_exits_2(run_cli, tmp_path):
    (tmp_path / "wpbc.csv").write_text("")
    status, stdout, stderr = run_cli("verify", "bonje/wpbc", "--data-dir", tmp_path)
    assert (status, stdout) == (2, "")
    assert "wpbc.csv" in stderr
