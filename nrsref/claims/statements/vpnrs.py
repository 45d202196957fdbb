"""The statements of the VPNRS paper, whose term for the dependency φ is dependence."""

import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from itertools import pairwise

from nrsref.claims.cases import StatementCase
from nrsref.claims.statements.common import (
    GranuleQuantity,
    OrderRelation,
    StatementInstances,
    compare_across_radii,
    compare_across_subsets,
    is_greater_or_close,
    is_less_or_close,
    remove_feature,
    select_features,
)
from nrsref.reference import Granules, vpnrs
from nrsref.scorer import Subset

_DESCENDING_ALPHAS = (1, 0.9, 0.75, 0.5)
_BETAS = (0, 0.49)


def _bind_region(case: StatementCase) -> GranuleQuantity:
    return partial(vpnrs.positive_region, classes=case.system.classes, alpha=case.alpha)


def _bind_dependence(case: StatementCase) -> GranuleQuantity:
    return partial(vpnrs.dependence, classes=case.system.classes, alpha=case.alpha)


def _bind_inclusions(case: StatementCase) -> GranuleQuantity:
    def list_inclusions(granules: Granules) -> list[Fraction]:
        inclusions = vpnrs.class_inclusions(granules, case.system.classes)
        return [inclusions[x] for x in sorted(inclusions)]

    return list_inclusions


def _make_elementwise(relation: OrderRelation) -> OrderRelation:
    return lambda left, right: all(map(relation, left, right, strict=True))


def _compute_dependence(case: StatementCase, subset: Subset) -> Fraction:
    return vpnrs.dependence(case.system.granules(subset), case.system.classes, case.alpha)


def check_size_range(case: StatementCase) -> StatementInstances:
    """Check that granule and swarm sizes lie in [1 / |U|, 1], and both forms of GM agree."""
    n = case.sample_count
    for B, N in case.granules.items():
        swarm_size = vpnrs.swarm_size(N)
        pair_count = sum(map(len, N.values()))
        sizes = [swarm_size, *(vpnrs.granule_size(N, x) for x in N)]
        is_in_range = all(Fraction(1, n) <= size <= 1 for size in sizes)
        yield is_in_range and swarm_size == Fraction(pair_count, n * n), {"P": B, "GM": swarm_size}


def check_inclusion_follows_difference(case: StatementCase) -> StatementInstances:
    """Check that I(S, T) rises as S - T shrinks, and is 1 if and only if S is a subset of T."""
    T = case.system.classes[0]
    for S, R in pairwise(case.granules[0,].values()):
        degree = vpnrs.inclusion_degree(S, T, case.system.universe)
        other_degree = vpnrs.inclusion_degree(R, T, case.system.universe)
        is_monotone = (len(S - T) < len(R - T)) == (degree > other_degree)
        yield is_monotone and (degree == 1) == (S <= T), {"S": S, "T": T, "I(S, T)": degree}


def check_inclusion_grows_with_features(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers any sample's inclusion in its class."""
    return compare_across_subsets(case, "I", _bind_inclusions(case), _make_elementwise(operator.le))


def check_inclusion_falls_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never raises any sample's inclusion in its class."""
    return compare_across_radii(case, "I", _bind_inclusions(case), _make_elementwise(operator.ge))


def check_lower_is_subset_of_upper(case: StatementCase) -> StatementInstances:
    """Check that the lower approximation of D is a subset of the upper one."""
    for B, N in case.granules.items():
        lower = vpnrs.positive_region(N, case.system.classes, case.alpha)
        for beta in _BETAS:
            upper = vpnrs.upper_approximation(N, case.system.classes, beta)
            variables = {"P": B, "α": case.alpha, "β": beta, "lower": lower, "upper": upper}
            yield lower <= upper, variables


def check_region_grows_with_features(case: StatementCase) -> StatementInstances:
    """Check that adding features never removes a sample from the positive region."""
    return compare_across_subsets(case, "POS", _bind_region(case), operator.le, α=case.alpha)


def check_region_shrinks_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never adds a sample to the positive region."""
    return compare_across_radii(case, "POS", _bind_region(case), operator.ge, α=case.alpha)


def check_dependence_grows_with_features(case: StatementCase) -> StatementInstances:
    """Check that adding features never lowers the dependence."""
    return compare_across_subsets(case, "φ", _bind_dependence(case), is_less_or_close, α=case.alpha)


def check_dependence_grows_strictly(case: StatementCase) -> StatementInstances:
    """Check that adding features always raises the dependence."""
    return compare_across_subsets(case, "φ", _bind_dependence(case), operator.lt, α=case.alpha)


def check_dependence_falls_with_radius(case: StatementCase) -> StatementInstances:
    """Check that a larger radius never raises the dependence."""
    dependence = _bind_dependence(case)
    return compare_across_radii(case, "φ", dependence, is_greater_or_close, α=case.alpha)


def check_dependence_falls_with_alpha(case: StatementCase) -> StatementInstances:
    """Check that a lower α never lowers the dependence."""
    for B, N in case.granules.items():
        dependences = {
            f"φ at α {alpha}": vpnrs.dependence(N, case.system.classes, alpha)
            for alpha in _DESCENDING_ALPHAS
        }
        yield list(dependences.values()) == sorted(dependences.values()), {"P": B} | dependences


def check_reduct_has_no_redundancy(case: StatementCase) -> StatementInstances:
    """Check that every feature of a reduct is independent in it, by Definition 11."""
    for B in case.granules:
        if vpnrs.is_reduct(case.system, B, case.alpha):
            is_true = all(vpnrs.is_independent(case.system, f, B, case.alpha) for f in B)
            yield is_true, {"α": case.alpha, "reduct": B}


def check_empty_dependence_is_zero(case: StatementCase) -> StatementInstances:
    """Check that by Definition 10, the dependence of the empty subset is 0."""
    dependence = _compute_dependence(case, ())
    yield dependence == 0, {"α": case.alpha, "φ of the empty subset": dependence}


def _run_first_iteration(case: StatementCase, *, resets_maximum: bool) -> StatementInstances:
    """Run lines 4 to 18 of Algorithm 1 once, and test whether they select the best feature."""
    dependences = {f: _compute_dependence(case, (f,)) for f in case.system.features}
    running_maximum = Fraction(0)
    selected = None
    for f, dependence in dependences.items():
        if resets_maximum:
            running_maximum = Fraction(0)
        if dependence > running_maximum:
            running_maximum = dependence
            selected = f
    if selected is not None:
        actual = dependences[selected]
        maximum = max(dependences.values())
        variables = {"α": case.alpha, "pick": (selected,), "its φ": actual, "best φ": maximum}
        yield actual == maximum, variables


def check_printed_loop_finds_maximum(case: StatementCase) -> StatementInstances:
    """Check that with max reset for every candidate, the loop finds the highest dependence."""
    return _run_first_iteration(case, resets_maximum=True)


def check_loop_finds_maximum(case: StatementCase) -> StatementInstances:
    """Check that with max set to 0 once, the loop finds the highest dependence."""
    return _run_first_iteration(case, resets_maximum=False)


def _test_last_step(case: StatementCase, *, as_printed: bool) -> StatementInstances:
    result = select_features(case, "vpnrs", alpha=case.alpha, as_printed=as_printed)
    if result.selected:
        significance = result.steps[-1].significance or 0
        variables = {"α": case.alpha, "result": result.selected, "last significance": significance}
        yield significance > 0, variables


def check_printed_last_step_improves(case: StatementCase) -> StatementInstances:
    """Check that if a significance of 0 is accepted, the last feature raises the dependence."""
    return _test_last_step(case, as_printed=True)


def check_last_step_improves(case: StatementCase) -> StatementInstances:
    """Check that if the significance must be positive, the last feature raises the dependence."""
    return _test_last_step(case, as_printed=False)


def _compare_dependences(
    case: StatementCase, selected: Subset, relation: OrderRelation, subsets: Iterable[Subset]
) -> StatementInstances:
    """Test `relation` between the dependence of `selected` and that of each of `subsets`."""
    result_dependence = _compute_dependence(case, selected)
    variables = {"α": case.alpha, "result": selected, "its φ": result_dependence}
    for P in subsets:
        dependence = _compute_dependence(case, P)
        yield relation(result_dependence, dependence), variables | {"P": P, "φ of P": dependence}


def check_result_preserves_dependence(case: StatementCase) -> StatementInstances:
    """Check that a non-empty result has the dependence of all features."""
    selected = select_features(case, "vpnrs", alpha=case.alpha).selected
    if selected:
        yield from _compare_dependences(case, selected, operator.eq, [case.system.features])


def check_result_is_minimal(case: StatementCase) -> StatementInstances:
    """Check that in a result of several features, removing any one lowers the dependence."""
    selected = select_features(case, "vpnrs", alpha=case.alpha).selected
    if len(selected) > 1:
        subsets = [remove_feature(selected, f) for f in selected]
        yield from _compare_dependences(case, selected, operator.gt, subsets)
