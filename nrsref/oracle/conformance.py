"""Checking of a run's answers, and the report on them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from nrsref.oracle.answers import classify_keys
from nrsref.oracle.derivation import derive_expected_value
from nrsref.oracle.diagnosis import find_matching_options, is_ruled_out, match_known_errors
from nrsref.oracle.divergence import AnswerComparator, Divergence
from nrsref.oracle.process import PROTOCOL_ERROR_KINDS, ProtocolError
from nrsref.oracle.profiles import ScoreTolerance, get_profile_tolerance, is_in_profile
from nrsref.oracle.schema import truncate_json
from nrsref.oracle.vector import GoldenVector
from nrsref.progress import ActivityCallback

CaseStatus = Literal["passed", "failed", "skipped", "not_run"]
CASE_STATUSES: tuple[CaseStatus, ...] = ("passed", "failed", "skipped", "not_run")

# A full diagnosis runs about twenty searches, so later failures try only the most frequent causes.
_MAX_FULL_DIAGNOSES = 30
_FREQUENT_CAUSE_COUNT = 2
_MAX_COUNTEREXAMPLE_CASES = 60
_MAX_STDERR_LINES = 6
_MAX_LINE_LENGTH = 200


@dataclass(frozen=True)
class CaseOutcome:
    """The result of one case.

    Attributes
    ----------
    vector : GoldenVector
    status : {"passed", "failed", "skipped", "not_run"}
    divergence : Divergence or None
        For a failure, the first difference, with the causes that fit the whole run best.
    skip_reason : str
        The implementation's own reason for a skip.
    causes : tuple of str
        Every defect that would explain this failure.
    answer_keys : mapping
        Each key of the answer, and whether it was checked.
    """

    vector: GoldenVector
    status: CaseStatus
    divergence: Divergence | None = None
    skip_reason: str = ""
    causes: tuple[str, ...] = ()
    answer_keys: Mapping[str, bool] = field(default_factory=dict)

    @property
    def is_protocol_error(self) -> bool:
        """Whether the program violated the protocol, as opposed to answering incorrectly."""
        return self.divergence is not None and self.divergence.kind in PROTOCOL_ERROR_KINDS


@dataclass(frozen=True)
class ConformanceReport:
    """The outcomes of a run.

    `exit_error` is a protocol error after the last answer. `seed` is set if the cases were fuzzed.
    """

    outcomes: tuple[CaseOutcome, ...]
    profile: str
    tolerance: ScoreTolerance
    exit_error: Divergence | None = None
    seed: int | None = None

    @property
    def passed(self) -> bool:
        """Whether at least one case passed, and every other was skipped."""
        return self._is_pass(self.outcomes)

    @property
    def profile_passed(self) -> str | None:
        """The strictest profile that passed. A failed `exact` run can still pass `float`."""
        if self.passed:
            return self.profile
        if self.seed is not None:
            # Fuzzing stops at its first failure, so it shows nothing about another profile.
            return None
        outcomes = (outcome for outcome in self.outcomes if is_in_profile(outcome.vector, "float"))
        return "float" if self._is_pass(outcomes) else None

    @property
    def vector_set(self) -> int:
        """The first set that holds every case of the run."""
        return max((outcome.vector.vector_set for outcome in self.outcomes), default=1)

    @property
    def failures(self) -> list[CaseOutcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def methods(self) -> list[str]:
        return sorted({outcome.vector.method for outcome in self.outcomes})

    def list_keys(self, *, is_checked: bool) -> list[str]:
        """List the keys of the answers that were checked, or those that were not."""
        keys: dict[str, bool] = {}
        for outcome in self.outcomes:
            keys |= outcome.answer_keys
        return sorted(key for key in keys if keys[key] == is_checked)

    def count_statuses(self, method: str | None = None) -> dict[str, int]:
        """Count the cases of `method`, or of all methods, by status."""
        counts = Counter(
            outcome.status for outcome in self.outcomes if method in (None, outcome.vector.method)
        )
        return {status: counts[status] for status in CASE_STATUSES}

    def _is_pass(self, outcomes: Iterable[CaseOutcome]) -> bool:
        statuses = {outcome.status for outcome in outcomes}
        return not self.exit_error and statuses - {"skipped"} == {"passed"}


def check_answers(
    vectors: Sequence[GoldenVector],
    answers: Iterable[Any],
    profile: str = "exact",
    tolerance: ScoreTolerance | None = None,
    progress: ActivityCallback | None = None,
) -> ConformanceReport:
    """Check and diagnose `answers`, which are in the order of `vectors` and may end early.

    A `ProtocolError` may replace any answer, or follow the last one.
    """
    tolerance = tolerance or get_profile_tolerance(profile)
    outcomes: list[CaseOutcome] = []
    cause_counts: Counter[str] = Counter()
    exit_error = None
    failure_count = 0
    for index, answer in enumerate(answers):
        if index == len(vectors):
            exit_error = _convert_protocol_error(answer)
            break
        outcome = check_answer(vectors[index], answer, tolerance)
        if outcome.status == "failed":
            failure_count += 1
            causes = None
            if failure_count > _MAX_FULL_DIAGNOSES:
                causes = [cause for cause, _ in cause_counts.most_common(_FREQUENT_CAUSE_COUNT)]
            outcome = diagnose_failure(outcome, answer, tolerance, causes)
            cause_counts.update(outcome.causes)
        outcomes.append(outcome)
        if progress:
            progress("checking answers", len(outcomes) / len(vectors))
    outcomes += [CaseOutcome(vector, "not_run") for vector in vectors[len(outcomes) :]]
    return ConformanceReport(assign_causes(outcomes, tolerance), profile, tolerance, exit_error)


def check_answer(vector: GoldenVector, answer: Any, tolerance: ScoreTolerance) -> CaseOutcome:
    """Return the outcome for one `answer` or `ProtocolError`, without a diagnosis."""
    if isinstance(answer, ProtocolError):
        return CaseOutcome(vector, "failed", _convert_protocol_error(answer))
    if isinstance(answer, Mapping) and answer.get("unsupported") and "selected" not in answer:
        reason = answer["unsupported"]
        text = reason[:_MAX_LINE_LENGTH] if isinstance(reason, str) else truncate_json(reason)
        return CaseOutcome(vector, "skipped", skip_reason=text)

    comparator = AnswerComparator(vector, tolerance)
    divergence = comparator.find_first_divergence(answer)
    if divergence and divergence.kind == "malformed":
        return CaseOutcome(vector, "failed", divergence)
    answer_keys = classify_keys(answer, comparator.term_names)
    status: CaseStatus = "failed" if divergence else "passed"
    return CaseOutcome(vector, status, divergence, answer_keys=answer_keys)


def diagnose_failure(
    outcome: CaseOutcome,
    answer: Any,
    tolerance: ScoreTolerance,
    option_causes: Collection[str] | None = None,
) -> CaseOutcome:
    """Add the derivation of the expected value, and every matching cause, to a failed `outcome`.

    If `option_causes` is set, only those changes of an option are tried.
    """
    divergence = outcome.divergence
    if divergence is None or outcome.is_protocol_error:
        return outcome
    comparator = AnswerComparator(outcome.vector, tolerance)
    causes = list(match_known_errors(comparator, answer, divergence))
    if divergence.kind not in ("malformed", "id"):
        matches = list(find_matching_options(comparator, answer, option_causes))
        # A changed option explains the whole answer, while a late or early stop is only a symptom.
        causes = matches + causes if divergence.kind == "steps" else causes + matches
    divergence = replace(divergence, derivation=derive_expected_value(comparator, divergence))
    return replace(outcome, divergence=divergence, causes=tuple(dict.fromkeys(causes)))


def assign_causes(
    outcomes: Sequence[CaseOutcome], tolerance: ScoreTolerance
) -> tuple[CaseOutcome, ...]:
    """Give each failure among `outcomes` the causes that fit the whole run best.

    Several defects can explain one small case, but few explain many. Among those that explain
    equally many, prefer the ones that no passed case rules out.
    """
    cause_counts = Counter(cause for outcome in outcomes for cause in outcome.causes)
    failed_methods = {outcome.vector.method for outcome in outcomes if outcome.causes}
    passed_vectors = [outcome.vector for outcome in outcomes if outcome.status == "passed"]
    comparators = [
        AnswerComparator(vector, tolerance)
        for vector in passed_vectors
        if vector.method in failed_methods and "small" in vector.tags
    ][:_MAX_COUNTEREXAMPLE_CASES]

    @cache
    def is_plausible(cause: str) -> bool:
        return not any(is_ruled_out(comparator, cause) for comparator in comparators)

    def assign_best_causes(outcome: CaseOutcome) -> CaseOutcome:
        if not (outcome.divergence and outcome.causes):
            return outcome
        max_count = max(cause_counts[cause] for cause in outcome.causes)
        causes = [cause for cause in outcome.causes if cause_counts[cause] == max_count]
        if len(causes) > 1:
            causes = list(filter(is_plausible, causes)) or causes
        divergence = replace(outcome.divergence, cause=causes[0], other_causes=tuple(causes[1:]))
        return replace(outcome, divergence=divergence)

    return tuple(map(assign_best_causes, outcomes))


def _convert_protocol_error(error: ProtocolError) -> Divergence:
    last_lines = error.stderr.splitlines()[-_MAX_STDERR_LINES:]
    derivation = tuple(f"stderr: {line[:_MAX_LINE_LENGTH]}" for line in last_lines)
    return Divergence(error.kind, f"{error.kind}: {error.detail}", derivation=derivation)
