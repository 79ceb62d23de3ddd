"""Alarms and timers are reminders that have that word in their text."""

import re

from core.language import words
from core.language.i18n import mark

ALARM, TIMER, REMINDER = mark("Alarm"), mark("Timer"), mark("Reminder")

# How each word begins, in the languages that are read.
_WORDS = {
    TIMER: r"timer|countdown|таймер|temporizador|minuteu?r",
    ALARM: r"alarm|allarm|wake|waking|будильн|разбуд|\bбуди(?:те|ть)?\b|weck|wekker|\bwek\b|wakker"
    r"|despi?[eé]rt|r[ée]veil|svegli",
    REMINDER: r"remind|alert|напомин|напомн|erinner|recordat|rappel|promemori",
}
_SEVERAL = re.compile(
    r"\b(?:alarms|reminders|erinnerungen|(?:alle|keine) (?:\w+ )?wecker|будильник(?:и|ов)|напоминани[йя]"
    r"|alarmas|recordatorios|rappels|r[ée]veils|sveglie|wekkers|herinneringen)\b"
)


def speaks_of_several(text: str) -> bool:
    """Return whether the text has one of the three in the plural."""
    return _SEVERAL.search(words.fold(text)) is not None


def named_in(text: str) -> str | None:
    """The first of the three that the text speaks of."""
    found = {
        match.start(): kind for kind, forms in _WORDS.items() if (match := re.search(forms, words.fold(text)))
    }
    return found[min(found)] if found else None
