import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nrsref.errors import InputError
from nrsref.statistics import mean_ranks, ranks


@st.composite
def draw_score_matrix(draw):
    """Draw small integer scores, so that ties are common."""
    method_count = draw(st.integers(2, 6))
    row = st.lists(st.integers(0, 4), min_size=method_count, max_size=method_count)
    return draw(st.lists(row, min_size=2, max_size=6))


@given(draw_score_matrix())
def test_ranks_match_scipy(scores):
    assert ranks(scores, "lower") == stats.rankdata(scores, axis=1).tolist()
    assert ranks(scores) == stats.rankdata(-np.array(scores), axis=1).tolist()


def test_frame_is_read_by_rows():
    assert mean_ranks(ranks(pd.DataFrame({"a": [0.9, 0.8], "b": [0.1, 0.8]}))) == (1.25, 1.75)


@pytest.mark.parametrize(
    ("arguments", "message", "parameter"),
    [
        ({"scores": []}, "no scores", "scores"),
        ({"scores": [0.1, 0.2]}, "rows of numbers", "scores"),
        ({"scores": [[1, 2], [1]]}, "row 2 has 1", "scores"),
        ({"scores": [[1, math.nan]]}, "lacks", "scores"),
        ({"scores": [[1, 2]], "better": "best"}, "higher", "better"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message, parameter):
    with pytest.raises(InputError, match=message) as error:
        ranks(**arguments)
    assert error.value.parameter == parameter
