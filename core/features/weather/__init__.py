"""The weather. It is a reason to speak only where it changes a plan."""

from core.features.base import Feature
from core.features.weather.forecast import (
    ATTRIBUTION,
    NO_SUCH_TOWN,
    WEATHER,
    Forecast,
    Forecaster,
    keep,
    town,
)
from core.features.weather.openings import openings
from core.features.weather.outlook import Services, Weather, at_home, by_day, outlook
from core.language.i18n import mark

__all__ = [
    "ATTRIBUTION",
    "FEATURE",
    "NO_SUCH_TOWN",
    "WEATHER",
    "Forecast",
    "Forecaster",
    "Services",
    "by_day",
    "keep",
    "outlook",
    "town",
]

FEATURE = Feature(
    actions=[Weather],
    today=at_home,
    context=at_home,
    reasons={"weather": mark("weather, forecasts, rain, frost")},
    openings=openings,
)
