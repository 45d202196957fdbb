"""Blocks as GitHub-flavored Markdown, with its tables and mathematics."""

import re
from collections.abc import Iterable, Iterator

from nrsref.rendering.blocks import (
    Block,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    TableBlock,
    to_plain_text,
    to_spans,
)
from nrsref.rendering.inline import InlineSyntax
from nrsref.rendering.latex import convert_math
from nrsref.text import escape_control_characters, escape_markdown


def _format_code(text: str) -> str:
    """Return a code span, delimited by more backticks than any run inside `text`."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{fence}{padding}{escape_control_characters(text)}{padding}{fence}"


_SYNTAX = InlineSyntax(
    escape=escape_markdown,
    bold=lambda text: f"**{text}**",
    code=_format_code,
    link=lambda text, target: f"[{text}]({target})",
)
# In a table, a pipe ends the cell even inside a code span.
_CELL_SYNTAX = _SYNTAX._replace(code=lambda text: _format_code(text).replace("|", r"\|"))


def render_markdown(blocks: Iterable[Block]) -> str:
    """Return `blocks` as Markdown, separated by blank lines."""
    return "\n".join("".join(f"{line}\n" for line in _render_block(block)) for block in blocks)


def _render_block(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"{'#' * block.level} {escape_markdown(block.text)}"
        case Paragraph():
            yield _SYNTAX.render_paragraph(block)
        case BulletList():
            yield from (f"- {_SYNTAX.render_line(item)}" for item in block.items)
        case MathBlock() if block.latex:
            yield from ("$$", block.latex, "$$")
        case MathBlock():
            label = f"{escape_markdown(block.label)}: " if block.label else ""
            yield f"{label}${convert_math(block).strip()}$"
        case TableBlock():
            yield from _render_table(block)
        case PlotBlock():
            yield from (escape_markdown(block.caption), "", *_render_block(block.fallback))
        case ImageBlock():
            caption = escape_markdown(block.caption)
            yield from (f"![{caption}]({block.stem}.png)", "", caption)
        case _:
            for line in block.lines:
                yield f"    {escape_control_characters(to_plain_text(line)).rstrip()}"


def _render_table(table: TableBlock) -> Iterator[str]:
    columns, rows = table.collect_cells()
    if table.title:
        yield from (f"### {escape_markdown(table.title)}", "")
    # Markdown has no table without a header row.
    header = [escape_markdown(column.title) if table.has_header else "" for column in columns]
    delimiters = ["---:" if column.is_right_aligned else "---" for column in columns]
    body = [[_CELL_SYNTAX.render_line(to_spans(cell)) for cell in row] for row in rows]
    for cells in (header, delimiters, *body):
        yield f"| {' | '.join(cells)} |"
