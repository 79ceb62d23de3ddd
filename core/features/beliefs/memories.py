"""What a model is shown of the past: beliefs and talk, found by one search."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, tzinfo
from typing import ClassVar, NamedTuple, Protocol

from pydantic import Field

from core.actions import Effect, Show, waiting
from core.actions.slow import SlowAction
from core.errors import InputError
from core.events import Event
from core.features.beliefs import beliefs, lookup
from core.features.beliefs.beliefs import CONSTRAINT, DOUBTFUL, WISH
from core.features.beliefs.tables import Belief
from core.language import i18n, words
from core.language.i18n import tr
from core.memory import passages, stream
from core.memory.recall import Hit, Recall
from core.store import Store, Turn
from core.store.tables import Kind, Message

CLOSE = 0.35  # See `Hit.fit`.
LONGEST_ORDER = 120  # Characters. What a longer message tells is more than was confirmed.

_SPEAKERS: dict[str, str] = {Kind.HEARD: "the user said", Kind.REPLY: "you said"}
_ASKS_FOR_AN_ANSWER = re.compile(
    r"\b(?:you (?:\w+ed|said|told|gave|made|wrote|sent|came up)|did you|your \w+"
    r"|hast du|du hast|ты \w+л[аи]?)\b",
    re.IGNORECASE,
)


class Room(NamedTuple):
    """How many memories of each kind a prompt takes, and how many characters of each."""

    beliefs: int
    records: int
    wishes: int
    answers: int
    length: int
    least_fit: float = 0  # Of a record.


AMPLE = Room(beliefs=12, records=8, wishes=12, answers=2, length=700)
TIGHT = Room(
    beliefs=4, records=3, wishes=4, answers=1, length=240, least_fit=0.27
)  # On a CPU, 100 tokens take 2 s.


class Memory(NamedTuple):
    """A belief, or a passage of a message."""

    name: str  # Such as "belief#3" or "message#12".
    kind: str  # Of the message.
    at: datetime
    text: str
    outside: bool = False
    standing: str = ""  # Of a belief: whom it is about, and its state.
    hit: Hit | None = None  # By which it was found, unless the query names it.

    @property
    def is_close(self) -> bool:
        """Whether it is near enough to the query to be given as its answer."""
        return self.hit is None or self.hit.fit >= CLOSE

    def quoted(self, local: datetime) -> str:
        """Word it for the user, whose time is `local`."""
        return f"{i18n.short_date(self.at.astimezone(local.tzinfo).date(), local.date())}: “{self.text}”"

    def line(self, zone: tzinfo) -> str:
        """Word it for a capable model."""
        source = self.standing or _SPEAKERS.get(self.kind, "you noted")
        return f"{self.name} ({self.at.astimezone(zone):%a %d %B %Y}, {source}): “{self.text}”"


class _Services(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def recall(self) -> Recall: ...


class SearchMemory(SlowAction):
    """Search what you know of the user, and all past talk, your own answers included."""

    effect: ClassVar[Effect] = Effect.READ

    query: str = Field(description="A question or words, or an id such as message#12 to read it whole")

    def fetch(self, event: Event, services: _Services) -> Show:
        if named := re.fullmatch(r"message ?(#\d+)", self.query.strip()):
            with services.store.turn(event.user, event.at) as turn:
                found = [_whole(turn, named[1])]
        else:
            found = bearing_on(services, event, self.query, AMPLE, asked_for=True)
        with services.store.turn(event.user, event.at) as turn:
            zone = turn.profile.zone
            return Show(
                "\n".join(memory.quoted(turn.local) for memory in found[: TIGHT.beliefs])
                or tr("I found nothing on that."),
                data=[memory.line(zone) for memory in found] or None,
                outside=any(memory.outside for memory in found),
            )


def bearing_on(
    services: _Services,
    event: Event,
    text: str,
    room: Room,
    shown: Collection[int] = (),
    *,
    besides: Sequence[Belief] = (),
    asked_for: bool = False,
) -> list[Memory]:
    """Return the beliefs and the past talk that bear on a text, after the beliefs `besides`.

    It leaves out the messages that are `shown` anyway. Unless they are `asked_for`, it leaves out plain
    orders too, since what they stored may have changed, and a small model would promise them again.
    """
    found = services.recall.search(event, text, 2 * max(room.records, room.wishes) + len(shown), room.length)
    with services.store.turn(event.user, event.at) as turn:
        held, named = beliefs.held(turn), lookup.named_by(turn, text)
        on_hold = waiting.topics_on_hold(turn)  # The user is being asked whether to forget them.

    def first(hits: Iterable[Hit], count: int) -> list[Memory]:
        groups = (_memories(hit, text, held, event.at, asked_for) for hit in hits if hit.id not in shown)
        return [
            memory for group, _ in zip(filter(None, groups), range(count), strict=False) for memory in group
        ]

    wants_answers = asked_for or _ASKS_FOR_AN_ANSWER.search(text)
    records = first((hit for hit in found.records if hit.fit >= room.least_fit), room.records)
    memories = [
        *(believed(belief, event.at) for belief in [*besides, *named][: room.beliefs]),
        *first(found.answers if wants_answers else [], room.answers),
        *records[:1],
        *first(found.wishes, room.wishes),
        *records[1:],
    ]
    distinct = _distinct(
        memory for memory in memories if not any(words.touches(memory.text, topic) for topic in on_hold)
    )
    services.recall.note_use(event, [memory.hit for memory in distinct if memory.hit])
    return distinct


def today(turn: Turn) -> list[str]:
    return [believed(belief, turn.at).line(turn.profile.zone) for belief in lookup.standing(turn)]


def _memories(hit: Hit, query: str, held: Sequence[Belief], now: datetime, with_orders: bool) -> list[Memory]:
    """Return what a hit stands for. Words that a belief rests on give way to it, since it is kept current."""
    resting = [belief for belief in held if _rests_on(belief, hit.text)]
    is_order = hit.is_confirmed and hit.is_whole and len(hit.text) <= LONGEST_ORDER
    if not resting:
        passage = Memory(f"message#{hit.id}", hit.kind, hit.at, hit.text, hit.outside, hit=hit)
        return [passage] if with_orders or not is_order else []
    memories = [believed(belief, now)._replace(hit=hit) for belief in resting]
    wanted = set(passages.terms(query))
    meant = [memory for memory in memories if wanted.intersection(passages.terms(memory.text))] or memories
    is_current = all(hit.text in belief.evidence[-1][1] for belief in resting)
    return [meant[0]._replace(text=hit.text)] if is_current and not hit.outside else meant


def _rests_on(belief: Belief, passage: str) -> bool:
    if belief.kind == beliefs.INSIGHT:
        return belief.text == passage
    evidence = [text for _, text in belief.evidence if passage in text]
    if belief.kind == WISH or not evidence:
        return False
    keys = (belief.value or belief.subject, *belief.former)
    return passage in map(str.strip, evidence) or any(words.names(passage, key) for key in keys)


def believed(belief: Belief, now: datetime) -> Memory:
    if belief.confidence < DOUBTFUL:
        state = "unsure"
    else:
        state = belief.state if beliefs.trusted(belief, now) else "faded"
    text = belief.text or f"I {'like' if belief.liked else 'do not like'} {belief.subject}"
    kind = Kind.REFLECTION if belief.kind == beliefs.INSIGHT else Kind.HEARD
    label = belief.subject if belief.kind == CONSTRAINT else belief.kind
    return Memory(
        f"belief#{belief.id}",
        kind,
        belief.at,
        text,
        False,
        f"{label}, about {belief.about or 'the user'}, {state}",
    )


def _distinct(memories: Iterable[Memory]) -> list[Memory]:
    """Drop each that an earlier one already says. The user's own words replace Tact's wording of a belief."""
    kept: dict[str, Memory] = {}
    for memory in memories:
        key = memory.name if memory.standing else memory.text
        if key in kept and memory.hit:
            kept[key] = max(kept[key], memory, key=lambda either: (bool(either.hit), len(either.text)))
        elif not any(memory.text in other.text for other in kept.values()):
            kept.setdefault(key, memory)
    return list(kept.values())


def _whole(turn: Turn, number: str) -> Memory:
    """Return a message by its id. A command's answer can hold a secret, so it is not given."""
    message = turn.owned(Message, number)
    if not (
        message and message.text and (message.conversation or message.outside or message.kind in stream.KINDS)
    ):
        raise InputError("There is no such message. Search by words.")
    return Memory(f"message#{message.id}", message.kind, message.at, message.text, message.outside)
