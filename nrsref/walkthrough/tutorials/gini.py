"""Figure 2 of the Gini paper. Each check's string is the value that the paper prints."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from nrsref.reference import gini
from nrsref.walkthrough.history import TimelineFrame, ValueCheck
from nrsref.walkthrough.tutorials.builder import TutorialBuilder, check_number


def _check_granule(
    builder: TutorialBuilder, features: Sequence[str], *, hollow: str, solid: str, impurity: str
) -> list[ValueCheck]:
    """Check the printed class shares and `impurity` of the granule of x1 on `features`."""
    system = builder.reference_system
    granule = system.granule(0, features)
    members_by_class = dict(zip(builder.table.class_names, system.classes, strict=True))
    checks = []
    for name, printed in (("hollow", hollow), ("solid", solid)):
        share = Fraction(len(granule & members_by_class[name]), len(granule))
        checks.append(check_number(f"share of {name}", printed, share))
    return [*checks, check_number("GI(N(x1))", impurity, gini.gini_index(granule, system.classes))]


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of `gini-example`."""
    yield builder.annotate_frame(
        1,
        "Figure 2 of the Gini paper",
        "The paper follows one granule, in drawings of hollow and solid circles. This table, our "
        "own, has the same counts. On b, x1's granule holds 3 of class hollow and 6 of class "
        "solid.",
        panel="sample",
        checks=_check_granule(builder, ["b"], hollow="1/3", solid="2/3", impurity="4/9"),
    )
    yield builder.annotate_frame(
        2,
        "Case 1: the impurity rises",
        "a1 splits off 4 solid members but only 1 hollow. The granule is smaller and yet more "
        "mixed, which is why this score can get worse as features are added.",
        panel="granules",
        cursor="a1",
        checks=_check_granule(builder, ["b", "a1"], hollow="2/4", solid="2/4", impurity="1/2"),
    )
    yield builder.annotate_frame(
        2,
        "Case 2: it stays",
        "a2 splits off a third of each class. The shares are unchanged, and so is the impurity.",
        panel="granules",
        cursor="a2",
        checks=_check_granule(builder, ["b", "a2"], hollow="1/3", solid="2/3", impurity="4/9"),
    )
    yield builder.annotate_frame(
        2,
        "Case 3: it falls",
        "a3 splits off 2 of each class, which costs the smaller class more. The granule gets "
        "purer. The method's score is the mean of this impurity over all twelve granules.",
        panel="granules",
        cursor="a3",
        checks=_check_granule(builder, ["b", "a3"], hollow="1/5", solid="4/5", impurity="8/25"),
    )
    # The three cases would otherwise replace the description of the step itself.
    yield builder.history.frames[2]
