"""The verdict on a claim about printed values, from the output of its computation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nrsref.claims.model import Claim, ClaimVerdict, Finding
from nrsref.examples.comparison import (
    ValueComparison,
    compare_value,
    describe_differences,
    matches_printed,
    select_listed,
)
from nrsref.examples.notation import RealNumber
from nrsref.text import format_count


class ComputedValue(NamedTuple):
    """A value to compare with `printed`, or by default with `claim.printed[label]`."""

    label: str
    value: RealNumber | str
    printed: str | None = None
    derivation: str = ""


class VerdictRemark(NamedTuple):
    """A computed sentence that is appended to `Finding.detail`."""

    text: str


ComputationOutput = Iterator[ComputedValue | ValueComparison | VerdictRemark | str]
"""What a computation yields. Each plain string is a line of `Finding.derivation`."""


def verify_values(claim: Claim, output: ComputationOutput) -> Finding:
    """Compare the values in `output` with those that are printed for `claim`."""
    items = list(output)
    values = [item for item in items if isinstance(item, ComputedValue | ValueComparison)]
    remarks = [item.text for item in items if isinstance(item, VerdictRemark)]
    derivation = tuple(item for item in items if isinstance(item, str))
    if unchecked_labels := claim.printed.keys() - {value.label for value in values}:
        raise LookupError(f"{claim.id} computes no value for {sorted(unchecked_labels)}")
    if not values:
        return Finding(
            claim,
            ClaimVerdict.UNCHECKABLE,
            computed=" ".join(remarks),
            detail=claim.missing,
            derivation=derivation,
        )

    comparisons = tuple(_compare_with_claim(claim, value) for value in values)
    verdict, explanation = _decide_verdict(claim, values, comparisons)
    printed, computed = _summarize_comparisons(comparisons)
    detail = " ".join(filter(None, [explanation, *remarks]))
    return Finding(claim, verdict, printed, computed, detail, comparisons, derivation)


def _compare_with_claim(claim: Claim, value: ComputedValue | ValueComparison) -> ValueComparison:
    if isinstance(value, ValueComparison):
        return value
    printed = claim.printed[value.label] if value.printed is None else value.printed
    return compare_value(value.label, printed, value.value, value.derivation)


def _decide_verdict(
    claim: Claim,
    values: Sequence[ComputedValue | ValueComparison],
    comparisons: Sequence[ValueComparison],
) -> tuple[ClaimVerdict, str]:
    """Return the verdict and its explanation. `comparisons` has one entry for each of `values`."""
    mismatches = {
        value.label: value.value if isinstance(value, ComputedValue) else value.computed
        for value, comparison in zip(values, comparisons, strict=True)
        if not comparison.agrees
    }
    if not mismatches:
        return ClaimVerdict.HOLDS, ""
    if _is_recorded_misprint(claim, mismatches):
        return ClaimVerdict.MISPRINT, claim.correction
    if claim.mismatch_verdict == ClaimVerdict.FALSE:
        first = next(comparison for comparison in comparisons if not comparison.agrees)
        return ClaimVerdict.FALSE, f"{first.label}: {first.derivation or first.computed}."
    return claim.mismatch_verdict, describe_differences(comparisons)


def _is_recorded_misprint(claim: Claim, mismatches: Mapping[str, RealNumber | str]) -> bool:
    """Return whether `mismatches` has exactly the labels and values of `claim.corrected_values`."""
    corrected = claim.corrected_values
    return mismatches.keys() == corrected.keys() and all(
        matches_printed(corrected[label], value) for label, value in mismatches.items()
    )


def _summarize_comparisons(comparisons: Sequence[ValueComparison]) -> tuple[str, str]:
    """Return one line for the printed values, and one for the computed values."""
    listed = select_listed(comparisons)
    if not listed:
        return format_count(len(comparisons), "value"), f"all {len(comparisons)} agree"
    printed = "; ".join(f"{comparison.label}: {comparison.printed}" for comparison in listed)
    computed = "; ".join(f"{comparison.label}: {comparison.computed}" for comparison in listed)
    if omitted_count := len(comparisons) - len(listed):
        computed += f" (the other {omitted_count} agree)"
    return printed, computed
