"""/status, /pause and /resume."""

import re

from sqlmodel import col, delete, select

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.status.actions import Pause, Resume, SetStatus, ShowStatus, describe
from core.i18n import mark, tr
from core.memory.target import Target, Traces
from core.store import Turn
from core.store.tables import LastReading, Situation
from core.times import finding


def _status(line: CommandLine) -> Action:
    if not line.argument:
        return ShowStatus()
    text, holds = line.argument, None
    if parts := re.fullmatch(r"(?P<text>.+) (?P<end>(?:for|until|till|на|до|für|bis) .+)", text):
        holds = finding.time_until(parts["end"], line.now)
        text = parts["text"] if holds else text
    return SetStatus(
        text="" if text.casefold() in ("clear", "zurücksetzen", "сбросить") else text, holds=holds
    )


def _pause(line: CommandLine) -> Action:
    length = None if line.argument.isdecimal() else finding.time_until(line.argument, line.now)
    if line.argument and length is None:
        raise InputError(
            tr("Say how long, as in /pause 2h or /pause 3 days. A bare /pause lasts until /resume.")
        )
    return Pause(length=length, typed=True)


def _forget(turn: Turn, target: Target) -> Traces:
    found: list[str] = []
    for table in (Situation, LastReading):
        mine = col(table.user_id) == turn.user.id
        texts = list(filter(target.found_in, turn.db.exec(select(table.text).where(mine).distinct())))
        turn.db.exec(delete(table).where(mine, col(table.text).in_(texts)))
        found += texts
    return Traces([tr("Status: {text}", text=text) for text in dict.fromkeys(found)])


FEATURE = Feature(
    commands=(
        Command("status", _status, mark("Say or see what you are doing")),
        Command("pause", _pause, mark("Stop nudges, for a while or until /resume")),
        Command("resume", lambda line: Resume(), mark("Let nudges come again")),
    ),
    summary=describe,
    forget=_forget,
)
