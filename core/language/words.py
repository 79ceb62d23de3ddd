"""Whether a text is about a thing, judged by its words. It needs no model, so it can run inside a turn."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import regex
import simplemma
import snowballstemmer
from babel.dates import get_month_names

from core.language.text import flatten
from core.language.text import split as split_text

SET = "everything|all|both|alles?|beide|все|оба|обе|tod[oa]s?|tou[st]|toutes|tutt[oie]"
# In these scripts no space marks the end of a word, so a word is looked for as a run of characters.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"{_UNSPACED}+|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.VERSION1)
_STARTS_UNSPACED = regex.compile(_UNSPACED)

_FILLER = re.compile(
    r"a|an|the|my|our|your|his|her|their|this|that|with|for|to|of|at|in|on|up|and|it|is|was|some"
    r"|мо[йяеюи]|сво[йеюи]|эт(?:[аио]|от|ом|ой|у|ого|их)|[вскуо]|на|по|за|для|про"
    r"|der|das|dem|des|(?:[dms]?ein|unser|dies)(?:e[mnrs]?)?|und|ist|für|zu[mr]?|vo[mn]|beim?|auf|aus|ins"
    r"|una|une|les|gli|della|het|een|mijn|voor|pour|avec|para|del|du|au|aux"
)
# Each is a name or an abbreviation too, as in "Die Hard" and "MIT". So it is filler only in lower case.
_LOWER_CASE_FILLER = re.compile(
    r"die|den|mit|am|im|um|el|l[aeo]?|l[ao]s|il|un|d[ei]|mi|ma|mon|mi[ao]|y|et|en"
)
# These say how a thing is had or done, and not which thing it is.
_COMMON = """
    i m ve s d t me am are were be been being have has had having do does did doing go goes going went get
    getting got like love enjoy hate prefer ever really very much so quite about from by or not no don any all
    what where who when which how tell told said say mention mentioned know live called named name take
    play watch listen read eat drink wear make stay keep good nice great little big long new old thing stuff
    kind sort favourite favorite food music film movie book novel show game podcast class you used into
    out off я мне меня не что где люблю нравится живу зовут очень
    ich mir mich wir sie er es bin sind habe hast nicht kein wo wer wie wann welche welcher mag gern gerne
    sehr heißt heiße wohne wohnt gesagt dass noch auch mal über
    weißt erzählt знаешь помнишь remember alles everything anything всё
    yo que qué dónde gusta muy je qui où aime très est che dove piace molto ik wat waar niet graag
"""
SHORTEST_CLAUSE = 3  # Words
_GERMAN_MONTH = "|".join(get_month_names(locale="de").values())  # The day before one ends in a full stop.
_BETWEEN_SENTENCES = rf"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\b\d\.)(?!(?<=\d\.) (?:{_GERMAN_MONTH})\b)\s+|\n+"
_BETWEEN_CLAUSES = r"(?:(?<=[,;:])|(?<= [-–—])) | (?=(?:but|aber|но|pero|mais|ma|maar) )"
_ACCENTS = str.maketrans("àáâäèéêëìíîïòóôöùúûü", "aaaaeeeeiiiioooouuuu")


def fold(text: str) -> str:
    """One spelling for upper and lower case, for both ways to encode an accent, and for the Russian ё."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("ё", "е")


def unaccented(folded: str) -> str:
    """As a stem is spelled: "Äpfel" are the plural of "Apfel", and many type "cafe" for "café"."""
    return folded if folded.isascii() else folded.translate(_ACCENTS)


def every(text: str) -> list[str]:
    """All of its words, folded."""
    return _WORD.findall(fold(text))


def split(text: str) -> list[str]:
    """The folded words, without articles and the like."""
    found = [word for word in every(text) if not _FILLER.fullmatch(word)]
    kept = (word for word in found if not _LOWER_CASE_FILLER.fullmatch(word) or _has_capital(word, text))
    return list(kept) or found


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word) or _LOWER_CASE_FILLER.fullmatch(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in split(text)]


def distinctive(text: str) -> list[str]:
    """The stems that tell this thing from others: "horror", of "watching horror films"."""
    return [one for one in stems(text) if one not in _common()]


def keys(subject: str) -> list[str]:
    """The distinctive stems, or the last stem if none is distinctive."""
    return distinctive(subject) or stems(subject)[-1:]


def names(text: str, subject: str) -> bool:
    """Whether the text has every key of the subject."""
    wanted = keys(subject)
    return bool(wanted) and has_all(text, wanted)


def has_all(text: str, wanted: Sequence[str]) -> bool:
    """Whether the text has each of these stems. Only words that begin right are stemmed, for speed."""
    folded = fold(text)
    plain = unaccented(folded)
    for one in wanted:
        if beginning(one) not in plain:
            return False
    found = _WORD.findall(folded)
    return all(
        _STARTS_UNSPACED.match(one)
        or any(unaccented(word).startswith(beginning(one)) and stem(word) == one for word in found)
        for one in wanted
    )


def count_of(text: str, wanted: Sequence[str]) -> int:
    """Return how many of these stems the text has. Only a text that may have one is stemmed, for speed."""
    plain = unaccented(fold(text))
    return len(set(wanted).intersection(stems(text))) if any(beginning(one) in plain for one in wanted) else 0


def same_word(one: str, other: str) -> bool:
    """Whether they are forms of one verb or noun, as "bought" and "buy" or "angerufen" and "anrufen" are."""
    one, other = fold(one), fold(other)
    if not (one.isalpha() and other.isalpha()):
        return one == other
    if stem(one) == stem(other):
        return True
    if is_russian(one) or is_russian(other):
        return is_russian(one) and is_russian(other) and _share_a_lemma(one, other, "ru")
    if _share_a_lemma(one, other, "en"):
        return True
    # The other dictionaries take seconds to load, so they are spared words that cannot be forms of one.
    shares_letters = any(unaccented(one)[at : at + 2] in unaccented(other) for at in range(len(one) - 1))
    if not shares_letters or (_is_english(one) and _is_english(other)):
        return False
    if one[:3] == other[:3] and max(len(one), len(other)) > 4:
        romance = any(
            _snowball(one, name) == _snowball(other, name) for name in ("spanish", "french", "italian")
        )
        return romance or _share_a_lemma(one, other, "de") or _share_a_lemma(one, other, "nl")
    return _share_a_lemma(one, other, "de")


def is_russian(word: str) -> bool:
    return "а" <= word[-1] <= "я"


def lemma(word: str, language: str) -> str:
    """Its dictionary form, folded. A language's dictionary is loaded at first use, and takes up to 20 MB."""
    return fold(simplemma.lemmatize(word, language, low_memory=True))


def is_plain(word: str, language: str = "en") -> bool:
    """Whether the dictionary has it in lower case, so that a capital need not make it a name."""
    form = word if language == "en" else word.lower()  # A German noun has a capital, and is no name.
    known = simplemma.is_known(form, language, low_memory=True)
    return known and simplemma.lemmatize(form, language, low_memory=True).islower()


def touches(text: str, subject: str) -> bool:
    """Whether the text has the subject's last key, or names a kind of it, as "latte" is of "coffee"."""
    wanted = keys(subject)
    return bool(wanted) and any(has_all(text, one) for one in [wanted[-1:], *map(stems, kinds_of(subject))])


def speaks_of_a_set(text: str) -> bool:
    return re.search(rf"\b(?:{SET})\b", fold(text)) is not None


def kinds_of(subject: str) -> list[str]:
    return _kinds().get(" ".join(keys(subject)), [])


def mentions(text: str, subject: str) -> bool:
    """As `touches`, and by the first key too: "the café thing" mentions "cafés in town"."""
    return touches(text, subject) or any(len(key) > 3 and has_all(text, [key]) for key in keys(subject)[:1])


def without(text: str, subjects: Iterable[str]) -> str:
    for subject in subjects:
        text = re.sub(rf"\b{re.escape(subject)}", " ", text, flags=re.IGNORECASE)
    return text


def capitalised(name: str) -> str:
    """A name that was typed in lower case, as it is written. "A small village" is no name."""
    if not name.islower() or _FILLER.fullmatch(name.split()[0]):
        return name
    titled = regex.sub(
        r"(?<![\w'’])\w+", lambda word: word[0] if is_filler(word[0]) else word[0].capitalize(), name
    )
    return titled[0].upper() + titled[1:]


def sentences(text: str) -> list[str]:
    """Split at line ends and after full stops, but not inside a quoted phrase."""
    return list(filter(None, split_text(_BETWEEN_SENTENCES, text.strip())))


def clauses(sentence: str) -> list[str]:
    """Split a sentence at its marks and before a "but". A piece of under three words joins a neighbour."""
    found: list[str] = []
    for piece in split_text(_BETWEEN_CLAUSES, flatten(sentence)):
        if found and min(len(piece.split()), len(found[-1].split())) < SHORTEST_CLAUSE:
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


@lru_cache(50_000)
def beginning(stem: str) -> str:
    """What every word with this stem begins with. "Curri" is from "curry", "die" from "dying"."""
    if stem in ("die", "lie", "tie", "sky"):
        return stem[0]
    return stem[:-1] if len(stem) > 2 and stem.endswith(("i", "e", "l")) else stem


@lru_cache(50_000)
def stem(word: str) -> str:
    """One rule serves all languages in Latin letters, since a word alone does not tell its language.

    The English stemmer takes the plurals in -s and -e off. German and Dutch need the -n gone too.
    """
    root = plain_stem(unaccented(word))
    if len(root) > 4 and root.endswith(("en", "ern", "eln")) and not _is_english(root):
        return plain_stem(root[:-1])
    return root


@lru_cache(50_000)
def plain_stem(word: str) -> str:
    """By the English or the Russian stemmer alone."""
    return _snowball(word, "russian" if is_russian(word) else "english") if word.isalpha() else word


def _share_a_lemma(one: str, other: str, language: str) -> bool:
    """A word can be its own lemma and another's form: "Buch" is a book, and "buch" an order to book."""
    return not {one, lemma(one, language)}.isdisjoint({other, lemma(other, language)})


def _snowball(word: str, language: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer(language).stemWord(word))


def _is_english(word: str) -> bool:
    return word.isascii() and simplemma.is_known(word, "en", low_memory=True)


def _has_capital(word: str, text: str) -> bool:
    return re.search(rf"\b({word.title()}|{word.upper()})\b", text) is not None


@cache
def _common() -> frozenset[str]:
    return frozenset(stems(_COMMON))


@cache
def _kinds() -> dict[str, list[str]]:
    table: dict[str, str] = tomllib.loads(files(__package__).joinpath("kin.toml").read_text("utf-8"))
    return {
        " ".join(keys(name)): f"{synonyms}, {kinds}".split(", ")
        for synonyms, kinds in table.items()
        for name in synonyms.split(",")
    }
