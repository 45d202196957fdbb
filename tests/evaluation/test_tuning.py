from dataclasses import replace

import numpy as np
import pytest

import nrsref
from nrsref import METHODS, Cancelled, DecisionTable, InputError
from nrsref.evaluation import evaluate, tune
from nrsref.evaluation.config import SearchConfig, TuningConfig
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.splits import make_splits
from nrsref.evaluation.tuning import run_tuning
from nrsref.methods import BALL, Paper
from nrsref.progress import ignore_progress

QUICK_OPTIONS = {"folds": 2, "classifiers": "tree"}
NEW_PAPER = Paper("new", "A. Author", 2030, "A title", "A journal", "10.0/0")


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        ("hangi", {}, {"radius": (40, 0.025, 1)}),
        ("bonje", {}, {"radius": (20, 0.05, 1)}),
        ("vpnrs", {}, {"radius": (10, 0.05, 0.5), "alpha": (11, 0.5, 1)}),
        ("vpnrs", {"radius": 0.1}, {"alpha": (11, 0.5, 1)}),
        ("fnsije-ks", {}, {"radius": (20, 0, 0.95), "ks_level": (5, 0.001, 0.1)}),
        ("hangi", {"scale": "none"}, {"radius": (40, 0.075, 3)}),
        ("fnrs", {"scale": "none"}, {"radius": (20, 0, 0.95)}),
        # The general grid ends at 1, which is the fuzzy granulation's exclusive limit.
        (replace(METHODS["fnrs"], paper=NEW_PAPER, grids={}), {}, {"radius": (39, 0.025, 0.975)}),
    ],
)
def test_default_grid_has_the_expected_length_and_bounds(iris, method, options, expected):
    search = SearchConfig.from_options(method, **options)
    grid = TuningConfig.from_options(search.list_tunable_options(), {}).make_grid(search, iris)
    actual = {option: (len(values), values[0], values[-1]) for option, values in grid.items()}
    assert actual == expected


def test_new_method_is_tuned_over_its_own_grids(iris):
    grids = {"radius": "0.1,0.2", "max_features": "1:2:1"}
    method = replace(METHODS["hangi"], name="new", paper=NEW_PAPER, grids=grids)
    tuning = tune(iris, method, **QUICK_OPTIONS)
    assert tuning.grid == {"radius": (0.1, 0.2), "max_features": (1, 2)}
    assert [trial.mean_size for trial in tuning.trials] == [1, 1, 2, 2]


def test_method_without_a_radius_tunes_its_other_options(iris):
    method = replace(METHODS["vpnrs"], name="new", granulation=replace(BALL, options=()))
    assert list(tune(iris, method, **QUICK_OPTIONS).grid) == ["alpha"]
    with pytest.raises(InputError, match="nothing to tune"):
        tune(iris, method, alpha=1)
    with pytest.raises(InputError, match="does not take the option radius"):
        nrsref.select(iris, method, radius="auto")


@pytest.mark.parametrize(
    ("method", "grids"),
    [
        ("hangi", {"radii": "0.02:0.5:0.02"}),
        ("vpnrs", {"radii": [0.1, 0.3], "alphas": [0.8, 1]}),
        ("fnsije-ks", {"radii": [0.1, 0.3], "ks_levels": [1e-9, 0.1]}),
    ],
)
def test_trials_equal_separate_evaluations(wine, method, grids):
    tuning = tune(wine, method, **grids, **QUICK_OPTIONS)
    for trial in tuning.trials:
        expected = evaluate(wine, method, **trial.setting, **QUICK_OPTIONS).selected
        assert trial.scores.to_dict() == expected.scores.to_dict()
        assert trial.subsets == expected.subsets
    best_accuracy = max(trial.get_score("accuracy") for trial in tuning.trials)
    assert tuning.best.get_score("accuracy") == best_accuracy
    assert tuning.result.selected == nrsref.select(wine, method, **tuning.setting).selected


def test_index_h_prefers_a_smaller_subset(wine):
    assert tune(wine, "hangi", radii=[0.05, 0.5], by="accuracy").setting == {"radius": 0.5}
    best = tune(wine, "hangi", radii=[0.05, 0.5], by="h").best
    assert best.setting == {"radius": 0.05}
    expected = 0.382 * (1 - best.mean_size / 13) + 0.618 * best.get_score("accuracy")
    assert best.get_score("h") == pytest.approx(expected)


def test_random_labels_score_at_chance_unless_optimistic():
    rng = np.random.default_rng(1)
    table = DecisionTable.from_arrays(rng.random((60, 500)), rng.permutation(60) % 2)
    tuning = tune(table, "hangi", radii="0.1:0.3:0.05", optimistic=True)
    held_out_accuracy = np.mean([trial.get_score("accuracy") for trial in tuning.trials])
    optimistic_accuracy = np.mean([trial.get_score("accuracy") for trial in tuning.optimistic])
    assert held_out_accuracy == pytest.approx(0.5, abs=0.13)
    assert optimistic_accuracy > held_out_accuracy + 0.1


def test_auto_radius_is_the_one_that_tune_recommends(iris):
    result = nrsref.select(iris, "vpnrs", radius="auto", alpha=1)
    tuning = tune(iris, "vpnrs", alpha=1)
    assert result.parameters.radius == tuning.setting["radius"]
    assert result.selected == tuning.result.selected


def test_setting_that_selects_nothing_is_not_recommended(iris):
    imbalanced_labels = np.random.default_rng(0).permutation(150) // 130
    table = DecisionTable.from_arrays(iris.values, imbalanced_labels)
    tuning = tune(table, "nrs", radii=[0.02, 2], classifiers="tree")
    assert tuning.trials[1].get_score("accuracy") > tuning.trials[0].get_score("accuracy")
    assert tuning.setting == {"radius": 0.02}


def test_large_table_is_tuned_on_a_sample_and_searched_whole(wine):
    tuning = tune(wine, radii=[0.1], max_rows=50, classifiers="tree")
    assert sum(sum(fold.test_counts) for fold in tuning.best.scores.fold_counts) == 50
    assert tuning.result.table.n_samples == 178
    assert "Tuned on 50 of the 178 rows." in tuning.notes


@pytest.mark.parametrize("optimistic", [False, True])
def test_progress_increases_from_zero_to_one(iris, optimistic):
    fractions = []

    def record_fraction(activity, fraction):
        fractions.append(fraction)

    tune(iris, radii=[0.1, 0.2], folds=2, optimistic=optimistic, progress=record_fraction)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_progress_callback_can_cancel(iris):
    def cancel_after_start(activity, fraction):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        tune(iris, progress=cancel_after_start)


def test_fixed_radius_leaves_nothing_to_tune(iris):
    with pytest.raises(InputError, match="nothing to tune"):
        tune(iris, radius=0.1)


@pytest.mark.parametrize("criterion", ["accuracy", "h"])
def test_auc_chooses_if_no_setting_beats_the_majority_class(rare_class_table, criterion):
    grids = {"max_features": [1, 3]}
    options = {"radius": 0.15, "folds": 3, "classifiers": "bayes"}
    tuning = tune(rare_class_table, "mim", grids=grids, by=criterion, **options)
    assert (tuning.by, tuning.setting) == ("auc", {"max_features": 3})
    assert "the AUC chose" in tuning.notes[0]
    expected = evaluate(rare_class_table, "mim", max_features=3, **options).selected.scores
    assert tuning.to_dict()["best"]["auc"] == expected.get_metric("auc").mean


def test_tuning_in_a_fold_uses_the_classifiers_and_the_seed(wine):
    options = {"radii": "0.05:0.3:0.05", "classifiers": "tree", "seed": 3}
    evaluation = evaluate(wine, "hangi", folds=3, inner_folds=2, **options)
    expected = [
        tune(wine.take(split.train), "hangi", folds=2, **options).setting
        for split in make_splits(wine, 3, 3)
    ]
    assert evaluation.selected.settings == expected


def test_default_method_chooses_its_radius_without_tuning(wine):
    evaluation = evaluate(wine, radius="auto", by="h", **QUICK_OPTIONS)
    results = [nrsref.select(wine.take(split.train)) for split in make_splits(wine, 2, 0)]
    assert evaluation.to_dict()["tuning"] is None
    assert evaluation.selected.settings == [{"radius": r.parameters.radius} for r in results]
    assert "without a classifier" in evaluation.notes[0]


def test_automatic_radius_is_refined_around_the_best_coarse_one(wine):
    selector = MethodSelector.from_options("hangi", {"radius": "auto"}, classifiers="svm")
    tuning = run_tuning(wine, selector.search, selector.tuning, ignore_progress)
    coarse = tune(wine, "hangi", radii=[0.05, 0.1, 0.2, 0.4, 0.8], classifiers="svm")
    refined_radii = {0.2: {0.15, 0.3}, 0.4: {0.3, 0.6}, 0.8: {0.6, 1}}[coarse.setting["radius"]]
    assert tuning.grid["radius"] == tuple(sorted({*coarse.grid["radius"], *refined_radii}))
    assert tuning.best.get_score("accuracy") >= coarse.best.get_score("accuracy")


def test_options_that_are_not_numbers_can_have_a_grid(iris):
    grids = {"metric": "chebyshev,3,1", "prune": "true,false"}
    tuning = tune(iris, "nrs", radius=0.1, grids=grids, **QUICK_OPTIONS)
    assert tuning.grid == {"metric": (3, "chebyshev", "manhattan"), "prune": (False, True)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grids": [0.1]}, "must map"),
        ({"grids": {"radios": [0.1]}}, "cannot have a grid"),
        ({"grids": {"missing": "drop,value"}}, "cannot have a grid"),
        ({"grids": {"metric": []}}, "holds no value"),
        ({"grids": {"max_features": "1.5"}}, "must be an integer"),
        ({"grids": {"radius": [0.1]}, "radii": [0.1]}, "not both"),
        ({"grids": {"threshold": [0.1]}, "threshold": 0}, "not both"),
        ({"neighbor_counts": [3]}, "neighbors applies only with"),
    ],
)
def test_invalid_grids_are_rejected(iris, options, message):
    with pytest.raises(InputError, match=message):
        tune(iris, **options)
