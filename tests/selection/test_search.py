"""Pausing, cancelling, and continuing from a chosen subset."""

from dataclasses import FrozenInstanceError
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from helpers import both_engines, make_table, scale_examples
from nrsref import Cancelled, InputError, load, select
from nrsref.api import conclude, prepare
from nrsref.oracle.answers import serialize_result
from nrsref.oracle.cases import create_search
from nrsref.oracle.testing import assert_agrees
from nrsref.search import Pruning, Screening, Step, Stop
from nrsref.strategies import cases

WINE = load("wine").take(range(0, 178, 8))


@both_engines
def test_a_paused_search_does_no_further_work(engine):
    activities = []
    search = prepare(
        WINE, "hangi", engine=engine, progress=lambda activity, _: activities.append(activity)
    )
    events = search.run()
    first = next(events)
    assert activities[-1] == "step 1"
    assert conclude(search, [first, *events]).selected == select(WINE, "hangi").selected
    assert "step 2" in activities


def test_events_come_in_order_and_cannot_be_changed():
    events = list(prepare(WINE, "fnsije-ks").run())
    assert list(dict.fromkeys(map(type, events))) == [Screening, Step, Stop, Pruning]
    with pytest.raises(FrozenInstanceError):
        events[1].feature = 0


def test_two_runs_of_one_search_can_be_interleaved():
    search = prepare(load("wine"))
    separate_runs = [list(search.run(start)) for start in ([], [3])]
    interleaved_runs = list(zip(search.run(), search.run([3]), strict=False))
    assert interleaved_runs == list(zip(*separate_runs, strict=False))


@both_engines
@pytest.mark.parametrize("method", ["hangi", "bonje", "fnsije", "nsuncmi", "cmim"])
def test_a_search_cancelled_at_any_point_can_be_run_again(engine, method):
    def prepare_with_progress(progress):
        return prepare(WINE, method, engine=engine, max_features=3, progress=progress)

    fractions = []
    search = prepare_with_progress(lambda _, fraction: fractions.append(fraction))
    expected = search.make_result(search.run())
    assert all(0 <= fraction <= 1 for fraction in fractions)
    for cancel_index in range(0, len(fractions), len(fractions) // 4):
        calls = count()

        def cancel(activity, fraction, calls=calls, cancel_index=cancel_index):
            if next(calls) == cancel_index:
                raise Cancelled

        search = prepare_with_progress(cancel)
        with pytest.raises(Cancelled):
            list(search.run())
        repeated = search.make_result(search.run())
        assert repeated.selected == expected.selected
        assert repeated.steps[-1].scores == approx(expected.steps[-1].scores)


@scale_examples(60)
@given(cases(max_rows=10, max_features=5), st.integers(1, 3))
def test_a_new_search_continues_from_where_another_paused(case, pause_index):
    def answer_after_resuming(case):
        steps = (event for event in create_search(case).run() if isinstance(event, Step))
        before = list(islice(steps, pause_index))
        search = create_search(case)
        # The last step of vpnrs as printed ends the search, which a new one cannot know.
        if before and before[-1].significance == approx(options.get("threshold", 0)):
            before.pop()
        after = search.run(step.feature for step in before)
        return serialize_result(search, search.make_result([*before, *after]), with_granules=False)

    table, method, options = case
    assert_agrees(answer_after_resuming, table, method, **options)


@pytest.mark.parametrize("method", ["hangi", "bonje", "vpnrs", "fnsije", "nsuncmi", "jmim"])
def test_both_engines_continue_alike_from_features_that_they_would_not_select(method):
    searches = [prepare(WINE, method, engine=e, max_features=4) for e in ("fast", "reference")]
    fast, reference = (search.make_result(search.run([WINE.names[7], 2])) for search in searches)
    assert fast.steps[0].subset == (7, 2)
    assert (fast.selected, fast.stop) == (reference.selected, reference.stop)
    assert fast.steps[0].scores == approx(reference.steps[0].scores)
    assert fast.steps[0].previous_score == approx(searches[1].score([2, 7]))


def test_a_step_can_be_overridden():
    search = prepare(WINE)
    first = next(search.run())
    forced = first.instead(2)
    result = search.make_result([forced, *search.run([2])])
    assert result.selected[0] == 2 != first.feature
    assert [step.forced for step in result.steps[:2]] == [True, False]
    assert result.steps[1].previous_score == approx(forced.score)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("constant", "'constant' is not a candidate"),
        ("unknown", "no feature 'unknown'"),
        (2, "no feature 2"),
    ],
)
def test_a_search_starts_only_from_candidates(start, message):
    with pytest.raises(InputError, match=message):
        next(prepare(make_table("yn", a=[0, 1], constant=[1, 1])).run([start]))


@both_engines
@pytest.mark.parametrize("change", [{"radius": 0.3}, {"metric": "manhattan"}, {"scale": "none"}])
def test_a_varied_search_is_a_fresh_one_with_those_options(engine, change):
    search = prepare(WINE, engine=engine)
    original, varied = next(search.run([7])), next(search.vary(**change).run([7]))
    assert varied.scores == approx(next(prepare(WINE, **change).run([7])).scores)
    assert varied.scores != approx(original.scores)
