"""Variable precision neighborhood rough sets (Chen and Chen 2021)."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from nrsref.fast import CountScorer, VectorizedNeighborhoodSystem
from nrsref.fast.measures import count_measures
from nrsref.methods.measures import BoundaryCheck, Formula, SubsetMeasure
from nrsref.methods.method import Method, Paper
from nrsref.methods.scorers import score_by_granules
from nrsref.reference import NeighborhoodSystem, vpnrs
from nrsref.scorer import Scorer, Subset
from nrsref.search import GainSearch, Step

PAPER = Paper(
    key="vpnrs",
    authors="Chen, Chen",
    year=2021,
    title="Feature Subset Selection Based on Variable Precision Neighborhood Rough Sets",
    venue="International Journal of Computational Intelligence Systems 14(1):572",
    doi="10.2991/ijcis.d.210106.003",
)

_ALPHA_MARGIN = Fraction(1, 10**9)


def _make_reference_scorer(system: NeighborhoodSystem) -> Scorer:
    inclusion = vpnrs.INCLUSIONS[system.parameters.inclusion]
    dependence = partial(vpnrs.dependence, alpha=system.parameters.alpha, inclusion=inclusion)
    return score_by_granules(dependence)(system)


def _make_fast_scorer(system: VectorizedNeighborhoodSystem) -> Scorer:
    return CountScorer(system, count_measures.make_variable_precision_measure(system))


def is_near_alpha(degree: Fraction, alpha: Fraction) -> bool:
    """Return whether rounding could reverse the comparison of `degree` with `alpha`."""
    return degree != 1 and abs(degree - alpha) <= _ALPHA_MARGIN


def _is_on_alpha(
    system: NeighborhoodSystem, subsets: Sequence[Subset], rounds: Sequence[Step]
) -> bool:
    """Return whether an inclusion degree other than 1 is within rounding error of alpha."""
    inclusion = vpnrs.INCLUSIONS[system.parameters.inclusion]
    alpha = Fraction(system.parameters.alpha)
    for subset in subsets:
        degrees = vpnrs.class_inclusions(system.granules(subset), system.classes, inclusion)
        if any(is_near_alpha(degree, alpha) for degree in degrees.values()):
            return True
    return False


VARIABLE_PRECISION_DEPENDENCE = SubsetMeasure(
    description="the share of granules that are nearly of one class",
    formula=Formula(
        "φ = |{x : I(N(x), [x]) ≥ α}| / |U|",
        r"\varphi = \frac{|\{x : I(N(x), [x]) \ge \alpha\}|}{|U|}",
    ),
    better="higher",
    reference=_make_reference_scorer,
    fast=_make_fast_scorer,
    empty_score="zero",
    options=("alpha", "inclusion"),
    # Equal counts divided by n give equal floats.
    is_float_exact=lambda score: True,
    boundary_checks=(BoundaryCheck("on-alpha", _is_on_alpha),),
)

VPNRS = Method(
    name="vpnrs",
    title="variable precision dependence",
    measure=VARIABLE_PRECISION_DEPENDENCE,
    strategy=GainSearch(printed_takes_last=True),
    paper=PAPER,
    citation="vpnrs Def. 10",
    grids={"radius": "0.05:0.5:0.05"},
)
