import csv
from pathlib import Path

import numpy as np
import pytest
from latex_compiler import compile_latex
from matplotlib.image import imread

from nrsref import Cancelled, DecisionTable
from nrsref.evaluation import compare, load_comparison, load_experiment
from nrsref.evaluation.experiment import BUNDLED_EXPERIMENT_DIRECTORY
from nrsref.statistics import friedman, ranks, wilcoxon_holm

RELEASED_PATH = Path(__file__).parents[1] / "cli" / "released" / "comparison" / "report.json"


@pytest.fixture(scope="module")
def comparison(iris, wine):
    renamed = DecisionTable.from_arrays(iris.values, iris.labels, names=["a_%", "b", "年龄", "λ"])
    methods = {"hangi": "hangi+radius=0.1", "vp_$": {"method": "vpnrs", "alphas": [0.9, 1]}}
    return compare(
        {"花 & co": renamed, "wine": wine.take(range(0, 178, 2))},
        methods,
        baselines="anova",
        classifiers="tree,bayes",
        folds=2,
        inner_folds=2,
        radii=[0.1, 0.2],
        details=True,
        optimistic=True,
    )


def get_cells(table):
    """Return the cells of `table` by row label and column title."""
    columns, rows = table.collect_cells()
    return {
        (label, column.title): cell
        for label, *cells in rows
        for column, cell in zip(columns[1:], cells, strict=True)
    }


@pytest.mark.parametrize("metric", ["accuracy", "balanced", "f1", "auc"])
def test_metric_table_has_spread_best_and_wins(comparison, metric):
    cells = get_cells(comparison.report.tables[f"{metric}-bayes"])
    means = {}
    for name, table in comparison.tables.items():
        for label, result in table.results.items():
            mean, std = result.scores.get_metric(metric, "bayes")
            assert cells[name, label][1:3] == (100 * mean, 100 * std)
            means[name, label] = round(mean, 12)
        best_mean = max(means[name, label] for label in comparison.labels)
        for label in comparison.labels:
            assert cells[name, label].is_best == (means[name, label] == best_mean)
    signs = [np.sign(means[name, "hangi"] - means[name, "anova"]) for name in comparison.tables]
    expected = "-".join(str(signs.count(sign)) for sign in (1, 0, -1))
    assert cells["hangi wins-ties-loses", "anova"] == expected


def test_each_classifier_has_its_own_tests(comparison):
    for classifier in ("tree", "bayes"):
        scores = [
            [result.scores.accuracy(classifier).mean for result in table.results.values()]
            for table in comparison.tables.values()
        ]
        cells = get_cells(comparison.report.tables[f"rank-tests-{classifier}"])
        assert cells["Friedman (2 df)", "statistic"].value == friedman(ranks(scores)).statistic
        cells = get_cells(comparison.report.tables[f"control-tests-{classifier}"])
        assert cells["anova", "Holm's p"].value == wilcoxon_holm(scores, 0)[1].adjusted_p_value


def test_exactly_the_optimistic_items_are_labelled(comparison):
    report = comparison.report
    assert {"optimistic-auc-tree", "optimistic-subsets", "best-radius"} <= report.tables.keys()
    assert {"radius-wine", "heat-map-wine-vp_$", "rankings-wine"} <= report.figures.keys()
    for key, table in report.tables.items():
        assert table.title.startswith("Optimistic") == key.startswith("optimistic-")
    for key, figure in report.figures.items():
        for text in (figure.caption, figure.heading):
            assert text.startswith("Optimistic") == key.startswith("optimistic-")


def test_csv_has_the_points_of_the_figures(comparison):
    records = csv.reader(comparison.report.render("csv").splitlines())
    values = {tuple(record[:3]): record[3] for record in records}
    point = comparison.tables["wine"].sweeps["vp_$"][1]
    key = ("Points of the grids", "wine, vp_$, radius 0.2, alpha 0.9", "accuracy %")
    assert float(values[key]) == 100 * point.scores.accuracy().mean


@pytest.mark.parametrize(
    "key", ["radius-wine", "heat-map-wine-vp_$", "rankings-wine", "ranks-tree"]
)
def test_figures_are_black_and_white(comparison, tmp_path, key):
    comparison.report.figures[key].save(tmp_path / "figure.png")
    pixels = imread(tmp_path / "figure.png")[..., :3]
    assert (pixels.min(), pixels.max()) == (0, 1)
    assert np.ptp(pixels, axis=2).max() < 0.01


def test_released_comparison_compiles_and_says_what_it_lacks(tmp_path):
    report = load_comparison(RELEASED_PATH, control="all")
    assert ("wine", "hangi") in get_cells(report.tables["balanced-tree"])
    assert not {"auc-tree", "subsets", "hashes"} & report.tables.keys()
    report.save(tmp_path)
    for text in ("lacks the numbers of classes", "lack the macro F1", "lack the AUC"):
        assert text in (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "Against all, on the accuracy of tree" in compile_latex(tmp_path / "report.tex")


@pytest.mark.parametrize("name", ["quick", "bonje", "fnsije", "gini", "nsuncmi", "vpnrs"])
def test_bundled_experiment_passes_validation(name, tmp_path, monkeypatch):
    def cancel_work(activity, fraction):
        raise Cancelled

    monkeypatch.chdir(tmp_path)
    assert (BUNDLED_EXPERIMENT_DIRECTORY / f"{name}.toml").is_file()
    with pytest.raises(Cancelled):
        load_experiment(f"{name}.toml").run(progress=cancel_work)
