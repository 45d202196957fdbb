"""`hangi-loo`, the default method. It is our own, and comes from none of the papers."""

from functools import partial

from nrsref.fast import CountScorer, VectorizedNeighborhoodSystem
from nrsref.fast.measures.leave_one_out import make_brier_measure
from nrsref.methods.automatic import AutomaticOptions
from nrsref.methods.measures import Formula, SubsetMeasure
from nrsref.methods.method import Method
from nrsref.methods.scorers import score_by_granules
from nrsref.reference import NeighborhoodSystem, leave_one_out
from nrsref.scorer import Scorer
from nrsref.search.guarded import GuardedGainSearch


def _make_reference_scorer(system: NeighborhoodSystem) -> Scorer:
    brier_score = partial(leave_one_out.brier_score, copies=leave_one_out.copies(system))
    return score_by_granules(brier_score)(system)


def _make_fast_scorer(system: VectorizedNeighborhoodSystem) -> Scorer:
    return CountScorer(system, make_brier_measure(system.table))


BRIER_SCORE = SubsetMeasure(
    description="the error of predicting each sample's class from its neighbors alone",
    formula=Formula(
        "LOO = (1/n) Σ_x Σ_k (p_k − [x ∈ D_k])²,  p_k = (c_k + |D_k|/n) / (Σ c + 1),  "
        "c_k = |(N(x) − {x}) ∩ D_k|",
        r"\mathrm{LOO} = \frac{1}{n} \sum_x \sum_k (p_k - [x \in D_k])^2,\quad"
        r" p_k = \frac{c_k + |D_k| / n}{\sum_j c_j + 1},\quad"
        r" c_k = |(N(x) \setminus \{x\}) \cap D_k|",
    ),
    better="lower",
    reference=_make_reference_scorer,
    fast=_make_fast_scorer,
)

_STRATEGY = GuardedGainSearch()

HANGI_LOO = Method(
    name="hangi-loo",
    title="leave-one-out error of the granules",
    measure=BRIER_SCORE,
    strategy=_STRATEGY,
    citation="ours, from none of the papers",
    defaults={"scale": "robust", "threshold": None},
    automatic_options=AutomaticOptions(
        strategy=_STRATEGY,
        radii=(0.15, 0.25, 0.4, 0.6, 0.9),
        max_rows=1500,
        wide_prefilter="fisher",
        max_features=200,
    ),
    grids={"radius": "0.1,0.15,0.2,0.25,0.3,0.4,0.5,0.6,0.75,0.9"},
)
