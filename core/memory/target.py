"""The thing that a user wants forgotten, and how it is recognised."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core.memory import words

# A word this long is also found inside a compound. A shorter one is too often part of an unrelated word.
COMPOUND_PART = 8


@dataclass(frozen=True)
class Target:
    """A text holds the thing if it names one of `things`, or is one of `quotes`."""

    things: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    beliefs: tuple[int, ...] = ()  # The ids of those that are about it.
    open_items: bool = False  # Whether open reminders and tasks go too.

    def found_in(self, value: Any) -> bool:
        """In a text, or in any text within lists and dictionaries."""
        if isinstance(value, str):
            return value in self.quotes or self._named_in(value)
        if isinstance(value, dict):
            return any(map(self.found_in, value.values()))
        return isinstance(value, list | tuple) and any(map(self.found_in, value))

    def scrub(self, text: str) -> str:
        """The text without the lines that hold the thing. Of "Interests: jazz, chess", other items stay."""
        if text not in self._scrubbed:
            if text in self.quotes:
                self._scrubbed[text] = ""
            elif not self._may_be_in(words.fold(text)):
                self._scrubbed[text] = text
            elif "\n" in text:
                lines = [(line, self.scrub(line)) for line in text.split("\n")]
                self._scrubbed[text] = "\n".join(rest for line, rest in lines if rest or not line)
            else:
                self._scrubbed[text] = self._scrub_line(text)
        return self._scrubbed[text]

    def scrub_chat(self, chat: list[dict[str, str]]) -> list[dict[str, str]]:
        return [{"role": one["role"], "content": self.scrub(one["content"]) or "…"} for one in chat]

    def _scrub_line(self, line: str) -> str:
        if not self.found_in(line):
            return line
        label, colon, items = line.rpartition(": ")
        kept = ", ".join(item for item in items.split(", ") if not self.found_in(item))
        rest = label + colon + kept
        return rest if kept and not self.found_in(rest) else ""

    def _named_in(self, text: str) -> bool:
        folded = words.fold(text)
        if not self._may_be_in(folded):
            return False
        spelled = any(spelling in folded for spelling in self._spellings)
        return spelled or any(words.has_all(folded, keys) for keys in self._keys)

    def _may_be_in(self, folded: str) -> bool:
        """A quick test that rules out nearly every text."""
        return any(map(words.unaccented(folded).__contains__, self._beginnings))

    @cached_property
    def _beginnings(self) -> set[str]:
        return {
            *map(words.unaccented, self._spellings),
            *(words.beginning(keys[0]) for keys in self._keys),
            *(words.unaccented(words.fold(quote)) for quote in self.quotes),
        }

    @cached_property
    def _keys(self) -> list[list[str]]:
        return list(filter(None, map(words.keys, dict.fromkeys(self.things))))

    @cached_property
    def _spellings(self) -> list[str]:
        """What is looked for letter by letter: a long thing, and one without words, such as an emoji."""
        folded = [words.fold(one).strip() for one in self.things]
        symbols = [one for one in folded if not one.isascii() and not any(map(str.isalnum, one))]
        return [*symbols, *(one for one in folded if len(one) >= COMPOUND_PART)]

    @cached_property
    def _scrubbed(self) -> dict[str, str]:
        """Prompts repeat their lines thousands of times, so each answer is kept."""
        return {}


@dataclass
class Traces:
    """What forgetting found, each in a few words."""

    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Open items, which the user may be counting on.
    notes: list[str] = field(default_factory=list)  # Sentences for the user. They do not name the thing.

    def add(self, other: "Traces") -> None:
        self.removed += other.removed
        self.kept += other.kept
        self.notes += other.notes
