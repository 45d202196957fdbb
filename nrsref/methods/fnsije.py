"""FNSIJE (Xu, Yuan and Ma 2022), and the fuzzy neighborhood dependency that it builds on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from nrsref.fast import FuzzyScorer
from nrsref.methods.gini import DEPENDENCY
from nrsref.methods.granulations import FUZZY_NEIGHBORHOOD
from nrsref.methods.measures import BoundaryCheck, Formula, SubsetMeasure
from nrsref.methods.method import Method, Paper
from nrsref.methods.scorers import SubsetFunctionScorer
from nrsref.reference import Classes, FuzzyGranules, FuzzySet, NeighborhoodSystem, fnsije
from nrsref.scorer import Scorer, Subset
from nrsref.scores import Score, is_close
from nrsref.search import CandidateEvaluator, GainSearch, ReachSearch, Step, Stop

PAPER = Paper(
    key="fnsije",
    authors="Xu, Yuan, Ma",
    year=2022,
    title="Feature selection using self-information and entropy-based uncertainty measure for "
    "fuzzy neighborhood rough set",
    venue="Complex & Intelligent Systems 8:287",
    doi="10.1007/s40747-021-00356-3",
)

_GRIDS = {"radius": "0:0.95:0.05"}
_MEMBERSHIP_MARGIN = 1e-9


def make_fuzzy_decision_scorer(
    system: NeighborhoodSystem,
    function: Callable[[FuzzyGranules, Classes, Sequence[FuzzySet]], Score],
) -> Scorer:
    """Return a scorer that passes the fuzzy granules, the classes and FD to `function`."""
    # The fuzzy decision comes from all features, and stays fixed during the search.
    get_decision = cache(lambda: fnsije.fuzzy_decision(system))

    def score_subset(subset: Subset) -> Score:
        return function(fnsije.fuzzy_granules(system, subset), system.classes, get_decision())

    return SubsetFunctionScorer(score_subset)


def _has_positive_region(dependency: CandidateEvaluator) -> bool:
    """Without a pure granule, the entropy factor can be 0 and reward a useless subset."""
    return not is_close(dependency.full_score, 0)


def _diagnose_empty_positive_region(stop: Stop, dependency: CandidateEvaluator) -> str:
    return (
        "even under all features every granule holds several classes, so the score is meaningless"
    )


def _is_on_membership(
    system: NeighborhoodSystem, subsets: Sequence[Subset], rounds: Sequence[Step]
) -> bool:
    """Return whether a membership is within rounding error of the fuzzy decision, below 1."""
    decision = fnsije.fuzzy_decision(system)
    bounds = {y: [float(fuzzy_class[y]) for fuzzy_class in decision] for y in system.universe}
    return any(
        abs(degree - bound) <= _MEMBERSHIP_MARGIN and not degree == bound == 1
        for subset in subsets
        for granule in fnsije.fuzzy_granules(system, subset).values()
        for y, degree in zip(granule, map(float, granule.values()), strict=True)
        for bound in bounds[y]
    )


MEMBERSHIP_CHECK = BoundaryCheck("on-membership", _is_on_membership)

FUZZY_JOINT_ENTROPY = SubsetMeasure(
    description="the roughness of the classes times the entropy of fuzzy granules",
    formula=Formula(
        "FNSIJE = I4 × FNE,  FNE = −(1/n) Σ_x Σ_k p log2 p,  p = |α(x) ∩ FD_k| / n",
        r"\mathrm{FNSIJE} = I^4 \cdot \mathrm{FNE},\quad"
        r" \mathrm{FNE} = -\frac{1}{n} \sum_x \sum_k p \log_2 p,\quad"
        r" p = \frac{|\alpha(x) \cap \mathrm{FD}_k|}{n}",
    ),
    better="lower",
    reference=partial(make_fuzzy_decision_scorer, function=fnsije.fnsije),
    fast=FuzzyScorer,
    empty_score="none",
    needs_memberships=True,
    is_applicable=_has_positive_region,
    diagnose_empty_selection=_diagnose_empty_positive_region,
    boundary_checks=(MEMBERSHIP_CHECK,),
)

FNSIJE = Method(
    name="fnsije",
    title="fuzzy neighborhood self-information and joint entropy",
    granulation=FUZZY_NEIGHBORHOOD,
    measure=FUZZY_JOINT_ENTROPY,
    strategy=ReachSearch(),
    paper=PAPER,
    citation="fnsije eq. 28",
    defaults={"prune": True},
    grids=_GRIDS,
)

FNSIJE_KS = replace(
    FNSIJE,
    name="fnsije-ks",
    title="fnsije after a Kolmogorov-Smirnov filter",
    defaults={**FNSIJE.defaults, "prefilter": "ks"},
)

FNRS = Method(
    name="fnrs",
    title="fuzzy neighborhood dependency",
    granulation=FUZZY_NEIGHBORHOOD,
    measure=DEPENDENCY,
    strategy=GainSearch(),
    paper=PAPER,
    citation="fnsije eq. 8",
    grids=_GRIDS,
)
