"""Small tables for the tests of the readers."""

ROW_COUNT = 24
MEASUREMENTS = [index * 7 % ROW_COUNT + 0.5 for index in range(ROW_COUNT)]
CLASSES = ["a"] * 12 + ["b"] * 12
FLAGS = [0, 1] * 12

VALID_CSV = "a,b,class\n1,2,x\n3,4,y\n5,6,x\n"

_SIZES = [index * 7 % 12 + 0.25 for index in range(12)]
_PRICES = [980.5 + 170 * (index * 5 % 12) for index in range(12)]
_WINES = ["rosé", "blanc", "rouge"] * 4
_COLORS = ["red", "red", "green", "blue"] * 3
NAMES = ["größe", "price", "depth", "kind"]
NUMERIC_ROWS = [list(row) for row in zip(_SIZES, _PRICES, _SIZES[::-1], _WINES, strict=True)]
MIXED_ROWS = [list(row) for row in zip(_COLORS, _SIZES, _PRICES, _WINES, strict=True)]
NOMINAL_ROWS = [list(row) for row in zip(_COLORS, "yyn" * 4, "ab" * 6, _WINES, strict=True)]


def format_rows(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def format_columns(has_header=True, **columns):
    """Return CSV text with these `columns`."""
    rows = list(zip(*columns.values(), strict=True))
    return format_rows([list(columns), *rows] if has_header else rows)


def get_rows(table):
    """Return the cells of `table` as a list of rows, each with its class last."""
    classes = [table.class_names[label] for label in table.labels]
    columns = map(table.get_column, range(table.n_features))
    return [list(row) for row in zip(*columns, classes, strict=True)]
