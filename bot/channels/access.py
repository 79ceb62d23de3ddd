"""Who may use a chat channel: the allow-list if there is one, and otherwise whoever paired."""

import logging
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.service.codes import new_code
from core.language.i18n import code, speaking, tr
from core.store import Store
from core.store.tables import User

log = logging.getLogger(__name__)


def sent_at(stamped: datetime, now: datetime, oldest: timedelta = timedelta(days=1)) -> datetime:
    """A message sent while the bot was down is as old as its stamp. Past `oldest`, a clock is wrong."""
    return stamped if timedelta(minutes=1) < now - stamped < oldest else now


class Access:
    def __init__(self, store: Store, channel: str, listed: Sequence[int], timezone: str) -> None:
        self._store, self._channel, self._listed, self._timezone = store, channel, listed, timezone
        self.pairing_code = None if listed or any(map(self.allows, store.users())) else new_code()

    def allows(self, account: User) -> bool:
        listed = self._listed
        return account.channel == self._channel and (
            int(account.address) in listed if listed else account.paired
        )

    def known(self, sender: int) -> User | None:
        return next(
            (one for one in self._store.users() if one.address == str(sender) and self.allows(one)), None
        )

    def enter(self, sender: int, text: str, at: datetime, locale: str | None) -> tuple[User, str] | None:
        """The sender's account, and their text as it is to be taken. A stranger leaves no trace."""
        if account := self.known(sender):
            return account, text
        offered = text.removeprefix("/start").strip().upper().encode(errors="replace")
        pairs = self.pairing_code is not None and secrets.compare_digest(offered, self.pairing_code.encode())
        if not pairs and sender not in self._listed:
            log.info("Ignored %s user %s, who is not allowed.", self._channel.title(), sender)
            return None
        account = self._store.enrol(self._channel, str(sender), at, self._timezone)
        with self._store.turn(account.id, at) as turn, speaking(lambda: code(locale or "")):
            if pairs:
                turn.user.paired, self.pairing_code = True, None
            elif not text.startswith(("/start", "/link")):
                turn.say(tr("Hi, I'm Tact. When you have a minute, /start sets me up for you."))
        return account, "/start" if pairs else text
