"""A plausible routine, from a line that describes one. What the line leaves open is drawn."""

import random
import re
from datetime import time

from core.profile import QuietHours

Blocks = list[tuple[time, str]]

USUALLY_AWAKE = 16  # Hours

_WORK = {
    "leisure": r"retire|unemployed|between jobs|\brent(e|ner)|ruhestand|arbeitslos|пенси",
    "study": r"stud(y|ent|ies)|class|school|universit|lecture|studi(um|er)|\bschule|уч[её]б|студент",
    "care": r"child|kids|baby|toddler|parent|carer|\bkind(er)?\b|elternzeit|дет(и|ей|ьми)|реб[её]н",
    "shift": r"shift|shop|ward\b|factory|warehouse|restaurant|schicht|fabrik|смен",
    "desk": r"office|desk|from home|remote|computer|meeting|büro|schreibtisch|офис|удал[её]н",
}
_STAYS_IN = re.compile(
    r"(from|at) home|remote|retire|home ?office|zu ?hause|удал[её]н|дом[ау]", re.IGNORECASE
)
_TRAVELS = re.compile(r"commut|train|\bbus\b|metro|pend(el|le)|bahn\b|дорог", re.IGNORECASE)
_WORK_HOURS = re.compile(r"\b(\d{1,2})(?::\d\d)?\s*(?:am)?\s*(?:-|–|to|till|bis|до)\s*(\d{1,2})(?::\d\d)?")
_FREE = {"morning": (6, 12), "lunch": (12, 14), "afternoon": (13, 18), "evening": (18, 23)}


def invent(line: str, wakes: float, awake: float, rng: random.Random) -> tuple[Blocks, Blocks]:
    """Return a weekday and a weekend day, each `awake` hours long."""
    named = [work for work, words in _WORK.items() if re.search(words, line, re.IGNORECASE)]
    work = named[0] if named else rng.choice(["desk", "desk", "shift", "study", "care"])
    ways = ["chores", "exercise"]
    if not _STAYS_IN.search(line):
        ways.append("commute")
    start, end = _work_hours(line, wakes, awake)

    def day(work: str, travel: str) -> Blocks:
        evening = rng.choice(["leisure", "hobby", "social", "exercise", "care"])
        lunch = start + (end - start) * 0.45
        plan = [(0, "morning"), (start / 4, "meal"), (start / 2, travel), (start, work)]
        plan += [(lunch, "meal"), (min(lunch + 1, (lunch + end) / 2), work)]
        rest = {0: travel, 1: "cooking", 1.5: "meal", 2: evening, 3.5: "leisure", 5: "bedtime", 6: "sleep"}
        plan += [(end + (awake - end) * sixths / 6, activity) for sixths, activity in rest.items()]
        return sorted((clock(wakes + hours), activity) for hours, activity in plan)

    weekday = day(work, "commute" if _TRAVELS.search(line) else rng.choice(ways))
    weekend = day(rng.choice(["leisure", "hobby", "social", "chores"]), rng.choice(ways))
    return weekday, weekend


def free_hours(line: str) -> list[QuietHours]:
    """Return the parts of the day that the line calls free, as in "desk job, free evenings"."""
    clauses = []
    for clause in re.split(r"[,;.]|\bbut\b", line.casefold()):
        if re.search(r"\bfree\b", clause) and not re.search(r"\b(no|not|never)\b", clause):
            clauses.append(clause)
    return [
        QuietHours(start=time(start), end=time(end))
        for part, (start, end) in _FREE.items()
        if any(part in clause for clause in clauses)
    ]


def clock(hours: float) -> time:
    return time(*divmod(round(hours * 60) % (24 * 60), 60))


def _work_hours(line: str, wakes: float, awake: float) -> tuple[float, float]:
    """Return when work starts and ends, in hours after waking."""
    if stated := _WORK_HOURS.search(line):
        start = (int(stated[1]) - wakes) % 24
        end = start + (int(stated[2]) - int(stated[1])) % 12  # This makes "9 to 5" eight hours.
        if 0 < start < end < awake:
            return start, end
    return awake / 8, awake * 5 / 8
