"""`PanelListing`, and the columns that several listings share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nrsref.rendering import Block, TableBlock, TableCell, TableColumn, TextLine, measure_width
from nrsref.table import DecisionTable

NAME_COLUMN_INDEX = 1
"""The column of names in a listing that starts with a column of marks."""

_MEASURED_NAME_COUNT = 100


class PanelListing(NamedTuple):
    """A table under a caption.

    `keys` holds the index of each row's feature, sample or class. `initial_row` is the index of
    the row on which to center the first view. `abbreviate_name` takes a key and a width, and
    returns the text for the column at `NAME_COLUMN_INDEX` if that is too narrow for a name.
    """

    caption: Sequence[TextLine]
    table: TableBlock
    keys: Sequence[int]
    initial_row: int = 0
    abbreviate_name: Callable[[int, int], str] | None = None


class PanelReport(NamedTuple):
    """Text above an optional listing: the content of a dialog, or a section of a document."""

    blocks: Sequence[Block]
    listing: PanelListing | None = None


class ListingColumn(NamedTuple):
    """A column, with the function that returns its cell for a row's key."""

    layout: TableColumn
    format_cell: Callable[[int], TableCell]


def make_listing(
    caption: Sequence[TextLine],
    columns: Sequence[ListingColumn],
    keys: Sequence[int],
    initial_row: int = 0,
) -> PanelListing:
    """Return a listing with one row for each of `keys`. A cell is formatted only when displayed."""

    def get_row(index: int) -> list[TableCell]:
        return [column.format_cell(keys[index]) for column in columns]

    table = TableBlock([column.layout for column in columns], len(keys), get_row)
    return PanelListing(caption, table, keys, initial_row)


def make_sample_column(table: DecisionTable) -> TableColumn:
    """Return the column for sample names, sized from the first rows and the last of `table`."""
    samples = [*range(min(table.n_samples, _MEASURED_NAME_COUNT)), table.n_samples - 1]
    name_width = max(measure_width(table.get_sample_name(sample)) for sample in samples)
    # The class symbol and a space precede the name.
    width = name_width + 2
    return TableColumn("sample", min(width, 8), min(width, 24), short_title="x")
