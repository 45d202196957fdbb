"""`from_arrays` decides roles and types as `load` does, and both take groups."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_diabetes

import nrsref
from nrsref import DecisionTable, InputError, load

WINE = load("wine")
WINE_FRAME = pd.DataFrame(WINE.values, columns=WINE.names)
RANDOM_DAYS = pd.to_timedelta(np.random.default_rng(0).integers(0, 1000, 178), unit="D")
CLASSES = ["a", "b", "a", "b"]
SUBJECT_FRAME = pd.DataFrame({"who": ["ann", "ann", "bob", "cy"], "x": [0.5, 1.5, None, 3.5]})

both_constructors = pytest.mark.parametrize("make_table", [DecisionTable.from_arrays, load])


@pytest.mark.parametrize(
    ("name", "cells", "is_excluded"),
    [
        ("bottle", [f"w{index}" for index in range(178)], True),
        ("owner", [f"w{index % 150}" for index in range(178)], True),
        ("id", range(178), True),
        ("day", pd.Timestamp("2020-01-01") + RANDOM_DAYS, False),
        ("storage", RANDOM_DAYS, False),
    ],
)
def test_added_column_does_not_change_the_selection(name, cells, is_excluded):
    frame = pd.DataFrame({name: cells}).join(WINE_FRAME)
    table = DecisionTable.from_arrays(frame, WINE.labels)
    assert table.names == tuple(frame.columns)
    assert (0 in table.excluded_features, table.kinds[0]) == (is_excluded, "numeric")
    selected_names = nrsref.select(table).names
    assert selected_names == nrsref.select(load(frame, WINE.labels)).names
    assert selected_names == nrsref.select(WINE).names


def test_identifier_can_be_kept_or_named():
    frame = pd.DataFrame({"x": [0.5, 1.5] * 4, "who": list("stuvwxyz")})
    table = DecisionTable.from_arrays(frame, CLASSES * 2)
    assert 'id="none" keeps it' in table.notes[0]
    assert (table.get_column(1), table.sample_names[0]) == ((0,) * 8, "s")
    for options in ({"id": "none"}, {"nominal": "who"}):
        assert DecisionTable.from_arrays(frame, CLASSES * 2, **options).get_column(1)[0] == "s"
    assert list(DecisionTable.from_arrays(frame, CLASSES * 2, id=1).excluded_features) == [1]


@both_constructors
def test_whole_number_target_is_continuous(make_table):
    with pytest.raises(InputError, match="continuous"):
        make_table(*load_diabetes(return_X_y=True))


@both_constructors
@pytest.mark.parametrize(
    "make_frame", [pd.DataFrame, pl.DataFrame, lambda data: pd.DataFrame(data, dtype=object)]
)
def test_text_of_a_frame_is_literal(make_table, make_frame):
    columns = {
        "code": ["1", "01", "1", None],
        "region": ["NA", "EU", "?", "NA"],
        "variant": ["Del", "DEL", "Del ", "Del"],
    }
    table = make_table(make_frame(columns), pd.Series(["NA", "na", "NA", "na"]))
    assert [list(table.get_column(index)) for index in range(3)] == list(columns.values())
    assert table.class_names == ("NA", "na")


@both_constructors
@pytest.mark.parametrize("categories", [["low", "mid", "high"], [30, 10, 20], [0.5, 0.1, 2.0]])
def test_ordered_categories_keep_their_order(make_table, categories):
    grades = pd.Categorical.from_codes([2, 0, -1, 1], categories, ordered=True)
    frame = pd.DataFrame({"grade": grades})
    assert make_table(frame, CLASSES).get_column(0) == (2, 0, None, 1)
    assert make_table(frame, CLASSES, nominal="grade").kinds == ("nominal",)
    classes = make_table([[1], [2], [3], [4]], frame["grade"]).class_names
    assert len(classes) == 3


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame])
def test_times_of_a_frame_are_seconds(make_frame):
    days = np.array([1, 0, "NaT", 2], dtype="m8[D]").astype("m8[ms]")
    table = load(make_frame({"day": np.datetime64("1970-01-01") + days, "wait": days}), CLASSES)
    assert table.get_column(0) == table.get_column(1) == (86_400, 0, None, 172_800)


def test_time_zone_is_applied():
    moments = pd.date_range("1970-01-01 01:00", periods=4, freq="s", tz="Europe/Paris")
    assert load(pd.DataFrame({"t": moments}), CLASSES).get_column(0) == (0, 1, 2, 3)


@both_constructors
def test_masked_cells_are_missing(make_table):
    masked = np.ma.masked_equal([[1.5, 9], [2, 3]], 9)
    assert make_table(masked, [0, 1]).get_column(1) == (None, 3)


@both_constructors
def test_permuted_index_is_rejected(make_table):
    classes = pd.Series(CLASSES)
    with pytest.raises(InputError, match="y has the index of the features in another order"):
        make_table(SUBJECT_FRAME, classes[::-1])
    with pytest.raises(InputError, match="groups has the index"):
        make_table(SUBJECT_FRAME, classes, groups=classes[::-1])


@both_constructors
@pytest.mark.parametrize("groups", ["who", [7, 7, 8, 9]])
def test_groups_follow_the_rows(make_table, groups):
    table = make_table(SUBJECT_FRAME, CLASSES, groups=groups)
    assert table.groups.tolist() == [0, 0, 1, 2]
    assert table.take([3, 0]).groups.tolist() == [2, 0]
    assert table.drop_incomplete_rows().groups.tolist() == [0, 0, 2]
    assert make_table(SUBJECT_FRAME, [None, *CLASSES[1:]], groups=groups).groups.tolist() == [
        0,
        1,
        2,
    ]


@both_constructors
def test_assigned_groups_equal_loaded_groups(make_table):
    expected = make_table(SUBJECT_FRAME, CLASSES, groups="who")
    table = make_table(SUBJECT_FRAME, CLASSES).assign_groups("who")
    assert not table.is_nominal.any()
    assert (table.names, table.excluded_features) == (expected.names, expected.excluded_features)
    np.testing.assert_array_equal(table.values, expected.values)
    np.testing.assert_array_equal(table.groups, expected.groups)


@both_constructors
@pytest.mark.parametrize(
    ("groups", "expected_message"), [("x", "needs a group"), ([1, 2], "2 groups"), ("z", "'z'")]
)
def test_invalid_groups_are_rejected(make_table, groups, expected_message):
    with pytest.raises(InputError, match=expected_message) as exception_info:
        make_table(SUBJECT_FRAME, CLASSES, groups=groups)
    assert exception_info.value.parameter == "groups"


def test_split_copies_disables_copy_groups():
    values = np.tile(WINE.values, (2, 1))
    labels = np.tile(WINE.labels, 2)
    assert load(values, labels).copy_groups is not None
    assert load(values, labels, split_copies=True).copy_groups is None
