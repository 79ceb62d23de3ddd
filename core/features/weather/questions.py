"""The places that a question about the weather names."""

import re
from datetime import datetime
from typing import NamedTuple

from core.features.weather import units
from core.language import words
from core.language.text import flatten
from core.language.times import finding, zones

MOST = 3  # Places in one answer.
LONGEST = 4  # Words of a name.

_NOUN = re.compile(
    r"weather|forecast|temperature|\w*wetter\w*|temperatur|погод\w+|прогноз\w*|температур\w+", re.I
)
_WEATHER = re.compile(
    rf"\b(?:{_NOUN.pattern}|rain(?:s|y|ing)?|snow(?:s|y|ing)?|sunny|cloudy|windy|stormy|umbrella"
    r"|regen\w*|regne[tn]|schne(?:e|it|ien)|sonnig|windig"
    r"|дожд\w+|снег\w*|солнечно|зонт\w*|жарко|тепло|холодно)\b",
    re.IGNORECASE,
)
_FEELS = re.compile(r"\b(?:hot|warm|cold|chilly|freezing|heiß|kalt)\b", re.IGNORECASE)  # If "it" does.
_IN_GENERAL = re.compile(
    r"\b(?:why|usually|typical\w*|average|climate|warum|normalerweise|klima|почему|обычно|климат)\b"
    r"|\d ?(?:°|degrees |grad )? ?(?:[cf]|celsius|fahrenheit) (?:in|to|into) ",
    re.IGNORECASE,
)
_HERE = re.compile(r"\b(?:here|hier|здесь|тут|у нас)\b(?! (?:in|в) )", re.IGNORECASE)
_AT_HOME = re.compile(
    r"(?:(?:at|in|my|our|the|user's|own|current) )*(?:home|outside|local|location|town|city|place|area)"
    r"|zu ?hause|draußen|дома|на улице",
    re.IGNORECASE,
)
_SURELY_A_PLACE = {"in", "near", "в", "во"}
_PERHAPS_A_PLACE = {
    "for",
    "at",
    "to",
    "around",
    "about",
    "on",
    "für",
    "nach",
    "bei",
    "auf",
    "для",
    "на",
    "под",
}
_AND = {"and", "or", "und", "oder", "и", "или"}
_INSIDE_A_NAME = {"am", "an", "der", "im", "de", "del", "da", "do", "di", "la", "le", "upon", "on", "of"}
# No name begins with one of these, and each ends a name that is typed in lower case.
_NO_NAME = re.compile(
    r"the|an?|my|our|your|his|her|their|this|that|these|next|is|it|be|will|like|now|right|at|so|if|when|because"
    r"|but|then|later|there|here|over|during|please|pls|thanks|i|i'\w+|we|me|us|\w+['’]s|what|how|about|morning"
    r"|afternoon|evening|night|weekend|week|degrees|looking|going|de[rmn]|die|das|ein\w*|mein\w*|unser\w*|am|es"
    r"|ist|wird|aus|sein|gerade|jetzt|bitte|denn|grad|мо[её]м|наш\w+|эт\w+|будет|сейчас|пожалуйста|а|там"
    r"|выходны\w+|недел\w+|градусах",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\b(?:St|Ft|Mt)\.|(?<=[a-z] )The [A-Z]\w+|(?:[A-Z]\.){2}|[^\W\d_][\w'’-]*|\S")


class Place(NamedTuple):
    name: str  # Perhaps with its region, after a comma.
    is_sure: bool  # Otherwise the words count only if a town has just that name.

    @property
    def spellings(self) -> list[str]:
        """Give the forms to look up. Russian declines a name, and the service matches one by its start."""
        if not words.is_russian(self.name.casefold()):
            return [self.name]
        lemmas = re.sub(r"\w+", lambda word: words.lemma(word[0].casefold(), "ru"), self.name)
        return list(dict.fromkeys([lemmas, self.name.casefold(), self.name.casefold()[:-1]]))

    def is_called(self, town: str) -> bool:
        return words.stems(self.name.partition(",")[0]) == words.stems(town)


def speaks_of_weather(text: str) -> bool:
    is_felt = _FEELS.search(text) and re.search(r"\b(?:it|es)\b", text, re.IGNORECASE)
    return bool(is_felt or _WEATHER.search(text))


def means_here(place: str) -> bool:
    """Tell whether what a model gives for a town is only a word such as "home" or "outside"."""
    return bool(_HERE.fullmatch(place) or _AT_HOME.fullmatch(place))


def is_general(question: str) -> bool:
    """Tell whether it asks for a cause, the climate or a conversion, which no forecast answers."""
    return _IN_GENERAL.search(question) is not None


def places(question: str, now: datetime) -> list[Place]:
    """Find the towns that a question is about. Of several phrases, the surest and last counts."""
    tokens = [] if _HERE.search(question) else _tokens(question, now)
    found: list[list[Place]] = []
    for index, token in enumerate(tokens):
        before = token.casefold()
        if before in _SURELY_A_PLACE | _PERHAPS_A_PLACE or (index == 0 and before in _AND):
            found.append(_listed(tokens[index + 1 :], is_sure=before in _SURELY_A_PLACE))
        elif _NOUN.fullmatch(token):  # As in "weather Lisbon", or "Lisbon weather".
            start = index
            while start and _is_word(tokens[start - 1]) and index - start < LONGEST:
                start -= 1
            found[:0] = [_listed(part, is_sure=False) for part in (tokens[start:index], tokens[index + 1 :])]
    named = [towns for towns in reversed(found) if towns]
    return max(named, key=lambda towns: towns[0].is_sure, default=[])[:MOST]


def without_places(question: str, now: datetime) -> str:
    for place in places(question, now):
        question = re.sub(rf"(?:\b(?:in|near|for|at|в|во) )?{re.escape(place.name)}", "", question)
    return flatten(question)


def only_names_a_place(question: str, now: datetime) -> bool:
    """Tell whether it is a follow-up such as "and in Paris?"."""
    rest = _tokens(without_places(question, now), now)
    return bool(places(question, now)) and not any(map(_is_word, rest))


def _tokens(question: str, now: datetime) -> list[str]:
    """Split into words and marks. Each time becomes a mark, so that it ends a name."""
    text = flatten(question)
    for run in reversed(list(finding.runs(finding.fold(text), now))):
        text = f"{text[: run.start]} ; {text[run.end :]}"
    return _TOKEN.findall(text)


def _listed(tokens: list[str], *, is_sure: bool) -> list[Place]:
    """Read the names that the tokens begin with, as in "Portland, ME and Boston"."""
    name, rest = _name(tokens)
    if not name:
        return []
    if rest[:1] == [","]:
        region, after = _name(rest[1:])
        if region[:1].isupper() or (
            region and not any(map(_is_word, after[:1])) and not words.is_plain(region)
        ):
            name, rest = f"{name}, {region}", after
    others = _listed(rest[1:], is_sure=False) if rest and rest[0].casefold() in _AND else []
    is_ordinary = (name.islower() or not is_sure) and all(map(_is_ordinary, name.casefold().split()))
    if is_ordinary and not zones.find(name) and " " not in name:
        return []
    return [Place(name, is_sure and not is_ordinary), *others]


def _name(tokens: list[str]) -> tuple[str, list[str]]:
    """Split off the first name. One that begins with a capital ends where the capitals do."""
    length = 0
    for index, token in enumerate(tokens[:LONGEST]):
        if _is_word(token) and (token[0].isupper() or tokens[0].islower()):
            length = index + 1
        elif not (length and tokens[0][0].isupper() and token in _INSIDE_A_NAME):
            break
    return " ".join(tokens[:length]), tokens[length:]


def _is_word(token: str) -> bool:
    """Tell whether it can be a part of a name. "ME" and "IN" are states."""
    if len(token) == 2 and token.isupper():
        return True
    is_small = token.casefold() in _SURELY_A_PLACE | _PERHAPS_A_PLACE | _AND or _NO_NAME.fullmatch(token)
    return token[0].isalpha() and not (
        is_small or _WEATHER.fullmatch(token) or _FEELS.fullmatch(token) or units.is_scale(token)
    )


def _is_ordinary(word: str) -> bool:
    return words.is_plain(word, "ru" if words.is_russian(word) else "en")
