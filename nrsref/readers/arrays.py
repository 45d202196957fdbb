"""The implementations of `DecisionTable.from_arrays` and `DecisionTable.assign_groups`.

Here a column is a name or an index from 0, while `load` numbers the columns from 1.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from nrsref.domains import to_list
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import frames
from nrsref.readers.building import build_table, encode_groups
from nrsref.readers.inference.categories import CasePolicy
from nrsref.readers.inference.column_roles import GROUPS_REASON, assign_column_roles
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawTable
from nrsref.table import DecisionTable


def load_arrays(
    X: Any,
    y: Any,
    *,
    names: Sequence[str] | None,
    nominal: Iterable[int | str],
    id: int | str | None,
    groups: Any,
) -> DecisionTable:
    """Implement `DecisionTable.from_arrays`, which documents the parameters."""
    table = frames.convert_to_raw_table(X)
    feature_count = len(table.columns)
    table.has_header |= names is not None
    if names is None:
        names = [column.name for column in table.columns]
    if len(names) != feature_count:
        raise InputError(
            f"{table.source} has {feature_count} columns but {len(names)} names",
            kind=ErrorKind.INVALID_VALUE,
            parameter="names",
        )
    names = [str(name) or f"x{index}" for index, name in enumerate(names)]
    frames.append_target_column(table, y, X)
    # Messages must not show column numbers, which count from 1.
    table.columns = [
        replace(column, name=name, number=0)
        for column, name in zip(table.columns, [*names, table.columns[-1].name], strict=True)
    ]

    options = ReadingOptions(id=id)
    if id is not None and not options.keeps_identifiers:
        table.id_index = _resolve_feature(id, names, "id")
        options = ReadingOptions()
    elif index_column := frames.get_index_column(X):
        table.id_index = len(table.columns)
        table.columns.append(index_column)
    if frames.is_sequence(groups):
        frames.append_groups_column(table, groups, X)
    elif groups is not None:
        table.groups_index = _resolve_feature(groups, names, "groups")

    nominal_indices = [_resolve_feature(feature, names, "nominal") for feature in to_list(nominal)]
    assign_column_roles(table, options, nominal_indices)
    return build_table(
        table, range(feature_count), case_policy=CasePolicy.MERGE_WORDS, merge_equal_numbers=False
    )


def assign_groups(table: DecisionTable, groups: Any) -> DecisionTable:
    """Implement `DecisionTable.assign_groups`, which documents the parameters."""
    if frames.is_sequence(groups):
        cells = groups
    elif table.origin and groups == table.origin.id_column:
        cells = table.sample_names
    else:
        origin = table.origin
        is_set_aside = origin is not None and groups in origin.excluded_columns
        feature = None if is_set_aside else _resolve_feature(groups, table.names, "groups")
        if feature is None or feature in table.excluded_features:
            raise InputError(
                t"{table.source}: the column {groups!r} was set aside, and its values were not "
                t"kept; give {format_option('groups', groups)} when the table is loaded",
                kind=ErrorKind.INVALID_VALUE,
                parameter="groups",
            )
        cells = table.get_column(feature)
        table = _exclude_groups_feature(table, feature)
    raw_table = RawTable(table.source, [], np.arange(table.n_samples), frames.LOCATION_FORMAT)
    frames.append_groups_column(raw_table, cells)
    column = replace(raw_table.columns[0], is_literal=True)
    return replace(table, groups=encode_groups(raw_table, column))


def _exclude_groups_feature(table: DecisionTable, feature: int) -> DecisionTable:
    """Return `table` without `feature`. A table from arrays keeps its index, as a constant."""
    if table.n_features - len(table.excluded_features) == 1:
        raise InputError(
            f"{table.source} has no feature beside the groups, {table.names[feature]!r}",
            kind=ErrorKind.INVALID_DATA,
            parameter="groups",
        )
    if table.origin is None:
        values = table.values.copy()
        values[:, feature] = 0
        return replace(
            table,
            values=values,
            levels=(*table.levels[:feature], None, *table.levels[feature + 1 :]),
            excluded_features={**table.excluded_features, feature: GROUPS_REASON},
        )
    excluded_columns = {**table.origin.excluded_columns, table.names[feature]: GROUPS_REASON}
    return replace(
        table,
        values=np.delete(table.values, feature, axis=1),
        names=table.names[:feature] + table.names[feature + 1 :],
        levels=table.levels[:feature] + table.levels[feature + 1 :],
        origin=replace(table.origin, excluded_columns=excluded_columns),
    )


def _resolve_feature(feature: Any, names: Sequence[str], parameter: str) -> int:
    """Return the index of `feature`, a value of `parameter`: one of `names`, or an index from 0."""
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    is_index = isinstance(feature, Integral) and not isinstance(feature, bool)
    if is_index and 0 <= int(feature) < len(names):
        return int(feature)
    raise InputError(
        f"{parameter} takes names or indices from 0; {feature!r} is neither",
        kind=ErrorKind.UNKNOWN_NAME,
        parameter=parameter,
    )
