"""The table of an entry point, with the rows that must share a fold."""

from dataclasses import replace
from typing import Any

from nrsref.domains import BooleanDomain
from nrsref.files import StrPath
from nrsref.readers import load
from nrsref.table import DecisionTable

type TableSource = DecisionTable | StrPath
"""A table, or anything that `nrsref.load` reads."""


def resolve_table(
    table: TableSource, groups: Any = None, split_copies: bool = False
) -> DecisionTable:
    """Load `table` unless it is a `DecisionTable`, and apply `groups` and `split_copies`.

    `groups` is a column, which is then no feature, or a label for each row.
    """
    if not isinstance(table, DecisionTable):
        table = load(table, groups=groups)
    elif groups is not None:
        table = table.assign_groups(groups)
    if BooleanDomain().validate("split_copies", split_copies):
        table = replace(table, split_copies=True)
    return table
