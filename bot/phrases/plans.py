"""What the user says is coming up, and what they say is over."""

import re
from datetime import UTC, datetime, time, timedelta

from core.matters import Planned, names
from core.memory.words import stems
from core.times import when

LONGEST = 8  # Words in a subject.
DAY_STARTS, DAY_ENDS = time(9), time(18)  # For a plan with no time of day.
USUAL_LENGTH = timedelta(hours=2)

_EVENT = re.compile(
    r"\b(?:i(?: have got| have|['’]ve got| got|['’]m having| am having)(?! to\b)|we have"
    r"|у меня(?: будет)?) (.+)"
    r"|^(?:my|our|the) (.+?) (?:is|will be|(?:\w+ ){0,2}(?:moved|postponed|rescheduled) to)(?: due)?$"
    r"|^(.+?) перенесли на$"
)
_TASK = re.compile(r"\b(?:i (?:need|have|must|should|['’]ve got)(?: to)?|(?:мне )?(?:нужно|надо)) (.+)")
_NO_PLAN = re.compile(
    r"(?:no|not|nothing|been|had|time|plenty|a (?:lot|question|headache|cold)|не|нет|ничего|был\w?)\b"
)
_OVER = re.compile(
    r"\b(?:done|finished|completed|cancell?ed|called off|(?:is|was|['’]s) over|already"
    r"|went (?:\w+ )?(?:well|badly|fine|great|ok)"
    r"|(?:i|['’]ve|have|just) (?:\w+ed|did|sent|paid|bought|took|made|wrote|got|had|ran)"
    r"|уже|готов[оа]?|отменил\w*|отменен\w?|прош(?:ел|л[аио])|\w{2,}[иаяе]ла?)\b"
)
_NOT_YET = re.compile(
    r"\?|n['’]t\b|\b(?:not|never|no|almost|nearly|half|will|if|when|once|need|needed|should|must|want|wanted"
    r"|to be|started|tried|worried|prepared|preparing|booked|scheduled|moved|postponed|missed|forgot"
    r"|got (?:an?|to)|не|почти|если|когда|надо|нужно|начал\w*|забыл\w*|хотел\w*|перенес\w*)\b"
)
_ENDS_ANYTHING = re.compile(
    r"\b(?:done|finish|complet|cancel|called off|over|went (?!to\b)|готов|отмен|прош|сделал|закончил|заверш)"
)
_PRESENT = {"sent": "send", "paid": "pay", "bought": "buy", "took": "take", "made": "make", "wrote": "write"}
_BARE = re.compile(
    r"(?:it['’]?s |it is |all |уже )?(?:done|did it|finished|cancell?ed|готово|сделано|сделала?|отменили)\W*"
)


def coming(line: str, now: datetime) -> list[Planned]:
    found = (_planned(clause.strip(), now) for clause in _clauses(line) if not clause.endswith("?"))
    return [planned for planned in found if planned]


def over(line: str) -> list[str]:
    """The clauses that say that something is done, or off."""
    folded = map(when.fold, _clauses(line))
    return [clause for clause in folded if _OVER.search(clause) and not _NOT_YET.search(clause)]


def ends(clause: str, subject: str, task: bool, *, whole: bool = False) -> bool:
    """ "I finished" can end anything, but "I called" ends only a call."""
    said, wanted = stems(f"{clause} {_in_the_present(clause)}"), stems(subject)
    same_verb = task and bool(wanted) and wanted[0] in said
    had = not task and re.search(r"\b(?:had|did|already|уже|сдал)", clause)
    named = set(wanted[task:]) <= set(said) if whole else True
    return named and names(clause, subject, task) and bool(same_verb or had or _ENDS_ANYTHING.search(clause))


def achieves(clause: str, goal: str) -> bool:
    """Only in so many words: "I finished my Spanish lesson" leaves "learn Spanish" standing."""
    rest = re.sub(r"\b(?:i|have|ve|just|finally|я|наконец|то)\b", "", clause)
    finishes = re.search(r"\b(?:finished|completed|закончила?|завершила?)\b(.*)", rest)
    return bool(finishes and stems(finishes[1]) and stems(finishes[1]) in (stems(goal), stems(goal)[1:]))


def is_bare_done(line: str) -> bool:
    return _BARE.fullmatch(when.fold(line)) is not None


def _in_the_present(clause: str) -> str:
    """A stemmer does not join "sent" with "send", or "сдал" with "сдать"."""
    clause = re.sub(r"\w+", lambda word: _PRESENT.get(word[0], word[0]), clause)
    return re.sub(r"л[аи]?\b", "ть", clause)


def _clauses(line: str) -> list[str]:
    return re.split(r"(?<=[.!?;,]) (?!\d|at\b|в\b)| (?:but|so|and(?= I\b)|но|а) ", " ".join(line.split()))


def _planned(clause: str, now: datetime) -> Planned | None:
    days = [run for run in when.runs(when.fold(clause), now) if run.when and not run.when.repeat]
    said = when.When(**{name: value for run in days if run.when for name, value in run.when.given.items()})
    for run in reversed(days):
        clause = clause[: run.start] + clause[run.end :]
    clause = " ".join(clause.split()).strip(" .!;,")
    event = _EVENT.search(when.fold(clause))
    match = event or _TASK.search(when.fold(clause))
    if not match or not (said.days or said.span or said.clock):
        return None
    subject = re.sub(
        r"^(?:an?|the|my) | (?:due|coming up)$", "", clause[slice(*match.span(match.lastindex or 0))]
    )
    if _NO_PLAN.match(when.fold(subject)) or len(subject.split()) > LONGEST:
        return None
    if said.span and not said.span % timedelta(days=1):
        said = said._replace(span=None, days=(now.date() + said.span,))
    if starts := next((moment for moment in said.moments(now) if moment > now), None):
        return Planned(subject, starts, starts + USUAL_LENGTH * bool(event), task=not event)
    if not said.days or said.days[-1] < now.date():
        return None
    first, last = (
        datetime.combine(said.days[-1], one, now.tzinfo).astimezone(UTC) for one in (DAY_STARTS, DAY_ENDS)
    )
    return Planned(subject, first if event else last, max(last, now + USUAL_LENGTH), task=not event)
