"""Tasks, lists and goals."""

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.features.agenda.tables import Task
from tests.doubles.bot_api import labels
from tests.drivers import rows, running_bot, until


@pytest.fixture
def person(person, model):
    model.error = ModelError("Lists need no model.")
    return person


def items(person, name):
    text = person.say(f"/list {name}")
    return [line.removeprefix("• ") for line in text.splitlines() if line.startswith("• ")]


def fill(person, name, count):
    for start in range(0, count, 200):
        lines = "\n".join(f"{name[0]}{number}" for number in range(start, min(start + 200, count)))
        assert person.say(f"/list {name} add {lines}").startswith("Added")


def test_the_fixed_commands(database, person):
    assert person.say("/list").splitlines()[:2] == ["todo: 0 items", "shopping: 0 items"]
    assert person.say("/list shopping add milk, 2 litres") == "Added to shopping: milk, 2 litres"
    person.say("/list Shopping add <b>eggs</b> {0} %s")
    person.say("/list reading list add Dune")
    assert person.say("/list shopping") == "• milk, 2 litres\n• <b>eggs</b> {0} %s"
    assert person.say("/list").splitlines()[:3] == ["todo: 0 items", "shopping: 2 items", "reading: 1 item"]
    assert person.say("/list shopping clear") == "Cleared shopping: 2 items."
    assert items(person, "shopping") == []
    person.say("/undo")
    assert len(items(person, "shopping")) == 2


@pytest.mark.parametrize(
    ("name", "typed", "shown"),
    [
        ("todo", "tax return by Friday", "tax return (due Fri 06 Mar)"),
        ("todo", "tax return, due 14 March, 2h", "tax return (due Sat 14 Mar, 2 hr)"),
        ("todo", "call the vet tomorrow 10 min", "call the vet (due Tue 03 Mar, 10 min)"),
        ("todo", "mow the lawn (45 min) on Saturday", "mow the lawn (due Sat 07 Mar, 45 min)"),
        ("todo", "send the form by Friday at 3pm", "send the form (due Fri 06 Mar 15:00)"),
        ("todo", "renew the pass in 2 weeks", "renew the pass (due Mon 16 Mar)"),
        ("todo", "pack for tomorrow", "pack for tomorrow"),
        ("todo", "run for 20 min", "run for 20 min"),
        ("todo", "clear the gutter", "clear the gutter"),
        ("todo", "tomorrow", "tomorrow"),
        ("shopping", "USA Today", "USA Today"),
        ("shopping", "cable 2 m", "cable 2 m"),
        ("shopping", "candles by Saturday", "candles (due Sat 07 Mar)"),
    ],
)
def test_a_due_day_and_a_length_are_read_from_the_end(person, name, typed, shown):
    person.say(f"/list {name} add {typed}")
    assert items(person, name) == [shown]


@pytest.mark.parametrize(
    ("line", "todo", "shopping"),
    [
        ("please add eggs, rice and tea to my shopping list", [], ["eggs", "rice", "tea"]),
        ("put wash and iron on the to-do list", ["wash and iron"], []),
        ("todo: tax return, fix the tap", ["tax return", "fix the tap"], []),
        ("добавь сыр и масло в список покупок", [], ["сыр", "масло"]),
        ("add salt to taste", [], []),
        ("note: it rains", [], []),
    ],
)
def test_adding_in_words(person, line, todo, shopping):
    person.say(line)
    stored = rows(person.runtime, Task)
    assert [one.text for one in stored] == todo + shopping
    assert [one.list_name for one in stored] == ["todo"] * len(todo) + ["shopping"] * len(shopping)


@pytest.mark.parametrize(
    ("line", "todo"),
    [
        ("/list todo done tap", []),
        ("tick off the tap", []),
        ("I fixed the tap", []),
        ("fixed the tap", []),
        ("remove the tap from my todo list", []),
        ("move the tap to the house list", []),
        ("/list todo move tap to house", []),
        ("move the tap to Friday", ["fix the tap (due Fri 06 Mar)"]),
        ("/list todo length tap: 1.5 hours", ["fix the tap (1 hr 30 min)"]),
        ("check the oven is off", ["fix the tap"]),
        ("I looked at the tap", ["fix the tap"]),
        ("I haven't fixed the tap", ["fix the tap"]),
    ],
)
def test_changing_an_item(person, line, todo):
    person.say("/list todo add fix the tap")
    person.say(line)
    assert items(person, "todo") == todo


def test_a_new_name_that_is_like_the_old_one_is_shown_first(person):
    person.say("/list todo add fix the tap")
    assert person.say("rename the tap to Replace the tap").endswith("“fix the tap” to: Replace the tap")
    person.say("yes")
    assert items(person, "todo") == ["Replace the tap"]


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("bought the rice", []),
        ("I've got rice", []),
        ("I need to get rice", ["rice"]),
        ("cooked rice", ["rice"]),
    ],
)
def test_what_is_bought_is_ticked_off(person, line, left):
    person.say("/list shopping add rice")
    person.say(line)
    assert items(person, "shopping") == left


def test_an_item_is_not_added_twice(person):
    person.say("/list shopping add Milk")
    assert person.say("/list shopping add milk") == "Already on shopping: Milk"


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("/list todo add", "Say what the item is"),
        ("/list add milk", "Give the list a name"),
        ("/list todo done nothing", "no open item"),
        ("/list todo rename", "Name the item"),
        ("/list todo due paint: someday", "Name the item"),
        ("/list #999 done", "no longer on a list"),
        (f"/list {'x' * 41} add tea", "limit is 40"),
        ("/today soonish", "/today Friday"),
    ],
)
def test_bad_input_gets_a_remedy(person, line, remedy):
    assert remedy in person.say(line)
    assert rows(person.runtime, Task) == []


def test_done_is_done_everywhere(person):
    for line in (
        "/profile goals finish the thesis",
        "/project thesis: began",
        "remind me at 5pm about the thesis",
    ):
        person.say(line)
    person.say("/list todo add thesis\nprint the thesis")
    assert "Closed too: finish the thesis (goals); ⏰ the thesis; /project thesis" in person.say(
        "/list todo done thesis"
    )
    assert items(person, "todo") == ["print the thesis"]
    assert "Goals: not set" in person.say("/profile")
    assert "no reminders" in person.say("/reminders")
    assert "no such project" in person.say("/project thesis")


def test_done_on_a_reminder_ticks_off_its_task_and_nothing_that_only_resembles_it(person):
    person.say("/list shopping add milk\noat milk")
    person.say("remind me at 10am to buy milk")
    person.say("remind me on Friday at 10am to buy milk")
    person.wait(hours=1)
    assert person.say("done") == "Done: buy milk\nClosed too: milk (shopping)"
    assert items(person, "shopping") == ["oat milk"]
    assert "Fri 06 Mar at 10:00: buy milk" in person.say("/reminders")


def test_a_finished_task_is_in_no_nudge(person, model):
    person.say("/list todo add descale the kettle")
    person.say("/list todo done kettle")
    model.error, model.outputs = None, ["Now is a fine time to descale your kettle."] * 2
    assert person.nudge()["text"].startswith("Try")


def test_the_goals_are_a_list_and_the_profile_follows_it(person):
    person.say("/profile goals learn Welsh, run a 10k")
    assert items(person, "goals") == ["learn Welsh", "run a 10k"]
    person.say("/list goals add sleep more")
    person.say("/list goals done Welsh")
    assert "Goals: run a 10k, sleep more\n" in person.say("/profile")


def test_chat_sees_what_the_message_names_and_no_more(person, model):
    person.say("/list shopping add saffron")
    person.say("remind me on Friday at 3pm to collect the passport")
    person.say("I have a dentist appointment on Thursday at 4pm")
    person.come_back(days=2)
    model.error = None
    person.say("how should I prepare for the dentist?")
    assert "“dentist appointment”, tomorrow (Thu 05 Mar) at 16:00" in model.last_prompt
    assert "passport" not in model.last_prompt
    assert "⏰ collect the passport" in person.say("am I busy on Friday?")
    person.say("Friday is going to be exhausting")
    assert "“collect the passport”, Fri 06 Mar at 15:00" in model.last_prompt
    person.say("is it cheaper to do the shopping in the evening?")
    assert "saffron" in model.last_prompt


def test_the_limits_are_refused_with_a_remedy_and_long_lists_are_paged(person):
    for number in range(48):
        person.say(f"/list list{number} add x")
    assert "50 lists" in person.say("/list one-more add x")
    assert "50 lists" in person.say("/list list1 move x: one-more")
    fill(person, "todo", 2000 - 48)
    assert "2,000 open items" in person.say("/list shopping add one more")
    assert person.say("/list todo").endswith("Page 1 of 98. Next: /list todo page 2")
    assert items(person, "todo page 98") == [f"t{number}" for number in range(1940, 1952)]
    assert person.say("/list todo clear") == "Cleared todo: 1952 items."
    person.say("/undo")
    assert "todo: 1952 items" in person.say("/list")


def test_a_list_is_ticked_off_and_paged_by_its_buttons(api, model):
    name = "очень длинное название для этого списка"
    with running_bot(api, Settings(), model) as bot:
        bot.say(
            11, f"/list {name} add " + "\n".join(f"item {letter}!" for letter in "abcdefghijklmnopqrstuvw"), 2
        )
        first = bot.press(11, bot.say(11, "/list"), name)
        second = bot.press(11, first, "More")
        assert labels(second) == ["☐ item u!", "☐ item v!", "☐ item w!", "◀ Back"]
        assert bot.tap(11, second, "item v") == f"Ticked off on {name}: item v!"
        until(lambda: labels(second) == ["☐ item u!", "☐ item w!", "◀ Back", "↩ Undo: ✓ item v!"])
        bot.press(11, second, "Undo")
        until(lambda: labels(second) == ["☐ item u!", "☐ item v!", "☐ item w!", "◀ Back"])


def test_words_that_fit_two_items_get_a_question(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/list todo add call the vet\npay the vet", 2)
        question = bot.say(11, "/list todo remove vet")
        assert labels(question) == ["☐ call the vet (todo)", "☐ pay the vet (todo)", "Cancel"]
        assert bot.press(11, question, "pay")["text"] == "Removed from todo: pay the vet"
