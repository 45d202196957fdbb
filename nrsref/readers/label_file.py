"""Read the classes from a second file: a label for each sample, or GenePattern's CLS."""

import re
from typing import Any

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.readers.cells import TEXT_DTYPE
from nrsref.readers.inference.dialect import TextDialect
from nrsref.readers.input_file import read_input_file
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count

_CLS_COUNTS = re.compile(r"(\d{1,9})\s+(\d{1,9})\s+1")


def append_file_labels(table: RawTable, source: Any, encoding: str | None) -> None:
    """Append the labels in the file `source` to `table`, as its class."""
    file = read_input_file(source).decode(ReadingOptions(encoding=encoding))
    lines = [line.strip() for line in file.text.strip().split("\n")]
    if lines[0].lower() == "#numeric":
        raise _make_error(f"{file.name} holds a continuous phenotype, and selection needs classes")
    name = "class"
    if len(lines) > 2 and _CLS_COUNTS.fullmatch(lines[0]) and lines[1].startswith("#"):
        labels = _parse_cls(file.name, lines)
    else:
        rows = _split_rows(lines)
        labels = [row[-1] for row in rows]
        if len(rows) == table.row_count + 1 and labels[0] not in labels[1:]:
            name = labels.pop(0) or name
            del rows[0]
        if len(rows) == table.row_count and any(len(row) > 1 for row in rows):
            labels = _match_sample_names(table, file.name, rows)

    if len(labels) != table.row_count:
        message = t"{file.name} has {format_count(len(labels), 'label')}, but {table.source} has "
        message += t"{format_count(table.row_count, 'sample')}"
        if table.next_number - 1 - len(labels) in (0, 1):
            message += t"; if the samples are in columns, use {format_option('transpose', True)}"
        raise _make_error(Message(message))
    if table.target_index is not None:
        table.excluded[table.target_index] = "the class that the labels replace"
    table.target_index = len(table.columns)
    table.columns.append(RawColumn(name, np.array(labels, dtype=TEXT_DTYPE), table.next_number))
    table.notes += file.notes
    table.add_note(f"the classes are from {file.name}")


def _split_rows(lines: list[str]) -> list[list[str]]:
    """Return the cells of `lines`. A single line holds all of the labels."""
    candidates = "\t;, " if len(lines) == 1 else "\t;,"
    separator = next((mark for mark in candidates if mark in lines[-1]), "\t")
    rows = [[cell.strip() for cell in TextDialect(separator).split_line(line)] for line in lines]
    return [[cell] for cell in rows[0]] if len(rows) == 1 else rows


def _match_sample_names(table: RawTable, source: str, rows: list[list[str]]) -> list[str]:
    """Return the labels of `rows`, each a sample's name and its label, in the order of `table`."""
    label_by_name = {row[0]: row[1] for row in rows if len(row) == 2}
    if len(label_by_name) == table.row_count:
        table.restore_text(0)
        for column in table.columns:
            if column.get_text(0) in label_by_name and label_by_name.keys() == set(
                column.factorized.texts
            ):
                return list(column.map_cells(label_by_name.__getitem__, object))
    raise _make_error(
        f"{source} must have one label on each line, alone or after a sample name that a column "
        f"of {table.source} also holds"
    )


def _parse_cls(source: str, lines: list[str]) -> list[str]:
    """Return each sample's class name, given the `lines` of the categorical CLS file `source`."""
    sample_count, class_count, _ = map(int, lines[0].split())
    names = lines[1].removeprefix("#").split()
    labels = " ".join(lines[2:]).split()
    codes = list(dict.fromkeys(labels))
    if (len(labels), len(names)) != (sample_count, class_count) or len(codes) > class_count:
        raise _make_error(
            f"{source} declares {sample_count:,} samples in {class_count:,} classes, but has "
            f"{len(labels):,} labels with {len(codes):,} values, and {len(names):,} class names"
        )
    if set(codes) <= set(names):
        return labels
    # Numbers from 0 index the names. Other labels take them in order of appearance.
    indices = list(map(str, range(class_count)))
    name_by_code = dict(zip(indices if set(codes) <= set(indices) else codes, names, strict=False))
    return [name_by_code[label] for label in labels]


def _make_error(message: str) -> InputError:
    return InputError(message, kind=ErrorKind.INVALID_DATA, parameter="labels")
