"""A sample day in fast motion. The data is made up, and the assistant that acts on it is the real one."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from email.utils import format_datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import icalendar

from bot.service.runtime import Runtime
from core.events import Event, Input, Status, Upload
from core.features.mail import Incoming, MailReport, Post
from core.features.sources.actions import SourceReport
from core.features.weather.forecast import HOUR, Forecast, Hour
from core.nudging.writer import Draft
from core.profile import DAY
from core.store.tables import Delivery, Kind
from scheduler.clocks import VirtualClock

CHANNEL = "terminal"
CALENDAR, FEED = "calendar.ics", "feed.xml"

_SET_UP = (
    "/profile interests astronomy",
    "/list todo add send the insurance form by today",
    "/list shopping add oat milk\nlemons\nbasil",
    "/brief 07:30",
)
# Each is a title, a number of days from now, the hour at which it starts, and its length in hours.
_EVENTS = (("Team meeting", 0, 9.5, 1), ("Design review", 0, 14, 2), ("Picnic with Ana", 1, 13, 2))
_ITEMS = ("A new comet is bright enough to see with binoculars", "Ten sofas for small flats")
_MAILS = (
    (
        "Ana Ruiz",
        "ana@example.org",
        "Picnic",
        "Could you let me know by tomorrow if your sister is coming too?",
    ),
    (
        "Sample Sofas",
        "offers@example.com",
        "Sofas at half price",
        "Order today and save 50% on all our sofas!",
    ),
)
_LETTER = """Oakfield School
Dear parents,
Our class trip to the science museum is on {trip.day} {trip:%B} at 8:45.
Please return the signed consent form by {due.day} {due:%B}."""


class PlainWriter:
    """For a run with no language model. Each opening goes out in its plain wording."""

    def write(self, event: Event, draft: Draft) -> None:
        draft.text = draft.choice.opening.fact or None


class Demo:
    def __init__(self, folder: Path, zone: str, show: Callable[[str], None]) -> None:
        self._midnight = datetime.combine(datetime.now(ZoneInfo(zone)).date(), time(), ZoneInfo(zone))
        self._clock = VirtualClock(self._at(6))
        self._ids = count()
        self._show = show
        self._is_set_up = False
        (folder / CALENDAR).write_bytes(self._calendar())
        (folder / FEED).write_text(self._feed(), encoding="utf-8")

    def play(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._user = runtime.store.enrol(CHANNEL, "", self._clock.now(), runtime.settings.timezone).id
        runtime.watcher.patience = 10
        runtime.start(self._clock, lambda user: True, self._deliver)
        for line in _SET_UP:
            self._say(line)
        self._is_set_up = True
        day: list[tuple[float, Callable[[], None]]] = [
            (7, self._fetch_mail),  # The first fetch is no news.
            (7.25, partial(self._fetch_mail, *_MAILS)),
            (8.5, partial(self._status, "working")),
            (12.5, partial(self._status, "on my lunch break")),
            (13.25, partial(self._status, "working")),
            (13.5, partial(self._say, "I've sent the insurance form")),
            (15, self._forecast_rain),
            (17.5, partial(self._status, "at the supermarket")),
            (18.5, partial(self._status, "relaxing at home")),
            (20.5, self._hand_in_letter),
            (20.5, partial(self._say, "yes")),
            (21.5, partial(self._say, "/why")),
        ]
        for hour, step in day:
            self._clock.move_to(self._at(hour))
            step()

    def _say(self, text: str) -> None:
        self._print("You:", text)
        self._runtime.receive(Input(**self._header(), text=text))

    def _status(self, text: str) -> None:
        self._print("", f"({text})")
        self._runtime.assistant.handle(Status(**self._header(), text=text, source="demo", holds=DAY))

    def _fetch_mail(self, *mails: tuple[str, str, str, str]) -> None:
        post = Post([Incoming(mail[1], self._clock.now(), *mail) for mail in mails], cursor=str(len(mails)))
        self._runtime.assistant.handle(MailReport(**self._header(), key="mail/demo", post=post))

    def _hand_in_letter(self) -> None:
        self._print("You:", "📎 school-letter.pdf")
        text = _LETTER.format(trip=self._midnight + 12 * DAY, due=self._midnight + 5 * DAY)
        self._runtime.receive(Input(**self._header(), text="", upload=Upload(text=text)))
        self._runtime.work_off()
        self._deliver()

    def _forecast_rain(self) -> None:
        hours = [Hour(self._at(hour).astimezone(UTC), 14, 2.0 * (36 <= hour < 40), 80) for hour in range(48)]
        forecast = Forecast(place="", hours=hours)
        self._runtime.assistant.handle(
            SourceReport(**self._header(), source="weather", key="weather/demo", forecast=forecast)
        )

    def _deliver(self) -> None:
        while message := self._runtime.outbox.take([self._user], self._clock.now()):
            self._runtime.outbox.settle(message, Delivery.DONE)
            if message.kind == Kind.NUDGE:
                labels = " ".join(f"[{label}]" for row in self._runtime.keyboard(message) for label, _ in row)
                self._print("💡", f"{message.text}\n{labels}")
            else:
                self._print("Tact:", message.text)

    def _print(self, speaker: str, text: str) -> None:
        if self._is_set_up:
            now = self._clock.now().astimezone(self._midnight.tzinfo)
            first, *rest = f"{speaker} {text}".strip().split("\n")
            self._show("\n".join([f"{now:%H:%M}  {first}", *(f"          {line}" for line in rest if line)]))

    def _calendar(self) -> bytes:
        calendar = icalendar.Calendar.new()
        for title, days, hour, hours in _EVENTS:
            starts = (self._at(hour) + days * DAY).astimezone(UTC)
            calendar.add_component(
                icalendar.Event.new(summary=title, start=starts, end=starts + hours * HOUR)
            )
        return bytes(calendar.to_ical())

    def _feed(self) -> str:
        items = "".join(
            f"<item><title>{title}</title><link>https://example.org/{number}</link>"
            f"<pubDate>{format_datetime(self._at(11))}</pubDate></item>"
            for number, title in enumerate(_ITEMS, start=1)
        )
        return f'<rss version="2.0"><channel><title>The Sample Times</title>{items}</channel></rss>'

    def _at(self, hour: float) -> datetime:
        return self._midnight + timedelta(hours=hour)

    def _header(self) -> dict[str, Any]:
        return {"user": self._user, "id": f"demo/{next(self._ids)}", "at": self._clock.now()}
