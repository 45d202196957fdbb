"""Results as frames, and as tables in a notebook."""

from dataclasses import replace

import pytest

from nrsref.evaluation import StabilityResult, evaluate, noise_sweep, stability, tune

QUICK_OPTIONS = {"folds": 2, "classifiers": "tree"}


def test_evaluation_frames_have_a_row_for_each_classifier_or_fold():
    evaluation = evaluate("iris", folds=3, classifiers="tree,bayes")
    frame = evaluation.to_frame().groupby("features", sort=False).mean(numeric_only=True)
    assert frame.index.tolist() == ["selected", "all", "none"]
    assert frame.loc["selected", "accuracy"] == pytest.approx(evaluation.accuracy)
    assert frame.loc["none", "auc"] == 0.5

    folds = evaluation.selected.to_frame()
    assert folds["f1"].mean() == pytest.approx(frame.loc["selected", "f1"])
    assert tuple(folds["subset"][::2]) == evaluation.selected.subsets
    assert folds[["radius"]][::2].to_dict("records") == evaluation.selected.settings


def test_tuning_frame_marks_the_best_trial():
    tuning = tune("iris", radii=[0.1, 0.9], optimistic=True, **QUICK_OPTIONS)
    frame = tuning.to_frame()
    assert frame[frame["best"]]["radius"].tolist() == [tuning.setting["radius"]]
    expected = [trial.get_score("accuracy") for trial in tuning.optimistic]
    assert frame["optimistic_accuracy"].tolist() == expected


def test_stability_frame_lists_the_votes():
    frame = StabilityResult(((1,), (1, 0), (1,)), ("a", "b")).to_frame()
    assert frame.to_numpy().tolist() == [[1, "b", 3, True], [0, "a", 1, False]]
    assert StabilityResult(((),), ("a",)).to_frame().columns.equals(frame.columns)


def test_noise_sweep_has_a_row_for_each_level():
    sweep = noise_sweep("iris", levels=[0.5, 0], **QUICK_OPTIONS)
    expected = [[level, evaluation.accuracy] for level, evaluation in sweep.items()]
    assert sweep.to_frame()[["noise", "accuracy"]].to_numpy().tolist() == expected
    assert sweep._repr_html_().count("<tr") == 3


@pytest.mark.parametrize(
    ("function", "options"), [(evaluate, {}), (stability, {}), (tune, {"radii": [0.2]})]
)
def test_notebook_table_escapes_feature_names(iris, function, options):
    table = replace(iris, names=tuple(f"<b>{name}" for name in iris.names))
    html = function(table, **options, **QUICK_OPTIONS)._repr_html_()
    assert "<table" in html
    assert "&lt;b&gt;petal" in html
    assert "<b>petal" not in html
