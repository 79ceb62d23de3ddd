"""Whether a mail needs the user. The letter tagger reads it, so no language model is called."""

from datetime import tzinfo
from math import prod
from typing import NamedTuple

from core.features import documents
from core.features.documents import ADVERT, CANCELLED, EVENT, MOVED, TASK, Finding
from core.features.mail.post import Incoming

# What a mail can need. The last two are the user's own.
ASK, CHANGE, BOOKING, ANSWER, PROMISE = "ask", "change", "booking", "answer", "promise"

READ = 40  # Sentences
LIKELY, SURE = 0.6, 0.9  # Chances
# From this chance that any of its sentences needs the user, a mail does. To miss a person costs most.
FROM_A_PERSON, FROM_A_MACHINE, FROM_AN_OFFICE, FROM_A_LIST = 0.4, 0.65, 0.93, 0.97


class Verdict(NamedTuple):
    need: str = ""
    findings: list[Finding] = []  # The weightiest first.
    is_worth_keeping: bool = False


def judge(mail: Incoming, zone: tzinfo) -> Verdict:
    written = mail.at.astimezone(zone)
    sentences = (documents.sentences(mail.text) or [mail.subject])[:READ]
    found = documents.read_findings(sentences, written, FROM_A_PERSON if mail.is_personal else LIKELY)
    # What is over asks nothing.
    found = [
        one for one in found if (one.timing.last_day or one.timing.day or written.date()) >= written.date()
    ]
    return _own(found) if mail.is_own else _received(mail, found)


def _own(found: list[Finding]) -> Verdict:
    for need, its in (
        (PROMISE, [one for one in found if one.kind == documents.PROMISE and one.subject]),
        (ANSWER, [one for one in found if one.asks]),
    ):
        if sure := [finding for finding in its if finding.chance >= SURE]:
            return Verdict(need, _dated_first(sure), is_worth_keeping=True)
    return Verdict()


def _received(mail: Incoming, found: list[Finding]) -> Verdict:
    likely = [finding for finding in found if finding.chance >= LIKELY]
    adverts, tasks, events = ([one for one in likely if one.kind == kind] for kind in (ADVERT, TASK, EVENT))
    changes = [finding for finding in likely if finding.kind in (MOVED, CANCELLED)]
    asks = tasks if mail.is_bulk else [finding for finding in found if finding.asks]
    events = [event for event in events if event.timing.day]
    # A cold pitch ends in a question, and a real letter can carry a line of advertising.
    if sum(advert.chance >= SURE for advert in adverts) > len(changes) + (0 if mail.is_bulk else len(tasks)):
        return Verdict()
    if 1 - prod(1 - finding.chance for finding in (*changes, *asks)) < _bar(mail):
        return Verdict(is_worth_keeping=bool(events) or not mail.is_bulk)
    if changes:
        return Verdict(CHANGE, [*changes, *_dated_first(asks), *events], is_worth_keeping=True)
    if asks and not mail.is_copy:
        return Verdict(ASK, [*_dated_first(asks), *events], is_worth_keeping=True)
    return Verdict(is_worth_keeping=True)


def _bar(mail: Incoming) -> float:
    if mail.is_bulk:
        return FROM_A_LIST if mail.is_list else FROM_A_MACHINE
    return FROM_A_PERSON if mail.is_personal else FROM_AN_OFFICE


def _dated_first(found: list[Finding]) -> list[Finding]:
    return sorted(found, key=lambda finding: (finding.timing.day is None, -round(finding.chance, 1)))
