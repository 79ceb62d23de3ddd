"""No single message may hold up the others."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from sqlalchemy.exc import InterfaceError, OperationalError

from bot.channels.access import Access
from bot.service.runtime import Runtime
from core.errors import StorageError
from core.events import SetAside

log = logging.getLogger(__name__)

# With one of these the message is not at fault, and has to be taken in again later.
STORAGE_FAULTS = (StorageError, OperationalError, InterfaceError)


@asynccontextmanager
async def setting_aside(
    runtime: Runtime, access: Access, sender: int, event_id: str, now: datetime
) -> AsyncIterator[None]:
    """If the block fails on a message, its sender is told, and it counts as dealt with."""
    try:
        yield
    except STORAGE_FAULTS:
        raise
    except Exception as error:
        is_malformed = isinstance(error, ValueError)  # Such an error may quote the message.
        log.warning(
            "Set aside a message from %s (%s).", sender, type(error).__name__, exc_info=not is_malformed
        )
        if entered := await asyncio.to_thread(access.enter, sender, "", now, None):
            await asyncio.to_thread(runtime.set_aside, SetAside(user=entered[0].person, id=event_id, at=now))
