"""Tool calls through a server, in each form in which servers give, take and refuse them."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from bot import doctor
from bot.service.settings import Settings
from core.errors import ModelError
from core.models.calling import Schema, TooLongError
from core.models.remote import RemoteModel
from tests.doubles.models import ModelServer, completion
from tests.drivers import Person
from tests.test_hosted_models import error, events

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Add milk and tea"}]
TOOLS = [Schema("add", "Add an item.", {"type": "object", "properties": {"item": {"type": "string"}}})]
MILK, TEA = '{"item": "milk"}', '{"item": "tea"}'
WRITTEN = f'<tool_call>{{"name": "add", "arguments": {MILK}}}</tool_call>'
SIGNATURE = {"google": {"thought_signature": "c2ln"}}


class Server(ModelServer):
    """It takes tools. `pages` has its other paths, and `refusal` may object to a request."""

    def __init__(self):
        super().__init__()
        self.takes |= {"tools", "parallel_tool_calls", "reasoning_effort", "chat_template_kwargs"}
        self.pages, self.refusal = {}, lambda request: None
        self.model = RemoteModel("served-model", f"{self.url}/v1", None, timeout=30)

    def respond(self, path, headers, body):
        if not path.startswith("/v1"):
            return (200, self.pages[path]) if path in self.pages else error(404, "Not found")
        if body and (refusal := self.refusal(json.loads(body))):
            self.refused.append(json.loads(body))
            return refusal
        return super().respond(path, headers, body)


@pytest.fixture
def served():
    with closing(Server()) as server:
        yield server


def act(model, chat=CHAT, listener=bool):
    return model.act(chat, TOOLS, listener, max_tokens=100, seed=0, adapter=None)


def piece(arguments=None, name="add", **more):
    return {"function": {"name": name, "arguments": arguments}} | more


def calling(*calls, reason="tool_calls", **more):
    return completion("", reason, message={"role": "assistant", "content": None, "tool_calls": calls} | more)


def streamed(*deltas, reason="tool_calls"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return events(*chunks, {"choices": [{"delta": {}, "finish_reason": reason}]}, {"choices": []})


def answered(step):
    results = [{"role": "tool", "tool_call_id": call.id, "content": "Done"} for call in step.calls]
    return [*CHAT, step.message, *results]


def made(step):
    return [(call.name, call.arguments) for call in step.calls]


@pytest.mark.parametrize(
    "fragments",
    [
        [
            piece("", index=0, id="a"),
            piece('{"item":', None, index=0),
            piece("", index=1, id="b"),
            piece(' "milk"}', None, index=0),
            piece(TEA, None, index=1),
        ],
        [piece(MILK, id=""), piece(TEA, id="")],
        [piece(MILK, index=0, id="a"), piece(TEA, index=0, id="a")],
        [piece({"item": "milk"}, index=0, id="a"), piece({"item": "tea"}, index=0, id="b")],
        [piece('{"item"', id="a"), piece(': "milk"}', id="a"), piece("", id="a"), piece(TEA)],
    ],
    ids=["fragments", "no index or id", "one index and id", "objects", "name repeated"],
)
def test_streamed_calls_are_put_together_and_each_gets_an_id(served, fragments):
    served.script = ["Hello.", streamed(*({"tool_calls": [fragment]} for fragment in fragments))]
    act(served.model)
    step = act(served.model)
    assert served.requests[-1]["stream"]
    assert made(step) == [("add", MILK), ("add", TEA)]
    assert len({call.id for call in step.calls} - {""}) == 2


def test_signatures_and_reasoning_go_back_unchanged(served):
    sealed = {"type": "reasoning.encrypted", "data": "ZGF0YQ", "index": 0}
    thought = {"type": "reasoning.text", "index": 0}
    details = [
        thought | {"text": "Milk "},
        thought | {"text": "first."},
        thought | {"signature": "s"},
        sealed,
    ]
    signed = piece(MILK, id="a", type="function", extra_content=SIGNATURE)
    served.script = [
        calling(signed, reasoning_details=[sealed], reasoning_content="Hm."),
        streamed(*({"reasoning_details": [detail]} for detail in details), {"tool_calls": [signed]}),
    ]
    chat = CHAT
    for _ in range(3):
        chat = answered(act(served.model, chat))
    first, second = (request["messages"][2] for request in served.requests[1:])
    plain = {"role": "assistant", "content": None, "tool_calls": [signed]}
    assert first == plain | {"reasoning_details": [sealed], "reasoning_content": "Hm."}
    assert second == plain | {
        "reasoning_details": [thought | {"text": "Milk first.", "signature": "s"}, sealed]
    }
    assert served.requests[0]["temperature"] <= 0.2


@pytest.mark.parametrize(
    "cut", [calling(piece(MILK, id="a"), piece("", id="b"), reason="length"), completion(WRITTEN, "length")]
)
def test_a_call_that_is_cut_off_gets_more_room_and_is_never_made(served, cut):
    served.script = [cut] * 3
    step = act(served.model)
    assert (step.calls, step.text, step.cut_off) == ([], "", True)
    assert served.requests[-1]["max_tokens"] > 2000


def test_a_call_that_has_used_the_whole_limit_is_asked_for_again(served):
    usage = {"prompt_tokens": 50, "total_tokens": 150}
    served.script = [(200, calling(piece("", id="a"))[1] | {"usage": usage}), calling(piece(MILK, id="a"))]
    assert made(act(served.model)) == [("add", MILK)]


@pytest.mark.parametrize(
    "text",
    [WRITTEN, f"<think>Hm.</think>{WRITTEN}", f'<|python_tag|>{{"name": "add", "parameters": {MILK}}}'],
)
def test_a_call_that_leaks_into_the_text_is_made_and_not_shown(served, text):
    served.script, heard = ["Hello.", text], []
    act(served.model)
    step = act(served.model, listener=lambda words: not heard.append(words))
    assert (made(step), step.text, heard) == ([("add", MILK)], "", [])


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_a_call_without_tags_may_follow_some_words(served, form):
    call = json.dumps({"name": "add", "arguments": {"item": "milk"}}, indent=2)
    served.script = ["Once more.\n\n" + form.format(call)]
    step = act(served.model)
    assert (made(step), step.text) == ([("add", MILK)], "Once more.")


def test_json_that_names_no_tool_is_an_answer(served):
    served.script = ['{"name": "Mia"}']
    assert act(served.model).message == {"role": "assistant", "content": '{"name": "Mia"}'}


def test_a_broken_call_reaches_the_loop_as_it_is_and_the_server_as_json(served):
    served.script = [calling(piece('{"item": milk', "add item", id="a"))]
    act(served.model, answered(step := act(served.model)))
    assert made(step) == [("add item", '{"item": milk')]
    assert (
        served.requests[1]["messages"][2]["tool_calls"][0]["function"] == piece("{}", "add_item")["function"]
    )


def test_an_empty_answer_after_results_is_the_end(served):
    served.script = [calling(piece(MILK, id="a")), streamed({"reasoning": "All done."}, reason="stop")]
    step = act(served.model, answered(act(served.model)))
    assert (step.text, step.calls, step.cut_off, len(served.requests)) == ("", [], False, 2)


def test_a_model_that_takes_tools_only_without_reasoning_is_told_so(served):
    refusal = error(
        400, "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."
    )
    served.refusal = lambda request: (
        "tools" in request and request.get("reasoning_effort") != "none" and refusal
    )
    act(served.model), act(served.model)
    served.model.write(CHAT, count=1, max_tokens=20, seed=0, adapter=None)
    assert [request.get("reasoning_effort") for request in served.requests] == ["none", "none", None]
    assert (len(served.refused), served.model.takes_tools) == (1, True)


def test_llama_gets_its_past_calls_one_at_a_time(served):
    def refusal(request):
        is_too_many = any(len(message.get("tool_calls", [])) > 1 for message in request["messages"])
        return is_too_many and error(400, "This model only supports single tool-calls at once!")

    served.refusal, served.script = refusal, [calling(piece(MILK, id="a"), piece(TEA, id="b"))]
    act(served.model, answered(act(served.model)))
    turns = served.requests[-1]["messages"][2:]
    assert [turn.get("tool_call_id") or turn["tool_calls"][0]["id"] for turn in turns] == ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        error(400, "registry.ollama.ai/library/gemma3:27b does not support tools"),
        error(500, "tools param requires --jinja flag"),
        error(404, "No endpoints found that support tool use."),
        error(400, "Invalid request"),
    ],
)
def test_a_server_that_refuses_tools_gets_them_in_the_text(served, refusal):
    served.refusal, served.script = lambda request: "tools" in request and refusal, [WRITTEN, "Added."]
    assert made(step := act(served.model)) == [("add", MILK)]
    served.refused.clear()
    assert act(served.model, answered(step)).text == "Added."
    request = served.requests[-1]
    assert [message["role"] for message in request["messages"]] == ["system", "user", "assistant", "user"]
    assert "Add an item." in request["messages"][0]["content"]
    assert {"temperature", "max_tokens"} <= request.keys()
    assert served.refused == []


def test_one_call_that_the_server_cannot_parse_does_not_end_its_tools(served):
    served.script = [error(400, "Failed to call a function.", code="tool_use_failed"), WRITTEN]
    assert made(act(served.model)) == [("add", MILK)]
    act(served.model)
    assert ["tools" in request for request in served.requests] == [True, False, True]


def test_a_wrong_key_is_not_taken_for_a_refusal_of_tools(served):
    served.script = [error(400, "API key not valid")]
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        act(served.model)
    assert served.model.takes_tools


def test_the_meter_counts_the_tools_and_the_calls(served):
    counted = []
    meter = SimpleNamespace(before_call=lambda: None, after_call=counted.append)
    model = RemoteModel("served-model", f"{served.url}/v1", None, 30, meter)
    served.script = ["Fine.", "Fine.", calling(piece(json.dumps({"item": "milk " * 60}), id="a"))]
    model.write(CHAT, count=1, max_tokens=20, seed=0, adapter=None)
    act(model), act(model)
    assert counted[0] + 30 < counted[1] < counted[2] - 100


@pytest.mark.parametrize(
    ("names", "is_small"),
    [
        (
            "qwen3:4b qwen2.5:0.5b gemma3n:e4b SmolLM2-360M-Instruct granite-3.3-2b-instruct",
            True,
        ),
        (
            "llama3.2 phi4-mini phi3:latest smollm2 /m/Llama-3.2-3B-Q4_K_M.gguf granite-4.0-h-micro",
            True,
        ),
        (
            "unsloth/Llama-3.3-70B-Instruct-bnb-4bit qwen3:30b-a3b mixtral:8x7b Qwen2.5-7B-Instruct-1M phi4",
            False,
        ),
        (
            "gpt-5-mini mistral-small llama3.2-vision gemma3:27b phi-3-medium claude-sonnet-1m served-model",
            False,
        ),
    ],
)
def test_a_small_model_is_known_by_its_name(names, is_small):
    assert [name for name in names.split() if RemoteModel(name, "", None, 1).is_small() != is_small] == []


LLAMA_CPP = {"id": "model.gguf", "owned_by": "llamacpp"}
OLLAMA = {"id": "served-model:latest", "owned_by": "library"}
LOADED = {"models": [{"name": "served-model:latest", "context_length": 32768}]}


def props(**caps):
    return {"/props": {"default_generation_settings": {"n_ctx": 8192}, "chat_template_caps": caps}}


@pytest.mark.parametrize(
    ("card", "pages", "context"),
    [
        ({"max_model_len": 16384}, {}, 16384),
        ({"context_length": 200_000}, {}, 200_000),
        ({}, {}, 64_000),
        (LLAMA_CPP, props(), 8192),
        (LLAMA_CPP | {"meta": {"n_ctx": 2048}}, {}, 2048),
        (OLLAMA, {"/api/show": {}, "/api/ps": LOADED}, 32768),
        (OLLAMA, {"/api/show": {"parameters": "stop x\nnum_ctx    12000"}}, 12000),
        (OLLAMA, {"/api/show": {"model_info": {"llama.context_length": 131072}}}, 4096),
    ],
)
def test_the_server_is_asked_once_for_its_context(served, card, pages, context):
    served.models, served.pages = [{"id": "other", "context_length": 9}, {"id": "served-model"} | card], pages
    assert served.model.context_length() == context
    act(served.model)
    served.models = [{"id": "served-model", "context_length": 5}]
    assert served.model.context_length() == context
    assert RemoteModel("served-model", f"{served.url}/v1", None, 30, context=3000).context_length() == 3000


@pytest.mark.parametrize(
    ("words", "least", "most"),
    [
        ("This model's maximum context length is 8192 tokens. However, you requested 9000.", 8192, 8192),
        ("prompt is too long: 21346 tokens > 20000 maximum", 20000, 20000),
        ("Your input exceeds the context window of this model", 5000, 9000),
    ],
)
def test_a_refusal_for_length_teaches_the_context(served, words, least, most):
    served.script = [error(400, words)]
    with pytest.raises(TooLongError):
        act(served.model, [{"role": "user", "content": "word " * 6000}])
    assert least <= served.model.context_length() <= most


@pytest.mark.parametrize("knows_tools", [True, False])
def test_llama_cpp_gets_tools_if_its_template_shows_them_and_doctor_says_so(served, knows_tools):
    served.models, served.pages = [LLAMA_CPP], props(supports_tool_calls=knows_tools)
    found = doctor._model(Settings(OPENAI_BASE_URL=f"{served.url}/v1", model="served-model"))
    assert (
        served.requests[-1].get("parallel_tool_calls", False)
        == ("tools" in served.requests[-1])
        == knows_tools
    )
    assert ("own tool calls" in found, "--jinja" in found) == (knows_tools, not knows_tools)
    assert "8,192 tokens" in found
    assert "-c" in found.split("tokens")[1]


def test_a_plain_server_acts_after_a_refusal_for_length_and_the_owner_is_not_warned(server):
    written = '<tool_call>{"name": "mute", "arguments": {"topic": "golf"}}</tool_call>'
    server.script = [error(400, "This model's maximum context length is 4096 tokens."), written, ""]
    with closing(Person(Settings(), None)) as person:
        (answer,) = person.hand_on("I am sick of golf tips")
    assert answer["text"].startswith("No more nudges about golf")
    assert server.requests[1]["max_tokens"] < server.requests[0]["max_tokens"]
