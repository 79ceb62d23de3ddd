"""Finding what holds a thing, and deleting the chosen part of it with its traces."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import select

from core.actions import edits, undo, waiting
from core.features.beliefs.exclusions import exclude_forgotten
from core.language import words
from core.memory import messages
from core.memory.target import Item, Role, Target
from core.store import Turn
from core.store.tables import Kind, Message
from core.userdata.parts import PARTS

_SAID = (Role.ORDER, Role.MESSAGE)
_BELIEVED = (Role.CONSTRAINT, Role.BELIEF)


@dataclass
class Entry:
    """One number of the list: an item, those that read the same, and the messages that they came from."""

    items: list[Item] = field(default_factory=list)
    named: bool = False  # It is the thing that was asked for, and does not only share a word with it.

    @property
    def head(self) -> Item:
        return self.items[0]

    @property
    def fingerprints(self) -> list[str]:
        return list(dict.fromkeys(item.fingerprint for item in self.items))

    @property
    def lines(self) -> list[str]:
        return list(dict.fromkeys(line for item in self.items for line in (item.line, *item.parts)))


def find(turn: Turn, target: Target) -> list[Item]:
    return [item for part in PARTS for item in part.holding(turn, target)]


def entries_of(items: Sequence[Item], target: Target) -> list[Entry]:
    """Group the items as they are shown, and mark those that were named."""
    entries: dict[str, Entry] = {}
    for item in sorted((item for item in items if item.role not in _SAID), key=lambda item: item.role.value):
        entries.setdefault(item.line, Entry()).items.append(item)
    for entry in entries.values():
        entry.items.sort(key=lambda item: item.role.value)
        entry.named = _is_named(entry.head, target)
    sources = sorted(entries.values(), key=lambda entry: not entry.named)
    cited = {text: entry for entry in reversed(sources) for text in entry.head.evidence}
    for message in (item for item in items if item.role in _SAID):
        source = cited.get(message.text) or _led_to(message, sources)
        if source is None or (message.text in target.quotes and not source.named):
            source = entries.setdefault(message.key, Entry(named=target.told_in(message.text)))
        source.items.append(message)
    if not any(entry.named for entry in entries.values()):
        for entry in entries.values():
            entry.named = _is_next_best(entry.head, target)
    return list(entries.values())


def delete(turn: Turn, target: Target, gone: Sequence[Item], kept: Sequence[Item]) -> None:
    """Delete the items that are `gone`, and take the thing out of all that we made of them."""
    traces = _traces(target, gone, kept)
    messages.scrub(turn, traces)
    _blank_questions(turn, gone)
    for item in gone:
        item.delete()
        if item.liked and not in_use(item.values[0], kept):
            exclude_forgotten(turn, item.values[0])
    turn.db.flush()
    for part in PARTS:
        part.scrub(turn, traces)
    undo.forget(turn, traces, _rows(gone), _rows(kept))
    edits.forget(turn, traces)
    if (question := waiting.question(turn)) and traces.found_in(question.dump()):
        waiting.wait_for(turn, None)


def in_use(thing: str, items: Sequence[Item]) -> bool:
    """Return whether a belief or an open item names the thing, so that we must be free to speak of it."""
    current = (item for item in items if item.role in (*_BELIEVED, Role.IN_USE))
    return any(words.touches(item.text, thing) for item in current)


def _is_named(item: Item, target: Target) -> bool:
    if item.named or item.role in _BELIEVED:
        return item.named
    if item.role is Role.RECORD:
        return target.told_in(item.text)
    # One word in common does not make an open item the thing. Several do.
    is_specific = len(words.keys(target.description)) > 1
    return target.describes(item.text) or (is_specific and target.told_in(item.text))


def _is_next_best(item: Item, target: Target) -> bool:
    """Where nothing else was named, the words can only mean an open item or a belief that they contain."""
    if item.role is Role.BELIEF:
        return any(map(target.describes, item.values))
    return item.role is Role.IN_USE and bool(target.description) and target.told_in(item.text)


def _led_to(message: Item, entries: Sequence[Entry]) -> Entry | None:
    """Return the entry that an order stored: the longest whose words it has."""
    if message.role is not Role.ORDER:
        return None
    said = words.fold(message.text)
    stored = (entry for entry in entries if words.fold(entry.head.text) in said)
    return max(stored, key=lambda entry: len(entry.head.text), default=None)


def _traces(target: Target, gone: Sequence[Item], kept: Sequence[Item]) -> Target:
    things = [*target.things, *(value for item in gone for value in item.values)]
    texts = dict.fromkeys(text for item in gone for text in (item.text, *item.parts))
    # A text without one of the things in it is looked for as a whole.
    covered = Target(tuple(things))
    things += [text for text in texts if words.distinctive(text) and not covered.found_in(text)]
    quotes = dict.fromkeys([*texts, *(text for item in gone for text in item.evidence)])
    by_weight = sorted(kept, key=lambda item: item.role.value)
    spared = [text for item in by_weight for text in (item.text, *item.parts, *item.evidence)]
    spared = [text for text in spared if text not in texts]
    staying = {item.text for item in kept}
    return Target(tuple(things), tuple(text for text in quotes if text not in staying), spared=tuple(spared))


def _blank_questions(turn: Turn, gone: Sequence[Item]) -> None:
    """Empty each of our questions that listed one of the items, whether or not it was answered."""
    fingerprints = {item.fingerprint for item in gone}
    asked = select(Message.id, Message.named).where(
        Message.user_id == turn.user.id, Message.kind == Kind.QUESTION
    )
    for number, listed in turn.db.exec(asked).all():
        if not fingerprints.isdisjoint(" ".join(listed).split()):
            messages.blank(turn.db.get_one(Message, number))


def _rows(items: Sequence[Item]) -> set[str]:
    return {item.key.partition("/")[0] for item in items}
