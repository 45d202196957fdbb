"""Orange's headers, in delimited text or a worksheet: three rows, or names such as `cD#kind`.

The syntax is that of `Orange/data/io_base.py`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, dropwhile, islice, zip_longest
from typing import NamedTuple

from nrsref.readers.cells import count_nonblank, looks_numeric
from nrsref.readers.inference.grid import extract_table
from nrsref.readers.inference.layout import NumberedRow
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable

_TYPE_CODES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "c"),
    **dict.fromkeys(("d", "discrete", "categorical"), "d"),
    **dict.fromkeys(("s", "string", "text"), "s"),
    **dict.fromkeys(("t", "time"), "t"),
    "": "",
}
_FLAG_WORDS = frozenset({"c", "class", "i", "ignore", "m", "meta", "w", "weight"})
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")
_PREFIXED_NAME = re.compile(r"(?=[^#])([cimw]*)([CNDST]?)([cimw]*)#(.+)")
_MISSING_MARKERS = frozenset({"?", "nan", ".", "NA", "~"})
_PREVIEW_ROW_COUNT = 30


class _OrangeDeclaration(NamedTuple):
    """One column's type, as a value of `_TYPE_CODES`, and the first letter of each of its flags."""

    type_code: str = ""
    flags: str = ""


def extract_declared_table(
    source: str,
    rows: Iterable[NumberedRow],
    location_format: str,
    options: ReadingOptions,
    format_description: str,
) -> RawTable:
    """Call `extract_table`, and apply Orange's header if `rows` have one."""
    rows = dropwhile(lambda row: not any(map(str.strip, row[1])), rows)
    first_rows = list(islice(rows, _PREVIEW_ROW_COUNT))
    declarations = None
    if first_rows and not options.transpose and options.header is not False:
        declarations = _remove_declaration_rows(first_rows) or _remove_prefixes(first_rows[0][1])
    if declarations:
        options = replace(options, header=True)
    table = extract_table(source, chain(first_rows, rows), location_format, options)
    table.format_description = format_description
    if declarations:
        table.format_description += " with Orange's header"
        _apply_declarations(table, declarations)
    return table


def _remove_declaration_rows(rows: list[NumberedRow]) -> list[_OrangeDeclaration] | None:
    """Remove the second and the third of `rows` if they hold types and flags, and parse them."""
    if len(rows) <= 3:
        return None
    types, flag_cells = ([cell.strip() for cell in cells] for _, cells in rows[1:3])
    flag_lists = [list(filter(None, _UNESCAPED_SPACE.split(cell))) for cell in flag_cells]
    flags = {flag for flag_list in flag_lists for flag in flag_list}
    if any(flag not in _FLAG_WORDS and "=" not in flag[1:] for flag in flags):
        return None
    if "class" in flags:
        is_valid = not any(looks_numeric(cell) for cell in types if " " not in cell)
    else:
        # Any other type is a list of values, which a row of ordinary text also resembles.
        has_keyword = bool(flags & _FLAG_WORDS or _TYPE_CODES.keys() & filter(None, types))
        is_valid = has_keyword and all(cell in _TYPE_CODES or " " in cell for cell in types)
    if not is_valid or _resembles_data(types if count_nonblank(types) else flag_cells, rows[3:]):
        return None
    del rows[1:3]
    return [
        _OrangeDeclaration(
            _TYPE_CODES.get(type_text, "d"),
            "".join(flag[0] for flag in flag_list if flag in _FLAG_WORDS),
        )
        for type_text, flag_list in zip_longest(types, flag_lists, fillvalue="")
    ]


def _resembles_data(cells: list[str], rows_below: list[NumberedRow]) -> bool:
    """Return whether each of `cells`, such as "c" or "d", recurs in its column of `rows_below`."""
    return all(
        any(other[index : index + 1] == [cell] for _, other in rows_below)
        for index, cell in enumerate(cells)
        if cell
    )


def _remove_prefixes(names: list[str]) -> list[_OrangeDeclaration] | None:
    """Remove the prefixes such as `cD#` from `names`, and parse them, if there are any."""
    matches = [_PREFIXED_NAME.fullmatch(name.strip()) if "#" in name else None for name in names]
    if not any(matches):
        return None
    names[:] = [match[4] if match else name for match, name in zip(matches, names, strict=True)]
    return [
        _OrangeDeclaration(_TYPE_CODES[match[2].lower()], match[1] + match[3])
        if match
        else _OrangeDeclaration()
        for match in matches
    ]


def _apply_declarations(table: RawTable, declarations: list[_OrangeDeclaration]) -> None:
    """Record the types and roles of `declarations`, one for each input column, in `table`."""
    declaration_by_number = dict(enumerate(declarations, 1))
    output_indices = []
    for index, column in enumerate(table.columns):
        type_code, flags = declaration_by_number.get(column.number, _OrangeDeclaration())
        if not _MISSING_MARKERS.isdisjoint(column.factorized.texts):
            column = column.rewrite_cells(lambda cell: "" if cell in _MISSING_MARKERS else cell)
        if type_code in ("d", "s"):
            column = replace(column.rewrite_cells(str), declared_kind="nominal", is_literal=True)
        elif type_code:
            column = replace(column, declared_kind="numeric")
        table.columns[index] = column
        if type_code == "s" or flags.strip("c"):
            table.excluded[index] = "declared as no feature"
        elif flags:
            output_indices.append(index)
    table.declare_outputs(output_indices)
