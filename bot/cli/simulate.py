"""`tact simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from bot.cli.context import begin, model_name
from core.errors import TactError

if TYPE_CHECKING:
    from bot.service.settings import Settings

RayOption = Annotated[str | None, Option(help="The address of a Ray cluster to spread the personas over.")]
PoliciesOption = Annotated[
    str | None,
    Option(
        help="How the people tap: the folder of a `tact evolve`, difficult, or traits such as terse,harsh."
    ),
]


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
        Literal["rubric", "life", "model"],
        Option(help="With life, personas have calendars, tasks and tastes. Prose gets the model judge."),
    ] = "rubric",
    judge_model: Annotated[
        str | None, Option(help="As TACT_MODEL. Default: that one, or granite for --judge life.")
    ] = None,
    agreement: Annotated[int, Option(min=0, help="Have both judges mark this many nudges.")] = 0,
    jobs: Annotated[int, Option(min=1, help="Processes. Each loads the model.")] = 1,
    ray: RayOption = None,
    policies: PoliciesOption = None,
    pretrained_on: Annotated[
        str | None, Option(help="As --policies, for the people behind --start pretrained.")
    ] = None,
    generative: Annotated[
        bool, Option("--generative", help="Personas plan, remember, reflect and react.")
    ] = False,
    town: Annotated[
        bool, Option("--town", help="Generative, and in one town. Default: the first 25.")
    ] = False,
    household: Annotated[int, Option(min=1, help="A town in which so many share each home.")] = 1,
    assistants: Annotated[int | None, Option(min=0, help="Only the first so many personas have one.")] = None,
    interview: Annotated[bool, Option("--interview", help="Generative, and asked about their days.")] = False,
) -> None:
    """Run the assistant against simulated people. Your own data is not touched."""
    settings = begin()

    from bot.lab.evaluation import agreement as judges
    from bot.lab.evaluation import presets, report
    from bot.lab.evaluation.run import Conditions
    from bot.lab.evaluation.study import Study
    from bot.lab.research.evolved import generator
    from bot.lab.research.town.history import TownConfig
    from bot.lab.research.town.town import MOST_AGENTS
    from bot.lab.simulation import files
    from bot.lab.simulation.days import NO_MOVE, Move

    town = town or household > 1
    generative = generative or town or interview
    names = persona or list(files.built_in())
    if town and not persona:
        names = names[:MOST_AGENTS]
    personas = [files.load(name) for name in names]
    if pretrained_on and start != "pretrained":
        raise TactError("--pretrained-on is about pretraining. Add --start pretrained.")
    if assistants == 0 and not generative:
        raise TactError("With no assistant and no --generative, there is nothing to simulate.")
    if len({one.name for one in personas}) < len(personas):
        raise TactError("Two personas have the same name. Give each once, or rename a file.")
    if settings.judge_url and not judge_model:
        raise TactError("TACT_JUDGE_URL names a server for the judge. Name its model with --judge-model.")
    if judge == "life" and not moments_only:
        judge_model = _critic(settings, judge_model)
    if agreement and (judge != "rubric" or not any(one.rubric for one in personas)):
        raise TactError("--agreement needs nudges that the rubric judge has marked. Use it with that judge.")
    conditions = Conditions(
        days=days,
        moments_only=moments_only,
        statuses=status,
        move=Move(move_after, 3) if move_after else NO_MOVE,
        start=start,
        model_judge=judge == "model",
        lives=judge == "life",
        policies=generator.named(policies),
        pretrained_on=generator.named(pretrained_on),
        generative=generative,
    )
    study = Study(settings, judge_model, conditions, presets.named(preset or ["tact"], moments_only), out)
    all_seeds = range(settings.seed, settings.seed + seeds)
    if generative:
        groups = [personas] if town else [[one] for one in personas]
        towns = [
            TownConfig(
                personas=group,
                household=household,
                days=days,
                move=conditions.move,
                seed=seed,
                interviewed=interview,
            )
            for seed in all_seeds
            for group in groups
        ]
        histories = study.generate(towns, study.models())
        print(*report.write_agents(histories, out), sep="\n", flush=True)
    if assistants == 0:
        return
    results = study.run(personas[:assistants], all_seeds, jobs, ray)
    agreed = judges.measure(results, personas, study.models().judge, agreement) if agreement else {}
    print(report.in_lines(report.write(study, results, agreed)))
    print(f"The report: {out / 'report.html'}")


def _critic(settings: "Settings", name: str | None) -> str:
    from bot.lab.evaluation.critic import DEFAULT_MODEL

    if name is None and settings.openai_base_url:
        raise TactError("--judge life needs a second model on your server. Name it with --judge-model.")
    name = name or DEFAULT_MODEL
    if name == model_name(settings):
        raise TactError(f"{name} would judge its own nudges. Name another with --judge-model.")
    return name
