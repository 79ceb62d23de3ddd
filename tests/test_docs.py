"""The manual's links lead somewhere, and Tact understands its examples."""

import re
import shutil
from contextlib import closing
from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest

from bot.service.settings import Settings
from core.conversation import route
from core.conversation.small_model.replies import IN_VAIN
from core.errors import InputError
from tests.doubles.models import ScriptedModel
from tests.drivers import Person

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\(.*?\)", "", prose(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def examples():
    """Yield each row that gives sentences beside commands, but for those on mail and documents."""
    for page in (page for page in PAGES if page.stem not in ("mail", "documents")):
        for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.MULTILINE):
            head, _, *rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines())
            if "say" in head and head[head.index("say") + 1 :][:1] in (["or type"], ["or send"]):
                yield from (row[head.index("say") :][:2] for row in rows)


SENTENCES = [said for said, _ in examples() if said]
COMMANDS = sorted({line for _, typed in examples() for line in re.findall("`(/.*?)`", typed)})
# What the examples speak of. The third reminder is the alarm, and the last has just come.
LIFE = (
    "/list todo add tax return", "/list shopping add bread", "/list work add slides",
    "remind me every day at 6pm to feed the cat", "remind me every weekday at 7pm to put the bins out",
    "wake me at 6:30 every day", "remind me tomorrow at 9 to call the bank",
    "/habit stretch: every day", "/habit gym: 3 times a week", "/brief 08:15", "/quiet add 17:00-20:00",
    "remind me in 5 minutes to drain the pasta",
)  # fmt: skip
# docs/habits.md says that other wordings than the plainest go to the model.
FOR_THE_MODEL = {"I want to go to the gym three times a week", "I didn't stretch on Friday after all"}


@pytest.fixture(scope="module")
def lived(tmp_path_factory, embedder):
    """Return a function that makes the home once, when a test's own settings are in place."""

    @cache
    def home():
        folder = tmp_path_factory.mktemp("lived")
        with closing(Person(Settings(home=folder), ScriptedModel(), embedder)) as person:
            for line in LIFE:
                person.say(line)
            person.wait(minutes=6)
        return folder

    return home


@pytest.fixture
def reader(lived, home, model, embedder):
    shutil.copytree(lived(), home)
    with closing(Person(Settings(), model, embedder)) as person:
        person.now += timedelta(minutes=7)
        yield person


@pytest.fixture
def refusals(monkeypatch):
    """The errors that a user is answered with."""
    raised, act = [], route._act

    def watched(*given):
        try:
            return act(*given)
        except InputError as error:
            raised.append(str(error))
            raise

    monkeypatch.setattr(route, "_act", watched)
    return raised


@pytest.mark.parametrize("sentences", SENTENCES)
def test_the_example_sentences_need_no_model_and_no_second_try(reader, model, refusals, sentences):
    for sentence in sentences.split("; "):
        model.prompts.clear()
        answer = reader.say(sentence)
        assert bool(model.prompts) == (sentence in FOR_THE_MODEL), answer
        assert not refusals
        assert IN_VAIN not in answer
        assert "Which one" not in answer


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_commands_are_accepted(reader, model, refusals, command):
    answer = reader.say(command)
    assert (refusals, model.prompts) == ([], []), answer


def test_a_command_on_a_thing_that_does_not_exist_counts_as_refused(reader, refusals):
    reader.say("/reminders cancel 99")
    assert refusals


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
