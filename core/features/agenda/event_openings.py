"""When an event is worth a word: it is early, it clashes, it is new or moved, or it wants preparing for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from statistics import median

from core.features import beliefs
from core.features.agenda import appointments, lists
from core.features.agenda.appointments import ASKED_ABOUT_FOR, NEAR, clock, near_time
from core.features.agenda.matching import Subject
from core.features.agenda.tables import Appointment, Task
from core.language import words
from core.language.i18n import tr
from core.language.meanings import Closeness, kind_of
from core.language.text import clip
from core.openings import NICE, PRESSING, USEFUL, Opening
from core.profile import DAY
from core.status.readings import CHAT
from core.store import Turn

HOUR = timedelta(hours=1)
BEFORE = 24 * HOUR
NEWS_LASTS = 2 * DAY
CLASH_AHEAD = 2 * DAY
EVENING = time(16)  # From then on, tomorrow morning is worth a word.
USUAL_START = 9.5  # O'clock. A day that begins later than an hour before this is early for nobody.
HABIT = 28 * DAY
CONSIDERED = 60  # Of the coming events.
KNOWN = 2  # Things that Tact knows of the person or the matter.


def openings(turn: Turn) -> list[Opening]:
    coming = [
        one
        for one in appointments.between(turn, turn.at, turn.at + NEAR)
        if one.subject and one.starts > turn.at and not one.finished
    ][:CONSIDERED]
    found = [*_clashes(turn, coming), *_news(turn, coming), *_early(turn, coming), *_to_prepare(turn, coming)]
    return [*found, *_birthdays(turn, coming), *_afterwards(turn)]


def _clashes(turn: Turn, coming: Sequence[Appointment]) -> Iterator[Opening]:
    """Two series that always overlap are no news."""
    for first, second in appointments.clashes(coming):
        is_news = _is_news(turn, first) or _is_news(turn, second)
        is_near = first.starts < turn.at + CLASH_AHEAD and (first.ask_before or second.ask_before)
        if is_news or is_near:
            fact = appointments.describe_clash(turn, first, second)
            occasion = f"clash/{second.id}/{first.starts:%d%H%M}{second.starts:%H%M}"
            yield replace(
                _about(first, occasion, fact, PRESSING),
                keep=[second.subject],
                verbatim=appointments.is_message(first) or appointments.is_message(second),
                outside=first.outside or second.outside,
                named=[first.ref, second.ref],
            )


def _news(turn: Turn, coming: Sequence[Appointment]) -> Iterator[Opening]:
    for event in coming:
        if event.changed_at and _is_news(turn, event):
            when = _when(turn, event)
            if event.moved_from:
                same_day = _day(turn, event.moved_from) == _day(turn, event.starts)
                old = clock(turn, event.moved_from) if same_day else near_time(turn, event.moved_from)
                text = tr("“{subject}” has moved: it is now {when}, not {old}.")
                fact = text.format(subject=event.subject, when=when, old=old)
                gist = tr("“{subject}” moved: {when}.", subject=event.subject, when=when)
            else:
                fact = tr("New on your calendar: “{subject}”, {when}.", subject=event.subject, when=when)
                gist = tr("New: “{subject}”, {when}.", subject=event.subject, when=when)
            worth = (
                PRESSING if min(event.starts, event.moved_from or event.starts) < turn.at + DAY else USEFUL
            )
            opening = _about(event, f"news/{event.starts:%Y%m%d%H%M}", fact, worth)
            yield replace(
                opening,
                gist=gist,
                implied=event.moved_from is None,
                until=min(event.starts, event.changed_at + NEWS_LASTS),
            )


def _early(turn: Turn, coming: Sequence[Appointment]) -> Iterator[Opening]:
    """A series is early every time, so it counts only if it has moved."""
    tomorrow = turn.today + DAY
    first = _first_of_each_day(turn, coming).get(tomorrow)
    if first is None or not (first.ask_before or first.moved_from) or _hour(turn, first) > USUAL_START - 1:
        return
    around = _first_of_each_day(turn, appointments.between(turn, turn.at - HABIT, turn.at + NEAR))
    others = [_hour(turn, one) for day, one in around.items() if day != tomorrow]
    if _hour(turn, first) <= (median(others) if len(others) >= 3 else 9) - 1:
        fact = tr(
            "An early start tomorrow: “{subject}” is at {time}.",
            subject=first.subject,
            time=clock(turn, first.starts),
        )
        yield replace(
            _about(first, f"early/{first.starts:%Y%m%d%H%M}", fact, PRESSING),
            since=evening_before(turn, first),
            until=turn.midnight + DAY,
            listed_on=tomorrow,
        )


def _to_prepare(turn: Turn, coming: Sequence[Appointment]) -> Iterator[Opening]:
    """What the user told of, what Tact knows something about, and the likes of an interview."""
    for event in coming:
        if not event.ask_before or event.raised_at or event.starts > turn.at + BEFORE:
            continue
        known = _known_of(turn, event.subject)
        text = tr(
            "Coming up {day}: {subject}.",
            day=_when(turn, event),
            subject=appointments.title_in_a_sentence(event),
        )
        fact = " ".join([text, *known] if known else [text, tr("Would you like help to prepare?")])
        opening = replace(
            _about(event, f"prepare/{event.starts:%Y%m%d%H%M}", fact, USEFUL),
            keep=[*known, *filter(None, [event.whom])],
            implied=not known,
            listed_on=None if known else _day(turn, event.starts),
            raised=partial(_raised, event.id),
        )
        if (
            _hour(turn, event) <= USUAL_START - 1
        ):  # So that it comes together with the word on the early start.
            opening = replace(opening, since=evening_before(turn, event))
        if known or event.ask_after or event.source == CHAT:
            yield opening
        else:
            yield replace(opening, holds=partial(_wants_preparing, event.subject))


def _birthdays(turn: Turn, coming: Sequence[Appointment]) -> Iterator[Opening]:
    for event in coming:
        if event.all_day and beliefs.names_a_birthday(event.subject):
            day = _day(turn, event.starts)
            title = appointments.title_in_a_sentence(event)
            if opening := beliefs.birthday(turn, event.ref, title, day, _source(event)):
                yield replace(
                    opening,
                    subject=event.subject,
                    verbatim=appointments.is_message(event),
                    outside=event.outside,
                )


def _afterwards(turn: Turn) -> Iterator[Opening]:
    for event in appointments.unfinished(turn):
        if event.ask_after and event.ends <= turn.at:
            fact = tr("How did it go: {subject}?", subject=appointments.title_in_a_sentence(event))
            yield replace(
                _about(event, "after", fact, NICE),
                reason="follow-up",
                until=event.ends + ASKED_ABOUT_FOR,
                in_brief=False,
                raised=partial(_raised, event.id),
            )


def evening_before(turn: Turn, event: Appointment) -> datetime:
    zone = turn.profile.zone
    return datetime.combine(event.starts.astimezone(zone).date() - DAY, EVENING, zone)


def _about(event: Appointment, occasion: str, fact: str, worth: float) -> Opening:
    return Opening(
        reason="event",
        key=f"{event.ref}/{occasion}",
        subject=event.subject,
        fact=fact,
        keep=list(filter(None, [event.whom])),
        outside=event.outside,
        verbatim=appointments.is_message(event),
        source=_source(event),
        worth=worth,
        until=event.starts,
        named=[event.ref],
        in_brief=True,
    )


def _known_of(turn: Turn, subject: str) -> list[str]:
    """The facts on whom it names, and the open tasks that name it."""
    facts = [tr("You told me: “{fact}”.", fact=one.text) for one in beliefs.facts_named(turn, subject)]
    tasks = [
        tr("Still to do: “{task}”.", task=clip(text, 120))
        for number, text in lists.open_texts(turn, lists.TODO).items()
        if words.distinctive(subject)
        and Subject(subject, task=False).named_in(text)
        and not turn.db.get_one(Task, number).outside
    ]
    return [*tasks, *facts][:KNOWN]


def _raised(appointment: int, turn: Turn) -> None:
    """If chat and calendar both know of it, both count as raised."""
    if event := turn.db.get(Appointment, appointment):
        for other in appointments.unfinished(turn):
            if other is event or (
                abs(other.starts - event.starts) < BEFORE and appointments.alike(other, event)
            ):
                other.raised_at, other.finished = turn.at, turn.at >= event.ends


def _is_news(turn: Turn, event: Appointment) -> bool:
    return event.changed_at is not None and turn.at - event.changed_at < NEWS_LASTS


def _wants_preparing(subject: str, closeness: Closeness) -> bool:
    return kind_of(subject, "stakes", closeness) == "high"


def _first_of_each_day(turn: Turn, events: Sequence[Appointment]) -> dict[date, Appointment]:
    timed = (one for one in reversed(events) if one.busy and not one.all_day)
    return {_day(turn, one.starts): one for one in timed}


def _day(turn: Turn, moment: datetime) -> date:
    return moment.astimezone(turn.profile.zone).date()


def _hour(turn: Turn, event: Appointment) -> float:
    local = event.starts.astimezone(turn.profile.zone)
    return local.hour + local.minute / 60


def _when(turn: Turn, event: Appointment) -> str:
    return near_time(turn, event.starts, with_clock=not event.all_day)


def _source(event: Appointment) -> str:
    return tr("what you told me") if event.source == CHAT else tr("your calendar")
