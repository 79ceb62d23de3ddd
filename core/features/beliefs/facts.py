"""Facts about the user and their people: noting them and correcting them."""

import re
from datetime import timedelta
from typing import Literal

from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import CHAT, FACT
from core.features.beliefs.people import USER, People, Person
from core.features.beliefs.tables import Belief
from core.language import words
from core.language.i18n import mark, tr
from core.store import Turn

Detail = Literal["name", "age", "home", "work", "job", "date", "routine", "other"]

JUST_SAID = timedelta(minutes=10)

# Of the user, of someone known by their relation, and of someone known by name.
_SENTENCES = {
    "name": (mark("My name is {value}"), mark("My {who} is called {value}"), mark("{who} is called {value}")),
    "age": (mark("I am {value}"), mark("My {who} is {value}"), mark("{who} is {value}")),
    "home": (mark("I live in {value}"), mark("My {who} lives in {value}"), mark("{who} lives in {value}")),
    "work": (mark("I work at {value}"), mark("My {who} works at {value}"), mark("{who} works at {value}")),
    "job": (mark("I work as {value}"), mark("My {who} works as {value}"), mark("{who} works as {value}")),
    "routine": (
        mark("My routine: {value}"),
        mark("My {who}'s routine: {value}"),
        mark("{who}'s routine: {value}"),
    ),
    "other": (
        mark("My {what} is {value}"),
        mark("My {who}'s {what} is {value}"),
        mark("{who}'s {what} is {value}"),
    ),
}


def note(turn: Turn, kind: Detail, who: str, what: str, value: str, quote: str) -> Belief:
    held = beliefs.held(turn, FACT)
    known = People(held)
    if kind in ("name", "home", "work"):
        value = words.capitalised(value)
    if kind == "name" and people.bare(who):
        return _note_name(turn, known, who, value, quote)
    if kind == "age" and not who:
        who = _before_brackets(value, quote)
    person = known.called(who, quote)
    # Routines add up, and so do notes on nothing in particular, so each is a subject of its own.
    aspect = kind if kind in people.OWN else what or value
    same = (one for one in held if known.of(one) == person and _same_aspect(people.parts(one)[1], aspect))
    belief = next(same, None) or beliefs.add(turn, FACT, _subject(person, aspect), CHAT, value=value)
    belief.about = person.key
    by_name = not person.relation or (person.name and not people.is_relation(people.bare(who)))
    speaker = Person(name=person.name) if by_name else Person(relation=person.relation)
    beliefs.restate(turn, belief, value, _sentence(kind, speaker, what, value), quote)
    return belief


def correct(turn: Turn, belief: Belief, value: str, quote: str) -> None:
    """What is known of a person stays with them when their name is put right."""
    old, aspect = belief.value, people.parts(belief)[1]
    if aspect in ("name", "home", "work"):
        value = words.capitalised(value)
    if aspect == "name" and people.parts(belief)[0]:
        for other in beliefs.held(turn):
            if other.about == old and other is not belief:
                other.about, other.text = value, other.text.replace(old, value, 1)
                other.subject = other.subject.replace(old, value, 1)
        belief.about = value
    elif aspect == old:
        belief.subject = belief.subject.removesuffix(old) + value
    beliefs.restate(turn, belief, value, value.join(belief.text.rsplit(old, 1)), quote)


def meant(turn: Turn, old: str) -> Belief | None:
    """The fact whose value is `old`, or else the one that was just said."""
    held = beliefs.held(turn, FACT)
    exact = (one for one in held if old and words.fold(one.value) == words.fold(old))
    named = (one for one in held if old and (words.names(old, one.value) or words.names(one.value, old)))
    recent = (one for one in held if turn.at - one.at <= JUST_SAID)
    return next(exact, None) or next(named, None) or next(recent, None)


def _note_name(turn: Turn, known: People, who: str, name: str, quote: str) -> Belief:
    person = known.called(who, quote)
    relation = person.relation or people.bare(who)
    others = known.related(relation)
    belief = next((one for one in others if words.fold(one.value) == words.fold(name)), None)
    if not belief and (mistaken := _mistaken(turn, others, relation, quote)):
        correct(turn, mistaken, name, quote)
        return mistaken
    belief = belief or beliefs.add(turn, FACT, f"{relation} name", CHAT, value=name)
    belief.about = name
    beliefs.restate(turn, belief, name, _sentence("name", Person(relation), "", name), quote)
    return belief


def _mistaken(turn: Turn, names: list[Belief], relation: str, quote: str) -> Belief | None:
    """The name that a new one takes the place of. Most often there is none: it is a second daughter."""
    earlier = [one for one in names if not beliefs.just_noted(turn, one, quote)]
    if denied := [one for one in earlier if people.follows(quote, "negation", one.value)]:
        return denied[0]
    corrects = people.is_single(relation) or people.says(quote, "correction")
    if corrects and not people.says(quote, "another"):
        return max(earlier, key=lambda one: one.at, default=None)
    return None


def _before_brackets(age: str, quote: str) -> str:
    """Whose age it is, in "Mila (4)"."""
    match = re.search(rf"(\w+) ?\({re.escape(age.strip('()'))}", quote)
    return match[1] if match else ""


def _same_aspect(one: str, other: str) -> bool:
    return one == other or set(words.stems(one)) == set(words.stems(other)) != set()


def _subject(person: Person, aspect: str) -> str:
    if person == USER:
        return people.OWN.get(aspect, aspect)
    return f"{person.key} {people.ENDINGS.get(aspect, aspect)}"


def _sentence(kind: Detail, person: Person, what: str, value: str) -> str:
    if kind in ("date", "other") and not what:
        return f"{person.key}: {value}" if person.key else value
    own, by_relation, by_name = _SENTENCES.get(kind, _SENTENCES["other"])
    form = by_name if person.name else by_relation if person.relation else own
    return tr(form).format(who=person.key, what=what, value=value)
