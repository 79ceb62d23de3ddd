"""Rain, snow, a gale or heat on an outdoor event, and frost before an early start."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from core.features import agenda
from core.features.agenda import Appointment
from core.features.weather import forecast, units
from core.features.weather.forecast import ATTRIBUTION, HOUR, Forecast, Hour
from core.features.weather.units import Scale
from core.language import words
from core.language.i18n import tr
from core.language.meanings import Closeness, kind_of
from core.openings import PRESSING, Opening
from core.profile import DAY
from core.store import Turn

AHEAD = timedelta(hours=30)
GALE = 60  # km/h, in gusts.
HEAT = 33  # °C
EARLY = 9  # O'clock


def openings(turn: Turn) -> list[Opening]:
    stored = forecast.stored(turn)
    if stored is None:
        return []
    events = agenda.appointments_between(turn, turn.at, turn.at + AHEAD)
    coming = [one for one in events if one.subject and not one.finished and _start(one) > turn.at]
    return [opening for event in coming for opening in _for_event(turn, event, stored)]


def _for_event(turn: Turn, event: Appointment, stored: Forecast) -> Iterator[Opening]:
    hours, scale = stored.hours, turn.profile.units
    starts = _start(event)
    ends = starts + 8 * HOUR if event.all_day else max(event.ends, starts + HOUR / 2)
    when = agenda.near_time(turn, starts, with_clock=not event.all_day)

    def opening(
        occasion: str, fact: str, settings: tuple[str, ...], since: datetime | None = None
    ) -> Opening:
        name = f"matter#{event.id}"
        return Opening(
            reason="weather",
            key=f"weather-{name}/{occasion}/{starts:%Y%m%d}",
            subject=event.subject,
            fact=f"{fact}.{_which_place(event, stored)}",
            source="Open-Meteo",
            link=ATTRIBUTION,
            worth=PRESSING,
            since=since,
            until=starts,
            holds=partial(_is_in, settings, event.subject, event.place),
            named=[name],
            outside=event.outside,
            in_brief=True,
        )

    if trouble := _trouble([one for one in hours if starts - HOUR <= one.at < ends], scale):
        text = tr("{weather} is forecast for “{subject}” {when}")
        yield opening(
            "outdoors", text.format(weather=trouble, subject=event.subject, when=when), ("outdoors",)
        )
    before = [one.temperature for one in hours if starts - 3 * HOUR < one.at <= starts]
    coldest = min((one for one in before if one is not None), default=1)
    if coldest <= 0 and not event.all_day and starts.astimezone(turn.profile.zone).hour < EARLY:
        text = tr("Frost is forecast ({degrees}) before “{subject}” {when}, so allow extra time")
        fact = text.format(degrees=units.temperature(coldest, scale), subject=event.subject, when=when)
        yield opening("frost", fact, ("road", "outdoors"), agenda.evening_before(turn, event))


def _which_place(event: Appointment, stored: Forecast) -> str:
    """Say where the forecast is for, if the event has a place that may lie elsewhere."""
    if not event.place or (stored.town and words.names(event.place, stored.town)):
        return ""
    return " " + tr("That is the forecast for {place}.", place=stored.town or tr("your own place"))


def _trouble(hours: list[Hour], scale: Scale) -> str:
    if any(one.is_snowy for one in hours):
        return tr("Snow")
    if any(one.is_wet for one in hours):
        return tr("Rain")
    if (gusts := max((one.gusts or 0 for one in hours), default=0)) >= GALE:
        return tr("Wind of up to {speed}", speed=units.speed(gusts, scale))
    if (hottest := max((one.temperature or 0 for one in hours), default=0)) >= HEAT:
        return tr("Heat of {degrees}", degrees=units.temperature(hottest, scale))
    return ""


def _start(event: Appointment) -> datetime:
    """A calendar's whole day is taken to begin at ten."""
    return (
        event.starts + 10 * HOUR
        if event.all_day and event.ends - event.starts >= DAY - HOUR
        else event.starts
    )


def _is_in(settings: tuple[str, ...], subject: str, place: str, closeness: Closeness) -> bool:
    """An event whose place is a link is a call."""
    text = ", ".join(filter(None, [subject, place]))
    said = next((one for one in ("indoors", "outdoors") if words.names(text, one)), None)
    return "://" not in place and (said or kind_of(text, "setting", closeness)) in settings
