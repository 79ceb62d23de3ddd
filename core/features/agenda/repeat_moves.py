"""Which times of a repeat a sentence moves: one, all, or all from a day on."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from core.actions import Action
from core.actions.answers import Choose, Tell
from core.actions.scene import Scene
from core.features.agenda import reminders, repeats
from core.features.agenda.reminder_actions import MoveReminder
from core.features.agenda.series_actions import MoveOccurrences, PauseReminder, ResumeReminder, picked
from core.features.agenda.tables import Reminder
from core.language.i18n import tr
from core.language.times import absences, finding, wording
from core.language.times.absences import Absence
from core.language.times.repeats import Repeat
from core.language.times.series import Gap, Series
from core.language.times.when import When
from core.profile import DAY

JUST_CAME = timedelta(hours=2)  # For so long, "push it back" is about the time that has come.


@dataclass(frozen=True)
class RepeatMove:
    """A request to move a repeat. All times move only if it says so, or gives just a time of day."""

    scene: Scene
    reminder: Reminder
    series: Series
    said: When  # The new time,
    shift: timedelta | None  # or how much later.

    def action(self, which: str, old: str, when: list[str]) -> Action:
        """Return the action, given the request's spans."""
        scene, said = self.scene, self.said
        named = repeats.absence_in(replace(scene, text=scene.apart_from(when)), [old], which) or Absence()
        new = absences.read(" ".join(when), scene.turn.local, scene.language) or Absence()
        meant = repeats.scope_of(scene, which)
        if not self.shift and new.gaps and new.gaps[0].start == scene.turn.at:  # "Until Monday".
            return PauseReminder(which=self._id, absence=new)
        if new.since and said.has_time_of_day and not said.repeat:  # "To 7 from Monday".
            return replace(self, said=said._replace(days=None))._all(new)
        if named.since and said.days and not said.repeat and meant != "all":
            return self._from_day_to_day(named.since, said.days[0])
        if named.since or named.weekdays or (meant == "all" and not named.names_times):
            return self._all(named)
        if named.names_times or (named.clocks and self.series.rule.minutes):
            return replace(self, said=self._in_week_of(named, when))._named(named)
        came = reminders.came_lately(scene.turn, self.reminder, JUST_CAME)
        if self.shift:
            return self._one(self._latest if came else self.reminder.next_time)
        if not said.repeat and (of_that_day := self._that_days_own()):
            return of_that_day
        if came and scene.reminder_just_came and not (which or said.repeat):
            return self._one(self._latest)
        if meant == "one":
            return MoveOccurrences(which=self._id, when=said)
        return MoveReminder(which=self._id, when=said)

    @property
    def _id(self) -> str:
        return f"#{self.reminder.id}"

    @property
    def _latest(self) -> datetime:
        """The time that came last, or to which that was put off."""
        return self.reminder.snoozed or self.reminder.sent_for or self.scene.turn.at

    def _one(self, due: datetime) -> Action:
        start = max(due, self.scene.turn.at).astimezone(self.series.zone)
        return MoveReminder(
            which=self._id, only=due, when=shifted(start, self.shift) if self.shift else self.said
        )

    def _in_week_of(self, named: Absence, when: list[str]) -> When:
        """Take a bare weekday for that of the week in which the named time is."""
        turn = self.scene.turn
        day = named.gaps[0].start.astimezone(self.series.zone) if named.gaps else turn.local
        sunday = day - (day.weekday() + 1) * DAY
        if not self.said.days or sunday < turn.at:
            return self.said
        # Read on the Saturday and on the Sunday before, only a weekday comes out the same, and in that week.
        one, other = (finding.read_all(when, now, self.scene.language) for now in (sunday, sunday - DAY))
        is_weekday = one and other and one.days and one.days == other.days
        return (
            one if one and is_weekday and one.days and one.days[0] <= sunday.date() + 7 * DAY else self.said
        )

    def _named(self, named: Absence) -> Action:
        if not self.shift:
            is_one_day = len(named.gaps) == 1 and not (named.clocks or self.said.days or self.said.span)
            day = named.gaps[0].start.astimezone(self.series.zone).date() if is_one_day else None
            if day and not picked(self.scene.turn, self.reminder, named):  # It may have been skipped.
                own = replace(self, said=self.said._replace(days=(day,)))._that_days_own()
                if own:
                    return own
            return MoveOccurrences(which=self._id, absence=named, when=self.said)
        times = picked(self.scene.turn, self.reminder, named)
        if not times and any(gap.holds(self._latest) for gap in named.gaps):
            times = [self._latest]
        if len(times) == 1:
            return self._one(times[0])
        return MoveOccurrences(which=self._id, absence=named, when=self._shifted_rule(self.shift))

    def _from_day_to_day(self, since: datetime, last: date) -> Action:
        """Move the first day's time to the last. If that has its own, the words may be an absence."""
        turn, zone = self.scene.turn, self.series.zone
        first, to = Gap.of_day(since.astimezone(zone).date(), zone), Gap.of_day(last, zone)
        move = MoveOccurrences(which=self._id, absence=Absence((first,)), when=self.said)
        if self.said.has_time_of_day or to.start <= since or not picked(turn, self.reminder, Absence((to,))):
            return move
        away = Gap(since, to.end)
        options: list[tuple[str, Action]] = [
            (
                tr("Left out: {times}", times=wording.gap(away, turn.local)),
                PauseReminder(which=self._id, absence=Absence((away,))),
            ),
            (
                tr(
                    "{new} instead of {old}",
                    new=wording.gap(to, turn.local),
                    old=wording.gap(first, turn.local),
                ),
                move,
            ),
        ]
        return Choose(question=tr("Which one do you mean?"), options=options)

    def _all(self, named: Absence) -> Action:
        rule, said = self.series.rule, self._shifted_rule(self.shift) if self.shift else self.said
        if named.weekdays and set(rule.weekdays) - set(named.weekdays) and not said.repeat:
            return Tell(
                text=tr("A repeat has one time of day. Take those days out of it, and set a second one.")
            )
        if said.days and not said.repeat:  # "To Thursday from now on" starts the rule again on that day.
            keeps_its_days = rule.minutes or rule.nth or len(rule.weekdays) > 1
            said = said._replace(
                repeat=rule if keeps_its_days else Repeat(unit=rule.frequency, interval=rule.interval)
            )
        if named.since:
            return MoveOccurrences(which=self._id, absence=named, when=said)
        if not said.repeat and rule.minutes:
            said = said._replace(repeat=rule)
        return MoveReminder(which=self._id, when=said)

    def _shifted_rule(self, shift: timedelta) -> When:
        said = shifted(self.series.cursor.due.astimezone(self.series.zone), shift)
        return said if abs(shift).days else said._replace(days=None)

    def _that_days_own(self) -> Action | None:
        """Take "at 8 on Friday instead" to be about Friday's own time, so that no other day loses its."""
        said, turn = self.said, self.scene.turn
        if not said.days or self.series.rule.minutes:
            return None
        day = Absence((Gap.of_day(said.days[0], self.series.zone),))
        on_that_day, by_the_rule = (
            said._replace(days=said.days[:1]),
            self.series.first_from(day.gaps[0].start).due,
        )
        is_skipped = any(gap.holds(by_the_rule) for gap in self.series.exceptions.gaps)
        has_come = said.days[0] == turn.today and day.gaps[0].holds(self._latest) and self.reminder.sent_for
        if said.has_time_of_day and (picked(turn, self.reminder, day) or has_come):
            return MoveOccurrences(which=self._id, absence=day, when=on_that_day)
        if not (is_skipped and day.gaps[0].holds(by_the_rule)):
            return None
        if said.has_time_of_day:
            return MoveReminder(which=self._id, when=on_that_day, only=by_the_rule)
        return ResumeReminder(which=self._id, absence=day)


def shifted(moment: datetime, shift: timedelta) -> When:
    """Return that much later: by the calendar for days, and in real time for less."""
    new = moment + shift if abs(shift).days else (moment.astimezone(UTC) + shift).astimezone(moment.tzinfo)
    return When(days=(new.date(),)).at(new.time())
