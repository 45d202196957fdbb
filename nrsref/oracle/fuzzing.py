"""Fuzzing: search generated tables for a disagreement, and shrink it."""

import json
import math
import re
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from nrsref.domains import to_list
from nrsref.errors import InputError, import_extra
from nrsref.methods import Method, find_method
from nrsref.oracle.cases import ProtocolCase, table_of
from nrsref.oracle.conformance import (
    CaseOutcome,
    ConformanceReport,
    assign_causes,
    check_answer,
    diagnose_failure,
)
from nrsref.oracle.generation import make_vector, regenerate_vector
from nrsref.oracle.process import ProtocolError
from nrsref.oracle.profiles import ScoreTolerance, get_profile_tolerance, is_in_profile
from nrsref.oracle.shrinking import CaseSize, get_case_size, iter_reductions
from nrsref.oracle.testing import Implementation, call_implementation
from nrsref.oracle.vector import GoldenVector
from nrsref.progress import ActivityCallback
from nrsref.table import DecisionTable
from nrsref.vector_sets import list_set_methods

DEFAULT_FUZZ_EXAMPLE_COUNT = 1000

_MAX_INITIAL_SKIPS = 25
# Hypothesis makes its large reductions early, and can then spend minutes on single bytes.
_MAX_HYPOTHESIS_SHRINKS = 20
_SHORTER_TABLE_COUNT = 60


# These two derive from BaseException, as Hypothesis would try to shrink an Exception.
class _StopFuzzing(BaseException):
    """Ends the work on one method: shrinking timed out, or the implementation skips the method."""


class _StopShrinking(BaseException):
    """Ends one run of Hypothesis, after `_MAX_HYPOTHESIS_SHRINKS` attempts."""


class _DisagreementError(Exception):
    """Tells Hypothesis that a case failed."""


class _FuzzFailure(NamedTuple):
    outcome: CaseOutcome
    answer: Any
    size: CaseSize


class _FuzzSession:
    """Tests generated cases of one method, and keeps the smallest that failed.

    Attributes
    ----------
    outcomes : list of CaseOutcome
        The cases that passed or were skipped before the first failure.
    failure : _FuzzFailure or None
        The smallest failure so far.
    """

    def __init__(
        self,
        implementation: Implementation,
        method: Method,
        *,
        seed: int,
        profile: str,
        tolerance: ScoreTolerance,
        shrink_timeout: float,
        vector_set: int,
    ) -> None:
        self.outcomes: list[CaseOutcome] = []
        self.failure: _FuzzFailure | None = None
        self._implementation = implementation
        self._method = method
        self._seed = seed
        self._profile = profile
        self._tolerance = tolerance
        self._shrink_timeout = shrink_timeout
        self._vector_set = vector_set
        self._deadline = math.inf
        self._vector_id = f"fuzz-{re.sub(r'[^A-Za-z0-9-]+', '-', method.name)}-{seed}"
        self._is_failing_by_case: dict[str, bool] = {}

    def run(self, example_count: int) -> None:
        """Test up to `example_count` cases, and shrink the first failure."""
        with suppress(_StopFuzzing):
            self._run_hypothesis(example_count)
            self._minimize_failure()
            self._try_shorter_tables()

    def _run_hypothesis(self, example_count: int, **table_options: Any) -> None:
        import hypothesis

        from nrsref import strategies

        shrink_count = 0

        @hypothesis.seed(f"{self._method.name} {self._seed}")
        @hypothesis.settings(
            max_examples=example_count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(
            strategies.cases([self._method], vector_set=self._vector_set, **table_options)
        )
        def check_case(case: strategies.SelectionCase) -> None:
            nonlocal shrink_count
            if shrink_count > _MAX_HYPOTHESIS_SHRINKS:
                raise _StopShrinking
            table, _, options = case
            is_failing = self._test_case(table, options)
            if is_failing or shrink_count > 0:
                shrink_count += 1
            if is_failing:
                raise _DisagreementError
            if self._is_method_unsupported():
                raise _StopFuzzing

        # An implementation that answers one case in two ways has still failed once.
        with suppress(_DisagreementError, _StopShrinking, hypothesis.errors.Flaky):
            check_case()

    def _is_method_unsupported(self) -> bool:
        statuses = [outcome.status for outcome in self.outcomes[:_MAX_INITIAL_SKIPS]]
        return not self.failure and statuses.count("skipped") == _MAX_INITIAL_SKIPS

    def _minimize_failure(self) -> None:
        """Reduce the case until no reduction fails. Hypothesis shrinks its draws, not the table."""
        while self.failure and self._reduce_once(self.failure):
            pass

    def _reduce_once(self, failure: _FuzzFailure) -> bool:
        """Test the reductions of `failure` in order, and return whether one replaced it."""
        for case in iter_reductions(failure.outcome.vector.case):
            with suppress(InputError):
                if get_case_size(case, self._method) < failure.size:
                    self._test_case(table_of(case), case["parameters"])
            if self.failure is not failure:
                return True
        return False

    def _try_shorter_tables(self) -> None:
        """Generate tables with fewer rows, as an irreducible case need not be the smallest."""
        previous_failure = None
        while self.failure is not previous_failure and self.failure:
            previous_failure = self.failure
            size = self.failure.size
            if size.row_count > 2:
                self._run_hypothesis(
                    _SHORTER_TABLE_COUNT,
                    max_rows=size.row_count - 1,
                    max_features=size.feature_count,
                )
                self._minimize_failure()

    def _test_case(self, table: DecisionTable, options: dict[str, Any]) -> bool:
        """Return whether the implementation fails on this case. No case is sent twice."""
        if time.monotonic() >= self._deadline:
            raise _StopFuzzing
        with_tags = self._profile != "exact"
        vector = make_vector(self._vector_id, table, self._method, with_tags=with_tags, **options)
        key = json.dumps(vector.case)
        if key not in self._is_failing_by_case:
            is_failing = is_in_profile(vector, self._profile) and self._test_vector(vector)
            self._is_failing_by_case[key] = is_failing
        return self._is_failing_by_case[key]

    def _test_vector(self, vector: GoldenVector) -> bool:
        """Run the implementation on `vector`, record the outcome, and return whether it failed."""
        start_time = time.monotonic()
        answer = self._request_answer(vector.case)
        outcome = check_answer(vector, answer, self._tolerance)
        if outcome.status != "failed":
            if not self.failure:
                self.outcomes.append(outcome)
            return False

        if not self.failure:
            now = time.monotonic()
            # After a long hang, every attempt to shrink would wait as long again.
            is_slow = outcome.is_protocol_error and now - start_time > self._shrink_timeout / 3
            self._deadline = now if is_slow else now + self._shrink_timeout
        size = get_case_size(vector.case, self._method)
        if not self.failure or size < self.failure.size:
            self.failure = _FuzzFailure(outcome, answer, size)
        return True

    def _request_answer(self, case: ProtocolCase) -> Any:
        """Return the implementation's answer to `case`, or a `ProtocolError` if it gave none."""
        try:
            return call_implementation(self._implementation, case)
        except ProtocolError as error:
            return error
        except InputError:
            raise
        except Exception as error:
            return ProtocolError("crash", f"the function raised {error!r}", traceback.format_exc())


def fuzz_implementation(
    implementation: Implementation,
    methods: Iterable[str | Method] = (),
    *,
    seed: int = 0,
    example_count: int = DEFAULT_FUZZ_EXAMPLE_COUNT,
    profile: str = "exact",
    tolerance: ScoreTolerance | None = None,
    shrink_timeout: float = 30.0,
    vector_set: int = 1,
    progress: ActivityCallback | None = None,
) -> ConformanceReport:
    """Test `example_count` generated cases, divided among `methods`, until one fails.

    The report's last outcome is then the smallest failure found in `shrink_timeout` seconds.
    """
    import_extra("hypothesis", "fuzz", "fuzzing")
    resolved_methods = list(map(find_method, to_list(methods) or list_set_methods(vector_set)))
    tolerance = tolerance or get_profile_tolerance(profile)
    outcomes: list[CaseOutcome] = []
    for index, method in enumerate(resolved_methods):
        if progress:
            progress(f"fuzzing {method.name}", index / len(resolved_methods))
        session = _FuzzSession(
            implementation,
            method,
            seed=seed,
            profile=profile,
            tolerance=tolerance,
            shrink_timeout=shrink_timeout,
            vector_set=vector_set,
        )
        session.run(math.ceil(example_count / len(resolved_methods)))
        outcomes += session.outcomes
        if session.failure:
            outcomes.append(_finalize_failure(session.failure, tolerance, seed))
            break
    return ConformanceReport(assign_causes(outcomes, tolerance), profile, tolerance, seed=seed)


def _finalize_failure(failure: _FuzzFailure, tolerance: ScoreTolerance, seed: int) -> CaseOutcome:
    """Diagnose `failure`, and give its vector the tags and description that a file needs."""
    catches = f"A disagreement that the fuzzer found with seed {seed}."
    vector = replace(regenerate_vector(failure.outcome.vector), catches=catches)
    return replace(diagnose_failure(failure.outcome, failure.answer, tolerance), vector=vector)
