"""Example 1 of the VPNRS paper. Each check's string is the value that the paper prints."""

from collections.abc import Iterator

from nrsref.reference import vpnrs
from nrsref.walkthrough.history import TimelineFrame
from nrsref.walkthrough.tutorials.builder import TutorialBuilder, check_number


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of `vpnrs-example`."""
    universe = builder.reference_system.universe
    granule_s = builder.reference_system.granule(0, "a")
    granule_t = builder.reference_system.granule(0, "b")
    yield builder.annotate_frame(
        0,
        "Example 1 of vpnrs",
        "The paper gives two granules of five samples, S and T, and no table. This table is our "
        "own: at radius 0.25, S is the granule of x1 on feature a.",
        panel="sample",
        cursor="a",
        checks=[builder.check_samples("S", "{x1, x2, x3}", granule_s)],
    )
    yield builder.annotate_frame(
        0,
        "The second granule",
        "T is the granule of x1 on feature b. It is also the whole of x1's class, yes.",
        panel="sample",
        cursor="b",
        checks=[builder.check_samples("T", "{x1, x2, x5}", granule_t)],
    )
    consistent_samples = universe - (granule_s - granule_t)
    yield builder.annotate_frame(
        1,
        "The inclusion degree",
        "How far does S lie inside T? Only x3 is in S and not in T. The paper counts all the other "
        "samples, and divides by the size of the universe, not by that of S.",
        panel="granules",
        cursor="a",
        checks=[
            builder.check_samples("U − (S − T)", "{x1, x2, x4, x5}", consistent_samples),
            check_number("I(S, T)", "0.8", vpnrs.inclusion_degree(granule_s, granule_t, universe)),
        ],
    )
    yield builder.annotate_frame(
        1,
        "Variable precision",
        "Here the paper's example ends, and the search begins. A sample is in the positive region "
        "if its degree reaches α = 0.95. The 4/5 of x1 falls short; an α of 0.8 would tolerate x3.",
        panel="formula",
        cursor="a",
    )
    yield builder.annotate_frame(
        1,
        "The winner",
        "On b, every granule lies inside its class. Each degree is 1, so b scores 1 and is taken.",
        panel="granules",
    )
