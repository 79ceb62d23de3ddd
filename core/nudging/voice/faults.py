"""What the user can say was off in a wording. Each fault is one tap after a 👎."""

from typing import NamedTuple

from core.language.i18n import mark
from core.nudging.voice.attributes import LEAST_IF_LONG, LONG, NO, SHORT, USUAL_WORDS, YES, Traits


class Fault(NamedTuple):
    label: str
    attribute: str = ""  # Empty if the voice was not to blame.
    wish: str = ""


# By the word that follows /instead.
FAULTS = {
    "shorter": Fault(mark("Shorter"), "length", SHORT),
    "longer": Fault(mark("Longer"), "length", LONG),
    "warmer": Fault(mark("Warmer"), "warmth", YES),
    "plainer": Fault(mark("Plainer"), "warmth", NO),
    "emoji": Fault(mark("With emoji"), "emoji", YES),
    "no-emoji": Fault(mark("No emoji"), "emoji", NO),
    "question": Fault(mark("As a question"), "questions", YES),
    "statement": Fault(mark("No question"), "questions", NO),
    "clearer": Fault(mark("Unclear or wrong")),
}


def possible_in(text: Traits) -> list[str]:
    """Return the faults that a text can have. One without an emoji cannot have too many."""
    return [
        *["shorter"] * (text.words > USUAL_WORDS[SHORT] + 1),
        *["longer"] * (text.words < LEAST_IF_LONG),
        "plainer" if text.warm else "warmer",
        "no-emoji" if text.emoji else "emoji",
        "statement" if text.question else "question",
        "clearer",
    ]
