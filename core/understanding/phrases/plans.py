"""What the user says is coming up, and what they say is over."""

import re
from datetime import UTC, datetime, time, timedelta

from core.actions import Action
from core.features.agenda import lists, matching
from core.features.agenda.appointments import NotePlan, Planned
from core.features.agenda.details import due_of
from core.features.agenda.list_actions import AddTasks, NewTask
from core.features.agenda.matching import Subject
from core.features.agenda.task_actions import SetDueDay
from core.memory.words import has_all, stems
from core.profile import DAY
from core.store import Turn
from core.text import flatten
from core.times import finding
from core.times.when import When

LONGEST = 8  # Words in a subject.
DAY_STARTS, DAY_ENDS = time(9), time(18)  # For a plan with no time of day.
USUAL_LENGTH = timedelta(hours=1)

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
    r"|(?:(?:i|['’]ve|have|just) |^)(?:\w+ed|did|sent|paid|bought|took|made|wrote|got|had|ran)"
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


def coming(turn: Turn, line: str) -> list[Action]:
    found = (_planned(turn, clause.strip()) for clause in _clauses(line) if not clause.endswith("?"))
    return list(filter(None, found))


def over(line: str) -> list[str]:
    """The clauses that say that something is done, or off."""
    folded = map(finding.fold, _clauses(line))
    return [clause for clause in folded if _OVER.search(clause) and not _NOT_YET.search(clause)]


def ends(clause: str, subject: str, *, task: bool) -> bool:
    """ "I finished" can end anything, but "I called" ends only a call."""
    said = stems(f"{clause} {_in_the_present(clause)}")
    same_verb = task and any(verb in said for verb in stems(subject)[:1])
    had = not task and re.search(r"\b(?:had|did|already|уже|сдал)", clause)
    return Subject(subject, task).named_in(clause) and bool(same_verb or had or _ENDS_ANYTHING.search(clause))


def does(clause: str, task: str) -> bool:
    """Only if the clause has all of the task's words."""
    return has_all(clause, stems(task)[1:]) and ends(clause, task, task=True)


def bought(clause: str, item: str) -> bool:
    return re.search(r"\b(?:bought|picked up|got|купил)", clause) is not None and has_all(
        clause, stems(item) or [item]
    )


def achieves(clause: str, goal: str) -> bool:
    """Only in so many words: "I finished my Spanish lesson" leaves "learn Spanish" standing."""
    rest = re.sub(r"\b(?:i|have|ve|just|finally|я|наконец|то)\b", "", clause)
    finishes = re.search(r"\b(?:finished|completed|закончила?|завершила?)\b(.*)", rest)
    return bool(finishes and stems(finishes[1]) and stems(finishes[1]) in (stems(goal), stems(goal)[1:]))


def is_bare_done(line: str) -> bool:
    return _BARE.fullmatch(finding.fold(line)) is not None


def _in_the_present(clause: str) -> str:
    """A stemmer does not join "sent" with "send", or "сдал" with "сдать"."""
    clause = re.sub(r"\w+", lambda word: _PRESENT.get(word[0], word[0]), clause)
    return re.sub(r"л[аи]?\b", "ть", clause)


def _clauses(line: str) -> list[str]:
    return re.split(r"(?<=[.!?;,]) (?!\d|at\b|в\b)| (?:but|so|and(?= I\b)|но|а) ", flatten(line))


def _planned(turn: Turn, clause: str) -> Action | None:
    now = turn.local
    runs = [run for run in finding.runs(finding.fold(clause), now) if run.when and _is_a_date(run.when)]
    said = When(**{name: value for run in runs if run.when for name, value in run.when.given.items()})
    for run in reversed(runs):
        clause = clause[: run.start] + clause[run.end :]
    clause = flatten(clause).strip(" .!;,")
    event = _EVENT.search(finding.fold(clause))
    match = event or _TASK.search(finding.fold(clause))
    if not match or not (said.days or said.span or said.clock or said.ending):
        return None
    subject = re.sub(
        r"^(?:an?|the|my) | (?:due|coming up)$", "", clause[slice(*match.span(match.lastindex or 0))]
    )
    if _NO_PLAN.match(finding.fold(subject)) or len(subject.split()) > LONGEST:
        return None
    # "The report is due on Friday" speaks of something known, and "I have a report due" of something new.
    known = event is not None and match.lastindex != 1
    tasks = matching.find(lists.open_texts(turn, lists.TODO), subject) if known else []
    if event and not tasks:
        planned = _appointment(subject, said, now)
        return NotePlan(planned=planned, moved=known) if planned else None
    due = due_of(said, now)
    if due is None or due[0] < now.date():
        return None
    if tasks:
        return SetDueDay(which=f"#{tasks[0]}", due=due[0], due_time=due[1])
    return AddTasks(list_name=lists.TODO, tasks=[NewTask(text=subject, due=due[0], due_time=due[1])])


def _is_a_date(said: When) -> bool:
    return not (said.repeat or said.lead or (said.ending and not said.ending.day))


def _appointment(subject: str, said: When, now: datetime) -> Planned | None:
    if said.span and not said.span % DAY:
        said = said._replace(span=None, days=(now.date() + said.span,))
    if starts := next((moment for moment in said.moments(now) if moment > now), None):
        return Planned(subject, starts, starts + USUAL_LENGTH)
    if not said.days or said.days[-1] < now.date():
        return None
    first, last = (
        datetime.combine(said.days[-1], one, now.tzinfo).astimezone(UTC) for one in (DAY_STARTS, DAY_ENDS)
    )
    return Planned(subject, first, max(last, now + USUAL_LENGTH), all_day=True)
