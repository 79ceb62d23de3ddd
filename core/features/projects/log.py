"""Project logs: the last days in full, older ones as sprint summaries, and what lasts as insights.

Summaries are worked out from the entries when they are read. So they invent nothing, and hold nothing
that the user has had forgotten.
"""

from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby, takewhile

from sqlmodel import col, select

from core.features.projects.tables import Entry, Project
from core.language import i18n, words
from core.language.i18n import tr
from core.openings import NICE, Opening
from core.profile import DAY
from core.store import Turn

IN_FULL = 5 * DAY
SPRINT = 14 * DAY
SPRINTS = 4  # That are shown.
MOST_IN_FULL = 15
STALLED = 5 * DAY
LASTING = 3 * DAY  # For a blocker.


def open_ones(turn: Turn) -> list[Project]:
    query = select(Project).where(Project.user_id == turn.user.id, ~col(Project.closed))
    return list(turn.db.exec(query.order_by(col(Project.id))))


def entries(turn: Turn, project: Project) -> list[Entry]:
    """Oldest first."""
    query = select(Entry).where(Entry.project_id == project.id)
    return list(turn.db.exec(query.order_by(col(Entry.at), col(Entry.id))))


def done_since(turn: Turn, since: datetime) -> list[tuple[datetime, str]]:
    query = select(Entry.at, Project.name, Entry.action).join(Project)
    rows = turn.db.exec(query.where(Entry.user_id == turn.user.id, Entry.at > since))
    return [(at, f"{name}: {action}") for at, name, action in rows]


def review(turn: Turn, project: Project) -> list[str]:
    """A line each, oldest first."""
    log = entries(turn, project)
    recent = [one for one in log if turn.at - one.at < IN_FULL][-MOST_IN_FULL:]
    older = log[: len(log) - len(recent)]
    sprints = [
        list(group) for _, group in groupby(older, lambda one: (one.at - project.created_at) // SPRINT)
    ]
    lines = [_summary(turn, sprint) for sprint in sprints[-SPRINTS:]]
    lines += [f"{_day(turn, one)}: {shown(one)}" for one in recent]
    return lines + [f"💡 {insight}" for insight in _insights(turn, log)]


def shown(entry: Entry) -> str:
    text = entry.action
    if entry.result:
        text += f" → {entry.result}"
    if entry.blocker:
        text += f" ⛔ {entry.blocker}"
    return text


def named(turn: Turn) -> list[str]:
    """Return a line that names the open projects, if there are any."""
    names = "; ".join(project.name for project in open_ones(turn))
    return [f"Projects with a log: {names}"] if names else []


def bearing_on(turn: Turn, text: str) -> list[str]:
    """For chat: the review of a project that the line names, newest first."""
    named = [one for one in open_ones(turn) if words.names(text, one.name)]
    lines = [line for one in named[:1] for line in reversed(review(turn, one))]
    return [f"From the user's project log: {line}" for line in lines]


def openings(turn: Turn) -> list[Opening]:
    """Once for each stall or blocker: only a new entry can lead to another."""
    found = []
    for project in open_ones(turn):
        log = entries(turn, project)
        last = log[-1].at if log else project.created_at
        blocked = _blocked(log)
        since = blocked[0].at if blocked else last
        if project.raised_at and project.raised_at >= since:
            continue
        if blocked and turn.at - since >= LASTING:
            text = tr(
                "{name} has been held up for {days} days by: {blocker}. Shall we look for a way round it?"
            )
        elif turn.at - last >= STALLED:
            text = tr("No news of {name} for {days} days. What would be the smallest next step?")
        else:
            continue
        text = text.format(
            name=project.name, days=(turn.at - since).days, blocker=log[-1].blocker if log else ""
        )
        if log and not blocked:
            text = tr("Your last step was “{step}”.", step=log[-1].action) + f" {text}"
        found.append(
            Opening(
                reason="follow-up",
                key=f"project#{project.id}/{since:%Y%m%d%H%M}",
                subject=project.name,
                fact=text,
                source=tr("your project log"),
                worth=NICE,
                until=turn.at + 2 * DAY,
                wants_step=True,
                named=[f"project#{project.id}"],
                raised=partial(_raised, project.id),
            )
        )
    return found


def _raised(project_id: int, turn: Turn) -> None:
    if project := turn.db.get(Project, project_id):
        project.raised_at = turn.at


def _blocked(log: list[Entry]) -> list[Entry]:
    """The run of latest entries that have the same blocker, oldest first."""
    return list(takewhile(lambda one: _same(one.blocker, log[-1].blocker), reversed(log)))[::-1]


def _same(one: str, other: str) -> bool:
    first, second = set(words.keys(one)), set(words.keys(other))
    return bool(first and second) and 2 * len(first & second) > min(len(first), len(second))


def _summary(turn: Turn, sprint: list[Entry]) -> str:
    span = "–".join(dict.fromkeys([_day(turn, sprint[0]), _day(turn, sprint[-1])]))
    outcomes = [one.result for one in sprint if one.result] or [one.action for one in sprint]
    blockers = Counter(one.blocker for one in sprint if one.blocker)
    line = tr(
        "Sprint of {span}, entries: {n}. {outcomes}",
        span=span,
        n=len(sprint),
        outcomes="; ".join(outcomes[-3:]),
    )
    return line + "".join(f" ⛔ {blocker}" for blocker, _ in blockers.most_common(1))


def _insights(turn: Turn, log: list[Entry]) -> list[str]:
    return list(filter(None, [_recurring_blocker(log), _best_weekday(turn, log)]))


def _recurring_blocker(log: list[Entry]) -> str | None:
    blockers = [one.blocker for one in log if one.blocker]
    counted = [(sum(_same(one, other) for other in blockers), one) for one in blockers[-50:]]
    count, blocker = max(counted, default=(0, ""))
    if count < 3:
        return None
    text = tr("The same blocker is in {n} of {total} entries: {blocker}")
    return text.format(n=count, total=len(log), blocker=blocker)


def _best_weekday(turn: Turn, log: list[Entry]) -> str | None:
    if len(log) < 6 or log[-1].at - log[0].at < timedelta(weeks=2):
        return None
    weekdays = Counter(one.at.astimezone(turn.profile.zone).weekday() for one in log)
    weekday, count = weekdays.most_common(1)[0]
    if 3 * count < len(log):
        return None
    text = tr("It moves most on {day}: {n} of {total} entries")
    return text.format(day=i18n.weekdays()[weekday], n=count, total=len(log))


def _day(turn: Turn, entry: Entry) -> str:
    return i18n.short_date(entry.at.astimezone(turn.profile.zone).date(), turn.local.date())
