"""A wish for Celsius or Fahrenheit. The tagger has no label for it, and takes it for something else."""

from core.actions import Action
from core.features.profile.actions import SetField
from core.features.weather import units
from core.understanding.reading import Part
from core.understanding.requests.life import TellTastes

_MISTAKEN_FOR = ("chat", "recall", "set", "wish", "taste", "fact", "mute", "undo", "answer", "forget", "move")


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
