"""Read, decompress and decode a file, a stream or a bundled table."""

import importlib
import io
import os
import sys
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import IO, Any, Self

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.readers import limits
from nrsref.readers.bundled import get_bundled_tables
from nrsref.readers.column_selectors import make_skip_predicate
from nrsref.readers.options import ReadingOptions
from nrsref.text import join_truncated

ZIP_SIGNATURE = b"PK\3\4"

_DECOMPRESSION_MODULES = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\0": "lzma",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
}
_WORKBOOK_MEMBERS = frozenset({"[Content_Types].xml", "mimetype"})
_UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A table has too little text to distinguish code pages, so only one is a candidate.
_FALLBACK_ENCODING = "cp1252"
# The byte order mark, the zero-width space, NUL, and the DOS end-of-file mark.
_IGNORED_CHARACTERS = "\ufeff\u200b\0\x1a"
_READ_BLOCK_BYTES = 2**20
_ASCII_SAMPLE_BYTES = 2**14


@dataclass(frozen=True)
class InputFile:
    """The content of one input.

    Attributes
    ----------
    name : str
        The name in messages.
    data : bytes
        The decompressed content.
    file_id, real_path : optional
        The device and inode, and the resolved path. They prevent overwriting the input.
    known_encoding : str or None
        The encoding, if it needs no detection.
    text : str
        The decoded content, with newlines as line terminators. Only the result of `decode` has it.
    line_count : int
        The number of lines in `text`.
    notes : list of str
        The decisions to report to the user.
    """

    name: str
    data: bytes
    file_id: tuple[int, int] | None = None
    real_path: str | None = None
    known_encoding: str | None = None
    text: str = ""
    line_count: int = 0
    notes: list[str] = field(default_factory=list)

    @cached_property
    def lines(self) -> list[str]:
        """The lines of `text`, without their terminators."""
        return self.text.split("\n")

    def decode(self, options: ReadingOptions) -> Self:
        """Return a copy that has `text`, and shares `notes` with this file.

        The lines in `options.skip_lines` become empty, so that the others keep their numbers.
        """
        text = self._decode_text(options.encoding or self.known_encoding or self._detect_encoding())
        text = unicodedata.normalize("NFC", text)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        for character in _IGNORED_CHARACTERS:
            if character in text:  # This is much faster than a replacement of nothing.
                text = text.replace(character, "")
        line_count = text.count("\n") + 1
        limits.check_shape(self.name, line_count - 1 - limits.MAX_HEADER_LINES, 0)
        if options.skip_lines:
            is_skipped = make_skip_predicate(options.skip_lines)
            lines = enumerate(text.split("\n"), 1)
            text = "\n".join("" if is_skipped(number) else line for number, line in lines)
        return replace(self, text=text, line_count=line_count)

    def _detect_encoding(self) -> str:
        import chardet

        # Any byte can rule out an encoding, unless all of them are ASCII.
        sample = self.data[:_ASCII_SAMPLE_BYTES] if self.data.isascii() else self.data
        encoding = chardet.detect(
            sample,
            max_bytes=len(sample),
            include_encodings=(*_UNICODE_ENCODINGS, _FALLBACK_ENCODING),
        )["encoding"]
        option = format_option("encoding")
        if encoding is None:
            raise InputError(
                t"{self.name} is not text, Excel or MATLAB; save it as CSV, "
                t"or give {option} if it is text",
                kind=ErrorKind.INVALID_DATA,
                parameter="encoding",
            )
        if encoding.lower() not in _UNICODE_ENCODINGS:
            note = t"read as {encoding}; if names look wrong, give {option}, as in gbk or cp1251"
            self.notes.append(Message(note))
        return encoding

    def _decode_text(self, encoding: str) -> str:
        try:
            return self.data.decode(encoding)
        except LookupError:
            raise InputError(
                f"{encoding!r} is not an encoding; try utf-8 or cp1252",
                kind=ErrorKind.UNKNOWN_NAME,
                parameter="encoding",
            ) from None
        except UnicodeError as error:
            raise InputError(
                t"{self.name} is not {encoding} text ({error}); "
                t"give its {format_option('encoding')}",
                kind=ErrorKind.INVALID_DATA,
                parameter="encoding",
            ) from None


def is_file_source(source: Any) -> bool:
    """Return whether `source` is a path, a name or an open file, and not data in memory."""
    if isinstance(source, str | bytes | os.PathLike):
        return True
    return callable(getattr(source, "read", None)) and not hasattr(source, "columns")


def read_input_file(source: Any) -> InputFile:
    """Read `source`: a path, "-", the name of a bundled table, or an open file.

    A file takes precedence over a bundled table of the same name.
    """
    if hasattr(source, "read"):
        stream_name = getattr(source, "name", None)
        return _read_stream(stream_name if isinstance(stream_name, str) else "the stream", source)
    name = os.fsdecode(source)
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise _make_access_error("- means standard input, but nothing is piped in")
        return _read_stream("standard input", getattr(sys.stdin, "buffer", sys.stdin))
    bundled_table = get_bundled_tables().get(name)
    if bundled_table and not os.path.isfile(name):
        return replace(_read_path(name, str(bundled_table.path)), known_encoding="utf-8")
    return _read_path(name, name if os.path.exists(name) else os.path.expanduser(name))


def make_empty_input_error(name: str) -> InputError:
    """Return the error for the input `name`, which has no cells."""
    return InputError(
        f"{name} is empty; a table needs a row for each sample", kind=ErrorKind.INVALID_DATA
    )


def _make_access_error(message: str) -> InputError:
    return InputError(message, kind=ErrorKind.FILE_ACCESS, parameter="source")


def _read_path(name: str, path: str) -> InputFile:
    if not os.path.exists(path):
        raise _make_access_error(
            f"{name}: no such file, and no bundled table of that name "
            f"({', '.join(get_bundled_tables())})"
        )
    if os.path.isdir(path):
        raise _make_access_error(f"{name} is a directory; give the name of a file")
    try:
        with open(path, "rb") as stream:
            limits.check_byte_count(name, os.fstat(stream.fileno()).st_size)
            return replace(_read_stream(name, stream), real_path=os.path.realpath(path))
    except OSError as error:
        raise _make_access_error(f"cannot read {name}: {error.strerror}") from error


def _read_stream(name: str, stream: IO[Any]) -> InputFile:
    try:
        status = os.fstat(stream.fileno())
        file_id = (status.st_dev, status.st_ino)
        expected_size = min(status.st_size, limits.MAX_BYTES)
    except OSError, AttributeError:
        file_id = None
        expected_size = 0
    data = _decompress(name, _read_within_limit(name, stream, expected_size))
    if not data or data.isspace():
        raise make_empty_input_error(name)
    return InputFile(name, data, file_id)


def _read_within_limit(name: str, stream: IO[Any], expected_size: int = 0) -> bytes:
    """Read all of `stream`, text or binary, and stop as soon as it exceeds the size limit."""
    blocks: list[bytes] = []
    byte_count = 0
    while block := stream.read(max(_READ_BLOCK_BYTES, expected_size - byte_count)):
        blocks.append(block.encode(errors="replace") if isinstance(block, str) else block)
        byte_count += len(blocks[-1])
        limits.check_byte_count(name, byte_count)
    return b"".join(blocks)


def _decompress(name: str, data: bytes) -> bytes:
    """Return `data`, decompressed if it starts with the signature of a supported compression."""
    try:
        for signature, module in _DECOMPRESSION_MODULES.items():
            if data.startswith(signature):
                with importlib.import_module(module).open(io.BytesIO(data)) as stream:
                    return _read_within_limit(name, stream)
        return _extract_zip_member(name, data) if data.startswith(ZIP_SIGNATURE) else data
    except InputError:
        raise
    except Exception as error:  # The decompressors' exceptions share no narrower base class.
        raise InputError(
            f"{name} is damaged and cannot be decompressed: {error}", kind=ErrorKind.INVALID_DATA
        ) from error


def _extract_zip_member(name: str, data: bytes) -> bytes:
    """Return the only file in the zip archive `data`, or `data` itself if it is a workbook."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_byte_count(name, sum(member.file_size for member in archive.infolist()))
        members = [
            member
            for member in archive.namelist()
            if not member.endswith("/") and not member.startswith("__MACOSX")
        ]
        if _WORKBOOK_MEMBERS.intersection(members):
            return data
        if len(members) != 1:
            raise InputError(
                f"{name} holds several files ({join_truncated(members)}); extract one first",
                kind=ErrorKind.INVALID_DATA,
            )
        return archive.read(members[0])
