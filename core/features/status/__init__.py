"""/status, /pause and /resume."""

import re

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.status import forgetting
from core.features.status.actions import Pause, Resume, SetStatus, ShowStatus, describe
from core.language.i18n import mark, tr
from core.language.times import finding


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


FEATURE = Feature(
    commands=(
        Command("status", _status, mark("Say or see what you are doing")),
        Command("pause", _pause, mark("Stop nudges, for a while or until /resume")),
        Command("resume", lambda line: Resume(), mark("Let nudges come again")),
    ),
    summary=describe,
    holding=forgetting.holding,
)
