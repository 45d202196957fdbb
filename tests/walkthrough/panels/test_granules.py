"""The listings of granules and approximations agree with the reference engine."""

import pytest
from walkthrough.helpers import RADIUS, get_cell_texts, make_mixed_table, run_search

from nrsref.reference import NeighborhoodSystem, fnsije, gini, neighborhood, vpnrs
from nrsref.walkthrough.panels.approximations import list_approximations
from nrsref.walkthrough.panels.granules import IMPURITY_ORDER, SampleFilter, list_granules

TABLE = make_mixed_table(15)
SYSTEM = NeighborhoodSystem(TABLE, RADIUS)


def explain_second_step(method="hangi"):
    history, explainer = run_search(TABLE, method)
    frame = history.frames[2]
    return explainer, explainer.explain_candidate(history.make_preview(frame, frame.feature))


def format_counts(samples):
    counts = [len(samples & members) for members in SYSTEM.classes]
    parts = [f"{symbol}{count}" for symbol, count in zip("●▲■", counts, strict=True) if count]
    return " ".join(parts) or "–"


def format_names(samples):
    return " ".join(f"x{sample + 1}" for sample in sorted(samples)) or "–"


def test_rows_give_region_counts_term_change_and_members():
    explainer, details = explain_second_step()
    before = SYSTEM.granules(details.preview.subset_before)
    after = SYSTEM.granules(details.preview.subset_after)
    positive_region = neighborhood.positive_region(after, SYSTEM.classes)
    assert 0 < len(positive_region) < TABLE.n_samples
    rows = get_cell_texts(list_granules(explainer, details, SampleFilter()))
    assert [row[1:] for row in rows] == [
        [
            "POS" if sample in positive_region else "BND",
            format_counts(after[sample]),
            str(gini.granule_impurity(after, SYSTEM.classes, sample)),
            format_counts(before[sample] - after[sample]),
            format_names(after[sample]),
        ]
        for sample in range(TABLE.n_samples)
    ]


@pytest.mark.parametrize("class_index", range(3))
def test_approximations_and_regions_of_one_class(class_index):
    explainer, details = explain_second_step()
    granules = SYSTEM.granules(details.preview.subset_after)
    members = SYSTEM.classes[class_index]
    lower = neighborhood.lower_approximation(granules, members)
    upper = neighborhood.upper_approximation(granules, members)
    rows = get_cell_texts(list_approximations(explainer, details))
    assert len(rows) == len(SYSTEM.classes)
    expected_sizes = [str(len(samples)) for samples in (lower, members, upper)]
    assert rows[class_index][1:] == [*expected_sizes, format_names(lower), format_names(upper)]

    def filter_samples(**conditions):
        return set(list_granules(explainer, details, SampleFilter(**conditions)).keys)

    assert filter_samples(class_index=class_index) == members
    assert filter_samples(region="positive", target_class=class_index) == lower
    assert filter_samples(region="boundary", target_class=class_index) == upper - lower
    assert filter_samples(region="negative", target_class=class_index) == SYSTEM.universe - upper


def test_impurity_order_is_descending_and_stable():
    explainer, details = explain_second_step()
    granules = SYSTEM.granules(details.preview.subset_after)
    expected = sorted(
        granules, key=lambda sample: -gini.granule_impurity(granules, SYSTEM.classes, sample)
    )
    assert list_granules(explainer, details, SampleFilter(IMPURITY_ORDER)).keys == expected


def test_the_regions_of_vpnrs_follow_alpha():
    history, explainer = run_search(TABLE, "vpnrs", alpha=0.8)
    details = explainer.explain_candidate(history.make_preview(history.frames[1], 0))
    granules = SYSTEM.granules([0])
    expected = vpnrs.positive_region(granules, SYSTEM.classes, 0.8)
    assert expected != neighborhood.positive_region(granules, SYSTEM.classes)
    assert set(list_granules(explainer, details, SampleFilter(region="positive")).keys) == expected


def test_fuzzy_granules_list_their_memberships():
    explainer, details = explain_second_step("fnsije")
    rows = get_cell_texts(list_granules(explainer, details, SampleFilter()))
    assert len(rows) == TABLE.n_samples
    for sample, row in enumerate(rows):
        granule = fnsije.fuzzy_granule(SYSTEM, sample, details.preview.subset_after)
        expected = {f"x{member + 1}:{float(degree):.2f}" for member, degree in granule.items()}
        assert set(row[-1].split()) == expected
