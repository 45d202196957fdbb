"""The properties that disqualify a column as the class, however it was chosen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind
from nrsref.readers import limits
from nrsref.readers.inference.column_types import MAX_CODE_COUNT
from nrsref.readers.raw_table import RawColumn
from nrsref.text import quote_truncated

# More distinct values than this are classes only if they repeat.
_MANY_CLASSES = 20
_MAX_OFFSET_CODES = 30
_MIN_SMOOTH_AUTOCORRELATION = 0.7


class TargetDefect(NamedTuple):
    """A reason to reject a class column.

    Attributes
    ----------
    description : str
        A predicate, such as "is empty".
    error_kind : ErrorKind
        `AMBIGUOUS_DATA` means that the column is accepted if the input or the user declares it.
    is_accepted_if_nominal : bool
        Whether the option `nominal` overrules the defect.
    """

    description: str
    error_kind: ErrorKind = ErrorKind.INVALID_DATA
    is_accepted_if_nominal: bool = False


def find_target_defect(column: RawColumn) -> TargetDefect | None:
    """Return why `column` cannot be the class, or None if it can."""
    is_present = ~column.missing_mask
    row_count = int(is_present.sum())
    if not row_count:
        return TargetDefect("is empty")
    if column.has_text or column.is_literal:
        class_count = column.distinct_count
    else:
        class_count = len(np.unique(column.values[is_present]))
    if class_count == 1:
        return make_single_class_defect(column.get_text(int(is_present.argmax())))

    if column.declared_kind != "nominal":
        numbers = column.values[~np.isnan(column.values)]
        if not column.has_text and np.isinf(numbers).any():
            return TargetDefect("holds an infinite value")
        if 2 * len(numbers) > row_count and _is_continuous(numbers):
            return TargetDefect(
                f"looks continuous ({class_count:,} different numbers in {row_count:,} rows)",
                is_accepted_if_nominal=True,
            )
        if class_count > _MANY_CLASSES and 2 * class_count > row_count:
            return TargetDefect(
                "looks like names, not classes "
                f"({class_count:,} different values in {row_count:,} rows)",
                is_accepted_if_nominal=True,
            )
    if class_count > limits.MAX_CLASSES:
        return TargetDefect(
            f"has {class_count:,} classes, more than the limit of {limits.MAX_CLASSES:,}",
            ErrorKind.LIMIT_EXCEEDED,
        )
    return None


def make_single_class_defect(class_name: str) -> TargetDefect:
    """Return the defect of a column whose only value is `class_name`."""
    return TargetDefect(f"has only one class, {quote_truncated(class_name)}")


def _is_continuous(numbers: NDArray[np.float64]) -> bool:
    """Return whether `numbers` are measurements. Class codes are few, repeat, and have no gaps."""
    distinct, counts = np.unique(numbers, return_counts=True)
    distinct_count = len(distinct)
    rarely_repeat = 2 * distinct_count > len(numbers)
    if (distinct != np.floor(distinct)).any():
        return distinct_count > MAX_CODE_COUNT or (distinct_count > 2 and rarely_repeat)

    range_size = float(distinct[-1]) - float(distinct[0]) + 1
    if distinct_count <= _MANY_CLASSES:
        return distinct_count > 5 and rarely_repeat and range_size > 3 * distinct_count
    # The tails of a distribution leave gaps, and values that occur once.
    singleton_count = int((counts == 1).sum())
    has_tails = 4 * singleton_count > distinct_count or (
        distinct_count > 50 and singleton_count > 0
    )
    if rarely_repeat or (range_size > distinct_count and has_tails):
        return True
    if counts.min() == counts.max():  # A balanced design.
        return False
    # Codes start at 0 or 1, and the size of a class says nothing about that of the next.
    has_offset = distinct_count > _MAX_OFFSET_CODES and distinct[0] not in (0, 1)
    deviations = counts - counts.mean()
    autocorrelation = deviations[1:] @ deviations[:-1] / (deviations @ deviations)
    is_smooth = autocorrelation > _MIN_SMOOTH_AUTOCORRELATION and counts.max() > 4 * counts.min()
    return bool(has_offset or is_smooth)
