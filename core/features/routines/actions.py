"""Setting, listing, changing and trying routines."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from core import credentials
from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features import documents
from core.features.routines import running
from core.features.routines.tables import Routine
from core.language.i18n import mark, tr
from core.language.text import check_length, flatten, links_in
from core.language.times import finding, wording
from core.language.times.repeats import Repeat
from core.store import Turn

MOST = 30  # For each user.
LONGEST = 1000  # Characters of a prompt.
LEAST_MINUTES = 5
HOURLY = "every hour"


class SetRoutine(Request):
    """Set a standing job for you, such as to sum up the week or watch a page. It is no reminder."""

    effect = Effect.UNDOABLE
    title: ClassVar[str] = mark("Set a routine")

    when: str = Field(default=HOURLY, description="A repeat in words, such as: every Friday at 17:00")
    what: str = Field(description="The job in the user's words, with any address, and when to stay silent")

    def actions(self, scene: Scene) -> list[Action]:
        if scene.by_model:
            documents.check_given(scene.turn, links_in(self.what), scene.message)
        return [self]

    def run(self, turn: Turn) -> Outcomes:
        routine = keep(turn, _checked(self.what), _rule(turn, self.when))
        return _confirmation(turn, routine)


class ChangeRoutine(Request):
    """Give a routine or a watch a new time or job, or pause, resume or delete it, or try it now."""

    effect = Effect.UNDOABLE

    which: str = Field(description="Its id")
    when: str = ""
    what: str = ""
    how: Literal["edit", "pause", "resume", "delete", "run"] = "edit"

    def actions(self, scene: Scene) -> list[Action]:
        if scene.by_model:
            documents.check_given(scene.turn, links_in(self.what), scene.message)
        return [self]

    def run(self, turn: Turn) -> Outcomes:
        routine = turn.owned(Routine, self.which.removeprefix("routine"))
        if routine is None:
            raise InputError(tr("There is no such routine. /routine lists them."))
        match self.how:
            case "run":
                return running.RunRoutine(routine=routine.id, is_trial=True).run(turn)
            case "delete":
                turn.db.delete(routine)
                return Done(tr("Deleted the routine: {routine}", routine=describe(turn, routine)))
            case "pause":
                routine.paused, routine.news = True, ""
                return Done(tr("Paused the routine: {routine}", routine=describe(turn, routine)))
            case "edit" if not (self.when or self.what) or (self.what and routine.look_up):
                raise InputError(
                    tr("Give a new time, or a time and a job, as in /routine edit #1 every day at 8: …")
                )
        if self.when:
            routine.repeat = _rule(turn, self.when).model_dump_json()
        if self.what:
            routine.prompt, routine.seen, routine.news = _checked(self.what), None, ""
        routine.paused, routine.ran_at = routine.paused and self.how == "edit", turn.at
        return _confirmation(turn, routine)


class ShowRoutines(Action):
    """List the routines and watches."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        routines = turn.all(Routine)
        lines = [
            " ".join(
                filter(
                    None,
                    [
                        f"#{routine.id} {describe(turn, routine)}",
                        "⏸" * routine.paused,
                        routine.trouble and f"⚠️ {routine.trouble}",
                    ],
                )
            )
            for routine in routines
        ]
        how = tr("Set one as in: /routine every Friday at 17:00: sum up my week")
        more = [tr("To change one: /routine run, pause, resume, edit or delete, and then its id.")] * bool(
            lines
        )
        return Show(
            "\n".join([*(lines or [tr("You have no routines.")]), how, *more]),
            named=[routine.ref for routine in routines],
            outside=any(routine.trouble for routine in routines),
        )


def keep(turn: Turn, prompt: str, rule: Repeat, look_up: dict[str, Any] | None = None) -> Routine:
    """Store a routine. It takes the place of a watch on the same look-up, or of its very double."""
    known, repeat = turn.all(Routine), rule.model_dump_json()
    same = [
        old
        for old in known
        if (_call(old.look_up) == _call(look_up) if look_up else (old.prompt, old.repeat) == (prompt, repeat))
    ]
    if len(known) - len(same) >= MOST:
        raise InputError(
            tr("I keep {n} routines and watches at most. /routine shows how to end one.", n=MOST)
        )
    for old in same:
        turn.db.delete(old)
    routine = Routine(
        user_id=turn.user.id, prompt=prompt, look_up=look_up or {}, repeat=repeat, ran_at=turn.at
    )
    turn.db.add(routine)
    turn.db.flush()
    return routine


def describe(turn: Turn, routine: Routine) -> str:
    rule = routine.rule
    often = wording.repeat(rule, turn.today)
    when = (
        often if rule.minutes or rule.zone else tr("{day} at {time}", day=often, time=f"{rule.clock:%H:%M}")
    )
    return f"{when}: {routine.prompt}"


def _call(look_up: dict[str, Any]) -> Action | None:
    return Action.load(look_up) if look_up else None


def _confirmation(turn: Turn, routine: Routine) -> Done:
    if routine.seen is None and links_in(routine.prompt):
        running.RunRoutine(routine=routine.id, is_first_look=True).run(turn)
    lines = [tr("Routine #{id}, {routine}", id=routine.id, routine=describe(turn, routine))]
    if (due := running.due(turn, routine)) and not routine.paused:
        lines.append(tr("It runs next {time}.", time=wording.day_and_time(due, turn.local)))
    return Done("\n".join(lines), [[(tr("▶ Try it now"), f"/routine run #{routine.id}")]])


def _checked(prompt: str) -> str:
    check_length(prompt, LONGEST)
    if not any(map(str.isalpha, prompt)):
        raise InputError(tr("Set one as in: /routine every Friday at 17:00: sum up my week"))
    if credentials.found_in(prompt):
        raise InputError(tr("That seems to hold a password or a key, which no model may see. Leave it out."))
    return flatten(prompt)


def _rule(turn: Turn, phrase: str) -> Repeat:
    """Read a repeat. Without a time of day it is for the morning, and "at 5" is in the afternoon."""
    said = finding.read(phrase, turn.local, turn.user.language)
    if said and said.repeat and not (said.has_time_of_day or said.repeat.minutes):
        said = said._replace(part="morning")
    rules = (
        [option.repeat for option in said.options(turn.local) if option.repeat]
        if said and said.repeat
        else []
    )
    if not rules:
        raise InputError(tr("Give a repeat, such as: every Friday at 17:00, each morning, or every 2 hours."))
    rule = min(rules, key=lambda rule: (rule.clock.hour < 6, rule.clock))
    if rule.minutes and rule.minutes < LEAST_MINUTES:
        raise InputError(tr("I check every {n} minutes at most. Give a longer time.", n=LEAST_MINUTES))
    return rule
