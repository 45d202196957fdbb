"""Plots as pgfplots code, so that a document with figures is still one file."""

from collections.abc import Iterator
from itertools import batched, cycle

from nrsref.rendering.blocks import PlotBlock
from nrsref.rendering.latex_text import escape_text

PLOT_PREAMBLE = "\\usepackage{pgfplots}\n\\pgfplotsset{compat=1.16}\n"
_MARKERS = ("*", "o", "triangle*", "square", "x", "diamond*", "triangle", "+", "square*", "diamond")
_LINE_STYLES = ("solid", "dashed", "dotted", "dashdotted")
_POINTS_PER_LINE = 5


def render_plot(plot: PlotBlock) -> Iterator[str]:
    """Yield the lines of a TikZ picture whose series differ in marker and line style."""
    options = [
        "width=11cm, height=7.5cm, legend pos=outer north east, legend cell align=left",
        f"xlabel={{{escape_text(plot.x_label)}}}, ylabel={{{escape_text(plot.y_label)}}}",
        *(["axis equal"] if plot.has_equal_scales else []),
    ]
    yield rf"\begin{{tikzpicture}}\begin{{axis}}[{', '.join(options)}]"
    line_styles = cycle(_LINE_STYLES)
    for series, marker in zip(plot.series, cycle(_MARKERS)):
        if not series.points:
            continue  # pgfplots would give its legend entry to the next series.
        style = [
            next(line_styles) if series.has_line else "only marks",
            f"mark={marker if series.has_markers else 'none'}, mark options=solid, mark size=1.6pt",
            *([] if series.label else ["forget plot"]),
        ]
        yield rf"\addplot[black, {', '.join(style)}] coordinates {{"
        for points in batched(series.points, _POINTS_PER_LINE, strict=False):
            yield " ".join(f"({x:.6g},{y:.6g})" for x, y in points)
        yield "};"
        if series.label:
            yield rf"\addlegendentry{{{escape_text(series.label)}}}"
    yield r"\end{axis}\end{tikzpicture}%"
