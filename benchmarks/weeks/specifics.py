"""The names, numbers, weekdays and links of a nudge that nothing in its week supports.

These are suspects, for a person to read. The check misses a wrong duration or day count, a number in words,
a specific taken from another matter of the same week, and a German name that the dictionary has.
"""

import re
from collections import Counter
from datetime import datetime
from typing import NamedTuple

import simplemma
from babel import dates

from benchmarks.weeks import documents
from benchmarks.weeks.record import Entry
from benchmarks.weeks.week import DAY, Week

LINK = r"(?:https?://|www\.)\S*[\w/]"
WORD = r"[^\W\d_]+"
NUMBER = r"\d+(?:[.,]\d+)*"
CLOCK = r"(?i)\b(\d\d?)(?=:\d\d|(?:\.\d\d)?\s?(?:[ap]\.?m|uhr)\b)(?:[:.](\d\d))?\s?([ap](?=\.?m\b))?"
DURATION = (
    rf"(?i){NUMBER}[\s-]?(?:m|mins?|minute[sn]?|h|hrs?|hours?|std|stunden?|d|days?|tag(?:en?)?|weeks?)\b"
)
COUNT = r"(?i)\b\d\s(?:open |other )?(?:items?|things?|tasks?|events?|more|dinge|aufgaben|termine|weitere)\b"
MEASURE = rf"({NUMBER})\s?(?:°\s?[CF]?|%|mm\b|cm\b|km/h|degrees|Grad\b)"
ORDINARY = {"i", "tact", "ok", "am", "pm", "open", "meteo", "celsius", "todo"}
RARE = 3  # A word in more matters than this does not show which one a nudge is about.


class Matter(NamedTuple):
    text: str
    moments: list[datetime]


def unsupported(week: Week, nudge: Entry) -> list[str]:
    matters = _matters(week)
    known = "\n".join(one.text for one in matters)
    links = {*map(week.link, week.items), *map(week.site, range(len(week.feeds))), "https://open-meteo.com"}
    suspects = [one for one in re.findall(LINK, nudge.text) if one.rstrip("/") not in links]
    body = re.sub(LINK, "", nudge.text.strip().rsplit("\n", 1)[0])  # The last line is the source.
    near = [nudge.at, nudge.at + DAY]
    moments = near + [at for one in matters for at in one.moments]
    suspects += _weekdays(week, body, matters, near) + _names(week, body, known)
    return list(dict.fromkeys(suspects + _numbers(week, body, known, moments)))


def _matters(week: Week) -> list[Matter]:
    lines = [*week.lines, *week.letters, *(week.tool.answers if week.tool else ())]
    matters = [Matter(one.text, [one.at]) for one in lines]
    matters += [Matter(". ".join(texts), [at]) for at, *texts in week.mails]
    matters += [Matter(one.text, one.moments) for one in week.statuses]
    matters += [Matter(one.title, [at for span in one.spans for at in span]) for one in week.weekly]
    matters += [Matter(f"{one.title}. {one.summary}", [one.published or one.at]) for one in week.items]
    for one in week.events:
        spans = [one.at, *one.moved[1:]] if one.moved else [one.at]
        moments = [at for span in spans for at in span if at - span.start != DAY]
        matters.append(Matter(f"{one.title}. {one.where}. {one.note}", moments))
    for span, kind in week.weather:
        matters.append(Matter(kind, [at for at in _local_hours(week) if span.start <= at <= span.end]))
    return [*matters, Matter(" ".join([week.person, *week.feeds, "tracker"]), [])]


def _local_hours(week: Week) -> list[datetime]:
    return [at.astimezone(week.midnights[0].tzinfo) for at in documents.hours(week)]


def _words(text: str) -> set[str]:
    return set(re.findall(WORD, text.casefold()))


def _weekdays(week: Week, body: str, matters: list[Matter], near: list[datetime]) -> list[str]:
    """Every day is somewhere in a week, so it must be today, tomorrow or the day of a matter at hand."""
    counts = Counter(word for one in matters for word in _words(one.text))
    names = dates.get_day_names("wide", locale=week.language)
    telling = {word for word in _words(body) if len(word) > 3 and counts[word] <= RARE}
    related = [one for one in matters if (telling - _words(" ".join(names.values()))) & _words(one.text)]
    days = {at.weekday() for at in near + [at for one in related for at in one.moments]}
    days |= {day for day, name in names.items() if any(name in one.text for one in related)}
    return [
        name
        for day, name in names.items()
        if day not in days and re.search(rf"\b({name}|{name[:3]}\b)", body)
    ]


def _names(week: Week, body: str, known: str) -> list[str]:
    allowed = _words(known) | ORDINARY
    for width in ("wide", "abbreviated"):
        months = dates.get_month_names(width, locale=week.language)
        allowed |= _words(" ".join(dates.get_day_names(width, locale=week.language).values()))
        allowed |= _words(" ".join(months[at.month] for at in (week.monday, week.monday + 14 * DAY)))
    suspects = []
    for found in re.finditer(WORD, body):
        word, plain = found[0], found[0].casefold()
        if len(word) < 2 or word[0].islower() or {plain, plain.removesuffix("s")} & allowed:
            continue
        inside = week.language == "en" and re.search(r"[\w,] $", body[: found.start()])
        if inside or not _in_dictionary(word, week.language):
            suspects.append(word)
    return suspects


def _in_dictionary(word: str, language: str) -> bool:
    """For where a capital says nothing: at the start of a sentence, and in German."""
    is_name = language == "en" and simplemma.lemmatize(word.lower(), language)[0].isupper()
    return simplemma.is_known(word, language) and not is_name


def _numbers(week: Week, body: str, known: str, moments: list[datetime]) -> list[str]:
    clocks = {(at.hour, at.minute) for at in moments} | {(8, 0), (18, 0), (22, 0)}  # A day's usual ends.
    clocks |= {one for found in re.finditer(CLOCK, known) for one in _readings(found)}
    suspects = [found[0].strip() for found in re.finditer(CLOCK, body) if not _readings(found) & clocks]
    values = {abs(value) for row in documents.hours(week).values() for value in row}
    values |= {round(documents.RAIN * count, 1) for count in range(9)}
    values |= {round(value) for value in values}
    rest = re.sub(CLOCK, " ", body)
    rest = re.sub(MEASURE, lambda found: " " if _value(found[1]) in values else found[0], rest)
    for pattern in (_dates(week, moments), DURATION, COUNT):
        rest = re.sub(pattern, " ", rest)
    hours = "|".join(str(one) for hour, minute in clocks if not minute for one in (hour, hour % 12 or 12))
    rest = re.sub(rf"\b(?:at|by|from|to|until|um|ab|bis) (?:{hours})\b", " ", rest)
    stated = set(re.findall(NUMBER, re.sub(CLOCK, " ", known)))
    return suspects + [one for one in re.findall(NUMBER, rest) if one not in stated]


def _value(number: str) -> float | None:
    return float(number.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d)?", number) else None


def _readings(found: re.Match[str]) -> set[tuple[int, int]]:
    """Without am or pm, "2:30" may be either."""
    hour, minute = int(found[1]), int(found[2] or 0)
    if found[3]:
        return {(hour % 12 + 12 * (found[3].lower() == "p"), minute)}
    return {(hour, minute), (hour + 12, minute)}


def _dates(week: Week, moments: list[datetime]) -> str:
    """A pattern for the week's own dates, as in "2 March", "Mar 2", "the 2nd" and "2.3."."""
    forms = []
    for day in {at.date() for at in (*moments, *week.midnights)}:
        month, number = dates.format_date(day, "MMMM", week.language)[:3], rf"0?{day.day}"
        forms += [rf"{number}(?:\.|st|nd|rd|th)? (?:of )?{month}", rf"{month}\w* {number}(?!\d)"]
        forms += [rf"{number}(?:st|nd|rd|th)", rf"{number}\.0?{day.month}\.", str(day)]
    return rf"\b(?:{'|'.join(forms)}|{week.monday.year}(?!-))"
