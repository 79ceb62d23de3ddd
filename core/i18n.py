"""What Tact says, in the user's language. English is written in the code, and is each catalogue's key."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from importlib.resources import files

# The code of each language with a file in core/locales, and what people call it. English needs no file.
LANGUAGES = {"en": ("English", "английский"), "ru": ("Russian", "русский", "по-русски")}

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


@contextmanager
def speaking(language: Callable[[], str]) -> Iterator[None]:
    """It is asked for each phrase, so that a change of language is confirmed in the new one."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def tr(text: str, /, **values: object) -> str:
    text = catalogue(_language.get()()).get(text, text)
    return text.format(**values) if values else text


def mark(text: str) -> str:
    """For the catalogues' sake: `tr` will be given this text later."""
    return text


def code(language: str) -> str:
    """From a name, or a tag such as ru-RU. English stands in for a language without a catalogue."""
    wanted = language.casefold().strip(" .!")
    for known, names in LANGUAGES.items():
        if wanted.partition("-")[0] == known or wanted in map(str.casefold, names):
            return known
    return "en"


@cache
def catalogue(language: str) -> dict[str, str]:
    file = files("core") / "locales" / f"{language}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


def weekdays() -> list[str]:
    return tr("Mon Tue Wed Thu Fri Sat Sun").split()


def weekday_and_date(day: date) -> str:
    return f"{weekdays()[day.weekday()]} {day_and_month(day)}"


def day_and_month(day: date) -> str:
    return f"{day.day:02} {tr('Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec').split()[day.month - 1]}"


def short_date(day: date, today: date) -> str:
    return day_and_month(day) + f" {day.year}" * (day.year != today.year)
