"""Signs that a line says more about time than we have read. A question is better than a wrong promise."""

import re

from core.times.dates import MONTH, WEEKDAY
from core.times.durations import DURATION
from core.times.finding import Run
from core.times.when import When

_QUALIFIER = (
    r"before|after|until|till|between|except|next|first|second|third|fourth|last|other|every|or|ish"
    r"|utc|gmt|[ecmp][sd]?t|cet|bst|msk|\w+ time"
    r"|до|после|перед|кроме|между|без|или|через|мск|по москве|следующ\w+|кажд\w+"
)
_BEFORE_IT = re.compile(rf"\b(?:{_QUALIFIER}|{DURATION}(?: from)?)\s$")
_AFTER_IT = re.compile(
    rf"[ ,]*(?:(?:{_QUALIFIER}|(?:and|и|then) (?:again|at|on|every|в|во|{WEEKDAY}))\b|(?:and |и |to |-)?\d)"
)
_SECOND_THOUGHT = re.compile(r"\b(?:and|then|or|make it|i mean|actually|no|и|потом|или|нет|лучше),? $")
_OFFSET = re.compile(rf"\b{DURATION} (?:before|after|earlier|later)\b|\bза {DURATION} до\b")
_REPEAT = re.compile(
    r"\b(?:(?:every|each|кажд\w+) (?:\w+ )?"
    r"(?:min|hour|day|week|month|year|минут|час|день|дн|недел|месяц|год)"
    r"|(?:week|month|year)ly\W*$|еже(?:недел|месяч|год)\w+о\b|(?:twice|times) a day|раза? в день)"
)
_END_OF_A_REPEAT = re.compile(
    r"\b(?:for (?:\w+ ){1,3}(?:day|week|month)s?|except|until|starting|в течение|кроме|начиная)\b"
)
_DAY = re.compile(
    rf"(?<!for )\b(?:(?:next|this|last) (?:week|month|year|day)|in (?:\w+ )?(?:months?|years?|{MONTH})\b"
    r"|the weekend|christmas|new year|on the \w+(?:st|nd|rd|th)\W*$"
    rf"|через |на (?:следующей|этой) неделе|(?:в|на) выходны|в следующем|\w+го (?:числа|{MONTH}))"
)


def remain(text: str, found: list[Run], taken: list[Run], rest: str, said: When) -> bool:
    """`said` is what the `taken` runs say, and `rest` is the text without them."""
    return bool(
        any(_BEFORE_IT.search(text[: run.start]) or _AFTER_IT.match(text, run.end) for run in taken)
        or any(_SECOND_THOUGHT.search(text[: run.start]) for run in found if run not in taken)
        or _OFFSET.search(rest)
        or _REPEAT.search(rest)
        or (said.repeat and _END_OF_A_REPEAT.search(rest))
        or (not said.complete and not said.repeat and _DAY.search(rest))
    )
