"""Choose the class column. If the evidence is ambiguous, raise an error that lists candidates."""

import re

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.readers.cells import take_ends
from nrsref.readers.inference.column_names import (
    NameRank,
    is_numbered_label_name,
    rank_class_name,
    rank_id_name,
)
from nrsref.readers.inference.identifiers import is_unique_text
from nrsref.readers.inference.target_defects import TargetDefect, find_target_defect
from nrsref.readers.raw_table import RawColumn, RawTable, make_ambiguous_target_error
from nrsref.text import join_truncated

# Limits on a class column that neither a declaration nor its name supports.
_MAX_INTEGER_CLASSES = 30
_MAX_FRACTIONAL_CLASSES = 3
_MIN_ROWS_FOR_UNIQUENESS = 6
_SUGGESTED_COLUMNS_PER_END = 50
_CONVENTIONAL_CLASSES = ({"p", "n"}, {"positive", "negative"})


def choose_target(table: RawTable, indices: list[int]) -> int:
    """Return the index of the class among the columns of `table` at `indices`.

    It is the declared column, else the one with a conventional name, else the last.
    """
    if table.target_index in indices:
        return table.target_index
    columns = {index: table.columns[index] for index in indices}
    if not columns:
        raise InputError(
            f"{table.source} has no column left to be the class",
            kind=ErrorKind.INVALID_DATA,
            parameter="ignore",
        )
    ranks = _rank_names(columns) if table.has_header else {}
    if NameRank.CERTAIN not in ranks.values():
        _check_single_label(table, list(columns.values()))
        _check_orientation(table, columns[indices[0]])
    if table.undeclared_class_error:
        raise table.undeclared_class_error

    target_index = _choose_by_name(table, columns, ranks)
    _check_inferred_target(table, columns, target_index, ranks.get(target_index, NameRank.NONE))
    if not table.has_header and target_index != indices[0]:
        _check_first_column(table, list(columns.values()))
    return target_index


def could_be_class(column: RawColumn) -> bool:
    """Return whether `column` is complete, and holds a few repeated categories or whole numbers."""
    if column.has_fractions or column.missing_mask.any() or not _is_plausible_target(column):
        return False
    return 2 * column.distinct_count <= len(column.cells)


def _check_first_column(table: RawTable, columns: list[RawColumn]) -> None:
    """Ask whether the first of the unnamed `columns` is the class, unless the cells decide it."""
    first, last = columns[0], columns[-1]
    if not could_be_class(first):
        return
    if last.has_text and not any(column.has_text for column in columns[:-1]):
        return
    if list(filter(_has_conventional_classes, columns)) == [last]:
        table.add_note(
            t"the last column is taken as the class; if it is {first.description}, "
            t"give {format_option('target', 'first')}"
        )
        return
    raise make_ambiguous_target_error(
        f"{table.source} has no header",
        _describe_candidates([first, last]),
        " (or 'first' or 'last')",
    )


def _has_conventional_classes(column: RawColumn) -> bool:
    """Return whether the values of `column` name the positive and the negative class."""
    return column.has_text and set(map(str.lower, column.factorized.texts)) in _CONVENTIONAL_CLASSES


def _rank_names(columns: dict[int, RawColumn]) -> dict[int, NameRank]:
    """Return the rank of each of `columns` whose name could be that of the class."""
    names = {column.name.lower() for column in columns.values()}
    ranks = {}
    for index, column in columns.items():
        rank = rank_class_name(column.name)
        if rank is NameRank.NONE:
            continue
        name = column.name.lower()
        unsuffixed_name = re.sub(r"_\d+$", "", name)
        if name == "y" and "x" in names:  # It may be a coordinate.
            rank = NameRank.POSSIBLE
        elif unsuffixed_name in names:  # The input may repeat the name.
            rank = rank_class_name(unsuffixed_name)
        ranks[index] = rank
    return ranks


def _choose_by_name(
    table: RawTable, columns: dict[int, RawColumn], ranks: dict[int, NameRank]
) -> int:
    """Return the index of the best of `ranks`, or of the last column that is not an identifier."""
    non_id_indices = (
        index
        for index, column in reversed(columns.items())
        if rank_id_name(column.name) is not NameRank.CERTAIN
    )
    last_index = next(non_id_indices, max(columns))
    best_rank = max(ranks.values(), default=NameRank.NONE)
    # A likely name overrides the last column only if that column's own name suggests nothing.
    min_overriding_rank = NameRank.CERTAIN if last_index in ranks else NameRank.LIKELY
    if best_rank < min_overriding_rank and _is_plausible_target(columns[last_index]):
        return last_index

    best_indices = [index for index, rank in ranks.items() if rank == best_rank]
    valid_indices = [index for index in best_indices if not find_target_defect(columns[index])]
    if len(valid_indices) > 1:
        raise make_ambiguous_target_error(
            table.source,
            _describe_candidates([columns[index] for index in valid_indices]),
            t", and {format_option('ignore')} any that copy it",
        )
    if valid_indices:
        return valid_indices[0]
    return best_indices[-1] if best_rank >= NameRank.LIKELY else last_index


def _check_inferred_target(
    table: RawTable, columns: dict[int, RawColumn], target_index: int, rank: NameRank
) -> None:
    """Raise `InputError` if the column at `target_index`, whose name has `rank`, is doubtful."""
    target = columns[target_index]
    is_named = rank >= NameRank.LIKELY
    defect = find_target_defect(target)
    first = next(iter(columns.values()))
    if not (defect or table.has_header) and target.missing_mask.any() > first.missing_mask.any():
        defect = TargetDefect(
            "has missing cells, and the first column has none", ErrorKind.AMBIGUOUS_DATA
        )
    if not defect and not is_named and target.declared_kind != "nominal":
        defect = _find_excess_variety(target)
    if not defect:
        return
    role = "the class" if is_named else "the last column"
    problem = defect.description
    if target.distinct_count == 1:
        problem += ", and selection needs two or more"
    other_columns = [column for index, column in columns.items() if index != target_index]
    candidates = _rank_candidates(other_columns)
    message = _suggest_targets(other_columns, candidates)
    if defect.error_kind is ErrorKind.AMBIGUOUS_DATA:
        candidates.append(target)
    raise InputError(
        t"{table.source}: {role}, {target.description}, {problem}. {message}",
        kind=defect.error_kind,
        parameter="target",
        choices=[str(column.selector) for column in candidates],
    )


def _find_excess_variety(column: RawColumn) -> TargetDefect | None:
    """Return a defect if `column` has too many values to be the class by its position alone."""
    value_count = column.distinct_count
    if value_count == len(column.cells) >= _MIN_ROWS_FOR_UNIQUENESS:
        return TargetDefect("differs in every row", ErrorKind.AMBIGUOUS_DATA)
    max_count = _MAX_FRACTIONAL_CLASSES if column.has_fractions else _MAX_INTEGER_CLASSES
    if not column.has_text and value_count > max_count:
        return TargetDefect(f"holds {value_count:,} different numbers", ErrorKind.AMBIGUOUS_DATA)
    return None


def _is_plausible_target(column: RawColumn) -> bool:
    return not (find_target_defect(column) or _find_excess_variety(column))


def _describe_candidates(columns: list[RawColumn]) -> dict[str | int, str]:
    """Return a description of each of `columns`, by the value of `target` that selects it."""
    return {
        column.selector: f"{column.description} with {column.distinct_count} values"
        for column in columns
    }


def _rank_candidates(columns: list[RawColumn]) -> list[RawColumn]:
    """Return the plausible class columns among `columns`, the most plausible first."""
    return sorted(
        filter(_is_plausible_target, take_ends(columns, _SUGGESTED_COLUMNS_PER_END)),
        key=lambda column: (
            -rank_class_name(column.name),
            column.missing_mask.any(),
            not column.has_text,
            len(column.factorized.texts),
        ),
    )


def _suggest_targets(columns: list[RawColumn], candidates: list[RawColumn]) -> Message:
    """Return a sentence that lists `candidates`, the plausible class columns among `columns`."""
    if candidates:
        descriptions = _describe_candidates(candidates).values()
        return Message(
            t"Likely class columns: {join_truncated(descriptions, 3)}. "
            t"Name the class, as in {format_option('target', candidates[0].selector)}"
        )
    suggestion = t"Name a column of classes with {format_option('target')}"
    if columns and is_unique_text(columns[0]):
        suggestion += t", or use {format_option('transpose', True)} if the samples are in columns"
    return Message(suggestion)


def _check_single_label(table: RawTable, columns: list[RawColumn]) -> None:
    """Raise `InputError` if `columns` ends with several labels, which would become features."""
    label_numbers: list[int] = []
    for column in reversed(columns):
        if not is_numbered_label_name(column.name):
            break
        label_numbers.append(column.number)
    if len(label_numbers) > 1:
        first_number = label_numbers[-1]
        target_option = format_option("target", first_number)
        ignore_option = format_option("ignore", f"{first_number}-{label_numbers[0]}")
        options = Message(
            f"{target_option}, {ignore_option}",
            f"{target_option.command_line} {ignore_option.command_line}",
        )
        raise InputError(
            t"{table.source}: the last {len(label_numbers)} columns all look like labels; "
            t"choose one and exclude the rest, as in {options}",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="target",
        )


def _check_orientation(table: RawTable, first_column: RawColumn) -> None:
    """Raise `InputError` if `first_column` lists feature names, with a class name at one end."""
    if not is_unique_text(first_column) or table.row_count <= 3:
        return
    if NameRank.CERTAIN in map(rank_class_name, take_ends(first_column.factorized.texts, 3)):
        raise InputError(
            t"{table.source}: the first column names a row of classes, so the samples seem to be "
            t"in columns; use {format_option('transpose', True)}, or name the class with "
            t"{format_option('target')}",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="transpose",
        )
