from itertools import product

import numpy as np
import pytest

from nrsref import load
from nrsref.table.copies import find_copy_groups

GENERATOR = np.random.default_rng(0)
XOR = np.array(list(product([0.0, 1.0], repeat=2)))
TERNARY = np.array(list(product([0.0, 1.0, 2.0], repeat=3)))


@pytest.mark.parametrize(
    "rows",
    [
        GENERATOR.random((50, 3)),
        GENERATOR.integers(2, size=(100, 20)).astype(float),
        np.where(GENERATOR.random((50, 6)) < 0.1, np.nan, GENERATOR.random((50, 6))),
    ],
    ids=["continuous", "sparse-binary-space", "missing-cells"],
)
def test_rows_entered_twice_are_copies(rows):
    labels = np.arange(len(rows)) % 2
    assert find_copy_groups(rows, labels) is None
    groups = find_copy_groups(np.vstack([rows, rows]), np.tile(labels, 2))
    assert np.array_equal(groups[: len(rows)], groups[len(rows) :])
    assert len(set(groups)) == len(rows)


@pytest.mark.parametrize(
    "rows",
    [XOR, TERNARY, np.eye(3)[TERNARY.astype(int)].reshape(27, 9), np.arange(60.0)[:, None]],
    ids=["xor", "ternary", "one-hot", "one-integer-feature"],
)
def test_repeats_in_a_discrete_table_are_natural(rows):
    labels = rows[:, :2].sum(axis=1).astype(np.intp) % 2
    assert find_copy_groups(np.tile(rows, (50, 1)), np.tile(labels, 50)) is None


def test_equal_votes_are_natural():
    assert load("voting").copy_groups is None


def test_equal_features_with_different_classes_are_not_copies():
    rows = GENERATOR.random((50, 3))
    assert find_copy_groups(np.vstack([rows, rows]), np.repeat([0, 1], 50)) is None
