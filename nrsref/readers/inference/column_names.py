"""The evidence in a column's name about its role."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import compress, count

_CERTAIN_CLASS_NAME = re.compile(
    r"class(es)?|labels?|target|decision( class| attribute)?|(class|target) (label|name|variable)"
    r"|target class|classlabel|klasse|classe|clase|класс|类别|标签"
)
_LIKELY_CLASS_NAME = re.compile(
    r"outcome|diagnosis|species|variety|cultivar|survived|y|(class|label|target) .*"
)
_POSSIBLE_CLASS_NAME = re.compile(r"status|type|group|category|result|response|phenotype|output")
_NUMBERED_LABEL_NAME = re.compile(r"(class|label|target) ?\d.*")

_SAMPLE_NOUNS = "sample|patient|subject|case|row|record|instance|object|observation|specimen"
_CERTAIN_ID_NAME = re.compile(
    rf"id|identifier|uuid|({_SAMPLE_NOUNS}) ?id|id (number|ref)|unnamed 0"
)
_POSSIBLE_ID_NAME = re.compile(
    rf".+ id|id .+|({_SAMPLE_NOUNS}|serial)( name| no| number| code| code number)?"
    r"|name|index|idx|nr|mrn|rownames|序号|编号"
)
# The first column of a textbook's table. Features have these names too: wind, nitric oxide.
_UNIVERSE_NAME = re.compile(r"u|universe|no|num|number|obj|objects?|")
_WITHOUT_ASCII_NON_LETTERS = dict.fromkeys(
    code for code in range(128) if not chr(code).isalpha() and chr(code) != "\n"
)


class NameRank(IntEnum):
    """How strongly a name indicates a role."""

    NONE = 0
    POSSIBLE = 1
    """Features have the name just as often, so the cells must support it."""
    LIKELY = 2
    CERTAIN = 3


@lru_cache(1 << 15)
def normalize_name(name: str) -> str:
    """Return `name` as lowercase tokens, separated by spaces.

    >>> normalize_name("PatientID"), normalize_name("class_label"), normalize_name("ID1")
    ('patient id', 'class label', 'id1')
    """
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().casefold()


def rank_class_name(name: str) -> NameRank:
    """Return how strongly `name` indicates the class column."""
    tokens = normalize_name(name)
    if _CERTAIN_CLASS_NAME.fullmatch(tokens) or _CERTAIN_CLASS_NAME.fullmatch(name.casefold()):
        return NameRank.CERTAIN
    if _LIKELY_CLASS_NAME.fullmatch(tokens):
        return NameRank.LIKELY
    return NameRank.POSSIBLE if _POSSIBLE_CLASS_NAME.fullmatch(tokens) else NameRank.NONE


def rank_id_name(name: str) -> NameRank:
    """Return how strongly `name` indicates an identifier column."""
    tokens = normalize_name(name)
    if _CERTAIN_ID_NAME.fullmatch(tokens):
        return NameRank.CERTAIN
    return NameRank.POSSIBLE if _POSSIBLE_ID_NAME.fullmatch(tokens) else NameRank.NONE


def is_universe_name(name: str) -> bool:
    """Return whether `name`, like "U", "No." or "#", may head a list of the samples."""
    return bool(_UNIVERSE_NAME.fullmatch(normalize_name(name)))


def find_role_names(names: list[str]) -> list[int]:
    """Return the indices of `names` that may indicate a role. Some of them may indicate none.

    This is much faster than ranking each name: it compares only the letters, once for each stem.

    >>> find_role_names(["age", "Patient ID", "gene_7", "label2"])
    [1, 3]
    """
    patterns = (
        *(_CERTAIN_CLASS_NAME, _LIKELY_CLASS_NAME, _POSSIBLE_CLASS_NAME, _NUMBERED_LABEL_NAME),
        *(_CERTAIN_ID_NAME, _POSSIBLE_ID_NAME),
    )
    # An x makes a y a coordinate.
    pattern = re.sub(r" \??", "", "|".join(["x", *(entry.pattern for entry in patterns)]))
    pattern = pattern.replace(r"\d", "").replace("unnamed0", "unnamed")
    text = "\n".join(names).casefold()
    stems = text.translate(_WITHOUT_ASCII_NON_LETTERS).split("\n")
    is_role_name = re.compile(pattern).fullmatch
    role_stems = {stem for stem in set(stems) if is_role_name(stem) or not stem.isascii()}
    return list(compress(count(), map(role_stems.__contains__, stems))) if role_stems else []


def is_numbered_label_name(name: str) -> bool:
    """Return whether `name`, like "label2", suggests one output of a multi-label table."""
    return bool(_NUMBERED_LABEL_NAME.fullmatch(normalize_name(name)))
