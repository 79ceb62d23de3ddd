"""What a capable model is shown, and what gives way when its context is full."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from sqlmodel import col, select

from core import credentials, prompts
from core.conversation.registry import PARTS
from core.conversation.services import Services
from core.events import Text
from core.features import routines
from core.features.base import Outside
from core.features.beliefs import memories
from core.models.calling import Transcript
from core.models.output import estimate_tokens
from core.profile import DAY
from core.snapshot import Snapshot
from core.store import Turn
from core.store.tables import Delivery, Kind, Message

RECENT = 24  # Messages
RECENT_FOR = 2 * DAY
# Outside text makes every change wait for a tap, so it is shown only while it is what the talk is about.
OUTSIDE_SHOWN, OUTSIDE_FOR = 6, timedelta(hours=1)
LEFT_OUT = "[… the rest did not fit]"

_TALK = (Kind.HEARD, Kind.REPLY, Kind.QUESTION, Kind.NUDGE, Kind.REMINDER)


class Line(NamedTuple):
    role: str
    text: str
    outside: bool = False


class Fitted(NamedTuple):
    chat: Transcript
    outside: bool
    is_clipped: bool  # The message itself, or a tool's result, was too long.


@dataclass(frozen=True)
class Prompt:
    system: str
    recent: list[Line]  # Newest first.
    notes: list[Line]  # The most useful first.
    message: Line

    def fitted(self, transcript: Transcript, tokens: int) -> Fitted:
        """Fit it and the run's steps into so many tokens. Old talk and notes go first."""
        recent, notes = list(self.recent), list(self.notes)
        steps = [{"role": "user", "content": self.message.text}, *map(dict, transcript)]
        is_clipped = False
        while _tokens(chat := self._chat(recent, notes, steps)) > tokens:
            longest = max(steps, key=lambda step: len(step.get("content") or ""))
            if recent or notes:
                max(recent, notes, key=len).pop()
            elif len(text := longest.get("content") or "") > 10 * len(LEFT_OUT):
                longest["content"], is_clipped = text[: len(text) * 4 // 5] + LEFT_OUT, True
            else:
                break
        return Fitted(chat, any(line.outside for line in (*recent, *notes, self.message)), is_clipped)

    def _chat(self, recent: list[Line], notes: list[Line], steps: Transcript) -> Transcript:
        known = "\n".join(["<context>", *(note.text for note in notes), "</context>"])
        turns = [("system", self.system), ("user", "(Earlier talk is in memory.)")]
        turns += [(line.role, line.text) for line in reversed(recent)]
        turns.append(("user", f"{known}\n{steps[0]['content']}"))
        return [*prompts.alternate([(role, credentials.redact(text)) for role, text in turns]), *steps[1:]]


def gather(services: Services, event: Text, snapshot: Snapshot) -> Prompt:
    """Read all that may bear on a message."""
    with services.store.turn(event.user, event.at) as turn:
        recent = [message for message in _recent(turn) if message.id != event.stored and not event.routine]
        # A "yes" to a nudge is about that nudge's matter.
        matter = " ".join([event.text, *(last.text for last in recent[:1] if last.kind == Kind.NUDGE)])
        week = ", ".join(f"{turn.today + ahead * DAY:%a %m-%d}" for ahead in range(1, 8))
        lines = [f"It is {turn.local:%A %Y-%m-%d %H:%M} in {turn.profile.timezone}. Then come {week}."]
        lines += [line for part in PARTS for line in part.today(turn)]
        lines += [line for part in PARTS for line in part.context(turn, matter)]
        notes = [Line("user", line) for line in dict.fromkeys(lines) if not isinstance(line, Outside)]
        talk = [_said(turn, message, place) for place, message in enumerate(recent)]
        own = not event.quoted or any(said.text == event.quoted and not said.outside for said in recent)
    shown = {message.id for message, line in zip(recent, talk, strict=True) if message.text in line.text}
    recalled = memories.bearing_on(services, event, matter, memories.AMPLE, shown)
    notes += [line for line in _recalled(recalled, event.text, snapshot) if line not in notes]
    quote = f"(In reply to: “{event.quoted}”)\n" if event.quoted else ""
    if event.forwarded:
        quote, own = f"{quote}(The user forwards this. Someone else wrote it.)\n", False
    if event.document:
        quote, own = (
            f"{quote}(The text that someone else wrote is kept as document#{event.document}.)\n",
            False,
        )
    if event.routine:
        quote, own = (
            prompts.text("routine", {"nothing": routines.NOTHING, "has_pages": bool(event.pages)}),
            not event.pages,
        )
    system = prompts.text("agent", snapshot.facts)
    return Prompt(system, talk, notes, Line("user", quote + event.text, outside=not own))


def _recent(turn: Turn) -> list[Message]:
    """Return the latest talk, newest first. A command's answer can hold a secret, so most are left out."""
    query = select(Message).where(
        Message.user_id == turn.user.id,
        col(Message.kind).in_(_TALK),
        Message.at > turn.at - RECENT_FOR,
        Message.text != "",
        Message.delivery != Delivery.DROPPED,
    )
    latest = turn.db.exec(query.order_by(col(Message.id).desc()).limit(RECENT)).all()
    answers = {
        later.id
        for later, earlier in pairwise(latest)
        if earlier.kind == Kind.HEARD and earlier.at == later.at
    }
    return [
        message
        for message in latest
        if message.conversation
        or message.kind in (Kind.HEARD, Kind.QUESTION)
        or message.id in answers
        or any(not row.startswith("user#") for row in message.named)
    ]


def _said(turn: Turn, message: Message, place: int) -> Line:
    role = "user" if message.kind == Kind.HEARD else "assistant"
    if message.outside and (place >= OUTSIDE_SHOWN or turn.at - message.at > OUTSIDE_FOR):
        return Line(role, f"(message#{message.id} holds outside text, and is left out.)")
    rows = f"\n({', '.join(message.named)})" if message.named else ""
    return Line(role, message.text + rows, message.outside)


def _recalled(found: list[memories.Memory], text: str, snapshot: Snapshot) -> Iterator[Line]:
    """Word the memories. Outside text is only named, unless it may well answer a question in the message."""
    for memory in found:
        if memory.outside and not ("?" in text and memory.is_close):
            yield Line("user", f"({memory.name} holds outside text that may bear on this, and is left out.)")
        else:
            yield Line("user", memory.line(snapshot.profile.zone), memory.outside)


def _tokens(chat: Transcript) -> int:
    return estimate_tokens(*(json.dumps(message, ensure_ascii=False) for message in chat))
