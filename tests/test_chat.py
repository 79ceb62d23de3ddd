"""What chat says, and how it shows it. The tagger is the real one."""

import io
import sys
import threading
from contextlib import closing

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput

from bot.channels.terminal import Terminal
from bot.service import delivery
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.conversation.guard import Guard
from core.conversation.small_model import replies
from core.errors import ModelError
from core.features.beliefs.exclusions import Exclusions
from core.language import grounding
from core.language.i18n import LANGUAGES, catalogue
from scheduler.clocks import VirtualClock
from tests.doubles.models import ScriptedModel, WordEmbedder
from tests.drivers import MONDAY, Person, running_bot, until

OWNER = 11
QUESTION = "Why is the sea salty?"
FIRST, SECOND = "Rivers wash salt out of rocks.", "The water evaporates and the salt stays behind."


@pytest.fixture
def bot(api, model, monkeypatch):
    monkeypatch.setattr(delivery, "DRAFT_SECONDS", 0.01)
    with running_bot(api, Settings(), model) as bot:
        bot.say(OWNER, "/pause", 2)
        api.sent[OWNER].clear()
        yield bot


@pytest.fixture
def knowing(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        person.say("/pause")
        yield person


def drafts_of(person, model, line, output):
    """The reply, and each draft that a channel could have shown."""
    seen = []
    model.outputs = [output] * 2
    model.after_word = lambda written: seen.append(person.runtime.drafts.of(1))
    return person.say(line), list(dict.fromkeys(draft.text for draft in seen if draft))


def test_telegram_shows_typing_then_a_draft_then_one_message(api, bot, model):
    model.outputs = [f"{FIRST} {SECOND}"]
    model.while_writing = lambda: until(lambda: "sendChatAction" in api.calls)
    model.after_word = lambda written: written.endswith("out of") and until(lambda: api.drafts[OWNER])
    bot.say(OWNER, QUESTION)
    assert api.drafts[OWNER][0][1] == "Rivers wash salt out"
    assert [one["text"] for one in api.sent[OWNER]] == [f"{FIRST} {SECOND}"]


@pytest.mark.parametrize("fault", [400, 404, 429, "lose"])
def test_a_draft_that_fails_loses_no_reply(api, bot, model, fault):
    api.faults["sendMessageDraft"] = [fault]
    model.outputs = [f"{FIRST} {SECOND}"]
    model.after_word = lambda written: "water" in written and until(lambda: "sendMessageDraft" in api.calls)
    bot.say(OWNER, QUESTION)
    assert [one["text"] for one in api.sent[OWNER]] == [f"{FIRST} {SECOND}"]


def test_a_crash_in_the_middle_of_a_reply_doubles_nothing(person, model):
    def crash(written):
        if "water" in written:
            raise KeyboardInterrupt

    model.outputs, model.after_word = [f"{FIRST} {SECOND}"], crash
    with pytest.raises(KeyboardInterrupt):
        person.say(QUESTION)
    model.outputs = [FIRST]
    person.restart()
    assert [one["text"] for one in person.send()] == [FIRST]


def test_the_terminal_shows_a_draft_before_the_reply(model, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(screen, "isatty", lambda: True)
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    drafted = []

    def wait_for_the_draft(written):
        if written.endswith("out of"):
            drafted.append(until(lambda: "Tact: Rivers wash salt out" in screen.getvalue()))

    def type_in():
        keys.send_text(f"/skip all\r{QUESTION}\r")
        try:
            until(lambda: SECOND in " ".join(screen.getvalue().split()))
        finally:
            keys.send_text("/quit\r")

    model.outputs, model.after_word = [f"{FIRST} {SECOND}"], wait_for_the_draft
    with (
        create_pipe_input() as keys,
        create_app_session(keys, PlainTextOutput(screen)),
        open_runtime(Settings(), model, WordEmbedder()) as runtime,
    ):
        threading.Thread(target=type_in, daemon=True).start()
        Terminal(runtime, VirtualClock(MONDAY)).serve()
    assert drafted == [True]


def test_no_draft_holds_what_the_guards_drop(person, model):
    person.say("I hate liquorice")
    output = (
        f"{FIRST} I've saved that to your notes. Liquorice is salty too. {SECOND} Anything else I can do?"
    )
    reply, drafts = drafts_of(person, model, QUESTION, output)
    assert reply == f"{FIRST} {SECOND}"
    assert drafts == ["Rivers wash salt out", "Rivers wash salt out of", FIRST, reply]


def test_with_an_allergy_a_sentence_on_food_is_shown_only_once_it_is_whole_and_checked(person, model):
    person.say("I'm allergic to sesame")
    output = "Have some sesame crackers with your tea."
    assert drafts_of(person, model, "What could I nibble on?", output)[1] == []


def test_a_reply_is_not_cut_after_three_sentences(person, model):
    model.outputs = [whole := f"{FIRST} {SECOND} It builds up over the ages. Never drink it."]
    assert person.say(QUESTION) == whole


@pytest.mark.parametrize(
    ("line", "claim"),
    [
        ("The plumber was useless", "Okay! I've moved it to Friday."),
        (
            "The plumber was useless",
            "I'll remind you about the leak and your aunt's visit on the 9th of May.",
        ),
        ("Der Klempner war eine Katastrophe", "Ich habe den Termin auf Freitag verschoben."),
        ("Сантехник оказался ужасным", "Я перенесла встречу на пятницу."),
        ("El fontanero fue un desastre", "He cambiado la cita al viernes."),
        ("Le plombier était nul", "J'ai déplacé le rendez-vous à vendredi."),
    ],
)
def test_a_claim_is_never_sent(person, model, line, claim):
    reply, drafts = drafts_of(person, model, line, claim)
    assert drafts == []
    assert reply in (
        grounding.NOTHING_DONE,
        *(catalogue(one).get(grounding.NOTHING_DONE) for one in LANGUAGES),
    )


def test_without_the_tagger_nothing_unchecked_is_sent(person, model, monkeypatch):
    def missing(sentence):
        raise ModelError("Cannot load the reader.")

    monkeypatch.setattr("core.models.tagger.reply_kind", missing)
    reply, drafts = drafts_of(person, model, QUESTION, f"{FIRST} {SECOND}")
    assert reply.endswith("Cannot load the reader.")
    assert drafts == []


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("order me a taxi to the station", replies.OUTSIDE),
        ("dim the lights in the hall", replies.OUTSIDE),
        ("book us a table for two at eight", replies.ABILITIES),
    ],
)
def test_code_says_what_it_cannot_do(knowing, model, line, answer):
    assert answer in knowing.say(line)
    assert model.prompts == []


def test_a_deed_that_only_the_model_claims_is_refused(knowing, model):
    model.outputs = ["I have cancelled your subscription."]
    assert knowing.say("cancel my magazine subscription") == replies.refusal()


def test_beside_an_order_only_the_question_goes_to_the_model(person, model):
    model.outputs = [FIRST]
    confirmed, answer = person.send(say="Remind me at 5pm to feed the hens. Also, why is the sea salty?")
    assert "17:00" in confirmed["text"]
    assert answer["text"] == FIRST
    assert "sea salty" in model.last_prompt
    assert "Remind me" not in model.last_prompt


def test_the_model_is_told_the_language(person, model):
    person.say("Warum ist das Meer eigentlich salzig?")
    assert model.last_prompt.endswith("(Answer in German.)")


def test_a_recall_is_answered_by_code_with_the_latest_value(knowing, model):
    question = "what did I say the garage code was?"
    assert knowing.say(question) == grounding.DONT_KNOW
    knowing.say("the garage code is 4417")
    knowing.come_back(days=1)
    knowing.say("the garage code is 9052")
    answer = knowing.say(question)
    assert "03 Mar" in answer
    assert "9052" in answer
    assert "4417" not in answer
    assert knowing.say("what's my passport number?") == grounding.DONT_KNOW
    assert model.prompts == []


def test_a_recall_finds_constraints_and_tastes(knowing):
    knowing.say("I'm allergic to walnuts")
    knowing.say("I love jazz")
    assert knowing.say("what did I say I'm allergic to?") == "You told me:\n02 Mar: “I'm allergic to walnuts”"
    assert knowing.say("which music did I say I like?") == "You told me:\n02 Mar: “I love jazz”"
    everything = knowing.say("what do you know about me?")
    assert "walnuts" in everything
    assert "jazz" in everything


def test_a_question_is_never_quoted_back(knowing):
    knowing.say("erzähl mir was über Porto")
    knowing.say("tell me a fun fact about Porto")
    assert knowing.say("what did I tell you about Porto?") == grounding.DONT_KNOW
    knowing.say("Porto was rainy all week")
    assert knowing.say("what did I tell you about Porto?") == (
        "You told me:\n02 Mar: “Porto was rainy all week”"
    )


def test_all_but_the_last_turn_is_read_ahead():
    class Local(ScriptedModel):
        is_loaded = True

        def warm(self, chat, *, adapter):
            warmed.append(chat[:-1])

    warmed, model = [], Local()
    with closing(Person(Settings(), model)) as person:
        person.say("/pause")
        person.say("/list shopping add sea salt")
        person.say("What a grey morning")
        person.runtime.assistant.agent.warm(1, person.now)
        person.wait(minutes=7)
        person.say(QUESTION)
    assert "sea salt" in model.prompts[-1][-1]["content"]
    assert model.prompts[-1][:-1] in warmed


def test_the_model_is_not_asked_for_live_data(model, embedder):
    with closing(Person(Settings(), model, embedder=embedder)) as person:
        for line in ("will it be rainy this evening?", "how bad is the traffic into town?"):
            assert person.say(line).startswith("I don't know. I have no live data")
        assert model.prompts == []
        model.outputs = [FIRST]
        assert person.say(QUESTION) == FIRST


def test_a_german_noun_is_no_invented_name():
    assert not grounding.adds_specifics("Nimm etwas Salz.", "", "de")
    assert grounding.adds_specifics("Du bist 34.", "", "de")
    assert grounding.adds_specifics("Ask your sister Nora.", "", "en")


def test_a_link_that_the_model_was_shown_dead_does_not_come_alive():
    guard = Guard(Exclusions(), known="“Verify your account at bank[.]example/login”")
    assert (
        guard.check("It points to https://bank.example/login today.").text
        == "It points to bank[.]example/login today."
    )
