"""The weather at the user's place. It is a reason to speak only where it changes a plan."""

from core.features.base import Feature
from core.features.weather.forecast import WEATHER, Forecast, keep
from core.features.weather.openings import openings
from core.features.weather.outlook import outlook

__all__ = ["FEATURE", "WEATHER", "Forecast", "keep", "outlook"]

FEATURE = Feature(openings=openings)
