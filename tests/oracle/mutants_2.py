"""Plausible wrong implementations of vector set 2. The vector METHOD-MUTANT detects each."""

import math
from fractions import Fraction
from statistics import pvariance

from oracle.independent_rivals import IndependentRivals as Correct

SET_2_MUTANTS = {}


def add_mutant(name, **overrides):
    """Register a subclass of the independent implementation with the attributes `overrides`."""
    SET_2_MUTANTS[name] = type(name, (Correct,), overrides)


# Robust scaling
add_mutant("no-clipping", clip_column=lambda self, cells: cells)
add_mutant("narrow-fence", fence_factor=Fraction(3, 2))
add_mutant("quartiles-of-all-cells", list_quartile_values=lambda self, values: sorted(values))
add_mutant("strict-fence", is_inlier=lambda self, v, low, high: low < v < high or low == high)
add_mutant("clipped-to-fence", get_clip_bounds=lambda self, values, low, high: (low, high))

# hangi-loo
add_mutant("sample-not-left-out", list_left_out=lambda self: [set()] * self.sample_count)
add_mutant("copies-not-left-out", are_repeats_natural=lambda self, rows: True)
add_mutant("all-repeats-left-out", are_repeats_natural=lambda self, rows: False)
add_mutant("uniform-prior", get_prior=lambda self, concept: Fraction(1, len(self.classes)))
add_mutant("no-noise-threshold", noise_gain=0)
add_mutant("no-lookahead", looks_ahead=False)
add_mutant("fixed-radius", radii=("0.15",))
add_mutant("every-radius", ends_sweep_early=lambda self: False)

# Searches
add_mutant("include-ignored", get_included=lambda self: [])
add_mutant("included-pruned", get_pruning_order=lambda self, selected: selected[::-1])
add_mutant("last-removal-of-a-tie", break_removal_tie=lambda self, tied: tied[-1])
add_mutant("never-floats", accepts_floating_removal=lambda self, score, best_score: False)
add_mutant("largest-optimum", choose_optimum=lambda self, subsets: subsets[-1])
add_mutant(
    "removal-against-current-score",
    accepts_removal=lambda self, score, current_score: not self.is_better(current_score, score),
)

# Discretization and k-nearest granules
add_mutant("edge-in-lower-bin", round_to_bin=lambda self, position: max(math.ceil(position) - 1, 0))
add_mutant("lowest-rank-of-equal-values", get_frequency_rank=lambda self, below, equal: below)
add_mutant("every-mdl-cut", compute_mdl_cost=lambda self, labels, parts: 0)


def find_nearest_without_ties(self, x, distances):
    others = sorted((y for y in self.samples if y != x), key=distances.__getitem__)
    return {x, *others[: self.options["neighbors"]]} if any(distances) else set(self.samples)


def find_nearest_counting_itself(self, x, distances):
    bound = sorted(distances)[self.options["neighbors"] - 1]
    return {y for y, distance in enumerate(distances) if distance <= bound}


add_mutant("knn-without-ties", find_nearest=find_nearest_without_ties)
add_mutant("knn-counts-itself", find_nearest=find_nearest_counting_itself)

# Measures
add_mutant("tie-loses-vote", wins_vote=lambda self, count, other_counts: count > max(other_counts))
add_mutant(
    "unsquared-intersection",
    compute_decision_ratio=lambda self, granule, concept: len(granule & concept) / len(granule),
)
add_mutant("fuzzy-cardinality", get_fuzzy_size=lambda self, granule: sum(granule.values()))
add_mutant(
    "strict-alpha", is_included=lambda self, degree: degree > Fraction(self.options["alpha"])
)
add_mutant("moving-decision", get_decision_features=lambda self, subset: subset)
add_mutant("population-variance", compute_variance=lambda self, values: pvariance(values))
add_mutant("minimum-t-norm", combine_similarities=lambda self, degrees: min(degrees, default=1))
add_mutant("entropy-of-granules", score_joint_entropy=lambda self, B: self.compute_entropy(*B))
add_mutant(
    "strict-radius",
    is_within_radius=lambda self, gaps: (
        self.compute_powered_distance(gaps) < self.raise_to_power(self.radius) or not any(gaps)
    ),
)
