"""One user, one moment, one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, TypeVar

from sqlmodel import Session, select

from core.events import Event, Input, Slow
from core.language import i18n
from core.profile import DAY, Profile
from core.store.tables import Keyboard, Kind, Message, Receipt, User, UserRow

R = TypeVar("R", bound=UserRow)


@dataclass
class Turn:
    """All that is done in a turn is stored together, or not at all. Never call a model inside one."""

    db: Session
    user: User
    at: datetime  # In UTC, so that sums and differences are real durations.
    outgoing: list[Message] = field(default_factory=list)
    event_id: str = ""  # Of the event that it has claimed.
    origin: str = ""  # See `Event`. What the turn says and does is marked with it, for an edit to find.
    secret: str = field(default="", repr=False)  # See `Input`.
    deferred: list[Slow] = field(default_factory=list)
    _profile: tuple[dict[str, Any], Profile] | None = None

    @property
    def profile(self) -> Profile:
        if self._profile is None or self._profile[0] is not self.user.profile:
            self._profile = self.user.profile, Profile.model_validate(self.user.profile)
        return self._profile[1]

    def edit_profile(self, **changes: Any) -> None:
        self.user.profile = Profile.model_validate(self.user.profile | changes).model_dump(mode="json")

    @property
    def local(self) -> datetime:
        return self.at.astimezone(self.profile.zone)

    @property
    def today(self) -> date:
        return self.local.date()

    @property
    def midnight(self) -> datetime:
        """The start of the user's day."""
        return self.local.replace(hour=0, minute=0, second=0, microsecond=0).astimezone(UTC)

    def clock(self, moment: datetime) -> str:
        """A moment as the user would say it: the time, with the date unless that is today."""
        local = moment.astimezone(self.profile.zone)
        if local.date() == self.today:
            return f"{local:%H:%M}"
        return f"{i18n.weekday_and_date(local.date(), self.today)} {local:%H:%M}"

    def all(self, table: type[R]) -> Sequence[R]:
        """The user's rows."""
        return self.db.exec(select(table).where(table.user_id == self.user.id)).all()

    def owned(self, table: type[R], number: str) -> R | None:
        """The user's own row with this id, as in "7" or "#7"."""
        digits = number.removeprefix("#")
        row = self.db.get(table, int(digits)) if digits.isdecimal() and len(digits) < 10 else None
        return row if row and row.user_id == self.user.id else None

    def say(self, text: str, buttons: Keyboard | None = None, kind: Kind = Kind.REPLY) -> Message:
        message = Message(user_id=self.user.id, at=self.at, kind=kind, text=text, buttons=buttons or [])
        message.origin = self.origin
        self.db.add(message)
        self.db.flush()
        self.outgoing.append(message)
        return message

    def follow(self, question: Message) -> None:
        """This turn answers that question, and so completes the message that led to it."""
        self.origin = question.origin + self.origin

    def note_answer(self) -> None:
        """The user is there: they wrote or tapped."""
        self.user.answered_at = self.latest(self.user.answered_at)
        self.user.answers += 1
        self.user.unreachable = False

    def latest(self, other: datetime | None) -> datetime:
        """This moment or that one. What lies more than a day ahead is from a clock that was wrong."""
        return other if other and self.at < other < self.at + DAY else self.at

    def handled(self, event: Event) -> bool:
        receipt = self.db.get(Receipt, event.id)
        return receipt is not None and receipt.waiting is None

    def claim(self, event: Event) -> bool:
        """Mark the event as handled by this turn. False if an earlier turn has."""
        if self.handled(event):
            return False
        self.db.merge(Receipt(id=event.id, user_id=event.user, at=event.at))
        self.event_id, self.origin = event.id, event.origin
        self.secret = event.secret if isinstance(event, Input) else ""
        return True

    def defer(self, kind: type[Slow], **fields: Any) -> None:
        """Put a slow event in the backlog. Its id follows from that of the event that led to it."""
        user = fields.pop("user", self.user.id)
        event_id = f"{self.event_id}/{kind.__name__}/{user}"
        if earlier := sum(event.id.startswith(event_id) for event in self.deferred):
            event_id += f"/{earlier}"
        event = kind(user=user, id=event_id, at=self.at, origin=self.origin, **fields)
        self.deferred.append(event)
        self.db.add(Receipt(id=event.id, user_id=user, at=self.at, waiting=event.model_dump_json()))
