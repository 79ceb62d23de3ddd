"""A wish for Celsius or Fahrenheit. The tagger has no label for it, and takes it for something else."""

from core.actions import Action
from core.features.profile.actions import SetField
from core.features.weather import units
from core.understanding.reading import Part

_MISTAKEN_FOR = ("chat", "recall", "set", "wish", "taste", "fact", "mute", "undo", "answer", "forget", "move")


def wish_in(part: Part) -> list[Action]:
    """Give the action that sets the scale, if the words ask for one."""
    scale = units.wished(part.text) if part.options[0].request.label in _MISTAKEN_FOR else None
    return [SetField(field="units", text=scale)] if scale else []
