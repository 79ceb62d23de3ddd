"""Patterns that only core.understanding.phrases uses."""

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

_WEEKDAYS = (
    r"mon(?:day)?|понедельник[аиу]?м?|пн",
    r"tue(?:s|sday)?|вторник[аиу]?м?|вт",
    r"wed(?:nesday)?|сред[аеуы]м?|ср",
    r"thu(?:rs?|rsday)?|четверг[аиу]?м?|чт",
    r"fri(?:day)?|пятниц[аеуы]м?|пт",
    r"saturday|(?<=on )sat|суббот[аеуы]м?|сб",
    r"sunday|(?<=on )sun|воскресень[еяю]м?|вс",
)
_MONTHS = (
    "jan(?:uary)?|января feb(?:ruary)?|февраля mar(?:ch)?|марта apr(?:il)?|апреля may|мая june?|июня "
    "july?|июля aug(?:ust)?|августа sept?(?:ember)?|сентября oct(?:ober)?|октября nov(?:ember)?|ноября "
    "dec(?:ember)?|декабря"
)
WEEKDAY, MONTH = f"(?:{'|'.join(_WEEKDAYS)})", f"(?:{_MONTHS.replace(' ', '|')})"
