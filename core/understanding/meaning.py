"""What understanding makes of a message."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.actions import Action
from core.events import Tone


@dataclass(frozen=True)
class Meaning:
    actions: Sequence[Action] = ()
    is_order: bool = False  # It asks for something outright, so it is no answer to a question of ours.
    remembered: bool = False  # It goes into the memory stream, and chat replies unless an action does.
    wants_reply: bool = False  # Chat replies even so: there is a question in it too.
    tone: Tone | None = None  # Of a statement that may hold a taste which code could not read.
    keeps_question: bool = False  # The question that we asked stays open.
    notice: str = ""  # To be said first.
