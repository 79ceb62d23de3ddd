"""From a language's words to the canonical ones that the grammar reads. See vocabularies/README.md."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from datetime import tzinfo
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import NamedTuple

from babel import Locale
from babel.units import format_unit
from unicode_rbnf import FormatPurpose, RbnfEngine

from core.language.times import iso, zones
from core.language.times.grammar import MONTH, MONTHS, PART, UNIT, UNITS, WEEKDAY, WEEKDAY_NAMES
from core.language.words import is_plain

LANGUAGES = ("en", "ru", "de", "es", "fr", "it", "nl")
LONGEST = 120  # Characters in a line that is only a time.

_TOKEN = re.compile(r"\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}|\d+(?:[:./]\d+|,\d+(?![:.\d]))*|[^\W\d_]+|[^\s'’`]")
_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]")
_SILENT = frozenset('!?()"«»¿¡')
# Slips of spacing, and slashes between words. They are mended only in a line that is wholly a time.
_SLIPS = [
    (re.compile(r"(?<=\d) ?([:/]) ?(?=\d)"), r"\1"),
    (re.compile(r"(?<=\d)/([^\W\d]{3,9})/?"), r" \1 "),
    (re.compile(r"(?i)\b((?:mon|tue|wed|thu|fri|sat|sun)\w*) ?/"), r"\1, "),
]
_SHORT_ZONE = (
    r"(?P<zone>(?:utc|gmt)(?: ?[+-] ?\d\d?)?|[a-z]+/\w+|[ecmp][sd]?t|cest|cet|bst|msk|мск|eastern|pacific)"
)

# Rewrites that come before a language's own, and after them.
_FIRST = [
    (r"(\d+),(\d{3})", r"\1\2"),
    (r"(\d+),(\d+)", r"\1.\2"),
    (r"(\d+) (?:- )?th", r"\1th"),
    (r"(halfto|half|middle) -", r"\1"),
    (r"(\d+) (?:and )?1/2(?= $UNIT)", r"\1 and half"),
    (r"1/2(?= (?:of )?(?:a )?$UNIT)", "half"),
    (r"([13])/4(?= (?:of )?(?:a )?$UNIT)", r"\1 quarter"),
]
_LAST = [
    (r"(\d\d?\.\d\d?) \.(?!$)", r"on \1"),
    (r"(?<!at )(?<!at the )(\d\d?\.\d\d?)(?= at \d)", r"on \1"),
    (r"^(?:(?:for|during|in|of) )?the (day|week|month|weekend)$", r"this \1"),
    (r"more (\d+)$|(\d+) more$", r"\1\2 minute"),
    (r"the|more|\.|a (?=$WEEKDAY|weekend|workday)", ""),
    (r"(\w+) - ($UNIT)", r"\1 \2"),
    (r"(?<!\d )($UNIT|$WEEKDAY|weekend) (next|coming|last)(?! (?:$UNIT|$WEEKDAY|weekend|workday))", r"\2 \1"),
    (r"(?<!\d )(?:1 )?times (?:per|a|every)", "every"),
    (r"times every", "times per"),  # Several times a day is no rule that we can keep.
    (r"(?<=every )every", ""),
    (r"^(hour|minute)$", r"1 \1"),
    (r"^(?:on )?($MONTH)$", r"of \1"),
]


class Word(NamedTuple):
    start: int
    end: int
    meaning: str | None  # None if it is unknown.


def fold(text: str) -> str:
    """In lower case, with each character still in its place."""
    return "".join(character.lower()[0] for character in text).replace("ё", "е")


class Vocabulary:
    def __init__(self, language: str) -> None:
        source = tomllib.loads(
            (Path(__file__).with_name("vocabularies") / f"{language}.toml").read_text("utf-8")
        )
        locale, self._language = Locale(language), language
        self.compounds: bool = source.get("compounds", False)
        self.hours_on_clock: bool = source.get("hours_on_clock", False)
        self.clock_24: bool = source.get("clock_24", False)
        self.day_first = locale.date_formats["short"].pattern.startswith("d")
        own = [(one, meaning) for meaning, listed in source["words"].items() for one in _expand(listed)]
        entries = [*_names(locale, source.get("plural")), *_numbers(language), *own]
        self._meanings = {_key(one): meaning for phrase, meaning in entries for one in _spellings(phrase)}
        self._beginnings = {key[:n] for key in self._meanings for n in range(1, len(key) + 1)}
        self._rewrites = [(_compile(old), new) for old, new in [*_FIRST, *source["rewrites"], *_LAST]]
        places = [rf"(?P<zone>[^\W\d][\w/-]{{,40}}(?: [\w-]{{1,40}}){{{more}}})" for more in (2, 1, 0)]
        named = [pattern.format(place) for pattern in source["zones"] for place in places]
        self._zones = [re.compile(rf"(?:{one})(?![\w:+-])") for one in [*named, _SHORT_ZONE]]

    def translate(self, line: str, *, typos: bool = False) -> str | None:
        """None if a word is unknown."""
        meanings = []
        for word in self.words(" ".join(fold(line).split()), typos=typos):
            if word.meaning is None:
                return None
            meanings.append(word.meaning)
        return self.join(meanings)

    def join(self, meanings: list[str]) -> str:
        text = " ".join(" ".join(meanings).strip(", ").split())
        for pattern, replacement in self._rewrites:
            if pattern.search(text):  # Few match, and to search is quicker than to substitute.
                text = " ".join(pattern.sub(replacement, text).split())
        return text

    def words(self, text: str, *, typos: bool = False) -> Iterator[Word]:
        """`text` is folded. A phrase such as "day after tomorrow" is one word."""
        tokens = list(_TOKEN.finditer(text))
        plain = [_plain(token[0]) for token in tokens]
        end = 0
        for n, token in enumerate(tokens):
            if token.start() < end:
                continue
            length, meaning = self._phrase(plain[n:])
            end = tokens[n + length - 1].end()
            if meaning is None:
                meaning = self._single(plain[n], plain[n - 1] if n else "", typos)
            zone = self._zone(text, token.start()) if n and token[0].isalpha() else None
            if zone and (meaning is None or zone.end > end):
                _, end, meaning = zone
            yield Word(token.start(), end, meaning)

    def _phrase(self, tokens: list[str]) -> tuple[int, str | None]:
        """How many tokens the longest known phrase takes, and its meaning."""
        key: tuple[str, ...] = ()
        found: tuple[int, str | None] = (1, None)
        for length, token in enumerate(tokens, 1):
            if key and token in "-.":
                continue
            key += (token,)
            if key not in self._beginnings:
                break
            if key in self._meanings:
                found = length, self._meanings[key]
        return found

    def _single(self, token: str, previous: str, typos: bool) -> str | None:
        if token[0].isdecimal():
            return token if token.isascii() and len(token) <= 10 else None
        if token in ("st", "nd", "rd", "th") and previous.isdecimal():
            return "th"
        if token in ",.-–—":
            return token if token in ",." else "-"
        if token in _SILENT:
            return ""
        if self.compounds and (both := self._split(token, shortest=3)):
            return both
        if typos and (meaning := self._corrected(token)):
            return meaning
        both = self._split(token, shortest=2) if typos and self._language == "en" else None
        return both if both and not is_plain(token) else None  # "Often" is not "of ten".

    def _split(self, token: str, shortest: int) -> str | None:
        """Return the meaning of two words that are written as one."""
        for cut in range(shortest, len(token) - shortest + 1):
            first, second = self._meanings.get((token[:cut],)), self._meanings.get((token[cut:],))
            if first and (second or token[cut:] == "ish"):
                return f"{first} {second or ''}"
        return None

    def _corrected(self, token: str) -> str | None:
        """The meaning of the long words that are one slip away, if they agree."""
        meanings = {meaning for near in _shortened(token) for meaning in self._near.get(near, ())}
        return meanings.pop() if len(meanings) == 1 else None

    @cached_property
    def _near(self) -> dict[str, set[str]]:
        near = defaultdict(set)
        for (word, *more), meaning in self._meanings.items():
            if len(word) >= 6 and not more and meaning and not re.fullmatch(r"[\d.]+(?:th)?", meaning):
                for one in _shortened(word):
                    near[one].add(meaning)
        return near

    def _zone(self, text: str, position: int) -> Word | None:
        for pattern in self._zones:
            if (match := pattern.match(text, position)) and (zone := zones.find(match["zone"])):
                return Word(position, match.end(), f"zone={zone}")
        return None


@cache
def of(language: str) -> Vocabulary:
    return Vocabulary(language)


def translations(
    line: str, language: str | None, zone: tzinfo | None = None
) -> Iterator[tuple[str, Vocabulary]]:
    """In each language that knows all the words, the given one first. Typos are the last resort."""
    if len(line) > LONGEST:
        return
    line, known = iso.in_words(line, zone), False
    for slip, mended in _SLIPS:
        line = slip.sub(mended, line)
    for typos in (False, True):
        for code in () if known else sorted(LANGUAGES, key=lambda code: code != language):
            if text := of(code).translate(line, typos=typos):
                known = True
                yield text, of(code)


def _numbers(language: str) -> Iterator[tuple[str, str]]:
    engine = RbnfEngine.for_language(language)
    for purpose, numbers, ending in (
        (FormatPurpose.ORDINAL, range(1, 32), "th"),
        (FormatPurpose.CARDINAL, [*range(100), 120], ""),
    ):
        for n in numbers:
            for spelled in set(engine.format_number(n, purpose).text_by_ruleset.values()):
                yield spelled, f"{n}{ending}"


def _names(locale: Locale, plural: str | None) -> Iterator[tuple[str, str]]:
    for unit in UNITS:
        for n in (1, 2, 5):
            yield format_unit(n, f"duration-{unit}", "long", locale=locale).removeprefix(str(n)), unit
            if unit in ("minute", "hour"):
                yield format_unit(n, f"duration-{unit}", "short", locale=locale).removeprefix(str(n)), unit
                yield format_unit(n, f"duration-{unit}", "narrow", locale=locale).removeprefix(str(n)), unit
    for width in ("abbreviated", "wide"):
        for context in ("format", "stand-alone"):
            months = {name: MONTHS[n - 1] for n, name in locale.months[context][width].items()}
            days = {name: WEEKDAY_NAMES[n] for n, name in locale.days[context][width].items()}
            # Spanish "mar" is both.
            yield from ((name, (months | days)[name]) for name in months.keys() ^ days.keys())
    for n, name in locale.days["format"]["wide"].items():
        if plural and not name.endswith(plural):
            yield name + plural, f"every {WEEKDAY_NAMES[n]}"


def _expand(listed: str) -> Iterator[str]:
    for phrase in listed.split(";"):
        if braces := re.search(r"\{(.*?)\}", phrase):
            for choice in braces[1].split(","):
                yield from _expand(phrase[: braces.start()] + choice + phrase[braces.end() :])
        else:
            yield phrase


def _spellings(phrase: str) -> set[str]:
    """Also as typed without umlauts or apostrophes."""
    phrase = fold(phrase).replace("\N{SOFT HYPHEN}", "")
    return {phrase, phrase.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"), phrase.replace("'", "")}


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(_plain(token) for token in _TOKEN.findall(phrase) if token not in "-.")


def _plain(token: str) -> str:
    """Without the accents on Latin letters."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", token.casefold()))


def _shortened(word: str) -> set[str]:
    """The word, and the word without any one letter but its first."""
    return {word[:n] + word[n + 1 :] for n in range(1, len(word) + 1)}


def _compile(pattern: str) -> re.Pattern[str]:
    """It matches whole words."""
    pattern = Template(pattern).safe_substitute(WEEKDAY=WEEKDAY, MONTH=MONTH, UNIT=UNIT, PART=PART)
    return re.compile(rf"(?<!\S)(?:{pattern})(?:(?!\S)|(?<= ))")
