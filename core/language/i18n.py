"""What Tact says, in the user's language. English is written in the code, and is each catalogue's key."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from babel import Locale, dates, lists, units

# The code of each language with a file in core/locales, and what people call it. English needs no file.
LANGUAGES = {
    "en": ("English", "Englisch", "английский"),
    "de": ("German", "Deutsch", "немецкий"),
    "ru": ("Russian", "Russisch", "русский"),
}
STEM = 5  # Letters of a language's name, which Russian inflects.


class _DateStyle(NamedTuple):
    """In Babel's patterns."""

    weekday: str = "EEE"
    day_and_month: str = "dd MMM"


_DATE_STYLES = {"de": _DateStyle("EEE,", "dd. MMM")}

_language: ContextVar[Callable[[], str]] = ContextVar("language", default=lambda: "en")


@contextmanager
def speaking(language: Callable[[], str]) -> Iterator[None]:
    """`language` is called for each phrase, so that a change of language is confirmed in the new one."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def tr(text: str, /, **values: object) -> str:
    translated: str = catalogue(current_language()).get(text, text)
    return translated.format(**values) if values else translated


def tr_count(one: str, other: str, n: int, /, **values: object) -> str:
    """A phrase whose form depends on the number `{n}`. A catalogue lists its forms under `other`."""
    forms = catalogue(current_language()).get(other, {"one": one, "other": other})
    text: str = forms.get(_locale(current_language()).plural_form(n), other)
    return text.format(n=n, **values)


def mark(text: str) -> str:
    """Marks a text that `tr` is given later, so that the catalogues' test finds it."""
    return text


def code(language: str) -> str:
    """From a name, or a tag such as ru-RU. English stands in for a language without a catalogue."""
    wanted = language.casefold().strip(" .!").removeprefix("по-")
    for known, names in LANGUAGES.items():
        if wanted.partition("-")[0] == known or wanted[:STEM] in (one[:STEM].casefold() for one in names):
            return known
    return "en"


@cache
def catalogue(language: str) -> dict[str, Any]:
    file = files("core") / "locales" / f"{language}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


def weekdays() -> list[str]:
    """Their short names, from Monday on."""
    names = dates.get_day_names("abbreviated", locale=_locale(current_language()))
    return [names[day] for day in range(7)]


def weekday(day: date) -> str:
    return _format(day, "cccc", current_language()).capitalize()


def day_and_month(day: date) -> str:
    return _format(day, _date_style().day_and_month, current_language())


def short_date(day: date, today: date) -> str:
    """With the year, unless it is this one."""
    return day_and_month(day) if day.year == today.year else f"{day_and_month(day)} {day.year}"


def weekday_and_date(day: date, today: date) -> str:
    return f"{_format(day, _date_style().weekday, current_language())} {short_date(day, today)}"


def length(span: timedelta) -> str:
    """In the units that it needs, such as "1 hr 30 min"."""
    hours, minutes = divmod(span.seconds // 60, 60)
    amounts = {"day": span.days, "hour": hours, "minute": minutes}
    locale = _locale(current_language())
    return " ".join(
        units.format_unit(amount, f"duration-{unit}", length="short", locale=locale)
        for unit, amount in amounts.items()
        if amount
    )


def listed(items: Sequence[str]) -> str:
    """Return them as a sentence has them: "milk, eggs and flour"."""
    return lists.format_list(items, locale=_locale(current_language()))


def city(zone: str) -> str:
    if zone.startswith("Etc/GMT"):  # These names invert the sign.
        return "UTC" + zone.removeprefix("Etc/GMT").translate(str.maketrans("+-", "-+"))
    if "/" not in zone:
        return zone
    return dates.get_timezone_location(zone, locale=_locale(current_language()), return_city=True)


def current_language() -> str:
    return _language.get()()


def _date_style() -> _DateStyle:
    return _DATE_STYLES.get(current_language(), _DateStyle())


@lru_cache(2000)
def _format(day: date, pattern: str, language: str) -> str:
    return dates.format_date(day, pattern, locale=_locale(language))


@cache
def _locale(language: str) -> Locale:
    return Locale(language)
