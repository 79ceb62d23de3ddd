"""Asking for a tool to be run or watched. A call is slow, so each of these leaves it to the backlog."""

import json
from datetime import timedelta
from typing import Any

from core.actions import Action, Done, Outcomes, Show
from core.errors import InputError
from core.events import UseTool
from core.features.tools.tables import Watch
from core.language.i18n import length, tr
from core.store import Turn

USUAL_MINUTES, LEAST_MINUTES = 60, 5


class CallTool(Action):
    tool: str = ""  # Without one, the tools are listed.
    arguments: dict[str, Any] = {}
    minutes: int | None = None  # Between checks, if it is to be watched.
    agreed: bool = False

    @property
    def is_outbound(self) -> bool:
        return True

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(UseTool, **self.model_dump())
        return []


class AskToWatch(Action):
    text: str  # The model finds the tool in it.

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(UseTool, text=self.text, minutes=USUAL_MINUTES)
        return []


class ShowWatches(Action):
    def run(self, turn: Turn) -> Outcomes:
        lines = [f"#{one.id} {describe(one)}{one.trouble and f' ⚠️ {one.trouble}'}" for one in turn.all(Watch)]
        how = tr("/watch TOOL every 30m starts one, /watch off #1 ends it, and /tools lists the tools.")
        return Show("\n".join([*(lines or [tr("I am watching nothing.")]), how]))


class StopWatching(Action):
    which: str = ""  # Its id or its tool. Without one, all.

    def run(self, turn: Turn) -> Outcomes:
        found = [one for one in turn.all(Watch) if self.which.lstrip("#") in ("", str(one.id), one.tool)]
        if not found:
            raise InputError(tr("I am not watching that. /watch shows what I am."))
        for watch in found:
            turn.db.delete(watch)
        return Done(tr("No longer watching: {calls}", calls="; ".join(map(describe, found))))


def describe(watch: Watch) -> str:
    every = length(timedelta(minutes=watch.minutes))
    return tr("{call}, every {length}", call=shown(watch.tool, watch.arguments), length=every)


def shown(tool: str, arguments: dict[str, Any]) -> str:
    """In full, and as /tool takes it, since the user agrees to what they see."""
    return " ".join(
        [tool, *(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())]
    )
