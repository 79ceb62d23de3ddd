"""Guards against a model that makes things up. A small one does so whatever the prompt says."""

import re

from core.language.i18n import mark

DONT_KNOW = mark("I don't know. You haven't told me that, as far as I can find.")
NOTHING_DONE = mark(
    "I haven't done anything about that. To have me act, say it outright, as in: remind me tomorrow at 9 to "
    "call the bank."
)

_CLAIM = re.compile(
    r"\b(you('ve| have)? (mentioned|told me|said)|I (noticed|remember|recall|see that you)|last time you)\b",
    re.IGNORECASE,
)
_COMPANION = re.compile(
    r"\byour (wife|husband|partner|\w+friend|son|daughter|kid|child|baby|sister|brother|mom|mum|dad|boss"
    r"|dog|cat)(?:s|ren)?\b",
    re.IGNORECASE,
)
_SPECIFIC = re.compile(r"(?<=[\w,:] )\"?([A-Z][a-z]+|\d+)")  # A name or a number inside a sentence.


def invents(nudge: str, known: str) -> bool:
    """Whether a nudge claims to remember something, or gives the user a relative or pet."""
    return claims_to_remember(nudge) or adds_companion(nudge, known)


def adds_companion(text: str, known: str) -> bool:
    return any(one.casefold() not in known.casefold() for one in _COMPANION.findall(text))


def adds_specifics(text: str, known: str, language: str | None = None) -> bool:
    """Whether it has a name or a number that the model was not told.

    In German every noun looks like a name, so only numbers count.
    """
    found = [word for word in _SPECIFIC.findall(text) if language != "de" or word.isdigit()]
    return any(word.casefold() not in known.casefold() for word in found)


def claims_to_remember(text: str) -> bool:
    return bool(_CLAIM.search(text))
