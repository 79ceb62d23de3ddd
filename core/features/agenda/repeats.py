"""Skipping, pausing and resuming a repeat: which reminders are meant, and which of their times."""

import re
from collections.abc import Callable
from typing import ClassVar, Literal

from pydantic import Field

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import referents, series_actions
from core.features.agenda.changes import AboutThings, requiring
from core.features.agenda.referents import REMINDER, Found, Thing
from core.features.agenda.reminder_actions import CancelReminder
from core.features.agenda.series_actions import CancelOrSkip, PauseReminder, ResumeReminder, SkipReminder
from core.features.agenda.tables import Reminder
from core.language import alarms, words
from core.language.i18n import mark, tr
from core.language.times import absences, finding, scope
from core.language.times.absences import Absence
from core.language.times.series import Gap

_STEPS: dict[str, type[series_actions.SeriesAction]] = {
    "skip": SkipReminder,
    "pause": PauseReminder,
    "resume": ResumeReminder,
    "end": CancelOrSkip,
}


class ChangeRepeat(AboutThings):
    """Skip, pause, resume or end a repeat. Without `during`, skip is for the next; end can drop a weekday."""

    model_config = requiring("which", "how")
    tables = (REMINDER,)

    how: Literal["skip", "pause", "resume", "end"]
    during: str = Field(default="", description="Such as: tomorrow; Fridays; until 15 June; after Friday")

    def step(self, scene: Scene, thing: Thing) -> Action:
        absence = absence_given(scene, self.during)
        if self.how == "end" and absence.gaps and not absence.since:  # On that day, it comes a last time.
            absence = Absence((Gap(absence.gaps[0].end or scene.turn.at, None),))
        if self.how == "end" and not self.during:
            return CancelReminder(which=thing.which)
        return _STEPS[self.how](which=thing.which, absence=absence)


class Restore(Request):
    """Have a paused or skipped reminder or alarm come again."""

    label: ClassVar[str] = "restore"
    title: ClassVar[str] = mark("Resume a reminder")

    which: str = ""
    during: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        absence = absence_in(scene, [self.during], self.which) or Absence()
        found = meant(scene, self.which, lambda reminder: _is_silenced(scene, reminder))
        if not found.things and scene.says_reminder:
            return [Tell(text=tr("I found no such reminder. If it was cancelled, /undo or set it again."))]
        return act_on(
            scene, found, self.which, lambda thing: ResumeReminder(which=thing.which, absence=absence)
        )


def instead_of_nudges(scene: Scene, *, resume: bool) -> list[Action]:
    """Return the pause or resumption of reminders, if the words are about those and not about nudges."""
    is_it = scene.points_back and any(name.startswith(f"{REMINDER}#") for name in scene.named)
    if not (scene.says_reminder or (is_it and scene.last_turns[0].named)):
        return []
    if resume:
        return Restore().actions(scene)
    absence = absence_in(scene, []) or Absence()
    found = meant(scene, "", lambda reminder: reminder.series is not None)
    return act_on(scene, found, "", lambda thing: PauseReminder(which=thing.which, absence=absence))


def _is_silenced(scene: Scene, reminder: Reminder) -> bool:
    series = reminder.series
    return bool(series and series.resumed(None, scene.turn.at) != series)


def absence_given(scene: Scene, text: str) -> Absence:
    """Read the times that a model or a command names, or raise an `InputError`."""
    absence = absences.read(text, scene.turn.local, scene.language) if text else Absence()
    if absence is None:
        raise InputError(tr("Give the days, such as: tomorrow, Thursday and Friday, or until 15 June."))
    return absence


def absence_in(scene: Scene, spans: list[str], which: str = "") -> Absence | None:
    """Return the times that the request names. None if it has words about time that cannot be read.

    The grammar reads on where the tagger has cut a time short or overlooked it.
    """
    spans, now = list(filter(None, spans)), scene.turn.local
    is_time = which and absences.read(which, now, scene.language)  # As in "the 6:30 one".
    text = scene.apart_from([which]) if which and not is_time else scene.text
    runs = [text[run.start : run.end] for run in finding.runs(finding.fold(text), now, scene.language)]
    marked = [*spans, *([which] if is_time else [])]
    overlooked = [run for run in runs if not any(run in span for span in marked)]
    whole = [span for span in marked if not any(span in run for run in overlooked)]
    pieces = sorted([*whole, *overlooked], key=text.find)
    lines = (
        [scene.stretch(pieces), " ".join(pieces), ", ".join(pieces), " ".join(runs), *marked]
        if pieces
        else []
    )
    lines = list(filter(None, map(scope.without_words, lines)))
    if not lines:
        return Absence()
    return next(filter(None, (absences.read(line, now, scene.language) for line in lines)), None)


def meant(scene: Scene, which: str, fits: Callable[[Reminder], object], place: str = "") -> Found:
    """Find the reminders by name, or else by kind. Of several, those that fit the request are meant."""

    def fitting(things: list[Thing]) -> list[Thing]:
        return [thing for thing in things if fits(row(scene, thing))]

    every = referents.open_things(scene.turn, [REMINDER])
    found = referents.find_reminder(scene, [REMINDER], which, place) if which or place else Found([])
    if not (found.sure and found.things):
        said = set(words.stems(scene.text.replace("-", " ")))
        its_kind = referents.of_the_kind_said(scene, every)
        if named := [thing for thing in its_kind or every if _is_named(thing, said)]:
            found = Found(named, sure=scene.says_reminder and (not which or found.things in ([], named)))
        elif not which or absences.read(which, scene.turn.local, scene.language):
            sure = bool(its_kind) if scene.says_alarm_or_timer else scene.says_reminder or _only_points(scene)
            spoken_of = referents.find(scene, [REMINDER]).things
            just_that = fitting([thing for thing in spoken_of if thing in (its_kind or every)])
            several = alarms.speaks_of_several(scene.text)
            found = Found(just_that if just_that and sure and not several else its_kind or every, sure)
    return Found(fitting(found.things) or (found.things if found.sure else []), found.sure)


def row(scene: Scene, thing: Thing) -> Reminder:
    return scene.turn.db.get_one(Reminder, thing.id)


def scope_of(scene: Scene, which: str) -> scope.Scope | None:
    """Return whether the request is for one time or for all. A reminder's own words do not count."""
    return scope.of(scene.apart_from([which] if which else []))


def comes_in(scene: Scene, absence: Absence) -> Callable[[Reminder], object]:
    """Return the test of whether a reminder has one of those times. With none named, it has to repeat."""
    if absence.gaps or absence.clocks or absence.weekdays:
        return lambda reminder: series_actions.picked(scene.turn, reminder, absence)
    return lambda reminder: reminder.series


def act_on(scene: Scene, found: Found, which: str, action: Callable[[Thing], Action]) -> list[Action]:
    """Return the action for each if the words are about several, and else for the one, or a question."""
    if found.sure and alarms.speaks_of_several(scene.apart_from([which] if which else [])):
        return list(map(action, found.things))
    return [referents.act_on(scene, found, action)] if found.things else []


def _only_points(scene: Scene) -> bool:
    """Return whether the request names nothing at all, as "skip it" and "skip tomorrow" do."""
    runs = finding.runs(finding.fold(scene.text), scene.turn.local, scene.language)
    rest = scene.apart_from([scene.text[run.start : run.end] for run in runs])
    return scene.points_back or len(words.stems(scope.without_words(rest))) < 2 or scope.of(rest) == "one"


def _is_named(thing: Thing, said: set[str]) -> bool:
    """Return whether one of those stems is a word of the reminder's own, other than "alarm"."""
    own = [word for word in re.findall(r"\w+", thing.text) if not alarms.named_in(word)]
    return bool(set(words.distinctive(" ".join(own))) & said)
