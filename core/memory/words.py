"""Whether a text is about a thing, judged by its words. It needs no model, so it can run inside a turn."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import regex
import snowballstemmer

# In these scripts no space marks the end of a word, so a word is looked for as a run of characters.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"{_UNSPACED}+|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+", regex.VERSION1)
_STARTS_UNSPACED = regex.compile(_UNSPACED)

_FILLER = re.compile(
    r"a|an|the|my|our|your|his|her|their|this|that|with|for|to|of|at|in|on|up|and|it|is|was|some"
    r"|мо[йяеюи]|сво[йеюи]|эт(?:[аио]|от|ом|ой|у|ого|их)|[вскуо]|на|по|за|для|про"
)
# These say how a thing is had or done, and not which thing it is.
_COMMON = """
    i m ve s d t me am are were be been being have has had having do does did doing go goes going went get
    getting got like love enjoy hate prefer ever really very much so quite about from by or not no don any all
    what where who when which how tell told said say mention mentioned know live called named name take
    play watch listen read eat drink wear make stay keep good nice great little big long new old thing stuff
    kind sort favourite favorite food music film movie book novel show game podcast class you used into
    out off я мне меня не что где люблю нравится живу зовут очень
"""


def fold(text: str) -> str:
    """One spelling for upper and lower case, for both ways to encode an accent, and for the Russian ё."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("ё", "е")


def split(text: str) -> list[str]:
    """The folded words, without articles and the like."""
    return [word for word in _WORD.findall(fold(text)) if not _FILLER.fullmatch(word)]


def stems(text: str) -> list[str]:
    return [_stem(word) for word in split(text)]


def distinctive(text: str) -> list[str]:
    """The stems that tell this thing from others: "horror", of "watching horror films"."""
    return [stem for stem in stems(text) if stem not in _common()]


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
    for stem in wanted:
        if beginning(stem) not in folded:
            return False
    found = _WORD.findall(folded)
    return all(
        _STARTS_UNSPACED.match(stem)
        or any(one.startswith(beginning(stem)) and _stem(one) == stem for one in found)
        for stem in wanted
    )


def touches(text: str, subject: str) -> bool:
    """Whether the text has the subject's last key, or names a kind of it, as "latte" is of "coffee"."""
    wanted = keys(subject)
    kinds = _kinds().get(" ".join(wanted), [])
    return bool(wanted) and any(has_all(text, one) for one in [wanted[-1:], *kinds])


def mentions(text: str, subject: str) -> bool:
    """As `touches`, and by the first key too: "the café thing" mentions "cafés in town"."""
    return touches(text, subject) or any(len(key) > 3 and has_all(text, [key]) for key in keys(subject)[:1])


def without(text: str, subjects: Iterable[str]) -> str:
    for subject in subjects:
        text = re.sub(rf"\b{re.escape(subject)}", " ", text, flags=re.IGNORECASE)
    return text


def sentences(text: str) -> list[str]:
    return [one for one in re.split(r"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\b\d\.)\s+|\n+", text.strip()) if one]


@lru_cache(50_000)
def beginning(stem: str) -> str:
    """What every word with this stem begins with. "Curri" is from "curry", and "die" from "dying"."""
    if stem in ("die", "lie", "tie", "sky"):
        return stem[0]
    return stem[:-1] if len(stem) > 2 and stem.endswith(("i", "e", "l")) else stem


@lru_cache(50_000)
def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    # A stemmer keeps state while it works, so threads cannot share one.
    stemmer = snowballstemmer.stemmer("russian" if "а" <= word[-1] <= "я" else "english")
    return str(stemmer.stemWord(word))


@cache
def _common() -> frozenset[str]:
    return frozenset(stems(_COMMON))


@cache
def _kinds() -> dict[str, list[list[str]]]:
    table: dict[str, str] = tomllib.loads(files(__package__).joinpath("kin.toml").read_text("utf-8"))
    return {
        " ".join(keys(name)): [stems(one) for one in f"{synonyms}, {kinds}".split(",")]
        for synonyms, kinds in table.items()
        for name in synonyms.split(",")
    }
