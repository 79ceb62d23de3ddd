"""Filling the profile: by interview, or one field at a time."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import WithJsonSchema

from core.actions import Action, Ask, Done, Effect, Outcome, Outcomes, Show, TextQuestion, waiting
from core.actions.fields import Hidden
from core.errors import InputError
from core.features.profile import fields
from core.features.profile.fields import BASICS, EXTRAS, FIRST, PERSONALITY, Field
from core.language.i18n import tr
from core.store import Turn
from core.store.tables import in_rows

_PERSONALITY = "/profile personality"
_SETTINGS = [name for name in fields.FIELDS if name != "quiet"]  # That has a tool of its own.
_BRIEF_TIMES = ("07:00", "08:00")


class StartInterview(Action):
    personality: bool = False  # The optional second part.
    short: bool = False  # Three questions now, and the others on later days.

    def run(self, turn: Turn) -> Outcomes:
        if self.personality:
            return _interview_question(turn, PERSONALITY[0], PERSONALITY)
        series = FIRST if self.short else BASICS
        greeting = tr(
            "Hi, I'm Tact. A few times a day I'll send a small suggestion, and your ratings teach me what is "
            "worth sending. First, {n} quick questions. Skip any of them; /nudge and /help work right now.",
            n=len(series),
        )
        return [Show(greeting), _interview_question(turn, series[0], series)]


class AnswerInterview(TextQuestion):
    outlasts_commands: ClassVar[bool] = True

    field: str
    short: bool = False

    def run(self, turn: Turn) -> Outcomes:
        field = fields.named(self.field)
        if self.text.casefold() in ("skip", "überspringen", "пропустить"):
            return _go_on(turn, field)
        had_one = field.value(turn)
        try:
            confirmation = field.answer(turn, self.text)
        except InputError as error:
            raise InputError(tr("{error} Or send /skip.", error=error)) from None
        preface = f"{confirmation}\n\n" if had_one or field.name == "quiet" else ""
        return [Done(field.show(turn), silent=True), _go_on(turn, field, preface)]

    def revisited(self) -> "SetField":
        return SetField(field=self.field, asked=True)


class SkipQuestion(Action):
    command: ClassVar[str] = "skip"

    field: str = ""  # Or "all". Without one, the question that is open.

    def run(self, turn: Turn) -> Outcomes:
        if self.field == "all":
            return _finish(turn)
        if self.field:
            return _go_on(turn, fields.named(self.field))
        if isinstance(asked := waiting.question(turn), AnswerInterview):
            return _go_on(turn, fields.named(asked.field))
        raise InputError(tr("There is no question to skip."))


class SetField(TextQuestion):
    """Replace a lasting setting. Tone and language hold for ALL later messages: never set them for one reply
    or draft. Frequency is the most nudges a day; lists take commas; "none" empties one."""

    effect = Effect.UNDOABLE

    field: Annotated[str, WithJsonSchema({"type": "string", "enum": _SETTINGS})]
    asked: Hidden[bool] = False  # The text answers the field's question.

    def run(self, turn: Turn) -> Outcomes:
        field = fields.named(self.field)
        if not self.text:
            rows = [*field.buttons("/profile"), [waiting.cancel_button()]]
            return Ask(f"{field.show(turn)}.\n{tr(field.question)}", self.with_(asked=True), rows)
        return Done(field.answer(turn, self.text) if self.asked else field.set(turn, self.text))


class ShowProfile(Action):
    def run(self, turn: Turn) -> Outcomes:
        buttons = [(tr(field.label), f"/profile {field.name}") for field in (*BASICS, *EXTRAS)]
        buttons.append((tr("Personality"), _PERSONALITY))
        return Show(f"{fields.summary(turn)}\n\n" + tr("Tap what you want to change."), in_rows(buttons, 2))


class ShowQuietHours(Action):
    def run(self, turn: Turn) -> Outcomes:
        field = fields.named("quiet")
        rows = [
            [(hours, f"/quiet night {hours}") for hours in field.choices],
            [(tr("No quiet hours"), "/quiet off")],
        ]
        hint = tr(
            "Tap to change the night, or send something like /quiet 21:30-07:00, /quiet add 17:00-20:00, "
            "/quiet add weekends or /quiet remove weekends."
        )
        return Show(f"{field.show(turn)}.\n{hint}", rows)


def _interview_question(turn: Turn, field: Field, series: Sequence[Field], preface: str = "") -> Ask:
    question = f"{preface}{series.index(field) + 1}/{len(series)} {tr(field.question)}"
    if field.name == "timezone":
        question += " " + tr("If it is {time:%H:%M} for you now, skip this.", time=turn.local)
    skips = [(tr("Skip"), f"/skip {field.name}"), (tr("Skip the rest"), "/skip all")]
    answer = AnswerInterview(field=field.name, short=series is FIRST)
    return Ask(question, answer, [*field.buttons("/answer"), skips])


def _go_on(turn: Turn, answered: Field, preface: str = "") -> Outcome:
    asked = waiting.question(turn)
    short = isinstance(asked, AnswerInterview) and asked.short
    for series in (FIRST if short else BASICS, PERSONALITY):
        if answered in series[:-1]:
            return _interview_question(turn, series[series.index(answered) + 1], series, preface)
    if short:
        turn.edit_profile(to_ask=[one.name for one in BASICS if one not in FIRST], last_asked=turn.today)
    return _finish(turn, preface)


def _finish(turn: Turn, preface: str = "") -> Show:
    waiting.wait_for(turn, None)
    rows = [[(tr("Give me a nudge now"), "/nudge")], [(tr("Tune it to me (a minute)"), "/tune")]]
    if turn.profile.brief_at is None:
        rows.append([(tr("Brief at {time}", time=one), f"/brief {one}") for one in _BRIEF_TIMES])
    if not turn.profile.traits:
        rows.append([(tr("Five more, on personality (optional)"), _PERSONALITY)])
    text = tr(
        "All set. Tell me what you are doing with /status, and nudges will fit it. /profile edits this."
    )
    text += " " + tr("With /tune, a minute of taps teaches me your moments and my voice.")
    if turn.profile.brief_at is None:
        text += "\n\n" + tr(
            "Would you like your day on one screen each morning? Tap a time, or send /brief 07:30."
        )
    return Show(preface + text, rows)
