"""/link: two accounts, one person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from hmac import compare_digest
from typing import ClassVar

from sqlmodel import col, select

from core.actions import Action, Done, Effect, Outcomes, Show, limits
from core.errors import InputError
from core.features import agenda
from core.features.base import Feature
from core.language.i18n import mark, tr
from core.store import Turn
from core.store.tables import User

CODE_LENGTH = 10
CODE_LASTS = timedelta(minutes=10)


class Link(Action):
    """Join the user's Telegram and Discord accounts. With no code it makes one; "off" separates them."""

    effect = Effect.CONFIRM  # Whoever has the code shares all of the user's data.
    command: ClassVar[str] = "link"
    purpose: ClassVar[str] = mark("Join your Telegram and Discord accounts")

    code: str = ""

    def preview(self, turn: Turn) -> str:
        return f"{tr(self.purpose)}: /link {self.code}".strip()

    def run(self, turn: Turn) -> Outcomes:
        if not self.code:
            return _offer_code(turn)
        if self.code.casefold() == "off":
            return _unlink(turn)
        account = turn.user
        if not account.address:
            raise InputError(
                tr("Do it the other way round: send /link here, and the code from Telegram or Discord.")
            )
        person = self._giver(turn)
        their_channels = [one.channel for one in (person, *_linked_to(turn, person))]
        if _linked_to(turn, account) or account.channel in their_channels:
            raise InputError(tr("A person has one account in each app. /link off separates linked ones."))
        with limits.within(replace(turn, user=person), agenda.FEATURE.limits):
            agenda.hand_over(turn, person)
        account.same_as, account.awaiting = person.id, None
        person.via, person.link_until = account.channel, None
        turn.user = person  # The confirmation and its Undo button are theirs.
        return Done(tr("Linked. Each message comes once, in the app that you last used."))

    def _giver(self, turn: Turn) -> User:
        waiting = select(User).where(col(User.link_until) > turn.at, User.id != turn.user.id)
        for user in turn.db.exec(waiting):
            if compare_digest(f"{user.link_code}".encode(), self.code.upper().encode()):
                return user
        raise InputError(
            tr("That code is wrong or has expired. Send /link from your other account for a new one.")
        )


def _offer_code(turn: Turn) -> Show:
    if not (code := turn.secret[:CODE_LENGTH]):
        raise InputError(tr("Please type this as a command: /link"))
    turn.user.link_code, turn.user.link_until = code, turn.at + CODE_LASTS
    text = tr(
        "Within ten minutes, send this to me from your other account:\n/link {code}\n"
        "That account then shares this one's profile, memory and reminders.",
        code=code,
    )
    return Show(text)


def _unlink(turn: Turn) -> Done:
    if not (linked := _linked_to(turn, turn.user)):
        raise InputError(tr("No other account is linked to this one."))
    for account in linked:
        account.same_as = None
    return Done(tr("Your accounts are separate again."))


def _most_in_one_app(turn: Turn) -> int:
    """Return how many accounts the user has in the app where they have the most."""
    return max(Counter(account.channel for account in (turn.user, *_linked_to(turn, turn.user))).values())


def _linked_to(turn: Turn, person: User) -> Sequence[User]:
    return turn.db.exec(select(User).where(User.same_as == person.id)).all()


FEATURE = Feature(actions=[Link], limits=[limits.Limit(1, _most_in_one_app, mark("one account in each app"))])
