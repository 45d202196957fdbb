"""The narration of the default method, of other searches and of other granules."""

import math
import re

import numpy as np
import pytest
from walkthrough.helpers import get_cell_texts, make_mixed_table, render_document, run_search

import nrsref
from nrsref.walkthrough.descriptions import describe_frame, format_frame_title
from nrsref.walkthrough.panels.distances import list_distances

WINE = nrsref.load("wine")


def test_the_default_method_explains_its_origin_radius_and_threshold():
    history, explainer = run_search(WINE, "hangi-loo", radius=None)
    text = render_document(history, explainer)
    assert "ours, from none of the papers" in text
    assert f"0.6, 0.9, it chose {history.search.parameters.radius}" in text
    empty_score = history.steps[0].previous_score
    threshold = max(0.005 * empty_score, 0.5 * history.result.score / math.sqrt(WINE.n_samples))
    assert f"needs over {threshold:.4f}. That default threshold" in text


def test_a_winner_from_the_pair_lookahead_names_its_partner():
    values = np.random.default_rng(0).integers(2, size=(200, 4))
    table = nrsref.DecisionTable.from_arrays(values, values[:, 1] ^ values[:, 3], names=[*"abcd"])
    history, _ = run_search(table, "hangi-loo")
    assert "This one and d are the best pair" in describe_frame(history, history.frames[1])


def test_a_removal_previews_the_subset_without_the_candidate():
    history, explainer = run_search(WINE, "nrs", search="backward")
    frame = history.frames[2]
    assert format_frame_title(history, frame) == f"Step 2: remove {WINE.names[frame.feature]}"
    assert "Removing it leaves the score at 1.0000" in describe_frame(history, frame)
    details = explainer.explain_candidate(history.make_preview(frame, frame.feature))
    assert details.preview.subset_after == frame.event.next_subset
    assert "The best removal, of " in describe_frame(history, history.frames[-2])


def test_an_exhaustive_search_does_not_call_its_step_the_best_of_the_round():
    history, explainer = run_search(make_mixed_table(45), search="exhaustive", include=[4])
    text = render_document(history, explainer)
    assert "Included by request: " in text
    assert "this feature is in the best one" in text
    assert "That is the best of" not in text


@pytest.mark.parametrize(
    "options", [{"scale": "robust"}, {"discretize": "frequency"}], ids=["robust", "binned"]
)
def test_distances_use_the_values_that_the_engine_scales(options):
    values = np.array([*range(19), 9999], dtype=float)[:, None] * [1.5, -0.5]
    table = nrsref.DecisionTable.from_arrays(values, np.arange(20) // 10, id="none")
    history, explainer = run_search(table, **options)
    neighborhood = explainer.compute_neighborhood(history.make_preview(history.frames[1], 0), 3)
    system = history.search.reference_system
    expected = [float(system.distance(3, sample, [0])) for sample in range(20)]
    assert neighborhood.distances == pytest.approx(expected)


def test_granules_without_a_metric_list_memberships_and_no_distance():
    history, explainer = run_search(make_mixed_table(15), "fuzzy-rough")
    neighborhood = explainer.compute_neighborhood(history.make_preview(history.frames[1], 0), 2)
    listing = list_distances(explainer, neighborhood)
    assert [column.title for column in listing.table.columns] == ["sample", "granule", "membership"]
    expected = history.search.reference_system.fuzzy_granule(2, [0])
    degrees = [float(row[-1]) for row in get_cell_texts(listing)]
    assert degrees == pytest.approx([float(expected.get(y, 0)) for y in listing.keys], abs=1e-3)
    assert not re.search(r"radius \d", render_document(history, explainer))
