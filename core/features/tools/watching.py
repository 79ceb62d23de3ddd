"""Asking the watched tools again, and raising what is new in their answers."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from core import injection
from core.errors import InputError
from core.events import Event
from core.features.tools.tables import Watch
from core.features.tools.toolbox import Tool, Toolbox, ToolError
from core.language.i18n import tr
from core.language.meanings import Closeness
from core.language.text import digest
from core.openings import USEFUL, Opening
from core.profile import DAY
from core.status.readings import one_line
from core.store import Store, Turn

MOST = 10  # For each user.
NEWS_FOR = 2 * DAY
LONGEST = 300  # Characters of a line.
KEPT, SHOWN = 20, 3  # New lines.


def start(turn: Turn, tool: Tool, arguments: dict[str, Any], minutes: int, result: str) -> Watch:
    """It takes the place of a watch on the same call."""
    known = turn.all(Watch)
    same = [
        one for one in known if (one.server, one.tool, one.arguments) == (tool.server, tool.name, arguments)
    ]
    if len(known) - len(same) >= MOST:
        raise InputError(tr("I watch {n} things at most. /watch shows how to end one.", n=MOST))
    for old in same:
        turn.db.delete(old)
    watch = Watch(
        user_id=turn.user.id,
        server=tool.server,
        tool=tool.name,
        arguments=arguments,
        minutes=minutes,
        checked_at=turn.at,
        result=_digests(lines_of(result)),
    )
    turn.db.add(watch)
    return watch


def due(turn: Turn) -> list[Watch]:
    return [one for one in turn.all(Watch) if abs(turn.at - one.checked_at) >= timedelta(minutes=one.minutes)]


def check(
    store: Store, event: Event, watch: Watch, tools: Sequence[Tool], toolbox: Toolbox, closeness: Closeness
) -> None:
    """The operator may have taken the tool off the read-only list since, and then it is not run."""
    lines, fresh, trouble = None, [], ""
    try:
        tool = next((one for one in tools if (one.server, one.name) == (watch.server, watch.tool)), None)
        if tool is None or not tool.read_only:
            raise ToolError(tr("That tool is not available now. /tools lists those that are."))
        lines = lines_of(toolbox.call(tool, watch.arguments))
        seen = set(watch.result.split())
        new = [one for one in lines if digest(one) not in seen][:KEPT]
        fresh = [one for one in new if not injection.gives_orders(one, closeness)]
    except ToolError as error:
        trouble = str(error)
    with store.turn(event.user, event.at) as turn:
        if stored := turn.db.get(Watch, watch.id):
            stored.checked_at, stored.trouble = turn.at, trouble
            if lines is not None:
                _keep(turn, stored, lines, fresh)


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


def _keep(turn: Turn, watch: Watch, lines: list[str], fresh: list[str]) -> None:
    """What has gone again before the user heard of it, such as a mail that they have read, is no news."""
    still_there = [one for one in watch.news.splitlines() if one in lines]
    watch.news, watch.result = "\n".join([*fresh, *still_there][:KEPT]), _digests(lines)
    if fresh:
        watch.changed_at = turn.at


def _digests(lines: list[str]) -> str:
    return " ".join(map(digest, lines))


def _raised(number: int, told: list[str], turn: Turn) -> None:
    if watch := turn.db.get(Watch, number):
        watch.news = "\n".join(one for one in watch.news.splitlines() if one not in told)
