"""What must be respected: an allergy, a diet, an injury or a budget. It holds until the user lifts it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.features.beliefs import beliefs, restrictions
from core.features.beliefs.beliefs import CHAT, CONSTRAINT
from core.features.beliefs.people import USER, People, Person
from core.features.beliefs.restrictions import Rule
from core.features.beliefs.tables import Belief
from core.language import words
from core.language.i18n import mark, tr
from core.store import Turn
from core.store.outbox import withdraw_nudges

LABELS = {
    "allergy": mark("Allergy"),
    "diet": mark("Diet"),
    "health": mark("Health"),
    "budget": mark("Budget"),
}
_BETWEEN_ITEMS = re.compile(r"\s*(?:,(?!\d)|[;&/]|\b(?:and|or|und|oder|и|или|y|et|e|en)\b)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Constraint:
    """One as it is put to the model, and checked in what the model writes."""

    belief: Belief
    person: Person
    category: str
    value: str
    rules: tuple[Rule, ...]

    def __str__(self) -> str:
        """For a prompt. A small model does not know what a coeliac cannot eat, so it is told."""
        whose = str(self.person) or "the user"
        briefs = [rule.brief for rule in self.rules if rule.brief not in self.value]
        return f"{whose}, {self.category}: {self.value}" + (f" (no {'; no '.join(briefs)})" if briefs else "")

    @property
    def is_medical(self) -> bool:
        """Whether the wrong food or medicine does harm, as with an allergy or coeliac disease."""
        return self.category == "allergy" or any(rule.medical for rule in self.rules)

    @property
    def always_holds(self) -> bool:
        """A daughter's allergy rules a dish out for the whole table. Her bad knee is hers alone."""
        return self.person == USER or (self.is_medical and self.person.at_home)

    def broken_by(self, text: str) -> bool:
        return any(rule.broken_by(text) for rule in self.rules)


def among(held: Sequence[Belief]) -> list[Constraint]:
    """Oldest first, so that a new one leaves the start of a prompt as it was."""
    known, found = People(held), []
    for belief in sorted(held, key=lambda one: one.id):
        if belief.kind == CONSTRAINT:
            rules = _rules(belief.subject, belief.value)
            found.append(Constraint(belief, known.of(belief), belief.subject, belief.value, rules))
    return found


def in_words(constraints: Sequence[Constraint]) -> str:
    """Word them for the user, with those of one kind and one person together."""
    values: dict[tuple[str, str], list[str]] = defaultdict(list)
    for constraint in constraints:
        values[constraint.category, constraint.belief.about].append(constraint.value)
    return "; ".join(_sentence(category, about, ", ".join(its)) for (category, about), its in values.items())


def note(turn: Turn, category: str, who: str, value: str, quote: str) -> tuple[Belief, bool]:
    """Also returns whether the message has said so already: "coeliac, so no gluten" is one constraint."""
    held = beliefs.held(turn)
    person = People(held).called(who, quote)
    theirs = [one for one in among(held) if one.person == person]
    value = _worded(category, value, quote)
    rules = _rules(category, value)
    same = next((one.belief for one in theirs if _restates(one, category, value, rules)), None)
    belief = same or beliefs.add(turn, CONSTRAINT, category, CHAT, value=value, about=person.key)
    repeated = same is not None and beliefs.just_noted(turn, same, quote)
    if category == "budget":
        belief.value = value
    elif not words.names(belief.value, value):
        belief.value = f"{belief.value}, {value}"
    beliefs.settle(turn, belief, CHAT, quote)
    _word(belief)
    withdraw_nudges(turn)
    return belief, repeated and category != "budget"


def lift(turn: Turn, who: str, value: str, quote: str) -> list[str]:
    """Returns those that it lifted, in words. Of "peanuts and kiwi", one can go and the other stay."""
    held = beliefs.held(turn)
    person, lifted = People(held).called(who, quote), []
    for constraint in (one for one in among(held) if one.person == person):
        belief, listed = constraint.belief, items(constraint.category, constraint.value)
        gone = [item for item in listed if _means(value, item, constraint.category)]
        if not gone:
            continue
        lifted.append(_sentence(constraint.category, belief.about, ", ".join(gone)))
        if kept := [item for item in listed if item not in gone]:
            belief.value = ", ".join(kept)
            _word(belief)
            beliefs.cite(turn, belief, quote)
        else:
            beliefs.outdate(turn, belief)
            turn.db.delete(belief)
    return lifted


def in_question(turn: Turn, who: str, value: str, quote: str) -> list[Constraint]:
    """Return the person's constraints that name a thing, or that rule it out as being vegan does cheese."""
    held = beliefs.held(turn)
    person = People(held).called(who, quote)
    return [
        constraint
        for constraint in among(held)
        if constraint.person == person
        and (constraint.broken_by(value) or words.names(constraint.value, value))
    ]


def reword(turn: Turn, belief: Belief, value: str) -> None:
    belief.value = _worded(belief.subject, value, value)
    beliefs.settle(turn, belief, CHAT, value)
    _word(belief)
    withdraw_nudges(turn)


def items(category: str, value: str) -> list[str]:
    return [value] if category == "budget" else list(filter(None, _BETWEEN_ITEMS.split(value))) or [value]


def _rules(category: str, value: str) -> tuple[Rule, ...]:
    """ "Kiwi" and "no onions" are matched by their own words. "Migraine" names nothing to avoid."""
    rules = []
    for item in items(category, value) if category != "budget" else ():
        if named := restrictions.named_in(item, health=category == "health"):
            rules += named
        # The rule on milk lets coconut milk pass, which is wrong for someone who is allergic to that.
        uncovered = category == "allergy" and not restrictions.covers(named, item)
        if uncovered or (not named and restrictions.says_to_avoid(item)):
            rules.append(restrictions.by_own_words(item))
    return tuple(dict.fromkeys(rules))


def _worded(category: str, value: str, quote: str) -> str:
    """A diet is named by what it is, as "vegan", or by what it leaves out, which takes a "no"."""
    if category != "diet":
        return value
    listed = items(category, value)
    return ", ".join(
        tr("no {food}", food=one) if restrictions.is_a_food(one, quote) else one for one in listed
    )


def _restates(known: Constraint, category: str, value: str, rules: tuple[Rule, ...]) -> bool:
    if "budget" in (category, known.category):
        # A new sum for the same purpose takes the place of the old one.
        return category == known.category and restrictions.purpose(value) == restrictions.purpose(known.value)
    if restrictions.names_a_condition(f"{known.value}, {value}") and rules and rules == known.rules:
        return "health" not in (category, known.category) or rules[0].medical
    return category == known.category and words.names(known.value, value)


def _means(said: str, item: str, category: str) -> bool:
    """Whether "my knee", in lifting a constraint, means "bad knee", or "gluten" means "coeliac"."""
    if words.names(item, said) or words.names(said, item):
        return True
    if words.fold(said) in (category, words.fold(tr(LABELS[category]))):
        return True
    if category in ("budget", "health"):  # A knee and an ankle share a rule, and heal apart.
        return any(words.names(item, word) for word in words.split(said)[-1:])
    rules = restrictions.named_in(item, health=False)
    by_condition = restrictions.names_a_condition(item) or restrictions.names_a_condition(said)
    return bool(rules) and by_condition and rules == restrictions.named_in(said, health=False)


def _word(belief: Belief) -> None:
    belief.text = _sentence(belief.subject, belief.about, belief.value)


def _sentence(category: str, about: str, value: str) -> str:
    label = tr(LABELS[category])
    return f"{label} ({about}): {value}" if about else f"{label}: {value}"
