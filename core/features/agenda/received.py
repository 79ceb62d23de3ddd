"""What the user passes on from elsewhere: a forward, or a calendar file. Neither acts without a tap."""

from core.actions import Action, Done, Offer, Outcomes, Show
from core.errors import InputError
from core.events import MAX_INPUT, CalendarFile, Planned
from core.features.agenda import appointments, calendars, lists
from core.features.agenda.reminder_actions import SetReminder
from core.features.agenda.tables import Appointment
from core.language.i18n import tr, tr_count
from core.language.text import check_length, clip, flatten
from core.status.readings import CHAT, one_line
from core.store import Turn

MAX_FROM_FILE = 200  # Events
SHOWN = 5


class OfferForward(Action):
    """It is someone else's text, so it is no order and says nothing about the user."""

    quoted: str

    def run(self, turn: Turn) -> Outcomes:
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
        if len(new) > MAX_FROM_FILE:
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
