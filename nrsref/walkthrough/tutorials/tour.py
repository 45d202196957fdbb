"""The tour: an introduction to neighborhood rough sets on Wine.

Its texts are computed, so they hold for any radius, candidate and sample.
"""

from collections.abc import Iterator
from functools import partial

from nrsref.decimals import format_shortest
from nrsref.rendering import to_plain_text
from nrsref.text import format_count
from nrsref.walkthrough.descriptions import compute_rank
from nrsref.walkthrough.granule_counts import GranuleCounts
from nrsref.walkthrough.history import TimelineFrame
from nrsref.walkthrough.tutorials.builder import TutorialBuilder

TABLE_NAME = "wine"
OPTIONS = {"method": "nrs", "radius": 0.15}
# Under OPTIONS, this sample has the largest of the granules that the second feature makes pure.
_SAMPLE = 86


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of the tour."""
    table = builder.table
    frames = builder.history.frames
    introduction = (
        f"Here are {table.n_samples} wines, the samples. Each has {table.n_features} measurements, "
        "its features or attributes, and comes from one of three grapes, its class or decision: "
        "●, ▲ or ■. How few features can tell the classes apart?"
    )
    yield builder.annotate_frame(
        0,
        "The question",
        lambda *cursor: introduction,
        panel="scatter",
        sample=_SAMPLE,
        hint="Press n to go on, p to go back, D to see the data.",
    )
    yield from _iter_first_step_frames(builder)
    if frames[2].kind == "step":
        yield from _iter_second_step_frames(builder)
    conclusion = _describe_result(builder)
    yield builder.annotate_frame(
        frames[-1].position,
        "Reducts and the core",
        lambda *cursor: conclusion,
        panel="curve",
        sample=_SAMPLE,
        hint="Press a to find them, + or - to change δ, or e to open another table.",
    )


def _describe_result(builder: TutorialBuilder) -> str:
    selected = builder.history.selected
    impure_count = int((~builder.engine.count_granules(selected).is_pure).sum())
    return (
        f"{len(selected)} of the {builder.table.n_features} features leave "
        f"{format_count(impure_count, 'wine') if impure_count else 'no wine'} in doubt, and no "
        "further one raises γ. A subset that does as well as all features, with none to spare, is "
        "a reduct. The features that are in every reduct are the core."
    )


def _describe_granule(builder: TutorialBuilder, counts: GranuleCounts, sample: int) -> str:
    contents = to_plain_text(
        builder.notation.format_class_counts(counts.class_counts[sample].tolist())
    )
    return f"{contents}: {'one class' if counts.is_pure[sample] else 'more than one class'}"


def _iter_first_step_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    names = builder.table.names
    get_sample_name = builder.table.get_sample_name
    radius = format_shortest(builder.history.search.parameters.radius)
    step = builder.history.frames[1].scored_step
    assert step is not None

    def describe_neighborhood(feature: int, sample: int, counts: GranuleCounts) -> str:
        return (
            f"Take {names[feature]} alone, with one row for each class. Two wines that differ by "
            f"at most δ = {radius} of its range, the radius, are too alike to tell apart: they are "
            f"neighbors. The dotted band holds those of wine {get_sample_name(sample)}."
        )

    def describe_granule(feature: int, sample: int, counts: GranuleCounts) -> str:
        name = get_sample_name(sample)
        outcome = "settles the class of {}" if counts.is_pure[sample] else "leaves {} in doubt"
        return (
            "A sample with its neighbors is a granule. It ends where the distance passes δ. That "
            f"of {name} holds {_describe_granule(builder, counts, sample)}. So {names[feature]} "
            f"alone {outcome.format(name)}."
        )

    def describe_regions(feature: int, sample: int, counts: GranuleCounts) -> str:
        pure_count = int(counts.is_pure.sum())
        return (
            "If its granule holds one class, a sample is sure, and in the positive region (POS). "
            f"If not, it is in the boundary (BND). Here {pure_count} wines are sure, and "
            f"{counts.sample_count - pure_count} in doubt."
        )

    def describe_rough_set(feature: int, sample: int, counts: GranuleCounts) -> str:
        class_index = counts.lower_sizes.index(max(counts.lower_sizes))
        return (
            f"{counts.lower_sizes[class_index]} wines are surely of class "
            f"{builder.table.class_names[class_index]}: its lower approximation. "
            f"{counts.upper_sizes[class_index]} may be, as they have a neighbor in it: its upper "
            "approximation. The class lies between the two, and that pair is a neighborhood rough "
            "set."
        )

    def describe_score(feature: int, sample: int, counts: GranuleCounts) -> str:
        rank = compute_rank(step, feature)
        return (
            "This method's score is the share of samples that are sure, the dependency degree: "
            f"γ = {counts.is_pure.sum()}/{counts.sample_count}. What a feature adds to it is its "
            f"significance. Every feature is tried, and {names[feature]} "
            f"{'does best' if rank == 1 else f'is no. {rank}'}."
        )

    annotate_frame = partial(builder.annotate_frame, 1, sample=_SAMPLE)
    yield annotate_frame(
        "A neighborhood",
        describe_neighborhood,
        panel="scatter",
        hint="Click another wine, or press ].",
    )
    yield annotate_frame(
        "A granule", describe_granule, panel="sample", hint="Press P to work out one distance."
    )
    yield annotate_frame(
        "Sure or in doubt", describe_regions, panel="granules", hint="Press r to list one region."
    )
    yield annotate_frame("A rough set", describe_rough_set, panel="classes")
    yield annotate_frame(
        "A score",
        describe_score,
        panel="formula",
        hint="Press ↓ for another, and w for why it loses.",
    )


def _iter_second_step_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    names = builder.table.names
    first_counts = builder.engine.count_granules(builder.history.frames[2].subset)

    def describe_disc(feature: int, sample: int, counts: GranuleCounts) -> str:
        return (
            f"With {names[feature]} added, neighbors must be close on both, so the band shrinks to "
            f"a disc. The granule of {builder.table.get_sample_name(sample)} now holds "
            f"{_describe_granule(builder, counts, sample)}. {counts.is_pure.sum()} wines are sure."
        )

    def describe_boundary(feature: int, sample: int, counts: GranuleCounts) -> str:
        return (
            f"Filled wines are sure, and hollow ones in doubt. {names[feature]} takes the boundary "
            f"from {(~first_counts.is_pure).sum()} wines to {(~counts.is_pure).sum()}. It lies "
            "where the classes meet."
        )

    annotate_frame = partial(builder.annotate_frame, 2, sample=_SAMPLE)
    yield annotate_frame(
        "A second feature", describe_disc, panel="scatter", hint="↓ and ↑ try other candidates."
    )
    yield annotate_frame(
        "Thinning out",
        lambda *cursor: (
            "Each row is a few wines, and so is each column, in class order. Shading marks "
            "neighbors. Off the three diagonal blocks it joins two classes, and a good feature "
            "clears it."
        ),
        panel="matrix",
    )
    yield annotate_frame(
        "The boundary shrinks",
        describe_boundary,
        panel="scatter",
        hint="Go on with n to watch it shrink. R switches the colors back.",
        shows_regions=True,
    )
