"""The decision table, and the operations that derive one table from another."""

import importlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.table.copies import find_copy_groups
from nrsref.table.origin import TableOrigin
from nrsref.text import format_count

FeatureKind = Literal["numeric", "nominal"]
CellValue = float | str | None


def _import_array_loading() -> ModuleType:
    """Return `nrsref.readers.arrays`.

    `from_arrays` is a public constructor, but inference belongs to the readers, which import this
    package. This lookup by name, at call time, is the only reference in the other direction.
    """
    return importlib.import_module("nrsref.readers.arrays")


@dataclass(frozen=True, eq=False, repr=False)
class DecisionTable:
    """An immutable table with samples in rows, features in columns, and a class for each sample.

    Create one with `nrsref.load` or `DecisionTable.from_arrays`, which validate their input.

    Attributes
    ----------
    values : ndarray of float64, shape (n_samples, n_features)
        Unscaled numbers. A nominal cell is its index in `levels`, and a missing cell is NaN.
    names : tuple of str
        The feature names.
    levels : tuple of (tuple of str or None)
        The categories of each nominal feature, and None for each numeric one.
    labels : ndarray of intp, shape (n_samples,)
        Each sample's index in `class_names`.
    class_names : tuple of str
        The classes. Each has at least one sample.
    target : str
        The name of the class column.
    sample_names : tuple of str or None
        The sample names, if the input has them.
    source : str
        The name of the input in messages.
    notes : tuple of str
        The decisions that were made while reading, such as skipped lines.
    origin : TableOrigin or None
        The provenance of a table from `nrsref.load`.
    groups : ndarray of intp, shape (n_samples,), or None
        A code for each sample's subject. Samples with the same code stay in one fold.
    split_copies : bool
        Whether rows that were entered twice are independent samples, which folds may separate.
    excluded_features : mapping of int to str
        By feature index, why a column of `from_arrays` is never a candidate, as for an identifier.
        Such a column only keeps its index and its name: it is numeric, and its values are 0.
    """

    values: NDArray[np.float64]
    names: tuple[str, ...]
    levels: tuple[tuple[str, ...] | None, ...]
    labels: NDArray[np.intp]
    class_names: tuple[str, ...]
    target: str = "class"
    sample_names: tuple[str, ...] | None = None
    source: str = "the table"
    notes: tuple[str, ...] = ()
    origin: TableOrigin | None = None
    groups: NDArray[np.intp] | None = None
    split_copies: bool = False
    excluded_features: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.values.setflags(write=False)
        self.labels.setflags(write=False)

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any,
        *,
        names: Sequence[str] | None = None,
        nominal: Iterable[int | str] = (),
        id: int | str | None = None,
        groups: Any = None,
    ) -> DecisionTable:
        """Create a table whose feature indices are the indices of the columns of `X`.

        Column roles and types are decided as by `nrsref.load`. A column that is no feature, such
        as an identifier, keeps its index, and is listed in `excluded_features` and in `notes`.

        Parameters
        ----------
        X : array, list of rows, sparse matrix or frame, shape (n_samples, n_features)
            The features, which are copied. None, NaN and masked cells are missing. So are strings
            such as "NA", except in a frame, whose types and values are taken as given.
        y : array-like of shape (n_samples,)
            The classes. A row whose class is missing is dropped.
        names : sequence of str, optional
            The feature names. The default is a frame's column names, or x0, x1 and so on.
        nominal : iterable of int or str
            The names, or indices from 0, of features whose numbers are categories. They are
            never taken for identifiers.
        id : int or str, optional
            The name, or index from 0, of the column of sample names. `"none"` keeps identifier
            columns as features.
        groups : int, str or array-like of shape (n_samples,), optional
            Each sample's subject: the name or index from 0 of a column, or a value for each row.

        Returns
        -------
        DecisionTable

        Raises
        ------
        InputError
            If the shapes differ, a cell is invalid, or `y` does not hold two or more classes.

        Examples
        --------
        >>> DecisionTable.from_arrays([[0.1, "red"], [0.4, None]], ["yes", "no"]).kinds
        ('numeric', 'nominal')
        """
        table: DecisionTable = _import_array_loading().load_arrays(
            X, y, names=names, nominal=nominal, id=id, groups=groups
        )
        return table

    def assign_groups(self, groups: Any) -> DecisionTable:
        """Return a copy of the table that has `groups`.

        Parameters
        ----------
        groups : int, str, array-like of shape (n_samples,) or None
            A value for each sample, or the name or index from 0 of a column. That column is then
            no feature, as if it had been the `groups` of `nrsref.load` or `from_arrays`. None
            returns the table itself.

        Returns
        -------
        DecisionTable

        Raises
        ------
        InputError
            If there is no such column, the length is wrong, or a sample has no group.

        Examples
        --------
        >>> table = DecisionTable.from_arrays([[0.1], [0.4], [0.2]], ["yes", "no", "yes"])
        >>> table.assign_groups(["ann", "bob", "ann"]).groups.tolist()
        [0, 1, 0]
        """
        if groups is None:
            return self
        table: DecisionTable = _import_array_loading().assign_groups(self, groups)
        return table

    @property
    def n_samples(self) -> int:
        """The number of samples."""
        return len(self.labels)

    @property
    def n_features(self) -> int:
        """The number of features."""
        return len(self.names)

    @cached_property
    def kinds(self) -> tuple[FeatureKind, ...]:
        """The kind of each feature: "numeric" or "nominal"."""
        return tuple("numeric" if levels is None else "nominal" for levels in self.levels)

    @cached_property
    def copy_groups(self) -> NDArray[np.intp] | None:
        """A group index for each row, shared by rows that were entered twice. None if none was."""
        return None if self.split_copies else find_copy_groups(self.values, self.labels)

    @cached_property
    def is_nominal(self) -> NDArray[np.bool_]:
        """The mask of nominal features, of shape (n_features,)."""
        return np.array([levels is not None for levels in self.levels], dtype=bool)

    def get_column(self, feature: int) -> tuple[CellValue, ...]:
        """Return the cells at index `feature` as floats or strings, with None where missing."""
        values = self.values[:, feature].tolist()
        levels = self.levels[feature]
        if levels is None:
            return tuple(None if math.isnan(value) else value for value in values)
        return tuple(None if math.isnan(value) else levels[int(value)] for value in values)

    def get_feature_index(self, feature: int | str) -> int:
        """Return the index of `feature`, which is a name or an index from 0."""
        if isinstance(feature, str):
            if feature in self.names:
                return self.names.index(feature)
        elif 0 <= feature < self.n_features:
            return int(feature)
        raise InputError(f"{self.source} has no feature {feature!r}", kind=ErrorKind.UNKNOWN_NAME)

    def get_sample_name(self, sample: int) -> str:
        """Return the name at index `sample`. The default is x1, x2 and so on, as in the papers."""
        return self.sample_names[sample] if self.sample_names else f"x{sample + 1}"

    def take(self, samples: Sequence[int] | NDArray[np.intp]) -> Self:
        """Return the table of the rows at the indices `samples`, without any empty class."""
        row_indices = np.asarray(samples, dtype=np.intp)
        remaining_labels, labels = np.unique(self.labels[row_indices], return_inverse=True)
        sample_names = self.sample_names
        if sample_names:
            sample_names = tuple(sample_names[index] for index in row_indices)
        origin = self.origin
        if origin:
            origin = replace(origin, row_indices=origin.row_indices[row_indices])
        return replace(
            self,
            values=self.values[row_indices],
            labels=labels,
            class_names=tuple(self.class_names[label] for label in remaining_labels),
            sample_names=sample_names,
            origin=origin,
            groups=None if self.groups is None else self.groups[row_indices],
        )

    def drop_incomplete_rows(self) -> Self:
        """Return the table without the rows that have a missing cell, as `missing="drop"` does."""
        complete_indices = np.flatnonzero(~np.isnan(self.values).any(axis=1))
        if len(complete_indices) == self.n_samples:
            return self
        table = self.take(complete_indices)
        if len(table.class_names) < 2:
            raise InputError(
                t"{self.source}: only {len(complete_indices)} of {self.n_samples} rows have no "
                t"missing cell, which leaves fewer than two classes; use "
                t"{format_option('missing', 'value')} or {format_option('missing', 'match')}",
                kind=ErrorKind.INVALID_DATA,
                parameter="missing",
            )
        return table

    def __repr__(self) -> str:
        samples = format_count(self.n_samples, "sample")
        features = format_count(self.n_features, "feature")
        classes = format_count(len(self.class_names), "class", "classes")
        return f"<DecisionTable: {samples}, {features}, {classes}>"
