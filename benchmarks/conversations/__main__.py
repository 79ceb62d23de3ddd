"""A hundred hard conversations through the pipe, judged by what is stored and said. They are model-written.

    python -m benchmarks.conversations --sample 22 --misses misses.txt

The model is the one that the settings name. With --relay, someone plays it: see relay.py.
"""

import argparse
import random
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from benchmarks.conversations import cases, relay, report, servers, trial
from bot.service import settings
from bot.wiring import language_model
from core.models.remote import RemoteModel

PLAYERS_TIME = 86400  # Seconds for one answer.


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", metavar="REGEX", help="of 'kind/name life'")
    parser.add_argument("--sample", type=int, metavar="N", help="so many, evenly from the kinds")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument("--relay", type=Path, metavar="FOLDER", help="leave the model's requests there")
    parser.add_argument("--misses", type=Path, metavar="FILE", help="write each miss, with its dialogue")
    parser.add_argument("--passes", type=Path, metavar="FILE", help="likewise, to check the judge")
    given = parser.parse_args()
    given.cases = cases.chosen(given.only, given.sample, given.seed)
    if not given.cases:
        parser.error("That leaves no conversation. Give --only a part of a name in cases/, such as sets/.")
    return given


def relayed(chosen, folder):
    """Hold all the conversations at once, and yield each result as it comes."""
    everything = cases.load()
    random.Random(0).shuffle(everything)  # So that a talk's number tells a player nothing.
    talks = {everything.index(case) + 1: case for case in chosen}
    relay.prepare(folder, talks)
    with servers.serving(played := servers.PlayedModel(folder)) as address:

        def model(talk):
            return RemoteModel(servers.MODEL, f"{address}/{talk}/v1", None, PLAYERS_TIME)

        def hold(talk):
            try:
                return homes.play(talks[talk], model(talk))
            except Exception as error:  # The players' work on the other talks must not be lost.
                traceback.print_exc()
                return trial.Result(talks[talk], [repr(error)], dialogue=[f"  !! {error!r}"])
            finally:
                relay.end_talk(folder, talk)

        with trial.seeded(chosen, model(0)) as homes, ThreadPoolExecutor(len(talks)) as pool:
            for future in as_completed([pool.submit(hold, talk) for talk in talks]):
                yield future.result()
    print(f"Model-played: {played.played} new answers, and {played.kept} kept from earlier runs.")
    print("The seconds are mostly the players'.\n")


def main():
    given = arguments()
    if given.relay:
        coming = relayed(given.cases, given.relay)
    else:
        own = settings.load()
        coming = trial.play(given.cases, language_model(own), own)
    results = []
    for result in tqdm(coming, total=len(given.cases), disable=None):
        results = sorted([*results, result], key=lambda result: str(result.case))
        for path, right in ((given.misses, False), (given.passes, True)):
            if path:
                path.write_text(report.dialogues([result for result in results if result.right == right]))
    print(report.table(results))


if __name__ == "__main__":
    main()
