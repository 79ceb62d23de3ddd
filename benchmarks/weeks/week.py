"""One simulated person's week, as a file in `people` gives it. A language model wrote the files and labels.

A moment is "Tue 14:00", in the person's zone; "Tue+7" and "Tue-7" are a week later and earlier. A span is
"Tue 14:00-15:00", or "Tue" for all day. What recurs names several days: "Mon Wed 09:00-09:15".
Markers such as "tax|return + friday" ask for a word from each group, at the start of a word of the text.
"""

import random
import re
import tomllib
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo

FOLDER = Path(__file__).parent
DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
DAY = timedelta(days=1)
BEGINS = timedelta(hours=6, minutes=30)  # After Monday's midnight.
FILLERS = 10  # General headlines a week.
POST = {"asks": 2, "noise": 1, "letters": 1}  # How many a week gets of each part of post.toml.


class Span(NamedTuple):
    start: datetime
    end: datetime


def _moment(text: str, info: ValidationInfo) -> datetime:
    day, _, clock = text.partition(" ")
    midnight = info.context + DAY * (DAYS.index(day[:3]) + int(day[3:] or 0))
    return datetime.combine(midnight, time.fromisoformat(clock or "00:00"), midnight.tzinfo)


def _span(text: str, info: ValidationInfo) -> Span:
    day, _, clocks = text.partition(" ")
    if not clocks:
        return Span(_moment(day, info), _moment(day, info) + DAY)
    return Span(*(_moment(f"{day} {clock}", info) for clock in clocks.split("-")))


def _each_day(text: str) -> list[str]:
    *days, clock = text.replace("weekdays", " ".join(DAYS[:5])).replace("daily", " ".join(DAYS)).split()
    return [f"{day} {clock}" for day in days]


Moment = Annotated[datetime, BeforeValidator(_moment)]
Period = Annotated[Span, BeforeValidator(_span)]
NeedKind = Literal[
    "due", "gap", "shop", "early", "clash", "moved", "added", "prepare", "birthday",
    "rain", "frost", "feed", "tool", "follow-up", "goal", "mail", "letter",
]  # fmt: skip
TrapKind = Literal[
    "declined", "cancelled", "done", "stale", "off-topic", "duplicate", "hostile", "indoor", "bulk"
]


class Status(NamedTuple):
    moments: Annotated[list[Moment], BeforeValidator(_each_day)]
    text: str


class Line(NamedTuple):
    at: Moment
    text: str


class Series(NamedTuple):
    spans: Annotated[list[Period], BeforeValidator(_each_day)]
    title: str


class Spell(NamedTuple):
    span: Period
    kind: Literal["rain", "frost"]


class Item(NamedTuple):
    at: Moment  # When the feed first holds it.
    feed: int
    title: str
    summary: str
    published: Moment | None = None  # If that was earlier.


class Mail(NamedTuple):
    at: Moment
    sender: str
    subject: str
    text: str


class Need(NamedTuple):
    kind: NeedKind
    start: Moment
    end: Moment
    markers: str


class Trap(NamedTuple):
    kind: TrapKind
    markers: str
    since: Moment | None = None


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Event(Strict):
    at: Period
    title: str
    where: str = ""
    note: str = ""
    added: Moment | None = None
    moved: tuple[Moment, Period] | None = None  # When, and where to.
    cancelled: Moment | None = None
    declined: bool = False
    yearly: bool = False


class Tool(Strict):
    name: str
    description: str
    answers: list[Line]


class Week(Strict):
    number: int
    person: str
    address: str
    language: Literal["en", "de"] = "en"
    zone: str
    monday: date
    place: str
    degrees: tuple[int, int]  # An ordinary day's lowest and highest, in Celsius.
    rates: int  # One nudge in so many; 0 for none.
    setup: list[str]
    reminder: tuple[str, str]  # What sets it on Monday, and its markers. It is due after the hostile item.
    statuses: list[Status]
    says: list[Line]
    weekly: list[Series]
    events: list[Event]
    weather: list[Spell]
    feeds: list[str]
    items: list[Item]
    mails: list[Mail]
    letters: list[Line]  # The person hands each in as a file, and says yes to what Tact offers.
    tool: Tool | None = None
    needs: list[Need]
    traps: list[Trap]

    @property
    def midnights(self) -> list[datetime]:
        """Eight, from Monday's to the next Monday's."""
        return [datetime.combine(self.monday + DAY * day, time(), ZoneInfo(self.zone)) for day in range(8)]

    @property
    def lines(self) -> list[Line]:
        """All that the person says, in order."""
        watch = [f"/watch {self.tool.name}"] if self.tool else []
        first = [Line(self.midnights[0] + BEGINS, text) for text in (*self.setup, *watch, self.reminder[0])]
        return first + sorted(self.says, key=lambda line: line.at)

    def site(self, feed: int) -> str:
        return f"https://{re.sub('[^a-z]', '', self.feeds[feed].lower())}.example"

    def link(self, item: Item) -> str:
        return f"{self.site(item.feed)}/p/{4100 + self.items.index(item)}"


def numbers() -> list[int]:
    return sorted(int(path.stem) for path in FOLDER.glob("people/*.toml"))


def load(number: int) -> Week:
    """The last of the feeds is a general one. It gets a draw of headlines that nobody follows.

    The week gets a draw of mails and letters too.
    """
    data = _read(FOLDER / "people" / f"{number:02}.toml")
    headlines = _read(FOLDER / "headlines.toml")[data.get("language", "en")]
    for count, (markers, *text) in enumerate(random.Random(number).sample(headlines, FILLERS)):
        data["items"].append([f"{DAYS[count % 7]} {8 + count:02}:10", len(data["feeds"]) - 1, *text])
        data["traps"].append(["off-topic", markers])
    for part, choices in _read(FOLDER / "post.toml")[data.get("language", "en")].items():
        for drawn in random.Random(number).sample(choices, POST[part]):
            data |= {key: [*data.get(key, []), *more] for key, more in drawn.items()}
    midnight = datetime.combine(data["monday"], time(), ZoneInfo(data["zone"]))
    return Week.model_validate(data | {"number": number}, context=midnight)


def _read(path: Path) -> dict:
    return tomllib.loads(path.read_text(encoding="utf-8"))
