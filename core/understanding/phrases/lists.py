"""Sentences about lists, and about what is on for a day."""

import re

from core.actions import Action
from core.features.agenda import details, lists, matching
from core.features.agenda.commands import days_named
from core.features.agenda.list_actions import AddTasks, ClearList, NewTask, ShowList, ShowLists
from core.features.agenda.task_actions import MoveTask, RemoveTask, RenameTask, SetDueDay, TickOff
from core.store import Turn
from core.times import finding
from core.times.durations import duration
from core.understanding.phrases.courtesy import bare

# A list's name stands beside the word "list", or else has to be that of a list that exists.
_LIST = (
    r"(?:(?:my |the |our )?(?:(?P<named>[\w-]+(?: [\w-]+)?) list|(?P<unnamed>list))"
    r"|(?:мо[йем]+ )?спис(?:ок|ка|ке) (?P<russian>[\w-]+)|(?:my |the )?(?P<known>[\w-]+(?: [\w-]+)?))"
)
_ADD = re.compile(
    rf"(?:add|put|добавь|запиши) (?P<items>.+) (?:to|on|onto|in|into|в) {_LIST}(?P<tail>,? (?:by|due) .+)?"
)
_ADD_AFTER = re.compile(rf"(?:(?:add to|добавь в|запиши в) {_LIST}:?) (?P<items>.+)")
_HEADING = re.compile(r"(?P<name>[\w -]{2,40}?)(?: list)?:\s+(?P<items>.+)", re.DOTALL)
_SHOW = re.compile(
    rf"(?:(?:what's|whats|what is|what do i have) (?:left )?on|show(?: me)?|покажи|что в) {_LIST}"
)
_SHOW_ALL = re.compile(r"(?:(?:show(?: me)?|what are) )?(?:all )?my lists|(?:покажи )?мои списки")
_CLEAR = re.compile(rf"(?:clear|empty|очисти) {_LIST}")
_REMOVE = re.compile(rf"(?:remove|delete|take|drop|убери|удали) (?P<item>.+) (?:from|off(?: of)?|из) {_LIST}")
_MOVE = re.compile(rf"(?:move|перенеси) (?P<item>.+?)(?: from .+?)? (?:to|onto|в) {_LIST}")
_POSTPONE = re.compile(r"(?:move|postpone|push|перенеси) (?P<item>.+) (?:to|until|на) (?P<day>.+)")
_RENAME = re.compile(r"(?:rename|переименуй) (?P<item>.+?) (?:to|as|в) (?P<text>.+)")
_TICK = re.compile(
    r"(?:(?:tick|check|cross) off|вычеркни) (?P<first>.+?)(?: (?:from|on|из) .*(?:list|списка).*)?"
    r"|(?:tick|check|cross) (?P<second>.+) off(?: .+)?|mark (?P<third>.+?)(?: as)? done"
)
_AGENDA = re.compile(
    r"(?:(?:what's|whats|what is) (?:on|planned|due)|what (?:do i have|have i got)(?: on| planned)?"
    r"|(?:(?:show(?: me)?|what's|what is)(?: on)? )?my (?:agenda|schedule|calendar|plans?)"
    r"|что у меня|какие(?: у меня)? планы)(?: for)?(?: (?P<days>.+))?"
)
_BETWEEN_ITEMS = re.compile(r"\n|; |,(?: and)? (?!due\b|takes\b|about\b|~)")


def order(turn: Turn, text: str, quoted: str | None) -> Action | None:
    return _show(turn, bare(text)) or _change(turn, bare(text)) or _add(turn, text, quoted)


def _add(turn: Turn, text: str, quoted: str | None) -> Action | None:
    heading = _HEADING.fullmatch(text)
    if heading and heading["name"].strip() and not text.endswith("?"):
        headed = lists.name_of(heading["name"])
        if headed in lists.sizes(turn):
            return AddTasks(list_name=headed, tasks=_items(turn, heading["items"], headed))
    line = bare(text)
    for pattern in (_ADD, _ADD_AFTER):
        match = pattern.fullmatch(finding.fold(line))
        if match and (name := _list_name(turn, match)):
            items = line[slice(*match.span("items"))]
            if quoted and items.casefold() in ("this", "that", "it", "это"):
                return AddTasks(list_name=name, tasks=[NewTask(text=quoted)])
            return AddTasks(
                list_name=name, tasks=_items(turn, items + (match.groupdict().get("tail") or ""), name)
            )
    return None


def _items(turn: Turn, text: str, list_name: str) -> list[NewTask]:
    """ "And" parts things to buy, but a task can well be to wash and iron."""
    parts: list[str] = []
    for part in _BETWEEN_ITEMS.split(text):
        part = part.strip(" .-•*")
        if parts and duration(part):
            parts[-1] += f", {part}"
        elif part:
            parts += re.split(r" (?:and|и) ", part) if list_name == lists.SHOPPING else [part]
    return [details.read(part, turn.local, any_day=list_name == lists.TODO) for part in parts or [""]]


def _show(turn: Turn, line: str) -> Action | None:
    folded = finding.fold(line)
    if _SHOW_ALL.fullmatch(folded):
        return ShowLists()
    if (match := _AGENDA.fullmatch(folded)) and (shown := days_named(match["days"] or "", turn.local)):
        return shown
    if (match := _SHOW.fullmatch(folded)) and (name := _list_name(turn, match)):
        return ShowLists() if match["unnamed"] else ShowList(list_name=name)
    return None


def _change(turn: Turn, line: str) -> Action | None:
    folded = finding.fold(line)
    if (match := _CLEAR.fullmatch(folded)) and not match["unnamed"] and (name := _list_name(turn, match)):
        return ClearList(list_name=name)
    if (match := _REMOVE.fullmatch(folded)) and (name := _list_name(turn, match)):
        return RemoveTask(which=match["item"], list_name=None if match["unnamed"] else name)
    if (match := _MOVE.fullmatch(folded)) and (name := _list_name(turn, match)):
        return MoveTask(which=match["item"], to_list=name)
    if (match := _POSTPONE.fullmatch(folded)) and _is_an_item(turn, match["item"]):
        said = finding.read(match["day"], turn.local)
        if said and (due := details.due_of(said, turn.local)):
            return SetDueDay(which=match["item"], due=due[0], due_time=due[1])
    if (match := _RENAME.fullmatch(folded)) and _is_an_item(turn, match["item"]):
        return RenameTask(which=match["item"], text=line[match.start("text") :])
    if match := _TICK.fullmatch(folded):
        item = match["first"] or match["second"] or match["third"]
        if match["first"] or _is_an_item(turn, item):  # "Check the oven is off" is no tick.
            return TickOff(which=item)
    return None


def _list_name(turn: Turn, match: re.Match[str]) -> str | None:
    if match["unnamed"] or match["named"] in ("my", "the", "our"):
        return lists.TODO
    said = match["named"] or match["russian"] or match["known"]
    if len(said) > lists.MAX_NAME:
        return None
    name = lists.name_of(said)
    return name if not match["known"] or name in lists.sizes(turn) or name in lists.BUILT_IN else None


def _is_an_item(turn: Turn, words: str) -> bool:
    return bool(matching.find(lists.open_texts(turn), words))
