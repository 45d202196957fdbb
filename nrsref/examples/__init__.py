"""Worked examples: checking those of any paper, and printing new ones."""

from nrsref.examples.document import make_inspection_blocks
from nrsref.examples.inspection import TableInspection, inspect_subsets
from nrsref.examples.loading import is_example_path, load_example
from nrsref.examples.model import ExampleValue, WorkedExample
from nrsref.examples.template import make_template
from nrsref.examples.verification import ExampleReport, ValueVerdict, verify_example

__all__ = [
    "ExampleReport",
    "ExampleValue",
    "TableInspection",
    "ValueVerdict",
    "WorkedExample",
    "inspect_subsets",
    "is_example_path",
    "load_example",
    "make_inspection_blocks",
    "make_template",
    "verify_example",
]
