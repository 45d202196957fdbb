"""A failure names the first wrong value of an answer, with its derivation and likely cause."""

from copy import deepcopy

import pytest
from oracle.bundled import SMALL_VECTORS, VECTORS_BY_ID
from oracle.mutants import MUTANTS

from nrsref.oracle.conformance import check_answers
from nrsref.oracle.profiles import ScoreTolerance
from nrsref.oracle.testing import call_implementation


def find_divergence(vector_id, answer, **options):
    return check_answers([VECTORS_BY_ID[vector_id]], [answer], **options).outcomes[0].divergence


def edit_expected_answer(vector_id, *edits):
    """Return the expected answer after `edits`. Each is a path of keys, followed by a value."""
    answer = deepcopy(VECTORS_BY_ID[vector_id].expected)
    for *path, last_key, value in edits:
        parent = answer
        for key in path:
            parent = parent[key]
        parent[last_key] = value
    return answer


def test_wrong_granule_names_pair_and_derives_its_distance():
    case = VECTORS_BY_ID["on-the-radius-1"].case
    answer = call_implementation(MUTANTS["float64"].answer_in_full, case)
    divergence = find_divergence("on-the-radius-1", answer)
    assert divergence.kind == "granules"
    assert (divergence.step, divergence.candidate, divergence.samples) == (1, 0, (0, 1))
    assert divergence.derivation == (
        "feature 0: 0.1 and 0.4, gap 3/10 = 0.3",
        "sum of gap^2: 9/100 = 0.09",
        "which is equal to radius^2: 9/100 = 0.09",
    )
    assert "exactly on the radius" in divergence.cause


def test_earliest_of_several_errors_is_reported():
    edits = []
    for edit, expected_kind, expected_step in [
        (("selected", []), "selected", None),
        (("stop", "stalled"), "stop", None),
        (("steps", 1, "feature", 1), "feature", 2),
        (("steps", 1, "candidates", 1, "score", 9), "score", 2),
        (("steps", 0, "ties", [1]), "ties", 1),
    ]:
        edits.append(edit)
        divergence = find_divergence("bonje-example", edit_expected_answer("bonje-example", *edits))
        assert (divergence.kind, divergence.step) == (expected_kind, expected_step)


@pytest.mark.parametrize(
    ("vector_id", "edit", "kind"),
    [
        ("nrs-xor", ("id", "nrs-two-rows"), "id"),
        ("nrs-xor", ("stop", "done"), "stop"),
        ("nrs-xor", ("selected", [-1, -1]), "selected"),
        ("nrs-xor", ("final_round", None), "final_round"),
        ("nrs-xor", ("final_round", "candidates", []), "candidates"),
        ("nrs-xor", ("final_round", "candidates", 1, "significance", 1), "significance"),
        ("nrs-renumbered", ("set_aside", []), "set_aside"),
        ("nrs-no-filter", ("prefilter", "kept", [7]), "kept"),
        ("nrs-no-filter", ("prefilter", None), "prefilter"),
        ("nrs-never-prunes", ("pruning", []), "pruning"),
        ("nrs-never-prunes", ("pruning", 0, "score_without", 7), "score_without"),
        ("nrs-never-prunes", ("pruning", 0, "dropped", True), "dropped"),
        ("bonje-example", ("goal", "1/2"), "goal"),
        ("bonje-example", ("score", None), "score"),
        ("bonje-example", ("steps", []), "steps"),
        ("bonje-example", ("steps", 0, "significance", None), "significance"),
        ("bonje-example", ("steps", 0, "candidates", 0, "granules", []), "granules"),
        ("bonje-example", ("steps", 0, "candidates", 0, "granules", 0, [0, 1, 2, 99]), "granules"),
        ("bonje-example", ("steps", 0, "candidates", 0, "granules", 3, [3, 2, 3]), "granules"),
        ("nsuncmi-xor", ("steps", 1, "candidates", 0, "interaction", 5), "interaction"),
        ("nrs-iris", ("steps", 1, "candidates", 0, "granules", [[0]] * 150), "granules"),
    ],
)
def test_every_key_of_answer_is_checked(vector_id, edit, kind):
    assert find_divergence(vector_id, edit_expected_answer(vector_id)) is None
    assert find_divergence(vector_id, edit_expected_answer(vector_id, edit)).kind == kind


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("selected", [True]), "selected[0] must be integer, not true"),
        (("selected", [1.0]), "selected[0] must be integer, not 1.0"),
        (("selected", None), "selected must be array, not null"),
        (("score", float("nan")), "score must be a finite score, not NaN"),
        (("score", "1/0"), 'score must be a finite score, not "1/0"'),
        (("score", "1e999"), 'score must be a finite score, not "1e999"'),
        (("score", "1e999999999"), 'score must be a finite score or null, not "1e999999999"'),
        (("steps", [{}]), 'steps[0] has no "feature"'),
        (("steps", [7]), "steps[0] must be object, not 7"),
        (("final_round", []), "final_round must be object or null, not []"),
        (
            ("final_round", "candidates", 1, "granules", 0, ["0"]),
            'final_round.candidates[1].granules[0][0] must be integer, not "0"',
        ),
    ],
)
def test_malformed_answer_names_its_key(edit, message):
    divergence = find_divergence("nrs-xor", edit_expected_answer("nrs-xor", edit))
    assert (divergence.kind, divergence.detail) == ("malformed", message)


def test_minimal_answer_still_gives_step_and_scores():
    divergence = find_divergence("nrs-iris", {"selected": [3, 1, 0, 2]})
    assert (divergence.step, divergence.candidate, divergence.expected) == (2, 1, 2)
    candidates = VECTORS_BY_ID["nrs-iris"].expected["steps"][1]["candidates"]
    scores = {candidate["feature"]: candidate["score"] for candidate in candidates}
    for feature in (1, 2):
        assert f"feature {feature} scores {scores[feature]}" in "\n".join(divergence.derivation)


def test_tolerance_can_be_set():
    vector_id = "hangi-last-of-a-tie"
    answer = edit_expected_answer(vector_id, ("score", 0.250001))
    assert "rounded" in find_divergence(vector_id, answer).cause
    assert find_divergence(vector_id, answer, tolerance=ScoreTolerance(2e-6, 0))
    assert not find_divergence(vector_id, answer, tolerance=ScoreTolerance(1e-5, 0))
    assert not find_divergence(vector_id, answer, tolerance=ScoreTolerance(0, 2e-6))


@pytest.mark.parametrize(
    ("mutant_name", "method", "is_minimal", "expected_text"),
    [
        ("strict-radius", "nrs", True, "the test is <"),
        ("unsquared-radius", "hangi", True, "not with its power"),
        ("missing-as-match", "nrs", True, "match every value"),
        ("ziarko-by-default", "vpnrs", True, "Ziarko"),
        ("last-of-a-tie", "hanmi", True, "the last of a tie"),
        ("stops-late", "fnrs", True, "one step late"),
        ("counts-from-one", "mim", True, "count from 1"),
        ("sorted-result", "bonje", True, "sorted"),
        ("always-manhattan", "handi", True, "manhattan"),
        ("printed-eq-18", "nsuncmi", True, "as printed"),
        ("open-granule", "nrs", False, "its own granule"),
        ("natural-log", "handi", False, "to base e; here they must be to base 2"),
        ("summed-gini", "hangi", False, "a sum over the samples"),
        ("nominal-as-numbers", "mim", False, "nominal"),
    ],
)
def test_likely_cause_is_the_defect(mutant_name, method, is_minimal, expected_text):
    mutant = MUTANTS[mutant_name]
    implementation = mutant.answer_minimally if is_minimal else mutant.answer_in_full
    target = VECTORS_BY_ID[f"{method}-{mutant_name}"]
    tiny = [
        vector for vector in SMALL_VECTORS if vector.method == method and vector.cell_count <= 16
    ]
    vectors = [target, *(vector for vector in tiny[:20] if vector is not target)]
    answers = (call_implementation(implementation, vector.case) for vector in vectors)
    assert expected_text in check_answers(vectors, answers).outcomes[0].divergence.cause
