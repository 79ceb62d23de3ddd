"""Whether what was said weeks ago is found again, beside plain BM25 over whole messages.

    python benchmarks/retrieval.py talk tuning|held-out     # chatty messages, Tact's answers and wishes
    python benchmarks/retrieval.py needles tuning|held-out  # short facts among 5,000 lines of a year

The cases are model-written and model-labelled.
"""

import json
import math
import random
import re
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from types import SimpleNamespace

from bot.service import logs
from bot.service.home import Home
from core.conversation.small_model.asking import Part
from core.conversation.small_model.recollection import Recollection
from core.events import Text
from core.features.beliefs.memories import AMPLE, TIGHT, bearing_on
from core.memory import ranking, stream
from core.memory.index import Index
from core.memory.recall import Recall
from core.models.embeddings import LocalEmbedder
from core.snapshot import Snapshot
from core.store.tables import Kind

CASES = Path(__file__).with_name("cases")
NOW = datetime(2027, 1, 5, tzinfo=UTC)
RECORDS = 5000
SMALL_TALK = 300  # Lines, beside the chatty messages.
FEW_WISHES = 8  # Of one person. All are also asked for as if one person had them all.
WEIGHTS = {"Tact's weights": ranking.WEIGHTS, "the paper's equal weights": ranking.Weights(1, 1, 1)}


def needles():
    return [json.loads(line) for line in (CASES / "needles.jsonl").read_text("utf-8").splitlines()]


def small_talk(rng, count):
    material, lines = tomllib.loads((CASES / "haystack.toml").read_text("utf-8")), {}
    while len(lines) < count:
        slots = {name: rng.choice(fillers) for name, fillers in material["slots"].items()}
        lines[rng.choice(material["templates"]).format(**slots)] = None
    return list(lines)


def year_of_chat(rng):
    said = [needle["said"] for needle in needles()]
    return said + small_talk(rng, RECORDS - len(said))


@contextmanager
def remembering(exchanges, rng, embedder):
    """Yield the services and an event, for a user with these (message, answer) pairs in the past year."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        store = home.open_store()
        store.forgo_durability()
        user = store.enrol("pipe", "", NOW, "UTC").id
        with store.turn(user, NOW) as turn:
            for text, answer in exchanges:
                at = NOW - timedelta(days=rng.uniform(14, 365))
                stream.record(turn, Kind.HEARD, text, at=at).conversation = True
                if answer:
                    turn.say(answer).conversation = True
            snapshot = Snapshot.of(turn, home.adapters, "")
        with closing(Index(store, home.index)) as index:
            recall, event = Recall(store, index, embedder), Text(user=user, id="", at=NOW, text="")
            recall.digest(event)
            recall.note_use = lambda event, hits: None  # Or one question would help the next.
            yield SimpleNamespace(store=store, recall=recall, snapshot=snapshot), event


def bm25(texts):
    """Return a search for the best texts by Okapi BM25, with no stems and no stop words."""
    counts = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
    having = Counter(word for count in counts for word in count)
    mean = sum(count.total() for count in counts) / len(counts)

    def search(query, top):
        asked = set(re.findall(r"\w+", query.lower()))
        rarity = {
            word: math.log(1 + (len(texts) - having[word] + 0.5) / (having[word] + 0.5)) for word in asked
        }
        scores = [
            sum(
                rarity[word] * count[word] / (count[word] + 0.3 + 0.9 * count.total() / mean)
                for word in asked
            )
            for count in counts
        ]
        return "\n".join(
            texts[place] for place in sorted(range(len(texts)), key=lambda at: -scores[at])[:top]
        )

    return search


def talk(part, embedder):
    cases, rng = tomllib.loads((CASES / "memory.toml").read_text("utf-8")), random.Random(0)
    mine = slice(part == "held-out", None, 2)
    texts = [text for said, _, _, _, *near in cases["facts"] for text in (said, *near)]
    exchanges = [(text, "") for text in texts + small_talk(rng, SMALL_TALK)]
    exchanges += [case[:2] for case in cases["answers"]]
    wishes = [(asked, said.rstrip(".")) for said, asked in cases["wishes"][mine]]
    questions = {
        "facts, in their words": [(asked, answer) for _, asked, _, answer, *_ in cases["facts"][mine]],
        "facts, in other words": [(asked, answer) for _, _, asked, answer, *_ in cases["facts"][mine]],
        "Tact's answers": [(asked, answer) for _, _, asked, answer in cases["answers"][mine]],
        f"wishes, of {len(cases['wishes'])}": wishes,
    }
    marks = defaultdict(list)
    _ask(questions, exchanges + [(said, "") for said, _ in cases["wishes"]], marks, embedder)
    for start in range(0, len(wishes), FEW_WISHES):
        few = wishes[start : start + FEW_WISHES]
        _ask({f"wishes, of {FEW_WISHES}": few}, exchanges + [(said, "") for _, said in few], marks, embedder)
    for (kind, name), results in sorted(marks.items()):
        found, length = sum(hit for hit, _ in results), sum(size for _, size in results) / len(results)
        print(f"{kind:23}{name:26}{found:3} of {len(results):2}, in {length:4.0f} characters")


def _ask(questions, exchanges, marks, embedder):
    """Mark for each question and system whether the answer is shown, and in how many characters."""
    rng = random.Random(0)
    exchanges = rng.sample(exchanges, len(exchanges))
    plain = bm25([" ".join(exchange).strip() for exchange in exchanges])
    with remembering(exchanges, rng, embedder) as (services, event):
        recollection = Recollection(services.store, services.recall, services.snapshot, event)

        def shown(room):
            return lambda asked: "\n".join(memory.text for memory in bearing_on(services, event, asked, room))

        systems = {
            "plain BM25, top 5": lambda asked: plain(asked, 5),
            "plain BM25, top 20": lambda asked: plain(asked, 20),
            "a small model's prompt": shown(TIGHT),
            "a capable model's prompt": shown(AMPLE),
            "an answer by code": lambda asked: recollection.answer(Part(asked, "recall", 1)).text,
        }
        for (kind, pairs), (name, system) in product(questions.items(), systems.items()):
            if "code" not in name or "wishes" not in kind:
                given = ((answer, system(asked)) for asked, answer in pairs)
                marks[kind, name] += [(answer in text, len(text)) for answer, text in given]


def needle_search(part, embedder):
    rng = random.Random(0)
    asked = [case for number, case in enumerate(needles(), 1) if (number % 3 == 0) == (part == "held-out")]
    lines = year_of_chat(rng)
    plain = bm25(lines)
    print(f"plain BM25: {sum(case['said'] in plain(case['asked'], 5) for case in asked)} of {len(asked)}")
    with remembering([(line, "") for line in lines], rng, embedder) as (services, event):
        for name, weights in WEIGHTS.items():
            tops = (
                services.recall.search(event, case["asked"], 5, weights=weights).records for case in asked
            )
            found = sum(
                case["said"] in [hit.text for hit in top] for case, top in zip(asked, tops, strict=True)
            )
            print(f"{name}: {found} of {len(asked)}, {found / len(asked):.0%}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("talk", "needles"):
        sys.exit(__doc__)
    logs.set_up()
    {"talk": talk, "needles": needle_search}[sys.argv[1]](sys.argv[2], LocalEmbedder())
