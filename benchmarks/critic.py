"""How far the judge's sense and fit agree with labels, on nudges of which a third are bad.

    python -m benchmarks.critic [tuning | held-out] [MODEL]

The nudges are model-written and model-labelled. No sentence of theirs may enter the critic's prompts.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from bot.cli.context import begin


def main(part="held-out", name=None):
    settings = begin()

    from tqdm import tqdm

    from bot.lab.evaluation import agreement, critic, life_judge
    from bot.lab.evaluation.run import judge_model
    from bot.lab.simulation.cached_model import CachedModel

    model = judge_model(settings, name or critic.DEFAULT_MODEL)
    reader = critic.Critic(CachedModel(model, Path("simulation/critic")))
    file = Path(__file__).with_name("cases") / f"nudges-{part}.jsonl"
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    marks = []
    for case in tqdm(cases, unit="nudge"):
        text, cares = case["text"], [*case["cares"], case["doing"]]
        if case["fact"]:
            marks.append(life_judge.is_sound_report(text, case["fact"], cares, reader))
        else:
            marks.append(life_judge.is_sound_idea(text, cares, reader))
    passed = Counter(case["kind"] for case, mark in zip(cases, marks, strict=True) if mark)
    for kind, count in Counter(case["kind"] for case in cases).most_common():
        print(f"{kind}: {passed[kind]} of {count} pass")
    found = agreement.compare(
        [(case["kind"] == "good", mark) for case, mark in zip(cases, marks, strict=True)]
    )
    print(f"The same mark on {found['same']:.0%}, kappa {found['kappa']:.2f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
