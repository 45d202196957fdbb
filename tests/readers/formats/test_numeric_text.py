"""The fast path for large numeric text gives exactly what the general reader gives."""

import pickle

import numpy as np
import pytest
from readers.samples import format_rows

from nrsref import InputError
from nrsref.readers import write_reduced_table
from nrsref.readers.formats import numeric_text

SHAPES = {"tall": (580, 4), "wide": (40, 110)}
all_shapes = pytest.mark.parametrize("shape", SHAPES)


def make_rows(shape):
    row_count, feature_count = SHAPES[shape]
    values = np.random.default_rng(0).normal(size=(row_count, feature_count))
    header = [*(f"g{index}" for index in range(feature_count)), "kind"]
    return [header] + [
        [*map(repr, row), "ab"[index % 2]] for index, row in enumerate(values.tolist())
    ]


def set_cell(row_index, column_index, text):
    def edit_rows(rows):
        rows[row_index][len(rows[0]) // 2 if column_index is None else column_index] = text
        return format_rows(rows)

    return edit_rows


def set_column(column_index, name, make_cell):
    def edit_rows(rows):
        for index, row in enumerate(rows):
            cell = make_cell(index) if index else name
            row[len(row) // 2 if column_index is None else column_index] = cell
        return format_rows(rows)

    return edit_rows


def insert_line(text):
    return lambda rows: format_rows([*rows[:-4], [text], *rows[-4:]])


# A column index of None is the middle column. Row -4 is outside the excerpt.
REGULAR_VARIANTS = {
    "plain": format_rows,
    "no header": lambda rows: format_rows(rows[1:]),
    "tabs": lambda rows: format_rows(rows).replace(",", "\t"),
    "semicolons": lambda rows: format_rows(rows).replace(",", ";"),
    "spaces": lambda rows: format_rows(rows).replace(",", "  ").replace("\n", " \r\n"),
    "title": lambda rows: "Our table\n\n" + format_rows(rows) + "\n\n",
    "no final newline": lambda rows: format_rows(rows).rstrip(),
    "padded identifier": set_column(0, "n", lambda index: f"{index:04}"),
    "text identifier": set_column(0, "", lambda index: f"s{index}"),
    "row number": set_column(None, "n", str),
    "named identifier": set_column(None, "PatientID", lambda index: str(index % 7)),
    "named class": set_column(None, "Class", lambda index: ("+1", "-1", "01")[index % 3]),
    "quoted class": set_column(-1, "kind", lambda index: ('"a b"', '"c"')[index % 2]),
    "repeated name": set_cell(0, None, "g0"),
    "no class": set_cell(-4, -1, "?"),
    "other spelling": set_cell(-4, -1, "a "),
    "not a number": set_cell(-4, None, "NaN"),
    "early missing cell": set_cell(2, 1, "?"),
    "late missing cell": set_cell(-4, None, ""),
    "late missing marker": set_cell(-4, 0, " NA"),
    "blank line": insert_line(""),
    "double spacing": lambda rows: set_cell(-4, -1, "?")(rows).replace("\n", "\r\r\n"),
    "trailing zero": set_cell(-4, None, "1.50"),
}
IRREGULAR_VARIANTS = {
    "late dash": set_cell(-4, None, "-"),
    "only separators": lambda rows: format_rows([*rows[:-4], [""] * len(rows[0]), *rows[-4:]]),
    "blank column": set_column(None, "", lambda index: ""),
    "stray text": set_cell(-4, None, "1_2"),
    "infinity": set_cell(-4, None, "inf"),
    "extra cell": set_cell(-4, -1, "a,7"),
    "line break in a cell": set_cell(-4, -1, '"a\nb"'),
    "comment": insert_line("# note"),
    "footer": lambda rows: format_rows(rows) + "End of data\n",
    "decimal commas": lambda rows: format_rows(rows).replace(",", ";").replace(".", ","),
    "continuous class": set_column(-1, "kind", lambda index: str(index / 7)),
    "orange": set_cell(0, None, "m#batch"),
}


def describe_outcome(load_content, content, output_path, options):
    """Return everything that a user can observe of loading `content`, and the table or None."""
    try:
        table = load_content(content, **options)
    except InputError as error:
        return str(error), None
    write_reduced_table(table, [0, table.n_features // 2], output_path)
    origin = table.origin
    return (
        (table.values.tobytes(), table.labels.tolist(), table.names, table.levels),
        (table.class_names, table.target, table.sample_names, table.notes),
        (origin.excluded_columns, [origin.column_numbers[name] for name in table.names]),
        None if table.groups is None else table.groups.tolist(),
        output_path.read_text(),
    ), table


@pytest.fixture
def load_both_ways(load_content, monkeypatch, tmp_path):
    """Return a function that compares the two readers, and returns the fast one's table."""

    def compare_readers(content, **options):
        path = tmp_path / "reduced.csv"
        monkeypatch.setattr(numeric_text, "MIN_BYTES", 10**9)
        expected, _ = describe_outcome(load_content, content, path, options)
        monkeypatch.setattr(numeric_text, "MIN_BYTES", 20_000)
        actual, table = describe_outcome(load_content, content, path, options)
        assert actual == expected
        return table

    return compare_readers


@all_shapes
@pytest.mark.parametrize("variant", REGULAR_VARIANTS)
def test_regular_file_takes_the_fast_path(load_both_ways, shape, variant):
    table = load_both_ways(REGULAR_VARIANTS[variant](make_rows(shape)))
    assert table.origin.read_cells is not None


@all_shapes
@pytest.mark.parametrize("variant", IRREGULAR_VARIANTS)
def test_irregular_file_has_the_general_result(load_both_ways, shape, variant):
    load_both_ways(IRREGULAR_VARIANTS[variant](make_rows(shape)))


@pytest.mark.parametrize(
    "options",
    [
        {"ignore": "g3..g70,g9*"},
        {"nominal": "g55"},
        {"target": 56, "ignore": "kind"},
        {"groups": "g55"},
    ],
)
def test_options_select_among_all_columns(load_both_ways, options):
    content = set_column(None, "g55", lambda index: f"0{index % 3}")(make_rows("wide"))
    table = load_both_ways(content, **options)
    assert pickle.loads(pickle.dumps(table)).origin.read_cells(56)[0] == "01"
