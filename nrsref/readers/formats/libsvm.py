"""LIBSVM text, parsed by scikit-learn: a label, then index:value for each nonzero cell."""

import io
import re
from itertools import islice

import numpy as np

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.readers.cells import iter_lines, split_first_token
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.frames import append_target_column, convert_to_raw_table
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable
from nrsref.text import quote_truncated

_ROW = re.compile(r"[^\s:]+(?:\s+qid:\d+)?(?:\s+\d+:[^\s:,;]+)*+")
_CLOCK_TIME = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d")
_DETECTION_LINES = 20
_MIN_VALID_FRACTION = 0.6


def is_libsvm(file: InputFile) -> bool:
    """Return whether most of the first lines of `file` that have several tokens are LIBSVM rows."""
    if ":" not in file.text:
        return False
    lines = list(islice(filter(None, map(_strip_comment, iter_lines(file.text))), _DETECTION_LINES))
    entries = [token for line in lines for token in line.split() if ":" in token]
    if all(map(_CLOCK_TIME.fullmatch, entries)) and not all(" 1:" in line for line in lines):
        return False
    valid_count = sum(1 for line in lines if ":" in line and _ROW.fullmatch(line))
    multi_token_count = sum(len(line.split()) > 1 for line in lines)
    return valid_count > 0 and valid_count >= multi_token_count * _MIN_VALID_FRACTION


def read_libsvm(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse `file`. Index k becomes column k, and the class is last. `options` is not used."""
    datasets = import_extra("sklearn.datasets", "formats", "Reading LIBSVM text")
    line_numbers = []
    labels = []
    encoded_rows = []
    for line_number, line in enumerate(map(_strip_comment, file.lines), 1):
        if not line:
            continue
        label, entries = split_first_token(line)
        if "," in label or ":" in label:
            raise InputError(
                f"{file.name}, line {line_number}: a row must start with one label, "
                f"not {quote_truncated(label)}",
                kind=ErrorKind.INVALID_DATA,
            )
        line_numbers.append(line_number)
        # scikit-learn gets a dummy label, so that text labels and "+1" keep their spelling.
        labels.append(label)
        encoded_rows.append(f"0 {entries}\n".encode())

    stream = io.BytesIO(b"".join(encoded_rows))
    try:
        matrix, _ = datasets.load_svmlight_file(stream, zero_based=True)
    except (ValueError, OverflowError, IndexError) as error:
        # The parser reads line by line, so the stream's offset identifies the invalid one.
        row_index = stream.getvalue().count(b"\n", 0, stream.tell()) - 1
        raise InputError(
            f"{file.name}, line {line_numbers[row_index]}: expected index:value with increasing "
            f"indices ({error})",
            kind=ErrorKind.INVALID_DATA,
        ) from None

    is_zero_based = (matrix.indices == 0).any()
    table = convert_to_raw_table(matrix if is_zero_based else matrix[:, 1:], file.name)
    table.row_numbers = np.array(line_numbers, dtype=np.intp)
    table.location_format = "line {}"
    table.format_description = "LIBSVM"
    if is_zero_based:
        table.add_note("the indices start at 0, so index 0 is column 1")
    append_target_column(table, labels)
    return table


def _strip_comment(line: str) -> str:
    """Return `line` without a comment. A Markdown code fence counts as one."""
    return "" if line.startswith("```") else line.partition("#")[0].strip()


LIBSVM = FileFormat(name="libsvm", read=read_libsvm, detect=is_libsvm)
