"""Running a connected tool, and having one watched. One that is not read-only runs only after a tap."""

from datetime import timedelta
from typing import ClassVar

from pydantic import Field

from core.actions import Action, Done, Effect, Offer, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.errors import InputError
from core.events import MAX_INPUT, Event
from core.features.tools import toolbox, watching
from core.features.tools.tables import Watch
from core.features.tools.toolbox import Arguments, Connections, Tool, ToolError, spelled
from core.language.i18n import length, mark, tr
from core.language.text import check_length
from core.store import Turn

USUAL_MINUTES, LEAST_MINUTES, MOST_MINUTES = 60, 5, 366 * 24 * 60
LINES = 15  # Of a result, for a person. A capable model gets all of it.
ALL = "all"


class ListTools(SlowAction):
    """List the tools of other apps that are connected."""

    effect = Effect.READ

    def fetch(self, event: Event, services: Connections) -> Show:
        return Show(toolbox.listing(toolbox.usable(services, event.user), tr("The tools that I have:")))


class CallTool(SlowAction):
    """Run a tool that is read-only, and for any other, ask first."""

    effect = Effect.READ

    tool: str
    arguments: Arguments = {}

    @property
    def is_outbound(self) -> bool:
        return True

    def preview(self, turn: Turn) -> str:
        check_length(call := spelled(self.tool, self.arguments), MAX_INPUT)
        return tr("Run {call}", call=call)

    def fetch(self, event: Event, services: Connections) -> Show | Offer:
        tool = toolbox.find(toolbox.usable(services, event.user), self.tool)
        arguments = tool.checked(self.arguments)
        if not (tool.read_only or self.effect == Effect.CONFIRM):
            question = tr("Shall I run this on {server}? It may change something.", server=tool.server)
            agreed = AgreedCall(tool=tool.full_name, arguments=arguments)
            return Offer(f"{question}\n{spelled(tool.name, arguments)}", [(tr("Run it"), agreed)])
        assert services.toolbox
        try:
            result = services.toolbox.call(tool, arguments)
        except ToolError as error:
            return Show(str(error), outside=True)  # It quotes the server.
        lines = [line + "…" * (len(line) >= watching.LONGEST) for line in watching.lines_of(result)]
        source = tr("From {source}", source=f"{tool.server} ({tool.name})")
        watch = StartWatch(tool=tool.full_name, arguments=arguments)
        return Show(
            f"{toolbox.first_lines(lines, LINES) or tr('It returned nothing.')}\n{source}",
            data={"result": result},
            outside=True,
            offers=[(tr("🔔 Watch this"), watch)] if tool.read_only else [],
        )


class AgreedCall(CallTool):
    """Run a tool that may change something. It is only ever stored behind a button that shows the call."""

    effect = Effect.CONFIRM


class StartWatch(SlowAction):
    """Keep an eye on a connected tool, such as an inbox, and tell the user when its answer changes."""

    effect = Effect.UNDOABLE

    tool: str
    arguments: Arguments = Field(default={}, description="The tool's own")
    minutes: int = Field(default=USUAL_MINUTES, description="Between checks")

    def preview(self, turn: Turn) -> str:
        check_length(watch := _describe(self.tool, self.arguments, self.minutes), MAX_INPUT)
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
        assert services.toolbox
        try:
            result = services.toolbox.call(tool, arguments)
        except ToolError as error:
            return Show(str(error), outside=True)
        minutes, seen = min(self.minutes, MOST_MINUTES), watching.digests(watching.lines_of(result))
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
        known, call = turn.all(Watch), (self.server, self.tool, self.arguments)
        same = [watch for watch in known if (watch.server, watch.tool, watch.arguments) == call]
        if len(known) - len(same) >= watching.MOST:
            return Show(tr("I watch {n} things at most. /watch shows how to end one.", n=watching.MOST))
        for old in same:
            turn.db.delete(old)
        turn.db.add(watch := Watch(user_id=turn.user.id, checked_at=turn.at, **self.model_dump()))
        turn.db.flush()
        text = tr("Watching {watch}. I'll tell you when there is something new.", watch=describe(watch))
        return Done(text, [[(tr("Stop watching"), f"/watch off #{watch.id}")]])


class WishToWatch(Request):
    """The tagger's reading of such a wish. It takes a model to find the tool, so it comes to nothing here."""

    label: ClassVar[str] = "watch"
    title: ClassVar[str] = mark("Watch")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return []


class ShowWatches(Action):
    """List the connected tools that are being watched."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        watches = turn.all(Watch)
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
            for watch in turn.all(Watch)
            if which in (ALL, str(watch.id), watch.tool, f"{watch.server}.{watch.tool}")
        ]
        if not watches:
            raise InputError(tr("I am not watching that. /watch shows what I am."))
        for watch in watches:
            turn.db.delete(watch)
        return Done(tr("No longer watching: {calls}", calls="; ".join(map(describe, watches))))


def describe(watch: Watch) -> str:
    return _describe(watch.tool, watch.arguments, watch.minutes)


def _describe(tool: str, arguments: Arguments, minutes: int) -> str:
    every = length(timedelta(minutes=min(minutes, MOST_MINUTES)))
    return tr("{call}, every {length}", call=spelled(tool, arguments), length=every)
