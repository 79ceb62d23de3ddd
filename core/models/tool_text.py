"""Tool calls in plain chat text, for a model whose template or server has none of its own."""

import json
import re
from collections.abc import Sequence
from typing import Any

from core.models import Chat
from core.models.calling import Schema, Step, Transcript

OPEN, CLOSE = "<tool_call>", "</tool_call>"
MUST_CALL = "(Answer with tool calls.)"  # If a prompt ends with it, a local small model is held to that.

_HOW = (
    f'To use a tool, write {OPEN}{{"name": "…", "arguments": {{…}}}}{CLOSE}, once for each call. '
    "Its result comes back in <tool_response>. The tools:"
)
_TAG = re.compile(r"<(?=\|?/?(?:tool_call|tool_response|tools|function)\b)", re.IGNORECASE)
_CALL = re.compile(rf"{OPEN}(.*?)(?:{CLOSE}|(?={OPEN})|\Z)", re.DOTALL)
_OTHER_OPEN = re.compile(r"<\|tool_call\|>|\[TOOL_CALLS\]")  # Granite's and Mistral's.
_FUNCTION = re.compile(
    r"<function=([\w.-]+)>(\s*\{.*?|\s*)(?:</function>|\Z)", re.DOTALL
)  # Llama's other form.
_BEGUN = re.compile(
    r'<\|?tool_call|\[TOOL_|<function=|<\|?(?:[tf][a-z_]*)?\Z|\A\s*(?:```\w*\s*)?\[?\s*\{\s*(?:"|\Z)'
)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')


def escape(text: str) -> str:
    """Keep text that spells one of the tags from acting as one."""
    return _TAG.sub("< ", text)


def as_chat(transcript: Transcript, tools: Sequence[Schema]) -> Chat:
    """Write the tools into the system message, and past calls and their results into the turns."""
    turns = [_turn(message) for message in transcript]
    if tools:
        listed = [escape(json.dumps(tool._asdict(), ensure_ascii=False)) for tool in tools]
        turns.insert(turns[0][0] == "system", ("system", "\n".join([_HOW, *listed])))
    chat: Chat = []
    for role, content in turns:
        if chat and chat[-1]["role"] == role:
            chat[-1]["content"] += "\n" + content
        else:
            chat.append({"role": role, "content": content})
    return chat


def written(name: str, arguments: str) -> str:
    """Write one call. Its arguments are JSON."""
    return f'{OPEN}{{"name": {json.dumps(name)}, "arguments": {escape(arguments)}}}{CLOSE}'


def words(answer: str) -> str:
    """Return what an answer says before its first call. A call that has only begun is left out too."""
    return _BEGUN.split(answer)[0].strip()


def parse(answer: str, place: int, *, cut_off: bool = False) -> Step:
    """Take the calls out of an answer that is free of reasoning. `place` is the length of its prompt's chat.

    A call that is not JSON is kept as it is, so that the model is told of its mistake.
    """
    answer = _FUNCTION.sub(
        lambda call: written(call[1], call[2].strip() or "{}"), _OTHER_OPEN.sub(OPEN, answer)
    )
    if OPEN in answer:
        text, calls = words(answer), [call for body in _CALL.findall(answer) for call in _tagged_calls(body)]
    else:
        calls = _bare_calls(answer)
        text = "" if calls else answer.strip()
    return calling(calls, place, text)._replace(cut_off=cut_off)


def calling(calls: Sequence[tuple[str, str]], place: int, text: str = "") -> Step:
    """Make a step of calls, each a name and its arguments in JSON."""
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {"id": f"call_{place}_{n}", "type": "function", "function": {"name": name, "arguments": given}}
            for n, (name, given) in enumerate(calls)
        ]
    return Step(message)


def _turn(message: dict[str, Any]) -> tuple[str, str]:
    text = escape(message.get("content") or "")
    if message["role"] == "tool":
        return "user", f"<tool_response>{text}</tool_response>"
    calls = [written(call.name, call.arguments or "{}") for call in Step(message).calls]
    return message["role"], "\n".join(filter(None, [text, *calls]))


def _tagged_calls(body: str) -> list[tuple[str, str]]:
    name = _NAME.search(body)
    return _bare_calls(body) or ([(name[1] if name else "", body.strip())] if body.strip() else [])


def _bare_calls(text: str) -> list[tuple[str, str]]:
    """Read a text that is nothing but calls. Llama writes no tags, and "parameters" for the arguments."""
    rest, calls = re.sub(r"\A```\w*|```\Z", "", text.strip()).strip(), []
    rest = rest[1:-1].strip() if rest.startswith("[") and rest.endswith("]") else rest
    while rest:
        try:
            call, end = json.JSONDecoder().raw_decode(rest)
        except (ValueError, RecursionError):
            return []
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            return []
        if call.keys() - {"name", "arguments", "parameters", "type"}:
            return []
        given = call.get("arguments", call.get("parameters", {}))
        calls.append(
            (call["name"], given if isinstance(given, str) else json.dumps(given, ensure_ascii=False))
        )
        rest = rest[end:].lstrip(",; \n")
    return calls
