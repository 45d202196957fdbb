import numpy as np
import pytest

from nrsref import DecisionTable
from nrsref.evaluation.encoding import encode_features


def test_encoding_is_fitted_on_the_training_rows_only():
    rows = [[1e-20, "a", 7], [3e-20, None, 7], [None, "a", 7], [9e-20, "new", 8]]
    table = DecisionTable.from_arrays(rows, list("xyxy"))
    matrix, feature_indices = encode_features(table, range(3), train_indices=np.arange(3))
    assert feature_indices.tolist() == [0, 2, 1, 1]
    expected = [[0, 0, 0, 1], [1, 0, 1, 0], [0.5, 0, 0, 1], [4, 0, 0, 0]]
    assert matrix == pytest.approx(np.array(expected))
