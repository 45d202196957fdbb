"""Tables as LaTeX. Widths are estimated in units of one digit."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from nrsref.rendering.blocks import (
    Span,
    TableBlock,
    TableCell,
    TableColumn,
    to_plain_text,
    to_spans,
)
from nrsref.rendering.latex_text import (
    BREAK_POINT,
    LATEX_SYNTAX,
    SHRINK_TO_LINE,
    escape_text,
    insert_break_points,
)
from nrsref.rendering.layout import group_columns
from nrsref.text import escape_control_characters

# The text is 500 pt wide, and a bold digit of \small is 5.3 pt.
_PAGE_WIDTH = 94
# The estimates are upper bounds, so a table of this width is scaled down a little at most.
_MAX_SCALED_WIDTH = 120
_COLUMN_GAP = 2
_WRAPPED_HEADER_WIDTH = 10
_WRAPPED_CELL_WIDTH = 22
_MAX_WRAPPED_WORD_LENGTH = 10
# A table of this many rows is kept on one page.
_MAX_UNBROKEN_ROWS = 25


def render_float_table(table: TableBlock) -> Iterator[str]:
    """Yield the lines of a captioned float, which needs no package."""
    columns, rows = table.collect_cells()
    yield from (r"\begin{table}", r"\centering", rf"\caption{{{escape_text(table.title)}}}")
    yield from (rf"\begin{{tabular}}{{{''.join(map(_get_alignment, columns))}}}", r"\hline")
    if table.has_header:
        yield from (_render_row(map(_get_header, columns)), r"\hline")
    yield from (*map(_render_row, rows), r"\hline", r"\end{tabular}", r"\end{table}")


def render_long_table(table: TableBlock) -> Iterator[str]:
    """Yield the lines of a table that fits the page.

    Long cells wrap, columns that still do not fit continue below, and rows continue overleaf.
    """
    columns, rows = table.collect_cells()
    if not columns:
        return
    headers = [_get_header(column) if table.has_header else "" for column in columns]
    header_widths = list(map(_estimate_width, headers))
    cell_widths = [
        max((_estimate_width(row[index]) for row in rows), default=0)
        for index in range(len(columns))
    ]
    full_widths = list(map(max, header_widths, cell_widths, strict=True))
    is_short = len(rows) <= _MAX_UNBROKEN_ROWS
    if is_short and sum(full_widths) + _COLUMN_GAP * len(columns) <= _MAX_SCALED_WIDTH:
        specification = "".join(map(_get_alignment, columns))
        yield from _render_box(
            table, specification, list(map(_render_row, (headers, *rows))), False
        )
        return

    min_widths = [
        max(_estimate_wrapped_width(header), min(cell_width, _WRAPPED_CELL_WIDTH))
        for header, cell_width in zip(headers, cell_widths, strict=True)
    ]
    for group_index, group in enumerate(_split_columns(min_widths)):
        widths = _distribute_width({index: min_widths[index] for index in group}, full_widths)
        # With fixed widths, a longtable is aligned after one run of LaTeX.
        specification = "".join(_get_alignment(columns[index], widths[index]) for index in group)
        lines = [
            _render_row(
                _make_breakable(row[index]) if widths[index] < full_widths[index] else row[index]
                for index in group
            )
            for row in (headers, *rows)
        ]
        is_unbroken = is_short and all(cell_widths[index] <= widths[index] for index in group)
        if table.title and group_index > 0:
            yield r"\addtocounter{table}{-1}"
        render_part = _render_box if is_unbroken else _render_pages
        yield from render_part(table, specification, lines, group_index > 0)


def _split_columns(widths: Sequence[int]) -> list[list[int]]:
    """Group the column indices to fit the page, in groups of equal size if those fit too."""
    groups = group_columns(widths, _PAGE_WIDTH, _COLUMN_GAP)
    group_size = max(1, math.ceil((len(widths) - 1) / len(groups)))
    equal_groups = [
        [0, *batch] for batch in batched(range(1, len(widths)), group_size, strict=False)
    ]
    total_widths = [sum(widths[index] + _COLUMN_GAP for index in group) for group in equal_groups]
    return equal_groups if equal_groups and max(total_widths) <= _PAGE_WIDTH else groups


def _distribute_width(widths: dict[int, int], full_widths: Sequence[int]) -> dict[int, int]:
    """Grow `widths`, which are by column index, toward `full_widths` until the page is full."""
    for _ in range(_PAGE_WIDTH - sum(widths.values()) - _COLUMN_GAP * len(widths)):
        if narrow_indices := [index for index in widths if widths[index] < full_widths[index]]:
            widths[min(narrow_indices, key=widths.__getitem__)] += 1
    return widths


def _format_caption(table: TableBlock, is_continued: bool) -> str:
    title = escape_text(table.title)
    return rf"\caption[]{{{title} (continued)}}" if is_continued else rf"\caption{{{title}}}"


def _render_box(
    table: TableBlock, specification: str, lines: list[str], is_continued: bool
) -> Iterator[str]:
    """Yield a table that stays on one page. The first of `lines` is the header."""
    header, *body = lines
    outer_rules = [r"\hline"] if table.title else []
    yield r"\medskip\begin{minipage}{\linewidth}"
    if table.title:
        yield r"\centering\expandafter\def\csname @captype\endcsname{table}"
        yield rf"{_format_caption(table, is_continued)}\smallskip"
    yield rf"{SHRINK_TO_LINE}{{\small\begin{{tabular}}{{{specification}}}"
    yield from (*outer_rules, *([header, r"\hline"] if table.has_header else []))
    yield from (*body, *outer_rules, r"\end{tabular}}", r"\end{minipage}\par\medskip")


def _render_pages(
    table: TableBlock, specification: str, lines: list[str], is_continued: bool
) -> Iterator[str]:
    """Yield a table that repeats its header, the first of `lines`, on each page."""
    header, *body = lines
    head = [rf"{header}* \hline"] if table.has_header else []
    yield rf"{{\small\begin{{longtable}}[{'c' if table.title else 'l'}]{{{specification}}}"
    if table.title:
        yield from (rf"{_format_caption(table, is_continued)}\\* \hline", *head, r"\endfirsthead")
        yield from (r"\hline", r"\endfoot", rf"{_format_caption(table, True)}\\* \hline")
    yield from (*head, r"\endhead", *body, r"\end{longtable}}")


def _estimate_wrapped_width(header: TableCell) -> int:
    """Return the width of `header` on a few lines, which is at least that of its longest part."""
    parts = re.split(rf"[\s{BREAK_POINT}]", to_plain_text(_make_breakable(header)))
    return max(min(_estimate_width(header), _WRAPPED_HEADER_WIDTH), *map(_estimate_width, parts))


def _estimate_width(cell: TableCell) -> int:
    text = escape_control_characters(to_plain_text(cell))
    return math.ceil(sum(map(_estimate_character_width, text)))


def _estimate_character_width(character: str) -> float:
    if character in " .,il":
        return 0.65
    if character in "±mw%&@+=<>#":
        return 1.6
    if not character.isascii():
        return 3  # An ideograph, or the code point that replaces a missing character.
    return 1.7 if character.isupper() else 1


def _get_header(column: TableColumn) -> TableCell:
    return [Span(column.title, latex=column.latex)]


def _get_alignment(column: TableColumn, wrap_width: int | None = None) -> str:
    if wrap_width is None:
        return "r" if column.is_right_aligned else "l"
    ragged = r"\raggedleft" if column.is_right_aligned else r"\raggedright"
    return rf">{{{ragged}\arraybackslash}}p{{{wrap_width / _PAGE_WIDTH:.3f}\linewidth}}"


def _make_breakable(cell: TableCell) -> TableCell:
    return [
        span._replace(text=insert_break_points(span.text, _MAX_WRAPPED_WORD_LENGTH))
        for span in to_spans(cell)
    ]


def _render_row(cells: Iterable[TableCell]) -> str:
    return " & ".join(LATEX_SYNTAX.render_line(to_spans(cell)) for cell in cells) + r" \\"
