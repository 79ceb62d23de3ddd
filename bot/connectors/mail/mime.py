"""From a mail's bytes to its sender, its own words, its thread and its bookings."""

import email
import email.policy
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

import webencodings
from mailparser_reply import EmailReplyParser

from bot.connectors import files
from bot.connectors.mail import bookings
from core.errors import SourceError
from core.features.mail import Booking, Incoming
from core.language.text import digest, flatten

LONGEST_TEXT = 12_000  # Characters that are looked at, before quotations are taken out.
LONGEST_HTML = 500_000
ATTACHMENTS = 2  # Letters that are read with a mail.
OWN_ADDRESSES = 20

_LIST = ("List-Unsubscribe", "List-Id")
_BULK = (*_LIST, "X-Autoreply", "X-Autorespond")
_NO_REPLY = re.compile(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon", re.IGNORECASE)
_FORWARD = re.compile(r"(?:fwd?|wg|tr|rv):", re.IGNORECASE)
_LETTERS = ("application/pdf", "application/vnd.openxmlformats-officedocument.wordprocessingml.document")
_REPLIES = EmailReplyParser(languages=["en", "de", "fr", "it", "nl", "es"])


def read(raw: bytes, arrived: datetime, now: datetime, own: list[str], *, is_own: bool) -> Incoming:
    """Read a mail. `own` are the user's addresses, and one that they have written from is added to them."""
    message = email.message_from_bytes(raw, policy=email.policy.default)
    (name, sender), *_ = _people(message, "From") or [("", "")]
    to, cc = ([address for _, address in _people(message, header)] for header in ("To", "Cc"))
    if is_own and sender not in own and len(own) < OWN_ADDRESSES:
        own.append(sender)
    subject, is_bulk = _header(message, "Subject"), not is_own and _is_bulk(message, sender)
    ids = _ids(message, "Message-ID") or [digest(f"{sender} {_header(message, 'Date')} {subject}")]
    other = [*_people(message, "To"), ("", "")][0] if is_own else (name, sender)
    text = _own_words(message, subject)
    return Incoming(
        ids[0],
        min(_written(message) or arrived.astimezone(UTC), now.astimezone(UTC)),
        *other,
        subject,
        text if is_own else "\n\n".join([text, *_attached(message)]).strip(),
        [*_ids(message, "In-Reply-To"), *_ids(message, "References")],
        is_own,
        is_bulk,
        is_copy=not set(own).isdisjoint(cc) and set(own).isdisjoint(to),
        bookings=[] if is_own else _bookings(message, sender, now),
        is_list=any(name in message for name in _LIST),
    )


def _header(message: EmailMessage, name: str) -> str:
    with suppress(Exception):  # The parser raises errors of many types on a broken header.
        return flatten(str(message.get(name, ""))).encode(errors="replace").decode()
    return ""


def _people(message: EmailMessage, header: str) -> list[tuple[str, str]]:
    return [
        (name, address.casefold()) for name, address in getaddresses([_header(message, header)]) if address
    ]


def _ids(message: EmailMessage, header: str) -> list[str]:
    return [digest(found) for found in re.findall(r"[^<>\s]+", _header(message, header))]


def _written(message: EmailMessage) -> datetime | None:
    with suppress(ValueError, OverflowError):
        written = parsedate_to_datetime(_header(message, "Date"))
        return (written if written.tzinfo else written.replace(tzinfo=UTC)).astimezone(UTC)
    return None


def _is_bulk(message: EmailMessage, sender: str) -> bool:
    is_automatic = _header(message, "Auto-Submitted").casefold() not in ("", "no")
    is_marked = _header(message, "Precedence").casefold() in ("bulk", "list", "junk", "auto_reply")
    return (
        is_automatic or is_marked or any(name in message for name in _BULK) or bool(_NO_REPLY.search(sender))
    )


def _decoded(part: Any) -> str:
    encoding = webencodings.lookup(part.get_content_charset() or "") or webencodings.UTF8
    text: str = webencodings.decode(part.get_payload(decode=True) or b"", encoding)[0]
    return text.replace("\r\n", "\n").replace("\0", "")


def _own_words(message: EmailMessage, subject: str) -> str:
    """Return the text without the earlier mails that it quotes. A forward is all about those."""
    plain, html = (message.get_body(preferencelist=[kind]) for kind in ("plain", "html"))
    text = _decoded(plain) if plain is not None else ""
    if html is not None and not text.strip():
        text = files.from_html(_decoded(html)[:LONGEST_HTML], without="blockquote").text
    text = text[:LONGEST_TEXT]
    if _FORWARD.match(subject):
        return re.sub(r"(?m)^>+ ?", "", text).strip()
    replies = _REPLIES.read(text).replies
    # What the parser takes for a signature can be the request, after a "Thanks".
    return re.sub(r"(?m)^>.*\n?", "", replies[0].content).strip() if replies else ""


def _attached(message: EmailMessage) -> list[str]:
    """Return the text of its letters. A school often writes no more than "see attached"."""
    texts = []
    for part in [part for part in message.walk() if part.get_content_type() in _LETTERS][:ATTACHMENTS]:
        with suppress(SourceError):
            data: Any = part.get_payload(decode=True)
            texts.append(files.read("", data, with_pictures=False).text[:LONGEST_TEXT])
    return texts


def _bookings(message: EmailMessage, sender: str, now: datetime) -> list[Booking]:
    """An invitation often comes twice in one mail, as a part and as a file."""
    found: list[Booking] = []
    for part in message.walk():
        with suppress(Exception):  # Its words are still read.
            if part.get_content_type() in ("text/calendar", "application/ics"):
                found += bookings.of_invitation(_decoded(part), now)
            elif part.get_content_type() == "text/html":
                found += bookings.of_reservations(_decoded(part)[:LONGEST_HTML], sender, now)
    return list({booking.uid: booking for booking in found}.values())
