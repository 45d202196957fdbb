"""`Claim`, which is recorded in a fixture, and `Finding`, which is the result of checking it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from nrsref.claims.cases import StatementCase
from nrsref.examples.comparison import ValueComparison


class ClaimVerdict(StrEnum):
    """The outcome of a check. `docs/verify.md` defines each one."""

    HOLDS = "holds"
    MISPRINT = "misprint"
    FALSE = "false"
    NOT_REPRODUCED = "not reproduced"
    UNCHECKABLE = "cannot be checked"
    SKIPPED = "skipped"


KIND_TITLES = {
    "example": "Worked examples",
    "statement": "Theorems, properties and algorithms",
    "arithmetic": "Tables and statistics",
    "experiment": "Experiments",
    "wording": "Wording and notation",
}
"""The kinds of claims in the order of display, each with its section title."""


class RecordedCounterexample(NamedTuple):
    """A case on which `statement` fails. If `is_smallest`, the tests search for a smaller one."""

    statement: str
    case: StatementCase
    is_smallest: bool = True


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One claim of a paper, as recorded in `fixtures/claims/PAPER.toml`.

    Attributes
    ----------
    paper : str
        The key of the paper, such as "bonje".
    kind : {"example", "statement", "arithmetic", "experiment", "wording"}
    name : str
        The name of the claim, unique within its paper.
    location : str
        Where the paper makes the claim, such as "Theorem 4".
    summary : str
        A paraphrase of the claim.
    verdict : ClaimVerdict
        The recorded verdict. It does not influence the computed one.
    note : str
        An explanation of the recorded verdict.
    correction : str
        The correction of a misprint.
    missing : str
        What is missing, if the claim cannot be checked.
    statement, corrected_statement : str
        Functions in `nrsref.claims.statements`: the statement as printed, and as corrected.
    counterexamples : tuple of RecordedCounterexample
        Counterexamples to `statement` or, if that is empty, to the negation of the claim.
    computation : str
        The function in `nrsref.claims` that yields the computed values.
    arguments : mapping
        The keyword arguments of `computation`.
    printed, corrected_values : mapping of str to str
        By label: the printed values, and the correct values of those that are misprinted.
    mismatch_verdict : ClaimVerdict
        The verdict if values differ in any other way than `corrected_values` records.
    datasets : tuple of str
        The data sets that `computation` reads.
    slow : bool
        Whether the claim is skipped unless slow checks are requested.
    """

    paper: str
    kind: str
    name: str
    location: str
    summary: str
    verdict: ClaimVerdict
    note: str = ""
    correction: str = ""
    missing: str = ""
    statement: str = ""
    corrected_statement: str = ""
    counterexamples: tuple[RecordedCounterexample, ...] = ()
    computation: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    printed: Mapping[str, str] = field(default_factory=dict)
    corrected_values: Mapping[str, str] = field(default_factory=dict)
    mismatch_verdict: ClaimVerdict = ClaimVerdict.NOT_REPRODUCED
    datasets: tuple[str, ...] = ()
    slow: bool = False

    @property
    def id(self) -> str:
        """The identifier PAPER/CLAIM."""
        return f"{self.paper}/{self.name}"

    @property
    def is_computed(self) -> bool:
        """Whether the verdict comes from a computation, and not only from reading the paper."""
        return bool(self.statement or self.counterexamples or self.computation)


@dataclass(frozen=True)
class Finding:
    """The result of checking a claim.

    Attributes
    ----------
    claim : Claim
    verdict : ClaimVerdict
        The computed verdict, which is a string such as "holds".
    printed, computed : str
        Summaries of the printed values and of the computed result.
    detail : str
        The correction, counterexample, difference or missing input, depending on `verdict`.
    values : tuple of ValueComparison
        Every printed value with its computed counterpart.
    derivation : tuple of str
        Intermediate results, as lines of text.
    """

    claim: Claim
    verdict: ClaimVerdict
    printed: str = ""
    computed: str = ""
    detail: str = ""
    values: tuple[ValueComparison, ...] = ()
    derivation: tuple[str, ...] = ()

    @property
    def is_unexpected(self) -> bool:
        """Whether the claim was checked and its verdict differs from the recorded one."""
        return self.verdict not in (self.claim.verdict, ClaimVerdict.SKIPPED)

    @property
    def note(self) -> str:
        """The claim's note. It explains the recorded verdict, so any other verdict has none."""
        return self.claim.note if self.verdict == self.claim.verdict else ""
