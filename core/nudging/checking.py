"""Whether a draft is borne out by what the model was told. A small model adds and drops details freely."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale

from core.language import words
from core.language.i18n import LANGUAGES, catalogue, mark
from core.language.text import links
from core.language.times import numbers
from core.openings import Opening

KEPT = 0.75  # The share of a subject's telling words that a draft has to have.
MORE_WORDS, IF_CHATTY, FOR_A_STEP = 5, 10, 16  # Telling words that a draft may add.

_NEAR_DAYS = mark("today, tonight, tomorrow, yesterday, weekend")
_COMMAND = re.compile(r"(?<!\S)/\w+")
_CLOCK = re.compile(r"\b\d{1,2}(?::\d\d|(?= ?[ap]\.?m\b))", re.IGNORECASE)
_AM_PM = re.compile(r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?:(?<![\w)])[-−])?\d+(?:[:.,]\d+)*")
# A small model forgets whose life it is, and speaks as the user.
_AS_THE_USER = re.compile(r"(?<![Ll]et )\b(me|[Mm]y|mine)\b|^I (can|could|will|should|must|need)\b")
_WORD = re.compile(r"\b[^\W\d_]{2,}")


def bears_out(draft: str, opening: Opening, language: str, *, is_chatty: bool = False) -> bool:
    """It adds no name, number, day or link, and loses neither the subject nor the time."""
    draft, fact = _on_a_24_hour_clock(draft), _on_a_24_hour_clock(opening.fact)
    if not adds_nothing(draft, fact, language) or not _in_order(_numbers(draft), _numbers(fact)):
        return False
    if set(_counts(draft, language)) - {*_counts(fact, language), *_numbers(fact)}:
        return False
    added = set(words.distinctive(draft)) - set(words.stems(fact))
    if len(added) > (FOR_A_STEP if opening.wants_step else IF_CHATTY if is_chatty else MORE_WORDS):
        return False
    if not all(_names(draft, one) for one in (opening.subject, *opening.keep)):
        return False
    if opening.quotes and " ".join(words.every(opening.subject)) not in " ".join(words.every(draft)):
        return False
    if _AS_THE_USER.search(draft) and not _AS_THE_USER.search(fact):
        return False
    if opening.wants_step:
        return True
    only_asks = all(one.endswith("?") for one in words.sentences(fact))
    if only_asks and not all(one.endswith("?") for one in words.sentences(draft)):
        return False  # Asked how something went, a model tends to say that it went well.
    return _clocks(draft) == _clocks(fact) and _days(fact) <= _days(draft)


def adds_nothing(text: str, known: str, language: str) -> bool:
    return not any(_unknown(text, known, language)) and set(_numbers(text)) <= set(_numbers(known))


def invents(idea: str, known: str, language: str) -> bool:
    """An idea may say how long to walk. It may not name a person, a place, a day, a time or a link."""
    if _AS_THE_USER.search(idea):
        return True
    # In German every noun looks like a name.
    unknown = _unknown(idea, known, language, with_names=language != "de", with_first_words=False)
    return any(unknown) or not set(_clocks(idea)) <= set(_clocks(known))


def _unknown(
    text: str, known: str, language: str, *, with_names: bool = True, with_first_words: bool = True
) -> Iterator[str]:
    """The links, days and names in the text that `known` lacks."""
    found = [*(text[start:end] for start, end in links(text)), *_COMMAND.findall(text)]
    yield from (link for link in found if link not in known)
    yield from _days(text) - _days(known)
    stems = set(map(words.stem, words.every(known)))
    for sentence in re.split(r"(?<=[.!?…:])[\"”»]?\s+", re.sub(r"n['’]t\b", "", text)) if with_names else ():
        for place, word in enumerate(_WORD.findall(sentence)):
            if word.istitle() and words.stem(words.fold(word)) not in stems and not _days(word):
                starts = place == 0 and not sentence[0].isdigit()
                if not starts or (with_first_words and len(word) > 2 and not words.is_plain(word, language)):
                    yield word


def _names(draft: str, subject: str) -> bool:
    keys = words.keys(subject)
    return sum(words.has_all(draft, [key]) for key in keys) >= KEPT * len(keys)


def _in_order(some: list[str], others: list[str]) -> bool:
    """Two times that have changed places say something else."""
    rest = iter(others)
    return all(one in rest for one in some)


def _numbers(text: str) -> list[str]:
    return [one.replace("−", "-").lstrip("0") or "0" for one in _NUMBER.findall(text)]


def _on_a_24_hour_clock(text: str) -> str:
    return _AM_PM.sub(lambda one: f"{int(one[1]) % 12 + 12 * (one[3] in 'pP')}:{one[2] or '00'}", text)


def _clocks(text: str) -> list[str]:
    return [one.lstrip("0") for one in _CLOCK.findall(text)]


def _counts(text: str, language: str) -> Iterator[str]:
    """Numbers in words, as digits. "One" is mostly an article."""
    found = (numbers.cardinal(word, language) for word in _WORD.findall(text))
    return (str(one) for one in found if one and one > 1)


def _days(text: str) -> set[str]:
    """Each as one name for all its forms. "May" and "Sun" count only with a capital."""
    names = _day_names()
    found = (word for word in _WORD.findall(text) if len(word) > 3 or word.istitle())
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
