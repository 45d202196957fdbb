"""The record that describes one file format."""

from collections.abc import Callable
from dataclasses import dataclass

from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """A file format that `nrsref.load` reads.

    Attributes
    ----------
    name : str
        The value of `input_format` that selects it, in lowercase.
    read : callable
        Parses an `InputFile` under the `ReadingOptions`, and returns a `RawTable`.
    detect : callable or None
        Returns whether an `InputFile` has this format. None means that it is never detected.
    is_binary : bool
        If true, `read` and `detect` use `file.data`. Otherwise the file is decoded first, and they
        use `file.lines`.
    supports_transpose : bool
        Whether `read` applies `options.transpose`. Otherwise that option is an error.
    """

    name: str
    read: Callable[[InputFile, ReadingOptions], RawTable]
    detect: Callable[[InputFile], bool] | None = None
    is_binary: bool = False
    supports_transpose: bool = False
