"""Requests for a reminder: what about, and when."""

import re
from datetime import datetime
from typing import NamedTuple

from core.text import flatten
from core.times import finding
from core.times.finding import Run
from core.times.recurring import Ending
from core.times.when import When
from core.understanding.phrases import doubts

_ASKS = re.compile(
    r"\b(?:remind me|(?P<insists>keep reminding me|nag me)"
    r"|^reminder\b:?|don['’]?t let me forget|(?:ping|wake) me(?: up)?"
    r"|(?:set|add|create|make|i need|i want)(?: up| me)? (?:an? )?(?:reminder|alarm)(?: for(?= \D))?"
    r"|напомни(?:те|шь|ть)?|напоминай(?:те)?|разбуди(?:те)?|не дай забыть"
    r"|(?:поставь|создай|сделай) напоминание)(?: мне| меня)?(?:,? (?:please|пожалуйста))?(?!\w)"
)
_STOPS = re.compile(
    r"\b(?:(?:don['’]?t|do not|never|no need to) remind me|stop reminding"
    r"|(?:cancel|delete|remove|list|show|what|which)\b.*\breminders?"
    r"|не (?:надо |нужно )?напоминай?(?:ть)?|(?:отмени|удали|покажи|какие)\b.*\bнапоминани\w)\b"
)
_RECALL = re.compile(
    r"[ ,]*(?:again[ ,]+)?(?:what|who|why|where|which|how|of|как|кто|где|какой|какая|сколько|что я)\b"
)
_POLITE = (
    r"(?:hey|hi|ok|okay|please|pls|tact|also|and|(?:can|could|will|would) you|пожалуйста|можешь|слушай|и|а)"
)
_NOTHING = re.compile(rf"(?:\W|{_POLITE}|again|for|на|еще раз)*")
_JOIN = re.compile(r"^(?:to|that|about|of|for|что|чтобы|о том,? что|про|об?)\b", re.IGNORECASE)
_ABOUT = re.compile(r"(?:that|about|of|что|про|об?)\b")
_OF_THE_TASK = re.compile(r"\b(?:for|of|the|my|a|an|на|для|за)\s$")
_NOUN = re.compile(r" (?!(?:to|about|and|for|so|with|please|про|об?|и|чтобы|пожалуйста)\b)\w")


class Request(NamedTuple):
    text: str
    when: When  # Empty if the words about time are missing, or were not all understood.


def stops(line: str) -> bool:
    """Whether it is about the reminders that there are."""
    folded = finding.fold(line)
    stop, ask = _STOPS.search(folded), _ASKS.search(folded)
    return stop is not None and (ask is None or stop.start() <= ask.start() < stop.end())


def read(line: str, now: datetime) -> Request | None:
    """None for "remind me what I said", which is chat."""
    line = flatten(line)
    text = finding.fold(line)
    ask = _ASKS.search(text)
    if ask is None:
        return None
    found = list(finding.runs(text, now))
    if _RECALL.match(text, ask.end()) and not any(run.when and run.when.clock for run in found):
        return None
    taken, said = _meant(text, ask, found)
    rest = _without(line, [ask.span(), *((run.start, run.end) for run in taken)])
    if said is None or doubts.remain(text, found, taken, finding.fold(rest), said):
        return Request(_task(re.sub(r"^(?!to |about |that ).*? (?=to )", "", rest)), When())
    if ask["insists"] and not said.ending and not (said.repeat and not said.repeat.minutes):
        said = said._replace(ending=Ending(done=True))
    # In "to leave an hour before the flight", the lead is part of the task's wording too.
    within_task = [run for run in taken if not _NOTHING.fullmatch(text[ask.end() : run.start])]
    cut_out = [run for run in taken if not (run in within_task and _is_inner_lead(text, run))]
    return Request(_task(_without(line, [ask.span(), *((run.start, run.end) for run in cut_out)])), said)


def _meant(text: str, ask: re.Match[str], found: list[Run]) -> tuple[list[Run], When | None]:
    """The runs that say when to remind, and what they say together. The others are part of the task."""
    leading, edge = [], ask.end()  # Those next to the asking, before the task begins.
    for run in found:
        if _NOTHING.fullmatch(text[edge : run.start] if run.start >= edge else text[run.end : ask.start()]):
            leading.append(run)
            edge = max(edge, run.end)
    said = _merge(leading)
    if said is None:
        return leading, None
    others = [run for run in found if run not in leading and not _belongs_to_the_task(text, run)]
    repeats = any(run.when and run.when.repeat for run in (*leading, *others))
    endings = [run for run in others if _only(run, "ending")]
    others = [run for run in others if run not in endings]
    taken = leading + [run for run in endings if _ends_the_reminder(text, run, repeats)]
    if said.complete:
        return taken, None if any(run.when and run.when.repeat for run in others) else _merge(taken)
    if said.clock:  # In "at 9, to take a pill an hour before bed", the time is settled.
        others = [run for run in others if not (_only(run, "clock") or _is_inner_lead(text, run))]
    # In "tomorrow, about the call at 3", three o'clock may be the call's time or the reminder's.
    if leading and others and not said.lead and _ABOUT.match(text[edge:].lstrip(" ,")):
        return taken, None if said.clock else _merge(taken)
    return taken + others, _merge(taken + others)


def _only(run: Run, field: str) -> bool:
    return run.when is not None and set(run.when.given) == {field}


def _is_inner_lead(text: str, run: Run) -> bool:
    return _only(run, "lead") and text[run.end :].strip(" .!") != ""


def _ends_the_reminder(text: str, run: Run, repeats: bool) -> bool:
    """In "to run round the block 3 times", the count is the task's, unless a comma sets it apart."""
    assert run.when
    assert run.when.ending
    if run.when.ending.times:
        return repeats and text[: run.start].rstrip().endswith(",")
    return repeats or run.when.ending.done


def _merge(runs: list[Run]) -> When | None:
    """None if one of them is impossible, or if two speak of the same thing."""
    fields = [item for run in runs if run.when for item in run.when.given.items()]
    if not all(run.when for run in runs) or len(dict(fields)) < len(fields):
        return None
    return When(**dict(fields))


def _belongs_to_the_task(text: str, run: Run) -> bool:
    """As in "pack for tomorrow", "look at 3 flats" and "send weekly figures"."""
    words = text[run.start : run.end]
    before_a_noun = _NOUN.match(text, run.end)
    vague_hour = run.when and run.when.clock and not run.when.clock.exact
    is_a_number = vague_hour and re.fullmatch(r"\w+ (?:\d\d?|[^\W\d]+)", words)
    is_an_adjective = re.fullmatch(r"\w+ly", words)
    return bool(
        _OF_THE_TASK.search(text[: run.start]) or (before_a_noun and (is_a_number or is_an_adjective))
    )


def _without(line: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        line = f"{line[:start]} {line[end:]}"
    return flatten(line)


def _task(rest: str) -> str:
    rest = re.sub(
        rf"^(?:[\s,.:;!?—–-]|(?:{_POLITE}|again|for|на|later|позже|потом)\b(?=\W|$))+",
        "",
        rest,
        flags=re.IGNORECASE,
    )
    rest = re.sub(
        r"(?:[\s,.;!?]|\b(?:please|thanks|thank you|пожалуйста|спасибо|is))+$", "", rest, flags=re.IGNORECASE
    )
    keeps_its_case = re.match(r"(?:про|об?) (?!том\b)", rest, re.IGNORECASE)  # Russian nouns decline.
    return rest if keeps_its_case else _JOIN.sub("", rest).strip(" ,")
