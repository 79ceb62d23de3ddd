"""Insights: openings that a capable model proposes from two facts, and that no rule would find."""

from sqlmodel import select

from core.features.base import Feature
from core.features.insights import facts, proposing
from core.features.insights.tables import Insight
from core.language.i18n import mark, tr
from core.language.text import clip
from core.memory.target import Target
from core.openings import PRESSING, Opening
from core.store import Turn

__all__ = ["FEATURE"]

_SOURCES = {
    "mail": mark("your mail"),
    "document": mark("your documents"),
    "weather": "Open-Meteo",
    "story": mark("your feeds"),
    "belief": mark("what you told me"),
}


def _openings(turn: Turn) -> list[Opening]:
    """An insight holds while each fact that it cites is as it was. A forecast may drift."""
    waiting = turn.db.exec(
        select(Insight).where(Insight.user_id == turn.user.id, Insight.until > turn.at)
    ).all()
    known = facts.of(turn) if waiting else {}
    return [
        Opening(
            reason="insight",
            key=f"insight#{insight.id}",
            subject=clip(insight.text, 80),
            fact=insight.text,
            source=", ".join(
                dict.fromkeys(
                    tr(_SOURCES.get(ref.partition("#")[0], mark("your agenda"))) for ref in insight.cites
                )
            ),
            verbatim=True,
            is_own_text=not insight.outside,
            worth=PRESSING,
            until=insight.until,
            answers={"later": None},
            named=[ref for ref in insight.cites if not ref.startswith("weather")],
            in_brief=True,
        )
        for insight in waiting
        if all(
            ref in known and (ref.startswith("weather") or known[ref].digest == was)
            for ref, was in insight.cites.items()
        )
    ]


def _scrub(turn: Turn, target: Target) -> None:
    """Delete those that name the thing, or that put in other words a fact that has gone."""
    insights = turn.all(Insight)
    known = facts.of(turn) if insights else {}
    for insight in insights:
        if target.found_in(insight.text) or not insight.cites.keys() <= known.keys():
            turn.db.delete(insight)


FEATURE = Feature(
    openings=_openings,
    reasons={"insight": mark("insights, observations")},
    start_due=proposing.start_if_due,
    needs_capable_model=True,
    scrub=_scrub,
)
