import json

import pytest

ARGUMENTS = ("evaluate", "wine", "--folds", 3)


def test_text_and_json_give_the_held_out_accuracy(run_cli):
    status, stdout, _ = run_cli(*ARGUMENTS)
    data = json.loads(run_cli(*ARGUMENTS, "--json").stdout)
    [mean_line] = [line for line in stdout.splitlines() if line.startswith("selected, mean")]
    assert status == 0
    assert f"{100 * data['accuracy']:.1f} ± {100 * data['accuracy_std']:.1f}" in mean_line
    assert list(data["classifiers"]) == ["knn", "svm", "tree"]
    assert data["majority"]["accuracy"] == pytest.approx(71 / 178, abs=0.01)
    assert data["optimistic"] is None
    assert "optimistic" not in stdout.lower()


def test_optimistic_rows_follow_the_held_out_ones_with_a_warning(run_cli):
    stdout = run_cli(*ARGUMENTS, "--optimistic").stdout
    offsets = [stdout.index(text) for text in ("selected, mean", "optimistic, mean", "Optimistic:")]
    assert offsets == sorted(offsets)
