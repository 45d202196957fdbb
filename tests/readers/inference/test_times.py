"""Dates, times of day and durations are numbers of seconds."""

from datetime import UTC, datetime

import pytest

from nrsref.readers import write_reduced_table

DATES = [datetime(2023, 1, 29, tzinfo=UTC), datetime(2023, 9, 2, tzinfo=UTC)]
MOMENTS = [DATES[0].replace(hour=13, minute=5), DATES[1].replace(minute=30)]


def format_table(*cells):
    return "t,class\n" + "".join(
        f'"{cell}",{"ab"[index % 2]}\n' for index, cell in enumerate(cells)
    )


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y"),
        *("%m/%d/%y", "%d-%b-%y", "%d%b%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y"),
    ],
)
@pytest.mark.parametrize("time_format", ["", " %H:%M", "T%H:%M:%SZ", " %I:%M %p"])
def test_date_spelling(load_content, date_format, time_format):
    moments = MOMENTS if time_format else DATES
    cells = [moment.strftime(date_format + time_format) for moment in moments]
    expected = (*(moment.timestamp() for moment in moments), None)
    assert load_content(format_table(*cells, "NA")).get_column(0) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("9:05", "13:00"), (32_700, 46_800)),
        (("12:00 AM", "1:00:01.5 pm"), (0, 46_801.5)),
        (("59:30", "1:02:03"), (3_570, 3_723)),
        (("0 days 00:01:00", "-1 days +23:00:00"), (60, -3_600)),
        (("PT1H30M", "P2D"), (5_400, 172_800)),
        (("1h 30m", "2 weeks"), (5_400, 1_209_600)),
        (("1970-01-01T02:00+02:00", "1970年1月2日"), (0, 86_400)),
        (("Jan 1970", "1970-02"), (0, 31 * 86_400)),
    ],
)
def test_other_times(load_content, cells, expected):
    assert load_content(format_table(*cells)).get_column(0) == expected


@pytest.mark.parametrize(
    "cells",
    [("10-19", "20-29"), ("1.2.10", "1.3.11"), ("May", "June"), ("2D", "3D"), ("1/2", "3/4")],
)
def test_codes_are_not_times(load_content, cells):
    assert load_content(format_table(*cells)).levels == (tuple(sorted(cells)),)


def test_day_and_month_are_ambiguous(load_content, get_error_message):
    content = format_table("01/01/1970", "01/02/1970")
    message = get_error_message(content)
    assert "line 3, column 1 ('t'): '01/02/1970' may have the day or the month first" in message
    assert load_content(content, date_order="mdy").get_column(0) == (0, 86_400)
    assert load_content(content, date_order="dmy").get_column(0) == (0, 31 * 86_400)
    assert load_content(content, nominal="t").kinds == ("nominal",)


@pytest.mark.parametrize("cell", ["soon", "31/02/2023", "01/13/2023"])
def test_invalid_date_is_located(get_error_message, cell):
    cells = [f"{day}/01/2023" for day in range(13, 22)]
    assert f"line 11, column 1 ('t'): '{cell}'" in get_error_message(format_table(*cells, cell))


def test_consecutive_dates_are_not_row_numbers(load_content):
    rows = (f"2023-01-{day:02},{day % 3},{'ab'[day % 2]}\n" for day in range(1, 31))
    assert load_content("t,x,class\n" + "".join(rows)).names == ("t", "x")


def test_reports_keep_the_spelling(load_content, run_cli, tmp_path):
    table = load_content(format_table("01/03/2020", "02/01/2020"), date_order="dmy")
    note = write_reduced_table(table, [0], tmp_path / "reduced.csv")
    assert (tmp_path / "reduced.csv").read_text() == "t,class\n01/03/2020,a\n02/01/2020,b\n"
    assert note.command_line.endswith("--date-order dmy")
    assert "02/01/2020 to 01/03/2020" in run_cli("info", table.source, "--date-order", "dmy")[1]


def test_arff_date_format_is_taken_as_declared(load_content, get_error_message):
    header = '@relation r\n@attribute t date "dd/MM/yyyy HH:mm"\n@attribute c {a,b}\n@data\n'
    content = header + '"02/01/1970 00:01",a\n?,b\n'
    assert load_content(content).get_column(0) == (86_460, None)
    assert "line 7" in get_error_message(content + "1970,a\n")


@pytest.mark.parametrize(
    "cell",
    [
        "19700102T000100",
        "1970-W01-5T00:01",
        "Fri Jan  2 00:01:00 1970",
        "Thu Jan 01 19:01:00 EST 1970",
        "02JAN1970:00:01:00",
    ],
)
def test_timestamp_of_a_program_is_seconds(load_content, cell):
    table = load_content(f"visit,class\n{cell},a\n{cell},b\n")
    assert table.values[:, 0].tolist() == [86_460, 86_460]


@pytest.mark.parametrize(
    "cell",
    [
        *("2023-01-29 14:05:00 CET", "2023-01-29 15:05 CEST", "Sun Jan 29 14:05:00 CET 2023"),
        *("29 Jan 2023 8:05 AM EST", "2023-01-29 14:05:00 GMT+1", "2023-01-29 18:35 +0530 IST"),
        *("2023-01-29_13-05-00", "2023-01-29_13-05", "2023_01_29_13_05_00", "2023-01-29T13-05-00"),
        *(
            "29.01.2023 13.05",
            "2023-01-29_13:05",
            "20230129_130500",
            "Sun Jan 29 13:05:00 +0000 2023",
        ),
    ],
)
def test_time_zones_and_times_without_colons(load_content, cell):
    assert load_content(format_table(cell, cell)).get_column(0)[0] == MOMENTS[0].timestamp()


def test_unknown_time_zone_is_located(get_error_message):
    message = get_error_message(format_table("2023-01-29 13:05 CET", "2023-01-29 13:05 IST"))
    assert "line 3, column 1 ('t'): '2023-01-29 13:05 IST' has an unknown time zone" in message


@pytest.mark.parametrize(
    ("cells", "date_order", "expected_days"),
    [
        (("Jan-23", "Sep-22"), None, ("2023-01-01", "2022-09-01")),
        (("Jan-23", "Sep-22"), "mdy", ("1972-01-23", "1972-09-22")),
        (("Jan 23", "Sept 99"), None, ("2023-01-01", "1999-09-01")),
        (("23-Jan", "29-Feb"), None, ("1972-01-23", "1972-02-29")),
        (("23-Jan", "29-Feb"), "ymd", ("2023-01-01", "2029-02-01")),
        (("23-Jan-29", "22-Feb-01"), "ymd", ("2023-01-29", "2022-02-01")),
    ],
)
def test_month_name_with_short_numbers(load_content, cells, date_order, expected_days):
    expected = tuple(datetime.fromisoformat(f"{day}T00Z").timestamp() for day in expected_days)
    assert load_content(format_table(*cells), date_order=date_order).get_column(0) == expected


def test_assumed_position_of_the_year_is_reported(load_content):
    [note] = load_content(format_table("Jan-23", "Sep-22")).notes
    assert note.command_line.endswith(
        "'Jan-23' is taken as 2023-01-01 (else give --date-order ymd)"
    )


def test_year_and_day_are_ambiguous(get_error_message):
    assert "may have a year or a day last" in get_error_message(format_table("Jan 23", "Sep 22"))


@pytest.mark.parametrize("cells", [("DEC1", "OCT4"), ("Mar_01", "Mar_02"), ("2023_01", "2023_02")])
def test_names_that_resemble_months_are_not_times(load_content, cells):
    assert load_content(format_table(*cells)).levels == (cells,)
