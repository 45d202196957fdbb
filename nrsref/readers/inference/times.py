"""Read dates, times of day and durations as numbers of seconds. A date counts from 1970, in UTC."""

import calendar
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

import numpy as np

from nrsref.errors import ErrorKind
from nrsref.messages import format_option
from nrsref.readers.cells import is_missing_number
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import quote_truncated

# Formats for `strptime`, after each run of punctuation has become one space.
_FORMATS_BY_ORDER = {
    "dmy": ("%d %m %Y", "%d %m %y", "%b %y", "%d %b"),
    "mdy": ("%m %d %Y", "%m %d %y", "%b %d", "%d %b"),
    "ymd": ("%y %m %d", "%y %b %d", "%y %b", "%b %d"),
}
_FORMATS_OF_ANY_ORDER = (
    *("%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"),
    *("%Y %m", "%Y %b", "%m %Y", "%b %Y"),
)
# A date has a full year, a month's name, or three short numbers. 1.2.10 and DEC1 are codes.
_DATE_EVIDENCE = re.compile(
    r"(?i)\d{4}(?:[-/年 ]|([._])\d+\1)|[-/. ]\d{4}|^(?![a-z]+_?\d\d?\Z).*[a-z]{3}"
    r"|^(?:\d\d?/\d\d?/|\d\d([-.])\d\d\2)\d\d\Z"
)
_LONG_MONTH_NAMES = (*(name for name in calendar.month_name if len(name) > 3), "Sept")
_DATE_DECORATION = re.compile(
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|t)(?![a-z])|\bof\b|"
    + "|".join(f"(?<={name[:3]}){name[3:]}" for name in _LONG_MONTH_NAMES)
)
# Excel's format mmm-yy, as in Jan-23.
_EXCEL_MONTH = re.compile(r"[A-Za-z]{3}-\d\d")
# ISO 8601's basic format and its week dates.
_OTHER_ISO_DATE = re.compile(r"\d{8}(?:T|_\d{6}\Z)|\d{4}-?W\d")
# Only a year may follow the time, as in "Sun Jan 29 13:05:00 CET 2023".
_CLOCK = re.compile(
    r"(?i)(?:^|(?<=\d)[T_]|(?<=[a-z]\d{4}):|,? (?:at )?)"
    r"(?P<hours>\d{1,6})(?=:| ?[ap]\.?m)(?::(?P<minutes>[0-5]\d))?"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?P<sign>(?:UTC|GMT)?[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
    r"(?: ?(?P<zone>Z|UTC|MSK|[A-Z]{2,4}T))?(?=\Z| \d{4}\Z)"
)
_UTC_OFFSET_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2},
    **{"EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}
_SECONDS_BY_UNIT = {
    "weeks?|w": 604_800,
    "days?|d": 86_400,
    "hours?|hrs?|h": 3_600,
    "minutes?|mins?|m": 60,
    "seconds?|secs?|s": 1,
}
_DURATION = re.compile(
    "(?i)P?"
    + "".join(rf"(?:T?(-?\d{{1,15}}(?:\.\d+)?) ?(?:{unit}),? ?)?" for unit in _SECONDS_BY_UNIT)
)
# Alone, these are as likely to be metres, months or codes.
_AMBIGUOUS_DURATION = re.compile(r"[\d.]+ ?(?:[wdm]|[A-Z])|P(?:\d+M.*)?")
_MAX_CELL_LENGTH = 60
_PROBED_CELL_COUNT = 5
# If this fraction of the cells are times, the others are errors, and not categories.
_MIN_TIME_FRACTION = 0.8


def convert_times(table: RawTable, column: RawColumn, date_order: str | None) -> RawColumn:
    """Return the text `column` of `table` as seconds if it holds times, and unchanged otherwise.

    The reading that fits the most cells applies, and a tie is an error. `date_order` is a key of
    `_FORMATS_BY_ORDER`, or None to try the orders that have the year last.
    """
    if column.declared_kind == "nominal":
        return column
    texts = [text for text in column.factorized.texts if not is_missing_number(text)]
    orders = ["dmy"] if all(map(_EXCEL_MONTH.fullmatch, texts)) else ["dmy", "mdy"]
    parsers: list[Callable[[str], float | None]] = [
        partial(_parse_date, order=order) for order in ([date_order] if date_order else orders)
    ]
    parsers.append(partial(_parse_duration, has_short_laps=_has_short_laps(texts)))
    readings = [
        {text: value for text in texts if (value := parse(text)) is not None}
        for parse in parsers
        if any(parse(text) is not None for text in texts[:_PROBED_CELL_COUNT])
    ]
    best = max(readings, key=len, default={})
    if not best:
        return column
    converted = replace(column, declared_kind="numeric", value_by_text=best)
    is_time = column.map_cells(best.__contains__)
    if is_time.sum() < _MIN_TIME_FRACTION * (~column.map_cells(is_missing_number)).sum():
        return column
    if (has_unknown_zone := is_time & np.isnan(converted.values)).any():
        problem = "has an unknown time zone; replace it with its offset, such as +05:30"
        raise table.make_cell_error(int(has_unknown_zone.argmax()), column, problem)

    rival = next((other for other in readings if other != best), {})
    if len(rival) == len(texts):
        row_index = int(column.map_cells(lambda text: rival.get(text) != best.get(text)).argmax())
        is_month_first = column.get_text(row_index)[:3].title() in calendar.month_abbr
        problem = "a year or a day last" if is_month_first else "the day or the month first"
        raise table.make_cell_error(
            row_index,
            column,
            t"may have {problem}; use {format_option('date_order', 'dmy')} "
            t"or {format_option('date_order', 'mdy')}",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="date_order",
        )
    note = t"{column.description} holds dates or times, which count as seconds"
    text, seconds = next(iter(best.items()))
    if not date_order and _parse_date(text, "ymd") not in (None, seconds):
        day = datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
        note += t"; {quote_truncated(text)} is taken as {day:%Y-%m-%d} "
        note += t"(else give {format_option('date_order', 'ymd')})"
    table.add_note(note)
    return converted


def is_date(text: str) -> bool:
    """Return whether `text` is a date in some order."""
    return any(_parse_date(text, order) is not None for order in _FORMATS_BY_ORDER)


def parse_formatted_date(text: str, date_format: str) -> float:
    """Return the seconds of `text`, given its `date_format` for `strptime`, or raise `ValueError`.

    A date without a year is in 1972, which has every day.
    """
    if "%y" not in date_format.lower():
        text, date_format = f"1972 {text}", f"%Y {date_format}"
    return _count_seconds(datetime.strptime(text, date_format))


def _count_seconds(moment: datetime) -> float:
    """Return the seconds from 1970 to `moment`, which is in UTC unless it has a time zone."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _split_clock(text: str) -> tuple[str, float]:
    """Return `text` without a time such as "1:30 pm", and that time in seconds, or 0.

    The seconds are NaN if the time names a zone whose offset is unknown.
    """
    match = _CLOCK.search(text)
    if not match:
        return text, 0
    hours = int(match["hours"])
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"].lower() == "p")
    offset = 60 * _UTC_OFFSET_HOURS.get((match["zone"] or "Z").upper(), math.nan)
    if match["sign"]:
        offset = 60 * int(match["zone_hours"]) + int(match["zone_minutes"] or 0)
        offset *= 1 if match["sign"].endswith("+") else -1
    minutes = 60 * hours + int(match["minutes"] or 0) - offset
    seconds = 60 * minutes + float((match["seconds"] or "0").replace(",", "."))
    return text[: match.start()] + text[match.end() :], seconds


def _parse_date(text: str, order: str) -> float | None:
    """Return the seconds of the date `text`, which may end with a time, or None.

    >>> _parse_date("2/1/1970 0:01", "dmy"), _parse_date("Friday, January 2nd, 1970", "dmy")
    (86460.0, 86400.0)
    """
    if len(text) > _MAX_CELL_LENGTH:
        return None
    if _OTHER_ISO_DATE.match(text):
        with suppress(ValueError):
            return _count_seconds(datetime.fromisoformat(text))
    date_text, clock_seconds = _split_clock(text)
    day_seconds = _parse_day(date_text, order)
    return None if day_seconds is None else day_seconds + clock_seconds


@lru_cache(1 << 15)
def _parse_day(text: str, order: str) -> float | None:
    """Return the seconds of the date `text`, or None. Any punctuation separates its fields.

    Fields after the third are a time without colons, as in "2023-01-29_13-05-00".
    """
    if not _DATE_EVIDENCE.search(text):
        return None
    fields = re.findall(r"[^-/.,_\s\d年月日]+|\d+", _DATE_DECORATION.sub(" ", text))
    clock_format = {5: " %H %M", 6: " %H %M %S"}.get(len(fields), "")
    for day_format in (*_FORMATS_BY_ORDER[order], *_FORMATS_OF_ANY_ORDER):
        if (day_format + clock_format).count("%") == len(fields):
            with suppress(ValueError):
                return parse_formatted_date(" ".join(fields), day_format + clock_format)
    return None


def _has_short_laps(texts: list[str]) -> bool:
    """Return whether `texts` mix h:mm:ss with mm:ss, as a stopwatch prints 1:02:03 and 59:30."""
    short_texts = [text for text in texts if text.count(":") == 1]
    has_long_text = any(text.count(":") == 2 for text in texts)
    return has_long_text and any(re.match(r"(2[4-9]|[3-5]\d):", text) for text in short_texts)


def _parse_duration(text: str, has_short_laps: bool = False) -> float | None:
    """Return the seconds of the duration or time of day `text`, or None.

    >>> [_parse_duration(text) for text in ("1 day, 0:00:05", "PT1M", "1h 30m", "1 pm", "5 m")]
    [86405.0, 60.0, 5400.0, 46800.0, None]
    """
    if not text or len(text) > _MAX_CELL_LENGTH or _AMBIGUOUS_DURATION.fullmatch(text):
        return None
    # pandas prints a negative duration as "-1 days +23:00:00".
    units_text, seconds = _split_clock(text.replace("days +", "days "))
    if has_short_laps and text.count(":") == 1:
        seconds /= 60
    match = _DURATION.fullmatch(units_text)
    if not match or (units_text and not match.lastindex):
        return None
    amounts = zip(match.groups("0"), _SECONDS_BY_UNIT.values(), strict=True)
    return seconds + sum(float(amount) * unit for amount, unit in amounts)
