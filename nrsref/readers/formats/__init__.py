"""The registry of file formats. A format is detected by content, since `.dat` says nothing.

To add a format, define a `FileFormat` in a new module of this package, and add it to
`FILE_FORMATS`. Detection, `input_format` and `--input-format` then include it. A parser returns
the cells and what the file declares; roles and types are inferred afterwards. This example reads
a line `#GRID`, followed by rows of cells that are separated by colons::

    from nrsref.readers.formats.file_format import FileFormat
    from nrsref.readers.inference.grid import extract_table

    def is_grid(file):
        return file.lines[0] == "#GRID"

    def read_grid(file, options):
        rows = [(number, line.split(":")) for number, line in enumerate(file.lines[1:], 2)]
        table = extract_table(file.name, rows, "line {}", options)
        table.format_description = "GRID"
        return table

    GRID = FileFormat(name="grid", read=read_grid, detect=is_grid, supports_transpose=True)

For a matrix, use `frames.convert_to_raw_table` in place of `extract_table`. If a text format is in
`_UNSUPPORTED_SIGNATURES`, remove it there.
"""

import codecs
import re

from nrsref.domains import ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.parameters import ParameterSpec
from nrsref.readers.formats import arff, delimited, excel, gct, libsvm, matlab
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable

FILE_FORMATS = [
    delimited.DELIMITED,
    arff.ARFF,
    libsvm.LIBSVM,
    matlab.MATLAB,
    excel.EXCEL,
    gct.GCT,
]
"""Binary formats are tried in this order, and then text formats. The fallback is delimited text."""

INPUT_FORMAT_SPEC = ParameterSpec(
    domain=ChoiceDomain(tuple(file_format.name for file_format in FILE_FORMATS)),
    default=None,
    help="the file format (default: detected from the content)",
)

# Patterns for the start of a file, each with the end of the sentence "FILE is ...".
_UNSUPPORTED_SIGNATURES = {
    rb"\s*<(?i:!doctype|html|\?xml)": "a web page or XML, not a table; download the raw file",
    rb"version https://git-lfs": "a Git LFS pointer, not the table; run `git lfs pull`",
    rb'\s*(?:\[\s*)?\{\s*"|\s*\[\s*\[': "JSON; save the table as CSV",
    rb"PAR1\x15|ARROW1\0": "Parquet or Arrow; save it as CSV, or give nrsref.load a frame",
    rb"\x93NUMPY": "a numpy file; save it as CSV, or give nrsref.load the array",
    rb"RD[AX][23]\n|X\n\0\0\0": "R data; save it with write.csv",
    rb"(?s).{257}ustar[ \0]": "a tar archive; extract it first",
    rb"(?ms).*^\\beginheader": "in Rseslib's format, which nrsref does not read; save it as ARFF",
    rb"(?ms).*^\*\*ATTRIBUTES": "in the ISF format, which nrsref does not read; save it as ARFF",
    rb"\W*\^(?:DATABASE|DATASET|SERIES|PLATFORM|SAMPLE) *=": (
        "in GEO's SOFT format, which nrsref does not read; export its table as CSV or GCT"
    ),
}
_SIGNATURE_BYTES = 16_384


def parse_file(
    file: InputFile, options: ReadingOptions, input_format: str | None = None
) -> RawTable:
    """Parse `file` under `options`, in the format named `input_format` or in the detected one."""
    file_format: FileFormat | None
    if input_format is not None:
        file_format = next(entry for entry in FILE_FORMATS if entry.name == input_format)
    else:
        file_format = _detect_format(file, is_binary=True)
        if file_format is None:
            _reject_unsupported_format(file)
    if file_format is None or not file_format.is_binary:
        file = file.decode(options)
        file_format = file_format or _detect_format(file, is_binary=False) or delimited.DELIMITED

    if options.transpose and not file_format.supports_transpose:
        raise InputError(
            t"{file.name} has its samples in rows by its format; "
            t"remove {format_option('transpose', True)}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="transpose",
        )
    table = file_format.read(file, options)
    table.notes = [*file.notes, *table.notes]
    return table


def _detect_format(file: InputFile, *, is_binary: bool) -> FileFormat | None:
    """Return the first binary or text format that recognizes `file`, or None."""
    for file_format in FILE_FORMATS:
        if file_format.is_binary == is_binary and file_format.detect and file_format.detect(file):
            return file_format
    return None


def _reject_unsupported_format(file: InputFile) -> None:
    """Raise `InputError` if `file` has a recognizable format that nrsref does not read."""
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, file.data[:_SIGNATURE_BYTES].removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"{file.name} is {description}", kind=ErrorKind.INVALID_DATA)
