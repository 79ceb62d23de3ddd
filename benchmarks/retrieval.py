"""Whether the needed memory is among the top 5, out of 5,000 spread over a year.

python benchmarks/retrieval.py tuning|held-out
"""

import json
import random
import sys
import tempfile
import tomllib
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.service import logs
from bot.service.home import Home
from core.events import Event
from core.memory import stream
from core.memory.index import Index
from core.memory.recall import Recall
from core.models.embeddings import LocalEmbedder
from core.store.tables import Kind

CASES = Path(__file__).with_name("cases")
NOW = datetime(2027, 1, 5, tzinfo=UTC)
RECORDS = 5000
WEIGHTS = {"Tact's weights": stream.WEIGHTS, "the paper's equal weights": stream.Weights(1, 1, 1)}


def needles():
    return [json.loads(line) for line in (CASES / "needles.jsonl").read_text("utf-8").splitlines()]


def year_of_chat(rng):
    material, lines = tomllib.loads((CASES / "haystack.toml").read_text("utf-8")), {}
    lines = dict.fromkeys(needle["said"] for needle in needles())
    while len(lines) < RECORDS:
        slots = {name: rng.choice(fillers) for name, fillers in material["slots"].items()}
        lines[rng.choice(material["templates"]).format(**slots)] = None
    return list(lines)


def main(part):
    logs.set_up()
    rng, embedder = random.Random(0), LocalEmbedder()
    asked = [one for number, one in enumerate(needles(), 1) if (number % 3 == 0) == (part == "held-out")]
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        store = home.open_store()
        user = store.enrol("pipe", "", NOW, "UTC").id
        with store.turn(user, NOW) as turn:
            for line in year_of_chat(rng):
                stream.record(turn, Kind.HEARD, line, at=NOW - timedelta(days=rng.uniform(0, 365)))
        with closing(Index(store, home.index)) as index:
            recall, event = Recall(store, index, embedder), Event(user=user, id="", at=NOW)
            for name, weights in WEIGHTS.items():
                found = 0
                for needle in asked:
                    top = recall.search(event, needle["asked"], 5, weights)
                    found += needle["said"] in [one.text for one in top]
                    with store.session() as db:  # Or one question would help the next.
                        for record in top:
                            db.merge(record).recalled_at = None
                print(f"{name}: {found} of {len(asked)}, {found / len(asked):.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
