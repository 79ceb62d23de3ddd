"""The thing that a user wants forgotten, how it is recognised, and the stored items that hold it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from core.language import words
from core.language.text import digest, flatten

# A word this long is also found inside a compound. A shorter one is too often part of an unrelated word.
COMPOUND_PART = 8
MOST_SPARED = 300  # So many spared texts are looked for inside other texts. The rest count when whole.


@dataclass(frozen=True)
class Target:
    """What to look for. A text holds it if it names one of `things` or `related`, or is one of `quotes`.

    That is a wide net, by word stems. `told_in` is the narrow one.
    """

    things: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()
    beliefs: tuple[int, ...] = ()  # The ids of those that were named.
    phrases: tuple[str, ...] = ()  # Words that state the thing itself. Without any, `things` do.
    related: tuple[str, ...] = ()  # What has only these is offered as a further choice.
    description: str = ""  # The user's words, if they may mean something that is no belief.
    spared: tuple[str, ...] = ()  # The texts of items that stay. To quote one is not to hold the thing.

    def told_in(self, text: str) -> bool:
        """Return whether the text states the thing itself, and does not merely share a word with it."""
        phrases = self.phrases or self.things
        return text in self._quotes or any(has_words(text, phrase) for phrase in phrases)

    def describes(self, text: str) -> bool:
        """Return whether the description is about this, as "my interview on Friday" is about "interview"."""
        ours = set(words.keys(self.description))
        if not any(words.has_all(text, [key]) for key in ours):
            return False
        its = set(words.keys(text))
        shared = len(ours & its)
        return 2 * shared >= len(ours) if its <= ours else 3 * shared >= 2 * max(len(ours), len(its))

    def found_in(self, value: Any) -> bool:
        """In a text, or in any text within lists and dictionaries."""
        if isinstance(value, str):
            return value in self._quotes or self._named_in(value)
        if isinstance(value, dict):
            return any(map(self.found_in, value.values()))
        return isinstance(value, list | tuple) and any(map(self.found_in, value))

    def scrub(self, text: str) -> str:
        """The text without the lines that hold the thing. Of "Interests: jazz, chess", other items stay."""
        if text not in self._scrubbed:
            if text in self._quotes:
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
        if not self._may_be_in(folded) or text in self._spared:
            return False
        for phrase in self._spared_phrases:
            folded = folded.replace(phrase, "…")
        spelled = any(spelling in folded for spelling in self._spellings)
        return spelled or self._has_keys(folded)

    def _may_be_in(self, folded: str) -> bool:
        """A quick test that rules out nearly every text."""
        return any(map(words.unaccented(folded).__contains__, self._beginnings))

    def _has_keys(self, text: str) -> bool:
        return any(words.has_all(text, keys) for keys in self._keys)

    @cached_property
    def _quotes(self) -> frozenset[str]:
        return frozenset(self.quotes)

    @cached_property
    def _spared(self) -> dict[str, None]:
        """A text that is nothing but the thing's words is left out, since it would spare every mention."""
        ours = {key for keys in self._keys for key in keys}
        return dict.fromkeys(text for text in self.spared if set(words.stems(text)) - ours)

    @cached_property
    def _spared_phrases(self) -> list[str]:
        return sorted(map(words.fold, list(self._spared)[:MOST_SPARED]), key=len, reverse=True)

    @cached_property
    def _beginnings(self) -> set[str]:
        return {
            *map(words.unaccented, self._spellings),
            *(words.beginning(keys[0]) for keys in self._keys),
            *(words.unaccented(words.fold(quote)) for quote in self.quotes if not self._has_keys(quote)),
        }

    @cached_property
    def _keys(self) -> list[list[str]]:
        return list(filter(None, map(words.keys, dict.fromkeys(self.things + self.related))))

    @cached_property
    def _spellings(self) -> list[str]:
        """What is looked for letter by letter: a long thing, and one without words, such as an emoji."""
        folded = [words.fold(one).strip() for one in self.things + self.related]
        symbols = [one for one in folded if not one.isascii() and not any(map(str.isalnum, one))]
        return [*symbols, *(one for one in folded if len(one) >= COMPOUND_PART)]

    @cached_property
    def _scrubbed(self) -> dict[str, str]:
        """Prompts repeat their lines thousands of times, so each answer is kept."""
        return {}


class Role(Enum):
    """What an item is to the user. It decides whether the item is offered for deletion by default."""

    CONSTRAINT = auto()
    BELIEF = auto()
    IN_USE = auto()  # An open task, reminder or plan. The user may be counting on it.
    RECORD = auto()  # Of the past, or in the profile.
    ORDER = auto()  # A message of theirs that stored something.
    MESSAGE = auto()  # Any other.


@dataclass(frozen=True)
class Item:
    """Something of the user's that holds a target. It is deleted only after they have seen `line`."""

    key: str  # Such as "task#7". It is the same in a snapshot.
    role: Role
    text: str  # The user's words in it.
    line: str
    delete: Callable[[], object]
    parts: Sequence[str] = ()  # What is deleted with it, a line each.
    evidence: Sequence[str] = ()  # The messages that it rests on.
    values: Sequence[str] = ()  # Of a belief: the words by which its traces are found.
    named: bool = False  # Its feature knows it to be the thing that was named.
    liked: bool = False  # It is a liking.
    note: str = ""  # To be said once it is deleted. It does not name the thing.

    @property
    def fingerprint(self) -> str:
        """It changes when the item's words do."""
        return f"{self.key}:{digest(flatten(' '.join([self.text, *self.parts])))}"


def has_words(text: str, phrase: str) -> bool:
    """Return whether the text has each word of the phrase. "Eggs" has "egg"; "medical" lacks "medication"."""
    said = words.every(text)
    wanted = [word for word in words.every(phrase) if not words.is_filler(word)] or words.every(phrase)
    if not wanted:  # As with an emoji.
        return phrase in text
    return all(_has_word(text, said, word, phrase) for word in wanted)


def _has_word(text: str, said: list[str], word: str, phrase: str) -> bool:
    if word.isascii() and word.isalpha() and words.is_plain(word):
        if word.title() in phrase.split():  # "May" is a name or a month, and "may" is neither.
            return word in said and word.title() in text
        if len(word) >= COMPOUND_PART and word in words.fold(text):
            return True
        return any(_is_plural(word, other) or _is_plural(other, word) or word == other for other in said)
    return words.has_all(text, [words.stem(word)]) or (
        len(word) >= COMPOUND_PART and word in words.fold(text)
    )


def _is_plural(plural: str, word: str) -> bool:
    return plural in (f"{word}s", f"{word}es", f"{word.removesuffix('y')}ies")
