"""What a server says of its model: how much it can read, and whether its template knows tools."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from core.errors import ModelError

USUAL_CONTEXT = 64_000  # Tokens, where a server does not say. A refusal corrects it.
OLLAMA_CONTEXT = 4096

# How vLLM, OpenRouter and Together, Groq, and Mistral call the context in their lists of models.
_CONTEXT = ("max_model_len", "context_length", "context_window", "max_context_length")
_ODD = (ModelError, AttributeError, LookupError, TypeError, ValueError)

# It is given a path from the server's root and perhaps a body to post, and returns the answer.
Ask = Callable[..., str]


class Abilities(NamedTuple):
    kind: str = ""  # "vllm", "llamacpp" or "ollama", if it is one of them.
    context: int | None = None
    tools: bool = True  # llama.cpp takes tools that its template cannot show, and says nothing.
    parallel_calls: bool = False  # They have to be asked for, and can be.


def of_model(name: str, listed: Any, ask: Ask) -> Abilities | None:
    """Find the model in the server's list. Only a server that shows its kind there is asked for more."""
    with suppress(*_ODD):
        cards = listed["data"] if isinstance(listed, dict) else listed
        named = [card for card in cards if card["id"] in (name, f"{name}:latest")]
        (card,) = named[:1] or [card for card in cards if card.get("owned_by") == "llamacpp"]
        if card.get("owned_by") == "llamacpp":
            return _of_llama_cpp(card, ask)
        if context := next(filter(None, map(card.get, _CONTEXT)), None):
            return Abilities("vllm" if "max_model_len" in card else "", int(context))
        if card.get("owned_by") == "library" or card["id"].count(":") == 1:
            return _of_ollama(card["id"], ask)
    return None


def _of_llama_cpp(card: dict[str, Any], ask: Ask) -> Abilities:
    with suppress(*_ODD):
        props = json.loads(ask("/props"))
        can = props.get("chat_template_caps", {})
        return Abilities(
            "llamacpp",
            int(props["default_generation_settings"]["n_ctx"]) or None,
            tools=can.get("supports_tools", True) and can.get("supports_tool_calls", True),
            parallel_calls=can.get("supports_parallel_tool_calls", True),
        )
    return Abilities("llamacpp", card.get("meta", {}).get("n_ctx"), parallel_calls=True)


def _of_ollama(name: str, ask: Ask) -> Abilities:
    """Find the context, past which Ollama drops old turns silently. It settles that as it loads the model."""
    shown = json.loads(ask("/api/show", {"model": name}))
    if shown.get("remote_host"):
        return Abilities("ollama")
    with suppress(*_ODD):
        ask("/api/generate", {"model": name})  # Without a prompt, this only loads it.
    with suppress(*_ODD):
        (loaded,) = [model for model in json.loads(ask("/api/ps"))["models"] if model["name"] == name]
        return Abilities("ollama", int(loaded["context_length"]))
    own = re.search(r"\bnum_ctx\s+(\d+)", shown.get("parameters", ""))
    return Abilities("ollama", int(own[1]) if own else OLLAMA_CONTEXT)
