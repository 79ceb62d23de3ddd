"""Setting and snoozing reminders, alarms and timers."""

from datetime import datetime, time, timedelta
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from core.actions import Action, Effect, waiting
from core.actions.answers import Tell
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene, has_pronoun
from core.errors import InputError
from core.features.agenda import referents, reminder_times, reminders, repeats
from core.features.agenda.changes import AboutThings, Spans, requiring
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Thing
from core.features.agenda.reminder_actions import MoveReminder, SetReminder, SnoozeReminder
from core.features.agenda.reminder_list import no_such_reminder
from core.features.agenda.repeat_moves import RepeatMove
from core.features.agenda.series_actions import PauseReminder
from core.features.agenda.tables import Reminder
from core.language import alarms, words
from core.language.i18n import mark, tr
from core.language.times.absences import Absence
from core.language.times.durations import duration
from core.language.times.repeats import Ending
from core.language.times.series import Gap
from core.language.times.when import When
from core.profile import DAY

USUAL_SNOOZE = timedelta(minutes=10)


class Remind(Request):
    """Set a reminder, alarm or timer: once, repeating, or ahead of an event."""

    model_config = requiring("what", "when")
    label: ClassVar[str] = "remind"
    title: ClassVar[str] = mark("Set a reminder")
    effect = Effect.UNDOABLE

    kind: Hidden[Literal["", "insist"]] = ""
    what: Spans = []
    when: Annotated[Spans, Field(description="ISO, or words: every Monday at 8; a day before matter#5")] = []
    insist: bool = Field(default=False, description="Come hourly until it is done")

    def actions(self, scene: Scene) -> list[Action]:
        is_plain = self.what and not (self.insist or self.kind)
        if is_plain and (ahead := reminder_times.ahead_of_event(scene, self.when)):
            said, event = ahead
            text, quoted = self._subject(scene)
            return [SetReminder(text=text, when=said, quoted=quoted, event=event if said.lead else None)]
        if scene.by_model:
            said = scene.time(" ".join(self.when)) if any(self.when) else When()
            return [SetReminder(text=" ".join(self.what), when=_until_done(said) if self.insist else said)]
        names_nothing = not (self.what or scene.when(self.when) or scene.says_alarm_or_timer)
        if names_nothing and (later := scene.answer_to_nudge("later")):
            return later
        what, when = reminder_times.sorted_out(scene, self.what, self.when)
        return self.model_copy(update={"what": what, "when": when})._set(scene)

    def _set(self, scene: Scene) -> list[Action]:
        times = reminder_times.read(scene, self.when, self.what)
        if not self.what and times[0].given and isinstance(scene.question, MoveReminder):
            return [scene.question.with_(when=times[0], is_answer=True)]
        if len(times) == 1 and (change := self._change_to_a_repeat(scene, times[0])):
            return [change]
        text, quoted = self._subject(scene)
        kind = alarms.named_in(scene.apart_from(self.what))
        if kind == alarms.ALARM:
            times = [reminder_times.as_alarm(said, scene.turn.local) for said in times]
        if kind == alarms.TIMER:
            times = reminder_times.as_timer(self.when) or times
        if kind in (alarms.ALARM, alarms.TIMER) and not quoted:
            text = f"{text} ({tr(kind)})" if text else tr(kind)
        if self.kind == "insist":
            times = list(map(_until_done, times))
        return [SetReminder(text=text, when=said, quoted=quoted) for said in times]

    def _change_to_a_repeat(self, scene: Scene, said: When) -> Action | None:
        """Take "from now on, wake me at 7" for a new time, if there is one such repeat."""
        what = " ".join(self.what)
        if said.repeat or said.span or not said.clock or repeats.scope_of(scene, what) != "all":
            return None
        every = referents.open_things(scene.turn, [REMINDER])
        found = referents.by_words(every, what) if what else Found(referents.of_the_kind_said(scene, every))
        rows = [repeats.row(scene, thing) for thing in found.things if found.sure]
        if len(rows) != 1 or rows[0].series is None:
            return None
        return RepeatMove(scene, rows[0], rows[0].series, said, None).action(what, "", self.when)

    def joined_to(self, earlier: Request) -> Request | None:
        """One may have the subject and the other the time, or both a piece of one time."""
        if not isinstance(earlier, Remind) or (self.what and earlier.what):
            return None
        if self.when and earlier.when and self.when != earlier.when:
            return None
        return earlier.model_copy(
            update={"what": self.what or earlier.what, "when": self.when or earlier.when}
        )

    def _subject(self, scene: Scene) -> tuple[str, str]:
        """Its text, and the message that it is about."""
        text = " ".join(self.what)
        for span in self.when:  # In "to leave an hour before the flight", the lead is part of the wording.
            whole = f" {span} ".join(self.what)
            if whole != text and whole in scene.text and (said := scene.when([span])) and said.lead:
                text = whole
        if scene.by_model:
            return text, ""
        text = text.strip(" ,.!?")
        only_points = not words.distinctive(text) and (has_pronoun(text) or not text)
        quoted = scene.quoted or _just_forwarded(scene)
        if quoted and (only_points or has_pronoun(text)):
            return "" if only_points else text, quoted
        if only_points and has_pronoun(scene.apart_from(self.when)):
            spoken_of = referents.find(scene, (ITEM, EVENT, REMINDER)).things[: referents.MOST_OPTIONS]
            text = ", ".join(thing.text for thing in spoken_of)
            is_outside = any(thing.row(scene.turn).outside for thing in spoken_of)
            return ("", text) if is_outside else (scene.earlier or text, "")
        return text or ("" if scene.says_alarm_or_timer else scene.earlier), ""


class Snooze(AboutThings):
    """Put off a reminder for a length or until a time. Without `which`, it is the one that has just come."""

    model_config = requiring()
    label: ClassVar[str] = "snooze"
    title: ClassVar[str] = mark("Snooze")
    tables = (REMINDER,)

    when: str = ""

    def exact(self, scene: Scene) -> list[Action]:
        came = reminders.last_sent(scene.turn)
        if came and (not self.which or words.names(came.text, self.words)):
            return [_snooze(scene, came, self._length(scene))]
        if not self.which:
            raise InputError(tr("There is no such reminder. /reminders lists them."))
        return super().exact(scene)

    def heard(self, scene: Scene) -> list[Action]:
        if not (self.which or scene.says_reminder) and (later := scene.answer_to_nudge("later")):
            return later
        came = reminders.last_sent(scene.turn)
        came = came if came and reminders.came_lately(scene.turn, came) else None
        if not (came or self.which or scene.says_reminder):
            return []
        if self.when and not self._given(scene):
            return [Tell(text=tr("Say how long, as in /snooze 30m."))]
        found = referents.find_reminder(scene, [REMINDER], self.words)
        if came and (not self.which or not found.things or words.names(came.text, self.words)):
            return [_snooze(scene, came, self._length(scene))]
        return [self.act_on(scene, found) if found.things else no_such_reminder()]

    def step(self, scene: Scene, thing: Thing) -> Action:
        return _snooze(scene, repeats.row(scene, thing), self._length(scene))

    def _given(self, scene: Scene) -> timedelta | None:
        return duration(self.when, scene.language) or scene.time_until(self.when)

    def _length(self, scene: Scene) -> timedelta:
        if length := self._given(scene) if self.when else USUAL_SNOOZE:
            return length
        raise InputError(tr("Say how long, as in /snooze 30m."))


def _snooze(scene: Scene, reminder: Reminder, length: timedelta) -> Action:
    """Snooze it. Until a day with no time of day, it is silent and then comes at its usual time."""
    turn, which = scene.turn, f"#{reminder.id}"
    end = (turn.at + length).astimezone(turn.profile.zone)
    until_a_day = end.time() == time() and length > timedelta(hours=1)
    if reminder.series and not reminders.ends_when_done(reminder) and (until_a_day or length > DAY):
        gap = Gap(turn.at, turn.at + length)
        return PauseReminder(which=which, absence=Absence((gap,)), snoozes=True)
    if until_a_day and (usual := reminder.sent_for or reminder.due):
        length = datetime.combine(end.date(), usual.astimezone(end.tzinfo).time(), end.tzinfo) - turn.at
    return SnoozeReminder(which=which, length=length)


def _until_done(said: When) -> When:
    keeps_its_own = said.ending or (said.repeat and not said.repeat.minutes) or not said.given
    return said if keeps_its_own else said._replace(ending=Ending(done=True))


def _just_forwarded(scene: Scene) -> str | None:
    offer = waiting.latest_offer(scene.turn)
    action = Action.load(offer.offers[0]) if offer else None
    return action.quoted if isinstance(action, SetReminder) else None
