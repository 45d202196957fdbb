"""One model of tables and documents, written as text, Markdown, LaTeX, HTML or CSV.

Build a list of blocks from unescaped text, and pass it to a `render_` function. The UI lays out
the same blocks with `nrsref.rendering.layout`.

>>> table = make_table(["feature", "score"], [["a|b", "0.50"], ["c", "12.25"]])
>>> print(render_text([table]), end="")
feature  score
a|b       0.50
c        12.25
>>> print(render_markdown([table]), end="")
| feature | score |
| --- | ---: |
| a\\|b | 0.50 |
| c | 12.25 |
"""

from nrsref.rendering.blocks import (
    BarCell,
    Block,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    PlotSeries,
    Span,
    TableBlock,
    TableCell,
    TableColumn,
    TextLine,
    ValueCell,
    VerbatimBlock,
    make_paragraph,
    make_table,
    measure_width,
    to_plain_text,
    to_spans,
)
from nrsref.rendering.csv import render_csv
from nrsref.rendering.html import render_html
from nrsref.rendering.latex import render_latex
from nrsref.rendering.markdown import render_markdown
from nrsref.rendering.text import render_text

__all__ = [
    "BarCell",
    "Block",
    "BulletList",
    "Heading",
    "ImageBlock",
    "MathBlock",
    "Paragraph",
    "PlotBlock",
    "PlotSeries",
    "Span",
    "TableBlock",
    "TableCell",
    "TableColumn",
    "TextLine",
    "ValueCell",
    "VerbatimBlock",
    "make_paragraph",
    "make_table",
    "measure_width",
    "render_csv",
    "render_html",
    "render_latex",
    "render_markdown",
    "render_text",
    "to_plain_text",
    "to_spans",
]
