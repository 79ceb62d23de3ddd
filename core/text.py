"""Small helpers for users' text."""

import hashlib

_NONE = ("none", "nothing", "no", "-", "keine", "nichts", "nein", "нет", "ничего")


def flatten(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    """On one line, and cut short with an ellipsis if it has more characters than this."""
    text = flatten(text)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def upper_first(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest alone: German nouns keep their capitals."""
    return text[:1].upper() + text[1:]


def first_word(text: str) -> tuple[str, str]:
    """The first word in lower case, and the rest."""
    first, *rest = text.split(maxsplit=1) or [""]
    return first.casefold(), "".join(rest).strip()


def leading_id(text: str) -> tuple[str | None, str]:
    """The id that the text starts with, as in "#7", and the rest."""
    first, rest = first_word(text)
    return (first, rest) if first.startswith("#") else (None, text)


def unless_none(text: str) -> str:
    """On one line, or empty if it only says "none"."""
    return "" if text.casefold() in _NONE else flatten(text)


def digest(text: str) -> str:
    """It stands for a text in a key, and does not give the text away."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
