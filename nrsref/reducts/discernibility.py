"""The discernibility matrix of a search, where one describes its granules."""

from typing import NamedTuple

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.reference import reducts
from nrsref.scorer import Subset
from nrsref.selection import Search

MAX_GAP_COUNT = 2_000_000
"""The most pairs of different classes, times features, for which the matrix is computed."""


class DiscernibilityEntry(NamedTuple):
    """The features on which the samples x < y, of different classes, differ by over the radius.

    Attributes
    ----------
    x, y : int
        The sample indices.
    features : tuple of int
        The features that discern them.
    is_required : bool
        Whether x or y is in the positive region of all features, so that a subset which preserves
        that region must have one of `features`.
    """

    x: int
    y: int
    features: Subset
    is_required: bool


def has_discernibility_matrix(search: Search) -> bool:
    """Return whether the granules of `search` are Chebyshev balls, as all are at radius 0."""
    parameters = search.parameters
    return search.fast_system.is_ball and (parameters.power is None or parameters.radius == 0)


def list_discernibility_entries(search: Search) -> list[DiscernibilityEntry]:
    """Return the discernibility matrix.

    Parameters
    ----------
    search : Search
        From `nrsref.api.prepare`.

    Returns
    -------
    list of DiscernibilityEntry
        Sorted by x, and then by y.

    Raises
    ------
    InputError
        If no matrix describes the granules, or the table is too large.
    """
    if not has_discernibility_matrix(search):
        raise InputError(
            t"a discernibility matrix describes only balls with "
            t"{format_option('metric', 'chebyshev')} or {format_option('radius', 0)}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="metric",
        )
    table = search.table
    pair_count = (table.n_samples**2 - int(np.square(np.bincount(table.labels)).sum())) // 2
    if pair_count * max(len(search.features), 1) > MAX_GAP_COUNT:
        raise InputError(
            f"the discernibility matrix of {table.source} has {pair_count:,} pairs on "
            f"{len(search.features):,} features, and the limit of their product is "
            f"{MAX_GAP_COUNT:,}; use fewer rows or columns",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )
    matrix = reducts.discernibility_matrix(search.reference_system)
    boundary = {sample for pair, features in matrix.items() if not features for sample in pair}
    return [
        DiscernibilityEntry(x, y, features, not {x, y} <= boundary)
        for (x, y), features in matrix.items()
    ]
