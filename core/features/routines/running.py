"""Running a routine: code makes a watch's look-up and fetches pages, and the agent loop does the rest."""

from datetime import datetime
from typing import ClassVar

from core.actions import Action, Effect, Outcomes, Show, runner
from core.actions.slow import SlowAction
from core.errors import TactError
from core.events import Event, Text
from core.features import documents
from core.features.routines.tables import Routine
from core.language import words
from core.language.i18n import tr
from core.language.meanings import Closeness, kind_of
from core.language.text import digest, links_in
from core.models.calling import is_capable
from core.status.defanging import defanged
from core.status.readings import one_line
from core.store import Turn

LONGEST_LINE = 300  # Characters
KEPT_LINES, SHOWN = 20, 3  # New lines.
PAGES = 3
KEEPS_FAILING = 3  # Runs in a row.
FOR_A_MODEL = 12_000  # Characters of the pages.
NOTHING = "NOTHING"  # A model's answer if there is nothing to say.


class RunRoutine(SlowAction):
    effect: ClassVar[Effect] = Effect.READ  # What it returns makes the change.

    routine: int
    is_trial: bool = False  # The user waits for what comes of it.
    is_first_look: bool = False  # It only learns what is on a watched page, which is no news.

    def fetch(self, event: Event, services: documents.Services) -> Action:
        with services.store.turn(event.user, event.at) as turn:
            routine = turn.owned(Routine, str(self.routine))
        result = NoteRun(routine=self.routine, is_trial=self.is_trial)
        try:
            return self._run(routine, result, event, services) if routine else result
        except TactError as error:
            return result.with_(trouble=str(error))

    def _run(self, routine: Routine, result: "NoteRun", event: Event, services: documents.Services) -> Action:
        if routine.look_up:
            look_up = Action.load(routine.look_up)
            assert isinstance(look_up, SlowAction)
            shown = look_up.fetch(event, services)
            assert isinstance(shown, Show)
            return result.with_(lines=shown.text.splitlines())
        uploads = map(services.web.read, links_in(routine.prompt)[:PAGES])
        pages = "\n".join(documents.text_of(upload, event, services) for upload in uploads)
        ask = AskTheModel(routine=routine.id, is_trial=self.is_trial, pages=pages[:FOR_A_MODEL])
        if not (pages and is_a_watch(routine.prompt, services.recall.closeness)):
            return result.with_(lines=[]) if self.is_first_look else ask
        lines = lines_of(pages)
        fresh = _new_among(lines, routine.seen)
        if fresh and is_capable(services.model):  # It can tell whether this is the change that was meant.
            news = "\n".join(
                ["These lines are new on the page:", *fresh[:KEPT_LINES], "The whole page:", pages]
            )
            return ask.with_(pages=news[:FOR_A_MODEL], seen=digests(lines))
        return result.with_(lines=lines)


class AskTheModel(Action):
    routine: int
    is_trial: bool
    pages: str = ""
    seen: str | None = None

    def run(self, turn: Turn) -> Outcomes:
        if routine := turn.owned(Routine, str(self.routine)):
            routine.seen = self.seen or routine.seen
            turn.defer(
                Text,
                text=routine.prompt,
                pages=self.pages,
                routine=routine.id,
                is_trial=self.is_trial,
                heard=True,
            )
        return []


class NoteRun(Action):
    """Keep what came of a run for an opening, or show it to a user who waits for it."""

    routine: int
    is_trial: bool = False
    answer: str = ""  # The agent loop's.
    outside: bool = False
    lines: list[str] | None = None  # Or all those of a look-up or a page.
    trouble: str = ""

    def run(self, turn: Turn) -> Outcomes:
        routine = turn.owned(Routine, str(self.routine))
        if routine is None:
            return []
        routine.trouble, routine.failures = self.trouble, routine.failures + 1 if self.trouble else 0
        if routine.failures <= KEEPS_FAILING:
            routine.failing_since = turn.at if routine.failures == KEEPS_FAILING else None
        if self.trouble:
            return (
                Show(tr("That routine failed. {cause}", cause=self.trouble), outside=True)
                if self.is_trial
                else []
            )
        if self.lines is None:
            routine.news, routine.news_at, routine.outside = self.answer, turn.at, self.outside
            routine.quotes = False
        else:
            _compare(turn, routine, self.lines)
        if not self.is_trial:
            return []
        text, routine.news = told(routine), ""
        return Show(text or tr("It ran, and has nothing to say."), outside=routine.outside)


def due(turn: Turn, routine: Routine) -> datetime | None:
    """Return its next time, which may be past. Of several that were missed, only one is made up for."""
    following = routine.rule.after(
        min(routine.ran_at, turn.at).astimezone(turn.profile.zone), min(routine.ran_at, turn.at)
    )
    return following and following.due


def start_due(turn: Turn) -> datetime | None:
    """Put the routines whose time has come into the backlog, and return the next time of any."""
    active = [routine for routine in turn.all(Routine) if not routine.paused]
    for routine in active:
        if (at := due(turn, routine)) and at <= turn.at:
            routine.ran_at = turn.at
            RunRoutine(routine=routine.id).run(turn)
    return min(filter(None, (due(turn, routine) for routine in active)), default=None)


def note_answer(turn: Turn, event: Text, answer: str, trouble: str, *, outside: bool) -> None:
    """Take the agent loop's last words on a routine's prompt."""
    assert event.routine
    said = "" if answer.strip(" .*").startswith(NOTHING) else answer
    runner.run(
        turn,
        [
            NoteRun(
                routine=event.routine, is_trial=event.is_trial, answer=said, outside=outside, trouble=trouble
            )
        ],
    )


def told(routine: Routine) -> str:
    """Word its news. Of a look-up or a page, the first new lines are quoted."""
    if not (routine.news and routine.quotes):
        return routine.news
    lines = routine.news.splitlines()
    news = "; ".join([*lines[:SHOWN], *["…"] * (len(lines) > SHOWN)])
    if routine.look_up:
        return tr("New in {tool}: “{news}”", tool=routine.prompt.split()[0].replace("_", " "), news=news)
    return tr("New on {page}: “{news}”", page=links_in(routine.prompt)[0], news=defanged(news))


def lines_of(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (one_line(line, LONGEST_LINE) for line in text.splitlines()))))


def digests(lines: list[str]) -> str:
    return " ".join(map(digest, lines))


def _new_among(lines: list[str], seen: str | None) -> list[str]:
    """Return the lines that the last look lacked. At the first look, none is new."""
    if seen is None:
        return []
    known = set(seen.split())
    return [line for line in lines if digest(line) not in known]


def _compare(turn: Turn, routine: Routine, lines: list[str]) -> None:
    """Note what is new. What has gone before the user heard of it, such as a read mail, is no news."""
    fresh = _new_among(lines, routine.seen)
    still_there = [line for line in routine.news.splitlines() if line in lines]
    routine.news, routine.seen = "\n".join([*fresh, *still_there][:KEPT_LINES]), digests(lines)
    routine.outside = routine.quotes = True
    if fresh:
        routine.news_at = turn.at


def is_a_watch(prompt: str, closeness: Closeness) -> bool:
    """Say whether a job is to tell of a page's changes. A bare address is."""
    text = prompt
    for link in links_in(prompt):
        text = text.replace(link, "this page")
    clauses = [text, *words.clauses(text)]
    return text != prompt and (
        text == "this page" or any(kind_of(one, "page", closeness) == "watch" for one in clauses)
    )
