"""The answer to a question about the weather, at the user's place or in a town that it names."""

from datetime import timezone, tzinfo

from core.errors import TactError
from core.events import Event
from core.features.weather import forecast, questions, units
from core.features.weather.forecast import ATTRIBUTION, HOUR, WEATHER, Forecast, Forecaster, Hour
from core.features.weather.questions import Place
from core.features.weather.units import Scale
from core.language.i18n import tr
from core.language.text import flatten, upper_first
from core.language.times import finding, wording
from core.profile import DAY
from core.store import Store, Turn, source_health


def outlook(store: Store, forecaster: Forecaster, event: Event, question: str) -> str:
    """Give the forecast for the day that the question names, or else for today and tomorrow."""
    with store.turn(event.user, event.at) as turn:
        home, places = forecast.stored(turn), questions.places(question, turn.local)
    found = [answer for place in places if (answer := _fetched(place, home, forecaster))]
    with store.turn(event.user, event.at) as turn:
        answers = found or [home or _why_none(turn)]
        lines = [
            answer if isinstance(answer, str) else _worded(turn, answer, question, is_home=answer is home)
            for answer in answers
        ]
    if any(isinstance(answer, Forecast) for answer in answers):
        lines.append(tr("From {source}", source=f"Open-Meteo {ATTRIBUTION}"))
    return "\n".join(lines)


def _fetched(place: Place, home: Forecast | None, forecaster: Forecaster) -> Forecast | str | None:
    """Give the place's forecast, or why there is none. None if the words name no place after all."""
    if home and "," not in place.name and place.is_called(home.town):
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


def _worded(turn: Turn, found: Forecast, question: str, *, is_home: bool) -> str:
    """Word a forecast. Another town's is on that town's clock."""
    is_abroad = not is_home and found.utc_offset != turn.local.utcoffset()
    zone = timezone(found.utc_offset) if is_abroad else turn.profile.zone
    now, scale = turn.at.astimezone(zone), units.named(question) or turn.profile.units
    runs = finding.runs(finding.fold(flatten(question)), turn.local)
    named = [day for run in runs if run.when for day in run.when.days or ()]
    lines = []
    for day in named[:2] or [now.date(), now.date() + DAY]:
        hours = [hour for hour in found.hours if hour.at.astimezone(zone).date() == day]
        if summary := _summary([hour for hour in hours if hour.at > turn.at - HOUR], zone, scale):
            lines.append(f"{upper_first(wording.day(day, now.date()))}: {summary}")
    if not lines:
        return tr("My forecast does not reach that day.")
    place = tr("{place} (local time)", place=found.label) if is_abroad else found.label
    heading = tr("The forecast for {place}:", place=place) if place else tr("At your place:")
    troubles = [source.trouble for source in source_health.of_kinds(turn, WEATHER) if is_home]
    old = [tr("⚠️ I could not renew this forecast. {cause}", cause=cause) for cause in troubles if cause]
    return "\n".join([heading, *lines, *old])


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
