"""Everything that has commands, or stores something about a user."""

from core.features import FEATURES
from core.features.base import Feature
from core.memory import messages
from core.nudging.feature import FEATURE as NUDGING

PARTS = (*FEATURES, Feature(summary=messages.summary, holding=messages.holding), NUDGING)
LIMITS = [limit for part in PARTS for limit in part.limits]
