"""Plain and evolved personas ask Tact for things in their own words, and what it stores is judged.

    python -m benchmarks.conversations.improvised EVOLVED_FOLDER [SEED]

The model that the settings name plays both. Every dialogue is printed, to be read.
"""

import shutil
import sys
from collections import Counter
from pathlib import Path

from benchmarks.conversations import cases, judge, lives, trial
from bot.cli.context import begin
from bot.lab.research.evolved.dialogues import Originals
from bot.lab.research.evolved.generator import Generator
from bot.lab.research.evolved.roleplay import RolePlay
from bot.wiring import language_model

TURNS = 4
# In the form of cases/, but each message is the task that the persona is given.
TASKS = """
## reminder helen
> You want a reminder on Thursday at 9am to put the bins out.
+ reminder: bins; at 03-05 09:00
## move helen
> Your chiropodist appointment on Friday is now at 11am. Have it moved in your calendar.
~ chiropodist; at 03-06 11:00
## shopping helen
> You want rice and lemons added to your shopping list.
+ shopping: rice
+ shopping: lemon
## cancel helen
> Your coffee with Moira on Wednesday is off. Have it taken out of your calendar.
- event: moira
## event helen
> You have a haircut on Friday at 1pm. Have it put in your calendar.
+ event: hair; at 03-06 13:00
## done helen
> You have posted Isobel's parcel. Have it ticked off your to-do list.
- parcel
## look-up helen
> Find out from your calendar at what time your blood test is tomorrow.
says {10:20}
## later helen
> Your reminder to phone the garage on Friday should come at 4pm instead.
~ garage; at 03-06 16:00
"""


def steady(generator):
    """Return it without changes of mind, after which nobody could say what is right."""
    axes = {name: axis for name, axis in generator.axes.items() if "change course" not in axis.moves}
    return generator.model_copy(update={"axes": axes, "moves": generator.moves | {"change course": 0}})


def hold(homes, model, case, generator, seed):
    """Return the verdict on one dialogue, and print it."""
    (turn,), result = case.turns, trial.Result(case)
    shutil.copytree(homes.folder / case.life, homes.folder / "talk")
    with homes.open("talk", model) as runtime:
        talk, before = trial.Talk(runtime, result), lives.things(runtime.store)

        def tact(turns):
            return "\n".join(reply["text"] for reply in talk.say(turns[-1].text))

        task = (
            f"{turn.say} The assistant is your personal one. If it asks whether to go ahead, say yes or no."
        )
        played = RolePlay(model, Originals([])).play(task, TURNS, generator, f"{seed}/{case.name}", tact)
        typed, answered = (" ".join(played.dialogue.said(role)) for role in ("user", "assistant"))
        found = judge.compare(turn.wants, before, lives.things(runtime.store), typed=typed)
    shutil.rmtree(homes.folder / "talk")
    verdict = (
        "other change"
        if found.extra
        else "missed"
        if found.missing or judge.faults_in(answered, turn)
        else "right"
    )
    print(f"## {case.name}, {played.dialogue.writer}: {verdict}", *result.dialogue, sep="\n", flush=True)
    return verdict


def main(evolved, seed="0"):
    settings, tasks = begin(), cases.parse("improvised", TASKS)
    model = language_model(settings)
    with trial.seeded(tasks, model, settings) as homes:
        for name, generator in (("plain", None), ("evolved", steady(Generator.load(Path(evolved))))):
            print(f"== {name}: {dict(Counter(hold(homes, model, case, generator, seed) for case in tasks))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
