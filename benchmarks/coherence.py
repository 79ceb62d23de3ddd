"""Whether the dialogues of a `tact evolve` hang together, by a judge that did not write them.

    python -m benchmarks.coherence EVOLVED_FOLDER DIALOGUES

People's own dialogues show what can be reached. The same with strangers' lines for the user's show what a
failure scores.
"""

import random
import sys
from pathlib import Path

from bot.cli.context import begin
from bot.lab.evaluation import critic
from bot.lab.evaluation.model_judge import chance_of_yes, quoted
from bot.lab.evaluation.run import judge_model
from bot.lab.research.evolved import dialogues
from bot.lab.research.evolved.roleplay import MOST_TURNS

COHERENT = critic.Question(
    "You check chats between a customer and an assistant. Say Yes if the customer's messages follow from "
    "what was said before, even if they are curt, rude or change a detail. Say No if they ignore what was "
    "asked, or jump between unrelated matters.",
    (),
)


def is_coherent(model, turns):
    shown = "\n".join(
        f"{'Customer' if turn.role == 'user' else 'Assistant'}: {quoted(turn.text)}" for turn in turns
    )
    return chance_of_yes(model, COHERENT.about(shown)) > COHERENT.enough


def main(evolved, originals):
    model, rng = judge_model(begin(), critic.DEFAULT_MODEL), random.Random(0)
    plain, after = (dialogues.read(Path(evolved) / name) for name in ("before.jsonl", "after.jsonl"))
    everyone = dialogues.read(Path(originals))
    people = [one.turns[: 2 * MOST_TURNS] for one in rng.sample(everyone, len(after))]
    lines = [turn for one in everyone for turn in one.turns if turn.role == "user"]
    sides = {
        "plain": [one.turns for one in plain],
        "evolved": [one.turns for one in after],
        "people": people,
        "mixed up": [
            [rng.choice(lines) if turn.role == "user" else turn for turn in turns] for turns in people
        ],
    }
    for name, side in sides.items():
        print(f"{name}: {sum(is_coherent(model, turns) for turns in side)} of {len(side)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
