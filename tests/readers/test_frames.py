"""Arrays, lists, sparse matrices and frames, through `load` and `from_arrays`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from readers.samples import get_rows

from nrsref import DecisionTable, InputError, load

X = [[0.1, 0], [0.7, 3], [0.3, 0]]
Y = ["a", "b", "a"]
CONTAINERS = {
    "list": list,
    "array": np.array,
    "column-major array": np.asfortranarray,
    "float32 array": lambda rows: np.array(rows, dtype="f4"),
    "float16 array": lambda rows: np.array(rows, dtype="f2"),
    "object array": lambda rows: np.array(rows, dtype=object),
    "string array": lambda rows: np.array(rows, dtype=str),
    "list of arrays": lambda rows: [np.array(row, dtype="f4") for row in rows],
    "csr": scipy.sparse.csr_matrix,
    "dok": lambda rows: scipy.sparse.dok_array(np.array(rows)),
    "float32 coo": lambda rows: scipy.sparse.coo_array(np.array(rows, dtype="f4")),
    "pandas": pd.DataFrame,
    "nullable pandas": lambda rows: pd.DataFrame(rows, dtype="Float32"),
    "polars": lambda rows: pl.DataFrame(rows, orient="row").cast(pl.Float32),
    "lazy polars": lambda rows: pl.DataFrame(rows, orient="row").lazy(),
    "list of dicts": lambda rows: [{"p": p, "q": q} for p, q in rows],
}

both_constructors = pytest.mark.parametrize("make_table", [DecisionTable.from_arrays, load])


@both_constructors
@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_values(make_table, container):
    table = make_table(CONTAINERS[container](X), Y)
    assert table.values.tolist() == X
    assert table.values.dtype == np.float64
    assert table.values.flags.c_contiguous
    assert table.labels.tolist() == [0, 1, 0]


@both_constructors
def test_input_arrays_are_copied_and_stay_writable(make_table):
    values = np.array(X)
    labels = np.array([0, 1, 0])
    table = make_table(values, labels)
    values[:] = 9
    labels[:] = 1
    assert (table.values.tolist(), table.labels.tolist()) == (X, [0, 1, 0])
    assert not table.values.flags.writeable


@both_constructors
def test_index_follows_the_dropped_rows(make_table):
    table = make_table(pd.DataFrame(X, index=["p", "q", "r"]), [None, "b", "a"])
    assert table.sample_names == ("q", "r")


def test_two_rows_and_singleton_classes_are_accepted():
    assert DecisionTable.from_arrays([[1], [1]], [0, 1]).n_samples == 2
    assert len(DecisionTable.from_arrays(np.eye(8), range(8)).class_names) == 8


def test_missing_cells_and_classes():
    table = DecisionTable.from_arrays([[None, "u"], [1, np.nan], [2, "v"]], ["a", "b", None])
    assert get_rows(table) == [[None, "u", "a"], [1, None, "b"]]
    masked = np.ma.masked_equal([[1, 9], [2, 3]], 9)
    assert DecisionTable.from_arrays(masked, [0, 1]).get_column(1) == (None, 3)


@pytest.mark.parametrize("nominal", [[1], ["q"], "q", 1])
def test_nominal_by_name_or_index(nominal):
    table = DecisionTable.from_arrays(X, Y, names=["p", "q"], nominal=nominal)
    assert table.levels == (None, ("0", "3"))


def test_pandas_keeps_names_categories_and_index():
    columns = {
        "code": pd.Categorical([1, 2, None]),
        "region": pd.Categorical(["NA", "EU", "NA"]),
        "label": Y,
        "count": pd.array([1, None, 3], dtype="Int64"),
    }
    table = load(pd.DataFrame(columns, index=["p", "q", "r"]))
    assert (table.names, table.sample_names) == (("code", "region", "count"), ("p", "q", "r"))
    assert get_rows(table) == [["1", "NA", 1, "a"], ["2", "EU", None, "b"], [None, "NA", 3, "a"]]


def test_polars_keeps_names_and_categories():
    code = pl.Series(["1", "2", None], dtype=pl.Categorical)
    grade = pl.Series(["1", "1", "2"], dtype=pl.Enum(["3", "2", "1"]))
    table = load(pl.DataFrame({"code": code, "grade": grade, "n": [1, None, 3], "kind": Y}))
    assert table.names == ("code", "grade", "n")
    assert get_rows(table) == [["1", 2, 1, "a"], ["2", 2, None, "b"], [None, 1, 3, "a"]]


def test_reading_options_apply_to_arrays():
    matrix = np.array([[0, 1, 0], [0.1, 0.7, 0.3], [5, 6, 7]])
    table = load(matrix, transpose=True, target=1, ignore=3)
    assert get_rows(table) == [[0.1, "0"], [0.7, "1"], [0.3, "0"]]


def test_sparse_rows_in_memory_are_not_titles():
    rows = [[None, None, None], [None, None, 1], [1.5, 2, 3], [2.5, 3, 4]]
    assert load(rows, [0, 1, 0, 1]).n_samples == 4


@pytest.mark.parametrize(
    ("rows", "classes", "expected_message"),
    [
        ([[1, 2], [3]], [0, 1], r"row 1 \(from 0\): 1 cell"),
        ([1, 2], [0, 1], "list of rows"),
        (np.zeros(2), [0, 1], "rows and columns"),
        (X, [0, 1], "3 rows but 2 class labels"),
        (X, np.eye(3), "one list"),
        (X, [0, 0, 0], "only one class"),
        (X, [0.1, 0.2, 0.3], "continuous"),
        ([[1]], [0], "only one row"),
        ([], [], "no rows"),
        (np.zeros((2, 0)), [0, 1], "no feature"),
        ([[1], [np.inf]], [0, 1], "infinite"),
        (np.array([[1j], [2]]), [0, 1], "real number"),
        (scipy.sparse.csr_matrix((100_000, 100_000)), [], "limit"),
    ],
)
def test_invalid_arrays_are_rejected(rows, classes, expected_message):
    with pytest.raises(InputError, match=expected_message):
        DecisionTable.from_arrays(rows, classes)


def test_polars_enum_is_ordered_unless_it_is_the_class():
    size = pl.Series(["large", None, "small"], dtype=pl.Enum(["small", "medium", "large"]))
    frame = pl.DataFrame({"size": size, "kind": pl.Series(Y, dtype=pl.Enum(["b", "a"]))})
    assert get_rows(load(frame)) == [[2, "a"], [None, "b"], [0, "a"]]
    assert load(frame, nominal="size").levels == (("large", "small"),)
