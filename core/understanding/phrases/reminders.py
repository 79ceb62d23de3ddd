"""Sentences about reminders: setting, moving, rewording, cancelling and listing them."""

import re

from sqlmodel import col, select

from core.actions import Action, waiting
from core.features.agenda import matching, reminders
from core.features.agenda.matching import Subject
from core.features.agenda.reminder_actions import (
    CancelReminder,
    MoveReminder,
    RewordReminder,
    SetReminder,
    ShowReminders,
)
from core.features.agenda.tables import Reminder
from core.store import Turn
from core.times import finding
from core.understanding.phrases import reminder_requests
from core.understanding.phrases.courtesy import bare

_THIS = r"(?:this|that|it|это|этом|нем|ней)(?: (?:message|one|сообщени\w))?"
_NAMED = (
    r"(?:(?:the |my )?(?:reminder (?:about |to |for )?(?P<after>.+?)|(?P<before>.+?) reminder|reminder)"
    r"|напоминание(?: (?:про |об? )?(?P<russian>.+?))?)"
)
_MOVE = re.compile(r"(?:move|change|reschedule|postpone|push(?: back)?|shift|перенеси) (?P<rest>.+)")
_CORRECTION = re.compile(r"(?:(?:no|sorry|actually|wait)\W+)*make (?:it|that) (?P<time>.+)")
_REWORD = re.compile(
    rf"(?:rename|reword|change|переименуй) {_NAMED}(?: to say| to read| to| as| в|:) (?P<text>.+)"
)
_LISTS = re.compile(r"\?|\b(list|show|what|which|покажи|какие)\b")


def order(turn: Turn, text: str, quoted: str | None) -> Action | None:
    if change := _move(turn, bare(text)) or _reword(bare(text)):
        return change
    if reminder_requests.stops(text):
        return _cancel_or_list(turn, text)
    request = reminder_requests.read(text, turn.local)
    if request is None:
        return None
    about = finding.fold(request.text)
    only_points = re.fullmatch(rf"(?:(?:об?|про) )?(?:{_THIS})?", about)
    quoted = quoted or _just_forwarded(turn)
    if quoted and (only_points or re.search(rf"\b{_THIS}$", about)):
        return SetReminder(text="" if only_points else request.text, when=request.when, quoted=quoted)
    return SetReminder(text=request.text, when=request.when)


def _just_forwarded(turn: Turn) -> str | None:
    offer = waiting.latest_offer(turn)
    action = Action.load(offer.offers[0]) if offer else None
    return action.quoted if isinstance(action, SetReminder) else None


def _move(turn: Turn, line: str) -> Action | None:
    folded = finding.fold(line)
    if match := _CORRECTION.fullmatch(folded):
        folded = f"move it to {match['time']}"
    if not (match := _MOVE.fullmatch(folded)):
        return None
    rest = match["rest"]
    for word in re.finditer(r" (?:to|until|till|на) ", rest):
        when = finding.read(rest[word.end() :], turn.local)
        if when is not None and (which := _which(turn, rest[: word.start()])):
            return MoveReminder(which=which, when=when)
    return None


def _which(turn: Turn, words: str) -> str | None:
    """Without the word "reminder", the words have to be those of one."""
    named = re.fullmatch(_NAMED, words)
    description = _description(named) if named else words
    if not description or re.fullmatch(_THIS, description):
        return _latest(turn)
    return description if named or matching.find(reminders.open_texts(turn), description) else None


def _reword(line: str) -> Action | None:
    match = _REWORD.fullmatch(finding.fold(line))
    if match is None or not _description(match):
        return None
    return RewordReminder(which=_description(match), text=line[match.start("text") :].strip('"“”«»'))


def _description(named: re.Match[str]) -> str:
    words = named["after"] or named["before"] or named["russian"] or ""
    if words in ("the", "my"):
        return ""
    return f"#{words}" if words.isdecimal() else words


def _latest(turn: Turn) -> str | None:
    """The reminder that our last message was about, going by its text."""
    last = waiting.latest_sent(turn)
    if last is None:
        return None
    line = last.text.partition("\n")[0]
    texts = select(Reminder.id, Reminder.text).where(Reminder.user_id == turn.user.id)
    for number, text in turn.db.exec(texts.order_by(col(Reminder.id).desc())):
        if line == f"⏰ {text}" or line.endswith(f": {text}"):
            return f"#{number}"
    return None


def _cancel_or_list(turn: Turn, text: str) -> Action:
    texts = reminders.open_texts(turn)
    named = [number for number in texts if Subject(texts[number], task=True).named_in(text)]
    if len(named) == 1 and not _LISTS.search(finding.fold(text)):
        return CancelReminder(which=f"#{named[0]}")
    return ShowReminders()
