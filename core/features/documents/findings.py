"""What a letter or a mail wants of its reader, sentence by sentence. No language model is called."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import NamedTuple

from core.features.documents import layout
from core.features.documents.dating import Dates, Timing
from core.language import grounding, words
from core.language.negation import FORGET, negated
from core.language.text import clip_label, upper_first
from core.models import letters
from core.models.letters import Clause
from core.profile import DAY
from core.status.defanging import defanged
from core.status.readings import one_line

READ_IN_FULL = 80  # Sentences. Beyond these, only those with a day are read.
MOST_READ = 300  # At about 30 a second.
LONGEST_SUBJECT = 90
NEAR = 4  # Sentences between an event's day and its time.
ROW = 14  # Words
OPENING_DAYS = 3  # A line with so many weekdays gives opening hours.
OWN_SHARE = 0.4  # Of a long message's sentences. With more that speak to Tact, it is no pasted letter.
SAMPLE = 10

TASK, QUESTION, PROMISE = "ask.task", "ask.question", "promise"
EVENT, MOVED, CANCELLED = "event", "moved", "cancelled"
ADVERT, REMARK = "advert", "remark"

_LENGTH = re.compile(r"(?<=:\d\d) \d ?h\b.*")  # In a timetable's next column. It would be read as an hour.
_LAST_CENTURY = re.compile(r"\d\.? [^\W\d]+,? 19\d\d\b")  # The grammar leaves such a year unread.
# Such a day counts from the one that was last named, and not from the letter's own.
_THAT_WEEKDAY = re.compile(
    r"\bth(?:e|at) (?:mon|tues|wednes|thurs|fri|satur|sun)day\b(?!,? (?:the )?\d)", re.IGNORECASE
)
_LATER = re.compile(r"\b(?:days?|weeks?) later\b|\b(?:tage?|wochen?) (?:später|danach)\b", re.IGNORECASE)
_HOURS_OF_DAYS = re.compile(
    r"(?:day|tag) ?(?:to|bis|[-–]) ?\w+(?:day|tag)\b\D{,8}\d[^-–]{,8}(?:to|bis|[-–]) ?\d"
)
_WRITER = re.compile(r"\b(?:i|my|ich|mein\w*|я|мо[йяёие]|меня|мне)\b", re.IGNORECASE)
_READER = re.compile(r"\b(?:your?|du|dein\w*|ihnen|ты|тво\w+|вы|ва[смш]\w*)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{2,}")
_DAY_OR_TIME = re.compile(r"\d[:./]\d\d|\d ?[ap]m\b|\d\w{,2}\.? [^\W\d]{3}|[^\W\d]{3}\.? \d", re.IGNORECASE)


class Finding(NamedTuple):
    """It is stored as a JSON list, so a new field goes at the end."""

    kind: str  # The letter tagger's label.
    chance: float
    sentence: str
    subject: str = ""  # Empty if the sentence does not say, as in "Date: 14 March".
    timing: Timing = Timing()
    old: Timing = Timing()  # Of what has moved or is cancelled.

    @property
    def asks(self) -> bool:
        return self.kind in (TASK, QUESTION)


def read(sentences: Sequence[str], received: datetime, asks_from: float = 0.5) -> list[Finding]:
    """Return a finding for each clause that is more than a remark. `received` is in the user's zone."""
    dates, found = Dates.of(sentences, received), list[tuple[int, Finding]]()
    for place, sentence in _worth_reading(sentences):
        clauses = letters.read(_LENGTH.sub("", sentence), asks_from)
        reader = _counting_from(found, sentence, dates)
        its = [_finding(clause, sentence, reader) for clause in clauses]
        due = its[-1].timing if its[-1].kind == TASK else Timing()  # "Sign it and send it back by Friday."
        for finding in its:
            if finding.kind == TASK and not finding.timing.day and due.day:
                finding = finding._replace(timing=due)
            _add(
                found, place, _as_row(finding, dates) if finding.kind == REMARK and len(its) == 1 else finding
            )
    return [finding for _, finding in found]


def is_users_own(sentences: Sequence[str]) -> bool:
    """Say whether a long message is the user's own words to Tact."""
    sample = [sentence for sentence in dict.fromkeys(sentences) if len(sentence.split()) > 1][:SAMPLE]
    if any(layout.GREETING.match(line) and line.endswith(",") for line in sentences[:SAMPLE]):
        return False
    own = [one for one in sample if (_WRITER.search(one) and not _READER.search(one)) or letters.is_own(one)]
    return len(own) >= OWN_SHARE * len(sample)


def _worth_reading(sentences: Sequence[str]) -> Iterator[tuple[int, str]]:
    count = 0
    for place, sentence in enumerate(sentences):
        if count == MOST_READ:
            return
        if any(map(str.isalnum, sentence)) and (place < READ_IN_FULL or grounding.days_in(sentence)):
            count += 1
            yield place, sentence


def _counting_from(found: list[tuple[int, Finding]], sentence: str, dates: Dates) -> Dates:
    """Return the reader for a sentence. "On the Sunday" and "two days later" go by the last event."""
    days = [
        one.timing.day
        for _, one in found
        if one.kind == EVENT and (one.timing.day or date.min) > dates.received
    ]
    if not (days and days[-1] and (_LATER.search(sentence) or _THAT_WEEKDAY.search(sentence))):
        return dates
    start = days[-1] if _LATER.search(sentence) else days[-1] - DAY
    return replace(dates, written=datetime.combine(start, time(9), dates.written.tzinfo))


def _finding(clause: Clause, sentence: str, dates: Dates) -> Finding:
    slots = clause.slots
    timing, old = (
        dates.read([*slots.get("when", []), *slots.get("due", [])]),
        dates.read(slots.get("old", [])),
    )
    if clause.label in (EVENT, TASK, PROMISE) and not (timing.day and timing.clock):
        around = dates.read([clause.text])  # The tagger may have marked too little.
        timing = timing.plus(around) if timing.day in (None, around.day) or not around.day else timing
    if clause.label == MOVED and timing.clock and not timing.day:
        timing = timing._replace(day=old.day)
    if _LAST_CENTURY.search(clause.text) or (clause.label == EVENT and _are_opening_hours(clause.text)):
        timing = Timing(date.min)
    named = (clause.text if clause.label == TASK and _forbids(clause) else clause.subject).split()
    if timing.day and not named and ":" not in (rest := dates.without_times(clause.text)):
        named = rest.split() if sum(word.isalpha() for word in rest.split()) > 1 else []
    if timing.day and named[1:] and layout.names_a_month(named[0]):
        del named[0]
    while (
        named and words.is_filler(named[-1]) and named[-1] != "up"
    ):  # The tagger has stopped inside a phrase.
        named.pop()
    subject = clip_label(defanged(one_line(" ".join(named).strip(" ,;:.-–"))), LONGEST_SUBJECT)
    # A name under a mail, or a heading, asks nothing.
    is_fragment = not (timing.day or sentence.endswith((".", "!", "?")) or len(_WORD.findall(sentence)) > 2)
    kind = REMARK if is_fragment and clause.label in (TASK, QUESTION) else clause.label
    return Finding(kind, clause.chance, layout.as_quote(sentence), upper_first(subject), timing, old)


def _forbids(clause: Clause) -> bool:
    """Say whether its subject, such as "drive", is what the reader must not do."""
    subject = set(words.every(clause.subject)[:1])
    return any(subject & set(words.every(rest)) and not FORGET.search(rest) for rest in negated(clause.text))


def _are_opening_hours(line: str) -> bool:
    named = grounding.days_in(line)
    weekdays = sum(name.startswith("day") for name in named)
    return weekdays >= OPENING_DAYS or (weekdays == len(named) and bool(_HOURS_OF_DAYS.search(line)))


def _as_row(remark: Finding, dates: Dates) -> Finding:
    """Take a line of a table for an event if it has a coming day, or one time of day."""
    line = remark.sentence
    if line.endswith((".", "!", "?")) or len(line.split()) > ROW or not _DAY_OR_TIME.search(line):
        return remark
    if _LAST_CENTURY.search(line) or _are_opening_hours(line):
        return remark
    timing = dates.read([line])
    is_coming = timing.day and timing.day > dates.received and (timing.clock or grounding.days_in(line))
    is_time = timing.clock and not (timing.day or timing.length or grounding.days_in(line))
    return (
        remark._replace(kind=EVENT, chance=1 - remark.chance, timing=timing)
        if is_coming or is_time
        else remark
    )


def _add(found: list[tuple[int, Finding]], place: int, new: Finding) -> None:
    """Add a finding, or complete an earlier event with it: a ticket gives the day and the time apart."""
    events = [(index, *pair) for index, pair in enumerate(found) if pair[1].kind in (EVENT, MOVED)]
    for index, where, earlier in reversed(events):
        if new.kind == EVENT and _is_same(earlier, new, place - where, is_last=index == events[-1][0]):
            found[index] = place, _joined(earlier, new)
            return
        if new.kind == TASK and new.timing.clock and not new.timing.day and place - where <= 1:
            found[index] = where, _joined(earlier, new._replace(subject=""))  # "Please come at 8."
    if new.kind != REMARK:
        found.append((place, new))


def _is_same(earlier: Finding, new: Finding, distance: int, *, is_last: bool) -> bool:
    if not earlier.timing.day:
        return is_last and distance <= (1 if earlier.timing.clock and new.timing.day else NEAR)
    if not new.timing.day:
        return is_last and distance <= NEAR
    shares_a_word = set(words.distinctive(earlier.subject)) & set(words.distinctive(new.subject))
    is_alike = bool(shares_a_word) or not (earlier.subject and new.subject)
    return earlier.timing.day == new.timing.day and is_alike


def _joined(earlier: Finding, new: Finding) -> Finding:
    """The one with the day counts most, and only a sentence that gives a part of the time is quoted."""
    first, second = (new, earlier) if new.timing.day and not earlier.timing.day else (earlier, new)
    timing = first.timing.plus(second.timing if not first.timing.clock else Timing())
    sentences = [earlier.sentence, new.sentence] if timing != first.timing else [first.sentence]
    sentence = " … ".join(dict.fromkeys(sentences))
    subject = earlier.subject or (new.subject if new.sentence in sentences else "")
    return earlier._replace(
        sentence=sentence, subject=subject, timing=timing, chance=max(earlier.chance, new.chance)
    )
