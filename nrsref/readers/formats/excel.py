"""Workbooks (.xlsx, .xls, .xlsb, .ods), parsed by calamine."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.messages import Message, format_option
from nrsref.readers import limits
from nrsref.readers.cells import format_cell
from nrsref.readers.column_selectors import make_skip_predicate
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.formats.orange import extract_declared_table
from nrsref.readers.inference.layout import NumberedRow
from nrsref.readers.input_file import ZIP_SIGNATURE, InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable
from nrsref.text import join_truncated, quote_truncated

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(file: InputFile) -> bool:
    """Return whether `file` is a zip or OLE container. Other zip archives are already extracted."""
    return file.data.startswith((ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse the worksheet `options.sheet` of `file`, or by default its first table."""
    calamine = import_extra("python_calamine", "formats", "Reading a workbook")
    from nrsref.readers.formats.xlsx_scan import UNCACHED_FORMULA_MARK, rewrite_workbook

    try:
        is_zip = file.data.startswith(ZIP_SIGNATURE)
        data, stray_cells = rewrite_workbook(file.name, file.data) if is_zip else (file.data, [])
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if options.sheet is None:
            worksheet = _choose_worksheet(file, workbook)
        else:
            worksheet = _get_worksheet(file, workbook, options.sheet)
        limits.check_shape(file.name, worksheet.total_height, worksheet.total_width)
        values = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
        with suppress(calamine.MergedCellsNotSupported):
            _fill_merged_cells(values, worksheet.merged_cell_ranges, options.transpose)
    except InputError, KeyboardInterrupt:
        raise
    except BaseException as error:  # A Rust panic is not an Exception.
        raise InputError(
            f"{file.name} cannot be read as a workbook: {error}", kind=ErrorKind.INVALID_DATA
        ) from error

    stored_numbers = set()

    def format_value(value: Any) -> str:
        text: str = value.value if isinstance(value, calamine.CellError) else format_cell(value)
        if isinstance(value, float) and text[-4:-3] == ".":
            stored_numbers.add(text)
        return text

    def iter_rows() -> Iterator[NumberedRow]:
        is_skipped = make_skip_predicate(options.skip_lines)
        for number, row in enumerate(values, 1):
            if not is_skipped(number):
                is_blank = row.count("") == len(row)
                yield number, [] if is_blank else list(map(format_value, row))

    description = f"workbook, sheet {quote_truncated(worksheet.name)}"
    table = extract_declared_table(file.name, iter_rows(), "row {}", options, description)
    table.stored_numbers = stored_numbers
    if data is not file.data:
        _check_formulas(table, UNCACHED_FORMULA_MARK)
    if stray_cells:
        table.add_note(f"skipped the workbook's stray cells: {join_truncated(stray_cells)}")
    return table


def _fill_merged_cells(values: list[list[Any]], ranges: Any, is_transposed: bool) -> None:
    """Copy the value of each of the merged `ranges` to the other samples that it spans."""
    for (top, left), (bottom, right) in ranges:
        if top >= len(values) or left >= len(values[top]):
            continue
        row = values[top]
        if not is_transposed:
            for other_row in values[top + 1 : bottom + 1]:
                other_row[left] = row[left]
        elif len(row) - row.count("") > 1:  # A single value is a title.
            row[left : right + 1] = [row[left]] * len(row[left : right + 1])


def _check_formulas(table: RawTable, mark: str) -> None:
    """Raise `InputError` if `table` has formulas with no stored values, which start with `mark`."""
    texts = (text for column in table.columns for text in (column.name, *column.factorized.texts))
    if cells := [text.removeprefix(mark) for text in texts if text.startswith(mark)]:
        raise InputError(
            f"{table.source}: the formulas in {join_truncated(cells, 3)} have no stored values; "
            "open the workbook in a spreadsheet program, and save it to compute them",
            kind=ErrorKind.INVALID_DATA,
        )


def _get_worksheet(file: InputFile, workbook: Any, sheet: str | int) -> Any:
    """Return the worksheet whose name, or else whose number from 1, is `sheet`."""
    names = workbook.sheet_names
    name_by_key = {str(number): name for number, name in enumerate(names, 1)}
    name_by_key |= {name: name for name in names}
    if str(sheet) not in name_by_key:
        listing = join_truncated(map(quote_truncated, names), 10)
        raise InputError(
            f"{file.name} has no sheet {sheet!r}; it has {listing}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter="sheet",
        )
    return workbook.get_sheet_by_name(name_by_key[str(sheet)], load_merged_cells=True)


def _choose_worksheet(file: InputFile, workbook: Any) -> Any:
    """Return the first visible worksheet with a table, provided that it is also the largest."""
    visible_worksheets = [
        workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
        for metadata in workbook.sheets_metadata
        if str(metadata.typ).endswith("WorkSheet") and str(metadata.visible).endswith(".Visible")
    ]
    candidates = [sheet for sheet in visible_worksheets if sheet.width > 1 and sheet.height > 1]
    if len(candidates) < 2:
        return (candidates or visible_worksheets)[0]
    listing = join_truncated(quote_truncated(sheet.name) for sheet in candidates)
    option = format_option("sheet")
    if max(candidates, key=lambda sheet: sheet.width * sheet.height) is not candidates[0]:
        raise InputError(
            t"{file.name} has several tables ({listing}); choose one with {option}",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="sheet",
            choices=[sheet.name for sheet in candidates],
        )
    file.notes.append(Message(t"read the first of the sheets {listing} ({option} takes another)"))
    return candidates[0]


EXCEL = FileFormat(
    name="excel", read=read_workbook, detect=is_workbook, is_binary=True, supports_transpose=True
)
