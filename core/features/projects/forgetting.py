"""The projects and entries that hold a thing that is to be forgotten."""

from functools import partial

from sqlmodel import col, delete

from core.features.projects import log
from core.features.projects.tables import Entry, Project
from core.memory.target import Item, Role, Target
from core.store import Turn


def holding(turn: Turn, target: Target) -> list[Item]:
    """A project that is named takes its whole log along, so that is shown with it."""
    projects = {project.id: project for project in turn.all(Project)}
    named = {number for number, project in projects.items() if target.found_in(project.name)}
    entries = turn.all(Entry)
    items = [
        Item(
            f"project#{project.id}",
            Role.RECORD if project.closed else Role.IN_USE,
            project.name,
            f"/project {project.name}",
            partial(_delete_project, turn, project),
            parts=[log.shown(entry) for entry in entries if entry.project_id == project.id],
        )
        for project in projects.values()
        if project.id in named
    ]
    for entry in entries:
        if entry.project_id not in named and target.found_in(text := log.shown(entry)):
            line = f"/project {projects[entry.project_id].name}: {text}"
            items.append(Item(f"entry#{entry.id}", Role.RECORD, text, line, partial(turn.db.delete, entry)))
    return items


def _delete_project(turn: Turn, project: Project) -> None:
    turn.db.exec(delete(Entry).where(col(Entry.project_id) == project.id))
    turn.db.delete(project)
