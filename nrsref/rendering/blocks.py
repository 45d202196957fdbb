"""The document model. All text in it is unescaped: each renderer escapes it for its format."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from nrsref.text import escape_control_characters

_MIN_NAME_WIDTH = 8


class Span(NamedTuple):
    """A run of text with a style role, and optionally the target of a Markdown link.

    The UI maps these roles to colors: strong, faint, good, bad, accent, title, and `class` with a
    number. Of two roles separated by a space, the second overrides the first. Markdown and LaTeX
    mark up the roles bold and code, and a strong span that starts a paragraph (a defined term).
    If `latex` is set, LaTeX has it in math mode in place of `text`, so it must hold no users' text.
    """

    text: str
    role: str = ""
    link: str = ""
    latex: str = ""


class BarCell(NamedTuple):
    """A bar that fills `fraction` of its cell. Only the UI draws it, as it repeats a number."""

    fraction: float
    role: str = "accent"


class ValueCell(NamedTuple):
    """A formatted result, with its full-precision numbers for CSV. The best one is set in bold."""

    text: str
    value: float | None = None
    std: float | None = None
    is_best: bool = False


TextLine = Sequence[Span]
TableCell = str | BarCell | ValueCell | list[Span]


class TableColumn(NamedTuple):
    """A column's header and alignment, and its width limits in the UI.

    If a panel is too narrow, columns are dropped from the highest `drop_priority` down; those with
    0 always stay. `short_title` replaces a `title` that does not fit. `latex` is as in a `Span`.
    """

    title: str
    min_width: int
    max_width: int = 0
    is_right_aligned: bool = False
    drop_priority: int = 0
    short_title: str = ""
    latex: str = ""

    @property
    def is_bar(self) -> bool:
        return bool(self.drop_priority) and not self.title


class TableBlock(NamedTuple):
    """A table. Rows are built on demand, so the UI pays only for the visible ones.

    A table with a `title` is a self-contained result whose first column labels the rows. In text
    it continues below if it is wider than the page, and in LaTeX it is a captioned float.
    """

    columns: Sequence[TableColumn]
    row_count: int
    get_row: Callable[[int], Sequence[TableCell]]
    title: str = ""
    has_header: bool = True

    def collect_cells(self) -> tuple[list[TableColumn], list[list[TableCell]]]:
        """Return the columns and all rows. An untitled table loses its columns without text."""
        rows = [self.get_row(index) for index in range(self.row_count)]
        indices = list(range(len(self.columns)))
        if rows and not self.title:
            indices = [i for i in indices if any(to_plain_text(row[i]).strip() for row in rows)]
        return [self.columns[i] for i in indices], [[row[i] for i in indices] for row in rows]


class Heading(NamedTuple):
    """A section title, at a `level` from 1 to 3."""

    text: str
    level: int


class Paragraph(NamedTuple):
    """Text that is wrapped to the available width."""

    line: TextLine

    @property
    def defines_term(self) -> bool:
        """Whether the paragraph starts with a strong span that the rest explains."""
        return len(self.line) > 1 and self.line[0].role == "strong"


class BulletList(NamedTuple):
    """An unordered list."""

    items: Sequence[TextLine]


class MathBlock(NamedTuple):
    """A formula or calculation.

    Without `latex`, the LaTeX is derived from `text`, which must then hold only numbers and
    symbols. Users' text, such as a feature's name, belongs in `label`.
    """

    text: str
    label: str = ""
    latex: str = ""


class VerbatimBlock(NamedTuple):
    """A character plot or a command, whose lines are never wrapped."""

    lines: Sequence[TextLine]


class PlotSeries(NamedTuple):
    """Points with finite coordinates. A series with a `label` is in the legend."""

    label: str
    points: Sequence[tuple[float, float]]
    has_line: bool = False
    has_markers: bool = True


class PlotBlock(NamedTuple):
    """A black-and-white plot that LaTeX draws itself. The other formats show `fallback`."""

    caption: str
    x_label: str
    y_label: str
    series: Sequence[PlotSeries]
    fallback: VerbatimBlock = VerbatimBlock(())
    has_equal_scales: bool = False


class ImageBlock(NamedTuple):
    """A figure that is stored as `stem`.pdf for LaTeX, and as `stem`.png for the other formats.

    `stem` is relative to the document and is not escaped, so it must not hold users' text.
    """

    caption: str
    stem: str


Block = (
    Heading
    | Paragraph
    | BulletList
    | MathBlock
    | TableBlock
    | VerbatimBlock
    | PlotBlock
    | ImageBlock
)


def make_paragraph(text: str, role: str = "") -> Paragraph:
    """Return a paragraph of `text` in one `role`."""
    return Paragraph([Span(text, role)])


def make_table(
    headers: Sequence[str | Span],
    rows: Sequence[Sequence[TableCell]],
    *,
    left_aligned: Collection[int] = (0,),
    title: str = "",
    has_header: bool = True,
) -> TableBlock:
    """Return a table whose columns are as wide as their cells.

    The columns with indices in `left_aligned` hold names, which the UI may truncate. The others
    hold numbers, and are right-aligned.
    """
    columns = []
    for index, header in enumerate(headers):
        text, _, _, latex = Span(header) if isinstance(header, str) else header
        max_width = max(measure_width(cell) for cell in (text, *(row[index] for row in rows)))
        holds_names = index in left_aligned
        min_width = min(max_width, _MIN_NAME_WIDTH) if holds_names else max_width
        columns.append(TableColumn(text, min_width, max_width, not holds_names, latex=latex))
    return TableBlock(columns, len(rows), rows.__getitem__, title, has_header)


def to_spans(cell: TableCell) -> TextLine:
    """Return the text of `cell` with its roles. A bar has none."""
    if isinstance(cell, str):
        return [Span(cell)]
    if isinstance(cell, ValueCell):
        return [Span(cell.text, "bold" if cell.is_best else "")]
    return [] if isinstance(cell, BarCell) else cell


def to_plain_text(content: TableCell | TextLine) -> str:
    """Return the text of a cell or line, without roles."""
    if isinstance(content, str):
        return content
    if isinstance(content, BarCell | ValueCell):
        content = to_spans(content)
    return "".join(span.text for span in content)


def measure_width(content: TableCell | TextLine) -> int:
    """Return the number of terminal cells that `content` occupies once it is escaped."""
    return cell_len(escape_control_characters(to_plain_text(content)))
