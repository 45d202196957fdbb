"""The Hypothesis strategies generate the difficult inputs that they promise, and shrink them."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import Phase, find, settings

from nrsref import METHODS
from nrsref.reference import NeighborhoodSystem
from nrsref.strategies import cases, options, tables
from nrsref.vector_sets import SET_1_OPTIONS

NO_SHRINKING = settings(max_examples=500, phases=[Phase.generate])


def list_columns(table):
    return [table.get_column(feature) for feature in range(table.n_features)]


def list_numeric_columns(table):
    columns = ([cell for cell in cells if isinstance(cell, float)] for cells in list_columns(table))
    return [column for column in columns if column]


def list_numbers(table):
    return [number for column in list_numeric_columns(table) for number in column]


def has_equal_rows_of_different_classes(table):
    rows = list(zip(*list_columns(table), strict=True))
    labeled_row_count = len(set(zip(rows, table.labels, strict=True)))
    return labeled_row_count > max(len(set(rows)), 5)


def has_duplicate_column(table):
    pairs = combinations(list_columns(table), 2)
    return any(first == second and len(set(first)) > 2 for first, second in pairs)


def has_constant_column(table):
    return table.n_samples > 5 and any(len(set(column)) == 1 for column in list_columns(table))


def has_missing_cell(table):
    return np.isnan(table.values).any()


def has_singleton_class(table):
    return table.n_samples > 5 and np.bincount(table.labels).min() == 1


def has_mixed_kinds(table):
    return len(set(table.kinds)) == 2


def has_large_offset(table):
    columns = list_numeric_columns(table)
    return any(0 < max(column) - min(column) < min(column) / 1e6 for column in columns)


def has_seventeen_digits(table):
    return any(float(f"{number:.16g}") != number for number in list_numbers(table))


def has_huge_value(table):
    return any(abs(number) > 1e300 for number in list_numbers(table))


def has_subnormal_value(table):
    return any(0 < abs(number) < 1e-308 for number in list_numbers(table))


def test_tables_have_every_promised_property():
    unseen_properties = {
        has_equal_rows_of_different_classes,
        has_duplicate_column,
        has_constant_column,
        has_missing_cell,
        has_singleton_class,
        has_mixed_kinds,
        has_large_offset,
        has_seventeen_digits,
        has_huge_value,
        has_subnormal_value,
    }

    def completes_coverage(table):
        unseen_properties.difference_update([holds for holds in unseen_properties if holds(table)])
        return not unseen_properties

    assert find(tables(), completes_coverage, settings=NO_SHRINKING)


def test_radius_can_be_hypotenuse():
    def has_3_4_5_triangle(case):
        table, _, keywords = case
        system = NeighborhoodSystem(table, **keywords)
        if system.power != 2 or system.radius == 0:
            return False
        legs = {Fraction(3, 5) * system.radius, Fraction(4, 5) * system.radius}
        return any(
            legs <= {system.gap(x, y, feature) for feature in system.features}
            for x, y in combinations(system.universe, 2)
        )

    assert find(cases(["nrs"], styles=["triangles"]), has_3_4_5_triangle, settings=NO_SHRINKING)


@pytest.mark.parametrize(
    ("method", "inapplicable_options"),
    [("vpnrs", {"beta"}), ("mifs", {"alpha", "inclusion", "threshold", "prune"})],
    ids=["vpnrs", "mifs"],
)
def test_every_applicable_option_is_drawn_and_accepted(method, inapplicable_options):
    applicable_options = set(SET_1_OPTIONS) - inapplicable_options
    drawn_options = set()

    def completes_coverage(keywords):
        METHODS[method].make_parameters(**keywords)
        drawn_options.update(keywords)
        return drawn_options >= applicable_options

    # A prefilter's own option is set in only about 2% of the examples.
    find(options(method), completes_coverage, settings=settings(NO_SHRINKING, max_examples=3000))
    assert drawn_options == applicable_options


def test_table_shrinks_to_minimal_shape():
    table = find(tables(max_rows=8, max_features=3), has_missing_cell)
    assert table.values.shape == (2, 1)
