"""Backward, floating and exhaustive searches, and included features."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from helpers import both_engines, make_scripted_method, make_table, make_xor_table, scale_examples
from nrsref import METHODS, DecisionTable, ErrorKind, InputError, load, select
from nrsref.api import conclude, prepare
from nrsref.strategies import options, tables

WINE = load("wine")
ABCD = make_table("ynyn", a=[0, 1, 0, 1], b=[0, 0, 1, 1], c=[0, 1, 1, 0], d=[0, 0, 0, 1])
SEARCHES = ["forward", "backward", "floating", "exhaustive"]
SUBSET_METHODS = [name for name, method in METHODS.items() if method.measure.scores_subsets]
# a is best alone, but b and c make it redundant.
NESTED = {"": 0, "a": 0.3, "b": 0.2, "ab": 0.4, "bc": 0.7, "abc": 0.6, "bcd": 0.8, "abcd": 0.7}


def make_method(scores, name="hanmi"):
    """Return a method that is not monotone, under which a subset without `scores` has 0.1."""
    keys = ("".join(key) for size in range(5) for key in combinations("abcd", size))
    return make_scripted_method(name, dict.fromkeys(keys, 0.1) | scores)


def run_scripted(scores, **keywords):
    """Return the steps, as in "+a-b", the selected names and the stop reason."""
    result = select(ABCD, make_method(scores), **keywords)
    signs = {"add": "+", "remove": "-"}
    steps = "".join(signs[step.action] + "abcd"[step.feature] for step in result.steps)
    return steps, "".join(result.names), result.stop


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"search": "forward"}, ("+a+b+c+d", "abcd", "exhausted")),
        ({"search": "backward"}, ("-a-d", "bc", "minimal")),
        ({"search": "backward", "max_features": 1}, ("-a-d-c", "b", "max_features")),
        ({"search": "backward", "include": ["a"]}, ("", "abcd", "minimal")),
        ({"search": "floating"}, ("+a+b+c-a+d", "bcd", "no_gain")),
        ({"search": "floating", "threshold": 0.05}, ("+a+b+c-a+d", "bcd", "no_gain")),
        ({"search": "floating", "threshold": 0.1}, ("+a", "a", "no_gain")),
        ({"search": "floating", "max_features": 3}, ("+a+b+c-a+d", "bcd", "max_features")),
        ({"search": "floating", "include": ["a"]}, ("+b+c+d", "abcd", "exhausted")),
        ({"search": "exhaustive"}, ("+b+c+d", "bcd", "optimal")),
        ({"search": "exhaustive", "max_features": 2}, ("+b+c", "bc", "optimal")),
        ({"search": "exhaustive", "include": ["d", "a"]}, ("+b+c", "dabc", "optimal")),
        ({"include": ["a"], "prune": True}, ("+b+c+d", "abcd", "exhausted")),
        ({"include": ["d"], "max_features": 1}, ("", "d", "max_features")),
    ],
)
def test_each_search_on_scripted_scores(keywords, expected):
    assert run_scripted(NESTED, **keywords) == expected


@pytest.mark.parametrize(("ties", "steps"), [("position", "-a"), ("relevance", "-b")])
def test_a_tie_between_removals(ties, steps):
    scores = {"a": 0.3, "b": 0.2, "bcd": 0.9, "acd": 0.9, "abcd": 0.9}
    assert run_scripted(scores, search="backward", ties=ties)[0] == steps


def test_exhaustive_search_takes_the_smallest_and_first_of_equal_subsets():
    scores = {"bc": 0.9, "bd": 0.9 + 5e-13, "abc": 0.9 + 9e-13}
    assert run_scripted(scores, search="exhaustive")[1] == "bc"


@pytest.mark.parametrize("search", SEARCHES)
def test_equal_scores_select_nothing_but_the_included_features(search):
    result = select(ABCD, make_method({}), search=search)
    assert result.selected == ()
    assert "empty subset" in result.notes[-1]
    assert select(ABCD, make_method({}), search=search, include=[2]).selected == (2,)


@both_engines
@pytest.mark.parametrize(("search", "names"), [("backward", "b twin"), ("exhaustive", "a b")])
def test_features_that_only_work_together_are_found(engine, search, names):
    result = select(make_xor_table(), "nrs", search=search, engine=engine)
    assert (" ".join(result.names), result.score) == (names, 1)


@scale_examples(80)
@given(st.sampled_from(SUBSET_METHODS), st.sampled_from(SEARCHES), tables(max_rows=8), st.data())
def test_the_engines_agree(method, search, table, data):
    keywords = data.draw(options(method, table)) | {"search": search}
    included = data.draw(st.lists(st.integers(0, table.n_features - 1), max_size=1))
    if search in ("backward", "exhaustive"):
        keywords["threshold"] = None
    if search == "exhaustive":
        keywords["ties"] = None
    fast, reference = (
        select(table, method, engine=engine, include=included, **keywords)
        for engine in ("fast", "reference")
    )
    assert (fast.selected, fast.stop) == (reference.selected, reference.stop)
    assert fast.parameters == reference.parameters
    assert set(included) <= set(fast.selected)
    assert len(fast.selected) <= (keywords.get("max_features") or table.n_features)
    for step, expected in zip(fast.rounds, reference.rounds, strict=True):
        assert (step.next_subset, step.ties) == (expected.next_subset, expected.ties)
        assert step.scores == approx([float(score) for score in expected.scores])


@pytest.mark.parametrize(("search", "version"), [("backward", 2), ("floating", 2), ("forward", 1)])
def test_only_a_trace_with_a_removal_has_version_2_and_actions(search, version):
    trace = select(ABCD, make_method(NESTED), search=search).to_dict()
    assert trace["format"] == f"nrsref-trace/{version}"
    assert {"action" in step for step in trace["steps"]} == {version == 2}


def test_a_run_continues_after_another_removal():
    search = prepare(ABCD, make_method(NESTED), search="backward")
    step = next(search.run()).instead(3)
    result = conclude(search, [step, *search.run(step.next_subset)])
    assert (step.score, result.names) == (0.6, ("b", "c"))


def test_vary_switches_between_searches_that_take_different_options():
    backward = prepare(ABCD, make_method(NESTED), threshold=0.01).vary(search="backward")
    assert conclude(backward, backward.run()).names == ("b", "c")
    forward = backward.vary(search="forward", include=["d"])
    assert conclude(forward, forward.run()).names[0] == "d"


@pytest.mark.parametrize("keywords", [{"search": "backward"}, {"include": [2, 3, 4, 7]}])
def test_the_default_method_chooses_its_radius_for_the_requested_search(keywords):
    result = select(WINE, **keywords)
    assert result.parameters.radius > select(WINE).parameters.radius
    assert result.selected == select(WINE, radius=result.parameters.radius, **keywords).selected


@both_engines
@pytest.mark.parametrize("method", ["nrs", "hangi-loo", "mrmr", "fcbf"])
def test_an_included_feature_survives_the_prefilter_and_being_constant(engine, method):
    table = make_table("yyynnn", good=[0, 0, 0, 1, 1, 1], bad=[0, 1, 0, 0, 1, 0], one=[1] * 6)
    keywords = {"prefilter": "fisher", "fisher_keep": 1, "max_features": 3, "engine": engine}
    result = select(table, method, include=["one", "bad"], **keywords)
    assert result.names == ("one", "bad", "good")
    assert result.to_dict()["parameters"]["include"] == [2, 1]


def test_the_prefix_of_a_ranking_has_every_included_feature():
    included = (6, 9, 12, 0, 10, 11, 1, 2, 3, 4, 5, 7)
    assert select(WINE, "mim", include=included).selected[:12] == included


def test_the_command_line_counts_the_columns_of_the_file(run_cli, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("class,a,b1,b2,c\ny,0,0,1,0\nn,1,0,0,0\ny,0,1,0,1\nn,1,1,1,1\n")
    _, stdout, _ = run_cli("select", path, "--method", "nrs", "--include", "5,b*")
    assert "--include c,b1,b2" in stdout
    assert "'class' is the class" in run_cli("select", path, "--include", 1).stderr


@pytest.mark.parametrize(
    ("keywords", "parameter"),
    [
        ({"method": "mrmr", "search": "floating"}, "search"),
        ({"search": "backward", "threshold": 0.1}, "threshold"),
        ({"search": "exhaustive", "ties": "relevance"}, "ties"),
        ({"include": [0, 1], "max_features": 1}, "include"),
        ({"include": [13]}, "include"),
        ({"include": [-1]}, "include"),
        ({"include": ["hu"]}, "include"),
    ],
)
def test_a_senseless_combination_is_refused(keywords, parameter):
    with pytest.raises(InputError) as error:
        prepare(WINE, **keywords)
    assert error.value.parameter == parameter


@pytest.mark.parametrize("search", ["backward", "exhaustive"])
def test_a_search_of_hours_is_refused_unless_patient(search):
    table = DecisionTable.from_arrays(np.random.default_rng(0).random((10, 5000)), [0, 1] * 5)
    with pytest.raises(InputError, match="patient=True") as error:
        prepare(table, "nrs", search=search)
    assert error.value.kind is ErrorKind.LIMIT_EXCEEDED
    assert ("max_features=2 or less" in str(error.value)) == (search == "exhaustive")
    assert len(prepare(table, "nrs", search=search, patient=True).features) == 5000
