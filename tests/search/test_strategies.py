"""Each strategy and stop reason, mostly on scripted scores, which isolate the strategy."""

import pytest

from helpers import both_engines, make_scripted_method, make_table
from nrsref import select
from nrsref.api import prepare

ABC = make_table("ynyn", a=[0, 1, 0, 1], b=[0, 0, 1, 1], c=[0, 1, 1, 0])
INCREASING = {"": 0, "a": 0.1, "b": 0.3, "c": 0.2, "ab": 0.4, "bc": 0.5, "ac": 0.2, "abc": 0.5}
CONSTANT = dict.fromkeys(INCREASING, 0.5)


def run_scripted(method, scores, **options):
    """Return the selected names, the names of all steps, and the stop reason."""
    result = select(ABC, make_scripted_method(method, scores), **options)
    return "".join(result.names), "".join("abc"[step.feature] for step in result.steps), result.stop


def test_gain_records_every_candidate_and_the_rejected_step():
    result = select(ABC, make_scripted_method("nrs", INCREASING))
    assert (result.selected, result.stop, result.score) == ((1, 2), "no_gain", 0.5)
    second = result.steps[1]
    assert (second.subset, second.previous_score, second.ties) == ((1,), 0.3, ())
    assert [candidate[:3] for candidate in second.candidates] == [
        (0, 0.4, 0.4 - 0.3),
        (2, 0.5, 0.2),
    ]
    assert (
        result.stop_event.rejected_step.feature,
        result.stop_event.rejected_step.significance,
    ) == (0, 0)


@pytest.mark.parametrize(
    ("threshold", "names"),
    [(0.19, "bc"), (0.2, "b"), (0.2 - 1e-13, "b"), (0.2 - 1e-11, "bc"), (0.3, "")],
)
def test_a_gain_equal_to_the_threshold_is_rejected(threshold, names):
    assert run_scripted("nrs", INCREASING, threshold=threshold) == (names, names, "no_gain")


@pytest.mark.parametrize(
    ("limit", "names", "stop"),
    [(1, "b", "max_features"), (3, "bca", "max_features"), (4, "bca", "exhausted")],
)
def test_the_limit_is_tested_before_exhaustion(limit, names, stop):
    assert run_scripted("nrs", {**INCREASING, "abc": 0.6}, max_features=limit) == (
        names,
        names,
        stop,
    )


@pytest.mark.parametrize(
    ("a", "b", "winner"), [(0.3, 0.3 + 5e-13, 0), (0.3, 0.3 + 2e-12, 1), (1e6, 1e6 + 5e-7, 0)]
)
def test_of_equal_scores_the_lowest_index_wins(a, b, winner):
    step = select(
        ABC, make_scripted_method("nrs", {**INCREASING, "a": a, "b": b}), max_features=1
    ).steps[0]
    assert step.feature == winner
    assert (step.ties, step.tie_note) == (((), "") if winner else ((1,), "1 of 2 equally good"))


@pytest.mark.parametrize(("method", "sign"), [("nrs", 1), ("hangi", -1)])
def test_ties_by_relevance_prefer_the_better_single_feature(method, sign):
    method = make_scripted_method(
        method, {B: sign * score for B, score in {**INCREASING, "ab": 0.5}.items()}
    )
    by_position, by_relevance = (
        select(ABC, method, ties=t).steps[1] for t in ("position", "relevance")
    )
    assert (by_position.feature, by_position.ties) == (0, (2,))
    assert (by_relevance.feature, by_relevance.ties) == (2, (0,))


@pytest.mark.parametrize("method", ["hangi", "hancgi", "hanmi", "handi", "hansi", "nrs", "fnrs"])
def test_only_the_han_methods_take_a_first_feature_that_gains_nothing(method):
    better = 0.6 if method in ("hanmi", "nrs", "fnrs") else 0.4
    scores = {**CONSTANT, "ac": better, "abc": better}
    assert run_scripted(method, scores)[0] == ("ac" if method.startswith("han") else "")
    assert run_scripted(method, scores, as_printed=True) == ("", "", "no_gain")


@pytest.mark.parametrize(
    ("options", "stop"), [({}, "no_gain"), ({"max_features": 1}, "max_features")]
)
def test_a_han_search_no_better_than_the_empty_subset_keeps_only_its_steps(options, stop):
    assert run_scripted("hangi", CONSTANT, **options) == ("", "a", stop)


def test_that_check_comes_before_pruning():
    scores = {**CONSTANT, "": 0.2, "ab": 0.4, "abc": 0.3, "bc": 0.1}
    assert run_scripted("hangi", scores, prune=True) == ("", "abc", "exhausted")


def test_vpnrs_starts_from_0_whatever_the_empty_subset_scores():
    assert run_scripted("vpnrs", CONSTANT) == ("a", "a", "no_gain")


@pytest.mark.parametrize(("threshold", "names"), [(0, "bca"), (0.2, "bc"), (0.25, "b")])
def test_vpnrs_as_printed_adds_a_last_feature_whose_gain_equals_the_threshold(threshold, names):
    assert run_scripted("vpnrs", INCREASING, as_printed=True, threshold=threshold) == (
        names,
        names,
        "no_gain",
    )


@pytest.mark.parametrize(
    ("changes", "options", "names", "stop"),
    [
        ({}, {}, "bc", "reached"),
        ({}, {"max_features": 2}, "bc", "reached"),
        ({}, {"max_features": 1}, "b", "max_features"),
        ({"abc": 0.25}, {}, "b", "reached"),
        ({"abc": 0.3 + 1e-13}, {}, "b", "reached"),
        ({"ab": 0.2, "bc": 0.1}, {}, "bac", "reached"),
        ({"ab": 0, "bc": 0}, {}, "b", "stalled"),
        ({"a": 0, "b": 0, "c": 0}, {}, "", "stalled"),
        ({"abc": 0}, {}, "", "reached"),
    ],
)
def test_reach(changes, options, names, stop):
    assert run_scripted("bonje", {**INCREASING, **changes}, **options) == (names, names, stop)


def test_fnsije_always_takes_one_feature_and_it_has_no_significance():
    result = select(ABC, make_scripted_method("fnsije", CONSTANT))
    assert (result.names, result.stop, result.steps[0].significance) == (("a",), "reached", None)


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"ac": 5}, "abc"),
        ({"bc": 1}, "bc"),
        # Dropping b lowers the score to 0.5, which c alone then fails to match.
        ({"ac": 0.5, "c": 0.8}, "ac"),
        # Last to first: b goes, so that a, which b could have replaced, must stay.
        ({"ac": 1, "bc": 1}, "ac"),
        ({"ac": 1, "c": 1, "": 0}, "c"),
    ],
)
def test_prune(changes, kept):
    scores = {"": 9, "a": 3, "b": 4, "c": 4, "ab": 2, "ac": 5, "bc": 5, "abc": 1, **changes}
    search = prepare(ABC, make_scripted_method("fnsije", scores))
    result = search.make_result(search.run(["a", "b", "c"]))
    assert "".join(result.names) == kept
    assert result.score == scores[kept]


def test_pruning_follows_any_stop_reason_and_can_be_turned_off():
    scores = {**INCREASING, "ab": 0.3, "bc": 0.35, "ac": 0.6, "abc": 0.6}
    assert run_scripted("nrs", scores) == ("bca", "bca", "exhausted")
    assert run_scripted("nrs", scores, prune=True) == ("ca", "bca", "exhausted")
    decreasing = {B: 1 - score for B, score in scores.items()}
    assert run_scripted("fnsije", decreasing) == ("ca", "bca", "reached")
    assert run_scripted("fnsije", decreasing, prune=False) == ("bca", "bca", "reached")


@both_engines
@pytest.mark.parametrize(("limit", "count", "stop"), [(2, 2, "max_features"), (9, 3, "exhausted")])
def test_rank_orders_features_and_gives_no_significance(engine, limit, count, stop):
    result = select(ABC, "mim", max_features=limit, engine=engine)
    assert (result.selected, result.stop, result.score) == ((0, 1, 2)[:count], stop, None)
    assert {step.significance for step in result.steps} == {None}


@both_engines
def test_fcbf_stalls_when_no_predominant_feature_is_left(engine):
    result = select(ABC, "fcbf", max_features=3, engine=engine)
    assert (result.names, result.stop) == (("a",), "stalled")
