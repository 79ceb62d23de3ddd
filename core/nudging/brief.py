"""The day on one screen. Code words it, and what it covers is not raised again unless it becomes urgent."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from core.actions import Action, Done, Outcomes
from core.events import Brief, Event
from core.features.agenda import days
from core.i18n import tr
from core.meanings import Closeness
from core.nudging import choosing, mentions, rules
from core.openings import ORDINARY, Opening
from core.profile import DAY, FOREVER
from core.store import Store, Turn
from core.store.tables import Decision, Kind, Message

WAITS = timedelta(hours=3)  # For a user who is busy at its time.
EVENING = time(17)  # A brief from then on is about tomorrow.
ENTRIES, NOTES, STORIES = 10, 5, 2  # Lines at most.

_PICTURES = {"task": "☐", "event": "❗", "weather": "☔", "feed": "📰", "tool": "🔔"}


class AskForBrief(Action):
    def run(self, turn: Turn) -> Outcomes:
        turn.defer(Brief)
        return []


class SetBrief(Action):
    at: time | None

    def run(self, turn: Turn) -> Outcomes:
        turn.edit_profile(brief_at=self.at)
        if self.at is None:
            return Done(tr("No more daily briefs. /brief still shows one."))
        if self.at <= turn.local.time():
            mentions.note(turn, _daily(turn), None)  # Today's time is past.
        text = tr("Your brief comes each day at {time:%H:%M}, unless there is nothing to say.", time=self.at)
        if turn.profile.quiet and self.at in turn.profile.quiet:
            text += " " + tr("That is in your quiet hours, which hold for everything else.")
        return Done(text)


def due_at(turn: Turn) -> datetime:
    """When the next daily brief is to be looked at. It is in the past while one waits."""
    if turn.profile.brief_at is None:
        return FOREVER
    daily = _daily(turn)
    assert daily.since
    if turn.at < daily.since or (turn.at < daily.until and mentions.unraised(turn, [daily])):
        return daily.since
    return turn.midnight + DAY


@dataclass(frozen=True)
class Briefer:
    store: Store
    closeness: Closeness

    def send(self, event: Event) -> list[Message]:
        requested = isinstance(event, Brief)
        with self.store.turn(event.user, event.at) as turn:
            openings = [one for one in choosing.ranked(turn, requested=True) if one.in_brief]
        holding = {one.key for one in openings if one.holds(self.closeness)}
        with self.store.turn(event.user, event.at) as turn:
            if not turn.claim(event) or not (requested or is_due(turn)):
                return []
            current = [one for one in choosing.ranked(turn, requested=True) if one.key in holding]
            message = _say(turn, current, requested=requested)
            if not requested:
                mentions.note(turn, _daily(turn), None)
            elif message is None:
                turn.say(tr("There is nothing to brief you on. /week shows what is ahead."))
            return turn.outgoing


def is_due(turn: Turn) -> bool:
    return due_at(turn) <= turn.at and not rules.against_brief(turn)


def _say(turn: Turn, openings: list[Opening], *, requested: bool) -> Message | None:
    day = turn.today + DAY * (turn.local.time() >= EVENING and not requested)
    heading, entries = days.outline(turn, day, ENTRIES)
    listed = [
        one for one in openings if one.listed_on == day and any(one.subject[:40] in line for line in entries)
    ]
    noted = _notes(turn, [one for one in openings if one not in listed])
    if not (entries or noted):
        return None
    sources = [tr("your agenda")] * bool(entries) + [
        one.source for one in noted if not (entries and one.reason in ("task", "event"))
    ]
    spelled_out = {name for one in noted if not one.implied for name in one.named}
    told = [one for one in noted if not (one.implied and spelled_out.intersection(one.named))]
    notes = [f"{_PICTURES[one.reason]} {one.fact} {one.link}".strip() for one in told]
    source = tr("From {source}", source=", ".join(dict.fromkeys(sources)))
    message = turn.say("\n".join([heading, *entries, *notes, source]), kind=Kind.NUDGE)
    message.reason = "brief"
    message.expires = None if requested else turn.at + WAITS
    for opening in (*listed, *noted):
        mentions.note(turn, opening, message).in_brief = True
        if opening.urgent_from is None:
            opening.raised(turn)
    why = tr("You asked for it") if requested else tr("It was the time that you picked")
    decision = Decision(user_id=turn.user.id, at=turn.at, situation="", requested=requested, reason=why)
    decision.nudge_id = message.id
    turn.db.add(decision)
    return message


def _notes(turn: Turn, openings: list[Opening]) -> list[Opening]:
    """What is for this evening keeps until then."""
    timely = [one for one in openings if one.since is None or one.since <= turn.at + WAITS]
    stories = [one for one in timely if one.reason == "feed"][:STORIES]
    return [*[one for one in timely if one.reason != "feed"][:NOTES], *stories]


def _daily(turn: Turn) -> Opening:
    at = datetime.combine(turn.today, turn.profile.brief_at or time(), turn.profile.zone).astimezone(UTC)
    key = f"brief/{turn.today}/{turn.profile.brief_at}"
    return Opening(reason="brief", key=key, subject="", fact="", worth=ORDINARY, since=at, until=at + WAITS)
