"""Plausible wrong implementations. Each is the independent one with a single defect.

A vector whose id is METHOD-MUTANT exists to detect that mutant in that method.
"""

import math
from statistics import fmean

import numpy as np
from oracle.independent import IndependentImplementation as Correct
from oracle.independent_measures import CLASS

MUTANTS = {}


def add_mutant(name, **overrides):
    """Register a subclass of the independent implementation with the attributes `overrides`."""
    MUTANTS[name] = type(name, (Correct,), overrides)


def add_option_mutant(name, **fixed_options):
    """Register a mutant that uses `fixed_options`, whatever the case says."""

    def __init__(self, case):
        Correct.__init__(self, {**case, "parameters": {**case["parameters"], **fixed_options}})

    add_mutant(name, __init__=__init__)


def mutate(name, attribute):
    """Return a decorator that registers a mutant whose `attribute` is the decorated function."""

    def register(function):
        add_mutant(name, **{attribute: function})
        return function

    return register


# Granules


@mutate("strict-radius", "is_within_radius")
def is_strictly_within_radius(self, gaps):
    return self.compute_powered_distance(gaps) < self.raise_to_power(self.radius) or not any(gaps)


@mutate("padded-radius", "is_within_radius")
def is_within_padded_radius(self, gaps):
    return self.compute_powered_distance(gaps) <= self.raise_to_power(self.radius) + 1e-9


@mutate("unsquared-radius", "is_within_radius")
def is_within_unpowered_radius(self, gaps):
    return self.compute_powered_distance(gaps) <= self.radius


@mutate("open-granule", "compute_granule")
def compute_granule_without_center(self, x, subset):
    return Correct.compute_granule(self, x, subset) - {x}


@mutate("mean-distance", "compute_powered_distance")
def compute_mean_distance(self, gaps):
    return Correct.compute_powered_distance(self, gaps) / (len(gaps) or 1)


@mutate("missing-as-zero", "parse_column")
def parse_missing_as_zero(self, feature, rows):
    cells = Correct.parse_column(self, feature, rows)
    if self.kinds[feature] == "nominal":
        return cells
    return [self.number_type(0) if cell is None else cell for cell in cells]


def parse_nominal_as_codes(self, feature, rows):
    cells = Correct.parse_column(self, feature, rows)
    if self.kinds[feature] == "numeric":
        return cells
    categories = sorted(set(cells) - {None})
    return [None if cell is None else categories.index(cell) for cell in cells]


def compute_gap_of_codes(self, feature, u, v):
    if self.kinds[feature] == "numeric" or u is None or v is None:
        return Correct.compute_gap(self, feature, u, v)
    return self.divide(abs(u - v), max(code or 0 for code in self.columns[feature]))


def parse_and_scale_all_rows(self, feature, rows):
    return Correct.scale_column(self, feature, Correct.parse_column(self, feature, rows))


def compute_gap_with_distinct_missing(self, feature, u, v):
    return 1 if u is None and v is None else Correct.compute_gap(self, feature, u, v)


add_mutant(
    "float64",
    number_type=float,
    raise_to_power=lambda self, value: math.prod([value] * (self.power or 1)),
)
add_mutant("float32", number_type=np.float32, is_close=lambda self, a, b: abs(a - b) <= 1e-6)
add_mutant("scaled-by-maximum", compute_scaling=lambda self, values: (0, max(map(abs, values))))
add_mutant(
    "scaled-before-drop",
    parse_column=parse_and_scale_all_rows,
    scale_column=lambda self, feature, cells: cells,
)
add_mutant(
    "nominal-as-numbers", parse_column=parse_nominal_as_codes, compute_gap=compute_gap_of_codes
)
add_mutant("constant-kept", is_varying=lambda self, feature: True)
add_mutant("missing-is-a-gap", is_varying=lambda self, feature: len(set(self.columns[feature])) > 1)
add_mutant(
    "missing-unlike-missing",
    compute_granule=lambda self, x, subset: Correct.compute_granule(self, x, subset) | {x},
    compute_gap=compute_gap_with_distinct_missing,
)
add_option_mutant("always-euclidean", metric="euclidean")
add_option_mutant("always-manhattan", metric="manhattan")
add_option_mutant("always-chebyshev", metric="chebyshev")
add_option_mutant("never-scaled", scale="none")
add_option_mutant("always-scaled", scale="minmax")
add_option_mutant("missing-as-match", missing="match")
add_option_mutant("missing-as-value", missing="value")


# Measures of subsets


@mutate("summed-gini", "score_hangi")
def sum_gini_indices(self, subset):
    return self.sample_count * Correct.score_hangi(self, subset)


@mutate("weighted-classes", "score_hancgi")
def weight_gini_by_class_size(self, subset):
    granules = self.compute_granules(subset)
    weighted_sum = sum(
        len(concept) * self.compute_gini(self.compute_upper_approximation(granules, concept))
        for concept in self.classes
    )
    return weighted_sum / self.sample_count


@mutate("mean-of-logs", "score_handi")
def average_log_ratios(self, subset):
    pairs = self.zip_with_classes(subset)
    return fmean(self.log2(len(granule) / len(granule & concept)) for granule, concept in pairs)


@mutate("granule-for-union", "compute_joint_ratio")
def divide_by_granule_size(self, granule, concept):
    return len(granule & concept) ** 2 / (len(granule) * len(concept))


@mutate("strict-alpha", "is_included")
def is_strictly_included(self, degree):
    return degree > self.number_type(self.options["alpha"])


@mutate("empty-by-formula", "compute_start_score")
def score_empty_subset_by_formula(self):
    return self.score_subset([]) if self.method == "vpnrs" else Correct.compute_start_score(self)


@mutate("unfiltered-decision", "get_decision_features")
def list_features_before_prefilter(self, subset):
    return tuple(filter(self.is_varying, range(len(self.kinds))))


@mutate("strict-membership", "measure_overlap")
def count_strictly_lower_degrees(self, granule, fuzzy_class):
    return sum(degree < fuzzy_class[y] for y, degree in granule.items())


@mutate("minimum-overlap", "measure_overlap")
def sum_minimum_degrees(self, granule, fuzzy_class):
    return sum(min(degree, fuzzy_class[y]) for y, degree in granule.items())


add_mutant("natural-log", log2=math.log, log10=math.log)
add_mutant("bits-for-nats", ln=math.log2)
add_mutant("tiny-lower", empty_lower_size=1e-9)
add_mutant("moving-decision", get_decision_features=lambda self, subset: subset)
add_option_mutant("ziarko-by-default", inclusion="ziarko")
add_option_mutant("never-ziarko", inclusion="universe")


# Ranking criteria


@mutate("printed-eq-18", "compute_interaction")
def compute_printed_interaction(self, other, candidate):
    entropy = self.compute_entropy
    return (
        entropy(other, CLASS)
        + entropy(candidate, CLASS)
        - entropy(candidate)
        - entropy(other, candidate, CLASS)
    )


@mutate("divisor-without-candidate", "count_interaction_terms")
def count_terms_without_candidate(self, selected):
    return max(len(self.features) - len(selected) - 1, 1)


@mutate("nsu-over-one", "normalize_information")
def divide_by_one_if_no_entropy(self, information, first, second):
    return information / (self.compute_entropy(first) + self.compute_entropy(second) or 1)


@mutate("intersected-pairs", "compute_entropy")
def compute_entropy_of_intersections(self, *variables):
    granule_lists = [
        self.sample_classes if variable == CLASS else self.compute_granules((variable,))
        for variable in variables
    ]
    sizes = [
        len(set(self.samples).intersection(*(granules[x] for granules in granule_lists)))
        for x in self.samples
    ]
    return fmean(math.log2(self.sample_count / size) for size in sizes)


@mutate("summed-redundancy", "rank_mrmr")
def subtract_summed_redundancy(self, candidate, selected):
    redundancy = sum(self.compute_mi(candidate, other) for other in selected)
    return self.compute_mi(candidate, CLASS) - redundancy


@mutate("last-pick-only", "score_candidate")
def score_against_last_feature(self, candidate, selected):
    return Correct.score_candidate(self, candidate, selected[-1:])


@mutate("weight-alone", "rank_iwfs")
def multiply_by_weight_alone(self, candidate, selected):
    return self.compute_interaction_weight(candidate, selected) * self.compute_su(candidate, CLASS)


add_mutant(
    "opens-with-nmi", score_first_candidate=lambda self, feature: self.compute_mi(feature, CLASS)
)
add_mutant(
    "opens-with-nsu", score_first_candidate=lambda self, feature: self.compute_su(feature, CLASS)
)
add_mutant("printed-jmim", rank_jmim=Correct.rank_jmi)
add_option_mutant("fixed-beta", beta="0.5")


# Prefilters


@mutate("ks-first-class", "filter_by_ks")
def filter_on_first_class(self, features):
    return [feature for feature in features if self.passes_ks_test(feature, self.classes[0])]


@mutate("ks-missing-as-zero", "list_values")
def list_missing_as_zero(self, feature, samples):
    return [self.columns[feature][x] or 0 for x in samples]


@mutate("nominal-filtered", "apply_prefilter")
def drop_nominal_features(self):
    features = Correct.apply_prefilter(self)
    return [feature for feature in features if self.kinds[feature] == "numeric"]


@mutate("fisher-cuts-ties", "filter_by_fisher")
def keep_exact_count(self, features):
    ranking = sorted(features, key=self.compute_fisher_share, reverse=True)
    return ranking[: self.options["fisher_keep"]]


add_option_mutant("fixed-ks-level", ks_level="0.05")
add_option_mutant("no-filter", prefilter=None)


# Search


@mutate("stops-early", "has_reached_limit")
def is_one_below_limit(self, selected):
    return len(selected) + 1 == self.options["max_features"]


@mutate("one-too-many", "has_reached_limit")
def is_one_above_limit(self, selected):
    return len(selected) - 1 == self.options["max_features"]


@mutate("threshold-inclusive", "exceeds_threshold")
def is_at_least_threshold(self, significance):
    return significance >= self.get_threshold()


@mutate("reach-by-equality", "has_reached_target")
def is_equal_to_target(self, score):
    return score is not None and self.is_close(score, self.score_subset(self.features))


@mutate("reach-needs-gain", "has_stalled")
def has_no_gain(self, best_score, previous_score):
    return previous_score is not None and not self.is_better(best_score, previous_score)


@mutate("prunes-if-equal", "can_prune")
def has_equal_score(self, current, reduced, unpruned):
    return self.is_close(self.score_subset(current), self.score_subset(reduced))


@mutate("prunes-to-old-score", "can_prune")
def is_no_worse_than_unpruned(self, current, reduced, unpruned):
    return Correct.can_prune(self, unpruned, reduced, unpruned)


@mutate("sorted-result", "finalize_selection")
def sort_selection(self, selected):
    return sorted(Correct.finalize_selection(self, selected))


@mutate("counts-from-one", "finalize_selection")
def number_features_from_one(self, selected):
    return [feature + 1 for feature in Correct.finalize_selection(self, selected)]


@mutate("renumbered", "finalize_selection")
def number_among_candidates(self, selected):
    return [self.features.index(feature) for feature in Correct.finalize_selection(self, selected)]


add_mutant("last-of-a-tie", break_tie=lambda self, tied: tied[-1])
add_mutant("ties-by-bits", is_close=lambda self, a, b: a == b)
add_mutant("loose-ties", is_close=lambda self, a, b: abs(a - b) <= 1e-3)
add_mutant("stops-late", accepts_final_step=lambda self, significance: True)
add_mutant("no-free-pick", is_exempt_from_threshold=lambda self, selected: False)
add_mutant("free-pick", is_exempt_from_threshold=lambda self, selected: not selected)
add_mutant("worthless-kept", is_no_better_than_empty=lambda self, selected: False)
add_mutant(
    "never-stalls",
    has_stalled=lambda self, best_score, previous_score: False,
    is_inapplicable=lambda self: False,
)
add_mutant("prunes-forwards", get_pruning_order=lambda self, selected: selected)
add_option_mutant("ties-by-position", ties="position")
add_option_mutant("ties-by-relevance", ties="relevance")
add_option_mutant("no-threshold", threshold="0")
add_option_mutant("never-prunes", prune=False)
add_option_mutant("always-prunes", prune=True)
add_option_mutant("never-as-printed", as_printed=False)
