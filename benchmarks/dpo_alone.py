"""What one night of DPO does by itself, with no memory in the prompt. TACT_MODEL picks the model.

A user rewrites ten nudges as questions. How many nudges are questions afterwards, in other situations?
"""

import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.cli.context import begin

SEEN = (
    "debugging", "cooking dinner", "on a break", "commuting", "doing the laundry",
    "relaxing", "studying", "at the gym", "answering email", "having breakfast",
)  # fmt: skip
NEW = (
    "gardening", "packing for a trip", "writing a report", "watching TV",
    "grocery shopping", "exhausted", "painting a wall", "eating lunch",
)  # fmt: skip
DRAFTS = 4
NO_MEMORY = {"similar_situations": 0, "timeline_minutes": 0, "timeline_hours": 0, "timeline_blocks": 0}


def main(folder: Path) -> None:
    settings = begin().model_copy(update=NO_MEMORY | {"home": folder, "candidates": 1})

    from bot.service import trainer
    from bot.service.home import Home
    from bot.wiring import language_model, open_runtime
    from core import prompts
    from core.events import Input
    from core.learning.pairs import TrainingData
    from core.models.output import first_sentence
    from core.nudging import candidates
    from core.nudging.topics import Topic
    from core.snapshot import Snapshot
    from core.store import nudges
    from scheduler.clocks import VirtualClock

    model, now = language_model(settings), datetime(2026, 1, 5, 8, tzinfo=UTC)
    with open_runtime(settings, model) as runtime:
        user = runtime.store.enrol("benchmark", "", now, "UTC").id

        def say(text: str) -> None:
            runtime.receive(Input(user=user, id=f"{now}/{text}", at=now, text=text))
            runtime.work_off()

        runtime.start(VirtualClock(now), lambda _: True, lambda: None)
        say("/profile interests jazz, chess")
        for situation in SEEN:
            now += timedelta(hours=1)
            say(f"/status {situation}")
            say("/nudge")
            with runtime.store.turn(user, now) as turn:
                text = first_sentence(nudges.latest(turn, 1)[0].message.text).rstrip(".!?")
            say(f"/rewrite Why not {text[0].lower()}{text[1:]}?")
        with runtime.store.turn(user, now) as turn:
            pairs, probes = TrainingData.of(turn)
        rewrites = TrainingData([pair for pair in pairs if pair.source == "rewrite"], probes)
        print(trainer.train(settings, user, now, progress_bar=True, data=rewrites))
        with runtime.store.turn(user, now) as turn:
            snapshot = Snapshot.of(turn, Home(folder).adapters, model.name)

    for name, adapter in (("plain model", None), ("adapter", snapshot.adapter)):
        drafts = []
        for seed, situation in enumerate(NEW):
            topic = random.Random(seed).choice([Topic("tip", situation), Topic("interest", "jazz")])
            facts = {"situation": situation, "topic": topic, "phone_only": False, "words": 20}
            memories = {"timeline": [], "similar": []}
            prompt = prompts.build("nudge", model, settings.prompt_tokens, snapshot.facts | facts, memories)
            drafts += model.write(
                prompt, count=DRAFTS, max_tokens=candidates.MAX_TOKENS, seed=seed, adapter=adapter
            )
        questions = sum(first_sentence(draft).endswith("?") for draft in drafts)
        print(f"{name}: {questions} of {len(drafts)} are questions", *drafts[::DRAFTS], sep="\n    ")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        main(Path(home))
