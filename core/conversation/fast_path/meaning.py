"""What understanding makes of a message."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.actions import Action


@dataclass(frozen=True)
class Meaning:
    actions: Sequence[Action] = ()
    is_order: bool = False  # It asks for something outright.
    remembered: bool = False  # It goes into the memory stream, and chat replies unless an action does.
    wants_reply: bool = False  # Chat replies even so: there is a question in it too.
    keeps_question: bool = False  # The question that we asked stays open.
    done: Sequence[str] = ()  # The parts of the message that the actions deal with.
    notice: str = ""  # To be said first.
