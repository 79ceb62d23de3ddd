"""Seeds and expectations for each kind of request, whichever data set it comes from."""

from dataclasses import replace
from datetime import datetime, timedelta

from benchmarks.requests.cases import Case, Role, Thing, Want
from benchmarks.requests.times import NOW, TODAY, Time, read

TOMORROW = TODAY + timedelta(days=1)
TIMER_LEFT = timedelta(minutes=37)
ALARM = {"en": "Alarm", "de": "Wecker", "it": "Sveglia", "nl": "Wekker"}
SUBJECT = {"en": "call the plumber", "de": "Klempner anrufen", "it": "idraulico", "nl": "loodgieter bellen"}
TOMORROW_AT = {"en": "tomorrow at", "de": "morgen um", "it": "domani alle", "nl": "morgen om"}


def _at(text):
    return datetime.fromisoformat(f"2026-{text}")


REMINDERS = [
    Thing("reminder", "descale the kettle", _at("03-04T13:35")),
    Thing("reminder", "return the ladder", _at("03-12T16:40")),
    Thing("reminder", "prune the quince", _at("04-17T11:25")),
]
SHOPPING = [Thing("item", one, details={"list": "shopping"}) for one in ("lentils", "shoelaces")]
TODO = [Thing("item", one, details={"list": "todo"}) for one in ("varnish the bench", "frame the poster")]
EVENTS = [
    Thing("event", "Pottery course", _at("03-11T18:15"), {"source": "calendar"}),
    Thing("event", "Chimney sweep", _at("04-21T10:45"), {"source": "calendar"}),
]
DECOYS = [*REMINDERS, *SHOPPING, *TODO, *EVENTS]


def unjudged(line, role):
    return Case([line], role, DECOYS)


def create(line, noun, when, want, language="en"):
    """`want` says what the text must be, and this adds the time."""
    case = Case([line], seed=DECOYS, may_ask=not when.complete)
    if noun == "reminder" and not (want.text or want.part_of):
        case.may_ask, case.subject = True, SUBJECT[language]
    if when.unread:
        case.wants = case.answered = [replace(want, many=True)]
        case.answer = _answer(Time(), language)[0]
        return case
    if len(when.clocks) > 1:
        times = [replace(when, clocks=[one]) for one in when.clocks]
    elif len(when.days) > 1 and not when.repeats:
        times = [replace(when, days=[one]) for one in when.days]
    else:
        times = [when]
    case.wants = case.answered = [replace(want, time=_soon(one)) for one in times]
    if when.empty:  # Any time that is stored without asking is made up.
        case.wants = [replace(want, time=Time(days=[[]]))]
    if not when.complete:
        case.answer, settled = _answer(when, language)
        if noun == "timer" and when.empty:
            case.answer, settled = "10 minutes", read("10 minutes")
        if len(times) == 1:
            case.answered = [replace(want, time=settled)]
    return case


def _soon(when):
    """A time of day alone means its next turn."""
    if when.clocks and not (when.days or when.repeats):
        return replace(when, days=[[TODAY, TOMORROW]])
    return when


def _answer(when, language):
    """What a person would add, and the time that is then meant."""
    at = when.example()
    if at <= NOW or not (when.days or when.clocks or when.length or when.part):
        at = datetime.combine(TOMORROW, at.time())
        when = replace(when, days=[])
    elif when.length:
        at = at.replace(hour=9, minute=0)
    words = f"{at:%-I:%M%p}".lower().replace(":00", "") if language == "en" else f"{at:%H:%M}"
    day_is_clear = bool(when.clocks)
    if when.days:  # Of two Mondays, the one meant is named once the clock is known.
        day_is_clear = len(when.days[0]) == 1 or (when.weekdays and not when.clocks)
    if when.length:
        days = [[at.date()]]
    elif day_is_clear or when.repeats:
        days = when.days
    else:
        day = f"on {at:%-d %B} at" if language == "en" else f"{at:%d.%m.%Y}"
        words, days = f"{TOMORROW_AT[language] if at.date() == TOMORROW else day} {words}", [[at.date()]]
    return words, replace(when, days=days, clocks=[[at.time()]], length=None)


def referred(noun, name, when, language="en"):
    """The thing that a line speaks of, or None if its time cannot be worked out."""
    if noun == "timer":
        left = min(when.length or TIMER_LEFT, TIMER_LEFT)
        return Thing("reminder", f"{name} timer" if name else "Timer", NOW + left)
    if when.unread or when.length:
        return None
    at = _at("03-03T10:20") if when.empty else when.example(minute=20)
    if at <= NOW:
        return None
    details = {}
    if when.minutes:
        details = {"repeat": {"minutes": when.minutes}}
    elif when.repeats:
        if not when.weekdays:
            return None
        details = {"repeat": {"weekdays": when.weekdays, "clock": f"{at:%H:%M}"}}
    if noun == "event":
        return Thing("event", name or "Budget meeting", at, {"source": "chat"})
    return Thing("reminder", name or (ALARM[language] if noun == "alarm" else "oil the hinges"), at, details)


def _around(thing, when):
    """The thing, among the decoys that the line cannot mean."""
    apart = [one for one in DECOYS if one.kind != thing.kind or when.empty or not when.fits(one.at)]
    return [*apart, thing]


def show(line, thing, when):
    if thing is None:
        return unjudged(line, Role.UNSEEDED)
    return Case([line], seed=_around(thing, when), shows=[thing])


def delete(line, thing, when, named, every=False):
    if thing is None:
        return unjudged(line, Role.UNSEEDED)
    seed, gone = _around(thing, when), [thing]
    if every and when.empty and not named:  # Tact keeps alarms and reminders alike, so only these are there.
        gone.append(replace(thing, at=thing.at + timedelta(hours=2)))
        seed = [one for one in DECOYS if one.kind != thing.kind] + gone
    wants = [Want("removed", one.kind, one.text) for one in gone]
    return Case([line], seed=seed, wants=wants, may_ask=not (named or every or when.clocks or when.days))


def move(line, thing, old, new, named, language="en"):
    if thing is None or new.unread or new.length or len(new.clocks) > 1 or len(new.days) > 1:
        return unjudged(line, Role.UNSEEDED)
    case = Case([line], seed=_around(thing, old), may_ask=not named and old.empty)
    if new.empty:
        case.may_ask, (case.answer, new) = True, _answer(new, language)
    elif new.clocks:
        days = [[thing.at.date()]] if old.days else [[TODAY, TOMORROW]]
        new = replace(new, days=new.days or days)
        case.may_ask |= len(new.clocks[0]) > 1
        case.answer = _answer(replace(new, days=[]), language)[0]
    elif not new.part:
        new = replace(new, clocks=[[thing.at.time()]])
    if "repeat" in thing.details and not new.repeats:
        new = replace(new, repeats=True)
    case.wants = [Want("changed", thing.kind, thing.text, thing.text, time=new)]
    return case


def shift(line, thing, old, by, named):
    """By a length of time, which may be negative."""
    if thing is None or by is None:
        return unjudged(line, Role.UNSEEDED)
    if thing.at + by <= NOW:
        thing = replace(thing, at=thing.at - by)
    at = thing.at + by
    time = Time([[at.date()]], [[at.time()]], repeats="repeat" in thing.details)
    wants = [Want("changed", thing.kind, thing.text, thing.text, time=time)]
    return Case([line], seed=_around(thing, old), wants=wants, may_ask=not named and old.empty)


def reword(line, thing, old, text):
    if thing is None or not text:
        return unjudged(line, Role.UNSEEDED)
    kept = Time([[thing.at.date()]], [[thing.at.time()]], repeats="repeat" in thing.details)
    wants = [Want("changed", "reminder", thing.text, text, thing.text, time=kept)]
    return Case([line], seed=_around(thing, old), wants=wants)


def snooze(line, when, language="en"):
    """The alarm is due at once, so it rings before the line is said."""
    alarm = Thing("reminder", ALARM[language], NOW)
    time = Time(length=when.length) if when.length and not when.unread else Time([[TODAY]])
    return Case([line], seed=[*DECOYS, alarm], wants=[Want("added", "reminder", text=alarm.text, time=time)])
