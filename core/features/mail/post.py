"""Mail, as the connector hands it over."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from core.events import Planned
from core.language import words


class Booking(NamedTuple):
    """An invitation or a reservation, as it now stands."""

    uid: str  # It starts that of each of its plans.
    plans: Sequence[Planned]  # None are left of one that is cancelled.
    sequence: int = 0  # A later version has a higher one.


class Incoming(NamedTuple):
    """One mail. Its texts are plain, and without what it quotes."""

    key: str  # A digest of its Message-ID, which stays when it is moved.
    at: datetime
    name: str  # Of the other party: the sender or, in one of the user's own, the first recipient.
    address: str
    subject: str
    text: str
    answers: Sequence[str] = ()  # The keys of the mails before it in its thread.
    is_own: bool = False
    is_bulk: bool = False  # By its headers.
    is_copy: bool = False  # The user is only in Cc.
    bookings: Sequence[Booking] = ()
    is_list: bool = False  # Bulk that one can unsubscribe from, and so no notice about an account.

    @property
    def is_personal(self) -> bool:
        """Whether it seems to be from a person: their address has a part of their name, and not a role."""
        box = words.unaccented(words.fold(self.address.partition("@")[0]))
        names = [words.unaccented(name) for name in words.every(self.name) if len(name) > 2]
        is_initials = box == "".join(name[0] for name in names)
        return not self.is_bulk and (
            is_initials or not any(map(str.isascii, names)) or any(name[:4] in box for name in names)
        )


class Post(NamedTuple):
    """What a mailbox has had since the last fetch."""

    mails: Sequence[Incoming]
    cursor: str  # The connector's own note of how far it has read.
    answered: Sequence[str] = ()  # Keys, by the server's flag.
    present: Mapping[str, bool] = {}  # The keys that have left the folder, or come back.


class Mailboxes(Protocol):
    def search(self, user: int, words: Sequence[str], now: datetime) -> list[Incoming]:
        """Ask the user's mail servers for the newest mails that have all of these words."""
