"""What a server's model can do: its size, how much it can read, and whether its template knows tools."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from core.errors import ModelError
from core.models import TEMPLATE_OPTIONS

USUAL_CONTEXT = 64_000  # Tokens, where a server does not say. A refusal corrects it.
OLLAMA_CONTEXT = 4096
LARGEST_SMALL = 4  # Billions of parameters

_SIZE = re.compile(r"(?<![a-z\d.])(?:e?(\d+(?:\.\d+)?)b|\d{2,3}m)(?![a-z\d])")
# For a name without a size, such as Ollama's for a family's usual model.
_SMALL_FAMILY = re.compile(
    r"smollm|tinyllama|llama-?3\.2(?!-vision)|\bphi-?[\d.]*-mini|granite.*(micro|nano|tiny)"
    r"|\b(phi-?[23]?|phi-?3\.5|gemma-?3n?|granite4)(:|$)"
)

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

    @property
    def options(self) -> dict[str, Any]:
        """What goes into a request along with tools."""
        template = {"chat_template_kwargs": TEMPLATE_OPTIONS} if self.kind in ("vllm", "llamacpp") else {}
        return template | ({"parallel_tool_calls": True} if self.parallel_calls else {})


def is_small(name: str) -> bool:
    """Go by the model's name. Its largest size counts, as in 30b-a3b."""
    if sizes := [float(billions or 0) for billions in _SIZE.findall(name.casefold())]:
        return max(sizes) <= LARGEST_SMALL
    return _SMALL_FAMILY.search(name.casefold()) is not None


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
