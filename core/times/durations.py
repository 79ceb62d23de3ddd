"""Numbers and lengths of time, as people write them."""

import re
from datetime import timedelta

_WORDS = (
    "one один одну одна, two два две, three три, four четыре, five пять, six шесть, seven семь, "
    "eight восемь, nine девять, ten десять, eleven одиннадцать, twelve двенадцать, thirteen тринадцать, "
    "fourteen четырнадцать, fifteen пятнадцать, sixteen шестнадцать, seventeen семнадцать, "
    "eighteen восемнадцать, nineteen девятнадцать"
)
_TENS = "twenty двадцать, thirty тридцать, forty сорок, fifty пятьдесят, sixty шестьдесят"
_SMALL = {word: n for n, words in enumerate(_WORDS.split(", "), 1) for word in words.split()}
_ROUND = {word: 10 * n for n, words in enumerate(_TENS.split(", "), 2) for word in words.split()}
_ONES = "|".join(word for word, n in _SMALL.items() if n < 10)
SPELLED = rf"(?:(?:{'|'.join(_ROUND)})(?:[ -](?:{_ONES}))?|{'|'.join(_SMALL)})\b"

_UNITS = {
    "seconds": r"sec(?:ond)?s?|сек(?:унд[уы]?)?",
    "minutes": r"m|min(?:ute)?s?|м|мин(?:ут(?:к?[уы]|ки|ок)?)?",
    "hours": r"h|h(?:ou)?rs?|ч|час(?:а|ов|ик|ок)?",
    "days": r"d|days?|день|дня|дней|сутки|суток",
    "weeks": r"w|weeks?|недел[юиь]",
}
_FRACTIONS = {
    r"half an?|a half|пол": 0.5,
    r"(?:a )?quarter of an|четверть": 0.25,
    r"полтор[аы]": 1.5,
    r"a couple(?: of)?|пару": 2,
    r"an?|the next": 1,
}
_HALF = r"(?: and a half| с половиной)"
_COUNT = rf"\d{{1,4}}(?:[.,]\d+)?|{SPELLED}|{'|'.join(_FRACTIONS)}"
_UNIT = rf"(?:{'|'.join(_UNITS.values())})(?![^\W\d])"
_AMOUNT = rf"(?:(?:{_COUNT}){_HALF}? ?{_UNIT}{_HALF}?|(?=[чмдсн]\w\w){_UNIT})"  # Russian needs no "one".
DURATION = rf"{_AMOUNT}(?:(?: and | и | )?{_AMOUNT}){{0,2}}"


def number(text: str) -> int:
    words = re.split(r"[ -]", text.casefold())
    return int(text) if text.isdecimal() else sum((_SMALL | _ROUND)[word] for word in words)


def duration(text: str) -> timedelta | None:
    """Such as "90m", "1h 30m", "half an hour" or "полтора часа". None if the text is anything else."""
    text = " ".join(text.casefold().split())
    if not re.fullmatch(DURATION, text):
        return None
    total = timedelta()
    for amount in re.findall(_AMOUNT, text):
        parts = re.fullmatch(rf"({_COUNT})?({_HALF})? ?({_UNIT})({_HALF})?", amount)
        assert parts
        unit = next(name for name, words in _UNITS.items() if re.fullmatch(words, parts[3]))
        total += timedelta(**{unit: _count(parts[1] or "1") + 0.5 * bool(parts[2] or parts[4])})
    return total or None


def _count(text: str) -> float:
    if text[0].isdecimal():
        return float(text.replace(",", "."))
    return next((n for words, n in _FRACTIONS.items() if re.fullmatch(words, text)), None) or number(text)
