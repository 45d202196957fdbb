"""Build a validated `DecisionTable` from a raw table whose columns have their roles."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.readers.inference.categories import CasePolicy, EncodedCategories, encode_categories
from nrsref.readers.inference.column_types import infer_feature_kind
from nrsref.readers.inference.target_defects import (
    TargetDefect,
    find_target_defect,
    make_single_class_defect,
)
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.table import DecisionTable, TableOrigin

# Among numeric labels, text is reported if it occurs in at most one of this many rows.
_ROWS_PER_RARE_LABEL = 30


def build_table(
    table: RawTable,
    column_indices: Sequence[int],
    *,
    case_policy: CasePolicy,
    merge_equal_numbers: bool,
    origin: TableOrigin | None = None,
) -> DecisionTable:
    """Encode `table`, after `assign_column_roles`, with the features at `column_indices`.

    `case_policy` and `merge_equal_numbers` decide which cells of a nominal feature are the same
    category (see `encode_categories`). `origin` is attached to the result. A feature that is
    also in `table.excluded` keeps its index, as a constant.
    """
    assert table.target_index is not None
    target = table.columns[table.target_index]
    features = [table.columns[index] for index in column_indices]
    if not table.feature_indices and not table.plain_column_count:
        raise InputError(
            f"{table.source} has no feature beside the class, {target.description}",
            kind=ErrorKind.INVALID_DATA,
        )
    class_names, labels = _encode_target(table, target, case_policy)

    values, names, feature_indices = _allocate_features(table, features)
    levels: list[tuple[str, ...] | None] = [None] * len(names)
    excluded_features = {}
    for index, column_index in zip(feature_indices, column_indices, strict=True):
        column = table.columns[column_index]
        names[index] = column.name
        if reason := table.excluded.get(column_index):
            excluded_features[index] = reason
            values[:, index] = 0
        elif infer_feature_kind(table, column) == "nominal":
            levels[index], codes = encode_categories(
                table, column, case_policy, merge_equal_numbers=merge_equal_numbers
            )
            values[:, index] = np.where(codes < 0, np.nan, codes)
        elif column.has_text_dtype or not table.plain_columns:
            values[:, index] = column.values
    _check_finite(table, dict(zip(feature_indices, features, strict=True)), values)

    sample_names = None
    if table.id_index is not None:
        sample_names = tuple(table.columns[table.id_index].map_cells(str, object).tolist())
    groups = None
    if table.groups_index is not None:
        groups = encode_groups(table, table.columns[table.groups_index])
    return DecisionTable(
        values=values,
        names=tuple(names),
        levels=tuple(levels),
        labels=labels,
        class_names=class_names,
        target=target.name,
        sample_names=sample_names,
        source=table.source,
        notes=tuple(table.notes),
        origin=origin,
        groups=groups,
        excluded_features=excluded_features,
    )


def _allocate_features(
    table: RawTable, features: list[RawColumn]
) -> tuple[NDArray[np.float64], list[str], Sequence[int]]:
    """Return the matrix and the names of all features, and the index of each of `features`.

    Only the columns that `table.plain_columns` holds as numbers are filled in.
    """
    plain = table.plain_columns
    if plain is None:
        return (
            np.empty((table.row_count, len(features))),
            [""] * len(features),
            range(len(features)),
        )
    input_indices = [column.number - 1 for column in features]
    is_feature = plain.mask.copy()
    is_feature[input_indices] = True
    names = list(compress(plain.names, is_feature.tolist()))
    feature_indices = np.cumsum(is_feature)[input_indices] - 1
    return plain.matrix.compress(is_feature, axis=1), names, feature_indices.tolist()


def encode_groups(table: RawTable, column: RawColumn) -> NDArray[np.intp]:
    """Return a code for each row's subject in `column` of `table`. None may be missing."""
    if column.missing_mask.any():
        raise table.make_cell_error(
            int(column.missing_mask.argmax()),
            column,
            t"is missing, but {format_option('groups')} needs a group for every sample",
            parameter="groups",
        )
    return encode_categories(table, column, CasePolicy.KEEP, merge_equal_numbers=True).codes


def _encode_target(
    table: RawTable, target: RawColumn, case_policy: CasePolicy
) -> EncodedCategories:
    """Return the classes and labels of `target`, or raise `InputError` if it has a defect."""
    if defect := find_target_defect(target):
        raise _make_target_error(table, target, defect)
    encoded = encode_categories(table, target, case_policy, merge_equal_numbers=True)
    if len(encoded.categories) == 1:
        raise _make_target_error(table, target, make_single_class_defect(encoded.categories[0]))

    text_count = int(target.text_mask.sum())
    is_text_rare = 0 < text_count <= table.row_count // _ROWS_PER_RARE_LABEL
    if is_text_rare and target.declared_kind != "nominal":
        cell = table.describe_cell(int(target.text_mask.argmax()), target)
        table.add_note(
            t"{cell} counts as a class, though the others are numbers; "
            t"{format_option('na')} excludes its rows"
        )
    return encoded


def _make_target_error(table: RawTable, target: RawColumn, defect: TargetDefect) -> InputError:
    suggestion = Message("selection needs two or more classes that samples share")
    if defect.is_accepted_if_nominal:
        suggestion = Message("group the values into classes")
        if target.number:  # The labels of `from_arrays` have no number, and no option selects them.
            suggestion = Message(
                t"name another column with {format_option('target')}, or {suggestion} "
                t"({format_option('nominal', target.selector)} takes each as one)"
            )
    return InputError(
        t"{table.source}: the class, {target.description}, {defect.description}; {suggestion}",
        kind=defect.error_kind,
        parameter="target" if target.number else "y",
    )


def _check_finite(
    table: RawTable, features: dict[int, RawColumn], values: NDArray[np.float64]
) -> None:
    """Raise `InputError` at the first infinite cell of `values`, given `features` by index."""
    is_infinite = np.isinf(values)
    if is_infinite.any():
        row_index, feature_index = divmod(int(is_infinite.argmax()), values.shape[1])
        raise table.make_cell_error(
            row_index,
            features[feature_index],
            "is infinite; replace it with a finite number, or with an empty cell if it is missing",
        )
