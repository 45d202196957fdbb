"""The option `include`: the features that every selection must contain."""

from collections.abc import Iterable

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.parameters import Parameters
from nrsref.scorer import Subset
from nrsref.table import DecisionTable
from nrsref.table.column_resolver import ColumnResolver


def resolve_features(table: DecisionTable, selectors: Iterable[int | str], option: str) -> Subset:
    """Return the distinct features that `selectors`, the value of `option`, select, in order.

    An integer is a feature's index from 0. Text is a feature's name, or selects columns of the
    input as it does for the reading option `ignore`.
    """
    features: list[int] = []
    for selector in selectors:
        if isinstance(selector, str):
            features += _resolve_text(table, selector, option)
        elif 0 <= selector < table.n_features:
            features.append(selector)
        else:
            raise InputError(
                t"{table.source}: {format_option(option)}: there is no feature {selector}; the "
                t"indices are 0 to {table.n_features - 1}",
                kind=ErrorKind.UNKNOWN_NAME,
                parameter=option,
            )
    return tuple(dict.fromkeys(features))


def resolve_included_features(table: DecisionTable, parameters: Parameters) -> Subset:
    """Return the indices of `parameters.include`, which must not exceed `max_features`."""
    included = resolve_features(table, parameters.include or (), "include")
    if parameters.max_features and len(included) > parameters.max_features:
        raise InputError(
            t"{format_option('include')} has {len(included)} features, which is more than "
            t"{format_option('max_features', parameters.max_features)}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="include",
        )
    return included


def _resolve_text(table: DecisionTable, selector: str, option: str) -> list[int]:
    index_by_name = {name: index for index, name in enumerate(table.names)}
    if selector in index_by_name:
        return [index_by_name[selector]]
    if table.origin:
        column_numbers = dict(table.origin.column_numbers)
    else:
        column_numbers = {name: index + 1 for name, index in index_by_name.items()}
    resolver = ColumnResolver(column_numbers.items(), table.source, option)
    names = [resolver.names[index] for index in resolver.resolve(selector)]
    for name in names:
        if name not in index_by_name:
            role = "the class" if name == table.target else "not read as a feature"
            raise InputError(
                t"{table.source}: {format_option(option)}: the column {name!r} is {role}",
                kind=ErrorKind.INVALID_VALUE,
                parameter=option,
            )
    return [index_by_name[name] for name in names]
