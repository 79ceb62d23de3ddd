"""The reasons that the agenda, the goals and the user's people give. The embeddings are the real ones."""

from contextlib import closing

import pytest

from bot.service.settings import Settings
from tests.doubles.sources import calendar
from tests.drivers import Person, reasons


@pytest.fixture
def life(model, embedder, tmp_path, monkeypatch):
    """A person with a calendar, which `life.plan` rewrites. Each event is "title, day of March, from, to"."""
    file = tmp_path / "mine.ics"
    file.write_bytes(calendar())
    monkeypatch.setenv("TACT_CALENDAR", str(file))

    def lines(event):
        title, day, start, end, *more = event.split(", ")
        times = (
            f"DTSTART;TZID=Europe/Berlin:202603{day}T{start}00|DTEND;TZID=Europe/Berlin:202603{day}T{end}00"
        )
        return "|".join([f"SUMMARY:{title}", times, *more])

    with closing(Person(Settings(), model, embedder)) as person:
        person.plan = lambda *events: file.write_bytes(
            calendar(*(one if "|" in one else lines(one) for one in events))
        )
        yield person


def test_a_task_is_raised_once_before_it_is_due_with_its_source(life):
    life.say("/list todo add send the report by Wednesday")
    assert reasons(life.wait(days=1, hours=8)) == []
    (nudge,) = life.wait(hours=24)
    assert nudge["reason"] == "task"
    assert nudge["text"] in (
        f"Due {day}: send the report.\nFrom your todo list" for day in ("today", "tomorrow")
    )


def test_a_task_that_is_done_or_far_off_gives_no_word(life):
    life.say("/list todo add send the report by Tuesday")
    life.say("/list todo add book the ferry by Sunday")
    life.say("/list todo done report")
    assert life.wait(days=1, hours=12) == []


def test_a_task_comes_for_a_break_that_it_fits(life):
    life.plan("Standup, 02, 1400, 1430")
    for line in ("add paint the shed", "length shed: 3h", "add ring the bank", "length bank: 20m"):
        life.say(f"/list todo {line}")
    life.send(status="working")
    assert life.wait(hours=4) == []
    life.send(status="on a coffee break")
    (nudge,) = life.wait(minutes=50)
    assert nudge["text"].startswith("Before your next event at 14:00, there is time for “ring the bank”")


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (
            "at the supermarket",
            ["While you are at the shop, remember to buy milk and eggs.\nFrom your shopping list"],
        ),
        (
            "beim Einkaufen",
            ["While you are at the shop, remember to buy milk and eggs.\nFrom your shopping list"],
        ),
        (
            "at the post office",
            ["While you are there: fetch the parcel from the post office.\nFrom your todo list"],
        ),
        ("at the depot", []),
    ],
)
def test_the_place_calls_up_its_list(life, status, expected):
    life.plan("Choir, 05, 1900, 2000")
    life.say("/list shopping add milk\neggs")
    life.say("/list todo add fetch the parcel from the post office")
    life.wait(hours=2)
    life.send(status=status)
    assert [one["text"] for one in life.wait(minutes=25)] == expected


def test_a_task_put_off_three_times_gets_a_smaller_step_and_can_be_dropped(life, model):
    life.say("/list todo add do the tax return by Tuesday")
    for day in ("Wednesday", "Thursday", "Friday"):
        life.say(f"/list todo due tax: {day}")
    model.outputs = ["For the tax return, just find last year's form. Or drop it?"]
    assert life.nudge()["text"].startswith("For the tax return, just find last year's form.")
    assert "put off “do the tax return” 3 times" in model.last_prompt
    assert life.say("/react drop") == "Removed from todo: do the tax return"


def test_later_brings_it_back_and_counts_as_putting_off(life):
    life.say("/list todo add do the tax return by tomorrow")
    life.say("/pause")
    life.wait(hours=9, minutes=1)
    for _ in range(3):
        assert life.nudge()["text"].startswith("Due ")
        assert life.say("/react later").startswith("All right. I may bring it up again after")
        assert life.nudge()["reason"] == "idea"
        life.say("/pause")
        life.wait(hours=3)
    assert "or drop it?" in life.nudge()["text"]


def test_an_early_start_is_raised_the_evening_before_unless_days_begin_so(life):
    life.plan("Site visit, 03, 0630, 0800", "Standup, 04, 0900, 0915")
    (nudge,) = life.wait(hours=14)
    assert nudge["text"] == "An early start tomorrow: “Site visit” is at 06:30.\nFrom your calendar"
    assert nudge["at"] > "2026-03-02T16"


def test_someone_whose_days_begin_at_six_has_no_early_start(life):
    life.plan(*(f"Shift {day}, 0{day}, 0600, 0900" for day in range(2, 8)))
    assert "event" not in reasons(life.wait(days=1))


def test_a_clash_is_raised_once_but_not_with_a_declined_or_cancelled_event(life):
    me = "ORGANIZER:mailto:boss@example.org, ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org"
    life.plan(
        "Budget, 03, 1400, 1500",
        "Haircut, 03, 1430, 1530",
        # An invitation from a second host shows which guest is the calendar's owner.
        "Review, 27, 1400, 1500, ORGANIZER:mailto:ann@example.org, ATTENDEE:mailto:me@example.org",
        f"Vendor demo, 03, 1400, 1500, {me}",
        "Canceled: Retro, 03, 1400, 1500",
        "Office, 03, 0900, 1800",
    )
    (nudge,) = life.wait(days=1, hours=8)
    assert nudge["text"].startswith("Two events overlap tomorrow: “Budget” at 14:00 and “Haircut” at 14:30.")
    assert "Vendor" not in life.say("/today")


def test_a_change_in_the_calendar_is_news_and_its_first_reading_is_not(life):
    life.plan("Choir, 04, 1900, 2000")
    assert life.wait(hours=2) == []
    life.plan("Choir, 04, 2000, 2100", "Brunch, 07, 1100, 1200")
    sent = life.wait(days=1, hours=8)
    assert {line.removeprefix("• ") for one in sent for line in one["text"].splitlines()[:-1]} == {
        "“Choir” has moved: it is now on Wed 04 Mar at 20:00, not 19:00.",
        "New on your calendar: “Brunch”, on Sat 07 Mar at 11:00.",
    }


def test_an_import_and_a_renaming_are_no_news(life):
    life.plan("Choir, 06, 1900, 2000")
    life.wait(hours=1)
    many = [f"Lesson {n}, 07, {n}00, {n}30" for n in range(10, 18)]
    life.plan("Choir, 06, 1900, 2000", *many)
    life.wait(hours=1)
    life.plan("Singing, 06, 1900, 2000", *many)
    assert life.wait(days=1) == []


def test_an_event_comes_with_what_is_known_of_the_person_and_a_plain_one_not_at_all(life):
    life.plan("Coffee with Mira, 03, 1500, 1600", "Haircut, 03, 1700, 1730")
    life.say("my sister is called Mira")
    life.say("my sister lives in Ghent")
    (nudge,) = life.wait(days=1, hours=9)
    assert "at 15:00: Coffee with Mira. You told me: “my sister lives in Ghent”." in nudge["text"]


def test_a_name_after_a_relation_is_no_part_of_the_birthday(life):
    assert "birthday is on 6 March" in life.say("My sister Marta's birthday is on 6 March")
    assert life.nudge()["text"].startswith("Marta's birthday is on Fri 06 Mar.")


@pytest.mark.parametrize("who", ["neighbour Gail", "colleague Tomas"])
def test_a_birthday_goes_by_the_name_after_a_relation_outside_the_family(life, who):
    life.say(f"My {who}'s birthday is on 6 March")
    assert life.nudge()["text"].startswith(f"{who.split()[1]}'s birthday is on Fri 06 Mar.")


def test_a_birthday_comes_in_time_for_a_present(life):
    life.plan("SUMMARY:Leo's birthday|DTSTART;VALUE=DATE:19900306|RRULE:FREQ=YEARLY")
    life.say("Mum's birthday is on 9 March")
    leo, mum = (one for one in life.wait(days=6) if one["reason"] == "event")
    assert leo["text"].startswith("Leo's birthday is on Fri 06 Mar. There is still time to find a present.")
    assert mum["text"].casefold().startswith("your mum's birthday is on mon 09 mar.")
    assert (leo["at"] < "2026-03-05", "2026-03-04" < mum["at"] < "2026-03-08") == (True, True)


def test_a_goal_gets_the_next_step_from_the_last_one(life, model):
    life.say("/profile goals learn Portuguese")
    life.wait(minutes=1)
    life.say("/coach did the first Portuguese lesson")
    model.outputs = ["To learn Portuguese, go through the first lesson's words once more."]
    nudge = life.nudge()
    assert (nudge["reason"], nudge["text"].split("\n")[1]) == ("goal", "From your goals")
    assert "“did the first Portuguese lesson”" in model.last_prompt
    life.wait(minutes=1)
    assert life.say("done") == "Well done!"
    assert "learn Portuguese" in life.say("/list goals")
    life.nudge()
    assert "go through the first lesson's words" in model.last_prompt


@pytest.mark.parametrize(
    ("said", "counts"), [("I ran five kilometres today", True), ("I ran out of patience", False)]
)
def test_what_the_user_tells_in_passing_can_be_the_last_step(life, model, said, counts):
    life.say("/profile goals run a marathon")
    life.wait(minutes=1)
    life.say(said)
    assert (said in life.nudge()["text"]) is counts


def test_a_full_day_has_four_nudges_and_the_rules_still_hold(life):
    for number in range(15):  # Three fit in a nudge.
        life.say(f"/list todo add see to form {number} by tomorrow")
    life.say("/pause 1d")
    assert life.wait(hours=23, minutes=59) == []
    life.send(status="in a meeting")
    assert life.wait(hours=1) == []
    life.send(status="relaxing")
    assert reasons(life.wait(hours=13)) == ["task"] * 4


def test_the_brief_comes_at_its_time_and_what_it_covered_only_when_urgent(life):
    life.plan("Budget, 03, 1000, 1100", "Haircut, 03, 1030, 1130")
    life.say("/list todo add send the report by tomorrow")
    assert "quiet hours" in life.say("/brief 07:30")
    life.say("/pause 22h")
    brief, urgent = life.wait(days=1, hours=9)
    assert (brief["reason"], brief["at"][:16]) == ("brief", "2026-03-03T07:30")
    assert brief["text"].splitlines() == [
        "Today (Tue 03 Mar)",
        "10:00–11:00 📅 Budget",
        "10:30–11:30 📅 Haircut",
        "☐ send the report",
        "❗ Two events overlap today: “Budget” at 10:00 and “Haircut” at 10:30.",
        "From your agenda",
    ]
    assert urgent["text"].startswith("Due today: send the report.")
    assert urgent["at"] >= "2026-03-03T16"


def test_the_brief_is_left_out_when_there_is_nothing_to_say_or_it_is_paused_or_off(life, model):
    life.plan("Choir, 04, 1900, 2000", "Choir, 05, 1900, 2000", "Choir, 06, 1900, 2000")
    life.say("/mute tips")
    life.say("send me my brief every morning at 8")
    assert life.say("/brief").startswith("There is nothing to brief you on.")
    assert [one["at"][:16] for one in life.wait(days=2)] == ["2026-03-04T08:00"]
    life.say("/pause 27h")
    assert life.wait(days=1, hours=4) == []
    life.say("/brief off")
    assert life.wait(days=1) == []
    assert model.prompts == []
    assert "Choir" in life.nudge("/brief")["text"]


def test_the_interview_offers_the_brief(person):
    person.send(say="/start")
    assert "/brief 07:30" in person.say("/skip all")
