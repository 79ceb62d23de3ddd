"""What hosted services do beyond the plain protocol, replayed on a local server."""

import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.cli import choosing_model
from bot.cli.asking import Answers
from core.errors import ModelError, SetUpError, TactError
from core.memory import server as qdrant
from core.models.remote import RemoteModel
from tests.doubles.http import Dripper
from tests.doubles.models import ModelServer, completion
from tests.drivers import until

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
WHOLE = "Good question! Soak the beans overnight, and then boil them for an hour."
SPENT = "Could not finish the message because max_tokens or model output limit was reached."


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


def events(*chunks):
    lines = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return 200, lines.encode(), ("Content-Type", "text/event-stream")


def delta(content, finish_reason=None):
    return {"choices": [{"index": 0, "delta": {"content": content}, "finish_reason": finish_reason}]}


class Service(ModelServer):
    """It answers each request with what `rule` makes of it."""

    def respond(self, path, headers, body):
        self.requests.append(request := json.loads(body))
        return self.rule(request)


@pytest.fixture
def service():
    with closing(Service()) as service:
        service.model = RemoteModel("a-model", f"{service.url}/v1", "sk-secret", timeout=60)
        yield service


def write(model, max_tokens=200):
    return model.write(CHAT, count=1, max_tokens=max_tokens, seed=0, adapter=None)[0]


def stream(model):
    return model.stream(CHAT, lambda text: True, max_tokens=200, seed=0, adapter=None)


def reasoning_model(efforts, spent):
    """As OpenAI's: it refuses four of our options, and thinks for 1,000 tokens unless told to think less."""

    def rule(request):
        for name in ("chat_template_kwargs", "max_tokens", "temperature"):
            if name in request:
                return error(400, f"Unsupported parameter: '{name}'.", param=name)
        if "logprobs" in request:
            return error(403, "You are not allowed to request logprobs from this model")
        if (effort := request.get("reasoning_effort", "medium")) not in ("medium", *efforts):
            return error(400, f"Unsupported value: '{effort}'.", param="reasoning_effort")
        thinking = {"none": 0, "minimal": 0, "low": 100, "medium": 1000}[effort]
        return completion("Yes.") if thinking < request["max_completion_tokens"] else spent

    return rule


@pytest.mark.parametrize("spent", [completion("", "length"), error(400, SPENT)])
@pytest.mark.parametrize(
    ("efforts", "effort", "limit"),
    [
        (["none", "low"], "none", 16),
        (["minimal", "low"], "minimal", 16),
        (["low"], "low", 2064),
        ([], None, 2064),
    ],
)
def test_a_reasoning_model_gives_verdicts_at_its_least_effort(service, spent, efforts, effort, limit):
    service.rule = reasoning_model(efforts, spent)
    for _ in range(2):
        service.requests.clear()
        assert service.model.choose(CHAT, ["Yes", "No"], adapter=None)[0] > 0.99
    (request,) = service.requests
    assert (request.get("reasoning_effort"), request["max_completion_tokens"]) == (effort, limit)


def test_a_spent_limit_is_not_taken_for_a_refusal_to_stream(service):
    service.rule = lambda request: completion("Fine.")
    write(service.model)
    service.rule = lambda request: completion(WHOLE) if request["max_tokens"] > 2000 else error(400, SPENT)
    assert stream(service.model) == WHOLE
    assert all(request["stream"] for request in service.requests[1:])


def test_mistrals_thinking_chunks_are_left_out(service):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "A secret."}]}
    chunks = [thinking, {"type": "text", "text": "Soak "}, {"type": "text", "text": "them."}]
    streamed = events(delta([thinking]), delta(chunks[:2]), delta("them."), delta("", "stop"))
    service.rule = lambda request: streamed if request.get("stream") else completion(chunks)
    assert write(service.model) == stream(service.model) == "Soak them."
    assert [request.get("stream") for request in service.requests] == [None, True]


@pytest.mark.parametrize("ask", [write, stream])
@pytest.mark.parametrize("can_stop_thinking", [True, False])
def test_hidden_thinking_does_not_cut_a_reply_to_its_first_words(service, ask, can_stop_thinking):
    def rule(request):
        has_room = request["max_tokens"] > 500 or (can_stop_thinking and "reasoning_effort" in request)
        text, reason = (WHOLE, "stop") if has_room else ("Good question! Soak the", "length")
        usage = {"prompt_tokens": 9, "completion_tokens": 6, "total_tokens": 209}
        whole = 200, completion(text, reason)[1] | {"usage": usage}
        return events(delta(text, reason)) if request.get("stream") else whole

    service.rule = lambda request: completion("Hello.")
    write(service.model)
    service.rule = rule
    assert ask(service.model) == WHOLE
    service.requests.clear()
    assert ask(service.model) == WHOLE
    assert len(service.requests) == 1


def test_a_reply_that_fills_its_limit_with_words_is_not_asked_for_again(service):
    service.rule = lambda request: completion(f"{WHOLE} " * 11 + "And", "length")
    assert write(service.model).endswith("an hour.")
    assert len(service.requests) == 1


TOO_LARGE = (
    "Request too large for model `big` on tokens per minute (TPM): Limit 6000, Requested 9000. "
    "Upgrade at https://console.example.org/settings/billing"
)
QUOTED = {"reasons": ["self-harm"], "flagged_input": "the billing system and its temperature"}


@pytest.mark.parametrize(
    ("response", "advice", "owner_is_told"),
    [
        (error(403, "It requires moderation. Your input was flagged.", metadata=QUOTED), "content", False),
        (error(400, "The response was filtered.", code="content_filter"), "content rules", False),
        (error(404, "No endpoints found matching your data policy."), "privacy settings", True),
        (error(413, TOO_LARGE, code="rate_limit_exceeded"), "in a minute. Lower TACT_PROMPT_TOKENS", True),
        (error(400, "You have reached your specified API usage limits."), "spending limit", True),
        (error(403, "Key limit exceeded"), "spending limit", True),
        (error(403, "The project has no access to it.", code="model_not_found"), "TACT_MODEL", True),
        (error(403, "Not here.", code="unsupported_country_region_territory"), "your country", True),
        (error(403, "Forbidden"), "OPENAI_API_KEY", True),
        (error(200, "Insufficient credits", code=402), "no credit", True),
    ],
)
def test_a_hosted_error_gets_its_own_advice_at_the_first_try(service, response, advice, owner_is_told):
    service.rule = lambda request: response
    with pytest.raises(ModelError, match=advice) as caught:
        write(service.model)
    assert isinstance(caught.value, SetUpError) == owner_is_told
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("ask", "failure"),
    [
        (write, error(200, "Provider returned error", code=502)),
        (write, completion("Good question!", "error", error={"code": "server_error", "message": "Lost"})),
        (stream, events(delta("Good question! "), {"error": {"message": "Lost"}})),
        (stream, events(delta("Good question! "), delta("", "error"))),
    ],
)
def test_a_failure_inside_a_200_is_tried_again(service, ask, failure):
    answers = iter([completion("Hello."), failure, completion(WHOLE)])
    service.rule = lambda request: next(answers)
    write(service.model)
    assert ask(service.model) == WHOLE


@pytest.mark.parametrize(
    ("ask", "start", "drop"),
    [
        (write, Dripper.HEADERS, b"a"),
        (write, Dripper.BODY, b" "),
        (stream, Dripper.EVENTS, b": still here\n\n"),
        (stream, Dripper.EVENTS, events(delta("more "))[1]),
    ],
)
def test_a_server_that_drips_is_cut_off(ask, start, drop):
    hello = json.dumps(completion("Hello.")[1]).encode()
    head = Dripper.BODY[:-2] + b"Connection: close\r\nContent-Length: %d\r\n\r\n" % len(hello)
    with closing(Dripper(head + hello, b"")) as server:
        model = RemoteModel("a-model", server.url, None, timeout=60)
        write(model)  # The first answer is never streamed.
        server.start, server.drop, model._timeout = start, drop, 1
        with pytest.raises(ModelError, match="in time"):
            ask(model)
        until(server.hung_up.is_set)


def test_the_timeout_covers_the_wait_before_a_retry():
    refusal = b"HTTP/1.1 429 No\r\nRetry-After: 50\r\nContent-Length: 0\r\n\r\n"
    with closing(Dripper(refusal, b"")) as server, pytest.raises(ModelError, match="in time"):
        write(RemoteModel("a-model", server.url, None, timeout=1))


def test_a_first_call_that_hangs_holds_up_no_other(server):
    model = RemoteModel("served-model", f"{server.url}/v1", None, timeout=60)
    server.script = ["hang", "Fine."]
    with ThreadPoolExecutor(1) as pool:
        hanging = pool.submit(write, model)
        until(lambda: server.script == ["Fine."])
        assert write(model) == "Fine."
        assert not hanging.done()
        server.closing.set()


def test_qdrant_and_a_list_of_models_that_drip_are_cut_off(monkeypatch):
    monkeypatch.setattr(qdrant, "TIMEOUT", 1)
    monkeypatch.setattr(choosing_model, "TIMEOUT", 1)
    with closing(Dripper()) as server:
        with pytest.raises(TactError, match="No Qdrant server answers"):
            qdrant.QdrantServer(server.url, None, "tact").count()
        with pytest.raises(TactError, match="does not answer"):
            choosing_model.offered(server.url)


def set_up(monkeypatch, name, service, typed):
    monkeypatch.setattr(choosing_model, "HOSTED", choosing_model.HOSTED | {name: f"{service.url}/v1"})
    monkeypatch.setattr(os, "environ", os.environ | {"OPENAI_BASE_URL": f"{service.url}/v1"})
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    choosing_model.choose(answers := Answers())
    return answers


def test_setup_lists_only_chat_models_and_the_newest_first(monkeypatch, capsys):
    names = (
        "babbage-002 gpt-3.5-turbo-instruct gpt-4o gpt-4o-2024-08-06 gpt-4o-audio-preview o3-deep-research "
        "google/gemini-2.5-pro gpt-5-pro gpt-5.1-codex sora-2 gpt-5-mini"
    )
    with closing(ModelServer()) as service:
        service.models = [{"id": name, "created": age} for age, name in enumerate(names.split())]
        service.models += [
            {"id": "voxtral", "capabilities": {"completion_chat": False}},
            {"id": "painter", "architecture": {"output_modalities": ["image", "text"]}},
        ]
        assert set_up(monkeypatch, "OpenAI", service, "sk-whole\n1\n")["TACT_MODEL"] == "gpt-5-mini"
    assert "1. gpt-5-mini\n  2. google/gemini-2.5-pro\n  3. gpt-4o\nA number" in capsys.readouterr().out


def test_setup_checks_a_key_at_openrouter_whose_list_is_public(monkeypatch, capsys):
    class OpenRouter(ModelServer):
        def respond(self, path, headers, body):
            if path == "/v1/key":
                return (200 if headers["Authorization"] == "Bearer sk-whole" else 401), {}
            return super().respond(path, headers, body)

    with closing(OpenRouter()) as service:
        assert (
            set_up(monkeypatch, "OpenRouter", service, "sk-wh\nsk-whole\n1\n")["OPENAI_API_KEY"] == "sk-whole"
        )
    assert "refused that key" in capsys.readouterr().out
