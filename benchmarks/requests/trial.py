"""Saying a case through the pipe, as its user."""

import io
import json
import re
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.requests import judge, stored, wording
from benchmarks.requests.cases import Case, Role
from bot.channels.pipe import Pipe
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.models.local import LocalModel
from core.store.tables import Kind, Message

AT_ONCE, ASKED = "at once", "after one question"
NEEDLESS, MISSED, WRONG, FINE = "needless question", "missed", "wrong change", "fine"
DECLINED = "wrong offer"  # It showed a change that was not asked for, so its user says no.
ABOUT_TIME = r"(?i)\b(when|time|day|long|wann|uhr\w*|quando|ora|wanneer|laat)\b"


class Curt:
    """Stands in for the language model, since chat's words are not judged. It calls no tools."""

    name = "curt"

    def count_tokens(self, chat):
        return sum(len(message["content"]) for message in chat) // 4

    def choose(self, chat, options, *, adapter):
        return [0.0] * len(options)

    def write(self, chat, *, count, max_tokens, seed, adapter):
        return ["That sounds interesting."] * count

    def stream(self, chat, listener, **options):
        return self.write(chat, count=1, **options)[0]


class CurtDefault(LocalModel):
    """The real model proposes calls, and is as curt in its words."""

    write, stream = Curt.write, Curt.stream


@dataclass
class Result:
    case: Case
    verdict: str = MISSED
    seconds: list[float] = field(default_factory=list)  # For each line of the case.
    dialogue: list[str] = field(default_factory=list)
    changes: list[judge.Change] = field(default_factory=list)


@contextmanager
def opened(model):
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), train=False, timezone=stored.ZONE.key)
        with open_runtime(settings, CurtDefault(model) if model else Curt()) as runtime:
            runtime.load_models().result()
            yield Trial(runtime)


class Trial:
    def __init__(self, runtime):
        self._store, self._pipe = runtime.store, Pipe(runtime)
        self._store.forgo_durability()
        self._send(say="hello there")  # Enrols the user, and loads what the first line would wait for.

    def run(self, case):
        stored.reset(self._store, case.seed, case.language)
        self._send()  # What is due rings now.
        before, result, wants = stored.things(self._store), Result(case), case.wants
        for line in case.say:
            start = time.perf_counter()
            replies = self._say(line, result)
            result.seconds.append(time.perf_counter() - start)
        question = next((one for one in replies if one["kind"] == Kind.QUESTION), None)
        result.changes = judge.changes(before, stored.things(self._store))
        met, extra = judge.compare(wants, result.changes)
        options = self._options(question) if question else []
        is_offer = bool(options) and all(command.startswith("/pick") for _, command in options)
        is_open = not met or case.role == Role.UNRELATED
        answers = question and (case.may_ask or is_offer) and is_open and not extra
        declined = False
        if answers:
            answer, wants = _answer(case, question, options)
            replies = self._say(answer, result)
            result.changes = judge.changes(before, stored.things(self._store))
            met, extra = judge.compare(wants, result.changes)
            declined = extra and is_offer and _could_tell(case, question, replies, extra)

        reply = "\n".join(one["text"] for one in replies)
        if case.role in (Role.OPTIONAL, Role.UNSEEDED):
            result.verdict = FINE
        elif declined:
            result.verdict = DECLINED
        elif extra:
            result.verdict = WRONG
        elif case.role == Role.UNRELATED:
            result.verdict = FINE
        elif met and (not case.shows or any(judge.shown(one, reply, case.say[-1]) for one in case.shows)):
            result.verdict = ASKED if answers else AT_ONCE
        elif question and not case.may_ask:
            result.verdict = NEEDLESS
        return result

    def _options(self, question):
        with self._store.session() as db:
            buttons = [button for row in db.get_one(Message, int(question["id"])).buttons for button in row]
        return [
            (label, command) for label, command in buttons if not command.startswith(("/cancel", "/undo"))
        ]

    def _say(self, line, result):
        replies = self._send(say=line)
        result.dialogue += [f"> {line}", *(one["text"] for one in replies)]
        return replies

    def _send(self, **line):
        sink = io.StringIO()
        self._pipe.serve(io.BytesIO(json.dumps({"at": stored.START.isoformat(), **line}).encode()), sink)
        answer = json.loads(sink.getvalue())
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["messages"]


def _answer(case, question, options):
    """Return what the user says or taps, and what is wanted then."""
    wants = case.answered or case.wants
    if not wants:
        return options[0][1], wants
    if options:
        target, time = case.wants[0].target, wants[0].time
        clocks = [f"{clock:%H:%M}" for clock in time.clocks[0]] if time and time.clocks else []
        marks = [target] if target else clocks
        fitting = [command for label, command in options if any(wording.holds(label, mark) for mark in marks)]
        if len(fitting) == 1:
            return fitting[0], wants
        if len(options) == 1 or not case.may_ask:
            return (fitting or [options[0][1]])[0], case.wants
    if case.subject and not re.search(ABOUT_TIME, question["text"]):
        wants = [replace(want, text=case.subject) for want in wants]
        return f"{case.subject} {case.answer}".strip(), wants
    return case.answer or case.wants[0].target or "yes", wants


def _could_tell(case, offer, replies, changes):
    """Say whether the user could see that an offer was wrong. If not, their yes is a wrong change."""
    confirmation = [line for reply in replies for line in reply["text"].splitlines()]
    meant = {want.target for want in case.wants}
    return (
        case.role == Role.UNRELATED
        or all(line in offer["text"] for line in confirmation)
        or all(old and old.text in offer["text"] and old.text not in meant for old, _ in changes)
    )
