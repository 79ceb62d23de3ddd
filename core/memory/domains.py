"""Which tastes bear on a request. Embeddings alone put "what shall I put on?" nowhere near "jazz"."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from core.language import words

AN_EXAMPLE = 0.4  # The cosine from which a taste is like an example.
AS_CLOSE = 0.04

Closeness = Callable[[str, str], float]


class Domain(BaseModel):
    asks: str
    examples: str
    also: list[str] = []  # A broad request takes in these, unless it names a narrower domain too.


@cache
def _table() -> dict[str, Domain]:
    table = tomllib.loads(files(__package__).joinpath("domains.toml").read_text("utf-8"))
    return {name: Domain(**fields) for name, fields in table.items()}


def of_request(text: str) -> set[str]:
    """The question counts first: in "I'm making dinner. What shall I listen to?" the food does not."""
    named = _named("".join(words.sentences(text)[-1:])) or _named(text)
    narrow = {name for name in named if not _table()[name].also}
    return narrow or named | {other for name in named for other in _table()[name].also}


def of_taste(subject: str, quote: str, closeness: Closeness) -> set[str]:
    best = {
        name: max(closeness(subject, example) for example in domain.examples.split(", "))
        for name, domain in _table().items()
        if domain.examples
    }
    least = max(max(best.values()) - AS_CLOSE, AN_EXAMPLE)
    said = [one for one in words.sentences(quote) if words.names(one, subject)]
    return {name for name, cosine in best.items() if cosine >= least} | _named(" ".join([subject, *said]))


def subjects(text: str) -> set[str]:
    """Return the domains and the wider subjects that a text touches on."""
    stems = set(words.stems(text))
    return _named(text) | {name for name, keys in _signs() if keys <= stems}


@cache
def _signs() -> list[tuple[str, set[str]]]:
    """Return each subject with the stems of each of its words and examples."""
    wider = tomllib.loads(files(__package__).joinpath("subjects.toml").read_text("utf-8"))
    listed = [*wider.items(), *((name, domain.examples) for name, domain in _table().items())]
    return [(name, set(words.stems(sign))) for name, signs in listed for sign in signs.split(",") if sign]


def _named(text: str) -> set[str]:
    return {name for name, one in _table().items() if re.search(rf"\b({one.asks})\b", text, re.IGNORECASE)}
