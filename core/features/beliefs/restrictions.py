"""What an allergy, a diet or an injury rules out, and whether a text suggests any of it."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from core.language import words

SHORTEST_STEM = 3  # A shorter one is too often another word's as well.

# A text becomes a string of marks, one for each phrase: H has the thing in it, F makes a dish free of it,
# and the other capitals are the lists under [wording] in restrictions.toml. Any other word is an x.
_MARKS = {"warning": "W", "avoid": "A", "ailment": "I", "link": "L", "joint": "J"}
_MADE_SAFE = re.compile(r"Fx?H+|H+F")
_WARNED_OF = re.compile(r"(?:[^.]*W|A)(?:L*H+(?:(?:,L*H+)*,?JL*H+)*)?|H+I")


@dataclass(frozen=True)
class Rule:
    """Each of the strings is a list of phrases. restrictions.toml says what they are for."""

    brief: str
    names: str = ""
    conditions: str = ""
    rules_out: str = ""
    free: str = ""
    fine: str = ""
    includes: tuple["Rule", ...] = ()
    medical: bool = False
    health: bool = False

    def broken_by(self, text: str) -> bool:
        """ "Gluten-free pasta" and "avoid peanuts" break no rule."""
        if any(rule.broken_by(text) for rule in self.includes):
            return True
        found = list(self._scanner.finditer(_spelled_out(text)))
        marks = "".join(map(_mark, found))
        safe = {at for match in _MADE_SAFE.finditer(marks) for at in range(*match.span())}
        warned = {at for match in _WARNED_OF.finditer(marks) for at in range(*match.span())}
        # A recipe says "gluten-free pasta" once, and "the pasta" from then on.
        since = {found[at][0]: at for at in sorted(safe, reverse=True)}
        return any(
            mark == "H" and at not in warned and at < since.get(found[at][0], len(marks))
            for at, mark in enumerate(marks)
        )

    @cached_property
    def _scanner(self) -> re.Pattern[str]:
        wording = {mark: _table()["wording"][name] for name, mark in _MARKS.items()}
        lists = {"x": self.fine, "F": self.free} | wording | {"H": f"{self.names}, {self.rules_out}"}
        groups = (f"(?P<{mark}>{_pattern(phrases)})" for mark, phrases in lists.items())
        return re.compile("|".join([*groups, r"(?P<other>\S+ )"]))


def named_in(value: str, *, health: bool) -> list[Rule]:
    """The rules that a constraint's value names. "Red meat" names one, and not that on meat too."""
    spelled = _spelled_out(value)
    found = [
        (match, rule)
        for rule in _rules().values()
        if health or not rule.health
        for match in _compiled(f"{rule.names}, {rule.conditions}").finditer(spelled)
    ]
    wider = [rule for match, rule in found for other, part in found if _gives_way(match, rule, other, part)]
    return list(dict.fromkeys(rule for _, rule in found if rule not in wider))


def covers(rules: Iterable[Rule], thing: str) -> bool:
    """Say whether the rules would stop a suggestion of this very thing."""
    return any(rule.broken_by(thing) or names_a_condition(thing) for rule in rules)


def names_a_condition(value: str) -> bool:
    """As "coeliac" and "gluten-free" do, and "gluten" does not."""
    spelled = _spelled_out(value)
    lists = [rule.conditions for rule in _rules().values() if not rule.health]
    return any(_compiled(one).search(spelled) for one in [*lists, _table()["wording"]["ailment"]])


def is_a_food(item: str, quote: str) -> bool:
    """Whether a diet that `quote` tells of leaves this out, or is called this."""
    if says_to_avoid(item) or names_a_condition(item):
        return False
    diet = _table()["wording"]["diet"]
    called = f"{re.escape(_spelled_out(item))}{_pattern(diet)}"
    return not (_compiled(diet).search(_spelled_out(item)) or re.search(called, _spelled_out(quote)))


def says_to_avoid(text: str) -> bool:
    wording = _table()["wording"]
    return bool(_compiled(f"{wording['avoid']}, {wording['warning']}").search(_spelled_out(text)))


def purpose(budget: str) -> set[str]:
    """The stems that say what it is for: "food", of "50 euros a week for food"."""
    return {one for one in words.stems(budget) if one.isalpha()} - set(
        words.stems(_table()["wording"]["money"])
    )


@lru_cache(1000)
def by_own_words(thing: str) -> Rule:
    """Make a rule for what the table lacks. Each telling word counts, and a long one in compounds too."""
    wording = _table()["wording"]
    plain = _compiled(f"{wording['avoid']}, {wording['ailment']}").sub("", _spelled_out(thing))
    said = [token.partition("=")[0] for token in plain.split() if "=" in token]
    said = [word for word in said if words.distinctive(word)] or said
    if not said:  # As in "Kiwiallergie".
        said = re.findall(r"(\w+?)(?:allergie|intoleranz|unverträglichkeit)", words.fold(thing))
    telling = [word for word in said if not _compiled(wording["general"]).search(_spelled_out(word))] or said
    phrases = [*telling, *(f"{words.stem(word)}*" for word in telling if len(words.stem(word)) > 4)]
    return Rule(brief=" ".join(said), names=", ".join([*phrases, *words.kinds_of(" ".join(said))]))


def _spelled_out(text: str) -> str:
    """Each word as "word=stem ", so that one pattern can ask for either. Commas and sentence ends stay."""
    tokens = []
    for part in re.split(r"([,.;:!?\n—–])", text):
        said = [f"{words.unaccented(word)}={words.stem(word)} " for word in words.every(part)]
        tokens += said or [", " if part == "," else ". "] * bool(re.fullmatch(r"[,.;:!?\n—–]", part))
    return "".join(tokens)


def _mark(phrase: re.Match[str]) -> str:
    if phrase.lastgroup and phrase.lastgroup != "other":
        return phrase.lastgroup
    return phrase[0][0] if phrase[0] in (", ", ". ") else "x"


def _pattern(phrases: str) -> str:
    """The longest phrases come first, so that they win."""
    listed = sorted(filter(None, map(str.split, words.fold(phrases).split(","))), key=len, reverse=True)
    return r"(?<!\S)(?:{})".format("|".join("".join(_word_patterns(one)) for one in listed) or "(?!)")


def _word_patterns(phrase: Iterable[str]) -> Iterator[str]:
    for word in phrase:
        if "*" in word or len(words.stem(word)) < SHORTEST_STEM:
            yield re.escape(words.unaccented(word)).replace(r"\*", r"[^\s=]*") + r"=\S+ "
        else:
            yield rf"[^\s=]+={re.escape(words.stem(word))} "


@cache
def _compiled(phrases: str) -> re.Pattern[str]:
    return re.compile(_pattern(phrases))


def _gives_way(match: re.Match[str], rule: Rule, other: re.Match[str], other_rule: Rule) -> bool:
    """To a longer phrase, or to a narrower rule that the same word names, as "Rindfleisch" does."""
    if match.span() == other.span():
        return _covers(rule, other_rule)
    return other.start() <= match.start() and match.end() <= other.end()


def _covers(rule: Rule, other: Rule) -> bool:
    return any(one == other or _covers(one, other) for one in rule.includes)


@cache
def _rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for name, fields in _table()["rules"].items():
        includes = tuple(rules[one] for one in fields.get("includes", ()))
        own = {key: value for key, value in fields.items() if key not in ("like", "includes")}
        if model := rules.get(fields.get("like")):
            free = f"{fields['free']}, {model.free}"
            own |= {"rules_out": f"{model.names}, {model.rules_out}", "free": free, "fine": model.fine}
        rules[name] = Rule(**own, includes=includes)
    return rules


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("restrictions.toml").read_text("utf-8"))
