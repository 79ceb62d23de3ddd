"""Which of the model's drafts are fit to send, and which of those is best."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from core.language import grounding
from core.language.words import sentences
from core.models.output import SILENCE_MARKER, first_sentence, first_sentences

MAX_TOKENS = 64
MAX_CHARACTERS = 240
MIN_CHARACTERS = 12
REPEAT = 0.6  # The share of words in common, in order, from which a nudge is a repeat.
TOO_LONG = 0.25  # The penalty on a long draft. It is taken from the draft's cosine with the topic.

_LABEL = re.compile(r"^[*#\s]*(nudge|tip|suggestion|tact|assistant|answer)\**:[*\s]*", re.IGNORECASE)
_DECLINES = re.compile(
    r"\bno (nudge|recommendation|suggestion)s?\b|\bno (reply|response|message) (is )?(needed|necessary)"
    r"|\b(stay|remain|keep)(ing)? silent\b|\bI(['’]ll| will| should) (stay|keep) quiet"
    r"|\bnothing( is|['’]s)? (due|scheduled|planned)\b|\bno (tasks|reminders|events)\b"
    r"|\bnothing to (say|add|suggest|report)\b|(?-i:\b(SKIP|NONE)\b)",
    re.IGNORECASE,
)
_MALFORMED = re.compile(
    r"^[{\[]|```|https?://|\[[A-Z][\w ]*\]|\b[Tt]he user\b|\b[Aa]s an AI\b|^\d\. .* \d\. "
)
_LOOPS = re.compile(r"\b((?:[^\W\d]+ ){4}).*\b\1", re.IGNORECASE)  # The same four words twice.


class Length(NamedTuple):
    """Two limits on a nudge's length, in words."""

    safe: int  # A nudge of this length is most likely not too long.
    most: int  # A nudge of this length has an even chance of being too long.


def tidy(draft: str) -> str | None:
    """Return the draft as a short nudge, or None if it is not one."""
    text = _LABEL.sub("", " ".join(draft.split()))
    if len(text) > 1 and text[0] in '"“' and text[-1] in '"”' and text.count('"') <= 2:
        text = text[1:-1]
    if SILENCE_MARKER.search(text) or _DECLINES.search(text) or _MALFORMED.search(text):
        return None
    if _without_repeats(text) != text or _LOOPS.search(text):
        return None
    if len(text) > MAX_CHARACTERS:
        text = first_sentences(text, MAX_CHARACTERS)
    has_a_word = re.search(r"[^\W\d_]{2}", text)
    if len(text) < MIN_CHARACTERS or not has_a_word or text.endswith(":"):
        return None
    return text


def usable(drafts: Sequence[str], *, earlier: Sequence[str], known: str, avoid: Sequence[str]) -> list[str]:
    """`known` is all that the user has told us, and `avoid` the words that they do not want to see."""
    kept = []
    for draft in drafts:
        text = tidy(_without_repeats(draft))
        if not text:
            continue
        repeats = any(likeness(text, other) >= REPEAT for other in earlier)
        if not repeats and not holds_any(text, avoid) and not grounding.invents(text, known):
            kept.append(text)
    return kept


def _without_repeats(draft: str) -> str:
    said = sentences(draft)
    return " ".join(dict.fromkeys(said)) if len(set(said)) < len(said) else draft


def holds_any(text: str, beginnings: Sequence[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(one)}", text, re.IGNORECASE) for one in beginnings)


def best(
    texts: Sequence[str], earlier: Sequence[str], length: Length, relevance: Callable[[str], float]
) -> str:
    """Return the text that is most to the point, least like an earlier nudge, and short enough."""

    def merit(text: str) -> float:
        stale = max((likeness(text, other) for other in earlier), default=0)
        penalty = TOO_LONG if len(text.split()) > length.safe else 0
        return relevance(text) - stale / 2 - penalty

    return max((_shorten(text, length.most) for text in texts), key=merit)


def _shorten(text: str, words: int) -> str:
    """Drop whole sentences from the end, but keep at least one."""
    room = len(" ".join(text.split()[:words]))
    if room == len(text):
        return text
    return max(first_sentences(text, room), first_sentence(text), key=len)


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, _words(one), _words(other)).ratio()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
