"""What the user says about themselves when asked: /start, /profile and /quiet."""

from core.actions import Action
from core.features.base import Command, CommandLine, Feature
from core.features.profile import fields, forgetting, later, quiet
from core.features.profile.actions import (
    AnswerInterview,
    SetField,
    ShowProfile,
    ShowQuietHours,
    SkipQuestion,
    StartInterview,
)
from core.features.profile.quiet import AddQuiet, ChangeQuiet, end_passing_quiet, usual_night
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.store import Turn

__all__ = ["FEATURE", "AddQuiet", "end_passing_quiet", "usual_night"]


def _profile(line: CommandLine) -> Action:
    name, text = first_word(line.argument)
    if name == "personality":
        return StartInterview(personality=True)
    return SetField(field=name, text=text) if name else ShowProfile()


def _start(line: CommandLine) -> Action:
    """A program on the pipe counts on all the questions coming at once."""
    return StartInterview(short=line.argument != "all" and line.message.channel != "pipe")


def _quiet(line: CommandLine) -> Action:
    if not line.argument:
        return ShowQuietHours()
    return quiet.command(line.argument, line.now) or SetField(field="quiet", text=line.argument)


def _answer(line: CommandLine) -> Action:
    name, text = first_word(line.argument)
    return AnswerInterview(field=name, text=text)


def _summary(turn: Turn) -> str:
    return tr("Your profile, which /profile edits:\n{profile}", profile=fields.summary(turn))


FEATURE = Feature(
    actions=[SetField, ChangeQuiet, SkipQuestion],
    commands=(
        Command("quiet", _quiet, mark("Set your quiet hours")),
        Command("profile", _profile, mark("See or edit your profile")),
        Command("start", _start),
        Command("answer", _answer),
    ),
    openings=later.openings,
    summary=_summary,
    holding=forgetting.holding,
)
