"""GenePattern's GCT 1.2 and 1.3: a row for each gene, a column for each sample, and no class."""

import re

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import TEXT_DTYPE
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.inference.dialect import TextDialect
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable

_VERSION = re.compile(r"#1\.[23][ \t]*\n")
# Version 1.3 adds the numbers of annotation columns and of annotation rows.
_DIMENSIONS = re.compile(r"(\d{1,9})\s+(\d{1,9})(?:\s+(\d{1,9})\s+(\d{1,9}))?\s*")
# The Connectivity Map, which defined version 1.3, writes this for a missing value.
_VERSION_1_3_MISSING_MARKER = "-666"


def is_gct(file: InputFile) -> bool:
    """Return whether `file` starts with the version line of GCT."""
    return bool(_VERSION.match(file.text))


def read_gct(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse `file`. Its genes become columns, and its sample annotations are excluded ones."""
    dimensions = _DIMENSIONS.fullmatch(file.lines[1]) if len(file.lines) > 1 else None
    if not dimensions:
        raise _make_error(file, "line 2 must hold the numbers of genes and of samples")
    gene_count = int(dimensions[1])
    sample_count = int(dimensions[2])
    first_sample_index = 1 + int(dimensions[3] or 1)
    annotation_count = int(dimensions[4] or 0)
    limits.check_shape(file.name, sample_count, gene_count)

    lines = [(number, line) for number, line in enumerate(file.lines[2:], 3) if line.strip()]
    if len(lines) != 1 + annotation_count + gene_count:
        actual_count = max(0, len(lines) - 1 - annotation_count)
        raise _make_error(
            file, f"line 2 declares {gene_count:,} genes, but {actual_count:,} follow"
        )
    stop = first_sample_index + sample_count
    columns = []
    for column_number, (line_number, line) in enumerate(lines):
        cells = TextDialect("\t").split_line(line)
        if len(cells) < stop or any(map(str.strip, cells[stop:])):
            raise _make_error(file, f"line {line_number} must have {stop:,} tab-separated cells")
        values = np.array(cells[first_sample_index:stop], dtype=TEXT_DTYPE)
        if dimensions[3]:
            values[values == _VERSION_1_3_MISSING_MARKER] = ""
        if column_number > annotation_count:
            columns.append(RawColumn(cells[0].strip(), values, column_number, "numeric"))
        else:
            name = cells[0].strip() if column_number else "sample"
            columns.append(RawColumn(name, values, column_number))

    table = RawTable(file.name, columns, np.arange(1, sample_count + 1), "sample {}", "GCT")
    table.id_index = 0
    table.excluded = dict.fromkeys(range(1, 1 + annotation_count), "a sample annotation")
    table.undeclared_class_error = InputError(
        t"{file.name} is GCT, which holds no classes; give them in a second file, with "
        t"{format_option('labels')}",
        kind=ErrorKind.INVALID_DATA,
        parameter="labels",
    )
    return table


def _make_error(file: InputFile, problem: str) -> InputError:
    return InputError(f"{file.name} is not valid GCT: {problem}", kind=ErrorKind.INVALID_DATA)


GCT = FileFormat(name="gct", read=read_gct, detect=is_gct)
