"""Loading of the recorded claims, and lookup by paper or identifier."""

import difflib
from collections.abc import Iterable
from functools import cache
from typing import Any

from nrsref.claims.cases import StatementCase
from nrsref.claims.fixtures import load_fixture
from nrsref.claims.model import KIND_TITLES, Claim, ClaimVerdict, RecordedCounterexample
from nrsref.errors import ErrorKind, InputError
from nrsref.methods import PAPERS

# The fixture keys whose `Claim` attribute has another name.
_ATTRIBUTES_BY_KEY = {
    "place": "location",
    "says": "summary",
    "corrected": "corrected_statement",
    "examples": "counterexamples",
    "compute": "computation",
    "using": "arguments",
    "instead": "corrected_values",
    "otherwise": "mismatch_verdict",
    "tables": "datasets",
}
_MIN_SUGGESTION_SIMILARITY = 0.7


def find_claims(query: str | None = None) -> tuple[Claim, ...]:
    """Return the claims that `query` selects: all for None, otherwise PAPER or PAPER/CLAIM.

    >>> [claim.location for claim in find_claims("bonje/theorem-4")]
    ['Theorem 4']
    """
    if query is None:
        return tuple(claim for paper in PAPERS for claim in _load_claims(paper))

    paper, _, name = query.strip().lower().partition("/")
    if paper not in PAPERS:
        message = f"there is no paper {query!r}; choose from {', '.join(PAPERS)}"
        message += _suggest_claim(query, find_claims())
    elif claims := tuple(claim for claim in _load_claims(paper) if name in ("", claim.name)):
        return claims
    else:
        message = f"there is no claim {query!r}; `nrsref verify {paper}` lists them"
        message += _suggest_claim(name, _load_claims(paper))
    raise InputError(message, kind=ErrorKind.UNKNOWN_NAME, parameter="query")


def _suggest_claim(name: str, claims: Iterable[Claim]) -> str:
    """Return a message suffix that names the one of `claims` most similar to `name`, if any."""
    ids_by_name = {claim.name: claim.id for claim in claims}
    matches = difflib.get_close_matches(name, ids_by_name, n=1, cutoff=_MIN_SUGGESTION_SIMILARITY)
    return f". Did you mean {ids_by_name[matches[0]]}?" if matches else ""


@cache
def _load_claims(paper: str) -> tuple[Claim, ...]:
    fixture = load_fixture(paper)
    return tuple(
        _parse_claim(paper, kind, name, entry)
        for kind in KIND_TITLES
        for name, entry in fixture.get(kind, {}).items()
    )


def _parse_claim(paper: str, kind: str, name: str, entry: dict[str, Any]) -> Claim:
    fields = {_ATTRIBUTES_BY_KEY.get(key, key): value for key, value in entry.items()}
    for field in fields.keys() & {"verdict", "mismatch_verdict"}:
        fields[field] = ClaimVerdict(fields[field])
    fields["datasets"] = tuple(fields.get("datasets", ()))
    fields["counterexamples"] = tuple(
        _parse_counterexample(example, entry) for example in fields.get("counterexamples", ())
    )
    return Claim(paper=paper, kind=kind, name=name, **fields)


def _parse_counterexample(
    example_entry: dict[str, Any], claim_entry: dict[str, Any]
) -> RecordedCounterexample:
    fields = dict(example_entry)
    statement = fields.pop("breaks", None) or claim_entry["statement"]
    is_smallest = fields.pop("smallest", True)
    rows = tuple(tuple(map(float, row)) for row in fields.pop("rows"))
    return RecordedCounterexample(statement, StatementCase(rows, **fields), is_smallest)
