"""The adapter with which the CPU default proposes calls. `tuning.py` rebuilds it."""

from pathlib import Path

from core.models import LanguageModel, Warmable
from core.models.local import ladder

FOLDER = Path(__file__).parent
MODEL = ladder.MEDIUM_MODEL


def adapter_for(model: LanguageModel) -> Path | None:
    """Return it if this is its model, and runs in this process."""
    return FOLDER if isinstance(model, Warmable) and model.name == MODEL else None
