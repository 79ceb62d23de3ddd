"""The openings that a model proposes, and what the brief says of the day."""

from contextlib import closing
from datetime import date

import pytest

from bot.service.settings import Settings
from tests.doubles.feeds import FeedSite
from tests.doubles.models import call
from tests.doubles.sources import calendar
from tests.doubles.weather import WeatherServer
from tests.drivers import Person, holding

LATE = "Your train to Hamburg on Thursday is at 11:00, but the board meeting is at 09:00."
BOTH = ["matter#1", "matter#2"]


@pytest.fixture
def traveller(assisted):
    assisted.say("/mute ideas")
    assisted.say("put the board meeting on my calendar for Thursday at 9:00")
    assisted.say("put the train to Hamburg on my calendar for Thursday at 11:00")
    return assisted


def insights(person, **duration):
    return [message["text"] for message in person.wait(**duration) if message.get("reason") == "insight"]


def test_one_that_its_facts_bear_out_is_raised_once(traveller, agent):
    agent.insights = [
        call("propose", text=LATE, cites=BOTH),
        call("propose", text=f"Mind: {LATE}", cites=BOTH),
    ]
    assert insights(traveller, days=1) == [f"{LATE}\nFrom your agenda"]
    assert "matter#2: text: train to Hamburg" in agent.surveys[0]
    assert LATE in agent.surveys[-1]


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        (LATE, ["matter#1", "matter#9"]),
        (LATE, ["matter#2", "matter#2"]),
        (LATE.replace("11:00", "11:40"), BOTH),
        (LATE.replace("Thursday", "Friday"), BOTH),
        (LATE.replace("Hamburg", "Bremen"), BOTH),
        (f"{LATE} Rebook at evil.example/now", BOTH),
    ],
)
def test_one_that_adds_to_its_facts_is_dropped(traveller, agent, text, cites):
    agent.insights = [call("propose", text=text, cites=cites)]
    assert (insights(traveller, hours=5), len(agent.surveys)) == ([], 1)


def test_a_no_stands_until_the_facts_change(traveller, agent):
    agent.willing, agent.insights = 0, [call("propose", text=LATE, cites=BOTH)] * 2
    assert insights(traveller, hours=1) == []
    agent.willing = 1
    assert insights(traveller, hours=8) == []
    traveller.say("move the train to 12:00")
    agent.insights = [call("propose", text=LATE.replace("11:00", "12:00"), cites=BOTH)]
    assert len(insights(traveller, hours=3)) == 1


def test_one_whose_facts_have_changed_or_are_forgotten_is_not_raised(traveller, agent):
    traveller.say("I'm in a meeting until 11")
    agent.insights = [call("propose", text=LATE, cites=BOTH)]
    assert insights(traveller, hours=1) == []
    traveller.say("move the train to 6:00")
    assert insights(traveller, hours=4) == []
    traveller.say("/forget Hamburg")
    traveller.say("yes")
    assert holding(traveller.runtime, "Hamburg") == set()


def test_a_day_of_changes_costs_ten_calls_at_most_and_a_small_model_none(traveller, agent, model, tmp_path):
    for number in range(40):
        traveller.say(f"/list todo add chore {number}")
        traveller.wait(minutes=20)
    assert len(agent.surveys) == 10
    with closing(Person(Settings(home=tmp_path / "small"), model)) as person:
        for line in ("/mute ideas", "/list todo add sweep", "/list todo add mop"):
            person.say(line)
        person.wait(hours=2)
    assert all("Facts:" not in chat[-1]["content"] for chat in model.prompts)


def test_the_brief_has_the_weather_what_to_bring_and_a_strike_but_no_advert(
    model, embedder, tmp_path, monkeypatch
):
    events = (
        "SUMMARY:Train to Leeds|DTSTART:20260303T090000Z|DURATION:PT2H",
        "SUMMARY:Visa office|DTSTART:20260303T130000Z|DURATION:PT1H"
        "|DESCRIPTION:It is upstairs. Bring your passport and two photos.",
    )
    (tmp_path / "mine.ics").write_bytes(calendar(*events))
    with (
        closing(WeatherServer(date(2026, 3, 2), date(2026, 3, 6))) as sky,
        closing(FeedSite("The Bugle")) as site,
    ):
        settings = Settings(calendar="mine.ics", weather="52.52,13.41", weather_url=sky.url, feeds=site.url)
        with closing(Person(settings, model, embedder)) as person:
            person.runtime.watcher.patience = 30
            for line in ("/profile interests astronomy", "/brief 07:30"):
                person.say(line)
            person.wait(hours=15)
            for title in (
                "Drivers' strike will stop most trains on Tuesday",
                "Dock workers walk out in Chile",
                "Sponsored: 30% off our best astronomy telescopes",
            ):
                site.publish(title)
            (brief,) = person.wait(hours=7, minutes=35)
    lines = brief["text"].splitlines()
    assert [line[0] for line in lines[3:-1]] == ["🌤", "🎒", "📰"]
    assert lines[4] == "🎒 Visa office: “Bring your passport and two photos.”"
    assert "“Train to Leeds”: “Drivers' strike" in lines[5]
