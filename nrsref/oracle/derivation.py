"""The derivation of the expected value at the point where an answer diverges."""

from collections.abc import Iterator
from decimal import Context
from fractions import Fraction

from nrsref.oracle.answers import format_score, parse_score
from nrsref.oracle.divergence import AnswerComparator, Divergence
from nrsref.reference import NeighborhoodSystem, nsuncmi
from nrsref.rendering import render_text
from nrsref.scorer import Subset
from nrsref.search import STOP_REASONS
from nrsref.selection import Search

_MAX_LISTED_ITEMS = 8
_MAX_LISTED_CANDIDATES = 4
_MAX_PRINTED_INTEGER = 10**40
_DECIMAL_CONTEXT = Context(prec=20)
_LINE_WIDTH = 96


def derive_expected_value(comparator: AnswerComparator, divergence: Divergence) -> tuple[str, ...]:
    """Return a few lines from which the expected value of `divergence` can be checked by hand."""
    return tuple(_iter_lines(comparator, divergence))


def format_fraction(number: Fraction) -> str:
    """Format `number` with its decimal value, or only approximately if its terms are very long.

    >>> [format_fraction(Fraction(text)) for text in ("9/100", "1/3", "2")]
    ['9/100 = 0.09', '1/3 ≈ 0.33333333333333333333', '2']
    """
    decimal = _DECIMAL_CONTEXT.divide(number.numerator, number.denominator)
    if max(abs(number.numerator), number.denominator) > _MAX_PRINTED_INTEGER:
        return f"about {decimal}"
    if number.denominator == 1:
        return str(number)
    return f"{number} {'=' if Fraction(decimal) == number else '≈'} {decimal}"


def _iter_lines(comparator: AnswerComparator, divergence: Divergence) -> Iterator[str]:
    expected = comparator.expected
    kind = divergence.kind
    round_index = (divergence.step or 0) - 1
    if divergence.samples and divergence.subset:
        yield from _describe_pair(comparator, divergence.subset, *divergence.samples)
    elif kind in ("score", "score_without", *comparator.term_names) and divergence.subset:
        earlier_features = comparator.get_subset_before(round_index)
        yield from _describe_score(comparator.search, divergence.subset, earlier_features)
    elif kind == "goal" and expected["goal"] is not None:
        yield from _describe_score(comparator.search, comparator.search.features, ())
    elif kind in ("kept", "prefilter") or expected["stop"] == "filtered":
        yield from _describe_prefilter(comparator.search)
    elif kind in ("set_aside", "candidates"):
        yield f"every gap is 0 on the features {expected['set_aside']}, so they are set aside"
        yield from _describe_prefilter(comparator.search)
    elif kind not in ("malformed", "id", "granules"):
        if 0 <= round_index < len(comparator.rounds):
            yield from _describe_round(comparator, round_index, divergence.candidate)
        if not 0 <= round_index < len(comparator.step_features):
            yield from _describe_stop(comparator)


def _describe_pair(comparator: AnswerComparator, subset: Subset, x: int, y: int) -> Iterator[str]:
    system = comparator.search.reference_system
    if y not in system.universe:
        yield f"the samples are numbered from 0 to {len(system.universe) - 1}"
        return
    for feature in subset[:_MAX_LISTED_ITEMS]:
        column = system.table.get_column(feature)
        cells = ("missing" if cell is None else repr(cell) for cell in (column[x], column[y]))
        gap = format_fraction(system.gap(x, y, feature))
        yield f"feature {feature}: {' and '.join(cells)}, gap {gap}"
    if comparator.is_ball_granule(x, subset):
        yield from _describe_radius_test(system, subset, x, y)
    else:
        yield f"the granule of x holds {comparator.search.method.granulation.description}"


def _describe_radius_test(
    system: NeighborhoodSystem, subset: Subset, x: int, y: int
) -> Iterator[str]:
    power = system.power or 1
    exponent = f"^{power}" if power > 1 else ""
    powered_distance = system.powered_distance(x, y, subset)
    powered_radius = system.radius**power
    if powered_distance == powered_radius:
        relation = "equal to"
    else:
        relation = "below" if powered_distance < powered_radius else "above"
    label = f"sum of gap{exponent}" if system.power else "largest gap"
    yield f"{label}: {format_fraction(powered_distance)}"
    yield f"which is {relation} radius{exponent}: {format_fraction(powered_radius)}"


def _describe_score(search: Search, subset: Subset, earlier_features: Subset) -> Iterator[str]:
    # Imported here, so that a run without a wrong score does not pay for it.
    from nrsref.walkthrough.explainer import StepExplainer

    method = search.method
    formula = method.measure.formula.text
    yield f"{formula}  ({method.citation})" if method.citation else formula
    yield from _describe_granules(search.reference_system, subset)
    if method.measure.scores_subsets:
        blocks = StepExplainer(search).derive_score(subset).blocks
        yield from filter(None, render_text(blocks, _LINE_WIDTH).splitlines())
    else:
        yield from _describe_entropies(search.reference_system, subset[0], earlier_features)


def _describe_granules(system: NeighborhoodSystem, subset: Subset) -> Iterator[str]:
    granules = system.granules(subset)
    class_sizes = [len(members) for members in system.classes]
    yield f"class sizes {class_sizes}; on the features {list(subset)}:"
    for sample in range(min(len(granules), _MAX_LISTED_ITEMS)):
        granule = granules[sample]
        counts = [len(granule & members) for members in system.classes]
        listing = f" = {sorted(granule)}" if len(granule) <= _MAX_LISTED_ITEMS else ""
        class_name = system.table.class_names[system.table.labels[sample]]
        yield (
            f"sample {sample}, of class {class_name}: N({sample}){listing} holds {counts} of each "
            "class"
        )
    if len(granules) > _MAX_LISTED_ITEMS:
        yield f"and {len(granules) - _MAX_LISTED_ITEMS} more samples"


def _describe_entropies(
    system: NeighborhoodSystem, candidate: int, earlier_features: Subset
) -> Iterator[str]:
    """Yield the neighborhood entropies, from which information-based criteria are computed."""
    class_entropy = format_score(nsuncmi.entropy(system, {nsuncmi.CLASS}))
    yield f"NE(d) = {class_entropy}, where NE is the neighborhood entropy and d the class"
    subsets: list[Subset] = [(candidate,)]
    for feature in earlier_features[:_MAX_LISTED_ITEMS]:
        subsets += [(feature,), (candidate, feature)]
    for subset in subsets:
        entropy = format_score(nsuncmi.entropy(system, subset))
        joint_entropy = format_score(nsuncmi.entropy(system, {*subset, nsuncmi.CLASS}))
        label = ", ".join(map(str, subset))
        yield f"NE({label}) = {entropy}, NE({label}, d) = {joint_entropy}"


def _describe_round(
    comparator: AnswerComparator, round_index: int, actual_winner: int | None
) -> Iterator[str]:
    """Yield the scores of the best candidates, and that of `actual_winner`."""
    step = comparator.rounds[round_index]
    better = comparator.search.method.better
    earlier_features = list(comparator.get_subset_before(round_index))
    yield f"after the features {earlier_features}, where {better} is better:"
    candidates = sorted(
        step["candidates"],
        key=lambda candidate: parse_score(candidate["score"]),
        reverse=better == "higher",
    )
    for rank, candidate in enumerate(candidates):
        feature = candidate["feature"]
        if rank >= _MAX_LISTED_CANDIDATES and feature not in (actual_winner, step["feature"]):
            continue
        line = f"feature {feature} scores {_format_stored_score(candidate['score'])}"
        if feature == step["feature"]:
            line += ", the best"
            if step["significance"]:
                line += f", with significance {_format_stored_score(step['significance'])}"
        elif feature in step["ties"]:
            line += ", a tie"
        yield line


def _describe_stop(comparator: AnswerComparator) -> Iterator[str]:
    expected = comparator.expected
    reason = expected["stop"]
    added_features = list(comparator.get_subset_before(len(comparator.step_features)))
    yield f"the search holds {added_features}, and stops ({reason}): {STOP_REASONS.get(reason)}"
    if expected["goal"] is not None:
        yield f"all features score {_format_stored_score(expected['goal'])}"
    if added_features and not expected["selected"]:
        yield "these features score no better than the empty subset, so the result is empty"
    for trial in expected["pruning"][:_MAX_LISTED_ITEMS]:
        score = _format_stored_score(trial.get("score_without"))
        decision = "is dropped" if trial.get("dropped") else "stays"
        yield f"pruning: the score without feature {trial['feature']} is {score}, so it {decision}"


def _describe_prefilter(search: Search) -> Iterator[str]:
    screening = search.screening
    if screening is None:
        return
    for index, feature in enumerate(screening.tested[:_MAX_LISTED_ITEMS]):
        decision = "kept" if feature in screening.kept else "dropped"
        yield (
            f"feature {feature}: statistic {screening.statistics[index]:.12g} against "
            f"{screening.critical_values[index]:.12g}, {decision}"
        )


def _format_stored_score(score: object) -> str:
    is_fraction = isinstance(score, str) and "/" in score
    return format_fraction(Fraction(str(score))) if is_fraction else str(score)
