"""What Tact has learned of a user's moments and voice, in plain words. A tap corrects each line."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import groupby
from typing import NamedTuple

import numpy as np

from core.actions import Action, Done, Outcomes
from core.errors import InputError
from core.language.i18n import tr
from core.language.text import clip
from core.nudging.scorer.labels import GUESSED, HOUR, TOLD
from core.nudging.scorer.user_model import UserModel
from core.nudging.scorer.week import is_weekend, moment_in
from core.nudging.voice import wishes
from core.nudging.voice.attributes import ANY
from core.nudging.voice.liking import Liking
from core.profile import DAY
from core.status import situation
from core.store import Turn
from core.store.tables import Keyboard, Opinion, Situation, in_rows

WELCOME, UNWELCOME = 0.72, 0.2  # The chances beyond which a line is worth its place.
STANDS_OUT = 0.2  # By so much an activity has to differ from its hours.
STRETCHES = 2  # Of each kind, for weekdays. Weekends get one.


class Line(NamedTuple):
    text: str
    correction: str  # A command.


class NoteHours(Action):
    """Note that nudges are welcome at some hours, or are not. It outweighs the earlier ratings of those."""

    good: bool
    weekend: bool
    start: int
    end: int
    is_best: bool = False  # Then the day's other hours are taken to be less good.

    def run(self, turn: Turn) -> Outcomes:
        day = _day(turn, weekend=self.weekend)
        awake = [hour for hour in range(24) if not turn.profile.hushed(day.replace(hour=hour))]
        named = (
            hour % 24 for hour in range(self.start, self.end if self.end > self.start else self.end + 24)
        )
        if not (hours := [hour for hour in named if hour in awake]):
            raise InputError(tr("Those are quiet hours. /quiet changes them."))
        others = [hour for hour in awake if hour not in hours][1::3] if self.is_best else []
        for hour in (*hours, *others):
            source, good = (TOLD, self.good) if hour in hours else (GUESSED, False)
            turn.db.add(
                Opinion(
                    user_id=turn.user.id, at=turn.at, source=source, good=good, moment=day.replace(hour=hour)
                )
            )
        line = _hours_line(self.with_(start=hours[0], end=hours[-1] + 1))
        return Done(tr("Noted. {line}", line=line.text))


class NoteActivity(Action):
    """Note that nudges are welcome while the user does something, or are not."""

    good: bool
    situation: str  # Its id.

    def run(self, turn: Turn) -> Outcomes:
        found = turn.owned(Situation, self.situation)
        if found is None or found.activity is None:
            raise InputError(tr("I know nothing of that status. /stats shows what I have learned."))
        note_activity(turn, found.text, found.activity, good=self.good)
        return Done(tr("Noted. {line}", line=_activity_line(found, good=self.good).text))


def note_activity(turn: Turn, text: str, activity: bytes, *, good: bool) -> None:
    turn.db.add(
        Opinion(user_id=turn.user.id, at=turn.at, source=TOLD, good=good, situation=text, activity=activity)
    )


def command(argument: str) -> Action:
    """Read what follows /moment."""
    match argument.casefold().split():
        case ["yes" | "no" as word, number] if number.startswith("#"):
            return NoteActivity(good=word == "yes", situation=number)
        case ["yes" | "no" as word, "weekdays" | "weekends" as days, hours] if found := re.fullmatch(
            r"(1?\d|2[0-3])-(1?\d|2[0-4])", hours
        ):
            return NoteHours(
                good=word == "yes", weekend=days == "weekends", start=int(found[1]), end=int(found[2])
            )
    raise InputError(tr("Say yes or no, the days and the hours, as in /moment yes weekdays 18-21."))


def lines(turn: Turn, user_model: UserModel) -> list[Line]:
    knows_moments = user_model.ratings or turn.user.prior
    return [
        *([*_hours(turn, user_model), *_activities(turn, user_model)] if knows_moments else []),
        *_voice(turn),
    ]


def describe(turn: Turn, user_model: UserModel) -> tuple[list[str], Keyboard]:
    """Return numbered lines, and a button for each that says it is wrong."""
    found = list(enumerate(lines(turn, user_model), start=1))
    texts = [f"{number}. {line.text}" for number, line in found]
    buttons = [(f"✕ {number}", line.correction) for number, line in found]
    hint = [tr("If a line is wrong, tap its number.")] if found else []
    return [*texts, *hint], in_rows(buttons, 5)


def _hours(turn: Turn, user_model: UserModel) -> Iterator[Line]:
    for weekend in (False, True):
        day = _day(turn, weekend=weekend)
        times = [day + hour * HOUR for hour in range(24)]
        chances = user_model.chances([user_model.week.usual(at) for at in times])
        verdicts = [
            None if turn.profile.hushed(at) or UNWELCOME < chance < WELCOME else bool(chance >= WELCOME)
            for at, chance in zip(times, chances, strict=True)
        ]
        stretches = [(good, [*hours]) for good, hours in groupby(range(24), verdicts.__getitem__)]
        for wanted in (True, False):
            longest = sorted((hours for good, hours in stretches if good is wanted), key=len, reverse=True)
            for hours in sorted(longest[: STRETCHES if wanted and not weekend else 1]):
                yield _hours_line(NoteHours(good=wanted, weekend=weekend, start=hours[0], end=hours[-1] + 1))


def _hours_line(note: NoteHours) -> Line:
    hours = f"{note.start:02}:00–{note.end:02}:00"
    when = tr("weekends, {hours}", hours=hours) if note.weekend else tr("weekdays, {hours}", hours=hours)
    days = "weekends" if note.weekend else "weekdays"
    return _line(when, f"{days} {note.start}-{note.end}", good=note.good)


def _activities(turn: Turn, user_model: UserModel) -> Iterator[Line]:
    """Yield the best and the worst of those that make a difference."""
    known = [one for one in user_model.week.situations if one.activity and not one.busy]
    own = list({one.text: one for one in known if not situation.is_outside(one.text)}.values())
    if not own:
        return
    times = [one.since.astimezone(turn.profile.zone) for one in own]
    chances = user_model.chances([moment_in(at, [one]) for at, one in zip(times, own, strict=True)])
    lead = chances - user_model.chances([moment_in(at, own) for at in times])
    best, worst = int(np.argmax(lead)), int(np.argmin(lead))
    if lead[best] >= STANDS_OUT and chances[best] >= WELCOME:
        yield _activity_line(own[best], good=True)
    if lead[worst] <= -STANDS_OUT and chances[worst] <= UNWELCOME:
        yield _activity_line(own[worst], good=False)


def _activity_line(found: Situation, *, good: bool) -> Line:
    return _line(f"“{clip(situation.shown(found.text), 60)}”", f"#{found.id}", good=good)


def _line(when: str, which: str, *, good: bool) -> Line:
    text = tr("A good moment: {when}.", when=when) if good else tr("A bad moment: {when}.", when=when)
    return Line(text, f"/moment {'no' if good else 'yes'} {which}")


def _voice(turn: Turn) -> Iterator[Line]:
    for name, wish in Liking.of(turn).posterior.known.items():
        text = tr("You like me to write {voice}.", voice=wishes.in_words({name: wish}))
        yield Line(text, f"/voice {name} {ANY}")


def _day(turn: Turn, *, weekend: bool) -> datetime:
    """Return the first half hour of the next day of that kind."""
    days = (datetime.combine(turn.today + ahead * DAY, time(0, 30), turn.profile.zone) for ahead in range(7))
    return next(day for day in days if is_weekend(day) == weekend)
