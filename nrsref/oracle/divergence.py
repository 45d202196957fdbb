"""The first difference between an answer and the expected one, in the order of a search's work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

from nrsref.methods import BALL
from nrsref.oracle.answers import (
    ProtocolAnswer,
    find_answer_error,
    get_candidate_subset,
    list_granules,
    list_rounds,
    list_term_names,
    parse_score,
)
from nrsref.oracle.cases import create_search
from nrsref.oracle.profiles import ScoreTolerance
from nrsref.oracle.schema import truncate_json
from nrsref.oracle.tags import remove_feature
from nrsref.oracle.vector import GoldenVector
from nrsref.scorer import Subset
from nrsref.scores import compute_improvement
from nrsref.selection import Search

_UNORDERED_KEYS = ("ties", "set_aside", "kept")


@dataclass(frozen=True)
class Divergence:
    """A difference between an answer and the expected one, or a violation of the protocol.

    Attributes
    ----------
    kind : str
        The key that differs, "malformed", or the kind of a `ProtocolError`.
    detail : str
        A description of the difference.
    expected, actual : object
        The two values of the key.
    step : int or None
        The round, from 1.
    candidate : int or None
        The feature index, from 0.
    samples : tuple of int or None
        A pair (x, y) for which the membership of y in the granule of x is wrong.
    subset : tuple of int or None
        The features whose granules or score differ.
    derivation : tuple of str
        Lines from which the expected value can be checked by hand.
    cause : str or None
        The most likely defect.
    other_causes : tuple of str
        The defects that fit the evidence equally well.
    """

    kind: str
    detail: str
    expected: Any = None
    actual: Any = None
    step: int | None = None
    candidate: int | None = None
    samples: tuple[int, int] | None = None
    subset: Subset | None = None
    derivation: tuple[str, ...] = ()
    cause: str | None = None
    other_causes: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        """The location and the description, on one line."""
        location = []
        if self.step:
            location.append(f"step {self.step}")
        if self.candidate is not None:
            location.append(f"candidate {self.candidate}")
        if self.samples:
            location.append(f"samples {self.samples[0]} and {self.samples[1]}")
        return f"{', '.join(location)}: {self.detail}" if location else self.detail

    def format_lines(self) -> list[str]:
        """Return the headline, the indented derivation and the causes."""
        lines = [self.headline, *(f"  {line}" for line in self.derivation)]
        if self.cause:
            lines.append(f"Likely cause: {self.cause}")
        return lines + [f"Or: {cause}" for cause in self.other_causes]


class AnswerComparator:
    """Compares answers with the expected one of `vector`. A key that an answer omits is skipped.

    The private methods yield divergences lazily and only the first is read, so each may assume
    that everything before it agreed.
    """

    def __init__(self, vector: GoldenVector, tolerance: ScoreTolerance) -> None:
        self.vector = vector
        self.tolerance = tolerance
        self.expected = vector.expected
        self.rounds = list_rounds(vector.expected)
        self.step_features: Subset = tuple(step["feature"] for step in vector.expected["steps"])

    @cached_property
    def search(self) -> Search:
        """The case in the reference engine. It is created only if the vector does not suffice."""
        return create_search(self.vector.case, "reference", self.vector.definition)

    @cached_property
    def term_names(self) -> list[str]:
        """The named terms of the expected candidates' scores."""
        return list_term_names(self.rounds[0]["candidates"][0]) if self.rounds else []

    def get_subset_before(self, round_index: int) -> Subset:
        """Return the selection before the round at `round_index`, or after the last step."""
        subset = self.search.resolve_start() if self.vector.vector_set > 1 else ()
        for feature in self.step_features[:round_index]:
            subset = remove_feature(subset, feature) if feature in subset else (*subset, feature)
        return subset

    def is_ball_granule(self, sample: int, subset: Subset) -> bool:
        """Return whether distance and radius alone explain the expected granule of `sample`."""
        search = self.search
        if "radius" not in search.method.granulation.options:
            return False
        ball_system = BALL.make_reference_system(search.table, search.parameters, search.features)
        expected_granule = search.reference_system.granule(sample, subset)
        return ball_system.granule(sample, subset) == expected_granule

    def find_first_divergence(self, answer: Any) -> Divergence | None:
        """Return the first divergence of `answer`, or None if it is correct."""
        if message := find_answer_error(answer):
            return Divergence("malformed", message)
        return next(self._compare_answer(answer), None)

    def _compare_answer(self, answer: ProtocolAnswer) -> Iterator[Divergence]:
        expected = self.expected
        yield from _compare_values(self.vector.case, answer, "id")
        yield from _compare_values(expected, answer, "set_aside", "prefilter")
        if "steps" not in answer:
            yield from self._compare_selection(answer["selected"])
        yield from self._compare_rounds(answer)
        yield from self._compare_scores(expected, answer, "goal")
        if "steps" in answer:
            added_features = [step["feature"] for step in answer["steps"]]
            yield from self._compare_winners(self.step_features, added_features)
        if "final_round" in answer and bool(answer["final_round"]) != bool(expected["final_round"]):
            article = "a" if expected["final_round"] else "no"
            yield Divergence("final_round", f"there should be {article} final_round at this stop")
        yield from _compare_values(expected, answer, "stop")
        if "pruning" in answer:
            yield from self._compare_pruning(answer["pruning"])
        yield from _compare_values(expected, answer, "selected")
        yield from self._compare_scores(expected, answer, "score")

    def _compare_scores(
        self, expected: ProtocolAnswer, actual: ProtocolAnswer, *keys: str
    ) -> Iterator[Divergence]:
        for key in keys:
            is_shared = key in expected and key in actual
            if is_shared and not self.tolerance.accepts(expected[key], actual[key]):
                yield _make_value_divergence(key, expected[key], actual[key])

    def _compare_rounds(self, answer: ProtocolAnswer) -> Iterator[Divergence]:
        # Without steps, the answer's only round is its final_round.
        first_index = 0 if "steps" in answer else len(self.step_features)
        for round_index, actual in enumerate(list_rounds(answer), first_index):
            if round_index < len(self.rounds):
                for divergence in self._compare_round(round_index, actual):
                    yield replace(divergence, step=round_index + 1)

    def _compare_round(self, round_index: int, actual: ProtocolAnswer) -> Iterator[Divergence]:
        expected = self.rounds[round_index]
        yield from _compare_values({"action": "add", **expected}, actual, "action")
        if "candidates" in actual:
            expected_candidates = {
                candidate["feature"]: candidate for candidate in expected["candidates"]
            }
            actual_candidates = sorted(
                actual["candidates"], key=lambda candidate: candidate["feature"]
            )
            features = [candidate["feature"] for candidate in actual_candidates]
            if features != list(expected_candidates):
                yield _make_value_divergence("candidates", list(expected_candidates), features)
            for candidate in actual_candidates:
                expected_candidate = expected_candidates[candidate["feature"]]
                yield from self._compare_candidate(round_index, expected_candidate, candidate)
        if actual["feature"] != expected["feature"]:
            yield _make_winner_divergence(expected["feature"], actual["feature"])
        # A round repeats its winner's score and significance, so it is compared as a candidate.
        winner = {key: value for key, value in actual.items() if key != "granules"}
        yield from self._compare_candidate(round_index, expected, winner)
        yield from _compare_values(expected, actual, "ties")

    def _compare_candidate(
        self, round_index: int, expected: ProtocolAnswer, actual: ProtocolAnswer
    ) -> Iterator[Divergence]:
        feature = expected["feature"]
        for divergence in self._compare_candidate_values(round_index, expected, actual):
            subset = self._get_candidate_subset(round_index, feature)
            yield replace(divergence, candidate=feature, subset=subset)

    def _compare_candidate_values(
        self, round_index: int, expected: ProtocolAnswer, actual: ProtocolAnswer
    ) -> Iterator[Divergence]:
        if "granules" in actual:
            granules = expected.get("granules")
            if not granules:
                # Large vectors and the later steps of rankings do not store these granules.
                subset = self._get_candidate_subset(round_index, expected["feature"])
                granules = list_granules(self.search, subset)
            yield from _compare_granules(granules, actual["granules"])
        yield from self._compare_scores(expected, actual, *self.term_names, "score")
        if "significance" in actual:
            derived = {"significance": self._compute_significance(round_index, expected)}
            yield from self._compare_scores(derived, actual, "significance")

    def _get_candidate_subset(self, round_index: int, feature: int) -> Subset:
        return get_candidate_subset(self.search, self.get_subset_before(round_index), feature)

    def _compute_significance(self, round_index: int, candidate: ProtocolAnswer) -> Any:
        """Derive the significance of `candidate` from the winner's, the only one that is stored."""
        winner = self.rounds[round_index]
        if candidate["feature"] == winner["feature"] or winner["significance"] is None:
            return winner["significance"]
        difference = compute_improvement(
            parse_score(winner["score"]), parse_score(candidate["score"]), self.search.method.better
        )
        return parse_score(winner["significance"]) + difference

    def _compare_winners(
        self, expected: Sequence[int], actual: Sequence[int]
    ) -> Iterator[Divergence]:
        for step, (expected_feature, actual_feature) in enumerate(zip_longest(expected, actual), 1):
            if expected_feature is None:
                detail = f"the search should have stopped ({self.expected['stop']}), but continues"
                yield Divergence(
                    "steps", detail, list(expected), list(actual), step, actual_feature
                )
            elif actual_feature is None:
                detail = f"the search should take feature {expected_feature}, but has stopped"
                yield Divergence(
                    "steps", detail, list(expected), list(actual), step, expected_feature
                )
            elif expected_feature != actual_feature:
                yield replace(_make_winner_divergence(expected_feature, actual_feature), step=step)

    def _compare_selection(self, actual: list[int]) -> Iterator[Divergence]:
        """Infer the wrong step from `selected` alone, unless features may have been removed."""
        expected = self.expected["selected"]
        if actual == expected:
            return
        summary = _make_value_divergence("selected", expected, actual)
        is_pruning_on = self.vector.case["parameters"].get("prune")
        may_be_pruned = is_pruning_on and actual and set(actual) < set(self.step_features)
        if may_be_pruned or tuple(expected) != self.step_features:
            yield summary
        for divergence in self._compare_winners(expected, actual):
            yield replace(divergence, detail=f"{divergence.detail} ({summary.detail})")

    def _compare_pruning(self, actual_trials: list[ProtocolAnswer]) -> Iterator[Divergence]:
        expected_trials = self.expected["pruning"]
        subset = self.get_subset_before(len(self.step_features))
        for expected, actual in zip(expected_trials, actual_trials, strict=False):
            feature = expected["feature"]
            if actual["feature"] != feature:
                break
            reduced_subset = remove_feature(subset, feature)
            for divergence in (
                *self._compare_scores(expected, actual, "score_without"),
                *_compare_values(expected, actual, "dropped"),
            ):
                detail = f"pruning: {divergence.detail}"
                yield replace(divergence, candidate=feature, subset=reduced_subset, detail=detail)
            if expected.get("dropped"):
                subset = reduced_subset

        expected_order = [trial["feature"] for trial in expected_trials]
        actual_order = [trial["feature"] for trial in actual_trials]
        if expected_order != actual_order:
            detail = (
                f"pruning should try the features {truncate_json(expected_order)}, "
                f"not {truncate_json(actual_order)}"
            )
            yield Divergence("pruning", detail, expected_order, actual_order)


def _make_value_divergence(key: str, expected: Any, actual: Any) -> Divergence:
    detail = f"{key} should be {truncate_json(expected)}, not {truncate_json(actual)}"
    return Divergence(key, detail, expected, actual)


def _make_winner_divergence(expected: int, actual: int) -> Divergence:
    detail = f"the winner should be feature {expected}, not {actual}"
    return Divergence("feature", detail, expected, actual, candidate=actual)


def _compare_values(
    expected: ProtocolAnswer, actual: ProtocolAnswer, *keys: str
) -> Iterator[Divergence]:
    """Compare those of `keys` that both objects have, exactly and recursively."""
    for key in keys:
        if key not in expected or key not in actual:
            continue
        actual_value = sorted(actual[key]) if key in _UNORDERED_KEYS else actual[key]
        if isinstance(expected[key], dict) and actual[key] is not None:
            yield from _compare_values(expected[key], actual[key], *expected[key])
        elif actual_value != expected[key]:
            yield _make_value_divergence(key, expected[key], actual[key])


def _compare_granules(expected: list[list[int]], actual: list[list[int]]) -> Iterator[Divergence]:
    if len(actual) != len(expected):
        detail = f"there should be {len(expected)} granules, one for each sample, not {len(actual)}"
        yield Divergence("granules", detail, len(expected), len(actual))
    for x, (expected_granule, actual_granule) in enumerate(zip(expected, actual, strict=True)):
        if sorted(actual_granule) == expected_granule:
            continue
        if wrong_members := set(expected_granule) ^ set(actual_granule):
            y = min(wrong_members)
            verb = "belongs" if y in expected_granule else "does not belong"
            detail = f"{y} {verb} in the granule of {x}"
            yield Divergence("granules", detail, expected_granule, actual_granule, samples=(x, y))
        else:
            detail = f"the granule of {x} lists a sample twice"
            yield Divergence("granules", detail, expected_granule, actual_granule)
