"""Cutting a message into pieces, which are embedded, and passages, which are searched by their words."""

import re
from functools import lru_cache

from core.language import words

PLACES = 64  # No message has more pieces than this.
SHORTEST_PIECE = 30  # Characters. A shorter sentence joins the next.
LEEWAY = 300  # A sentence that runs on for longer is cut between words.
LONGEST_PASSAGE = 400

# They are in too many messages to tell one from another, and would slow a search down.
_FUNCTION_WORDS = """
    i m ve s d t ll re me we us you he she they them him am are were be been being have has had do does did
    can could would should will what where who when which how why about from by or as if so but not no don
    any there these those just also very really please tell told said say mention mentioned remind remember
    ich mir mich wir du sie er es bin sind war habe hat hast nicht wo wer wie wann welche welcher dass
    я мне меня мы ты не что где как когда кто какой и а но
"""
_SKIPPED = frozenset(_FUNCTION_WORDS.split())


def pieces(text: str) -> list[slice]:
    """Return where its sentences are. In a long text several make one piece, since each costs a vector."""
    least = max(SHORTEST_PIECE, len(text) // (PLACES - 1) + 1)
    start, most = rf"\S.{{{least},{least + LEEWAY}}}", least + LEEWAY
    pattern = rf"{start}?(?:(?<=[.!?…])(?<!\b[DM]r\.)(?=\s)|(?=\n)|$)|{start}(?=\s)|\S.{{0,{most}}}"
    return [slice(*found.span()) for found in re.finditer(pattern, text, re.DOTALL)]


def passages(spans: list[slice]) -> list[range]:
    """Return the places of each passage's pieces."""
    groups: list[range] = []
    for place, span in enumerate(spans):
        if groups and span.stop - spans[groups[-1][0]].start <= LONGEST_PASSAGE:
            groups[-1] = range(groups[-1][0], place + 1)
        else:
            groups.append(range(place, place + 1))
    return groups


def around(text: str, place: int, length: int) -> str:
    """Return a piece with as many of its neighbours as fit into so many characters."""
    spans = pieces(text)
    start, stop = spans[place].start, spans[place].stop
    for distance in range(1, len(spans)):
        for span in (spans[near] for near in (place + distance, place - distance) if 0 <= near < len(spans)):
            if max(stop, span.stop) - min(start, span.start) <= length:
                start, stop = min(start, span.start), max(stop, span.stop)
    return text[start:stop]


def terms(text: str) -> list[str]:
    """Return the stems by which a text is found."""
    return list(filter(None, map(_term, words.every(text))))


@lru_cache(50_000)
def _term(word: str) -> str:
    return "" if word in _SKIPPED or words.is_filler(word) else words.stem(word)
