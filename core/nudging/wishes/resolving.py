"""From wishes about when to be quiet to the actions that carry them out."""

import re
from datetime import date, time

from core.actions import Action
from core.actions.answers import Choose, Tell
from core.actions.scene import Scene
from core.features.profile import quiet
from core.features.profile import windows as quiet_windows
from core.features.status.pausing import Pause
from core.language.i18n import tr
from core.language.times import windows
from core.language.times.windows import Phrase
from core.nudging import reasons
from core.nudging.brief import SetBrief, SetBriefDays, SkipBriefs
from core.nudging.learned import NoteHours
from core.nudging.muting import Mute
from core.nudging.wishes import clauses
from core.nudging.wishes.clauses import EXCEPT, INSTEAD, Clause, QuietWish
from core.profile import DAY, WEEK, QuietWindow

_LIMITED = re.compile(
    r"(\w+?)[ -]?(?:messag|nudge|notif|alert|update|nachricht|meldung)"
    r"|\b(?:about|über|zum|про|о|об) (?:the |my |das |die |meine )?(\w+)"
)


def actions(scene: Scene) -> list[Action]:
    """Return what the scene's words ask for. They are known to be about when Tact writes."""
    split = clauses.clauses(scene.text, scene.turn.local, scene.language)
    if scene.text == scene.message and all(clause.is_bare for clause in split):
        return []  # Bare hours may be about anything.
    named = clauses.wishes(split, lambda clause: not clause.is_bare)
    wishes = named or clauses.unnamed_wishes(split)
    found = [action for wish in wishes if wish.subject == "nudges" for action in _for_nudges(scene, wish)]
    added = [window for action in found if isinstance(action, quiet.AddQuiet) for window in action.windows]
    others = [action for action in found if not isinstance(action, quiet.AddQuiet)]
    if added:  # Then "weekends are fine" may only be an aside.
        idle = [lift for lift in others if isinstance(lift, quiet.LiftQuiet) and not lift.changes(scene.turn)]
        others = [action for action in others if action not in idle]
    may_be_sleep = any(clause.has("sleep", "setting") for clause in split)
    # What is lifted goes first, so that where two clauses overlap, quiet wins.
    others += [quiet.AddQuiet(windows=added, quote=scene.message, may_be_sleep=may_be_sleep)] if added else []
    return [*others, *_for_brief([wish for wish in wishes if wish.subject == "brief"], scene.turn.today)]


def other_rules(scene: Scene) -> list[Clause]:
    """Return the clauses that set a rule for something else, if none is about Tact's messages."""
    split = clauses.clauses(scene.text, scene.turn.local, scene.language)
    timed = [clause for clause in split if clause.phrases and clause.stance]
    return timed if all(clause.is_about_plans for clause in timed) and not actions(scene) else []


def brief_days(scene: Scene) -> list[Action]:
    """Return what is asked for, if words about the brief name some days. Then it is not ended for all."""
    split = clauses.clauses(scene.text, scene.turn.local, scene.language)
    wishes = clauses.unnamed_wishes(split)
    on_days = [wish for wish in wishes if any(_is_some_days(phrase) for phrase in wish.phrases)]
    return _for_brief(on_days, scene.turn.today)


def _is_some_days(phrase: Phrase) -> bool:
    return phrase.days not in ((), WEEK) or bool(phrase.dates and phrase.dates[1])


def _for_nudges(scene: Scene, wish: QuietWish) -> list[Action]:
    night, clause = quiet.usual_night(scene.turn.profile), wish.clause
    around = (
        [_once(phrase, scene.turn.today) for phrase in wish.background.phrases] if wish.background else []
    )
    said = [phrase for phrase in clause.phrases if not (phrase.dates and clause.has("lasting"))]
    wanted, given_up = clause.split(INSTEAD, said or around)
    wanted, given_up = (wanted, given_up) if wanted else (given_up, [])
    named, excepted, replaced = (
        _windows(scene, wish, phrases, around) for phrases in (*clause.split(EXCEPT, wanted), given_up)
    )
    if wish.stance == "allow" and clause.has("prefers"):
        return [note for window in named for note in _good_hours(window)]
    if wish.stance == "allow":
        return [*_lifts(wish, named, night), *_adding(excepted)]
    if named and wish.stance == "quiet" and (reason := _reason_in(clause.words)):
        question = tr(
            "I can stop nudges about {topic} only altogether. Which do you want?",
            topic=reasons.name_of(reason),
        )
        options: list[tuple[str, Action]] = [
            (tr("No nudges about {topic}, at any time", topic=reasons.name_of(reason)), Mute(topic=reason)),
            (tr("No nudges at all at those times"), quiet.AddQuiet(windows=named, quote=scene.message)),
        ]
        return [Choose(question=question, options=options)]
    if wish.stance == "only" and named:
        days = [phrase for phrase in wanted if phrase.days and clause.leads(phrase, "only")]
        # "On Sundays only after 11" leaves the other days as they are.
        is_about_days = days and not all(window.is_whole_day for window in named)
        return _adding([*quiet_windows.outside(named, _days(days) if is_about_days else WEEK), *excepted])
    if pause := _pause(scene, wish):
        return [pause]
    if excepted:
        left = (rest for window in named for rest in quiet_windows.without(window, excepted))
        return _adding(list(left) if named else quiet_windows.outside(excepted, WEEK))
    match named:
        case [window] if window.is_daily and window.start and window.end:
            names_setting = clause.has("setting", "instead") and not clause.has("also")
            if replaced == [night] or (window.is_nightly and names_setting):
                return [quiet.SetNight(window=window)]
    return [*([quiet.LiftQuiet(windows=replaced)] if replaced else []), *_adding(named)]


def _reason_in(clause: str) -> str | None:
    """Return the reason to which a wish is limited, as in "weather messages" or "about my tasks"."""
    named = (reasons.named(word) for match in _LIMITED.finditer(clause) if (word := match[1] or match[2]))
    return next((reason for reason in named if reason not in (None, "brief", "idea", "follow-up")), None)


def _good_hours(window: QuietWindow) -> list[Action]:
    """Return what tells the scorer of hours that the user prefers. It lifts no quiet."""
    start, end = window.hours.start.hour, window.hours.end.hour + bool(window.hours.end.minute)
    parts = sorted({day >= 5 for day in window.days})
    return [NoteHours(good=True, weekend=weekend, start=start, end=end, is_best=True) for weekend in parts]


def _adding(added: list[QuietWindow]) -> list[Action]:
    return [quiet.AddQuiet(windows=added)] if added else []


def _lifts(wish: QuietWish, named: list[QuietWindow], night: QuietWindow) -> list[Action]:
    clause = wish.clause
    if not wish.phrases and clause.has("setting") and clause.is_explicit_leave:
        names_night = re.search("night|nacht|ночн", clause.words)
        return [
            quiet.LiftNight() if names_night else quiet.LiftQuiet(windows=[QuietWindow()], night_too=True)
        ]
    says_night = night in named and clause.is_explicit_leave and wish.phrases == clause.phrases
    others = [window for window in named if not (says_night and window == night)]
    return [
        *([quiet.LiftNight()] if says_night else []),
        *([quiet.LiftQuiet(windows=others)] if others else []),
    ]


def _windows(scene: Scene, wish: QuietWish, phrases: list[Phrase], around: list[Phrase]) -> list[QuietWindow]:
    """Return the windows that some phrases name. Those `around` them fill in the days and the hour."""
    part = next((phrase.part for phrase in around if phrase.part), None)
    if wish.stance == "only":
        part = "day"
    elif not part and any(clause and clause.has("sleep") for clause in (wish.clause, wish.background)):
        part = "night"
    night = quiet.usual_night(scene.turn.profile)
    named = windows.of(scene.text, phrases, night, part)
    if any(phrase.days or phrase.dates for phrase in phrases):
        return named
    dates = (phrase.dates for phrase in around if phrase.dates and phrase.dates[0] >= scene.turn.today)
    since, until = next(dates, (None, None))
    on_days = {"days": _days(around) or WEEK, "since": since, "until": until}
    return [window if window == night else window.model_copy(update=on_days) for window in named]


def _once(phrase: Phrase, today: date) -> Phrase:
    """Take "on Monday", in the reason for a wish, for the coming Monday."""
    if not phrase.may_be_once:
        return phrase
    last = today + (phrase.days[-1] - today.weekday()) % len(WEEK) * DAY
    return phrase._replace(days=(), dates=(last - (len(phrase.days) - 1) * DAY, last))


def _pause(scene: Scene, wish: QuietWish) -> Pause | None:
    """Return a pause if the wish is for one stretch from now on, such as "today" or "until Monday"."""
    match wish.phrases:
        case [Phrase(start=start, end=end, dates=(first, _), part=None)] if first <= scene.turn.today:
            length = scene.time_until(scene.text[start:end])
            return Pause(length=length) if length else None
    return None


def _for_brief(wishes: list[QuietWish], today: date) -> list[Action]:
    found: list[Action] = []
    times = [
        at
        for wish in wishes
        if wish.stance != "quiet"
        for at in _times(wish.clause.split(INSTEAD, wish.phrases)[0])
    ]
    for wish in wishes:
        wanted, _ = wish.clause.split(INSTEAD, wish.phrases)
        named, excepted = (_days(phrases) for phrases in wish.clause.split(EXCEPT, wanted))
        dates = [phrase.dates for phrase in wish.phrases if phrase.dates]
        if wish.stance == "quiet":
            if dates:
                ends = [(first, last) for first, last in dates if last and last >= today]
                found += [SkipBriefs(first=max(first, today), last=last) for first, last in ends]
            elif named or excepted:
                days = tuple(day for day in named or WEEK if day not in excepted)
                found.append(SetBriefDays(days=days, how="not"))
            else:
                found.append(Tell(text=tr("Say when, as in /brief 07:30.")) if wanted else SetBrief(at=None))
            continue
        days = tuple(day for day in named or WEEK if day not in excepted) if named or excepted else ()
        adds = (
            wish.stance == "allow"
            or wish.clause.has("also")
            or any(isinstance(action, SetBrief) for action in found)
        )
        if own := _times(wanted):
            found.append(SetBrief(at=times[0], days=() if adds else days))
        if days and (adds or not own):
            found.append(SetBriefDays(days=days, how="too" if adds and wish.stance != "only" else "only"))
    if len(set(times)) > 1:
        found.append(Tell(text=tr("The brief has one time for all its days, so I took the first.")))
    return found


def _days(phrases: list[Phrase]) -> tuple[int, ...]:
    return windows.named_days(phrase.days for phrase in phrases)


def _times(phrases: list[Phrase]) -> list[time]:
    """Return the single times among the phrases. A bare hour is as it is written."""
    part = next((phrase.part for phrase in phrases if phrase.part), None)
    moments = [phrase.clocks for phrase in phrases if phrase.clocks and phrase.is_moment]
    return [said.clock.times(said.part or part or "morning")[0] for said in moments if said.clock]
