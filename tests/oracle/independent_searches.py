"""`hangi-loo`, robust scaling and the other searches, written from the docs (vector set 2)."""

import math
import operator
from collections import Counter
from itertools import combinations

from oracle.independent import IndependentImplementation


class IndependentLeaveOneOut(IndependentImplementation):
    """`hangi-loo` at a fixed radius, and `scale=robust`."""

    fence_factor = 3
    min_gain = 0.005
    noise_gain = 0.5
    looks_ahead = True

    def __init__(self, case):
        self.case = case
        super().__init__(case)

    def list_quartile_values(self, values):
        return sorted(set(values))

    def is_inlier(self, value, low_fence, high_fence):
        return low_fence <= value <= high_fence

    def scale_column(self, feature, cells):
        if self.kinds[feature] == "numeric" and self.options["scale"] == "robust":
            cells = self.clip_column(cells)
        return super().scale_column(feature, cells)

    def clip_column(self, cells):
        values = self.list_quartile_values([cell for cell in cells if cell is not None])
        if len(values) < 4:
            return cells
        index = (len(values) - 1) // 4
        first, third = values[index], values[-1 - index]
        distance = self.fence_factor * (third - first)
        low, high = self.get_clip_bounds(values, first - distance, third + distance)
        return [None if cell is None else min(max(cell, low), high) for cell in cells]

    def get_clip_bounds(self, values, low_fence, high_fence):
        inliers = [value for value in values if self.is_inlier(value, low_fence, high_fence)]
        return inliers[0], inliers[-1]

    def list_full_rows(self):
        pairs = zip(self.case["rows"], self.case["classes"], strict=True)
        return [(*row, label) for row, label in pairs if self.is_row_kept(row)]

    def are_repeats_natural(self, rows):
        counts = Counter(rows)
        repeated_count = sum(count > 1 for count in counts.values())
        columns = list(zip(*counts, strict=True))
        if len(counts) < 20:
            return True
        if len(rows) >= 5 * len(counts) and all(len(set(cells)) <= 10 for cells in columns[:-1]):
            return True
        pairs = list(combinations(counts, 2))
        agreements = (sum(u[i] == v[i] for u, v in pairs) / len(pairs) for i in range(len(columns)))
        adjacent_rows = {
            row for u, v in pairs if sum(map(operator.ne, u, v, strict=True)) == 1 for row in (u, v)
        }
        expected_count = len(pairs) * math.prod(agreements)
        return 20 * expected_count >= repeated_count or 2 * len(adjacent_rows) >= repeated_count

    def list_left_out(self):
        """Return, for each sample, the samples that may not predict it."""
        rows = self.list_full_rows()
        if self.are_repeats_natural(rows):
            return [{x} for x in self.samples]
        return [{y for y in self.samples if rows[y] == rows[x]} for x in self.samples]

    def get_prior(self, concept):
        return self.divide(len(concept), self.sample_count)

    def score_subset(self, subset):
        if self.method != "hangi-loo":
            return super().score_subset(subset)
        if "left_out" not in vars(self):
            self.left_out = self.list_left_out()
        total = 0
        for x, granule in enumerate(self.compute_granules(tuple(subset))):
            neighbors = granule - self.left_out[x]
            for concept in self.classes:
                estimate = (len(neighbors & concept) + self.get_prior(concept)) / (
                    len(neighbors) + 1
                )
                total += (estimate - (x in concept)) ** 2
        return total / self.sample_count

    def is_ranking(self):
        return self.method != "hangi-loo" and super().is_ranking()

    def orient_score(self, score):
        return -score if self.method == "hangi-loo" else super().orient_score(score)

    def compute_tau(self, score):
        if self.options["threshold"] is not None:
            return self.get_threshold()
        noise_gain = self.noise_gain * score / math.sqrt(self.sample_count)
        return max(self.min_gain * self.score_subset([]), noise_gain)

    def has_clear_single_feature(self):
        empty_score = self.score_subset([])
        best_score = min(self.score_subset([feature]) for feature in self.features)
        return self.is_greater(empty_score - best_score, 2 * self.compute_tau(empty_score))

    def find_first_of_best_pair(self):
        scores = {pair: self.score_subset(pair) for pair in combinations(self.features, 2)}
        if not scores:
            return None
        pair = self.find_best_features(scores)[0]
        empty_score = self.score_subset([])
        is_accepted = self.is_greater(empty_score - scores[pair], 4 * self.compute_tau(empty_score))
        return pair[0] if is_accepted else None

    def propose_addition(self, selected):
        """Return the forward search's next step after `selected`, or its stop reason."""
        if self.method != "hangi-loo":
            steps = []
            return self.add_one_feature(list(selected), steps) or steps[0]
        if self.has_reached_limit(selected):
            return "max_features"
        if len(selected) == len(self.features):
            return "exhausted"
        step = self.evaluate_candidates(selected)
        if selected:
            score = self.score_subset(selected)
            is_gain = self.is_greater(score - step["score"], self.compute_tau(score))
            return step if is_gain else "no_gain"
        if self.looks_ahead and not self.has_clear_single_feature():
            feature = self.find_first_of_best_pair()
            if feature is not None:
                return {"feature": feature, "score": self.score_subset([feature])}
        return step

    def add_one_feature(self, selected, steps):
        """Append one step of a paper's forward search to `steps`, or return the stop reason."""
        has_score = selected and not self.is_ranking()
        score = self.score_subset(selected) if has_score else self.compute_start_score()
        if self.uses_reach_rule() and self.has_reached_target(score):
            return "reached"
        if self.has_reached_limit(selected):
            return "max_features"
        if len(selected) == len(self.features):
            return "exhausted"
        step = self.evaluate_candidates(selected)
        if "threshold" in self.options and not self.is_exempt_from_threshold(selected):
            if not self.exceeds_threshold(self.orient_score(step["score"] - score)):
                return "no_gain"
        elif self.has_stalled(step["score"], score):
            return "stalled"
        steps.append(step)
        return None

    def uses_reach_rule(self):
        return "threshold" not in self.options and not self.is_ranking()

    def is_no_better_than_empty(self, selected):
        if self.method != "hangi-loo":
            return super().is_no_better_than_empty(selected)
        empty_score = self.score_subset([])
        required_gain = self.compute_tau(empty_score) if self.options["threshold"] is None else 0
        return not self.is_greater(empty_score - self.score_subset(selected), required_gain)


class IndependentSearches(IndependentLeaveOneOut):
    """The options `search` and `include`, and the automatic radius."""

    radii = ("0.15", "0.25", "0.4", "0.6", "0.9")
    size_penalty = 0.002

    @classmethod
    def answer_in_full(cls, case):
        if case["parameters"].get("radius") == "auto":
            case = cls.choose_radius(case)
        return cls(case).run_search()

    @classmethod
    def choose_radius(cls, case):
        runs = [cls({**case, "parameters": case["parameters"] | {"radius": r}}) for r in cls.radii]
        if not runs[0].features:
            return runs[0].case
        looks_ahead = not any(run.has_clear_single_feature() for run in runs)
        best = None
        for run in runs:
            run.looks_ahead = looks_ahead and cls.looks_ahead
            selected = run.run_search(prunes=False)["selected"]
            cost = run.score_subset(selected) + cls.size_penalty * run.score_subset([]) * len(
                selected
            )
            if best is None or run.is_greater(best[0], cost):
                best = (cost, selected, run.case)
            elif best[1] and run.is_greater(cost, best[0]) and run.ends_sweep_early():
                break
        return best[2]

    def ends_sweep_early(self):
        return self.options.get("search") not in ("backward", "exhaustive")

    def get_included(self):
        return list(self.options.get("include") or [])

    def run_search(self, prunes=True):
        included = self.get_included()
        self.features = sorted({*self.features, *included})
        if self.features and self.options["prefilter"]:
            self.features = sorted({*self.apply_prefilter(), *included})
            if not self.features:
                return {"selected": [], "stop": "filtered", "steps": []}
        if not self.features:
            return {"selected": [], "stop": "exhausted", "steps": []}
        if self.is_inapplicable():
            return {"selected": included, "stop": "stalled", "steps": []}
        steps = []
        search = getattr(self, f"search_{self.options.get('search') or 'forward'}")
        selected, stop = search(included, steps)
        if prunes:
            selected = self.finalize_selection(selected)
        return {"selected": selected, "stop": stop, "steps": steps}

    def get_pruning_order(self, selected):
        return [feature for feature in selected[::-1] if feature not in self.get_included()]

    def search_forward(self, selected, steps, after_step=None):
        while not isinstance(step := self.propose_addition(selected), str):
            steps.append(step)
            selected = [*selected, step["feature"]]
            if after_step:
                selected = after_step(selected)
        if selected and not self.get_included() and self.is_no_better_than_empty(selected):
            selected = []
        return selected, step

    def evaluate_removals(self, selected):
        scores = {
            feature: self.score_subset([other for other in selected if other != feature])
            for feature in sorted(selected)
            if feature not in self.get_included()
        }
        winner = self.break_removal_tie(self.find_best_features(scores))
        candidates = [{"feature": feature, "score": score} for feature, score in scores.items()]
        step = {"feature": winner, "action": "remove", "score": scores[winner]}
        return step | {"candidates": candidates}, [other for other in selected if other != winner]

    def break_removal_tie(self, tied):
        if self.options["ties"] == "relevance":
            tied = self.find_best_features({f: -self.score_subset([f]) for f in tied})
        return tied[0]

    def accepts_removal(self, score, current_score):
        return not self.is_better(self.score_subset(self.features), score)

    def search_backward(self, included, steps):
        selected = list(self.features)
        limit = self.options["max_features"] or math.inf
        while len(selected) > max(len(included), 1):
            step, reduced = self.evaluate_removals(selected)
            if len(selected) <= limit and not self.accepts_removal(
                step["score"], self.score_subset(selected)
            ):
                break
            steps.append(step)
            selected = reduced
        score = self.score_subset(selected)
        is_worse = self.is_better(self.score_subset(self.features), score)
        stop = "max_features" if len(selected) == limit and is_worse else "minimal"
        empty_score = self.compute_start_score()
        can_be_empty = len(selected) == 1 and not included and empty_score is not None
        return [] if can_be_empty and not self.is_better(score, empty_score) else selected, stop

    def accepts_floating_removal(self, score, best_score):
        return self.is_better(score, best_score)

    def search_floating(self, included, steps):
        best_scores = {len(included): self.score_subset(included)} if included else {}

        def remove_features(selected):
            score = self.score_subset(selected)
            if self.is_better(score, best_scores.setdefault(len(selected), score)):
                best_scores[len(selected)] = score
            while len(selected) - 1 > max(len(included), 1):
                step, reduced = self.evaluate_removals(selected)
                if not self.accepts_floating_removal(step["score"], best_scores[len(reduced)]):
                    break
                steps.append(step)
                selected = reduced
                best_scores[len(selected)] = step["score"]
            return selected

        return self.search_forward(included, steps, remove_features)

    def choose_optimum(self, best_subsets):
        return best_subsets[0]

    def search_exhaustive(self, included, steps):
        limit = self.options["max_features"] or len(self.features)
        scores = {
            subset: self.score_subset(subset) if subset else self.compute_start_score()
            for size in range(limit + 1)
            for subset in combinations(self.features, size)
            if set(included) <= set(subset) and (subset or self.compute_start_score() is not None)
        }
        optimum = self.choose_optimum(self.find_best_features(scores))
        added = [feature for feature in optimum if feature not in included]
        steps += [{"feature": feature} for feature in added]
        return included + added, "optimal"
