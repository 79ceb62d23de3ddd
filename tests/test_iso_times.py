"""What a model writes for a time is read exactly. It is Wednesday 4 March 2026, 14:20, in Berlin."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from benchmarks.times import NOW, tact
from core.language.times import absences, finding
from core.language.times.durations import duration
from core.language.times.when import When


def shown(*moments):
    return ", ".join(f"{moment.astimezone(NOW.tzinfo):%m-%d %H:%M}" for moment in moments)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("2026-03-06T07:00", "03-06 07:00"),
        ("2026-03-06 07:00", "03-06 07:00"),
        ("2026-03-06 at 03:30", "03-06 03:30"),
        ("2026-03-06T11:00:00.000", "03-06 11:00"),
        ("2026-03-06T07", "03-06 07:00"),
        ("2026-03-04T10:00", "03-04 10:00"),
        ("2026-03-04T00:00:00", "03-04 00:00"),
        ("2026-03-06T23:30:00Z", "03-07 00:30"),
        ("2026-07-06T09:00+01:00", "07-06 10:00"),
        ("2026-03-06 09:00:00+0530", "03-06 04:30"),
        ("2026-03-06T09:00-05:00", "03-06 15:00"),
        ("2026-03-06T07:00:00-08:00", "03-06 16:00"),
        ("2026-03-06 07:00 pm", "03-06 19:00"),
        ("2026-03-06T09:00 America/New_York", "03-06 15:00"),
        ("Friday, 2026-03-06 10:00", "03-06 10:00"),
        ("am 2026-03-06 um 07:00", "03-06 07:00"),
        ("2026-03-06T09:00/2026-03-06T11:00", "03-06 09:00"),
        ("15 minutes before 2026-03-06T09:00", "03-06 08:45"),
        ("PT1H30M", "03-04 15:50"),
        ("in P2D", "03-06 14:20"),
    ],
)
@pytest.mark.parametrize("language", ["en", "ru"])
def test_a_moment(phrase, expected, language):
    assert shown(*finding.read(phrase, NOW, language).moments(NOW)) == expected


@pytest.mark.parametrize(
    "phrase",
    [
        "2026-02-30T09:00",
        "2026-03-06T25:00",
        "2026-03-06T09:00+99:00",
        "9999-12-31T23:00:00-05:00",
        "Monday 2026-03-06T09:00",
        "2026-03-08T09:00/2026-03-06T09:00",
        "PT",
    ],
)
def test_an_impossible_moment_is_no_time(phrase):
    assert finding.read(phrase, NOW) in (None, When())


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("2026-03-06", "03-06 00:00, 03-07 00:00"),
        ("2026-03-06 to 2026-03-09", "03-06 00:00, 03-10 00:00"),
        ("2026-03-06/2026-03-09", "03-06 00:00, 03-10 00:00"),
        ("2026-03-06..2026-03-09", "03-06 00:00, 03-10 00:00"),
        ("2026-04", "04-01 00:00, 05-01 00:00"),
        ("2026-03-06T09:00/2026-03-06T11:00", "03-06 09:00, 03-06 11:00"),
        ("2026-03-06T08:00:00Z/2026-03-08T10:00:00Z", "03-06 09:00, 03-08 11:00"),
        ("from 2026-03-06T00:00 to 2026-03-07T00:00", "03-06 00:00, 03-07 00:00"),
        ("2026-03-06T09:00/11:00", "03-06 09:00, 03-06 11:00"),
        ("2026-03-06T09:00-11:00", "03-06 09:00, 03-06 11:00"),
        ("2026-03-06 22:00-02:00", "03-06 22:00, 03-07 02:00"),
        ("2026-03-06 from 10:00 to 11:30", "03-06 10:00, 03-06 11:30"),
        ("2026-03-06T09:00/PT90M", "03-06 09:00, 03-06 10:30"),
        ("Friday 14:00-16:00", "03-06 14:00, 03-06 16:00"),
        ("Friday 6pm to Sunday 4pm", "03-06 18:00, 03-08 16:00"),
    ],
)
def test_a_stretch_and_the_same_as_an_absence(phrase, expected):
    assert shown(*finding.stretch(phrase, NOW)) == expected
    assert [shown(*gap) for gap in absences.read(phrase, NOW).gaps] == [expected]


def test_an_offset_that_is_the_users_own_is_no_range():
    now = NOW.astimezone(ZoneInfo("America/Los_Angeles"))
    start, end = finding.stretch("2026-03-06T07:00-08:00", now)
    assert start == datetime(2026, 3, 6, 15, tzinfo=UTC)
    assert finding.stretch("2026-03-06T07:30-08:00", now)[1] == end + timedelta(minutes=30)


def test_one_moment_in_two_zones_has_two_todays():
    far = NOW.astimezone(ZoneInfo("Pacific/Auckland"))
    assert [finding.days_in("today", now)[0].day for now in (NOW, far)] == [4, 5]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("2026-03-04T18:00", "03-04 18:00"),
        ("until 2026-03-05T10:00:00+01:00", "03-05 10:00"),
        ("2026-03-09", "03-09 00:00"),
        ("2026-03-04", "03-05 00:00"),
        ("2026-03-04T14:20/2026-03-06T09:00", "03-06 09:00"),
        ("PT45M", "03-04 15:05"),
    ],
)
def test_an_end(phrase, expected):
    assert shown(NOW + finding.time_until(phrase, NOW)) == expected


def test_days_lengths_and_repeats():
    assert [day.day for day in finding.days_in("2026-03-06 to 2026-03-09", NOW)] == [6, 7, 8, 9]
    assert [day.day for day in finding.days_in("2026-03-06T23:30Z", NOW)] == [7]
    assert duration("P1DT2H") == timedelta(hours=26)
    assert tact("every day from 2026-03-09T10:00", "en") == "03-09 10:00, 03-10 10:00"
    (option,) = finding.read("every Monday at 08:00 until 2026-06-01", NOW).options(NOW)
    assert (shown(option.first.due), f"{option.repeat.until:%m-%d}") == ("03-09 08:00", "06-01")
