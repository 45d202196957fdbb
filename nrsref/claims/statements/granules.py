"""Statements about distances and granules that several papers make."""

import operator
from itertools import combinations, permutations

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    StatementInstances,
    compare_across_radii,
    compare_across_subsets,
    is_less_or_close,
)
from nrsref.reference import neighborhood

# The triangle inequality costs O(n³) for each subset.
_MAX_METRIC_SAMPLES = 4


def check_metric_axioms(case: StatementCase) -> StatementInstances:
    """Check that distances are symmetric, positive unless the values are equal, and obey the
    triangle inequality.
    """
    samples = range(min(case.sample_count, _MAX_METRIC_SAMPLES))
    for B in case.granules:
        d = {(x, y): case.system.distance(x, y, B) for x in samples for y in samples}
        for x, y in d:
            has_equal_values = all(case.rows[x][f] == case.rows[y][f] for f in B)
            is_true = (
                d[x, y] == d[y, x] >= 0
                and (d[x, y] == 0) == has_equal_values
                and all(is_less_or_close(d[x, y], d[x, z] + d[z, y]) for z in samples)
            )
            yield is_true, {"B": B, "x": x, "y": y, "distance": d[x, y]}


def check_distance_is_positive(case: StatementCase) -> StatementInstances:
    """Check that two different samples are never at distance 0."""
    for B in case.granules:
        for x, y in combinations(range(case.sample_count), 2):
            distance = case.system.distance(x, y, B)
            yield distance > 0, {"P": B, "x": x, "y": y, "distance": distance}


def check_covering(case: StatementCase) -> StatementInstances:
    """Check that the neighborhood relation is reflexive and symmetric, and the granules cover U."""
    for B, N in case.granules.items():
        is_covering = neighborhood.union(N.values()) == case.system.universe
        for x in N:
            is_symmetric = all((y in N[x]) == (x in N[y]) for y in N)
            yield is_covering and x in N[x] and is_symmetric, {"B": B, "x": x, "N(x)": N[x]}


def check_transitivity(case: StatementCase) -> StatementInstances:
    """Check that two neighbors of a sample are neighbors of each other."""
    for B, N in case.granules.items():
        for x, y in permutations(N, 2):
            if y in N[x]:
                yield N[y] <= N[x], {"B": B, "x": x, "y": y, "N(x)": N[x], "N(y)": N[y]}


def check_partition_at_radius_zero(case: StatementCase) -> StatementInstances:
    """Check that at radius 0, a granule is the set of samples with the same values."""
    for B, N in case.zero_radius_case.granules.items():
        values = [[row[f] for f in B] for row in case.rows]
        for x in N:
            yield N[x] == {y for y in N if values[y] == values[x]}, {"B": B, "x": x, "N(x)": N[x]}


def check_granules_shrink_with_features(case: StatementCase) -> StatementInstances:
    """Check that if P is a subset of Q, the granule of x under P contains that under Q."""
    for x in case.system.universe:
        yield from compare_across_subsets(case, "N(x)", operator.itemgetter(x), operator.ge, x=x)


def check_granules_grow_with_radius(case: StatementCase) -> StatementInstances:
    """Check that the granule of x is a subset of its granule at any larger radius."""
    for x in case.system.universe:
        yield from compare_across_radii(case, "N(x)", operator.itemgetter(x), operator.le, x=x)


def check_approximations_bound_class(case: StatementCase) -> StatementInstances:
    """Check that a class contains its lower approximation, and is a subset of its upper one."""
    for B, N in case.granules.items():
        for D in case.system.classes:
            lower = neighborhood.lower_approximation(N, D)
            upper = neighborhood.upper_approximation(N, D)
            yield lower <= D <= upper, {"B": B, "lower": lower, "class": D, "upper": upper}
