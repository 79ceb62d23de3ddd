"""`tact simulate`, `tact pretrain` and `tact prior`."""

import random
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from bot.cli.context import UserOption, begin, user_turn
from core.errors import TactError

if TYPE_CHECKING:
    from bot.settings import Settings

RayOption = Annotated[str | None, Option(help="The address of a Ray cluster to spread the personas over.")]


def simulate(
    out: Annotated[Path, Option(help="For the results. A second run resumes from it.")] = Path("simulation"),
    persona: Annotated[list[str] | None, Option(help="A built-in name or a file. Default: all 32.")] = None,
    preset: Annotated[
        list[str] | None,
        Option(help="tact (the default), no-dpo, paper and more: see docs/simulation.md."),
    ] = None,
    days: Annotated[int, Option(min=1, max=3660)] = 14,
    seeds: Annotated[int, Option(min=1, help="How many lives each persona has, from TACT_SEED on.")] = 1,
    moments_only: Annotated[bool, Option("--moments-only", help="Skip the model and the writing.")] = False,
    status: Annotated[bool, Option(help="Whether the assistant is told what the persona does.")] = True,
    move_after: Annotated[
        int | None, Option(min=1, help="After this day, routines are 3 hours later.")
    ] = None,
    start: Annotated[
        Literal["blank", "population", "pretrained"], Option(help="The scorer's prior.")
    ] = "population",
    judge: Annotated[
        Literal["rubric", "model"], Option(help="A rubric in prose always gets the model judge.")
    ] = "rubric",
    judge_model: Annotated[str | None, Option(help="As TACT_MODEL, which is the default.")] = None,
    agreement: Annotated[int, Option(min=0, help="Have both judges mark this many nudges.")] = 0,
    jobs: Annotated[int, Option(min=1, help="Processes. Each loads the model.")] = 1,
    ray: RayOption = None,
) -> None:
    """Run the assistant against simulated people. Your own data is not touched."""
    settings = begin()

    from bot.simulation import agreement as judges
    from bot.simulation import files, presets, report
    from bot.simulation.days import NO_MOVE, Move
    from bot.simulation.run import Conditions
    from bot.simulation.study import Study

    personas = [files.load(name) for name in persona or files.built_in()]
    if len({one.name for one in personas}) < len(personas):
        raise TactError("Two personas have the same name. Give each once, or rename a file.")
    if agreement and (judge == "model" or not any(one.rubric for one in personas)):
        raise TactError("--agreement needs nudges that the rubric judge has marked. Use it with that judge.")
    conditions = Conditions(
        days=days,
        moments_only=moments_only,
        statuses=status,
        move=Move(move_after, 3) if move_after else NO_MOVE,
        start=start,
        model_judge=judge == "model",
    )
    study = Study(settings, judge_model, conditions, presets.named(preset or ["tact"], moments_only), out)
    results = study.run(personas, range(settings.seed, settings.seed + seeds), jobs, ray)
    agreed = judges.measure(results, personas, study.models().judge, agreement) if agreement else {}
    print(report.in_lines(report.write(study, results, agreed)))
    print(f"The report: {out / 'report.html'}")


def pretrain(
    user: UserOption = None,
    adapter: Annotated[bool, Option(help="Without one, it takes seconds.")] = True,
    variations: Annotated[int, Option(min=1, help="Simulated people, for the adapter.")] = 3,
    days: Annotated[int, Option(min=1, max=3660, help="How long each of them lives.")] = 2,
    ray: RayOption = None,
) -> None:
    """Give the assistant a head start, by simulating people like the one in your profile."""
    settings = begin()

    from bot.simulation import population
    from core.models.embeddings import LocalEmbedder

    with user_turn(settings, user) as (turn, home):
        profile, taught = turn.profile, any(one.serving for one in home.adapters.all(turn))
    if not (profile.routine or profile.interests or profile.goals):
        raise TactError("Your profile has no routine, interests or goals. Fill it in with /start first.")
    learned = population.own_prior(profile, LocalEmbedder(), settings.seed)
    with user_turn(settings, user) as (turn, _):
        turn.user.prior = learned.model_dump_json()
    print(f"Saved a prior from {population.VARIATIONS} variations of your profile.", flush=True)
    if adapter and not settings.trainable:
        print("No adapter: a remote model cannot be trained here.")
    elif adapter and taught:
        print("Your adapter stays. To start afresh, run `tact adapters rollback 0` first.")
    elif adapter:
        print(_pretrain_adapter(settings, user, variations, days, ray))


def _pretrain_adapter(
    settings: "Settings", user: str | None, variations: int, days: int, ray: str | None
) -> str:
    from bot import trainer
    from bot.simulation import pretraining

    with user_turn(settings, user) as (turn, _):
        user_id, profile, now = turn.user.id, turn.profile, turn.at
    material = pretraining.material(profile, settings, variations, days, ray)
    if all(pair.held_out for pair in material.pairs):
        return "No adapter: the simulated people preferred no wording to another. Try more --days."
    return trainer.train(settings, user_id, now, progress_bar=True, material=material)


def prior(folder: Annotated[Path, Argument(help="Tact ships them in core/decision/scorer.")]) -> None:
    """Rebuild the scorer's kinds of activity and its population prior."""
    begin()

    from bot.simulation import kinds, population
    from core.models.embeddings import LocalEmbedder

    embedder, rng = LocalEmbedder(), random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kinds.json").write_text(kinds.build(embedder).model_dump_json() + "\n", encoding="utf-8")
    built = population.prior([population.anyone(rng) for _ in range(population.PEOPLE)], embedder, rng)
    (folder / "population.json").write_text(built.model_dump_json() + "\n", encoding="utf-8")
    print(
        f"Wrote kinds.json and population.json, the latter from {population.PEOPLE} people made up at random."
    )
