"""How phrases for a time are read, by Tact and by the libraries that are installed.

    pip install dateparser ovos-date-parser parsedatetime
    python -m benchmarks.times [READER ...]

A reading is right, a question, or silently wrong. The libraries read no repeats, so those are counted apart.
"""

import sys
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from statistics import median
from time import perf_counter
from zoneinfo import ZoneInfo

from core.language.times import finding

NOW = datetime(2026, 3, 4, 14, 20, tzinfo=ZoneInfo("Europe/Berlin"))
NAIVE = NOW.replace(tzinfo=None)
CASES = sorted(Path(__file__).with_name("cases").glob("times-*.txt"))
ASKS = "?"


def tact(phrase: str, language: str) -> str:
    return found[0] if len(found := readings(phrase, language)) == 1 else ASKS


def readings(phrase: str, language: str) -> list[str]:
    """Return what Tact sets, or the choices that it offers, or nothing if it asks afresh."""
    said = finding.read(phrase, NOW, language)
    if said is None:
        return []
    options = said.options(NOW)
    if not options and said.days and not (said.repeat or said.has_time_of_day):
        return [
            f"{day:%m-%d}" for day in finding.days_in(phrase, NOW, language) or said.days if day >= NOW.date()
        ]
    found = []
    for first, rule in options if options and options[0].first.due > NOW else ():
        due = first.due.astimezone(NOW.tzinfo)
        second = rule and rule.after(due, due)
        found.append(shown(due) + (f", {shown(second.due.astimezone(NOW.tzinfo))}" if second else ""))
    return found


def dateparser(phrase: str, language: str) -> str:
    from dateparser import parse

    settings = {"RELATIVE_BASE": NAIVE, "PREFER_DATES_FROM": "future"}
    return shown(parse(phrase, languages=[language], settings=settings))


def ovos(phrase: str, language: str) -> str:
    from ovos_date_parser import extract_datetime

    found = extract_datetime(phrase, language, anchorDate=NAIVE)
    return shown(found[0] if found else None)


def parsedatetime(phrase: str, language: str) -> str:
    from parsedatetime import Calendar, Constants

    locale = {"en": "en_US", "es": "es"}.get(language, f"{language}_{language.upper()}")
    found, status = Calendar(Constants(locale, usePyICU=False)).parseDT(phrase, NAIVE)
    return shown(found if status else None)


def shown(moment: datetime | None) -> str:
    return f"{moment:%m-%d %H:%M}" if moment else ASKS


def verdict(found: list[str], expected: str) -> str:
    """Judge the readings. A choice is right if the phrase has two meanings, and it offers the likelier."""
    meanings = expected.split(" or ")
    if len(found) == 1:
        return "right" if fits(found[0], meanings[0]) else "wrong"
    if len(meanings) > 1 and any(fits(reading, meanings[0]) for reading in found):
        return "right"
    return "right" if expected == ASKS else "asks"


def fits(reading: str, meaning: str) -> bool:
    """Say whether a reading is that moment, on that day, or in a range such as "03-05 06:00..11:00"."""
    first, _, last = meaning.partition("..")
    if last:
        return first <= reading <= first[: -len(last)] + last
    return reading == meaning or (" " not in meaning and reading.startswith(meaning))


def cases(path: Path) -> list[list[str]]:
    """Return the language, the phrase and the meaning of each case."""
    return [line.split(" | ") for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


def measure(reader: Callable[[str, str], str], path: Path) -> None:
    counts: dict[str, Counter[str]] = {"once": Counter(), "repeats": Counter()}
    seconds = []
    for language, phrase, expected in cases(path):
        began = perf_counter()
        try:
            found = readings(phrase, language) if reader is tact else [reader(phrase, language)]
        except (ValueError, TypeError, AttributeError, LookupError, NotImplementedError):
            if reader is tact:
                raise
            found = []
        seconds.append(perf_counter() - began)
        counts["repeats" if "," in expected else "once"][
            verdict([] if found == [ASKS] else found, expected)
        ] += 1
    for kind, count in counts.items():
        print(
            path.stem,
            reader.__name__,
            kind,
            *(f"{name} {count[name]}" for name in ("right", "asks", "wrong")),
        )
    print(path.stem, reader.__name__, f"median {1000 * median(seconds):.1f} ms")


if __name__ == "__main__":
    readers = {reader.__name__: reader for reader in (tact, dateparser, ovos, parsedatetime)}
    for name in sys.argv[1:] or readers:
        for path in CASES:
            measure(readers[name], path)
