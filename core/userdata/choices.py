"""Reading a choice among numbered options, such as "1 and 3", "all but 2" or "keep the flight"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

from core.actions import waiting
from core.language import words
from core.language.times import numbers

LONGEST = 20  # Words. A longer message is about something else.

_ALL = "all everything both alle alles beide beides все оба обе"
_ONLY = "only just nur только лишь"
_ALSO = "also too plus well auch dazu тоже также"
_BUT = "but aber но"
_KEEP = "except not don dont keep without leave ausser nicht behalte behalten lass ohne кроме не оставь без"
_MORE = "more others other rest show matches mehr andere anderen weitere zeig еще остальные остальное покажи"
_DELETE = "delete remove erase lösche lösch löschen entferne удали удалить удаляй сотри"
_FORGET = "forget vergiss vergessen забудь забыть"
_HESITANT = "hm hmm oh ah um wait actually ach äh moment ой хм ну стоп"
_POLITE = """please thanks ok okay sure go ahead them these those one ones number numbers item items
    as t me do
    bitte danke sie es die den nummer nr пожалуйста спасибо и а их его номер пункт"""


class Option(NamedTuple):
    text: str
    offered: bool  # A plain "yes" takes it.
    guarded: bool  # "All" does not take it, unless it is offered.


class _Picks(NamedTuple):
    """What a part of the answer points to."""

    numbers: list[int]  # From 1. The last is -1.
    words: list[str]

    def among(self, options: Sequence[Option]) -> set[int] | None:
        """Return the places, or None if a word fits no option."""
        places = {number - 1 if number > 0 else len(options) - 1 for number in self.numbers}
        fitting = [
            {place for place, option in enumerate(options) if words.names(option.text, word)}
            for word in self.words
        ]
        if not all(fitting):
            return None
        return places | (set.intersection(*fitting) or set.union(*fitting)) if fitting else places


@dataclass(frozen=True)
class Choice:
    taken: _Picks
    kept: _Picks
    agrees_in_part: bool = False  # It is a yes with a reservation.
    declines: bool = False
    wants_more: bool = False  # It asks to see further options.
    takes_all: bool = False
    adds: bool = False  # What it takes comes on top of what is offered.
    is_final: bool = False  # It leaves no doubt, and so needs no second question.

    @property
    def numbers(self) -> list[int]:
        return [*self.taken.numbers, *self.kept.numbers]

    def among(self, options: Sequence[Option]) -> list[int] | None:
        """Return the places of the chosen options, or None if its words fit none."""
        taken, kept = self.taken.among(options), self.kept.among(options)
        if taken is None or kept is None:
            return None
        if self.adds or not taken:
            taken |= {place for place, option in enumerate(options) if option.offered}
        if self.takes_all:
            taken |= {place for place, option in enumerate(options) if not option.guarded}
        return sorted(taken - kept)


def read(text: str) -> Choice | None:
    """Return the choice that the text makes, or None if it is about something else."""
    said = words.every(re.sub(r"\b(\d{1,3}) ?[-–] ?(\d{1,3})\b", _spelled_out, text))
    said = list(dropwhile(_HESITANT.split().__contains__, said))
    if not said or len(words.every(text)) > LONGEST:
        return None
    answer = waiting.yes_or_no(text)
    opening = waiting.yes_or_no(said[0]) if answer is None else answer
    said = [] if answer is not None else said[opening is not None :]
    if _has(said, _ONLY) and not _has(said, _KEEP):  # As in "yes, but only the first".
        said = [word for word in said if word not in _BUT.split()]
    cut = next((place for place, word in enumerate(said) if _has([word], _KEEP, _BUT)), len(said))
    before, after = said[:cut], said[cut:]
    taken, kept = _picks(before), _picks(after)
    in_words, points = bool(taken.words or kept.words), any([*taken, *kept])
    narrows = _has(said if opening else said[:2] + said[-1:], _ONLY, _KEEP, _BUT, _ALSO, _ALL)
    if in_words and not (narrows or opening):
        return None
    if not points and (opening is False or (after and not (before or opening))):
        return Choice(taken, kept, declines=True)
    if not points and _has(said, _MORE):
        return Choice(taken, kept, wants_more=True)
    takes_all = _has(before, _ALL)
    orders = bool(opening or taken.numbers or takes_all or _has(before, _DELETE))
    if not (orders or points or _has(said, _FORGET)):
        return None
    is_mixed = _has(after, _DELETE, _FORGET, _ONLY, _ALSO) or (bool(after) and not kept.numbers)
    adds = _has(before, _ALSO) or (bool(opening) and not _has(before, _ONLY) and _has(before, "and und и"))
    is_final = orders and not (in_words or is_mixed or text.rstrip().endswith("?"))
    return Choice(taken, kept, bool(opening) and narrows, takes_all=takes_all, adds=adds, is_final=is_final)


def _picks(said: list[str]) -> _Picks:
    known = (_ALL, _ONLY, _ALSO, _BUT, _KEEP, _MORE, _DELETE, _FORGET, _POLITE)
    rest = [word for word in said if not (_has([word], *known) or words.is_filler(word))]
    places = {word: numbers.ordinal(word) for word in rest}
    return _Picks(list(filter(None, places.values())), [word for word in rest if not places[word]])


def _has(said: list[str], *vocabularies: str) -> bool:
    return any(word in vocabulary.split() for vocabulary in vocabularies for word in said)


def _spelled_out(span: re.Match[str]) -> str:
    """ "2-4" is 2, 3 and 4."""
    return " ".join(map(str, range(int(span[1]), int(span[2]) + 1))) or span[0]
