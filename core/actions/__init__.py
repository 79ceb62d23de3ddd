"""The typed things that a user can ask for, and how they run, ask back and are undone."""

from core.actions.base import (
    Ack,
    Action,
    AnyAction,
    Ask,
    Done,
    Effect,
    Finished,
    Offer,
    Outcome,
    Outcomes,
    Question,
    Show,
    TextQuestion,
)

__all__ = [
    "Ack",
    "Action",
    "AnyAction",
    "Ask",
    "Done",
    "Effect",
    "Finished",
    "Offer",
    "Outcome",
    "Outcomes",
    "Question",
    "Show",
    "TextQuestion",
]
