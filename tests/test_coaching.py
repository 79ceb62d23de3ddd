"""/coach and /project."""

import pytest

from core.features.coaching.tables import Activity
from tests.drivers import rows

pytestmark = pytest.mark.usefixtures("database")


def score(person, text, **marks):
    person.say(f"/coach {text}")
    number = rows(person.runtime, Activity)[-1].id
    for name, mark in marks.items():
        person.say(f"/coach #{number} {name} {mark}")
    return person.say(f"/coach #{number} rest")


def test_the_weekly_insight_is_from_the_users_numbers(person, home):
    person.say("/pause 6d")
    person.say("/profile frequency 1")
    for _ in range(3):
        score(person, "went for a run")
        person.wait(hours=11)
        assert "timing 👎" in score(person, "studied", timing=0, execution=0)
        person.wait(hours=13)
    (insight,) = [one["text"] for one in person.wait(days=5) if one["kind"] == "reply"]
    assert "Actions scored this week: 5, with 70% good marks." in insight
    assert "The weakest was timing: 2 of 5." in insight
    assert "best time is the morning (100%) and your worst the evening (50%)" in insight
    assert (home / "stats.png").read_bytes().startswith(b"\x89PNG")


def test_coaching_is_silent_until_asked_for_and_once_off(person):
    person.say("/coach")
    assert "scored nothing" in person.say("/coach week")
    assert person.runtime.store.user(1).insight_due is None
    for _ in range(3):
        score(person, "wrote")
    person.say("/coach off")
    person.come_back(days=6, hours=23)
    assert [one for one in person.wait(hours=3) if one["kind"] == "reply"] == []


def test_old_entries_become_a_sprint_summary_and_an_insight(person, model):
    for day in range(8):
        person.say(f"/project thesis: step {day}; {day} pages; {'no data' if day < 3 else ''}")
        person.come_back(days=1)
    assert person.say("/project Thesis").splitlines() == [
        "thesis",
        "Sprint of 02 Mar–05 Mar, entries: 4. 1 pages; 2 pages; 3 pages ⛔ no data",
        *(f"{2 + day:02} Mar: step {day} → {day} pages" for day in range(4, 8)),
        "💡 The same blocker is in 3 of 8 entries: no data",
    ]
    person.say("how is my thesis going")
    assert "step 7" in model.last_prompt


def test_a_lasting_blocker_and_a_stall_are_each_raised_once(eager):
    eager.say("/profile frequency 2")
    eager.say("/project thesis: asked for data; ; the archive is shut")
    eager.say("/project shed: bought wood")
    eager.say("/project boat: sanded it")
    eager.say("/project close boat")
    texts = [one["text"] for _ in range(9) for one in eager.send(say="/resume") + eager.wait(days=1)]
    assert [text for text in texts if any(name in text for name in ("thesis", "shed", "boat"))] == [
        "thesis has been held up for 3 days by: the archive is shut. Shall we look for a way round it?"
        "\nFrom your project log",
        "Your last step was “bought wood”. No news of shed for 5 days. What would be the smallest next step?"
        "\nFrom your project log",
    ]


def test_a_step_is_logged_by_button_and_bad_input_is_explained(person):
    person.say("/project new shed")
    person.say("/project log #1")
    assert person.say("built the roof; dry inside") == "Logged for shed: built the roof → dry inside"
    assert "no such project" in person.say("/project barn")
    assert "what you did" in person.say("/project shed:")
