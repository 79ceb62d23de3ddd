"""A day against the real llama.cpp and the real Ollama, with the tiny model."""

from contextlib import closing

import pytest

from bot.cli import choosing_model
from bot.service.settings import Settings
from core.models import hub
from core.store.tables import Decision, Feedback
from tests.doubles import llama_cpp
from tests.doubles.gates import Eager
from tests.drivers import ALL_GOOD, Person, rows, tiny_model


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    file = tmp_path_factory.mktemp("gguf") / "small.gguf"
    llama_cpp.convert(hub.fetch(tiny_model()), file)
    return file


def served(client, model="small"):
    return Settings(OPENAI_BASE_URL=f"{client.base_url}/v1", model=model)


@pytest.mark.slow
@pytest.mark.parametrize("start", [llama_cpp.llama_server, llama_cpp.ollama])
def test_a_day(converted, start):
    with start(converted) as client, closing(Person(served(client), None, gate=Eager())) as person:
        (listed,) = choosing_model.offered(f"{client.base_url}/v1")
        assert "small" in listed
        assert "11:00: call the bank" in person.say("remind me at 11am to call the bank")
        assert "due Mon 02 Mar" in person.say("I need to post the form by today")
        replies = [person.say(line) for line in ("why is the sea salty?", "and why is it blue?")]
        assert not any("model server" in reply for reply in replies)
        nudge = person.nudge(**ALL_GOOD)
        assert "form" in nudge["text"]
        day = person.wait(hours=2, minutes=5)
        assert "⏰ call the bank" in [one["text"] for one in day]
        assert rows(person.runtime, Feedback)[0].timing
        verdicts = [one.verdict for one in rows(person.runtime, Decision) if one.verdict is not None]
        assert any(0.002 < one < 0.998 for one in verdicts)  # They come from log-probabilities.
        assert "The model server this month" in person.say("/stats")


def test_ollama_without_the_model_is_explained(converted):
    with llama_cpp.ollama(converted) as client, closing(Person(served(client, "absent"), None)) as person:
        assert "no such model" in person.say("why is the sea salty?")


def test_too_short_a_context_in_llama_cpp_is_explained(converted):
    with (
        llama_cpp.llama_server(converted, "-c", "256") as client,
        closing(Person(served(client), None)) as person,
    ):
        assert "TACT_PROMPT_TOKENS" in person.say("why is the sea " + "so very " * 150 + "salty?")
