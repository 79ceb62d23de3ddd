"""A day against the real llama.cpp and the real Ollama, with the tiny model."""

from contextlib import closing
from pathlib import Path

import pytest

from bot.cli import choosing_model
from bot.service.settings import Settings
from core.conversation import tools
from core.deadline import Deadline
from core.models import hub
from core.models.remote import RemoteModel
from core.store.tables import Decision, Feedback
from tests.doubles import llama_cpp
from tests.doubles.gates import Eager
from tests.drivers import ALL_GOOD, Person, rows, tiny_model


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    file = tmp_path_factory.mktemp("gguf") / "smollm2.gguf"
    llama_cpp.convert(hub.fetch(tiny_model()), file)
    return file


@pytest.fixture(scope="module")
def shallow(shallow_model, tmp_path_factory):
    """It reads a prompt with all the tools in a second."""
    file = tmp_path_factory.mktemp("shallow-gguf") / "smollm2.gguf"
    llama_cpp.convert(Path(shallow_model), file)
    return file


def served(client, model="smollm2"):
    return Settings(OPENAI_BASE_URL=f"{client.base_url}/v1", model=model, model_timeout=300)


@pytest.mark.slow
@pytest.mark.parametrize("start", [llama_cpp.llama_server, llama_cpp.ollama])
def test_a_day(converted, start, embedder):
    with start(converted) as client, closing(Person(served(client), None, embedder, Eager())) as person:
        (listed,) = choosing_model.offered(f"{client.base_url}/v1")
        assert "smollm2" in listed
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


@pytest.mark.parametrize("has_template", [True, False])
@pytest.mark.parametrize("kind", ["llamacpp", "ollama"])
def test_a_server_takes_our_tools_and_past_calls_natively_or_in_the_text(shallow, kind, has_template):
    if kind == "ollama":
        start = llama_cpp.ollama(shallow, llama_cpp.GO_WITH_TOOLS if has_template else None, 7168)
    else:
        template = ["--chat-template", llama_cpp.JINJA_WITH_TOOLS] * has_template
        start = llama_cpp.llama_server(shallow, "--jinja", "-c", "7168", *template)
    schemas = [tool.schema for tool in tools.own()]
    offered = schemas if has_template else schemas[:1]
    calls = [
        {"id": f"call{n}", "type": "function", "function": {"name": offered[0].name, "arguments": arguments}}
        for n, arguments in enumerate(["{}", '{"broken": '])
    ]
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "What is on today?"},
        {"role": "assistant", "content": "", "tool_calls": calls},
        *({"role": "tool", "tool_call_id": call["id"], "content": "Nothing at all. " * 25} for call in calls),
    ]
    with start as client:
        model = RemoteModel("smollm2", f"{client.base_url}/v1", None, timeout=120)
        assert (model.abilities().kind, model.context_length()) == (kind, 7168)
        # `act` would give this model's endless nonsense more and more room.
        request = {"model": "smollm2", "max_tokens": 1, "tools": offered}
        answer = model._completions.create(chat, request, None, Deadline(120))
    assert model.takes_tools == has_template
    assert answer.tokens > 200 + 30 * len(offered)  # The results and the tools have reached the model.


def test_ollama_without_the_model_is_explained(converted):
    with llama_cpp.ollama(converted) as client, closing(Person(served(client, "absent"), None)) as person:
        assert "no such model" in person.say("why is the sea salty?")


def test_too_short_a_context_in_llama_cpp_is_explained(converted):
    with (
        llama_cpp.llama_server(converted, "-c", "256") as client,
        closing(Person(served(client), None)) as person,
    ):
        assert "TACT_PROMPT_TOKENS" in person.say("why is the sea " + "so very " * 150 + "salty?")
