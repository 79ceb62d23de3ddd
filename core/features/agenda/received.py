"""What the user passes on from elsewhere: a forward, a calendar file, a letter. None acts without a tap."""

from collections.abc import Sequence
from datetime import date

from sqlmodel import col, select

from core.actions import Action, Done, Offer, Outcomes, Show
from core.errors import InputError
from core.events import MAX_INPUT, CalendarFile, Planned
from core.features.agenda import appointments, calendars, lists, matching, ties
from core.features.agenda.birthdays import YEARLY
from core.features.agenda.reminder_actions import SetReminder
from core.features.agenda.tables import Appointment
from core.language import words
from core.language.i18n import tr, tr_count
from core.language.text import check_length, clip, flatten
from core.status.readings import CHAT, one_line
from core.store import Turn

MAX_FROM_FILE = 200  # Events. Birthdays do not count, since nothing else brings them.
SHOWN = 5


class OfferForward(Action):
    """It is someone else's text, so it is no order and says nothing about the user."""

    quoted: str

    def run(self, turn: Turn) -> Offer:
        check_length(self.quoted, MAX_INPUT)
        text = tr("That is a forward, so I take nothing in it as your own words. What shall I do with it?")
        remind, keep = SetReminder(quoted=self.quoted), KeepForward(quoted=self.quoted)
        return Offer(text, [(tr("⏰ Remind me"), remind), (tr("📌 Remember it"), keep)])


class KeepForward(Action):
    quoted: str

    def run(self, turn: Turn) -> Outcomes:
        text = flatten(self.quoted)
        if text not in lists.open_texts(turn, lists.FORWARDS).values():
            lists.check_room(turn, lists.FORWARDS, 1)
            turn.db.add(lists.new_item(turn, lists.FORWARDS, text))
        kept = tr("Kept as someone else's words: “{text}”. /list forwards shows it.", text=clip(text, 80))
        return Done(kept, outside=True)


class OfferEvents(Action):
    file: CalendarFile

    def run(self, turn: Turn) -> Outcomes:
        coming = sorted((one for one in self.file.plans if one.ends >= turn.at), key=lambda one: one.starts)
        flaws = [f"⚠️ {one}" for one in self.file.flaws]
        if not coming:
            return Show("\n".join(flaws) or tr("That file has no event in the coming year."), outside=True)
        new = _not_on_agenda(turn, coming)
        if not new:
            return Show("\n".join([tr("That is on your agenda already."), *flaws]), outside=True)
        if sum(not plan.uid.startswith(YEARLY) for plan in new) > MAX_FROM_FILE:
            text = tr(
                "I take the first {n} from a file. For a whole calendar, use /source calendar.",
                n=MAX_FROM_FILE,
            )
            new, flaws = new[:MAX_FROM_FILE], [*flaws, text]
        lines = [tr("Shall I put this on your agenda?"), *_lines(turn, [_row(turn, one) for one in new])]
        return Offer(
            "\n".join([*lines, *flaws]), [(tr("📅 Add to agenda"), AddEvents(plans=new))], outside=True
        )


class AddEvents(Action):
    plans: list[Planned]

    def run(self, turn: Turn) -> Outcomes:
        rows = [_row(turn, one) for one in _not_on_agenda(turn, self.plans)]
        if not rows:
            raise InputError(tr("That is on your agenda already."))
        turn.db.add_all(rows)
        return Done(
            "\n".join([tr("On your agenda:"), *_lines(turn, rows)]), outside=any(row.outside for row in rows)
        )


def describe_plan(turn: Turn, plan: Planned) -> str:
    row = _row(turn, plan)
    is_usual = plan.ends - plan.starts == appointments.USUAL_LENGTH
    when = appointments.describe_time(turn, row) if is_usual else appointments.describe_span(turn, row)
    return f"📅 {row.subject}, {when}"


def has_the_like(turn: Turn, plan: Planned) -> bool:
    """Say whether the agenda has this event, perhaps in other words."""
    return any(
        (plan.uid and event.uid == plan.uid and event.starts == plan.starts)
        or ((plan.all_day or event.starts == plan.starts) and _shares_words(event.subject, plan.subject))
        for event in appointments.between(turn, plan.starts, plan.ends)
        if not event.finished and event.ends > plan.starts
    )


def is_on_todo(turn: Turn, text: str) -> bool:
    return bool(matching.same_matter(lists.open_texts(turn, lists.TODO), text))


def event_like(turn: Turn, text: str, day: date | None) -> Appointment | None:
    """Return the one coming event that a stranger's words are about, if Tact can change it."""
    subjects = appointments.coming_subjects(turn)
    rows = [
        turn.db.get_one(Appointment, key) for key, subject in subjects.items() if _shares_words(subject, text)
    ]
    found = [row for row in rows if day in (None, appointments.days_of(turn, row)[0])]
    return found[0] if len(found) == 1 and (found[0].source == CHAT or found[0].address) else None


def follow_update(turn: Turn, uid: str, plans: Sequence[Planned]) -> list[str] | None:
    """Bring the plans that were taken from an invitation or a booking in line with its latest version.

    Return a line for each change, or None if none of it was taken. `uid` starts that of each of its plans.
    """
    mine = select(Appointment).where(Appointment.user_id == turn.user.id, Appointment.source == CHAT)
    taken = turn.db.exec(
        mine.where(col(Appointment.uid).startswith(uid)).order_by(col(Appointment.starts))
    ).all()
    if not (rows := [row for row in taken if not row.finished and row.ends > turn.at]):
        return None
    wanted, lines = {plan.uid: calendars.on_one_line(plan) for plan in plans}, []
    for row in rows:
        was, plan = f"{row.subject}, {appointments.describe_time(turn, row)}", wanted.get(row.uid)
        if plan is None:
            row.finished = True
            lines.append(tr("❌ Cancelled, and off your agenda: {event}", event=was))
        elif (plan.starts, plan.ends, plan.place) != (row.starts, row.ends, row.place):
            row.starts, row.ends, row.all_day, row.place, row.raised_at = (
                plan.starts,
                plan.ends,
                plan.all_day,
                plan.place,
                None,
            )
            now = ", ".join(filter(None, [appointments.describe_span(turn, row), row.place]))
            lines.append(tr("📅 Changed on your agenda: {old} → {new}", old=was, new=now))
    added = [_row(turn, plan) for key, plan in wanted.items() if all(row.uid != key for row in taken)]
    turn.db.add_all(added)
    ties.follow_events(turn)
    return [*lines[:SHOWN], *_lines(turn, added)]


def _shares_words(one: str, other: str) -> bool:
    """Whether half of the shorter one's telling words are in the other."""
    ours, theirs = set(words.distinctive(one)), set(words.distinctive(other))
    return 2 * len(ours & theirs) >= max(min(len(ours), len(theirs)), 1)


def _not_on_agenda(turn: Turn, plans: list[Planned]) -> list[Planned]:
    """`plans` are in the order of their starts."""
    known = appointments.between(turn, plans[0].starts, plans[-1].starts + appointments.USUAL_LENGTH)
    distinct = {(one_line(one.subject), one.starts): one for one in plans}
    there = {(one.subject, one.starts) for one in known if not one.finished}
    return [plan for key, plan in distinct.items() if key not in there]


def _row(turn: Turn, plan: Planned) -> Appointment:
    return Appointment(user_id=turn.user.id, source=CHAT, **calendars.on_one_line(plan)._asdict())


def _lines(turn: Turn, rows: list[Appointment]) -> list[str]:
    lines = [
        f"📅 {one.subject or tr('Busy')}, {appointments.describe_time(turn, one)}" for one in rows[:SHOWN]
    ]
    if more := len(rows[SHOWN:]):
        lines.append(tr_count("… and {n} more event", "… and {n} more events", more))
    return lines
