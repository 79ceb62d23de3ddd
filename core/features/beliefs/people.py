"""Whom a belief is about. "Mila" and "my daughter" are one person, once the daughter's name is known."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from core.features.beliefs.beliefs import FACT
from core.features.beliefs.tables import Belief
from core.language import words

# A fact's subject is whom it is about, and then one of these. The user's own have a subject to themselves.
ENDINGS = {"name": "name", "age": "age", "home": "live", "work": "work at", "job": "work as"}
OWN = {"name": "own name", "age": "age", "home": "live", "work": "work place", "job": "job work as"}
_TITLES = ("dr", "mr", "mrs", "ms", "prof", "herr", "frau", "the")


class Person(NamedTuple):
    """With neither field, the user."""

    relation: str = ""
    name: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.relation})" if self.name and self.relation else self.key

    @property
    def key(self) -> str:
        """What `Belief.about` holds."""
        return self.name or self.relation

    @property
    def at_home(self) -> bool:
        return relation_key(self.relation) not in map(relation_key, vocabulary("elsewhere"))

    def named_in(self, text: str) -> bool:
        said = words.every(text)
        by_name = any(_same_name(word, self.name) for word in said)
        by_relation = self.relation and relation_key(self.relation) in map(relation_key, said)
        return bool(by_name or by_relation or (" " in self.key and words.names(text, self.key)))


USER = Person()


class People:
    """Those whom the beliefs tell of."""

    def __init__(self, held: Sequence[Belief]) -> None:
        names = [one for one in held if one.kind == FACT and parts(one)[1] == "name" and parts(one)[0]]
        self._names = sorted(names, key=lambda one: one.id)
        self._held = held

    def is_name(self, belief: Belief) -> bool:
        return any(belief is one for one in self._names)

    def of(self, belief: Belief) -> Person:
        if self.is_name(belief):
            return _named(belief)
        who = belief.about or (parts(belief)[0] if belief.kind == FACT else "")
        # What was said of "my daughter" before any had a name is about the first who got one.
        known = who and (self.by_name(who) or self.related(who))
        if known:
            return _named(known[0])
        return Person(name=who) if who[:1].isupper() and not is_relation(who) else Person(relation=who)

    def called(self, who: str, quote: str) -> Person:
        """The person whom `who` means in the message `quote`. Of two daughters, the one last spoken of."""
        if not (who := bare(who)):
            return USER
        known = self.by_name(who) or self.related(who)
        if known:
            return _named(max(known, key=lambda one: (words.names(quote, one.value), one.at, one.id)))
        if is_relation(who) or follows(quote, "possessive", who):
            return Person(relation=as_relation(who))
        return Person(name=words.capitalised(who))

    def named_in(self, text: str) -> set[Person]:
        """Of two daughters, "my daughter" means both, and "my daughter Mila" means one."""
        meant = {person for person in set(map(self.of, self._held)) if person.named_in(text)}
        named = {one for one in meant if Person(name=one.name).named_in(text)}
        return named | {one for one in meant if all(one.relation != other.relation for other in named)}

    def related(self, relation: str) -> list[Belief]:
        """The facts that name the user's daughters, say."""
        return [one for one in self._names if relation_key(parts(one)[0]) == relation_key(relation)]

    def by_name(self, name: str) -> list[Belief]:
        """ "Daughter Mila" is Mila too."""
        exact = [one for one in self._names if words.fold(one.value) == words.fold(name)]
        said = words.split(name)
        if exact or is_relation(name) or (len(said) > 1 and not is_relation(said[0])):
            return exact
        return [one for one in self._names if said and _same_name(said[-1], one.value)]


def parts(fact: Belief) -> tuple[str, str]:
    """Whom a fact's subject names, and what about them: "sister" and "home", of "sister live"."""
    own = {subject: aspect for aspect, subject in OWN.items()}
    if fact.subject in own:
        return "", own[fact.subject]
    for aspect, ending in ENDINGS.items():
        if fact.subject.endswith(f" {ending}"):
            return fact.subject.removesuffix(f" {ending}"), aspect
    return fact.about, fact.subject.removeprefix(f"{fact.about} ")


def bare(who: str) -> str:
    """Without "my" before it or "'s" after it. Empty for the user."""
    said = re.sub(r"['’]s?$", "", who.strip(" ,.:;")).split()
    # By itself, the Italian "mia" is a name.
    said = [*(word for word in said[:-1] if not says(word, "possessive")), *said[-1:]]
    return (
        ""
        if words.fold(" ".join(said)) in {*vocabulary("self"), "my", "our", "user", "the user"}
        else " ".join(said)
    )


def relation_and_name(who: str) -> tuple[str, str] | None:
    """Split words such as "my son Leo" or "Leo (son)", if they are such."""
    said = re.findall(r"[\w.'’-]+", re.sub(r"(?i)^(?:my|our|meine?) ", "", who.strip()))
    relations = [word for word in said if is_relation(word)]
    name = " ".join(word for word in said if word not in relations)
    return (relations[0], name) if len(relations) == 1 and name.istitle() else None


def as_relation(who: str) -> str:
    """As it is written after "my". German keeps its capitals, and Russian loses its case."""
    if is_relation(who) and words.is_russian(words.fold(who)):
        return words.lemma(words.fold(who), "ru")
    return who.lower() if who.lower() in ("mum", "mom", "dad", "grandma", "grandpa") else who


def is_asked_about(text: str, person: Person) -> bool:
    """Say whether a text is on what there is to tell or to know about a person."""
    topic = re.search(
        r"\b(?:tell|know|say|brief|mention|warn)\b.*\babout (.+)|\büber (.+) (?:wissen|sagen)", text
    )
    return topic is not None and person.named_in(topic[1] or topic[2])


def is_relation(who: str) -> bool:
    return " ".join(words.stems(who)) in _relations()


def is_single(relation: str) -> bool:
    return any(line.startswith(f"{relation_key(relation)},") for line in _table()["single"])


def relation_key(relation: str) -> str:
    """The same for "mum", "Mutter" and "маму"."""
    stems = " ".join(words.stems(relation))
    return _relations().get(stems, stems)


def says(text: str, kind: str) -> bool:
    """Whether the text has a word from that list in people.toml."""
    return not vocabulary(kind).isdisjoint(words.every(text))


def follows(text: str, kind: str, phrase: str) -> bool:
    """Whether a word from that list stands right before the phrase."""
    before = re.findall(rf"(\w+) (?={re.escape(words.fold(phrase))})", words.fold(text))
    return not vocabulary(kind).isdisjoint(before)


@cache
def vocabulary(kind: str) -> frozenset[str]:
    section, _, name = kind.rpartition(".")
    listed = (_table()[section] if section else _table())[name]
    return frozenset(words.fold(word.strip()) for word in listed.split(","))


def _named(fact: Belief) -> Person:
    return Person(parts(fact)[0], fact.value)


def _same_name(word: str, name: str) -> bool:
    """By the first name, which Russian declines and German gives an "s"."""
    first = next((word for word in words.every(name) if word not in _TITLES), "")
    declined = not word.isascii() and words.stems(word) == words.stems(first)
    return bool(first) and (declined or word in (first, f"{first}s"))


@cache
def _relations() -> dict[str, str]:
    lines = [line.split(", ") for line in (*_table()["single"], *_table()["several"])]
    return {" ".join(words.stems(word)): line[0] for line in lines for word in line}


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("people.toml").read_text("utf-8"))
