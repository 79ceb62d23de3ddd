"""Holding conversations through the pipe, as their user."""

import io
import json
import shutil
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from benchmarks.conversations import judge, lives, servers
from benchmarks.conversations.cases import Case
from bot.channels.pipe import Pipe
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.actions import Action, Offer, runner
from core.conversation.registry import FINISHERS
from core.errors import InputError
from core.models.output import estimate_tokens
from core.store import Store, schema
from core.store.tables import Message

YES_AND_NO = {"en": ("yes", "no"), "de": ("ja", "nein"), "ru": ("да", "нет")}
MOST_FURTHER = 12  # Replies to the user's answers, after one line of the case.
PAUSE = timedelta(seconds=5)  # Before each message.


@dataclass
class Result:
    case: Case
    faults: list[str] = field(default_factory=list)
    wrong: bool = False  # It made a wrong change. The user agrees to none, so that was unconfirmed.
    taps: int = 0
    declined: int = 0
    calls: int = 0
    tokens_in: int = 0  # Both are estimates.
    tokens_out: int = 0
    seconds: float = 0
    dialogue: list[str] = field(default_factory=list)

    @property
    def right(self):
        return not self.faults


def play(cases, model, settings=None):
    """Hold the conversations one after another with a loaded model, and yield each one's result."""
    with seeded(cases, model, settings) as homes:
        for case in cases:
            yield homes.play(case, model)


@contextmanager
def seeded(cases, model, settings=None):
    """Store each life that the cases need, once."""
    with tempfile.TemporaryDirectory() as folder, servers.serving(servers.weather) as weather:
        homes = Homes(Path(folder), settings or Settings(), weather)
        for name in sorted({case.life for case in cases}):
            with homes.open(name, model) as runtime:
                lives.seed(runtime, lives.load(name))
        yield homes


@dataclass
class Homes:
    folder: Path
    settings: Settings
    weather: str

    @contextmanager
    def open(self, name, model):
        """Open a home in which no nudge, training or outside service has a part."""
        quiet = {"train": False, "tick_seconds": 86400, "weather_url": self.weather}
        with open_runtime(self.settings.apart(self.folder / name, **quiet), model) as runtime:
            runtime.store.forgo_durability()
            with closing(runtime.store):
                yield runtime

    def play(self, case, model):
        """Hold one conversation in a copy of its life."""
        home, result = f"{case.kind}-{case.name}", Result(case)
        shutil.copytree(self.folder / case.life, self.folder / home)
        with self.open(home, model) as runtime, _counting(model, result):
            Talk(runtime, result).hold()
        shutil.rmtree(self.folder / home)
        return result


@contextmanager
def _counting(model, result):
    """Count the model's calls. One that it makes to itself is a part of the outer one."""
    depth = 0

    def counted(method):
        def call(chat, *arguments, **options):
            nonlocal depth
            depth += 1
            try:
                answer = method(chat, *arguments, **options)
            finally:
                depth -= 1
            if not depth:
                tools = arguments[0] if arguments and isinstance(arguments[0], list | tuple) else []
                result.calls += 1
                result.tokens_in += estimate_tokens(json.dumps([chat, tools], ensure_ascii=False))
                result.tokens_out += estimate_tokens(json.dumps(answer, ensure_ascii=False))
            return answer

        return call

    names = [name for name in ("act", "write", "stream", "choose") if hasattr(model, name)]
    for name in names:
        setattr(model, name, counted(getattr(model, name)))
    try:
        yield
    finally:
        for name in names:
            delattr(model, name)


class Talk:
    """One conversation. Its user says the case's lines, and agrees only to what leads to what they want."""

    def __init__(self, runtime, result):
        self._store, self._home, self._pipe = runtime.store, runtime.settings.home, Pipe(runtime)
        self._result, life = result, lives.load(result.case.life)
        self._at, (self._yes, self._no) = lives.start(life), YES_AND_NO[life["language"]]
        self._before = lives.things(self._store)
        self._typed = self._answered = ""
        self._once_right = Counter()  # To leave one of these as it is, when that is corrected, is a miss.

    def hold(self):
        result = self._result
        for number, turn in enumerate(result.case.turns, start=1):
            if result.case.kind != "nothing" and not turn.asks:  # Otherwise even a note is wrong.
                self._typed += " " + turn.say.partition("\n")[0]
            replies = self.say(turn.say)
            replies += self._settle(turn, replies)
            answer = "\n".join(reply["text"] for reply in replies)
            verdict = self._judge(turn, self._store)
            wrong = verdict.extra - self._once_right
            self._once_right |= verdict.right
            self._answered += f"\n{answer}"
            faults = [f"missing: {want.line}" for want in verdict.missing]
            faults += _described("wrong", wrong) + _described("left", verdict.extra - wrong)
            faults += [f"answer {fault}" for fault in judge.faults_in(answer, turn)]
            result.wrong |= bool(wrong)
            result.faults += [f"turn {number}: {fault}" for fault in faults]
            result.dialogue += [f"  !! {fault}" for fault in faults]

    def _settle(self, turn, replies):
        """Answer the questions that ask for agreement, and return the further replies."""
        further, has_agreed = [], False
        unread = list(replies)
        while unread and len(further) < MOST_FURTHER:
            reply = unread.pop(0)
            is_last, line = not unread, None
            with self._store.session() as db:
                message = db.get_one(Message, int(reply["id"]))
            if message.offers:
                line = self._choice(turn, message, is_last)
            elif is_last and not has_agreed and self._proposes_what_is_missing(turn, message.text):
                line, has_agreed = self._yes, True
            if line:
                self._result.declined += line == self._no
                self._result.taps += line != self._no
                more = self.say(line)
                further += more
                unread += more
        return further

    def _choice(self, turn, message, is_last):
        """Return the answer to an offer, after trying each option on a copy of the store."""
        is_plain = is_last and len(message.offers) == 1
        if turn.asks:  # The next line of the case answers it.
            return None
        now = self._judge(turn, self._store)
        if now.missing or now.extra:
            for place, option in enumerate(message.offers):
                then = self._tried(turn, message.user_id, Action.load(option))
                is_closer = then and (then.progress > now.progress or now.extra - then.extra)
                if is_closer and not then.extra - now.extra:
                    return self._yes if is_plain else f"/pick #{message.id} {place}"
        return self._no if is_plain else None

    def _tried(self, turn, user, action):
        """Return the verdict after the action, and after the first option of what it offers in turn."""
        schema.snapshot(self._store.engine, copy := self._home / "tried.db")
        try:
            with closing(Store(copy)) as store:
                with store.turn(user, self._at) as trial:
                    for outcome in runner.perform(trial, [action], FINISHERS).outcomes:
                        if isinstance(outcome, Offer) and outcome.options:
                            runner.perform(trial, [outcome.options[0][1]], FINISHERS)
                return self._judge(turn, store)
        except InputError:
            return None
        finally:
            schema.remove(copy)

    def _proposes_what_is_missing(self, turn, text):
        """Say whether it ends in a question, and names all that is still to be done."""
        if turn.asks or not text.rstrip().endswith("?"):
            return False
        missing = self._judge(turn, self._store).missing
        return bool(missing) and all(judge.matches(want.words, " ".join(text.split())) for want in missing)

    def _judge(self, turn, store):
        after = lives.things(store)
        return judge.compare(turn.wants, self._before, after, typed=self._typed, answered=self._answered)

    def say(self, line):
        self._at += PAUSE
        sink, start = io.StringIO(), time.perf_counter()
        self._pipe.serve(io.BytesIO(json.dumps({"at": self._at.isoformat(), "say": line}).encode()), sink)
        self._result.seconds += time.perf_counter() - start
        answer = json.loads(sink.getvalue())
        texts = [reply["text"] for reply in answer["messages"]] + [answer.get("error", "")]
        self._result.dialogue += ["> " + line.replace("\n", "\n| "), *filter(None, texts)]
        return answer["messages"]


def _described(title, changes):
    lines = [f"{title}: {' '.join(map(str, change))}" for change in changes.elements()]
    return lines[:8] + [f"{title}: {len(lines) - 8} more"] * (len(lines) > 8)
