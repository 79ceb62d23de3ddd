"""`tact pretrain` and `tact prior`."""

import random
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.cli.context import UserOption, begin, user_turn
from bot.cli.simulate import PoliciesOption


def pretrain(
    user: UserOption = None,
    adapter: Annotated[bool, Option(help="Also teach an adapter the voice that /tune has found.")] = True,
    variations: Annotated[int, Option(min=1, max=2000, help="Simulated people who answer as you did.")] = 150,
    days: Annotated[int, Option(min=1, max=3660, help="How long each of them lives.")] = 7,
    policies: PoliciesOption = None,
) -> None:
    """Give the assistant a head start, from your profile, your answers to /tune and your calendar."""
    settings = begin()

    from bot.lab.research.evolved import generator
    from bot.lab.simulation import pretraining
    from bot.service import trainer
    from core.learning import distilling
    from core.models.embeddings import LocalEmbedder

    people = partial(generator.taps, generator.named(policies))
    with user_turn(settings, user) as (turn, home):
        number, now = turn.user.id, turn.at
    store = home.open_store()
    print(
        pretraining.leave_prior(store, number, now, LocalEmbedder(), settings.seed, people, variations, days),
        flush=True,
    )
    with store.turn(number, now) as turn:
        learned, has_voice = pretraining.learned(turn), distilling.is_due(turn)
    print(*learned, sep="\n", flush=True)
    if adapter and not settings.trainable:
        print("No adapter: a remote model cannot be trained here. Your voice goes into its prompt.")
    elif adapter and not has_voice:
        print("No adapter: there is no new voice to teach. Send /tune first, if you have not.")
    elif adapter:
        print(trainer.train(settings, number, now, progress_bar=True))


def prior(folder: Annotated[Path, Argument(help="Tact ships them in core/nudging/scorer.")]) -> None:
    """Rebuild the scorer's kinds of activity and its population prior."""
    begin()

    from bot.lab.simulation import kinds, population
    from core.models.embeddings import LocalEmbedder

    embedder = LocalEmbedder()
    rng = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kinds.json").write_text(kinds.build(embedder).model_dump_json() + "\n", encoding="utf-8")
    profiles = [population.anyone(rng) for _ in range(population.PEOPLE)]
    built = population.prior(((one, population.someone_like(one, rng)) for one in profiles), embedder, rng)
    (folder / "population.json").write_text(built.model_dump_json() + "\n", encoding="utf-8")
    print(
        f"Wrote kinds.json and population.json, the latter from {population.PEOPLE} people made up at random."
    )
