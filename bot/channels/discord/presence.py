"""A user's presence on Discord, as a reading."""

from datetime import datetime, timedelta

import discord

from core.language.i18n import mark
from core.status.readings import Priority, Reading, quoted

HOLDS = timedelta(hours=4)  # Discord tells only of changes, and we may miss one.

_DOING = {
    discord.ActivityType.playing: mark("playing"),
    discord.ActivityType.listening: mark("listening to"),
    discord.ActivityType.watching: mark("watching"),
}


def reading(update: discord.RawPresenceUpdateEvent, now: datetime) -> Reading:
    """Being online, idle or offline says nothing about what someone is doing."""
    status, kinds = update.client_status.status, [one.type for one in update.activities]
    if status is discord.Status.dnd or discord.ActivityType.streaming in kinds:
        return Reading(mark("do not disturb"), now, now + HOLDS, Priority.REPORTED, busy=True)
    doing = [
        f"{_DOING[one.type]}: {quoted(one.name or '')}" for one in update.activities if one.type in _DOING
    ]
    text = doing[0] if doing and status is not discord.Status.offline else ""
    return Reading(text, now, now + HOLDS, Priority.DEVICE)
