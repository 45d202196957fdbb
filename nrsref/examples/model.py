"""`WorkedExample`: a table, its parameters, and the values that a paper prints for it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from nrsref.errors import InputError
from nrsref.examples.settings import ExampleSettings
from nrsref.table import DecisionTable

EXAMPLE_FORMAT = "nrsref-example/1"


@dataclass(frozen=True, eq=False, kw_only=True)
class ExampleValue:
    """One `[[values]]` entry of an example file.

    Attributes
    ----------
    number : int
        The entry's position in the file, from 1.
    quantity : str
        The name of what is computed, such as "bonje.joint_entropy".
    arguments : mapping
        The entry's other keys, such as `subset` and `sample`.
    printed : str, list, dict or None
        The printed value, with every number as text. None marks an intermediate value.
    label : str
        The entry's title in reports.
    name : str
        The name by which later entries refer to the value, if any.
    group : str
        A tag for related entries, such as a location in the paper.
    settings : ExampleSettings
        The method and the options that apply to the entry.
    """

    number: int
    quantity: str
    arguments: Mapping[str, Any]
    printed: Any
    label: str
    name: str = ""
    group: str = ""
    settings: ExampleSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkedExample:
    """The content of an example file.

    Attributes
    ----------
    title : str
        The file's `title`, or else its path.
    table : DecisionTable
    options : mapping
        The keywords of `nrsref.select` that search the table as the file describes it.
    settings : ExampleSettings
        The method and the options of the entries that have none of their own.
    conventions : mapping
        The file's `conventions`.
    values : tuple of ExampleValue
    """

    title: str
    table: DecisionTable
    options: Mapping[str, Any]
    settings: ExampleSettings
    conventions: Mapping[str, Any]
    values: tuple[ExampleValue, ...]


@contextmanager
def locate_errors(location: str) -> Iterator[None]:
    """Prefix `location` to the message of any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        located = InputError(t"{location}: {error}", kind=error.kind, parameter=error.parameter)
        raise located from error
