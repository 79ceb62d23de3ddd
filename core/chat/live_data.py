"""Questions that only today's data could answer. Asked one, a small model makes up a forecast."""

from typing import NamedTuple

from core.features import news, weather
from core.i18n import tr
from core.meanings import Closeness, likeness
from core.store import Turn

SURELY, POSSIBLY = 0.55, 0.45  # Closeness in meaning to one of these, in any language.
_QUESTIONS = {
    "weather": (
        "What is the weather forecast?",
        "Will it rain or snow today?",
        "How warm or cold is it outside now?",
    ),
    "news": ("What is in the news today?",),
    "other": (
        "How is the traffic on the road right now?",
        "What is the share price or exchange rate now?",
        "What is the balance of my bank account?",
        "What was the score of the game last night?",
    ),
}


class Nearest(NamedTuple):
    likeness: float
    topic: str


def nearest(question: str, closeness: Closeness) -> Nearest:
    return max(Nearest(likeness(question, its, closeness), topic) for topic, its in _QUESTIONS.items())


def answer(turn: Turn, topic: str, question: str) -> str:
    if topic == "weather":
        return weather.outlook(turn, question) or tr(
            "I don't know. I have no live data on the weather until you name your town: /source weather TOWN"
        )
    if topic == "news":
        return news.headlines(turn) or tr(
            "I don't know. I have no live data on the news until you give me a feed: /source feed ADDRESS"
        )
    return tr("I don't know. I have no live data, such as traffic or prices.")
