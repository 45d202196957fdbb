"""Weka's ARFF, dense or sparse, and its KEEL and MEKA dialects.

Weka separates values by any run of commas and whitespace. KEEL separates them by commas only, and
has comments only on lines of their own. scipy reads no sparse ARFF, and neither it nor liac-arff
reads KEEL's header.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import batched, chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import TEXT_DTYPE, is_missing, iter_lines, parse_number, split_first_token
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.inference.times import parse_formatted_date
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count, join_truncated, quote_truncated

_DECLARATION = re.compile(r"\s*@(?:relation|attribute)\s", re.IGNORECASE)
_MAX_DETECTION_LINES = 5000
_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_NAME_AND_TYPE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_TOKEN = re.compile(rf"""{_QUOTED}|[{{}}'"]|%.*|[^\s,{{}}%]+""")
_CELL_AND_TERMINATOR = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,\t]*+) *+(,|\t\s*,?|\Z)""")
_BRACED_LIST = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}")
# MEKA's relation 'scene: -C 6' makes the first six attributes labels, and -C -6 the last six.
# Weka appends each filter to the relation, and a -C after a filter's name belongs to that filter.
_MEKA_LABEL_COUNT = re.compile(r"(?:^|:)(?:(?!weka\.)[^:])*?(?<![^:\s])-C\s+(-?\d{1,9})(?![\d.])")
_ATTRIBUTE_FILTER = re.compile(r"weka\.filters\.(?!\w+\.instance\.)")
_DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
# The fields of Java's SimpleDateFormat, as `strptime` spells them.
_DATE_DIRECTIVES = {
    **{"yy": "%y", "y": "%Y", "MMM": "%b", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "Z": "%z", "X": "%z", "z": "%Z"},
}
# The escapes of Java's StreamTokenizer. Any other character after a backslash denotes itself.
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_ESCAPED_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


@dataclass(frozen=True)
class _ArffAttribute:
    """A declared column. A string attribute has only a name."""

    name: str
    is_numeric: bool = False
    levels: tuple[str, ...] = ()
    date_format: str | None = None

    @property
    def sparse_default(self) -> str:
        """The cell that a sparse row omits, which Weka stores as the number 0."""
        if self.date_format:
            return datetime.fromtimestamp(0, UTC).strftime(_translate_date_format(self.date_format))
        return self.levels[0] if self.levels else "0"


@dataclass
class _ArffHeader:
    """The declarations. `keel_roles` maps "@input" and "@output" to attribute names."""

    relation: str = ""
    attributes: list[_ArffAttribute] = field(default_factory=list)
    keel_roles: dict[str, list[str]] = field(default_factory=dict)


class _ArffSyntaxError(Exception):
    """An error in one line, whose number the caller adds."""

    def to_input_error(self, source: str, line_number: int) -> InputError:
        return InputError(f"{source}, line {line_number}: {self}", kind=ErrorKind.INVALID_DATA)


def is_arff(file: InputFile) -> bool:
    """Return whether one of the first lines of `file` declares a relation or an attribute."""
    return any(map(_DECLARATION.match, islice(iter_lines(file.text), _MAX_DETECTION_LINES)))


def read_arff(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse the ARFF `file`. Its header declares what `options` would."""
    stripped_lines = enumerate(map(str.strip, file.lines), 1)
    lines = ((number, line) for number, line in stripped_lines if line and line[0] != "%")
    header, first_line = _parse_header(file.name, lines)
    data_lines = [
        (number, line)
        for number, line in chain([first_line], lines)
        if line and not line.startswith(("%", "```"))
    ]
    cells, weighted_row_count = _parse_data(file.name, data_lines, header)

    row_numbers = np.array([number for number, _ in data_lines], dtype=np.intp)
    table = RawTable(file.name, [], row_numbers, "line {}", "KEEL" if header.keel_roles else "ARFF")
    for index, attribute in enumerate(header.attributes):
        column = RawColumn(attribute.name, cells[:, index], index + 1)
        table.columns.append(_apply_declared_type(table, column, attribute))
    if weighted_row_count:
        table.add_note(f"the weights of {format_count(weighted_row_count, 'row')} are not used")
    if match := _MEKA_LABEL_COUNT.search(header.relation):
        if _ATTRIBUTE_FILTER.search(header.relation, match.end()):
            _require_explicit_class(table)
            return table
        indices = list(range(len(table.columns)))
        label_count = int(match[1])
        table.declare_outputs(indices[:label_count] if label_count >= 0 else indices[label_count:])
    else:
        _apply_keel_roles(table, header.keel_roles)
    return table


def _require_explicit_class(table: RawTable) -> None:
    """Require an explicit class for `table`, whose MEKA labels a filter may have moved."""
    problem = "a Weka filter may have moved the labels that the relation declares"
    table.undeclared_class_error = InputError(
        t"{table.source}: {problem}; name the class with {format_option('target')}, and "
        t"exclude the other labels with {format_option('ignore')}",
        kind=ErrorKind.AMBIGUOUS_DATA,
        parameter="target",
    )
    table.add_note(t"{problem}; {format_option('ignore')} excludes the other labels")


def _parse_header(
    source: str, lines: Iterator[tuple[int, str]]
) -> tuple[_ArffHeader, tuple[int, str]]:
    """Consume the numbered `lines` up to @data. Also return the rest of that line, as a row."""
    header = _ArffHeader()
    for line_number, line in lines:
        keyword, argument = split_first_token(line)
        keyword = keyword.lower()
        if keyword == "@data" and header.attributes:
            return header, (line_number, argument)
        try:
            if keyword == "@attribute":
                header.attributes.append(_parse_attribute(argument, lines))
                limits.check_shape(source, 0, len(header.attributes))
            elif keyword in ("@input", "@inputs", "@output", "@outputs"):
                names = _split_cells(_strip_comment(argument))
                header.keel_roles[keyword.rstrip("s")] = list(map(_unquote, names))
            elif keyword == "@relation":
                header.relation = argument
            elif header.attributes:
                raise _ArffSyntaxError(f"expected @attribute or @data, not {quote_truncated(line)}")
        except _ArffSyntaxError as error:
            raise error.to_input_error(source, line_number) from None
    raise InputError(
        f"{source} is truncated: ARFF needs @attribute lines, then @data",
        kind=ErrorKind.INVALID_DATA,
    )


def _parse_attribute(text: str, lines: Iterator[tuple[int, str]]) -> _ArffAttribute:
    """Parse the `text` after @attribute. A list of values may continue in `lines`."""
    match = _NAME_AND_TYPE.fullmatch(text)
    name = _unquote(match[1]) if match else ""
    type_parts = [match[2] if match else ""]
    if type_parts[0].startswith("{"):
        while "}" not in type_parts[-1] and (continuation := next(lines, None)):
            type_parts.append(continuation[1])
    type_text = " ".join(type_parts)

    if braced_list := _BRACED_LIST.match(type_text):
        # The dialect is not known yet, so the values of both are valid.
        cells = _tokenize(braced_list[1]) + _split_cells(braced_list[1])
        levels = dict.fromkeys(_unquote(cell) for cell in cells if cell)
        return _ArffAttribute(name, levels=tuple(levels))
    if type_text.lower().startswith(("numeric", "real", "integer")):
        return _ArffAttribute(name, is_numeric=True)
    if date_match := re.match(rf"(?i)date\s*({_QUOTED}|[^\s{{%]*)", type_text):
        return _ArffAttribute(name, date_format=_unquote(date_match[1]) or _DEFAULT_DATE_FORMAT)
    if type_text.lower().startswith("string"):
        return _ArffAttribute(name)
    raise _ArffSyntaxError(
        f"the attribute {quote_truncated(name)} has the type {quote_truncated(type_text)}; "
        "use numeric, string, date, or a list of values in braces"
    )


def _parse_data(
    source: str, lines: list[tuple[int, str]], header: _ArffHeader
) -> tuple[NDArray[Any], int]:
    """Return the numbered data `lines` as a matrix of text, and the number of weighted rows."""
    column_count = len(header.attributes)
    limits.check_shape(source, len(lines), column_count)
    cells = np.empty((len(lines), column_count), dtype=TEXT_DTYPE)
    sparse_defaults = np.array([entry.sparse_default for entry in header.attributes], TEXT_DTYPE)
    is_keel = bool(header.keel_roles)
    weighted_row_count = 0
    for row_index, (line_number, line) in enumerate(lines):
        row = [] if "{" in line else _split_cells(line if is_keel else _strip_comment(line))
        if len(row) != column_count:
            row = _tokenize(line)
        if len(row) > 3 and (row[-3], row[-1]) == ("{", "}"):
            del row[-3:]
            weighted_row_count += 1
        try:
            if "'" in row or '"' in row:
                raise _ArffSyntaxError("a quote is not closed")
            if line.startswith("{"):
                cells[row_index] = sparse_defaults
                for column_index, cell in _parse_sparse_row(row, column_count):
                    cells[row_index, column_index] = cell
            elif len(row) == column_count:
                cells[row_index] = list(map(_parse_value, row))
            else:
                raise _ArffSyntaxError(
                    f"{format_count(len(row), 'cell')}, where the header declares "
                    f"{column_count:,}; correct the row, with ? for a missing cell"
                )
        except _ArffSyntaxError as error:
            raise error.to_input_error(source, line_number) from None
    return cells, weighted_row_count


def _parse_sparse_row(tokens: list[str], column_count: int) -> Iterator[tuple[int, str]]:
    """Yield the column index and the value of each entry in `tokens`, which include the braces."""
    if tokens[-1] != "}":
        raise _ArffSyntaxError("a sparse row must end with a closing brace")
    for entry in batched(tokens[1:-1], 2, strict=False):
        index = entry[0]
        if not (len(entry) == 2 and re.fullmatch(r"\d{1,9}", index) and int(index) < column_count):
            raise _ArffSyntaxError(
                f"{quote_truncated(' '.join(entry))} is not an index below {column_count:,} "
                "and a value"
            )
        yield int(index), _parse_value(entry[1])


def _tokenize(text: str) -> list[str]:
    """Return the values and braces of `text` as Weka does. An unclosed quote is its own token."""
    return [token for token in _TOKEN.findall(text) if token[0] != "%"]


def _strip_comment(text: str) -> str:
    """Return `text` up to its first % outside quotes."""
    if "%" in text and (last_token := _TOKEN.findall(text)[-1]).startswith("%"):
        return text.removesuffix(last_token).rstrip()
    return text


def _split_cells(text: str) -> list[str]:
    """Split `text` at commas or tabs. The cells keep their quotes. Return [] if one is stray."""
    if not re.search("['\"\t]", text):
        return [cell.strip() for cell in text.split(",")]
    cells = []
    offset = 0
    while match := _CELL_AND_TERMINATOR.match(text, offset):
        cell, terminator = match.groups()
        cells.append(cell.strip())
        if not terminator:
            return cells
        offset = match.end()
    return []


def _parse_value(cell: str) -> str:
    """Return the unquoted `cell`, or the empty string if it is missing."""
    return "" if cell == "?" or cell.lower() == "<null>" else _unquote(cell)


def _unquote(cell: str) -> str:
    """Return `cell` without quotes and escapes. An empty value, which is not missing, is ''."""
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell

    def unescape(match: re.Match[str]) -> str:
        return chr(int(match[1], 8)) if match[1] else _ESCAPED_CHARACTERS.get(match[2], match[2])

    return _ESCAPE.sub(unescape, cell[1:-1]) or "''"


def _apply_declared_type(
    table: RawTable, column: RawColumn, attribute: _ArffAttribute
) -> RawColumn:
    """Return `column` with the type of `attribute`. Raise `InputError` at an undeclared value."""
    if attribute.date_format:
        return _convert_dates(table, column, attribute.date_format)
    if attribute.is_numeric:
        return replace(column, declared_kind="numeric")
    column = replace(column, declared_kind="nominal", is_literal=True)
    valid_cells = {*attribute.levels, ""}
    if not attribute.levels or valid_cells.issuperset(column.factorized.texts):
        return column

    def normalize_value(text: str) -> str | float:
        number = parse_number(text)  # KEEL declares the level 1 and writes 1.0.
        return text.strip() if math.isnan(number) else number

    level_by_key = {normalize_value(level): level for level in attribute.levels}

    def match_level(cell: str) -> str:
        if cell in valid_cells:
            return cell
        return level_by_key.get(normalize_value(cell), "" if is_missing(cell.strip()) else cell)

    column = column.rewrite_cells(match_level)
    is_undeclared = ~column.map_cells(valid_cells.__contains__)
    if is_undeclared.any():
        levels = join_truncated(map(quote_truncated, attribute.levels))
        raise table.make_cell_error(
            int(is_undeclared.argmax()),
            column,
            f"is not among the declared values ({levels}); correct it, or declare it",
        )
    return column


def _translate_date_format(date_format: str) -> str:
    """Return `date_format`, a pattern of Java's SimpleDateFormat, in the syntax of `strptime`."""

    def translate_field(match: re.Match[str]) -> str:
        if match[2] is None:
            return (match[1] or "'").replace("%", "%%")
        return _DATE_DIRECTIVES.get(match[0][:4]) or _DATE_DIRECTIVES.get(match[2], match[0])

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translate_field, date_format)


def _convert_dates(table: RawTable, column: RawColumn, date_format: str) -> RawColumn:
    """Return `column` as seconds, given its `date_format` in the syntax of Java."""
    python_format = _translate_date_format(date_format)
    value_by_text = {}
    for code, text in enumerate(column.factorized.texts):
        try:
            if text:
                value_by_text[text] = parse_formatted_date(text, python_format)
        except ValueError, re.PatternError:
            raise table.make_cell_error(
                int((column.factorized.codes == code).argmax()),
                column,
                f"does not have the declared date format {quote_truncated(date_format)}",
            ) from None
    return replace(column, declared_kind="numeric", value_by_text=value_by_text)


def _apply_keel_roles(table: RawTable, roles: dict[str, list[str]]) -> None:
    """Record KEEL's `roles` in `table`. Without @outputs, every non-input is an output."""
    index_by_name = {column.name.casefold(): index for index, column in enumerate(table.columns)}
    exact_indices = {column.name: index for index, column in enumerate(table.columns)}

    def resolve_role(role: str) -> set[int]:
        names = [name for name in roles.get(role, ()) if name]
        for name in names:
            if name.casefold() not in index_by_name:
                raise InputError(
                    f"{table.source}: @inputs or @outputs names {quote_truncated(name)}, "
                    "which is no attribute",
                    kind=ErrorKind.INVALID_DATA,
                )
        return {exact_indices.get(name, index_by_name[name.casefold()]) for name in names}

    inputs = resolve_role("@input")
    outputs = resolve_role("@output")
    if inputs:
        non_inputs = set(range(len(table.columns))) - inputs
        outputs = outputs or non_inputs
        table.excluded = dict.fromkeys(sorted(non_inputs - outputs), "not among the @inputs")
    table.declare_outputs(sorted(outputs))


ARFF = FileFormat(name="arff", read=read_arff, detect=is_arff)
