"""What a conversation works with, besides the message."""

from collections.abc import Callable
from dataclasses import dataclass

from core.config import Config
from core.features.agenda import CalendarWriter
from core.features.documents import Web
from core.features.mail import Mailboxes
from core.features.tools.toolbox import Toolbox
from core.features.weather import Forecaster
from core.memory.recall import Recall
from core.models import LanguageModel
from core.store import Store
from core.store.adapters import Adapters


@dataclass(frozen=True)
class Services:
    store: Store
    config: Config
    model: LanguageModel
    recall: Recall
    adapters: Adapters
    forecaster: Forecaster
    toolbox: Toolbox | None
    is_owner: Callable[[int], bool]
    web: Web
    mailboxes: Mailboxes
    calendars: CalendarWriter
