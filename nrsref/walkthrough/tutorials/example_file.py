"""The tutorial of any example file: its printed values beside the computed ones."""

from collections.abc import Iterator, Sequence
from itertools import batched

from nrsref.text import format_count
from nrsref.walkthrough.history import TimelineFrame, ValueCheck
from nrsref.walkthrough.tutorials.builder import TutorialBuilder

_CHECKS_PER_FRAME = 4
_MAX_CHECKS = 12


def iter_frames(checks: Sequence[ValueCheck], builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the start frame, and then frames that list `checks`, those that differ first."""
    yield builder.history.frames[0]
    differing_count = sum(not check.agrees for check in checks)
    text = f"The file has {format_count(len(checks), 'value')}, and all agree."
    if differing_count:
        text = (
            f"The file has {format_count(len(checks), 'value')}, with {differing_count:,} not as "
            "computed. nrsref verify says why."
        )
    if len(checks) > _MAX_CHECKS:
        text += f" {_MAX_CHECKS} are listed here."
    sorted_checks = sorted(checks, key=lambda check: check.agrees)[:_MAX_CHECKS]
    for group in batched(sorted_checks, _CHECKS_PER_FRAME, strict=False):
        yield builder.annotate_frame(
            0, "Printed values", lambda *cursor: text, panel="granules", checks=group
        )
