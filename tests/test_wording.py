"""The voice of the nudges: how it is found, asked for, and taught to the adapter."""

import random
import re
from contextlib import closing
from functools import partial
from importlib.resources import files

import pytest

from bot.service.home import Home
from bot.service.settings import Settings
from core.learning import distilling, pairs
from core.learning.distilling import Distiller
from core.nudging.voice import dressing
from core.nudging.voice.attributes import EMOJI, Traits, style_of, voices
from core.nudging.voice.liking import Liking, frame
from core.nudging.voice.wording import Worder
from core.snapshot import Snapshot
from core.store.tables import Adapter, Pair
from tests.drivers import Person, promote, rows, tune

TASKS = ["ring the bank", "pay the rent", "post the form", "feed the cat", "wash the car", "sweep the yard"]
TASTES = {
    "emoji": EMOJI.search,
    "questions": lambda text: "?" in text,
    "long": lambda text: len(text.split()) >= 18,
    "warm and short": lambda text: "!" in text and len(text.split()) <= 10,
    "long questions with emoji": lambda text: "?" in text and EMOJI.search(text) and len(text.split()) >= 18,
}


@pytest.fixture
def person(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        person.say("/pause")
        yield person


def about(person, task, **marks):
    """The wording of a nudge about a task that is due."""
    person.say(f"/list todo add {task} by today")
    return person.nudge(**marks)["text"].splitlines()[0]


@pytest.mark.parametrize("taste", TASTES)
def test_samples_find_a_taste_of_up_to_three_attributes(person, taste):
    asked, _ = tune(person, lambda at, status: True, TASTES[taste])
    assert len(asked) <= 12 + 10
    assert TASTES[taste](about(person, TASKS[0]))
    if len(asked) < 12 + 10:  # It has ended by itself, so the night must have a voice to teach.
        person.come_back(days=1)
        with person.turn() as turn:
            assert distilling.is_due(turn)


@pytest.mark.parametrize("taste", ["emoji", "questions", "long"])
def test_ratings_alone_find_a_taste(person, taste):
    liked = []
    for number in range(10):
        liked.append(bool(TASTES[taste](about(person, f"file report {number}"))))
        person.say(f"/rate communication {liked[-1]:d}")
    assert (liked[0], liked[-3:]) == (False, [True] * 3)


def test_someone_without_a_wish_gets_no_frills(person):
    tune(person, lambda at, status: True, lambda sample: True)
    assert about(person, TASKS[0]) == "Due today: ring the bank."


def test_a_language_takes_a_liked_sample_and_changes_nudges_alone(person):
    for number in range(10):
        assert "Due today" in about(person, f"file report {number}", communication=0)
    _, summary = tune(person, lambda at, status: True, lambda sample: re.search("[а-я]", sample))
    assert "in Russian" in summary
    assert "сегодня" in about(person, TASKS[0])
    assert "from now on" in person.say("/voice language any").lower()
    assert "today" in about(person, TASKS[1])


def test_a_wording_that_was_marked_down_does_not_come_back(person, model):
    frames = []
    for task in TASKS:
        model.outputs = [f"Do {task} today."] * 2
        frames.append(frame(about(person, task, communication=0), task))
    assert frames[0] == "do"
    assert len(set(frames)) == len(TASKS)


def test_a_slip_of_the_finger_changes_the_words_and_not_the_voice(person, model):
    for task in TASKS[:4]:
        about(person, task, communication=1)
    about(person, TASKS[4], communication=0)
    model.outputs = ["Do sweep the yard today."] * 2
    assert about(person, TASKS[5]) == "Do sweep the yard today."


def test_one_rewrite_outweighs_several_likes_and_is_shown_to_the_model(person, model):
    for task in TASKS[:2]:
        about(person, task, communication=1)
    about(person, TASKS[2])
    person.say("/rewrite 📮 Could you post the form today?")
    text = about(person, TASKS[3])
    assert (bool(EMOJI.search(text)), "?" in text) == (True, True)
    assert "📮 Could you post the form today?" in model.last_prompt


def test_a_form_of_address_from_rewrites_is_no_invented_name(person, model):
    for task in TASKS[:2]:
        model.outputs = [f"Today, Skipper: {task}."] * 2
        assert "Skipper" not in about(person, task)
        person.say(f"/rewrite For today, Skipper: {task}.")
    model.outputs = ["For today, Skipper: post the form."] * 2
    assert about(person, TASKS[2]) == "For today, Skipper: post the form."


@pytest.mark.parametrize(
    ("sentence", "voice"),
    [
        ("no more emojis please", {"emoji": "no"}),
        ("could you use some emoji", {"emoji": "yes"}),
        ("a bit longer please", {"length": "long"}),
        ("less chirpy please, just the facts", {"warmth": "no"}),
        ("you're too formal", {"formality": "casual"}),
        ("no emoji and no questions in your nudges", {"emoji": "no", "questions": "no"}),
        ("bitte keine Emojis", {"emoji": "no"}),
        ("пиши без смайликов", {"emoji": "no"}),
        ("/voice short, with emoji", {"length": "short", "emoji": "yes"}),
        ("how long is the film", {}),
        ("it is warm", {}),
        ("no questions", {"questions": "no"}),
        ("add smileys to my shopping list", {}),
    ],
)
def test_a_wish_in_words(person, sentence, voice):
    person.send(say=sentence)
    with person.turn() as turn:
        assert turn.profile.voice == voice


def test_a_wish_after_a_reply_is_about_that_reply_and_a_lasting_one_reaches_chat(person, model):
    person.send(say="what a morning")
    person.send(say="make it more formal")
    assert "formal" not in model.prompts[-1][0]["content"]
    assert person.say("no emoji in your messages") == "From now on I write nudges without emoji."
    person.send(say="what a day")
    assert "without emoji" in model.prompts[-1][0]["content"]


@pytest.mark.parametrize(
    ("wish", "suits"),
    [
        ("/profile tone dry", lambda voice: not voice.warm),
        ("shorter", lambda voice: voice.length == "short"),
        ("/voice emoji no", lambda voice: not voice.emoji),
    ],
)
def test_no_rating_overrules_what_was_asked_for(person, wish, suits):
    person.say(wish)
    tried = set()
    for number in range(8):
        about(person, f"file report {number}", communication=0)
        with person.turn() as turn:
            tried.add(Liking.of(turn).voice)
    assert len(tried) > 2
    assert all(map(suits, tried))


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("Remember to pay the rent today.", ""),
        ("Your dentist is on Friday at 10:00. It might be good to plan around it.", ""),
        ("Time to pay the rent. Keep going!", "warm"),
        ("Denk an die Miete. Du schaffst das!", "warm"),
        ("Kindly be reminded that the rent is due today.", "formal"),
        ("Hey, rent's due today", "casual"),
        ("New on film: “Good luck, my dear”", ""),
    ],
)
def test_warmth_and_formality_are_read_by_meaning(embedder, text, style):
    assert style_of(text, "pay the rent", embedder.closeness) == style


@pytest.mark.parametrize("template", ["opening", "nudge"])
def test_each_worked_example_is_put_into_every_voice(template):
    source = files("core.prompts").joinpath(f"{template}.jinja").read_text("utf-8")
    prompt = [{"role": "assistant", "content": one} for one in re.findall(r"<\|assistant\|>\n(.+)", source)]
    for voice in voices():
        for turn in dressing.applied(prompt, voice):
            traits = Traits.of(turn["content"], "")
            assert (traits.emoji, traits.question) == (voice.emoji, voice.question)
            assert (traits.words >= 20) or voice.length != "long"


class Copyist:
    """A model that repeats its note, with an emoji if the prompt asks for one."""

    name = "scripted"
    calls = 0

    def count_tokens(self, chat):
        return 100

    def write(self, chat, *, count, max_tokens, seed, adapter):
        self.calls += 1
        request, _, note = chat[-1]["content"].rpartition("Note: ")
        wrong = ["🔔 Ring Ferdinand at 23:59."] * ("emoji" in request)
        return [*wrong, *["🔔 " * ("emoji" in request or adapter is not None) + note] * count][:count]


def distil(person, embedder, model, progress=lambda done, planned: True):
    with person.turn() as turn:
        snapshot = Snapshot.of(turn, Home.of(Settings()).adapters, model.name)
        distiller = Distiller.of(
            turn, model, Settings(), Worder(snapshot, Liking.of(turn), embedder.closeness)
        )
    distiller.make_pairs(person.runtime.store, 1, person.now, progress)
    return distiller


def test_the_night_makes_checked_pairs_of_the_voice_and_goes_on_after_a_kill(person, embedder, home):
    def is_due():
        with person.turn() as turn:
            return distilling.is_due(turn)

    assert not is_due()
    person.say("/voice emoji yes")
    about(person, TASKS[0], communication=1)
    assert is_due()
    run = partial(distil, person, embedder, model := Copyist())
    run(lambda done, planned: done < 5)
    distiller = run()
    made = [pair for pair in rows(person.runtime, Pair) if pair.source == "distilled"]
    assert model.calls == 2 * len(made) > 30
    assert all(pair.chosen == f"🔔 {pair.rejected}" and "emoji" not in str(pair.prompt) for pair in made)
    assert distiller.is_held_by(home)
    with person.turn() as turn:
        assert [one["source"] for one in pairs.exported(turn)].count("distilled") == len(made)
    person.say("/voice emoji no")
    run()
    assert not any(pair.voice for pair in rows(person.runtime, Pair))


def test_the_users_own_pairs_weigh_more_than_distilled_ones():
    own = [Pair(id=1, chosen="Mine.", rejected="Its."), Pair(id=2, chosen="No", rejected="Yes")]
    distilled = [Pair(id=number, chosen="a", rejected="b") for number in (3, 4)]
    mixed = [pair.id for pair in pairs.with_distilled(own, distilled, random.Random(0))]
    assert (sorted(mixed[:-1]), mixed[-1]) == ([1, 1, 1, 3, 4], 2)


def test_the_voice_leaves_the_prompt_once_the_adapter_holds_it(person, model):
    person.say("/voice emoji yes")
    about(person, TASKS[0])
    assert "emoji" in model.last_prompt
    folder = promote(person, Home.of(Settings()).adapters)
    with person.turn() as turn:
        turn.all(Adapter)[0].check = {"voice": Liking.of(turn).key, "holds": True}
    about(person, TASKS[1])
    assert ("emoji" in model.last_prompt, model.adapters[-1]) == (False, folder)
    person.say("/voice no emoji, but longer")
    about(person, TASKS[2])
    assert ("25 words" in model.last_prompt, model.adapters[-1]) == (True, None)


@pytest.mark.parametrize(
    ("fault", "suits"),
    [
        ("emoji", EMOJI.search),
        ("question", TASTES["questions"]),
        ("longer", TASTES["long"]),
        ("warmer", lambda text: "!" in text),
    ],
)
def test_one_named_fault_changes_the_next_nudge_and_nothing_else(person, fault, suits):
    assert not suits(about(person, TASKS[0]))
    assert person.say(f"/instead {fault}").startswith("Noted. I'll write")
    assert suits(about(person, TASKS[1]))
    with person.turn() as turn:
        assert len(Liking.of(turn).posterior.known) == 1


def test_a_named_fault_outweighs_earlier_likes_and_a_wish_and_keeps_the_other_attributes(person):
    tune(person, lambda at, status: True, lambda text: "?" in text and EMOJI.search(text))
    about(person, TASKS[0], communication=1)
    about(person, TASKS[1])
    person.say("/instead no-emoji")
    text = about(person, TASKS[2])
    assert ("?" in text, EMOJI.search(text)) == (True, None)
    person.say("/voice questions yes")
    person.say("/instead statement")
    assert "?" not in about(person, TASKS[3])


def test_a_wording_that_was_unclear_says_nothing_of_the_voice(person):
    tune(person, lambda at, status: True, EMOJI.search)
    texts = []
    for task in TASKS:
        texts.append(about(person, task))
        person.say("/instead clearer")
    with person.turn() as turn:
        assert Liking.of(turn).posterior.known == {"emoji": "yes"}
    assert len({frame(text, task) for text, task in zip(texts, TASKS, strict=True)}) == len(TASKS)


def test_a_fault_that_is_unknown_gets_the_known_ones(person):
    about(person, TASKS[0])
    assert "earlier, later, doing, shorter" in person.say("/instead louder")
