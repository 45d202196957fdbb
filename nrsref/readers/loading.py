"""Load a `DecisionTable` from a path, stream, frame or array."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from nrsref.domains import to_list
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_flag, format_option
from nrsref.parameters import ParameterSpec
from nrsref.readers import frames
from nrsref.readers.building import build_table
from nrsref.readers.formats import INPUT_FORMAT_SPEC, parse_file
from nrsref.readers.inference.categories import CasePolicy
from nrsref.readers.inference.column_roles import assign_column_roles
from nrsref.readers.input_file import InputFile, is_file_source, read_input_file
from nrsref.readers.label_file import append_file_labels
from nrsref.readers.options import PARSING_OPTION_SPECS, ColumnSelector, ReadingOptions
from nrsref.readers.raw_table import RawTable
from nrsref.table import DecisionTable, TableOrigin

READING_OPTION_SPECS: dict[str, ParameterSpec] = {
    **PARSING_OPTION_SPECS,
    "input_format": INPUT_FORMAT_SPEC,
}
"""The spec of every option of `load`, by keyword."""


def load(
    source: Any,
    y: Any = None,
    *,
    target: ColumnSelector | None = None,
    labels: str | os.PathLike[str] | None = None,
    ignore: ColumnSelector | Iterable[ColumnSelector] = (),
    nominal: ColumnSelector | Iterable[ColumnSelector] = (),
    id: ColumnSelector | None = None,
    groups: Any = None,
    split_copies: bool = False,
    header: bool | None = None,
    transpose: bool = False,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    skip_lines: str | int | Iterable[str | int] = (),
    na: str | float | Iterable[str | float] = (),
    case: str | None = None,
    sheet: str | int | None = None,
    input_format: str | None = None,
    **other_options: Any,
) -> DecisionTable:
    """Load a decision table from a file or from data in memory.

    An option that is None is inferred from the input. As on the command line, a column is a name
    or a number from 1, and a string may list ranges and patterns, as in `"age,3,10-20,probe_*"`.

    Parameters
    ----------
    source : str, path, open file, frame, array, sparse matrix or list of rows
        The input. A string is a path, the name of a bundled table, or `"-"` for standard input.
        A `DecisionTable` is returned as it is.
    y : array-like of shape (n_samples,), optional
        The classes, if they are not a column of `source`.
    target : str or int, optional
        The class column, or `"first"` or `"last"`. The default is the one that the input declares,
        else the one with a name such as `class` or `label`, else the last.
    labels : str or path, optional
        A file with the classes: one label for each sample, or GenePattern's CLS.
    ignore : str, int or iterable of these
        Columns to exclude.
    nominal : str, int or iterable of these
        Columns whose numbers are categories.
    id : str or int, optional
        The column of sample names. `"none"` keeps identifier columns as features.
    groups : str, int or array-like of shape (n_samples,), optional
        Each sample's subject: a column, which is then no feature, or a value for each row.
        Evaluation keeps the rows of a subject in one fold.
    split_copies : bool
        Whether rows that were entered twice are independent samples, which folds may separate.
    header : bool, optional
        Whether the first row holds the column names.
    transpose : bool
        Whether the samples are in columns.
    separator : str, optional
        `"comma"`, `"semicolon"`, `"tab"`, `"pipe"`, `"space"`, or one character.
    decimal : {"point", "comma"}, optional
        The decimal mark.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of the day, the month and the year in a date such as 01/02/03.
    encoding : str, optional
        The text encoding, such as `"gbk"`. Only Unicode encodings and Windows-1252 are detected.
    skip_lines : str, int or iterable of these
        Line numbers from 1 to skip, as in `"1-3,7"`.
    na : str, number or iterable of these
        Additional markers of a missing cell.
    case : {"merge", "keep"}, optional
        Whether values that differ only in letter case or spacing are one category.
    sheet : str or int, optional
        The name or number of the worksheet, or the name of the MATLAB matrix.
    input_format : {"csv", "arff", "libsvm", "mat", "excel", "gct"}, optional
        The file format. The default is detected from the content.
    **other_options
        Any other keyword raises `InputError`, which lists the valid options.

    Returns
    -------
    DecisionTable
        The table. Its `notes` report decisions such as skipped lines and merged spellings.

    Raises
    ------
    InputError
        If the input is unreadable, malformed, too large or ambiguous, or an option is invalid.

    Examples
    --------
    >>> load("iris", ignore="1-2")
    <DecisionTable: 150 samples, 2 features, 3 classes>
    >>> load([["size", "class"], [0.1, "no"], [0.4, "yes"]]).names
    ('size',)
    """
    arguments = locals()
    if other_options:
        raise InputError(
            f"load has no option {min(other_options)!r}; "
            f"it takes {', '.join(READING_OPTION_SPECS)}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter=min(other_options),
        )
    has_group_values = frames.is_sequence(groups)
    if has_group_values:
        arguments["groups"] = None
    options = ReadingOptions(**{name: arguments[name] for name in PARSING_OPTION_SPECS})
    if input_format is not None:
        input_format = INPUT_FORMAT_SPEC.domain.validate("input_format", input_format)
    class_sources = [name for name in ("y", "labels", "target") if arguments[name] is not None]
    if len(class_sources) > 1:
        first, second = map(format_option, class_sources[:2])
        raise InputError(
            t"give the classes as {first} or as {second}, not both",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=class_sources[1],
        )
    if isinstance(source, DecisionTable):
        has_options = input_format is not None or options != ReadingOptions()
        if y is not None or has_group_values or has_options:
            raise InputError(
                f"{source.source} is already loaded, and takes no reading options",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter="source",
            )
        return source

    file = read_input_file(source) if is_file_source(source) else None
    if file:
        table = parse_file(file, options, input_format)
    else:
        table = frames.read_in_memory_data(source, options)
    if y is not None:
        frames.append_target_column(table, y, source)
    if options.labels is not None:
        append_file_labels(table, options.labels, options.encoding)
    if has_group_values:
        frames.append_groups_column(table, groups, source)
    return interpret_raw_table(table, options, file)


def interpret_raw_table(
    table: RawTable, options: ReadingOptions, file: InputFile | None = None
) -> DecisionTable:
    """Assign the column roles of `table` under `options`, and build the decision table.

    `file` is the input that `table` was parsed from, if any.
    """
    assign_column_roles(table, options)
    decision_table = build_table(
        table,
        table.feature_indices,
        case_policy=CasePolicy(options.case) if options.case else CasePolicy.MERGE_WORDS_OR_FAIL,
        merge_equal_numbers=True,
        origin=_make_origin(table, options, file),
    )
    return replace(decision_table, split_copies=options.split_copies)


def format_path_argument(path: str | os.PathLike[str]) -> str:
    """Return `path` as a command-line argument that cannot be taken for a flag.

    >>> format_path_argument("-dash.csv").replace(os.sep, "/"), format_path_argument("-")
    ('./-dash.csv', '-')
    """
    text = os.fspath(path)
    return os.path.join(os.curdir, text) if text.startswith("-") and text != "-" else text


def format_load_arguments(options: Mapping[str, Any]) -> list[str]:
    """Return the command-line arguments for `options`, the keywords of `load`.

    Quote the result with `shlex.join`.

    >>> format_load_arguments({"target": 1, "ignore": ["2-4", "-x"], "header": False, "id": None})
    ['--target', '1', '--ignore', '2-4', '--ignore=-x', '--no-header']
    """
    arguments = []
    for name, spec in READING_OPTION_SPECS.items():
        value = options.get(name)
        if value is spec.default:
            continue
        if isinstance(value, bool):
            arguments.append(format_option(name, value).command_line)
            continue
        flag = format_flag(name)
        for text in map(str, to_list(value)):
            # argparse would take a separate value that starts with "-" for a flag.
            arguments += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return arguments


def _make_origin(table: RawTable, options: ReadingOptions, file: InputFile | None) -> TableOrigin:
    columns = table.columns
    features = [columns[index] for index in table.feature_indices]
    plain = table.plain_columns
    column_numbers = dict(zip(plain.names, count(1))) if plain else {}
    column_numbers.update((column.name, column.number) for column in columns)
    return TableOrigin(
        original_cells={
            column.name: column.cells for column in features if column.cells.dtype.kind != "f"
        },
        ordered_text_features=frozenset(
            column.name for column in features if column.value_by_text is not None
        ),
        date_order=options.date_order,
        row_indices=np.arange(table.row_count),
        column_numbers=column_numbers,
        read_cells=plain.read_text if plain else None,
        format_description=table.format_description,
        file_id=file.file_id if file else None,
        real_path=file.real_path if file else None,
        id_column=None if table.id_index is None else columns[table.id_index].name,
        excluded_columns={
            columns[index].name: reason for index, reason in sorted(table.excluded.items())
        },
        unlabeled_row_count=table.unlabeled_row_count,
    )
