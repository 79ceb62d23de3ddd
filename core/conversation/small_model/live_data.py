"""Questions that only today's data could answer. Asked one, a small model makes up a forecast."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from core.events import Event
from core.features import news, weather
from core.features.weather import questions
from core.features.weather.forecast import ATTRIBUTION
from core.language.i18n import tr
from core.language.meanings import Closeness, likeness
from core.store import Store
from core.store.tables import Message

SURELY, POSSIBLY = 0.55, 0.45  # Closeness in meaning to one of these, in any language.
_QUESTIONS = {
    "weather": (
        "What is the weather forecast?",
        "Will it rain or snow today?",
        "How warm or cold is it outside now?",
        "How hot will the weather get tomorrow?",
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


def nearest(question: str, closeness: Closeness, now: datetime, recent: Sequence[Message]) -> Nearest:
    """Find the kind of live data that a question is closest to. `recent` is the talk so far, newest first."""
    after_forecast = bool(recent) and ATTRIBUTION in recent[0].text
    if after_forecast and questions.only_names_a_place(question, now):
        return Nearest(1, "weather")
    found = max(Nearest(likeness(question, its, closeness), topic) for topic, its in _QUESTIONS.items())
    if questions.is_general(question):
        return Nearest(0, "weather") if found.topic == "weather" else found
    if questions.speaks_of_weather(question):  # A town's name draws the meaning away from the weather.
        bare = questions.without_places(question, now)
        if bare != question and likeness(bare, _QUESTIONS["weather"], closeness) >= POSSIBLY:
            return Nearest(1, "weather")
    return found


def answer(store: Store, forecaster: weather.Forecaster, event: Event, topic: str, question: str) -> str:
    if topic == "weather":
        return weather.outlook(store, forecaster, event, question)
    if topic == "news":
        with store.turn(event.user, event.at) as turn:
            return news.headlines(turn)
    return tr("I don't know. I have no live data, such as traffic or prices.")
