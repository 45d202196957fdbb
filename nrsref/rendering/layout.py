"""Layout of blocks as lines of terminal cells. Every returned span is escaped for printing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from nrsref.rendering.blocks import (
    BarCell,
    Block,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    Span,
    TableBlock,
    TableCell,
    TableColumn,
    TextLine,
    make_paragraph,
    to_spans,
)
from nrsref.text import escape_control_characters

_PREFERRED_NAME_WIDTH = 16
_PREFERRED_BAR_WIDTH = 8
# A line never breaks after an equals sign, or inside short brackets: I(f; s | d) or {a, b}.
_UNBREAKABLE_TOKEN = re.compile(r"(?:[=≈] )?(?:\([^()]{1,14}\)|\{[^{}]{1,18}\}|[^ ])+ *| +")


class ColumnLayout(NamedTuple):
    """The width of each visible column, by column index, and the gap between columns."""

    widths: dict[int, int]
    gap: int


def escape_line(line: TextLine) -> list[Span]:
    """Return `line` with its control characters made visible."""
    return [Span(escape_control_characters(span.text), span.role) for span in line]


def truncate_line(line: TextLine, width: int) -> list[Span]:
    """Shorten `line` to at most `width` cells, ending in an ellipsis if text was removed."""
    spans = escape_line(line)
    if sum(cell_len(span.text) for span in spans) <= width:
        return spans
    kept_spans: list[Span] = []
    available_width = width - 1
    for span in spans:
        if cell_len(span.text) > available_width:
            # A truncated number would read as a different number, so it is omitted whole.
            is_number = bool(kept_spans) and span.text[-1:].isdigit()
            prefix = "" if is_number else set_cell_size(span.text, max(available_width, 0))
            return [*kept_spans, Span(prefix + "…", span.role)]
        kept_spans.append(span)
        available_width -= cell_len(span.text)
    return kept_spans


def pad_line(line: TextLine, width: int, is_right_aligned: bool = False) -> list[Span]:
    """Truncate or pad `line` to exactly `width` cells."""
    spans = truncate_line(line, width)
    padding = Span(" " * (width - sum(cell_len(span.text) for span in spans)))
    return [padding, *spans] if is_right_aligned else [*spans, padding]


def wrap_line(line: TextLine, width: int, indent: int = 0) -> list[TextLine]:
    """Break `line` into lines of `width` cells, indenting all but the first by `indent`."""
    width = max(width, indent + 2)
    lines: list[list[Span]] = [[]]
    used_width = 0
    for span in escape_line(line):
        for token in _split_tokens(span.text, width - indent):
            if used_width and token.strip() and used_width + cell_len(token.rstrip()) > width:
                lines.append([Span(" " * indent)])
                used_width = indent
            lines[-1].append(Span(token, span.role))
            used_width += cell_len(token)
    return [*lines]


def _split_tokens(text: str, max_width: int) -> Iterator[str]:
    """Yield the unbreakable tokens of `text`, splitting any that is wider than `max_width`."""
    for token in _UNBREAKABLE_TOKEN.findall(text):
        if cell_len(token.rstrip()) > max_width:
            yield from chop_cells(token, max_width)
        else:
            yield token


def fit_columns(columns: Sequence[TableColumn], width: int) -> ColumnLayout:
    """Distribute `width` cells: first to cell contents, then to titles, gaps and bars."""
    widths = {index: column.min_width for index, column in enumerate(columns)}
    gap = 1

    def get_free_width() -> int:
        return width - sum(widths.values()) - gap * (len(widths) - 1)

    def grow_columns(get_target_width: Callable[[TableColumn], int]) -> None:
        while get_free_width() > 0:
            narrow_indices = [i for i in widths if widths[i] < get_target_width(columns[i])]
            if not narrow_indices:
                return
            for index in narrow_indices[: get_free_width()]:
                widths[index] += 1

    for index in sorted(widths, key=lambda index: -columns[index].drop_priority):
        if get_free_width() < 0 and columns[index].drop_priority:
            del widths[index]
    grow_columns(_get_essential_width)
    grow_columns(_get_content_width)
    for index in widths:
        # Widen only if the whole title then fits. Otherwise the short title is used anyway.
        missing_width = len(columns[index].title) - widths[index]
        if 0 < missing_width <= get_free_width():
            widths[index] += missing_width
    if get_free_width() >= len(widths) - 1:
        gap += 1
    grow_columns(lambda column: column.max_width)
    return ColumnLayout(widths, gap)


def _get_essential_width(column: TableColumn) -> int:
    return 0 if column.drop_priority else min(column.max_width, _PREFERRED_NAME_WIDTH)


def _get_content_width(column: TableColumn) -> int:
    return min(column.max_width, _PREFERRED_BAR_WIDTH) if column.is_bar else column.max_width


def group_columns(widths: Sequence[int], page_width: int, column_gap: int) -> list[list[int]]:
    """Split the column indices into groups that fit `page_width`, each led by the label column."""
    groups = [[0]]
    for index in range(1, len(widths)):
        group_width = sum(widths[i] + column_gap for i in groups[-1]) + widths[index]
        if group_width > page_width and len(groups[-1]) > 1:
            groups.append([0])
        groups[-1].append(index)
    return groups


def layout_row(
    cells: Sequence[TableCell], columns: Sequence[TableColumn], layout: ColumnLayout
) -> TextLine:
    """Return the line for one table row."""
    line: list[Span] = []
    for index, width in layout.widths.items():
        cell = cells[index]
        content = _draw_bar(cell, width) if isinstance(cell, BarCell) else to_spans(cell)
        line += pad_line(content, width, columns[index].is_right_aligned)
        line.append(Span(" " * layout.gap))
    return line[:-1]


def layout_header(columns: Sequence[TableColumn], layout: ColumnLayout) -> TextLine:
    """Return the line of column titles."""
    titles: list[TableCell] = []
    for index, column in enumerate(columns):
        is_too_narrow = len(column.title) > layout.widths.get(index, 0)
        title = column.short_title if is_too_narrow and column.short_title else column.title
        titles.append([Span(title, "title")])
    return layout_row(titles, columns, layout)


def layout_blocks(blocks: Iterable[Block], width: int) -> Iterator[TextLine]:
    """Yield the lines of `blocks` for a viewport of `width` cells."""
    for block in blocks:
        match block:
            case Heading():
                yield from wrap_line([Span(block.text, "accent")], width)
            case Paragraph():
                yield from wrap_line(block.line, width)
            case BulletList():
                for item in block.items:
                    yield from wrap_line([Span("- "), *item], width, indent=2)
            case MathBlock():
                yield from _layout_math(block, width)
            case TableBlock():
                yield from _layout_table(block, width)
            case PlotBlock():
                yield from layout_blocks([make_paragraph(block.caption), block.fallback], width)
            case ImageBlock():
                yield from wrap_line([Span(f"{block.caption} ({block.stem}.png)")], width)
            case _:
                yield from map(escape_line, block.lines)


def _layout_math(block: MathBlock, width: int) -> Iterator[TextLine]:
    label = [Span(f"{block.label}: ", "faint")] if block.label else []
    role = "strong" if block.latex else ""
    # A comma and two spaces separate a formula from its auxiliary definitions.
    for equation in block.text.split(",  "):
        yield from wrap_line([*label, Span(equation, role)], width, indent=2)


def _layout_table(table: TableBlock, width: int) -> Iterator[TextLine]:
    layout = fit_columns(table.columns, width)
    if table.title:
        yield from wrap_line([Span(table.title, "strong")], width)
    if table.has_header:
        yield layout_header(table.columns, layout)
    for index in range(table.row_count):
        yield layout_row(table.get_row(index), table.columns, layout)


def _draw_bar(bar: BarCell, width: int) -> list[Span]:
    half_cell_count = round(min(max(bar.fraction, 0), 1) * width * 2)
    full_count, half_count = divmod(half_cell_count, 2)
    return [Span("━" * full_count + "╸" * half_count, bar.role)]
