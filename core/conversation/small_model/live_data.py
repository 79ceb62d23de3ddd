"""Questions that only a look-up can answer. Asked one, a small model makes up a forecast or a reason."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from core.conversation.small_model.asking import Asking
from core.features.weather import questions
from core.features.weather.forecast import ATTRIBUTION
from core.language.i18n import mark
from core.language.meanings import Closeness, likeness
from core.store.tables import Message

SURELY, POSSIBLY, REMOTELY = 0.55, 0.45, 0.4  # Closeness in meaning to one of the questions, in any language.
NONE = mark("I don't know. I have no live data, such as traffic or prices.")

# By the tool that answers them.
_QUESTIONS = {
    "weather": (
        "What is the weather forecast?",
        "Will it rain or snow today?",
        "How warm or cold is it outside now?",
        "How hot will the weather get tomorrow?",
    ),
    "headlines": ("What is in the news today?",),
    "why": (
        "Why did you send me that notification?",
        "Why are you texting me so late?",
        "Why have you stopped nudging me?",
    ),
    "": (
        "How is the traffic on the road right now?",
        "What is the share price or exchange rate now?",
        "What is the balance of my bank account?",
        "What was the score of the game last night?",
    ),
}
_OUTDOORS = (
    "What clothes do I need for going out?",
    "Is it a good day to be outside?",
    "Will I get wet?",
    "Can I go by bike today?",
)
# The tagger has no label for these, and takes them for anything.
_UNLABELLED = {
    "show_mail": (
        "Do I have any important emails?",
        "Check my email",
        "Anything new in my inbox?",
        "Which mails do I still have to answer?",
    ),
    "review_week": ("Sum up my week", "What did I get done this week?", "Give me a review of the past week"),
}
NEARLY_THE_SAME = 0.72


class Nearest(NamedTuple):
    likeness: float = 0
    tool: str = ""
    concerns_weather: bool = False  # The forecast would help to answer it.
    hangs_on_weather: bool = False  # It is a wish for advice that the forecast decides, and no taste.

    @property
    def is_sure(self) -> bool:
        return self.likeness >= SURELY

    @property
    def is_possible(self) -> bool:
        return self.likeness >= POSSIBLY

    @property
    def is_answered(self) -> bool:
        """Whether Tact has that data itself. For the rest, a connected tool may."""
        return self.is_sure and bool(self.tool)

    @property
    def calls(self) -> list[tuple[str, str]]:
        """The look-up that answers it. The weather's takes the question whole, and is made apart."""
        return [(self.tool, "{}")] if self.is_answered and self.tool != "weather" else []


def unlabelled(parts: Sequence[str], closeness: Closeness) -> str:
    """Return the tool that a part of a message asks for in nearly its own words, or nothing."""
    fits = ((likeness(part, its, closeness), tool) for part in parts for tool, its in _UNLABELLED.items())
    fit, tool = max(fits, default=(0, ""))
    return tool if fit >= NEARLY_THE_SAME else ""


def nearest(asked: Asking, closeness: Closeness, now: datetime, recent: Sequence[Message]) -> Nearest:
    """Find the kind of live data that a question is closest to. `recent` is the talk so far, newest first."""
    question = asked.question
    if not (asked.is_question and question) or asked.job:
        return Nearest()
    near = 1 if questions.speaks_of_weather(question) else likeness(question, _OUTDOORS, closeness)
    outdoors = near >= REMOTELY
    if asked.wants_advice:
        return Nearest(concerns_weather=outdoors, hangs_on_weather=near >= POSSIBLY)
    if any(ATTRIBUTION in last.text for last in recent[:1]) and questions.only_names_a_place(question, now):
        return Nearest(1, "weather")
    found = max(
        Nearest(likeness(question, its, closeness), tool, outdoors) for tool, its in _QUESTIONS.items()
    )
    if questions.is_general(question):
        return Nearest() if found.tool == "weather" else found
    if questions.speaks_of_weather(question):  # A town's name draws the meaning away from the weather.
        bare = questions.without_places(question, now)
        if bare != question and likeness(bare, _QUESTIONS["weather"], closeness) >= POSSIBLY:
            return Nearest(1, "weather")
    return found
