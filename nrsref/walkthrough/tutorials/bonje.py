"""Example 1 of the BONJE paper. Each check's string is the value that the paper prints."""

from collections.abc import Iterator

from nrsref.reference import bonje, neighborhood
from nrsref.walkthrough.history import TimelineFrame, ValueCheck
from nrsref.walkthrough.tutorials.builder import TutorialBuilder, check_number, check_text

_PRINTED_GRANULES = ("{x1, x2, x3}", "{x1, x2, x3}", "{x1, x2, x3, x4}", "{x3, x4}")


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of `bonje-example`."""
    yield from _iter_distance_frames(builder)
    yield from _iter_granule_frames(builder)
    yield from _iter_score_frames(builder)


def _iter_distance_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    system = builder.reference_system

    def check_distance(first: int, second: int, printed: str) -> ValueCheck:
        """Check a distance on a. The samples are numbered from 1, as in the paper."""
        distance = system.distance(first - 1, second - 1, "a")
        return check_number(f"x{first} to x{second}", printed, distance)

    yield builder.annotate_frame(
        0,
        "Example 1 of bonje",
        "Four samples have three features, a, b and c, and the class Y or N. Which features can "
        "we do without? Samples count as neighbors when they are at most 0.3 apart.",
        panel="scatter",
        checks=[
            builder.check_samples("[x1]", "{x1, x2}", neighborhood.class_of(0, system.classes)),
            builder.check_samples("[x3]", "{x3, x4}", neighborhood.class_of(2, system.classes)),
        ],
    )
    yield builder.annotate_frame(
        1,
        "Distances",
        "Try a alone. From x1, both x2 and x3 lie within 0.3, and x4 does not.",
        hint="Press P to work one out, or D to see the table.",
        panel="sample",
        cursor="a",
        checks=[
            check_distance(1, 2, "0.09"),
            check_distance(1, 3, "0.19"),
            check_distance(1, 4, "0.49"),
        ],
    )
    yield builder.annotate_frame(
        1,
        "On the radius",
        "x4 is exactly 0.3 from x3. The test is ≤, and it is made exactly: they are neighbors.",
        panel="sample",
        cursor="a",
        sample=2,
        checks=[
            check_distance(2, 3, "0.1"),
            check_distance(2, 4, "0.4"),
            check_distance(3, 4, "0.3"),
        ],
    )


def _iter_granule_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    classes = builder.reference_system.classes
    granules = builder.reference_system.granules("a")
    yield builder.annotate_frame(
        1,
        "Granules",
        "A sample with its neighbors is a granule. Only that of x4 keeps to one class.",
        panel="granules",
        cursor="a",
        sample=3,
        checks=[
            builder.check_samples(f"N(x{sample + 1})", printed, granules[sample])
            for sample, printed in enumerate(_PRINTED_GRANULES)
        ],
    )
    yield builder.annotate_frame(
        1,
        "Joint granules",
        "The score compares each granule with its union with the sample's own class. Here each "
        "granule already holds that whole class, so the unions are the granules again.",
        panel="granules",
        cursor="a",
        checks=[
            builder.check_samples(
                f"N(x{sample + 1}) ∪ [x{sample + 1}]",
                printed,
                bonje.joint_granule(granules, classes, sample),
            )
            for sample, printed in enumerate(_PRINTED_GRANULES)
        ],
    )
    lower_approximation = neighborhood.positive_region(granules, classes)
    upper_approximation = frozenset().union(
        *(neighborhood.upper_approximation(granules, members) for members in classes)
    )
    yield builder.annotate_frame(
        1,
        "Approximations",
        "Under a, only x4 can be classified for sure, while every sample may belong to some "
        "class. The ratio of the two is the precision P.",
        panel="classes",
        cursor="a",
        sample=3,
        checks=[
            builder.check_samples("lower(D)", "{x4}", lower_approximation),
            builder.check_samples("upper(D)", "{x1, x2, x3, x4}", upper_approximation),
            check_number("P", "1/4", bonje.decision_precision(granules, classes)),
        ],
    )


def _iter_score_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    def check_entropy(feature_letters: str, printed: str) -> ValueCheck:
        score = builder.engine.score_subset(builder.get_subset(feature_letters))
        return check_number(f"H(D, {{{', '.join(feature_letters)}}})", printed, score)

    yield builder.annotate_frame(
        1,
        "The score of a",
        "Equation 23 multiplies P by the mean of one logarithm for each sample, in base 10.",
        panel="formula",
        cursor="a",
        checks=[check_entropy("a", "0.041")],
    )
    yield builder.annotate_frame(
        1,
        "The first step",
        "b leaves no granule pure, so its P is 0. c scores highest, and is taken.",
        panel="formula",
        checks=[check_entropy("b", "0"), check_entropy("c", "0.116")],
    )
    yield builder.annotate_frame(
        2,
        "The second step",
        "Beside c, b splits nothing off any granule, while a makes that of x4 pure too. "
        "a is taken.",
        panel="granules",
        sample=1,
        checks=[
            check_entropy("ac", "0.345"),
            check_entropy("bc", "0.116"),
            check_entropy("ab", "0.195"),
        ],
    )
    yield builder.annotate_frame(
        3,
        "The stop",
        "All three features score no more than c and a do. The goal is met, so the search ends.",
        panel="curve",
        checks=[check_entropy("abc", "0.345")],
    )
    selected = builder.history.frames[-1].subset
    yield builder.annotate_frame(
        4,
        "The result",
        "b is not needed. To see how much depends on the radius, run it again with another.",
        panel="matrix",
        checks=[check_text("B", "{a, c}", builder.notation.format_subset(sorted(selected)))],
    )
