"""A wish for Celsius or Fahrenheit. The tagger has no label for it, and takes it for something else."""

import re
from dataclasses import replace

from core.actions import Action
from core.conversation.fast_path.reading import Option, Part, Reading, read
from core.conversation.fast_path.talk import Talk
from core.features.beliefs.requests import TellTastes
from core.features.profile.actions import SetField
from core.features.weather import units
from core.language.text import split

_BETWEEN_REQUESTS = r"(?:[,.;]? (?:and|und|и) |[,.;] )"
_MISTAKEN_FOR = ("chat", "recall", "set", "wish", "taste", "fact", "mute", "undo", "answer", "forget", "move")


def set_apart(found: Reading) -> Reading:
    """Give a wish for a scale a part of its own, if it opens or ends a message that goes on about more."""
    first, *rest = split(_BETWEEN_REQUESTS, found.text)
    for clause in (first, rest[-1]) if rest else ():
        others = re.sub(
            rf"\A{_BETWEEN_REQUESTS}|{_BETWEEN_REQUESTS}\Z", "", found.text.replace(clause, "", 1)
        )
        if units.wished(clause) and units.named(others) is None and len(others.split()) > 2:
            parts = read(others).parts
            if any(part.is_sure and part.options[0].request.is_order for part in parts):
                return replace(found, parts=[Part(clause, [Option(Talk(), chance=1)]), *parts])
    return found


def wish_in(part: Part) -> list[Action]:
    """Give the action that sets the scale, if the words ask for one."""
    request = part.options[0].request
    if part.is_sure and request.label not in _MISTAKEN_FOR:
        return []
    scale = units.wished(part.text)
    if scale is None and len(request.spans) == 1 and units.is_scale(named := request.spans[0]):
        if isinstance(request, TellTastes):
            scale = units.named(named if request.like else f"not {named}")
        elif request.label in ("mute", "set"):
            scale = units.named(part.text)
    return [SetField(field="units", text=scale)] if scale else []
