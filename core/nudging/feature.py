"""Nudging's commands and forgetting. It is built on the features, so it is not listed among them."""

import re

from sqlmodel import col, func, select

from core.actions import Action
from core.errors import InputError
from core.events import CRITERIA
from core.features.base import Command, CommandLine, Feature
from core.language.i18n import mark, tr
from core.language.text import leading_id
from core.nudging import forgetting, instead, learned, tuning
from core.nudging.answers import AnswerNudge, ReviewNudge
from core.nudging.brief import SetBrief
from core.nudging.explain import Why
from core.nudging.muting import Mute
from core.nudging.ratings import AskForAnother, AskForNudge, RateNudge, RewriteNudge, ShowCriteria
from core.nudging.stats import ShowStats
from core.nudging.voice import wishes
from core.nudging.wishes.requests import SendBrief, Set, Wish, daily_brief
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
    match rest.casefold().split():
        case ["done" | "later" | "drop" | "no" as answer]:
            return AnswerNudge.model_validate({"nudge": nudge, "answer": answer})
        case ["done", place] if re.fullmatch("[1-9]", place):
            return AnswerNudge(nudge=nudge, answer="done", place=int(place) - 1)
    raise InputError(tr("Send /react with done, later, drop or no."))


def _instead(line: CommandLine) -> Action:
    nudge, rest = leading_id(line.argument)
    return instead.command(nudge, rest.casefold())


def _brief(line: CommandLine) -> Action:
    if not line.argument:
        return SendBrief()
    if line.argument.casefold() in ("off", "aus", "выкл"):
        return SetBrief(at=None)
    return daily_brief(line.argument, line.now)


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
    actions=[
        AskForNudge,
        ReviewNudge,
        Why,
        Mute,
        ShowStats,
        SendBrief,
        Wish,
        Set,
        tuning.Tune,
        wishes.SetVoice,
    ],
    commands=(
        Command("brief", _brief, SendBrief.title),
        Command("unmute", lambda line: Mute(topic=line.argument, kind="on")),
        Command(
            "tune", lambda line: tuning.command(line.argument), mark("A minute of questions, to fit you")
        ),
        Command("voice", lambda line: wishes.command(line.argument)),
        Command("moment", lambda line: learned.command(line.argument)),
        Command("react", _react),
        Command("instead", _instead),
        Command("rate", _rate),
        Command("another", _another),
        Command("rewrite", _rewrite),
    ),
    claim=wishes.claim,
    summary=_summary,
    holding=forgetting.holding,
    scrub=forgetting.scrub,
)
