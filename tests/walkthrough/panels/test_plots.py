"""The scatter plot, the matrix and the curve, for feature a in step 1 of BONJE's example."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from walkthrough.helpers import run_search

import nrsref
from nrsref.rendering import to_plain_text
from nrsref.walkthrough.history import NO_FEATURE
from nrsref.walkthrough.panels.curve import draw_curve
from nrsref.walkthrough.panels.matrix import make_adjacency_plot
from nrsref.walkthrough.panels.scatter import ScatterPlot, choose_axes


@pytest.fixture(scope="module")
def example():
    history, explainer = run_search(nrsref.load("bonje-example"), "bonje", radius=0.3, scale="none")
    return history, explainer, history.make_preview(history.frames[1], 0)


@pytest.fixture
def scatter_plot(example):
    _, explainer, preview = example
    neighborhood = explainer.compute_neighborhood(preview, 0)
    return ScatterPlot(explainer, neighborhood, explainer.get_axis(0), explainer.get_axis(2))


@pytest.fixture
def adjacency_plot(example):
    _, explainer, preview = example
    return make_adjacency_plot(explainer, preview)


@pytest.fixture
def draw_example_curve(example):
    history, _, preview = example
    return partial(draw_curve, history, preview)


def test_scatter_plot_fills_the_members_and_locates_a_click(scatter_plot):
    lines = list(map(to_plain_text, scatter_plot.draw(60, 30)))
    assert re.findall("[@●○▲△]", "".join(lines[2:])) == ["@", "●", "○", "▲"]
    line_index = next(index for index, line in enumerate(lines) if "○" in line)
    assert scatter_plot.find_nearest_sample(lines[line_index].index("○"), line_index, 60, 30) == 3


def test_matrix_is_in_class_order(adjacency_plot):
    lines = map(to_plain_text, adjacency_plot.draw(40, 8)[2:6])
    rows = [line.split("  ", 1)[1].strip() for line in lines]
    # The samples are x3, x4, x1, x2.
    assert rows == ["●████████", "●████", "▲██  ████", "▲██  ████"]


def test_curve_gives_the_target_score(draw_example_curve):
    assert "goal 0.3451" in to_plain_text(draw_example_curve(60, 10)[0])


@pytest.mark.parametrize(("width", "height"), [(0, 0), (1, 1), (9, 5), (44, 16), (198, 43)])
def test_plots_fit_any_size(scatter_plot, adjacency_plot, draw_example_curve, width, height):
    for draw in (scatter_plot.draw, adjacency_plot.draw, draw_example_curve):
        assert len(draw(width, height)) <= max(height, 6)


@pytest.mark.parametrize(("width", "height"), [(42, 16), (71, 27)])
def test_a_matrix_of_pure_granules_has_no_mark_outside_the_class_blocks(width, height):
    labels = np.repeat([0, 1, 2], [59, 71, 48])
    history, explainer = run_search(nrsref.DecisionTable.from_arrays(labels[:, None] + 0.5, labels))
    plot = make_adjacency_plot(explainer, history.make_preview(history.frames[-1], NO_FEATURE))
    _, column_symbols, *rows, _, _ = (
        to_plain_text(line).rstrip() for line in plot.draw(width, height)
    )
    for row in rows:
        expected = "".join("█" if symbol == row[0] else " " for symbol in column_symbols[1:])
        assert row[1:] == expected.rstrip()


def test_the_first_feature_stays_horizontal_when_a_second_joins_it(example):
    history, explainer, _ = example
    previews = [history.make_preview(frame, frame.feature) for frame in history.frames[1:3]]
    names = [[axis.name for axis in choose_axes(explainer, preview)] for preview in previews]
    assert names == [["c", "d"], ["c", "a"]]


def test_coloring_by_region_fills_the_positive_region(example, scatter_plot):
    _, explainer, preview = example
    region = explainer.explain_candidate(preview).positive_region
    lines = list(map(to_plain_text, replace(scatter_plot, positive_region=region).draw(60, 30)))
    assert "positive 1  ○ boundary 3" in lines[0]
    assert re.findall("[@●○▲△]", "".join(lines[2:])) == ["@", "○", "●", "△"]
