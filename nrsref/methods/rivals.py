"""Reconstructions of the methods that the bonje and fnsije papers name without defining."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from nrsref.fast import FuzzyScorer, VectorizedNeighborhoodSystem
from nrsref.fast.measures import rivals as fast_rivals
from nrsref.methods import bonje, fnsije
from nrsref.methods.granulations import FUZZY_NEIGHBORHOOD
from nrsref.methods.measures import BoundaryCheck, Formula, SubsetMeasure
from nrsref.methods.method import Method
from nrsref.methods.scorers import score_by_counts, score_by_granules
from nrsref.methods.vpnrs import is_near_alpha
from nrsref.reference import NeighborhoodSystem, rivals
from nrsref.reference.fnsije import fuzzy_decision, fuzzy_granules
from nrsref.scorer import Scorer, Subset
from nrsref.search import GainSearch, ReachSearch, Step


def _make_variable_precision_scorer(system: NeighborhoodSystem) -> Scorer:
    alpha = system.parameters.alpha
    return fnsije.make_fuzzy_decision_scorer(
        system, partial(rivals.variable_precision_dependency, alpha=alpha)
    )


def _make_fast_variable_precision_scorer(system: VectorizedNeighborhoodSystem) -> Scorer:
    return FuzzyScorer(system, fast_rivals.make_variable_precision_measure(system))


def _make_conditional_entropy_scorer(system: NeighborhoodSystem) -> Scorer:
    return fnsije.make_fuzzy_decision_scorer(
        system, lambda granules, _, decision: rivals.fuzzy_conditional_entropy(granules, decision)
    )


def _is_on_alpha(
    system: NeighborhoodSystem, subsets: Sequence[Subset], rounds: Sequence[Step]
) -> bool:
    """Return whether an inclusion in a sample's own class is within rounding error of alpha."""
    decision = fuzzy_decision(system)
    labels = system.table.labels.tolist()
    alpha = Fraction(system.parameters.alpha)
    return any(
        is_near_alpha(rivals.fuzzy_inclusion(granule, decision[labels[x]]), alpha)
        for subset in subsets
        for x, granule in fuzzy_granules(system, subset).items()
    )


MAJORITY_DEPENDENCY = SubsetMeasure(
    description="the share of granules in which no class outnumbers that of x",
    formula=Formula(
        "γ = |{x : |N(x) ∩ [x]| = max_k |N(x) ∩ D_k|}| / |U|",
        r"\gamma = \frac{|\{x : |N(x) \cap [x]| = \max_k |N(x) \cap D_k|\}|}{|U|}",
    ),
    better="higher",
    reference=score_by_granules(rivals.majority_dependency),
    fast=score_by_counts(fast_rivals.MAJORITY_DEPENDENCY),
    empty_score="zero",
    # Equal counts divided by n give equal floats.
    is_float_exact=lambda score: True,
)

NEIGHBORHOOD_JOINT_ENTROPY = SubsetMeasure(
    description="how finely the granules and the classes together divide the samples",
    formula=Formula(
        "H = −(1/n) Σ_x log2(|N(x) ∩ [x]| / n)",
        r"H = -\frac{1}{n} \sum_x \log_2 \frac{|N(x) \cap [x]|}{n}",
    ),
    better="higher",
    reference=score_by_granules(rivals.joint_entropy),
    fast=score_by_counts(fast_rivals.JOINT_ENTROPY),
    needs_variable_size=True,
    is_monotone=True,
)

DECISION_ENTROPY = SubsetMeasure(
    description="how far each granule is from being the class of x",
    formula=Formula(
        "H = −(1/n) Σ_x log2(|N(x) ∩ [x]|² / (|N(x)| |[x]|))",
        r"H = -\frac{1}{n} \sum_x \log_2 \frac{|N(x) \cap [x]|^2}{|N(x)|\,|[x]|}",
    ),
    better="lower",
    reference=score_by_granules(rivals.decision_entropy),
    fast=score_by_counts(fast_rivals.DECISION_ENTROPY),
)

UNDISCERNED_PAIRS = SubsetMeasure(
    description="how many pairs of different classes are still neighbors",
    formula=Formula(
        "pairs = (1/2) Σ_x |N(x) − [x]|",
        r"\text{pairs} = \frac{1}{2} \sum_x |N(x) \setminus [x]|",
    ),
    better="lower",
    reference=score_by_granules(rivals.undiscerned_pair_count),
    fast=score_by_counts(fast_rivals.UNDISCERNED_PAIRS),
    is_monotone=True,
    # The score is a count.
    is_float_exact=lambda score: True,
)

FUZZY_VARIABLE_PRECISION = SubsetMeasure(
    description="the share of fuzzy granules that lie nearly inside their fuzzy class",
    formula=Formula(
        "γ = |{x : c(x) / |N(x)| ≥ alpha}| / |U|,  c(x) = |α(x) ∩ FD_[x]|",
        r"\gamma = \frac{|\{x : c(x) / |N(x)| \ge \text{alpha}\}|}{|U|},\quad"
        r" c(x) = |\alpha(x) \cap \mathrm{FD}_{[x]}|",
    ),
    better="higher",
    reference=_make_variable_precision_scorer,
    fast=_make_fast_variable_precision_scorer,
    options=("alpha",),
    needs_memberships=True,
    # Equal counts divided by n give equal floats.
    is_float_exact=lambda score: True,
    boundary_checks=(fnsije.MEMBERSHIP_CHECK, BoundaryCheck("on-alpha", _is_on_alpha)),
)

FUZZY_CONDITIONAL_ENTROPY = SubsetMeasure(
    description="the entropy of the fuzzy classes inside the fuzzy granules",
    formula=Formula(
        "H = −Σ_x Σ_k (c_k / n) log2(c_k / |N(x)|),  c_k = |α(x) ∩ FD_k|",
        r"H = -\sum_x \sum_k \frac{c_k}{n} \log_2 \frac{c_k}{|N(x)|},\quad"
        r" c_k = |\alpha(x) \cap \mathrm{FD}_k|",
    ),
    better="lower",
    reference=_make_conditional_entropy_scorer,
    fast=partial(FuzzyScorer, measure=fast_rivals.FUZZY_CONDITIONAL_ENTROPY),
    needs_memberships=True,
    boundary_checks=(fnsije.MEMBERSHIP_CHECK,),
)

_make_bonje_rival = partial(
    Method, paper=bonje.PAPER, citation="named in bonje, not defined there", grids=bonje.BONJE.grids
)
_make_fnsije_rival = partial(
    Method,
    paper=fnsije.PAPER,
    citation="named in fnsije, not defined there",
    granulation=FUZZY_NEIGHBORHOOD,
    grids=fnsije.FNSIJE.grids,
)

MAJORITY = _make_bonje_rival(
    name="majority",
    title="majority dependency, a reconstruction of MDNRS",
    reconstructs="MDNRS",
    measure=MAJORITY_DEPENDENCY,
    strategy=GainSearch(),
)
JOINT_ENTROPY = _make_bonje_rival(
    name="joint-entropy",
    title="joint entropy, a reconstruction of EGGS",
    reconstructs="EGGS",
    measure=NEIGHBORHOOD_JOINT_ENTROPY,
    strategy=ReachSearch(),
)
DECISION_ENTROPY_METHOD = _make_bonje_rival(
    name="decision-entropy",
    title="decision entropy, a reconstruction of FSDNE's measure",
    reconstructs="FSDNE's measure",
    measure=DECISION_ENTROPY,
    strategy=GainSearch(),
)
JOHNSON = _make_bonje_rival(
    name="johnson",
    title="Johnson's greedy cover, a reconstruction of CDA",
    reconstructs="CDA",
    measure=UNDISCERNED_PAIRS,
    strategy=ReachSearch(),
    defaults={"metric": "chebyshev"},
)
FNRS_VP = _make_fnsije_rival(
    name="fnrs-vp",
    title="variable precision fuzzy dependency, a reconstruction of FNRS",
    reconstructs="FNRS",
    measure=FUZZY_VARIABLE_PRECISION,
    strategy=GainSearch(),
)
FUZZY_CONDITIONAL_ENTROPY_METHOD = _make_fnsije_rival(
    name="fuzzy-conditional-entropy",
    title="fuzzy conditional entropy, a reconstruction of FNCE",
    reconstructs="FNCE",
    measure=FUZZY_CONDITIONAL_ENTROPY,
    strategy=ReachSearch(),
)
