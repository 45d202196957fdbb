"""The bound that a table puts on the option `neighbors`."""

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.table.decision_table import DecisionTable


def validate_neighbor_count(table: DecisionTable, neighbor_count: int) -> None:
    """Raise `InputError` unless each sample of `table` has `neighbor_count` other samples."""
    if neighbor_count >= table.n_samples:
        raise InputError(
            t"{format_option('neighbors')} must be from 1 to {table.n_samples - 1:,} for a search "
            t"on {table.n_samples:,} samples, not {neighbor_count:,}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="neighbors",
        )
