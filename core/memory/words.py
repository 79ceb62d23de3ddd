"""Whether a text is about a thing, judged by its words. It needs no model, so it can run inside a turn."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

_FILLER = re.compile(
    r"a|an|the|my|our|your|his|her|their|this|that|with|for|to|of|at|in|on|up|and|it|is|was|some"
    r"|мо[йяеюи]|сво[йеюи]|эт\w+|[вскуо]|на|по|за|для|про"
)
_ENDING = r"(?<=\w{3})(ing|ed|es|e|s)$|(?<=\w\w)([аеиоуыэюя](ть|л[аи]?|[аеиоуюямйвх])?|ь)$"
# They say how a thing is had or done, and not which thing it is.
_PLAIN = """
    i m ve s d t me am are were be been being have has had having do does did doing go goes going went get
    getting got like love enjoy hate prefer ever really very much so quite about from by or not no don any all
    what where who when which how tell told said say mention mentioned know live called named name take
    play watch listen read eat drink wear make stay keep good nice great little big long new old thing stuff
    kind sort favourite favorite food music film movie book novel show game podcast class you used into
    out off я мне меня не что где люблю нравится живу зовут очень
"""


def stems(text: str) -> list[str]:
    words = re.findall(r"\w+", text.casefold().replace("ё", "е"))
    return [re.sub(_ENDING, "", word)[:6] for word in words if not _FILLER.fullmatch(word)]


def roots(text: str) -> list[str]:
    """Finer than stems: "jogging" meets "jog" and "curries" "curry", but "marathon" not "Marathi"."""
    return [_root(word) for word in re.findall(r"\w+", text.casefold()) if not _FILLER.fullmatch(word)]


def keys(subject: str) -> list[str]:
    """The roots that tell this thing from others: "horror", of "watching horror films"."""
    found = roots(subject)
    return telling(subject) or found[-1:]


def telling(text: str) -> list[str]:
    return [root for root in roots(text) if root not in _plain()]


def names(text: str, subject: str) -> bool:
    wanted = keys(subject)
    return bool(wanted) and set(wanted) <= set(roots(text))


def touches(text: str, subject: str) -> bool:
    """More loosely: by the last word of the thing, or by one of its kin, as "latte" is of "coffee"."""
    wanted, said = keys(subject), set(roots(text))
    kin = _kin().get(" ".join(wanted), [])
    return bool(wanted) and (wanted[-1] in said or any(set(one) <= said for one in kin))


def mentions(text: str, subject: str) -> bool:
    """More loosely still: by its first word too, as "the café thing" is about "cafés in town"."""
    first = [root for root in keys(subject)[:1] if len(root) > 3]
    return touches(text, subject) or not set(first).isdisjoint(roots(text))


def without(text: str, subjects: Iterable[str]) -> str:
    for subject in subjects:
        text = re.sub(rf"\b{re.escape(subject)}", " ", text, flags=re.IGNORECASE)
    return text


def sentences(text: str) -> list[str]:
    return [one for one in re.split(r"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\b\d\.)\s+|\n+", text.strip()) if one]


@lru_cache(20_000)
def _root(word: str) -> str:
    word = re.sub(r"(?<=\w{3})(ies|ie)$", "y", word.replace("ё", "е"))
    word = re.sub(r"(?<=\w\w)([bdgmnpt])\1(?=ing$|ed$)", r"\1", word)
    return word if word.endswith("ss") else re.sub(_ENDING, "", word)


@cache
def _plain() -> frozenset[str]:
    return frozenset(roots(_PLAIN))


@cache
def _kin() -> dict[str, list[list[str]]]:
    table: dict[str, str] = tomllib.loads(files(__package__).joinpath("kin.toml").read_text("utf-8"))
    return {
        " ".join(keys(name)): [roots(one) for one in f"{names}, {kin}".split(",")]
        for names, kin in table.items()
        for name in names.split(",")
    }
