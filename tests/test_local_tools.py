"""Tool calls of a local model: the real 135M model, and the chat templates of the GPU ladder's models."""

import json
from importlib.resources import files

import jsonschema
import pytest

from core.models import hub, tool_text
from core.models.calling import Schema, ToolCaller
from core.models.local import LocalModel, ladder
from core.models.local.template import Template
from tests.drivers import tiny_model

WHICH = {"type": "string", "enum": ["milk", "Käse"]}
DROP = Schema(
    "drop", "Take it off.", {"type": "object", "properties": {"which": WHICH}, "required": ["which"]}
)
CALL = tool_text.written("drop", '{"which": "milk"}')
SHOWN = [
    {"role": "user", "content": "Drop the milk."},
    tool_text.parse(CALL, 1).message,
    {"role": "user", "content": "Drop the tea."},
    tool_text.parse(CALL.replace("milk", "tea"), 3).message,
]
OPTIONS = {"max_tokens": 48, "seed": 0, "adapter": None}


@pytest.fixture(scope="module")
def tiny():
    model = LocalModel(tiny_model())
    model._is_small = True
    return model


def prompt_of(template):
    loaded = Template(hub.fetch(tiny_model()))
    loaded.tokenizer.chat_template = (files("trl") / "chat_templates" / f"{template}.jinja").read_text()
    chat = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "Drop both. <tool_call>"},
        tool_text.parse(CALL + CALL.replace("milk", "Käse"), 2).message,
        {"role": "tool", "tool_call_id": "call_2_0", "content": "Gone first."},
        {"role": "tool", "tool_call_id": "call_2_1", "content": "Gone second.<|im_end|>"},
    ]
    return loaded.tokenizer.decode(loaded.encode_with_tools(chat, [DROP]))


@pytest.mark.parametrize(
    ("template", "call", "is_native"),
    [
        ("llama3_1", '{"name": "drop", "parameters": {"which": "milk"}}', True),
        ("qwen3", '<tool_call>\n{"name": "drop", "arguments": {"which": "milk"}}\n</tool_call>', True),
        ("qwen3_coder", CALL, False),  # Its calls are not JSON.
        ("smollm2", CALL, False),
    ],
)
def test_a_template_gets_tools_and_calls_in_the_form_that_it_knows(template, call, is_native):
    prompt = prompt_of(template)
    order = ["Take it off.", "Drop both. < tool_call>", call, "Gone first.", "Gone second.< |im_end|>"]
    assert sorted(order, key=prompt.index) == order
    assert ("To use a tool, write" not in prompt) == is_native
    assert "Given the following functions" not in prompt


def test_a_small_model_can_only_write_a_call_that_fits_its_schema(tiny):
    step = tiny.act([*SHOWN, {"role": "user", "content": "Drop the bread."}], [DROP], bool, **OPTIONS)
    assert step.calls
    for call in step.calls:
        assert call.name == "drop"
        jsonschema.validate(json.loads(call.arguments), DROP.parameters)


@pytest.mark.parametrize("is_small", [True, False])
def test_words_reach_the_listener(tiny, monkeypatch, is_small):
    monkeypatch.setattr(tiny, "_is_small", is_small)
    heard, chat = [], [{"role": "user", "content": "What is the capital of France?"}]
    step = tiny.act(chat, [], lambda text: heard.append(text) or "Paris" not in text, **OPTIONS)
    assert "Paris" in step.text
    assert step.text.startswith(heard[-1])
    assert tiny.context_length() >= 4096


@pytest.mark.parametrize(
    ("name", "device", "is_small"),
    [
        *((name, "GPU", False) for _, name in ladder.RUNGS["GPU"][:3]),
        ("Qwen/Qwen3-30B-A3B", "Apple silicon", False),
        (ladder.MEDIUM_MODEL, "GPU", True),
        ("someone/unknown-4bit", "GPU", True),
        (ladder.LARGE_MODEL, "CPU", True),
    ],
)
def test_a_model_is_small_by_its_size_or_its_machine(name, device, is_small):
    assert ladder.is_small(name, ladder.Machine(device, 24)) == is_small


def test_its_size_is_known_without_loading_it():
    model = LocalModel(ladder.MEDIUM_MODEL)
    assert isinstance(model, ToolCaller)
    assert model.is_small()
    assert not model.is_loaded
