"""/project: a log of action, result and blocker."""

from core.actions import Action, Finished
from core.features import agenda
from core.features.base import Command, CommandLine, Feature
from core.features.projects import log
from core.features.projects.actions import CloseProject, LogStep, ShowProject, ShowProjects, StartProject
from core.features.projects.log import done_since
from core.features.projects.tables import Entry, Project
from core.i18n import mark
from core.memory.target import Target, Traces
from core.store import Turn
from core.text import first_word, split

__all__ = ["FEATURE", "done_since"]


def _project(line: CommandLine) -> Action:
    name, *step = split(":", line.argument, 1)
    if step:
        return LogStep(project=name.strip(), text=step[0])
    verb, rest = first_word(line.argument)
    if verb in ("close", "done"):
        return CloseProject(project=rest)
    if verb == "log" and rest.startswith("#"):
        return LogStep(project=rest)
    if verb == "new":
        return StartProject(name=rest or line.argument)
    return ShowProject(project=line.argument) if verb else ShowProjects()


def _finish(turn: Turn, finished: Finished) -> list[str]:
    """The task "finish the thesis" ends the project "thesis", but "print the thesis" does not."""
    projects = {one.id: one for one in log.open_ones(turn)}
    names = {number: one.name for number, one in projects.items()}
    same = [projects[number] for number in agenda.same_matter(names, finished.text)]
    for project in same:
        project.closed = True
    return [f"/project {one.name}" for one in same]


def _forget(turn: Turn, target: Target) -> Traces:
    projects = {one.id: one for one in turn.all(Project) if target.found_in(one.name)}
    entries = [
        one for one in turn.all(Entry) if one.project_id in projects or target.found_in(log.shown(one))
    ]
    traces = Traces([*(f"/project {one.name}" for one in projects.values()), *map(log.shown, entries)])
    for rows in (entries, projects.values()):
        for row in rows:
            turn.db.delete(row)
        turn.db.flush()  # Entries point to their project, so they go first.
    return traces


FEATURE = Feature(
    commands=[Command("project", _project, mark("Keep a log of a project"))],
    openings=log.openings,
    context=log.bearing_on,
    finish=_finish,
    forget=_forget,
)
