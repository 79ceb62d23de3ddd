"""Starting, logging, showing and closing projects."""

import re
from typing import Literal

from pydantic import Field

from core.actions import Action, Ask, Done, Effect, Finished, Outcomes, Question, Show
from core.actions.base import listed
from core.actions.waiting import cancel_button
from core.errors import InputError
from core.features.projects import log
from core.features.projects.tables import Entry, Project
from core.language.i18n import tr
from core.language.text import check_length, flatten, split, unless_none
from core.store import Turn

MAX_NAME = 60  # Characters
MAX_PART = 200  # Characters
MAX_OPEN = 10


class ShowProjects(Action):
    def run(self, turn: Turn) -> Outcomes:
        how = tr(
            "Log a step as name: action; result; blocker. The last two can be left out.\n"
            "/project thesis: drafted chapter 2; six pages; waiting for data\n"
            "I may ask about a project that stalls or stays blocked."
        )
        return Show(how, [[(one.name, f"/project #{one.id}")] for one in log.open_ones(turn)])


class KeepProject(Action):
    """Show the log of one of the user's projects, or log a step in it, or start or close it."""

    effect = Effect.UNDOABLE

    project: str  # Its name, or its id, as in "#7".
    step: str = Field(default="", description='"what was done; result; blocker"')
    do: Literal["start", "close"] | None = None

    def run(self, turn: Turn) -> Outcomes:
        name = self.project.removeprefix("project") if self.project.startswith("project#") else self.project
        logged = listed(LogStep(project=name, text=self.step).run(turn)) if self.step else []
        if self.do == "close":
            project = _existing(turn, name)
            project.closed = True
            text = tr("Closed: {name}. I won't bring it up again.", name=project.name)
            return [*logged, Done(text, finished=Finished(project.name, "project"))]
        if logged or self.do is None:
            return logged or _review(turn, _existing(turn, name))
        project = _lookup(turn, name) or _start(turn, name)
        shown = _review(turn, project)
        return Done(shown.text, shown.buttons, summary=f"/project new {project.name}")


class LogStep(Question):
    """The project is started if it is new."""

    project: str
    text: str | None = None  # Action, result and blocker.

    def answered(self, turn: Turn, text: str) -> Action:
        return self.with_(text=text)

    def run(self, turn: Turn) -> Outcomes:
        if self.text is None:
            name = _existing(turn, self.project).name
            question = tr("What did you do on {name}? Write: action; result; blocker.", name=name)
            return Ask(question, self, [[cancel_button()]])
        action, result, blocker = _parts(self.text)
        if not action or not self.project:
            raise InputError(
                tr("Give the project and what you did, as in: /project thesis: wrote the outline")
            )
        known = _existing(turn, self.project) if self.project.startswith("#") else _lookup(turn, self.project)
        project = known or _start(turn, self.project)
        entry = Entry(
            user_id=turn.user.id,
            project_id=project.id,
            at=turn.at,
            action=action,
            result=result,
            blocker=blocker,
        )
        turn.db.add(entry)
        line = tr("Logged for {name}: {entry}") if known else tr("New project {name}: {entry}")
        return Done(line.format(name=project.name, entry=log.shown(entry)))


def _parts(text: str) -> list[str]:
    """The action, the result and the blocker. The last two may be empty."""
    parts = []
    for part in split(r"[;|\n]", text.strip(), 2):
        part = unless_none(re.sub(r"(?i)^\s*(action|result|blocker)\s*[:=]", "", part).strip())
        check_length(part, MAX_PART)
        parts.append(part)
    return [*parts, "", ""][:3]


def _review(turn: Turn, project: Project) -> Show:
    lines = log.review(turn, project) or [tr("Nothing logged yet.")]
    buttons = [
        (tr("Log a step"), f"/project log #{project.id}"),
        (tr("Close it"), f"/project close #{project.id}"),
    ]
    return Show("\n".join([project.name, *lines]), [buttons])


def _start(turn: Turn, name: str) -> Project:
    check_length(name, MAX_NAME)
    if not name.strip():
        raise InputError(tr("Give the project and what you did, as in: /project thesis: wrote the outline"))
    if len(log.open_ones(turn)) >= MAX_OPEN:
        raise InputError(tr("You have {n} open projects, the most I keep. Close one first.", n=MAX_OPEN))
    project = Project(user_id=turn.user.id, name=flatten(name), created_at=turn.at)
    turn.db.add(project)
    turn.db.flush()
    return project


def _lookup(turn: Turn, name: str) -> Project | None:
    if name.startswith("#"):
        return turn.owned(Project, name)
    return next((one for one in log.open_ones(turn) if one.name.casefold() == flatten(name).casefold()), None)


def _existing(turn: Turn, name: str) -> Project:
    if found := _lookup(turn, name):
        return found
    raise InputError(tr("You have no such project. Start one like this: /project thesis: wrote the outline"))
