"""Whether Tact learns a person's taste, on held-out personas with lives. TACT_MODEL picks the writer.

    python -m benchmarks.personal lives       # two weeks each, with nights
    python -m benchmarks.personal adapters    # then a last night, and each adapter by itself

Both resume. Everything goes into simulation/personal.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from bot.cli.context import begin

# Of the held-out personas, the first with each kind of taste.
PERSONAS = {
    "barista": "emoji", "bus-mechanic": "terse", "copywriter": "dry", "florist": "German",
    "grandmother": "warm", "illustrator": "questions", "librarian": "chatty", "pharmacist": "statements",
}  # fmt: skip
STRANGER = "animator"  # The adapters word this persona's openings, which none of them has seen.
OPENINGS = 12  # At most.
FOLDER = Path("simulation/personal")


def study(settings, preset, folder=FOLDER, days=14):
    from bot.evaluation import critic, presets
    from bot.evaluation.run import Conditions
    from bot.evaluation.study import Study

    conditions = Conditions(days=days, lives=True)
    return Study(settings, critic.DEFAULT_MODEL, conditions, presets.named([preset], False), folder, {}, True)


def lives(settings, *names):
    from bot.evaluation import report
    from bot.simulation import files

    fortnights = study(settings, "tact")
    results = fortnights.run([files.load(name) for name in names or PERSONAS], [settings.seed], jobs=1)
    print(report.in_lines(report.write(fortnights, results, {})))


def adapters(settings):
    from bot.evaluation import metrics

    trained = {name: last_night(settings, name) for name in PERSONAS}
    marks = judged(settings, {"plain": None} | trained)
    rows = defaultdict(dict)
    for name, taste in PERSONAS.items():
        plain, own = marks["plain"][name], marks[name][name]
        others = fmean(marks[other][name] for other in PERSONAS if other != name)
        print(f"{name} ({taste}): plain {plain:.0%}, own adapter {own:.0%}, the others' {others:.0%}")
        rows["gain from their own adapter"][name] = own - plain
        rows["gain from another's"][name] = others - plain
        rows["own against another's"][name] = own - others
        rows["change in facts kept"][name] = marks[name]["facts"] - marks["plain"]["facts"]
    print(f"The plain model keeps the facts in {marks['plain']['facts']:.0%}.")
    for row, values in rows.items():
        print("{}: {mean:+.0%} ({low:+.0%} to {high:+.0%})".format(row, **metrics.summarise(values)))


def last_night(settings, name):
    """Return the adapter that serves after the night of day 14."""
    from bot.service import trainer
    from bot.service.home import Home
    from bot.simulation.days import START
    from core.profile import DAY

    folder = FOLDER / "homes" / f"tact-{name}-{settings.seed}"
    home, outcome, end = Home(folder), folder / "last-night.txt", START + 15 * DAY
    if not outcome.exists():
        outcome.write_text(trainer.train(settings.apart(folder), 1, end, progress_bar=False))
    print(f"{name}: {outcome.read_text()}", flush=True)
    with home.open_store().turn(1, end) as turn:
        adapter = home.adapters.serving(turn, settings.model)
        return adapter and home.adapters.folder(adapter)


def judged(settings, adapters):
    """For each adapter, the share of its raw drafts that keep their facts, and that each persona likes."""
    from bot.evaluation import facts, life_judge
    from bot.evaluation.critic import Critic
    from bot.simulation import files
    from bot.simulation.cached_model import CachedModel
    from core.nudging.candidates import MAX_TOKENS

    stranger = study(settings, "no-dpo", FOLDER / "stranger", days=7)
    models = stranger.models()
    critic = Critic(CachedModel(models.judge, FOLDER / "answers"))
    openings = openings_of(stranger, models)
    personas = list(map(files.load, PERSONAS))
    marks, drafts = {}, defaultdict(list)
    for writer, adapter in adapters.items():
        found = defaultdict(list)
        for seed, (prompt, at, about) in enumerate(openings):
            (text,) = models.assistant.write(
                prompt, count=1, max_tokens=MAX_TOKENS, seed=seed, adapter=adapter
            )
            note = " ".join(one.note for one in about)
            kept = bool(facts.matters_in(text, at, about)) and facts.is_true(text, at, about)
            kept = kept and life_judge.is_sound_report(text, note, [], critic)
            found["facts"].append(kept)
            drafts[writer].append([text, kept])
            for persona in personas:
                fits = kept and len(text.split()) <= persona.rubric.max_words
                found[persona.name].append(fits and life_judge.suits(persona.taste, text, critic))
        marks[writer] = {name: fmean(values) for name, values in found.items()}
    (FOLDER / "drafts.json").write_text(json.dumps(drafts, indent=1, ensure_ascii=False), "utf-8")
    return marks


def openings_of(stranger, models):
    """The first prompts of the stranger's week, each with its time and the matters that it is about."""
    from bot.evaluation import facts
    from bot.evaluation.run import Run
    from bot.service.home import Home
    from bot.simulation import files
    from bot.simulation.days import START
    from core.store import nudges

    persona, seed = files.load(STRANGER), stranger.settings.seed
    (stranger.folder / "runs").mkdir(parents=True, exist_ok=True)
    stranger.live(persona, seed, models, lambda: None)
    matters = Run(persona, stranger.presets[0], seed, stranger.conditions).fortnight(persona.life).matters
    with Home(stranger.folder / "homes" / f"no-dpo-{STRANGER}-{seed}").open_store().turn(1, START) as turn:
        written = [one for one in nudges.latest(turn, None)[::-1] if one.decision.nudge_prompt]
    found = [
        (one.decision.nudge_prompt, one.message.at, facts.matters_in(one.wording, one.message.at, matters))
        for one in written
        if one.message.reason != "idea"
    ]
    return [one for one in found if one[-1]][:OPENINGS]


if __name__ == "__main__":
    {"lives": lives, "adapters": adapters}[sys.argv[1]](begin(), *sys.argv[2:])
