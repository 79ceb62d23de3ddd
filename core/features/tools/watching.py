"""Asking the watched tools again, and raising what is new in their answers."""

import json
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from core.events import Event
from core.features.tools.tables import Watch
from core.features.tools.toolbox import Connections, ToolError, usable
from core.language.i18n import tr
from core.language.text import digest
from core.openings import USEFUL, Opening
from core.profile import DAY
from core.status.readings import one_line
from core.store import Turn

MOST = 10  # For each user.
NEWS_FOR = 2 * DAY
LONGEST = 300  # Characters of a line.
KEPT, SHOWN = 20, 3  # New lines.


def check_due(services: Connections, event: Event) -> None:
    """Ask each watched tool whose time has come."""
    with services.store.turn(event.user, event.at) as turn:
        watches = turn.all(Watch)
    for watch in watches:
        if abs(event.at - watch.checked_at) >= timedelta(minutes=watch.minutes):
            _check(services, event, watch)


def _check(services: Connections, event: Event, watch: Watch) -> None:
    """Call the tool, unless the operator has since taken it off the read-only list."""
    allowed = {(tool.server, tool.name): tool for tool in usable(services, event.user) if tool.read_only}
    lines, trouble = None, ""
    try:
        if not (services.toolbox and (tool := allowed.get((watch.server, watch.tool)))):
            raise ToolError(tr("That tool is not available now. /tools lists those that are."))
        lines = lines_of(services.toolbox.call(tool, watch.arguments))
    except ToolError as error:
        trouble = str(error)
    with services.store.turn(event.user, event.at) as turn:
        if stored := turn.db.get(Watch, watch.id):
            stored.checked_at, stored.trouble = turn.at, trouble
            if lines is not None:
                _keep(turn, stored, lines)


def openings(turn: Turn) -> list[Opening]:
    found = []
    for watch in turn.all(Watch):
        if watch.news and watch.changed_at:
            lines = watch.news.splitlines()
            news = "; ".join([*lines[:SHOWN], *["…"] * (len(lines) > SHOWN)])
            found.append(
                Opening(
                    reason="tool",
                    key=f"watch#{watch.id}-{watch.changed_at:%Y%m%d%H%M}",
                    subject=news,
                    fact=tr("New in {tool}: “{news}”", tool=watch.tool.replace("_", " "), news=news),
                    source=tr("{server}, which you asked me to watch", server=watch.server),
                    quotes=True,
                    worth=USEFUL,
                    until=watch.changed_at + NEWS_FOR,
                    raised=partial(_raised, watch.id, lines),
                    in_brief=True,
                )
            )
    return found


def lines_of(result: str) -> list[str]:
    """JSON gives a line for each record, so that one new record is one new line."""
    with suppress(ValueError, RecursionError):
        result = "\n".join(_records(json.loads(result)))
    return list(dict.fromkeys(filter(None, (one_line(one, LONGEST) for one in result.splitlines()))))


def _records(value: Any) -> list[str]:
    if isinstance(value, list):
        return [line for one in value for line in _records(one)]
    if not isinstance(value, dict):
        return [str(value)]
    nested = [one for one in value.values() if isinstance(one, list | dict)]
    plain = ", ".join(f"{name}: {one}" for name, one in value.items() if not isinstance(one, list | dict))
    return [plain, *_records(nested)]


def _keep(turn: Turn, watch: Watch, lines: list[str]) -> None:
    """Note what is new. What has gone before the user heard of it, such as a read mail, is no news."""
    seen = set(watch.result.split())
    fresh = [line for line in lines if digest(line) not in seen]
    still_there = [line for line in watch.news.splitlines() if line in lines]
    watch.news, watch.result = "\n".join([*fresh, *still_there][:KEPT]), digests(lines)
    if fresh:
        watch.changed_at = turn.at


def digests(lines: list[str]) -> str:
    return " ".join(map(digest, lines))


def _raised(number: int, told: list[str], turn: Turn) -> None:
    if watch := turn.db.get(Watch, number):
        watch.news = "\n".join(one for one in watch.news.splitlines() if one not in told)
