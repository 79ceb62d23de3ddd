"""Answering thanks and assent in code. A small model would look for something to go ahead with."""

import re

from core.actions import Offer, waiting
from core.events import Text
from core.language.i18n import tr
from core.language.meanings import Closeness, kind_of
from core.store.tables import Kind, Message

LONGEST = 100  # Characters


def answer(event: Text, last: Message | None, closeness: Closeness) -> str | Offer:
    """Return the answer to a message that only closes the exchange, and nothing for any other."""
    labels = {part.label for part in event.gist.parts}
    if event.forwarded or event.routine or event.document or not labels <= {"chat.remark", "answer.yes"}:
        return ""
    if last is None or "?" in event.text or len(event.text) > LONGEST:
        return ""
    kinds = [kind_of(clause, "remark", closeness) for clause in re.findall(r"\w[^,.!;]*", event.text)]
    if not (kinds and set(kinds) <= {"thanks", "content"}) and labels != {"answer.yes"}:
        return ""
    if last.kind == Kind.QUESTION and len(last.offers) == 1 and not waiting.starts_with_yes(event.text):
        # They take it for done, and it is not.
        return Offer(last.text, [(tr("Yes"), waiting.Pick(message=f"#{last.id}"))], outside=last.outside)
    if last.kind != Kind.REPLY or "?" in last.text:
        return ""
    # After the model's own words, a yes may take up something that it has suggested.
    if confirms(last) or (kinds[-1:] == ["thanks"] and not waiting.starts_with_yes(event.text)):
        return tr("You're welcome.") if "thanks" in kinds else tr("Good.")
    return ""


def confirms(message: Message) -> bool:
    return any(tap.startswith("/undo") for row in message.buttons for _, tap in row)
