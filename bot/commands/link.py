"""/link: two accounts, one person."""

import secrets
from datetime import timedelta

from sqlmodel import select

from bot.channels.access import new_code
from bot.commands.base import Input
from core import reminders
from core.errors import InputError
from core.i18n import tr
from core.store import Turn
from core.store.tables import User

CODE_LASTS = timedelta(minutes=10)


def link(turn: Turn, event: Input, argument: str) -> None:
    if not argument:
        turn.user.link_code, turn.user.link_until = new_code(), turn.at + CODE_LASTS
        text = tr(
            "Within ten minutes, send this to me from your other account:\n/link {code}\n"
            "That account then shares this one's profile, memory and reminders.",
            code=turn.user.link_code,
        )
        turn.say(text)
    elif argument.casefold() == "off":
        for account in _linked_to(turn, turn.user):
            account.same_as = None
        turn.say(tr("Your accounts are separate again."))
    else:
        _join(turn, argument.upper())


def _join(turn: Turn, code: str) -> None:
    users, me = turn.db.exec(select(User)).all(), turn.user
    if not me.address:
        raise InputError(
            tr("Do it the other way round: send /link here, and the code from Telegram or Discord.")
        )
    open_codes = [one for one in users if one.link_until and one.link_until > turn.at and one.id != me.id]
    person = next(
        (one for one in open_codes if secrets.compare_digest(f"{one.link_code}".encode(), code.encode())),
        None,
    )
    if person is None:
        raise InputError(
            tr("That code is wrong or has expired. Send /link from your other account for a new one.")
        )
    if _linked_to(turn, me) or me.channel in [one.channel for one in (person, *_linked_to(turn, person))]:
        raise InputError(tr("A person has one account in each app. /link off separates linked ones."))
    for reminder in reminders.pending(turn):
        reminder.user_id = person.id
    me.same_as, me.awaiting, person.via, person.link_until = person.id, None, me.channel, None
    Turn(turn.db, person, turn.at).say(tr("Linked. Each message comes once, in the app that you last used."))


def _linked_to(turn: Turn, person: User) -> list[User]:
    return list(turn.db.exec(select(User).where(User.same_as == person.id)))
