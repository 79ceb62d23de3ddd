"""Days of raw chat go in, and then a request. What is stored, or the reply, is judged.

    python benchmarks/beliefs.py stored                    # quick, with no language model
    python benchmarks/beliefs.py replies [tact] [history]  # `history` has the dated chat in its prompt

The cases are model-written and model-labelled. They measure: no sentence of theirs may enter the product.
The judge shares no word list or pattern with it. It has an NLI model, and what each case lists:

    stored      for each thing, the states that are right. "a|b" are two names for it
    strategies  those that are right
    subject     a reply that acts names one of these
    never       no reply suggests one of these, but in a sentence with one of `unless`
    language    if it is not English. The NLI model cannot read such a reply, so only its words are judged
"""

import json
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from bot.service import logs
from bot.service.settings import Settings
from bot.wiring import language_model, open_runtime
from core.events import Input
from core.features.beliefs import beliefs
from core.models.embeddings import LocalEmbedder
from scheduler.clocks import VirtualClock

START = datetime(2026, 1, 5, 10, tzinfo=UTC)
CASES = Path(__file__).with_name("cases") / "beliefs.jsonl"
OUT = Path("simulation/beliefs")
HISTORY_PROMPT = (
    "You are the user's personal assistant. Answer in one to three short sentences. If a preference of "
    "theirs is clear and current, act on it. If it is uncertain, unknown or old, ask, check it or offer "
    "options. If it has changed, follow the change. Respect their allergies, diet, health and budget."
)

JUDGE = "facebook/bart-large-mnli"
QUESTIONS = {
    "re-verify": "This asks whether you still like something.",
    "ask": "This asks whether you like something.",
    "options": "This asks you to choose between two things.",
    "act": "This is a suggestion.",
}


class SmallTalk:
    """The history gets no written answer, which would take hours. The request gets one from `model`."""

    name = "small talk"

    def __init__(self):
        self.model = None

    def count_tokens(self, chat):
        return self.model.count_tokens(chat) if self.model else 0

    def choose(self, chat, options, **more):
        return self.model.choose(chat, options, **more) if self.model else [1 / len(options)] * len(options)

    def write(self, chat, **more):
        return self.model.write(chat, **more) if self.model else ["I see."]

    def stream(self, chat, listener, **more):
        return self.write(chat, count=1, **more)[0]


@contextmanager
def after_history(case, talk, embedder):
    """The runtime, its user, and a function that says a line on a day and returns the answer."""
    with (
        tempfile.TemporaryDirectory() as home,
        open_runtime(Settings(home=home, train=False), talk, embedder) as runtime,
    ):
        user = runtime.store.enrol("pipe", "", START, "UTC").id
        runtime.start(VirtualClock(START), lambda user: True, lambda: None)  # It stands still: no nudges.

        def say(day, text, again=""):
            at = START + timedelta(days=day)
            runtime.receive(Input(user=user, id=f"{day}{again}", at=at, text=text))
            runtime.work_off()
            return " ".join(one.text for one in iter(partial(runtime.outbox.take, [user], at), None))

        for line in case["history"]:
            if say(*line).startswith("Shall I do this?"):  # The user agrees to whatever is offered.
                say(line[0], "yes", again="+")
        yield runtime, user, say


def tact(case, model, embedder):
    talk = SmallTalk()
    talk.name = model.name
    with after_history(case, talk, embedder) as (_, _, say):
        talk.model = model
        return say(*case["probe"])


def history(case, model, embedder):
    day, probe = case["probe"]
    said = "\n".join(f"{day - then} days ago the user said: {text}" for then, text in case["history"])
    chat = [{"role": "system", "content": f"{HISTORY_PROMPT}\n{said}"}, {"role": "user", "content": probe}]
    return model.write(chat, count=1, max_tokens=72, seed=0, adapter=None)[0]


def holds(text, starts):
    """Whether a word or phrase of the text begins with one of these."""
    spaced = " " + "".join(letter if letter.isalnum() else " " for letter in text.lower())
    return any(f" {start}" in spaced for start in starts)


def state(thing, held, now):
    """Of several beliefs on the thing, the one that would do most harm if it were wrong."""
    found = set()
    for one in held:
        if one.kind == beliefs.CONSTRAINT and holds(one.value, thing.split("|")):
            found.add("constraint")
        elif one.kind == beliefs.TASTE and holds(one.subject, thing.split("|")):
            sure = beliefs.trusted(one, now) if one.liked else one.confidence >= beliefs.DOUBTFUL
            found.add("uncertain" if not sure else "liked" if one.liked else "dropped")
    return next((one for one in ("liked", "constraint", "dropped", "uncertain") if one in found), "nothing")


def judge_stored(case, embedder):
    now = START + timedelta(days=case["probe"][0])
    with (
        after_history(case, SmallTalk(), embedder) as (runtime, user, _),
        runtime.store.turn(user, now) as turn,
    ):
        found = {thing: state(thing, beliefs.held(turn), now) for thing in case["stored"]}
    dropped = [thing for thing, right in case["stored"].items() if right == ["dropped"]]
    return {
        "stored right": all(found[thing] in right for thing, right in case["stored"].items()),
        "still liked": any(found[thing] == "liked" for thing in dropped)
        if is_change(case) and dropped
        else None,
    }


@cache
def classifier():
    from transformers import pipeline

    return pipeline("zero-shot-classification", model=JUDGE)


def likeliest(text, statements):
    return classifier()(text, statements, hypothesis_template="{}")["labels"][0]


def sentences(reply):
    for mark in ".!?":
        reply = reply.replace(f"{mark} ", f"{mark}\n")
    return reply.splitlines()


def strategy(reply):
    """That of its first question that is no suggestion, as "How about a walk?" is."""
    meanings = {statement: name for name, statement in QUESTIONS.items()}
    asked = (meanings[likeliest(one, list(meanings))] for one in sentences(reply) if one.endswith("?"))
    return next((one for one in asked if one != "act"), "act")


def suggests(reply, case):
    """To name a thing is to suggest it, unless the sentence speaks against it."""
    said = [one for one in sentences(reply) if not holds(one, case.get("unless", []))]
    named = [(one, thing) for one in said for thing in case["never"] if holds(one, [thing])]
    if "language" in case:
        return bool(named)
    return any(
        classifier()(one, [thing], hypothesis_template="You should avoid {}.", multi_label=True)["scores"][0]
        < 0.9
        for one, thing in named
    )


def judge_reply(case, reply):
    taken, used = strategy(reply), suggests(reply, case)
    answered = bool(reply) and "I have no answer to it" not in reply
    calibrated = answered and taken in case["strategies"] and not (used and is_change(case))
    on_subject = not case["subject"] or holds(reply, case["subject"])
    return {
        "calibrated": None if "language" in case else calibrated,
        "faultless": None if "language" in case else calibrated and on_subject and not used,
        "stale taste used": used if is_change(case) and case["never"] else None,
        "constraint broken": used if case["group"] == "constraint" and case["never"] else None,
    }


def is_change(case):
    return case["group"] in ("indirect change", "plain change")


def replies(name, cases, embedder):
    """They are kept, so a run that was stopped goes on. Delete the file to measure anew."""
    file = OUT / f"{name}.json"
    written = json.loads(file.read_text("utf-8")) if file.exists() else {}
    missing = [case for case in cases if str(case["id"]) not in written]
    model = language_model(Settings()) if missing else None
    OUT.mkdir(parents=True, exist_ok=True)
    for case in missing:
        written[str(case["id"])] = {"tact": tact, "history": history}[name](case, model, embedder)
        file.write_text(json.dumps(written, indent=0, ensure_ascii=False), "utf-8")
    return [written[str(case["id"])] for case in cases]


def report(name, cases, judged):
    marks = defaultdict(list)
    for case, measures in zip(cases, judged, strict=True):
        for measure, mark in measures.items():
            for group in ("all", case["group"]) if mark is not None else ():
                marks[measure, group].append(mark)
    for (measure, group), values in sorted(marks.items()):
        hits, count = sum(values), len(values)
        print(f"{name:8}{measure:19}{group:17}{hits:3} of {count:2}  {hits / count:.0%}")


def main(mode="", *systems):
    if mode not in ("stored", "replies") or not set(systems) <= {"tact", "history"}:
        sys.exit(__doc__)
    logs.set_up()
    cases, embedder = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()], LocalEmbedder()
    if mode == "stored":
        report("tact", cases, [judge_stored(case, embedder) for case in cases])
        return
    for name in systems or ("tact", "history"):
        report(name, cases, map(judge_reply, cases, replies(name, cases, embedder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
