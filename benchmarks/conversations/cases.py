"""The conversations, which are model-written. cases/ has a file for each kind, with lines of these forms:

    ## NAME LIFE             begins a conversation
    > text                   the user's message
    | text                   a further line of it, which is pasted
    + KIND: WORDS; ...       must be added: an event, reminder, item, todo, shopping or fact
    - WORDS; ...             must be removed or ticked off
    ~ WORDS; ...             must be changed in the ways that follow, and in no other
    * WORDS; rings ...       the reminders of these words must come at just these times
    = WORDS                  is wanted no longer
    says A; B                the answer must hold each of these
    never A; B               it must hold none of these
    least N, most N          its length in characters
    asks                     it must hold a question

What is wanted is the whole difference from the stored life. It holds for later turns too, until one of them
has a line with the same WORDS. A "?" before the sign allows a change without wanting it.

WORDS are regular expressions, and " & " joins several that must all match. After them may come:

    at 03-05 14:00           or a day, "03-05 14:00..16:00", or "..03-05" for any time until that day is over
    was 03-05                the day that it had in the life
    until 15:30              an event's end, or "any"; lasts 60 gives its minutes
    free                     it overlaps no other event
    in LIST, as WORDS        its list, and its new words
    about WORDS              whose fact it is
    count 2..                at least so many
    quoted                   its words were in an earlier answer
    rings Mon-Fri 07:45 from 03-03 until 03-20, 03-07 09:00; except 03-06, 03-09..03-11, 03-12 07:45

In an answer, {14:30} stands for any way to write that time, and {03-05} for that date.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"
OPTIONS = {"at", "was", "until", "lasts", "free", "in", "as", "about", "count", "quoted", "rings", "except"}


@dataclass
class Want:
    sign: str
    words: str
    kind: str = ""  # A "|" parts alternatives.
    options: dict[str, str] = field(default_factory=dict)
    optional: bool = False
    line: str = ""


@dataclass
class Turn:
    say: str
    wants: list[Want] = field(default_factory=list)  # With those of earlier turns that still hold.
    says: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    least: int = 1
    most: int | None = None
    asks: bool = False


@dataclass
class Case:
    kind: str
    name: str
    life: str
    turns: list[Turn] = field(default_factory=list)

    def __str__(self):
        return f"{self.kind}/{self.name} {self.life}"


def load():
    """Return all conversations."""
    return [case for file in sorted(FOLDER.glob("*.txt")) for case in parse(file.stem, file.read_text())]


def chosen(only="", sample=None, seed=0):
    """Return those whose names match `only`, or a sample of them that is even over the kinds."""
    found, by_kind = [case for case in load() if re.search(only, str(case))], defaultdict(list)
    if sample is None:
        return found
    for case in random.Random(seed).sample(found, len(found)):
        by_kind[case.kind].append(case)
    return [case for cases in zip_longest(*by_kind.values()) for case in cases if case][:sample]


def parse(kind, text):
    """Return the conversations in a file's text."""
    cases = []
    for line in filter(None, text.splitlines()):
        mark, _, rest = line.partition(" ")
        if mark == "##":
            cases.append(Case(kind, *rest.split()))
        elif mark == ">":
            cases[-1].turns.append(Turn(rest))
        else:
            _add_line(cases[-1].turns[-1], mark, rest)
    for case in cases:
        earlier = []
        for turn in case.turns:
            restated = {want.words for want in turn.wants}
            kept = [want for want in earlier if want.words not in restated]
            turn.wants = earlier = kept + [want for want in turn.wants if want.sign != "="]
    return cases


def _add_line(turn, mark, rest):
    match mark:
        case "|":
            turn.say += f"\n{rest}"
        case "says" | "never":
            setattr(turn, mark, rest.split("; "))
        case "least" | "most":
            setattr(turn, mark, int(rest))
        case "asks":
            turn.asks = True
        case _:
            turn.wants.append(_want(mark, rest))


def _want(mark, rest):
    subject, *parts = rest.split("; ")
    kind, _, words = subject.rpartition(": ")
    options = dict(part.partition(" ")[::2] for part in parts)
    if not re.fullmatch(r"\??[-+~*=]", mark) or options.keys() - OPTIONS:
        raise ValueError(f"Cannot read the line {mark} {rest}. The top of cases.py has the forms.")
    return Want(mark[-1], words, kind, options, mark.startswith("?"), f"{mark} {rest}")
