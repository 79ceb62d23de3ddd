"""Holding what a small model writes to what it was told."""

import json
import re
from contextlib import suppress

from core.conversation.small_model.excerpts import GAP
from core.language import grounding
from core.models import screen, tagger
from core.models.calling import Call

_HOUR = re.compile(r"\s+at (\d{1,2}:\d\d)$")
_FIGURE = re.compile(r"(?<![\w-])\d+(?:[:.,]\d+)*(?: ?[ap]m\b)?(?![\w-])")


def grounded(call: Call, said: list[str]) -> Call | None:
    """Drop an allergy that nobody has told of, and a new event's hour that nobody has named."""
    with suppress(ValueError, TypeError, AttributeError):  # The loop reports such a mistake.
        given = json.loads(call.arguments)
        if given.get("kind") == "allergy":
            found = (told for line in said for told in screen.read(line).constraints)
            return call if any(told.chance >= tagger.POSSIBLE for told in found) else None
        hour = _HOUR.search(given.get("when", "")) if call.name == "add_event" else None
        if hour and grounding.adds_number(hour[1], " ".join(said)):
            given["when"] = given["when"].removesuffix(hour[0])
            return call._replace(arguments=json.dumps(given, ensure_ascii=False))
    return call


def with_blanks(draft: str, known: str) -> str:
    """Leave a gap for each sum, date or time that the model has made up. The user may send it unread."""

    def checked(figure: re.Match[str]) -> str:
        is_numbering = re.search(r"(?m)^\s*\Z", draft[: figure.start()]) and len(figure[0]) == 1
        return GAP if grounding.adds_number(figure[0], known) and not is_numbering else figure[0]

    return _FIGURE.sub(checked, draft)
