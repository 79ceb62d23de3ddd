"""What the beliefs hold of a thing that is to be forgotten."""

from collections.abc import Iterator
from functools import partial

from core.features.beliefs import beliefs, constraints
from core.features.beliefs.beliefs import CONSTRAINT, INSIGHT, TASTE, WISH
from core.features.beliefs.tables import Belief
from core.features.beliefs.targets import values_of
from core.language.i18n import tr
from core.language.text import digest
from core.memory.target import Item, Role, Target
from core.store import Turn


def holding(turn: Turn, target: Target) -> list[Item]:
    """Return the beliefs that hold the target. The profile's interests are among them, as tastes."""
    beliefs.follow_profile(turn)
    held = sorted(beliefs.held(turn), key=lambda belief: belief.id)
    items: list[Item] = []
    for belief in held:
        if belief.kind == CONSTRAINT:
            items += _constraint_items(turn, belief, target)
        elif belief.id in target.beliefs or _holds(belief, target):
            items.append(_item(turn, belief, target, beliefs.describe(belief, held)))
        else:
            items += _former_values(belief, target)
    return items


def scrub(turn: Turn, target: Target) -> None:
    """Take the target out of the evidence. A wish or a taste holds on, without its sentence."""
    for belief in beliefs.held(turn):
        belief.evidence = [
            (day, text)
            for day, text in belief.evidence
            if text == belief.subject or not target.found_in(text)
        ]
        if belief.kind == WISH and target.found_in(belief.text):
            belief.text = "…"
        elif belief.kind == TASTE and target.found_in(belief.text) and not target.found_in(belief.subject):
            belief.text = ""


def _holds(belief: Belief, target: Target) -> bool:
    if belief.kind == INSIGHT and any(map(target.told_in, filter(target.found_in, _evidence(belief)))):
        return True
    if belief.kind == TASTE:
        return target.found_in(belief.subject)
    return belief.kind != WISH and target.found_in([f"{belief.subject} {belief.text}", belief.value])


def _item(turn: Turn, belief: Belief, target: Target, line: str) -> Item:
    """An insight is only our own conclusion, so it goes with whatever it mentions or rests on."""
    return Item(
        f"belief#{belief.id}",
        Role.BELIEF,
        belief.text or line,
        line,
        partial(beliefs.end, turn, belief),
        parts=[_former_line(value) for value in belief.former],
        evidence=[] if belief.kind == INSIGHT else _evidence(belief),
        values=values_of(belief),
        named=belief.id in target.beliefs or belief.kind == INSIGHT,
        liked=belief.kind == TASTE and belief.liked,
    )


def _constraint_items(turn: Turn, belief: Belief, target: Target) -> Iterator[Item]:
    """Of "peanuts and kiwi", each is an item, so that one can go and the other stay."""
    label, listed = belief.text.partition(": ")[0], values_of(belief)
    for value in listed:
        line = belief.text if len(listed) == 1 else f"{label}: {value}"
        named = belief.id in target.beliefs and value in target.things
        if named or target.found_in(line):
            key, delete = f"belief#{belief.id}/{digest(value)}", partial(_delete_value, turn, belief, value)
            yield Item(key, Role.CONSTRAINT, line, line, delete, (), _evidence(belief), [value], named)


def _former_values(belief: Belief, target: Target) -> Iterator[Item]:
    def delete(value: str) -> None:
        belief.former = [other for other in belief.former if other != value]

    for value in filter(target.found_in, belief.former):
        key = f"belief#{belief.id}/{digest(value)}"
        yield Item(key, Role.RECORD, value, _former_line(value), partial(delete, value))


def _former_line(value: str) -> str:
    return tr("Before it was corrected: {value}", value=value)


def _evidence(belief: Belief) -> list[str]:
    return [text for _, text in belief.evidence]


def _delete_value(turn: Turn, belief: Belief, value: str) -> None:
    if rest := [other for other in values_of(belief) if other != value]:
        constraints.reword(turn, belief, ", ".join(rest))
    else:
        turn.db.delete(belief)
