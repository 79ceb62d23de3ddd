"""Made-up openings of the usual kinds, on which the model practises a voice."""

import tomllib
from datetime import datetime, time
from importlib.resources import files
from itertools import chain, zip_longest

from core.features.agenda.appointments import near_time
from core.language.i18n import speaking, tr
from core.openings import ORDINARY, Opening
from core.profile import DAY, FOREVER
from core.store import Turn


def openings(turn: Turn) -> list[Opening]:
    """Return them in the language of the user's nudges, with the kinds mixed."""
    language = turn.user.nudge_language
    subjects = tomllib.loads(files(__package__).joinpath("practice.toml").read_text("utf-8"))[language]
    with speaking(lambda: language):
        tasks = [_task(turn, number, text) for number, text in enumerate(subjects["tasks"])]
        events = [_event(turn, number, text) for number, text in enumerate(subjects["events"])]
        stories = [_story(topic, title) for topic, title in subjects["stories"]]
    return list(filter(None, chain(*zip_longest(tasks[::2], events, tasks[1::2], stories))))


def _task(turn: Turn, number: int, subject: str) -> Opening:
    if number % 6 == 2:
        return _opening(
            "task", subject, tr("If you have time now, “{subject}” is still on your list.", subject=subject)
        )
    if number % 6 == 5:
        return _opening("task", subject, tr("While you are there: {subject}.", subject=subject))
    day = near_time(turn, _moment(turn, number // 2 % 2, number), with_clock=number % 6 == 3)
    return _opening("task", subject, tr("Due {day}: {subject}.", day=day, subject=subject), key="task/due/")


def _event(turn: Turn, number: int, subject: str) -> Opening:
    when = near_time(turn, _moment(turn, 1 + number // 2, number))
    if number % 2:
        old = near_time(turn, _moment(turn, 2 + number // 2, number + 3))
        fact = tr("“{subject}” has moved: it is now {when}, not {old}.", subject=subject, when=when, old=old)
        return _opening(
            "event", subject, fact, gist=tr("“{subject}” moved: {when}.", subject=subject, when=when)
        )
    return _opening(
        "event", subject, tr("New on your calendar: “{subject}”, {when}.", subject=subject, when=when)
    )


def _story(topic: str, title: str) -> Opening:
    return _opening(
        "feed", title, tr("New on {topic}: “{title}”", topic=topic, title=title), gist=f"“{title}”"
    )


def _opening(reason: str, subject: str, fact: str, key: str = "", gist: str = "") -> Opening:
    return Opening(
        reason=reason,
        key=key,
        subject=subject,
        fact=fact,
        gist=gist,
        quotes=reason == "feed",
        worth=ORDINARY,
        until=FOREVER,
    )


def _moment(turn: Turn, days: int, number: int) -> datetime:
    return datetime.combine(turn.today + days * DAY, time(9 + number, 15 * (number % 4)), turn.profile.zone)
