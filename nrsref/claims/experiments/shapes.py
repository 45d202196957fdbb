"""The papers' descriptions of their data sets."""

import re

import numpy as np

from nrsref.claims.context import ClaimContext
from nrsref.claims.values import ComputationOutput, ComputedValue


def compare_shapes(context: ClaimContext, table_number: int) -> ComputationOutput:
    """Yield each data set's sample, feature and class counts, and any printed class sizes."""
    for title, table in context.iter_datasets():
        printed = context.get_printed_table(table_number).cells[title]
        class_count, *class_sizes = re.findall(r"\d+", printed["classes"])
        yield ComputedValue(f"{title} samples", table.n_samples, printed["samples"])
        yield ComputedValue(f"{title} features", table.n_features, printed["features"])
        yield ComputedValue(f"{title} classes", len(table.class_names), class_count)
        if class_sizes:
            actual_sizes = "/".join(map(str, sorted(np.bincount(table.labels))))
            printed_sizes = "/".join(sorted(class_sizes, key=int))
            yield ComputedValue(f"{title} class sizes", actual_sizes, printed_sizes)
