"""The bundled vectors are complete, reproducible, and passed by the fast engine."""

import json

import pytest
from oracle.bundled import ALL_VECTORS, SMALL_VECTORS, VECTORS_BY_ID

import nrsref
from nrsref.domains import ChoiceDomain
from nrsref.oracle import (
    assert_conforms,
    compute_answer,
    load_vectors,
    vector_params,
)
from nrsref.oracle.generation import regenerate_vector
from nrsref.oracle.schema import SET_DIRECTORIES
from nrsref.oracle.tags import get_float_unsafe_tags
from nrsref.parameters import PARAMETER_SPECS
from nrsref.search import STOP_REASONS
from nrsref.vector_sets import SET_1_METHODS

STOP_TAGS_BY_STRATEGY = {
    "gain": {"stop-max-features", "stop-no-gain", "stop-exhausted"},
    "reach": {"stop-max-features", "stop-reached", "stop-stalled"},
    "rank": {"stop-max-features", "stop-exhausted"},
}


@pytest.mark.parametrize("vector", vector_params(vector_set=2))
def test_fast_engine_passes(vector):
    assert_conforms(compute_answer, vector)


@pytest.mark.parametrize("method", nrsref.METHODS)
def test_small_vectors_regenerate_to_same_bytes(method):
    for vector in load_vectors([method], ["small"], vector_set=2):
        assert regenerate_vector(vector).to_json().encode() == vector.path.read_bytes(), vector.id


def test_vectors_are_named_described_and_small():
    assert len(VECTORS_BY_ID) == len(ALL_VECTORS) >= 300
    for vector in ALL_VECTORS:
        assert (
            vector.path == SET_DIRECTORIES[vector.vector_set] / vector.method / f"{vector.id}.json"
        )
        assert len(vector.catches.split()) >= 2
    for vector_set, max_bytes in ((1, 4_000_000), (2, 1_000_000)):
        vectors = [vector for vector in ALL_VECTORS if vector.vector_set == vector_set]
        assert sum(vector.path.stat().st_size for vector in vectors) < max_bytes


def test_every_option_value_is_covered():
    all_options = [vector.options for vector in SMALL_VECTORS]
    for name, spec in PARAMETER_SPECS.items():
        default = [spec.default] if spec.is_omitted_if_unset else []
        values = {*default, *(options[name] for options in all_options if name in options)}
        assert len(values) > 1, name
        if isinstance(spec.domain, ChoiceDomain):
            assert set(spec.domain.choices) <= values, name


def test_every_stop_reason_and_float_unsafe_tag_is_covered():
    assert {vector.expected["stop"] for vector in SMALL_VECTORS} == set(STOP_REASONS)
    unsafe_tags = set().union(*map(get_float_unsafe_tags, nrsref.METHODS.values()))
    assert unsafe_tags == {
        "on-radius",
        "on-alpha",
        "on-membership",
        "near-tie",
        "extreme",
        "exact-only",
    }
    assert unsafe_tags <= {tag for vector in SMALL_VECTORS for tag in vector.tags}


@pytest.mark.parametrize("name", sorted(set(nrsref.METHODS) - set(SET_1_METHODS)))
def test_each_method_of_set_2_covers_its_tables_and_metrics(name):
    tags = {tag for vector in SMALL_VECTORS if vector.method == name for tag in vector.tags}
    assert {"nominal", "missing", "unscaled", "tie", "stop-max-features"} <= tags
    if "metric" in nrsref.METHODS[name].get_option_names():
        assert {"chebyshev", "manhattan", "euclidean", "minkowski", "on-radius"} <= tags


@pytest.mark.parametrize("name", SET_1_METHODS)
def test_each_method_covers_its_metrics_and_stops(name):
    method = nrsref.METHODS[name]
    tags = {tag for vector in SMALL_VECTORS if vector.method == method.name for tag in vector.tags}
    assert {"chebyshev", "nominal", "missing", "unscaled", "tie", "on-radius"} <= tags
    if "metric" in method.get_option_names():
        assert {"manhattan", "euclidean", "minkowski"} <= tags
    assert STOP_TAGS_BY_STRATEGY[method.strategy.name] <= tags


def test_serialized_case_is_stable():
    assert json.dumps(VECTORS_BY_ID["on-the-radius-1"].case) == (
        '{"id": "on-the-radius-1", "method": "nrs", "kinds": ["numeric"], '
        '"rows": [["0.1"], ["0.4"]], "classes": ["yes", "no"], "parameters": {"radius": "0.3", '
        '"metric": "euclidean", "scale": "none", "missing": "value", "threshold": "0", '
        '"max_features": null, "prune": false, "as_printed": false, "ties": "position", '
        '"prefilter": null}}'
    )


def test_wine_matches_other_programs():
    assert VECTORS_BY_ID["nrs-wine"].expected["selected"] == [12, 9, 6, 4, 10, 0]
    assert VECTORS_BY_ID["handi-wine"].expected["selected"] == [6, 0, 10, 4, 5]
    steps = VECTORS_BY_ID["nrs-wine-chebyshev"].expected["steps"]
    assert [step["score"] for step in steps[:3]] == ["10/89", "31/89", "103/178"]


def test_known_tag_may_be_absent_from_filtered_files():
    assert load_vectors(paths="nrs-xor", without="large") == [VECTORS_BY_ID["nrs-xor"]]
