"""The mails that need the user now, and the opening for each."""

from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property

from sqlmodel import col, select

from core.actions import Action, Done, Effect, Outcomes
from core.actions.answers import Together
from core.errors import InputError
from core.features import agenda
from core.features.documents import Finding, proposals_of
from core.features.mail.intake import BOOKINGS, FINDINGS
from core.features.mail.tables import Mail
from core.features.mail.triage import ANSWER, BOOKING, CHANGE, PROMISE
from core.language.i18n import tr
from core.language.text import digest
from core.openings import PRESSING, USEFUL, Opening
from core.profile import DAY
from core.store import Turn

LASTS = 14 * DAY  # For a mail that names no day.
NEWS_FOR = 4 * DAY
SOON = 2 * DAY
ANSWERS_TAKE, PROMISES_TAKE = 3 * DAY, 2 * DAY  # Where the user has named no day.
OFFERED = 4  # Lines in a nudge.
# How much a rating says of the sender, and of mail of its kind. Two 👎 silence a sender.
OF_SENDER, OF_KIND = 1.6, 0.3


class SettleMail(Action):
    """Mark a mail as dealt with, so that it is not raised again. The mailbox is not touched."""

    effect = Effect.UNDOABLE

    which: str

    def run(self, turn: Turn) -> Outcomes:
        mail = turn.owned(Mail, self.which.removeprefix("mail"))
        if mail is None:
            raise InputError(tr("There is no such mail. /mail lists them."))
        mail.settled = True
        return Done(tr("Dealt with: “{subject}”", subject=mail.subject), outside=True)


@dataclass(frozen=True)
class Need:
    turn: Turn
    mail: Mail

    @cached_property
    def findings(self) -> list[Finding]:
        return FINDINGS.validate_python(self.mail.findings)

    @cached_property
    def plans(self) -> list[agenda.Planned]:
        """Those of its bookings that are still to come, and not on the agenda."""
        plans = (plan for booking in BOOKINGS.validate_python(self.mail.bookings) for plan in booking.plans)
        return [
            plan for plan in plans if plan.ends > self.turn.at and not agenda.has_the_like(self.turn, plan)
        ]

    @cached_property
    def days(self) -> list[date]:
        """Those that it names, the soonest first."""
        named = [finding.timing.day or finding.old.day for finding in self.findings]
        booked = [plan.starts.astimezone(self.turn.profile.zone).date() for plan in self.plans]
        return sorted(filter(None, [*named, *booked]))

    @property
    def since(self) -> datetime:
        """The user's own mail needs them only once an answer or a promise is due."""
        if self.mail.need == PROMISE:
            return self._start_of(self.days[0]) if self.days else self.mail.at + PROMISES_TAKE
        if self.mail.need == ANSWER:
            return self._start_of(self.days[0] + DAY) if self.days else self.mail.at + ANSWERS_TAKE
        return min(self.mail.at, self.turn.at)

    @property
    def until(self) -> datetime:
        is_own = self.mail.need in (PROMISE, ANSWER)
        return self._start_of(self.days[-1] + DAY) if self.days and not is_own else self.since + LASTS

    @property
    def is_open(self) -> bool:
        return self.since <= self.turn.at < self.until and (self.mail.need != BOOKING or bool(self.plans))

    @property
    def is_urgent(self) -> bool:
        return self.mail.need == CHANGE or bool(self.days and self.days[0] <= self.turn.today + SOON)

    @property
    def fact(self) -> str:
        about = {"name": self.mail.name, "subject": self.mail.subject}
        heading = tr("Mail from {name}, “{subject}”:", **about)
        if self.mail.need == BOOKING:
            return heading
        if self.mail.bookings:  # Code has worded what it changed.
            return "\n".join([heading, *(one.sentence for one in self.findings)])
        quote = f"“{self.findings[0].sentence}”"
        if self.mail.need == PROMISE:
            return f"{tr('You promised {name}, in “{subject}”:', **about)} {quote}"
        if self.mail.need == ANSWER:
            return f"{tr('{name} has not answered your mail “{subject}”:', **about)} {quote}"
        return f"{heading} {quote}"

    @cached_property
    def offer(self) -> tuple[list[str], Action] | None:
        """What it has for the agenda: a line for each thing, and the action for all."""
        if self.mail.need == BOOKING:
            lines = [agenda.describe_plan(self.turn, plan) for plan in self.plans[:OFFERED]]
            return [*lines, *["…"] * (len(self.plans) > OFFERED)], agenda.AddEvents(plans=self.plans)
        dated = [finding for finding in self.findings if finding.timing.day or not finding.asks]
        found = (
            []
            if self.mail.need in (ANSWER, PROMISE)
            else proposals_of(self.turn, dated, self.mail.subject)[:OFFERED]
        )
        steps = [proposal.action for proposal in found]
        return ([proposal.line for proposal in found], Together.of(steps)) if found else None

    def opening(self) -> Opening:
        mail, (lines, action) = self.mail, self.offer or ([], None)
        start = max(mail.seen_at or mail.at, self.since)
        return Opening(
            reason="mail",
            key=mail.ref,
            subject=mail.subject,
            fact="\n".join([self.fact, *lines]),
            source=tr("your mail"),
            worth=PRESSING if self.is_urgent else USEFUL,
            since=None if self.is_urgent else self._next_brief(start),
            until=min(self.until, start + NEWS_FOR),
            verbatim=True,
            traits={f"mail/{digest(mail.address)}": OF_SENDER, f"mail/{mail.need}": OF_KIND},
            answers={"done": SettleMail(which=mail.ref), "later": None},
            offer=(tr("📅 Update my agenda"), action) if action else None,
            named=[mail.ref],
            in_brief=True,
            for_brief=" ".join([self.fact, *(lines if mail.need == BOOKING else ()), f"/mail #{mail.id}"]),
        )

    def _next_brief(self, start: datetime) -> datetime | None:
        """What can wait does, if a brief comes within a day."""
        profile = self.turn.profile
        day = start.astimezone(profile.zone).date()
        days = [day for day in (day, day + DAY) if profile.has_brief_on(day)]
        briefs = [datetime.combine(day, profile.brief_at, profile.zone) for day in days if profile.brief_at]
        return next((brief for brief in briefs if start <= brief <= start + DAY), None)

    def _start_of(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.turn.profile.zone)


def current(turn: Turn, *, only_news: bool = False) -> list[Need]:
    """Return those that are open, the newest first."""
    query = select(Mail).where(
        Mail.user_id == turn.user.id, Mail.need != "", ~col(Mail.settled), ~col(Mail.gone)
    )
    if only_news:
        query = query.where(col(Mail.seen_at).is_not(None))
    needs = (
        Need(turn, mail)
        for mail in turn.db.exec(query.order_by(col(Mail.at).desc(), col(Mail.id).desc())).all()
    )
    return [need for need in needs if need.is_open]


def openings(turn: Turn) -> list[Opening]:
    news = current(turn, only_news=True)
    return [
        need.opening() for need in news if turn.at < max(need.mail.seen_at or turn.at, need.since) + NEWS_FOR
    ]
