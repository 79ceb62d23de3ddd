"""A document's sentences and its title, from text that was laid out for a page."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from core.language import grounding, words
from core.language.text import clip_label, flatten
from core.status.defanging import defanged
from core.status.readings import one_line

WRAPPED = 55  # Characters. A line of this length may have been cut by the margin.
LONGEST_TITLE, LONGEST_QUOTE = 70, 240
EXCERPT = 1500
BETWEEN = " – "  # A title's parts.
HEAD = 12  # Lines in which the title is looked for.

_OWN_LINE = re.compile(r"[-–•*·▪]\s|\d+[.)]\s|[^\s:]+(?: [^\s:]+){,2}:\s")  # A list's item, or a field.
_COLUMNS = re.compile(r"\S(?: {3,}|\t| \| )\S")
_ABBREVIATION = re.compile(r"\b(?:Mrs|Ms|St|Prof|No|Nr|Fr|Hr|ca|Tel|[A-ZА-Я]|ул|каб)\.$")
GREETING = re.compile(
    r"(?:dear|hi|hello|hallo|liebe|sehr geehrte|уважаем|дорог)\w{,2}\b(?!,? tact)", re.IGNORECASE
)
# A sentence, an address, a date or a greeting.
_NO_HEADING = re.compile(rf"[,.:]$|@|\d{{2}}|^{GREETING.pattern}", re.IGNORECASE)
_BARE_DAY = re.compile(r"^(?:\w{2,9}\.? )?\d\d?(?:st|nd|rd|th|\.)?(?=[\s:])")
_GAP = re.compile(r" {2,}|\t+| \| ")
_A_DATE = re.compile(r"\d\d?\.? [^\W\d]{3}|[^\W\d]{3}\.? \d\d?\b(?!:)|\d[./]\d\d?[./]\d")
_TERSE_DATE = re.compile(r"\b(\d\d?)([ -]?)([A-Z][A-Za-z]{2})\2([23]\d)\b(?![:.]\d| ?[ap]m)")  # 04APR26
_SUBJECT = re.compile(r"(?:re|subject|betreff|тема):\s*(.+)", re.IGNORECASE)


def sentences(text: str) -> list[str]:
    """Split a text into sentences. A line of a table or a list is one, and a wrapped line is not."""
    found: list[str] = []
    for line in _unwrapped(text):
        first, *others = words.sentences(flatten(line))
        found.append(first)
        for piece in others:
            if piece[0].islower() or _ABBREVIATION.search(found[-1]):
                found[-1] += f" {piece}"
            else:
                found.append(piece)
    return found


def title_of(text: str) -> str:
    """Return its first heading, for the sender, and the last one before its prose, for the matter."""
    lines = [line.strip() for line in text[:2000].splitlines() if any(map(str.isalpha, line))]
    head = list(takewhile(lambda line: len(flatten(line)) <= WRAPPED or _COLUMNS.search(line), lines[:HEAD]))
    subjects = [subject[1] for subject in map(_SUBJECT.fullmatch, lines[:HEAD]) if subject]
    headings = [
        line.strip("*#=-_ ")
        for line in head
        if not (_NO_HEADING.search(line) or _OWN_LINE.match(line) or _COLUMNS.search(line))
    ]
    named = list(dict.fromkeys([*headings[:1], *(subjects[:1] or headings[-1:])]))
    return as_title(BETWEEN.join(named) or [*lines, text][0])


def as_title(text: str) -> str:
    return clip_label(defanged(one_line(text)), LONGEST_TITLE)


def as_quote(sentence: str) -> str:
    return clip_label(defanged(one_line(sentence, 2 * LONGEST_QUOTE)), LONGEST_QUOTE)


def as_excerpt(text: str) -> str:
    """Return the start of a stranger's text, to be shown."""
    lines = "\n".join(one_line(line, EXCERPT) for line in text[:EXCERPT].splitlines() if line.strip())
    return defanged(lines) + "…" * (len(text) > EXCERPT)


def _unwrapped(text: str) -> list[str]:
    lines: list[str] = []
    last = month = ""
    for line in map(str.strip, _by_column(_TERSE_DATE.sub(_spelled_out, text).splitlines())):
        if len(line.split()) == 1 and names_a_month(line):
            month = "".join(filter(str.isalpha, line)).title()
        elif month and line:  # Under a month's heading, a diary gives only the day.
            line, count = _BARE_DAY.subn(rf"\g<0> {month}", line)
            month *= count
        if line and last and _goes_on(last, line):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        last = line
    return lines


def _spelled_out(terse: re.Match[str]) -> str:
    day, _, month, year = terse.groups()
    return f"{day} {month.title()} 20{year}" if names_a_month(month.title()) else terse[0]


def _by_column(lines: list[str]) -> Iterator[str]:
    """Turn a table that has a column for each date, such as out and back, into a line for each."""
    for is_table, group in groupby(lines, key=lambda line: bool(_COLUMNS.search(line))):
        block = list(group)
        rows = [_GAP.split(line.strip()) for line in block] if is_table else []
        dated = [row for row in rows if len(row) > 2 and all(map(_is_a_date, row[1:]))]
        if len(dated) != 1 or len(rows) == 1 or _is_a_date(dated[0][0]):
            yield from block
            continue
        count, place = len(dated[0]) - 1, rows.index(dated[0])
        whole = [row[-count:] for row in rows[: place + 2] if len(row) >= count]
        yield from (" | ".join(column) for column in zip(*whole, strict=True))
        yield from block[place + 2 :]


def _is_a_date(cell: str) -> bool:
    return bool(_A_DATE.search(cell)) and (names_a_month(cell) or not any(map(str.isalpha, cell[3:])))


def names_a_month(text: str) -> bool:
    return any(name.startswith("month") for name in grounding.days_in(text))


def _goes_on(line: str, following: str) -> bool:
    if line.endswith((".", "!", "?", ":")) or _COLUMNS.search(line) or _OWN_LINE.match(following):
        return False
    return len(line) >= WRAPPED or (following[0].islower() and len(line) >= WRAPPED / 2)
