"""Everything that can happen to the assistant."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, field_validator

Criterion = Literal["preference", "frequency", "timing", "communication"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
MOMENT: tuple[Criterion, ...] = ("timing", "frequency")
WORDING: tuple[Criterion, ...] = ("preference", "communication")

# What the user can say to a nudge, short of rating it. "No" is the button "Not this".
Answer = Literal["done", "later", "drop", "no"]

MAX_INPUT = 20_000  # Characters
MAX_AUDIO = 3_000_000  # Bytes


class Planned(NamedTuple):
    """An appointment, as a calendar or a sentence gives it."""

    subject: str
    starts: datetime
    ends: datetime
    all_day: bool = False
    busy: bool = True
    ask_before: bool = True
    ask_after: bool = True
    place: str = ""
    notes: str = ""
    outside: bool = False  # Someone else has organised it, and the user has not accepted.
    uid: str = ""
    instance: datetime | None = None  # In a series, the start that its rule gives this one.
    has_guests: bool = False
    address: str = ""  # On a CalDAV server, if it can be changed there.
    etag: str = ""


class CalendarFile(NamedTuple):
    """What an iCalendar file that was sent in chat holds."""

    plans: list[Planned]
    flaws: list[str]  # Sentences on what could not be read.


class Upload(BaseModel):
    """What a file or a page holds."""

    model_config = ConfigDict(frozen=True)

    title: str = ""
    text: str = ""
    pictures: list[str] = Field(default=[], repr=False)  # Photos or scanned pages, as JPEG in base64.
    trouble: str = ""  # Why it could not be read.


class Place(NamedTuple):
    latitude: float
    longitude: float


class GistPart(NamedTuple):
    """One request of a message, as the tagger labelled it."""

    text: str
    label: str  # Such as "chat.advice" or "add.shopping".
    chance: float  # Of any kind of that request. For chat, of this kind.
    subject: str = ""
    recall_chance: float = 0  # That it asks what Tact was told.
    done: bool = False  # The fast path has carried it out, or answered it.
    handed_on: bool = False  # It may ask for a change, which the tagger could not account for.


class Gist(BaseModel):
    """What the reader made of a message. It travels with the message, so that none is read twice."""

    model_config = ConfigDict(frozen=True)

    parts: list[GistPart] = []  # There are none until it has been read.
    language: str | None = None
    danger: Literal["none", "doubtful", "urgent"] = "none"  # With any, they were told whom to call.
    tells_constraint: bool = False

    @property
    def acted(self) -> bool:
        """Whether the fast path has dealt with a part of the message."""
        return any(part.done for part in self.parts)


class Event(BaseModel):
    """Two events with the same `id` are the same event, and act once."""

    model_config = ConfigDict(frozen=True)

    user: int
    id: str
    at: AwareDatetime
    origin: str = ""  # The keys of the user's chat messages that led to it, each followed by a space.


class Input(Event):
    """A message from the user, or the command on a button that they tapped."""

    text: str
    key: str = ""  # The message's id in its app. It stays the same when the message is edited.
    edited: bool = False
    tapped: bool = False
    forwarded: bool = False  # Then the text is someone else's, and no order.
    quoted: str | None = None  # The text that it replies to.
    audio: bytes | None = None  # A voice message. Empty if it was too large, or could not be fetched.
    calendar: CalendarFile | None = None
    upload: Upload | None = None  # Any other file. The text is its caption.
    place: Place | None = None  # A shared location.
    locale: str | None = None  # Of the user's app.
    channel: str | None = None
    secret: str = Field(default="", repr=False)  # Random letters, for an action that makes a code or a token.

    @field_validator("text", "quoted")
    @classmethod
    def _can_be_stored(cls, text: str | None) -> str | None:
        """JSON can carry half of a character, a lone surrogate, which has no form in UTF-8."""
        return text and text.encode().decode()


class SetAside(Event):
    """Messages that were not acted on. Their sender is to be told."""

    too_old: int = 0  # How many. Without any, it is one message that could not be read.


class Tick(Event):
    """Time to decide between a nudge and silence."""


class Due(Event):
    """Time to see whether a reminder or a routine is due."""


class Night(Event):
    """Time to see whether this user's nightly training is due."""


class Status(Event):
    """What the user is doing. An empty text means that it is no longer known."""

    text: str
    source: str
    holds: timedelta


class Rating(Event):
    """Marks for a nudge. A criterion that is left out keeps the mark it had."""

    nudge: int
    marks: dict[Criterion, bool]


class Text(Event):
    """A line of chat, perhaps in answer to an earlier message that it quotes."""

    kind: Literal["text"] = "text"
    text: str
    quoted: str | None = None
    gist: Gist = Gist()
    forwarded: bool = False  # Then the text is someone else's, and no order.
    stored: int | None = None  # Its row, if the fast path has stored it ahead of a confirmation.
    heard: bool = False  # It is stored already: we asked something back, and can now answer it.
    progress: dict[str, Any] = {}  # The agent loop's, so that it can go on after a crash.
    document: int | None = None  # The one that it came with, or that it is.
    routine: int | None = None  # The one whose prompt it is.
    is_trial: bool = False  # The user waits for that routine's answer.
    pages: str = ""  # The text at the addresses in its prompt.


class Fetch(Event):
    """An action that waits for a server."""

    kind: Literal["fetch"] = "fetch"
    action: dict[str, Any]


class Request(Event):
    """The user asks for a nudge, perhaps in place of another."""

    kind: Literal["request"] = "request"
    instead_of: int | None = None


class Brief(Event):
    """The user asks for the brief now."""

    kind: Literal["brief"] = "brief"


class Publish(Event):
    """The user has agreed to have a plan written to their calendar."""

    kind: Literal["publish"] = "publish"
    plan: int
    undone: bool = False  # They have taken the plan back, so it is to be deleted there.


class Voice(Event):
    """A recording. Once transcribed, it counts as a typed line."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    kind: Literal["voice"] = "voice"
    audio: bytes
    forwarded: bool = False
    quoted: str | None = None


class Sweep(Event):
    """Something was deleted for good, and its traces are to leave the files too."""

    kind: Literal["sweep"] = "sweep"
    target: dict[str, Any] | None = None  # What was forgotten, until the snapshots have forgotten it too.
    erased: bool = False  # All of the user's data went.


class GaveUp(Event):
    """The slow event with this id has failed too often to be tried again."""

    text: str = ""  # What the user wrote, if anything. It is kept.


# The events that take a while, most of them for the model. They are stored until they are answered.
Slow = Text | Fetch | Request | Brief | Publish | Voice | Sweep
SLOW: TypeAdapter[Slow] = TypeAdapter(Annotated[Slow, Field(discriminator="kind")])
