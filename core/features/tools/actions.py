"""Running a connected tool. One that is not read-only runs only after a tap."""

from core.actions import Effect, Offer, Show
from core.actions.paging import first_lines
from core.actions.slow import SlowAction
from core.events import MAX_INPUT, Event
from core.features.routines import LONGEST_LINE
from core.features.tools import toolbox
from core.features.tools.toolbox import Arguments, Connections, ToolError, spelled
from core.features.tools.watches import StartWatch, lines_of
from core.language.i18n import tr
from core.language.text import check_length
from core.store import Turn

LINES = 15  # Of a result, for a person. A capable model gets all of it.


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
        lines = [line + "…" * (len(line) >= LONGEST_LINE) for line in lines_of(result)]
        source = tr("From {source}", source=f"{tool.server} ({tool.name})")
        watch = StartWatch(tool=tool.full_name, arguments=arguments)
        return Show(
            f"{first_lines(lines, LINES) or tr('It returned nothing.')}\n{source}",
            data={"result": result},
            outside=True,
            offers=[(tr("🔔 Watch this"), watch)] if tool.read_only else [],
        )


class AgreedCall(CallTool):
    """Run a tool that may change something. It is only ever stored behind a button that shows the call."""

    effect = Effect.CONFIRM
