"""A feed, as the connector hands it over."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple


class Item(NamedTuple):
    """Its texts are plain, and on one line."""

    id: str  # The feed's own, or else its link or its title.
    title: str
    summary: str = ""
    link: str = ""  # An http or https address, or empty.
    published: datetime | None = None


class Feed(NamedTuple):
    title: str
    items: Sequence[Item]  # Newest first.
