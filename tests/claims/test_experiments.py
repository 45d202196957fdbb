import os

import numpy as np
import pytest
import sklearn.neighbors  # noqa: F401  Its thread pool can be limited only once it is loaded.
from threadpoolctl import threadpool_limits

from nrsref import METHODS, DecisionTable, load, select
from nrsref.claims import find_claims, verify
from nrsref.claims.context import DatasetCache
from nrsref.claims.experiments.bonje_rivals import run_sequential_baseline
from nrsref.claims.experiments.common import compute_accuracy
from nrsref.claims.measurements import load_measurements
from nrsref.claims.printed_tables import load_printed_table
from nrsref.claims.verification import verify_claim


def test_both_engines_select_the_known_wine_subset():
    (reference_finding,) = verify("bonje/wine")
    assert reference_finding.values[0].computed == "13, 11, 1, 8, 5, 4, 2"
    assert "reference engine" in reference_finding.derivation[0]

    fast_finding = verify_claim(reference_finding.claim, DatasetCache(), slow=False)
    assert "fast engine" in fast_finding.derivation[0]
    assert fast_finding.values == reference_finding.values


def test_accuracy_does_not_depend_on_the_thread_count():
    # Binary features give many equidistant neighbors, and scikit-learn's threads break those ties.
    bits = np.random.default_rng(0).integers(0, 2, (800, 21))
    table = DecisionTable.from_arrays(bits[:, 1:], bits[:, 0])
    accuracies = set()
    for thread_count in (1, 2):
        with threadpool_limits(thread_count):
            accuracies.add(compute_accuracy(table, range(20), "3-NN"))
    assert len(accuracies) == 1


@pytest.mark.parametrize(
    ("claim_id", "prefix_length"), [("bonje/wpbc", 5), ("bonje/srbct", 1), ("bonje/leukemia", 1)]
)
def test_first_selected_features_match_table_4(shared, claim_id, prefix_length):
    (finding,) = verify(claim_id, data_dir=shared / "data" / "clean")
    assert f"Common prefix length: {prefix_length}." in finding.detail


@pytest.mark.skipif(
    os.environ.get("HYPOTHESIS_PROFILE") != "thorough", reason="takes several minutes"
)
def test_every_experiment_has_its_recorded_verdict(shared):
    findings = verify(slow=True, data_dir=shared / "data" / "clean")
    mismatches = [finding for finding in findings if finding.verdict != finding.claim.verdict]
    assert [finding.claim.id for finding in mismatches] == []


def test_every_measure_of_subsets_is_compared_with_its_reducts():
    claims = [claim for claim in find_claims() if claim.name == "greedy-reducts"]
    actual = {name for claim in claims for name in claim.arguments["methods"]}
    assert actual == {name for name, method in METHODS.items() if method.measure.scores_subsets}


def test_greedy_standing_has_both_sizes():
    (finding,) = verify("bonje/greedy-reducts")
    computed = {value.label: value.computed for value in finding.values}
    assert computed["majority, Iris"] == "worse than all features; size 1, smallest 4"


def test_rival_runs_at_the_radius_of_the_paper():
    (finding,) = verify("bonje/rival-sizes")
    values = {value.label: value for value in finding.values}
    expected_size = len(select(load("wine"), "majority", radius=0.1).selected)
    assert values["Wine, MDNRS, features"][1:3] == ("4", str(expected_size))
    assert "reconstruction" in finding.note


def test_sequential_baseline_returns_indices_of_the_unfiltered_table():
    labels = np.arange(20) % 2
    noise = np.random.default_rng(0).random(20)
    # The constant columns are no candidates, so the filtered table has other indices.
    values = np.column_stack([np.zeros(20), noise, np.zeros(20), labels + noise / 10])
    assert run_sequential_baseline(DecisionTable.from_arrays(values, labels), 2).features == (3, 1)


def test_table_14_is_measured_for_every_method_with_a_definition():
    without_reconstruction = {"LLE-NRS", "FBFE", "BDE", "SC2", "BONJE"}
    expected_labels = {
        f"{title}, {name}, SVM"
        for name in load_printed_table("bonje", 14).cells.keys() - without_reconstruction
        for title in ("Colon", "Leukemia", "Lung")
    }
    finding = load_measurements()["bonje/rival-reductions"]
    assert expected_labels <= {value.label for value in finding.values}


def test_printed_accuracy_below_the_majority_share_is_counted():
    (finding,) = verify("bonje/rival-accuracy")
    # On WDBC, whose largest class is 357 of 569, Table 7 prints 0.589, 0.595 and 0.595.
    assert "below the share of the largest class: 3." in finding.detail
