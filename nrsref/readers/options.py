"""The reading options, each declared once.

A field of `ReadingOptions` holds an option's default and its `ParameterSpec`. The one remaining
option, `input_format`, is declared beside the registry of formats, which provides its choices.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from nrsref.domains import BooleanDomain, ChoiceDomain, ValueDomain, to_list
from nrsref.parameters import ParameterSpec

ColumnSelector = str | int
"""A name, a number from 1, a range, a pattern, or a comma-separated list of these."""

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


class TextDomain(ValueDomain):
    """Any string."""

    def describe(self) -> str:
        return "a string"

    def normalize(self, value: Any) -> str | None:
        return value if isinstance(value, str) else None


class PathDomain(ValueDomain):
    """The path of a file. The canonical form is a string."""

    def describe(self) -> str:
        return "the path of a file"

    def normalize(self, value: Any) -> str | None:
        return os.fsdecode(value) if isinstance(value, str | os.PathLike) else None


class SelectorDomain(ValueDomain):
    """A reference to a part of the input. It can be checked only against that input."""

    def describe(self) -> str:
        return "a name or a number from 1"

    def normalize(self, value: Any) -> Any:
        return value


class RepeatableDomain(ValueDomain):
    """One value or an iterable of values. The command-line flag can be repeated."""

    def describe(self) -> str:
        return "a value or a list of values"

    def normalize(self, value: Any) -> tuple[Any, ...]:
        return tuple(to_list(value))


class SeparatorDomain(ValueDomain):
    """The name of a separator, or the character itself. The canonical form is the character."""

    def describe(self) -> str:
        return f"{', '.join(SEPARATORS)} or one character"

    def normalize(self, value: Any) -> str | None:
        if not isinstance(value, str):
            return None
        separator = "\t" if value == r"\t" else SEPARATORS.get(value, value)
        return separator if len(separator) == 1 and separator not in "\"'\r\n" else None


class StrictBooleanDomain(BooleanDomain):
    """True or false, but not 0 or 1: in pandas, `header=0` means that there is a header."""

    def normalize(self, value: Any) -> bool | None:
        return bool(value) if isinstance(value, bool | np.bool_) else None


def _declare(default: Any, domain: ValueDomain, **attributes: Any) -> Any:
    """Return a dataclass field that carries a `ParameterSpec`."""
    spec = ParameterSpec(domain=domain, default=default, **attributes)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class ReadingOptions:
    """Validated keywords of `nrsref.load`. None leaves a decision to inference."""

    target: str | int | None = _declare(
        None,
        SelectorDomain(),
        help="the class column, or first or last (default: by its name, else the last)",
        metavar="COL",
    )
    labels: str | None = _declare(
        None,
        PathDomain(),
        help="a file with the classes: one label for each sample, or GenePattern's .cls",
        metavar="FILE",
    )
    ignore: Iterable[ColumnSelector] = _declare(
        (), RepeatableDomain(), help="columns to exclude", metavar="COLS"
    )
    nominal: Iterable[ColumnSelector] = _declare(
        (), RepeatableDomain(), help="columns whose numbers are categories", metavar="COLS"
    )
    id: str | int | None = _declare(
        None,
        SelectorDomain(),
        help="the column of sample names; 'none' keeps identifiers as features",
        metavar="COL",
    )
    groups: str | int | None = _declare(
        None,
        SelectorDomain(),
        help="the column of subjects, whose rows stay in one fold; it is no feature",
        metavar="COL",
    )
    split_copies: bool = _declare(
        False,
        BooleanDomain(),
        help="treat rows that were entered twice as independent samples, which folds may separate",
    )
    header: bool | None = _declare(
        None, StrictBooleanDomain(), help="the first row holds the column names"
    )
    transpose: bool = _declare(False, BooleanDomain(), help="the samples are in columns")
    separator: str | None = _declare(
        None, SeparatorDomain(), help=SeparatorDomain().describe(), metavar="SEP"
    )
    decimal: str | None = _declare(None, ChoiceDomain(("point", "comma")), help="the decimal mark")
    date_order: str | None = _declare(
        None, ChoiceDomain(("dmy", "mdy", "ymd")), help="the order in a date such as 01/02/03"
    )
    encoding: str | None = _declare(
        None, TextDomain(), help="the text encoding, such as cp1252 or gbk", metavar="NAME"
    )
    skip_lines: Iterable[str | int] = _declare(
        (), RepeatableDomain(), help="lines to skip, as in 1-3,7", metavar="LINES"
    )
    na: Iterable[str | float] = _declare(
        (), RepeatableDomain(), help="an additional marker of a missing cell", metavar="WORD"
    )
    case: str | None = _declare(
        None, ChoiceDomain(("merge", "keep")), help="for values that differ only in letter case"
    )
    sheet: str | int | None = _declare(
        None, SelectorDomain(), help="the Excel sheet or MATLAB matrix to read", metavar="NAME"
    )

    def __post_init__(self) -> None:
        for name, spec in PARSING_OPTION_SPECS.items():
            value = getattr(self, name)
            validated = spec.default if value is None else spec.domain.validate(name, value)
            object.__setattr__(self, name, validated)

    @property
    def keeps_identifiers(self) -> bool:
        """Whether `id="none"` turns the detection of identifier columns off."""
        return isinstance(self.id, str) and self.id.lower() == "none"


PARSING_OPTION_SPECS: dict[str, ParameterSpec] = {
    option.name: option.metadata["spec"] for option in fields(ReadingOptions)
}
