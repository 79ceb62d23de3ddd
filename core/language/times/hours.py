"""Rules for the time of day, for parts and stretches of a day, and for lengths."""

import re
from datetime import datetime, time, timedelta

from core.language.times.clocks import CLOCKS, Clock
from core.language.times.dates import DAY_FIELDS, days_of
from core.language.times.durations import period
from core.language.times.grammar import PART, UNIT, UNITS, Context, Match
from core.language.times.said import IMPOSSIBLE, PIECES, Said, parse, piece
from core.profile import DAY

# When each is taken to begin and to be over.
OCCASIONS = {
    "breakfast": (time(8), time(9)),
    "lunch": (time(12), time(13, 30)),
    "dinner": (time(19), time(20)),
    "work": (time(8, 30), time(18)),
    "bed": (time(22), time(22)),
    "end of day": (time(17), time(17)),
}
CLOCK_FIELDS = ("clock", "part", "shade", "occasion")

# Such as "1800 hours", "19.30h" and "15h30".
_LIKE_A_CLOCK = re.compile(r"0.*|\d\d?\.?(?!25)\d\d hour|(?:1[3-9]|2\d) hour \d\d")


def _clock(words: str, context: Context) -> Said | None:
    clock = CLOCKS.read(words, context)
    if clock is None or not clock.possible:
        return IMPOSSIBLE if clock else None
    # So that "5am tonight" is not taken for the afternoon, nor an ISO midnight for the end of the day.
    early = (words.endswith(" am") and 3 < clock.hour < 12) or words == "00:00:00"
    return Said(clock=clock, part="morning" if early else None)


def _length(words: str, context: Context) -> Said | None:
    length = period(words)
    if length is None:
        return None
    return Said(length=length) if length.months or length.span else IMPOSSIBLE


@PIECES.add(r"(?:in|after) (?:next |coming )?(.+)", r"(?:for |to )?(.+) (?:later|after)", r"in (.+) later")
def _span(match: Match, context: Context) -> Said | None:
    if match[0].startswith("after") and context.hours_on_clock and re.match(r"\d+ hour", match[1]):
        return None
    in_minutes = re.fullmatch(r"in \d\d?", match[0]) and not context.in_prose
    said = _length(f"{match[1]} minute" if in_minutes else match[1], context)
    return said and Said(span=said.length, impossible=said.impossible)


@PIECES.add(r"(?:with |for |to )?(.+) before(?: of)?")
def _lead(match: Match, context: Context) -> Said | None:
    said = _length(match[1].removeprefix("on "), context)
    return said and Said(lead=said.length, impossible=said.impossible)


@PIECES.add(r"(?:(for|during|of|by|to|on|at) )?(?:next |coming |following )?(.+)")
def _for_a_length(match: Match, context: Context) -> Said | None:
    preposition, words = match.groups()
    if context.in_prose and preposition not in ("for", "during"):
        return None
    if preposition == "at" and "hour" in words:
        return None
    # "Next week" is a week of the calendar, and the "minute" of "5 minute" is no length of its own.
    if words in UNITS and words != "hour" and match[0] not in (f"for {words}", f"during {words}"):
        return None
    if not preposition and (match[0] == "hour" or (words != match[0] and "hour" not in words)):
        return None
    said = _length(words, context)
    clock = CLOCKS.read(words, context) if said and preposition != "during" else None
    if said and clock and clock.possible and (context.hours_on_clock or _LIKE_A_CLOCK.fullmatch(words)):
        return Said(clock=clock, edge="by") if preposition == "by" else said._replace(or_clock=clock)
    return None if re.fullmatch(r"0\d{3} hour", words) else said


@PIECES.add(r"(?:at|for(?= \d\d? - [2-5]\d)) (\d\d?) - ([0-5]\d)")
def _with_a_dash(match: Match, context: Context) -> Said | None:
    return _clock(f"{match[1]}:{match[2]}", context)


@PIECES.add(r"(?:(at|by|for|to|of|on) )?(?:at )?(.+)")
def _at(match: Match, context: Context) -> Said | None:
    preposition, words = match.groups()
    if (
        context.in_prose
        and preposition not in ("at", "by")
        and not re.search(r":|[ap]m|oclock|[a-z] \d|^[nm]", words)
    ):
        return None
    if re.fullmatch(r"\d\d?\.(?:0[1-9]|1[0-2])", words) and preposition not in ("at", None):
        return IMPOSSIBLE  # "For 15.10" may be a date.
    if preposition != "at" and re.fullmatch(r"20[0-5][1-46-9]", words):
        return None  # That is a year.
    if preposition == "for" and words in ("15", "20") and not context.clock_24:
        return IMPOSSIBLE  # It may be minutes.
    if preposition != "at" and words.endswith("minute") and "hour" not in words and " plus " not in words:
        return None
    said = _clock(words, context)
    return said._replace(edge="by") if said and preposition == "by" else said


@PIECES.add(r"at (half|quarter|\d\d?)(?: minute)? (past|to)")
def _minute_of_the_hour(match: Match, context: Context) -> Said | None:
    """Read "at half past" or "on the hour" as the next such time."""
    clock = CLOCKS.read(f"{match[1]} {match[2]} 12", context)
    if clock is None or (context.in_prose and match[2] == "to"):
        return None
    now = context.now
    moment = now + timedelta(minutes=(clock.minute - now.minute - 1) % 60 + 1)
    return Said(days=(moment.date(),), clock=Clock(moment.hour, moment.minute, exact=True))


@PIECES.add(r"(?:at )?thistime (.+)", r"(.+) (?:at )?thistime")
def _at_this_time(match: Match, context: Context) -> Said | None:
    said = parse(match[1].removesuffix(" at"), context)
    if said is None or not said.only(*DAY_FIELDS, "repeat"):
        return None
    return said._replace(clock=Clock(context.now.hour, context.now.minute, exact=True))


@PIECES.add(r"(?:in )?(.*(?:hour|minute|half)) after (.+)")
def _after_a_time(match: Match, context: Context) -> Said | None:
    length = period(match[1])
    said = piece(f"after {match[2]}", context) if length and length.span < DAY / 2 else None
    if not (length and said and said.clock):
        return None
    clock = in_part(said.clock, said.part)
    if said.part and not clock.exact:
        clock = Clock(clock.times(said.part)[0].hour, clock.minute, exact=True)
    later = clock.shifted(length.span // timedelta(minutes=1))
    return Said(clock=later) if later.hour < (24 if clock.exact else 12) else None


@PIECES.add(
    r"(?:(at|after|before|by|for|to|during|on) )?(?:of )?"
    rf"({'|'.join(OCCASIONS)}|end day|end of today|end of workday)"
)
def _occasion(match: Match, context: Context) -> Said | None:
    preposition, name = match[1], "end of day" if match[2].startswith("end") else match[2]
    if name == "work" and preposition not in ("before", "after"):
        return None
    if context.in_prose and preposition not in ("at", "after", "before", "by"):
        return None
    clock = OCCASIONS[name][preposition == "after"]
    return Said(
        clock=Clock(clock.hour, clock.minute, exact=True),
        edge=preposition if preposition in ("before", "after") else None,
        occasion=True,
        closing=name == "end of day" or None,
    )


@PIECES.add(rf"(?:(in|during|this|last) )?(?:(early|late) )?(?:in )?({PART})", r"()()(am|pm)")
def _part(match: Match, context: Context) -> Said:
    today = context.now.date()
    days = {"this": (today,), "last": (today - DAY,)}.get(match[1])
    part = {"am": "morning", "pm": "evening"}.get(match[3], match[3])
    return Said(days=days, part=part, shade=match[2] or None)


@PIECES.add(rf"(early|late) (this {PART})")
def _shaded(match: Match, context: Context) -> Said | None:
    said = piece(match[2], context)
    return said and said._replace(shade=match[1])


@PIECES.add(
    r"(?:from |of |at )?(?P<first>.+?) (?:to|until|-) (?P<last>.+)",
    r"between (?P<first>.+?) and (?P<last>.+)",
    r"(?:from|of) (?P<first>.+?) at (?P<last>.+)",
    r"(?P<first>\d\d?:\d\d) (?P<last>\d\d?:\d\d)",
)
def _from_clock_to_clock(match: Match, context: Context) -> Said | None:
    """Where the half of the day is left open, the shortest stretch is meant."""
    if context.in_prose and not match[0].startswith(("from", "between")):
        return None
    if re.match(r"(?:at )?(?:5|10|20|25) to ", match[0]):
        return None  # Those are minutes to an hour.
    first, last = (_time_of_day(match[side], context) for side in ("first", "last"))
    if not (first and first.clock and last and last.clock):
        return None
    starts, ends = either_half(first.clock, first.part), either_half(last.clock, last.part)
    if (first.clock.exact or last.clock.exact) and not re.search(rf"[ap]m|noon|midnight|{PART}", match[0]):
        starts, ends = [first.clock.as_written], [last.clock.as_written]
    pairs = [(start, end) for start in starts for end in ends if start != end]
    if not pairs:
        return IMPOSSIBLE
    start, end = min(
        pairs,
        key=lambda pair: (pair[1].hour * 60 + pair[1].minute - pair[0].hour * 60 - pair[0].minute) % 1440,
    )
    return Said(
        clock=Clock(start.hour, start.minute, exact=True),
        till=Clock(end.hour, end.minute, exact=True),
        unsure=(len(starts) > 1 and len(ends) > 1) or None,
    )


@PIECES.add(r"(?:from )?(.+? .+?) (?:to|until|-) (.+ .+)", r"between (.+? .+?) and (.+ .+)")
def _from_moment_to_moment(match: Match, context: Context) -> Said | None:
    """Read a stretch whose start and end each have a day and a time."""
    start = _moment(match[1], context)
    end = start and _moment(match[2], context)
    if not (start and end):
        return None
    first, last = (Clock(moment.hour, moment.minute, exact=True) for moment in (start, end))
    part = "morning" if start.time() == time() else None
    said = Said(days=(start.date(),), clock=first, part=part, till=last, till_day=end.date())
    return said if start < end else IMPOSSIBLE


def _moment(words: str, context: Context) -> datetime | None:
    said = parse(words, context)
    if not (said and said.clock and said.only(*DAY_FIELDS, *CLOCK_FIELDS)) or said.impossible:
        return None
    days = days_of(said, context.now.date())
    if not days or len(days) > 1:
        return None
    return datetime.combine(days[0] + said.clock.hour // 24 * DAY, either_half(said.clock, said.part)[0])


def _time_of_day(words: str, context: Context) -> Said | None:
    """If the words are about that and nothing else."""
    if re.fullmatch(rf"\d+ (?!hour){UNIT}", words):
        return None
    said = parse(words if words.startswith("at ") else f"at {words}", context)
    return said if said and said.only(*CLOCK_FIELDS, "closing") else None


def either_half(clock: Clock, part: str | None) -> list[time]:
    """The likelier first."""
    times = in_part(clock, part).times(part)
    if len(times) == 1 and not (clock.exact or part):
        times.append(times[0].replace(hour=(times[0].hour + 12) % 24))
    return times


def in_part(clock: Clock, part: str | None) -> Clock:
    """A part of the day overrules the 24-hour clock: "3:30 in the afternoon"."""
    overruled = (part == "afternoon" and 0 < clock.hour < 10) or (part == "night" and 8 < clock.hour <= 12)
    return clock._replace(exact=False) if overruled else clock


@PIECES.add(r"(before|after|until|from|past) (?:of )?(.+)")
def _edge(match: Match, context: Context) -> Said | None:
    said = _time_of_day(match[2], context)
    if said and said.clock and re.fullmatch(r"\d\d?\.(?:0[1-9]|1[0-2])", match[2]):
        return IMPOSSIBLE  # "Until 15.10" may be a date.
    return said and said._replace(edge=match[1].replace("past", "after"))


@PIECES.add(r"(?:in )?zone=(\S+)")
def _zone(match: Match, context: Context) -> Said:
    return Said(zone=match[1])
