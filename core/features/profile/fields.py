"""The profile as the user meets it: for each field, its question, how to read it and how to show it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.actions.waiting import yes_or_no
from core.errors import InputError
from core.features import agenda, beliefs
from core.features.profile import parsing, quiet, windows
from core.language.i18n import mark, tr
from core.language.text import check_length, unless_none
from core.profile import TRAITS
from core.store import Turn
from core.store.tables import Keyboard

MAX_ANSWER = 300  # Characters
_LEVELS = {"high": True, "hoch": True, "low": False, "niedrig": False}


@dataclass(frozen=True)
class Field:
    name: str  # In commands.
    label: str
    attribute: str  # Of `Profile`.
    question: str
    parse: Callable[[str], Any]
    choices: tuple[str, ...] = ()

    def set(self, turn: Turn, text: str) -> str:
        """Store what the text says, and return the confirmation, which names what was replaced."""
        check_length(text, MAX_ANSWER)
        if self.name == "quiet":
            return quiet.replace(turn, text)
        before = self.value(turn)
        value = self.parse(text)
        if self.name == "goals":
            agenda.set_goals(turn, value)
        elif self.name in TRAITS:
            turn.edit_profile(traits=turn.profile.traits | value)
        else:
            turn.edit_profile(**{self.attribute: value})
        if self.name == "timezone":
            agenda.follow_zone(turn)
        beliefs.follow_profile(turn)
        replaced = (
            " " + tr("Before: {setting}.", setting=before) if before not in ("", self.value(turn)) else ""
        )
        return f"{self.show(turn)}.{replaced}"

    def answer(self, turn: Turn, text: str) -> str:
        """Like `set`, for an answer to the question. Hours by day leave the night quiet."""
        return quiet.answer(turn, text) if self.name == "quiet" else self.set(turn, text)

    def buttons(self, command: str) -> Keyboard:
        row = [(tr(choice), f"{command} {self.name} {choice}") for choice in self.choices]
        return [row] if row else []

    def value(self, turn: Turn) -> str:
        """Return the setting in words, which are none if it is not set."""
        value = getattr(turn.profile, self.attribute)
        if self.name in TRAITS:
            return {True: tr("high"), False: tr("low"), None: ""}[value.get(self.name)]
        if self.name == "timezone" and value.startswith("Etc/"):
            return f"UTC{turn.local:%z}"[:6]
        if self.name == "quiet":
            return windows.describe(value, turn.today)
        if value in self.choices:
            return tr(value)
        return ", ".join(value) if isinstance(value, tuple) else str(value)

    def show(self, turn: Turn) -> str:
        value = self.value(turn)
        if self.name == "timezone":
            value = tr("{zone}, where it is {time:%H:%M}", zone=value, time=turn.local)
        return f"{tr(self.label)}: {value or tr('not set')}"


def _trait(label: str, question: str) -> Field:
    name = label.casefold()

    def parse(text: str) -> dict[str, bool]:
        high = _LEVELS.get(text.casefold().strip(" .!"), yes_or_no(text))
        if high is None:
            raise InputError(tr("Answer yes or no."))
        return {name: high}

    return Field(name, label, "traits", question, parse, (mark("Yes"), mark("No")))


BASICS = (
    Field(
        "timezone",
        mark("Time zone"),
        "timezone",
        mark("Which time zone are you in? A capital or a name such as Europe/Berlin will do."),
        parsing.timezone,
    ),
    Field(
        "routine",
        mark("Routine"),
        "routine",
        mark("What does a usual day look like? One line is enough."),
        unless_none,
    ),
    Field(
        "quiet",
        mark("Quiet hours"),
        "quiet",
        mark("When should I never nudge you? Tap one, or type your own hours."),
        str,
        ("22:00-08:00", "23:00-07:00", "00:00-09:00"),
    ),
    Field(
        "interests",
        mark("Interests"),
        "interests",
        mark("What do you enjoy? Put commas between things."),
        parsing.items,
    ),
    Field(
        "goals",
        mark("Goals"),
        "goals",
        mark("What are you working towards? Put commas between goals."),
        parsing.items,
    ),
    Field(
        "frequency",
        mark("Most nudges a day"),
        "per_day",
        mark("How many nudges a day, at most?"),
        parsing.per_day,
        (mark("2 a day"), mark("5 a day"), mark("8 a day")),
    ),
    Field(
        "tone",
        mark("Tone"),
        "tone",
        mark("How should I sound?"),
        unless_none,
        (mark("warm"), mark("direct"), mark("playful")),
    ),
)
PERSONALITY = (
    _trait(mark("Openness"), mark("Do you seek out new ideas and experiences?")),
    _trait(mark("Conscientiousness"), mark("Do you like to plan things and stick to the plan?")),
    _trait(mark("Extraversion"), mark("Does company give you energy?")),
    _trait(mark("Agreeableness"), mark("Would you rather give way than argue?")),
    _trait(mark("Neuroticism"), mark("Do you worry easily?")),
)
EXTRAS = (
    Field(
        "language",
        mark("Language"),
        "language",
        mark("Which language should I use? Menus come in English, German and Russian."),
        unless_none,
        ("English", "Deutsch", "Русский"),
    ),
    Field(
        "avoid",
        mark("Never mention"),
        "avoid",
        mark("Which words should no nudge hold? Commas between."),
        parsing.items,
    ),
    Field(
        "units",
        mark("Temperatures"),
        "units",
        mark("Celsius or Fahrenheit?"),
        parsing.units,
        (mark("Celsius"), mark("Fahrenheit")),
    ),
)
FIELDS = {field.name: field for field in (*BASICS, *EXTRAS, *PERSONALITY)}
FIRST = tuple(FIELDS[name] for name in ("timezone", "interests", "goals"))  # Enough for a first nudge.


def named(name: str) -> Field:
    if name not in FIELDS:
        raise InputError(
            tr("The profile has no “{name}”. It has: {names}.", name=name[:40], names=", ".join(FIELDS))
        )
    return FIELDS[name]


def summary(turn: Turn) -> str:
    answered = [field for field in PERSONALITY if field.name in turn.profile.traits]
    return "\n".join(field.show(turn) for field in (*BASICS, *EXTRAS, *answered))
