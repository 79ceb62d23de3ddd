"""What the world says. Each source turns what it sees into readings, events, items or a forecast."""

from collections.abc import Callable

from bot.connectors.activitywatch import ActivityWatch
from bot.connectors.base import Source
from bot.connectors.calendar import CalDavCalendars, Calendar
from bot.connectors.fetching import Fetcher
from bot.connectors.homeassistant import HomeAssistant
from bot.connectors.reading_list import ReadingList
from core.features.sources.setups import ACTIVITYWATCH, CALDAV, CALENDAR, FEED, HOMEASSISTANT

# The sources that are made from one line of set-up with an address in it.
CONNECTORS: dict[str, Callable[[str, Fetcher], Source]] = {
    CALENDAR: Calendar,
    CALDAV: CalDavCalendars,
    FEED: ReadingList,
    ACTIVITYWATCH: ActivityWatch,
    HOMEASSISTANT: HomeAssistant,
}
