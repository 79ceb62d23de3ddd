"""A status, said in passing: "heading into a meeting for an hour"."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from core.status.busy import is_busy
from core.text import flatten
from core.times import finding
from core.times.durations import DURATION, duration

LONGEST = 8  # Words. A longer line is a story, and not a status.

_ME = (
    r"(?:(?:ok|okay|so|well|sorry|brb)[, ]+)?(?P<me>i['’]?m |i am |i['’]ll be |я )?"
    r"(?:just |now |currently |сейчас )?"
)
_ON_THE_WAY = r"(?:heading|going|walking|jumping|hopping|stepping|about to (?:go|head|jump)|off) "
_STATUS = re.compile(
    rf"{_ME}(?:{_ON_THE_WAY}"
    r"(?P<into>into|in to|on|onto|to(?= (?:an?|the|my|class|work|bed|sleep|lunch)\b)) "
    r"|(?=(?:\w+ing|in|on|at|out|busy|иду|еду|ухожу|убегаю|ложусь|буду|сплю|занята?|на|в|за|работаю|готовлю)\b))"
    r"(?P<what>[^,.;!?]+?)(?: (?:right )?now)?"
    rf"(?:,? (?:(?:for|на|еще|back in) (?:about |the next |примерно )?(?P<span>{DURATION})"
    r"|(?:until|till|до) (?P<until>[\w:. ]+?)))?[.!]*"
)
_NO_ACTIVITY = re.compile(
    r"(?:thinking|feeling|looking|trying|wondering|getting|going|being|having (?:trouble|problems|doubts)"
    r"|hoping|planning|kidding|joking|asking|saying|telling|starting|struggling|moving|missing|liking|loving"
    r"|\w*thing|morning|evening|interesting|amazing|boring|annoying|in love|on it|at a loss|out of)\b"
    r"|.*\b(?:is|was|were|are|went|has|had|makes|helps|not|never|always|lately|later|soon|next|badly|poorly"
    r"|well|crazy|too|these days|был[аио]?|не|плохо|скоро)\b"
)
_BACK = re.compile(
    r"(?:ok[, ]+)?(?:i['’]?m |i am |я )?(?:back|free(?: now| again)?|(?:just )?out of (?:the|my) \w+"
    r"|(?:the )?(?:meeting|call)(?: is|['’]s) (?:over|done)"
    r"|вернул(?:ся|ась)|освободил(?:ся|ась)|свобод(?:ен|на))[.!]*"
)


class Said(NamedTuple):
    text: str
    holds: timedelta | None


def is_back(line: str) -> bool:
    return _BACK.fullmatch(finding.fold(line)) is not None


def read(line: str, now: datetime) -> Said | None:
    line = flatten(line)
    match = _STATUS.fullmatch(finding.fold(line))
    if match is None or len(match["what"].split()) > LONGEST or any(finding.runs(match["what"], now)):
        return None
    holds = duration(match["span"]) if match["span"] else finding.time_until(match["until"] or "", now)
    text = line[match.start("what") : match.end("what")]
    if into := match["into"]:
        place = "in" if is_busy(text) or into != "to" else "going to"
        place = "on" if into.startswith("on") else place
        text = "sleeping" if match["what"] in ("bed", "sleep") else f"{place} {text}"
    elif _NO_ACTIVITY.match(match["what"]):
        return None
    terse = is_busy(text) and re.fullmatch(r"\w+(?: home)?|(?:in|on|at|на|за)(?: \w+){1,3}", match["what"])
    sure = holds or into or (match["me"] and not match["until"]) or terse
    return Said(text, holds) if sure else None
