"""Switching a source on and off, and taking in what one says."""

from collections.abc import Sequence

from pydantic import Field

from core.actions import Action, Done, Outcomes, Show
from core.errors import InputError
from core.events import Event
from core.features import agenda
from core.features.sources import setups
from core.features.sources.setups import LABELS, LAPTOP, POLLED, WEBHOOK
from core.i18n import tr
from core.status import readings, situation
from core.status.readings import Priority, Reading
from core.store import Turn


class SourceReport(Event):
    """What a source says now."""

    source: str
    reading: Reading | None = None
    plans: Sequence[agenda.Planned] | None = None  # All that it knows of, if they have changed.
    may_be_late: bool = False  # A phone queues its posts, so a later one may have arrived already.


class ShowSources(Action):
    def run(self, turn: Turn) -> Outcomes:
        text = tr(
            "Sources that you have set: {names}\n\n"
            "/source calendar URL\n/source activitywatch URL\n/source homeassistant URL TOKEN ENTITY…\n"
            "/source webhook\n/source discord\n\nTo stop one: /source calendar off",
            names=", ".join(tr(LABELS[one]) for one in turn.user.sources) or tr("none"),
        )
        return Show(text)


class ConnectSource(Action):
    name: str
    setup: str = Field(repr=False)  # For the webhook, its new token.

    def run(self, turn: Turn) -> Outcomes:
        if self.name in POLLED:
            setups.check(self.name, self.setup)
        turn.user.sources = turn.user.sources | {self.name: self.setup}
        if self.name == WEBHOOK:
            text = tr("Your webhook token, in place of any earlier one:\n{token}", token=self.setup)
            return Done(text, summary=tr("A new webhook token"))
        return Done(tr("{name} is on. In a minute, /status shows what it says.", name=tr(LABELS[self.name])))


class DisconnectSource(Action):
    name: str

    def run(self, turn: Turn) -> Outcomes:
        if self.name not in turn.user.sources:
            raise InputError(
                tr("You have not set that source. One from the server's settings is changed there.")
            )
        turn.user.sources = {name: setup for name, setup in turn.user.sources.items() if name != self.name}
        for source in [WEBHOOK, LAPTOP] if self.name == WEBHOOK else [self.name]:
            situation.read(turn, source, Reading("", turn.at, turn.at, Priority.ASIDE))
        agenda.sync(turn, self.name, [])
        return Done(tr("{name} is off.", name=tr(LABELS[self.name])))


def take_in(turn: Turn, report: SourceReport) -> None:
    if reading := report.reading:
        last = readings.last(turn, report.source)
        if not (report.may_be_late and last and reading.since < last.seen <= turn.at):
            situation.read(turn, report.source, reading)
    if report.plans is not None:
        agenda.sync(turn, report.source, report.plans)
