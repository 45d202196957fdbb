"""`verify_example`: a verdict on each printed value, and an explanation of those that differ."""

from dataclasses import dataclass
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.examples.calculator import ExampleCalculator
from nrsref.examples.conventions import ConventionChanges, describe_changes, parse_conventions
from nrsref.examples.derivation import derive_value
from nrsref.examples.diagnosis import ExampleDiagnosis, diagnose_differences
from nrsref.examples.loading import load_example
from nrsref.examples.model import ExampleValue, WorkedExample, locate_errors
from nrsref.examples.printed import format_printed, format_value
from nrsref.files import StrPath
from nrsref.methods import Granulation, Method

REPORT_FORMAT = "nrsref-example-report/1"


@dataclass(frozen=True)
class ValueVerdict:
    """The result of checking one printed value.

    Attributes
    ----------
    entry : ExampleValue
    printed, computed : str
        The two values in the same notation. `computed` follows the file's own conventions.
    agrees : bool
        Whether `computed` rounds to `printed`.
    verdict : {"agrees", "convention", "slip", "inherited"}
        Under the report's conventions: the value agrees as it did before, agrees only now, is a
        slip, or inherits one.
    inherited_from : int or None
        The `number` of the slip's entry.
    derivation : tuple of str
        The calculation, if the value differs. For a slip it follows the report's conventions.
    """

    entry: ExampleValue
    printed: str
    computed: str
    agrees: bool
    verdict: str
    inherited_from: int | None
    derivation: tuple[str, ...]


@dataclass(frozen=True)
class ExampleReport:
    """The result of `verify_example`.

    Attributes
    ----------
    example : WorkedExample
    values : tuple of ValueVerdict
        One for each printed value, in the order of the file.
    diagnosis : ExampleDiagnosis
    """

    example: WorkedExample
    values: tuple[ValueVerdict, ...]
    diagnosis: ExampleDiagnosis

    @property
    def agrees(self) -> bool:
        """Whether every value agrees as the file states the example."""
        return all(value.agrees for value in self.values)

    @property
    def conventions(self) -> ConventionChanges:
        """The fewest changes under which every value agrees, or else the nearest."""
        return self.diagnosis.changes

    @property
    def still_differing(self) -> list[int]:
        """The numbers of the entries that differ under `conventions`."""
        groups = self.diagnosis.slips.items()
        return sorted(entry.number for slip, others in groups for entry in (slip, *others))

    def to_dict(self) -> dict[str, Any]:
        """Return the report as JSON data, which `docs/examples.md` describes."""
        diagnosis = self.diagnosis
        return {
            "format": REPORT_FORMAT,
            "title": self.example.title,
            "agrees": self.agrees,
            "values": [
                {
                    "number": value.entry.number,
                    "label": value.entry.label,
                    "quantity": value.entry.quantity,
                    "printed": value.printed,
                    "computed": value.computed,
                    "agrees": value.agrees,
                    "verdict": value.verdict,
                    "inherited_from": value.inherited_from,
                    "derivation": list(value.derivation),
                }
                for value in self.values
            ],
            "conventions": dict(diagnosis.changes),
            "alternatives": [dict(changes) for changes in diagnosis.alternatives],
            "still_differing": self.still_differing,
            "slips": sorted(entry.number for entry in diagnosis.slips),
            "possible_slip": diagnosis.possible_slip and diagnosis.possible_slip.number,
            "complete": diagnosis.is_complete,
        }


def verify_example(
    example: StrPath | WorkedExample,
    method: str | Method | None = None,
    granulation: str | Granulation | None = None,
) -> ExampleReport:
    """Check the printed values of a worked example, and search for the paper's conventions.

    Parameters
    ----------
    example : str, path or WorkedExample
        An example file, or the result of `load_example`.
    method, granulation : optional
        As for `load_example`. They apply only to a file.

    Returns
    -------
    ExampleReport

    Raises
    ------
    InputError
        If the file is malformed, or names an unknown quantity, sample, feature or class.
    """
    if not isinstance(example, WorkedExample):
        example = load_example(example, method, granulation)
    elif method is not None or granulation is not None:
        raise InputError(
            "the example is already loaded, so give method and granulation to load_example",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="example",
        )
    calculator = make_calculator(example)
    entries = [entry for entry in example.values if entry.printed is not None]
    if not entries:
        raise InputError(
            f"{example.table.source} has no printed value; add a [[values]] entry",
            kind=ErrorKind.INVALID_DATA,
        )
    diagnosis = diagnose_differences(calculator, entries)
    values = tuple(_make_verdict(calculator, diagnosis, entry) for entry in entries)
    return ExampleReport(example, values, diagnosis)


def make_calculator(example: WorkedExample) -> ExampleCalculator:
    """Return the calculator of `example` as it is stated, after validating every entry."""
    with locate_errors(example.table.source):
        calculator = ExampleCalculator(example, parse_conventions(example.conventions))
        for entry in example.values:
            with locate_errors(f"value {entry.number} ({entry.quantity})"):
                calculator.compute_value(entry)
                if entry.printed is not None:
                    calculator.merge_printed(entry)
    return calculator


def _make_verdict(
    calculator: ExampleCalculator, diagnosis: ExampleDiagnosis, entry: ExampleValue
) -> ValueVerdict:
    source = next((slip for slip, others in diagnosis.slips.items() if entry in others), None)
    agrees = calculator.agrees(entry)
    derivation = () if agrees else derive_value(calculator, entry)
    if entry in diagnosis.slips:
        verdict = "slip"
    elif source:
        verdict = "inherited"
    else:
        verdict = "agrees" if agrees else "convention"
    if diagnosis.changes and verdict in ("slip", "inherited"):
        nearest = calculator.vary(**diagnosis.changes)
        derivation = (f"With {describe_changes(diagnosis.changes)}:", *derive_value(nearest, entry))
    return ValueVerdict(
        entry,
        format_printed(entry.printed),
        format_value(calculator.compute_value(entry), entry.printed),
        agrees,
        verdict,
        source.number if source else None,
        derivation,
    )
