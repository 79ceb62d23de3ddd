"""Moving, renaming and cancelling an event of a CalDAV calendar.

The server is the truth. An action only stores an edit; the agenda follows once the server has taken it.
"""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, ClassVar, Protocol

from pydantic import TypeAdapter
from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel, col, delete, select

from core.actions import Action, Done, Effect, Offer, Outcomes, Question, Show, changes, undo, waiting
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.errors import InputError, TactError
from core.events import Event, Fetch
from core.features.agenda import appointments, calendars
from core.features.agenda.publishing import CalendarWriter, EventChange, Resource
from core.features.agenda.tables import Appointment
from core.language.i18n import tr
from core.language.times import finding, scope
from core.language.times.scope import Scope
from core.memory.target import Target
from core.profile import DAY
from core.status.readings import CHAT
from core.store import Store, Turn
from core.store.tables import NOT_EXPORTED, UserRow

_CHANGE = TypeAdapter(EventChange)


class CalendarEdit(UserRow, table=True):
    """A change that the user has asked for. To undo it removes this row, and that sends the event back."""

    __table_args__ = (
        Index("ix_calendaredit_user", "user_id"),
        {"sqlite_autoincrement": True, "info": NOT_EXPORTED},
    )

    at: datetime
    event: int
    change: dict[str, Any] = Field(sa_type=JSON)


class Revision(SQLModel, table=True):
    """An event as the server had it before an edit."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    user_id: int = Field(foreign_key="user.id", primary_key=True)
    edit: int = Field(primary_key=True)
    at: datetime
    source: str
    address: str
    content: str
    earlier_etag: str
    etag: str  # Since the edit. Empty if that deleted it.


class Services(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def calendars(self) -> CalendarWriter: ...


class EditInCalendar(Question):
    """Store an edit, once it is clear how much of a series is meant and guests have been thought of."""

    goes_first: ClassVar[bool] = True
    reads_picks: ClassVar[bool] = True

    event: int
    change: EventChange
    told: str  # What it does, in words.
    meant: Scope | None = None
    agreed: bool = False

    def answered(self, turn: Turn, text: str) -> Action | None:
        meant = "one" if waiting.yes_or_no(text) else scope.of_answer(text) if len(text.split()) < 6 else None
        return meant and self.with_(meant=meant, agreed=True)

    def run(self, turn: Turn) -> Outcomes:
        event = turn.owned(Appointment, str(self.event))
        if event is None:
            raise InputError(tr("I found no such event. /week shows what is coming."))
        lines = [self.told, *[tr("It has guests, and your calendar may write to them.")] * event.has_guests]
        if event.instance and self.meant is None:
            options = [
                (tr("Only this one"), self.with_(meant="one", agreed=True)),
                (tr("The whole series"), self.with_(meant="all", agreed=True)),
            ]
            question = "\n".join([*lines, tr("Only this one, or the whole series?")])
            return Offer(question, options, [event.ref], waiting=self, outside=event.outside)
        if event.has_guests and not self.agreed:
            question = "\n".join([*lines, tr("Shall I go ahead?")])
            return Offer(question, [(tr("Yes"), self.with_(agreed=True))], [event.ref], outside=event.outside)
        change = replace(
            self.change, uid=event.uid, instance=event.instance, whole_series=self.meant == "all"
        )
        edit = CalendarEdit(
            user_id=turn.user.id, at=turn.at, event=event.id, change=_CHANGE.dump_python(change, mode="json")
        )
        turn.db.add(edit)
        turn.db.flush()
        WriteEdit(edit=edit.id).run(turn)
        text = f"{self.told} ({tr('The whole series')})" if change.whole_series else self.told
        return Done(text, outside=event.outside)


class WriteEdit(SlowAction):
    """Send an edit to the server, or take it back there. The ETag keeps either from happening twice."""

    effect = Effect.READ

    edit: int
    undone: bool = False

    def fetch(self, event: Event, services: Services) -> Show:
        try:
            source = (self._take_back if self.undone else self._write)(event, services)
        except TactError as error:
            return Show(tr("Your calendar stays as it is. {cause}", cause=error))
        _read_again(event, services, source)
        return Show(tr("Your calendar has it as before.") if self.undone else tr("Your calendar has it."))

    def _write(self, event: Event, services: Services) -> str:
        with services.store.turn(event.user, event.at) as turn:
            edit = turn.owned(CalendarEdit, str(self.edit))
            row = edit and turn.owned(Appointment, str(edit.event))
        if not (edit and row):
            raise InputError(tr("I found no such event. /week shows what is coming."))
        source, change = calendars.source_of(row.origin), _CHANGE.validate_python(edit.change)
        try:
            before, etag = services.calendars.edit(
                event.user, source, row.address, row.etag, change, turn.profile.zone
            )
        except TactError:
            _read_again(event, services, source)  # So that the user sees what the server has.
            raise
        with services.store.turn(event.user, event.at) as turn:
            where = {"source": source, "address": row.address, "etag": etag}
            turn.db.merge(
                Revision(
                    user_id=event.user,
                    edit=edit.id,
                    at=turn.at,
                    content=before,
                    earlier_etag=row.etag,
                    **where,
                )
            )
            for table in (Revision, CalendarEdit):
                turn.db.exec(
                    delete(table).where(
                        col(table.user_id) == event.user, col(table.at) < turn.at - undo.KEPT_FOR
                    )
                )
        return source

    def _take_back(self, event: Event, services: Services) -> str:
        with services.store.turn(event.user, event.at) as turn:
            revision = turn.db.get(Revision, (event.user, self.edit))
        if revision is None:
            raise InputError(tr("That change had not reached it."))
        resource = Resource(revision.address, revision.etag, revision.content)
        etag = services.calendars.restore(event.user, revision.source, resource)
        with services.store.turn(event.user, event.at) as turn:
            turn.db.delete(turn.db.get_one(Revision, (event.user, self.edit)))
            same = select(Revision).where(
                Revision.user_id == event.user, Revision.address == revision.address
            )
            for earlier in turn.db.exec(same.where(Revision.etag == revision.earlier_etag)):
                earlier.etag = etag  # It is again as that edit left it, under a new tag.
        return revision.source


def draft_of(event: Appointment) -> Appointment:
    """Return what an action may change: a plan itself, or a copy of a calendar's event."""
    if event.source == CHAT:
        return event
    if not event.address:
        text = tr("“{subject}” is from your calendar, which I only read. Change it there.")
        raise InputError(text.format(subject=f"#{event.id}" if event.outside else event.subject))
    return Appointment(**event.model_dump())


def proposed(turn: Turn, event: Appointment, draft: Appointment, meant: Scope | None) -> Outcomes:
    """Have a calendar's event changed into its draft. A draft that is `finished` cancels it."""
    change = EventChange(cancels=draft.finished and not event.finished)
    if (draft.starts, draft.ends) != (event.starts, event.ends):
        first, last = appointments.days_of(turn, draft)
        days, times = (first, last + DAY), (draft.starts, draft.ends)
        change = replace(change, days=days) if draft.all_day else replace(change, times=times)
    change = replace(change, subject=draft.subject) if draft.subject != event.subject else change
    change = replace(change, place=draft.place) if draft.place != event.place else change
    was, now = (f"{row.subject}, {appointments.describe_span(turn, row)}" for row in (event, draft))
    if change.cancels:
        told = tr("To cancel in your calendar: {event}", event=was)
    else:
        told = tr(
            "To change in your calendar: {old} → {new}",
            old=was,
            new=", ".join(filter(None, [now, change.place])),
        )
    return EditInCalendar(event=event.id, change=change, told=told, meant=meant).run(turn)


def scope_in(scene: Scene, event: Appointment) -> Scope | None:
    """Return "one" if the message names this occurrence's day. The whole series always takes a tap."""
    if event.instance is None or scope.of(scene.message) == "all":
        return None
    day = appointments.days_of(scene.turn, event)[0]
    named = finding.runs(finding.fold(" ".join(scene.message.split())), scene.turn.local)
    return "one" if any(run.when and day in (run.when.days or ()) for run in named) else None


def scrub(turn: Turn, target: Target) -> None:
    revisions = turn.db.exec(select(Revision).where(Revision.user_id == turn.user.id)).all()
    for revision in revisions:
        if target.found_in(revision.content.replace("\r\n ", "")):
            turn.db.delete(revision)
    for edit in turn.all(CalendarEdit):
        if target.found_in(edit.change):
            turn.db.delete(edit)


def _read_again(event: Event, services: Services, source: str) -> None:
    """Bring the agenda up to date now. The user's own change is no news."""
    with services.store.turn(event.user, event.at) as turn:
        now = turn.local
    if (read := services.calendars.read(event.user, source, now)) is not None:
        with services.store.turn(event.user, event.at) as turn:
            calendars.sync(turn, source, read, is_news=False)


def _follow_undo(turn: Turn, edit: changes.Values, *, undone: bool) -> None:
    # One undo can take back several edits, and an edited message drops the waiting work that has its origin.
    own_turn = replace(turn, event_id=f"{turn.event_id}/edit/{edit['id']}", origin="")
    own_turn.defer(Fetch, action=WriteEdit(edit=edit["id"], undone=undone).dump())


changes.AFTER_REMOVAL["calendaredit"] = partial(_follow_undo, undone=True)
changes.AFTER_RETURN["calendaredit"] = partial(_follow_undo, undone=False)
