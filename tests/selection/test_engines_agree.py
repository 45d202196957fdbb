"""The fast engine gives the reference's answer, whatever the order of rows and names of classes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import both_engines, make_table, scale_examples
from nrsref import METHODS
from nrsref.api import prepare
from nrsref.domains import METRIC_POWERS, ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.parameters import PARAMETER_SPECS
from nrsref.strategies import COLUMN_STYLES, cases

CHOICES = {
    name: spec.domain.choices
    for name, spec in PARAMETER_SPECS.items()
    if isinstance(spec.domain, ChoiceDomain)
}

OPTION_VALUES = {
    **CHOICES,
    "metric": (*METRIC_POWERS, 3),
    "radius": (0, 0.3),
    "threshold": (0.1,),
    "alpha": (0.5, 0.875, 1),
    "beta": (0, 2),
    "max_features": (1,),
    "prune": (True, False),
    "as_printed": (True,),
    "ks_level": (0.9,),
    "granulation": ("knn",),
    "include": ((1,),),
}
DEPENDENT_OPTIONS = {
    "ks": {"ks_level": 0.9},
    "fisher": {"fisher_keep": 2},
    "relieff": {"relieff_keep": 2},
}


def add_base_options(method, options):
    radius = {"radius": 0.5} if "radius" in METHODS[method].get_option_names(**options) else {}
    return {**radius, "max_features": 3, **options}


def make_edge_case_table():
    rng = np.random.default_rng(3)
    classes = rng.permutation([0] * 7 + [1] * 8 + [2])
    sides = rng.choice([0, 0.3, 0.4, 1], (2, 16))
    categories = rng.choice(["u", "v", "w"], 16).tolist()
    return make_table(
        classes,
        width=sides[0],
        height=sides[1],
        constant=[5] * 16,
        offset=[float(f"1000000.{k}") for k in 2 * classes + rng.integers(4, size=16)],
        nominal=[None, *categories[1:]],
        incomplete=[*rng.integers(5, size=14).tolist(), None, None],
        duplicate=sides[0],
    )


@pytest.mark.parametrize("method", METHODS)
@scale_examples(12)
@given(st.data())
def test_on_generated_tables(method, data):
    table, _, options = data.draw(
        cases([method], vector_set=data.draw(st.sampled_from([1, 2])), max_rows=12, max_features=5)
    )
    assert_agrees(compute_answer, table, method, **options)


@pytest.mark.parametrize("style", COLUMN_STYLES)
@scale_examples(30)
@given(st.data())
def test_on_each_style_of_column(style, data):
    case_strategy = cases(
        ["handi", "fnsije", "nsuncmi"], styles=[style], max_rows=10, max_features=4
    )
    table, method, options = data.draw(case_strategy)
    assert_agrees(compute_answer, table, method, **options)


@pytest.mark.parametrize("method", METHODS)
def test_under_each_option_in_turn(method):
    table = make_edge_case_table()
    assert_agrees(compute_answer, table, method, **add_base_options(method, {}))
    for name in METHODS[method].get_option_names():
        default = getattr(METHODS[method].make_parameters(), name)
        for value in (value for value in OPTION_VALUES[name] if value != default):
            options = {name: value, **DEPENDENT_OPTIONS.get(value, {})}
            try:
                options = add_base_options(method, options)
                prepare(table, method, **options)
            except InputError as error:
                assert error.kind is ErrorKind.INCOMPATIBLE_OPTIONS
                assert name in ("search", "granulation")
            else:
                assert_agrees(compute_answer, table, method, **options)


@both_engines
@scale_examples(80)
@given(cases(max_rows=10, max_features=4), st.randoms(use_true_random=True))
def test_shuffling_rows_and_renaming_classes_changes_nothing(engine, case, random):
    def answer_permuted_case(case):
        rows = random.sample(range(len(case["rows"])), len(case["rows"]))
        class_names = sorted(set(case["classes"]))
        renamed_classes = dict(
            zip(class_names, random.sample("pqrs", len(class_names)), strict=True)
        )
        case["rows"] = [case["rows"][x] for x in rows]
        case["classes"] = [renamed_classes[case["classes"][x]] for x in rows]
        return compute_answer(case, engine, with_granules=False)

    table, method, options = case
    assert_agrees(answer_permuted_case, table, method, **options)
