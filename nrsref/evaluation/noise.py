"""Gaussian noise on a table's numeric features."""

from dataclasses import replace

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.table import DecisionTable


def add_noise(table: DecisionTable, level: float, seed: int) -> DecisionTable:
    """Add noise to every known number, with a deviation of `level` times its feature's range.

    One `seed` gives the same draws at every level, so that levels differ only in magnitude.
    """
    if level == 0:
        return table
    draws = np.random.default_rng(seed).standard_normal(table.values.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        ranges = np.fmax.reduce(table.values) - np.fmin.reduce(table.values)
        values = table.values + draws * np.where(table.is_nominal, 0, level * ranges)
    if np.isinf(values).any():
        raise InputError(
            f"{table.source}: noise at level {level:g} would overflow its numbers",
            kind=ErrorKind.INVALID_DATA,
            parameter="noise",
        )
    return replace(table, values=values, origin=None)
