"""Exhaustive enumeration of small tables, for testing that a counterexample is minimal."""

from functools import cache
from itertools import combinations, combinations_with_replacement, product

from nrsref.claims.cases import StatementCase

CLASS_LABELS = "ABCDE"


@cache
def list_columns(sample_count):
    """Return one column for each pattern of gaps that are 0, the radius 0.1, or larger."""
    columns_by_pattern = {}
    for tenths in product(range(2 * sample_count - 1), repeat=sample_count):
        pattern = tuple(min(abs(u - v), 2) for u, v in combinations(tenths, 2))
        if pattern not in columns_by_pattern or max(tenths) < max(columns_by_pattern[pattern]):
            columns_by_pattern[pattern] = tenths
    return [tuple(cell / 10 for cell in tenths) for tenths in sorted(columns_by_pattern.values())]


@cache
def list_labelings(sample_count):
    """Return the labelings with two or more classes, sorted into blocks of decreasing size.

    The columns cover every order of the rows, so no other labeling is needed.
    """
    labelings = []
    for labels in combinations_with_replacement(CLASS_LABELS[:sample_count], sample_count):
        class_sizes = [labels.count(label) for label in CLASS_LABELS]
        if class_sizes == sorted(class_sizes, reverse=True) and class_sizes[1] > 0:
            labelings.append("".join(labels))
    return labelings


def count_grid_cases(sample_count, feature_count):
    return len(list_columns(sample_count)) ** feature_count * len(list_labelings(sample_count))


def iter_grid_cases(sample_count, feature_count, **parameters):
    for columns in product(list_columns(sample_count), repeat=feature_count):
        for classes in list_labelings(sample_count):
            yield StatementCase(tuple(zip(*columns, strict=True)), classes, **parameters)
