"""The types and the forms of statement that several papers share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from nrsref.api import select
from nrsref.claims.cases import StatementCase
from nrsref.reference import Granules
from nrsref.scorer import Subset
from nrsref.scores import Score, is_close, is_greater
from nrsref.selection import Result

StatementInstance = tuple[bool, Mapping[str, Any]]
"""Whether a statement is true for one choice of its variables, and those variables by name."""
StatementInstances = Iterator[StatementInstance]

OrderRelation = Callable[[Any, Any], bool]
GranuleQuantity = Callable[[Granules], Any]


def is_less_or_close(a: Score, b: Score) -> bool:
    """Return whether `a` <= `b`, within the tolerance of scores."""
    return not is_greater(a, b)


def is_greater_or_close(a: Score, b: Score) -> bool:
    """Return whether `a` >= `b`, within the tolerance of scores."""
    return not is_greater(b, a)


def compare_sides(left: Score, right: Score, **variables: Any) -> StatementInstance:
    """Return the instance of the equation `left` = `right` for `variables`."""
    return is_close(left, right), {**variables, "left side": left, "right side": right}


def compare_across_subsets(
    case: StatementCase,
    name: str,
    quantity: GranuleQuantity,
    relation: OrderRelation,
    **variables: Any,
) -> StatementInstances:
    """Test `relation` between `quantity` under P and under each proper superset Q.

    `name` labels the quantity, and `variables` are added to every instance.
    """
    values = {B: quantity(N) for B, N in case.granules.items()}
    for P, Q in case.nested_subsets:
        operands = {f"{name} under P": values[P], f"{name} under Q": values[Q]}
        yield relation(values[P], values[Q]), {**variables, "P": P, "Q": Q, **operands}


def compare_across_radii(
    case: StatementCase,
    name: str,
    quantity: GranuleQuantity,
    relation: OrderRelation,
    **variables: Any,
) -> StatementInstances:
    """Test `relation` between `quantity` at a smaller and at a larger radius, under every subset.

    `name` labels the quantity, and `variables` are added to every instance.
    """
    for smaller, larger in case.radius_pairs:
        for B in case.granules:
            before = quantity(smaller.granules[B])
            after = quantity(larger.granules[B])
            operands = {
                f"{name} at {smaller.radius:g}": before,
                f"{name} at {larger.radius:g}": after,
            }
            yield relation(before, after), {**variables, "B": B, **operands}


def select_features(case: StatementCase, method: str, **options: Any) -> Result:
    """Run `method` with `options` on `case`, using the reference engine."""
    options |= {"radius": case.radius, "metric": case.metric, "scale": "none"}
    return select(case.table, method, engine="reference", **options)


def remove_feature(subset: Subset, feature: int) -> Subset:
    """Return `subset` without `feature`."""
    return tuple(other for other in subset if other != feature)
