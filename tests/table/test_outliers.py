import math

import numpy as np
import pytest
from hypothesis import given

from helpers import make_table, scale_examples
from nrsref import load
from nrsref.decimals import to_fraction
from nrsref.strategies import tables
from nrsref.table.outliers import clip_outliers, find_collapsed_features


def clip_by_definition(cells):
    values = sorted({to_fraction(cell) for cell in cells if isinstance(cell, float)})
    if len(values) < 4:
        return cells
    index = (len(values) - 1) // 4
    q1, q3 = values[index], values[-1 - index]
    inliers = [float(v) for v in values if q1 - 3 * (q3 - q1) <= v <= q3 + 3 * (q3 - q1)]
    return tuple(
        None if cell is None else min(max(cell, inliers[0]), inliers[-1]) for cell in cells
    )


@scale_examples(150)
@given(tables(max_rows=14, max_features=3))
def test_clipping_follows_the_definition(table):
    clipped = clip_outliers(table)
    for feature in range(table.n_features):
        assert clipped.get_column(feature) == clip_by_definition(table.get_column(feature))


@pytest.mark.parametrize(
    ("largest", "expected"), [(0.9, 0.9), (math.nextafter(0.9, 1), 0.3), (1e308, 0.3)]
)
def test_a_value_on_the_fence_is_an_inlier(largest, expected):
    # The fence is 0.3 + 3 (0.3 - 0.1), which floats put below 0.9.
    table = make_table("ynyny", a=[0, 0.1, 0.2, 0.3, largest])
    assert clip_outliers(table).get_column(0)[-1] == expected


@pytest.mark.parametrize("name", ["iris", "wine"])
def test_clipping_changes_nothing_without_outliers(name):
    assert np.array_equal(clip_outliers(load(name)).values, load(name).values)


def test_only_a_feature_that_an_outlier_dominates_is_collapsed():
    table = make_table(
        "ynynyn",
        mild=[1, 2, 3, 4, 5, 20],
        severe=[1, 2, 3, 4, 5, 9999],
        binary=[0, 0, 0, 0, 0, 9999],
        nominal=list("abcdef"),
    )
    assert find_collapsed_features(table) == (1,)
