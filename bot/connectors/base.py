"""What a source that we poll has to offer."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from core.features.agenda import Planned
from core.features.sources.setups import SourceError
from core.i18n import tr
from core.status.readings import Reading


class Report(NamedTuple):
    readings: Sequence[Reading] = ()  # For now, and for as far ahead as the source can see.
    plans: Sequence[Planned] = ()


class Source(Protocol):
    every: timedelta

    def fetch(self, now: datetime) -> Report:
        """It may be slow. `now` is in the user's zone."""


def report(source: Source, now: datetime) -> Report:
    """Any failure is a `SourceError`. The parsers raise errors of many types on what they cannot read."""
    try:
        return source.fetch(now)
    except SourceError:
        raise
    except Exception:
        raise SourceError(
            tr("What came back is not in the expected format. Check the address or file.")
        ) from None
