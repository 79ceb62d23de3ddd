"""Finding hours and days among other words, and putting them together as windows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple

from core.language.times import finding, vocabulary
from core.language.times.dates import DAY_FIELDS, weekdays_in
from core.language.times.grammar import PART, PARTS, WEEKDAY, WEEKDAY_NAMES, Context
from core.language.times.hours import CLOCK_FIELDS, OCCASIONS, in_part
from core.language.times.prose import LANGUAGES
from core.language.times.reading import context_of
from core.language.times.said import Said, parse
from core.language.times.vocabulary import Vocabulary, Word
from core.profile import DAWN, WEEK, QuietWindow

MOST_WORDS = 12  # In a phrase.

AND = r"\b(?:and|or|nor|und|oder|sowie|noch|и|или|ни|y|o|ni|et|ou|e)\b|[&+]"
_OR = ("or", "nor", "oder", "noch", "или", "/")
_NEVER_SILENT = (
    "no",
    "only",
    "instead",
    "nein",
    "erst",
    "нет",
)  # Within a time, these change what is asked for.
_NAME = rf"(?:{WEEKDAY}|workday|weekend)"
_DAYS = re.compile(
    rf"(?:(?:on|at|in|during|of|every|from(?= {WEEKDAY} (?:to|until|-))) )*{_NAME}"
    rf"(?: (?:and|to|until|-)(?: every)? {_NAME}"
    rf"|(?<!workday)(?<!weekend) (?:,|, and|and)(?: on| at| every)* {WEEKDAY})*"
)
_THROUGH = re.compile(
    rf"(?:from |every )*(?P<first>{WEEKDAY}) (?P<start>.+) (?:to|until|-) "
    rf"(?:every )?(?P<last>{WEEKDAY}) (?P<end>.+)"
)
_PARTS = {
    "morning": (None, time(12)),
    "day": (time(8), time(18)),
    "afternoon": (time(12), time(18)),
    "evening": (time(18), None),
    "night": (time(18), None),  # Of a named day, as in "Friday night".
}
_DAYTIME = range(8, 20)  # The hours in which "from 7 to 9" is taken to start.

Bounds = tuple[time | None, time | None]


class Phrase(NamedTuple):
    """Words that name hours, a part of the day, weekdays or dates."""

    start: int
    end: int
    clocks: Said | None = None  # A range, a bound such as "after 9", or a single time.
    part: str | None = None
    days: tuple[int, ...] = ()
    dates: tuple[date, date | None] | None = None
    through: tuple[QuietWindow, ...] = ()  # Of a stretch over several days, as from Friday evening to Sunday.
    may_be_once: bool = False  # "On Monday" may be the next one alone.

    @property
    def is_moment(self) -> bool:
        """Whether it is a single time, such as "at 7"."""
        return bool(self.clocks and not (self.clocks.till or self.clocks.edge or self.clocks.occasion))


def phrases(text: str, now: datetime, language: str | None = None) -> list[Phrase]:
    """Return the phrases of a text, read in the language that accounts for most of it."""
    codes = dict.fromkeys([language, *LANGUAGES] if language in vocabulary.LANGUAGES else LANGUAGES)
    readings = [list(_scan(vocabulary.fold(text), now, code)) for code in codes if code]
    return max(readings, key=lambda found: sum(phrase.end - phrase.start for phrase in found))


def blanked(text: str, found: Sequence[Phrase]) -> str:
    """Return the text with spaces in place of the phrases."""
    for phrase in found:
        text = text[: phrase.start] + " " * (phrase.end - phrase.start) + text[phrase.end :]
    return text


def named_days(lists: Iterable[tuple[int, ...]]) -> tuple[int, ...]:
    """Return the weekdays of several phrases. "Daily" counts only where no others are named."""
    lists = list(lists)
    return tuple(sorted({day for days in lists if days != WEEK for day in days})) or (
        WEEK if WEEK in lists else ()
    )


def of(text: str, found: Sequence[Phrase], night: QuietWindow, part: str | None = None) -> list[QuietWindow]:
    """Return the windows that the phrases name.

    `part` is the part of the day that bare hours are in. With "day", they bound the waking hours.
    """
    spanned = [window for phrase in found for window in phrase.through]
    found = [phrase for phrase in found if not phrase.through]
    has_hours = any(phrase.clocks and not phrase.is_moment for phrase in found)
    entries = _entries(
        vocabulary.fold(text), [phrase for phrase in found if not (phrase.is_moment and has_hours)]
    )
    named = [window for entry in entries for window in entry.windows(night, part)]
    return list(dict.fromkeys([*named, *spanned]))


@dataclass
class _Entry:
    """Phrases that belong together, such as "on weekdays from 5 to 8"."""

    link: str  # The words between it and the entry before.
    days_lead: bool
    clocks: list[Said] = field(default_factory=list)
    part: str | None = None
    days: tuple[int, ...] = ()
    dates: tuple[date, date | None] | None = None

    @property
    def has_hours(self) -> bool:
        return bool(self.clocks or self.part)

    @property
    def has_days(self) -> bool:
        return bool(self.days or self.dates)

    def takes(self, phrase: Phrase) -> bool:
        return not (phrase.days and self.days and self.has_hours) and not (phrase.part and self.part)

    def add(self, phrase: Phrase) -> None:
        self.clocks += filter(None, [phrase.clocks])
        self.part = phrase.part or self.part
        self.days = named_days([self.days, phrase.days])
        if not (phrase.part and self.days):  # "On Sundays, all evening" is not about today.
            self.dates = phrase.dates or self.dates

    def windows(self, night: QuietWindow, part: str | None) -> list[QuietWindow]:
        since, until = self.dates or (None, None)
        exact = [said for said in self.clocks if said.edge or not said.occasion] or self.clocks
        if exact:
            bounds = _joined([_bounds(said, self.part or part) for said in exact])
        elif self.part == "night" and (self.days or WEEK) == WEEK and not self.dates:
            return [night]
        elif self.part or self.dates or self.days != WEEK:
            bounds = [_PARTS.get(self.part or "", (None, None))]
        else:
            return []  # "Every day" says nothing by itself.
        days = self.days or WEEK
        return [
            QuietWindow(start=start, end=end, days=days, since=since, until=until) for start, end in bounds
        ]


def _entries(text: str, found: Sequence[Phrase]) -> list[_Entry]:
    entries: list[_Entry] = []
    for before, phrase in zip([None, *found], found, strict=False):
        link = text[before.end : phrase.start] if before else ","
        if re.search(rf"{AND}|[,;]", link) or not entries[-1].takes(phrase):
            entries.append(_Entry(link, days_lead=bool(phrase.days or phrase.dates)))
        entries[-1].add(phrase)
    if len(entries) == 2 and not re.search(AND, entries[1].link) and _completes(*entries):
        entries = [_Entry("", days_lead=True)]
        for phrase in found:
            entries[0].add(phrase)
    _share_days(entries)
    return entries


def _completes(first: _Entry, second: _Entry) -> bool:
    """Return whether a comma only parts two halves of one entry: "on weekdays, from 9 to 5"."""
    if first.has_days and second.has_days:
        return False
    is_vague = first.part != "night" and all(said.occasion and not said.edge for said in first.clocks)
    return not second.has_hours if first.has_hours and not is_vague else bool(second.clocks or second.days)


def _share_days(entries: list[_Entry]) -> None:
    """Give "on weekdays" to both halves of "before 9 or after 6", whether it leads or follows them."""
    pairs = [pair for pair in pairwise(entries) if re.fullmatch(AND, pair[1].link.strip())]
    for first, second in pairs:
        if first.days_lead and first.has_hours and second.clocks and not second.has_days:
            second.days, second.dates, second.days_lead = first.days, first.dates, True
    for first, second in reversed(pairs):
        if not second.days_lead and first.clocks and not first.has_days:
            first.days, first.dates = second.days, second.dates


def _joined(bounds: list[Bounds]) -> list[Bounds]:
    """Make one range of "after 5" and "before 8pm"."""
    match bounds:
        case [(start, None), (None, end)] if start and end and start < end:
            return [(start, end)]
    return bounds


def _bounds(said: Said, part: str | None) -> Bounds:
    """Return where a range or a bound starts and ends. A bare "after 9" is in the evening."""
    if said.clock is None:
        start, end = _PARTS[said.part or "day"]
        starts = start or DAWN
        return (None, starts) if said.edge in ("before", "until", "by") else (starts, None)
    if said.till:
        start, end = said.clock.as_written, said.till.as_written
        crosses_twelve = end.hour % 12 < start.hour % 12 and end.hour % 12 > DAWN.hour
        part = part or ("night" if crosses_twelve and start.hour % 12 > 9 else None)  # "From 11 to 7".
        return (
            (_other_half(start), _other_half(end)) if said.unsure and not _fits(start, part) else (start, end)
        )
    if said.edge is None and said.occasion:
        return next(hours for hours in OCCASIONS.values() if hours[0] == said.clock.as_written)
    if said.edge is None:  # "Stop at 9pm" is for the night, and "not at 8am" for that hour.
        moment = said.clock.times(said.part or part)[0]
        return moment, None if moment.hour >= 18 else moment.replace(hour=moment.hour + 1)
    closes = said.edge in ("after", "from")
    if said.part or said.clock.exact:
        part = said.part
    elif part == "day":
        part = (
            "morning" if 6 < said.clock.hour < 12 and closes else "evening" if said.clock.hour < 12 else None
        )
    elif part in (None, "night"):
        part = "evening" if closes else None
    moment = in_part(said.clock, part).times(part)[0]
    return (moment, None) if closes else (None, moment)


def _fits(start: time, part: str | None) -> bool:
    hours = {"morning": range(4, 12), "afternoon": range(12, 19), "evening": range(15, 24)}
    return (
        start.hour not in range(4, 19) if part == "night" else start.hour in hours.get(part or "", _DAYTIME)
    )


def _other_half(clock: time) -> time:
    return clock.replace(hour=(clock.hour + 12) % 24)


def _scan(text: str, now: datetime, code: str) -> Iterator[Phrase]:
    """Yield the longest phrase at each place."""
    language = vocabulary.of(code)
    overruled: dict[str, str | None] = dict.fromkeys(_OR, "and") | dict.fromkeys(_NEVER_SILENT)
    words = [
        word._replace(meaning=overruled.get(text[word.start : word.end], word.meaning))
        for word in language.words(text)
    ]

    def longest(first: int) -> Phrase | None:
        ahead = list(
            takewhile(lambda word: word.meaning not in (None, "except"), words[first : first + MOST_WORDS])
        )
        candidates = (_phrase(text, ahead[:count], now, code, language) for count in range(len(ahead), 0, -1))
        return next(filter(None, candidates), None)

    end = 0
    for first, word in enumerate(words):
        if (
            word.start >= end
            and word.meaning not in ("", ",", ".", "-", "and", "a")
            and (phrase := longest(first))
        ):
            further = longest(first + 1) if phrase.is_moment else None  # "Change it to 11pm to 7am".
            phrase = further if further and further.end > phrase.end else phrase
            end = phrase.end
            yield phrase


def _phrase(text: str, words: list[Word], now: datetime, code: str, language: Vocabulary) -> Phrase | None:
    start, end = words[0].start, words[-1].end
    meanings = [word.meaning or "" for word in words]
    if meanings[-1] in ("", ",", ".", "-", "the", "a", "of", "more") or re.search(r"[!?]", text[start:end]):
        return None
    if re.fullmatch(r"[^\W\d]{1,2}|sat|sun", text[start:end]) and re.match(r" [^\W\d]", text[end:]):
        return None  # More likely a word than a weekday.
    if meanings[0] in ("during", "in") and meanings[1:] in (["the", "day"], ["day"]):
        return Phrase(start, end, part="day")
    canonical = language.join(meanings)
    if canonical == "this weekend" and not re.search(r"this|for", " ".join(meanings)):
        canonical = "weekend"  # "During the weekend".
    if meanings[0] == "by" and (denial := re.match(r"(?:no|не) ", text[start:end])):  # "No later than 9".
        start, canonical = start + denial.end(), canonical.replace("by", "after", 1)
    if _DAYS.fullmatch(canonical):
        days = weekdays_in(re.sub(r"(and|,)( on| at)+", r"\1", canonical).replace("every ", ""))
        once = re.fullmatch(rf"(?:(?!every)\w+ )?(?:{WEEKDAY}|weekend)", canonical)
        return Phrase(start, end, days=days, may_be_once=bool(once))
    if canonical == "every day":
        return Phrase(start, end, days=WEEK)
    if "," in meanings or "this day" in meanings:  # "All day" adds nothing.
        return None
    context = context_of(language, now)
    if through := _through(canonical, context):
        return Phrase(start, end, days=named_days(window.days for window in through), through=through)
    return _hours(start, end, canonical, context) or _dates(text, start, end, canonical, context, code)


def _edges_of(part: str) -> Bounds:
    """Return when a stretch starts if it is from a part of the day, and when it ends if it is to that."""
    return _PARTS[part][0] or DAWN, time(PARTS[part])


def _through(canonical: str, context: Context) -> tuple[QuietWindow, ...]:
    """Return the windows of a stretch from a time on one weekday to a time on another."""
    if (match := _THROUGH.fullmatch(canonical)) is None or match["first"] == match["last"]:
        return ()
    edges = []
    for words in (f"after {match['start']}", f"before {match['end']}"):
        said = parse(re.sub(r" (?:at|in) ", " ", words, count=1), context)
        if said is None or not said.only(*CLOCK_FIELDS, "edge") or not (said.clock or said.part):
            return ()
        edges.append(_bounds(said, None) if said.clock else _edges_of(said.part or "morning"))
    first, last = (WEEKDAY_NAMES.index(match[day]) for day in ("first", "last"))
    between = tuple(sorted((first + n) % len(WEEK) for n in range(1, (last - first) % len(WEEK))))
    windows = (
        QuietWindow(start=edges[0][0], days=(first,)),
        QuietWindow(days=between),
        QuietWindow(end=edges[1][1], days=(last,)),
    )
    return tuple(window for window in windows if window.days)


def _hours(start: int, end: int, canonical: str, context: Context) -> Phrase | None:
    canonical = re.sub(rf"^every (?={PART}$)|^this (?=night$)", "", canonical)
    canonical = re.sub(r"(?<![\w:.])(\d\d?) to (?=\d)", r"\1 until ", canonical)
    said = parse(canonical, context)
    if said is None or said.impossible or not said.only(*CLOCK_FIELDS, "till", "unsure", "edge", "closing"):
        return None
    if said.part and not (said.clock or said.edge):
        return None if canonical in ("am", "pm") else Phrase(start, end, part=said.part)
    is_plain = said.till or said.edge or parse(canonical, context._replace(in_prose=True))
    is_meal = said.occasion and canonical.startswith(("during", "at"))
    return Phrase(start, end, clocks=said) if (said.clock or said.part) and (is_plain or is_meal) else None


def _dates(text: str, start: int, end: int, canonical: str, context: Context, code: str) -> Phrase | None:
    said = parse(canonical, context._replace(in_prose=True))
    if (
        said is None
        or said.impossible
        or not said.only(*DAY_FIELDS, "edge", "ending", "length", "or_clock", "part")
    ):
        return None
    if said.part and not canonical.startswith("this"):
        return None  # The part of the day is a phrase of its own.
    if re.fullmatch(r"[\d./]+|\d+th|of \w+", canonical) or (said.weekdays and said.only("weekdays")):
        return None
    now = context.now
    if said.length and (length := finding.time_until(text[start:end], now, code)):
        return Phrase(start, end, dates=(now.date(), (now + length).date()))
    if said.part:
        return Phrase(start, end, part=said.part, dates=(now.date(), now.date()))
    stretch = finding.stretch(text[start:end], now, code) if said.given else None
    if stretch is None:
        return None
    last = None if said.edge == "from" and not said.within else (stretch[1] - timedelta(seconds=1)).date()
    return Phrase(start, end, dates=(stretch[0].date(), last))
