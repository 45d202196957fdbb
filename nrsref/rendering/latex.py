"""Blocks as LaTeX, for pdfLaTeX, XeLaTeX and LuaLaTeX."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len, chop_cells

from nrsref.rendering.blocks import (
    Block,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    TableBlock,
    VerbatimBlock,
    to_plain_text,
)
from nrsref.rendering.latex_plots import PLOT_PREAMBLE, render_plot
from nrsref.rendering.latex_tables import render_float_table, render_long_table
from nrsref.rendering.latex_text import (
    LATEX_SYNTAX,
    MATH_MODE_SYMBOLS,
    SHRINK_TO_LINE,
    declare_characters,
    escape_text,
    format_code,
)
from nrsref.text import escape_control_characters

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,array,graphicx,iftex,longtable,xcolor}
\ifPDFTeX\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\usepackage[T1]{fontenc}\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\setlength{\tabcolsep}{4pt}
\setlength{\extrarowheight}{1pt}
\setlength{\LTcapwidth}{\textwidth}
"""
# A longer line would be too small to read once it is scaled to the page.
_MAX_VERBATIM_WIDTH = 130


def render_latex(blocks: Iterable[Block], *, is_standalone: bool = True) -> str:
    """Return `blocks` as a complete article, or as a fragment if not `is_standalone`.

    In an article, tables are wrapped and split to fit the page, and a character that no installed
    font has is printed as its code point. In a fragment, a titled table is one float that needs no
    package. Other blocks need the packages of the article.
    """
    blocks = list(blocks)
    body = "\n".join(
        "".join(f"{line}\n" for line in _render_block(block, is_standalone)) for block in blocks
    )
    if not is_standalone:
        return body
    preamble = _PREAMBLE
    if any(isinstance(block, PlotBlock) for block in blocks):
        preamble += PLOT_PREAMBLE
    preamble += declare_characters(body)
    return f"{preamble}\\begin{{document}}\n\\raggedright\n\n{body}\n\\end{{document}}\n"


def convert_math(block: MathBlock) -> str:
    r"""Return `block` as the content of LaTeX's math mode.

    >>> print(convert_math(MathBlock("GI = log2(1/3) − 2e-05")))
    \mathrm{GI} = \log_{2}(\tfrac{1}{3}) - 2 \cdot 10^{-5}
    """
    if block.latex:
        return block.latex
    latex = re.sub(r"(?<=\d)e([-+]\d+)", lambda match: f" · 10^{{{int(match[1])}}}", block.text)
    latex = re.sub(r"(?<![\w.])(\d+)/(\d+)(?![\w.])", r"\\tfrac{\1}{\2}", latex)
    latex = re.sub(r"log(\d+)", r"\\log_{\1}", latex)
    # A run of lowercase words is prose, and any other multi-letter name is set upright.
    latex = re.sub(r"(?<![\\\w])[a-z]{2,}(?: [a-z]{2,})+ ?", r"\\text{\g<0>}", latex)
    latex = re.sub(r"\\text\{.*?\}|(?<![\\\w])([A-Za-z]\w+)", _set_upright, latex)
    return re.sub(" +", " ", latex.translate(MATH_MODE_SYMBOLS))


def _set_upright(match: re.Match[str]) -> str:
    return rf"\mathrm{{{match[1]}}}" if match[1] else match[0]


def _render_block(block: Block, is_standalone: bool) -> Iterator[str]:
    match block:
        case Heading():
            yield rf"\{'sub' * (block.level - 1)}section*{{{escape_text(block.text)}}}"
        case Paragraph():
            yield LATEX_SYNTAX.render_paragraph(block)
        case BulletList() if block.items:
            yield r"\begin{itemize}"
            yield from (rf"\item {LATEX_SYNTAX.render_line(item)}" for item in block.items)
            yield r"\end{itemize}"
        case MathBlock() if block.latex:
            yield rf"\[ {SHRINK_TO_LINE}{{$\displaystyle {block.latex} $}} \]"
        case MathBlock():
            label = f"{escape_text(block.label)}: " if block.label else ""
            yield f"{label}${convert_math(block)}$"
        case TableBlock() if block.title and not is_standalone:
            yield from render_float_table(block)
        case TableBlock():
            yield from render_long_table(block)
        case PlotBlock():
            yield from _render_figure(block.caption, render_plot(block))
        case ImageBlock():
            yield from _render_figure(block.caption, [rf"\includegraphics{{{block.stem}.pdf}}%"])
        case VerbatimBlock() if block.lines:
            yield from _render_verbatim(block)


def _render_figure(caption: str, lines: Iterable[str]) -> Iterator[str]:
    """Yield a figure that stays in the text flow, as LaTeX can defer only a few dozen floats."""
    yield r"\medskip\begin{minipage}{\linewidth}\centering"
    yield from (f"{SHRINK_TO_LINE}{{%", *lines, "}")
    yield r"\expandafter\def\csname @captype\endcsname{figure}"
    yield from (rf"\caption{{{escape_text(caption)}}}", r"\end{minipage}\par\medskip")


def _render_verbatim(block: VerbatimBlock) -> Iterator[str]:
    """Yield the lines of `block` on a character grid, in a font size at which they fit the page."""
    texts = [escape_control_characters(to_plain_text(line)).rstrip() for line in block.lines]
    texts = [part for text in texts for part in chop_cells(text, _MAX_VERBATIM_WIDTH) or [""]]
    font_size = min(10, 850 / max(1, *map(cell_len, texts)))
    yield rf"{{\fontsize{{{font_size:.1f}}}{{{1.1 * font_size:.1f}}}\ttfamily\parskip=0pt"
    for text in texts:
        yield rf"\mbox{{{re.sub(r'[!-~]+|.', _format_grid_cells, text)}}}\par"
    yield "}"


def _format_grid_cells(match: re.Match[str]) -> str:
    text = match[0]
    if text.isascii():
        return "~" if text == " " else format_code(text)
    return rf"\makebox[{cell_len(text)}\fontdimen2\font]{{{escape_text(text)}}}"
