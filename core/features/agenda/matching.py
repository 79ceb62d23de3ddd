"""Which task, reminder or appointment some words mean."""

from collections.abc import Mapping
from typing import NamedTuple

from core.language import words
from core.language.text import flatten, links_in

_LIGHT_VERBS = words.stems("buy get do finish complete купить сделать закончить завершить")


class Subject(NamedTuple):
    text: str
    task: bool  # Something to do, so that its first word is likely a verb.

    def named_in(self, text: str) -> bool:
        """Whether the text has at least half of its words, leaving out a task's verb."""
        stems = words.stems(self.text)
        wanted = set(stems[1:] if self.task and len(stems) > 1 else stems)
        return bool(wanted) and 2 * len(wanted & set(words.stems(text))) >= len(wanted)


def identity(text: str) -> tuple[str, frozenset[str]]:
    """Return what two texts share if they are the same. Case counts only in a link's path."""
    return words.fold(flatten(text)), _paths(text)


def same_text(one: str, other: str) -> bool:
    return identity(one) == identity(other)


def has_links_of(text: str, description: str) -> bool:
    """Whether the text links to each page that the description does. Two pages can have the same words."""
    wanted = _paths(description)
    return not wanted or wanted <= _paths(text)


def find(texts: Mapping[int, str], description: str) -> list[int]:
    """The ids of the texts that equal the description, or else of those that have all of its words."""
    wanted = words.stems(description)
    containing = [
        number
        for number, text in texts.items()
        if words.has_all(text, wanted) and has_links_of(text, description)
    ]
    equal = [number for number in containing if same_text(texts[number], description)]
    return equal or (containing if wanted else [])


def same_matter(texts: Mapping[int, str], subject: str) -> list[int]:
    """The ids of those that say what the subject does: "milk" and "buy the milk", but not "oat milk"."""
    wanted = essence(subject)
    if not wanted:
        return []
    return [
        number
        for number, text in texts.items()
        if words.has_all(text, wanted) and essence(text) == wanted and has_links_of(text, subject)
    ]


def essence(text: str) -> list[str]:
    """Its stems, without an opening verb that says only that the thing is to be got or done."""
    stems = words.stems(text)
    return stems[1:] if len(stems) > 1 and stems[0] in _LIGHT_VERBS else stems


def _paths(text: str) -> frozenset[str]:
    """Return what follows the host in each of its links."""
    links = links_in(text) if "/" in text else ()
    return frozenset(filter(None, (link.split("://", 1)[-1].partition("/")[2].rstrip("/") for link in links)))
