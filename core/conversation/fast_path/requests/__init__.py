"""The requests that have yet to move into their features."""

import importlib
import pkgutil

from core.actions.base import _BY_NAME
from core.actions.requests import Request
from core.conversation import registry  # noqa: F401
from core.conversation.fast_path import talk  # noqa: F401

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

REQUESTS = {
    action.label: action
    for action in _BY_NAME.values()
    if issubclass(action, Request) and vars(action).get("label")
}
