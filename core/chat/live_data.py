"""Questions that only today's data could answer. Asked one, a small model makes up a forecast."""

from collections.abc import Callable

from core.i18n import mark

NO_LIVE_DATA = mark("I don't know. I have no live data, such as the weather, traffic or news.")

SURELY, POSSIBLY = 0.55, 0.45  # Closeness in meaning to one of these, in any language.
_QUESTIONS = (
    "What is the weather forecast?",
    "Will it rain or snow today?",
    "How warm or cold is it outside now?",
    "How is the traffic on the road right now?",
    "What is in the news today?",
    "What is the share price or exchange rate now?",
    "What is the balance of my bank account?",
    "What was the score of the game last night?",
)


def likeness(question: str, closeness: Callable[[str, str], float]) -> float:
    return max(closeness(question, one) for one in _QUESTIONS)
