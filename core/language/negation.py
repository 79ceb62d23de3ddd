"""What a sentence says not to do."""

import re
from collections.abc import Iterator

from core.language import words
from core.language.text import masked

# It stands before the verb. A bare "no" does so only in Spanish.
_BEFORE = r"\b(?:do ?n['’]?t|(?<!if )not|never|не|non|ne|nunca)\b|\bn['’]"
_ANYWHERE = r"\b(?:nicht|niet|kein\w*|geen)\b(?!.*\b(?:mehr|meer)\b)"
# "Don't forget to" asks for the thing all the more.
FORGET = re.compile(r"forget|заб[уы]|verg[ie]ss|vergee?t|olvid|oubli|dimentic|scord")


def negated(text: str, language: str | None = None) -> Iterator[str]:
    """Yield what each clause denies or forbids, folded and without the negation."""
    before = _BEFORE + (r"|\bno\b" if language == "es" else "")
    for clause in re.split(r"[,;.!?]\s", masked(words.fold(text))):
        if found := re.search(before, clause):
            yield re.sub(r"\bpas\b", "", clause[found.end() :])
        elif re.search(_ANYWHERE, clause):
            yield re.sub(_ANYWHERE, "", clause)
