"""Give each column its role: class, sample names, feature or excluded.

Options take precedence over the declarations of the input, and those over inference.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import parse_number
from nrsref.readers.column_selectors import resolve_column, resolve_columns
from nrsref.readers.inference.column_names import (
    NameRank,
    is_numbered_label_name,
    rank_class_name,
    rank_id_name,
)
from nrsref.readers.inference.column_types import check_no_units
from nrsref.readers.inference.identifiers import find_identifiers
from nrsref.readers.inference.number_formats import normalize_numbers
from nrsref.readers.inference.target import choose_target
from nrsref.readers.inference.target_defects import find_target_defect
from nrsref.readers.inference.times import convert_times
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count

GROUPS_REASON = "the samples' groups"


def assign_column_roles(
    table: RawTable, options: ReadingOptions, nominal_indices: Sequence[int] = ()
) -> None:
    """Record the role of every column in `table`. `nominal_indices` extends `options.nominal`.

    The roles depend on the values, so names also become unique, missing cells and numbers are
    normalized, and rows without a class are dropped.
    """
    limits.check_min_row_count(table.source, table.row_count)
    table.make_names_unique()
    nominal_indices = [*nominal_indices, *resolve_columns(table, options.nominal, "nominal")]
    _apply_role_options(table, options)
    for index in nominal_indices:
        table.declare_nominal(index)
    if markers := {str(marker).strip() for marker in options.na}:
        table.columns = [_clear_missing_markers(column, markers) for column in table.columns]

    included_indices = [index for index in range(len(table.columns)) if index not in table.excluded]
    normalize_numbers(table, included_indices, options.decimal)
    target_index = table.target_index = choose_target(table, included_indices)
    if table.columns[target_index].is_literal:  # The order of categories is of no use in a class.
        table.declare_nominal(target_index)
    table.drop_unlabeled_rows(target_index)
    limits.check_min_row_count(table.source, table.row_count)

    # A column that the user declares nominal is a feature, even if it resembles an identifier.
    undecided_indices = sorted(set(table.feature_indices) - set(nominal_indices))
    for index in undecided_indices:
        column = table.columns[index]
        if column.has_text and rank_id_name(column.name) is not NameRank.CERTAIN:
            column = table.columns[index] = convert_times(table, column, options.date_order)
        if column.has_text and rank_id_name(column.name) is NameRank.NONE:
            check_no_units(table, column)
    identifiers = {}
    if not options.keeps_identifiers:
        identifiers = find_identifiers(table, undecided_indices)
    for index, reason in identifiers.items():
        column = table.columns[index]
        note = t"{column.description} is not a feature: {reason} "
        note += t"({format_option('id', 'none')} keeps it)"
        if column.is_literal and column.has_text_dtype and np.isfinite(column.values).mean() > 0.5:
            note += t"; its type is text, so convert it to numbers if it is a measurement"
        table.add_note(note)

    table.excluded |= identifiers
    _note_other_labels(table, table.columns[target_index])
    table.restore_text(target_index)
    if table.id_index is None:
        table.id_index = next(iter(identifiers), None)
    if table.id_index is not None:
        table.restore_text(table.id_index)


def _apply_role_options(table: RawTable, options: ReadingOptions) -> None:
    """Record the options that name a role as declarations. The class may be in an ignored range."""
    table.excluded |= dict.fromkeys(resolve_columns(table, options.ignore, "ignore"), "ignored")
    if options.target is not None:
        table.target_index = resolve_column(table, options.target, "target")
        table.excluded.pop(table.target_index, None)
    if options.id is not None and not options.keeps_identifiers:
        table.id_index = resolve_column(table, options.id, "id")
        _check_not_target(table, table.id_index, "id")
    if table.id_index == table.target_index:  # The class is a frame's index.
        table.id_index = None
    if table.id_index is not None:
        table.excluded[table.id_index] = "the samples' names"
    if options.groups is not None:
        table.groups_index = resolve_column(table, options.groups, "groups")
    if table.groups_index is not None:
        _check_not_target(table, table.groups_index, "groups")
        table.excluded[table.groups_index] = GROUPS_REASON


def _check_not_target(table: RawTable, index: int, option: str) -> None:
    """Raise `InputError` if `index`, the column that `option` selects, is the declared class."""
    if index == table.target_index:
        raise InputError(
            t"{table.source}: {format_option(option)} names the class; give another column",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=option,
        )


def _clear_missing_markers(column: RawColumn, markers: set[str]) -> RawColumn:
    """Return `column` with empty cells for `markers`. The marker -999 also matches -999.0."""
    is_marker = np.isin(column.values, [parse_number(marker) for marker in markers])
    if column.has_text:
        is_marker |= column.map_cells(markers.__contains__)
    if not is_marker.any():
        return column
    cells = column.rewrite_cells(str).cells
    cells[is_marker] = ""
    return replace(column, cells=cells)


def _note_other_labels(table: RawTable, target: RawColumn) -> None:
    """Add a note if some features are named like the class, and so may leak it."""
    is_multi_label = is_numbered_label_name(target.name)

    def resembles_label(column: RawColumn) -> bool:
        if is_multi_label and is_numbered_label_name(column.name):
            return True
        return rank_class_name(column.name) >= NameRank.LIKELY and not find_target_defect(column)

    features = (table.columns[index] for index in table.feature_indices)
    if labels := list(filter(resembles_label, features)):
        table.add_note(
            t"the features include {format_count(len(labels), 'column')} named like the class, "
            t"from {labels[0].description} on; {format_option('ignore')} excludes other labels"
        )
