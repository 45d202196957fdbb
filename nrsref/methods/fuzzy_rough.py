"""Fuzzy-rough QuickReduct (Jensen and Shen 2009)."""

from nrsref.fast.measures.fuzzy_rough import make_fuzzy_rough_scorer
from nrsref.methods.granulations import FUZZY_SIMILARITY
from nrsref.methods.measures import Formula, SubsetMeasure
from nrsref.methods.method import Method
from nrsref.methods.scorers import SubsetFunctionScorer
from nrsref.reference import NeighborhoodSystem, fuzzy_rough
from nrsref.reference.fnsije import fuzzy_granules
from nrsref.scorer import Scorer
from nrsref.search import ReachSearch


def _make_reference_scorer(system: NeighborhoodSystem) -> Scorer:
    # A standard deviation is a rounded root, so a fraction would claim a false exactness.
    return SubsetFunctionScorer(
        lambda subset: float(fuzzy_rough.dependency(fuzzy_granules(system, subset), system.classes))
    )


FUZZY_ROUGH_DEPENDENCY = SubsetMeasure(
    description="how dissimilar each sample is from the most similar one of another class",
    formula=Formula(
        "γ = (1/n) Σ_x POS(x),  POS(x) = 1 − max_{y ∉ [x]} R(x, y)",
        r"\gamma = \frac{1}{n} \sum_x \mathrm{POS}(x),\quad"
        r" \mathrm{POS}(x) = 1 - \max_{y \notin [x]} R(x, y)",
    ),
    better="higher",
    reference=_make_reference_scorer,
    fast=make_fuzzy_rough_scorer,
    needs_memberships=True,
    is_monotone=True,
    # At 1, every term is capped at exactly 1.
    is_float_exact=lambda score: score in (0, 1),
)

FUZZY_ROUGH = Method(
    name="fuzzy-rough",
    title="fuzzy-rough QuickReduct",
    granulation=FUZZY_SIMILARITY,
    measure=FUZZY_ROUGH_DEPENDENCY,
    strategy=ReachSearch(),
    citation="Jensen and Shen 2009",
    grids={"max_features": "1:10:1"},
)
