"""Public data files, in the forms in which they are distributed."""

import csv

import numpy as np
import pytest
from readers.samples import get_rows

from nrsref import InputError, load

# The required options, the feature count, the class sizes and the number of missing cells.
RAW_FILES = {
    "wine.data": ({"target": 1}, 13, [59, 71, 48], 0),
    "wdbc.data": ({"target": 2}, 30, [357, 212], 0),
    "wpbc.data": ({"target": 2}, 33, [151, 47], 4),
    "glass.data": ({}, 9, [70, 76, 17, 13, 9, 29], 0),
    "crx.data": ({}, 15, [307, 383], 67),
    "house-votes-84.data": ({"target": 1}, 16, [267, 168], 392),
    "segmentation.data": ({}, 19, [30] * 7, 0),
    "parkinsons.data": ({}, 22, [48, 147], 0),
    "glass.arff": ({}, 9, [70, 76, 13, 29, 9, 17], 0),
    "vote.arff": ({}, 16, [267, 168], 392),
    "medical-train.arff": ({"target": 1450, "ignore": "1450-1494"}, 1449, [307, 26], 0),
    "wine.dat": ({}, 13, [59, 71, 48], 0),
    "cleveland.dat": ({}, 13, [164, 55, 36, 35, 13], 6),
    "colon.mat": ({}, 2000, [40, 22], 0),
    "Parkinson.mat": ({}, 22, [48, 147], 0),
    "heart_scale": ({}, 13, [150, 120], 0),
    "winequality-red.csv": ({}, 11, [10, 53, 681, 638, 199, 18], 0),
}


@pytest.mark.parametrize("name", RAW_FILES)
def test_raw_file_has_its_published_shape(shared, name):
    options, feature_count, class_sizes, missing_count = RAW_FILES[name]
    path = shared / "data" / "raw" / name
    table = load(path, **options)
    assert table.n_features == feature_count
    assert np.bincount(table.labels).tolist() == class_sizes
    assert np.isnan(table.values).sum() == missing_count
    if options:
        with pytest.raises(InputError, match=f"target={options['target']}"):
            load(path)


@pytest.mark.parametrize(
    ("raw_name", "clean_name"),
    [
        ("wine.data", "wine"),
        ("wdbc.data", "wdbc"),
        ("glass.data", "glass"),
        ("parkinsons.data", "parkinsons"),
        ("segmentation.data", "segmentation"),
        ("wpbc.data", "wpbc_full"),
        ("crx.data", "credit"),
        ("house-votes-84.data", "voting"),
        ("vote.arff", "voting"),
    ],
)
def test_raw_file_equals_its_clean_copy(shared, raw_name, clean_name):
    table = load(shared / "data" / "raw" / raw_name, **RAW_FILES[raw_name][0])
    assert get_rows(table) == get_rows(load(shared / "data" / "clean" / f"{clean_name}.csv"))


def test_clean_files_keep_every_row_and_column(shared):
    paths = sorted((shared / "data" / "clean").glob("*.csv"))
    assert paths
    for path in paths:
        header, *rows = path.read_text().splitlines()
        table = load(path)
        assert [*table.names, table.target] == next(csv.reader([header])), path.name
        assert (table.n_samples, table.notes) == (len(rows), ()), path.name


@pytest.mark.parametrize(
    ("name", "shape", "class_count"),
    [("powerroughset-zoo.csv", (101, 16), 7), ("powerroughset-hepatitis.csv", (155, 19), 2)],
)
def test_leading_class_is_asked_for(shared, name, shape, class_count):
    path = shared / "data" / "raw" / name
    with pytest.raises(InputError, match="could each be the class"):
        load(path)
    table = load(path, target="first")
    assert (table.values.shape, len(table.class_names)) == (shape, class_count)


@pytest.mark.parametrize(
    ("name", "expected_names", "target"),
    [
        ("orange3-data-regions.tab", ("id",), "continent"),
        ("orange3-header_3.xlsx", ("d", "g"), "b"),
        ("orange3-header_1_flags.xlsx", ("d", "f"), "b"),
    ],
)
def test_orange_declarations_are_applied(shared, name, expected_names, target):
    table = load(shared / "data" / "raw" / name, id="none")
    assert (table.names, table.target) == (expected_names, target)


def test_rseslib_is_refused_by_name(shared):
    with pytest.raises(InputError, match="Rseslib's format"):
        load(shared / "data" / "raw" / "Rseslib-lymphography.dat")


def test_one_of_several_cell_arrays_is_chosen(shared):
    path = shared / "data" / "raw" / "Local-rough-sets-backup-large.mat"
    with pytest.raises(InputError, match="name the matrix"):
        load(path)
    table = load(path, sheet="a10", target="last")
    assert (table.values.shape[1], set(table.kinds)) == (34, {"nominal"})
