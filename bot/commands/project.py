"""/project: a log of action, result and blocker."""

import re

from bot.commands import parsing
from bot.commands.base import Input, ask, owned, split
from core import projects
from core.errors import InputError, check_length
from core.i18n import tr
from core.store import Turn
from core.store.tables import Entry, Project

MAX_NAME = 60
MAX_PART = 200
MAX_OPEN = 10


def project(turn: Turn, event: Input, argument: str) -> None:
    verb, rest = split(argument)
    name, colon, text = argument.partition(":")
    if not argument:
        _list(turn)
    elif verb in ("close", "done") and not colon:
        closed = _found(turn, rest)
        closed.closed = True
        turn.say(tr("Closed: {name}. I won't bring it up again.", name=closed.name))
    elif verb == "log" and rest.startswith("#") and not colon:
        chosen = _found(turn, rest)
        question = tr("What did you do on {name}? Write: action; result; blocker.", name=chosen.name)
        ask(turn, question, [[(tr("Cancel"), "/cancel")]], then=f"/project #{chosen.id}:")
    elif colon:
        _log(turn, name.strip(), text)
    else:
        name = rest if verb == "new" and rest else argument
        if known := _lookup(turn, name):
            _show(turn, known)
        elif verb == "new":
            _show(turn, _start(turn, name))
        else:
            raise InputError(
                tr("You have no such project. Start one like this: /project thesis: wrote the outline")
            )


def _list(turn: Turn) -> None:
    how = tr(
        "Log a step as name: action; result; blocker. The last two can be left out.\n"
        "/project thesis: drafted chapter 2; six pages; waiting for data\n"
        "I may ask about a project that stalls or stays blocked."
    )
    turn.say(how, [[(one.name, f"/project #{one.id}")] for one in projects.open_ones(turn)])


def _show(turn: Turn, shown: Project) -> None:
    lines = projects.review(turn, shown) or [tr("Nothing logged yet.")]
    buttons = [
        (tr("Log a step"), f"/project log #{shown.id}"),
        (tr("Close it"), f"/project close #{shown.id}"),
    ]
    turn.say("\n".join([shown.name, *lines]), [buttons])


def _log(turn: Turn, name: str, text: str) -> None:
    parts = [
        re.sub(r"(?i)^\s*(action|result|blocker)\s*[:=]", "", one).strip()
        for one in re.split(r"[;|\n]", text.strip(), maxsplit=2)
    ]
    action, result, blocker = [*map(parsing.prose, parts), "", ""][:3]
    if not action or not name:
        raise InputError(tr("Give the project and what you did, as in: /project thesis: wrote the outline"))
    for part in (action, result, blocker):
        check_length(part, MAX_PART)
    known = _found(turn, name) if name.startswith("#") else _lookup(turn, name)
    logged = known or _start(turn, name)
    entry = Entry(
        user_id=turn.user.id, project_id=logged.id, at=turn.at, action=action, result=result, blocker=blocker
    )
    turn.db.add(entry)
    turn.user.awaiting = None
    line = tr("Logged for {name}: {entry}") if known else tr("New project {name}: {entry}")
    turn.say(line.format(name=logged.name, entry=projects.shown(entry)))


def _start(turn: Turn, name: str) -> Project:
    check_length(name, MAX_NAME)
    if len(projects.open_ones(turn)) >= MAX_OPEN:
        raise InputError(tr("You have {n} open projects, the most I keep. Close one first.", n=MAX_OPEN))
    started = Project(user_id=turn.user.id, name=" ".join(name.split()), created_at=turn.at)
    turn.db.add(started)
    turn.db.flush()
    return started


def _lookup(turn: Turn, name: str) -> Project | None:
    if name.startswith("#"):
        return owned(turn, Project, name)
    return next(
        (one for one in projects.open_ones(turn) if one.name.casefold() == " ".join(name.casefold().split())),
        None,
    )


def _found(turn: Turn, name: str) -> Project:
    if found := _lookup(turn, name):
        return found
    raise InputError(tr("You have no such project. Start one like this: /project thesis: wrote the outline"))
