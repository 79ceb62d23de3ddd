"""Changing the quiet hours. A wish only adds to them, and whatever takes some away says what it replaced."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import Field

from core.actions import Action, Done, Effect, Offer, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features import beliefs
from core.features.profile import parsing, windows
from core.language.i18n import tr
from core.language.text import check_length, first_word
from core.profile import DAY, SHORTEST_SLEEP, USUAL_NIGHT, WEEK, Profile, QuietWindow
from core.store import Turn
from core.store.outbox import withdraw_nudges

MOST_WINDOWS = 30
LONGEST_LIST = 300  # Characters

_ADD = ("add", "+", "plus", "dazu", "добавить", "добавь")
_REMOVE = ("remove", "delete", "entfernen", "löschen", "убрать", "убери", "удалить")
_ALL = ("all", "alle", "все")
_NIGHT = ("night", "nacht", "ночь")


class ChangeQuiet(Request):
    """Add or remove quiet hours, when Tact sends no nudges, or move the night's. Not for planning rules."""

    effect = Effect.UNDOABLE

    change: Literal["add", "remove", "night"] = "add"
    when: str = Field(description='Such as "17:00-20:00, weekends", "Sunday before 12", "night" or "all"')

    def actions(self, scene: Scene) -> list[Action]:
        if self.when.strip() and (action := command(f"{self.change} {self.when}", scene.turn.local)):
            return [action]
        raise InputError('Give hours such as "22:00-07:00". The night is one such range, for every day.')


class AddQuiet(Action):
    """Add windows. What is quiet already stays so."""

    windows: list[QuietWindow]
    quote: str = ""  # The wish as it was said, for /memory.
    may_be_sleep: bool = False  # Then a long one by day may be meant as the night.

    def run(self, turn: Turn) -> Outcomes:
        return Done(_add(turn, self.windows, self.quote, may_be_sleep=self.may_be_sleep))


class LiftQuiet(Action):
    """Let nudges come in these windows. The night is lifted only if it is named, or after a yes."""

    windows: list[QuietWindow]
    night_too: bool = False

    def run(self, turn: Turn) -> Outcomes:
        before, left = _current(turn), self._left(turn)
        listed = windows.describe(before, turn.today) or tr("not set")
        if left != before:
            _store(turn, left)
            return Done(_summary(turn, replaced=before))
        with_night = LiftQuiet(
            windows=[named for named in self.windows if not named.is_whole_day], night_too=True
        )
        if (shorter := with_night._left(turn)) != before:
            question = tr(
                "That would cut into the night. Shall I change your quiet hours from {old} to {new}?",
                old=listed,
                new=windows.describe(shorter, turn.today) or tr("not set"),
            )
            return Offer(question, [(tr("Yes"), with_night)])
        return Show(tr("Nothing has changed. Your quiet hours, which /quiet edits: {hours}.", hours=listed))

    def changes(self, turn: Turn) -> bool:
        """Return whether it frees any hours without a question."""
        return self._left(turn) != _current(turn)

    def _left(self, turn: Turn) -> list[QuietWindow]:
        current, left = _current(turn), []
        for window in current:
            is_spared = (window.is_nightly or window == turn.profile.night) and not self.night_too
            reaching = (named for named in self.windows if named not in current and _reaches(named, window))
            if is_spared:
                left.append(window)
            elif window not in self.windows:
                left += windows.without(window, [_within(window, named) for named in reaching])
        return left


class LiftNight(Action):
    """Let nudges come at night."""

    def run(self, turn: Turn) -> Outcomes:
        return LiftQuiet(
            windows=[window for window in _current(turn) if window.is_nightly], night_too=True
        ).run(turn)


class SetNight(Action):
    """Move the night's window, and leave the others."""

    window: QuietWindow

    def run(self, turn: Turn) -> Outcomes:
        return Done(_set_night(turn, self.window))


def command(argument: str, now: datetime) -> Action | None:
    """Parse /quiet add, /quiet remove and /quiet night. Return None for a plain list."""
    check_length(argument, LONGEST_LIST)
    verb, rest = first_word(argument.casefold())
    if verb not in (*_ADD, *_REMOVE, *_NIGHT):
        return None
    if verb in _REMOVE and rest in _NIGHT:
        return LiftNight()
    if verb in _REMOVE and rest in _ALL:
        return LiftQuiet(windows=[QuietWindow()], night_too=True)
    named = parsing.quiet_windows(rest or verb, now)
    if verb in _NIGHT and rest and len(named) == 1 and _is_daily_range(named[0]):
        return SetNight(window=named[0])
    if verb in _REMOVE:
        return LiftQuiet(windows=named, night_too=all(window.start and window.end for window in named))
    return AddQuiet(windows=named) if named and (verb in _ADD or not rest) else None


def replace(turn: Turn, text: str) -> str:
    """Put a typed list in place of the quiet hours, and return the confirmation.

    Plain ranges replace only those of their kind. A list without any range is a wish, and is added.
    """
    named, before = parsing.quiet_windows(text, turn.local), _current(turn)
    if named and not any(_is_daily_range(window) or window.is_nightly for window in named):
        return _add(turn, named)
    if named and all(map(_is_daily_range, named)):
        named += [window for window in before if not (_is_daily_range(window) or window.is_nightly)]
    _store(turn, sorted(named, key=lambda window: not window.is_nightly))
    summary = _summary(turn, replaced=before)
    if turn.profile.quiet and _has_night(before) and not _has_night(turn.profile.quiet):
        night = next(window for window in before if window.is_nightly)
        summary += " " + tr(
            "Nudges can now come at night. /quiet add {hours} stops that.", hours=_typed(night)
        )
    return summary


def answer(turn: Turn, text: str) -> str:
    """Take the answer to "When should I never nudge you?", and return the confirmation."""
    check_length(text, LONGEST_LIST)
    named = parsing.quiet_windows(text, turn.local)
    if len(named) == 1 and named[0].is_nightly and named[0].is_daily:
        return _set_night(turn, named[0])
    return _add(turn, named, may_be_sleep=True) if named and not _has_night(named) else replace(turn, text)


def usual_night(profile: Profile) -> QuietWindow:
    """Return what "at night" means to this user."""
    return next((window for window in profile.quiet if window.is_nightly and window.is_daily), USUAL_NIGHT)


def end_passing_quiet(turn: Turn) -> str:
    """End the windows with a last day that hold now, and return a sentence on that, or nothing."""
    before = _current(turn)
    left = [window for window in before if not (window.until and window.left(turn.local))]
    if left == before:
        return ""
    _store(turn, left)
    return " " + _summary(turn, replaced=before)


def _add(turn: Turn, wished: Sequence[QuietWindow], quote: str = "", *, may_be_sleep: bool = False) -> str:
    before = _current(turn)
    if not windows.describe(wished, turn.today):
        raise InputError(tr("That day is over, so nothing has changed."))
    lasting = [window for window in before if not window.since]
    new = [window for window in dict.fromkeys(wished) if not any(_covers(old, window) for old in lasting)]
    first = [window for window in new if window.is_nightly and turn.profile.night is None]
    _store(turn, [*first, *before, *new])
    for window in new if quote else ():
        if not window.until:
            beliefs.note_wish(turn, "quiet", window.model_dump_json(exclude_defaults=True), quote)
    lines = [tr("Got it. No nudges: {hours}.", hours=windows.describe(wished, turn.today)), _summary(turn)]
    lines += _spare_from_brief(turn, new)
    for window in wished:
        is_long = _is_daily_range(window) and window.hours.length >= SHORTEST_SLEEP
        if is_long and (may_be_sleep or window.is_nightly) and turn.profile.night not in (window, None):
            lines.append(
                tr(
                    "To have that instead of your usual night, send /quiet night {hours}.",
                    hours=_typed(window),
                )
            )
    return "\n".join(lines)


def _spare_from_brief(turn: Turn, added: Sequence[QuietWindow]) -> list[str]:
    """Drop the brief on the days whose new window holds it, and say so. A daily window leaves it be."""
    profile, lines = turn.profile, []
    if (at := profile.brief_at) is None:
        return []
    holding = [window for window in added if at in window.hours and not window.is_whole_day]
    daily = [window for window in holding if window.days == WEEK and not window.until]
    coming = (datetime.combine(turn.today + n * DAY, at) for n in range(366) if holding)
    held = [(moment, window) for moment in coming for window in holding if window.left(moment)]
    weekdays = {moment.weekday() for moment, window in held if not window.until and window not in daily}
    dates = {moment.date() for moment, window in held if window.until}
    kept = [day for day in profile.brief_days if day not in weekdays]
    if kept and (len(kept) < len(profile.brief_days) or dates):
        turn.edit_profile(brief_days=kept, brief_skipped=sorted({*profile.brief_skipped, *dates}))
    if turn.profile != profile or any(window.is_whole_day for window in added):
        lines.append(tr("Your brief at {time:%H:%M} stays away then too.", time=at))
    if daily or not kept:
        lines.append(tr("Your brief still comes at {time:%H:%M}. /brief moves or ends it.", time=at))
    return lines


def _set_night(turn: Turn, night: QuietWindow) -> str:
    before = _current(turn)
    _store(turn, [night, *(window for window in before if window != turn.profile.night)])
    return _summary(turn, replaced=before)


def _current(turn: Turn) -> list[QuietWindow]:
    """Return the windows that are not over."""
    return [
        window
        for window in turn.profile.quiet
        if (window.until or turn.today) >= turn.today or window.left(turn.local)
    ]


def _store(turn: Turn, quiet: Sequence[QuietWindow]) -> None:
    distinct = list(dict.fromkeys(quiet))
    if len(distinct) > MOST_WINDOWS:
        raise InputError(tr("I keep up to {n} quiet windows. /quiet remove takes one away.", n=MOST_WINDOWS))
    turn.edit_profile(quiet=distinct)
    beliefs.follow_profile(turn)
    if turn.profile.hushed(turn.local):
        withdraw_nudges(turn)


def _summary(turn: Turn, replaced: Sequence[QuietWindow] = ()) -> str:
    now, before = (windows.describe(quiet, turn.today) for quiet in (turn.profile.quiet, replaced))
    text = f"{tr('Quiet hours')}: {now or tr('not set')}."
    return f"{text} {tr('Before: {setting}.', setting=before)}" if before not in ("", now) else text


def _covers(wider: QuietWindow, window: QuietWindow) -> bool:
    """Return whether a window adds nothing. A bound inside the night does: it outlasts a change of that."""
    is_bound = window.is_daily and not (window.start and window.end) and wider.is_nightly
    return not is_bound and windows.minutes([window]) <= windows.minutes([wider])


def _reaches(lifted: QuietWindow, window: QuietWindow) -> bool:
    """Return whether lifting one window bears on another. "Until 11" only moves the edge that it lies at."""
    if lifted.until and not (window.until and window.until >= (lifted.since or lifted.until)):
        return False
    if lifted.until and (window.since or lifted.until) > lifted.until:
        return False
    if window.is_whole_day and lifted.is_daily and not lifted.is_whole_day:
        return False
    bound = None if lifted.start and lifted.end else lifted.start or lifted.end
    return bound is None or bound in window.hours or bound == lifted.end == window.end


def _within(window: QuietWindow, lifted: QuietWindow) -> QuietWindow:
    """Close the open end of "from 7" or "until 11" at the window's own."""
    if lifted.is_whole_day:
        return lifted
    start, end = lifted.start or window.hours.start, lifted.end or window.hours.end
    return lifted.model_copy(update={"start": start, "end": end, "days": lifted.days if start != end else ()})


def _has_night(quiet: Sequence[QuietWindow]) -> bool:
    return any(window.is_nightly for window in quiet)


def _is_daily_range(window: QuietWindow) -> bool:
    return window.is_daily and bool(window.start and window.end)


def _typed(window: QuietWindow) -> str:
    return str(window.hours).replace("–", "-")
