"""The assertions for a user's own test suite."""

import numpy as np
import pytest
from oracle.bundled import VECTORS_BY_ID
from oracle.independent import IndependentImplementation
from oracle.mutants import MUTANTS

from nrsref import DecisionTable
from nrsref.oracle import assert_agrees, assert_conforms

BONJE_EXAMPLE = VECTORS_BY_ID["bonje-example"]


def test_single_failure_names_every_matching_cause():
    implementation = MUTANTS["ziarko-by-default"].answer_minimally
    with pytest.raises(AssertionError, match=r"Likely cause: .* its power\nOr: .* Ziarko's"):
        assert_conforms(implementation, VECTORS_BY_ID["vpnrs-ziarko-by-default"])


@pytest.mark.parametrize(
    "answer",
    [[2, 0], (2, 0), np.array([2, 0]), {"selected": [np.int64(2), 0]}],
    ids=["list", "tuple", "array", "mapping"],
)
def test_indices_may_be_in_any_container(answer):
    assert_conforms(lambda case: answer, BONJE_EXAMPLE)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([0, 2], "step 1, candidate 0: the winner should be feature 2"),
        ({"unsupported": "not yet"}, "unsupported: not yet"),
    ],
    ids=["wrong", "unsupported"],
)
def test_wrong_or_unsupported_answer_fails(answer, message):
    with pytest.raises(AssertionError, match=message):
        assert_conforms(lambda case: answer, BONJE_EXAMPLE)


def test_assert_agrees_takes_any_table():
    table = DecisionTable.from_arrays([[0.1], [0.4]], ["yes", "no"])
    options = {"radius": 0.3, "scale": "none"}
    assert_agrees(IndependentImplementation.answer_in_full, table, "nrs", **options)
    with pytest.raises(AssertionError, match="samples 0 and 1: 1 belongs in the granule of 0"):
        assert_agrees(MUTANTS["float64"].answer_in_full, table, "nrs", **options)
