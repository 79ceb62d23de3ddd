"""What a model server is used for: calls and tokens, a daily cap, and the owner's notice of a fault."""

from core.features.base import Feature
from core.features.usage.meter import UsageMeter
from core.features.usage.tables import describe, of_today

__all__ = ["FEATURE", "UsageMeter", "describe", "of_today"]

FEATURE = Feature(summary=lambda turn: "".join(describe(turn)))
