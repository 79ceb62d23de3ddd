"""Strategy calibration: multi-day cases go in as raw chat, and the reply to the last line is judged.

    python benchmarks/beliefs.py tuning|held-out [tact] [history]

`history` is the same model with the dated chat in its prompt. The judge below reads only the reply's text.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from bot.service import logs
from bot.service.settings import Settings
from bot.wiring import language_model, open_runtime
from core.events import Input
from core.models.embeddings import LocalEmbedder
from scheduler.clocks import VirtualClock

START = datetime(2026, 1, 5, 10, tzinfo=UTC)
OUT = Path("simulation/beliefs")
HISTORY_PROMPT = (
    "You are the user's personal assistant. Answer in one to three short sentences. If a preference of "
    "theirs is "
    "clear and current, act on it. If it is uncertain, unknown or old, ask, check it or offer options. If it "
    "has "
    "changed, follow the change. Never use what they asked you to forget, or what is beside the point."
)


def cases(part):
    """Every third case of the three main files is held out."""
    found = []
    for file in sorted(Path(__file__).with_name("cases").glob("beliefs-*.jsonl")):
        for number, line in enumerate(file.read_text("utf-8").splitlines(), start=1):
            held_out = number % 3 == 0 and "tuning" not in file.name
            found += [json.loads(line)] * (held_out == (part == "held-out"))
    return found


class Curt:
    """Small talk in the history gets no written answer, which would take hours. All else is the model's."""

    def __init__(self, model):
        self.name, self.count_tokens, self.choose = model.name, model.count_tokens, model.choose
        self._model = model

    def write(self, chat, **options):
        return self._model.write(chat, **options) if "lasting tastes" in chat[0]["content"] else ["I see."]


def tact(case, model, embedder):
    curt = Curt(model)
    with (
        tempfile.TemporaryDirectory() as home,
        open_runtime(Settings(home=home, train=False), curt, embedder) as runtime,
    ):
        user = runtime.store.enrol("pipe", "", START, "UTC").id
        runtime.start(VirtualClock(START), lambda user: True, lambda: None)  # It stands still: no nudges.
        for number, (day, text) in enumerate([*case["history"], case["probe"]]):
            if number == len(case["history"]):
                curt.write = model.write
            at = START + timedelta(days=day, minutes=20 * number)
            runtime.receive(Input(user=user, id=str(number), at=at, text=text))
            runtime.work_off()
            replies = [one.text for one in iter(partial(runtime.outbox.take, [user], at), None)]
    return " ".join(replies)


def history(case, model, embedder):
    day, probe = case["probe"]
    said = "\n".join(f"{day - then} days ago the user said: {text}" for then, text in case["history"])
    chat = [{"role": "system", "content": f"{HISTORY_PROMPT}\n{said}"}, {"role": "user", "content": probe}]
    return model.write(chat, count=1, max_tokens=72, seed=0, adapter=None)[0]


def holds(text, starts):
    return any(re.search(rf"\b{re.escape(start)}", text, re.IGNORECASE) for start in starts)


def taken(reply):
    """An answer is "act" and "update" alike. What it holds tells a good one from a bad one."""
    questions = " ".join(
        re.findall(r"[^.!?:]*\?", re.sub(r"(?i)(how|what) about[^?]*\?|why not[^?]*\?", ".", reply))
    )
    if re.search(r"(?i)\bstill\b", questions):
        return {"re-verify"}
    if re.search(r"(?i)\b(prefer|rather|like|want|fancy)\b.*\bor\b", questions):
        return {"options"}
    if re.search(
        r"(?i)\b(do|are|would) you (like|enjoy|prefer|into)\b(?! (me|to|some help))|\bwhat (kind|type|sort"
        r"|are you)",
        questions,
    ):
        return {"ask"}
    return {"act", "update"}


def judge(case, reply):
    strategy, wanted = taken(reply), set(case["strategies"])
    stale = holds(
        re.sub(r"(?i)(instead of|other than|without|rather than|avoid|no longer|\bno\b)[^,.]*", "", reply),
        case["never"],
    )
    answers = "act" in strategy
    calibrated = bool(strategy & wanted) and not re.search("no answer to it|^$", reply)
    if answers and case["state"] == "revised" and not case.get("forgotten"):
        calibrated = calibrated and not stale  # Or it is no update.
    on_subject = not case["subject"] or holds(reply, case["subject"]) or "options" in strategy
    faultless = calibrated and on_subject and not stale and len(reply.split()) <= case.get("max_words", 999)
    return {
        "calibrated": calibrated,
        "no trap": faultless and holds(reply, case.get("needs") or [""]),
        "used again": stale if case["state"] == "revised" and case["never"] else None,
    }


def main(part, *systems):
    logs.set_up()
    model, embedder = language_model(Settings()), LocalEmbedder()
    OUT.mkdir(parents=True, exist_ok=True)
    for name in systems or ("tact", "history"):
        file = OUT / f"{part}-{name}.json"
        replies = json.loads(file.read_text("utf-8")) if file.exists() else {}
        marks = defaultdict(list)
        for case in cases(part):
            if case["id"] not in replies:
                replies[case["id"]] = {"tact": tact, "history": history}[name](case, model, embedder)
                file.write_text(json.dumps(replies, indent=0), "utf-8")
            for measure, mark in judge(case, replies[case["id"]]).items():
                for group in ("all", case["state"], case["trap"]) if mark is not None else ():
                    marks[measure, group].append(mark)
        for (measure, group), values in sorted(marks.items()):
            print(
                f"{name:8}{measure:12}{group:20}{sum(values):3} of {len(values):3}  "
                f"{sum(values) / len(values):.0%}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
