import os
from fractions import Fraction
from itertools import product

import pytest
from claims.case_grid import count_grid_cases, iter_grid_cases
from hypothesis import given
from hypothesis import strategies as st

from nrsref.claims import find_claims
from nrsref.claims.cases import StatementCase, get_seeded_cases
from nrsref.claims.fixtures import import_function
from nrsref.claims.trials import STATEMENT_DOCSTRING_PREFIX, run_trial
from nrsref.errors import InputError
from nrsref.reference import fnsije
from nrsref.scores import is_greater

CLAIMS = find_claims()
TRUE_STATEMENTS = sorted(
    {claim.statement for claim in CLAIMS if claim.statement and claim.verdict == "holds"}
    | {claim.corrected_statement for claim in CLAIMS if claim.corrected_statement}
)
COUNTEREXAMPLES = [example for claim in CLAIMS for example in claim.counterexamples]

# A shape is (sample count, feature count), and shapes are ordered lexicographically.
MIN_SHAPE = (2, 1)
GRID_SHAPES = list(product(range(2, 5), range(1, 4)))
MAX_QUICK_GRID_SIZE = 400
MAX_GRID_SIZE = 40_000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 400

# No table smaller than the counterexample meets the premise of these statements.
VACUOUS_ON_SMALLER_TABLES = {
    # They need two features, and their counterexamples have the shape (2, 2).
    "gini.check_ngi_never_falls",
    "gini.check_ncgi_never_falls",
    "nsuncmi.check_printed_interaction_is_ncmi",
    "vpnrs.check_dependence_grows_strictly",
    # It needs two features, and three samples for classes of unequal size.
    "gini.check_index_rises_if_majority_loses_more",
    # With two samples, every precision is 0 or 1.
    "fnsije_information.check_i4_from_sum",
}


def get_statement_name(counterexample):
    return counterexample.statement


@st.composite
def draw_case(draw):
    sample_count = draw(st.integers(2, 7))
    feature_count = draw(st.integers(1, 3))
    cells = st.integers(0, draw(st.sampled_from([3, 8, 20]))).map(lambda numerator: numerator / 20)
    return StatementCase(
        rows=draw(st.tuples(*[st.tuples(*[cells] * feature_count)] * sample_count)),
        classes="AB" + draw(st.text("ABC", min_size=sample_count - 2, max_size=sample_count - 2)),
        radius=draw(st.integers(1, 9)) / 20,
        metric=draw(st.sampled_from(["euclidean", "manhattan", "chebyshev", 3])),
        alpha=draw(st.integers(10, 20)) / 20,
    )


@pytest.mark.parametrize("statement", TRUE_STATEMENTS)
@given(case=draw_case())
def test_true_statement_holds_on_generated_tables(statement, case):
    trial = run_trial(statement, [case])
    assert not trial.failed, trial.last_instance


@pytest.mark.parametrize("statement", TRUE_STATEMENTS)
def test_seeded_tables_meet_the_premise(statement):
    assert run_trial(statement, get_seeded_cases()[:25]).instance_count >= 3


def test_every_statement_has_a_printable_docstring():
    for statement in [*TRUE_STATEMENTS, *map(get_statement_name, COUNTEREXAMPLES)]:
        docstring = import_function(f"statements.{statement}").__doc__
        assert docstring.startswith(STATEMENT_DOCSTRING_PREFIX), statement


@pytest.mark.parametrize("counterexample", COUNTEREXAMPLES, ids=get_statement_name)
def test_counterexample_refutes_its_statement(counterexample):
    assert run_trial(counterexample.statement, [counterexample.case]).failed


def test_every_false_statement_has_a_counterexample():
    false_claims = [claim for claim in CLAIMS if claim.statement and claim.verdict != "holds"]
    assert false_claims
    assert all(claim.counterexamples for claim in false_claims)


@pytest.mark.parametrize(
    "counterexample",
    [example for example in COUNTEREXAMPLES if example.is_smallest],
    ids=get_statement_name,
)
def test_no_smaller_table_breaks_the_statement(counterexample):
    statement, case, _ = counterexample
    recorded_shape = (case.sample_count, len(case.all_features))

    def search_grid(shape):
        return run_trial(statement, iter_grid_cases(*shape, metric=case.metric, alpha=case.alpha))

    trials = [
        search_grid(shape)
        for shape in GRID_SHAPES
        if shape < recorded_shape and count_grid_cases(*shape) <= MAX_GRID_SIZE
    ]
    assert [trial.last_instance for trial in trials if trial.failed] == []

    has_smaller_shape = recorded_shape > MIN_SHAPE
    assert bool(trials) == has_smaller_shape
    expects_instances = has_smaller_shape and statement not in VACUOUS_ON_SMALLER_TABLES
    assert any(trial.case_count > 0 for trial in trials) == expects_instances

    if count_grid_cases(*recorded_shape) <= MAX_QUICK_GRID_SIZE:
        # A positive control: the same search finds a counterexample of the recorded shape.
        assert search_grid(recorded_shape).failed


def test_no_table_is_smaller_than_the_minimum_shape():
    assert min(GRID_SHAPES) == MIN_SHAPE
    with pytest.raises(InputError, match="two samples"):
        run_trial("granules.check_covering", [StatementCase(((0.0,),), "A")])


def test_i4_has_the_largest_change_below_twelve_samples():
    def compute_i3_and_i4(lower_size, class_size, upper_size):
        i1 = fnsije.self_information(Fraction(lower_size, class_size))
        i2 = fnsije.self_information(Fraction(class_size, upper_size))
        return i1 + i2, fnsije.self_information(Fraction(lower_size, upper_size))

    def has_counterexample(old_upper):
        for class_size, old_lower, new_lower, new_upper in product(
            range(1, old_upper + 1), repeat=4
        ):
            # A class's two approximations are either both exact or both inexact.
            is_feasible = (
                old_lower <= new_lower <= class_size <= new_upper
                and (old_lower < class_size) == (class_size < old_upper)
                and (new_lower < class_size) == (class_size < new_upper)
            )
            if is_feasible:
                old_i3, old_i4 = compute_i3_and_i4(old_lower, class_size, old_upper)
                new_i3, new_i4 = compute_i3_and_i4(new_lower, class_size, new_upper)
                # I1 and I2 each fall by no more than their sum, I3.
                if is_greater(old_i3 - new_i3, old_i4 - new_i4):
                    return True
        return False

    assert [size for size in range(1, 13) if has_counterexample(size)] == [12]


def test_nsu_of_four_rows_has_the_known_value():
    (claim,) = find_claims("nsuncmi/nsu-range")
    trial = run_trial(claim.statement, [claim.counterexamples[1].case])
    assert trial.last_instance.endswith("NSU = -0.827")
