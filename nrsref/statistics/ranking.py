"""Conversion of scores to ranks. Rows are tables, and columns are methods."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import SupportsFloat

from nrsref.errors import ErrorKind, InputError
from nrsref.scores import Direction, is_close

ScoreMatrix = Iterable[Iterable[SupportsFloat]]
"""Rows of numbers, an array or a data frame, of shape (table_count, method_count)."""


def validate_matrix(matrix: ScoreMatrix, parameter: str) -> list[list[float]]:
    """Return `matrix`, the value of `parameter`, as equally long rows of floats without NaN."""

    def make_error(message: str) -> InputError:
        return InputError(message, kind=ErrorKind.INVALID_DATA, parameter=parameter)

    # Iterating over a data frame would give its column names.
    if hasattr(matrix, "to_numpy"):
        matrix = matrix.to_numpy()
    try:
        rows = [[float(cell) for cell in row] for row in matrix]
    except (TypeError, ValueError) as error:
        raise make_error(f"{parameter} must be rows of numbers, one row for each table") from error
    if not rows or not rows[0]:
        raise make_error(f"there are no {parameter}")
    for row_number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise make_error(
                f"row {row_number} has {len(row)} {parameter}, but row 1 has {len(rows[0])}"
            )
        if any(map(math.isnan, row)):
            raise make_error(f"row {row_number} lacks one of its {parameter}: omit that table")
    return rows


def ranks(scores: ScoreMatrix, better: Direction = "higher") -> list[list[float]]:
    """Rank the methods on each table. The best has rank 1, and ties share their mean rank.

    Scores that differ only by rounding error tie, as in a search.

    Parameters
    ----------
    scores : array-like of shape (table_count, method_count)
        A score for each table and method.
    better : {"higher", "lower"}
        The optimization direction.

    Returns
    -------
    list of list of float
        The ranks, in the shape of `scores`.

    Examples
    --------
    >>> ranks([[0.3, 0.9, 0.1 + 0.2]]), ranks([[5, 2, 9]], better="lower")
    ([[2.5, 1.0, 2.5]], [[2.0, 1.0, 3.0]])
    """
    if better not in ("higher", "lower"):
        raise InputError(
            f"better must be 'higher' or 'lower', not {better!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="better",
        )
    return [_rank_row(row, better) for row in validate_matrix(scores, "scores")]


def _rank_row(row: list[float], better: Direction) -> list[float]:
    tie_groups: list[list[float]] = []
    for score in sorted(row, reverse=better == "higher"):
        if tie_groups and is_close(score, tie_groups[-1][0]):
            tie_groups[-1].append(score)
        else:
            tie_groups.append([score])

    rank_by_score: dict[float, float] = {}
    better_count = 0
    for group in tie_groups:
        rank_by_score |= dict.fromkeys(group, better_count + (len(group) + 1) / 2)
        better_count += len(group)
    return [rank_by_score[score] for score in row]


def mean_ranks(ranks: ScoreMatrix) -> tuple[float, ...]:
    """Return each method's mean rank over the tables.

    Parameters
    ----------
    ranks : array-like of shape (table_count, method_count)
        The result of `ranks`.

    Returns
    -------
    tuple of float
    """
    return tuple(fmean(column) for column in zip(*validate_matrix(ranks, "ranks"), strict=True))
