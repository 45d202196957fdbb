"""The statements of the Gini paper."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import combinations

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    GranuleQuantity,
    OrderRelation,
    StatementInstances,
    compare_across_radii,
    compare_across_subsets,
    compare_sides,
    is_greater_or_close,
    is_less_or_close,
    select_features,
)
from nrsref.reference import gini
from nrsref.scores import is_close


def _compare_with_euclidean(
    case: StatementCase, formula: Callable[[list[float]], float]
) -> StatementInstances:
    """Test whether `formula`, applied to the gaps of two samples, is their Euclidean distance."""
    system = case.replace_parameters(metric="euclidean").system
    for x, y in combinations(range(case.sample_count), 2):
        value = formula([float(system.gap(x, y, f)) for f in case.all_features])
        distance = system.distance(x, y, case.all_features)
        yield is_close(value, distance), {"x": x, "y": y, "eq. 1": value, "Euclidean": distance}


def check_sum_of_roots_is_euclidean(case: StatementCase) -> StatementInstances:
    """Check that the sum of the roots of the squared gaps is the Euclidean distance."""
    return _compare_with_euclidean(case, lambda gaps: sum(math.sqrt(gap**2) for gap in gaps))


def check_root_of_sum_is_euclidean(case: StatementCase) -> StatementInstances:
    """Check that the root of the sum of the squared gaps is the Euclidean distance."""
    return _compare_with_euclidean(case, lambda gaps: math.sqrt(sum(gap**2 for gap in gaps)))


def check_index_range(case: StatementCase) -> StatementInstances:
    """Check that GI lies in [0, 1], and is 0 if and only if the samples are of one class."""
    classes = case.system.classes
    distinct_granules = {granule for N in case.granules.values() for granule in N.values()}
    for granule in sorted(distinct_granules, key=sorted):
        index = gini.gini_index(granule, classes)
        is_pure = any(granule <= D for D in classes)
        yield 0 <= index <= 1 and (index == 0) == is_pure, {"samples": granule, "GI": index}


def check_index_reaches_one(case: StatementCase) -> StatementInstances:
    """Check that GI is 1 when every sample is of a different class."""
    if len(set(case.classes)) == case.sample_count:
        index = gini.gini_index(case.system.universe, case.system.classes)
        yield index == 1, {"GI": index}


def _bind_ngi(case: StatementCase) -> GranuleQuantity:
    return partial(gini.neighborhood_gini, classes=case.system.classes)


def _bind_ncgi(case: StatementCase) -> GranuleQuantity:
    return partial(gini.neighborhood_class_gini, classes=case.system.classes)


def check_ngi_never_rises(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises NGI."""
    return compare_across_subsets(case, "NGI", _bind_ngi(case), is_greater_or_close)


def check_ngi_never_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers NGI."""
    return compare_across_subsets(case, "NGI", _bind_ngi(case), is_less_or_close)


def check_ngi_never_rises_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never raises NGI."""
    return compare_across_radii(case, "NGI", _bind_ngi(case), is_greater_or_close)


def check_ngi_never_falls_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never lowers NGI."""
    return compare_across_radii(case, "NGI", _bind_ngi(case), is_less_or_close)


def check_ncgi_never_rises(case: StatementCase) -> StatementInstances:
    """Check that adding features never raises NCGI."""
    return compare_across_subsets(case, "NCGI", _bind_ncgi(case), is_greater_or_close)


def check_ncgi_never_falls(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers NCGI."""
    return compare_across_subsets(case, "NCGI", _bind_ncgi(case), is_less_or_close)


def check_ncgi_never_falls_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never lowers NCGI."""
    return compare_across_radii(case, "NCGI", _bind_ncgi(case), is_less_or_close)


def _compare_impurities(case: StatementCase, relation: OrderRelation) -> StatementInstances:
    """Test how added features change the GI of granules with two classes of unequal size.

    Where `relation` holds between the fractions of samples that the majority and the minority
    class lose, it must hold between the new and the old GI.
    """
    classes = case.system.classes
    for P, Q in case.nested_subsets:
        for x, before in case.granules[P].items():
            parts = sorted((before & D for D in classes if before & D), key=len)
            if len(parts) != 2 or len(parts[0]) == len(parts[1]):
                continue
            after = case.granules[Q][x]
            minority_loss, majority_loss = (Fraction(len(S - after), len(S)) for S in parts)
            if not relation(majority_loss, minority_loss):
                continue
            old_index = gini.gini_index(before, classes)
            new_index = gini.gini_index(after, classes)
            granules = {"x": x, "P": P, "Q": Q, "N(x) under P": before, "N(x) under Q": after}
            indices = {"GI under P": old_index, "GI under Q": new_index}
            yield relation(new_index, old_index), granules | indices


def check_index_rises_if_majority_loses_more(case: StatementCase) -> StatementInstances:
    """Check that a granule's GI rises when its majority class loses the larger fraction."""
    return _compare_impurities(case, operator.gt)


def check_index_is_constant_if_losses_are_equal(case: StatementCase) -> StatementInstances:
    """Check that a granule's GI is unchanged when its two classes lose equal fractions."""
    return _compare_impurities(case, operator.eq)


def check_index_falls_if_majority_loses_less(case: StatementCase) -> StatementInstances:
    """Check that a granule's GI falls when its majority class loses the smaller fraction."""
    return _compare_impurities(case, operator.lt)


def check_convergence_to_table_index(case: StatementCase) -> StatementInstances:
    """Check that at a radius above every distance, NGI and NCGI equal the whole table's GI."""
    cells = [cell for row in case.rows for cell in row]
    radius = 1 + len(case.all_features) * (max(cells) - min(cells))
    N = case.replace_parameters(radius=radius).system.granules([0])
    table_index = gini.gini_index(case.system.universe, case.system.classes)
    for name, measure in (("NGI", _bind_ngi(case)), ("NCGI", _bind_ncgi(case))):
        yield compare_sides(measure(N), table_index, measure=name)


def check_search_is_quadratic(case: StatementCase) -> StatementInstances:
    """Check that the search scores at most (m² + m) / 2 candidates."""
    result = select_features(case, "hangi")
    steps = (*result.steps, result.stop_event.rejected_step)
    candidate_count = sum(len(step.features) for step in steps if step)
    m = len(case.all_features)
    yield candidate_count <= (m * m + m) // 2, {"m": m, "candidates scored": candidate_count}
