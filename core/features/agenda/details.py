"""What is said beside an item or a plan: its due day, its length, and whom it is about."""

import re
from datetime import date, datetime, time, timedelta

from pydantic import BaseModel

from core.actions.scene import Scene
from core.errors import InputError
from core.features import beliefs
from core.language import words
from core.language.i18n import tr
from core.language.text import check_length, flatten, masked, unless_none
from core.language.times import finding
from core.language.times.durations import duration
from core.language.times.when import When
from core.profile import DAY

_BEFORE_A_LENGTH = re.compile(r",? \(?(?:(?:it )?takes |займет |dauert )?(?:about |~ ?|около |примерно )?")
_SET_APART = re.compile(r",|\(|~|takes|займет|dauert")
_DUE = re.compile(r",? \(?(?:due(?: on| by)?|fällig(?: am| bis)?|bis(?: zum)?|срок|до)$")
# As in "pack for tomorrow" and "the notes of Friday".
_OF_THE_ITEM = re.compile(
    r"\b(?:for|of|the|my|a|an|from|about|since|before|after|last|für|von|vom|seit|vor|nach|на|для|за|от)$"
)
# How a remark opens that is about someone: "Mia has", "my son's", and the like.
_SUBJECT = re.compile(
    r"\W*(?:(?P<at>у) )?(?P<my>(?:my|our|meine?|unsere?|мое\w+|наше\w+) )?(?P<who>\w+(?: (?-i:[A-Z])\w+)?)"
    r"(?(at)|(?:(?P<owns>['’]s)|[ …]+(?:(?P<has>has|needs|must|hat|muss)|\w+s|will|ist|soll)))\b",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"\b(?:i|we|ich|wir|я|мы|у меня|у нас)\b")
_PRONOUN = re.compile(r"s?he|er|sie|него|нее")
LONGEST_NAME = 60  # Characters


class NewTask(BaseModel):
    text: str
    due: date | None = None
    due_time: time | None = None
    minutes: int | None = None
    whom: str = ""
    outside: bool = False


def read(text: str, now: datetime, *, any_day: bool) -> NewTask:
    """Without `any_day`, a day counts only after "by" or "due": an item may be "USA Today"."""
    text, minutes = _without_length(flatten(text), now)
    text, due, due_time = _without_due(text, now, any_day)
    if minutes is None and due:
        text, minutes = _without_length(text, now)
    return NewTask(text=text, due=due, due_time=due_time, minutes=minutes)


def due_of(said: When, now: datetime) -> tuple[date, time | None] | None:
    """The day, and the time of day if there is one. Of two days that it can mean, the earlier."""
    if said.ending and said.ending.day and not said.repeat:
        said = said._replace(days=(said.ending.day,), ending=None)
    if said.repeat or said.lead or said.ending:
        return None
    if said.span and not said.span % DAY:
        said = said._replace(days=(now.date() + said.span,), span=None)
    if said.clock and (moments := said.moments(now)):
        local = moments[0].astimezone(now.tzinfo)
        return local.date(), local.time()
    return (said.days[0], None) if said.days else None


def week_of(phrase: str, now: datetime, language: str | None = None) -> tuple[date, date] | None:
    """Return the first and the last day of "next week", or of what is left of "this week"."""
    said, stretch = finding.read(phrase, now, language), finding.stretch(phrase, now, language)
    if not (said and stretch and said.given.keys() == {"days"}):
        return None
    first, last = max(stretch[0], now).date(), (stretch[1] - timedelta.resolution).date()
    return (first, last) if last.weekday() == 6 and 2 <= (last - first).days < 7 else None


def minutes_in(text: str) -> int | None:
    length = duration(text)
    return max(length // timedelta(minutes=1), 1) if length else None


def length_given(text: str) -> int | None:
    """Return the minutes of a field that holds a length or "none", or raise an `InputError`."""
    if unless_none(text) and not minutes_in(text):
        raise InputError(tr("Give a length, such as: 45 min, or 2 hours."))
    return minutes_in(text)


def whom_in(scene: Scene, what: str, when: list[str]) -> str | None:
    """Return whom a remark about `what` is about: empty for the user, and None for an unknown "she"."""
    rest = scene.apart_from(when)
    subject = _SUBJECT.match(rest)
    if subject is None or _SPEAKER.search(words.fold(rest.partition(what)[0])):
        return ""
    who = subject["who"]
    if _PRONOUN.fullmatch(words.fold(who)):
        return scene.person or None
    if not words.distinctive(who):
        return ""
    is_person = beliefs.is_relation(who) or not words.is_plain(who.title())
    if who in what:  # It is the thing itself, unless it is its owner.
        return who if is_person and subject["owns"] else ""
    return who if is_person or subject["my"] or subject["has"] else ""


def person(whom: str) -> str:
    """Return a name as it is stored. It is empty for the user."""
    check_length(whom, LONGEST_NAME)
    name = beliefs.bare(unless_none(whom))
    return "" if words.fold(name) in ("user", "the user") else name


def with_whom(text: str, whom: str) -> str:
    """Name the person in the text, so that whatever shows it says whose it is."""
    return f"{text} ({whom})" if whom and not words.has_all(text, words.stems(whom)) else text


def _without_length(text: str, now: datetime) -> tuple[str, int | None]:
    """It has to be set apart or follow the day, since the "2 m" of "cable 2 m" is no time."""
    folded = finding.fold(masked(text))
    for match in _BEFORE_A_LENGTH.finditer(folded, 1):
        tail = folded[match.end() :].removesuffix(")")
        if duration(tail, bare=True):
            after_a_day = any(run.end == match.start() for run in finding.runs(folded[: match.start()], now))
            if after_a_day or _SET_APART.search(match[0]):
                return text[: match.start()], minutes_in(tail)
            break
    return text, None


def _without_due(text: str, now: datetime, any_day: bool) -> tuple[str, date | None, time | None]:
    folded = finding.fold(masked(text)).rstrip(").")
    last = next((run for run in finding.runs(folded, now) if run.end == len(folded) and run.start), None)
    if last is None or last.when is None or not (last.when.days or last.when.span or last.when.ending):
        return text, None, None
    head = folded[: last.start].rstrip()
    marker = _DUE.search(head)
    marked = marker or re.match(r"(?:by|bis|ко?|до) ", folded[last.start :])
    due = due_of(last.when, now)
    if due is None or not (marked or (any_day and not _OF_THE_ITEM.search(head))):
        return text, None, None
    return text[: marker.start() if marker else len(head)].rstrip(" ,"), *due
