"""Simulated weeks with planted needs and traps, lived through the pipe.

    python -m benchmarks.weeks --weeks 1-10 --out simulation/weeks

A finished week is saved and not run again; delete its JSON file to repeat it. Weeks 1 and 2 are for tuning.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.weeks import report, week
from benchmarks.weeks.judge import judge
from benchmarks.weeks.play import play
from benchmarks.weeks.record import Record
from bot.service import settings
from bot.wiring import language_model
from core.models import Embedder, LanguageModel
from core.models.embeddings import LocalEmbedder


def run(numbers: Iterable[int], out: Path, model: LanguageModel, embedder: Embedder | None = None) -> str:
    """Play the weeks that are not saved yet, and return the table."""
    numbers, embedder = list(numbers), embedder or LocalEmbedder()
    out.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        if not (path := out / f"{number:02}.json").exists():
            record = play(week.load(number), model, embedder)
            draft = path.with_suffix(".new")
            draft.write_text(record.model_dump_json(indent=1), encoding="utf-8")
            draft.replace(path)
            score([number], out)
            print(f"Week {number}: {len(record.nudges)} nudges.", file=sys.stderr)
    return score(numbers, out)


def score(numbers: Iterable[int], out: Path) -> str:
    """Judge the saved weeks, write their transcripts, and return the table."""
    verdicts = []
    for number in numbers:
        if (path := out / f"{number:02}.json").exists():
            verdicts.append(judge(week.load(number), Record.model_validate_json(path.read_bytes())))
            path.with_suffix(".txt").write_text(report.transcript(verdicts[-1]), encoding="utf-8")
    return report.table(verdicts) if verdicts else f"None of these weeks is saved in {out}."


def weeks(text: str) -> list[int]:
    ranges = [part.split("-") for part in text.split(",")]
    numbers = {number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)}
    if not numbers or numbers - set(week.numbers()):
        raise argparse.ArgumentTypeError(f"the weeks are 1 to {week.numbers()[-1]}")
    return sorted(numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--weeks", type=weeks, default=week.numbers(), help="such as 1-10 or 1,4")
    parser.add_argument("--out", type=Path, default=Path("simulation/weeks"), metavar="DIR")
    parser.add_argument("--report", action="store_true", help="score what is saved, without a model")
    given = parser.parse_args()
    if given.report:
        print(score(given.weeks, given.out))
    else:
        print(run(given.weeks, given.out, language_model(settings.load())))


if __name__ == "__main__":
    main()
