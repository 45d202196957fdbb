import numpy as np
import pytest

import nrsref
from nrsref.rendering import Span, to_plain_text
from nrsref.rendering.layout import truncate_line
from nrsref.walkthrough.notation import TableNotation

SIMILAR_NAMES = [
    *(
        f"word_freq_{word}"
        for word in ("address", "addresses", "receive", "remove", "re", "report")
    ),
    *(f"capital_run_length_{word}" for word in ("average", "longest", "total")),
    *(f"a_long_common_prefix_{digit}_and_a_common_suffix" for digit in "12"),
]


@pytest.mark.parametrize("width", [9, 13, 16])
def test_truncated_names_stay_distinct(width):
    values = np.random.default_rng(0).random((4, len(SIMILAR_NAMES)))
    notation = TableNotation(
        nrsref.DecisionTable.from_arrays(values, [0, 0, 1, 1], names=SIMILAR_NAMES)
    )
    names = [notation.abbreviate_name(feature, width) for feature in range(len(SIMILAR_NAMES))]
    assert len({to_plain_text(truncate_line([Span(name)], width)) for name in names}) == len(names)


def test_a_class_named_after_a_shape_gets_a_letter():
    notation = TableNotation(nrsref.load("gini-example"))
    assert to_plain_text(notation.format_legend()) == "H hollow  S solid"
