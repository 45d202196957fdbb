"""A guide to FNSIJE. Its paper has no worked example, so this uses the four samples of BONJE's."""

from collections.abc import Iterator

from nrsref.reference import fnsije
from nrsref.reference.fuzzy_system import FuzzySet
from nrsref.walkthrough.history import TimelineFrame
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.tutorials.builder import TutorialBuilder

TABLE_NAME = "bonje-example"
OPTIONS = {"method": "fnsije", "radius": 0.3, "scale": "none"}


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of `fnsije-example`."""
    yield builder.annotate_frame(
        0,
        "A guide to fnsije",
        "This example is our own, on four samples. fnsije multiplies two measures of uncertainty: "
        "the self-information I4 of the approximations, and the entropy FNE of fuzzy granules. "
        "Lower is better.",
        panel="scatter",
        hint="Press D to see the table.",
    )
    yield from _iter_granule_frames(builder)
    yield from _iter_score_frames(builder)


def _iter_granule_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    system = builder.reference_system

    def format_fuzzy_set(degrees: FuzzySet) -> str:
        members = (
            f"{builder.table.get_sample_name(sample)}:{format_fixed(degree, 2)}"
            for sample, degree in sorted(degrees.items())
        )
        return "{" + ", ".join(members) + "}"

    yield builder.annotate_frame(
        1,
        "A fuzzy granule",
        "Within the radius λ, a neighbor belongs to the degree 1 − gap, and beyond it not at all. "
        "With several features the largest gap counts. On a, the granule of x1 is α(x1) = "
        f"{format_fuzzy_set(fnsije.fuzzy_granule(system, 0, 'a'))}.",
        panel="sample",
        cursor="a",
        hint="Press P to work out one degree.",
    )
    decisions = " and ".join(
        f"FD_{name} = {format_fuzzy_set(degrees)}"
        for name, degrees in zip(
            builder.table.class_names, fnsije.fuzzy_decision(system), strict=True
        )
    )
    yield builder.annotate_frame(
        1,
        "The fuzzy decision",
        "The classes become fuzzy too. FD_k(x) is the share of class k in the memberships of x's "
        f"granule under all features, so it never changes during the search: {decisions}.",
        panel="granules",
        cursor="a",
    )
    counts = builder.engine.count_granules(builder.get_subset("a"))
    precisions = " and ".join(
        f"{lower_size}/{upper_size} for {name}"
        for name, lower_size, upper_size in zip(
            builder.table.class_names, counts.lower_sizes, counts.upper_sizes, strict=True
        )
    )
    yield builder.annotate_frame(
        1,
        "Precision",
        "Approximations ask only who is a member, not to what degree. A class's precision ρ is the "
        f"size of its lower approximation over that of its upper: on a, {precisions}.",
        panel="classes",
        cursor="a",
    )


def _iter_score_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    first_step, second_step = builder.history.steps
    first_name, second_name = (builder.table.names[step.feature] for step in builder.history.steps)
    yield builder.annotate_frame(
        1,
        "The first factor: I4",
        "Each class adds −(1 − ρ) ln ρ, which is 0 if its approximations agree, and grows as they "
        "part. At ρ = 0 it would be infinite, so we count an empty lower approximation as ½.",
        panel="formula",
        cursor="a",
    )
    yield builder.annotate_frame(
        1,
        "The second factor: FNE",
        "For each sample and class, count the members of α(x) whose degree is at most their degree "
        "in FD_k, and divide by n to get p. FNE is the mean over the samples of −Σ p log2 p.",
        panel="granules",
        cursor="a",
    )
    yield builder.annotate_frame(
        1,
        "The first step",
        f"The score is I4 × FNE. {first_name} has the lowest, {format_fixed(first_step.score)}. "
        "The empty subset has no score, so this step has no significance.",
        panel="formula",
    )
    yield builder.annotate_frame(
        2,
        "The second step",
        f"{second_name} lowers the score to {format_fixed(second_step.score)}, the score of all "
        "features, so the search stops. It then tries to drop each selected feature.",
        panel="curve",
    )
