from dataclasses import replace

import numpy as np
import pytest
from walkthrough.helpers import (
    compute_impure_share,
    get_cell_texts,
    make_mixed_table,
    render_document,
    run_search,
)

from nrsref import DecisionTable
from nrsref.fast import DenseNeighborhoodSystem
from nrsref.methods import METHODS, Granulation
from nrsref.reference import NeighborhoodSystem
from nrsref.rendering import render_latex, render_markdown, render_text
from nrsref.search import SearchStrategy, Stop
from nrsref.walkthrough.document import WalkthroughDocument
from nrsref.walkthrough.panels.candidates import list_candidates
from nrsref.walkthrough.panels.distances import list_distances


@pytest.mark.parametrize("method", [*METHODS, pytest.param(compute_impure_share, id="custom")])
def test_every_method_has_a_document_in_each_format(method):
    history, explainer = run_search(make_mixed_table(45), method, max_features=2)
    document = WalkthroughDocument(history, explainer, "table", sample=3)
    blocks = list(replace(document, compared_features=[4], has_plots=True).iter_blocks())
    assert explainer.method.citation in render_text(blocks, 200)
    formula = explainer.method.measure.formula
    assert (formula.latex or formula.text) in render_markdown(blocks)
    assert render_latex(document.iter_blocks()).isascii()


def test_ties_are_marked_in_the_step_and_in_the_result():
    table = DecisionTable.from_arrays([[0, 0, 0, 0], [0, 1, 1, 1], [1, 1, 1, 1]], list("abb"))
    history, explainer = run_search(table)
    rows = get_cell_texts(list_candidates(history, history.frames[1]))
    assert [row[0] for row in rows] == ["★", "=", "=", " "]
    step_text, result_text = render_document(history, explainer).split("\nResult\n")
    assert "1 of 3 equally good" in step_text
    assert "1 of 3 equally good" in result_text


class ReferenceUpperSetSystem(NeighborhoodSystem):
    def granule(self, x, subset):
        columns = [self.values(feature) for feature in self.to_indices(subset)]
        return frozenset(y for y in self.universe if all(v[y] >= v[x] for v in columns))


class DenseUpperSetSystem(DenseNeighborhoodSystem):
    def compute_memberships(self, rows, subset):
        values = self.table.values[:, list(subset)]
        return (values >= values[rows, None]).all(axis=2)


@pytest.mark.parametrize("sample_count", [12, 36])
@pytest.mark.parametrize("name", ["hangi", "mrmr"])
def test_another_granulation_is_not_explained_by_a_radius(name, sample_count):
    granulation = Granulation(
        name="upper set",
        description="the samples that are at least as large as x",
        reference=ReferenceUpperSetSystem,
        fast=DenseUpperSetSystem,
        options=(),
    )
    method = replace(METHODS[name], name="upper", granulation=granulation, defaults={})
    values = np.random.default_rng(0).integers(9, size=(sample_count, 3))
    table = DecisionTable.from_arrays(values, values[:, 0] > 4)
    history, explainer = run_search(table, method, radius=None, max_features=2)

    text = render_document(history, explainer, sample=1, has_plots=True)
    assert "The granule of x holds the samples that are at least as large as x." in text
    assert "radius" not in text
    neighborhood = explainer.compute_neighborhood(history.make_preview(history.frames[1], 1), 0)
    listing = list_distances(explainer, neighborhood)
    statuses = [row[1] for row in get_cell_texts(listing)]
    assert statuses == [
        "inside" if values[sample, 1] >= values[0, 1] else "split off" for sample in listing.keys
    ]


class ThreeStepSearch(SearchStrategy):
    name = "three steps"
    description = "It stops after three steps."

    def run(self, evaluator, start, limit):
        subset = start
        score = evaluator.compute_start_score(subset)
        while len(subset) < 3:
            step = evaluator.evaluate_candidates(subset, score)
            yield step
            subset = (*subset, step.feature)
            score = step.score
        return Stop("max_features", subset, score)


def test_another_strategy_is_described_in_its_own_terms():
    table = DecisionTable.from_arrays([[0, 0, 0], [1, 0, 1], [1, 1, 0]], list("abb"))
    method = replace(METHODS["nrs"], name="three", strategy=ThreeStepSearch())
    text = render_document(*run_search(table, method), has_plots=True)
    assert text.count("three takes it whatever the significance. It stops after three steps.") == 2
    assert "first feature" not in text
