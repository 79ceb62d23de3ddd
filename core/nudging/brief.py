"""The day on one screen. Code words it, and what it covers is not raised again unless it becomes urgent."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from core.actions import Action, Done, Outcomes
from core.errors import InputError
from core.events import Brief, Event
from core.features import agenda, documents, weather
from core.features.agenda import days
from core.features.documents import findings
from core.features.profile import windows
from core.language.i18n import tr
from core.language.meanings import Closeness
from core.nudging import choosing, mentions, rules
from core.openings import ORDINARY, Opening
from core.profile import DAY, FOREVER
from core.status.defanging import has_bait
from core.store import Store, Turn
from core.store.tables import Decision, Kind, Message

WAITS = timedelta(hours=3)  # For a user who is busy at its time.
LONGEST_BREAK = 366 * DAY
EVENING = time(17)  # A brief from then on is about tomorrow.
ENTRIES, NOTES, STORIES = 10, 5, 2  # Lines at most.

_PICTURES = {
    "task": "☐",
    "event": "❗",
    "weather": "☔",
    "feed": "📰",
    "tool": "🔔",
    "mail": "✉️",
    "insight": "💡",
}


class SetBrief(Action):
    """Set the daily brief's time, and its days if they are given. Without a time, it ends."""

    at: time | None
    days: tuple[int, ...] = ()

    def run(self, turn: Turn) -> Outcomes:
        if self.at is None:
            return _reschedule(turn, brief_at=None)
        done = _reschedule(turn, brief_at=self.at, brief_days=self.days or turn.profile.brief_days)
        if self.at <= turn.local.time():
            mentions.note(turn, _daily(turn), None)  # Today's time is past.
        return done


class SetBriefDays(Action):
    """Have the brief on these weekdays only, on these too, or not on these."""

    days: tuple[int, ...]
    how: Literal["only", "too", "not"] = "only"

    def run(self, turn: Turn) -> Outcomes:
        had, named = set(turn.profile.brief_days), set(self.days)
        days = {"only": named, "too": had | named, "not": had - named}[self.how]
        return _reschedule(turn, brief_days=sorted(days)) if days else _reschedule(turn, brief_at=None)


class SkipBriefs(Action):
    """Leave out the briefs from one day to another."""

    first: date
    last: date

    def run(self, turn: Turn) -> Outcomes:
        if self.last - self.first >= LONGEST_BREAK:
            raise InputError(tr("I can skip the brief for up to a year. /brief off ends it."))
        named = (self.first + n * DAY for n in range((self.last - self.first).days + 1))
        skipped = {day for day in (*turn.profile.brief_skipped, *named) if day >= turn.today}
        turn.edit_profile(brief_skipped=sorted(skipped))
        dates = windows.describe_dates(self.first, self.last, turn.today)
        return Done(tr("No brief: {dates}. It is as usual on the other days.", dates=dates))


def _reschedule(turn: Turn, **changes: object) -> Done:
    """Change the brief's schedule, and confirm it beside the one that it replaces."""
    before = schedule(turn)
    turn.edit_profile(**changes)
    profile = turn.profile
    if "brief_at" in changes:
        turn.edit_profile(brief_skipped=())
    if profile.brief_at:
        lines = [tr("Your brief comes {schedule}, unless there is nothing to say.", schedule=schedule(turn))]
    elif "brief_at" in changes:
        lines = [tr("No more daily briefs. /brief still shows one.")]
    else:
        text = tr("Your brief is for {days}. It has no time yet: send /brief 07:30 to start it.")
        lines = [text.format(days=windows.describe_days(profile.brief_days))]
    if before and before != schedule(turn):
        lines.append(tr("Before: {setting}.", setting=before))
    holding = [window for window in profile.quiet if set(window.days) & set(profile.brief_days)]
    if profile.brief_at and (whole := [window for window in holding if window.is_whole_day]):
        lines.append(
            tr("It stays away on your quiet days: {days}.", days=windows.describe(whole, turn.today))
        )
    at = profile.brief_at if "brief_at" in changes else None
    if at and any(at in window.hours and not window.is_whole_day for window in holding):
        lines.append(tr("That is in your quiet hours, which hold for everything else."))
    return Done(" ".join(lines))


def schedule(turn: Turn) -> str:
    at, days = turn.profile.brief_at, turn.profile.brief_days
    if at is None:
        return ""
    return tr("{day} at {time}", day=windows.describe_days(days), time=f"{at:%H:%M}")


def due_at(turn: Turn) -> datetime:
    """When the next daily brief is to be looked at. It is in the past while one waits."""
    if turn.profile.brief_at is None:
        return FOREVER
    daily = _daily(turn)
    assert daily.since
    waits = turn.at < daily.since or (turn.at < daily.until and mentions.unraised(turn, [daily]))
    return daily.since if waits and turn.profile.has_brief_on(turn.today) else turn.midnight + DAY


@dataclass(frozen=True)
class Briefer:
    store: Store
    closeness: Closeness

    def send(self, event: Event) -> list[Message]:
        requested = isinstance(event, Brief)
        with self.store.turn(event.user, event.at) as turn:
            openings = [one for one in choosing.ranked(turn, requested=True) if one.in_brief]
            start = datetime.combine(_day(turn, requested=requested), time(), turn.profile.zone)
            events = agenda.appointments_between(turn, max(start, turn.at), start + DAY)
        to_bring = [line for event in events[:ENTRIES] if (line := _to_bring(event))]
        holding = {one.key for one in openings if one.holds(self.closeness)}
        with self.store.turn(event.user, event.at) as turn:
            if not turn.claim(event) or not (requested or is_due(turn)):
                return []
            current = [one for one in choosing.ranked(turn, requested=True) if one.key in holding]
            message = _say(turn, current, to_bring, requested=requested)
            if not requested:
                mentions.note(turn, _daily(turn), None)
            elif message is None:
                turn.say(tr("There is nothing to brief you on. /week shows what is ahead."))
            return turn.outgoing


def is_due(turn: Turn) -> bool:
    return due_at(turn) <= turn.at and not rules.against_brief(turn)


def _day(turn: Turn, *, requested: bool) -> date:
    return turn.today + DAY * (turn.local.time() >= EVENING and not requested)


def _to_bring(event: agenda.Appointment) -> str:
    """Quote what an event's notes ask for. It calls the letter tagger, so it is for outside a turn."""
    found = findings.read(documents.sentences(event.notes), event.starts) if not event.finished else []
    asks = dict.fromkeys(
        one.sentence for one in found if one.kind == findings.TASK and not has_bait(one.sentence)
    )
    return f"🎒 {documents.as_title(event.subject)}: “{documents.as_quote(' '.join(asks))}”" if asks else ""


def _say(turn: Turn, openings: list[Opening], to_bring: list[str], *, requested: bool) -> Message | None:
    day = _day(turn, requested=requested)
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
    notes = [
        f"{_PICTURES.get(one.reason, '•')} {one.for_brief or one.fact} {one.link}".strip() for one in told
    ]
    if forecast := weather.by_day(turn, 2).get(day):
        entries = [*entries, f"🌤 {forecast.partition(': ')[2]}"]
        sources = [
            *(source for source in sources if source != "Open-Meteo"),
            f"Open-Meteo {weather.ATTRIBUTION}",
        ]
    source = tr("From {source}", source=", ".join(dict.fromkeys(sources)))
    message = turn.say("\n".join([heading, *entries, *to_bring, *notes, source]), kind=Kind.NUDGE)
    message.reason = "brief"
    start = datetime.combine(day, time(), turn.profile.zone)
    quotes = any(opening.is_outside for opening in (*listed, *noted))
    message.outside = quotes or bool(to_bring) or agenda.holds_outside_text(turn, start, start + DAY)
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
