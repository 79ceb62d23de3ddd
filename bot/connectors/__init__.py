"""What the world says. Each source turns what it sees into readings, events, items or a forecast."""

from core.features.sources.setups import ACTIVITYWATCH, CALDAV, CALENDAR, CARDDAV, FEED, HOMEASSISTANT, MAIL

# The sources that are made from a fetcher and one line of set-up with an address in it. Each is imported
# only when someone has one, since their libraries take time and memory.
CONNECTORS = {
    CALENDAR: "bot.connectors.calendar:Calendar",
    CALDAV: "bot.connectors.calendar:CalDavCalendars",
    CARDDAV: "bot.connectors.calendar:Birthdays",
    MAIL: "bot.connectors.mail:Mailbox",
    FEED: "bot.connectors.reading_list:ReadingList",
    ACTIVITYWATCH: "bot.connectors.activitywatch:ActivityWatch",
    HOMEASSISTANT: "bot.connectors.homeassistant:HomeAssistant",
}
