"""The output of every parser: columns of cells that have no role yet, and usually no type."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, filterfalse
from string.templatelib import Template
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nrsref.decimals import format_shortest
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option, join_messages
from nrsref.readers.cells import TEXT_DTYPE, is_missing, is_missing_number, parse_number
from nrsref.readers.plain_columns import PlainColumns
from nrsref.table import FeatureKind
from nrsref.text import format_count, join_truncated, quote_truncated

_SHELL_SAFE_NAME = re.compile(r"[^\W\d][\w.-]*")
_MAX_FIXED_WIDTH = 16
_MAX_LISTED_TARGETS = 3


class FactorizedCells(NamedTuple):
    """A column's distinct cells as stripped text, and each row's index in that list."""

    texts: list[str]
    codes: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column of the input.

    Attributes
    ----------
    name : str
        The name, or "" if the input has none.
    cells : ndarray of shape (row_count,)
        Strings, usually of dtype `TEXT_DTYPE`, integers or floats.
    number : int
        The column's number in the input, from 1. It is 0 if options cannot select it by number.
    declared_kind : {"numeric", "nominal"} or None
        The type that the input or an option declares. None leaves it to inference.
    is_literal : bool
        Whether the input declares the categories. Then only an empty cell is missing, and no two
        spellings are merged.
    value_by_text : mapping of str to float, or None
        The number that each cell denotes, if the cells are dates, durations or ordered categories.
    """

    name: str
    cells: NDArray[Any]
    number: int = 0
    declared_kind: FeatureKind | None = None
    is_literal: bool = False
    value_by_text: Mapping[str, float] | None = None

    @classmethod
    def from_codes(cls, name: str, number: int, texts: Iterable[str], codes: NDArray[Any]) -> Self:
        """Return the column whose cells are `texts`, in order of first appearance, at `codes`."""
        distinct = cls(name, np.array(list(texts), dtype=TEXT_DTYPE))
        indices = codes.astype(np.intp)
        # Short strings of fixed width are several times faster to gather.
        width = int(np.strings.str_len(distinct.cells).max())
        cells = (
            distinct.cells.astype(f"U{width or 1}") if width <= _MAX_FIXED_WIDTH else distinct.cells
        )
        column = cls(name, cells[indices], number)
        # Fill the cached properties, which would otherwise visit every cell in Python.
        stripped_texts, stripped_codes = distinct.factorized
        column.__dict__["factorized"] = FactorizedCells(stripped_texts, stripped_codes[indices])
        column.__dict__["values"] = distinct.values[indices]
        return column

    @property
    def default_name(self) -> str:
        """The name that the column gets if the input has none."""
        return f"col{self.number}"

    @property
    def description(self) -> str:
        """The column in a message, such as "column 2 ('age')"."""
        if self.name in ("", self.default_name):
            return f"column {self.number}"
        name = quote_truncated(self.name)
        return f"column {self.number} ({name})" if self.number else f"column {name}"

    @property
    def selector(self) -> str | int:
        """The option value that selects this column, and needs no shell quoting if possible."""
        has_safe_name = self.name != self.default_name and _SHELL_SAFE_NAME.fullmatch(self.name)
        return self.name if has_safe_name or not self.number else self.number

    @property
    def has_text_dtype(self) -> bool:
        """Whether the cells are stored as strings, even if all of them are numbers."""
        return self.cells.dtype.kind in "TU"

    @cached_property
    def factorized(self) -> FactorizedCells:
        """The distinct cells. Strings are in order of first appearance, and numbers ascending."""
        if self.has_text_dtype:
            code_by_text: dict[str, int] = {}
            cells = self.cells.tolist()
            codes = [
                code_by_text.setdefault(cell, len(code_by_text))
                for cell in (cells if self.is_literal else map(str.strip, cells))
            ]
            return FactorizedCells(list(code_by_text), np.array(codes, dtype=np.intp))
        if self.cells.dtype.kind in "iu":  # float64 would merge integers above 2**53.
            integers, inverse = np.unique(self.cells, return_inverse=True)
            return FactorizedCells(list(map(str, integers.tolist())), inverse)
        numbers, inverse = np.unique(self.values, return_inverse=True)
        texts = ["" if math.isnan(value) else format_shortest(value) for value in numbers.tolist()]
        return FactorizedCells(texts, inverse)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """Each cell as a number, or NaN if it is missing or text."""
        if not self.has_text_dtype:
            return convert_to_float64(self.cells)
        if (value_by_text := self.value_by_text) is not None:
            return self.map_cells(lambda cell: value_by_text.get(cell, math.nan), np.float64)
        cells = self.cells.tolist()
        if "_" not in "".join(cells):
            with suppress(ValueError):  # Fast path: every cell is a number.
                return np.fromiter(map(float, cells), np.float64, len(cells))
        return self.map_cells(parse_number, np.float64)

    @cached_property
    def missing_mask(self) -> NDArray[np.bool_]:
        """The mask of missing cells."""
        non_numeric: NDArray[np.bool_] = np.isnan(self.values)
        if not self.has_text_dtype or not non_numeric.any():
            return non_numeric
        if self.is_literal:
            return self.map_cells(lambda cell: not cell)
        missing = self.map_cells(is_missing)
        if self.declared_kind == "nominal" or non_numeric.all():
            return missing
        missing_if_numeric = self.map_cells(is_missing_number)
        is_mostly_numeric = (non_numeric & ~missing_if_numeric).sum() < (~non_numeric).sum()
        return missing_if_numeric if is_mostly_numeric else missing

    @cached_property
    def text_mask(self) -> NDArray[np.bool_]:
        """The mask of cells that are neither numbers nor missing."""
        non_numeric: NDArray[np.bool_] = np.isnan(self.values)
        return non_numeric & ~self.missing_mask if non_numeric.any() else non_numeric

    @cached_property
    def has_text(self) -> bool:
        """Whether some cell is neither a number nor missing."""
        return self.has_text_dtype and bool(self.text_mask.any())

    @property
    def has_fractions(self) -> bool:
        """Whether some cell is a number that is not an integer."""
        return bool((self.values > np.floor(self.values)).any())

    @cached_property
    def distinct_count(self) -> int:
        """The number of distinct cells that are not missing."""
        if self.cells.dtype.kind == "f":
            return len(np.unique(self.values[~self.missing_mask]))
        if not self.missing_mask.any():
            return len(self.factorized.texts)
        return len(np.unique(self.factorized.codes[~self.missing_mask]))

    def get_text(self, row_index: int) -> str:
        """Return the cell at `row_index` as stripped text."""
        texts, codes = self.factorized
        return texts[int(codes[row_index])]

    def map_cells(self, function: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray[Any]:
        """Return an array of `dtype` with `function` of each cell's text.

        `function` is called once for each distinct cell.
        """
        texts, codes = self.factorized
        results: NDArray[Any] = np.array([function(text) for text in texts], dtype=dtype)[codes]
        return results

    def rewrite_cells(self, function: Callable[[str], str]) -> Self:
        """Return a copy in which each cell is replaced by `function` of its text."""
        return replace(self, cells=self.map_cells(function, TEXT_DTYPE))


@dataclass
class RawTable:
    """Columns of equal length, with whatever the input declares about their roles.

    Attributes
    ----------
    source : str
        The name of the input in messages.
    columns : list of RawColumn
        The `*_index` attributes, and the keys of `excluded`, index this list.
    plain_columns : PlainColumns or None
        Further columns, which are numeric features. The last column is never among them.
    row_numbers : ndarray of shape (row_count,)
        Each row's number in the input.
    location_format : str
        The format string that turns a row number into a location, such as "line {}".
    format_description : str
        The format, as `nrsref info` reports it.
    separator : str or None
        The separator of delimited text, which is evidence for the decimal mark.
    stored_numbers : set of str
        The cells such as 1.234 that the input stores as numbers, so they have no thousands mark.
    has_header : bool
        Whether the input names its columns.
    undeclared_class_error : InputError or None
        The error to raise if no option declares the class, because none may be inferred.
    target_index, id_index, groups_index : int or None
        The columns of classes, of sample names and of subjects. A parser sets those that the input
        declares, and `assign_column_roles` the others.
    excluded : dict of int to str
        The columns that are neither a feature nor the class, each with the reason.
    unlabeled_row_count : int
        The number of rows that were dropped because their class is missing.
    notes : list of str
        The decisions to report to the user.
    """

    source: str
    columns: list[RawColumn]
    row_numbers: NDArray[np.intp]
    location_format: str = "row {}"
    format_description: str = ""
    separator: str | None = None
    stored_numbers: set[str] = field(default_factory=set)
    has_header: bool = True
    undeclared_class_error: InputError | None = None
    plain_columns: PlainColumns | None = None
    target_index: int | None = None
    id_index: int | None = None
    groups_index: int | None = None
    excluded: dict[int, str] = field(default_factory=dict)
    unlabeled_row_count: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.row_numbers)

    @property
    def feature_indices(self) -> list[int]:
        """The indices of the columns that are neither excluded nor the class."""
        return sorted(set(range(len(self.columns))) - {self.target_index, *self.excluded})

    @property
    def plain_column_count(self) -> int:
        """The number of features that are in `plain_columns`, and not in `columns`."""
        return int(self.plain_columns.mask.sum()) if self.plain_columns else 0

    @property
    def next_number(self) -> int:
        """The number of a column that is appended."""
        return max((column.number for column in self.columns), default=0) + 1

    def add_note(self, note: str | Template) -> None:
        """Append `note`. Use a template string if it refers to an option."""
        self.notes.append(Message(note))

    def describe_cell(self, row_index: int, column: RawColumn) -> str:
        """Return the location and the quoted text of the cell at `row_index` in `column`."""
        location = self.location_format.format(self.row_numbers[row_index])
        return f"{location}, {column.description}: {quote_truncated(column.get_text(row_index))}"

    def make_cell_error(
        self,
        row_index: int,
        column: RawColumn,
        problem: str | Template,
        *,
        kind: ErrorKind = ErrorKind.INVALID_DATA,
        parameter: str | None = None,
    ) -> InputError:
        """Return the error for one cell. `problem` is the predicate of the sentence."""
        return InputError(
            t"{self.source}, {self.describe_cell(row_index, column)} {Message(problem)}",
            kind=kind,
            parameter=parameter,
        )

    def restore_text(self, index: int) -> None:
        """Give the column at `index` the spelling that it has in the input, such as 007 for 7."""
        column = self.columns[index]
        plain = self.plain_columns
        if plain and not column.has_text_dtype and 0 < column.number <= len(plain.names):
            self.columns[index] = replace(column, cells=plain.read_text(column.number))

    def declare_nominal(self, index: int) -> None:
        """Declare the column at `index` nominal."""
        self.columns[index] = replace(
            self.columns[index], declared_kind="nominal", value_by_text=None
        )

    def declare_outputs(self, indices: list[int]) -> None:
        """Declare the output columns. One is the class; of several, none is a feature."""
        if len(indices) == 1:
            self.target_index = indices[0]
        elif indices:
            self.excluded |= dict.fromkeys(indices, "another declared output")
            self.undeclared_class_error = make_ambiguous_target_error(
                f"{self.source} declares several outputs",
                {
                    self.columns[index].selector: self.columns[index].description
                    for index in indices
                },
            )

    def set_names(self, names: list[str]) -> None:
        """Name the columns, with one of `names` for each."""
        self.columns = [
            replace(column, name=name) for column, name in zip(self.columns, names, strict=True)
        ]
        self.has_header = True

    def make_names_unique(self) -> None:
        """Give each unnamed column its default name, and each repeated name a numeric suffix."""
        names = self.number_repeated_names(
            [column.name or column.default_name for column in self.columns]
        )
        self.columns = [
            column if column.name == name else replace(column, name=name)
            for column, name in zip(self.columns, names, strict=True)
        ]

    def number_repeated_names(self, names: list[str]) -> list[str]:
        """Return `names` with an unused numeric suffix on each repetition, and add a note."""
        reserved_names = set(names)
        if len(reserved_names) == len(names):
            return names
        suffixes_by_name: dict[str, Iterator[int]] = {}
        unique_names = []
        for name in names:
            unique_name = name
            if name in suffixes_by_name:
                candidates = (f"{name}_{suffix}" for suffix in suffixes_by_name[name])
                unique_name = next(filterfalse(reserved_names.__contains__, candidates))
            suffixes_by_name.setdefault(name, count(2))
            unique_names.append(unique_name)
        new_names = map(quote_truncated, filterfalse(reserved_names.__contains__, unique_names))
        self.add_note(f"repeated column names are numbered: {join_truncated(new_names)}")
        return unique_names

    def drop_unlabeled_rows(self, target_index: int) -> None:
        """Drop the rows whose cell in the column at `target_index` is missing.

        An entirely empty column drops no row, so that it can be reported as an empty class.
        """
        unlabeled = self.columns[target_index].missing_mask
        unlabeled_count = int(unlabeled.sum())
        if 0 < unlabeled_count < self.row_count:
            numbers = join_truncated(map(str, self.row_numbers[unlabeled]))
            self.add_note(
                f"left out {format_count(unlabeled_count, 'row')} with no class: "
                f"{self.location_format.format(numbers)}"
            )
            self.unlabeled_row_count = unlabeled_count
            labeled = ~unlabeled
            self.columns = [replace(column, cells=column.cells[labeled]) for column in self.columns]
            self.row_numbers = self.row_numbers[labeled]
            if self.plain_columns:
                self.plain_columns = self.plain_columns.filter_rows(labeled)


def make_ambiguous_target_error(
    context: str, candidates: Mapping[str | int, str], suffix: str | Template = ""
) -> InputError:
    """Return the error that asks which of `candidates` is the class.

    `candidates` maps each value of `target` to a description. `context` starts the message, and
    names the input. `suffix` ends it.
    """
    options: list[str] = [format_option("target", selector) for selector in candidates]
    return InputError(
        t"{context}: these could each be the class: {join_truncated(candidates.values())}; "
        t"give {join_messages(' or ', options[:_MAX_LISTED_TARGETS])}{Message(suffix)}",
        kind=ErrorKind.AMBIGUOUS_DATA,
        parameter="target",
        choices=list(map(str, candidates)),
    )


def convert_to_float64(numbers: NDArray[Any]) -> NDArray[np.float64]:
    """Return a float64 copy of `numbers`. A narrower float denotes its own shortest decimal."""
    if numbers.dtype.kind == "f" and numbers.dtype.itemsize < 8:
        distinct, inverse = np.unique(numbers, return_inverse=True)
        numbers = distinct.astype(TEXT_DTYPE).astype(np.float64)[inverse].reshape(numbers.shape)
    return np.array(numbers, dtype=np.float64, order="C")
