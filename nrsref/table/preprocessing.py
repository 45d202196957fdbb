"""The table-to-table steps that change values before both engines granulate them."""

from nrsref.parameters import Parameters
from nrsref.table.decision_table import DecisionTable
from nrsref.table.discretization import discretize_table
from nrsref.table.outliers import clip_outliers

VALUE_OPTIONS = ("scale", "missing", "discretize", "bins")
"""The options that decide the scaled values. Searches that agree on them can share those."""


def transform_values(table: DecisionTable, parameters: Parameters) -> DecisionTable:
    """Return the table whose values an engine scales: `table` itself, unless a step applies.

    The steps are not idempotent, so pass the original values, after any rows have been dropped.
    """
    if parameters.scale == "robust":
        table = clip_outliers(table)
    if parameters.discretize:
        table = discretize_table(table, parameters.discretize, parameters.bins)
    return table
