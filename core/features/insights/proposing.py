"""Showing a capable model the coming days, and keeping what it proposes if the facts bear it out."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import BaseModel, Field, ValidationError
from sqlmodel import col, delete, select

from core import prompts
from core.actions import Action, Effect, Outcomes
from core.actions.slow import SlowAction
from core.errors import ModelError
from core.events import Event
from core.features import documents
from core.features.insights import facts
from core.features.insights.facts import Fact
from core.features.insights.tables import Insight, Survey
from core.language import grounding
from core.language.i18n import LANGUAGES
from core.language.text import flatten, links_in
from core.models.calling import Schema, ToolCaller
from core.profile import DAY
from core.status.defanging import defanged
from core.store import Turn
from core.store.tables import Feedback, Mention

log = logging.getLogger(__name__)

MOST_CALLS = 10  # A day.
SETTLES = timedelta(minutes=45)  # Between two surveys. Changes come in bursts.
CALM = timedelta(minutes=10)  # Since the user last wrote. They may be telling more.
AT_LEAST = timedelta(hours=6)  # Time alone can turn a fact into a problem.
MOST_PROPOSED = 3
LONGEST = 400  # Characters
MAX_TOKENS = 1000
RAISED = 30
KEPT = 14 * DAY


class Proposal(BaseModel):
    """Propose one message to the user."""

    text: str = Field(min_length=10, max_length=LONGEST)
    cites: list[str] = Field(
        min_length=2, max_length=6, description="The ids of all the facts that it rests on"
    )


class SurveyDays(SlowAction):
    effect = Effect.READ  # What it returns makes the change.

    def fetch(self, event: Event, services: documents.Services) -> Action:
        model = services.model
        assert isinstance(model, ToolCaller)
        with services.store.turn(event.user, event.at) as turn:
            known, language = facts.of(turn), LANGUAGES[turn.user.language][0]
            given = {
                "now": turn.local,
                "language": language,
                "most": MOST_PROPOSED,
                "raised": _raised(turn, known),
            }
            forgotten = turn.user.forgotten
        lines = [f"{ref}: {fact.text}" for ref, fact in known.items()]
        tool = Schema("propose", Proposal.__doc__ or "", Proposal.model_json_schema())
        proposals = []
        try:
            chat = prompts.build(
                "insights", model, model.context_length() - 2 * MAX_TOKENS, given, {"facts": lines}
            )
            step = model.act(chat, [tool], bool, max_tokens=MAX_TOKENS, seed=0, adapter=None)
        except ModelError as error:
            log.warning("The model could not look at the coming days. %s", error)
        else:
            for call in step.calls[:MOST_PROPOSED]:
                with suppress(ValidationError):
                    proposals.append(Proposal.model_validate_json(call.arguments))
        digests = {ref: fact.digest for ref, fact in known.items()}
        return KeepInsights(proposals=proposals, digests=digests, forgotten=forgotten)


class KeepInsights(Action):
    proposals: list[Proposal]
    digests: dict[str, str]  # Of the facts that the model saw.
    forgotten: int

    def run(self, turn: Turn) -> Outcomes:
        turn.db.exec(
            delete(Insight).where(col(Insight.user_id) == turn.user.id, col(Insight.at) < turn.at - KEPT)
        )
        known = {ref: fact for ref, fact in facts.of(turn).items() if self.digests.get(ref) == fact.digest}
        for proposal in self.proposals if turn.user.forgotten == self.forgotten else ():
            cited = {ref: known[ref] for ref in proposal.cites if ref in known}
            cites = {ref: fact.digest for ref, fact in cited.items()}
            # One that was raised, declined or is waiting stands until its facts change.
            is_new = all(len(cites.items() & earlier.cites.items()) < 2 for earlier in turn.all(Insight))
            if is_new and cited.keys() == set(proposal.cites) and is_borne_out(turn, proposal.text, cited):
                ends = [fact.over for fact in cited.values() if fact.over]
                insight = Insight(
                    user_id=turn.user.id,
                    at=turn.at,
                    text=defanged(flatten(proposal.text)),
                    cites=cites,
                    until=min(ends, default=turn.at + facts.AHEAD),
                    outside=any(fact.outside for fact in cited.values()),
                )
                turn.db.add(insight)
        return []


def is_borne_out(turn: Turn, text: str, cited: Mapping[str, Fact]) -> bool:
    """Say whether it joins two facts, and has no name, number, day or link that they lack."""
    known = " ".join(fact.text for fact in cited.values())
    near = {"today tonight": turn.today, "tomorrow": turn.today + DAY}
    known += "".join(f" {word}" for word, day in near.items() if f"{day:%a}" in known)
    known += f" {turn.today:%B} {turn.today + facts.AHEAD:%B}" + " weekend" * (
        "Sat" in known or "Sun" in known
    )
    if len(cited) < 2 or links_in(text) or not grounding.days_in(text) <= grounding.days_in(known):
        return False
    return not grounding.adds_specifics(text, known, turn.user.language)


def start_if_due(turn: Turn) -> datetime:
    """Have the days surveyed if something is new, or it has been some hours. Return when to look again."""
    last = turn.db.get(Survey, turn.user.id)
    calls = last.calls if last and last.at >= turn.midnight else 0
    if last and last.at <= turn.at < last.at + SETTLES:
        return last.at + SETTLES
    if turn.at < (calm := (turn.user.answered_at or turn.user.created_at) + CALM) <= turn.at + CALM:
        return calm
    is_off = "insight" in turn.profile.muted or (turn.user.paused_until or turn.at) > turn.at
    if is_off or calls >= MOST_CALLS or turn.profile.hushed(turn.local):
        return turn.at + SETTLES
    known = facts.of(turn)
    digests = {
        fact.digest for ref, fact in known.items() if not ref.startswith("weather")
    }  # That changes hourly.
    if sum(not ref.startswith(("weather", "belief")) for ref in known) < 1 or len(known) < 2:
        return turn.at + AT_LEAST
    if last and digests <= set(last.facts.split()) and abs(turn.at - last.at) < AT_LEAST:
        return last.at + AT_LEAST
    turn.db.merge(Survey(user_id=turn.user.id, at=turn.at, facts=" ".join(digests), calls=calls + 1))
    SurveyDays().run(turn)
    return turn.at + SETTLES


def _raised(turn: Turn, known: Mapping[str, Fact]) -> list[str]:
    """List what was raised lately and how it was taken, and what still waits."""
    query = (
        select(Mention.fact, Feedback.preference)
        .outerjoin(Feedback, col(Feedback.nudge_id) == Mention.message_id)
        .where(Mention.user_id == turn.user.id, Mention.at > turn.at - facts.AHEAD, Mention.fact != "")
    )
    marks = {True: " (rated good)", False: " (rated bad)", None: ""}
    raised = {
        fact: marks[mark] for fact, mark in turn.db.exec(query.order_by(col(Mention.id).desc()).limit(RAISED))
    }
    waiting = {insight.text: "" for insight in turn.all(Insight) if insight.cites.keys() <= known.keys()}
    return [f"{fact}{mark}" for fact, mark in (waiting | raised).items()]
