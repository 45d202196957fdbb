"""The tables printed in the papers, from `fixtures/claims/PAPER-tables.toml`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction

from nrsref.claims.fixtures import load_fixture

MEAN = "mean"
"""The fixtures' name for every printed row or column of averages."""


@dataclass(frozen=True)
class PrintedTable:
    """The printed text of each cell, by row name and then by column name.

    `table[row, column]` is a cell's exact value.
    """

    cells: Mapping[str, Mapping[str, str]]

    def __getitem__(self, key: tuple[str, str]) -> Fraction:
        row, column = key
        return Fraction(self.cells[row][column])

    @property
    def rows(self) -> list[str]:
        """The row names, except `MEAN`."""
        return [row for row in self.cells if row != MEAN]

    @property
    def columns(self) -> list[str]:
        """The column names, except `MEAN`."""
        return [column for column in self.cells[self.rows[0]] if column != MEAN]

    def get_row(self, row: str, exclude: Collection[str] = ()) -> dict[str, Fraction]:
        """Return the values of `row` by column, except the columns in `exclude`."""
        return {column: self[row, column] for column in self.columns if column not in exclude}

    def get_column(self, column: str) -> dict[str, Fraction]:
        """Return the values of `column` by row."""
        return {row: self[row, column] for row in self.rows}

    def transpose(self) -> PrintedTable:
        """Return the table with its rows and columns exchanged."""
        return PrintedTable(
            {
                column: {row: cells[column] for row, cells in self.cells.items()}
                for column in self.cells[self.rows[0]]
            }
        )

    def orient_by_dataset(self) -> PrintedTable:
        """Return the table with a row for each data set, so that `MEAN` is a row."""
        return self if MEAN in self.cells else self.transpose()

    def extract_component(self, index: int) -> PrintedTable:
        """Return the number at `index` in each compound cell, such as 3(0.863) or 96.13±0.40."""

        def extract_number(cell: str) -> str:
            numbers: list[str] = re.findall(r"[\d.]+", cell)
            return numbers[index] if len(numbers) > 1 else numbers[0]

        return PrintedTable(
            {
                row: {column: extract_number(cell) for column, cell in cells.items()}
                for row, cells in self.cells.items()
            }
        )


def load_printed_table(paper: str, table_number: int) -> PrintedTable:
    """Return the table that has `table_number` in `paper`."""
    rows = dict(load_fixture(f"{paper}-tables")[f"table-{table_number}"])
    columns = rows.pop("columns")
    return PrintedTable(
        {row: dict(zip(columns, text.split(), strict=True)) for row, text in rows.items()}
    )
