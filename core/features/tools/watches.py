"""Watching a connected tool. A watch is a routine with one look-up."""

import json
from contextlib import suppress
from datetime import timedelta
from typing import Any, ClassVar

from pydantic import Field

from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.errors import InputError
from core.events import MAX_INPUT, Event
from core.features import routines
from core.features.routines import LEAST_MINUTES, Routine
from core.features.tools import toolbox
from core.features.tools.toolbox import Arguments, Connections, Tool, ToolError, spelled
from core.language.i18n import length, mark, tr
from core.language.text import check_length, links
from core.language.times.repeats import Repeat
from core.store import Turn

USUAL_MINUTES, MOST_MINUTES = 60, 366 * 24 * 60
ALL = "all"


class WatchedCall(SlowAction):
    """A watch's look-up. It fails once the operator has taken the tool off the read-only list."""

    tool: str  # With its server's name.
    arguments: Arguments = {}

    def fetch(self, event: Event, services: Connections) -> Show:
        allowed = {tool.full_name: tool for tool in toolbox.usable(services, event.user) if tool.read_only}
        if not (services.toolbox and (tool := allowed.get(self.tool))):
            raise ToolError(tr("That tool is not available now. /tools lists those that are."))
        return Show("\n".join(lines_of(services.toolbox.call(tool, self.arguments))), outside=True)


class StartWatch(SlowAction):
    """Keep an eye on a connected tool, such as an inbox, and tell the user when its answer changes."""

    effect = Effect.UNDOABLE

    tool: str
    arguments: Arguments = Field(default={}, description="The tool's own")
    minutes: int = Field(default=USUAL_MINUTES, description="Between checks")

    def preview(self, turn: Turn) -> str:
        check_length(watch := _describe(spelled(self.tool, self.arguments), self.minutes), MAX_INPUT)
        return tr("Watch {watch}", watch=watch)

    def resolved(self, tools: list[Tool]) -> tuple[Tool, Arguments]:
        """Return the tool and its checked arguments, or raise an `InputError`."""
        if self.minutes < LEAST_MINUTES:
            raise InputError(tr("I check every {n} minutes at most. Give a longer time.", n=LEAST_MINUTES))
        if not (tool := toolbox.find(tools, self.tool)).read_only:
            raise InputError(
                tr("I watch only tools that the operator lists as read-only. /tools shows them.")
            )
        return tool, tool.checked(self.arguments)

    def fetch(self, event: Event, services: Connections) -> Show | Action:
        """Call the tool once, to know what is not news."""
        tool, arguments = self.resolved(toolbox.usable(services, event.user))
        try:
            first = WatchedCall(tool=tool.full_name, arguments=arguments).fetch(event, services)
        except ToolError as error:
            return Show(str(error), outside=True)
        minutes, seen = min(self.minutes, MOST_MINUTES), routines.digests(first.text.splitlines())
        return KeepWatch(
            server=tool.server, tool=tool.name, arguments=arguments, minutes=minutes, result=seen
        )


class KeepWatch(Action):
    """Store a watch, in place of any on the same call."""

    server: str
    tool: str
    arguments: Arguments
    minutes: int
    result: str

    def run(self, turn: Turn) -> Outcomes:
        call = WatchedCall(tool=f"{self.server}.{self.tool}", arguments=self.arguments)
        try:
            watch = routines.keep(
                turn, spelled(self.tool, self.arguments), Repeat(minutes=self.minutes), call.dump()
            )
        except InputError as error:
            return Show(str(error))
        watch.seen = self.result
        text = tr("Watching {watch}. I'll tell you when there is something new.", watch=describe(watch))
        return Done(text, [[(tr("Stop watching"), f"/watch off #{watch.id}")]])


class WishToWatch(Request):
    """The tagger's reading of such a wish. Code can watch a page, and it takes a model to find a tool."""

    label: ClassVar[str] = "watch"
    title: ClassVar[str] = mark("Watch")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return [routines.SetRoutine(what=scene.text)] if links(scene.text) else []


class ShowWatches(Action):
    """List the connected tools that are being watched."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        watches = every(turn)
        lines = [
            f"#{watch.id} {describe(watch)}{watch.trouble and f' ⚠️ {watch.trouble}'}" for watch in watches
        ]
        how = tr("/watch TOOL every 30m starts one, /watch off #1 ends it, and /tools lists the tools.")
        text = "\n".join([*(lines or [tr("I am watching nothing.")]), how])
        return Show(text, outside=any(watch.trouble for watch in watches))


class StopWatching(Action):
    """Stop watching a connected tool."""

    effect = Effect.UNDOABLE

    which: str = Field(description=f"Its id, its tool's name, or {ALL}")

    def run(self, turn: Turn) -> Outcomes:
        which = self.which.rpartition("#")[2].replace("__", ".")
        watches = [
            watch
            for watch in every(turn)
            if which in (ALL, str(watch.id), watch.look_up["tool"], watch.prompt.split()[0])
        ]
        if not watches:
            raise InputError(tr("I am not watching that. /watch shows what I am."))
        for watch in watches:
            turn.db.delete(watch)
        return Done(tr("No longer watching: {calls}", calls="; ".join(map(describe, watches))))


def every(turn: Turn) -> list[Routine]:
    return [routine for routine in turn.all(Routine) if routine.look_up]


def describe(watch: Routine) -> str:
    return _describe(watch.prompt, watch.rule.minutes) if watch.rule.minutes else watch.prompt


def lines_of(result: str) -> list[str]:
    """JSON gives a line for each record, so that one new record is one new line."""
    with suppress(ValueError, RecursionError):
        result = "\n".join(_records(json.loads(result)))
    return routines.lines_of(result)


def _records(value: Any) -> list[str]:
    if isinstance(value, list):
        return [line for one in value for line in _records(one)]
    if not isinstance(value, dict):
        return [str(value)]
    nested = [one for one in value.values() if isinstance(one, list | dict)]
    plain = ", ".join(f"{name}: {one}" for name, one in value.items() if not isinstance(one, list | dict))
    return [plain, *_records(nested)]


def _describe(call: str, minutes: int) -> str:
    return tr(
        "{call}, every {length}", call=call, length=length(timedelta(minutes=min(minutes, MOST_MINUTES)))
    )
