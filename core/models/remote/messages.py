"""Messages as servers spell them: reading an answer, whole or in pieces, and writing calls back."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from core.models import output, tool_text
from core.models.calling import Schema, Step, Transcript

Json = dict[str, Any]

_THOUGHTS = ("reasoning", "reasoning_content")
# A server that sends these with its calls refuses the next step unless they come back unchanged.
_SIGNED = (*_THOUGHTS, "reasoning_details", "extra_content")
_BARE_JSON = re.compile(r"^(?:\{|\[|```)", re.MULTILINE)  # Where a call without tags may follow some words.


class Completion(NamedTuple):
    text: str
    cut_off: bool
    thought: str = ""  # Reasoning that the server gives apart from the text.
    tokens: int | None = None  # Of the prompt and the answer, if the server says.
    written: int | None = None  # Those of the answer, with any reasoning that the server hides.
    logprobs: tuple[tuple[str, list[tuple[str, float]]], ...] = ()  # Each token, and the likeliest there.
    calls: Sequence[Json] = ()
    signed: Json = {}  # What has to go back with them.

    def words_and_calls(self, tools: Sequence[Schema]) -> tuple[str, Sequence[Json]]:
        """Find calls in the text too: they were asked for there, or the server has failed to parse them."""
        text = output.answer(self.text)
        if self.calls:
            return tool_text.words(text), self.calls
        offered = {tool.name for tool in tools}
        for start in (0, *(found.start() for found in _BARE_JSON.finditer(text))):
            written = tool_text.parse(text[start:], 0)
            if tool_text.OPEN in text or offered & {call.name for call in written.calls}:
                calls = [call | {"id": ""} for call in written.message.get("tool_calls", ())]
                return text[:start].strip() or written.text, calls
        return text, ()  # It may be JSON that the user has asked for.

    def step(self, tools: Sequence[Schema], place: int) -> Step:
        """Make the step that follows `place` messages. If it was cut off, none of its calls is kept."""
        text, calls = self.words_and_calls(tools)
        if self.cut_off or not calls:
            text = output.answer(text, cut_off=self.cut_off)
            return Step({"role": "assistant", "content": text}, self.cut_off)
        ids = [call.get("id") for call in calls]
        if not all(ids) or len(set(ids)) < len(ids):  # Mistral takes only ids of nine letters or digits.
            calls = [call | {"id": f"c{place:04}{number:04}"} for number, call in enumerate(calls)]
        return Step({"role": "assistant", "content": text, "tool_calls": calls} | self.signed)


class Answer:
    """One message of the model's, put together from the pieces in which it comes."""

    def __init__(self) -> None:
        self.text = ""
        self.thought = ""  # Reasoning that the server gives apart from the text.
        self.signed: Json = {}
        self._calls: list[Json] = []

    def add(self, piece: Json, *, whole: bool = False) -> None:
        self.text += _joined(piece.get("content"), "text")
        self.thought += str(next(filter(None, map(piece.get, _THOUGHTS)), ""))
        self.thought += _joined(piece.get("content"), "thinking")
        for name in _SIGNED:
            if isinstance(more := piece.get(name), str):
                self.signed[name] = self.signed.get(name, "") + more
            elif isinstance(more, list) and not whole:
                self.signed[name] = _with_details(self.signed.get(name, []), more)
            elif more:
                self.signed[name] = more
        for fragment in piece.get("tool_calls") or []:
            self._add_call(fragment, whole)

    @property
    def calls(self) -> list[Json]:
        """Return them in OpenAI's form, with whatever the server has added, such as Gemini's signature."""
        return [
            {name: value for name, value in call.items() if name not in ("index", "name", "arguments")}
            | {"type": "function", "function": {"name": call["name"], "arguments": call["arguments"] or "{}"}}
            for call in self._calls
        ]

    def _add_call(self, fragment: Json, whole: bool) -> None:
        function = fragment.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        index = fragment.get("index")
        call = next((call for call in reversed(self._calls) if index in (None, call["index"])), None)
        if whole or call is None or (name and _starts_another(call, fragment, name, arguments)):
            self._calls.append(call := {"index": index, "name": "", "arguments": ""})
        call["name"] += name if name != call["name"] else ""  # Some repeat it in every fragment.
        call["arguments"] += arguments
        for key in fragment.keys() - {"function", *call}:
            if fragment[key]:
                call[key] = fragment[key]


def _starts_another(call: Json, fragment: Json, name: str, arguments: str) -> bool:
    """Tell a new call from the rest of this one. Gemini gives no index, and some give 0 for every call."""
    if call.get("id") and fragment.get("id") and call["id"] != fragment["id"]:
        return True
    if _is_object(call["arguments"]):
        return bool(arguments) or name != call["name"]
    return fragment.get("index") is None and name != call["name"]


def _with_details(details: list[Json], fragments: list[Json]) -> list[Json]:
    """Join the fragments of OpenRouter's blocks of reasoning, since a signature is for a whole block."""
    for fragment in fragments:
        last = details[-1] if details else {"data": True}
        is_closed = last.get("data") or last.get("signature")
        if is_closed or any(last.get(key) != fragment.get(key) for key in ("type", "index")):
            details.append(dict(fragment))
            continue
        for key, value in fragment.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
    return details


def _joined(content: Any, kind: str) -> str:
    """Return the chunks of one kind. Mistral gives a list of "text" and "thinking" where others give text."""
    if isinstance(content, list):
        return "".join(_joined(chunk[kind], "text") for chunk in content if chunk["type"] == kind)
    if not isinstance(content, str | None):
        raise TypeError
    return (content or "") if kind == "text" else ""


def size(chat: Transcript, tools: Sequence[Schema]) -> int:
    """Estimate the tokens of a chat, with its calls and the tools."""
    calls = [call["function"] for message in chat for call in message.get("tool_calls") or ()]
    written = (json.dumps(part, ensure_ascii=False) for part in (*calls, *tools))
    return output.estimate_tokens(*(_joined(message["content"], "text") for message in chat), *written)


def declared(tools: Sequence[Schema]) -> list[Json]:
    empty = {"type": "object", "properties": {}}  # OpenAI refuses a schema without these.
    return [
        {"type": "function", "function": tool._asdict() | {"parameters": empty | tool.parameters}}
        for tool in tools
    ]


def sendable(chat: Transcript) -> Transcript:
    """Mend the calls that a model wrote badly. Servers parse past calls, and refuse the chat for one."""
    return [
        message | {"content": message["content"] or None, "tool_calls": list(map(_mended, calls))}
        if (calls := message.get("tool_calls"))
        else message
        for message in chat
    ]


def one_call_a_turn(chat: Transcript) -> Transcript:
    """Put each call before its own result, in a turn of its own. Llama 3's template takes no other form."""
    split: Transcript = []
    waiting: Transcript = []
    for message in chat:
        if calls := message.get("tool_calls"):
            waiting = [message | {"tool_calls": calls[:1]}]
            waiting += [{"role": "assistant", "content": None, "tool_calls": [call]} for call in calls[1:]]
        else:
            split += [*waiting[:1], message]
            del waiting[:1]
    return split


def _mended(call: Json) -> Json:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    name = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64] or "_"
    return call | {"function": {"name": name, "arguments": arguments if _is_object(arguments) else "{}"}}


def _is_object(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False
