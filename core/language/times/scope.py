"""Words that say whether one time of a repeat is meant, or all of them."""

import re
from typing import Literal

from core.language.text import masked
from core.language.times.vocabulary import fold

Scope = Literal["one", "all"]

_ONE = (
    r"(?:just|only)(?: for)? (?:this|that|the next|the coming|next|one|once)(?: one| time| once| occurrence)?"
    r"(?! (?:\w+day|week|month|morning|evening))|this (?:once|time|occurrence)"
    r"|(?:the )?next (?:one|time|occurrence)|(?:one|a single) time|once|one[- ]off"
    r"|nur (?:d\w+ )?(?:dies|nächst|ein)\w*(?: mal)?|diesmal|einmal(?:ig)?|ausnahmsweise"
    r"|(?:dies|nächst)\w+ mal"
    r"|только (?:эт|ближайш|следующ|один)\w*(?: раз)?|(?:этот|один|следующий) раз|разово"
    r"|esta vez|cette fois|questa volta|deze keer"
)
_ALL = (
    r"from now on|for good|for ?ever|permanently|altogether|completely|entirely|always|going forward"
    r"|(?:in|for) (?:the )?future|any ?more|no (?:more|longer)|(?:never|ever) .*again"
    r"|stop (?:reminding|waking)|(?:every|each) time|series|all (?:of them|future|occurrences)|them all"
    r"|recurring|repeating"
    r"|ab (?:jetzt|sofort)|von (?:jetzt|nun) an|(?:für )?immer|dauerhaft|endgültig|komplett|ganz"
    r"|(?:zu)?künftig|in zukunft|(?:nicht|nie|kein\w*) .*mehr|hör\w* auf|serie|jedes mal"
    r"|навсегда|насовсем|совсем|полностью|всегда|теперь|отныне|впредь|больше не|перестань|хватит"
    r"|сери\w+|каждый раз"
    r"|(?:para )?siempre|de ahora en adelante|désormais|définitivement|série|(?:per )?sempre|d'ora in poi"
    r"|voortaan|voorgoed|reeks"
)
# With one of these, "stop reminding me" is not for good.
_FOR_A_WHILE = (
    r"while|whilst|during|until|till?|when|for now|time being|temporarily"
    r"|solange|während|bis|vorerst|erstmal|пока|временно|на время"
)
# These say so only in answer to the question.
_ONE_IN_ANSWER = (
    r"next|skip|single|this|nächst\w+|dies\w+|überspring\w*|ближайш\w+|следующ\w+|пропуст\w+|это\w?|один"
)
_ALL_IN_ANSWER = (
    r"all|whole|entire|every\w*|lot|alles?|ganze\w*|вс[еюя]|весь|целиком|tod[oa]s?|tou[st]|tutt[oi]"
)
_ONLY = r"just|only|nur|только|лишь|skip|one|no|nein|нет"
_NOT = r"not|don'?t|nicht|не"


def of(text: str) -> Scope | None:
    """Return which the words ask for, or None if they leave it open or say both."""
    meant = _scope(text, _ONE, _ALL)
    return None if meant == "all" and re.search(rf"\b(?:{_FOR_A_WHILE})\b", fold(text)) else meant


def of_answer(text: str) -> Scope | None:
    """Return which a reply to "the whole series, or the next one?" picks. What it denies does not count."""
    affirmed = re.sub(rf"\b(?:{_NOT}|keep|leave)\b[^,.;]*", "", fold(text))
    return _scope(affirmed, f"{_ONE}|{_ONE_IN_ANSWER}", f"{_ALL}|{_ALL_IN_ANSWER}")


def without_words(text: str) -> str:
    """Drop the words that only stress how much is meant: "only tomorrow" gives "tomorrow"."""
    return " ".join(re.sub(rf"\b(?:{_ALL}|this once|{_ONLY})\b", "", fold(text)).split()).strip(" ,.!")


def _scope(text: str, one: str, every: str) -> Scope | None:
    says_one, says_all = (bool(re.search(rf"\b(?:{words})\b", masked(fold(text)))) for words in (one, every))
    if says_one == says_all:
        return None
    return "one" if says_one else "all"
