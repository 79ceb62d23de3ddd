"""Splitting a text that is too long for one message."""

from collections.abc import Callable, Iterator

from core.language.text import LONGEST_PHRASE, masked, tokens


def pieces(text: str, limit: int, escape: Callable[[str], str] = str) -> Iterator[str]:
    """Yield escaped pieces that fit the limit, whether the service counts code points or UTF-16 units."""
    while text.strip():
        end = _cut(text, limit)
        while (excess := len(escape(text[:end]).encode("utf-16-le")) // 2 - limit) > 0:
            end = _cut(text, end - (excess + 1) // 2)  # A character takes two units at most.
        if text[:end].strip():  # No service takes a blank message.
            yield escape(text[:end])
        text = text[end:]


def _cut(text: str, most: int) -> int:
    """Return the best place to cut: after a line, or else a word. A token is cut only if it cannot fit."""
    if len(text) <= most:
        return len(text)
    near = text[: 2 * most + LONGEST_PHRASE]
    outside = masked(near)
    for separator in "\n ":
        if (place := outside.rfind(separator, most // 2, most)) >= 0:
            return place + 1
    return next((start for start, end in tokens(near) if 0 < start < most < end), most)
