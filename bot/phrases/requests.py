"""Requests for a reminder: what about, and when."""

import re
from datetime import datetime
from typing import NamedTuple

from bot.phrases import doubts
from core.times import when
from core.times.when import Run, When

_ASKS = re.compile(
    r"\b(?:remind me|^reminder\b:?|don['’]?t let me forget|(?:ping|wake) me(?: up)?"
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


class Request(NamedTuple):
    text: str
    when: When  # Empty if the words about time are missing, or were not all understood.


def asks(line: str) -> bool:
    return _ASKS.search(when.fold(line)) is not None


def stops(line: str) -> bool:
    """Whether it is about the reminders that there are."""
    folded = when.fold(line)
    stop, ask = _STOPS.search(folded), _ASKS.search(folded)
    return stop is not None and (ask is None or stop.start() <= ask.start() < stop.end())


def read(line: str, now: datetime) -> Request | None:
    """None for "remind me what I said", which is chat."""
    line = " ".join(line.split())
    text = when.fold(line)
    ask = _ASKS.search(text)
    if ask is None:
        return None
    found = list(when.runs(text, now))
    if _RECALL.match(text, ask.end()) and not any(run.when and run.when.clock for run in found):
        return None

    leading, edge = [], ask.end()  # Those next to the asking, before the task begins.
    for run in found:
        if _NOTHING.fullmatch(text[edge : run.start] if run.start >= edge else text[run.end : ask.start()]):
            leading.append(run)
            edge = max(edge, run.end)
    taken, said = leading, _merge(leading)
    others = [run for run in found if run not in leading and not _belongs_to_the_task(text, run)]
    if said is not None and not said.complete:
        # In "tomorrow, about the call at 3", three o'clock may be the call's time or the reminder's.
        about = leading and _ABOUT.match(text[edge:].lstrip(" ,"))
        others = [run for run in others if not (said.clock and run.when and set(run.when.given) == {"clock"})]
        if about and others:
            said = None if said.clock else said
        else:
            taken, said = leading + others, _merge(leading + others)
    elif any(run.when and run.when.repeat for run in others):
        said = None
    rest = _without(line, [(ask.start(), ask.end()), *((run.start, run.end) for run in taken)])
    if said is None or doubts.remain(text, found, taken, when.fold(rest), said):
        return Request(_task(re.sub(r"^(?!to |about |that ).*? (?=to )", "", rest)), When())
    return Request(_task(rest), said)


def answer(line: str, now: datetime) -> When | None:
    """What a line says in answer to "When?". None if it is about something else."""
    text = when.fold(" ".join(line.split())).strip(" .!")
    text = re.sub(r"^(?:(?:yes|no|ok|okay|sorry|make it|i meant?|да|нет|давай|тогда)\b[ ,]*)+", "", text)
    text = re.sub(r",? (?:please|then|пожалуйста)$", "", text)
    for attempt in (text, f"at {text}", f"in {text}"):
        for run in when.runs(attempt, now):
            if (run.start, run.end) == (0, len(attempt)):
                return run.when or When()
    return None


def _merge(runs: list[Run]) -> When | None:
    fields = [item for run in runs if run.when for item in run.when.given.items()]
    return (
        When(**dict(fields)) if all(run.when for run in runs) and len(dict(fields)) == len(fields) else None
    )


def _belongs_to_the_task(text: str, run: Run) -> bool:
    """As in "pack for tomorrow" and "look at 3 flats"."""
    bare_hour = re.fullmatch(r"\w+ (?:\d\d?|[^\W\d]+)", text[run.start : run.end]) and run.when
    counts = re.match(
        r" (?!(?:to|about|and|for|so|with|please|про|об?|и|чтобы|пожалуйста)\b)\w", text[run.end :]
    )
    hour = run.when and run.when.clock and not run.when.clock.exact
    return bool(_OF_THE_TASK.search(text[: run.start]) or (bare_hour and hour and counts))


def _without(line: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        line = f"{line[:start]} {line[end:]}"
    return " ".join(line.split())


def _task(rest: str) -> str:
    rest = re.sub(
        rf"^(?:[\s,.:;!?—–-]|(?:{_POLITE}|again|for|на|later|позже|потом)\b(?=\W|$))+",
        "",
        rest,
        flags=re.IGNORECASE,
    )
    rest = re.sub(
        r"(?:[\s,.;!?]|\b(?:please|thanks|thank you|пожалуйста|спасибо))+$", "", rest, flags=re.IGNORECASE
    )
    keeps_its_case = re.match(r"(?:про|об?) (?!том\b)", rest, re.IGNORECASE)  # Russian nouns decline.
    return rest if keeps_its_case else _JOIN.sub("", rest).strip(" ,")
