"""Standing wishes about nudges and replies: "nothing before noon", "at most two a day", "keep it short"."""

import re
from datetime import time

from core.profile import MAX_PER_DAY
from core.times import clocks

_NUMBERS = dict(
    zip(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
        range(1, 13),
        strict=True,
    )
)
_NUMBERS |= {
    "once": 1,
    "twice": 2,
    "a couple": 2,
    "одного": 1,
    "одной": 1,
    "двух": 2,
    "трех": 3,
    "четырех": 4,
    "пяти": 5,
}
_NUMBER = rf"\d{{1,2}}|{'|'.join(_NUMBERS)}"
_OURS = r"(?:nudges?|messages?|suggestions?|notifications?|pings?|texts?|tips?|times)"
_START = r"(?:^|[.,;!] |\band )(?:please |ok,? |from now on,? |i want |i'd like |send me |send )*"
_NOTHING = (
    rf"{_START}(?:nothing(?: at all| from you)?|no (?:more )?{_OURS}|leave me alone|(?:stay|keep|be) quiet"
    rf"|(?:don'?t|do not|never|stop) (?:ever )?(?:nudg|messag|text|ping|bother|disturb|contact|writ|send"
    rf"|bug)\w*"
    rf"(?: to)?(?: me)?(?: anything| {_OURS})?|i don'?t want (?:anything|(?:any )?{_OURS})"
    r"|ничего|никаких (?:подсказок|сообщений)|не (?:пиши|беспокой)(?: мне| меня)?)(?:,? please)?"
)
_CLOCK = (
    rf"(?P<clock>noon|midday|lunch(?:time)?|midnight|полудня|обеда"
    rf"|(?:{_NUMBER})(?:[:.]\d\d)?)"
)
_HALF = r" ?(?P<half>[ap]\.?m|in the morning|in the evening|at night|утра|вечера)?(?: o'clock)?"
_END = r"(?=\W*$|[,.;!]| please| and| or| ever| from now| any ?more| in future)"
_BEFORE = re.compile(
    rf"{_NOTHING}(?: after [\w: ]+ or)? (?:before|earlier than|до|раньше) {_CLOCK}{_HALF}{_END}"
)
_AFTER = re.compile(
    rf"{_NOTHING}(?: before [\w: ]+ or)? (?:after|past|later than|после|позже) {_CLOCK}{_HALF}{_END}"
)
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_DAYS_OFF = re.compile(
    rf"{_NOTHING} (?:on|at|over|during|по) (?:the )?(weekends?|выходным|(?:(?:{'|'.join(_DAYS)})s(?: and "
    rf"| or |, )?)+)"
)
_MOST = (
    r"(?:at most|no more than|not more than|max(?:imum)?(?: of)?|only|just|up to|limit (?:it|them"
    r"|yourself) to|keep it to|не больше|не более|максимум)"
)
_CAP = re.compile(
    rf"{_START}(?:(?:nudge|message|text|ping) me )?(?P<most>{_MOST} )?(?:(?:send|nudge"
    rf"|message)(?: me)? )?(?P<number>{_NUMBER})"
    rf"(?: {_OURS}| раза?| подсказок| сообщений)? (?:(?:a|per|each) day|daily|в день)"
    r"(?P<after>,? (?:at most|max(?:imum)?|tops|(?:is|are) (?:enough|plenty)))?(?=\W*$|[,.;!]| please"
    r"| from now)"
)
_REPLIES = r"(?:answers?|repl(?:y|ies)|messages?|responses?|nudges?)"
_BRIEF = re.compile(
    rf"\bkeep (?:it|them|things|(?:your |the )?{_REPLIES}) (?:\w+ ){{0,2}}(?:short|brief|concise|snappy"
    rf"|to (?:a|one|the point))"
    rf"|{_START}be (?:more )?(?:brief|concise|short)|\b(?:short(?:er)?|brief(?:er)?|concise|quick"
    rf"|one-line) {_REPLIES}\b(?! (?:is|was|from|to)\b)"
    rf"|\byour? (?:{_REPLIES} )?(?:are|is|'re|talk|write) (?:\w+ )?too (?:long|wordy|much|verbose)"
    r"|\b(?:no|don'?t (?:need|want|write)(?: me)?(?: an)?) (?:essays?|walls? of text)\b(?! (?:due|this|to))"
    r"|\btl;?dr\b.*\b(?:only|from now)"
    r"|\b(?:cut|get) (?:straight )?to the (?:chase|point)|\bjust (?:give me )?the gist|\bfewer words"
    r"|\b(?:sentence or two|one or two (?:lines|sentences)|(?:one|a) (?:line|sentence)) (?:is (?:enough"
    r"|plenty)|tops|max|will do)"
    r"|\b(?:пиши|отвечай) (?:по)?короче|\bпокороче\b"
)
_AT_LENGTH = re.compile(
    rf"\b(?:longer|more detailed) {_REPLIES}|\bno need to (?:keep it|be) (?:short|brief)|\bпиши подробнее"
)


def read(line: str) -> dict[str, object]:
    """Each field of the profile that the line sets."""
    text = " ".join(line.casefold().replace("’", "'").replace("ё", "е").split())
    found: dict[str, object] = {}
    for field, pattern in (("not_before", _BEFORE), ("not_after", _AFTER)):
        if (match := pattern.search(text)) and (
            clock := _clock(match, evening=field == "not_after")
        ) is not None:
            found[field] = clock
    if days := _DAYS_OFF.search(text):
        found["days_off"] = [number for number, day in enumerate(_DAYS) if day in days[1]] or [5, 6]
    if (cap := _CAP.search(text)) and (cap["most"] or cap["after"]) and (number := _number(cap["number"])):
        found["per_day"] = min(number, MAX_PER_DAY)
    if _AT_LENGTH.search(text) or _BRIEF.search(text):
        found["brief"] = not _AT_LENGTH.search(text)
    return found


def _number(text: str) -> int:
    return _NUMBERS.get(text) or int(text)


def _clock(match: re.Match[str], *, evening: bool) -> time | None:
    """A bare "after 9" is in the evening, and a bare "before 2" in the afternoon."""
    spoken = re.sub(r"lunch(?:time)?|полудня|обеда", "noon", match["clock"])
    clock = clocks.read(str(_NUMBERS.get(spoken, spoken)))
    if clock is None:
        return None
    if half := match["half"]:
        return clock.times("morning" if re.match(r"a\.?m|in the m|утра", half) else "evening")[0]
    return clock.times("evening" if evening else None)[0]
