"""`tact evolve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.cli.context import begin


def evolve(
    dialogues: Annotated[Path, Argument(help="JSON lines, or a chat from /export or Telegram Desktop.")],
    out: Annotated[Path, Option(help="For the results. A second run resumes from it.")],
    generations: Annotated[int, Option(min=0)] = 4,
    samples: Annotated[int, Option(min=2, help="Dialogues in before.jsonl, and in after.jsonl.")] = 20,
) -> None:
    """Evolve simulated people who write as the real ones in these dialogues do."""
    settings = begin()

    from bot.lab.research.evolved.dialogues import read

    people = read(dialogues)

    from bot.lab.evaluation import evolution_report
    from bot.lab.research.evolved import evolution
    from bot.lab.simulation.cached_model import CachedModel
    from bot.wiring import language_model

    model = CachedModel(language_model(settings), out / "answers" / settings.quantize)
    outcome = evolution.evolve(people, model, out, generations, samples, settings.seed)
    print(f"Against the {'writers' if outcome.by_writer else 'dialogues'} that were left out:")
    for name, score in evolution_report.write(outcome, model.name, out).items():
        measures = ", ".join(f"{measure} {100 * value:.0f}" for measure, value in score.items())
        print(f"  {name:<19}{measures}")
    print(f"The report: {out / 'report.html'}")
