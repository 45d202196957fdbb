"""NSUNCMI (Wang et al. 2023), and the ranking criteria that the paper compares it with."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nrsref.fast import ObjectiveScorer, RankScorer
from nrsref.fast.measures import criteria as fast_criteria
from nrsref.methods.measures import BoundaryCheck, Formula, RankingCriterion
from nrsref.methods.method import Method, Paper
from nrsref.methods.scorers import iter_with_progress, score_by_criterion
from nrsref.progress import ProgressCallback
from nrsref.reference import NeighborhoodSystem, criteria, nsuncmi
from nrsref.scorer import CandidateScores, FeatureIndices, Subset
from nrsref.scores import is_rounding_sensitive
from nrsref.search import RankSearch, Step

PAPER = Paper(
    key="nsuncmi",
    authors="Wang, Guo, Han, Ning",
    year=2023,
    title="A novel feature selection method considering feature interaction in neighborhood "
    "rough set",
    venue="Intelligent Data Analysis 27(2):345",
    doi="10.3233/IDA-216447",
)


class _ReferenceObjectiveScorer:
    """Scores candidates by J, and returns its three terms with the scores."""

    def __init__(self, system: NeighborhoodSystem) -> None:
        self._system = system

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        as_printed = self._system.parameters.as_printed
        candidate_terms = [
            nsuncmi.objective_terms(self._system, candidate, subset, as_printed)
            for candidate in iter_with_progress(candidates, on_progress)
        ]
        scores = np.array([nsuncmi.combine(**terms) for terms in candidate_terms])
        terms_by_name = {
            name: np.array([terms[name] for terms in candidate_terms])
            for name in candidate_terms[0]
        }
        return scores, terms_by_name


def _has_near_redundancy(
    system: NeighborhoodSystem, subsets: Sequence[Subset], rounds: Sequence[Step]
) -> bool:
    """Return whether rounding could change which features FCBF finds irrelevant or redundant."""
    if any(not step.subset and is_rounding_sensitive(step.score, 0) for step in rounds):
        return True
    return any(
        is_rounding_sensitive(
            nsuncmi.relevance(system, candidate), nsuncmi.redundancy(system, candidate, selected)
        )
        for step in rounds
        for candidate in step.features
        for selected in step.subset
    )


# The paper gives no radius grid. Its granules are intersections of single features' intervals,
# and above 0.5 an interval covers most of a feature's range.
_make_method = partial(
    Method,
    paper=PAPER,
    citation="nsuncmi Table 1",
    strategy=RankSearch(),
    defaults={"metric": "chebyshev"},
    grids={"radius": "0.05:0.5:0.05"},
)
_make_criterion = partial(
    RankingCriterion, description="what a feature tells about the class, beside earlier picks"
)

NSUNCMI = _make_method(
    name="nsuncmi",
    title="relevance, redundancy and interaction",
    citation="nsuncmi section 4.1.4",
    measure=RankingCriterion(
        description="a feature's relevance, less its redundancy, plus its interaction",
        formula=Formula(
            "J(f) = NSU(f; d) − (1/|S|) Σ_s NSU(f; s) + (1/|C − S|) Σ_g NCMI(g; d | f)",
            r"J(f) = \mathrm{NSU}(f; d) - \frac{1}{|S|} \sum_s \mathrm{NSU}(f; s)"
            r" + \frac{1}{|C - S|} \sum_g \mathrm{NCMI}(g; d \mid f)",
        ),
        reference=_ReferenceObjectiveScorer,
        fast=ObjectiveScorer,
        needs_variable_size=True,
        uses_all_pairs=True,
        has_printed_variant=True,
    ),
)

MIM = _make_method(
    name="mim",
    title="mutual information maximization",
    measure=RankingCriterion(
        description="what each feature alone tells about the class",
        formula=Formula("J(f) = I(f; d)", "J(f) = I(f; d)"),
        reference=score_by_criterion(criteria.mim),
        fast=partial(RankScorer, criterion=fast_criteria.mim, uses_selected=False),
    ),
)

MIFS = _make_method(
    name="mifs",
    title="mutual information feature selection",
    measure=_make_criterion(
        formula=Formula("J(f) = I(f; d) − β Σ_s I(f; s)", r"J(f) = I(f; d) - \beta \sum_s I(f; s)"),
        reference=score_by_criterion(criteria.mifs, options=("beta",)),
        fast=partial(RankScorer, criterion=fast_criteria.mifs),
        needs_variable_size=True,
        options=("beta",),
    ),
)

MRMR = _make_method(
    name="mrmr",
    title="minimum redundancy, maximum relevance",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = I(f; d) − (1/|S|) Σ_s I(f; s)", r"J(f) = I(f; d) - \frac{1}{|S|} \sum_s I(f; s)"
        ),
        reference=score_by_criterion(criteria.mrmr),
        fast=partial(RankScorer, criterion=fast_criteria.mrmr),
        needs_variable_size=True,
    ),
)

JMI = _make_method(
    name="jmi",
    title="joint mutual information",
    citation="nsuncmi Table 1, the row named JMIM",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = I(f; d) − (1/|S|) Σ_s (I(f; s) − I(f; s | d))",
            r"J(f) = I(f; d) - \frac{1}{|S|} \sum_s \bigl(I(f; s) - I(f; s \mid d)\bigr)",
        ),
        reference=score_by_criterion(criteria.jmi),
        fast=partial(RankScorer, criterion=fast_criteria.jmi),
    ),
)

JMIM = _make_method(
    name="jmim",
    title="joint mutual information maximization",
    citation="named in nsuncmi Table 1",
    measure=_make_criterion(
        formula=Formula("J(f) = min_s I(f, s; d)", r"J(f) = \min_s I(f, s; d)"),
        reference=score_by_criterion(criteria.jmim),
        fast=partial(RankScorer, criterion=fast_criteria.jmim),
    ),
)

MRI = _make_method(
    name="mri",
    title="maximum relevance and independence",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = I(f; d) + Σ_s (I(f; d | s) + I(s; d | f))",
            r"J(f) = I(f; d) + \sum_s \bigl(I(f; d \mid s) + I(s; d \mid f)\bigr)",
        ),
        reference=score_by_criterion(criteria.mri),
        fast=partial(RankScorer, criterion=fast_criteria.mri),
    ),
)

CMIM = _make_method(
    name="cmim",
    title="conditional mutual information maximization",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = I(f; d) − max_s (I(f; s) − I(f; s | d))",
            r"J(f) = I(f; d) - \max_s \bigl(I(f; s) - I(f; s \mid d)\bigr)",
        ),
        reference=score_by_criterion(criteria.cmim),
        fast=partial(RankScorer, criterion=fast_criteria.cmim),
    ),
)

IWFS = _make_method(
    name="iwfs",
    title="interaction weight, a reconstruction of IWFS",
    reconstructs="IWFS",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = (w + 1) SU(f; d),  w = Π_s (1 + I(f; s; d) / (H(f) + H(s)))",
            r"J(f) = (w + 1)\,\mathrm{SU}(f; d),\quad"
            r" w = \prod_s \Bigl(1 + \frac{I(f; s; d)}{H(f) + H(s)}\Bigr)",
        ),
        reference=score_by_criterion(criteria.iwfs),
        fast=partial(RankScorer, criterion=fast_criteria.iwfs),
    ),
)

FIM = _make_method(
    name="fim",
    title="feature interaction maximization",
    measure=_make_criterion(
        formula=Formula("J(f) = I(f; d) + min_s I(f; s; d)", r"J(f) = I(f; d) + \min_s I(f; s; d)"),
        reference=score_by_criterion(criteria.fim),
        fast=partial(RankScorer, criterion=fast_criteria.fim),
    ),
)

IGIS = _make_method(
    name="igis",
    title="interaction information-guided search",
    measure=_make_criterion(
        formula=Formula(
            "J(f) = I(f; d) + (1/|S|) Σ_s I(f; s; d)",
            r"J(f) = I(f; d) + \frac{1}{|S|} \sum_s I(f; s; d)",
        ),
        reference=score_by_criterion(criteria.igis),
        fast=partial(RankScorer, criterion=fast_criteria.igis),
    ),
)

FCBF = _make_method(
    name="fcbf",
    title="fast correlation-based filter, a reconstruction of FCBF",
    reconstructs="FCBF",
    citation="named in nsuncmi section 5.1",
    strategy=RankSearch(stalls_at_zero=True),
    measure=RankingCriterion(
        description="a feature's relevance, or 0 once a pick makes it redundant",
        formula=Formula(
            "J(f) = SU(f; d), or 0 if SU(f; s) ≥ SU(f; d) for a selected s",
            r"J(f) = \mathrm{SU}(f; d) \text{, or 0 if } \mathrm{SU}(f; s) \ge \mathrm{SU}(f; d)"
            r" \text{ for a selected } s",
        ),
        reference=score_by_criterion(criteria.fcbf),
        fast=partial(RankScorer, criterion=fast_criteria.fcbf),
        needs_variable_size=True,
        boundary_checks=(BoundaryCheck("near-tie", _has_near_redundancy),),
    ),
)
