"""What a request to forget is about, going by the beliefs, and taking it out of them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.features.beliefs import beliefs, constraints, exclusions, people
from core.features.beliefs.beliefs import CHAT, CONSTRAINT, FACT, INSIGHT, TASTE, WISH
from core.features.beliefs.people import People
from core.features.beliefs.tables import Belief
from core.memory import words
from core.memory.target import Target, Traces
from core.store import Turn

_NAME = re.compile(r"(?<=\w )[A-ZА-Я]\w{2,}(?: [A-ZА-Я]\w+)*")


def target_described(turn: Turn, description: str) -> Target:
    """The thing, the names in it, the beliefs about it, and all the values that those have had."""
    held = beliefs.held(turn)
    known = People(held)
    target = target_of([one for one in held if _is_about(one, description, known)], held)
    # "Where I live" is no thing to look for: it would take every line with "live" in it.
    is_a_thing = words.distinctive(description) or len(words.split(description)) <= 1
    things = [description] if is_a_thing else []
    # To forget that Mila likes ponies is not to forget Mila.
    names = [
        name for name in _NAME.findall(description) if words.distinctive(name) and not known.by_name(name)
    ]
    return replace(target, things=(*things, *names, *target.things))


def target_of(found: Sequence[Belief], held: Sequence[Belief] = ()) -> Target:
    """With a person's name goes all that is `held` about them."""
    known = People(held)
    gone = {known.of(one) for one in found if known.is_name(one)}
    others = [one for one in held if one not in found]
    found = [*found, *(one for one in others if known.of(one) in gone)]
    # What another has too stays theirs: the user may live in the same town, or have the same allergy.
    shared = [value for one in others if one not in found for value in _values(one)]
    values = (value for one in found for value in _values(one))
    things = [one.subject for one in found if one.kind == TASTE]
    things += [value for value in values if not any(words.names(other, value) for other in shared)]
    quotes = [text for one in found if one.source == CHAT for _, text in one.evidence]
    quotes += [one.text for one in found if one.kind == INSIGHT]
    return Target(tuple(things), tuple(quotes), tuple(one.id for one in found))


def forget(turn: Turn, target: Target) -> Traces:
    traces = Traces()
    for belief in beliefs.held(turn):
        evidence = [(day, text) for day, text in belief.evidence if not target.found_in(text)]
        unfounded = belief.kind == INSIGHT and len(evidence) < len(belief.evidence)
        named = belief.kind != WISH and target.found_in([f"{belief.subject} {belief.text}", belief.value])
        if belief.id in target.beliefs or unfounded or named:
            traces.removed.append(beliefs.describe(belief))
            _delete(turn, belief)
            continue
        belief.evidence = evidence
        belief.former = [one for one in belief.former if not target.found_in(one)]
        if target.found_in(belief.text):  # A wish holds on, without the words that it was made in.
            belief.text = "…"
    return traces


def _values(belief: Belief) -> list[str]:
    """An age is no thing to look for: it would take every line with a 4 in it."""
    if belief.kind == CONSTRAINT:
        return constraints.items(belief.subject, belief.value)
    return [belief.value, *belief.former] if belief.kind == FACT and people.parts(belief)[1] != "age" else []


def _delete(turn: Turn, belief: Belief) -> None:
    if belief.kind == WISH:
        turn.edit_profile(**turn.profile.without_wish(belief.subject, belief.value))
    elif belief.kind == TASTE and belief.liked:
        exclusions.exclude_forgotten(turn, belief.subject)
    turn.db.delete(belief)


def _is_about(belief: Belief, description: str, known: People) -> bool:
    if belief.kind == WISH:
        return False
    if belief.kind == INSIGHT:
        return words.names(belief.text, description)
    if belief.kind == TASTE:
        return words.names(belief.subject, description) or words.names(description, belief.subject)
    person = known.of(belief)
    if words.names(" ".join([belief.subject, belief.text, *person, *belief.former]), description):
        return True
    named = known.named_in(description)
    if known.is_name(belief):
        return person in named and all(person.named_in(word) for word in words.distinctive(description))
    by_value = any(words.names(description, one) for one in _values(belief))
    return by_value and (person in named or not named)
