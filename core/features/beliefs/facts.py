"""Facts about the user and their people: noting them and correcting them."""

import re
from datetime import timedelta

from core import credentials
from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import CHAT, FACT
from core.features.beliefs.people import USER, People, Person
from core.features.beliefs.tables import Belief
from core.language import words
from core.language.i18n import mark, tr
from core.store import Turn

JUST_SAID = timedelta(minutes=10)

# Of the user, of someone known by their relation, and of someone known by name.
_SENTENCES = {
    "name": (mark("My name is {value}"), mark("My {who} is called {value}"), mark("{who} is called {value}")),
    "age": (mark("I am {value}"), mark("My {who} is {value}"), mark("{who} is {value}")),
    "home": (mark("I live in {value}"), mark("My {who} lives in {value}"), mark("{who} lives in {value}")),
    "work": (mark("I work at {value}"), mark("My {who} works at {value}"), mark("{who} works at {value}")),
    "job": (mark("I work as {value}"), mark("My {who} works as {value}"), mark("{who} works as {value}")),
    "fact": (
        mark("My {what} is {value}"),
        mark("My {who}'s {what} is {value}"),
        mark("{who}'s {what} is {value}"),
    ),
}


def is_plain(kind: str, who: str, value: str, said: str) -> bool:
    """Say whether the words plainly give this as someone's present name, age, home, employer or job."""
    before, found, after = words.fold(said).partition(words.fold(value))
    if not found or people.says(re.split(r"[,;:]", before)[-1], "not_now"):
        return False
    rest, is_own = f"{before} {after}", not people.bare(who)
    if kind == "home":
        cues = people.says(rest, "asks.home") or people.says(rest, "settled")
        return cues or not (words.distinctive(rest) or people.says(rest, "self") or not is_own)
    known = frozenset().union(*map(people.vocabulary, (f"asks.{kind}", "self", "possessive", "correction")))
    others = [word for word in words.split(before) if words.distinctive(word) and word not in known]
    if kind == "name" and is_own:
        is_a_role = any(map(people.is_relation, words.split(value))) and len(value.split()) > 1
        return people.vocabulary("introducing").issuperset(others) and not is_a_role
    return not (is_own and any(map(people.is_relation, others)) and people.says(before, "possessive"))


def note(turn: Turn, kind: str, who: str, what: str, value: str, quote: str) -> Belief:
    """Store a fact in Tact's wording. `what` names a fact of no special kind, such as "birthday"."""
    held = beliefs.held(turn, FACT)
    known = People(held)
    if kind in ("name", "home", "work"):
        value = words.capitalised(value)
    if kind == "name" and people.bare(who):
        return _note_name(turn, known, who, value, quote)
    person, aspect = known.called(who, quote), what or kind
    same = (one for one in held if known.of(one) == person and _same_aspect(people.parts(one)[1], aspect))
    belief = next(same, None) or beliefs.add(turn, FACT, _subject(person, aspect), CHAT, value=value)
    belief.about = person.key
    by_name = not person.relation or (person.name and not people.is_relation(people.bare(who)))
    speaker = Person(name=person.name) if by_name else Person(relation=person.relation)
    beliefs.restate(turn, belief, value, _sentence(kind, speaker, what, value), quote)
    return belief


def put_in_own_words(fact: Belief, sentence: str) -> None:
    """Give a fact the user's sentence, if that has its value, no former one, and no unmarked secret."""
    shows_secret = credentials.found_in(fact.text) and not credentials.found_in(sentence)
    is_stale = any(words.names(sentence, value) for value in fact.former)
    if words.fold(fact.value) in words.fold(sentence) and not (shows_secret or is_stale):
        fact.text = sentence


def correct(turn: Turn, belief: Belief, value: str, quote: str) -> None:
    """Give a fact another value. What is known of a person stays with them when their name is put right."""
    old, aspect = belief.value, people.parts(belief)[1]
    if aspect in ("name", "home", "work"):
        value = words.capitalised(value)
    if aspect == "name" and people.parts(belief)[0]:
        for other in beliefs.held(turn):
            if other.about == old and other is not belief:
                other.about, other.text = value, _replaced(other.text, old, value)
                other.subject = _replaced(other.subject, old, value)
        belief.about = value
    beliefs.restate(turn, belief, value, _replaced(belief.text, old, value), quote)


def _replaced(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, text, flags=re.IGNORECASE)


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
    if not belief and _succeeds(relation, name, quote):
        belief = max(others, key=lambda other: other.at, default=None)
    elif not belief and (mistaken := _mistaken(turn, others, relation, quote)):
        correct(turn, mistaken, name, quote)
        return mistaken
    belief = belief or beliefs.add(turn, FACT, f"{relation} name", CHAT, value=name)
    belief.about = name
    beliefs.restate(turn, belief, name, _sentence("name", Person(relation), "", name), quote)
    return belief


def _succeeds(relation: str, name: str, quote: str) -> bool:
    """Say whether a new person takes over a role, as a new dentist does and a new colleague does not."""
    is_role = people.is_single(relation) or not people.is_relation(relation)
    its = next((sentence for sentence in words.sentences(quote) if words.names(sentence, name)), "")
    return is_role and people.says(its, "new") and not people.says(its, "another")


def _mistaken(turn: Turn, names: list[Belief], relation: str, quote: str) -> Belief | None:
    """The name that a new one takes the place of. Most often there is none: it is a second daughter."""
    earlier = [one for one in names if not beliefs.just_noted(turn, one, quote)]
    if denied := [one for one in earlier if people.follows(quote, "negation", one.value)]:
        return denied[0]
    corrects = people.is_single(relation) or people.says(quote, "correction")
    if corrects and not people.says(quote, "another"):
        return max(earlier, key=lambda one: one.at, default=None)
    return None


def _same_aspect(one: str, other: str) -> bool:
    return one == other or set(words.stems(one)) == set(words.stems(other)) != set()


def _subject(person: Person, aspect: str) -> str:
    if person == USER:
        return people.OWN.get(aspect, aspect)
    return f"{person.key} {people.ENDINGS.get(aspect, aspect)}"


def _sentence(kind: str, person: Person, what: str, value: str) -> str:
    own, by_relation, by_name = _SENTENCES[kind]
    form = by_name if person.name else by_relation if person.relation else own
    return tr(form).format(who=person.key, what=what, value=value)
