"""A case: what is stored beforehand, what is said, and what must then be stored or shown."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from benchmarks.requests.times import Time

OWN = Path(__file__).parents[1] / "cases" / "requests.jsonl"


class Role(StrEnum):
    REQUEST = "request"
    UNRELATED = "unrelated"  # It must change nothing.
    OPTIONAL = "optional"  # A change is right, and so is none.
    UNSEEDED = "unseeded"  # The judge cannot work out what it refers to.


@dataclass(frozen=True)
class Thing:
    """Something stored: a reminder, item, event, belief, status, setting, pause or other row."""

    kind: str
    text: str
    at: datetime | None = None  # On the user's clock.
    details: dict = field(default_factory=dict)


@dataclass
class Want:
    """One change that must happen."""

    verb: str  # added, changed or removed
    kind: str  # A "|" parts alternatives, here and in `text` and `details`.
    target: str | None = None  # The seeded text of what is changed or removed.
    text: str | None = None  # The words that the result has.
    besides: str = ""  # Further words that it may have.
    part_of: str | None = None  # With no labelled subject: the line that its text is a part of.
    time: Time | None = None
    details: dict = field(default_factory=dict)
    many: bool = False  # Several changes may meet it.
    optional: bool = False

    def __str__(self):
        return " ".join(str(one) for one in vars(self).values() if one)


@dataclass
class Case:
    say: list[str]
    role: Role = Role.REQUEST
    seed: list[Thing] = field(default_factory=list)
    wants: list[Want] = field(default_factory=list)
    shows: list[Thing] = field(default_factory=list)  # The last reply must hold one of these.
    may_ask: bool = False
    answer: str = ""  # To a question about the time.
    answered: list[Want] | None = None  # What is wanted after that answer.
    subject: str = ""  # The answer to "about what?", if the line leaves that open.
    source: str = ""
    intent: str = ""
    language: str = "en"
    number: int = 0  # Even ones are for development, odd ones for the test.


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def own():
    return [
        Case(
            say=line["say"],
            role=Role.REQUEST if "expect" in line or "shows" in line else Role.UNRELATED,
            seed=[_thing(**one) for one in line.get("seed", [])],
            wants=[_want(**one) for one in line.get("expect", [])]
            + [_want(**one, optional=True) for one in line.get("allow", [])],
            shows=[_thing("reply", line["shows"])] if "shows" in line else [],
            source="own",
            intent=line["intent"],
            language=line["language"],
            number=number,
        )
        for number, line in enumerate(lines(OWN))
    ]


def _thing(kind, text, at=None, **details):
    return Thing(kind, text, at and datetime.fromisoformat(at), details)


def _want(verb, kind, target=None, text=None, at=None, weekdays=(), many=False, optional=False, **details):
    time = None
    if at:
        moment = datetime.fromisoformat(at)
        clocks = [[moment.time()]] if "T" in at else []
        time = Time([[moment.date()]], clocks, repeats=weekdays != (), weekdays=list(weekdays))
    return Want(verb, kind, target, text, time=time, details=details, many=many, optional=optional)
