"""The weather. It is a reason to speak only where it changes a plan."""

from core.features.base import Feature
from core.features.weather.forecast import NO_SUCH_TOWN, WEATHER, Forecast, Forecaster, keep
from core.features.weather.openings import openings
from core.features.weather.outlook import Services, Weather, at_home, outlook
from core.language.i18n import mark

__all__ = ["FEATURE", "NO_SUCH_TOWN", "WEATHER", "Forecast", "Forecaster", "Services", "keep", "outlook"]

FEATURE = Feature(
    actions=[Weather],
    today=at_home,
    context=at_home,
    reasons={"weather": mark("weather, forecasts, rain, frost")},
    openings=openings,
)
