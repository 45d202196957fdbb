"""The reconstructions and fuzzy-rough QuickReduct: known values, monotonicity and acronyms."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from helpers import both_engines, make_table, scale_examples
from nrsref.api import prepare
from nrsref.progress import ignore_progress
from nrsref.scores import is_better
from nrsref.strategies import tables

RECONSTRUCTIONS = [
    "majority",
    "joint-entropy",
    "decision-entropy",
    "johnson",
    "fnrs-vp",
    "fuzzy-conditional-entropy",
]
THREE_BINS = {"radius": 0, "discretize": "width"}
# The method, its options, its selection on Wine, and the first of its scores.
WINE_RESULTS = [
    ("nrs", THREE_BINS, (12, 11, 0, 3, 7, 8, 1, 9), []),
    ("hanmi", THREE_BINS, (11, 12, 10, 2, 0, 4, 9), [0.623175, 1.134546]),
    ("majority", {}, (6, 0, 10, 3, 1), [0.814607, 0.949438, 0.977528, 0.994382, 1]),
    ("joint-entropy", {}, (7, 1, 3, 5, 12, 11, 8, 4, 10), [3.036748, 4.222069]),
    ("decision-entropy", {"prefilter": "fisher"}, (6,), [1.212857]),
    ("johnson", {}, (6, 0, 10, 12, 4, 1, 2), [2140, 397, 138, 35, 8, 1, 0]),
    ("fnrs-vp", {"alpha": 0.9}, (12, 9, 6, 4, 0, 1, 5), [0.168539, 0.55618]),
    ("fuzzy-conditional-entropy", {}, (11, 0, 3, 1, 12, 10, 8), [55.903394, 10.025387]),
    ("fuzzy-rough", {}, (12, 9, 6, 10, 0), [0.179653, 0.691037, 0.933981, 0.992691, 1]),
]


@pytest.mark.parametrize(("method", "options", "selected", "scores"), WINE_RESULTS)
def test_known_values_on_wine(method, options, selected, scores):
    result = nrsref.select(nrsref.load("wine"), method, **options)
    assert result.selected == selected
    assert [step.score for step in result.steps[: len(scores)]] == pytest.approx(scores, abs=5e-7)


@pytest.mark.parametrize(
    ("method", "score"), [("decision-entropy", 1.566822), ("johnson", 10429), ("majority", 0)]
)
def test_start_score_on_wine(method, score):
    assert prepare(nrsref.load("wine"), method).score(()) == pytest.approx(score, abs=5e-7)


@both_engines
def test_fuzzy_rough_gives_the_values_of_its_standard_example(engine):
    table = make_table(
        "nynyyn",
        a=[-0.4, -0.4, -0.3, 0.3, 0.2, 0.2],
        b=[-0.3, 0.2, -0.4, -0.3, -0.3, 0],
        c=[-0.5, -0.1, -0.3, 0, 0, 0],
    )
    search = prepare(table, "fuzzy-rough", engine=engine)
    scores = [search.score(list(subset)) for subset in ("a", "b", "c", "ac", "bc")]
    assert scores == pytest.approx([0.1002, 0.3597, 0.4078, 0.5501, 1], abs=5e-5)
    assert nrsref.select(table, "fuzzy-rough", engine=engine).selected == (2, 1)


def test_fuzzy_rough_gives_the_scores_of_fuzzy_rough_learn_with_its_divisor_of_sigma():
    search = prepare(nrsref.load("wine"), "fuzzy-rough")
    search.fast_system.coordinates[:] *= (178 / 177) ** 0.5
    scorer = search.method.measure.fast(search.fast_system)
    scores = [
        scorer.score_subset((12, 9, 6, 10, 0)[:size], ignore_progress) for size in range(1, 6)
    ]
    assert scores == pytest.approx([0.180017, 0.691893, 0.934361, 0.992808, 1], abs=5e-7)


@both_engines
def test_majority_counts_a_tie_for_both_classes(engine):
    table = make_table("ynynn", a=[0, 0, 1, 1, 1])
    assert float(prepare(table, "majority", engine=engine).score(["a"])) == 0.8


@pytest.mark.parametrize(
    "method", [name for name, method in nrsref.METHODS.items() if method.measure.is_monotone]
)
@scale_examples(10)
@given(tables(max_rows=8, max_features=4), st.sampled_from(["value", "match"]))
def test_a_monotone_measure_never_worsens(method, table, missing):
    search = prepare(table, method, missing=missing, engine="reference")
    scores = [search.score(search.features[:size]) for size in range(len(search.features) + 1)]
    assert not any(is_better(*pair, search.method.better) for pair in pairwise(scores))


@pytest.mark.parametrize("method", [*RECONSTRUCTIONS, "iwfs", "fcbf"])
def test_a_reconstruction_says_so_in_its_output(method, run_cli):
    assert "reconstruction" in run_cli("select", "iris", "--method", method).stdout
    assert "is a reconstruction" in nrsref.METHODS[method].notes[0]


@pytest.mark.parametrize(
    "command",
    [
        "select iris --json",
        "evaluate iris --folds 2 --classifiers nec",
        "evaluate iris --folds 2 --classifiers nec --radii 0.1,0.2 --inner-folds 2",
        "tune iris --folds 2 --classifiers nec --radii 0.1,0.2",
        "stability iris --folds 2",
        "noise iris --folds 2 --classifiers nec --levels 0,0.1",
        "compare iris --folds 2 --classifiers nec --baselines none --no-cache",
    ],
)
def test_every_command_notes_a_reconstruction(command, run_cli):
    result = run_cli(*command.split(), "--method", "majority")
    assert result.stderr.count("majority is a reconstruction of MDNRS") == 1


@pytest.mark.parametrize(
    "acronym",
    ["RS", "MEAR", "MDNRS", "CDA", "EGGS", "EGGS-FS", "FSDNE", "FLD-NRS", "Relief + NRS", "FNCE"],
)
def test_an_acronym_points_to_the_command_in_the_docs(acronym, run_cli):
    page = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    (options,) = re.findall(rf"^\| {re.escape(acronym)} \|.*?`(--method .*?)`", page, re.MULTILINE)
    status, _, stderr = run_cli("select", "iris", "--method", acronym)
    assert status == 2
    assert f"for our reconstruction, use {options}" in " ".join(stderr.split())
    assert run_cli("select", "iris", *options.split()).status == 0


@pytest.mark.parametrize(
    ("acronym", "expected"),
    [("lle-nrs", "lack its definition"), ("sfs", 'baselines="sfs"'), ("HANRS", 'method="nrs"')],
)
def test_other_acronyms_are_explained(acronym, expected):
    with pytest.raises(nrsref.InputError, match=expected):
        nrsref.select(nrsref.load("iris"), acronym)


@pytest.mark.parametrize("method", ["hangi-loo", *RECONSTRUCTIONS])
def test_a_round_that_is_summed_in_blocks_of_rows_gives_each_subsets_score(method):
    rng = np.random.default_rng(0)
    table = nrsref.DecisionTable.from_arrays(rng.random((600, 60)), rng.integers(3, size=600))
    search = prepare(table, method, radius=0.1, max_features=1)
    event = next(search.run())
    step = getattr(event, "rejected_step", event)
    assert step.scores[-1] == pytest.approx(search.score([59]), rel=1e-12)
