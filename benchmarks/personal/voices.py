"""How often /tune's samples find a voice that the persona likes. Code words a new note in it."""

import random
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.personal.lives import FOLDER, HELD_OUT, interval, study
from bot.lab.evaluation.critic import Critic
from bot.lab.evaluation.life_judge import LifeJudge
from bot.lab.simulation import files
from bot.lab.simulation.cached_model import CachedModel
from bot.lab.simulation.days import START
from bot.lab.simulation.taps import Taps
from bot.service.home import Home
from core.language.i18n import speaking, tr
from core.nudging import tuning
from core.nudging.voice import dressing, samples
from core.nudging.voice.attributes import SHORT, Traits
from core.nudging.voice.liking import Liking
from core.store.tables import Opinion

SEEDS = 5


def main(settings):
    critic = Critic(CachedModel(study(settings, "no-dpo").models().judge, FOLDER / "answers"))
    found, asked = {}, []
    for persona in map(files.load, HELD_OUT):
        for week, taste in enumerate(filter(None, [persona.taste, persona.second_week]), start=1):
            judge = LifeJudge(persona.model_copy(update={"taste": taste}), persona.rubric, [], None, critic)
            runs = [tune(judge, random.Random(f"{persona.name}/{week}/{seed}")) for seed in range(SEEDS)]
            name, wishes = f"{persona.name}/{week}", taste.model_dump(exclude={"reasons"}, exclude_none=True)
            found[name] = fmean(liked for liked, _ in runs)
            asked += [count for _, count in runs]
            print(f"{name} {wishes}: {found[name]:.0%}", flush=True)
    print(f"Found for {interval(found)} of {len(found)} tastes, after {fmean(asked):.1f} samples on average.")


def tune(judge, rng):
    """Return whether they like a new note in the voice that was found, and the number of questions."""
    with tempfile.TemporaryDirectory() as home:
        store = Home(Path(home)).open_store()
        with store.turn(store.enrol("simulation", "", START, "UTC").id, START) as turn:
            shown = []
            while len(shown) < tuning.VOICES and (sample := samples.most_telling(turn, shown)):
                shown.append(sample.text)
                good = Taps().given({"communication": not judge.wishes(sample.text, START)}, rng)[
                    "communication"
                ]
                opinion = Opinion(
                    user_id=turn.user.id, at=START, source="tune", good=good, sample=sample.text
                )
                opinion.style = sample.traits.style
                turn.db.add(opinion)
            samples.settle_language(turn)
            voice = Liking.of(turn).voice
            with speaking(lambda: turn.user.nudge_language):
                short = tr("Due {day}: {subject}.", day=tr("today"), subject="Excel")
                text = tr("If you have time now, “{subject}” is still on your list.", subject="Excel")
                text = short if voice.length == SHORT else text
                text, _ = dressing.dressed(text, Traits.of(text, ""), voice, "📝")
        store.close()
    return not judge.wishes(text, START), len(shown)
