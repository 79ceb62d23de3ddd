"""Undo, edits and /link pass no limit, and neither an undo nor a new set-up loses anything."""

import re
from pathlib import Path

import pytest

from bot.service.settings import Settings
from core.events import Input
from core.features.agenda import lists
from core.features.agenda.tables import Reminder, Task
from tests.drivers import MONDAY, rows, running_bot, snapshot, tact
from tests.test_undo import ACTIONS, SET_UP


def fill_lists(say, prefix, count):
    for number in range(count):
        say(f"/list {prefix}{number} add thing")


def as_account(person, channel, address):
    """Return a function that sends a line from a chat account, and returns the answer."""
    account = person.runtime.store.enrol(channel, address, MONDAY, "Europe/Berlin").id
    sent = []

    def say(text, **fields):
        sent.append(text)
        user = person.runtime.store.user(account).person
        message = Input(
            user=user, id=f"{address}/{len(sent)}", at=MONDAY, text=text, secret="A" * 10, **fields
        )
        return person.runtime.assistant.handle(message)[0].text

    return say


def test_undo_does_not_pass_the_limit_of_lists_and_works_once_there_is_room(database, person):
    person.say("/list books add Dune")
    person.say("/list books clear")
    fill_lists(person.say, "box", lists.MAX_LISTS - len(lists.ALWAYS))
    assert "more than 50 lists" in person.say("/undo #2")
    assert "Dune" not in person.say("/list books")
    person.say("/list box0 clear")
    assert person.say("/undo #2").startswith("Undone")
    assert person.say("/list books") == "• Dune"


def test_undo_does_not_pass_the_limit_of_projects(person):
    person.say("/project new shed")
    person.say("/project close shed")
    for number in range(10):
        person.say(f"/project new boat{number}")
    assert "more than 10 open projects" in person.say("/undo #2")


@pytest.mark.parametrize(
    ("adding", "removing", "row", "limit"),
    [
        (
            "/list todo add paint",
            "/list todo clear",
            Task(list_name="todo", text="x", created_at=MONDAY),
            2000,
        ),
        (
            "remind me at 5pm to call",
            "/reminders cancel 1",
            Reminder(text="x", due=MONDAY.replace(year=2027)),
            500,
        ),
    ],
)
def test_undo_does_not_pass_the_limits_of_items_and_reminders(person, adding, removing, row, limit):
    person.say(adding)
    person.say(removing)
    with person.turn() as turn:
        turn.db.add_all(type(row)(**row.model_dump(exclude_unset=True), user_id=1) for _ in range(limit))
    assert f"more than {limit} " in person.say("/undo")


def test_an_edit_does_not_pass_a_limit(person):
    say = as_account(person, "telegram", "11")
    say("/list books add Dune")
    say("/list books clear", key="a")
    fill_lists(say, "box", lists.MAX_LISTS - len(lists.ALWAYS))
    assert "more than 50 lists" in say("/list todo add paint", key="a", edited=True)


def test_linking_does_not_pass_a_limit_and_loses_nothing(person):
    first, second = as_account(person, "telegram", "11"), as_account(person, "discord", "22")
    fill_lists(first, "box", 30)
    fill_lists(second, "bag", 19)
    link = re.search(r"/link \w+", first("/link"))[0]
    assert "more than 50 lists" in second(link)
    assert second("/list bag3") == "• thing"
    second("/list bag3 clear")
    assert second(link).startswith("Linked")


def test_undo_does_not_give_a_person_two_accounts_in_one_app(person):
    first = as_account(person, "telegram", "11")
    as_account(person, "discord", "22")(re.search(r"/link \w+", first("/link"))[0])
    first("/link off")
    assert "No other account" in first("/link off")
    as_account(person, "discord", "33")(re.search(r"/link \w+", first("/link"))[0])
    assert "one account in each app" in first("/undo #2")


def test_undoing_an_addition_does_not_take_later_changes_along(person):
    person.say("/list todo add paint")
    person.say("/list todo rename paint: paint the door green")
    assert "changed since" in person.say("/undo #1")
    assert person.say("/list todo") == "• paint the door green"


def test_redo_puts_back_all_that_an_undo_took(database, person, monkeypatch):
    monkeypatch.setattr(person.runtime.watcher, "look", lambda *_: None)  # No source is fetched.
    for line in SET_UP:
        person.send(say=line)
    for line in ACTIONS:
        person.send(say=line)
        after = snapshot(person.runtime)
        person.say("/undo")
        assert person.say("/redo").startswith("Redone: “"), line
        assert snapshot(person.runtime) == after, line
        person.say("/undo")


def test_a_reminder_that_has_come_does_not_come_again_after_a_redo(person):
    assert person.say("/redo") == "There is nothing to redo."
    person.say("/pause")
    person.say("remind me in 10 minutes to call")
    assert len(person.wait(minutes=15)) == 1
    person.say("/undo")
    person.say("/redo")
    assert len(rows(person.runtime, Reminder)) == 1
    assert person.wait(minutes=15) == []


def test_an_undo_has_a_button_that_takes_it_back(api, model):
    with running_bot(api, Settings(), model) as bot:
        undone = bot.press(11, bot.say(11, "/list todo add paint", 2), "Undo")
        assert bot.press(11, undone, "Redo")["text"] == "Redone: “Added to todo: paint”"
        assert bot.say(11, "/list todo")["text"] == "• paint"


def test_choosing_another_model_keeps_the_settings_that_it_replaces():
    earlier = "OPENAI_BASE_URL=http://127.0.0.1:9/v1\nOPENAI_API_KEY=sk-old\nTACT_MODEL=old\n"
    Path(".env").write_text(earlier)
    shown = tact("setup", "--model", stdin="1\n").stdout
    assert ".env.old" in shown
    assert "sk-old" not in shown + Path(".env").read_text()
    assert Path(".env.old").read_text() == earlier
    assert Path(".env.old").stat().st_mode & 0o077 == 0
