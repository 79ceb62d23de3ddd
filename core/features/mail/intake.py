"""Taking in a mailbox's new mail: what is news, what is kept, and what it settles."""

import re
from datetime import datetime

from pydantic import BaseModel, TypeAdapter
from sqlmodel import col, delete, select

from core import credentials
from core.events import Event
from core.features import agenda, documents
from core.features.documents import Finding
from core.features.mail import triage
from core.features.mail.post import Booking, Incoming, Post
from core.features.mail.tables import Mail
from core.features.mail.triage import ANSWER, ASK, BOOKING, CHANGE, PROMISE, Verdict
from core.language import words
from core.language.text import clip_label
from core.profile import DAY
from core.status.readings import one_line
from core.store import Store, Turn, sources

KEPT = 30 * DAY
STALE = 7 * DAY  # A mail that is older when it is first seen is no news. It was moved or imported.
LONGEST = 6000  # Characters of a mail's text that are kept.
LONGEST_NAME = 50
REMEMBERED = 5000  # Keys

FINDINGS, BOOKINGS = TypeAdapter(list[Finding]), TypeAdapter(list[Booking])

_REPLY = re.compile(r"^(?:\w{2,4}: *)+")  # "Re:", "AW:" and the like.


class MailReport(Event):
    key: str  # Of the source.
    post: Post


class State(BaseModel):
    """What is kept of a mailbox between fetches."""

    since: datetime
    cursor: str = ""
    seen: list[str] = []  # The newest first.


def cursor(turn: Turn, key: str) -> str:
    """Return how far a mailbox has been read, or nothing before its first fetch."""
    return state.cursor if (state := _state(turn, key)) else ""


def take_in(store: Store, report: MailReport) -> None:
    """Judge the mails outside any turn, and store them together with the cursor."""
    with store.turn(report.user, report.at) as turn:
        known, zone, since = _state(turn, report.key), turn.profile.zone, turn.user.created_at
        stored = set(turn.db.exec(select(Mail.key).where(Mail.user_id == turn.user.id)))
        # The operator's mailbox outlasts an erasure. What it held by then is not to come back.
        is_erased = known is None and turn.user.forgotten and turn.at - since < DAY
    state, post = known or State(since=report.at), report.post
    seen = stored.union(state.seen)
    fresh = {mail.key: mail for mail in post.mails if mail.key not in seen and mail.at > report.at - KEPT}
    in_order = [] if is_erased else sorted(fresh.values(), key=lambda mail: mail.at)
    judged = [(mail, triage.judge(mail, zone)) for mail in in_order]
    with store.turn(report.user, report.at) as turn:
        if turn.user.created_at != since:  # They have erased their data meanwhile.
            return
        for mail, verdict in judged:
            is_news = known is not None and mail.at > max(state.since - DAY, turn.at - STALE)
            _settle_thread(turn, mail)
            _keep(turn, report.key, mail, verdict, is_news=is_news)
        for row in turn.db.exec(
            select(Mail).where(
                Mail.user_id == turn.user.id, col(Mail.key).in_([*post.answered, *post.present])
            )
        ):
            row.settled, row.gone = (
                row.settled or row.key in post.answered,
                not post.present.get(row.key, not row.gone),
            )
        state.cursor, state.seen = post.cursor, list(dict.fromkeys([*fresh, *state.seen]))[:REMEMBERED]
        sources.keep(turn, report.key, state.model_dump_json())


def drop_old(turn: Turn) -> None:
    turn.db.exec(delete(Mail).where(col(Mail.user_id) == turn.user.id, col(Mail.at) < turn.at - KEPT))


def row_of(turn: Turn, origin: str, mail: Incoming) -> Mail:
    """Make a mail's row, with no credential and no live link in what is shown of it."""
    return Mail(
        user_id=turn.user.id,
        origin=origin,
        key=mail.key,
        at=mail.at,
        name=clip_label(documents.as_title(mail.name or mail.address), LONGEST_NAME),
        address=one_line(mail.address),
        subject=documents.as_quote(credentials.redact(mail.subject)),
        text=credentials.redact(mail.text[:LONGEST]),
    )


def _state(turn: Turn, key: str) -> State | None:
    stored = sources.state(turn, key)
    return State.model_validate_json(stored.data) if stored else None


def _keep(turn: Turn, origin: str, mail: Incoming, verdict: Verdict, *, is_news: bool) -> None:
    if not (verdict.is_worth_keeping or mail.bookings):
        return
    row = row_of(turn, origin, mail)
    row.need, row.seen_at = verdict.need, turn.at if is_news else None
    row.findings = FINDINGS.dump_python(verdict.findings, mode="json")
    if mail.is_own:
        row.text = " ".join(finding.sentence for finding in verdict.findings)
    elif mail.bookings:
        _take_bookings(turn, row, mail)
    turn.db.add(row)


def _take_bookings(turn: Turn, row: Mail, mail: Incoming) -> None:
    """Carry a change through to the plans that the user has taken on. Anything new waits for their tap."""
    mine = select(Mail).where(Mail.user_id == turn.user.id, col(Mail.need).in_([BOOKING, CHANGE]))
    earlier = [
        (other, its) for other in turn.db.exec(mine) for its in BOOKINGS.validate_python(other.bookings)
    ]
    row.need, row.findings, current, changes = "", [], [], []
    for booking in mail.bookings:
        same = [(other, its) for other, its in earlier if its.uid.startswith(booking.uid)]
        if any(its.sequence > booking.sequence for _, its in same):
            continue
        current.append(booking)
        if (told := agenda.follow_update(turn, booking.uid, booking.plans)) is not None:
            changes += told
        elif booking.plans and not any(its.plans == booking.plans and other.settled for other, its in same):
            row.need = BOOKING
        for other, its in same:
            if its.plans == booking.plans and other.need == BOOKING:
                row.need = ""  # It is only a reminder of what has been offered.
            else:
                other.settled = other.need == BOOKING or other.settled
    if changes:
        row.need = CHANGE
        row.findings = FINDINGS.dump_python([Finding(CHANGE, 1, line) for line in changes], mode="json")
    row.bookings = BOOKINGS.dump_python(current, mode="json")


def _settle_thread(turn: Turn, mail: Incoming) -> None:
    """Settle what a mail replies to. The user's own settles a thread, and anyone else's a question."""
    if mail.is_bulk:
        return
    needs = (ASK, CHANGE, PROMISE, ANSWER) if mail.is_own else (ANSWER,)
    waiting = select(Mail).where(Mail.user_id == turn.user.id, col(Mail.need).in_(needs), ~col(Mail.settled))
    subject = documents.as_quote(mail.subject)
    for row in turn.db.exec(waiting.where(Mail.at <= mail.at)):
        is_reply = (
            row.address == mail.address and _REPLY.match(subject) and _topic(row.subject) == _topic(subject)
        )
        row.settled = row.key in mail.answers or bool(is_reply)


def _topic(subject: str) -> str:
    return words.fold(_REPLY.sub("", subject))
