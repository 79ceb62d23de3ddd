"""Which beliefs a message asks for, or touches on."""

from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import CONSTRAINT, FACT, NOTE, RULE, TASTE
from core.features.beliefs.people import USER, People
from core.features.beliefs.tables import Belief
from core.language import words
from core.store import Turn

STANDING_FACTS = 30
NOTES = 2  # That only share words with a text.


def facts_on(turn: Turn, text: str) -> list[Belief]:
    """The facts on the people and things that the text names, best first.

    A question gets only what it asks for: "where does my sister live" does not get her name.
    """
    named, asked = _matches(turn, text)
    return asked or ([] if _asks_more(text, named) else named)


def facts_named(turn: Turn, text: str) -> list[Belief]:
    """The facts on the other people whom the text names, but for what they are called."""
    held = beliefs.held(turn, FACT)
    known = People(held)
    meant = set(known.named_in(text)) - {USER}
    return [one for one in held if known.of(one) in meant and not known.is_name(one)]


def named_by(turn: Turn, text: str) -> list[Belief]:
    """Return the beliefs that a text asks for, then those on the people and things that it names."""
    named, asked = _matches(turn, text)
    held = beliefs.held(turn)
    known = People(held)
    meant = known.named_in(text)
    theirs = [belief for belief in held if belief.kind != FACT and known.of(belief) in meant]
    theirs.sort(key=lambda belief: belief.kind != CONSTRAINT)
    tastes = [belief for belief in held if belief.kind == TASTE and words.touches(text, belief.subject)]
    roles = [belief for belief in held if belief.kind == FACT and _is_a_role_in(text, belief)]
    wanted = set(words.distinctive(text))
    shared = {
        belief.id: len(wanted & set(words.stems(belief.text))) for belief in held if belief.kind == NOTE
    }
    notes = sorted((belief for belief in held if shared.get(belief.id)), key=lambda note: -shared[note.id])
    return list(
        {belief.id: belief for belief in (*asked, *roles, *theirs, *named, *tastes, *notes[:NOTES])}.values()
    )


def _is_a_role_in(text: str, fact: Belief) -> bool:
    """Say whether it is a fact such as "My landlord is Mr Shah", on a role that the text names."""
    aspect = people.parts(fact)[1]
    return people.is_relation(aspect) and words.names(text, aspect)


def standing(turn: Turn) -> list[Belief]:
    """Return what any message may need: constraints, rules, and who is who."""
    held = beliefs.held(turn)
    binding = [belief for belief in held if belief.kind in (CONSTRAINT, RULE)]
    known = [belief for belief in held if belief.kind == FACT and people.parts(belief)[1] in people.OWN]
    known.sort(key=lambda fact: (bool(fact.about), people.parts(fact)[1] != "name"))
    return [*binding, *known[:STANDING_FACTS]]


def _matches(turn: Turn, text: str) -> tuple[list[Belief], list[Belief]]:
    """The facts on whom or what the text names, and those among the user's and theirs that it asks for."""
    held = beliefs.held(turn, FACT)
    known = People(held)
    meant = known.named_in(text)
    named = [one for one in held if known.of(one) in meant or _has_value(text, one)]
    named.sort(key=lambda one: people.parts(one)[1] != "name")
    if not meant and not any(map(people.is_relation, words.split(text))):
        meant = {USER}
    scored = [(_fit(one, text, own=USER in meant), one) for one in held if known.of(one) in meant]
    return named, [one for fit, one in sorted(scored, key=lambda pair: -pair[0]) if fit > 0]


def _fit(fact: Belief, text: str, *, own: bool) -> float:
    """From 0 to 1: how surely the text asks for this, of all that is known of the person."""
    aspect = people.parts(fact)[1]
    if aspect in people.OWN:
        return (
            0.5 if people.says(text, f"asks.{aspect}") and (not own or _is_about_oneself(text, aspect)) else 0
        )
    wanted = words.keys(aspect)
    share = sum(words.has_all(text, [key]) for key in wanted) / max(len(wanted), 1)
    # "The door code" does not ask for the wifi code, and "the wifi" does.
    others = set(words.distinctive(text)) - set(words.stems(f"{fact.subject} {fact.text}"))
    return share if share == 1 or words.has_all(text, wanted[:1]) or not others else 0


def _asks_more(text: str, named: list[Belief]) -> bool:
    """ "Mila" calls up all that is known of her. "Mila's birthday" does not."""
    known = " ".join(f"{one.text} {one.about}s" for one in named)
    others = [word for word in words.split(text) if words.distinctive(word) and not people.is_relation(word)]
    asks = any(people.says(text, f"asks.{aspect}") for aspect in people.OWN)
    return asks or not all(words.names(known, word) for word in others)


def _is_about_oneself(text: str, aspect: str) -> bool:
    """ "Where do I live?" is, and "where do penguins live?" is not."""
    asking = people.vocabulary(f"asks.{aspect}") | people.vocabulary("self") | people.vocabulary("possessive")
    others = [word for word in words.split(text) if words.distinctive(word) and word not in asking]
    return not others or (len(others) == 1 and people.says(text, "self"))


def _has_value(text: str, fact: Belief) -> bool:
    """A place or a name. A bare number could be anything."""
    return any(one.isalpha() for one in words.distinctive(fact.value)) and words.names(text, fact.value)
