"""Telling "don't delete it" from "delete it". The two are so alike that the tagger can overlook the "not"."""

import re
from collections.abc import Iterator

from core.actions.requests import Request
from core.language import words
from core.language.text import masked
from core.models import tagger

# It stands before the verb. A bare "no" does so only in Spanish.
_BEFORE = r"\b(?:do ?n['’]?t|(?<!if )not|never|не|non|ne|nunca)\b|\bn['’]"
_ANYWHERE = r"\b(?:nicht|niet|kein\w*|geen)\b(?!.*\b(?:mehr|meer)\b)"
# "Don't forget to" asks for the thing all the more.
_FORGET = re.compile(r"forget|заб[уы]|verg[ie]ss|vergee?t|olvid|oubli|dimentic|scord")


def forbids(text: str, request: Request, language: str | None) -> bool:
    """Whether the words that are negated would, by themselves, be that request.

    So "don't delete it" forbids deleting. "Don't remind me" does not, since "remind me" is another order.
    """
    if not request.can_be_forbidden or any(any(_negated(span, language)) for span in request.spans):
        return False  # In "remind me not to snack", the word belongs to the subject.
    label = request.label
    negated = [one for one in _negated(text, language) if label == "forget" or not _FORGET.search(one)]
    best = (part.guesses[0] for one in negated for part in tagger.tag(one).parts[:1])
    return any(guess.label.partition(".")[0] == label for guess in best)


def _negated(text: str, language: str | None) -> Iterator[str]:
    before = _BEFORE + (r"|\bno\b" if language == "es" else "")
    for clause in re.split(r"[,;.!?]\s", masked(words.fold(text))):
        if found := re.search(before, clause):
            yield re.sub(r"\bpas\b", "", clause[found.end() :])
        elif re.search(_ANYWHERE, clause):
            yield re.sub(_ANYWHERE, "", clause)
