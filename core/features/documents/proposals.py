"""Offering the dates and tasks of a letter or a mail for the agenda, each with its sentence."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple

from core.actions import Action, AnyAction, Offer, Outcomes, Question
from core.actions.answers import Together
from core.events import Planned
from core.features import agenda
from core.features.documents import layout
from core.features.documents.findings import CANCELLED, EVENT, MOVED, QUESTION, TASK, Finding
from core.language import words
from core.language.i18n import tr
from core.language.text import clip_label
from core.language.times import wording
from core.language.times.when import When
from core.profile import DAY
from core.store import Turn

MOST = 20
SURE_WITHOUT_A_DAY = 0.9
LONGEST_SENDER = 40
VAGUE = 2  # Words. So short a subject, such as "Check-in", needs the document's title.


class Proposal(NamedTuple):
    line: str
    sentence: str
    action: Action


class TakeSome(Question):
    """Carry out those of an offer's proposals whose numbers the user answers with."""

    goes_first: ClassVar[bool] = True
    reads_picks: ClassVar[bool] = True

    steps: list[AnyAction]

    def answered(self, turn: Turn, text: str) -> Action | None:
        numbers = sorted(set(map(int, re.findall(r"\d{1,3}", text))))
        is_bare = not any(word.isalpha() and len(word) > 4 for word in words.every(text))
        if numbers and is_bare and ":" not in text and 0 < numbers[0] <= numbers[-1] <= len(self.steps):
            return self.with_(steps=[self.steps[number - 1] for number in numbers])
        return None

    def run(self, turn: Turn) -> Outcomes:
        return Together.of(self.steps).run(turn)


def of(turn: Turn, findings: Sequence[Finding], title: str) -> list[Proposal]:
    """Return what is still to come and not on the agenda, those with a day first."""
    ordered = sorted(findings, key=lambda finding: finding.timing.day is None)
    proposals = filter(None, (_proposal(turn, finding, title) for finding in ordered))
    return list({proposal.line: proposal for proposal in proposals}.values())[:MOST]


def offer(heading: str, proposals: Sequence[Proposal], named: Sequence[str]) -> Offer:
    several, lines, last = len(proposals) > 1, [heading, ""], ""
    for number, (line, sentence, _) in enumerate(proposals, start=1):
        lines += [f"{number}. {line}" if several else line, *[f"   “{sentence}”"] * (sentence != last)]
        last = sentence
    question = (
        tr("Shall I take these on? To pick some, send their numbers.")
        if several
        else tr("Shall I take that on?")
    )
    steps = [proposal.action for proposal in proposals]
    return Offer(
        "\n".join([*lines, "", question]),
        [(tr("Yes, all") if several else tr("Yes"), Together.of(steps))],
        named,
        waiting=TakeSome(steps=steps) if several else None,
        outside=True,
    )


def source_of(line: str, text: str) -> str:
    """Return the sentence of a text that a model's proposal most likely rests on, or nothing."""
    wanted = {stem.lstrip("0") for stem in words.distinctive(line)}
    shared = {
        sentence: len(
            wanted & {stem.lstrip("0") for stem in words.stems(re.sub(r"(?<=\d)(?=[^\W\d])", " ", sentence))}
        )
        for sentence in layout.sentences(text)
    }
    best = max(shared, key=shared.__getitem__, default="")
    return layout.as_quote(best) if shared.get(best) else ""


def _proposal(turn: Turn, finding: Finding, title: str) -> Proposal | None:
    day = finding.timing.last_day or finding.timing.day
    if day and day < turn.today:
        return None
    if finding.kind in (MOVED, CANCELLED) and (change := _change(turn, finding)):
        return change
    if finding.kind in (EVENT, MOVED) and day:
        return _event(turn, finding, _event_name(finding.subject, title))
    if finding.kind == QUESTION and day:
        return _task(turn, finding, _with_sender(tr("Reply"), title))
    if finding.kind == TASK and (day or (finding.subject and finding.chance >= SURE_WITHOUT_A_DAY)):
        return _task(turn, finding, _with_sender(finding.subject, title))
    return None


def _event_name(subject: str, title: str) -> str:
    if not subject or (len(subject.split()) <= VAGUE and words.names(title, subject)):
        return title
    return _with_sender(subject, title)


def _with_sender(subject: str, title: str) -> str:
    """On a list, "Pay the balance" has to say whose."""
    sender = clip_label(title.partition(layout.BETWEEN)[0], LONGEST_SENDER)
    is_named = len(set(words.distinctive(subject)) & set(words.distinctive(sender))) >= min(
        2, len(words.keys(sender))
    )
    return title if not subject else subject if is_named else f"{subject} ({sender})"


def _event(turn: Turn, finding: Finding, subject: str) -> Proposal | None:
    day, clock, last_day, length = finding.timing
    assert day
    starts = datetime.combine(day, clock or datetime.min.time(), turn.profile.zone)
    if clock and last_day:
        plan = Planned(subject, starts, starts + (last_day - day), busy=False)
    elif clock:
        plan = Planned(subject, starts, starts + (length or timedelta(hours=1)))
    else:
        plan = Planned(subject, starts, starts + ((last_day or day) - day) + DAY, all_day=True, busy=False)
    plan = plan._replace(notes=finding.sentence, outside=True, ask_after=False)
    if plan.ends <= turn.at or agenda.has_the_like(turn, plan):
        return None
    return Proposal(agenda.describe_plan(turn, plan), finding.sentence, agenda.AddEvents(plans=[plan]))


def _task(turn: Turn, finding: Finding, subject: str) -> Proposal | None:
    if agenda.is_on_todo(turn, subject):
        return None
    day = finding.timing.last_day or finding.timing.day
    task = agenda.NewTask(text=subject, due=day, due_time=finding.timing.clock if day else None, outside=True)
    line = tr("{task}, by {day}", task=subject, day=wording.day(day, turn.today)) if day else subject
    return Proposal(f"☐ {line}", finding.sentence, agenda.AddTasks(list_name=agenda.TODO, tasks=[task]))


def _change(turn: Turn, finding: Finding) -> Proposal | None:
    """Offer to move or take off the event that it speaks of, if that is on the agenda."""
    event = agenda.event_like(turn, finding.subject or finding.sentence, finding.old.day)
    if event is None:
        return None
    name = clip_label(event.subject, layout.LONGEST_TITLE)
    if finding.kind == CANCELLED:
        return Proposal(
            tr("❌ Take off your agenda: {subject}", subject=name),
            finding.sentence,
            agenda.Delete(which=[event.ref]),
        )
    day, clock = finding.timing[:2]
    if not (day or clock):
        return None
    said = When(days=(day,)) if day else When()
    to = ", ".join([*([wording.day(day, turn.today)] if day else []), *([f"{clock:%H:%M}"] if clock else [])])
    move = agenda.MoveEvent(event=event.id, when=said.at(clock) if clock else said)
    return Proposal(tr("📅 Move “{subject}” to {time}", subject=name, time=to), finding.sentence, move)
