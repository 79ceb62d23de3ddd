"""The answer to a question about the weather."""

from core.features.weather import forecast
from core.features.weather.forecast import ATTRIBUTION, HOUR, Hour
from core.i18n import tr
from core.profile import DAY
from core.store import Turn
from core.text import flatten, upper_first
from core.times import finding, wording


def outlook(turn: Turn, question: str) -> str:
    """For the day that the question names, or else today and tomorrow. Empty without a forecast."""
    stored, zone = forecast.stored(turn), turn.profile.zone
    if stored is None:
        return ""
    runs = finding.runs(finding.fold(flatten(question)), turn.local)
    named = [day for run in runs if run.when for day in run.when.days or ()]
    lines = []
    for day in named[:2] or [turn.today, turn.today + DAY]:
        hours = [one for one in forecast.hours(turn) if one.at.astimezone(zone).date() == day]
        if summary := _summary(turn, [one for one in hours if one.at > turn.at - HOUR]):
            lines.append(f"{upper_first(wording.day(day, turn.today))}: {summary}")
    if not lines:
        return tr("My forecast does not reach that day.")
    heading = tr("The forecast for {place}:", place=stored.place) if stored.place else tr("At your place:")
    return "\n".join([heading, *lines, tr("From {source}", source=f"Open-Meteo {ATTRIBUTION}")])


def _summary(turn: Turn, hours: list[Hour]) -> str:
    degrees = [round(one.temperature) for one in hours if one.temperature is not None]
    if not degrees:
        return ""
    span = tr("{low} to {high} °C", low=min(degrees), high=max(degrees))
    wet = [one for one in hours if one.is_wet or one.is_snowy]
    if not wet:
        return f"{span}, {tr('dry')}"
    since, until = (f"{one.astimezone(turn.profile.zone):%H:%M}" for one in (wet[0].at, wet[-1].at + HOUR))
    falls = tr("Snow") if any(one.is_snowy for one in wet) else tr("Rain")
    return f"{span}. " + tr("{weather} between {since} and {until}", weather=falls, since=since, until=until)
