"""Requests through the pipe, judged by what is stored afterwards.

    python -m benchmarks.requests FOLDER --part dev --unrelated 300 --misses misses.txt

FOLDER holds topv2.jsonl, clinc150.jsonl and xsid.jsonl. Without it, only the project's own cases run.
"""

# This folder has no __init__.py: with one, it would hide the library `requests` from the scripts beside it.

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.requests import cases, public, trial
from benchmarks.requests.cases import Role
from benchmarks.requests.expectations import DECOYS
from benchmarks.requests.trial import ASKED, AT_ONCE, DECLINED, MISSED, NEEDLESS, WRONG

SETS = {"topv2": public.topv2, "clinc150": public.clinc150, "xsid": public.xsid}
COLUMNS = (
    "lines | requests | carried out | at once | after one question | needless question | changed wrongly "
    "| wrong offer | unseeded | optional | median s | p95 s"
)


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--part", choices=("dev", "test"), default="dev")
    parser.add_argument("--only", default="", metavar="REGEX", help="of 'set language intent'")
    parser.add_argument("--requests", type=int, metavar="N", help="a sample of the requests")
    parser.add_argument("--unrelated", type=int, metavar="N", help="a sample of the unrelated lines")
    parser.add_argument("--model", metavar="NAME", help="a local one, to read what the tagger hands on")
    parser.add_argument("--misses", type=Path, metavar="FILE", help="write each miss, with the replies")
    parser.add_argument("--passes", type=Path, metavar="FILE", help="likewise, to check the judge")
    given = parser.parse_args()
    if given.part == "test" and (given.misses or given.passes):
        parser.error("The test part's lines stay unread. Use --part dev to see them.")
    for name in SETS if given.folder else ():
        if not (given.folder / f"{name}.jsonl").is_file():
            parser.error(f"{given.folder} has no {name}.jsonl. Give the folder with all three data sets.")
    return given


def chosen(given):
    """The cases to run, and for each role how many lines one of them stands for."""
    found = [case for load in SETS.values() for case in load(given.folder)] if given.folder else []
    by_role = defaultdict(list)
    for case in found + cases.own():
        in_part = case.number % 2 == (given.part == "test")
        if in_part and re.search(given.only, f"{case.source} {case.language} {case.intent}"):
            by_role[case.role, case.source == "own"].append(case)
    picked, weights = [], {}
    for (role, own), group in by_role.items():
        most = given.requests if role != Role.UNRELATED else None if own else given.unrelated
        if given.requests is not None and role in (Role.OPTIONAL, Role.UNSEEDED):
            most = max(1, given.requests // 10)
        sample = group if most is None else random.Random(0).sample(group, min(most, len(group)))
        weights[role, own] = len(group) / max(len(sample), 1)
        picked += sample
    return picked, weights


def row(name, results, weights):
    """A share of all lines allows for the sampling."""
    roles, verdicts = Counter(one.case.role for one in results), Counter(one.verdict for one in results)
    requests = roles[Role.REQUEST]
    weighed = [weights[one.case.role, one.case.source == "own"] for one in results]
    wrong = np.average([one.verdict == WRONG for one in results], weights=weighed)
    seconds = np.percentile([second for one in results for second in one.seconds], [50, 95])
    counts = verdicts[AT_ONCE] + verdicts[ASKED], verdicts[AT_ONCE], verdicts[ASKED], verdicts[NEEDLESS]
    shares = [f"{count} ({count / requests:.1%})" if requests else "" for count in counts]
    cells = [name, len(results), requests, *shares, f"{verdicts[WRONG]} ({wrong:.1%})"]
    cells += [
        verdicts[DECLINED],
        roles[Role.UNSEEDED],
        roles[Role.OPTIONAL],
        *(f"{one:.2f}" for one in seconds),
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def report(results, weights):
    def origin(case):
        return "own" if case.source == "own" else "public"

    def intent(case):
        return f"{case.source} {'(unrelated)' if case.role == Role.UNRELATED else case.intent}"

    groupings = {
        "intent": intent,
        "language": lambda case: f"{case.source} {case.language}",
        "data set": lambda case: case.source,
        "all": origin,
    }
    for title, key in groupings.items():
        groups = defaultdict(list)
        for result in results:
            groups[key(result.case)].append(result)
        print(f"\n| {title} | {COLUMNS} |\n" + "|---" * (COLUMNS.count("|") + 2) + "|")
        for name in sorted(groups):
            print(row(name, groups[name], weights))
    passed = [one.case for one in results if one.verdict in (AT_ONCE, ASKED) and one.case.source != "own"]
    unchecked = sum(
        any(one.verb == "added" and "reminder" in one.kind and not one.time for one in case.wants)
        for case in passed
    )
    print(f"\nOf the public requests carried out, {unchecked} have a time that the judge cannot check.")
    print("Optional intents:", ", ".join(sorted(public.OPTIONAL)))


def write(path, results):
    with path.open("w") as file:
        for result in results:
            case = result.case
            print(f"## {result.verdict}: {case.source} {case.language} {case.intent}", file=file)
            print(*result.dialogue, sep="\n", file=file)
            for thing in case.seed:
                if thing not in DECOYS:
                    print("  seeded:", thing.kind, repr(thing.text), thing.at or "", file=file)
            for want in case.wants:
                print("  wanted:", want, file=file)
            for change in result.changes:
                print("  stored:", change, file=file)
            print(file=file)


def main():
    given = arguments()
    picked, weights = chosen(given)
    with trial.opened(given.model) as user:
        results = [user.run(case) for case in tqdm(picked, disable=None)]
    report(results, weights)
    for path, verdicts in (
        (given.misses, (WRONG, DECLINED, NEEDLESS, MISSED)),
        (given.passes, (AT_ONCE, ASKED)),
    ):
        if path:
            write(path, [one for one in results if one.verdict in verdicts])


if __name__ == "__main__":
    main()
