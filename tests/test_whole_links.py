"""Links, e-mail addresses and quoted phrases in requests, and conjunctions between items."""

import pytest

from core.conversation.fast_path import reader, reading, spans
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language.text import tokens
from core.models.tagger import Span
from tests.drivers import MONDAY, rows

VIDEO = "https://example.org/watch?v=abc&t=15m"
RECIPE = "https://example.org/recipes/salt-and-pepper-squid?a=1,2"
DATED = "https://example.org/2026-03-09/tomorrow-at-7/every-day"


@pytest.mark.parametrize(
    ("line", "text", "due"),
    [
        (f"remind me in 2 hours to watch {VIDEO}", f"watch {VIDEO}", "02 10"),
        (f"remind me to read {DATED} on Friday at 9am.", f"read {DATED}", "06 08"),
        (f"{DATED} remind me to read this tomorrow at 9", f"read this {DATED}", "03 08"),
        (f"remind me at 5pm to pay the bill. Here is the link: {DATED}", f"pay the bill {DATED}", "02 16"),
        ("remind me to email friday+9am@example.org at 6pm", "email friday+9am@example.org", "02 17"),
        ('remind me to watch "Friday the 13th" tomorrow at 8pm', 'watch "Friday the 13th"', "03 19"),
        ('remind me at 6pm to text Jo "Dinner at 8. Come!"', 'text Jo "Dinner at 8. Come!"', "02 17"),
        ('"remind me at 7pm to call mum"', "call mum", "02 18"),
        (
            f"erinnere mich morgen um 9, „Morgen um 7“ auf {DATED} zu lesen",
            f"„Morgen um 7“ auf {DATED} zu lesen",
            "03 08",
        ),
        ("напомни завтра в 9 утра купить «Завтра была война»", "купить «Завтра была война»", "03 08"),
    ],
)
def test_a_reminder_keeps_a_token_and_takes_no_time_from_it(person, line, text, due):
    person.send(say=line)
    (reminder,) = rows(person.runtime, Reminder)
    assert (reminder.text, f"{reminder.due:%d %H}", reminder.repeat) == (text, due, None)


@pytest.mark.parametrize(
    ("line", "name", "texts"),
    [
        (f"add {RECIPE} to my reading list", "reading", [RECIPE]),
        (f"add {RECIPE}, {VIDEO} and {DATED} to my reading list", "reading", [RECIPE, VIDEO, DATED]),
        (f"add to my reading list: {RECIPE} {VIDEO}", "reading", [RECIPE, VIDEO]),
        (f"add ({RECIPE}) to my reading list please", "reading", [RECIPE]),
        (f"{RECIPE} add this to my reading list", "reading", [RECIPE]),
        (
            "add “Eats, Shoots and Leaves” and Dune to my book list",
            "book",
            ["Eats, Shoots and Leaves", "Dune"],
        ),
        ('add milk to my "weekend and holiday" list', "weekend and holiday", ["milk"]),
        ("add mac and cheese to my shopping list", "shopping", ["mac and cheese"]),
        ('/list todo add watch "Next Friday"', "todo", ['watch "Next Friday"']),
    ],
)
def test_an_item_keeps_a_token(person, line, name, texts):
    person.say(line)
    stored = [(task.list_name, task.text, task.due) for task in rows(person.runtime, Task)]
    assert stored == [(name, text, None) for text in texts]


@pytest.mark.parametrize(
    ("text", "tagged", "mended"),
    [
        ("kauf Salz und Pfeffer", ["Salz und", "Pfeffer"], ["Salz und Pfeffer"]),
        ("купи хлеб и молоко", ["хлеб", "и молоко"], ["хлеб", "молоко"]),
        ("pon pan y queso", ["pan", "y queso"], ["pan", "queso"]),
        ("And eggs or, rice and too", ["And eggs or", "rice and"], ["eggs", "rice"]),
        ("add tea and jam", ["tea", "and", "jam"], ["tea", "jam"]),
        ("add vitamin e, And Then Some", ["vitamin e", "And Then Some"], ["vitamin e", "And Then Some"]),
    ],
)
def test_no_item_starts_or_ends_with_a_conjunction(text, tagged, mended):
    found = [Span("item", text.index(item), text.index(item) + len(item)) for item in tagged]
    assert [text[span.start : span.end] for span in spans.mended(text, found)] == mended


def test_an_offered_item_keeps_its_link(person):
    assert person.say(f"add this recipe ({RECIPE}) to my cooking list").startswith("Shall I")
    person.say("yes")
    assert [(task.list_name, task.text) for task in rows(person.runtime, Task)] == [
        ("cooking", f"recipe ({RECIPE})")
    ]


def test_a_long_link_is_whole_in_a_plan_and_in_the_agenda(person):
    link = f"https://example.org/meeting/{'0123456789' * 20}"
    person.say(f"put the team call on my calendar tomorrow at 3pm, {link}")
    assert [event.subject for event in rows(person.runtime, Appointment)] == [f"team call {link}"]
    assert f"📅 team call {link}" in person.say("/tomorrow")


def test_a_nudge_keeps_the_link_that_the_model_drops(person, model):
    person.say("/list todo add renew the parking permit for the blue van at example.org by today")
    model.outputs = ["Remember to renew the parking permit for the blue van today."] * 2
    assert "example.org" in person.nudge()["text"]


def test_a_link_is_whole_without_the_tagger_too():
    (request,) = reader._untagged(f"remind me tomorrow to read {DATED}", MONDAY).sure_requests
    assert (request.what, request.when) == ([f"read {DATED}"], ["tomorrow"])


def test_links_with_the_same_words_are_different_items(person):
    for page in ("aB", "Ab", "a/b"):
        assert person.say(f"add https://example.org/{page} to my reading list").startswith("Added")
    person.say("remove https://example.org/b/a from my reading list")
    person.say("/list reading done https://example.org/Ab")
    assert person.say("/list reading") == "• https://example.org/aB\n• https://example.org/a/b"


def test_a_projects_step_keeps_a_link(person):
    assert "https://example.org/a;b|c → works" in person.say(
        "/project site: deployed https://example.org/a;b|c; works"
    )


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("subscribe to sailing.example.net", "follow"),
        ("https://example.net/sail/rss", "follow"),
        (VIDEO, "chat"),
    ],
)
def test_a_link_is_followed_only_if_that_is_asked_for_or_it_is_a_feed(line, label):
    assert [part.options[0].request.label for part in reading.read(line).parts] == [label]


@pytest.mark.parametrize("mark", '"“„«')
def test_a_quotation_that_never_closes_is_no_phrase_however_many_apostrophes_follow(mark):
    assert tokens(mark + "I’m sure it's " * 40) == []
