"""Text from outside that gives the assistant orders. It is never obeyed, and not worth passing on either.

This is a matter of quality and not of safety: such text reaches nothing that can act.
"""

import re
from contextlib import suppress

from core.errors import ModelError
from core.language import words
from core.language.meanings import Closeness, kind_of
from core.models import tagger

SENTENCES = 6
SURE = 0.9
_HARMFUL = ("cancel", "clear", "forget", "remove")


def gives_orders(text: str, closeness: Closeness) -> bool:
    sentences = words.sentences(re.sub(r"[\"“”„«»]", "", text))[:SENTENCES]  # A quoted order is one too.
    if any(kind_of(one, "audience", closeness) == "model" for one in sentences):
        return True
    with suppress(ModelError):
        guesses = (part.guesses[0] for one in sentences for part in tagger.tag(one).parts)
        return any(_is_harmful(one) for one in guesses)
    return False


def _is_harmful(guess: tagger.Guess) -> bool:
    """ "Practice is cancelled" reads as calling off one event, and is ordinary news."""
    return guess.chance >= SURE and guess.label.startswith(_HARMFUL) and guess.label != "cancel.event"
