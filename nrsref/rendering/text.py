"""Blocks as plain text."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from nrsref.rendering.blocks import (
    Block,
    Heading,
    Paragraph,
    PlotBlock,
    TableBlock,
    VerbatimBlock,
    to_plain_text,
)
from nrsref.rendering.layout import group_columns, layout_blocks
from nrsref.text import escape_control_characters

_HEADING_UNDERLINES = "=-."


def render_text(blocks: Iterable[Block], width: int = 80, column_gap: int = 2) -> str:
    """Return `blocks` as newline-terminated lines. Paragraphs wrap at `width`; no cell is cut."""
    lines: list[str] = []
    previous_block: Block | None = None
    for block in blocks:
        if previous_block is not None and _needs_blank_line(previous_block, block):
            lines.append("")
        lines += _render_block(block, width, column_gap)
        previous_block = block
    return "".join(f"{line}\n" for line in lines)


def _needs_blank_line(previous_block: Block, block: Block) -> bool:
    return (
        isinstance(previous_block, TableBlock)
        or isinstance(block, Heading | VerbatimBlock | PlotBlock)
        or (isinstance(block, Paragraph) and block.defines_term)
    )


def _render_block(block: Block, width: int, column_gap: int) -> list[str]:
    if isinstance(block, TableBlock):
        return list(_render_table(block, width, column_gap))
    lines = [to_plain_text(line).rstrip() for line in layout_blocks([block], width)]
    if isinstance(block, Heading):
        lines.append(_HEADING_UNDERLINES[block.level - 1] * max(map(cell_len, lines)))
    return lines


def _render_table(table: TableBlock, width: int, column_gap: int) -> Iterator[str]:
    columns, rows = table.collect_cells()
    if table.has_header:
        rows.insert(0, [column.title for column in columns])
    texts = [[escape_control_characters(to_plain_text(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    column_groups = [list(range(len(columns)))]
    if table.title:
        yield escape_control_characters(table.title)
        column_groups = group_columns(widths, width, column_gap)
    for group_index, group in enumerate(column_groups):
        if group_index > 0:
            yield ""
        for row in texts:
            cells = [_align_text(row[i], widths[i], columns[i].is_right_aligned) for i in group]
            yield (" " * column_gap).join(cells).rstrip()


def _align_text(text: str, width: int, is_right_aligned: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_right_aligned else text + padding
