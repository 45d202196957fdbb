"""An answer: the record of a search, as plain data. Its keys are those of `select --json`."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from nrsref.methods import Method
from nrsref.oracle.cases import ProtocolCase, create_search
from nrsref.oracle.schema import KeyTree, find_schema_error, get_answer_keys, truncate_json
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.search import Step
from nrsref.selection import Result, Search

ProtocolAnswer = Mapping[str, Any]

MAX_SMALL_CELL_COUNT = 400
"""Up to this table size, an answer has every candidate's granules. Above it, only the winners'."""

SCORE_KEYS = frozenset(
    {"score", "goal", "significance", "score_without", "relevance", "redundancy", "interaction"}
)
"""The keys whose values the schema defines as scores."""

_NON_TERM_KEYS = {"feature", "score", "significance", "granules", "ties", "candidates"}
_SCORE_RESOLUTION = Decimal("1e-14")
# Enough digits for the largest float64 with 14 decimal places.
_WIDE_CONTEXT = Context(prec=400)
_FRACTION_PATTERN = re.compile(r"([-+]?[0-9]+)/([0-9]+)")


class _AnswerField(NamedTuple):
    """One key of an object in an answer. `is_known` says whether the schema defines it there."""

    parent_path: str
    key: str
    value: Any
    is_known: bool


def format_score(score: Score | None) -> str | None:
    """Format a fraction exactly, and a float with at most 14 decimal places.

    >>> format_score(Fraction(2, 6)), format_score(2**0.5), format_score(-1e-17)
    ('1/3', '1.4142135623731', '0')
    """
    if score is None:
        return None
    if isinstance(score, Fraction):
        return str(score)
    rounded = _WIDE_CONTEXT.quantize(Decimal(score), _SCORE_RESOLUTION)
    return format(_WIDE_CONTEXT.normalize(rounded), "f") if rounded else "0"


def parse_score(value: Any) -> float:
    """Convert a number, a decimal string or a fraction string to a finite float, or else to NaN.

    >>> parse_score("1/4"), parse_score("2.5e-1"), parse_score("1/0")
    (0.25, 0.25, nan)
    """
    try:
        if isinstance(value, str) and (match := _FRACTION_PATTERN.fullmatch(value)):
            return int(match[1]) / int(match[2])
        score = float(value)
    except TypeError, ValueError, ArithmeticError:
        return math.nan
    return score if math.isfinite(score) else math.nan


def compute_answer(
    case: ProtocolCase,
    engine: str = "fast",
    *,
    method: Method | None = None,
    with_granules: bool = True,
) -> ProtocolAnswer:
    """Answer a case with nrsref.

    Parameters
    ----------
    case : mapping
        A case of the line protocol.
    engine : {"fast", "reference"}
        The engine that runs the search and builds the granules.
    method : Method, optional
        The method, if the name in `case` cannot be looked up.
    with_granules : bool
        Whether the candidates list their granules.

    Returns
    -------
    mapping
        The complete answer, ready for `json.dump`.
    """
    search = create_search(case, engine, method)
    return serialize_result(search, search.make_result(search.run()), with_granules=with_granules)


def serialize_result(
    search: Search, result: Result, *, with_granules: bool = True
) -> ProtocolAnswer:
    """Convert the `result` of `search` to an answer."""
    rejected_step = result.stop_event.rejected_step
    screening = result.screening
    return {
        "selected": list(result.selected),
        "stop": result.stop,
        "score": format_score(result.score),
        "goal": format_score(result.stop_event.target_score),
        "set_aside": list(result.constant_features),
        "prefilter": screening and {"filter": screening.filter, "kept": list(screening.kept)},
        "steps": [_serialize_step(search, step, with_granules) for step in result.steps],
        "final_round": rejected_step and _serialize_step(search, rejected_step, with_granules),
        "pruning": [
            {
                "feature": trial.feature,
                "score_without": format_score(trial.score_without),
                "dropped": trial.dropped,
            }
            for trial in result.pruning
        ],
    }


def get_candidate_subset(search: Search, subset: Subset, feature: int) -> Subset:
    """Return the subset whose granules represent `feature`. A member of `subset` is removed."""
    if feature in subset:
        return tuple(other for other in subset if other != feature)
    return search.method.measure.get_candidate_subset(subset, feature)


def list_granules(search: Search, subset: Subset) -> list[list[int]]:
    """Return each sample's sorted granule under `subset`, from the engine of `search`."""
    system = search.reference_system if search.engine == "reference" else search.fast_system
    granules = system.granules(subset)
    return [sorted(granules[sample]) for sample in range(len(granules))]


def list_rounds(answer: ProtocolAnswer) -> list[ProtocolAnswer]:
    """Return the accepted steps of `answer`, followed by the rejected one if there is one."""
    rounds = list(answer.get("steps", ()))
    if answer.get("final_round"):
        rounds.append(answer["final_round"])
    return rounds


def list_term_names(candidate: ProtocolAnswer) -> list[str]:
    """Return the keys of the named terms that an expected `candidate`'s score consists of."""
    return [key for key in candidate if key not in _NON_TERM_KEYS]


def find_answer_error(answer: Any) -> str | None:
    """Return a message that says why `answer` is malformed, or None if it is well-formed.

    >>> find_answer_error({"selected": [0], "steps": [{"feature": 0, "score": "1/0"}]})
    'steps[0].score must be a finite score, not "1/0"'
    """
    if not isinstance(answer, dict) or "selected" not in answer:
        text = truncate_json(answer)
        return f'an answer is an object with "selected" or "unsupported", not {text}'
    return find_schema_error(answer, "answer") or find_nonfinite_score(answer)


def find_nonfinite_score(answer: ProtocolAnswer) -> str | None:
    """Return a message that names the first NaN or infinite score, which no schema can reject."""
    for parent_path, key, value, is_known in _iter_fields(answer, get_answer_keys()):
        if is_known and key in SCORE_KEYS and value is not None and math.isnan(parse_score(value)):
            return f"{parent_path}{key} must be a finite score, not {truncate_json(value)}"
    return None


def classify_keys(answer: ProtocolAnswer, term_names: Collection[str]) -> dict[str, bool]:
    """Map each key of a well-formed `answer`, at any depth, to whether it is checked.

    `term_names` are the terms of the expected candidates, which the schema need not define.
    """
    return {
        field.key: field.is_known or field.key in term_names
        for field in _iter_fields(answer, get_answer_keys())
    }


def _iter_fields(value: Any, known_keys: KeyTree, path: str = "") -> Iterator[_AnswerField]:
    """Yield the fields of the object `value`, and of the objects below it that have known keys."""
    for key, child in value.items():
        child_keys = known_keys.get(key)
        yield _AnswerField(path, key, child, child_keys is not None)
        if child_keys and isinstance(child, dict):
            yield from _iter_fields(child, child_keys, f"{path}{key}.")
        elif child_keys and child:
            for index, item in enumerate(child):
                yield from _iter_fields(item, child_keys, f"{path}{key}[{index}].")


def _serialize_step(search: Search, step: Step, with_granules: bool) -> ProtocolAnswer:
    measure = search.method.measure
    is_small = search.table.values.size <= MAX_SMALL_CELL_COUNT
    # In a ranking, a candidate has the same granules in every step.
    has_granules = with_granules and (measure.scores_subsets or not step.subset)
    candidates = []
    for feature, score, _, terms in step.candidates:
        candidate: dict[str, Any] = {"feature": feature, "score": format_score(score)}
        candidate |= {name: format_score(term) for name, term in terms.items()}
        if has_granules and (is_small or feature == step.feature):
            subset = get_candidate_subset(search, step.subset, feature)
            candidate["granules"] = list_granules(search, subset)
        candidates.append(candidate)
    return {
        "feature": step.feature,
        # Version 1 has no such key, and all of its steps add.
        **({"action": step.action} if step.action != "add" else {}),
        "score": format_score(step.score),
        "significance": format_score(step.significance),
        "ties": list(step.ties),
        "candidates": candidates,
    }
