"""Value domains: the type and range of an option, with validation and conversion from text."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from nrsref.errors import ErrorKind, InputError

METRIC_POWERS = {"manhattan": 1, "euclidean": 2, "chebyshev": None}
# Exact powers of 17-digit differences grow with p, and beyond this the metric is
# indistinguishable from Chebyshev.
MAX_POWER = 1000
# More digits cannot be a useful count, and int() refuses very long strings.
_MAX_INTEGER_DIGITS = 18


class ValueDomain(ABC):
    """The set of values that an option accepts."""

    @abstractmethod
    def describe(self) -> str:
        """Return a phrase that completes "The value must be ..."."""

    @abstractmethod
    def normalize(self, value: Any) -> Any:
        """Return the canonical form of `value`, or None if it is outside the domain."""

    def parse(self, text: str) -> Any:
        """Convert text from the command line or a form to a value that `validate` can check."""
        return text

    def validate(self, name: str, value: Any) -> Any:
        """Return the canonical form of `value`, or raise `InputError` for the option `name`."""
        normalized = self.normalize(value)
        if normalized is None:
            raise InputError(
                f"{name} must be {self.describe()}, not {value!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter=name,
            )
        return normalized


@dataclass(frozen=True)
class RealDomain(ValueDomain):
    """Finite numbers from `minimum` to `maximum`. An open interval excludes both bounds."""

    minimum: float = 0
    maximum: float = math.inf
    is_open: bool = False

    def describe(self) -> str:
        if self.is_open:
            return f"a finite number, between {self.minimum} and {self.maximum}"
        if self.maximum == math.inf:
            return f"a finite number, {self.minimum} or more"
        return f"a finite number, from {self.minimum} to {self.maximum}"

    def normalize(self, value: Any) -> float | None:
        try:
            # str() gives a float32 its own shortest decimal.
            number = float(value if isinstance(value, numbers.Rational) else str(value))
        except ValueError, OverflowError:
            return None
        if not (math.isfinite(number) and self.minimum <= number <= self.maximum):
            return None
        if self.is_open and number in (self.minimum, self.maximum):
            return None
        return number + 0.0  # The addition turns -0.0 into 0.0.


@dataclass(frozen=True)
class IntegerDomain(ValueDomain):
    """Integers from `minimum` to `maximum`, inclusive. Booleans are rejected."""

    minimum: int = 1
    maximum: int | None = None

    def describe(self) -> str:
        if self.maximum is None:
            return f"an integer, {self.minimum} or more"
        return f"an integer, from {self.minimum} to {self.maximum:,}"

    def normalize(self, value: Any) -> int | None:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            return None
        number = int(value)
        if number < self.minimum or (self.maximum is not None and number > self.maximum):
            return None
        return number

    def parse(self, text: str) -> int | str:
        try:
            return int(text)
        except ValueError:
            return text


@dataclass(frozen=True)
class ChoiceDomain(ValueDomain):
    """One of the lowercase strings in `choices`, in any letter case."""

    choices: tuple[str, ...]

    def describe(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def normalize(self, value: Any) -> str | None:
        choice = str(value).lower()
        return choice if choice in self.choices else None


class BooleanDomain(ValueDomain):
    """True or false."""

    def describe(self) -> str:
        return "true or false"

    def normalize(self, value: Any) -> bool | None:
        return bool(value) if value in (True, False) else None

    def parse(self, text: str) -> bool | str:
        return {"true": True, "yes": True, "false": False, "no": False}.get(text.lower(), text)


class MetricDomain(ValueDomain):
    """The name of a metric, or Minkowski's p. The powers 1 and 2 become their names."""

    def describe(self) -> str:
        return f"{', '.join(METRIC_POWERS)} or an integer p from 1 to {MAX_POWER}"

    def normalize(self, value: Any) -> str | int | None:
        text = str(value).lower()
        if text in METRIC_POWERS:
            return text
        if not text.isdecimal() or len(text) > _MAX_INTEGER_DIGITS:
            return None
        power = int(text)
        if not 1 <= power <= MAX_POWER:
            return None
        return next((name for name, p in METRIC_POWERS.items() if p == power), power)


@dataclass(frozen=True)
class PluginDomain(ValueDomain):
    """One of `names`, an import path `module:name`, or the object that such a path refers to."""

    names: tuple[str, ...]

    def describe(self) -> str:
        return f"{', '.join(self.names)} or module:name"

    def normalize(self, value: Any) -> Any:
        if not isinstance(value, str) or ":" in value:
            return value
        return ChoiceDomain(self.names).normalize(value)


class FeatureListDomain(ValueDomain):
    """Features, each by name or by index. The search resolves them against the table."""

    def describe(self) -> str:
        return "a list of features, by name or by index"

    def normalize(self, value: Any) -> tuple[int | str, ...] | None:
        features = to_list(value)
        if not all(isinstance(feature, str | numbers.Integral) for feature in features):
            return None
        return tuple(str(item) if isinstance(item, str) else int(item) for item in features)

    def parse(self, text: str) -> tuple[str, ...]:
        # A name may contain a comma, so the text is split only if no column has that name.
        return (text,) if text.strip() else ()


def to_list(value: Any) -> list[Any]:
    """Return the values of an option that accepts None, one value or an iterable of values."""
    if value is None:
        return []
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [value]
