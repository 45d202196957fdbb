"""The recorded findings of the experiments, in `fixtures/claims/measured.json`.

Experiments are slow, and need data sets and classifiers that differ between machines. The papers'
pages therefore show these records. `nrsref verify` never reads them.
"""

import json
from collections.abc import Iterable

from nrsref.claims.catalog import find_claims
from nrsref.claims.fixtures import FIXTURE_DIRECTORY
from nrsref.claims.model import Claim, ClaimVerdict, Finding
from nrsref.examples.comparison import ValueComparison
from nrsref.files import atomic_write

MEASUREMENTS_PATH = FIXTURE_DIRECTORY / "measured.json"


def is_measured(claim: Claim) -> bool:
    """Return whether the page shows a recorded finding for `claim`."""
    return claim.kind == "experiment" and claim.is_computed


def save_measurements(findings: Iterable[Finding]) -> None:
    """Replace the recorded findings with `findings`."""
    entries = {
        finding.claim.id: {
            "verdict": finding.verdict,
            "printed": finding.printed,
            "ours": finding.computed,
            "detail": finding.detail,
            "values": {
                value.label: [value.printed, value.computed, value.agrees]
                for value in finding.values
            },
        }
        for finding in findings
    }
    with atomic_write(MEASUREMENTS_PATH) as file:
        file.write(json.dumps(entries, indent=1, ensure_ascii=False) + "\n")


def load_measurements() -> dict[str, Finding]:
    """Return the recorded findings by claim identifier, except those of removed claims."""
    claims = {claim.id: claim for claim in find_claims()}
    entries = json.loads(MEASUREMENTS_PATH.read_text(encoding="utf-8"))
    return {
        claim_id: Finding(
            claims[claim_id],
            ClaimVerdict(entry["verdict"]),
            entry["printed"],
            entry["ours"],
            entry["detail"],
            tuple(ValueComparison(label, *fields) for label, fields in entry["values"].items()),
        )
        for claim_id, entry in entries.items()
        if claim_id in claims
    }
