"""The polite words around an order."""

import re

from core.text import flatten

OPENING = (
    r"(?:(?:please?|pl[sz]|hey|hi|ok|okay|tact|actually|also|now|oh|just|and|пожалуйста|и|а)\b[ ,!]*)*"
    r"(?:(?:can|could|would|will) (?:you|u) (?:please |just )*|i(?:'d like| would like| want| need) you to )?"
)
_CLOSING = r"(?:[ ,.!?]|\b(?:please|pls|thanks|thank you|пожалуйста|спасибо))*"


def bare(text: str) -> str:
    """On one line, and without them."""
    text = re.sub(rf"^{OPENING}", "", flatten(text.replace("’", "'")), flags=re.IGNORECASE)
    ending = re.search(rf"{_CLOSING}$", text[-60:], re.IGNORECASE)
    return text[: len(text) - len(ending[0])] if ending else text
