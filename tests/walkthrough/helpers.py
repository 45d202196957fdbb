"""Tables, searches and text extraction for the tests of the walkthrough."""

from fractions import Fraction

import numpy as np

import nrsref
from nrsref.methods import find_method
from nrsref.rendering import render_text, to_plain_text
from nrsref.walkthrough.document import WalkthroughDocument
from nrsref.walkthrough.source import WalkthroughSource

RADIUS = 0.2


@nrsref.measure(better="lower")
def compute_impure_share(granules, classes):
    """The share of granules with several classes."""
    impure_count = sum(
        not any(granule <= members for members in classes) for granule in granules.values()
    )
    return Fraction(impure_count, len(granules))


def make_mixed_table(sample_count):
    """Return a table with three classes, a nominal feature, missing cells and pairs on `RADIUS`."""
    rng = np.random.default_rng(sample_count)
    labels = np.arange(sample_count) % 3
    numbers = np.clip(3 * labels[:, None] + rng.integers(-2, 5, (sample_count, 3)), 0, 10)
    numbers[:2] = [[0], [10]]
    rows = [[*row, "uvw"[rng.integers(3)], int(rng.integers(5))] for row in numbers.tolist()]
    rows[3][3] = None
    rows[5][4] = None
    return nrsref.DecisionTable.from_arrays(rows, ["abc"[label] for label in labels])


def run_search(table, method="hangi", **options):
    """Return the history and the explainer of a finished search."""
    source = WalkthroughSource("table", table)
    if "radius" in find_method(method).get_option_names(**options):
        options = {"radius": RADIUS, **options}
    state = source.create_search({"method": method, **options})
    *_, state = source.resume_search(state)
    return state.history, state.explainer


def render_document(history, explainer, **options):
    """Return the document as text, without line wrapping."""
    document = WalkthroughDocument(history, explainer, "table", **options)
    return render_text(document.iter_blocks(), width=1000)


def get_cell_texts(listing):
    table = listing.table
    return [list(map(to_plain_text, table.get_row(index))) for index in range(table.row_count)]
