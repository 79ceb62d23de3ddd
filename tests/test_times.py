"""Words about time, model-written and model-labelled. It is Wednesday 4 March 2026, 14:20, in Berlin."""

from datetime import time, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.times import NOW, cases, readings, tact, verdict
from core.language.times import finding, numbers
from core.language.times.clocks import Clock
from core.language.times.durations import duration
from core.language.times.when import When


@pytest.mark.parametrize(
    ("language", "phrase", "expected"),
    [
        ("en", "quarter past three", "03-04 15:15"),
        ("en", "end of the day", "03-04 17:00"),
        ("en", "end of the month", "03-31"),
        ("en", "after the weekend", "03-09"),
        ("de", "nach dem Wochenende", "03-09"),
        ("ru", "после выходных", "03-09"),
        ("en", "in 6 months", "09-04"),
        ("en", "on 2027/04/05 at 18:00", "04-05 18:00"),
        ("en", "on 5.4.27 at 18:00", "04-05 18:00"),
        ("en", "1,440 minutes", "03-05 14:20"),
        ("en", "to 15 minutes", "03-04 14:35"),
        ("en", "tomorrow after lunch", "03-05 13:30"),
        ("en", "Christmas Eve", "12-24"),
        ("en", "tomorrow 6 30 am", "03-05 06:30"),
        ("en", "Friday 0630", "03-06 06:30"),
        ("en", "for seven thirty pm", "03-04 19:30"),
        ("en", "tonight at 2", "03-05 02:00"),
        ("en", "half three", "03-04 15:30"),
        ("en", "Tuesday 10 to 12", "03-10 10:00"),
        ("en", "at 10 to 6", "03-04 17:50"),
        ("en", "Friday at twenty to eight in the evening", "03-06 19:40"),
        ("en", "the 5th of next month", "04-05"),
        ("en", "tomorrw mornign", "03-05 09:00"),
        ("en", "Mon-Fri at 7", "03-05 07:00, 03-06 07:00"),
        ("en", "every day except Friday at 8", "03-05 08:00, 03-07 08:00"),
        ("en", "monthly on the 9th of every month at 8", "03-09 08:00, 04-09 08:00"),
        ("en", "every 2 minutes", "03-04 14:22, 03-04 14:24"),
        ("en", "every Monday in April at 9", "04-06 09:00, 04-13 09:00"),
        ("ru", "без четверти шесть", "03-04 17:45"),
        ("ru", "минут через сорок", "03-04 15:00"),
        ("ru", "через 2 дня в 3 часа дня", "03-06 15:00"),
        ("ru", "на 2 часа", "03-04 16:20"),
        ("ru", "завтра на 7 часов", "03-05 07:00"),
        ("de", "halb drei", "03-04 14:30"),
        ("de", "für Montagabend", "03-09 19:00"),
        ("de", "Montag morgen", "03-09 09:00"),
        ("de", "am 3. um 9", "04-03 09:00"),
        ("de", "am 4/5", "05-04"),
        ("es", "mañana por la mañana", "03-05 09:00"),
        ("es", "a las cinco y diez", "03-04 17:10"),
        ("fr", "demain 9h", "03-05 09:00"),
        ("fr", "un jeudi sur deux à sept heures", "03-05 07:00, 03-19 07:00"),
        ("it", "il 12 alle otto e mezza", "03-12 08:30"),
        ("nl", "half 3", "03-04 14:30"),
        ("nl", "over een halfuur", "03-04 14:50"),
        ("en", "om half drie", "03-04 14:30"),
        (None, "übermorgen um 15 Uhr", "03-06 15:00"),
    ],
)
def test_what_is_read(language, phrase, expected):
    assert tact(phrase, language) == expected


def test_everyday_phrases():
    phrases = cases(Path(__file__).with_name("times.txt"))
    found = {phrase: (readings(phrase, language), expected) for language, phrase, expected in phrases}
    assert len(found) > 150
    assert {phrase: both for phrase, both in found.items() if verdict(*both) != "right"} == {}


@pytest.mark.parametrize(
    "phrase",
    [
        "not tomorrow",
        "at 8 and 10",
        "after 5",
        "twice daily",
        "3 раза в день",
        "thusday",
        "at 7am in the evening",
        "every 2 hours on weekdays",
        "every year in March",
        "in October at 9",
        "на 3 часа",
        "к 15.10",
        "in 99999 years",
        "at 9 " * 100,
        "",
    ],
)
def test_what_is_not_wholly_understood_gives_no_time(phrase):
    assert finding.read(phrase, NOW) in (None, When())


@pytest.mark.parametrize(
    ("phrase", "days"),
    [("this weekend", [7, 8]), ("for next week", range(9, 16)), ("nächsten Freitag", [6, 13])],
)
def test_a_vague_day_gives_each_candidate(phrase, days):
    assert [day.day for day in finding.read(phrase, NOW).days] == list(days)


def test_spans_are_merged_unless_one_is_unreadable_or_two_contradict():
    merged = finding.read_all(["next week", "on Tuesday", "at 9"], NOW)
    assert merged.moments(NOW) == [NOW.replace(day=10, hour=9, minute=0)]
    for spans in (["tomorrow", "whenever"], ["at 9", "at 10"], ["tomorrow", "on Friday"], []):
        assert finding.read_all(spans, NOW) is None


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Thursday afternoon", "03-05 12, 03-05 18"),
        ("this week", "03-02 00, 03-09 00"),
        ("next weekend", "03-14 00, 03-16 00"),
        ("in March", "03-01 00, 04-01 00"),
        ("tonight", "03-04 17, 03-05 00"),
        ("between 2 and 4 tomorrow", "03-05 14, 03-05 16"),
        ("at 3", "03-04 15, 03-04 16"),
        ("tomorrow after 6", "03-05 18, 03-06 00"),
        ("letzten Freitag", "02-27 00, 02-28 00"),
    ],
)
def test_stretches(phrase, expected):
    assert ", ".join(f"{one:%m-%d %H}" for one in finding.stretch(phrase, NOW)) == expected


@pytest.mark.parametrize(
    ("phrase", "minutes"),
    [
        ("for an hour", 60),
        ("back in 20 min", 20),
        ("till 3", 40),
        ("bis 15 Uhr", 40),
        ("till 2", 700),
        ("на 8 часов", 480),
        ("for the rest of the day", 580),
        ("until Monday", 580 + 4 * 1440),
    ],
)
def test_time_until(phrase, minutes):
    assert finding.time_until(phrase, NOW) == timedelta(minutes=minutes)


def test_clocks_hours_and_weekdays():
    assert finding.clock("before lunch") == finding.clock("before noon") == (Clock(12, 0, exact=True), None)
    assert finding.clock("после 9 вечера") == (Clock(9, 0, exact=False), "evening")
    assert finding.clock("after Friday") is None
    for phrase in ("from 10pm to 7am", "22-7", "von 22 bis 7 Uhr", "с 10 вечера до 7"):
        assert finding.hours(phrase) == (time(22), time(7))
    assert finding.hours("from 10 to 7") is None
    assert finding.weekdays("at weekends") == (5, 6)
    assert finding.weekdays("on Sundays and Mondays") == (0, 6)
    assert finding.weekdays("sonntags") == (6,)
    assert finding.weekdays("not on Sundays") == ()


@pytest.mark.parametrize(
    ("phrase", "minutes"),
    [
        ("by an hour and a half", 90),
        ("another ten minutes", 10),
        ("5 minutes later", 5),
        ("um eine Viertelstunde", 15),
        ("на полчаса", 30),
        ("d'une heure et demie", 90),
    ],
)
def test_durations(phrase, minutes):
    assert duration(phrase) == timedelta(minutes=minutes)


def test_numbers():
    assert list(map(numbers.cardinal, ["three", "twice", "a couple", "двух", "dreimal", "many"])) == [
        3,
        2,
        2,
        2,
        3,
        None,
    ]
    assert list(map(numbers.ordinal, ["second", "2nd", "3", "zweite", "последний", "0"])) == [
        2,
        2,
        3,
        2,
        -1,
        None,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("morgen um 9 mama anrufen", ["morgen um 9"]),
        ("watch the evening news at 6 about the vote", ["at 6"]),
        ("so i may do 1/2 of chapter 3.4 tomorrow", ["tomorrow"]),
    ],
)
def test_times_are_found_among_other_words(text, expected):
    assert [text[run.start : run.end] for run in finding.runs(text, NOW)] == expected


WORDS = (
    "at in for to of from until between before after and every other except next last this end half quarter "
    "0 1 5 12 24 31 99 2nd 0630 9:30 5.4 31/2 2027 am pm noon midnight night lunch tomorrow friday weekend "
    "february minutes hours day week month year times ago a the - , ."
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join))
def test_any_jumble_gives_an_orderly_answer(line):
    moments = (finding.read(line, NOW) or When()).moments(NOW)
    assert moments == sorted(moments)
    assert (finding.time_until(line, NOW) or timedelta.max) > timedelta()
    start, end = finding.stretch(line, NOW) or (NOW, NOW)
    assert start <= end


@pytest.mark.parametrize("count", [2**31, 2**63, 10**400])
@pytest.mark.parametrize(
    "phrase", ["every {} weeks on Monday and Friday at 8am", "in {} weeks", "in {} days"]
)
def test_a_count_beyond_any_calendar_gives_no_time(phrase, count):
    assert not (finding.read(phrase.format(count), NOW) or When()).moments(NOW)


@pytest.mark.parametrize("phrase", ["к 15.10.10", "until 15.10.2010"])
def test_no_stretch_reaches_back_to_a_day_that_is_past(phrase):
    assert finding.stretch(phrase, NOW) is None
