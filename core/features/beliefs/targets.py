"""Which beliefs a request to forget names, and so what to look for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce

from core.features.beliefs import beliefs, constraints, people, restrictions
from core.features.beliefs.beliefs import CHAT, CONSTRAINT, FACT, INSIGHT, NOTE, RULE, TASTE
from core.features.beliefs.constraints import Constraint
from core.features.beliefs.people import USER, People, Person
from core.features.beliefs.tables import Belief
from core.language import words
from core.memory.target import Target, has_words
from core.store import Turn

_NAME = re.compile(r"(?<=\w )[A-ZА-Я]\w{2,}(?: [A-ZА-Я]\w+)*")
_AND = re.compile(r"\s(?:and|und|и)\s")
_CODE = re.compile(r"(?=\S*\d)(?!(?:19|20)\d\d$)\S{4,}")  # A value that says the thing wherever it stands.
_LIKING = re.compile(
    r"(?:dis)?lik(?:e[sd]?|ing)|(?:lov|hat|ador)(?:e[sd]?|ing)|(?:enjoy|prefer)(?:s|r?ed|r?ing)?|fan|fond|keen"
    r"|mag|mögen|liebe?n?|liebt|hass[et]n?|gerne?|люб[лиі]\w*|(?:по)?нрав[ия]\w*|обожа\w+|ненави\w+"
    r"|gustan?|encantan?|aime|piace|piacciono"
)
_INTOLERANCE = r"all?erg\w*|intoleran\w*|unverträglich\w*|аллерг\w*|непереносим\w*"
# What a constraint of each category is called. German may put the thing in front, in one word.
_CATEGORIES = {
    "allergy": _INTOLERANCE,
    "diet": r"diet\w*|diät|ernährung|диет\w*",
    "health": r"health|injur\w+|gesundheit|verletzung|здоровь\w+|травм\w*",
    "budget": r"budget|бюджет\w*",
}


def target_described(turn: Turn, description: str) -> Target:
    """Return the target that words such as "poker", "I love eggs" or "where my sister lives" describe."""
    beliefs.follow_profile(turn)
    held = beliefs.held(turn)
    whole, parts = _target(description, held), _AND.split(description)
    # After "and", only a part that says whose it is stands by itself: "I love jazz, and I am vegan".
    own = [part for part in parts[1:] if _is_first_person(part)]
    several = [target for part in [*parts[:1], *own] if own and (target := _target(part, held)).beliefs]
    return reduce(_joined, several, whole) if several else whole


def _target(description: str, held: Sequence[Belief]) -> Target:
    said = _Description(description, held)
    guarded = constraints.among(held)
    facts = [belief for belief in held if belief.kind == FACT and said.names_fact(belief)]
    # Words that name nobody mean the user, if there is such a thing about the user.
    named = said.tastes(held) + ([fact for fact in facts if said.known.of(fact) == USER] or facts)
    named += [belief for belief in held if belief.kind in (NOTE, RULE) and said.names_note(belief)]
    target = target_of(named, held)
    meant = [
        (other, values) for other in guarded if (values := said.values_named(other, outright=bool(named)))
    ]
    for constraint, values in [(other, values) for other, values in meant if other.person == USER] or meant:
        target = _joined(target, replace(target_of([constraint.belief]), things=tuple(values), phrases=()))

    # "Where I live" is no thing to look for: it would take every line with "live" in it.
    is_a_thing = words.distinctive(description) or len(words.split(description)) <= 1
    things = (description,) if is_a_thing and not (target.beliefs and said.aspects) else ()
    target = _joined(target, Target(things, phrases=(said.phrase,)))
    if target.beliefs:
        return target
    # To forget that Mila likes ponies is not to forget Mila.
    names = [name for name in _NAME.findall(description) if not said.known.by_name(name)]
    theirs = [value for belief in held if said.is_about(said.known.of(belief)) for value in values_of(belief)]
    related = [*names, *(value for value in theirs if words.names(description, value))]
    related = list(filter(words.distinctive, related))
    if said.aspects and not is_a_thing:  # It was not noted as a fact, so look for the words "I live".
        related.append(" ".join(words.every(description)[-2:]))
        target = replace(target, phrases=(related[-1],))
    return replace(
        target,
        related=tuple(related),
        description="" if said.is_liking else description,
    )


def target_of(named: Sequence[Belief], held: Sequence[Belief] = ()) -> Target:
    """Return the target for these beliefs. With a person's name go the facts that are `held` about them."""
    known = People(held)
    gone = {known.of(belief) for belief in named if known.is_name(belief)}
    theirs = [belief for belief in held if belief.kind in (FACT, NOTE) and known.of(belief) in gone]
    named = [*named, *(belief for belief in theirs if belief not in named)]
    quotes = [text for belief in named if belief.source == CHAT for _, text in belief.evidence]
    quotes += [belief.text for belief in named if belief.kind == INSIGHT]
    return Target(
        things=tuple(value for belief in named for value in values_of(belief)),
        quotes=tuple(quotes),
        beliefs=tuple(belief.id for belief in named),
        phrases=tuple(phrase for belief in named for phrase in _phrases(belief, known)),
    )


def values_of(belief: Belief) -> list[str]:
    """Return the words that give a belief away. An age is none: it would take every line with a 4 in it."""
    if belief.kind == CONSTRAINT:
        return constraints.items(belief.subject, belief.value)
    if belief.kind == FACT:
        return [belief.text] if people.parts(belief)[1] == "age" else [belief.value, *belief.former]
    return [belief.subject] if belief.kind == TASTE else []


def _phrases(belief: Belief, known: People) -> list[str]:
    """Return the words that state a belief: "sister Paris" does, and "Paris" alone does not."""
    if belief.kind != FACT:
        return [beliefs.describe(belief)]
    person, aspect = known.of(belief), people.parts(belief)[1]
    phrases = [belief.text]
    for value in values_of(belief):
        if aspect == "name" or _CODE.fullmatch(value):
            phrases.append(value)
        else:
            owners = [who for who in person if who] or [belief.subject.split()[0]]
            phrases += [f"{owner} {value}" for owner in owners]
    return phrases


def _joined(target: Target, other: Target) -> Target:
    return Target(
        target.things + other.things,
        target.quotes + other.quotes,
        target.beliefs + other.beliefs,
        target.phrases + other.phrases,
    )


class _Description:
    """The user's words for what to forget. They name a belief only if it accounts for all of them."""

    def __init__(self, text: str, held: Sequence[Belief]) -> None:
        self._text = text
        self.known = People(held)
        self._people = self.known.named_in(text)
        self.is_liking = any(map(_LIKING.fullmatch, words.every(text)))

    @cached_property
    def aspects(self) -> set[str]:
        """The kinds of fact that it asks for, such as "home". An "old address" is no age."""
        asked = {aspect for aspect in people.OWN if people.says(self._text, f"asks.{aspect}")}
        return asked - {"age"} or asked

    @property
    def phrase(self) -> str:
        """The words that a text must have to state the same thing."""
        said = re.findall(r"\w+", self._text) if self._text.isascii() else words.split(self._text)
        telling = [word for word in said if words.distinctive(word) or _LIKING.fullmatch(words.fold(word))]
        return " ".join(telling) or self._text

    def is_about(self, person: Person) -> bool:
        """Words that name nobody, not even the user, can be about anyone."""
        if self._people:
            return person in self._people
        return person == USER or not _is_first_person(self._text)

    def tastes(self, held: Sequence[Belief]) -> list[Belief]:
        """Return the taste in that very thing, or else those in its kinds."""
        wanted = set(map(words.stem, self._telling)) or set(words.keys(self._text))
        tastes = [belief for belief in held if belief.kind == TASTE and not self._people]
        same = [taste for taste in tastes if set(words.keys(taste.subject)) == wanted]
        kinds = [
            taste for taste in tastes if self._telling and has_words(taste.subject, " ".join(self._telling))
        ]
        within = [
            taste
            for taste in tastes
            if words.names(self._text, taste.subject) and (self.is_liking or self._is_covered_by(taste))
        ]
        is_a_taste = self.is_liking or not (self.aspects or self._says_any_category)
        return same or kinds or within if is_a_taste else same

    def names_fact(self, fact: Belief) -> bool:
        person, aspect = self.known.of(fact), people.parts(fact)[1]
        if self.is_liking or not self.is_about(person):
            return False
        if self._people and not (self._telling or self.aspects):  # It is the person who is to be forgotten.
            return True
        asking = people.vocabulary(f"asks.{aspect}") if aspect in people.OWN else frozenset()
        if not self._is_covered_by(fact, [word for word in self._telling if word not in asking]):
            return False
        if aspect in people.OWN and (self.aspects or self.known.is_name(fact)):
            return aspect in self.aspects
        by_aspect = aspect not in people.OWN and any(has_words(aspect, word) for word in self._telling)
        return by_aspect or has_words(self._text, fact.value)

    def names_note(self, note: Belief) -> bool:
        """Say whether a note has all of its words, and is not about a person whom they leave out."""
        person = self.known.of(note)
        is_theirs = person in self._people if self._people else person == USER
        return is_theirs and bool(self._telling) and has_words(note.text, self.phrase)

    def values_named(self, constraint: Constraint, *, outright: bool) -> list[str]:
        """Return what it names of a constraint. To name a food is not to name the allergy to it.

        With `outright`, only a word such as "allergy" or "diet" will do.
        """
        if self.is_liking or not self.is_about(constraint.person):
            return []
        category = _CATEGORIES[constraint.category]
        if re.search(_INTOLERANCE, words.fold(_wording(constraint.belief))):  # One can be stored as a diet.
            category += f"|{_INTOLERANCE}"
        rest = [stem for word in self._telling if (stem := re.sub(category, "", word))]
        if not self._is_covered_by(constraint.belief, rest):
            return []
        listed = values_of(constraint.belief)
        touched = [value for value in listed if any(words.names(value, word) for word in rest)]
        if re.search(category, words.fold(self._text)) or restrictions.says_to_avoid(self._text):
            return touched if rest else listed
        return [] if outright else [value for value in touched if _is_a_condition(constraint.category, value)]

    @cached_property
    def _telling(self) -> list[str]:
        """Its distinctive words, but for those that say who is meant or that something is liked."""
        return [
            word
            for word in words.split(self._text)
            if words.distinctive(word)
            and not _LIKING.fullmatch(word)
            and not any(person.named_in(word) or word in words.every(person.key) for person in self._people)
        ]

    @property
    def _says_any_category(self) -> bool:
        return any(re.search(category, words.fold(self._text)) for category in _CATEGORIES.values())

    def _is_covered_by(self, belief: Belief, wanted: Sequence[str] | None = None) -> bool:
        known = _wording(belief)
        return all(words.names(known, word) for word in (self._telling if wanted is None else wanted))


def _is_first_person(text: str) -> bool:
    return people.says(text, "self") or people.says(text, "possessive")


def _wording(belief: Belief) -> str:
    return " ".join([belief.subject, belief.text, *(text for _, text in belief.evidence)])


def _is_a_condition(category: str, value: str) -> bool:
    """As "coeliac" and "bad knee" are, and "gluten" and "no running" are not."""
    if category == "health":
        return not restrictions.says_to_avoid(value)
    return restrictions.names_a_condition(value)
