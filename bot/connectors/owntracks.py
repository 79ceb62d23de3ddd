"""What OwnTracks posts to the webhook. Coordinates are not kept."""

from datetime import datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, BaseModel

from bot.connectors.homeassistant import AT_PLACE, OUT
from core.status.readings import Priority, Reading, quoted

PLACE_HOLDS = timedelta(hours=4)
MOTION_HOLDS = timedelta(minutes=15)
DRIVING_FROM = 40  # km/h


class Post(BaseModel):
    tst: AwareDatetime  # Of the last fix, which is old in the ping of a phone that has not moved since.
    created_at: AwareDatetime | None = None  # Of the message.
    event: str = ""
    desc: str = ""
    inregions: list[str] = []
    motionactivities: list[str] = []
    vel: float = 0


def reading(body: dict[str, Any], now: datetime) -> Reading | None:
    """Return None for the types of OwnTracks message that say nothing about a place."""
    if body["_type"] not in ("location", "transition"):
        return None
    post = Post.model_validate(body)
    at = min(max(post.tst, post.created_at or post.tst), now)
    moving_until = min(post.tst, now) + MOTION_HOLDS
    if ("automotive" in post.motionactivities or post.vel >= DRIVING_FROM) and at < moving_until:
        return Reading("driving", at, moving_until, Priority.REPORTED, busy=True)
    places = [post.desc] if post.event == "enter" else post.inregions
    text = f"{AT_PLACE}: {quoted(places[0])}" if places else OUT
    return Reading(text, at, at + PLACE_HOLDS, Priority.PLACE)
