"""Guards against a model that makes things up. A small one does so whatever the prompt says."""

import re
from functools import cache

from babel import Locale

from core.language import words
from core.language.i18n import LANGUAGES, catalogue, mark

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
_NEAR_DAYS = mark("today, tonight, tomorrow, yesterday, weekend")
_AM_PM = re.compile(r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?:(?<![\w)])[-−])?\d+(?:[:.,]\d+)*")
WORD = re.compile(r"\b[^\W\d_]{2,}")


def invents(nudge: str, known: str) -> bool:
    """Whether a nudge claims to remember something, or gives the user a relative or pet."""
    return claims_to_remember(nudge) or adds_companion(nudge, known)


def adds_companion(text: str, known: str) -> bool:
    return any(one.casefold() not in known.casefold() for one in _COMPANION.findall(text))


def adds_specifics(text: str, known: str, language: str | None = None) -> bool:
    """Return whether the text has a name or a number that the model was not told."""
    return adds_number(text, known) or adds_name(text, known, language)


def adds_number(text: str, known: str) -> bool:
    """Return whether the text has a number that the model was not told. "9" is told by "09:30"."""
    told = numbers_in(f"{known} {on_a_24_hour_clock(known)}")
    told += [part.lstrip("0") or "0" for number in told for part in re.split("[-:.,]", number)]
    said = numbers_in(on_a_24_hour_clock(re.sub(r"(?m)^\s*\d+[.)] ", "", text)))
    as_written = numbers_in(text)
    return not (set(said) <= set(told) or set(as_written) <= set(told))


def adds_name(text: str, known: str, language: str | None, *, is_rewording: bool = False) -> bool:
    """Return whether the text has a name that the model was not told.

    A sentence's first word and every German noun look like names. A rewording has no call for new ones.
    """
    if language == "de" and not is_rewording:
        return False
    stems = set(map(words.stem, words.every(known)))
    for sentence in re.split(r"(?<=[.!?…:])[\"”»]?\s+", re.sub(r"n['’]t\b", "", text)):
        for word in WORD.finditer(sentence):
            name, starts = word[0], not re.search(r"\w", sentence[: word.start()])
            if not name.istitle() or words.stem(words.fold(name)) in stems:
                continue
            if days_in(name) and days_in(name) <= days_in(known):
                continue
            if not starts or (is_rewording and len(name) > 2 and not words.is_plain(name, language or "en")):
                return True
    return False


def claims_to_remember(text: str) -> bool:
    return bool(_CLAIM.search(text))


def numbers_in(text: str) -> list[str]:
    return [number.replace("−", "-").lstrip("0") or "0" for number in _NUMBER.findall(text)]


def on_a_24_hour_clock(text: str) -> str:
    return _AM_PM.sub(
        lambda clock: f"{int(clock[1]) % 12 + 12 * (clock[3] in 'pP')}:{clock[2] or '00'}", text
    )


def days_in(text: str) -> set[str]:
    """Return each day or month as one name for all its forms. "May" and "Sun" count only with a capital."""
    names = _day_names()
    found = (word for word in WORD.findall(text) if len(word) > 3 or word.istitle())
    return {names[stem] for word in found if (stem := words.stem(words.fold(word))) in names}


@cache
def _day_names() -> dict[str, str]:
    names: dict[str, str] = {}
    for language in LANGUAGES:
        locale = Locale(language)
        near = catalogue(language).get(_NEAR_DAYS, _NEAR_DAYS).split(", ")
        forms = [*zip(_NEAR_DAYS.split(", "), near, strict=True)]
        for width in ("wide", "abbreviated"):
            forms += [(f"day {day}", name) for day, name in locale.days["format"][width].items()]
            forms += [(f"month {month}", name) for month, name in locale.months["format"][width].items()]
        names |= {
            words.stem(words.fold(name).rstrip(".")): meaning
            for meaning, name in forms
            if len(name.rstrip(".")) > 2
        }
    return names
