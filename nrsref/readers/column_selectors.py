"""Resolve the option values that select columns and lines."""

from collections.abc import Callable, Iterable

from nrsref.domains import to_list
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers.options import ColumnSelector
from nrsref.readers.raw_table import RawTable
from nrsref.table.column_resolver import MAX_DIGITS, ColumnResolver, parse_range


def resolve_columns(
    table: RawTable, selectors: ColumnSelector | Iterable[ColumnSelector], option: str
) -> list[int]:
    """Return the indices in `table.columns` that `selectors`, the value of `option`, selects."""
    selector_list = to_list(selectors)
    if not selector_list:
        return []
    resolver = ColumnResolver(
        ((column.name, column.number) for column in table.columns), table.source, option
    )
    indices = (index for selector in selector_list for index in resolver.resolve(selector))
    return list(dict.fromkeys(indices))


def resolve_column(table: RawTable, selector: ColumnSelector, option: str) -> int:
    """Return the index of the single column that `selector`, the value of `option`, selects."""
    indices = resolve_columns(table, selector, option)
    if len(indices) != 1:
        raise InputError(
            t"{format_option(option)} takes one column, but {selector!r} selects {len(indices)}",
            kind=ErrorKind.INVALID_VALUE,
            parameter=option,
        )
    return indices[0]


def make_skip_predicate(skip_lines: Iterable[str | int]) -> Callable[[int], bool]:
    """Return a function that tests whether a line number is in `skip_lines`, such as ["1-3,7"]."""
    ranges = []
    for item in (item for entry in skip_lines for item in str(entry).split(",")):
        numbers = parse_range(item.strip(), default_last=10**MAX_DIGITS)
        if not numbers or numbers.start < 1:
            raise InputError(
                t"{format_option('skip_lines')} takes numbers from 1, as in 1-3,7, not {item!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="skip_lines",
            )
        ranges.append(numbers)
    return lambda line_number: any(line_number in numbers for numbers in ranges)
