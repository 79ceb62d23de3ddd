"""Ordinary speech, through the real tagger: several requests, the last turns, doubt, and other languages."""

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.features.agenda.tables import Appointment, Task
from core.features.beliefs.tables import Belief
from core.models import screen, tagger
from core.models.tagger import Guess, Part, Span, Tagged
from tests.doubles.bot_api import labels
from tests.drivers import rows, running_bot, snapshot


def reminders(person):
    lines = person.say("/reminders").splitlines()
    return [line.partition(" ")[2] for line in lines if line.startswith("#")]


def items(person):
    return [f"{one.list_name}: {one.text}" for one in rows(person.runtime, Task) if not one.closed_at]


def talk(person, *lines):
    """The last answer."""
    return ["\n".join(one["text"] for one in person.send(say=line)) for line in lines][-1]


@pytest.fixture
def unsure(monkeypatch):
    """The tagger takes each line for a new item as much as for a remark."""

    def tag(text):
        guesses = [Guess("add.shopping", 0.5, [Span("item", 0, len(text))]), Guess("chat.remark", 0.5, [])]
        return Tagged([Part(0, len(text), guesses)])

    monkeypatch.setattr(tagger, "tag", tag)


@pytest.mark.parametrize(
    "correction", ["no, remind me at 11 instead", "sorry make that 11", "actually 11 is better"]
)
def test_a_correction_moves_the_reminder_just_set(person, correction):
    talk(person, "remind me on friday at 8 to pack", "remind me tomorrow at 9 to call the bank", correction)
    assert reminders(person) == ["tomorrow (Tue 03 Mar) at 11:00: call the bank", "Fri 06 Mar at 08:00: pack"]


def test_a_fragment_goes_on_with_the_last_list_and_only_then(person):
    talk(person, "and eggs", "put flour on the shopping list", "and eggs", "/status", "and butter")
    assert items(person) == ["shopping: flour", "shopping: eggs"]


def test_several_requests_are_confirmed_and_undone_together(person):
    person.say("/list")
    before = snapshot(person.runtime)
    person.say("add soap to my shopping list and remind me at 5pm to ring the vet")
    assert (items(person), reminders(person)) == (
        ["shopping: soap"],
        ["today (Mon 02 Mar) at 17:00: ring the vet"],
    )
    person.say("/undo")
    assert snapshot(person.runtime) == before


@pytest.mark.parametrize("pick", ["the second one", "2", "last"])
def test_an_option_is_picked_in_words(person, pick):
    talk(person, "remind me at 4pm to call Ann", "remind me at 5pm to call Bob")
    assert "2. ⏰ call Bob" in person.say("cancel the call reminder")
    assert person.say(pick) == "Cancelled the reminder: call Bob"


def test_a_place_in_what_was_shown_is_understood(person):
    talk(person, "/list todo add sweep\ndust\nmop", "what's on my to do list", "tick off the second one")
    assert items(person) == ["todo: sweep", "todo: mop"]


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("turn off my 7am alarm", ["18:30: walk the neighbour's dog"]),
        ("delete the nieghbour reminder", ["07:00: Alarm"]),
        ("get rid of all my reminders for tomorrow", ["18:30: walk the neighbour's dog"]),
        ("push my 7am alarm back by twenty minutes", ["18:30: walk the neighbour's dog", "07:20: Alarm"]),
        ("cancel the reminder about the piano", ["18:30: walk the neighbour's dog", "07:00: Alarm"]),
        ("cancel the reminder to wash the dog", ["18:30: walk the neighbour's dog", "07:00: Alarm"]),
        ("don't delete the dog reminder", ["18:30: walk the neighbour's dog", "07:00: Alarm"]),
        ("cancel my gym membership", ["18:30: walk the neighbour's dog", "07:00: Alarm"]),
    ],
)
def test_a_reminder_is_found_by_its_time_or_its_words(person, line, left):
    talk(person, "wake me tomorrow at 7am", "remind me at 6:30pm to walk the neighbour's dog", line)
    assert [one.partition(" at ")[2] for one in reminders(person)] == left


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("set an alarm for 6:15am", ["tomorrow (Tue 03 Mar) at 06:15: Alarm"]),
        ("wake me at 5 tomorrow", ["tomorrow (Tue 03 Mar) at 05:00: Alarm"]),
        ("alarm for 3 please", ["today (Mon 02 Mar) at 15:00: Alarm"]),
        ("set a rice timer for 12 minutes", ["today (Mon 02 Mar) at 09:12: rice (Timer)"]),
        (
            "remind me on Friday at 9am and 5pm to feed the hens",
            ["Fri 06 Mar at 09:00: feed the hens", "Fri 06 Mar at 17:00: feed the hens"],
        ),
        ("remind me on Friday at 9am or 5pm to feed the hens", []),
    ],
)
def test_alarms_timers_and_several_times(person, line, stored):
    talk(person, line)
    assert reminders(person) == stored


def test_to_delete_all_alarms_leaves_the_other_reminders(person):
    talk(person, "wake me tomorrow at 7am", "remind me at 5pm to stretch", "delete all my alarms")
    assert person.say("delete all my alarms").startswith("None of your reminders")
    assert reminders(person) == ["today (Mon 02 Mar) at 17:00: stretch"]


def test_a_time_that_the_tagger_cuts_short_is_read_whole(person, monkeypatch):
    guess = Guess("remind", 1, [Span("when", 10, 16), Span("what", 17, 31)])
    monkeypatch.setattr(tagger, "tag", lambda text: Tagged([Part(0, len(text), [guess])]))
    assert "at 11:00: pay\n" in person.say("remind me at 7pm Tokyo time pay")


def test_the_calendar_is_answered_by_code(person, model):
    model.error = ModelError("The agenda needs no model.")
    person.say("put the dentist in my calendar for thursday at 3pm")
    assert person.say("when is the dentist?") == "📅 dentist, Thu 05 Mar at 15:00"
    assert person.say("am I free Thursday afternoon?").splitlines()[1:] == [
        "📅 dentist, Thu 05 Mar at 15:00–16:00",
        "Free: 12:00–15:00, 16:00–18:00",
    ]
    assert "you are free" in person.say("am i free on friday")
    assert person.say("move the dentist to friday") == "On your agenda: dentist, Fri 06 Mar at 15:00"
    assert person.say("take the dentist off my calendar").startswith("Taken off your agenda")
    assert "dentist" not in person.say("/week")


def test_an_event_without_a_time_is_asked_about(person):
    assert person.say("schedule a meeting with Priya").startswith("When is it?")
    assert person.say("wednesday 10am") == "On your agenda: meeting with Priya, Wed 04 Mar at 10:00"


def test_an_event_from_a_calendar_is_not_changed(person):
    person.say("I have a recital on Friday at 7pm")
    with person.turn() as turn:
        turn.all(Appointment)[0].source = "calendar"
    assert "Change it there" in person.say("move the recital to 8pm")


def test_a_life_is_taken_in_at_once(person):
    talk(
        person,
        "I live with my husband jonas and our daughter mila (4). i have coeliac so no gluten, "
        "and mila is allergic to peanuts",
    )
    assert {(one.about, one.value) for one in rows(person.runtime, Belief) if one.kind == "fact"} == {
        ("Jonas", "Jonas"),
        ("Mila", "Mila"),
        ("Mila", "4"),
    }
    constraints = [one.text for one in rows(person.runtime, Belief) if one.kind == "constraint"]
    assert constraints == ["Diet: coeliac, no gluten", "Allergy (Mila): peanuts"]


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("my goals this year are to run a 10k and read more", ["goals: run a 10k", "goals: read more"]),
        ("ad toothpast to shoping list", ["shopping: toothpast"]),
        ("setz bitte Senf und Gurken auf die Einkaufsliste", ["shopping: Senf", "shopping: Gurken"]),
        ("apunta aceitunas en la lista de la compra", ["shopping: aceitunas"]),
        ("ajoute des poireaux à ma liste de courses", ["shopping: poireaux"]),
        ("aggiungi basilico alla lista della spesa", ["shopping: basilico"]),
        ("zet hagelslag op het boodschappenlijstje", ["shopping: hagelslag"]),
        ("add this song to my running playlist", []),
    ],
)
def test_lists_in_any_words(person, line, stored):
    person.say(line)
    assert items(person) == stored


def test_german_is_answered_in_german(person):
    answer = person.say("erinnere mich morgen um halb neun an den Elternabend")
    assert "morgen" in answer
    assert answer.endswith("08:30: den Elternabend")


def test_a_limit_in_other_words(person):
    assert person.say("Three a day is my limit") == "Got it: at most 3 a day. Before: 8."


def test_an_interview_answer_is_not_taken_for_a_request(person):
    talk(person, "/profile goals", "buy a flat, call my parents more")
    assert items(person) == ["goals: buy a flat", "goals: call my parents more"]


def test_what_is_unsure_is_offered_and_done_on_a_tap(api, model, unsure):
    with running_bot(api, Settings(), model) as bot:
        offer = bot.say(11, "string", 2)
        assert offer["text"].endswith("→ Added to shopping: string")
        assert (labels(offer), rows(bot.runtime, Task)) == (["Yes", "Cancel"], [])
        assert bot.press(11, offer, "Yes")["text"] == "Added to shopping: string"


@pytest.mark.parametrize("line", ["remind me at 5pm to stretch", "/remind to stretch at 5pm"])
def test_a_plain_reminder_needs_not_even_the_tagger(person, monkeypatch, line):
    def fail(text):
        raise ModelError("Cannot download it.")

    monkeypatch.setattr(tagger, "tag", fail)
    assert person.say(line) == "I'll remind you today (Mon 02 Mar) at 17:00: stretch"


def tagging(monkeypatch, *guesses):
    """The tagger gives these for any line: each is a label, a chance, and the words of each span."""

    def tag(text):
        def span(slot, words):
            return Span(slot, text.index(words), text.index(words) + len(words))

        found = [Guess(label, chance, [span(*one) for one in spans]) for label, chance, *spans in guesses]
        return Tagged([Part(0, len(text), found)])

    monkeypatch.setattr(tagger, "tag", tag)


def test_a_possible_allergy_is_asked_about(person, monkeypatch):
    with monkeypatch.context() as patch:
        tagging(patch, ("chat.remark", 0.55), ("constraint.allergy", 0.45, ("value", "celery")))
        patch.setattr(screen, "read", lambda text: screen.Screened(None, False, [], "en"))
        assert talk(person, "celery does bad things to me").startswith("Shall I always keep to this?")
    assert rows(person.runtime, Belief) == []
    assert talk(person, "yes") == "I'll keep to this. Allergy: celery."


def test_a_possible_change_puts_only_a_known_liking_in_doubt(person, monkeypatch):
    talk(person, "I love rowing")
    for thing in ("chess", "rowing"):
        tagging(monkeypatch, ("chat.remark", 0.8), ("taste.sure", 0.2, ("dropped", thing)))
        reply = talk(person, f"so much for {thing}")
    assert reply == "Noted: “so much for rowing”. I'll check with you before I suggest rowing."
    assert [(one.subject, one.confidence) for one in rows(person.runtime, Belief)] == [("rowing", 0.5)]


def test_the_words_of_the_order_stay_out_of_a_reminder(person, monkeypatch):
    spans = ("what", "the cellar smells"), ("what", "buy lime"), ("when", "at 5pm")
    tagging(monkeypatch, ("remind", 1, *spans))
    talk(person, "the cellar smells so remind me to buy lime at 5pm")
    assert reminders(person) == ["today (Mon 02 Mar) at 17:00: buy lime"]


def test_a_reminder_that_the_wrong_span_misses_is_offered(person, monkeypatch):
    talk(person, "remind me at 5pm to feed the newts", "remind me at 6pm to lock up")
    tagging(monkeypatch, ("cancel.one", 1, ("which", "silly")))
    assert talk(person, "drop that silly reminder to lock up") == (
        "Do you mean this one?\n⏰ lock up, today (Mon 02 Mar) at 18:00"
    )
    assert len(reminders(person)) == 2


def test_a_bare_shift_goes_to_the_running_timer(person, monkeypatch):
    talk(person, "set a timer for 20 minutes")
    talk(person, *["/status"] * 4)
    tagging(monkeypatch, ("move.later", 1, ("when", "5 minutes")))
    talk(person, "put 5 minutes on")
    assert reminders(person) == ["today (Mon 02 Mar) at 09:25: Timer"]


def test_a_reminder_without_a_subject_is_about_the_request_before_it(person):
    talk(person, "put the boiler service in my calendar for friday at 2pm and remind me on thursday at 6pm")
    assert reminders(person) == ["Thu 05 Mar at 18:00: boiler service"]


def test_a_list_of_days_gives_a_reminder_on_each(person):
    talk(person, "remind me on wednesday and friday at 8pm to stretch")
    assert reminders(person) == ["Wed 04 Mar at 20:00: stretch", "Fri 06 Mar at 20:00: stretch"]


def test_with_nothing_on_today_the_next_event_is_named(person):
    talk(person, "put the recital in my calendar for friday at 7pm")
    assert talk(person, "what's on my calendar").startswith(
        "Your next event: 📅 recital, Fri 06 Mar at 19:00"
    )


@pytest.mark.parametrize(
    ("line", "label", "span"),
    [
        ("don't delete the parcel reminder", "cancel.one", ("which", "parcel")),
        ("I don't want you to cancel the parcel reminder", "cancel.one", ("which", "parcel")),
        ("do not clear my shopping list", "clear.shopping", ("name", "shopping")),
        ("please dont add eggs to the shopping list", "add.shopping", ("item", "eggs")),
        ("lösch die Erinnerung an parcel nicht", "cancel.one", ("which", "parcel")),
        ("не удаляй напоминание про parcel", "cancel.one", ("which", "parcel")),
    ],
)
def test_a_negated_order_changes_nothing_even_if_the_tagger_overlooks_it(
    person, monkeypatch, line, label, span
):
    talk(person, "remind me at 5pm to fetch the parcel", "/list shopping add rice")
    real = tagger.tag
    tagging(monkeypatch, (label, 1, span))
    overlooking = tagger.tag
    monkeypatch.setattr(tagger, "tag", lambda text: overlooking(text) if text == line else real(text))
    assert talk(person, line).startswith(("I've changed nothing.", "Я ничего не менял."))
    assert (len(reminders(person)), items(person)) == (1, ["shopping: rice"])


def test_a_negation_that_is_part_of_an_order_does_not_stop_it(person):
    talk(person, "don't forget to add eggs to the shopping list", "don't let me forget to call Jo at 5pm")
    talk(person, "remind me at 6pm not to lock the gate")
    assert items(person) == ["shopping: eggs"]
    assert [one.partition(": ")[2] for one in reminders(person)] == ["call Jo", "not to lock the gate"]
    talk(person, "don't remind me about the gate")
    assert len(reminders(person)) == 1


def test_emptying_a_list_needs_more_certainty_than_adding_to_it(person, monkeypatch):
    tagging(monkeypatch, ("add.shopping", 0.92, ("item", "rice")))
    talk(person, "rice")
    tagging(monkeypatch, ("clear.shopping", 0.92))
    assert talk(person, "clear it").startswith("Shall I do this?")
    assert items(person) == ["shopping: rice"]


@pytest.mark.parametrize(
    ("line", "spans", "answer", "wanted"),
    [
        (
            "ping me an hour before physio",
            [("when", "an hour before physio")],
            "friday at 3pm",
            "Fri 06 Mar at 14:00: physio",
        ),
        (
            "alarm every day for work",
            [("when", "every day for"), ("what", "work")],
            "7am",
            "every day, next tomorrow (Tue 03 Mar) at 07:00: work (Alarm)",
        ),
        (
            "alarms on wednesday and friday",
            [("when", "on wednesday and friday")],
            "7am",
            "every Wed, Fri, until Fri 06 Mar, next Wed 04 Mar at 07:00: Alarm",
        ),
    ],
)
def test_what_was_said_of_a_time_outlasts_the_question(person, monkeypatch, line, spans, answer, wanted):
    with monkeypatch.context() as patch:
        tagging(patch, ("remind", 1, *spans))
        talk(person, line)
    assert wanted in talk(person, answer)


def test_the_days_that_an_alarm_is_named_for_are_its_time(person, monkeypatch):
    tagging(monkeypatch, ("remind", 1, ("what", "weekday"), ("when", "for 6am")))
    assert talk(person, "a weekday alarm for 6am").endswith("next tomorrow (Tue 03 Mar) at 06:00: Alarm")


def test_a_value_in_two_pieces_is_stored_whole(person, monkeypatch):
    tagging(monkeypatch, ("constraint.budget", 1, ("value", "trips"), ("value", "80 a month")))
    assert talk(person, "my cap on trips is 80 a month") == "I'll keep to this. Budget: trips is 80 a month."


def test_a_time_before_the_order_belongs_to_the_task(person, monkeypatch):
    spans = ("what", "hand in the essay"), ("when", "on friday"), ("when", "thursday at 6pm")
    tagging(monkeypatch, ("remind", 1, *spans))
    talk(person, "I have to hand in the essay on friday, remind me thursday at 6pm")
    assert reminders(person) == ["Thu 05 Mar at 18:00: hand in the essay on friday"]


def test_two_reminders_in_one_sentence_are_both_set(person):
    talk(person, "remind me in 2 hours to call Bob and tomorrow at 9 to call Ann")
    assert reminders(person) == [
        "today (Mon 02 Mar) at 11:00: call Bob",
        "tomorrow (Tue 03 Mar) at 09:00: call Ann",
    ]
