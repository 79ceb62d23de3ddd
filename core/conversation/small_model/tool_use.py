"""Running the operator's tools for a user. One that is not listed as read-only runs only after a tap."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core import prompts
from core.actions import Offer, Show, waiting
from core.config import Config
from core.conversation.small_model import asking, tool_choice
from core.conversation.small_model.tool_choice import Call
from core.errors import InputError, ModelError, TactError
from core.events import MAX_INPUT, CheckWatches, Event, Text, UseTool
from core.features.tools import watching
from core.features.tools.actions import USUAL_MINUTES, CallTool, describe, shown
from core.features.tools.toolbox import Tool, Toolbox
from core.language.i18n import tr
from core.language.meanings import Closeness
from core.language.text import check_length
from core.memory.messages import hear
from core.models import LanguageModel, tagger
from core.nudging import checking
from core.store import Store, Turn
from core.store.tables import Message

log = logging.getLogger(__name__)

SHORT = 3  # Lines of a result that needs no summing up.
LINES = 15  # Of a result that are shown, or summed up.
LISTED = 40  # Tools
MAX_TOKENS = 80


@dataclass(frozen=True)
class ToolUse:
    store: Store
    config: Config
    model: LanguageModel
    closeness: Closeness
    toolbox: Toolbox | None
    is_owner: Callable[[int], bool]

    def reply(self, event: Text) -> list[Message]:
        """Empty if the message is not for a tool, and so is left to chat."""
        if self.toolbox is None or event.heard:
            return []
        try:
            is_remark = all(one.is_statement for one in (asking.Part(*part) for part in event.gist.parts))
            is_urgent = event.gist.danger == "urgent"
            call = None if is_remark or is_urgent else self._meant(event, event.text, self._tools(event.user))
        except ModelError as error:
            log.warning("No tool could be chosen. %s", error)
            return []
        return self._carry_out(event, lambda: call) if call else []

    def use(self, event: UseTool) -> list[Message]:
        return self._carry_out(event, lambda: self._asked_for(event))

    def check_watches(self, event: CheckWatches) -> None:
        with self.store.turn(event.user, event.at) as turn:
            due = watching.due(turn)
        for watch in due if self.toolbox else ():
            assert self.toolbox
            watching.check(self.store, event, watch, self._tools(event.user), self.toolbox, self.closeness)

    def _tools(self, user: int) -> list[Tool]:
        tools = self.toolbox.tools() if self.toolbox else []
        return [one for one in tools if one.shared or self.is_owner(user)]

    def _meant(self, event: Event, text: str, tools: Sequence[Tool]) -> Call | None:
        if not (near := tool_choice.nearest(text, tools, self.closeness)):
            return None
        with self.store.turn(event.user, event.at) as turn:
            now = turn.local
        return tool_choice.choose(self.model, text, near, now, self.config.prompt_tokens)

    def _asked_for(self, event: UseTool) -> Call:
        """Without a call, the error's text is the answer."""
        tools = self._tools(event.user)
        if not tools:
            raise InputError(tr("No tool is connected for you. The operator can add some with TACT_MCP."))
        if event.text and (call := self._meant(event, event.text, [one for one in tools if one.read_only])):
            return call
        for tool in tools:
            if event.tool in (tool.name, f"{tool.server}.{tool.name}"):
                return Call(tool, event.arguments)
        heading = (
            tr("I found no such tool. These I have:")
            if event.tool or event.text
            else tr("The tools that I have:")
        )
        lines = [f"{'•' if one.read_only else '✋'} {tool_choice.signature(one)}" for one in tools[:LISTED]]
        how = tr("Ask in your own words, or send /tool NAME key=value. One with ✋ runs only after your tap.")
        raise InputError("\n".join([heading, *lines, how]))

    def _carry_out(self, event: Text | UseTool, find: Callable[[], Call]) -> list[Message]:
        minutes, agreed = (event.minutes, event.agreed) if isinstance(event, UseTool) else (None, False)
        try:
            call = tool_choice.checked(find())
            if minutes and not call.tool.read_only:
                raise InputError(
                    tr("I watch only tools that the operator lists as read-only. /tools shows them.")
                )
            if not (call.tool.read_only or agreed):
                return self._say(event, _question(call))
            if not self._begin(event, call):
                return []
            assert self.toolbox
            result = self.toolbox.call(call.tool, call.arguments)
            if minutes:
                return self._watch(event, call, minutes, result)
            text = (
                self._answer(event, result)
                + "\n"
                + tr("From {source}", source=f"{call.tool.server} ({call.tool.name})")
            )
            return self._say(
                event, Show(text), call if call.tool.read_only else None, claimed=not call.tool.read_only
            )
        except TactError as error:
            return self._say(event, Show(str(error)), claimed=agreed)

    def _begin(self, event: Event, call: Call) -> bool:
        """A call that changes something is marked as made beforehand, so that a crash cannot double it."""
        with self.store.turn(event.user, event.at) as turn:
            return not turn.handled(event) if call.tool.read_only else turn.claim(event)

    def _watch(self, event: Event, call: Call, minutes: int, result: str) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event):
                watch = watching.start(turn, call.tool, call.arguments, minutes, result)
                text = tr(
                    "Watching {watch}. I'll tell you when there is something new.", watch=describe(watch)
                )
                turn.db.flush()
                turn.say(text, [[(tr("Stop watching"), f"/watch off #{watch.id}")]])
            return turn.outgoing

    def _answer(self, event: Text | UseTool, result: str) -> str:
        """A long result is summed up for the question, unless the summary has what the result lacks."""
        lines = watching.lines_of(result)
        plain = "\n".join([*lines[:LINES], *["…"] * (len(lines) > LINES)]) or tr("It returned nothing.")
        if not event.text or len(lines) <= SHORT:
            return plain
        prompt = prompts.build(
            "result", self.model, self.config.prompt_tokens, {"text": event.text}, {"lines": lines[:LINES]}
        )
        try:
            (summary,) = self.model.write(prompt, count=1, max_tokens=MAX_TOKENS, seed=0, adapter=None)
        except ModelError:
            return plain
        language = self.store.user(event.user).language
        is_sound = summary and checking.adds_nothing(summary, f"{plain} {event.text}", language)
        return summary if is_sound and tagger.reply_kind(summary) != "claim" else plain

    def _say(
        self,
        event: Text | UseTool,
        outcome: Show | Offer,
        watchable: Call | None = None,
        *,
        claimed: bool = False,
    ) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event) or claimed:
                if isinstance(event, Text) and not event.stored:
                    hear(turn, event.text).conversation = False
                _send(turn, outcome, watchable)
            return turn.outgoing


def _question(call: Call) -> Offer:
    text = shown(call.tool.name, call.arguments)
    check_length(text, MAX_INPUT)
    question = tr("Shall I run this on {server}? It may change something.", server=call.tool.server)
    return Offer(f"{question}\n{text}", [(tr("Run it"), _action(call).with_(agreed=True))])


def _send(turn: Turn, outcome: Show | Offer, watchable: Call | None) -> None:
    """The message is no part of the conversation, so no later prompt holds a tool's text."""
    if isinstance(outcome, Offer):
        waiting.offer(turn, outcome)
        return
    message = turn.say(outcome.text)
    if watchable:
        message.offers = [_action(watchable).with_(minutes=USUAL_MINUTES).dump()]
        message.buttons = [[(tr("🔔 Watch this"), f"/pick #{message.id} 0")]]


def _action(call: Call) -> CallTool:
    return CallTool(tool=f"{call.tool.server}.{call.tool.name}", arguments=call.arguments)
