"""The granules and scores of the implementation in `independent.py`."""

import math
from fractions import Fraction
from functools import cache
from statistics import fmean

CLASS = "class"
"""Stands for the class among the variables of an entropy."""

METRIC_POWERS = {"manhattan": 1, "euclidean": 2, "chebyshev": 0}


class IndependentGranules:
    """Parses a case and builds its granules. x and y are sample indices."""

    number_type = Fraction

    def __init__(self, case):
        self.method = case["method"]
        self.kinds = case["kinds"]
        self.options = case["parameters"]
        self.radius = self.number_type(self.options["radius"])
        metric = self.options.get("metric", "chebyshev")
        self.power = int(METRIC_POWERS.get(metric, metric))

        row_indices = [index for index, row in enumerate(case["rows"]) if self.is_row_kept(row)]
        self.sample_count = len(row_indices)
        self.samples = range(self.sample_count)
        labels = [case["classes"][index] for index in row_indices]
        members = {label: {x for x in self.samples if labels[x] == label} for label in labels}
        self.sample_classes = [members[label] for label in labels]
        self.classes = [members[label] for label in sorted(members)]

        self.columns = []
        for feature in range(len(self.kinds)):
            cells = self.parse_column(feature, case["rows"])
            self.columns.append(self.scale_column(feature, [cells[index] for index in row_indices]))
        self.compute_granules = cache(self.compute_granules)
        self.compute_gap_matrix = cache(self.compute_gap_matrix)
        self.features = [feature for feature in range(len(self.kinds)) if self.is_varying(feature)]

    def is_row_kept(self, row):
        return self.options["missing"] != "drop" or None not in row

    def parse_column(self, feature, rows):
        cells = [row[feature] for row in rows]
        if self.kinds[feature] == "nominal":
            return cells
        return [None if cell is None else self.number_type(cell) for cell in cells]

    def scale_column(self, feature, cells):
        values = [cell for cell in cells if cell is not None]
        if self.kinds[feature] == "nominal" or self.options["scale"] == "none" or not values:
            return cells
        offset, width = self.compute_scaling(values)
        return [None if cell is None else (cell - offset) / (width or 1) for cell in cells]

    def compute_scaling(self, values):
        """Return the offset and the width that map `values` to [0, 1]."""
        return min(values), max(values) - min(values)

    def compute_gap(self, feature, u, v):
        if u is None or v is None:
            return int(self.options["missing"] != "match" and u != v)
        return int(u != v) if self.kinds[feature] == "nominal" else abs(u - v)

    def compute_gap_matrix(self, feature):
        column = self.columns[feature]
        return [[self.compute_gap(feature, u, v) for v in column] for u in column]

    def is_varying(self, feature):
        return any(map(any, self.compute_gap_matrix(feature)))

    def raise_to_power(self, value):
        return value ** (self.power or 1)

    def compute_powered_distance(self, gaps):
        return sum(map(self.raise_to_power, gaps)) if self.power else max(gaps, default=0)

    def is_within_radius(self, gaps):
        return self.compute_powered_distance(gaps) <= self.raise_to_power(self.radius)

    def compute_granule(self, x, subset):
        gap_rows = [self.compute_gap_matrix(feature)[x] for feature in subset]
        return {y for y in self.samples if self.is_within_radius([row[y] for row in gap_rows])}

    def compute_granules(self, subset):
        return [self.compute_granule(x, subset) for x in self.samples]


class IndependentMeasures(IndependentGranules):
    """The scores of subsets. `score_NAME` is the measure of the method NAME."""

    log2 = math.log2
    log10 = math.log10
    ln = math.log

    def divide(self, numerator, denominator):
        return self.number_type(numerator) / denominator if denominator else 0

    def compute_lower_approximation(self, granules, concept):
        return {x for x in self.samples if granules[x] <= concept}

    def compute_upper_approximation(self, granules, concept):
        return {x for x in self.samples if granules[x] & concept}

    def zip_with_classes(self, subset):
        """Pair each sample's granule with its class."""
        return zip(self.compute_granules(subset), self.sample_classes, strict=True)

    def score_nrs(self, subset):
        pure_count = sum(granule <= concept for granule, concept in self.zip_with_classes(subset))
        return self.divide(pure_count, self.sample_count)

    score_fnrs = score_nrs

    def score_vpnrs(self, subset):
        degrees = [self.compute_inclusion(*pair) for pair in self.zip_with_classes(subset)]
        return self.divide(sum(map(self.is_included, degrees)), self.sample_count)

    def compute_inclusion(self, granule, concept):
        is_ziarko = self.options["inclusion"] == "ziarko"
        denominator = len(granule) if is_ziarko else self.sample_count
        return 1 - self.divide(len(granule - concept), denominator)

    def is_included(self, degree):
        return degree >= self.number_type(self.options["alpha"])

    def compute_gini(self, group):
        return 1 - sum(
            self.divide(len(group & concept), len(group)) ** 2 for concept in self.classes
        )

    def score_hangi(self, subset):
        return sum(map(self.compute_gini, self.compute_granules(subset))) / self.sample_count

    def score_hancgi(self, subset):
        granules = self.compute_granules(subset)
        uppers = [self.compute_upper_approximation(granules, concept) for concept in self.classes]
        return sum(map(self.compute_gini, uppers)) / len(uppers)

    def score_hanmi(self, subset):
        return self.compute_information(subset, [CLASS])

    def score_handi(self, subset):
        pair_count = sum(map(len, self.compute_granules(subset)))
        same_class_count = sum(
            len(granule & concept) for granule, concept in self.zip_with_classes(subset)
        )
        return self.log2(pair_count / same_class_count)

    def score_hansi(self, subset):
        granules = self.compute_granules(subset)
        precisions = [self.compute_precision(granules, concept) for concept in self.classes]
        return sum(-(1 - precision) * self.ln(precision) for precision in precisions)

    empty_lower_size = 0.5

    def compute_precision(self, granules, concept):
        lower_size = len(self.compute_lower_approximation(granules, concept))
        upper_size = len(self.compute_upper_approximation(granules, concept))
        return (lower_size or self.empty_lower_size) / upper_size

    def score_bonje(self, subset):
        ratios = [self.compute_joint_ratio(*pair) for pair in self.zip_with_classes(subset)]
        return -self.score_nrs(subset) * fmean(map(self.log10, ratios))

    def compute_joint_ratio(self, granule, concept):
        return len(granule & concept) ** 2 / (len(granule | concept) * len(concept))

    def compute_fuzzy_granule(self, x, subset):
        gap_rows = [self.compute_gap_matrix(feature)[x] for feature in subset]
        return {
            y: 1 - self.compute_powered_distance([row[y] for row in gap_rows])
            for y in self.compute_granules(subset)[x]
        }

    def get_decision_features(self, subset):
        """Return the features from which the fuzzy decision comes when `subset` is scored."""
        return tuple(self.features)

    def compute_fuzzy_decision(self, features):
        granules = [self.compute_fuzzy_granule(x, features) for x in self.samples]
        return [
            [
                self.divide(sum(granule[y] for y in granule if y in concept), sum(granule.values()))
                for granule in granules
            ]
            for concept in self.classes
        ]

    def measure_overlap(self, granule, fuzzy_class):
        return sum(degree <= fuzzy_class[y] for y, degree in granule.items())

    def score_fnsije(self, subset):
        granules = [self.compute_fuzzy_granule(x, subset) for x in self.samples]
        fractions = [
            self.measure_overlap(granule, fuzzy_class) / self.sample_count
            for fuzzy_class in self.compute_fuzzy_decision(self.get_decision_features(subset))
            for granule in granules
        ]
        entropy_sum = sum(-fraction * self.log2(fraction) for fraction in fractions if fraction)
        return self.score_hansi(subset) * entropy_sum / self.sample_count

    def compute_entropy(self, *variables):
        granules = self.compute_granules(tuple(sorted(set(variables) - {CLASS})))
        if CLASS in variables:
            granules = map(set.intersection, granules, self.sample_classes, strict=True)
        return fmean(self.log2(self.sample_count / len(granule)) for granule in granules)

    def compute_information(self, first, second, condition=()):
        """Return I(first; second | condition), for three sequences of variables."""
        entropy = self.compute_entropy
        return (
            entropy(*first, *condition)
            + entropy(*second, *condition)
            - entropy(*first, *second, *condition)
            - entropy(*condition)
        )


class IndependentCriteria(IndependentMeasures):
    """The scores of one candidate. `rank_NAME` is the criterion of the method NAME."""

    def compute_mi(self, first, second, *condition):
        """Return the mutual information of two variables."""
        return self.compute_information([first], [second], condition)

    def compute_su(self, first, second):
        """Return the symmetrical uncertainty of two variables."""
        return self.normalize_information(2 * self.compute_mi(first, second), first, second)

    def normalize_information(self, information, first, second):
        entropy_sum = self.compute_entropy(first) + self.compute_entropy(second)
        return information / entropy_sum if entropy_sum else 0

    def compute_synergy(self, candidate, other):
        return self.compute_mi(candidate, other, CLASS) - self.compute_mi(candidate, other)

    def score_first_candidate(self, candidate):
        if self.method in ("nsuncmi", "fcbf"):
            return self.compute_su(candidate, CLASS)
        return self.compute_mi(candidate, CLASS)

    def compute_interaction(self, other, candidate):
        interaction = self.compute_mi(other, CLASS, candidate)
        if self.options["as_printed"]:
            interaction += self.compute_entropy(other, CLASS) - self.compute_entropy(
                other, candidate
            )
        return interaction

    def count_interaction_terms(self, selected):
        return len(self.features) - len(selected)

    def rank_nsuncmi(self, candidate, selected):
        redundancy = fmean(self.compute_su(candidate, other) for other in selected)
        unselected = [other for other in self.features if other not in (*selected, candidate)]
        interaction_sum = sum(self.compute_interaction(other, candidate) for other in unselected)
        interaction = interaction_sum / self.count_interaction_terms(selected)
        return self.compute_su(candidate, CLASS) - redundancy + interaction

    def rank_mim(self, candidate, selected):
        return self.compute_mi(candidate, CLASS)

    def rank_mifs(self, candidate, selected):
        redundancy = sum(self.compute_mi(candidate, other) for other in selected)
        return self.compute_mi(candidate, CLASS) - float(self.options["beta"]) * redundancy

    def rank_mrmr(self, candidate, selected):
        redundancy = fmean(self.compute_mi(candidate, other) for other in selected)
        return self.compute_mi(candidate, CLASS) - redundancy

    def rank_jmi(self, candidate, selected):
        synergy = fmean(self.compute_synergy(candidate, other) for other in selected)
        return self.compute_mi(candidate, CLASS) + synergy

    def rank_jmim(self, candidate, selected):
        return min(self.compute_information([candidate, other], [CLASS]) for other in selected)

    def rank_mri(self, candidate, selected):
        return self.compute_mi(candidate, CLASS) + sum(
            self.compute_mi(candidate, CLASS, other) + self.compute_mi(other, CLASS, candidate)
            for other in selected
        )

    def rank_cmim(self, candidate, selected):
        return min(self.compute_mi(candidate, CLASS, other) for other in selected)

    # These pairs of criteria are algebraically equal.
    rank_fim = rank_cmim
    rank_igis = rank_jmi

    def compute_interaction_weight(self, candidate, selected):
        return math.prod(
            1 + self.normalize_information(self.compute_synergy(candidate, other), candidate, other)
            for other in selected
        )

    def rank_iwfs(self, candidate, selected):
        weight = self.compute_interaction_weight(candidate, selected)
        return (weight + 1) * self.compute_su(candidate, CLASS)

    def rank_fcbf(self, candidate, selected):
        relevance = self.compute_su(candidate, CLASS)
        redundancies = [self.compute_su(candidate, other) for other in selected]
        is_predominant = all(self.is_greater(relevance, value) for value in redundancies)
        return relevance if is_predominant else 0

    def is_close(self, a, b):
        return abs(a - b) <= 1e-12 * max(1, abs(a), abs(b))

    def is_greater(self, a, b):
        return a > b and not self.is_close(a, b)
