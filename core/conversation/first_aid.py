"""What the model adds, once the user has been told to call for help."""

from core import prompts
from core.config import Config
from core.conversation.guard import Guard
from core.language import words
from core.models import LanguageModel, screen
from core.snapshot import Snapshot

MAX_TOKENS = 120
TOO_SMALL = "SmolLM"  # These models give wrong numbers, and steps that contradict each other.


def advice(model: LanguageModel, config: Config, snapshot: Snapshot, text: str) -> str:
    """Return the model's advice, less any reassurance. It is empty if none of it is urgent."""
    if TOO_SMALL.casefold() in model.name.casefold():
        return ""
    prompt = prompts.build("first_aid", model, config.prompt_tokens, snapshot.facts | {"text": text}, {})
    (draft,) = model.write(prompt, count=1, max_tokens=MAX_TOKENS, seed=config.seed, adapter=None)
    checked = Guard(snapshot.exclusions.apart_from(text), known=text).check(draft).text
    stances = {sentence: screen.stance(sentence) for sentence in words.sentences(checked)}
    if not any(stance.warns for stance in stances.values()):
        return ""
    return " ".join(sentence for sentence, stance in stances.items() if not stance.assures)
