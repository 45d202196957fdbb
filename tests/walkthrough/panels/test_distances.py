import pytest
from walkthrough.helpers import RADIUS, get_cell_texts, make_mixed_table, run_search

from nrsref import DecisionTable
from nrsref.reference import NeighborhoodSystem, fnsije
from nrsref.rendering import to_plain_text
from nrsref.rendering.layout import layout_blocks
from nrsref.walkthrough.panels.distances import list_distances


@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "manhattan", "missing": "match"}, {"scale": "none", "radius": 5}],
    ids=["default", "manhattan-match", "unscaled"],
)
def test_distances_and_their_relation_to_the_radius_are_exact(options):
    table = make_mixed_table(45)
    history, explainer = run_search(table, **options)
    system = NeighborhoodSystem(table, **{"radius": RADIUS, **options})
    powered_radius = system.radius**system.power
    frame = history.frames[2]
    relations = set()
    for feature in frame.scored_step.features:
        preview = history.make_preview(frame, feature)
        for center in (3, 5, 8):
            listing = list_distances(explainer, explainer.compute_neighborhood(preview, center))
            for sample, row in zip(listing.keys, get_cell_texts(listing), strict=True):
                powered_distance = system.powered_distance(center, sample, preview.subset_after)
                relation = row[2][0]
                assert (relation == "=") == (powered_distance == powered_radius)
                assert (relation == ">") == (powered_distance > powered_radius)
                distance = system.distance(center, sample, preview.subset_after)
                assert float(row[1]) == pytest.approx(distance, abs=6e-5)
                relations.add(relation)
    assert relations == {"≤", "=", ">"}


def test_a_distance_that_only_rounds_to_the_radius_is_not_on_it():
    rows = [[0.1], [0.4], [0.39999999999999997], [0.4000000000000001]]
    table = DecisionTable.from_arrays(rows, list("abab"))
    history, explainer = run_search(table, radius=0.3, scale="none")
    neighborhood = explainer.compute_neighborhood(history.make_preview(history.frames[0], 0), 0)
    assert neighborhood.is_on_radius.tolist() == [False, True, False, False]
    assert neighborhood.is_member.tolist() == [True, True, True, False]


def test_gaps_beyond_the_largest_float_are_clamped():
    table = DecisionTable.from_arrays([[1e308], [-1e308], [0]], list("aba"))
    history, explainer = run_search(table, scale="none")
    neighborhood = explainer.compute_neighborhood(history.make_preview(history.frames[0], 0), 0)
    _, *lines = layout_blocks([list_distances(explainer, neighborhood).table], 60)
    assert [to_plain_text(line).split()[1:4] for line in lines] == [
        ["x1", "0.0000", "≤"],
        ["x3", "1.0e+308", ">"],
        ["x2", "1.8e+308", ">"],
    ]


def test_memberships_are_those_of_the_reference():
    table = make_mixed_table(15)
    history, explainer = run_search(table, "fnsije")
    preview = history.make_preview(history.frames[2], history.frames[2].feature)
    system = NeighborhoodSystem(table, RADIUS)
    for center in range(table.n_samples):
        granule = fnsije.fuzzy_granule(system, center, preview.subset_after)
        listing = list_distances(explainer, explainer.compute_neighborhood(preview, center))
        expected = [float(granule.get(sample, 0)) for sample in listing.keys]
        actual = [float(row[3]) for row in get_cell_texts(listing)]
        assert actual == pytest.approx(expected, abs=6e-4)
