"""Switching a source on and off, and taking in what one says."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from core.actions import Action, Done, Outcomes, Show
from core.errors import InputError
from core.events import CheckPlace, Event
from core.features import agenda, news, weather
from core.features.sources import setups
from core.features.sources.setups import FEED, LABELS, LAPTOP, POLLED, SEVERAL, WEATHER, WEBHOOK
from core.language.i18n import tr
from core.status import readings, situation
from core.status.readings import Priority, Reading
from core.store import Turn, source_health, sources
from core.store.source_health import Attempt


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


class ShowSources(Action):
    def run(self, turn: Turn) -> Outcomes:
        names = ", ".join(tr(LABELS[one]) for one in turn.user.sources) or tr("none")
        numbered = [
            f"{name} {number}: {setups.host(setup)}"
            for name in SEVERAL
            for number, setup in enumerate(setups.each(turn.user.sources, name), start=1)
        ]
        how = tr(
            "/source calendar URL\n/source caldav URL USER PASSWORD\n/source feed URL\n/source weather TOWN\n"
            "/source activitywatch URL\n/source homeassistant URL TOKEN ENTITY…\n"
            "/source webhook\n/source discord\n\nTo stop one: /source calendar off, or /source feed off 2"
        )
        return Show("\n".join([tr("Sources that you have set: {names}", names=names), *numbered, "", how]))


class ConnectSource(Action):
    name: str
    setup: str = Field(repr=False)  # For the webhook, its new token.
    found: str = ""  # For the weather, what the look-up of the town gave, as a sentence.

    def run(self, turn: Turn) -> Outcomes:
        given = setups.split(self.name, self.setup)
        for setup in given if self.name in POLLED else ():
            setups.check(self.name, setup)
        if self.name == WEATHER and not self.found and setups.coordinates(given[0]) is None:
            turn.defer(CheckPlace, place=given[0])
            return []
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

    def _confirmation(self, turn: Turn, count: int) -> list[str]:
        if self.name == FEED:
            lines = [tr("I'll read that feed, and pass on what is new and close to your interests.")]
            if not news.followed(turn):
                lines.append(tr("I know none of those yet: name some with /profile interests."))
        elif self.name == WEATHER:
            lines = [
                self.found
                or tr("I'll check the forecast there, and speak up when it changes one of your plans.")
            ]
        else:
            lines = [tr("{name} is on. In a minute, /status shows what it says.", name=tr(LABELS[self.name]))]
        return [*lines, tr("That makes {n}, which /source lists.", n=count)] if count > 1 else lines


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


def keep_only(turn: Turn, keys: Mapping[str, str]) -> None:
    source_health.keep_only(turn, keys)
    for state in sources.of_kind(turn):
        if state.key not in keys:
            turn.db.delete(state)
    agenda.keep_only(turn, [one for one in keys if setups.reads_as(sources.kind_of(one)) == agenda.CALENDAR])
    news.keep_only(turn, keys)
