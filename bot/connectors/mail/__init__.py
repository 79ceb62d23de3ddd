"""A mailbox over IMAP. It is opened read-only, and every fetch peeks, so nothing is marked as read."""

import logging
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, cast

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError
from imapclient.imapclient import SENT
from pydantic import BaseModel

from bot.connectors.base import Report
from bot.connectors.fetching import TIMEOUT, Fetcher
from bot.connectors.mail import mime
from core.errors import SourceError
from core.features.mail import Incoming, Post
from core.features.sources import mailboxes
from core.language.i18n import tr

log = logging.getLogger(__name__)
logging.getLogger("imapclient").propagate = False  # It logs whole mails.

AT_FIRST = 25  # Of a folder's newest mails, so many are read at the first fetch.
AT_ONCE = 200  # And so many at any other. The rest follow.
BACKLOG = 2000  # Of more new mails than this, as after an import, the oldest are passed over.
WATCHED = 500  # Mails whose flags are followed.
SEARCHED, FOUND = 20_000, 5  # Mails
LONGEST = 3_000_000  # Bytes of a mail. What lies beyond is the rest of a large attachment.
BATCH = 10


class Folder(BaseModel):
    validity: int
    last: int  # The highest UID that has been read.


class Cursor(BaseModel):
    folders: dict[str, Folder] = {}
    watched: dict[int, str] = {}  # The key of each unanswered mail in the inbox, by its UID.
    own: list[str] = []  # The addresses that the user writes from.


class Mailbox:
    every = timedelta(minutes=2)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._setup, self._fetcher = mailboxes.parse(setup), fetcher
        self._client: Any = None  # It stays open, since servers throttle frequent logins.
        self._sent: str | None = None
        self._stored = ""

    def resume(self, cursor: str) -> None:
        self._stored = cursor

    def fetch(self, now: datetime) -> Report:
        for is_last in (self._client is None, True):
            try:
                with self._connected():
                    return Report(post=self._read(now))
            except SourceError:
                if is_last:  # Or else the server may only have closed an idle connection.
                    raise
        raise AssertionError

    def check(self) -> int:
        """Log in, and return the number of mails in the folder."""
        with self._connected():
            count: int = self._open(self._setup.folder)[b"EXISTS"]
        self.close()
        return count

    def search(self, words: Sequence[str], now: datetime) -> list[Incoming]:
        with self._connected():
            count = self._open(self._setup.folder)[b"EXISTS"]
            criteria = [
                f"{max(count - SEARCHED, 0) + 1}:*",
                *(part for word in words for part in ("TEXT", word)),
            ]
            uids = sorted(self._client.search(criteria, "UTF-8"))[-FOUND:] if count else []
            found = [mail for _, mail, _ in self._mails(uids, now, [], is_own=False)]
        self.close()
        return found

    def close(self) -> None:
        client, self._client = self._client, None
        with suppress(AttributeError, OSError, IMAPClientError):
            client.shutdown()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            self._client = self._client or self._log_in()
            yield
        except Exception as error:
            self.close()
            raise _explained(error) from None

    def _log_in(self) -> Any:
        setup = self._setup
        # A second look-up could give a private address, so the one that was checked is used.
        address = self._fetcher.check_host(setup.host, setup.port) or setup.host
        client = self._client = IMAPClient(
            address, setup.port, ssl=setup.is_secure, ssl_context=_verifying(setup.host), timeout=TIMEOUT
        )
        client.normalise_times = False
        if f"{setup.user}{setup.password}".isascii():
            client.login(setup.user, setup.password)
        else:
            client.plain_login(setup.user, setup.password)
        self._sent = client.find_special_folder(SENT)
        return client

    def _open(self, folder: str) -> Any:
        try:
            return self._client.select_folder(folder, readonly=True)
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            raise SourceError(tr("It has no folder of that name. Check the end of its address.")) from None

    def _read(self, now: datetime) -> Post:
        cursor = Cursor.model_validate_json(self._stored or "{}")
        cursor.own = cursor.own or [self._setup.user.casefold()] * ("@" in self._setup.user)
        mails, answered, present = [], [], {}
        uids = self._new(cursor, self._setup.folder)
        flags = self._client.get_flags(list(cursor.watched)) if cursor.watched else {}
        for uid, key in list(cursor.watched.items()):
            if uid not in flags or _is_answered(flags[uid]):
                del cursor.watched[uid]
                answered += [key] * (uid in flags)
                present[key] = uid in flags
        for uid, mail, is_answered in self._mails(uids, now, cursor.own, is_own=False):
            mails.append(mail)
            present[mail.key] = True
            answered += [mail.key] * is_answered
            if not is_answered:
                cursor.watched[uid] = mail.key
        cursor.watched = dict(sorted(cursor.watched.items())[-WATCHED:])
        self._sent = self._sent or self._client.find_special_folder(SENT)
        if self._sent and self._sent != self._setup.folder:
            mails += [
                mail
                for _, mail, _ in self._mails(self._new(cursor, self._sent), now, cursor.own, is_own=True)
            ]
        return Post(mails, cursor.model_dump_json(), answered, present)

    def _new(self, cursor: Cursor, name: str) -> list[int]:
        """Open a folder, and return the UIDs to read now. The cursor moves past them."""
        opened, known = self._open(name), cursor.folders.get(name)
        count, validity = opened[b"EXISTS"], opened[b"UIDVALIDITY"]
        if known and known.validity != validity and name == self._setup.folder:
            cursor.watched = {}
        last = known.last if known and known.validity == validity else 0
        most = BACKLOG if last else AT_ONCE if self._stored else AT_FIRST
        uids = []
        if count and opened.get(b"UIDNEXT") != last + 1:
            # By position, so that the server never lists a whole large folder.
            uids = sorted(
                uid for uid in self._client.search([f"{max(count - most, 0) + 1}:*"]) if uid > last
            )[:AT_ONCE]
        cursor.folders[name] = Folder(validity=validity, last=max([last, *uids]))
        return uids

    def _mails(
        self, uids: list[int], now: datetime, own: list[str], *, is_own: bool
    ) -> Iterator[tuple[int, Incoming, bool]]:
        """Yield each with its UID, and whether it is flagged as answered."""
        for start in range(0, len(uids), BATCH):
            fetched = self._client.fetch(
                uids[start : start + BATCH], [f"BODY.PEEK[]<0.{LONGEST}>", "FLAGS", "INTERNALDATE"]
            )
            for uid, parts in sorted(fetched.items()):
                raw = next((value for name, value in parts.items() if name.startswith(b"BODY[]")), None)
                if not raw or b"\\Deleted" in parts[b"FLAGS"]:
                    continue
                try:
                    mail = mime.read(raw, parts[b"INTERNALDATE"], now, own, is_own=is_own)
                except Exception as error:  # One broken mail must not stop all that follow it.
                    log.warning("A mail could not be read (%s).", type(error).__name__)
                    continue
                yield uid, mail, _is_answered(parts[b"FLAGS"])


def _verifying(host: str) -> ssl.SSLContext:
    """Return a context that checks the certificate against this name, whatever address is connected to."""
    context: Any = ssl.create_default_context()
    wrap = context.wrap_socket
    context.wrap_socket = lambda socket, server_hostname: wrap(socket, server_hostname=host)
    return cast(ssl.SSLContext, context)


def _is_answered(flags: Sequence[bytes]) -> bool:
    return b"\\Answered" in flags


def _explained(error: Exception) -> SourceError:
    """A server's own words are left out, since they can quote the login."""
    match error:
        case SourceError():
            return error
        case LoginError():
            return SourceError(
                tr("It refuses the user name or password. Check both; some services want an app password.")
            )
        case ssl.SSLCertVerificationError():
            return SourceError(
                tr("Its certificate is not valid for that name, so I sent no password. Check the host.")
            )
        case OSError() | IMAPClientAbortError():
            return SourceError(tr("It cannot be reached. Check that it is running, and its address."))
    return SourceError(tr("What came back is not in the expected format. Check the address or file."))
