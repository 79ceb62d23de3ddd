"""/status, /pause and /resume."""

import re

from core.actions import Action
from core.features.base import Command, CommandLine, Feature
from core.features.status import forgetting
from core.features.status.actions import SetStatus, ShowStatus, describe
from core.features.status.pausing import Pause, Resume
from core.language.i18n import mark
from core.language.times import finding
from core.status import situation


def _status(line: CommandLine) -> Action:
    if not line.argument:
        return ShowStatus()
    text, holds = line.argument, None
    if parts := re.fullmatch(r"(?P<text>.+) (?P<end>(?:for|until|till|на|до|für|bis) .+)", text):
        holds = finding.time_until(parts["end"], line.now)
        text = parts["text"] if holds else text
    return SetStatus(
        what="" if text.casefold() in ("clear", "zurücksetzen", "сбросить") else text, holds=holds
    )


FEATURE = Feature(
    actions=[SetStatus, Pause, Resume],
    commands=[Command("status", _status, mark("Say or see what you are doing"))],
    summary=describe,
    upkeep=situation.drop_old_vectors,
    holding=forgetting.holding,
)
