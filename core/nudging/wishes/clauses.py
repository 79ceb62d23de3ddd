"""Reading wishes about when to be quiet, clause by clause.

The tagger cannot tell "message me at night" from "never message me at night", nor which of several times
goes with which days. So each clause is read by its words, and the tagger only says what the talk is about.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

from core.language import alarms
from core.language.text import masked
from core.language.times import finding, windows
from core.language.times.windows import Phrase

Stance = Literal["quiet", "allow", "only", "brief"]
Subject = Literal["nudges", "brief"]

_BREAK = re.compile(
    r"[.!?;:\n,()–—]+|\s-\s|\b(?:and|but|so|because|cause|since|though|when|while|und|aber|denn|weil|wenn"
    r"|и|а|но|так что|поэтому|потому что|когда)\b"
)
EXCEPT = (
    r"\b(?:except|excluding|apart from|other than|outside|unless|au(?:ß|ss)er(?:halb)?|кроме|вне"
    r"|excepto|fuera|sauf|dehors|tranne|fuori|behalve|buiten)\b"
)
INSTEAD = r"\b(?:instead(?= of|  )|rather than|(?:an)?statt|вместо)\b"
_SENTENCE_END = re.compile(r"[.!?;\n]")
_DENIALS = ("not", "never")
_MATTERS = ("contact", "brief", "setting", "quiet")
_THE_USER = re.compile(r"\b(?:me|mich|mir|меня|мне|mi|mij)\b")
_PLANNING = re.compile(
    r"\b(?:schedul|book|plan|arrang|meeting|appointment|calls\b|calendar|termin|einplan|kalender"
    r"|встреч|планир|назнача|запис)"
)


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    phrases: list[Phrase]
    cues: frozenset[str]  # The kinds of words.toml that it has.
    other_words: int  # Those after the time of a complete wish do not count: they give its reason.
    sentence: int
    text: str  # With spaces in place of its phrases.

    @property
    def stretch(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def words(self) -> str:
        return " ".join(self.text.split())

    def split(self, word: str, phrases: list[Phrase]) -> tuple[list[Phrase], list[Phrase]]:
        """Return the phrases before a word of this clause, such as "except", and those after it."""
        found = re.search(word, self.text)
        after = [
            phrase for phrase in phrases if found and self.end > phrase.start > self.start + found.start()
        ]
        return [phrase for phrase in phrases if phrase not in after], after

    def leads(self, phrase: Phrase, kind: str) -> bool:
        """Return whether a phrase stands before every word of a kind."""
        return kind not in _kinds(self.text[: max(phrase.start - self.start, 0)])

    def has(self, *kinds: str) -> bool:
        """Return whether it has a word of any of these kinds."""
        return not self.cues.isdisjoint(kinds)

    @property
    def is_bare(self) -> bool:
        return not (self.cues or self.other_words)

    @property
    def is_about_alarms(self) -> bool:
        return alarms.named_in(self.words) is not None and not self.has(*_MATTERS)

    @property
    def is_about_plans(self) -> bool:
        """Whether it rules out something other than messages, as in "no meetings before 10"."""
        rules_out = self.has(*_DENIALS, "only") and self.other_words and not self.has(*_MATTERS)
        return bool(rules_out and (self.names_planning or not _THE_USER.search(self.words)))

    @property
    def names_planning(self) -> bool:
        return _PLANNING.search(self.words) is not None

    @property
    def is_order(self) -> bool:
        """Whether it is a bare order to write, such as "message me on Sundays"."""
        return not self.other_words and _kinds(self.words)[:1] == ["contact"]

    @property
    def stance(self) -> Stance | None:
        """What its words ask for, if they say so. Where they say both, quiet wins."""
        if self.has("remove") and self.has("setting", "quiet"):
            return "quiet" if self.has("never") or re.search(r"n'?t\b.* off", self.words) else "allow"
        if self.has(*_DENIALS, "remove", "setting", "quiet"):
            return "quiet"
        if self.has("only"):
            return "only"
        if self.has("allow", "welcome", "prefers") or (
            (self.is_order or self.has("brief")) and self.has("again", "also")
        ):
            return "allow"
        return "brief" if self.has("brief") else None

    @property
    def is_explicit_leave(self) -> bool:
        """Whether it allows messages in so many words, which is what it takes to lift the night."""
        allows = self.has("allow", "welcome") and self.has("contact")
        return self.other_words <= 1 and (allows or (self.has("remove") and self.has("setting")))

    @property
    def names_the_matter(self) -> bool:
        """Whether it says by itself that it is about Tact's messages."""
        return self.stance is not None and self.has(*_MATTERS)

    @property
    def wants_nothing(self) -> bool:
        """Whether it is like "at lunch I don't want anything", which may be about messages."""
        says_nothing = self.has(*_DENIALS) and re.search("nothing|anything|nichts|nix|ничего", self.words)
        return bool(says_nothing and self.phrases) and self.other_words <= 2

    @property
    def is_plain(self) -> bool:
        """Whether its own words leave no doubt. "I have a briefing on Mondays" does."""
        return not self.other_words and self.stance != "brief"

    @property
    def subjects(self) -> list[Subject]:
        """What it is about. "No messages except the brief" is about nudges."""
        cues = _kinds(re.split(EXCEPT, self.words)[0])
        if "brief" not in cues:
            return ["nudges"]
        return ["nudges", "brief"] if "contact" in cues and re.search(windows.AND, self.words) else ["brief"]


@dataclass(frozen=True)
class QuietWish:
    """What one clause asks for."""

    clause: Clause
    stance: Stance
    subject: Subject
    phrases: list[Phrase]  # Its own, or those of the clause that it points to.
    background: Clause | None = None


def clauses(text: str, now: datetime, language: str | None) -> list[Clause]:
    """Split a text. A clause that is nothing but a time stays with the one that it continues."""
    text = _plain(text)
    found = windows.phrases(text, now, language)
    rest = windows.blanked(text, found)
    split: list[Clause] = []
    sentence = end_before = 0
    for start, end in _stretches(rest, found):
        sentence += bool(_SENTENCE_END.search(rest, end_before, start))
        end_before = end
        if not text[start:end].strip():
            continue
        own = [phrase for phrase in found if start <= phrase.start < end]
        clause = _clause(rest, start, end, own, sentence)
        before = split[-1] if split and split[-1].sentence == sentence else None
        if before and _goes_on(before, clause, rest[before.end : start]):
            clause = _clause(rest, before.start, end, [*before.phrases, *own], sentence)
            split.pop()
        split.append(clause)
    return split


def wishes(split: list[Clause], is_meant: Callable[[Clause], bool]) -> list[QuietWish]:
    """Return the wishes among the clauses. `is_meant` says whether a doubtful clause is addressed to Tact."""
    split = [clause for clause in split if not clause.is_about_alarms]
    named = [clause for clause in split if clause.names_the_matter and (clause.is_plain or is_meant(clause))]
    if not named:
        short = (
            clause for clause in split if clause.wants_nothing or (clause.phrases and not clause.other_words)
        )
        named = [clause for clause in short if not clause.is_about_plans and is_meant(clause)]
    if not named:
        return []
    read = list(_with_continuations(split, named))
    free = [clause for clause in split if clause.phrases and all(wish.clause != clause for wish in read)]
    return [_with_background(wish, free) for wish in read]


def unnamed_wishes(split: list[Clause]) -> list[QuietWish]:
    """Take each clause with a time for a wish, in a text that is known to be one but has no known words."""
    return [
        QuietWish(
            clause,
            clause.stance or ("allow" if clause.is_order else "quiet"),
            clause.subjects[0],
            clause.phrases,
        )
        for clause in split
        if clause.phrases and not (clause.is_about_alarms or clause.is_about_plans)
    ]


def has_cue(text: str) -> bool:
    """Return whether a text may hold a wish at all. It is quick."""
    kinds = set(_kinds(_plain(text)))
    return not kinds.isdisjoint([*_MATTERS, *_DENIALS, "only", "allow", "welcome"])


def _plain(text: str) -> str:
    """Return the text in lower case, and without its links and quotations. Each sign keeps its place."""
    return finding.fold(masked(text)).replace("’", "'")


def _stretches(rest: str, found: list[Phrase]) -> Iterator[tuple[int, int]]:
    """Yield where the clauses lie. Without punctuation, a second "no" after a time starts the next."""
    cuts = [0, *(edge for match in _BREAK.finditer(rest) for edge in match.span()), len(rest)]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        times = [phrase.start for phrase in found if start <= phrase.start < end]
        denials = [
            match.start() for match in _words().finditer(rest, start, end) if match.lastgroup in _DENIALS
        ]
        for earlier, denial in pairwise(denials):
            if any(earlier < place < denial for place in times) and times[-1] > denial:
                yield start, denial
                start = denial
        yield start, end


def _goes_on(before: Clause, clause: Clause, link: str) -> bool:
    """Return whether two stretches are one clause: a list of times, or "no messages and brief on Sundays"."""
    if (clause.is_bare and clause.phrases) or (before.is_bare and before.phrases and not clause.phrases):
        return True
    if clause.words in ("quiet", "silent") and link in ("and", "so"):
        return True  # "It is so quiet on Sundays".
    lists_subjects = clause.cues in ({"brief"}, {"contact"}) and not (clause.other_words or before.phrases)
    return lists_subjects and before.names_the_matter and re.fullmatch(windows.AND, link) is not None


def _with_continuations(split: list[Clause], named: list[Clause]) -> Iterator[QuietWish]:
    """Yield the named wishes, and clauses such as "and not on Sundays either" that go on with them."""
    last = named[0]
    for clause in split:
        is_short = clause.other_words <= clause.has("also")
        has_time = clause.phrases or (clause.has(*_DENIALS) and clause.has("also"))  # Or "not then either".
        if clause in named or (clause.has("brief") and not clause.has("contact")):
            last = clause
        elif not (is_short and has_time and (clause.stance or clause.has("also"))):
            continue
        if clause is not last or clause in named or not clause.phrases:
            stance = clause.stance or last.stance or "quiet"
            subjects = clause.subjects if clause.has(*_MATTERS) else last.subjects
            yield from (QuietWish(clause, stance, subject, clause.phrases) for subject in subjects)


def _with_background(wish: QuietWish, free: list[Clause]) -> QuietWish:
    """Complete "so no messages then" from the nearest clause that has the time."""
    clause = wish.clause
    earlier = [other for other in free if other.end <= clause.start and other.sentence >= clause.sentence - 1]
    later = [other for other in free if other.start >= clause.end and other.sentence == clause.sentence]
    if not wish.phrases and wish.subject == "nudges" and wish.stance != "allow":
        timed = (
            other
            for other in [*reversed(earlier), *later]
            if not all(phrase.is_moment for phrase in other.phrases)
        )
        background = next(timed, None)
        for before in reversed(earlier):
            if background and _lists_ranges(before, background):
                background = replace(
                    before, end=background.end, phrases=[*before.phrases, *background.phrases]
                )
        return replace(wish, phrases=background.phrases, background=background) if background else wish
    if earlier and earlier[-1].sentence == clause.sentence and not clause.has("again", "never", "lasting"):
        return replace(wish, background=earlier[-1])
    return wish


def _lists_ranges(first: Clause, second: Clause) -> bool:
    """Return whether two clauses follow each other, each with a range: "lunch is 12-1 and dinner 6-7"."""
    have_ranges = all(
        any(phrase.clocks and phrase.clocks.till for phrase in clause.phrases) for clause in (first, second)
    )
    return have_ranges and first.sentence == second.sentence and 0 < second.start - first.end <= len(", and")


def _clause(rest: str, start: int, end: int, own: list[Phrase], sentence: int) -> Clause:
    words = " ".join(rest[start:end].split())
    kinds = _kinds(words)
    lead = _kinds(rest[start : own[0].start]) if own else []
    is_specific = any(phrase.clocks or phrase.days for phrase in own) or not set(lead).isdisjoint(_MATTERS)
    is_complete = is_specific and not set(lead).isdisjoint([*_DENIALS, "quiet"])
    counted = lead if is_complete else kinds
    cues = frozenset(kinds) - {"filler", "other"}
    return Clause(
        start, end, own, cues, counted.count("other") + counted.count("sleep"), sentence, rest[start:end]
    )


def _kinds(words: str) -> list[str]:
    return [match.lastgroup or "other" for match in _words().finditer(words)]


@cache
def _words() -> re.Pattern[str]:
    kinds = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
    groups = [rf"(?P<{kind}>(?:{'|'.join(forms)})(?![\w']))" for kind, forms in kinds.items()]
    return re.compile(rf"(?<!\w)(?:{'|'.join(groups)}|(?P<other>\w[\w']*))")
