"""The reconstructed methods, discretization and knn, written from the docs (vector set 2)."""

import math
from collections import Counter
from fractions import Fraction
from statistics import fmean, variance

from oracle.independent import IndependentImplementation
from oracle.independent_searches import IndependentSearches

DIRECTIONS = {
    "majority": 1,
    "joint-entropy": 1,
    "decision-entropy": -1,
    "johnson": -1,
    "fnrs-vp": 1,
    "fuzzy-conditional-entropy": -1,
    "fuzzy-rough": 1,
}


def compute_class_entropy(labels):
    fractions = [count / len(labels) for count in Counter(labels).values()]
    return -sum(fraction * math.log2(fraction) for fraction in fractions)


class IndependentDiscretization(IndependentSearches):
    """The option `discretize`. `bin_by_NAME` maps each known value to its bin."""

    def scale_column(self, feature, cells):
        rule = self.options.get("discretize")
        if not rule or self.kinds[feature] == "nominal":
            return super().scale_column(feature, cells)
        if self.options["scale"] == "robust":
            cells = self.clip_column(cells)
        labels = [row[-1] for row in self.list_full_rows()]
        pairs = sorted(pair for pair in zip(cells, labels, strict=True) if pair[0] is not None)
        bins = getattr(self, f"bin_by_{rule}")(pairs) if pairs else {}
        cells = [None if cell is None else self.number_type(bins[cell]) for cell in cells]
        # The bins are scaled without being clipped again.
        return IndependentImplementation.scale_column(self, feature, cells)

    def round_to_bin(self, position):
        return math.floor(position)

    def bin_by_width(self, pairs):
        low, width = pairs[0][0], pairs[-1][0] - pairs[0][0]
        bin_count = self.options["bins"]
        return {
            value: min(self.round_to_bin(bin_count * (value - low) / (width or 1)), bin_count - 1)
            for value, _ in pairs
        }

    def get_frequency_rank(self, below_count, equal_count):
        return below_count + Fraction(equal_count, 2)

    def bin_by_frequency(self, pairs):
        values = [value for value, _ in pairs]
        ranks = {v: self.get_frequency_rank(values.index(v), values.count(v)) for v in values}
        return {v: math.floor(self.options["bins"] * ranks[v] / len(values)) for v in values}

    def bin_by_mdl(self, pairs):
        cuts = self.find_mdl_cuts(pairs)
        return {value: sum(cut <= value for cut in cuts) for value, _ in pairs}

    def compute_mdl_cost(self, labels, parts):
        def weigh_entropy(part):
            return len(set(part)) * compute_class_entropy(part)

        bits = math.log2(len(labels) - 1) + math.log2(3 ** len(set(labels)) - 2)
        return (bits - weigh_entropy(labels) + sum(map(weigh_entropy, parts))) / len(labels)

    def find_mdl_cuts(self, pairs):
        """Return the smallest value above each accepted cut."""
        labels = [label for _, label in pairs]
        entropies = {
            index: sum(
                len(part) * compute_class_entropy(part) for part in (labels[:index], labels[index:])
            )
            / len(labels)
            for index in range(1, len(pairs))
            if pairs[index - 1][0] != pairs[index][0]
        }
        if not entropies:
            return []
        index = next(i for i in entropies if self.is_close(entropies[i], min(entropies.values())))
        gain = compute_class_entropy(labels) - entropies[index]
        if not self.is_greater(
            gain, self.compute_mdl_cost(labels, (labels[:index], labels[index:]))
        ):
            return []
        cuts = self.find_mdl_cuts(pairs[:index]) + self.find_mdl_cuts(pairs[index:])
        return [*cuts, pairs[index][0]]


class IndependentRivals(IndependentDiscretization):
    """k-nearest granules, fuzzy similarity, and the seven measures that set 2 adds."""

    def __init__(self, case):
        super().__init__({**case, "parameters": {"radius": "0"} | case["parameters"]})

    def find_nearest(self, x, distances):
        others = sorted(distance for y, distance in enumerate(distances) if y != x)
        bound = others[self.options["neighbors"] - 1]
        return {y for y, distance in enumerate(distances) if distance <= bound}

    def compute_granule(self, x, subset):
        if self.method == "fuzzy-rough":
            return {y for y in self.samples if self.compute_similarity(x, y, subset) > 0}
        if self.options.get("granulation") != "knn":
            return super().compute_granule(x, subset)
        gap_rows = [self.compute_gap_matrix(feature)[x] for feature in subset]
        distances = [
            self.compute_powered_distance([row[y] for row in gap_rows]) for y in self.samples
        ]
        return self.find_nearest(x, distances)

    def compute_variance(self, values):
        return variance(values)

    def compute_feature_similarity(self, x, y, feature):
        column = self.columns[feature]
        gap = self.compute_gap_matrix(feature)[x][y]
        if self.kinds[feature] == "nominal" or None in (column[x], column[y]) or not gap:
            return 1 - gap
        numerator, denominator = self.compute_variance(
            self.list_values(feature, self.samples)
        ).as_integer_ratio()
        deviation = Fraction(math.isqrt(numerator * denominator << 256), denominator << 128)
        return max(0, 1 - gap / deviation)

    def combine_similarities(self, similarities):
        return max(0, sum(similarities) - (len(similarities) - 1))

    def compute_similarity(self, x, y, subset):
        return self.combine_similarities([self.compute_feature_similarity(x, y, f) for f in subset])

    def score_fuzzy_rough(self, subset):
        total = sum(
            1 - max(self.compute_similarity(x, y, subset) for y in self.samples if y not in concept)
            for x, concept in enumerate(self.sample_classes)
        )
        return self.divide(total, self.sample_count)

    def wins_vote(self, same_class_count, other_class_counts):
        return same_class_count >= max(other_class_counts)

    def score_majority(self, subset):
        winner_count = sum(
            self.wins_vote(
                len(granule & concept),
                [len(granule & other) for other in self.classes if other != concept],
            )
            for granule, concept in self.zip_with_classes(subset)
        )
        return self.divide(winner_count, self.sample_count)

    def score_joint_entropy(self, subset):
        sizes = [len(granule & concept) for granule, concept in self.zip_with_classes(subset)]
        return fmean(self.log2(self.sample_count / size) for size in sizes)

    def compute_decision_ratio(self, granule, concept):
        return len(granule & concept) ** 2 / (len(granule) * len(concept))

    def score_decision_entropy(self, subset):
        pairs = self.zip_with_classes(subset)
        return -fmean(self.log2(self.compute_decision_ratio(*pair)) for pair in pairs)

    def score_johnson(self, subset):
        pairs = self.zip_with_classes(subset)
        return self.divide(sum(len(granule - concept) for granule, concept in pairs), 2)

    def get_fuzzy_size(self, granule):
        return len(granule)

    def list_overlaps(self, subset):
        """Return, for each sample, its granule's size and its overlap with each fuzzy class."""
        decision = self.compute_fuzzy_decision(self.get_decision_features(subset))
        granules = [self.compute_fuzzy_granule(x, subset) for x in self.samples]
        return [
            (self.get_fuzzy_size(granule), [self.measure_overlap(granule, c) for c in decision])
            for granule in granules
        ]

    def score_fnrs_vp(self, subset):
        pairs = zip(self.list_overlaps(subset), self.sample_classes, strict=True)
        positive_count = sum(
            self.is_included(self.divide(overlaps[self.classes.index(concept)], size))
            for (size, overlaps), concept in pairs
        )
        return self.divide(positive_count, self.sample_count)

    def score_fuzzy_conditional_entropy(self, subset):
        return -sum(
            overlap / self.sample_count * self.log2(overlap / size)
            for size, overlaps in self.list_overlaps(subset)
            for overlap in overlaps
            if overlap
        )

    def score_subset(self, subset):
        if self.method not in DIRECTIONS:
            return super().score_subset(subset)
        return getattr(self, f"score_{self.method.replace('-', '_')}")(tuple(subset))

    def is_ranking(self):
        return self.method not in DIRECTIONS and super().is_ranking()

    def orient_score(self, score):
        if self.method not in DIRECTIONS:
            return super().orient_score(score)
        return DIRECTIONS[self.method] * score

    def compute_start_score(self):
        return 0 if self.method == "majority" else super().compute_start_score()
