"""When a new reminder is to come."""

import re
from collections import Counter
from datetime import datetime, timedelta

from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import appointments, referents, ties
from core.features.agenda.referents import EVENT
from core.features.agenda.tables import Appointment
from core.language import alarms, words
from core.language.i18n import tr
from core.language.text import masked
from core.language.times import finding
from core.language.times.repeats import EVERY_DAY, Ending, Repeat
from core.language.times.when import When
from core.profile import DAY

MOST_TIMES = 8  # In one request.
WAKING_HOURS = range(4, 12)

_AND = r"\b(?:and|и|und|y|et|e|en)\b|&"
_LEADS_ON = ("for", "to", "about", "für", "zum", "zur", "для", "про")  # To the subject, after a time.
_BARE_NUMBER = re.compile(r"(?:(?:for|of|auf|für|на) )?(\d{1,3})([ :.]\d\d)?")
_END_OF_NAME = re.compile(r"[,;.!?]|\b(?:to|that|about|dass|daran|что\w*)\b")
_SECOND_THOUGHT = re.compile(r"\b(?:or|no|not|wait|instead|или|нет|oder|nein|ou|o|of)\b(?!['’])")


def sorted_out(scene: Scene, what: list[str], when: list[str]) -> tuple[list[str], list[str]]:
    """The subject and the times, with the words that the grammar knows to be on the wrong side moved."""
    if len(what) == 1 and re.search(rf"{re.escape(what[0])} alarm", scene.text):
        as_repeat = scene.when([f"every {what[0]}"])
        if as_repeat and as_repeat.repeat and as_repeat.repeat.weekdays not in ((), EVERY_DAY):
            return [], [*what, *when]  # "A weekend alarm".
    if len(what) == 1 and len(when) == 2 and not scene.when(when):
        task = f"{what[0]} {when[0]}"
        if alarms.named_in(scene.text.partition(task)[2].partition(when[1])[0]):
            return [task], when[1:]  # "I leave at 8, remind me at 7".
    if len(what) == len(when) == 1 and f"{what[0]} {when[0]}" in scene.text:
        for start, end, said in finding.runs(finding.fold(what[0]), scene.turn.local):
            if said and said.lead and end < len(what[0]):
                return what, [what[0][start:end], *when]  # "Leave an hour before the flight at 7".
    times = []
    for span in when:
        said, time, rest = _leading_time(scene, span)
        if said and said.lead and rest and not what and not re.search(r"\d", rest):
            what = [rest]  # "An hour before the dentist".
        elif rest.casefold() not in _LEADS_ON:
            time = span
        times.append(time)
    return what, times


def ahead_of_event(scene: Scene, when: list[str]) -> tuple[When, int] | None:
    """Read "the evening before the dentist" or "the morning of the trip", and return the event's id too."""
    said, time, rest = _leading_time(scene, when[0]) if len(when) == 1 else (None, "", "")
    if said is None:
        return None
    following = _END_OF_NAME.split(scene.text.partition(time)[2].strip())[0]
    named = rest if words.stems(rest) else following
    for start, end, _ in finding.runs(finding.fold(rest), scene.turn.local):
        if start and end == len(rest):  # "Two days before the trip at 6pm".
            said, named = scene.when([time, rest[start:]]) or When(), rest[:start].strip()
    on_the_day = said.given.keys() == {"part"} and named.startswith("of ")
    if not (said.lead or on_the_day) or not named or (re.search(r"\d", named) and not scene.by_model):
        return None
    by_id = referents.by_id(scene.turn, named.removeprefix("of "), [EVENT])
    event = by_id[0].row(scene.turn) if by_id else appointments.next_named(scene.turn, named, said.days)
    if not isinstance(event, Appointment):
        if scene.by_model:
            raise InputError(tr("I found no such event. /week shows what is coming."))
        return None
    if on_the_day:
        return said._replace(days=appointments.days_of(scene.turn, event)[:1]), event.id
    return (said, event.id) if ties.can_follow(scene.turn, said, event) else None


def read(scene: Scene, spans: list[str], other_spans: list[str]) -> list[When]:
    """One empty time, so that Tact asks, unless every word about time was read."""
    rest = masked(scene.apart_from([*other_spans, *spans]))
    overlooked = [rest[run.start : run.end] for run in finding.runs(finding.fold(rest), scene.turn.local)]
    if re.search(r"\d", words.without(rest, overlooked)):
        return [When()]
    spans = [*spans, *overlooked]
    said = scene.when(spans) or scene.when([_as_repeat(scene, one) for one in spans])
    if said and said.ending and said.ending.period and said.clock and not (said.repeat or said.days):
        lasts_days = said.ending.period.months or said.ending.period.span > DAY
        said = said._replace(repeat=Repeat(weekdays=EVERY_DAY)) if lasts_days else said
    if said and len(said.days or ()) < 2:
        return [said]
    several = _several(scene, spans, " ".join([rest, *spans]))
    if said and several and not said.has_time_of_day:
        return [_on_each_day(said)]
    return several or [said or When()]


def as_alarm(said: When, now: datetime) -> When:
    """An alarm without a day rings when the clock next shows its time, and "tomorrow at 5" is early."""
    if said.clock is None or said.span or said.zone or said.lead:
        return said
    clocks = said.clock.times(said.part) if said.part or said.clock.exact else [said.clock.as_written]
    if said.days or said.repeat:
        not_today = said.repeat or (said.days and said.days[0] > now.date())
        return said.at(clocks[0]) if not_today and clocks[0].hour in WAKING_HOURS else said
    if not (said.part or said.clock.exact) and (clocks[0].hour not in WAKING_HOURS or now.hour < 18):
        clocks = [clocks[0].replace(hour=hour) for hour in (clocks[0].hour % 12, clocks[0].hour % 12 + 12)]
    moments = (
        datetime.combine(now.date() + ahead * DAY, one, now.tzinfo) for ahead in (0, 1) for one in clocks
    )
    soonest = min(moment for moment in moments if moment > now)
    return said._replace(days=(soonest.date(),), part=None).at(soonest.time())


def as_timer(spans: list[str]) -> list[When]:
    """Read a timer's bare number as minutes. Two, as in "1:30", give an empty time, so that Tact asks."""
    bare = _BARE_NUMBER.fullmatch(" ".join(spans).casefold())
    return [When() if bare[2] else When(span=timedelta(minutes=int(bare[1])))] if bare else []


def _leading_time(scene: Scene, span: str) -> tuple[When | None, str, str]:
    """The longest start of it that is a time: what it says, its words, and the rest."""
    its = span.split()
    for cut in range(len(its), 0, -1):
        time = " ".join(its[:cut])
        if said := scene.when([time]):
            return said, time, " ".join(its[cut:])
    return None, span, ""


def _as_repeat(scene: Scene, span: str) -> str:
    """One word that is no time by itself may be an adjective, as in "a weekday alarm"."""
    return f"every {span}" if span.isalpha() and not scene.when([span]) else span


def _on_each_day(said: When) -> When:
    """Days within one week as one repeat, so that one answer gives them all their time."""
    days = sorted(said.days or ())
    if (days[-1] - days[0]).days >= 7:
        return said
    repeat = Repeat(weekdays=tuple(sorted(day.weekday() for day in days)))
    return said._replace(days=(days[0],), repeat=repeat, ending=Ending(day=days[-1]))


def _several(scene: Scene, spans: list[str], around: str) -> list[When]:
    """ "Tomorrow at 9 and 5pm" is two times. What is said once holds for all."""
    if not re.search(_AND, around.casefold()) or _SECOND_THOUGHT.search(around.casefold()):
        return []
    pieces = [one.strip() for span in spans for one in re.split(f",|{_AND}", span, flags=re.IGNORECASE)]
    read_each = [scene.when([piece]) for piece in pieces if piece]
    fields = [one.given for one in read_each if one]
    counts = Counter(name for one in fields for name in one if name != "part")
    varying = [name for name, count in counts.items() if count > 1]
    if len(fields) < len(read_each) or len(varying) != 1 or counts[varying[0]] > MOST_TIMES:
        return []
    # With clock times, each has its own part of the day: "9am and 5" is not 05:00.
    own = {*varying, "part"} if varying == ["clock"] else set(varying)
    shared = {name: value for one in fields for name, value in one.items() if name not in own}
    return [When(**shared | one) for one in fields if varying[0] in one]
