"""Groups and copies stay in one fold, through every entry point."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

import nrsref
from nrsref.evaluation import compare, evaluate, noise_sweep, scoring, stability, tune

QUICK_OPTIONS = {"folds": 3, "classifiers": "tree"}
TUNED_OPTIONS = {"radii": [0.1, 0.2], "inner_folds": 2, **QUICK_OPTIONS}


@pytest.fixture
def shared_counts(monkeypatch):
    """Return a list that gets, for each scored split, the count of subjects on both of its sides.

    A subject is recognized by its sample name, so the count does not rely on `table.groups`.
    """
    counts = []
    predictor_type = scoring.FoldPredictor

    def make_predictor(table, split, *arguments):
        names = np.array(table.sample_names)
        counts.append(len(set(names[split.train]) & set(names[split.test])))
        return predictor_type(table, split, *arguments)

    monkeypatch.setattr(scoring, "FoldPredictor", make_predictor)
    return counts


@pytest.mark.parametrize("source", ["groups", "copies"])
@pytest.mark.parametrize(
    "run",
    [
        lambda table: evaluate(table, "hangi", **TUNED_OPTIONS),
        lambda table: evaluate(table, "mim", **QUICK_OPTIONS),
        lambda table: stability(table, "hangi", **TUNED_OPTIONS),
        lambda table: noise_sweep(table, "hangi", levels=[0.01], **TUNED_OPTIONS),
        lambda table: tune(table, "hangi", radii=[0.1], max_rows=18, **QUICK_OPTIONS),
        lambda table: nrsref.select(table, "hangi", radius="auto", max_features=1),
        lambda table: compare(table, "hangi", baselines="sfs", max_features=1, **QUICK_OPTIONS),
    ],
    ids=["tuned", "prefix", "stability", "noise", "subsample", "auto-radius", "sfs"],
)
def test_no_inner_or_outer_split_separates_a_group(
    subject_table, copied_table, shared_counts, source, run
):
    table, group_size = (subject_table, 5) if source == "groups" else (copied_table, 2)
    names = tuple(str(index // group_size) for index in range(table.n_samples))
    run(replace(table, sample_names=names))
    assert set(shared_counts) == {0}


def test_groups_remove_the_leak(subject_table):
    table = replace(subject_table, groups=None)
    grouped = evaluate(table, "hangi", groups=subject_table.groups, **QUICK_OPTIONS)
    assert grouped.accuracy < 0.7 < 0.9 < evaluate(table, "hangi", **QUICK_OPTIONS).accuracy
    assert grouped.notes == ("Each of the 12 groups stays in one fold.",)


def test_group_column_is_no_feature(subject_table, run_cli, tmp_path):
    path = tmp_path / "visits.csv"
    rows = np.column_stack([subject_table.groups, subject_table.values, subject_table.labels])
    np.savetxt(path, rows, "%.17g", ",", header="subject,a,b,c,d,class", comments="")
    expected = evaluate(subject_table, folds=3).to_dict()["fold_accuracies"]
    stdout = run_cli("evaluate", path, "--groups", "subject", "--folds", 3, "--json").stdout
    for data in (json.loads(stdout), evaluate(path, groups="subject", folds=3).to_dict()):
        assert (data["features"], data["fold_accuracies"]) == (4, expected)


def test_copies_are_reported_and_can_be_split(copied_table):
    default = evaluate(copied_table, "hangi", classifiers="tree")
    independent = evaluate(copied_table, "hangi", classifiers="tree", split_copies=True)
    assert default.accuracy < 0.65 < 0.85 < independent.accuracy
    assert "Found 50 copies" in default.notes[0]
    assert "--split-copies" in default.notes[0].command_line
    assert independent.notes == ()


def test_natural_repeats_are_not_copies():
    rows = list(itertools.product([0, 1], repeat=2)) * 50
    table = nrsref.DecisionTable.from_arrays(rows, [a ^ b for a, b in rows])
    evaluation = evaluate(table, folds=3)
    assert (evaluation.accuracy, evaluation.notes) == (1, ())
