"""Extracting the answer from a model's raw output."""

import re

from core.language.text import tokens
from core.models import Listener

# <think>, <seed:think>, <thinking type="x">, <|begin_of_thought|>, [THINK], ◁think▷ and their like.
_NAME = r"(?:[\w.-]+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|analysis|scratchpad)"
_OPEN = rf"<{_NAME}(?:\s[^<>]*)?>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSE = rf"</{_NAME}\s*>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
_TAG = re.compile(rf"(?P<open>{_OPEN})|{_CLOSE}", re.IGNORECASE)
_WRAPPER = re.compile(r"</?(?:final|answer|response|output)>|<\|\w+\|>", re.IGNORECASE)
_LABELLED = re.compile(
    r"\A\W*(?:reasoning|thinking|thoughts?|thinking process|analysis)\W*:"
    r".*?(?:\b(?:final answer|answer|nudge|reply|response|tip)\**:\**|\Z)",
    re.IGNORECASE | re.DOTALL,
)
# Models bring these from other assistants' prompts. Ours never asks for a marker.
SILENCE_MARKER = re.compile(
    r"(?i:\b(no_(reply|nudge|recommendation|response|message)|heartbeat_ok|stay_silent)\b(?!@)"
    r"|[\[<(]\W*(silen(t|ce)|skip|pass|none|quiet)\W*[\]>)])|\b(SILEN(T|CE)|NO REPLY|NOOP)\b"
)
_SENTENCE_END = re.compile(
    r"(?:(?<!\b\d)(?<!\be\.g)(?<!\bi\.e)(?<!\b[DM]r)[.!?…][\"”'’)]?(?=\s|\Z))|[。！？]"
)


def answer(raw: str, *, cut_off: bool = False) -> str:
    """Drop the reasoning, and the unfinished last sentence of an output that hit its token limit."""
    text = _WRAPPER.sub("", _outside_tags(raw))
    text = _LABELLED.sub("", text.strip()).strip()
    return first_sentences(text, len(text)) if cut_off else text


class Progress:
    """Tells a listener of each word that a growing output completes."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._told = ""
        self._wanted = True

    def wants_more(self, raw: str) -> bool:
        text = answer(raw)
        # The last word may go on, and a full stop at the very end may yet turn out to be a decimal point.
        whole = max(re.sub(r"\s*\S*\Z", "", text), first_sentences(text, len(text) - 1), key=len)
        if self._wanted and whole and whole != self._told:
            self._told = whole
            self._wanted = self._listener(whole)
        return self._wanted


def estimate_tokens(*texts: str) -> int:
    """On the high side, since a server's tokenizer is unknown."""
    return sum(len(text.encode()) // 3 + 5 for text in texts)


def open_tag(prompt: str) -> str:
    """The reasoning tag with which a chat template ends the prompt, if it does."""
    match = re.search(rf"({_OPEN})\s*\Z", prompt, re.IGNORECASE)
    return match[1] if match else ""


def starts_in_reasoning(raw: str) -> bool:
    """Whether it closes a tag that the chat template opened. Until then, reasoning looks like an answer."""
    first = _TAG.search(raw)
    return first is not None and not first["open"]


def first_sentences(text: str, max_characters: int) -> str:
    """Return as many whole sentences as fit."""
    return text[: max((end for end in _sentence_ends(text) if end <= max_characters), default=0)]


def first_sentence(text: str) -> str:
    """A sentence too short to stand alone, such as "Good morning!", takes the next one with it."""
    return text[: next((end for end in _sentence_ends(text) if end >= 25), None)]


def _sentence_ends(text: str) -> list[int]:
    """Return where each sentence ends. None ends within a link or a quoted phrase."""
    ends, spans = (match.end() for match in _SENTENCE_END.finditer(text)), tokens(text)
    return [end for end in ends if not any(first < end < last for first, last in spans)]


def _outside_tags(raw: str) -> str:
    kept = ""
    depth = 0
    position = 0
    for tag in _TAG.finditer(raw):
        if tag["open"]:
            if depth == 0:
                kept += raw[position : tag.start()]
            depth += 1
        elif depth:
            depth -= 1
        else:
            kept = ""  # The chat template opened the tag, so all up to here was reasoning.
        position = tag.end()
    return kept if depth else kept + raw[position:]
