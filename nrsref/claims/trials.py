"""The verdict on a statement, from testing it on recorded counterexamples and seeded tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from nrsref.claims.cases import StatementCase, format_variables, get_seeded_cases
from nrsref.claims.fixtures import import_function
from nrsref.claims.model import Claim, ClaimVerdict, Finding
from nrsref.text import format_count

STATEMENT_DOCSTRING_PREFIX = "Check that "


@dataclass(frozen=True)
class StatementTrial:
    """The result of testing a statement.

    `case_count` counts only the cases that have an instance. `last_instance` describes the
    counterexample if `failed`, and is empty if there was no instance.
    """

    case_count: int
    instance_count: int
    failed: bool
    last_instance: str


def run_trial(statement: str, cases: Iterable[StatementCase]) -> StatementTrial:
    """Test the function `statement` on `cases`, and stop at the first counterexample."""
    check_statement = import_function(f"statements.{statement}")
    case_count = 0
    instance_count = 0
    failed = False
    last_tested = None
    for case in cases:
        for index, (is_true, variables) in enumerate(check_statement(case)):
            if index == 0:
                case_count += 1
            instance_count += 1
            last_tested = (case, variables)
            if not is_true:
                failed = True
                break
        if failed:
            break

    if last_tested is None:
        return StatementTrial(0, 0, failed=False, last_instance="")
    case, variables = last_tested
    last_instance = f"{case}: {format_variables(variables)}"
    return StatementTrial(case_count, instance_count, failed, last_instance)


def verify_statement(claim: Claim) -> Finding:
    """Test `claim.statement` on its recorded counterexamples and, if none fails, seeded cases."""
    derivation = [f"Tested {_describe_statement(claim.statement)}"]
    for counterexample in claim.counterexamples:
        derivation += counterexample.case.format_lines()
    failures = [trial.last_instance for trial in _run_recorded_trials(claim) if trial.failed]

    if not failures:
        trial = _run_seeded_trial(claim.statement)
        if not trial.instance_count:
            missing = "a table that meets its conditions"
            return Finding(claim, ClaimVerdict.UNCHECKABLE, detail=missing)
        if not trial.failed:
            derivation.append(f"For example, {trial.last_instance}")
            computed = _describe_success(trial)
            return Finding(
                claim, ClaimVerdict.HOLDS, computed=computed, derivation=tuple(derivation)
            )
        failures = [trial.last_instance]

    counterexamples = ". Also ".join(failures)
    if claim.correction:
        return _verify_correction(claim, counterexamples, tuple(derivation))
    return Finding(claim, ClaimVerdict.FALSE, detail=counterexamples, derivation=tuple(derivation))


def verify_existence(claim: Claim) -> Finding:
    """Check a claim that something can happen: each of its cases must refute the negation."""
    derivation: tuple[str, ...] = ()
    for counterexample in claim.counterexamples:
        derivation += (f"Refutes {_describe_statement(counterexample.statement)}",)
        derivation += tuple(counterexample.case.format_lines())

    trials = _run_recorded_trials(claim)
    if invalid_count := sum(not trial.failed for trial in trials):
        detail = f"{invalid_count} of {len(trials)} witnesses do not refute the negation"
        return Finding(claim, ClaimVerdict.NOT_REPRODUCED, detail=detail, derivation=derivation)
    witnesses = "witness: " + ". Witness: ".join(trial.last_instance for trial in trials)
    return Finding(claim, ClaimVerdict.HOLDS, computed=witnesses, derivation=derivation)


def _verify_correction(claim: Claim, counterexamples: str, derivation: tuple[str, ...]) -> Finding:
    """Return a misprint for the refuted `claim`, or false if its corrected statement fails too."""
    computed = f"as printed, it fails on {counterexamples}"
    if claim.corrected_statement:
        trial = _run_seeded_trial(claim.corrected_statement)
        derivation += (
            f"Then tested {_describe_statement(claim.corrected_statement)}",
            f"For example, {trial.last_instance}",
        )
        if trial.failed or not trial.instance_count:
            return Finding(
                claim,
                ClaimVerdict.FALSE,
                computed="the corrected statement is not confirmed either",
                detail=counterexamples,
                derivation=derivation,
            )
        computed += f". Corrected, it is {_describe_success(trial)}"
    return Finding(
        claim,
        ClaimVerdict.MISPRINT,
        computed=computed,
        detail=claim.correction,
        derivation=derivation,
    )


def _run_recorded_trials(claim: Claim) -> list[StatementTrial]:
    return [run_trial(example.statement, [example.case]) for example in claim.counterexamples]


@cache
def _run_seeded_trial(statement: str) -> StatementTrial:
    return run_trial(statement, get_seeded_cases())


def _describe_success(trial: StatementTrial) -> str:
    instances = format_count(trial.instance_count, "instance")
    tables = format_count(trial.case_count, "seeded table")
    return f"true in {instances} on {tables} (tried, not proved)"


def _describe_statement(statement: str) -> str:
    """Quote the first docstring paragraph of the function `statement`, and give its full name."""
    docstring = import_function(f"statements.{statement}").__doc__ or ""
    summary = " ".join(docstring.partition("\n\n")[0].split())
    text = summary.removeprefix(STATEMENT_DOCSTRING_PREFIX).removesuffix(".")
    return f'"{text}" (nrsref.claims.statements.{statement})'
