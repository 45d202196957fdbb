"""A researcher's function as a method."""

import inspect
from annotationlib import Format

import numpy as np
import pytest
from pytest import approx

from helpers import both_engines, make_xor_table
from nrsref import DecisionTable, InputError, evaluation, load, measure, parameter, select
from nrsref.methods.user_functions import RESERVED_NAMES
from nrsref.reference import baselines, neighborhood

WINE = load("wine").take(range(0, 178, 5))


@both_engines
@pytest.mark.parametrize(
    ("function", "better", "method"),
    [
        (neighborhood.dependency, "higher", "nrs"),
        (baselines.discrimination_index, "lower", "handi"),
    ],
)
def test_a_custom_measure_searches_as_a_built_in_method_does(engine, function, better, method):
    options = {"radius": 0.2, "metric": "manhattan", "threshold": 0.01, "prune": True}
    custom = select(WINE, measure(better=better)(function), engine=engine, **options)
    builtin = select(WINE, method, **options)
    assert (custom.selected, custom.stop) == (builtin.selected, builtin.stop)
    assert custom.steps[-1].scores == approx(builtin.steps[-1].scores)


def test_the_reach_rule_gets_past_a_step_that_gains_nothing():
    results = [
        select(make_xor_table(), measure(better="higher", rule=rule)(neighborhood.dependency))
        for rule in ("gain", "reach")
    ]
    assert [result.names for result in results] == [(), ("a", "b")]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda granules, classes: 1 / 0, r"custom failed on the subset \[\]: ZeroDivisionError"),
        (lambda granules, classes: None, "custom gave None .* finite number"),
        (lambda granules, classes: float("nan"), "custom gave nan .* finite number"),
    ],
)
def test_a_faulty_measure_is_named(function, message):
    with pytest.raises(InputError, match=message):
        select(WINE, measure(better="lower", name="custom")(function))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (neighborhood.dependency, "@nrsref.measure"),
        ("math:sqrt", "math:sqrt is not a method"),
        ("math:nothing", "cannot load the method math:nothing"),
        ("no_such_module:f", "No module named 'no_such_module'"),
    ],
)
def test_what_is_not_a_method_is_refused(method, message):
    with pytest.raises(InputError, match=message):
        select(WINE, method)


@pytest.mark.parametrize("arguments", [{"better": "up"}, {"better": "lower", "rule": "rank"}])
def test_a_wrong_direction_or_rule_is_refused(arguments):
    with pytest.raises(InputError, match=r"not '(up|rank)'"):
        measure(**arguments)


def test_a_table_too_tall_for_python_sets_is_refused():
    table = DecisionTable.from_arrays(np.arange(5001)[:, None], np.arange(5001) % 2)
    with pytest.raises(InputError, match="at most 5,000 samples"):
        select(table, measure(better="higher")(neighborhood.dependency))


def compute_gini(counts, labels):
    shares = counts / counts.sum(axis=2, keepdims=True)
    return (1 - (shares**2).sum(axis=2)).mean(axis=1)


def compute_dependency(counts, labels):
    own_counts = counts[:, np.arange(len(labels)), labels]
    return (own_counts == counts.sum(axis=2)).mean(axis=1)


@both_engines
@pytest.mark.parametrize("options", [{"prune": True}, {"granulation": "knn"}])
@pytest.mark.parametrize(
    ("function", "better", "method"),
    [(compute_gini, "lower", "hangi"), (compute_dependency, "higher", "nrs")],
)
def test_a_measure_of_counts_scores_as_a_built_in_method(engine, options, function, better, method):
    shuffled = WINE.take(np.random.default_rng(0).permutation(WINE.n_samples))
    custom_method = measure(better=better, inputs="counts")(function)
    custom = select(shuffled, custom_method, engine=engine, **options)
    builtin = select(shuffled, method, **options)
    assert custom.selected == builtin.selected
    assert custom.steps[-1].scores == approx(builtin.steps[-1].scores)


def test_a_measure_of_counts_takes_a_tall_table_in_several_batches():
    values = np.random.default_rng(0).integers(0, 20, (6000, 8))
    table = DecisionTable.from_arrays(values, values[:, 5] > 7)
    custom = select(table, measure(better="lower", inputs="counts")(compute_gini), max_features=1)
    builtin = select(table, "hangi", max_features=1)
    assert custom.steps[0].scores == approx(builtin.steps[0].scores)


def test_each_engine_calls_its_own_form():
    method = measure(better="higher", fast=compute_gini)(neighborhood.dependency)
    scores = [
        select(WINE, method, engine=engine, max_features=1).rounds[0].scores
        for engine in ("reference", "fast")
    ]
    assert scores[0] == approx(select(WINE, "nrs").steps[0].scores)
    assert scores[1] == approx(select(WINE, "hangi").steps[0].scores)


@both_engines
@pytest.mark.parametrize(
    ("inputs", "function"),
    [
        ("sets", lambda granules, classes, subset, goal: -abs(sum(subset) - goal)),
        ("counts", lambda counts, labels, subsets, goal: [-abs(sum(B) - goal) for B in subsets]),
    ],
)
def test_a_measure_sees_its_parameters_and_the_subset(engine, inputs, function):
    method = measure(better="higher", inputs=inputs, parameters={"goal": 3})(function)
    assert select(WINE, method, engine=engine).selected == (3,)
    result = select(WINE, method, engine=engine, goal=20)
    assert (result.selected, result.to_dict()["parameters"]["goal"]) == ((12, 8), 20)
    with pytest.raises(InputError, match="goal must be an integer"):
        select(WINE, method, goal=0.5)


@both_engines
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda counts, labels: counts[99], "failed on the subset .*IndexError"),
        (lambda counts, labels: counts.sum(), r"gave shape \(\) .* of shape \(1,\)"),
        (lambda counts, labels: None, "gave None"),
        (
            lambda counts, labels, subsets: [np.nan if 4 in B else 0 for B in subsets],
            r"gave nan for the subset \[4\]",
        ),
    ],
)
def test_a_faulty_measure_of_counts_is_named(engine, function, message):
    method = measure(better="lower", inputs="counts", name="custom")(function)
    with pytest.raises(InputError, match=f"custom {message}"):
        select(WINE, method, engine=engine)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": "arrays"}, "inputs must be one of sets, counts"),
        ({"inputs": "counts", "fast": compute_gini}, 'needs inputs="sets"'),
        ({"parameters": {"alpha": 0.5}}, "already an option"),
        ({"parameters": {"Weight": 0.5}}, "only lowercase letters"),
        ({"parameters": ["weight"]}, "must be a mapping"),
        ({"parameters": {"weight": "heavy"}}, "a str with lowercase choices"),
        ({"parameters": {"weight": 0.5}}, r"must take the arguments \(granules, classes, weight"),
    ],
)
def test_a_wrong_declaration_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        measure(better="lower", **arguments)(neighborhood.dependency)


@pytest.mark.parametrize(
    ("spec", "expected_examples"),
    [
        (parameter(-0.5, maximum=1, grid="0:0.5:0.25"), {-0.5, 0, 0.25, 0.5, 1}),
        (parameter(2, minimum=1, grid=[2, 4]), {1, 2, 4}),
        (parameter("min", choices=["min", "max"]), {"min", "max"}),
        (parameter(True, grid=[False, True]), {False, True}),
    ],
)
def test_a_parameter_has_examples_within_its_domain(spec, expected_examples):
    assert set(spec.examples) == expected_examples


@pytest.mark.parametrize("arguments", [{"maximum": 0.2}, {"minimum": 0, "grid": [-1]}])
def test_a_default_or_grid_outside_the_bounds_is_refused(arguments):
    with pytest.raises(InputError, match="must be a finite number"):
        parameter(0.5, **arguments)


def test_every_keyword_of_an_entry_point_is_reserved():
    functions = [select, *(getattr(evaluation, name) for name in evaluation.__all__)]
    for function in filter(inspect.isfunction, functions):
        arguments = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
        if any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
            names = {item.name for item in arguments if item.kind is not item.VAR_KEYWORD}
            assert names - RESERVED_NAMES == set()
