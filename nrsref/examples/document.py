"""An inspection as a worked example in the papers' notation, for any renderer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from nrsref.examples.inspection import InspectedSubset, TableInspection
from nrsref.examples.notation import format_decimal
from nrsref.examples.tables import MISSING_CELL
from nrsref.rendering import (
    Block,
    Heading,
    MathBlock,
    Paragraph,
    Span,
    TableCell,
    make_paragraph,
    make_table,
)
from nrsref.scores import Score
from nrsref.text import format_count, join_truncated
from nrsref.walkthrough.notation import MAX_SMALL_TABLE_SAMPLES, format_result

_MAX_LISTED_FEATURES = 24
_MAX_LISTED_MEMBERS = 12
_DECIMAL_PLACES = 4


def make_inspection_blocks(inspection: TableInspection) -> list[Block]:
    """Return the worked example of `inspection`, for a function of `nrsref.rendering`.

    Parameters
    ----------
    inspection : TableInspection
        The result of `inspect_subsets`.

    Returns
    -------
    list of Block
    """
    return list(_InspectionWriter(inspection).iter_blocks())


def _make_symbol(letter: str, index: int | None) -> Span:
    """Return `letter` with the subscript `index` + 1, or without one for None."""
    if index is None:
        return Span(letter, latex=letter)
    return Span(f"{letter}{index + 1}", latex=f"{letter}_{{{index + 1}}}")


def _format_cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return MISSING_CELL if value is None else value
    return format_decimal(value, _DECIMAL_PLACES, trim=True)


class _InspectionWriter:
    def __init__(self, inspection: TableInspection) -> None:
        self._inspection = inspection
        self._table = inspection.table
        self._is_small = self._table.n_samples <= MAX_SMALL_TABLE_SAMPLES
        self._is_shortened = inspection.listed_count < self._table.n_samples
        self._sample_symbols = [_make_symbol("x", x) for x in range(inspection.listed_count)]
        subset_count = len(inspection.subsets)
        self._subset_symbols = [
            _make_symbol("B", index if subset_count > 1 else None) for index in range(subset_count)
        ]

    def iter_blocks(self) -> Iterator[Block]:
        """Yield the table, a section for each subset, and the measures."""
        yield from self._describe_table()
        for symbol, subset in zip(self._subset_symbols, self._inspection.subsets, strict=True):
            yield from self._describe_subset(symbol, subset)
        yield Heading("Measures", 2)
        yield self._make_measure_table()

    def _describe_table(self) -> Iterator[Block]:
        inspection = self._inspection
        table = self._table
        options = ", ".join(f"{name} {value}" for name, value in inspection.options.items())
        yield Heading("The decision table", 2)
        yield make_paragraph(
            f"It has {format_count(table.n_samples, 'sample')} and "
            f"{format_count(table.n_features, 'feature')}. The granule of x holds "
            f"{inspection.granulation.description}. Parameters: {options}."
        )
        if self._is_shortened:
            yield make_paragraph(
                f"The first {format_count(inspection.listed_count, 'sample')} are listed, and long "
                "sets are shortened. Every value is computed on all samples."
            )

        features = list(inspection.scaled_values)
        title = "The table" if inspection.options["scale"] == "none" else "The scaled table"
        if len(features) > _MAX_LISTED_FEATURES:
            title += f", for the first {_MAX_LISTED_FEATURES} of the subsets' features"
        columns: list[tuple[str | Span, list[str]]] = [
            (
                table.names[f],
                [_format_cell(v) for v in inspection.scaled_values[f]],
            )
            for f in features[:_MAX_LISTED_FEATURES]
        ]
        listed_labels = table.labels[: inspection.listed_count]
        columns.append((table.target, [table.class_names[label] for label in listed_labels]))
        if table.sample_names:
            columns.insert(0, ("name", list(table.sample_names[: inspection.listed_count])))
        yield self._make_sample_table(title, columns)
        for index, (name, members) in enumerate(inspection.classes.items()):
            equation = self._make_equation(_make_symbol("D", index), members)
            yield Paragraph([Span(f"Class {name}: "), *equation.line])

    def _describe_subset(self, B: Span, subset: InspectedSubset) -> Iterator[Block]:
        names = join_truncated((self._table.names[f] for f in subset.features), _MAX_LISTED_MEMBERS)
        yield Heading(f"The subset {B.text} = {{{names}}}", 2)
        for title, matrix in (
            ("Distances", subset.distances),
            ("Memberships", subset.memberships),
            ("The neighborhood relation", subset.relation),
        ):
            if matrix is not None:
                yield self._make_matrix_table(f"{title} under {{{names}}}", matrix)

        yield Heading("Granules", 3)
        for x, granule in zip(self._sample_symbols, subset.granules, strict=True):
            symbol = Span(f"N({x.text})", latex=f"N_{{{B.latex}}}({x.latex})")
            yield self._make_equation(symbol, granule)

        yield Heading("Approximations and regions", 3)
        for index, (lower, upper) in enumerate(subset.approximations):
            D = _make_symbol("D", index)
            for word, macro, samples in (
                ("lower", "underline", lower),
                ("upper", "overline", upper),
            ):
                latex = rf"\{macro}{{N}}_{{{B.latex}}}({D.latex})"
                yield self._make_equation(Span(f"{word}({D.text})", latex=latex), samples)
        for word, samples in (("POS", subset.positive_region), ("BND", subset.boundary_region)):
            symbol = Span(f"{word}(D)", latex=rf"\mathrm{{{word}}}_{{{B.latex}}}(D)")
            yield self._make_equation(symbol, samples)

        if subset.derivation and (method := self._inspection.method):
            yield Heading(f"The score of {method.name}", 3)
            if method.measure.formula.latex:
                yield MathBlock(method.measure.formula.text, latex=method.measure.formula.latex)
            yield from subset.derivation

    def _make_equation(self, symbol: Span, samples: Sequence[int]) -> Paragraph:
        """Return `symbol` = the set of `samples`, which is shortened if the table is."""
        is_cut = self._is_shortened and len(samples) > _MAX_LISTED_MEMBERS
        members = [_make_symbol("x", x) for x in samples[: _MAX_LISTED_MEMBERS if is_cut else None]]
        if is_cut:
            members.append(Span("…", latex=r"\ldots"))
        text = "{" + ", ".join(member.text for member in members) + "}"
        latex = r"\{" + r",\allowbreak ".join(member.latex for member in members) + r"\}"
        spans = [
            Span(
                f"{symbol.text} = {text}",
                latex=f"{symbol.latex} = {latex if members else r'\emptyset'}",
            )
        ]
        if is_cut:
            spans.append(Span(f" ({format_count(len(samples), 'sample')})"))
        return Paragraph(spans)

    def _make_matrix_table(self, title: str, matrix: Sequence[Sequence[Any]]) -> Block:
        columns: list[tuple[str | Span, list[str]]] = [
            (symbol, [_format_cell(row[y]) for row in matrix])
            for y, symbol in enumerate(self._sample_symbols)
        ]
        return self._make_sample_table(title, columns)

    def _make_sample_table(
        self, title: str, columns: Sequence[tuple[str | Span, list[str]]]
    ) -> Block:
        """Return a table with a row for each listed sample. A column is a header and its cells."""
        rows: list[list[TableCell]] = [
            [[symbol], *(cells[x] for _, cells in columns)]
            for x, symbol in enumerate(self._sample_symbols)
        ]
        headers = [_make_symbol("U", None), *(header for header, _ in columns)]
        return make_table(headers, rows, title=title)

    def _make_measure_table(self) -> Block:
        rows = [
            [measures[0].title, *(self._format_score(measure.value) for measure in measures)]
            for measures in zip(*(s.measures for s in self._inspection.subsets), strict=True)
        ]
        title = "Every measure that applies to these granules"
        return make_table(["measure", *self._subset_symbols], rows, title=title)

    def _format_score(self, score: Score) -> str:
        return format_result(score, self._is_small and isinstance(score, Fraction))
