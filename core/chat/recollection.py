"""Answering "What did I tell you about my sister?" Code quotes the user, so nothing can be made up."""

import re
from collections.abc import Callable

from core import honesty, i18n
from core.features.beliefs import beliefs
from core.features.beliefs.exclusions import Exclusions
from core.i18n import tr
from core.memory import words
from core.snapshot import Snapshot
from core.store.tables import Kind, Message
from core.text import clip

QUOTES = 3
LONGEST = 300  # Characters in one.
SAME_MEANING = 0.55  # A cosine.

_ASKS = re.compile(
    r"\b(?:what|anything|everything)\b.{0,20}?\b(?:i (?:\w+ )?(?:tell|told|say|said"
    r"|mention\w*)(?: to)?(?: you)?"
    r"|you (?:know|remember|recall)) (?:about|of|regarding) (?P<a>.+)"
    r"|\b(?:do you (?:remember|recall)|(?:did|have) i (?:ever )?(?:tell you|told you"
    r"|mention\w*))(?: anything)?(?: about)? (?P<b>.+)"
    r"|\bчто (?:я (?:тебе )?(?:говорила?|рассказывала?|писала?)|ты (?:знаешь|помнишь)) (?:про"
    r"|обо?) (?P<c>.+)",
    re.IGNORECASE,
)
_SOMEONE = re.compile(r"\b(?:my|our|мо\w\w?)\b|(?<=\w )[A-ZА-Я]|^[A-ZА-Я]")


def subject(text: str) -> str | None:
    match = _ASKS.search(text)
    return match[match.lastindex or 0].strip(" ?.!") if match else None


def answer(
    about: str, found: list[Message], snapshot: Snapshot, closeness: Callable[[str, str], float]
) -> str:
    """Without what has been corrected. A sister is close in meaning to a brother, so people go by name."""
    today, exclusions = (
        snapshot.local.date(),
        Exclusions(former=snapshot.exclusions.former, allowed=snapshot.exclusions.allowed),
    )
    if about.casefold() in ("me", "myself", "меня", "мне", "себе"):
        sure = [beliefs.describe(one) for one in snapshot.beliefs if beliefs.trusted(one, snapshot.local)]
        return "\n".join([*sure[:8], tr("/memory has the rest, with my evidence.")])

    def fits(text: str) -> bool:
        person = _SOMEONE.search(about) and not set(words.keys(about)[:1]) <= set(words.stems(text))
        return words.names(text, about) or (not person and closeness(about, text) >= SAME_MEANING)

    said = {
        one.text: one.at
        for one in found
        if one.kind == Kind.HEARD and fits(one.text) and not exclusions.broken_by(one.text)
    }
    facts = [one for one in snapshot.beliefs if one.kind == beliefs.FACT and fits(one.text)]
    said = {one.text: one.at for one in facts if not any(one.value in text for text in said)} | said
    lines = [
        f"{i18n.short_date(at.astimezone(snapshot.profile.zone).date(), today)}: “{clip(text, LONGEST)}”"
        for text, at in sorted(list(said.items())[:QUOTES], key=lambda pair: pair[1])
    ]
    return "\n".join([tr("You told me:"), *lines]) if lines else tr(honesty.DONT_KNOW)
