"""Where a status comes from when nobody types it. Each source turns what it sees into readings."""

from collections.abc import Callable

from bot.connectors.activitywatch import ActivityWatch
from bot.connectors.base import Source
from bot.connectors.calendar import Calendar
from bot.connectors.fetching import Fetcher
from bot.connectors.homeassistant import HomeAssistant
from core.features.sources.setups import ACTIVITYWATCH, CALENDAR, HOMEASSISTANT

# The sources that we ask. Each is made from one line of set-up.
POLLED: dict[str, Callable[[str, Fetcher], Source]] = {
    CALENDAR: Calendar,
    ACTIVITYWATCH: ActivityWatch,
    HOMEASSISTANT: HomeAssistant,
}
