"""The core and all reducts: known values, the definitions, and the limits."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import both_engines, make_scripted_method, make_table, make_xor_table, scale_examples
from nrsref import METHODS, Cancelled, ErrorKind, InputError, find_core, find_reducts, load
from nrsref.api import prepare
from nrsref.reducts import is_reduct, list_discernibility_entries, list_reducts
from nrsref.reference import bonje, fnsije, vpnrs
from nrsref.strategies import options, tables

WINE = load("wine")
SUBSET_METHODS = [name for name, method in METHODS.items() if method.measure.scores_subsets]
MONOTONE_METHODS = [name for name in SUBSET_METHODS if METHODS[name].measure.is_monotone]
# A copy of the measure has no critical pairs, and so takes the path of any monotone measure.
GENERAL_NRS = replace(METHODS["nrs"], measure=replace(METHODS["nrs"].measure))
ABC = make_table("ynyn", a=[0, 1, 0, 1], b=[0, 0, 1, 1], c=[0, 1, 1, 0])


def prepare_engines(data, method):
    """Draw a table and options, and return a search on each engine."""
    table = data.draw(tables(max_rows=8, max_features=5))
    keywords = data.draw(options(method, table)) | {"max_features": None}
    keywords["include"] = data.draw(st.lists(st.integers(0, table.n_features - 1), max_size=1))
    return [prepare(table, method, engine=engine, **keywords) for engine in ("fast", "reference")]


@pytest.mark.parametrize("method", ["nrs", GENERAL_NRS])
def test_wine_has_121_reducts_and_an_empty_core(method):
    reducts = find_reducts(WINE, method, metric="chebyshev")
    assert Counter(map(len, reducts)) == {7: 51, 8: 63, 9: 7}
    assert reducts == sorted(reducts, key=lambda reduct: (len(reduct), reduct))
    assert reducts.core == find_core(WINE, method, metric="chebyshev") == ()
    assert sum(reducts.counts.values()) == 7 * 51 + 8 * 63 + 9 * 7


@both_engines
def test_the_reducts_of_xor_and_the_greedy_selection_that_misses_them(engine):
    reducts = find_reducts(make_xor_table(), "nrs", engine=engine)
    assert reducts == [(0, 1), (1, 2)]
    assert reducts.names == [("a", "b"), ("b", "twin")]
    assert (reducts.core, reducts.counts) == ((1,), {0: 1, 1: 2, 2: 1, 3: 0})
    assert reducts.greedy == ((), False, False, -2)
    assert find_reducts(make_xor_table(), "nrs", engine=engine, include=[3, 2]) == [(1, 2, 3)]


@both_engines
def test_a_subset_is_no_reduct_if_any_proper_subset_is_sufficient(engine):
    scores = {"": 1, "a": 0.2, "b": 0.9, "c": 0.9, "ab": 0.8, "ac": 0.8, "bc": 0.8, "abc": 0.3}
    method = make_scripted_method("hangi", scores)
    assert find_reducts(ABC, method, engine=engine) == [(0,)]
    assert find_core(ABC, method, engine=engine) == (0,)
    search = prepare(ABC, method, engine=engine)
    assert is_reduct(search, "abc") is False
    assert is_reduct(search, "abc", max_subsets=4) is None


@both_engines
@pytest.mark.parametrize("method", ["nrs", "hangi-loo"])
def test_without_a_varying_feature_the_empty_subset_is_the_reduct(engine, method):
    table = make_table("yn", a=[0, 1], b=[1, 1])
    table = replace(table, values=0 * table.values)
    assert find_reducts(table, method, engine=engine) == [()]


@scale_examples(60)
@given(st.sampled_from([*SUBSET_METHODS, *MONOTONE_METHODS * 2, *[GENERAL_NRS] * 5]), st.data())
def test_the_engines_agree(method, data):
    fast, reference = prepare_engines(data, method)
    if not fast.is_applicable:
        return
    reducts = list_reducts(fast)
    expected = list_reducts(reference)
    assert reducts.complete
    assert (reducts, reducts.core, reducts.greedy) == (expected, expected.core, expected.greedy)
    for size in range(len(fast.features) + 1):
        for subset in combinations(fast.features, size):
            assert is_reduct(fast, subset) == (subset in reducts)


@scale_examples(40)
@given(st.sampled_from(["bonje", "fnsije", "vpnrs"]), tables(max_rows=8, max_features=4), st.data())
def test_each_paper_accepts_the_listed_reducts(method, table, data):
    search = prepare(table, method, **data.draw(options(method, table)))
    if not search.is_applicable:
        return
    is_paper_reduct = {
        "bonje": bonje.is_reduct,
        "fnsije": fnsije.is_reduct,
        "vpnrs": lambda system, subset: vpnrs.is_reduct(system, subset, search.parameters.alpha),
    }[method]
    assert all(is_paper_reduct(search.reference_system, reduct) for reduct in list_reducts(search))


def test_a_subset_that_scores_better_than_its_paper_allows_is_counted_and_left_out():
    scores = {"": 0, "a": 0.9, "b": 0.5, "c": 0, "ab": 0.5, "ac": 0.5, "bc": 0.5, "abc": 0.5}
    reducts = find_reducts(ABC, make_scripted_method("vpnrs", scores), engine="reference")
    assert (reducts, reducts.rejected_count) == ([(1,)], 1)
    assert "requires an equal score" in reducts.notes[0]


@given(tables(max_rows=8, max_features=5), st.sampled_from([0, 0.1, 0.3]))
def test_the_reducts_of_nrs_are_the_minimal_hitting_sets_of_the_matrix(table, radius):
    search = prepare(table, "nrs", metric="chebyshev", radius=radius)
    clauses = [set(e.features) for e in list_discernibility_entries(search) if e.is_required]
    hitting_sets = [
        set(subset)
        for size in range(len(search.features) + 1)
        for subset in combinations(search.features, size)
        if all(clause.intersection(subset) for clause in clauses)
    ]
    expected = [B for B in hitting_sets if not any(other < B for other in hitting_sets)]
    assert list(map(set, list_reducts(search))) == expected


@pytest.mark.parametrize(
    ("limit", "count", "max_size"),
    [({"max_features": 7}, 51, 7), ({"max_subsets": 100}, 0, 2), ({"timeout": 0}, 0, -1)],
)
def test_a_limit_is_an_error_unless_an_incomplete_list_is_allowed(limit, count, max_size):
    with pytest.raises(InputError, match=f"incomplete.*{next(iter(limit))}=") as error:
        find_reducts(WINE, "nrs", metric="chebyshev", **limit)
    assert error.value.kind is ErrorKind.LIMIT_EXCEEDED
    reducts = find_reducts(WINE, "nrs", metric="chebyshev", allow_incomplete=True, **limit)
    assert (reducts.complete, len(reducts), reducts.max_size) == (False, count, max_size)
    assert reducts != list(reducts)
    assert "INCOMPLETE" in repr(reducts)
    assert reducts.core == ()


def test_a_limit_leaves_the_core_of_a_measure_that_is_not_monotone_unknown():
    assert find_reducts(WINE, "hangi", max_subsets=20, allow_incomplete=True).core is None
    with pytest.raises(InputError, match=r"core of hangi.*unknown"):
        find_core(WINE, "hangi", max_subsets=20)


def test_progress_is_reported_and_can_cancel():
    def cancel(activity, fraction):
        if activity == "subsets of size 3":
            raise Cancelled

    with pytest.raises(Cancelled):
        find_reducts(WINE, "hangi", progress=cancel)
