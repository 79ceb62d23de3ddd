"""Asking a small model which calls a message needs. It gets few tools, and the things to act on."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlmodel import col, select

from core import prompts
from core.actions import Effect
from core.actions.scene import Scene, has_pronoun
from core.conversation import pastes, tools
from core.conversation.registry import REQUESTS
from core.conversation.run import Run
from core.conversation.services import Services
from core.conversation.small_model import excerpts, things
from core.conversation.small_model.asking import A_TEXT, Asking
from core.conversation.small_model.things import Thing
from core.conversation.tools import Tool
from core.events import Text
from core.language import words
from core.language.text import clip
from core.models import Counter, tool_text
from core.models.calling import Call, Schema, ToolCaller, Transcript
from core.store import Turn
from core.store.tables import Kind, Message

# The worked examples show these. They are always offered, so that the start of the prompt stays cached.
USUAL = ("remind", "add_event", "add_items", "move", "delete", "tick_off", "remember")
FOR_PASTES = ("remind", "add_event", "add_items")
WITHHELD = ("clear_list",)  # The fast path does the plain case. A small model would ignore an exception.
OTHERS = 2  # Further tools, of those nearest to the message.
# The cosines from which one is offered. For Tact's own, the tagger's guess counts too.
NEAR_IF_CONNECTED, NEAR_IF_OWN = 0.3, 0.5
NAMED = 0.15  # It is added if the message has a word of the tool's name.

MAX_TOKENS = 400
PROMPT_TOKENS = 3000
LONGEST_PASTE, LONGEST_MESSAGE = 1000, 300  # Bytes that it reads of a paste or a text, and of a confirmation.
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
        is_paste = self.event.forwarded or pastes.is_paste(self.event.text)
        with self.services.store.turn(self.event.user, self.event.at) as turn:
            before = _last_exchange(turn, self.event)
            text = self._text(turn, is_paste)
            may_change = bool(self.asking.changes) or self._follows_up(turn, text, before)
        chosen = self._usual(FOR_PASTES if is_paste else USUAL) if may_change else []
        chosen += [] if is_paste else self._others(text, may_change)
        if not (text and chosen):
            return []
        stored, before = self._in_view(text, before) if may_change and not is_paste else ([], [])
        run.outside |= any(thing.outside for thing in stored) or any(message.outside for message in before)
        spared = [thing for part in self.asking.changes for thing in things.excepted(part.text, stored)]
        allowed = [thing for thing in stored if thing not in spared]
        said = [*map(self._earlier, before), f"{'Pasted' if is_paste else 'Message'}: {text}"]
        lines = [f"Stored: {things.listed(stored)}", *said] if stored else list(said)
        if self.asking.must_change or (self.event.gist.acted and self.asking.changes):
            lines.append(tool_text.MUST_CALL)
        schemas = [schema for tool in chosen if (schema := _narrowed(tool.schema, allowed))]
        chat = prompt(self.model, lines)
        step = self.model.act(chat, schemas, lambda words: False, max_tokens=MAX_TOKENS, seed=0, adapter=None)
        done = " ".join(part.text for part in self.event.gist.parts if part.done)
        is_one_order = spared and len(self.asking.changes) == 1  # Any further call is for the exception.
        return _checked(step.calls[:1] if is_one_order else step.calls, stored, " ".join(said), done)

    def _in_view(self, text: str, before: list[Message]) -> tuple[list[Thing], list[Message]]:
        """Return the things and the earlier messages to show. A small model acts on whatever it is shown."""
        moving = any(part.label.startswith(("move", "plan.moved")) for part in self.asking.changes)
        refs = things.meant(self.services, self.event, text, moving=moving)
        goes_on = any(
            len(message.text.split()) >= A_TEXT and (message.conversation or message.outside)
            for message in before
            if message.kind != Kind.HEARD or message.outside
        )
        named = next((message.named for message in reversed(before) if message.named), [])
        if self.event.gist.acted:  # What was named last is what the fast path has just dealt with.
            refs = [ref for ref in refs if ref not in named] or named
            before, named = [], []
        elif refs and not (goes_on or has_pronoun(text) or _echoes(text, before)):
            before, named = [], []
        with self.services.store.turn(self.event.user, self.event.at) as turn:
            return things.with_ids(turn, [*refs, *named]), before

    def _text(self, turn: Turn, is_paste: bool) -> str:
        if is_paste:
            return excerpts.fitting(
                excerpts.dated(self.event.text, turn.local), LONGEST_PASTE, "", turn.local
            )
        parts = [part for part in self.event.gist.parts if not part.done]
        # A part such as "and that one too" means nothing without the part before it.
        is_elliptic = any(part.label.endswith((".more", ".remark")) for part in self.asking.changes)
        return (
            self.event.text
            if is_elliptic or not self.event.gist.acted
            else " ".join(part.text for part in parts)
        )

    def _follows_up(self, turn: Turn, text: str, before: list[Message]) -> bool:
        """Say whether a mere remark speaks of an open task, or of what the user has just asked for."""
        if self.asking.is_question or not self.asking.text:
            return False
        was_an_order = any(message.named for message in before if message.kind != Kind.NUDGE)
        names_a_task = any(ref.startswith("task") for ref in things.sharing_a_word(turn, text))
        return names_a_task or (was_an_order and _echoes(text, before))

    def _usual(self, names: tuple[str, ...]) -> list[Tool]:
        return [tool for tool in self.offered if tool.schema.name in names]

    def _others(self, text: str, may_change: bool) -> list[Tool]:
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

        near = [
            tool for tool in self.offered if tool.schema.name not in (*USUAL, *WITHHELD) and is_near(tool)
        ]
        return sorted(near, key=fit, reverse=True)[:OTHERS]

    def _earlier(self, message: Message) -> str:
        size = LONGEST_PASTE if message.conversation or message.outside else LONGEST_MESSAGE
        text = excerpts.fitting(message.text, size, self.event.text, self.event.at)
        return f"{'I' if message.kind == Kind.HEARD else 'You'} said: {text}"


def prompt(model: Counter, lines: list[str]) -> Transcript:
    """Return the worked examples, as calls with their results, and then these lines."""
    usual = [tool.schema for tool in tools.own() if tool.schema.name in USUAL]
    chat: Transcript = []
    for message in prompts.build("proposal", model, PROMPT_TOKENS, {"usual": usual, "lines": lines}, {}):
        if message["role"] == "assistant":
            step = tool_text.parse(message["content"], len(chat))
            chat += [
                step.message,
                *({"role": "tool", "tool_call_id": call.id, "content": "OK"} for call in step.calls),
            ]
        else:
            chat.append(message)
    return chat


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


def _narrowed(schema: Schema, stored: list[Thing]) -> Schema | None:
    """Let `which` take only the names of these things. Without any, a tool that needs one is of no use."""
    properties: dict[str, Any] = dict(schema.parameters.get("properties", {}))
    if properties.get("which", {}).get("type") == "array":
        if not stored:
            return None
        names = {"type": "string", "enum": [thing.name for thing in stored]}
        properties["which"] = {"type": "array", "items": names, "minItems": 1, "maxItems": len(stored)}
    return Schema(schema.name, clip(schema.description, 160), schema.parameters | {"properties": properties})


def _echoes(text: str, before: list[Message]) -> bool:
    keys = set(words.distinctive(text))
    return any(keys.intersection(words.stems(message.text)) for message in before)


def _checked(calls: list[Call], stored: list[Thing], said: str, done: str) -> list[tuple[str, str]]:
    """Put ids in place of names, and drop what a small model adds to keep things as they are.

    It adds what is there already or has just been `done`, or gives a thing a time that nobody has said.
    """
    refs, numbers = {thing.name: thing.ref for thing in stored}, set(re.findall(r"\d+", said))
    kept: list[tuple[str, str]] = []
    for call in calls:
        arguments = call.arguments
        with suppress(ValueError, TypeError, AttributeError):  # The loop reports such a mistake.
            given = json.loads(arguments)
            if kept and not numbers.issuperset(re.findall(r"\d+", given.get("when", ""))):
                continue
            if isinstance(given.get("which"), list):
                given["which"] = list(dict.fromkeys(refs.get(name, name) for name in given["which"]))
            added = (
                [*given.get("items", []), *filter(None, [given.get("what")])]
                if call.name in FOR_PASTES
                else []
            )
            is_listed = call.name == "add_items" and refs.keys() >= set(added)
            if added and (is_listed or all(words.names(done, item) for item in added)):
                continue
            arguments = json.dumps(given, ensure_ascii=False)
        kept.append((call.name, arguments))
    return kept
