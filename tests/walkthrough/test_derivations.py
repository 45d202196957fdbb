"""Each displayed calculation is correct, and ends in the score that an engine computed."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from walkthrough.helpers import compute_impure_share, make_mixed_table, render_document, run_search

import nrsref
from nrsref import InputError
from nrsref.methods import METHODS, Formula, Method, RankingCriterion, SubsetMeasure
from nrsref.methods.scorers import SubsetFunctionScorer
from nrsref.reference import gini, leave_one_out
from nrsref.rendering import MathBlock, render_text
from nrsref.search import RankSearch, ReachSearch
from nrsref.walkthrough.derivations import Derivation, get_derivation_function, register_derivation
from nrsref.walkthrough.derivations.registry import derive_generic
from nrsref.walkthrough.history import SearchHistory
from nrsref.walkthrough.panels.formula import make_calculation_blocks, make_term_blocks

PYTHON_OPERATORS = str.maketrans({"−": "-", "×": "*", "·": "*", "²": "**2", "[": "(", "]": ")"})
EXPRESSION_FUNCTIONS = {
    "log": lambda base, value: math.log(value, base),
    "min": lambda *terms: min(terms),
    "max": lambda *terms: max(terms),
}
METHODS_WITH_OPTIONS = [
    *(pytest.param(name, {}, id=name) for name in METHODS),
    pytest.param("vpnrs", {"alpha": 0.7, "inclusion": "ziarko"}, id="vpnrs-ziarko"),
    pytest.param("nsuncmi", {"as_printed": True, "metric": "euclidean"}, id="nsuncmi-as-printed"),
    pytest.param("mifs", {"beta": 0.3}, id="mifs-beta"),
    pytest.param(
        "hangi",
        {"missing": "match", "metric": 3, "prune": True, "prefilter": "fisher"},
        id="hangi-filtered-and-pruned",
    ),
    pytest.param("fnsije", {"missing": "drop", "engine": "reference"}, id="fnsije-reference"),
    pytest.param(compute_impure_share, {}, id="custom-measure"),
    pytest.param("hangi-loo", {"granulation": "knn", "neighbors": 3}, id="knn"),
    pytest.param("nrs", {"discretize": "width", "radius": 0, "include": [1]}, id="binned-included"),
    pytest.param("hangi", {"search": "exhaustive"}, id="exhaustive"),
]


def evaluate_expression(expression):
    """Return the value of a displayed expression, or None if it holds names or an ellipsis."""
    code = re.sub(r"log(\d+)\(", r"log(\1, ", expression).translate(PYTHON_OPERATORS)
    if re.search(r"[^-+*/()., >\de]", re.sub("log|min|max", "", code)):
        return None
    return eval(code, dict(EXPRESSION_FUNCTIONS))


def evaluate_equation(equation):
    """Assert that the numeric sides of `equation` are equal, and return the last one's value."""
    values = list(map(evaluate_expression, re.split(" [=≈] ", equation)))
    numbers = [value for value in values if value is not None]
    assert numbers == pytest.approx(numbers[-1:] * len(numbers), abs=1e-4), equation
    return values[-1]


@pytest.mark.parametrize("sample_count", [15, 45])
@pytest.mark.parametrize(("method", "options"), METHODS_WITH_OPTIONS)
def test_displayed_terms_add_up_to_the_engine_score(method, options, sample_count):
    table = make_mixed_table(sample_count)
    history, explainer = run_search(table, method, max_features=4, **options)
    frames = [frame for frame in history.frames if frame.scored_step]
    assert frames
    for frame in frames:
        for candidate in frame.scored_step.candidates:
            details = explainer.explain_candidate(history.make_preview(frame, candidate.feature))
            assert details.score_after == pytest.approx(float(candidate.score), abs=1e-10)
            expected = [candidate.score]
            if candidate.significance is not None:
                expected.append(candidate.significance)
            blocks = make_calculation_blocks(explainer, details)
            results = [
                evaluate_equation(block.text) for block in blocks if isinstance(block, MathBlock)
            ]
            assert results[-len(expected) :] == pytest.approx(
                list(map(float, expected)), rel=1e-5, abs=1e-9
            )


@pytest.mark.parametrize("sample_count", [15, 45])
@pytest.mark.parametrize("method", METHODS)
def test_features_that_no_step_scored_are_derived_too(method, sample_count):
    """The start, the filter and the result preview subsets for which the search has no score."""
    table = make_mixed_table(sample_count)
    history, explainer = run_search(
        table, method, max_features=2, prefilter="fisher", fisher_keep=2
    )
    assert history.search.screening.dropped
    for frame in (history.frames[0], history.frames[1], history.frames[-1]):
        for feature in frame.subset or range(table.n_features):
            details = explainer.explain_candidate(history.make_preview(frame, feature))
            equations = [
                block.text for block in details.derivation.blocks if isinstance(block, MathBlock)
            ]
            results = list(map(evaluate_equation, equations))
            assert results[-1] == pytest.approx(float(details.score_after), rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("name", ["nsuncmi", "mrmr", "fcbf"])
def test_a_ranking_previews_first_step_scores_before_any_step_and_for_filtered_features(name):
    table = make_mixed_table(45)
    unfiltered, _ = run_search(table, name, max_features=1)
    history, explainer = run_search(table, name, max_features=1, prefilter="fisher", fisher_keep=2)
    for snapshot in (SearchHistory(history.search), history):
        for candidate in unfiltered.steps[0].candidates:
            preview = snapshot.make_preview(snapshot.frames[0], candidate.feature)
            score = explainer.explain_candidate(preview).score_after
            assert score == pytest.approx(candidate.score)


def test_every_builtin_measure_has_a_derivation():
    functions = {get_derivation_function(method.measure) for method in METHODS.values()}
    assert derive_generic not in functions


@pytest.mark.parametrize("name", METHODS)
def test_a_renamed_copy_has_the_same_document(name):
    table = make_mixed_table(15)
    original = render_document(*run_search(table, name, max_features=2))
    copy = render_document(*run_search(table, replace(METHODS[name], name="copy"), max_features=2))
    # The underline of the title is as long as the name.
    assert copy.replace("copy", name).splitlines()[2:] == original.splitlines()[2:]


def test_a_copy_of_fnrs_is_derived_as_a_dependency():
    text = render_document(*run_search(make_mixed_table(15), replace(METHODS["fnrs"], name="copy")))
    assert re.search(r"^γ = \d+/15", text, re.M)
    assert "FNSIJE" not in text


def make_size_method():
    """Return a method without a paper or a numpy form, whose score is the subset's size."""
    measure = SubsetMeasure(
        description="the number of features",
        formula=Formula("size_% = |B|"),
        better="higher",
        reference=lambda system: SubsetFunctionScorer(lambda subset: float(len(subset))),
        empty_score="none",
    )
    return Method(name="size", title="subset size", measure=measure, strategy=ReachSearch())


@pytest.mark.parametrize("sample_count", [15, 45])
def test_an_unregistered_subset_measure_gets_the_generic_derivation(sample_count):
    method = make_size_method()
    text = render_document(*run_search(make_mixed_table(sample_count), method, max_features=2))
    assert "size gives no score until a feature is chosen." in text
    assert f"size_% = |B|\nThe {sample_count} granules have" in text
    assert "score = 2\nsignificance = 2 − 1 = 1" in text


class IndexScorer:
    """Scores a candidate by its index plus the subset's size, and returns both as terms."""

    def __init__(self, system):
        pass

    def score_candidates(self, subset, candidates, on_progress):
        terms = {"index": candidates.astype(float), "size": np.full(len(candidates), len(subset))}
        return terms["index"] + terms["size"], terms


def test_an_unregistered_ranking_criterion_displays_its_formula_and_terms():
    criterion = RankingCriterion(
        description="the index", formula=Formula("J = index + size"), reference=IndexScorer
    )
    method = Method(name="index", title="by index", measure=criterion, strategy=RankSearch())
    history, explainer = run_search(make_mixed_table(15), method, max_features=2)
    text = render_document(history, explainer)
    assert "It scores 4.0000: index 3.0000, size 1.0000." in text
    assert "J = index + size\nThe 15 granules" in text
    assert "index: 3\nsize: 1\nscore = 4" in text
    preview = SearchHistory(history.search).make_preview(history.frames[0], 2)
    assert explainer.explain_candidate(preview).score_after == 2


def test_a_derivation_can_be_registered_outside_the_package():
    method = make_size_method()

    @register_derivation(method.measure)
    def derive_size(context):
        equation = MathBlock(f"{' + '.join('1' * len(context.subset))} = {context.format_score()}")
        return Derivation([equation], "unit", lambda sample: "1")

    text = render_document(*run_search(make_mixed_table(15), method, max_features=2))
    assert "1 + 1 = 2" in text
    assert re.search(r"^sample +region +granule +unit", text, re.M)
    assert get_derivation_function(replace(method.measure)) is derive_generic


def test_registering_a_method_instead_of_its_measure_is_an_error():
    with pytest.raises(InputError, match=r"method\.measure") as error:
        register_derivation(METHODS["nrs"])
    assert error.value.parameter == "measure"


@pytest.mark.parametrize("copy_count", [1, 2])
def test_a_leave_one_out_term_matches_the_reference_and_is_compared_with_hangi(copy_count):
    rng = np.random.default_rng(0)
    values = np.tile(rng.random((24, 3)), (copy_count, 1))
    table = nrsref.DecisionTable.from_arrays(values, np.tile(np.arange(24) % 2, copy_count))
    history, explainer = run_search(table, "hangi-loo")
    system = history.search.reference_system
    details = explainer.explain_candidate(history.make_preview(history.frames[1], 0))
    copies = leave_one_out.copies(system)
    for x, granule in system.granules([0]).items():
        error = leave_one_out.sample_error(x, granule - copies.get(x, {x}), system.classes)
        own_term, *_, gini_term = blocks = make_term_blocks(explainer, details, x)
        assert evaluate_equation(own_term.text) == pytest.approx(float(error), abs=1e-5)
        impurity = gini.gini_index(granule, system.classes)
        assert evaluate_equation(gini_term.text) == pytest.approx(float(impurity), abs=1e-5)
        assert ("and its 1 copy" in render_text(blocks, 1000)) == (copy_count == 2)
