import pytest
from walkthrough.helpers import RADIUS, make_mixed_table, run_search

import nrsref
from nrsref.walkthrough.history import SearchHistory


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("hangi", {}),
        ("fnsije-ks", {}),
        ("mrmr", {"include": [3]}),
        ("nrs", {"search": "backward", "prefilter": "fisher"}),
        ("hangi", {"search": "floating"}),
        ("hangi", {"search": "exhaustive", "include": [4]}),
    ],
)
def test_a_search_resumes_from_any_event_to_the_same_end(method, options):
    complete, _ = run_search(make_mixed_table(45), method, max_features=4, **options)
    expected = nrsref.select(
        complete.search.table, method, radius=RADIUS, max_features=4, **options
    )
    assert complete.selected == expected.selected
    expected_labels = [frame.label for frame in complete.frames[:-1]]
    expected_scores = [step.score for step in complete.steps]
    for event_count in range(len(complete.events)):
        *_, resumed = SearchHistory(complete.search, complete.events[:event_count]).resume_search()
        assert [frame.label for frame in resumed.frames] == expected_labels
        assert [step.score for step in resumed.steps] == pytest.approx(expected_scores)


@pytest.mark.parametrize(("method", "expected"), [("nsuncmi", True), ("mrmr", False)])
def test_has_terms_follows_the_events(method, expected):
    history, _ = run_search(make_mixed_table(15), method, max_features=2)
    assert history.has_terms is expected
    assert not SearchHistory(history.search).has_terms
