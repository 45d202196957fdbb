"""The papers' worked examples, which are example files in `fixtures/claims/examples`."""

from nrsref.claims.context import ClaimContext
from nrsref.claims.fixtures import FIXTURE_DIRECTORY
from nrsref.claims.values import ComputationOutput, ComputedValue
from nrsref.examples.calculator import ExampleCalculator
from nrsref.examples.comparison import ValueComparison
from nrsref.examples.derivation import derive_value
from nrsref.examples.loading import load_example
from nrsref.examples.notation import format_decimal, format_list
from nrsref.examples.printed import format_printed, format_value
from nrsref.examples.verification import make_calculator
from nrsref.scores import is_greater

EXAMPLE_DIRECTORY = FIXTURE_DIRECTORY / "examples"


def _get_calculator(context: ClaimContext) -> ExampleCalculator:
    path = EXAMPLE_DIRECTORY / f"{context.claim.paper}.toml"
    return context.cache.get_or_compute(path, lambda: make_calculator(load_example(path)))


def compare_example_values(context: ClaimContext) -> ComputationOutput:
    """Yield the values of the paper's example file whose `group` is the claim's name."""
    calculator = _get_calculator(context)
    lines: list[str] = []
    for entry in calculator.example.values:
        if entry.group == context.claim.name:
            computed = format_value(calculator.compute_value(entry), entry.printed)
            printed = format_printed(entry.printed)
            yield ValueComparison(entry.label, printed, computed, calculator.agrees(entry))
            lines += derive_value(calculator, entry)
    yield from lines


def run_bonje_algorithm(context: ClaimContext) -> ComputationOutput:
    """Yield the result of Algorithm 1 with the printed and the corrected condition on line 2."""
    calculator = _get_calculator(context)
    H = {
        frozenset(entry.arguments["subset"]): calculator.compute_value(entry)
        for entry in calculator.example.values
        if entry.group == "example-entropies"
    }
    H[frozenset()] = 0.0
    C = frozenset("abc")
    for label, loops_while_positive in (("with Sig ≤ 0", False), ("with Sig > 0", True)):
        B = frozenset[str]()
        while loops_while_positive == is_greater(H[C], H[B]) and C - B:
            B = max((B | {feature} for feature in sorted(C - B)), key=H.__getitem__)
        yield ComputedValue(label, format_list(sorted(B)))
    yield f"At the start, Sig(C, B, D) = H(D, C) - 0 = {format_decimal(H[C], 3)}."
