"""What one night teaches. Each adapter then words a stranger's openings, with no voice in the prompt."""

import json
import resource
import shutil
import time
from collections import defaultdict
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

from benchmarks.personal.lives import FOLDER, PERSONAS, interval, study
from bot.lab.evaluation import facts, life_judge, presets
from bot.lab.evaluation.critic import Critic
from bot.lab.evaluation.run import Run
from bot.lab.simulation import files
from bot.lab.simulation.cached_model import CachedModel
from bot.lab.simulation.days import START
from bot.lab.simulation.human import Human
from bot.service.home import Home
from bot.service.trainer import TrainerProcess
from core.nudging.candidates import MAX_TOKENS
from core.nudging.voice.liking import Liking
from core.nudging.voice.wording import Worder
from core.profile import DAY
from core.snapshot import Snapshot

STRANGER = "animator"
OPENINGS = 10
CHORES = "ring the garage", "water the ferns", "return the parcel"
# Two tastes that are no attribute: how each person rewrites a nudge, and what they then like.
OTHER_TASTES = {
    "address": (lambda chore: f"Captain, {chore} today.", lambda text: text.startswith("Captain")),
    "lower case": (lambda chore: f"gotta {chore} today", lambda text: text == text.lower()),
}


def rewriter(rewrite):
    class Rewriter(Human):
        def begin(self, *, statuses):
            self._runtime.start(self._clock, lambda user: True, lambda: None)
            self._say("/pause")
            for chore in CHORES:
                for line in (f"/list todo add {chore} by today", "/nudge", f"/rewrite {rewrite(chore)}"):
                    self._tell(line)

    return presets.Preset("rewriter", human=Rewriter)


def main(settings, *names):
    first_day = study(settings, "no-dpo", days=1)
    models, people = (
        first_day.models(),
        [one for one in (*PERSONAS, *OTHER_TASTES) if one in names or not names],
    )
    homes = {name: after_a_day(first_day, models, name) for name in people}
    openings = strangers_openings(first_day, models)
    models.assistant.unload()
    models.judge.unload()
    for name, home in homes.items():
        print(f"{name}: {after_a_night(settings, home)}", flush=True)
    drafts = {name: written(settings, models, home, openings) for name, home in homes.items()}
    (FOLDER / "drafts.json").write_text(json.dumps(drafts, indent=1, ensure_ascii=False), "utf-8")
    report(drafts, openings, Critic(CachedModel(models.judge, FOLDER / "answers" / settings.quantize)))


def after_a_day(first_day, models, name):
    home, settings = FOLDER / "homes" / name, first_day.settings
    if not (home / "lived").exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        run = Run(
            files.load(name if name in PERSONAS else STRANGER),
            first_day.presets[0],
            settings.seed,
            first_day.conditions,
        )
        run = replace(run, preset=rewriter(OTHER_TASTES[name][0])) if name in OTHER_TASTES else run
        run.live(settings, home, FOLDER / "answers" / settings.quantize, models, lambda: None)
        (home / "lived").touch()
    return home


def after_a_night(settings, home):
    """Return how the night went, with its time and the most memory that any night so far has taken."""
    outcome = home / "night.txt"
    if not outcome.exists():
        began = time.monotonic()
        said = TrainerProcess(settings.apart(home)).run(1, START + DAY)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
        outcome.write_text(f"{said} ({(time.monotonic() - began) / 60:.1f} minutes, {peak:.1f} GB)")
    return outcome.read_text()


def strangers_openings(first_day, models):
    """Return the first openings of the stranger's life, each with its time and its matters."""
    raised = []

    class Recording(presets.NoWriting):
        def write(self, event, draft):
            super().write(event, draft)
            raised.append((draft.choice.opening, event.at))

    persona, settings = files.load(STRANGER), first_day.settings
    week = first_day.conditions.model_copy(update={"days": 14, "moments_only": True})
    run, home = Run(persona, first_day.presets[0], settings.seed, week), FOLDER / "homes" / STRANGER
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    with patch.object(presets, "NoWriting", Recording):
        run.live(settings, home, FOLDER / "answers", models, lambda: None)
    matters = run.fortnight(persona.life).matters
    found = [(one, at, facts.matters_in(one.fact, at, matters)) for one, at in raised if not one.verbatim]
    return [one for one in found if len(one[-1]) == 1][:OPENINGS]


def written(settings, models, home, openings):
    """Return the raw drafts: plain, with the voice in the prompt, and by the adapter."""
    model, home = CachedModel(models.assistant, FOLDER / "answers" / settings.quantize), Home(home)
    with home.open_store().turn(1, START + DAY) as turn:
        worder = Worder(Snapshot.of(turn, home.adapters, model.name, for_nudge=True), Liking.of(turn), None)
        plain = replace(worder, snapshot=Snapshot.of(turn, home.adapters, model.name))

    def drafts(prompt_of, adapter=None):
        return [
            model.write(prompt_of(opening), count=1, max_tokens=MAX_TOKENS, seed=seed, adapter=adapter)[0]
            for seed, (opening, _, _) in enumerate(openings)
        ]

    def bare(opening):
        return plain.prompt(opening, model, settings.prompt_tokens)

    return {
        "plain": drafts(bare),
        "prompt": drafts(
            lambda one: worder.liking.applied(worder.prompt(one, model, settings.prompt_tokens))
        ),
        "adapter": drafts(bare, worder.snapshot.adapter),
    }


def report(drafts, openings, critic):
    def are_true(texts):
        """Code checks the matter, the days and the times."""
        return [
            bool(facts.matters_in(text, at, about)) and facts.is_true(text, at, about)
            for text, (_, at, about) in zip(texts, openings, strict=True)
        ]

    def are_sound(texts):
        return [
            is_true and life_judge.is_sound_report(text, about[0].note, [], critic)
            for text, is_true, (_, _, about) in zip(texts, are_true(texts), openings, strict=True)
        ]

    def suits(name, text):
        if name in OTHER_TASTES:
            return OTHER_TASTES[name][1](text)
        persona = files.load(name)
        return not life_judge.unmet(persona.taste, text, critic, persona.rubric.max_words)

    rows = defaultdict(dict)
    for name, own in drafts.items():
        others = [drafts[other]["adapter"] for other in drafts if other != name]
        print(PERSONAS.get(name, name))
        for measure, passed in {"true": are_true, "true and sound": are_sound}.items():

            def share(texts, name=name, passed=passed):
                return fmean(ok and suits(name, text) for text, ok in zip(texts, passed(texts), strict=True))

            found = {writer: share(texts) for writer, texts in own.items()}
            found["others"] = fmean([*map(share, others)] or [0])
            plain, adapted = (fmean(passed(own[writer])) for writer in ("plain", "adapter"))
            shares = ", ".join(f"{writer} {value:.0%}" for writer, value in found.items())
            print(f"  liked and {measure}: {shares}; {measure} at all: {plain:.0%}, adapter {adapted:.0%}")
            if name in PERSONAS:
                rows[f"{measure}, change"][name] = adapted - plain
                for writer in ("adapter", "prompt", "others"):
                    rows[f"liked and {measure}, gain of {writer}"][name] = found[writer] - found["plain"]
    for row, values in rows.items():
        print(f"{row}: {interval(values)}")
