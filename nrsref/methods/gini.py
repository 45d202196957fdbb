"""HANGI and HANCGI (Zhang et al. 2023), and the four methods that the paper compares them with."""

from functools import partial

from nrsref.fast import CountScorer
from nrsref.fast.measures import count_measures
from nrsref.methods.measures import Formula, SubsetMeasure
from nrsref.methods.method import Method, Paper
from nrsref.methods.scorers import SubsetFunctionScorer, score_by_counts, score_by_granules
from nrsref.reference import baselines, fnsije, gini, neighborhood
from nrsref.search import GainSearch

PAPER = Paper(
    key="gini",
    authors="Zhang, Nie, Du et al.",
    year=2023,
    title="Feature selection based on neighborhood rough sets and Gini index",
    venue="PeerJ Computer Science 9:e1711",
    doi="10.7717/peerj-cs.1711",
)

NEIGHBORHOOD_GINI = SubsetMeasure(
    description="how mixed the granules are on average",
    formula=Formula(
        "NGI = (1/n) Σ_x GI(N(x)),  GI = 1 − Σ_k p_k²",
        r"\mathrm{NGI} = \frac{1}{n} \sum_x \mathrm{GI}(N(x)),\quad \mathrm{GI} = 1 - \sum_k p_k^2",
    ),
    better="lower",
    reference=score_by_granules(gini.neighborhood_gini),
    fast=score_by_counts(count_measures.NEIGHBORHOOD_GINI),
)

CLASS_GINI = SubsetMeasure(
    description="how mixed the classes' upper approximations are",
    formula=Formula(
        "NCGI = (1/r) Σ_k GI(upper(D_k)),  GI = 1 − Σ_j p_j²",
        r"\mathrm{NCGI} = \frac{1}{r} \sum_k \mathrm{GI}(\overline{N}(D_k)),\quad"
        r" \mathrm{GI} = 1 - \sum_j p_j^2",
    ),
    better="lower",
    reference=score_by_granules(gini.neighborhood_class_gini),
    fast=score_by_counts(count_measures.CLASS_GINI),
)

DEPENDENCY = SubsetMeasure(
    description="the share of granules that hold one class",
    formula=Formula("γ = |POS| / |U|", r"\gamma = \frac{|\mathrm{POS}|}{|U|}"),
    better="higher",
    reference=score_by_granules(neighborhood.dependency),
    fast=score_by_counts(count_measures.DEPENDENCY),
    is_monotone=True,
    # Equal counts divided by n give equal floats.
    is_float_exact=lambda score: True,
)

CLASS_INFORMATION = SubsetMeasure(
    description="how much a granule tells about the class",
    formula=Formula(
        "NMI = −(1/n) Σ_x log2(|N(x)| |[x]| / (n |N(x) ∩ [x]|))",
        r"\mathrm{NMI} = -\frac{1}{n} \sum_x \log_2 \frac{|N(x)|\,|[x]|}{n\,|N(x) \cap [x]|}",
    ),
    better="higher",
    reference=lambda system: SubsetFunctionScorer(partial(baselines.class_information, system)),
    fast=lambda system: CountScorer(system, count_measures.make_class_information_measure(system)),
    # Even a score of 0 can be a sum of logarithms that cancel.
    is_float_exact=lambda score: False,
)

DISCRIMINATION_INDEX = SubsetMeasure(
    description="how often neighbors differ in class",
    formula=Formula(
        "DI = log2(Σ_x |N(x)| / Σ_x |N(x) ∩ [x]|)",
        r"\mathrm{DI} = \log_2 \frac{\sum_x |N(x)|}{\sum_x |N(x) \cap [x]|}",
    ),
    better="lower",
    reference=score_by_granules(baselines.discrimination_index),
    fast=score_by_counts(count_measures.DISCRIMINATION_INDEX),
)

SELF_INFORMATION = SubsetMeasure(
    description="how far each class's two approximations lie apart",
    formula=Formula(
        "I4 = Σ_k −(1 − ρ_k) ln ρ_k,  ρ_k = |lower(D_k)| / |upper(D_k)|",
        r"I^4 = \sum_k -(1 - \rho_k) \ln \rho_k,\quad"
        r" \rho_k = \frac{|\underline{N}(D_k)|}{|\overline{N}(D_k)|}",
    ),
    better="lower",
    reference=score_by_granules(fnsije.tolerance_score),
    fast=score_by_counts(count_measures.SELF_INFORMATION),
    is_monotone=True,
)

# The text says Euclidean, but eq. 1 as printed is the Manhattan distance.
_make_method = partial(
    Method,
    paper=PAPER,
    strategy=GainSearch(always_takes_first=True),
    printed_defaults={"metric": "manhattan"},
)

HANGI = _make_method(
    name="hangi",
    title="neighborhood Gini index",
    measure=NEIGHBORHOOD_GINI,
    citation="gini eq. 13",
)
HANCGI = _make_method(
    name="hancgi",
    title="neighborhood class Gini index",
    measure=CLASS_GINI,
    citation="gini eq. 15",
)
NRS = _make_method(
    name="nrs",
    title="dependency (HANRS)",
    measure=DEPENDENCY,
    strategy=GainSearch(),
    citation="gini eq. 10",
)
HANMI = _make_method(
    name="hanmi",
    title="neighborhood mutual information",
    measure=CLASS_INFORMATION,
    citation="nsuncmi eq. 4",
)
HANDI = _make_method(
    name="handi",
    title="neighborhood discrimination index",
    measure=DISCRIMINATION_INDEX,
    citation="named in gini, not defined there",
)
HANSI = _make_method(
    name="hansi",
    title="neighborhood self-information",
    measure=SELF_INFORMATION,
    citation="fnsije eq. 25",
)
