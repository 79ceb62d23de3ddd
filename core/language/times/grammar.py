"""The canonical words, and tables of rules over them."""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
PARTS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 22}  # With the hour that each means alone.

WEEKDAY, MONTH, UNIT, PART = (f"(?:{'|'.join(names)})" for names in (WEEKDAY_NAMES, MONTHS, UNITS, PARTS))

Match = re.Match[str]
T = TypeVar("T")


class Context(NamedTuple):
    now: datetime
    zone: tzinfo | None  # For the caches, to which one moment in two zones is the same.
    day_first: bool  # In 4/5.
    hours_on_clock: bool
    clock_24: bool
    in_prose: bool = False  # Among other words, a bare number or length is no time.


Reader = Callable[[Match, Context], T | None]


class Rules(Generic[T]):
    """Of the rules that match a whole text, the first that gives a value counts."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, Reader[T]]] = []

    def add(self, *patterns: str) -> Callable[[Reader[T]], Reader[T]]:
        def register(reader: Reader[T]) -> Reader[T]:
            self._rules += [(pattern, reader) for pattern in patterns]
            return reader

        return register

    def read(self, text: str, context: Context) -> T | None:
        for pattern, reader in self._compiled:
            if (match := pattern.fullmatch(text)) and (value := reader(match, context)) is not None:
                return value
        return None

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Reader[T]]]:
        return [(re.compile(pattern), reader) for pattern, reader in self._rules]
