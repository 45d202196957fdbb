"""Blocks as an HTML fragment, for display in a notebook."""

from collections.abc import Iterable, Iterator, Sequence

from nrsref.rendering.blocks import (
    Block,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    TableBlock,
    TableCell,
    TableColumn,
    to_plain_text,
    to_spans,
)
from nrsref.rendering.inline import InlineSyntax
from nrsref.text import escape_xml

_SYNTAX = InlineSyntax(
    escape=escape_xml,
    bold=lambda text: f"<strong>{text}</strong>",
    code=lambda text: f"<code>{escape_xml(text)}</code>",
    link=lambda text, target: f'<a href="{escape_xml(target)}">{text}</a>',
)
# With these classes, MathJax does not take two dollar signs in users' text for a formula.
_ROOT_ELEMENT = '<div class="tex2jax_ignore mathjax_ignore">'


def render_html(blocks: Iterable[Block]) -> str:
    """Return `blocks` as one `div` element, without scripts or style sheets."""
    lines = [line for block in blocks for line in _render_block(block)]
    return "\n".join([_ROOT_ELEMENT, *lines, "</div>\n"])


def _render_block(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"<h{block.level}>{escape_xml(block.text)}</h{block.level}>"
        case Paragraph():
            yield f"<p>{_SYNTAX.render_paragraph(block)}</p>"
        case BulletList():
            items = (f"<li>{_SYNTAX.render_line(item)}</li>" for item in block.items)
            yield from ("<ul>", *items, "</ul>")
        case MathBlock():
            label = f"{block.label}: " if block.label else ""
            yield f"<p>{escape_xml(label + block.text)}</p>"
        case TableBlock():
            yield from _render_table(block)
        case PlotBlock():
            yield from _render_figure(block.caption, _render_block(block.fallback))
        case ImageBlock():
            image = f'<img src="{block.stem}.png" alt="{escape_xml(block.caption)}"/>'
            yield from _render_figure(block.caption, [image])
        case _:
            text = "\n".join(escape_xml(to_plain_text(line)) for line in block.lines)
            yield f"<pre>{text}</pre>"


def _render_figure(caption: str, lines: Iterable[str]) -> Iterator[str]:
    yield from ("<figure>", *lines, f"<figcaption>{escape_xml(caption)}</figcaption>", "</figure>")


def _render_table(table: TableBlock) -> Iterator[str]:
    columns, rows = table.collect_cells()
    yield "<table>"
    if table.title:
        yield f"<caption>{escape_xml(table.title)}</caption>"
    if table.has_header:
        yield f"<thead>{_render_row('th', columns, [column.title for column in columns])}</thead>"
    yield from ("<tbody>", *(_render_row("td", columns, row) for row in rows), "</tbody></table>")


def _render_row(tag: str, columns: Sequence[TableColumn], cells: Sequence[TableCell]) -> str:
    elements = [
        f'<{tag} style="text-align: {"right" if column.is_right_aligned else "left"}">'
        f"{_SYNTAX.render_line(to_spans(cell))}</{tag}>"
        for column, cell in zip(columns, cells, strict=True)
    ]
    return f"<tr>{''.join(elements)}</tr>"
