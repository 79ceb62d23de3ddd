"""The next small step towards a goal, from what the user last did about it. The agenda keeps the goals."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import NamedTuple

from sqlmodel import col, select

from core.features import agenda, coaching, projects
from core.features.base import Feature
from core.language import i18n, words
from core.language.i18n import mark, tr
from core.language.meanings import Closeness
from core.language.text import clip
from core.memory import stream
from core.openings import NICE, ORDINARY, Opening
from core.profile import DAY
from core.store import Turn
from core.store.tables import Feedback, Kind, Mention, Message

LOOKS_BACK = 21 * DAY
RESTS = timedelta(hours=40)  # After a step.
SETTLES = 2 * DAY  # Before a new goal gets its first step.
LATEST = 100  # Of the user's messages.
GOALS = 10
ALIKE = 0.35
LONGEST = 140  # Characters of a step.


class Step(NamedTuple):
    at: datetime
    text: str


def _openings(turn: Turn) -> list[Opening]:
    if not turn.profile.goals:
        return []
    steps = sorted(_steps(turn), reverse=True)
    found = []
    for goal in agenda.open_goals(turn)[:GOALS]:
        matter = f"task#{goal.id}"
        keys, later = set(words.keys(goal.text)), (one for one in steps if one.at > goal.created_at)
        told = next((one for one in later if keys & _forms(one.text, turn.user.language)), None)
        last = max(filter(None, [told, _last_taken_up(turn, matter)]), default=None)
        if last:
            fact = tr(
                "Your goal: {goal}. The latest, on {day}: “{step}”. What is one small next step?",
                goal=goal.text,
                day=i18n.weekday_and_date(last.at.astimezone(turn.profile.zone).date(), turn.today),
                step=clip(last.text, LONGEST),
            )
        else:
            fact = tr("Your goal: {goal}. What is one small first step?", goal=goal.text)
        found.append(
            Opening(
                reason="goal",
                key=f"{matter}/step/{last.at:%Y%m%d%H%M}" if last else f"{matter}/step",
                subject=goal.text,
                fact=fact,
                source=tr("your goals"),
                worth=NICE if last else ORDINARY,
                since=last.at + RESTS if last else goal.created_at + SETTLES,
                until=turn.at + 2 * DAY,
                holds=partial(_is_alike, told.text if told and last == told else goal.text, goal.text),
                wants_step=True,
                named=[matter],
                answers={"done": None, "later": None},  # The step is done, and the goal stays.
            )
        )
    return found


def _steps(turn: Turn) -> Iterator[Step]:
    """All that the user has lately done or told of."""
    since = turn.at - LOOKS_BACK
    for feature in (agenda, coaching, projects):
        yield from map(Step._make, feature.done_since(turn, since))
    heard = select(Message.at, Message.text).where(
        Message.user_id == turn.user.id, Message.kind == Kind.HEARD
    )
    lately = heard.where(Message.at > since, col(Message.conversation)).order_by(col(Message.at).desc())
    yield from (
        Step(at, text) for at, text in turn.db.exec(lately.limit(LATEST)) if not stream.is_question(text)
    )


def _last_taken_up(turn: Turn, matter: str) -> Step | None:
    """A step that we suggested, and under which the user tapped Done."""
    query = (
        select(Feedback.at, Message.text)
        .join(Message, col(Message.id) == Feedback.nudge_id)
        .join(Mention, col(Mention.message_id) == Message.id)
        .where(Mention.user_id == turn.user.id, col(Mention.key).startswith(f"{matter}/step"))
        .where(Feedback.answer == "done", Message.text != "")
    )
    found = turn.db.exec(query.order_by(col(Feedback.at).desc()).limit(1)).first()
    return found and Step(found[0], words.sentences(found[1].partition("\n")[0])[-1])


@lru_cache(4096)
def _forms(text: str, language: str) -> frozenset[str]:
    """The stems of its words as they are and as the dictionary has them, so that "ran" meets "run"."""
    said = words.split(text)
    return frozenset(map(words.stem, [*said, *(words.lemma(word, language) for word in said)]))


def _is_alike(step: str, goal: str, closeness: Closeness) -> bool:
    """A word in common is not enough: to run out of milk is no step towards a 10k."""
    return closeness(step, goal) >= ALIKE


FEATURE = Feature(reasons={"goal": mark("goals")}, openings=_openings)
