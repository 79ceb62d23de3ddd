"""What a sentence asks for, in English or Russian. Patterns read it, so that any model will do.

`read` is all that the rest of Tact uses. Where a phrase can mean two things, or holds a word about time
that no pattern has read, the action that comes of it asks.
"""

from core.actions.undo import Undo
from core.store import Turn
from core.understanding.meaning import Meaning
from core.understanding.phrases import forgetting, lists, remarks, reminders

_UNDO = ("undo", "undo that", "undo it", "отмени это", "верни как было")


def read(turn: Turn, text: str, quoted: str | None = None) -> Meaning:
    if text.casefold().strip(" .!") in _UNDO:
        return Meaning([Undo()], is_order=True)
    if order := forgetting.order(turn, text):
        return Meaning([order], is_order=True)  # It is not remembered, since it names the thing.
    if order := reminders.order(turn, text, quoted) or lists.order(turn, text, quoted):
        return Meaning([order], is_order=True, remembered=True)
    if proposal := forgetting.proposal(turn, text):
        return Meaning([proposal])
    return remarks.read(turn, text)
