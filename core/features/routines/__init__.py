"""Routines: standing jobs in the user's own words, and watches on a page or a tool."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from core.actions import Action
from core.actions.limits import Limit
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.routines import actions, running, sentences
from core.features.routines.actions import LEAST_MINUTES, ChangeRoutine, SetRoutine, ShowRoutines, keep
from core.features.routines.running import LONGEST_LINE, NOTHING, digests, is_a_watch, lines_of, note_answer
from core.features.routines.tables import Routine
from core.language.i18n import mark, tr
from core.language.text import clip, first_word
from core.memory.target import Item, Role, Target
from core.openings import PRESSING, USEFUL, Opening
from core.profile import DAY
from core.store import Turn

__all__ = [
    "FEATURE",
    "LEAST_MINUTES",
    "LONGEST_LINE",
    "NOTHING",
    "ChangeRoutine",
    "Routine",
    "SetRoutine",
    "digests",
    "is_a_watch",
    "keep",
    "lines_of",
    "note_answer",
    "openings",
]

NEWS_FOR = 2 * DAY
ANSWER_FOR = timedelta(hours=6)  # An answer is about the moment at which it was written.
OF_ROUTINE = 1  # How much a rating says of that one routine.

_COLON = re.compile(r":(?!\d\d\b|//)")  # Not that of 17:00, or of an address.
_VERBS = {
    "pause": "pause",
    "resume": "resume",
    "edit": "edit",
    "run": "run",
    "try": "run",
    "delete": "delete",
    "off": "delete",
}


def _routine(line: CommandLine) -> Action:
    """Read /routine WHEN: WHAT, or /routine VERB ID [WHEN[: WHAT]]."""
    verb, rest = first_word(line.argument)
    which, text = first_word(rest) if verb in _VERBS else ("", line.argument)
    when, what = [*map(str.strip, _COLON.split(text, 1)), ""][:2]
    if verb in _VERBS:
        return ChangeRoutine.model_validate({"which": which, "how": _VERBS[verb], "when": when, "what": what})
    if verb and not what:
        raise InputError(tr("Set one as in: /routine every Friday at 17:00: sum up my week"))
    return SetRoutine(when=when, what=what) if verb else ShowRoutines()


def openings(turn: Turn) -> list[Opening]:
    return [opening for routine in turn.all(Routine) for opening in _openings_of(routine)]


def _openings_of(routine: Routine) -> Iterator[Opening]:
    source = tr("your routine #{id}", id=routine.id)
    if routine.news and routine.news_at:
        is_timed = not (routine.rule.minutes or routine.look_up)
        server = str(routine.look_up.get("tool", "")).partition(".")[0]
        yield Opening(
            reason="tool" if routine.look_up else "routine",
            key=f"watch#{routine.id}-{routine.news_at:%Y%m%d%H%M}",
            subject=clip(routine.prompt, 80),
            fact=running.told(routine),
            source=tr("{server}, which you asked me to watch", server=server) if server else source,
            verbatim=True,
            is_own_text=not routine.outside,
            worth=USEFUL if routine.look_up else PRESSING,
            until=routine.news_at + (NEWS_FOR if routine.quotes else ANSWER_FOR),
            ordered_for=routine.news_at if is_timed else None,
            traits={routine.ref: OF_ROUTINE},
            raised=partial(_raised, routine.id, routine.news.splitlines()),
            named=[routine.ref],
            in_brief=routine.quotes,
        )
    if routine.failing_since and not routine.paused:
        text = tr(
            "Your routine “{routine}” keeps failing. {cause} I'll go on trying, and won't say so again."
        )
        yield Opening(
            reason="routine",
            key=f"{routine.ref}/failing/{routine.failing_since:%Y%m%d%H%M}",
            subject=clip(routine.prompt, 80),
            fact=text.format(routine=clip(routine.prompt, 80), cause=routine.trouble),
            source=source,
            verbatim=True,
            worth=PRESSING,
            until=routine.failing_since + 50 * DAY,  # What was raised is remembered for longer.
            named=[routine.ref],
        )


def _raised(number: int, told: list[str], turn: Turn) -> None:
    if routine := turn.db.get(Routine, number):
        routine.news = "\n".join(line for line in routine.news.splitlines() if line not in told)


def _holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(
            routine.ref,
            Role.IN_USE,
            routine.prompt,
            f"/routine {actions.describe(turn, routine)}",
            partial(turn.db.delete, routine),
        )
        for routine in turn.all(Routine)
        if target.found_in(routine.prompt)
    ]


def _scrub(turn: Turn, target: Target) -> None:
    for routine in turn.all(Routine):
        if target.found_in([routine.news, routine.trouble]):
            routine.news = "\n".join(line for line in routine.news.splitlines() if not target.found_in(line))
            routine.trouble = target.scrub(routine.trouble)


FEATURE = Feature(
    actions=[SetRoutine, ChangeRoutine, ShowRoutines],
    commands=[Command("routine", _routine, mark("Standing jobs"))],
    claim=sentences.claim,
    openings=openings,
    reasons={"routine": mark("routines")},
    start_due=running.start_due,
    holding=_holding,
    scrub=_scrub,
    counted={mark("Routines"): Routine},
    limits=[Limit(actions.MOST, lambda turn: len(turn.all(Routine)), mark("{n} routines"))],
)
