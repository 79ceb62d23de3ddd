"""Which language the user writes in."""

import re

from core.events import Input

_OTHER_CYRILLIC = re.compile("[іїєґўјљњћђ]", re.IGNORECASE)  # Letters that Russian does not have.


def locale_after(message: Input, locale: str | None) -> str | None:
    """Their app's language is the first guess, and what they write themselves corrects it."""
    text = message.text
    if message.forwarded or text.startswith("/") or _OTHER_CYRILLIC.search(text):
        return locale or message.locale
    russian = len(re.findall(r"\b[а-яё]{2,}", text, re.IGNORECASE))
    latin = len(re.findall(r"\b[a-z]{2,}", text, re.IGNORECASE))
    if russian > latin:
        return "ru"
    if latin > 2 and not russian:
        return message.locale or "en"
    return locale or message.locale
