"""Write a reduced table: the sample names, the selected features and the class."""

import math
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nrsref.decimals import format_shortest
from nrsref.errors import ErrorKind, InputError
from nrsref.files import StrPath, atomic_write, check_writable
from nrsref.messages import Message, format_option
from nrsref.readers.cells import parse_number
from nrsref.readers.formats import parse_file
from nrsref.readers.inference.column_names import NameRank, rank_id_name
from nrsref.readers.input_file import InputFile
from nrsref.readers.loading import format_load_arguments, interpret_raw_table
from nrsref.readers.options import ReadingOptions
from nrsref.table import DecisionTable
from nrsref.text import escape_csv_formula

_UNSUPPORTED_SUFFIX = re.compile(
    r"\.(xls[xmb]?|ods|mat|json|parquet|np[yz]|zip|bz2|xz|libsvm|svm)$"
)
# Any candidate separator, or a first character that could start a comment or another format.
_NEEDS_CSV_QUOTES = re.compile(r"""[",;|\t\r\n]|^['#%!/`@<\[{]""")
_BARE_ARFF_VALUE = re.compile(r"[\w.+-]+")
_ARFF_ESCAPES = str.maketrans({"'": r"\'", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


@dataclass(frozen=True)
class _OutputColumn:
    """A column as text. `levels` is None for a numeric feature and for the sample names."""

    name: str
    cells: Sequence[str]
    levels: tuple[str, ...] | None = None
    is_numeric: bool = False


def check_destination(table: DecisionTable, path: StrPath) -> None:
    """Raise `InputError` if `path` is not writable, or is the file that `table` was loaded from."""
    check_writable(path)
    if table.origin is None:
        return
    status = os.stat(path) if os.path.isfile(path) else None
    is_same_file = status is not None and (status.st_dev, status.st_ino) == table.origin.file_id
    if is_same_file or os.path.realpath(path) == table.origin.real_path:
        raise InputError(f"{path} is the input; write to another file", kind=ErrorKind.FILE_ACCESS)


def check_output(table: DecisionTable, path: StrPath) -> None:
    """Raise `InputError` if `write_reduced_table` would reject `path`. Call it before a search."""
    check_destination(table, path)
    if _UNSUPPORTED_SUFFIX.search(_normalize_file_name(path)):
        raise InputError(
            f"cannot write {path}: a reduced table is .csv, .tsv or .arff",
            kind=ErrorKind.INVALID_VALUE,
            parameter="path",
        )


def write_reduced_table(table: DecisionTable, features: Sequence[int], path: StrPath) -> str | None:
    """Write the columns of `table` at the indices `features` to `path`, atomically.

    The suffix of `path` selects TSV, ARFF or, by default, CSV. A further `.gz` compresses it.
    Return None if `load` reads the file back unchanged, and otherwise a note for the user.
    """
    check_output(table, path)
    features = list(dict.fromkeys(features))
    file_name = _normalize_file_name(path)
    is_arff = file_name.endswith(".arff")
    columns = _make_output_columns(table, features, keeps_times=not is_arff)
    if is_arff:
        lines = _iter_arff_lines(columns)
    else:
        lines = _iter_csv_lines(columns, "\t" if file_name.endswith((".tsv", ".tab")) else ",")
    data = "".join(lines).encode()
    note = None
    if features:
        note = _describe_round_trip(table, features, InputFile(os.fspath(path), data))
    if os.fspath(path).lower().endswith(".gz"):
        import gzip

        data = gzip.compress(data, mtime=0)
    with atomic_write(path, binary=True) as stream:
        stream.write(data)
    return note


def _normalize_file_name(path: StrPath) -> str:
    """Return `path` in lowercase, without a `.gz` suffix."""
    return os.fspath(path).lower().removesuffix(".gz")


def _make_output_columns(
    table: DecisionTable, features: list[int], *, keeps_times: bool
) -> list[_OutputColumn]:
    """Return the columns to write. Unless `keeps_times` is true, a date is written as seconds."""
    origin = table.origin
    columns = []
    if table.sample_names is not None:
        columns.append(_OutputColumn(_choose_id_name(table, features), table.sample_names))
    for feature in features:
        name = table.names[feature]
        levels = table.levels[feature]
        if keeps_times and origin and name in origin.ordered_text_features:
            columns.append(_OutputColumn(name, origin.get_cells(name) or ()))
        elif levels is None:
            columns.append(_OutputColumn(name, _format_numbers(table, feature), is_numeric=True))
        else:
            cells = [str(cell or "") for cell in table.get_column(feature)]
            columns.append(_OutputColumn(name, cells, levels))
    columns.append(_OutputColumn(table.target, _get_sample_classes(table), table.class_names))
    return columns


def _choose_id_name(table: DecisionTable, features: list[int]) -> str:
    """Return a header for the sample names that `load` will recognize, preferably the original."""
    original_name = (table.origin and table.origin.id_column) or "id"
    are_names_unique = len(set(table.sample_names or ())) == table.n_samples
    min_rank = NameRank.POSSIBLE if are_names_unique else NameRank.CERTAIN
    candidates = ["id", "sample_id", "row_id"]
    if rank_id_name(original_name) >= min_rank:
        candidates.insert(0, original_name)
    reserved_names = {table.target, *(table.names[feature] for feature in features)}
    return next((name for name in candidates if name not in reserved_names), original_name)


def _get_sample_classes(table: DecisionTable) -> list[str]:
    return [table.class_names[label] for label in table.labels.tolist()]


def _format_numbers(table: DecisionTable, feature: int) -> list[str]:
    """Return the numeric `feature` as text, with every digit that the input had."""
    original_cells = table.origin.get_cells(table.names[feature]) if table.origin else None
    original_cells = original_cells or [""] * table.n_samples
    return list(map(_format_number, table.values[:, feature].tolist(), original_cells, strict=True))


def _format_number(value: float, original_cell: str) -> str:
    """Return `original_cell` if it still denotes `value`, and the shortest decimal otherwise."""
    if math.isnan(value):
        return ""
    if original_cell.isascii() and parse_number(original_cell) == value:
        return original_cell
    return format_shortest(value)


def _iter_csv_lines(columns: list[_OutputColumn], separator: str) -> Iterator[str]:
    """Yield the header and the rows of `columns`, the last of which is the class.

    A nominal feature with numeric codes is quoted, with its name, so that it reads back as nominal.
    """
    formatted_columns = []
    for column in columns:
        levels = () if column is columns[-1] else column.levels or ()
        has_numeric_codes = any(not math.isnan(parse_number(level)) for level in levels)
        cells = column.cells
        if not column.is_numeric:
            cells = [_quote_csv_field(cell, has_numeric_codes) for cell in cells]
        formatted_columns.append([_quote_csv_field(column.name, has_numeric_codes), *cells])
    for row in zip(*formatted_columns, strict=True):
        yield separator.join(row) + "\n"


def _quote_csv_field(text: str, force_quotes: bool) -> str:
    text = escape_csv_formula(text)
    if force_quotes or _NEEDS_CSV_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _iter_arff_lines(columns: list[_OutputColumn]) -> Iterator[str]:
    yield "@relation reduced\n\n"
    for column in columns:
        if column.levels:
            attribute_type = "{" + ",".join(map(_quote_arff_value, column.levels)) + "}"
        else:
            attribute_type = "numeric" if column.is_numeric else "string"
        yield f"@attribute {_quote_arff_value(column.name)} {attribute_type}\n"
    yield "\n@data\n"
    for row in zip(*(column.cells for column in columns), strict=True):
        yield ",".join(_quote_arff_value(cell) if cell else "?" for cell in row) + "\n"


def _quote_arff_value(text: str) -> str:
    return text if _BARE_ARFF_VALUE.fullmatch(text) else f"'{text.translate(_ARFF_ESCAPES)}'"


def _describe_round_trip(table: DecisionTable, features: list[int], file: InputFile) -> str | None:
    """Return a note with the options that load `file` as `table`, or None if it needs none."""
    if _round_trips(table, features, file, {}):
        return None
    options = _make_explicit_options(table, features)
    if not _round_trips(table, features, file, options):
        note = f"{file.name} holds every value, but some will read back differently"
        if not _normalize_file_name(file.name).endswith(".arff"):
            note += "; .arff declares its values"
        return note

    for omitted_name in reversed(list(options)):
        fewer_options = {name: value for name, value in options.items() if name != omitted_name}
        if _round_trips(table, features, file, fewer_options):
            options = fewer_options
    arguments = Message(
        ", ".join(format_option(name, value) for name, value in options.items()),
        shlex.join(format_load_arguments(options)),
    )
    return Message(t"to read {file.name} back as the same table, give {arguments}")


def _make_explicit_options(table: DecisionTable, features: list[int]) -> dict[str, Any]:
    """Return keywords of `load` that declare every role and type of the reduced table."""
    first_feature_number = 1 if table.sample_names is None else 2
    target_number = first_feature_number + len(features)
    nominal_numbers = [
        number
        for number, feature in enumerate(features, first_feature_number)
        if table.is_nominal[feature]
    ]
    return {
        "header": True,
        "target": f"col{target_number}",
        "id": "none" if table.sample_names is None else "col1",
        "nominal": ",".join(f"col{number}" for number in [*nominal_numbers, target_number]),
        "case": "keep",
        "date_order": table.origin and table.origin.date_order,
    }


def _round_trips(
    table: DecisionTable, features: list[int], file: InputFile, keywords: dict[str, Any]
) -> bool:
    """Return whether loading `file` with `keywords` gives `table`, reduced to `features`."""
    options = ReadingOptions(**keywords)
    try:
        loaded = interpret_raw_table(parse_file(file, options), options)
    except InputError:
        return False
    return (
        loaded.names == tuple(table.names[feature] for feature in features)
        and loaded.sample_names == table.sample_names
        and _get_sample_classes(loaded) == _get_sample_classes(table)
        and all(
            loaded.get_column(index) == table.get_column(feature)
            for index, feature in enumerate(features)
        )
    )
