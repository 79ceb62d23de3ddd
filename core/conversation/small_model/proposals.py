"""Asking a small model which calls a message needs. It gets few tools, and the things to act on."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlmodel import col, select

from core import prompts
from core.actions import Effect
from core.actions.answers import previews_in
from core.actions.scene import Scene
from core.conversation import tools
from core.conversation.registry import REQUESTS
from core.conversation.run import Run
from core.conversation.services import Services
from core.conversation.small_model import checks, examples, excerpts, things, tuned
from core.conversation.small_model.asking import Asking
from core.conversation.small_model.things import Thing
from core.conversation.tools import Tool
from core.events import Text
from core.language import pastes, words
from core.language.text import clip
from core.models import Chat, tool_text
from core.models.calling import Call, Schema, ToolCaller, Transcript
from core.store import Turn
from core.store.tables import Kind, Message

# The worked examples show these, so they need no description beside a message.
USUAL = ("remind", "add_event", "add_items", "move", "delete", "tick_off", "remember")
# Nor do these, for the tuned model.
LEARNED = (
    *USUAL,
    "edit",
    "change_repeat",
    "end_belief",
    "undo",
    "show_agenda",
    "show_list",
    "free_time",
    "weather",
)
WITHHELD = ("clear_list", "show_reminders")  # The fast path does the plain case, and they suit no other.
OTHERS = 2  # Further tools, of those nearest to the message.
# The cosines from which one is offered. For Tact's own, the tagger's guess counts too.
NEAR_IF_CONNECTED, NEAR_IF_OWN = 0.3, 0.5
NAMED = 0.15  # It is added if the message has a word of the tool's name.

MAX_TOKENS = 400
LONGEST_ANSWER, LONGEST_MESSAGE = 1000, 400  # Bytes that it reads of each.
JUST_NOW = timedelta(hours=1)


@dataclass(frozen=True)
class Proposer:
    services: Services
    model: ToolCaller
    event: Text
    asking: Asking
    offered: list[Tool]

    def calls(self, run: Run) -> list[tuple[str, str]]:
        """Return the calls that the model proposes, if it has to be asked at all."""
        if pastes.is_paste(self.event.text):
            return self._for_paste(run) if self.asking.changes else []
        # A part such as "and that one too" means nothing without the part before it.
        is_elliptic = any(part.label.endswith((".more", ".remark")) for part in self.asking.changes)
        left = [part.text for part in self.event.gist.parts if is_elliptic or not part.done]
        text = " ".join(left) if self.event.gist.acted else self.event.text
        if not (self.asking.changes or (self._adapter and self.asking.tells)):
            return self._ask([], text, [], [], self._others(text, may_change=False))
        with self.services.store.turn(self.event.user, self.event.at) as turn:
            before = [] if self.event.gist.acted else _last_exchange(turn, self.event)
        spoken_of = [ref for message in before for ref in message.named]
        earlier = " ".join(clip(message.text, LONGEST_MESSAGE) for message in before)
        stored = things.meant(self.services, self.event, text, spoken_of, earlier)
        run.outside |= any(thing.outside for thing in stored) or any(message.outside for message in before)
        talk = list(map(self._earlier, before))
        return self._ask(talk, text, stored, self._known(), self._others(text, may_change=True))

    def _for_paste(self, run: Run) -> list[tuple[str, str]]:
        """Ask for one passage at a time. Given a long message whole, a small model overlooks most of it."""
        text = self.event.text
        with self.services.store.turn(self.event.user, self.event.at) as turn:
            passages = excerpts.passages(text, turn.local)
        heading = f"Text: {clip(text, excerpts.HEADING)}"
        stored = things.meant(self.services, self.event, " ".join([heading, *passages]))
        known = [tool for tool in self._known() if tool.effect != Effect.READ and tool.schema.name != "undo"]
        return [call for passage in passages for call in self._ask([heading], passage, stored, known, [])]

    def _ask(
        self, talk: list[str], text: str, stored: list[Thing], known: list[Tool], others: list[Tool]
    ) -> list[tuple[str, str]]:
        schemas = [schema for tool in (*known, *others) if (schema := _narrowed(tool.schema, stored))]
        if not (text and schemas):
            return []
        described = [signature(tool.schema) for tool in others]
        chat = prompt([*things.listed(stored), *talk, *described], text, is_tuned=bool(self._adapter))
        if self.asking.must_change and not self._adapter:
            chat[-1]["content"] += f"\n{tool_text.MUST_CALL}"
        step = self.model.act(
            chat, schemas, lambda words: False, max_tokens=MAX_TOKENS, seed=0, adapter=self._adapter
        )
        spared = things.excepted(text, stored)
        calls = filter(None, (checks.grounded(call, [*talk, text]) for call in step.calls))
        return [made for call in calls if (made := _with_ids(call, stored, spared))]

    @cached_property
    def _adapter(self) -> Path | None:
        return tuned.adapter_for(self.model)

    def _known(self) -> list[Tool]:
        """Return the tools that the model knows without a description."""
        return [tool for tool in self.offered if tool.schema.name in (LEARNED if self._adapter else USUAL)]

    def _others(self, text: str, *, may_change: bool) -> list[Tool]:
        """Return the tools nearest to the text. Those that the tagger guessed come first."""
        labels = {part.label.partition(".")[0] for part in self.asking.changes}
        guessed = {REQUESTS[label].tool_name() for label in labels & REQUESTS.keys()}
        only_shows = any(REQUESTS[label].only_shows for label in labels & REQUESTS.keys())
        stems, own = set(words.stems(text)), tools.own()
        may_look_up = self.asking.is_question and self.asking.job in ("", "task")

        def fit(tool: Tool) -> float:
            name = re.sub(r"[_.-]+", " ", tool.schema.name)
            closeness = self.services.recall.closeness(text, f"{name}: {clip(tool.schema.description, 200)}")
            return (
                closeness
                + NAMED * bool(stems.intersection(words.distinctive(name)))
                + (tool.schema.name in guessed)
            )

        def is_near(tool: Tool) -> bool:
            if tool not in own:
                return (may_change or may_look_up) and fit(tool) >= NEAR_IF_CONNECTED
            is_wanted = may_look_up or only_shows if tool.effect == Effect.READ else may_change
            return is_wanted and fit(tool) >= NEAR_IF_OWN

        known = self._known() if may_change else []
        near = [
            tool
            for tool in self.offered
            if tool not in known and tool.schema.name not in WITHHELD and is_near(tool)
        ]
        return sorted(near, key=fit, reverse=True)[:OTHERS]

    def _earlier(self, message: Message) -> str:
        if message.offers and (previews := previews_in(message)):
            return f"You offered: {clip('; '.join(previews), LONGEST_MESSAGE)}"
        size = LONGEST_ANSWER if message.conversation or message.outside else LONGEST_MESSAGE
        text = excerpts.fitting(message.text, size, self.event.at, excerpts.Wanted(self.event.text))
        return f"{'I' if message.kind == Kind.HEARD else 'You'} said: {text}"


def prompt(context: list[str], message: str, *, is_tuned: bool) -> Transcript:
    """Return the prompt for one message. A model that is not tuned gets worked examples first."""
    usual = [] if is_tuned else [tool.schema for tool in tools.own() if tool.schema.name in USUAL]

    def turns(context: list[str], message: str) -> Chat:
        return prompts.turns("proposal", {"usual": usual, "context": context, "message": message})

    system, asked = turns(context, message)
    chat: Transcript = [system]
    for (example,) in [] if is_tuned else examples.blocks(examples.WORKED):
        step = tool_text.parse(example.answer, len(chat))
        chat += [turns(example.context, example.message)[1], step.message]
        chat += [{"role": "tool", "tool_call_id": call.id, "content": "OK"} for call in step.calls]
    return [*chat, asked]


def _last_exchange(turn: Turn, event: Text) -> list[Message]:
    """Return the user's last message and our answer, in that order, if they were just now."""
    query = select(Message).where(
        Message.user_id == turn.user.id,
        Message.kind == Kind.HEARD,
        Message.at > turn.at - JUST_NOW,
        Message.text != event.text,
    )
    heard = turn.db.exec(query.order_by(col(Message.id).desc())).first()
    ours = Scene(turn, event.text, "", 1).last_turns[:1]
    # A command's answer can hold a secret.
    ours = [
        message
        for message in ours
        if message.conversation or message.named or (heard and heard.at == message.at)
    ]
    return [message for message in (heard, *ours) if message and message.text]


def signature(tool: Schema) -> str:
    required = tool.parameters.get("required", [])
    fields = [name + "?" * (name not in required) for name in tool.parameters.get("properties", {})]
    return f"Tool {tool.name}({', '.join(fields)}): {clip(tool.description, 160)}"


def _narrowed(schema: Schema, stored: list[Thing]) -> Schema | None:
    """Let a tool take only the names of these things. Without any, one that needs a thing is of no use.

    With `either`, the model says that one of several is meant, and the user is asked which.
    """
    properties: dict[str, Any] = dict(schema.parameters.get("properties", {}))
    facts = {"type": "string", "enum": [thing.name for thing in stored if thing.group == things.FACT]}
    names = [thing.name for thing in stored if thing.group != things.FACT]
    if properties.get("which", {}).get("type") == "array":
        if names:
            items = {"type": "string", "enum": names}
            properties["which"] = {"type": "array", "items": items, "minItems": 1, "maxItems": len(names)}
            properties["either"] = {"type": "boolean"}
        elif "which" in schema.parameters.get("required", []):
            return None
    elif schema.name == "end_belief":
        if not facts["enum"]:
            return None
        properties["which"] = facts
    elif properties.pop("replaces", None) and facts["enum"]:
        properties["replaces"] = facts
    return Schema(schema.name, clip(schema.description, 160), schema.parameters | {"properties": properties})


def _with_ids(call: Call, stored: list[Thing], spared: list[Thing]) -> tuple[str, str] | None:
    """Put ids in place of names. What the message spares is neither deleted nor ticked off."""
    refs, arguments = {thing.name: thing.ref for thing in stored}, call.arguments
    with suppress(ValueError, TypeError, AttributeError):  # The loop reports such a mistake.
        given = json.loads(arguments)
        if isinstance(given.get("which"), list):
            keeps = {thing.name for thing in spared if call.name in ("delete", "tick_off")}
            names = dict.fromkeys([*given["which"], *(thing.name for thing in stored if thing.is_included)])
            which = [refs.get(name, name) for name in names if name not in keeps]
            if keeps and not which:
                return None
            given["which"] = [" or ".join(which)] if given.pop("either", False) else which
        for field in {"which", "replaces"} & {field for field in given if isinstance(given[field], str)}:
            given[field] = refs.get(given[field], given[field])
        events = [
            thing for thing in stored if thing.group == "events" and f" {thing.name}" in given.get("when", "")
        ]
        if call.name == "remind" and (event := max(events, key=lambda thing: len(thing.name), default=None)):
            given["when"] = given["when"].replace(event.entry, event.name).replace(event.name, event.ref)
        arguments = json.dumps(given, ensure_ascii=False)
    return call.name, arguments
