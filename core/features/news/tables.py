"""The items of a user's feeds that are close to what they follow or plan. No other item is kept."""

from datetime import datetime

from sqlalchemy import Index

from core.store.tables import UserRow


class Story(UserRow, table=True):
    __table_args__ = (Index("ix_story_user", "user_id"), {"sqlite_autoincrement": True})

    origin: str  # The key of its source.
    feed: str  # The feed's title.
    title: str
    link: str
    topic: str  # What the user follows that it is close to.
    closeness: float
    affects: bool = (
        False  # It tells of a strike, a closure or a recall, and `topic` is what that may bear on.
    )
    at: datetime  # When it was first seen.
    vector: bytes  # Of its title and summary, by which the same story is known in other words.
