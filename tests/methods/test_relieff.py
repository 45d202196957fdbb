from dataclasses import replace

import numpy as np
import pytest

import nrsref
from helpers import make_table
from nrsref.api import prepare
from nrsref.methods import relieff


def test_the_order_on_wine_is_that_of_skrebate():
    screening = prepare(nrsref.load("wine"), "nrs", prefilter="relieff", relieff_keep=3).screening
    order = np.argsort(screening.statistics)[::-1].tolist()
    assert order == [11, 6, 12, 5, 9, 0, 10, 7, 1, 8, 3, 4, 2]
    assert screening.kept == (6, 11, 12)


def test_weights_depend_on_neither_the_engine_nor_the_order_of_rows_and_classes():
    rng = np.random.default_rng(0)
    columns = {name: rng.integers(3, size=45).tolist() for name in "abc"}
    columns["a"][0] = None
    table = make_table(rng.choice(list("xyz"), 45), color=["red", "blue", None] * 15, **columns)
    shuffled = table.take(rng.permutation(45))
    shuffled = replace(shuffled, labels=(shuffled.labels + 1) % 3)
    first = prepare(table, "nrs", prefilter="relieff", relieff_keep=1).screening
    second = prepare(shuffled, "nrs", prefilter="relieff", relieff_keep=1, engine="reference")
    assert first == second.screening
    assert first.tested == (1, 2, 3)
    assert len(first.kept) == 2


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(relieff, "MAX_RELIEF_ROWS", 100)
    with pytest.raises(nrsref.InputError, match="at most 100") as error:
        nrsref.select(nrsref.load("iris"), "nrs", prefilter="relieff")
    assert error.value.parameter == "prefilter"
