"""The tables that belong to no feature. A change to any table needs a new file in migrations/versions."""

from datetime import date, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint, text
from sqlmodel import Field, SQLModel

from core.events import CRITERIA, Criterion
from core.language.i18n import code
from core.models import Chat, Vector

Keyboard = list[list[tuple[str, str]]]  # Rows of buttons: a label, and the command that a tap sends.

NOT_EXPORTED = {"exported": False}  # As a table's `info`.

_WAITS = text("waiting IS NOT NULL")


def in_rows(buttons: list[tuple[str, str]], width: int) -> Keyboard:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


class Kind(StrEnum):
    HEARD = "heard"  # from the user
    # The next three are never sent. With what was heard, they are the memory stream.
    OBSERVATION = "observation"
    REFLECTION = "reflection"
    PLAN = "plan"  # A simulated person's.
    NUDGE = "nudge"
    REPLY = "reply"
    QUESTION = "question"
    REMINDER = "reminder"


class Delivery(StrEnum):
    PENDING = "pending"
    SENDING = "sending"  # A nudge that stays here may or may not have arrived.
    DONE = "done"
    DROPPED = "dropped"


class Row(SQLModel):
    id: int = Field(default=None, primary_key=True)


class UserRow(Row):
    user_id: int = Field(foreign_key="user.id")


class User(Row, table=True):
    __table_args__ = (UniqueConstraint("channel", "address"),)

    channel: str
    address: str
    created_at: datetime
    profile: dict[str, Any] = Field(sa_type=JSON)
    paired: bool = False
    unreachable: bool = False  # They blocked the bot. Their next message lifts this.
    paused_until: datetime | None = None
    talked_at: datetime | None = None
    answered_at: datetime | None = None  # Their last word, command or tap.
    answers: int = 0  # How many of those there have been.
    doubt: str | None = None  # Why the scorer last held a nudge back.
    prior: str | None = None  # The scorer's, from pretraining, as JSON.
    awaiting: str | None = None  # The action that their next line of text completes, as JSON.
    locale: str | None = None  # The language of their app, or of what they write.
    sources: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # Each one's set-up.
    same_as: int | None = None  # If set, this is only a second account of that user's.
    via: str | None = None  # The channel that they last used.
    link_code: str | None = None
    link_until: datetime | None = None
    reflected_at: datetime | None = None
    forgotten: int = 0  # How often something was. Work that was under way meanwhile is dropped.
    adapters_made: int = 0  # So that no version is used twice.
    model: str | None = None  # The one that served them at the last start or training.
    taught: str = ""  # The voice that a night has last tried to teach that model.
    insight_due: datetime | None = None  # The next weekly one. None while coaching is off.

    @property
    def person(self) -> int:
        return self.same_as or self.id

    @property
    def language(self) -> str:
        return code(self.profile.get("language") or self.locale or "")

    @property
    def nudge_language(self) -> str:
        """That of their nudges. /tune may have found it to be another than the one that they write in."""
        found: str | None = self.profile.get("voice", {}).get("language")
        return found if found and not self.profile.get("language") else self.language

    @property
    def name(self) -> str:
        return f"{self.channel}:{self.address}" if self.address else self.channel


class Receipt(SQLModel, table=True):
    """An event that has been seen. While `waiting` holds the event, it is still to be answered."""

    __table_args__ = (
        Index("ix_receipt_backlog", "at", sqlite_where=_WAITS, postgresql_where=_WAITS),
        {"info": NOT_EXPORTED},
    )

    id: str = Field(primary_key=True)
    user_id: int = Field(foreign_key="user.id")
    at: datetime
    waiting: str | None = None
    attempts: int = 0


class Situation(UserRow, table=True):
    __table_args__ = (Index("ix_situation_user_until", "user_id", "until"),)

    text: str
    busy: bool
    source: str
    since: datetime
    until: datetime
    activity: bytes | None = None  # The text's vector. Only those of the last days have one.


class LastReading(SQLModel, table=True):
    user_id: int = Field(foreign_key="user.id", primary_key=True)
    source: str = Field(primary_key=True)
    text: str
    busy: bool
    priority: int
    since: datetime
    seen: datetime  # When the source last said so.
    until: datetime


class SourceState(SQLModel, table=True):
    """What is kept of one calendar, feed or forecast between fetches. A new source has no row yet."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    user_id: int = Field(foreign_key="user.id", primary_key=True)
    key: str = Field(primary_key=True)  # Its kind and a digest of its set-up, as in "feed/1a2b".
    at: datetime
    data: str


class Message(UserRow, table=True):
    __table_args__ = (
        Index("ix_message_user_kind_at", "user_id", "kind", "at"),
        Index("ix_message_user_conversation", "user_id", "conversation", "id"),
        Index("ix_message_user_unread", "user_id", "unread"),
    )

    at: datetime
    kind: str
    text: str
    buttons: Keyboard = Field(default_factory=list, sa_type=JSON)
    offers: list[dict[str, Any]] = Field(
        default_factory=list, sa_type=JSON
    )  # The actions that a tap picks from.
    # What it spoke of, in order, such as "reminder#7". "It" and "the second one" point to these.
    named: list[str] = Field(default_factory=list, sa_type=JSON)
    origin: str = ""  # See `Event`.
    reason: str | None = None  # Of a nudge: the kind of its opening.
    chart: str | None = None  # The figures for a picture, as JSON. The channel draws it.
    export: bool = False  # The channel attaches the user's data.
    silent: bool = False  # It arrives without a sound.
    about: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # What a question of /tune asks about.
    conversation: bool = False  # Chat and nudges are shown to the model; the output of commands is not.
    outside: bool = False  # It holds someone else's words, or a model wrote it after reading some.
    delivery: str = Field(default=Delivery.PENDING, index=True)
    expires: datetime | None = None
    vector: bytes | None = None  # float32. Of a nudge's situation, or one for each piece of a record.
    unread: bool = False  # A record that is still to be embedded.
    unindexed: bool = Field(default=False, index=True)  # The index has yet to hear of a change of vector.
    importance: int | None = None  # From 1 to 10.
    recalled_at: datetime | None = None
    cites: list[int] = Field(default_factory=list, sa_type=JSON)  # A reflection's evidence.

    def set_vector(self, vector: Vector | None) -> None:
        self.unindexed = self.unindexed or vector is not None or self.vector is not None
        self.vector = None if vector is None else vector.tobytes()


class Decision(UserRow, table=True):
    """One consultation of the model. A tick that the gate ends leaves no row."""

    __table_args__ = (Index("ix_decision_user_at", "user_id", "at"),)

    at: datetime
    situation: str  # Empty when unknown.
    activity: bytes | None = None  # The situation's vector.
    at_break: bool = False  # An event had just ended, or the user had just arrived or written.
    requested: bool
    instead_of: int | None = Field(default=None, foreign_key="message.id")
    nudge_id: int | None = Field(default=None, foreign_key="message.id", unique=True)
    topic: str | None = None
    topic_kind: str | None = None
    style: str | None = None  # See `Traits.style`.
    reason: str = ""
    welcome: float | None = None  # The scorer's estimate.
    verdict: float | None = None  # The model's.
    chance: float = 1  # Of speaking, given that the scorer let it through.
    adapter: int | None = None
    candidates: list[str] = Field(default_factory=list, sa_type=JSON)
    # Kept for nudges only: pairs are built on the very prompts that the model saw.
    verdict_prompt: Chat = Field(default_factory=list, sa_type=JSON)
    nudge_prompt: Chat = Field(default_factory=list, sa_type=JSON)


class Mention(UserRow, table=True):
    """An opening that has been raised, by a nudge or in a brief. Without a message, it was passed by."""

    __table_args__ = (Index("ix_mention_user", "user_id"), {"sqlite_autoincrement": True})

    key: str
    at: datetime
    message_id: int | None = Field(default=None, foreign_key="message.id")
    in_brief: bool = False
    is_extra: bool = False  # It only shared the moment of a nudge about something else.
    subject: str = ""
    fact: str = ""
    source: str = ""
    passed_over: list[str] = Field(default_factory=list, sa_type=JSON)  # The other openings' subjects.
    answers: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # The action of each, if any.
    traits: dict[str, float] = Field(default_factory=dict, sa_type=JSON)  # See `Opening`.
    until: datetime  # The end of its window.
    rests_until: datetime | None = None  # Its whole matter waits till then, and it can then be raised again.


class Feedback(SQLModel, table=True):
    """A nudge's rating and rewrite. None is unrated, which is not 0."""

    nudge_id: int = Field(foreign_key="message.id", primary_key=True)
    at: datetime
    preference: bool | None = None
    frequency: bool | None = None
    timing: bool | None = None
    communication: bool | None = None
    rewrite: str | None = None
    rewrite_style: str | None = None  # See `Traits.style`. It is read before the next nudge.
    answer: str | None = None  # Such as "done" or "later".
    fault: str | None = None  # What was off in the wording, such as "shorter".

    @property
    def marks(self) -> dict[Criterion, bool]:
        return {name: mark for name in CRITERIA if (mark := getattr(self, name)) is not None}


class Opinion(UserRow, table=True):
    """What the user thinks of a moment, or of a sample of a voice, apart from any nudge's rating."""

    __table_args__ = (Index("ix_opinion_user", "user_id"), {"sqlite_autoincrement": True})

    at: datetime
    source: str  # "tune", "told" for a correction or a wish, or "guessed", as from "later in the day".
    number: int = 0  # Its place among the questions of one /tune.
    good: bool | None = None  # None for a question without an answer.
    moment: datetime | None = None
    situation: str = ""
    activity: bytes | None = None  # The situation's vector.
    sample: str = ""
    style: str = ""  # See `Traits.style`.


class Pair(UserRow, table=True):
    """Two answers to one prompt. For a rating without a partner, one of them is empty.

    An export has the pairs in TRL's format, in place of the rows.
    """

    __table_args__ = (UniqueConstraint("user_id", "source", "nudge_id"), {"info": NOT_EXPORTED})

    source: str
    nudge_id: int | None = Field(default=None, foreign_key="message.id")  # A distilled pair has none.
    voice: str = ""  # The one that a distilled pair teaches.
    prompt: Chat = Field(sa_type=JSON)
    chosen: str
    rejected: str
    held_out: bool = False
    new: bool = True

    @property
    def is_whole(self) -> bool:
        return bool(self.chosen and self.rejected)


class Adapter(UserRow, table=True):
    __table_args__ = (UniqueConstraint("user_id", "version"),)

    version: int
    model: str
    created_at: datetime
    pairs: int
    serving: bool
    check: dict[str, Any] = Field(sa_type=JSON)
    tainted: bool = False  # It may have learned something that the user has since had forgotten.


class NightRun(UserRow, table=True):
    """One user's night. Without an outcome it is under way, or was cut short."""

    __table_args__ = (UniqueConstraint("user_id", "day"),)

    day: date
    attempts: int = 0
    outcome: str | None = None
