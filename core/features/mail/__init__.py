"""Mail: what needs the user, and answers from it. Tact only reads, and never marks or sends."""

from collections.abc import Collection
from functools import partial
from itertools import combinations
from typing import Protocol

from pydantic import Field
from sqlmodel import col, delete, select

from core.actions import Action, Effect, Offer, Outcomes, Show, paging
from core.actions.slow import SlowAction
from core.events import Event, Fetch
from core.features import documents
from core.features.base import Command, CommandLine, Feature
from core.features.documents import Paper
from core.features.mail import consent, intake, needs
from core.features.mail.consent import wait_for as wait_for_consent
from core.features.mail.intake import MailReport, cursor, take_in
from core.features.mail.needs import SettleMail
from core.features.mail.post import Booking, Incoming, Mailboxes, Post
from core.features.mail.tables import Mail
from core.features.mail.triage import ANSWER, PROMISE
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.language.times import wording
from core.memory import passages
from core.memory.target import Item, Role, Target
from core.store import Turn, source_health

__all__ = [
    "FEATURE",
    "MAIL",
    "Booking",
    "Incoming",
    "MailReport",
    "Mailboxes",
    "Post",
    "cursor",
    "keep_only",
    "on_servers",
    "papers",
    "take_in",
    "wait_for_consent",
]

MAIL = "mail"
LISTED = 300
MOST_WORDS = 4
ENOUGH = 0.6  # With a smaller share of a query's words in any kept mail, the servers are searched too.


class Services(documents.Services, Protocol):
    @property
    def mailboxes(self) -> Mailboxes: ...


class ShowMail(Action):
    """List the mails that need the user now: requests, deadlines, changes, promises, answers that are due."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        if host := turn.profile.mail_asked_for:
            return consent.question(host)
        if not (boxes := source_health.of_kinds(turn, MAIL)):
            return Show(tr("I read no mail of yours. To connect it: /source mail ADDRESS APP-PASSWORD"))
        warnings = [
            f"⚠️ {box.host}: {box.trouble or tr('Ask again in a minute.')}"
            for box in boxes
            if box.trouble or not box.read_at
        ]
        current = needs.current(turn)
        if not current:
            return Show("\n".join(warnings or [tr("No mail needs you now.")]))
        how = tr("/mail #1 shows one, and /mail done #1 ticks it off.")
        return Show(
            "\n".join([paging.first_lines(list(map(_line, current)), LISTED), *warnings, how]),
            named=[need.mail.ref for need in current[:LISTED]],
            data={need.mail.ref: need.fact for need in current[:LISTED]},
            outside=True,
        )


class SearchMail(SlowAction):
    """Search the user's mail, or read one. You cannot send mail: write a reply as a draft for them."""

    effect = Effect.READ

    query: str = Field(description="A few words that the mail or its sender has, or an id such as mail#3")

    def fetch(self, event: Event, services: Services) -> Show | Offer:
        with services.store.turn(event.user, event.at) as turn:
            kept = papers(turn)
            if not source_health.of_kinds(turn, MAIL):
                return Show(tr("I read no mail of yours. To connect it: /source mail ADDRESS APP-PASSWORD"))
            if (mail := turn.owned(Mail, self.query.strip().removeprefix("mail"))) and "#" in self.query:
                return _whole(turn, mail, may_offer=isinstance(event, Fetch))
        if not any(
            match.share >= ENOUGH for match in documents.find(kept, self.query, services.recall.closeness)
        ):
            kept += on_servers(self.query, event, services)
        return documents.look_up(kept, self.query, event, services) or Show(tr("I found nothing on that."))


def papers(turn: Turn) -> list[Paper]:
    return [_paper(mail, mail.ref) for mail in turn.all(Mail)]


def on_servers(query: str, event: Event, services: Services) -> list[Paper]:
    """Search the mailboxes themselves, for older mail and for what was not kept. Nothing of it is stored."""
    wanted = [word for word in words.split(query) if words.distinctive(word) and passages.terms(word)]
    with services.store.turn(event.user, event.at) as turn:
        now = turn.local
    # One word of a question is often not the mail's, such as "find".
    attempts = [wanted, *(combinations(wanted, len(wanted) - 1) if 2 < len(wanted) <= MOST_WORDS else ())]
    found = next(
        filter(None, (services.mailboxes.search(event.user, its, now) for its in attempts if its)), []
    )
    with services.store.turn(event.user, event.at) as turn:
        return [_paper(intake.row_of(turn, "", mail), "mail#0") for mail in found]


def keep_only(turn: Turn, origins: Collection[str]) -> None:
    """Drop the mails of every other source."""
    turn.db.exec(delete(Mail).where(col(Mail.user_id) == turn.user.id, col(Mail.origin).not_in(origins)))


def _paper(mail: Mail, ref: str) -> Paper:
    side = "To" if mail.need in (ANSWER, PROMISE) else "From"
    return Paper(ref, f"{mail.name}, “{mail.subject}”", mail.at, mail.text, f"{side}: {mail.address}")


def _line(need: needs.Need) -> str:
    mail, turn = need.mail, need.turn
    own = {ANSWER: tr("no answer yet"), PROMISE: tr("your promise")}.get(mail.need)
    day = next((wording.day(day, turn.today) for day in need.days if day >= turn.today), None)
    return " – ".join(filter(None, [f"#{mail.id} {mail.name}: {mail.subject}", own, day]))


def _whole(turn: Turn, mail: Mail, *, may_offer: bool) -> Show | Offer:
    paper, need = _paper(mail, mail.ref), needs.Need(turn, mail)
    text = f"{paper.label(turn)}\n“{documents.as_excerpt(mail.text)}”"
    if may_offer and mail.need and need.is_open and need.offer:
        lines, action = need.offer
        return Offer(
            "\n".join([text, *lines]), [(tr("📅 Update my agenda"), action)], [mail.ref], outside=True
        )
    return Show(text, named=[mail.ref], data=paper.whole(), outside=True)


def _mail(line: CommandLine) -> Action:
    verb, rest = first_word(line.argument)
    if verb == "done":
        return SettleMail(which=rest)
    return SearchMail(query=line.argument) if verb else ShowMail()


def _holding(turn: Turn, target: Target) -> list[Item]:
    note = tr("The mail itself stays in your mailbox.")
    return [
        Item(
            mail.ref,
            Role.RECORD,
            f"{mail.subject} {mail.text}",
            f"✉️ {mail.name}: {mail.subject}",
            partial(turn.db.delete, mail),
            note=note,
        )
        for mail in turn.db.exec(select(Mail).where(Mail.user_id == turn.user.id))
        if target.found_in([mail.name, mail.address, mail.subject, mail.text, mail.findings, mail.bookings])
    ]


FEATURE = Feature(
    actions=[ShowMail, SearchMail, SettleMail],
    commands=[Command("mail", _mail, mark("The mails that need you"))],
    openings=needs.openings,
    reasons={"mail": mark("mail, email, e-mails, inbox")},
    upkeep=intake.drop_old,
    holding=_holding,
    counted={mark("Mails"): Mail},
)
