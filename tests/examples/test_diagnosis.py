"""Seeded examples with planted conventions and slips, printed by an independent implementation."""

import pytest
from examples.planted import PLANTED_CONVENTIONS, PlantedExample, make_affected_example

from nrsref.examples import diagnosis, verify_example


def verify_planted(tmp_path, example):
    path = tmp_path / "planted.toml"
    path.write_text(example.format_file(), encoding="utf-8")
    return verify_example(path)


def get_verdicts(report, example):
    return {key: value.verdict for key, value in zip(example.values, report.values, strict=True)}


@pytest.mark.parametrize("seed", range(3))
def test_example_without_a_fault_agrees(tmp_path, seed):
    report = verify_planted(tmp_path, PlantedExample(seed))
    assert report.agrees
    assert (report.conventions, report.still_differing) == ({}, [])


@pytest.mark.parametrize("conventions", PLANTED_CONVENTIONS, ids=str)
def test_planted_conventions_are_found(tmp_path, conventions):
    report = verify_planted(tmp_path, make_affected_example(conventions))
    assert not report.agrees
    assert conventions in (report.conventions, *report.diagnosis.alternatives)
    assert report.still_differing == []
    assert {value.verdict for value in report.values} <= {"agrees", "convention"}


@pytest.mark.parametrize("seed", range(2))
def test_slip_in_a_measure_is_not_a_convention(tmp_path, seed):
    example = PlantedExample(seed)
    key = ("bonje.average_entropy", "ab", None)
    example.values[key] = f"{float(example.values[key]) + 0.02:.4f}"
    report = verify_planted(tmp_path, example)
    verdicts = get_verdicts(report, example)
    assert report.conventions == {}
    assert {key: v for key, v in verdicts.items() if v != "agrees"} == {key: "slip"}


@pytest.mark.parametrize(
    ("seed", "conventions", "slip"),
    [
        (0, {}, "granule"),
        (1, {}, "pair"),
        (2, {}, "distance"),
        (3, {}, "lower"),
        (4, {"metric": "manhattan"}, "granule"),
        (5, {"log_base": 2}, "pair"),
    ],
)
def test_inherited_values_are_traced_to_one_slip(tmp_path, seed, conventions, slip):
    example = PlantedExample(seed, slip, **conventions)
    without_slip = PlantedExample(seed, **conventions).values
    changed_keys = [key for key, value in example.values.items() if value != without_slip[key]]
    assert len(changed_keys) > 1

    report = verify_planted(tmp_path, example)
    verdicts = get_verdicts(report, example)
    assert report.conventions == conventions
    assert [key for key, v in verdicts.items() if v == "slip"] == changed_keys[:1]
    assert [key for key, v in verdicts.items() if v == "inherited"] == changed_keys[1:]
    (slip_number,) = report.to_dict()["slips"]
    assert {value.inherited_from for value in report.values} == {None, slip_number}


def test_slip_is_found_after_the_values_that_inherit_it(tmp_path):
    example = PlantedExample(3, "lower")
    example.values = dict(reversed(example.values.items()))
    verdicts = get_verdicts(verify_planted(tmp_path, example), example)
    assert [key[0] for key, v in verdicts.items() if v == "slip"] == ["lower_approximation"]


def test_unfinished_search_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(diagnosis, "MAX_SEARCH_SECONDS", -1)
    report = verify_planted(tmp_path, make_affected_example({"log_base": 2})).to_dict()
    assert (report["complete"], report["conventions"]) == (False, {})
