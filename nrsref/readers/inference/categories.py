"""Encode a nominal feature or the class, and merge the spellings of one category."""

import math
import re
import unicodedata
from collections import defaultdict
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers.cells import parse_number
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import join_truncated, quote_truncated

# Other short values are codes, whose case can matter: the letters a and A, the genotypes AA and Aa.
_SHORT_WORDS = frozenset({"y", "n", "no", "t", "f", "m", "ok", "ja", "on"})
_FULLWIDTH_TO_ASCII = {code_point: code_point - 0xFEE0 for code_point in range(0xFF01, 0xFF5F)}
_ZERO_PADDED_CODE = re.compile(r"0\d")
_MAX_EXACT_INTEGER = 2**53


class CasePolicy(StrEnum):
    """The treatment of values that differ only in letter case or spacing."""

    MERGE = auto()
    KEEP = auto()
    MERGE_WORDS = auto()
    """Merge them if all are natural-language words, such as Yes and yes. Keep them otherwise."""
    MERGE_WORDS_OR_FAIL = auto()
    """Merge them if all are natural-language words. Raise `InputError` otherwise."""


class EncodedCategories(NamedTuple):
    """The sorted categories, and each row's index among them, or -1 for a missing cell."""

    categories: tuple[str, ...]
    codes: NDArray[np.intp]


def encode_categories(
    table: RawTable, column: RawColumn, case_policy: CasePolicy, *, merge_equal_numbers: bool
) -> EncodedCategories:
    """Encode `column` of `table`. With `merge_equal_numbers`, "1" and "1.0" are one category.

    A merged category has its most frequent spelling. A literal column is never merged.
    """
    texts, codes = column.factorized
    counts = np.bincount(codes[~column.missing_mask], minlength=len(texts))
    spellings = [texts[code] for code in np.argsort(-counts, kind="stable") if counts[code]]
    category_by_text = {text: text for text in spellings}
    if column.is_literal:
        case_policy = CasePolicy.KEEP
    elif merge_equal_numbers:
        category_by_text |= _merge_equal_integers(spellings)
    category_by_text |= _merge_case_variants(table, column, spellings, case_policy)

    categories = tuple(sorted(set(category_by_text.values()), key=_get_sort_key))
    index_by_category = {category: index for index, category in enumerate(categories)}
    new_codes = [
        index_by_category[category_by_text[text]] if text in category_by_text else -1
        for text in texts
    ]
    return EncodedCategories(categories, np.array(new_codes, dtype=np.intp)[codes])


def _get_sort_key(category: str) -> tuple[float, str]:
    """Return a key that sorts numbers by value, and text after them."""
    number = parse_number(category)
    return (math.inf if math.isnan(number) else number, category)


def _merge_equal_integers(spellings: list[str]) -> dict[str, str]:
    """Map each integer among `spellings` to its category. A code such as 007 stays distinct."""
    category_by_number: dict[float, str] = {}
    category_by_text = {}
    for text in spellings:
        number = parse_number(text)
        is_exact_integer = number.is_integer() and abs(number) < _MAX_EXACT_INTEGER
        if is_exact_integer and not _ZERO_PADDED_CODE.match(text):
            category = str(int(number)) if "." in text else text
            category_by_text[text] = category_by_number.setdefault(number, category)
    return category_by_text


def _merge_case_variants(
    table: RawTable, column: RawColumn, spellings: list[str], case_policy: CasePolicy
) -> dict[str, str]:
    """Map the `spellings` that `case_policy` merges to their categories, and add a note."""
    spellings_by_key = defaultdict(list)
    for text in spellings:
        if math.isnan(parse_number(text)):
            spellings_by_key[_normalize_spelling(text).casefold()].append(text)
    groups = {key: group for key, group in spellings_by_key.items() if len(group) > 1}
    if not groups:
        return {}

    listing = join_truncated(" / ".join(map(quote_truncated, group)) for group in groups.values())
    are_words = all(_is_single_word(key, group) for key, group in groups.items())
    keep_option = format_option("case", "keep")
    if case_policy is CasePolicy.MERGE_WORDS_OR_FAIL and not are_words:
        raise InputError(
            t"{table.source}, {column.description}: {listing} differ only in letter case or "
            t"spacing; use {format_option('case', 'merge')} if they mean the same, or "
            t"{keep_option} if they do not",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="case",
        )
    if case_policy is CasePolicy.KEEP or (case_policy is CasePolicy.MERGE_WORDS and not are_words):
        table.add_note(f"{column.description}: {listing} are kept apart")
        return {}
    table.add_note(
        t"{column.description}: {listing} count as the same ({keep_option} separates them)"
    )
    return {text: group[0] for group in groups.values() for text in group}


def _normalize_spelling(text: str) -> str:
    """Return `text` without extra spaces, fullwidth forms, or the period that ends UCI's rows."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_FULLWIDTH_TO_ASCII).split())
    return text[:-1] if text.endswith(".") and text.strip(".") else text


def _is_single_word(key: str, spellings: list[str]) -> bool:
    """Return whether `spellings`, which all casefold to `key`, are one word and not codes."""
    variants = set(map(_normalize_spelling, spellings))
    if len(variants) == 1:
        return True
    irregular_variants = variants - {key, key.upper(), key.title(), key.capitalize()}
    distinct_letter_count = sum(map(str.isalpha, set(key)))
    return (distinct_letter_count > 2 or key in _SHORT_WORDS) and len(irregular_variants) < 2
