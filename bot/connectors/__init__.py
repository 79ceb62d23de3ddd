"""Where a status comes from when nobody types it. Each source turns what it sees into readings."""

from collections.abc import Callable

from bot.connectors.activitywatch import ActivityWatch
from bot.connectors.base import Source
from bot.connectors.calendar import Calendar
from bot.connectors.fetching import Fetcher
from bot.connectors.homeassistant import HomeAssistant
from core.i18n import mark

# Those that we ask. Each is made from one line of set-up, and refuses a bad one.
POLLED: dict[str, Callable[[str, Fetcher], Source]] = {
    "calendar": Calendar,
    "activitywatch": ActivityWatch,
    "homeassistant": HomeAssistant,
}
# Those that tell us.
WEBHOOK, LAPTOP, DISCORD = "webhook", "laptop", "discord"

LABELS = {
    "calendar": mark("Calendar"),
    "activitywatch": "ActivityWatch",
    "homeassistant": "Home Assistant",
    WEBHOOK: mark("Webhook"),
    LAPTOP: mark("Laptop"),
    DISCORD: "Discord",
}
