"""Whether a sentence plainly likes or dislikes a thing, judged by its words alone.

It is a second opinion beside the tagger's, whose tags go by a word's nearest neighbours.
"""

import re
import tomllib
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from core.language import words


class Sign(Enum):
    LIKED = auto()
    DISLIKED = auto()  # By a word such as "hate", right beside it.
    DENIED = auto()  # By a mere "not", or from further off. "Can't get enough of" is such a case.
    UNSTATED = auto()
    MIXED = auto()
    PARTIAL = auto()  # The sentence is about a kind or a part of it, as "books with dragons" is of books.


# A sentence becomes a string of marks: T is the thing, the other capitals are the lists of liking.toml,
# and any other word is an x.
_MARKS = {"over": "O", "disliked": "D", "liked": "L", "negation": "N", "qualifier": "Q", "joint": "J"}
_MARKS |= {"contrast": "B", "aside": ""}
_PASSING = re.compile(
    r"(?:'d|would|feel|looks?) (?:\w+ )?(?:like|love)|n't (?:find|decide|know|remember|get)"
)


def sign(sentence: str, thing: str) -> Sign:
    marks = _marks(sentence, thing)
    if "T" not in marks:
        return Sign.UNSTATED
    before, _, after = marks.partition("T")
    before, after = before.rpartition("B")[2], after.partition("B")[0]
    # A list shares the verb before it, so the words that count start with the clause of the last such verb.
    own = re.search(r"(?:^|J)([^J]*[ODLN][^ODLN]*)$", before)
    before, after = own[1] if own else "", after.partition("J")[0]
    cues = set(before + after) & set("DLN")
    if re.search(r"xQ[^ODLN]*$", before):
        return Sign.PARTIAL
    if "O" in before or {"D", "N"} <= cues or {"D", "L"} <= cues:
        return Sign.MIXED
    if cues == {"L"}:
        return Sign.LIKED
    if (before and after.startswith("x")) or after.startswith("Q"):
        return Sign.PARTIAL
    if not cues:
        return Sign.UNSTATED
    return Sign.DISLIKED if re.search(r"DQ?$", before) else Sign.DENIED


def is_certain(sentence: str, thing: str, *, liked: bool) -> bool:
    """Say whether the words agree with a reader who found the thing liked, or disliked."""
    found = sign(sentence, thing)
    return found is Sign.LIKED if liked else found in (Sign.DISLIKED, Sign.DENIED)


def states_a_wish(text: str) -> bool:
    """Say whether users may be telling what they like, avoid or need. It casts a wide net."""
    folded = _folded(text)
    return all(_pattern(*names).search(folded) for names in (("self",), ("liked", "disliked", "wish")))


def plainly_states_a_wish(text: str) -> bool:
    """Say whether the word of liking or need comes right after the "I", as it does not in "I'd like to"."""
    own, cue = _pattern("self").pattern, _pattern("liked", "disliked", "wish").pattern
    pattern = rf"(?:(?!my |our |me ){own}(?:'[a-z]+)?(?: \w+){{0,3}}|{own}(?: \w+)?) {cue}"
    return re.search(pattern, _PASSING.sub("…", _folded(text))) is not None


def is_restriction(text: str) -> bool:
    """Say whether a wish rules something out."""
    return bool(_pattern("disliked", "negation", "over", "wish").search(_folded(text)))


def _marks(sentence: str, thing: str) -> str:
    groups = "|".join(f"(?P<{name}>{_pattern(name).pattern})" for name in _MARKS)
    scanner = rf"(?P<thing>(?<!\w){re.escape(_folded(thing))}(?!\w))|{groups}|(?P<word>[\w']+)|[,;:.!?(—–]"
    marks = _MARKS | {"thing": "T", "word": "x"}
    return "".join(
        marks[found.lastgroup] if found.lastgroup else "J" if found[0] == "," else "B"
        for found in re.finditer(scanner, _folded(sentence))
    )


def _folded(text: str) -> str:
    return words.fold(text).replace("’", "'")


@cache
def _pattern(*names: str) -> re.Pattern[str]:
    lists = tomllib.loads(files(__package__).joinpath("liking.toml").read_text("utf-8"))
    phrases = (" ".join(phrase.split()) for name in names for phrase in _folded(lists[name]).split(","))
    listed = "|".join(sorted(phrases, key=len, reverse=True)).replace("*", r"\w*")
    return re.compile(rf"(?<![\w'])(?:{listed})(?!\w)")
