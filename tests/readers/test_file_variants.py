"""Every way of saving a table loads as the clean CSV file does."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
from functools import partial

import pytest
from readers.samples import MIXED_ROWS, NAMES, NOMINAL_ROWS, NUMERIC_ROWS, format_rows, get_rows

ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

all_tables = pytest.mark.parametrize(
    "rows", [NUMERIC_ROWS, MIXED_ROWS, NOMINAL_ROWS], ids=["numeric", "mixed", "nominal"]
)


def map_lines(transform):
    return lambda text: "".join(transform(line) + "\n" for line in text.splitlines())


def map_cells(transform, separator=","):
    return map_lines(lambda line: separator.join(map(transform, line.split(","))))


def map_numbers(transform, separator=","):
    return map_cells(lambda cell: transform(float(cell)) if cell[0].isdigit() else cell, separator)


def insert_after_line(line_number, inserted_text):
    def insert_text(text):
        lines = text.splitlines(keepends=True)
        return "".join([*lines[:line_number], inserted_text, *lines[line_number:]])

    return insert_text


def append_to_later_lines(suffix):
    """Return a transform that appends `suffix` to every line but the first."""
    return lambda text: text.replace("\n", f"{suffix}\n").replace(f"{suffix}\n", "\n", 1)


def localize_number(decimal_mark, thousands_mark=""):
    marks = str.maketrans({".": decimal_mark, "_": thousands_mark})
    return lambda number: f"{number:_}".translate(marks)


def convert_to_markdown(text):
    rows = map_lines(lambda line: f"| {line.replace(',', ' | ')} |")(text)
    return insert_after_line(1, "|---|---|---|---|\n")(rows)


def format_fullwidth(number):
    return "".join(chr(ord(character) + 0xFEE0) for character in str(number))


def make_zip(text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("table.csv", text)
    return stream.getvalue()


VARIANTS = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "dos end-of-file mark": lambda text: text + "\x1a",
    "semicolons": map_cells(str, ";"),
    "tabs": map_cells(str, "\t"),
    "pipes": map_cells(str, "|"),
    "aligned": map_cells("{:>9}".format, " "),
    "uneven tabs": lambda text: text.replace(",", "\t").replace("5\t", "5\t\t", 2),
    "padded cells": map_cells(" {} ".format),
    "quotes": map_cells('"{}"'.format),
    "spaces before quotes": map_cells('"{}"'.format, ", "),
    "single quotes": map_cells("'{}'".format),
    "trailing separator": map_lines("{},".format),
    "trailing separator after line 1": append_to_later_lines(","),
    "blank first column": map_lines(",{}".format),
    "markdown": convert_to_markdown,
    "code fence": "```csv\n{}```\n".format,
    "separator declaration": lambda text: "sep=;\n" + text.replace(",", ";"),
    "title": "Wines of 2020\n\n{}".format,
    "padded title": "Wines of 2020,,,\n,,,\n{}".format,
    "export metadata": "Exported,today\nRows,12\n\n{}".format,
    "leading comments": '# made by hand, "carefully\n% twice\n;;; thrice\n{}'.format,
    "comment between rows": insert_after_line(4, "# a, b, c, d\n"),
    "blank rows": insert_after_line(3, "\n   \n,,,\n"),
    "footer": "{}\nSource: our own cellar\n".format,
    "totals": "{}Total,12,13,\n".format,
    "exponents": map_numbers("{:E}".format),
    "plus signs": map_numbers("{:+}".format),
    "decimal commas": map_numbers(localize_number(","), ";"),
    "decimal commas and tabs": map_numbers(localize_number(","), "\t"),
    "decimal commas and spaces": map_numbers(localize_number(","), " "),
    "quoted decimal commas": map_numbers(lambda number: f'"{number}"'.replace(".", ",")),
    "thousands commas": map_numbers('"{:,}"'.format),
    "thousands points": map_numbers(localize_number(",", "."), ";"),
    "thousands spaces": map_numbers(localize_number(",", "\xa0"), ";"),
    "thousands apostrophes": map_numbers(localize_number(".", "'"), ";"),
    "fullwidth digits": map_numbers(format_fullwidth),
    "percent": map_numbers("{}%".format),
    "currency": map_numbers("${}".format),
    "decomposed accents": partial(unicodedata.normalize, "NFD"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": make_zip,
    **{encoding: partial(str.encode, encoding=encoding) for encoding in ENCODINGS},
}
HEADER_VARIANTS = {
    "units": insert_after_line(1, "cm,EUR,cm,\n"),
    "group names": "shape,shape,cost,cost\n{}".format,
    "concatenated files": insert_after_line(6, format_rows([NAMES])),
    "commented header": "# {}".format,
    "full-width title": "Wines, red, white, 2020\n\n{}".format,
    "two trailing separators after line 1": append_to_later_lines(",,"),
    "title with commas": "Wines, red, white\n{}".format,
}


@all_tables
@pytest.mark.parametrize("variant", VARIANTS | HEADER_VARIANTS)
def test_variant_with_header_equals_the_clean_table(load_content, variant, rows):
    transform = (VARIANTS | HEADER_VARIANTS)[variant]
    table = load_content(transform(format_rows([NAMES, *rows])))
    assert get_rows(table) == rows
    assert [*table.names, table.target] == NAMES


@all_tables
@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_without_header_equals_the_clean_table(load_content, variant, rows):
    # If the first column is nominal, it could be the class too.
    target = "last" if isinstance(rows[0][0], str) else None
    assert get_rows(load_content(VARIANTS[variant](format_rows(rows)), target=target)) == rows
