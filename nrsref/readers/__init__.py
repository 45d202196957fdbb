"""Load decision tables from files, frames and arrays, and write reduced tables.

`load` has four stages:

1. `input_file` reads and decompresses the bytes.
2. `formats` parses them into a `RawTable` of untyped columns. `frames` does so for data in memory.
3. `inference.column_roles` chooses the class, the sample names and the features.
4. `building` types and encodes those columns as a `DecisionTable`.
"""

from nrsref.readers.bundled import BundledTable, get_bundled_tables
from nrsref.readers.loading import (
    READING_OPTION_SPECS,
    format_load_arguments,
    format_path_argument,
    load,
)
from nrsref.readers.table_summary import summarize_table
from nrsref.readers.writing import check_destination, check_output, write_reduced_table

__all__ = [
    "READING_OPTION_SPECS",
    "BundledTable",
    "check_destination",
    "check_output",
    "format_load_arguments",
    "format_path_argument",
    "get_bundled_tables",
    "load",
    "summarize_table",
    "write_reduced_table",
]
