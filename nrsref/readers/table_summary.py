"""The one-line summary that every command prints after loading a table."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from nrsref.table import DecisionTable
from nrsref.text import escape_control_characters, format_count, join_truncated, quote_truncated

_MAX_CLASS_NAME_LENGTH = 40


def summarize_table(table: DecisionTable) -> str:
    """Return the shape, classes and excluded columns of `table`, escaped for a terminal.

    >>> table = DecisionTable.from_arrays([[1, "a"], [None, "b"]], ["no", "yes"])
    >>> print(*summarize_table(table).split("; "), sep="\\n")
    the table: 2 samples, 2 features (1 numeric, 1 nominal)
    class 'class' with 2 classes (no: 1, yes: 1)
    1 missing cell
    """
    missing_count = int(np.isnan(table.values).sum())
    parts = [
        _describe_shape(table),
        _describe_classes(table),
        format_count(missing_count, "missing cell"),
    ]
    origin = table.origin
    if origin and origin.unlabeled_row_count:
        parts.append(f"{format_count(origin.unlabeled_row_count, 'row')} with no class left out")
    if origin and origin.excluded_columns:
        parts.append(_describe_excluded_columns(origin.excluded_columns))
    return escape_control_characters("; ".join(parts))


def _describe_shape(table: DecisionTable) -> str:
    nominal_count = int(table.is_nominal.sum())
    return (
        f"{table.source}: {format_count(table.n_samples, 'sample')}, "
        f"{format_count(table.n_features, 'feature')} "
        f"({table.n_features - nominal_count:,} numeric, {nominal_count:,} nominal)"
    )


def _describe_classes(table: DecisionTable) -> str:
    class_sizes = zip(table.class_names, np.bincount(table.labels).tolist(), strict=True)
    sizes = join_truncated(f"{name[:_MAX_CLASS_NAME_LENGTH]}: {size}" for name, size in class_sizes)
    class_count = format_count(len(table.class_names), "class", "classes")
    return f"class {quote_truncated(table.target)} with {class_count} ({sizes})"


def _describe_excluded_columns(reason_by_name: Mapping[str, str]) -> str:
    names_by_reason = defaultdict(list)
    for name, reason in reason_by_name.items():
        names_by_reason[reason].append(quote_truncated(name))
    groups = (f"{join_truncated(names, 3)} ({reason})" for reason, names in names_by_reason.items())
    return f"set aside: {', '.join(groups)}"
