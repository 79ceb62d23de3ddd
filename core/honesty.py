"""Guards against a model that makes things up. A small one does so whatever the prompt says."""

import re

from core.i18n import mark, tr

DONT_KNOW = mark("I don't know. You haven't told me that, as far as I can find.")
NO_REMINDER = mark("I have not set a reminder. To get one, write: remind me tomorrow at 9 to call the bank.")

_CLAIM = re.compile(
    r"\b(you('ve| have)? (mentioned|told me|said)|I (noticed|remember|recall|see that you)|last time you)\b",
    re.IGNORECASE,
)
_COMPANION = re.compile(
    r"\byour (wife|husband|partner|\w+friend|son|daughter|kid|child|baby|sister|brother|mom|mum|dad|boss"
    r"|dog|cat)(?:s|ren)?\b",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    r"\bI(['’]ll| will|['’]ve| have)( \w+){0,3} (remind|ping|notify|wake) you\b"
    r"|\bI(['’]ll| will|['’]ve| have)? (set|added|scheduled?)( \w+){0,2} (reminder|alarm|timer)"
    r"|\b(reminder|alarm) (is |has been )?set\b|\bнапомню\b",
    re.IGNORECASE,
)
_ABOUT_MYSELF = re.compile(
    r"^\W*(what|who|when|where|which|how (old|many))\b(?!.*\b(should|can|could|would|to)\b).*\b(my|me|I)\b",
    re.IGNORECASE,
)
_SPECIFIC = re.compile(r"(?<=[\w,:] )\"?([A-Z][a-z]+|\d+)")  # A name or a number inside a sentence.


def invents(nudge: str, known: str) -> bool:
    """Whether a nudge claims to remember something, or gives the user a relative or pet."""
    companions = _COMPANION.findall(nudge)
    return bool(_CLAIM.search(nudge)) or any(one.casefold() not in known.casefold() for one in companions)


def adds_specifics(text: str, known: str) -> bool:
    """Whether it has a name or a number that the model was not told."""
    return any(word.casefold() not in known.casefold() for word in _SPECIFIC.findall(text))


def vet(reply: str, question: str, known: str) -> str:
    """The reply, or the truth in its place. `known` is all that the model was told."""
    if _PROMISE.search(reply):
        return tr(NO_REMINDER)
    for sentence in re.split(r"(?<=[.!?])\s+", reply):
        recalls = _CLAIM.search(sentence) or (
            _ABOUT_MYSELF.search(question) and re.match(r"Your?\b", sentence)
        )
        if recalls and adds_specifics(sentence, known):
            return tr(DONT_KNOW)
    return reply
