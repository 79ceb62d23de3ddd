"""`tact pretrain` and `tact prior`."""

import random
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bot.cli.context import UserOption, adapter_model, begin, user_turn
from bot.cli.simulate import PoliciesOption, RayOption
from core.errors import TactError

if TYPE_CHECKING:
    from bot.service.settings import Settings
    from bot.simulation.research.evolved.generator import Policies


def pretrain(
    user: UserOption = None,
    adapter: Annotated[bool, Option(help="Also train an adapter. It has shown no gain.")] = False,
    variations: Annotated[int, Option(min=1, help="Simulated people, for the adapter.")] = 3,
    days: Annotated[int, Option(min=1, max=3660, help="How long each of them lives.")] = 2,
    ray: RayOption = None,
    policies: PoliciesOption = None,
) -> None:
    """Give the assistant a head start, by simulating people like the one in your profile."""
    settings = begin()

    from bot.simulation import population
    from bot.simulation.research.evolved import generator
    from core.models.embeddings import LocalEmbedder

    people = generator.named(policies)
    model = adapter_model(settings)
    with user_turn(settings, user) as (turn, home):
        profile = turn.profile
        has_adapter = home.adapters.serving(turn, model) is not None
    if not (profile.routine or profile.interests or profile.goals):
        raise TactError("Your profile has no routine, interests or goals. Fill it in with /start first.")
    learned = population.own_prior(profile, LocalEmbedder(), settings.seed, people)
    with user_turn(settings, user) as (turn, _):
        turn.user.prior = learned.model_dump_json()
    print(f"Saved a prior from {population.VARIATIONS} variations of your profile.", flush=True)
    if adapter and not settings.trainable:
        print("No adapter: a remote model cannot be trained here.")
    elif adapter and has_adapter:
        print("Your adapter stays. To start afresh, run `tact adapters rollback 0` first.")
    elif adapter:
        print(_pretrain_adapter(settings, user, variations, days, ray, people))


def _pretrain_adapter(
    settings: "Settings", user: str | None, variations: int, days: int, ray: str | None, policies: "Policies"
) -> str:
    from bot.evaluation import pretraining
    from bot.service import trainer

    with user_turn(settings, user) as (turn, _):
        user_id = turn.user.id
        profile = turn.profile
        now = turn.at
    data = pretraining.training_data(profile, settings, variations, days, ray, policies)
    if all(pair.held_out for pair in data.pairs):
        return "No adapter: the simulated people preferred no wording to another. Try more --days."
    return trainer.train(settings, user_id, now, progress_bar=True, data=data)


def prior(folder: Annotated[Path, Argument(help="Tact ships them in core/nudging/scorer.")]) -> None:
    """Rebuild the scorer's kinds of activity and its population prior."""
    begin()

    from bot.simulation import kinds, population
    from core.models.embeddings import LocalEmbedder

    embedder = LocalEmbedder()
    rng = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kinds.json").write_text(kinds.build(embedder).model_dump_json() + "\n", encoding="utf-8")
    built = population.prior([population.anyone(rng) for _ in range(population.PEOPLE)], embedder, rng)
    (folder / "population.json").write_text(built.model_dump_json() + "\n", encoding="utf-8")
    print(
        f"Wrote kinds.json and population.json, the latter from {population.PEOPLE} people made up at random."
    )
