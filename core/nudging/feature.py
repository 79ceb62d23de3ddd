"""Nudging's commands and forgetting. It is built on the features, so it is not listed among them."""

import re
from datetime import datetime, time

from sqlmodel import col, func, select

from core.actions import Action
from core.errors import InputError
from core.events import CRITERIA
from core.features.base import Command, CommandLine, Feature
from core.language.i18n import mark, tr
from core.language.text import flatten, leading_id
from core.language.times import finding, windows
from core.nudging import forgetting
from core.nudging.answers import AnswerNudge
from core.nudging.brief import AskForBrief, SetBrief, SetBriefDays
from core.nudging.explain import Explain
from core.nudging.muting import Mute, ShowMuted, Unmute
from core.nudging.ratings import AskForAnother, AskForNudge, RateNudge, RewriteNudge, ShowCriteria
from core.nudging.stats import ShowStats
from core.store import Turn
from core.store.tables import Delivery, Feedback, Kind, Message


def _rate(line: CommandLine) -> Action:
    nudge, rest = leading_id(line.argument)
    match rest.casefold().split():
        case ["all"]:
            return RateNudge(nudge=nudge, marks=dict.fromkeys(CRITERIA, True))
        case ["show"]:
            return ShowCriteria(nudge=nudge)
        case ["rest"]:
            return RateNudge(nudge=nudge)
        case [name, "0" | "1" as good] if name in CRITERIA:
            return RateNudge(nudge=nudge, marks={name: good == "1"})
    raise InputError(tr("Send /rate all, or a criterion and 0 or 1, such as /rate timing 0."))


def _react(line: CommandLine) -> Action:
    nudge, rest = leading_id(line.argument)
    match rest.casefold():
        case "done" | "later" | "drop" | "no" as answer:
            return AnswerNudge.model_validate({"nudge": nudge, "answer": answer})
    raise InputError(tr("Send /react with done, later, drop or no."))


def _brief(line: CommandLine) -> Action:
    if not line.argument:
        return AskForBrief()
    if line.argument.casefold() in ("off", "aus", "выкл"):
        return SetBrief(at=None)
    return daily_brief(line.argument, line.now)


def daily_brief(text: str, now: datetime, language: str | None = None) -> Action:
    """Read a time, some weekdays or both. A bare hour is as it is written: "at 7" is in the morning."""
    named = [phrase for phrase in windows.phrases(text, now, language) if phrase.days]
    days = windows.named_days(phrase.days for phrase in named)
    text = flatten(windows.blanked(text, named)).strip(" ,")
    said = finding.read(text, now, language)
    if said and said.clock:
        return SetBrief(at=said.clock.times(said.part)[0] if said.part else said.clock.as_written, days=days)
    if re.fullmatch(r"1?[0-9]", text):
        return SetBrief(at=time(int(text)), days=days)
    if days and not text:
        return SetBriefDays(days=days)
    raise InputError(tr("Say when, as in /brief 07:30."))


def _mute(line: CommandLine) -> Action:
    return Mute(topic=line.argument) if line.argument else ShowMuted()


def _unmute(line: CommandLine) -> Action:
    return Unmute(topic=line.argument) if line.argument else ShowMuted()


def _another(line: CommandLine) -> Action:
    return AskForAnother(nudge=leading_id(line.argument)[0], tapped=line.message.tapped)


def _rewrite(line: CommandLine) -> Action:
    nudge, text = leading_id(line.argument)
    return RewriteNudge(nudge=nudge, text=text)


def _summary(turn: Turn) -> str:
    counts = (
        select(func.count(), func.count(col(Feedback.nudge_id)))
        .select_from(Message)
        .outerjoin(Feedback, col(Feedback.nudge_id) == Message.id)
        .where(
            Message.user_id == turn.user.id, Message.kind == Kind.NUDGE, Message.delivery != Delivery.DROPPED
        )
    )
    sent, rated = turn.db.exec(counts).one()
    return tr("Nudges sent: {sent}, with feedback on {rated}", sent=sent, rated=rated)


FEATURE = Feature(
    actions=[AskForNudge],
    commands=(
        Command("why", lambda line: Explain(), mark("Why the last nudge, or why the silence")),
        Command("brief", _brief, mark("Your day on one screen, now or daily")),
        Command("mute", _mute, mark("No more nudges about something")),
        Command("unmute", _unmute),
        Command("react", _react),
        Command("stats", lambda line: ShowStats(), mark("What I have learned, in a picture")),
        Command("rate", _rate),
        Command("another", _another),
        Command("rewrite", _rewrite),
    ),
    summary=_summary,
    holding=forgetting.holding,
    scrub=forgetting.scrub,
)
