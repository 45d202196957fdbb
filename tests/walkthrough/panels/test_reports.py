"""The data, a pair, a challenger and a feature's history display the reference's values."""

import re

import numpy as np
import pytest
from walkthrough.helpers import get_cell_texts, make_mixed_table, run_search

import nrsref
from nrsref.reference import gini, neighborhood
from nrsref.rendering import render_text
from nrsref.walkthrough.panels.candidates import describe_unlisted_matches
from nrsref.walkthrough.panels.challenger import compare_candidates
from nrsref.walkthrough.panels.data import describe_columns, list_values
from nrsref.walkthrough.panels.feature import trace_feature
from nrsref.walkthrough.panels.pair import describe_pair

WINE = nrsref.load("wine")


def render_blocks(blocks):
    return render_text(blocks, width=1000)


def compare_with_winner(history, explainer, frame, feature):
    features = (frame.feature, feature)
    pair = [explainer.explain_candidate(history.make_preview(frame, item)) for item in features]
    return compare_candidates(history, explainer, *pair)


def test_a_cell_has_its_value_as_read_and_as_scaled():
    _, explainer = run_search(WINE, max_features=1)
    rows = get_cell_texts(list_values(explainer, [0]))
    assert rows[0] == ["● x1", f"14.23 ({(14.23 - 11.03) / (14.83 - 11.03):.4f})"]


def test_the_columns_have_their_types_missing_cells_and_roles(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("name,size,color,unit,class\np,1,red,7,y\nq,?,blue,7,y\nr,5,red,7,n\n")
    _, explainer = run_search(nrsref.load(path, id="name"))
    rows = {row[0]: row[1:] for row in get_cell_texts(describe_columns(explainer).listing)}
    assert rows["size"] == ["numeric", "1", "1 to 5"]
    assert rows["color"][0] == "nominal"
    assert rows["unit"][-1].startswith("set aside")
    assert rows["name"][-1].startswith("set aside")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", 3])
def test_a_pair_has_the_gaps_distance_and_membership_of_the_reference(metric):
    history, explainer = run_search(make_mixed_table(15), metric=metric, include=[0, 3, 4])
    system = history.search.reference_system
    preview = history.make_preview(history.frames[0], 0)
    sample_neighborhood = explainer.compute_neighborhood(preview, 3)
    for other in range(15):
        blocks = describe_pair(explainer, sample_neighborhood, other)
        gaps = [float(blocks[1].get_row(index)[-1]) for index in range(3)]
        assert gaps == pytest.approx(
            [float(system.gap(3, other, item)) for item in (0, 3, 4)], abs=1e-4
        )
        distance, relation = re.search(r"= (\S+) (.) δ = 0.2", render_blocks(blocks)).groups()
        assert float(distance) == pytest.approx(
            float(system.distance(3, other, (0, 3, 4))), abs=1e-5
        )
        assert (relation == "≤") == (other in system.granule(3, (0, 3, 4)))


def test_a_challenger_is_compared_by_sample_and_by_class():
    history, explainer = run_search(WINE, radius=0.15, max_features=2)
    frame = history.frames[2]
    report = compare_with_winner(history, explainer, frame, 12)
    system = history.search.reference_system
    subsets = (frame.subset, (*frame.subset, frame.feature), (*frame.subset, 12))
    granules = [system.granules(subset) for subset in subsets]
    terms = np.array(
        [
            [float(gini.granule_impurity(item, system.classes, x)) for x in range(178)]
            for item in granules
        ]
    )
    leads = terms[2] - terms[1]
    displayed_leads = [float(row[-1]) for row in get_cell_texts(report.listing)]
    assert displayed_leads == pytest.approx(leads[report.listing.keys], abs=1e-4)
    assert displayed_leads == sorted(displayed_leads, reverse=True)

    text = render_blocks(report.blocks)
    assert re.search(rf"class 2 .* {leads[WINE.labels == 1].sum():.4f}$", text, re.M)
    before, winner, challenger = (
        neighborhood.positive_region(item, system.classes) for item in granules
    )
    assert (
        f"alcohol makes {len(winner - before)} samples pure; proline leaves "
        f"{len(winner - before - challenger)} of them mixed with class"
    ) in text


@pytest.mark.parametrize("method", ["hangi-loo", "nrs", "vpnrs", "hanmi", "fuzzy-rough"])
def test_the_leads_add_up_to_the_margin_of_a_score_that_is_a_mean(method):
    history, explainer = run_search(make_mixed_table(45), method, max_features=1)
    step = history.steps[0]
    challenger = next(item for item in step.candidates if item.score != step.score)
    report = compare_with_winner(history, explainer, history.frames[1], challenger.feature)
    total_lead = float(report.blocks[-1].get_row(3)[-1])
    assert total_lead == pytest.approx(45 * abs(step.score - challenger.score), abs=1e-3)


def test_a_copy_of_a_feature_is_made_redundant_by_its_selection():
    values = WINE.values[:, [12, 12, 9]]
    table = nrsref.DecisionTable.from_arrays(values, WINE.labels, names=["first", "copy", "other"])
    history, _ = run_search(table, "nrs", radius=0.15, metric="chebyshev")
    report = trace_feature(history, 1)
    assert "Selecting first in step 1 made it redundant" in render_blocks(report.blocks)
    rows = get_cell_texts(report.listing)
    assert [row[1] for row in rows] == ["1 of 3", "2 of 2", "1 of 1"]
    assert [row[3] for row in rows] == [f"{history.steps[0].score:.4f}", "0.0000", "0.0000"]


def test_a_name_that_is_not_listed_gets_the_reason():
    history, _ = run_search(WINE, prefilter="fisher", fisher_keep=3, include=["hue"])
    frame = history.frames[3]
    selected_name = WINE.names[history.steps[0].feature]
    expected_by_query = {
        "magnesium": "magnesium was dropped by the Fisher",
        selected_name: f"{selected_name} was selected in step 1.",
        "hue": "hue is included by request.",
    }
    for query, expected in expected_by_query.items():
        sentences = describe_unlisted_matches(history, frame, query, frame.scored_step.features)
        assert expected in " ".join(sentences)
