"""Files that were once misread. Each stands for one kind of fault."""

import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import nrsref
from nrsref import InputError, load
from nrsref.errors import ErrorKind

INPUT_DIRECTORY = Path(__file__).with_name("inputs")
FOUR_COLUMNS = "col1 col2 col3 col4"

# The sample count, the features (a nominal one ends with "*"), the class and the missing cells.
EXPECTED_TABLES = {
    "numbered-rows.csv": (8, "sky wind", "play", 0),
    "textbook-ids.csv": (6, "a b c", "d", 0),
    "weka-svmrfe.arff": (30, "snp level noise", "state", 0),
    "date.arff": (12, "day a", "class", 0),
    "dates.xlsx": (12, "day dur b", "class", 0),
    "string-na.arff": (4, "a b*", "class", 0),
    "attribute-weight.arff": (4, "a b*", "class", 0),
    "comment-brace.arff": (4, "a b*", "class", 0),
    "weight-exponent.arff": (4, "a", "class", 0),
    "keel-case.dat": (4, "a A b", "class", 0),
    "orange-short-flag.tab": (30, "size weight colour*", "kind", 0),
    "orange-one-row.tab": (30, "size code*", "kind", 0),
    "orange-header.xlsx": (30, "size code*", "kind", 0),
    "orange-escaped-space.tab": (30, "size", "kind", 0),
    "orange-no-class.tab": (30, "size code*", "kind", 0),
    "orange-missing.tab": (4, "size col*", "kind", 2),
    "one-hot-labels.mat": (12, FOUR_COLUMNS, "Y", 0),
    "char-labels-v73.mat": (12, FOUR_COLUMNS, "Y", 0),
    "spare-struct-v73.mat": (12, FOUR_COLUMNS, "Y", 0),
    "cell-matrix.mat": (10, "col1* col2*", "col3", 0),
    "merged-class.xlsx": (12, "a b", "class", 0),
    "number-names.xlsx": (12, "1.234 2.345 3.456", "class", 0),
    "far-format.xlsx": (12, "a b", "class", 0),
    "stray-last-row.xlsx": (20, "a b", "class", 0),
    "clock-times.txt": (4, "time", "class", 0),
}


def summarize_reading(table):
    names = (
        name + "*" * int(flag) for name, flag in zip(table.names, table.is_nominal, strict=True)
    )
    return table.n_samples, " ".join(names), table.target, np.isnan(table.values).sum()


@pytest.mark.parametrize("name", EXPECTED_TABLES)
def test_file_is_read_as_expected(name):
    if "v73" in name and not find_spec("h5py"):
        pytest.skip("MATLAB 7.3 needs h5py")
    assert summarize_reading(load(INPUT_DIRECTORY / name)) == EXPECTED_TABLES[name]


@pytest.mark.parametrize(
    ("name", "candidates", "options", "expected"),
    [
        (
            "class-first.csv",
            "--target 1 or --target 5",
            {"target": "first"},
            (40, "col2 col3 col4 col5", "col1", 0),
        ),
        (
            "meka-then-filter.arff",
            "('l1'), column 2 ('l2')",
            {"target": "l2"},
            (4, "a b*", "l2", 0),
        ),
        ("two-structs.mat", "test.X (4 x 4)", {"sheet": "train"}, (12, FOUR_COLUMNS, "y", 0)),
        ("two-structs.mat", "--sheet train.X", {"sheet": "test.X"}, (4, FOUR_COLUMNS, "y", 0)),
        (
            "fold-vector.mat",
            "--target indices or --target last",
            {"target": "last"},
            (12, FOUR_COLUMNS, "col5", 0),
        ),
    ],
)
def test_ambiguous_file_is_settled_by_an_option(name, candidates, options, expected):
    with pytest.raises(InputError) as exception_info:
        load(INPUT_DIRECTORY / name)
    error = exception_info.value
    assert (error.kind, error.parameter) == (ErrorKind.AMBIGUOUS_DATA, *options)
    assert candidates in error.command_line
    assert summarize_reading(load(INPUT_DIRECTORY / name, **options)) == expected
    assert len(error.choices) == 2
    for choice in error.choices:
        assert load(INPUT_DIRECTORY / name, **{error.parameter: choice}).n_features


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("uncached-formula.xlsx", "C2, C3, C4 and 9 more have no stored values"),
        ("rseslib.dat", "Rseslib's format"),
        ("decision-first.isf", "the ISF format"),
    ],
)
def test_file_is_refused(run_cli, name, expected_message):
    status, _, error_output = run_cli("info", INPUT_DIRECTORY / name)
    assert status == 2
    assert expected_message in error_output


def test_geo_soft_is_refused_by_name(get_error_message):
    assert "SOFT" in get_error_message("^DATABASE = Geo\n!Database_name = GEO\nID\tA\n1\t2\n3\t4\n")


def test_one_hot_labels_with_a_named_matrix():
    table = load(INPUT_DIRECTORY / "one-hot-labels.mat", sheet="X")
    assert (table.n_features, table.labels.tolist()) == (4, [0, 1] * 6)


@pytest.mark.parametrize(
    ("name", "column"), [("numbered-rows.csv", "No"), ("textbook-ids.csv", "U")]
)
def test_textbook_column_names_the_samples(name, column):
    table = load(INPUT_DIRECTORY / name)
    assert (table.origin.id_column, table.sample_names[:2]) == (column, ("1", "2"))


def test_stray_cell_is_reported():
    assert "Z1048576" in load(INPUT_DIRECTORY / "stray-last-row.xlsx").notes[0]


def test_workbook_times_are_seconds():
    days, durations, _ = load(INPUT_DIRECTORY / "dates.xlsx").values[[0, 2]].T
    assert (np.ptp(days), durations.tolist()) == (86_400, [0, 60])


def test_long_quoted_cell_is_read(load_content):
    text = "a,\n" * 50_000 + "z"
    table = load_content(f'x,note,class\n1,"{text}",p\n2,short,n\n3,short,p\n')
    assert table.get_column(1)[0] == text


@pytest.mark.parametrize(
    ("name", "expected_names"), [("near_id.csv", {"email"}), ("dates.csv", set())]
)
def test_only_the_signal_is_selected(name, expected_names):
    table = load(INPUT_DIRECTORY / name)
    assert set(table.origin.excluded_columns) == expected_names
    assert not table.is_nominal.any()
    assert list(nrsref.select(table).names) == ["glucose"]


@pytest.mark.parametrize("name", ["MRN", "chart"])
def test_rising_record_numbers_are_no_feature(run_cli, tmp_path, name):
    path = tmp_path / "sorted.csv"
    path.write_text((INPUT_DIRECTORY / "sorted_mrn.csv").read_text().replace("MRN", name))
    report = json.loads(run_cli("info", path, "--json")[1])
    assert [feature["name"] for feature in report["features"]] == ["noise", "s"]
    assert load(path, id="none").names[0] == name
