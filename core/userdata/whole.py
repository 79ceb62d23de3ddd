"""Giving a user all of their data, and erasing all of it."""

import json
from datetime import datetime, timedelta
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, LargeBinary, Table, func, select, true
from sqlmodel import SQLModel, col

from core.actions import Ack, Action, Effect, Outcomes, Show
from core.actions.fields import Hidden
from core.actions.waiting import cancel_button, latest_question
from core.events import Sweep
from core.features.beliefs.beliefs import CHECKSUM
from core.features.beliefs.tables import Belief
from core.features.sources import LABELS
from core.language.i18n import mark, tr
from core.learning import pairs
from core.profile import FOREVER, Profile
from core.store import Store, Turn, schema
from core.store.tables import Adapter, Kind, Message, Receipt, User, UserRow
from core.userdata.parts import PARTS

CONFIRM = "/erase confirm"
CONFIRM_WITHIN = timedelta(minutes=10)
SHORTEST_SECRET = 16  # Characters. A shorter set-up is no token, and could be an ordinary word.

# Who they are and how they get in. Counters stay too: they tell work that is under way that it is stale.
_KEPT = {
    "id",
    "channel",
    "address",
    "paired",
    "same_as",
    "via",
    "locale",
    "answers",
    "forgotten",
    "adapters_made",
}


class Export(Action):
    """Send the user all their data as a file."""

    effect = Effect.READ
    command: ClassVar[str] = "export"
    purpose: ClassVar[str] = mark("Get all your data as a file")

    def run(self, turn: Turn) -> Outcomes:
        return Show(tr("All that I store about you, as JSON. The pairs are in TRL's format."), export=True)


class Erase(Action):
    """Delete ALL of the user's data. They are asked twice."""

    effect = Effect.CONFIRM

    confirmed: Hidden[bool] = False

    def preview(self, turn: Turn) -> str:
        return tr("Delete all your data")

    def run(self, turn: Turn) -> Outcomes:
        if not (self.confirmed and _just_asked(turn)):
            question = tr(
                "This erases your profile, chat, beliefs, ratings, lists, reminders, projects and adapters, "
                "for good. /export gives you a copy first. To go ahead, send /erase confirm."
            )
            question = "\n".join([question, *_inventory(turn)])
            turn.say(question, [[(tr("🗑 Erase everything"), CONFIRM), cancel_button()]], Kind.QUESTION)
            return []
        last = turn.say(
            tr("Everything is erased, and nudges are paused. To begin anew, send /resume and /start.")
        )
        accounts = _accounts(turn)
        # The last message stays, so that no id on an old button comes round again.
        _delete_rows(turn, accounts, {Message.__tablename__: last.id, Receipt.__tablename__: turn.event_id})
        for account in accounts:
            _reset(turn, account)
            turn.defer(Sweep, user=account.id, erased=True)
        turn.user.paused_until = FOREVER
        return Ack(buttons=[])


def erase_account(turn: Turn) -> None:
    """In a copy of the database, where nobody is told."""
    _delete_rows(turn, [turn.user], {})
    _reset(turn, turn.user)
    turn.user.paused_until = FOREVER


def export(store: Store, user: int, at: datetime) -> bytes:
    """JSON, a list for each table. Without vectors, or the set-up of sources, which holds secrets."""
    with store.turn(user, at) as turn:
        examples = pairs.exported(turn)
        accounts = _accounts(turn)
        data: dict[str, Any] = {"format": schema.HEAD, "exported_at": at}
        data["accounts"] = [
            one.model_dump(exclude={"link_code"}) | {"sources": list(one.sources)} for one in accounts
        ]
        for table in _tables():
            if table.info.get("exported", True):
                columns = [one for one in table.c if not isinstance(one.type, LargeBinary)]
                query = select(*columns).where(_of(table, accounts)).order_by(*table.primary_key)
                data[table.name] = [dict(row) for row in turn.db.connection().execute(query).mappings()]
    text = json.dumps(data | {"pairs": examples}, ensure_ascii=False, indent=1, default=_iso)
    for secret in (setup for one in accounts for setup in one.sources.values()):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "<secret>")  # We have shown them the webhook's token in chat.
    return text.encode()


def _inventory(turn: Turn) -> list[str]:
    """Return a line for each kind of thing that an erasure takes, with their number in all accounts."""
    accounts, lines = _accounts(turn), []
    kinds: list[tuple[str, type[UserRow], ColumnElement[bool]]] = [
        (tr("Your messages"), Message, (col(Message.kind) == Kind.HEARD) & (col(Message.text) != "")),
        (tr("Beliefs"), Belief, col(Belief.kind) != CHECKSUM),
        *((tr(label), table, true()) for part in PARTS for label, table in part.counted.items()),
        (tr("Adapters"), Adapter, true()),
    ]
    for label, table, rows in kinds:
        theirs = col(table.user_id).in_([account.id for account in accounts])
        if count := turn.db.scalar(select(func.count()).where(theirs, rows)):
            lines.append(f"• {label}: {count}")
    if sources := [tr(LABELS[name]) for account in accounts for name in account.sources]:
        lines.append(f"• {tr('Sources')}: {', '.join(sources)}")
    lines += [
        "• " + tr("All that your linked account on {app} has", app=account.channel.title())
        for account in accounts[1:]
    ]
    return lines


def _just_asked(turn: Turn) -> bool:
    """So that an old button erases nothing."""
    last = latest_question(turn)
    if last is None or last.at <= turn.at - CONFIRM_WITHIN:
        return False
    return any(command == CONFIRM for row in last.buttons for _, command in row)


def _delete_rows(turn: Turn, accounts: list[User], spared: dict[Any, object]) -> None:
    turn.db.flush()
    for table in reversed(_tables()):
        rows = _of(table, accounts)
        if table.name in spared:
            rows &= table.c.id != spared[table.name]
        turn.db.connection().execute(table.delete().where(rows))


def _reset(turn: Turn, account: User) -> None:
    profile = Profile(timezone=account.profile["timezone"]).model_dump(mode="json")
    blank = User(channel="", address="", created_at=turn.at, profile=profile)
    for name in User.model_fields.keys() - _KEPT:
        setattr(account, name, getattr(blank, name))
    account.forgotten += 1


def _accounts(turn: Turn) -> list[User]:
    return [turn.user, *turn.db.scalars(select(User).where(col(User.same_as) == turn.user.id))]


def _tables() -> list[Table]:
    return [table for table in SQLModel.metadata.sorted_tables if table.name != User.__tablename__]


def _of(table: Table, accounts: list[User]) -> ColumnElement[bool]:
    """A row is a user's by its `user_id`, or by the nudge that it points to."""
    ids = [one.id for one in accounts]
    if "user_id" in table.c:
        return table.c.user_id.in_(ids)
    return table.c.nudge_id.in_(select(col(Message.id)).where(col(Message.user_id).in_(ids)))


def _iso(value: Any) -> str:
    return str(value.isoformat())
