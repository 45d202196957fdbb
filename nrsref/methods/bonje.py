"""BONJE (Xu et al. 2021)."""

from nrsref.fast.measures import count_measures
from nrsref.methods.measures import Formula, SubsetMeasure
from nrsref.methods.method import Method, Paper
from nrsref.methods.scorers import score_by_counts, score_by_granules
from nrsref.reference import bonje
from nrsref.scores import is_close
from nrsref.search import CandidateEvaluator, ReachSearch, Stop

PAPER = Paper(
    key="bonje",
    authors="Xu, Qu, Yuan, Yang",
    year=2021,
    title="Feature Selection Combining Information Theory View and Algebraic View in the "
    "Neighborhood Decision System",
    venue="Entropy 23(6):704",
    doi="10.3390/e23060704",
)


def _diagnose_zero_entropy(stop: Stop, dependency: CandidateEvaluator) -> str:
    """Tell apart the two causes of a joint entropy of 0: perfect granules, and no pure granule."""
    if is_close(dependency.full_score, 0):
        return (
            "the classes are inseparable: even under all features every granule holds several "
            "classes"
        )
    if stop.rejected_step is None or is_close(dependency.evaluate_candidates((), None).score, 1):
        return (
            "the classes are perfectly separated: every granule equals its class, and the joint "
            "entropy scores that 0, as it does a useless feature"
        )
    return (
        "the classes are inseparable by any one feature: every granule holds several classes, so "
        "each scores 0, although all features together separate "
        f"{float(dependency.full_score):.0%} of the samples"
    )


JOINT_ENTROPY = SubsetMeasure(
    description="the share of pure granules times an entropy of granules and classes",
    formula=Formula(
        "H = −(P/n) Σ_x log10(|N(x) ∩ [x]|² / (|N(x) ∪ [x]| |[x]|)),  P = |POS| / n",
        r"H = -\frac{P}{n} \sum_x \log_{10} \frac{|N(x) \cap [x]|^2}{|N(x) \cup [x]|\,|[x]|},\quad"
        r" P = \frac{|\mathrm{POS}|}{n}",
    ),
    better="higher",
    reference=score_by_granules(bonje.joint_entropy),
    fast=score_by_counts(count_measures.JOINT_ENTROPY),
    empty_score="zero",
    diagnose_empty_selection=_diagnose_zero_entropy,
)

BONJE = Method(
    name="bonje",
    title="neighborhood joint entropy",
    measure=JOINT_ENTROPY,
    strategy=ReachSearch(stalls_at_zero=True),
    paper=PAPER,
    citation="bonje eq. 23",
    grids={"radius": "0.05:1:0.05"},
)
