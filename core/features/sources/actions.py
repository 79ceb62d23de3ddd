"""Switching a source on and off, and taking in what one says."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from pydantic import Field

from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.answers import Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.errors import InputError, TactError
from core.events import Event
from core.features import agenda, beliefs, mail, news, weather
from core.features.sources import setups
from core.features.sources.setups import CALENDAR, FEED, LABELS, LAPTOP, POLLED, SEVERAL, WEATHER, WEBHOOK
from core.language.i18n import mark, tr
from core.status import readings, situation
from core.status.readings import Priority, Reading
from core.store import Turn, source_health, sources
from core.store.source_health import Attempt

SourceName = Literal[
    "feed",
    "calendar",
    "weather",
    "caldav",
    "carddav",
    "mail",
    "activitywatch",
    "homeassistant",
    "webhook",
    "discord",
]


class SourceReport(Event):
    """What a source says now."""

    source: str
    reading: Reading | None = None
    may_be_late: bool = False  # A phone queues its posts, so a later one may have arrived already.
    key: str = ""  # Of the source that the rest is from.
    attempt: Attempt | None = None
    calendars: Mapping[str, Sequence[agenda.Planned] | None] | None = None  # See `agenda.sync`.
    flaws: agenda.Flaws = agenda.Flaws()
    forecast: weather.Forecast | None = None


class SourcesInUse(Event):
    """The keys of all of a user's sources. What any other has brought is dropped."""

    keys: dict[str, str]  # Each with its host.
    mail_waits_for: str = ""  # The host of a hosted model that the user has not allowed to see their mail.


class ChangeSource(Request):
    """Connect a feed or calendar by its address, or set the town for the weather; or stop any source."""

    effect = Effect.UNDOABLE

    name: SourceName
    setup: str = Field(repr=False, description='An address, a town, "off", or "off 2" for the second')

    def actions(self, scene: Scene) -> list[Action]:
        if off := re.fullmatch(r"off(?: #?([0-9]{1,3}))?", self.setup, re.IGNORECASE):
            return [DisconnectSource(name=self.name, number=int(off[1]) if off[1] else None)]
        if scene.by_model and self.name not in (FEED, CALENDAR, WEATHER):
            raise InputError(f"That may take a secret, so the user has to type it: /source {self.name} …")
        return [
            ConnectSource(name=self.name, setup=scene.turn.secret if self.name == WEBHOOK else self.setup)
        ]


class Follow(Request):
    """Subscribe to a site or a feed by its address, or to the news on a topic."""

    label: ClassVar[str] = "follow"
    title: ClassVar[str] = mark("Follow")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        if site := setups.site_in(scene.text):
            return [ConnectSource(name=FEED, setup=site)]
        text = tr(
            "I'll look out for {topic} in your feeds. To add one: /source feed ADDRESS", topic=self.topic
        )
        noted = beliefs.Remember(sentence="", kind="like", thing=self.topic, quote=scene.message)
        return [noted, Tell(text=text)] if self.topic else []


class ShowSources(Action):
    def run(self, turn: Turn) -> Outcomes:
        how = tr(
            "/source calendar URL\n/source caldav URL USER PASSWORD\n/source feed URL\n/source weather TOWN\n"
            "/source mail ADDRESS APP-PASSWORD [SERVER]\n/source carddav URL USER PASSWORD\n"
            "/source activitywatch URL\n/source homeassistant URL TOKEN ENTITY…\n"
            "/source webhook\n/source discord\n\nTo stop one: /source calendar off, or /source feed off 2"
        )
        return Show(f"{describe(turn)}\n\n{how}")


class ConnectSource(Action):
    name: str
    setup: str = Field(repr=False)  # For the webhook, its new token.
    found: str = ""  # For the weather, what the look-up of the town gave, as a sentence.

    def preview(self, turn: Turn) -> str:
        return f"{tr(LABELS[self.name])}: {', '.join(self._checked())}"

    def run(self, turn: Turn) -> Outcomes:
        given = self._checked()
        if self.name == WEATHER and not self.found and setups.coordinates(given[0]) is None:
            return LookUpTown(place=given[0]).run(turn)
        before = turn.user.sources.get(self.name)
        earlier = setups.each(turn.user.sources, self.name) if self.name in SEVERAL else []
        kept = list({setups.key(self.name, one): one for one in [*earlier, *given]}.values())
        if len(kept) > setups.MOST:
            raise InputError(tr("I read {n} of those at most. /source shows how to stop one.", n=setups.MOST))
        turn.user.sources = turn.user.sources | {self.name: "\n".join(kept)}
        if self.name == WEBHOOK:
            text = tr("Your webhook token, in place of any earlier one:\n{token}", token=self.setup)
            return Done(text, summary=tr("A new webhook token"))
        lines = self._confirmation(turn, len(kept))
        if self.name == WEATHER and before not in (None, given[0]):
            lines.append(tr("Before: {setting}.", setting=before))
        return Done(" ".join(lines))

    def _checked(self) -> list[str]:
        given = setups.split(self.name, self.setup)
        for setup in given if self.name in POLLED else ():
            setups.check(self.name, setup)
        return given

    def _confirmation(self, turn: Turn, count: int) -> list[str]:
        if self.name == FEED:
            lines = [tr("I'll read that feed, and pass on what is new and close to your interests.")]
            if not news.followed(turn):
                lines.append(tr("I know none of those yet: name some with /profile interests."))
        elif self.name == mail.MAIL:
            lines = [
                tr(
                    "I'll read that mailbox, and never mark or send anything. In a minute, /mail shows "
                    "what needs you. Please delete your message, since it holds the password."
                )
            ]
        elif self.name == WEATHER:
            lines = [
                self.found
                or tr("I'll check the forecast there, and speak up when it changes one of your plans.")
            ]
        else:
            lines = [tr("{name} is on. In a minute, /status shows what it says.", name=tr(LABELS[self.name]))]
        return [*lines, tr("That makes {n}, which /source lists.", n=count)] if count > 1 else lines


class LookUpTown(SlowAction):
    """Find a town before it becomes the user's place for the weather, and say which one it is."""

    effect = Effect.READ  # What it returns makes the change.

    place: str

    def fetch(self, event: Event, services: weather.Services) -> Show | Action:
        try:
            if (town := services.forecaster.locate(self.place)) is None:
                return Show(tr(weather.NO_SUCH_TOWN))
            text = tr("I'll check the forecast for {place}, and speak up when it changes one of your plans.")
            found = text.format(place=town)
        except TactError as error:
            text = tr("I have kept “{place}”, but I have no forecast for it yet, and will try again. {cause}")
            found = text.format(place=self.place, cause=error)
        return ConnectSource(name=WEATHER, setup=self.place, found=found)


class DisconnectSource(Action):
    name: str
    number: int | None = None  # Its place among those of its kind. Without one, all of them.

    def run(self, turn: Turn) -> Outcomes:
        known = setups.each(turn.user.sources, self.name)
        if self.name not in turn.user.sources or (
            self.number is not None and not 0 < self.number <= len(known)
        ):
            raise InputError(
                tr("You have not set that source. One from the server's settings is changed there.")
            )
        rest = [one for place, one in enumerate(known, start=1) if self.number not in (None, place)]
        others = {name: setup for name, setup in turn.user.sources.items() if name != self.name}
        turn.user.sources = others | {self.name: "\n".join(rest)} if rest else others
        for source in [WEBHOOK, LAPTOP] if self.name == WEBHOOK else [setups.reads_as(self.name)]:
            situation.read(turn, source, Reading("", turn.at, turn.at, Priority.ASIDE))
        name = tr(LABELS[self.name])
        return Done(tr("{name} is off.", name=f"{name} {self.number}" if rest else name))


def describe(turn: Turn) -> str:
    """List the user's own sources, without their secrets."""
    names = ", ".join(tr(LABELS[name]) for name in turn.user.sources) or tr("none")
    numbered = [
        f"{name} {number}: {setups.host(setup)}"
        for name in SEVERAL
        for number, setup in enumerate(setups.each(turn.user.sources, name), start=1)
    ]
    return "\n".join([tr("Sources that you have set: {names}", names=names), *numbered])


def take_in(turn: Turn, report: SourceReport) -> None:
    if reading := report.reading:
        last = readings.last(turn, report.source)
        if not (report.may_be_late and last and reading.since < last.seen <= turn.at):
            situation.read(turn, report.source, reading)
    if report.attempt:
        source_health.note(turn, report.key, report.attempt)
    if report.calendars is not None:
        agenda.sync(turn, report.key, report.calendars)
        agenda.keep_flaws(turn, report.key, report.flaws)
    if report.forecast is not None:
        weather.keep(turn, report.key, report.forecast)


def keep_only(turn: Turn, in_use: SourcesInUse) -> None:
    keys = in_use.keys
    source_health.keep_only(turn, keys)
    for state in sources.of_kind(turn):
        if state.key not in keys:
            turn.db.delete(state)
    agenda.keep_only(turn, [one for one in keys if setups.reads_as(sources.kind_of(one)) == agenda.CALENDAR])
    news.keep_only(turn, keys)
    mail.wait_for_consent(turn, in_use.mail_waits_for)
    mail.keep_only(turn, keys)
