"""Tables as long-form CSV."""

import csv
import io
from collections.abc import Iterable, Iterator

from nrsref.rendering.blocks import Block, TableBlock, ValueCell, to_plain_text
from nrsref.text import escape_csv_formula

_HEADER = ("section", "row", "column", "value", "std")
_EMPTY_CELLS = ("", "-")


def render_csv(blocks: Iterable[Block]) -> str:
    """Return one record for each non-empty cell of the tables in `blocks`, at full precision."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_HEADER)
    for block in blocks:
        if isinstance(block, TableBlock):
            writer.writerows(_iter_records(block))
    return output.getvalue()


def _iter_records(table: TableBlock) -> Iterator[list[str | float | None]]:
    columns, rows = table.collect_cells()
    for label, *cells in rows:
        for column, cell in zip(columns[1:], cells, strict=True):
            if not isinstance(cell, ValueCell):
                cell = ValueCell(to_plain_text(cell))
            if cell.value is None and cell.text in _EMPTY_CELLS:
                continue
            keys = map(escape_csv_formula, (table.title, to_plain_text(label), column.title))
            value = escape_csv_formula(cell.text) if cell.value is None else cell.value
            yield [*keys, value, cell.std]
