"""/project: a log of action, result and blocker."""

from core.actions import Action, Finished
from core.actions.limits import Limit
from core.features import agenda
from core.features.base import Command, CommandLine, Feature
from core.features.projects import forgetting, log
from core.features.projects.actions import MAX_OPEN, KeepProject, LogStep, ShowProjects
from core.features.projects.log import done_since
from core.features.projects.tables import Project
from core.language.i18n import mark
from core.language.text import first_word, split
from core.store import Turn

__all__ = ["FEATURE", "done_since"]


def _project(line: CommandLine) -> Action:
    name, *step = split(":", line.argument, 1)
    if step:
        return LogStep(project=name.strip(), text=step[0])
    verb, rest = first_word(line.argument)
    if verb in ("close", "done"):
        return KeepProject(project=rest, do="close")
    if verb == "log" and rest.startswith("#"):
        return LogStep(project=rest)
    if verb == "new":
        return KeepProject(project=rest or line.argument, do="start")
    return KeepProject(project=line.argument) if verb else ShowProjects()


def _finish(turn: Turn, finished: Finished) -> list[str]:
    """The task "finish the thesis" ends the project "thesis", but "print the thesis" does not."""
    projects = {one.id: one for one in log.open_ones(turn)}
    names = {number: one.name for number, one in projects.items()}
    same = [projects[number] for number in agenda.same_matter(names, finished.text)]
    for project in same:
        project.closed = True
    return [f"/project {one.name}" for one in same]


FEATURE = Feature(
    actions=[KeepProject],
    commands=[Command("project", _project, mark("Keep a log of a project"))],
    openings=log.openings,
    context=log.bearing_on,
    today=log.named,
    counted={mark("Projects"): Project},
    finish=_finish,
    holding=forgetting.holding,
    limits=[Limit(MAX_OPEN, lambda turn: len(log.open_ones(turn)), mark("{n} open projects"))],
)
