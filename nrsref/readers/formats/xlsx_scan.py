"""Rewrite the cells of an .xlsx workbook that calamine would hide or cannot afford.

calamine reads a formula with no stored value as an empty cell, and allocates the whole rectangle
up to a worksheet's farthest value.
"""

import io
import re
import zipfile
from collections.abc import Iterable
from itertools import pairwise

from nrsref.readers import limits

UNCACHED_FORMULA_MARK = "\U0010fffd"
"""A private-use character. A formula with no value becomes this mark and the cell's reference."""

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_CELL_START = rb'<(?:\w+:)?c (?=[^>]*?\br="(?P<column>[A-Z]{1,3})(?P<row>\d{1,9})")'
_FILLED_CELL = re.compile(_CELL_START + rb"[^>]*+(?<!/)>(?s:.*?)</(?:\w+:)?c>")
_FORMULA_CELL = re.compile(
    _CELL_START + rb"(?P<attributes>[^>]*+)>\s*<(?:\w+:)?f\b[^<]*+(?:</(?:\w+:)?f>)?\s*"
    rb"(?P<value_element><(?:\w+:)?v\b[^>]*+>(?P<value>[^<\s]*+))?(?s:.*?)</(?:\w+:)?c>"
)
_RECALCULATION_REQUEST = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
# A few cells are stray if this many empty rows or columns separate them from the others.
_MIN_GAP = 1_000
_MAX_STRAY_CELLS = 10
_MAX_AREA_PER_CELL = 4


def rewrite_workbook(source: str, data: bytes) -> tuple[bytes, list[str]]:
    """Return the zip archive `data` with its worksheets rewritten, and the stray cells it lost.

    Also check the size limits. The archive of any other workbook format is returned as it is.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    is_stale = bool(_RECALCULATION_REQUEST.search(members.get("xl/workbook.xml", b"")))
    rewritten_members = dict(members)
    stray_references = []
    for name, xml in members.items():
        if b"sheetData" not in xml:
            continue
        for match in reversed(_find_stray_cells(source, xml)):
            stray_references.append((match["column"] + match["row"]).decode())
            xml = xml[: match.start()] + xml[match.end() :]
        rewritten_members[name] = _mark_uncached_formulas(xml, is_stale)
    if rewritten_members == members:
        return data, []
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in rewritten_members.items():
            archive.writestr(name, content)
    return stream.getvalue(), stray_references[::-1]


def _mark_uncached_formulas(xml: bytes, is_stale: bool) -> bytes:
    """Return the worksheet `xml` with a mark in place of each formula that has no computed value.

    `is_stale` means that the workbook asks to be recalculated. Libraries that cannot compute
    formulas set that flag, and some of them store 0 as every result.
    """
    if b"<f" not in xml and b":f" not in xml:
        return xml
    has_placeholders = is_stale and all(
        match["value"] == b"0" for match in _FORMULA_CELL.finditer(xml)
    )

    def mark_formula(match: re.Match[bytes]) -> bytes:
        # An empty value is valid only as the result of a formula of type "str".
        has_value = match["value_element" if b't="str"' in match["attributes"] else "value"]
        if has_value and not has_placeholders:
            return match[0]
        reference = match["column"] + match["row"]
        text = UNCACHED_FORMULA_MARK.encode() + reference
        return b'<c r="%b" t="inlineStr"><is><t>%b</t></is></c>' % (reference, text)

    return _FORMULA_CELL.sub(mark_formula, xml)


def _find_stray_cells(source: str, xml: bytes) -> list[re.Match[bytes]]:
    """Return the stray cells of the worksheet `xml`, and check the extent of the others."""
    if dimension := _DIMENSION.search(xml):
        shape = (int(dimension[2]), _parse_column_letters(dimension[1]))
        if 1 < shape[0] * shape[1] <= _MAX_AREA_PER_CELL * xml.count(b"c>"):
            limits.check_shape(source, *shape)
            return []
    cells = {
        (int(match["row"]), _parse_column_letters(match["column"])): match
        for match in _FILLED_CELL.finditer(xml)
    }
    if not cells:
        return []
    row_numbers, column_numbers = zip(*cells, strict=True)
    last_row = _find_last_before_gap(row_numbers)
    last_column = _find_last_before_gap(column_numbers)
    stray_cells = [
        match for (row, column), match in cells.items() if row > last_row or column > last_column
    ]
    if len(stray_cells) > _MAX_STRAY_CELLS or 2 * len(stray_cells) >= len(cells):
        limits.check_shape(source, max(row_numbers), max(column_numbers))
        return []
    limits.check_shape(source, last_row, last_column)
    return stray_cells


def _find_last_before_gap(numbers: Iterable[int]) -> int:
    """Return the last of the sorted `numbers` before the first gap of `_MIN_GAP`, or the last."""
    ordered = sorted(set(numbers))
    return next((low for low, high in pairwise(ordered) if high - low > _MIN_GAP), ordered[-1])


def _parse_column_letters(letters: bytes) -> int:
    """Return the number of the column with these `letters`.

    >>> _parse_column_letters(b"A"), _parse_column_letters(b"XFD")
    (1, 16384)
    """
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
