"""The forecast for the user's place or any town: in words for a person, and by the hour for a model."""

from collections.abc import Sequence
from datetime import date, datetime, timezone, tzinfo
from itertools import islice
from typing import Protocol

from pydantic import Field, JsonValue

from core.actions import Action, Effect, Show
from core.actions.fields import TimePhrase
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.slow import SlowAction
from core.errors import InputError, TactError
from core.events import Event
from core.features import agenda
from core.features.weather import forecast, questions, units
from core.features.weather.forecast import ATTRIBUTION, DAYS, HOUR, WEATHER, Forecast, Forecaster, Hour
from core.features.weather.questions import Place
from core.features.weather.units import Scale
from core.language import words
from core.language.i18n import tr
from core.language.text import flatten, upper_first
from core.language.times import finding, wording
from core.profile import DAY
from core.store import Store, Turn, source_health

BY_THE_HOUR = 3  # Days. Of more, a model gets a line for each.
MOST_NAMED = 7  # Days in the answer to a question.
WINDY = 40  # km/h, in gusts.


class Services(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def forecaster(self) -> Forecaster: ...


class Weather(SlowAction, Request):
    """Get the weather forecast by the hour, for any town and any of the next 14 days."""

    effect = Effect.READ

    place: str = Field(default="", description="A town. Leave it out for the user's own")
    when: TimePhrase = ""

    @property
    def is_outbound(self) -> bool:
        return bool(self.place)

    def actions(self, scene: Scene) -> list[Action]:
        is_home = _is_home(Place(self.place, is_sure=True), forecast.stored(scene.turn))
        return [self.with_(place="") if is_home or questions.means_here(self.place) else self]

    def fetch(self, event: Event, services: Services) -> Show:
        with services.store.turn(event.user, event.at) as turn:
            now, language = turn.local, turn.user.language
        days = []
        if self.when:
            if not (stretch := finding.stretch(self.when, now, language)):
                raise InputError(tr("Give a time, such as: tomorrow at 9."))
            days = _days_of(*stretch)
        places = [Place(self.place, is_sure=True)] if self.place else []
        return _outlook(services.store, services.forecaster, event, places, days)


def outlook(store: Store, forecaster: Forecaster, event: Event, question: str) -> str:
    """Give the forecast for the places and days that a question names."""
    with store.turn(event.user, event.at) as turn:
        places, days = questions.places(question, turn.local), _days_named(turn, question)
    return _outlook(store, forecaster, event, places, days, units.named(question)).text


def at_home(turn: Turn, text: str = "") -> list[str]:
    """Return a model's line on the stored forecast for today, tomorrow and the days that the text names."""
    if (home := forecast.stored(turn)) is None:
        return []
    days = sorted({turn.today, turn.today + DAY, *_days_named(turn, text)})
    lines = _lines(turn, home, days, turn.profile.zone, turn.profile.units)
    return [f"The weather forecast for {home.town or 'here'}. {'. '.join(lines)}."] if lines else []


def by_day(turn: Turn, count: int) -> dict[date, str]:
    """Return a line on the stored forecast for each of so many days from today, as far as it reaches."""
    home, days = forecast.stored(turn), (turn.today + ahead * DAY for ahead in range(count))
    lines = {day: _lines(turn, home, [day], turn.profile.zone, turn.profile.units) for day in days if home}
    return {day: its[0] for day, its in lines.items() if its}


def _days_named(turn: Turn, text: str) -> list[date]:
    """Return the days of the times in a text, or else the day of the event that it speaks of."""
    folded = finding.fold(flatten(text[:500]))
    days: list[date] = []
    for start, end, when in finding.runs(folded, turn.local):
        stretch = finding.stretch(folded[start:end], turn.local)
        whole = _days_of(*stretch) if stretch else []
        days += whole if len(whole) > 2 else (when and when.days) or ()
    if days:
        return list(dict.fromkeys(days))[:MOST_NAMED]
    keys, events = (
        set(words.distinctive(text)),
        agenda.appointments_between(turn, turn.at, turn.at + DAYS * DAY),
    )
    named = (event for event in events if keys.intersection(words.stems(event.subject)))
    return [max(event.starts, turn.at).astimezone(turn.profile.zone).date() for event in islice(named, 1)]


def _days_of(start: datetime, end: datetime) -> list[date]:
    first, last = start.date(), max(start, end - HOUR).date()
    return [first + n * DAY for n in range(min((last - first).days + 1, 2 * DAYS))]


def _outlook(
    store: Store,
    forecaster: Forecaster,
    event: Event,
    places: Sequence[Place],
    days: Sequence[date],
    scale: Scale | None = None,
) -> Show:
    """Without places it is for the user's own, and without days for today and tomorrow."""
    with store.turn(event.user, event.at) as turn:
        home = forecast.stored(turn)
    found = [answer for place in places if (answer := _fetched(place, home, forecaster))]
    lines: list[str] = []
    hourly: dict[str, JsonValue] = {}
    with store.turn(event.user, event.at) as turn:
        scale, answers = scale or turn.profile.units, found or [home or _why_none(turn)]
        for answer in answers:
            if isinstance(answer, str):
                lines.append(answer)
                continue
            # Another town's forecast is on that town's clock.
            is_abroad = answer is not home and answer.utc_offset != turn.local.utcoffset()
            zone = timezone(answer.utc_offset) if is_abroad else turn.profile.zone
            today = turn.at.astimezone(zone).date()
            wanted = days or [today, today + DAY]
            place = tr("{place} (local time)", place=answer.label) if is_abroad else answer.label
            if by_day := _lines(turn, answer, wanted, zone, scale):
                lines += [
                    tr("The forecast for {place}:", place=place) if place else tr("At your place:"),
                    *by_day,
                ]
            if not by_day or not _hours_on(turn, answer, max(wanted), zone):
                lines.append(tr("My forecast does not reach that day."))
            for source in source_health.of_kinds(turn, WEATHER):
                if answer is home and source.trouble:
                    lines.append(tr("⚠️ I could not renew this forecast. {cause}", cause=source.trouble))
            for day in wanted if len(wanted) <= BY_THE_HOUR else ():
                hours = _hours_on(turn, answer, day, zone)
                hourly[f"{day:%A %Y-%m-%d}"] = "; ".join(_hour(hour, zone, scale) for hour in hours)
    if any(isinstance(answer, Forecast) for answer in answers):
        lines.append(tr("From {source}", source=f"Open-Meteo {ATTRIBUTION}"))
    text = "\n".join(lines)
    return Show(text, data={"summary": text, **hourly})


def _is_home(place: Place, home: Forecast | None) -> bool:
    return bool(home and home.town and "," not in place.name and place.is_called(home.town))


def _fetched(place: Place, home: Forecast | None, forecaster: Forecaster) -> Forecast | str | None:
    """Give the place's forecast, or why there is none. None if the words name no place after all."""
    if _is_home(place, home):
        return home
    try:
        found = next(filter(None, map(forecaster.forecast, place.spellings)), None)
    except TactError as error:
        return tr("I can't get the forecast for {place}. {cause}", place=place.name, cause=error)
    if place.is_sure:
        return found or tr("I found no town called “{place}”. Check the spelling.", place=place.name)
    return found if found and place.is_called(found.town) else None


def _why_none(turn: Turn) -> str:
    for source in source_health.of_kinds(turn, WEATHER):
        return tr("I have no current forecast. {cause}", cause=source.trouble or tr("Ask again in a minute."))
    return tr(
        "I don't know. I have no live data on the weather until you name your town: /source weather TOWN"
    )


def _hours_on(turn: Turn, found: Forecast, day: date, zone: tzinfo) -> list[Hour]:
    """Return those that are not over."""
    return [
        hour for hour in found.hours if hour.at > turn.at - HOUR and hour.at.astimezone(zone).date() == day
    ]


def _lines(turn: Turn, found: Forecast, days: Sequence[date], zone: tzinfo, scale: Scale) -> list[str]:
    today = turn.at.astimezone(zone).date()
    summaries = ((day, _summary(_hours_on(turn, found, day, zone), zone, scale)) for day in days)
    return [f"{upper_first(wording.day(day, today))}: {summary}" for day, summary in summaries if summary]


def _summary(hours: list[Hour], zone: tzinfo, scale: Scale) -> str:
    degrees = [units.degrees(hour.temperature, scale) for hour in hours if hour.temperature is not None]
    if not degrees:
        return ""
    span = tr("{low} to {high} {unit}", low=min(degrees), high=max(degrees), unit=units.symbol(scale))
    wet = [hour for hour in hours if hour.is_wet or hour.is_snowy]
    if not wet:
        return f"{span}, {tr('dry')}"
    since, until = (f"{edge.astimezone(zone):%H:%M}" for edge in (wet[0].at, wet[-1].at + HOUR))
    falls = tr("Snow") if any(hour.is_snowy for hour in wet) else tr("Rain")
    return f"{span}. " + tr("{weather} between {since} and {until}", weather=falls, since=since, until=until)


def _hour(hour: Hour, zone: tzinfo, scale: Scale) -> str:
    """Describe an hour to a model, as in "14:00 12 °C rain 1.5 mm"."""
    parts = [f"{hour.at.astimezone(zone):%H:%M}"]
    if hour.temperature is not None:
        parts.append(units.temperature(hour.temperature, scale))
    if hour.is_wet or hour.is_snowy:
        parts.append("snow" if hour.is_snowy else "rain")
        parts += [f"{hour.precipitation:g} mm"] if hour.precipitation else []
    if hour.gusts and hour.gusts >= WINDY:
        parts.append(f"gusts {units.speed(hour.gusts, scale)}")
    return " ".join(parts)
