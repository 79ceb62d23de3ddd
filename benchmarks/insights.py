"""Whether a capable model's proposals raise the needs that show only in two facts together.

    python -m benchmarks.insights [--relay FOLDER]

The model is the one that the settings name. With --relay, someone plays it: see conversations/relay.py. It is
shown each week once, and Tact then lives a day. The weeks are model-written and model-labelled. Whatever is
raised beside a week's need is printed, for a person to read.
"""

import argparse
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime
from email.utils import parseaddr
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar

from benchmarks.conversations import relay, servers
from bot.service import settings
from bot.wiring import language_model
from core.features import agenda, beliefs, mail
from core.features.beliefs.tables import Belief
from core.models.embeddings import LocalEmbedder
from core.models.remote import RemoteModel
from tests.doubles.feeds import FeedSite
from tests.doubles.models import ScriptedAgent
from tests.drivers import Person, rows

CASES = Path(__file__).parent / "cases" / "insights.jsonl"
NOW = datetime(2026, 3, 2, 9, tzinfo=ZoneInfo("Europe/London"))
PLAYERS_TIME = 86400  # Seconds for one answer.
AT_ONCE = 10


class Surveyor(ScriptedAgent):
    """It hands the first look at the coming days to the model that is measured, and notes the answer."""

    def __init__(self, model):
        super().__init__()
        self._model, self.proposals = model, []

    def act(self, chat, tools, listener, **options):
        step = super().act(chat, tools, listener, **options)
        if len(self.surveys) == 1 and [tool.name for tool in tools] == ["propose"]:
            step = self._model.act(chat, tools, listener, **options)
            self.proposals = [json.loads(call.arguments) for call in step.calls]
        return step


def calendar(events):
    whole = icalendar.Calendar.new()
    for event in events:
        start, end = (
            datetime.fromisoformat(event[key]).replace(tzinfo=NOW.tzinfo) for key in ("starts", "ends")
        )
        about = {"summary": event["subject"], "location": event["place"], "description": event["notes"]}
        whole.add_component(icalendar.Event.new(start=start, end=end, **about))
    return whole.to_ical()


def furnish(person, week, site):
    person.now = NOW
    person.say("/mute ideas")
    with person.turn() as turn:
        tasks = [agenda.NewTask(text=task["text"], due=task["due"]) for task in week["tasks"]]
        agenda.AddTasks(list_name=agenda.TODO, tasks=tasks).run(turn)
    for fact in week["facts"]:
        known = rows(person.runtime, Belief)
        person.send(say=fact["text"])
        if rows(person.runtime, Belief) == known:  # It was handed on, and a capable model would keep it.
            with person.turn() as turn:
                beliefs.Remember(sentence=fact["text"]).run(turn)
    person.wait(minutes=3)
    for headline in week["headlines"]:  # Only now, since what a feed holds at its first fetch is no news.
        site.publish(headline["title"], at=NOW)
    person.restart()
    person.wait(minutes=3)
    mails = [
        mail.Incoming(one["id"], NOW, *parseaddr(one["from"]), one["subject"], one["text"])
        for one in week["mails"]
    ]
    report = mail.MailReport(user=1, id="mail", at=person.now, key="mail/1", post=mail.Post(mails, "1"))
    person.runtime.assistant.handle(report)


def words_of(text):
    return set(re.findall(r"\w{3,}", text.casefold()))


def live(week, model, embedder):
    """Return the texts that were raised, each with whether it is the need, and the day's calls."""
    surveyor = Surveyor(model)
    with tempfile.TemporaryDirectory() as folder, closing(FeedSite()) as site:
        (file := Path(folder, "calendar.ics")).write_bytes(calendar(week["events"]))
        own = {"calendar": str(file), "feeds": site.feed_url, "timezone": "Europe/London", "train": False}
        with closing(
            Person(settings.Settings(home=Path(folder, "home"), **own), surveyor, embedder)
        ) as person:
            furnish(person, week, site)
            said = " ".join(message["text"] for message in person.wait(days=1))
    shown = dict(
        line.split(": ", 1) for line in surveyor.surveys[0].splitlines() if "#" in line.split(":")[0]
    )
    things = {
        one["id"]: one for kind in ("events", "tasks", "mails", "facts", "headlines") for one in week[kind]
    }
    joined = [things[key] for key in (week.get("need") or {}).get("joins", [])]
    names = [words_of(one.get("subject") or one.get("text") or one["title"]) for one in joined]
    raised = []
    for proposal in surveyor.proposals:
        cited = [words_of(shown.get(ref, "")) for ref in proposal["cites"]]
        # Tact may have stored only a part of a sentence.
        is_need = all(any(2 * len(name & fact) >= len(name) for fact in cited) for name in names)
        if proposal["text"] in said:
            raised.append((proposal["text"], bool(names) and is_need))
        else:
            print(f"Not sent: {proposal['text']}")
    return raised, len(surveyor.surveys)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--relay", type=Path, metavar="FOLDER", help="leave the model's requests there")
    folder, embedder = parser.parse_args().relay, LocalEmbedder()
    weeks = dict(enumerate(map(json.loads, CASES.read_text("utf-8").splitlines()), start=1))
    with ExitStack() as stack:
        if folder:
            relay.prepare(folder, weeks)
            address = stack.enter_context(servers.serving(servers.PlayedModel(folder)))
            models = {n: RemoteModel(servers.MODEL, f"{address}/{n}/v1", None, PLAYERS_TIME) for n in weeks}
        else:
            models = dict.fromkeys(weeks, language_model(settings.load()))
        pool = stack.enter_context(ThreadPoolExecutor(AT_ONCE if folder else 1))
        results = list(pool.map(lambda number: live(weeks[number], models[number], embedder), weeks))
    for number, (raised, _) in zip(weeks, results, strict=True):
        for text in (text for text, is_need in raised if not is_need):
            print(f"Week {number}, beside the need: {text}")
    met = [number for number, (raised, _) in zip(weeks, results, strict=True) if any(dict(raised).values())]
    needs = [number for number, week in weeks.items() if week.get("need")]
    print(f"Needs raised: {len(met)} of {len(needs)}. Missed in weeks {sorted({*needs} - {*met})}.")
    print(f"Most calls in a day: {max(calls for _, calls in results)}")


if __name__ == "__main__":
    main()
