"""Which language the user writes in."""

import re

from core.conversation.commands import is_command
from core.conversation.fast_path.reading import Reading
from core.events import Input
from core.language.i18n import LANGUAGES

_OTHER_CYRILLIC = re.compile("[іїєґўјљњћђ]", re.IGNORECASE)  # Letters that Russian does not have.


def locale_after(message: Input, reading: Reading, locale: str | None) -> str | None:
    """Their app's language is the first guess, and what they write themselves corrects it."""
    text = message.text
    if message.forwarded or is_command(text) or _OTHER_CYRILLIC.search(text):
        return locale or message.locale
    russian = len(re.findall(r"\b[а-яё]{2,}", text, re.IGNORECASE))
    latin = len(re.findall(r"\b[a-zà-ÿß]{2,}", text, re.IGNORECASE))
    if russian > latin:
        return "ru"
    if latin > 2 and not russian and reading.language in LANGUAGES:
        return reading.language
    return locale or message.locale
