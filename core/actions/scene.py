"""What a request is understood against: its own words, and the last turns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from sqlmodel import col, select

from core.actions.base import Action, Question
from core.errors import InputError
from core.events import Answer
from core.language import alarms, words
from core.language.i18n import tr
from core.language.text import masked
from core.language.times import finding
from core.language.times.when import When
from core.profile import DAY
from core.store import Turn
from core.store.tables import Kind, Message

LAST_TURNS = 4  # Of our messages.

_PRONOUN = re.compile(
    r"\b(?:it|this|that(?=\W*$| (?:one|message)\b)|them|эт[оиа]\w*|н[её]м|ней|его|её"
    r"|es|das(?=\W*$)|dies\w*|daran(?=\W*$)|es[ot]o?|ça|cela|questo|dit|hieraan)\b"
)


@dataclass(frozen=True)
class Scene:
    turn: Turn
    message: str
    text: str  # The part of the message that holds this request.
    chance: float  # That it was read rightly.
    language: str | None = None
    quoted: str | None = None
    question: Question | None = None  # Of ours, if one is open.
    earlier: str = ""  # What the request before it in the same message was about.
    person: str = ""  # And whom, if not the user.
    press: Callable[[str], Action] | None = None  # It gives the action of a button's command.
    by_model: bool = False  # A model has filled the fields, so `text` is empty and they say it all.

    @cached_property
    def last_turns(self) -> list[Message]:
        """Our messages of the past day, newest first."""
        sent = (Kind.NUDGE, Kind.REPLY, Kind.QUESTION, Kind.REMINDER)
        query = select(Message).where(
            Message.user_id == self.turn.user.id, col(Message.kind).in_(sent), Message.at > self.turn.at - DAY
        )
        return list(self.turn.db.exec(query.order_by(col(Message.id).desc()).limit(LAST_TURNS)))

    @property
    def named(self) -> list[str]:
        """What was last spoken of. A reply to one of our messages is about that message."""
        if self.earlier:
            return []  # That has no id yet, and nothing older is meant.
        naming = [one for one in self.last_turns if one.named]
        replied_to = [one for one in naming if one.text == self.quoted]
        return next((one.named for one in replied_to or naming), [])

    @property
    def points_back(self) -> bool:
        """Whether it has a word such as "it"."""
        return has_pronoun(self.text)

    @property
    def reminder_just_came(self) -> bool:
        return [one.kind for one in self.last_turns[:1]] == [Kind.REMINDER]

    @property
    def nudge(self) -> Message | None:
        """The one that is replied to, or else our last message if it is one."""
        replied_to = [one for one in self.last_turns if one.text == self.quoted]
        return next((one for one in (replied_to or self.last_turns)[:1] if one.kind == Kind.NUDGE), None)

    def answer_to_nudge(self, answer: Answer) -> list[Action]:
        """What its button would do, if it has that button."""
        taps = [tap for row in self.nudge.buttons for _, tap in row] if self.nudge else []
        found = [tap for tap in taps if tap.startswith("/react") and tap.endswith(answer)]
        return list(map(self.press, found)) if self.press else []

    @property
    def says_reminder(self) -> bool:
        """Then "the dentist reminder" is not the event or the task of that name."""
        return alarms.named_in(self.text) is not None

    @property
    def says_alarm_or_timer(self) -> bool:
        return alarms.named_in(self.text) in (alarms.ALARM, alarms.TIMER)

    def apart_from(self, spans: list[str]) -> str:
        """The request's other words."""
        rest = self.text
        for span in sorted(spans, key=len, reverse=True):
            rest = re.sub(rf"(?<!\w){re.escape(span)}(?!\w)", "…", rest, count=1)
        return rest

    def stretch(self, spans: list[str]) -> str:
        """The pieces of one phrase, with the word or two that stand between them."""
        whole = re.search(r"\W+(?:\w+\W+){,2}?".join(map(re.escape, spans)), self.text)
        return whole[0] if whole else " ".join(spans)

    def when(self, spans: list[str]) -> When | None:
        """None if there are no words about time, or if they cannot be read."""
        return finding.read_all(spans, self.turn.local, self.language) if spans else None

    def time(self, phrase: str) -> When:
        """Read a phrase for a time, or raise an `InputError`."""
        if said := self.when([phrase]):
            return said
        raise InputError(tr("Give a time, such as: tomorrow at 9."))

    def time_until(self, text: str) -> timedelta | None:
        return finding.time_until(text, self.turn.local, self.language)


def has_pronoun(text: str) -> bool:
    return _PRONOUN.search(words.fold(masked(text))) is not None
