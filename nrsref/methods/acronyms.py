"""What to run for a method that a paper names by an acronym which is not one of our names.

A reconstruction never runs under the original's acronym, since it may differ from the original.
"""

from nrsref.messages import Message, format_option, join_messages

RECONSTRUCTIONS: dict[str, dict[str, object]] = {
    "rs": {"method": "nrs", "radius": 0, "discretize": "mdl"},
    "mear": {"method": "hanmi", "radius": 0, "discretize": "mdl"},
    "mdnrs": {"method": "majority"},
    "eggs": {"method": "joint-entropy"},
    "eggs-fs": {"method": "joint-entropy", "prefilter": "fisher"},
    "fsdne": {"method": "decision-entropy", "prefilter": "fisher"},
    "cda": {"method": "johnson"},
    "fnce": {"method": "fuzzy-conditional-entropy"},
    "fld-nrs": {"method": "nrs", "prefilter": "fisher"},
    "relief+nrs": {"method": "nrs", "prefilter": "relieff"},
}
"""The keywords of `select` for each acronym, in lowercase and without spaces."""

_SYNONYMS = {"hanrs": "nrs", "hanre": "hanmi", "frfs": "fuzzy-rough"}
_BASELINES = {"sfs": "sfs", "relieff": "relieff", "relief-f": "relieff"}
_UNDEFINED = ("fnpme-fs", "lle-nrs", "sc2", "fbfe", "bde")


def describe_acronym(name: str) -> Message | None:
    """Return what to use in place of the method `name`, or None if no paper has that acronym."""
    key = name.lower().replace(" ", "")
    if key in RECONSTRUCTIONS:
        options = [format_option(*setting) for setting in RECONSTRUCTIONS[key].items()]
        settings = Message(", ".join(options), join_messages(" ", [*options]).command_line)
        return Message(
            t"the papers name {key.upper()} without defining it; for our reconstruction, use "
            t"{settings}"
        )
    if key in _SYNONYMS:
        return Message(t"{key.upper()} is {format_option('method', _SYNONYMS[key])} here")
    if key in _BASELINES:
        baseline = format_option("baselines", _BASELINES[key])
        return Message(t"{name} is a baseline, not a method: run compare with {baseline}")
    if key in _UNDEFINED:
        return Message(
            f"the papers name {key.upper()} without defining it, and we lack its definition"
        )
    return None
