"""A second opinion on whether a thing is liked, from the words around it.

The tags go by a word's nearest neighbours, and the feeling is often at the other end of the sentence.
"""

from collections.abc import Sequence

from core.models.tagger import Span

LIKE, AGAINST = "like", ("dislike", "dropped")
SHARE = 0.4  # Of this opinion, beside that of the tags.


def is_one_sided(spans: Sequence[Span]) -> bool:
    """Whether they are tastes, and all for or all against. Only then does the whole sentence tell which."""
    slots = {span.slot for span in spans}
    return slots == {LIKE} or (bool(slots) and slots <= set(AGAINST))


def around(text: str, words: Sequence[tuple[int, int]], spans: Sequence[Span]) -> list[str]:
    """The words, with the things blanked out, since anything can be liked or not."""
    return ["§" if is_inside(start, spans) else text[start:end] for start, end in words]


def is_inside(place: int, spans: Sequence[Span]) -> bool:
    return any(one.start <= place < one.end for one in spans)
