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
CASES = Path(__file__).with_name("cases") / "times-held-out.txt"
ASKS = "?"


def tact(phrase: str, language: str) -> str:
    said = finding.read(phrase, NOW, language)
    if said is None:
        return ASKS
    options = said.options(NOW)
    if not options and said.days and len(said.days) == 1 and not (said.repeat or said.has_time_of_day):
        return f"{said.days[0]:%m-%d}"
    if len(options) != 1 or options[0].first.due <= NOW:
        return ASKS
    first, rule = options[0].first.due.astimezone(NOW.tzinfo), options[0].repeat
    second = rule and rule.after(first, first)
    return shown(first) + (f", {shown(second.due.astimezone(NOW.tzinfo))}" if second else "")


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


def verdict(found: str, expected: str) -> str:
    """Where only a day is expected, any time on it is right."""
    if found == expected or (" " not in expected and found.startswith(expected)):
        return "right"
    return "asks" if found == ASKS else "wrong"


def measure(reader: Callable[[str, str], str]) -> None:
    counts: dict[str, Counter[str]] = {"once": Counter(), "repeats": Counter()}
    seconds = []
    for line in CASES.read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        language, phrase, expected = line.split(" | ")
        began = perf_counter()
        try:
            found = reader(phrase, language)
        except (ValueError, TypeError, AttributeError, LookupError, NotImplementedError):
            if reader is tact:
                raise
            found = ASKS
        seconds.append(perf_counter() - began)
        counts["repeats" if "," in expected else "once"][verdict(found, expected)] += 1
    for kind, count in counts.items():
        print(reader.__name__, kind, *(f"{name} {count[name]}" for name in ("right", "asks", "wrong")))
    print(reader.__name__, f"median {1000 * median(seconds):.1f} ms")


if __name__ == "__main__":
    readers = {reader.__name__: reader for reader in (tact, dateparser, ovos, parsedatetime)}
    for name in sys.argv[1:] or readers:
        measure(readers[name])
