"""Models that do as the test says."""

import json
import random
import re
import threading
import zlib

import numpy as np

from core.models import output
from core.models.calling import Step
from core.models.encoder import DIMENSIONS
from tests.doubles.http import Server

WORDS = (
    "walk stretch breathe water window notebook timer music tea desk stairs garden letter photo shelf map "
    "slowly gently briefly twice outside quietly today early lamp chair apple candle puzzle poem"
)


def sentence(seed):
    return "Try " + " ".join(random.Random(seed).sample(WORDS.split(), 7)) + "."


class ScriptedModel:
    """Says what `outputs` holds, then sentences made from the seed. It waits while `free` is clear."""

    name = "scripted"

    def __init__(self):
        self.willing = 1.0
        self.outputs = []
        self.prompts = []
        self.adapters = []
        self.error = None
        self.free = threading.Event()
        self.free.set()
        self.while_writing = lambda: None
        self.after_word = lambda written: None

    def count_tokens(self, chat):
        return sum(len(message["content"].encode()) for message in chat) // 3

    def choose(self, chat, options, *, adapter):
        self._called(chat, adapter)
        return [self.willing, 1 - self.willing]

    def write(self, chat, *, count, max_tokens, seed, adapter):
        self._called(chat, adapter)
        self.while_writing()
        return [
            output.answer(self.outputs.pop(0)) if self.outputs else sentence(seed + n) for n in range(count)
        ]

    def stream(self, chat, listener, *, max_tokens, seed, adapter):
        (text,) = self.write(chat, count=1, max_tokens=max_tokens, seed=seed, adapter=adapter)
        progress = output.Progress(listener)
        for word in re.finditer(r"\S+", text):
            if not progress.wants_more(written := text[: word.end()]):
                return output.answer(written, cut_off=True)
            self.after_word(written)
        return text

    def _called(self, chat, adapter):
        self.prompts.append(chat)
        self.adapters.append(adapter)
        self.free.wait(60)
        if self.error:
            raise self.error

    @property
    def last_prompt(self):
        return "\n".join(message["content"] for message in self.prompts[-1])


def call(tool, /, **arguments):
    return tool, json.dumps(arguments)


class ScriptedAgent(ScriptedModel):
    """A capable model. Each of `steps` is a text, a call, a list of calls, or a function that gives one."""

    def __init__(self):
        super().__init__()
        self.steps = []
        self.tools = []  # Those that it was last offered.
        self.context = 64_000
        self.surveys, self.insights = [], []  # What it was shown of the coming days, and its steps for that.

    def is_small(self):
        return False

    def context_length(self):
        return self.context

    def act(self, chat, tools, listener, *, max_tokens, seed, adapter):
        if [tool.name for tool in tools] == ["propose"]:
            self.surveys.append(chat[-1]["content"])
            return self._step(self.insights.pop(0) if self.insights else "Nothing", chat)
        self.tools = tools
        self._called(chat, adapter)
        return self._step(self.steps.pop(0) if self.steps else "", chat)

    def _step(self, step, chat):
        step = step() if callable(step) else step
        if isinstance(step, str):
            return Step({"role": "assistant", "content": step})
        calls = [
            {
                "id": f"call_{len(chat)}_{n}",
                "type": "function",
                "function": {"name": name, "arguments": given},
            }
            for n, (name, given) in enumerate(step if isinstance(step, list) else [step])
        ]
        return Step({"role": "assistant", "content": "", "tool_calls": calls})

    @property
    def results(self):
        """What the tools told it, in its last prompt."""
        return [message["content"] for message in self.prompts[-1] if message["role"] == "tool"]


class WordEmbedder:
    """Texts are as close as the words they share."""

    def embed(self, text):
        vector = np.full(DIMENSIONS, 1e-6, dtype=np.float32)
        for word in re.findall(r"\w+", text.casefold()):
            vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
        return vector / np.linalg.norm(vector)


class ModelServer(Server):
    """The least of the OpenAI protocol: chat completions, without `n`, tools or JSON schemas."""

    def __init__(self):
        self.requests = []
        self.refused = []  # For an option that it does not take, and without saying which.
        self.script = []  # A text, a (status, payload), or "hang".
        self.streaming = "yes"  # Or it is "ignored", "refused" or "broken".
        self.models = [{"id": "served-model"}]
        self.takes = {"max_tokens", "max_completion_tokens", "temperature"}
        super().__init__()

    def respond(self, path, headers, body):
        if path == "/v1/models":
            return 200, {"data": self.models}
        request = json.loads(body)
        self.requests.append(request)
        if path != "/v1/chat/completions":
            return 404, {"error": {"message": "Not found"}}
        streams = {"stream"} if self.streaming != "refused" else set()
        limit = request.get("max_tokens") or request.get("max_completion_tokens")
        if set(request) - {"model", "messages", *self.takes, *streams} or limit < 16:
            self.refused.append(self.requests.pop())
            return 400, {"error": {"message": "Invalid request", "param": None}}
        verdict = "Yes or No" in request["messages"][-1]["content"]
        step = self.script.pop(0) if self.script else "Yes." if verdict else sentence(len(self.requests))
        if step == "hang":
            self.closing.wait(30)
            return None
        if not isinstance(step, str):
            return step
        if request.get("stream") and self.streaming != "ignored":
            return events(step, finished=self.streaming != "broken")
        return completion(step)


def events(text, finished):
    """A stream of three characters at a time."""
    choices = [{"delta": {"content": text[start : start + 3]}} for start in range(0, len(text), 3)]
    choices += [{"delta": {}, "finish_reason": "stop"}] * finished
    chunks = [{"object": "chat.completion.chunk", "choices": [{"index": 0} | one]} for one in choices]
    lines = [*map(json.dumps, chunks), *["[DONE]"] * finished]
    return 200, "".join(f"data: {line}\n\n" for line in lines).encode(), ("Content-Type", "text/event-stream")


def completion(text, finish_reason="stop", **more):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}
    choice |= more
    return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
