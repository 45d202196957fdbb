"""An implementation of every method that imports nothing from nrsref.

Each decision that could be wrong is one small method, which `mutants.py` overrides.
"""

import json
import math
import sys

from oracle.independent_measures import IndependentCriteria

MINIMIZING_METHODS = ("hangi", "hancgi", "handi", "hansi", "fnsije", "fnsije-ks")
FIRST_FEATURE_EXEMPT_METHODS = ("hangi", "hancgi", "hanmi", "handi", "hansi")
GAIN_METHODS = ("nrs", *FIRST_FEATURE_EXEMPT_METHODS, "vpnrs", "fnrs")
FNSIJE_METHODS = ("fnsije", "fnsije-ks")
REACH_METHODS = ("bonje", *FNSIJE_METHODS)


class IndependentPrefilters(IndependentCriteria):
    """The prefilters. `filter_by_NAME` returns the numeric features that pass the filter NAME."""

    def list_values(self, feature, samples):
        column = self.columns[feature]
        return [column[x] for x in samples if column[x] is not None]

    def compute_ks_critical_value(self, first_size, second_size):
        factor = -math.log(float(self.options["ks_level"]) / 2) / 2
        return math.sqrt(factor * (first_size + second_size) / (first_size * second_size))

    def passes_ks_test(self, feature, concept):
        inside = self.list_values(feature, concept)
        outside = self.list_values(feature, set(self.samples) - concept)
        if not (inside and outside):
            return False

        def compute_cdf(values, bound):
            return sum(value <= bound for value in values) / len(values)

        statistic = max(
            abs(compute_cdf(inside, bound) - compute_cdf(outside, bound))
            for bound in inside + outside
        )
        critical_value = self.compute_ks_critical_value(len(inside), len(outside))
        return not self.is_greater(critical_value, statistic)

    def filter_by_ks(self, features):
        return [
            feature
            for feature in features
            if any(self.passes_ks_test(feature, concept) for concept in self.classes)
        ]

    def compute_fisher_share(self, feature):
        def sum_squared_deviations(samples):
            values = self.list_values(feature, samples)
            return sum((value - sum(values) / len(values)) ** 2 for value in values)

        total = sum_squared_deviations(self.samples)
        return 1 - sum(map(sum_squared_deviations, self.classes)) / total if total else 0

    def filter_by_fisher(self, features):
        shares = {feature: self.compute_fisher_share(feature) for feature in features}
        top_shares = sorted(shares.values(), reverse=True)[: self.options["fisher_keep"]]
        return [
            feature for feature in features if not self.is_greater(top_shares[-1], shares[feature])
        ]

    def apply_prefilter(self):
        numeric = [feature for feature in self.features if self.kinds[feature] == "numeric"]
        passed = getattr(self, f"filter_by_{self.options['prefilter']}")(numeric)
        return [feature for feature in self.features if feature in passed or feature not in numeric]


class IndependentImplementation(IndependentPrefilters):
    """The search strategies."""

    @classmethod
    def answer_in_full(cls, case):
        return cls(case).run_search()

    @classmethod
    def answer_minimally(cls, case):
        return {"selected": cls.answer_in_full(case)["selected"]}

    def run_search(self):
        selected = []
        steps = []
        stop = "exhausted"
        if self.features and self.options["prefilter"]:
            self.features = self.apply_prefilter()
            stop = "filtered"
        if self.features:
            stop = "stalled" if self.is_inapplicable() else self.add_features(selected, steps)
        if selected and self.is_no_better_than_empty(selected):
            selected = []
        return {"selected": self.finalize_selection(selected), "stop": stop, "steps": steps}

    def add_features(self, selected, steps):
        """Append to `selected` and `steps` until the search stops, and return the reason."""
        score = self.compute_start_score()
        while True:
            if self.method in REACH_METHODS and self.has_reached_target(score):
                return "reached"
            if self.has_reached_limit(selected):
                return "max_features"
            if len(selected) == len(self.features):
                return "exhausted"

            step = self.evaluate_candidates(selected)
            lacks_gain = False
            if self.method in GAIN_METHODS and not self.is_exempt_from_threshold(selected):
                significance = self.orient_score(step["score"] - score)
                lacks_gain = not self.exceeds_threshold(significance)
                if lacks_gain and not self.accepts_final_step(significance):
                    return "no_gain"
            if self.has_stalled(step["score"], score):
                return "no_gain" if lacks_gain else "stalled"
            selected.append(step["feature"])
            steps.append(step)
            score = step["score"]
            if lacks_gain:
                return "no_gain"

    def evaluate_candidates(self, selected):
        scores = {
            feature: self.score_candidate(feature, selected)
            for feature in self.features
            if feature not in selected
        }
        best_features = self.find_best_features(scores)
        winner = self.break_tie(best_features)
        candidates = []
        for feature, score in scores.items():
            subset = (feature,) if self.is_ranking() else (*selected, feature)
            granules = self.compute_granules(subset)
            candidates.append({"feature": feature, "score": score, "granules": granules})
        return {
            "feature": winner,
            "score": scores[winner],
            "ties": [feature for feature in best_features if feature != winner],
            "candidates": candidates,
        }

    def is_ranking(self):
        return self.method not in GAIN_METHODS + REACH_METHODS

    def score_subset(self, subset):
        return getattr(self, f"score_{self.method.removesuffix('-ks')}")(tuple(subset))

    def score_candidate(self, candidate, selected):
        if not self.is_ranking():
            return self.score_subset([*selected, candidate])
        if not selected:
            return self.score_first_candidate(candidate)
        return getattr(self, f"rank_{self.method}")(candidate, selected)

    def orient_score(self, score):
        """Return `score` with the sign that makes higher better."""
        return -score if self.method in MINIMIZING_METHODS else score

    def is_better(self, a, b):
        return self.is_greater(self.orient_score(a), self.orient_score(b))

    def find_best_features(self, scores):
        best_score = max(scores.values(), key=self.orient_score)
        return [feature for feature, score in scores.items() if self.is_close(score, best_score)]

    def break_tie(self, tied):
        if self.options["ties"] == "relevance":
            single_scores = {feature: self.score_candidate(feature, []) for feature in tied}
            tied = self.find_best_features(single_scores)
        return tied[0]

    def compute_start_score(self):
        if self.is_ranking() or self.method in FNSIJE_METHODS:
            return None
        return 0 if self.method in ("vpnrs", "bonje") else self.score_subset([])

    def is_exempt_from_threshold(self, selected):
        has_exemption = self.method in FIRST_FEATURE_EXEMPT_METHODS
        return has_exemption and not selected and not self.options["as_printed"]

    def get_threshold(self):
        return self.number_type(self.options["threshold"])

    def exceeds_threshold(self, significance):
        return self.is_greater(significance, self.get_threshold())

    def accepts_final_step(self, significance):
        is_printed_vpnrs = self.method == "vpnrs" and self.options["as_printed"]
        return is_printed_vpnrs and self.is_close(significance, self.get_threshold())

    def has_reached_target(self, score):
        return score is not None and not self.is_better(self.score_subset(self.features), score)

    def has_reached_limit(self, selected):
        return len(selected) == self.options["max_features"]

    def has_stalled(self, best_score, previous_score):
        return self.method in ("bonje", "fcbf") and not self.is_greater(best_score, 0)

    def is_inapplicable(self):
        return self.method in FNSIJE_METHODS and self.score_nrs(tuple(self.features)) == 0

    def is_no_better_than_empty(self, selected):
        if self.method not in FIRST_FEATURE_EXEMPT_METHODS:
            return False
        return not self.is_better(self.score_subset(selected), self.score_subset([]))

    def get_pruning_order(self, selected):
        return selected[::-1]

    def can_prune(self, current, reduced, unpruned):
        return not self.is_better(self.score_subset(current), self.score_subset(reduced))

    def finalize_selection(self, selected):
        if not self.options.get("prune"):
            return selected
        current = selected
        for feature in self.get_pruning_order(selected):
            reduced = [other for other in current if other != feature]
            if reduced and self.can_prune(current, reduced, selected):
                current = reduced
        return current


def serve_cases(answer_case, flush=True):
    """Run the line protocol on the standard streams, with the function `answer_case`."""
    for line in sys.stdin:
        print(json.dumps(answer_case(json.loads(line)), default=_serialize_value), flush=flush)


def _serialize_value(value):
    return sorted(value) if isinstance(value, set) else str(value)
