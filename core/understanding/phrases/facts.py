"""Facts about the user that can change: names, places, work. Anything else stays in the memory stream."""

import re
from collections.abc import Sequence

from core.features.beliefs.beliefs import Fact
from core.memory import words
from core.memory.stream import is_question

_VALUE = r"(?P<value>[^,;!?]+)"
_NOW = r"(?:actually |now |really |currently |still )?"
_WHOSE = r"(?:my|our) (?P<subject>[\w-]+(?: [\w-]+){0,2}?)"

# Each a pattern, the subject, and the fact in a sentence.
_FORMS = [
    (re.compile(pattern, re.IGNORECASE), subject, text)
    for pattern, subject, text in (
        (
            rf"\b(?:my name(?: is|'s) {_NOW}|^(?:please )?call me (?=(?-i:[A-Z]))){_VALUE}",
            "own name",
            "My name is {value}",
        ),
        (
            rf"\b{_WHOSE}(?:'s name is| is {_NOW}(?:called|named)) {_NOW}{_VALUE}",
            "{subject} name",
            "My {subject} is called {value}",
        ),
        (
            rf"\b(?:i|we) (?:have|'ve got|got) an? (?P<subject>\w+) (?:called|named) {_VALUE}",
            "{subject} name",
            "My {subject} is called {value}",
        ),
        (
            rf"\b{_WHOSE} {_NOW}(?:lives in|(?:has |just )?moved to) {_VALUE}",
            "{subject} live",
            "My {subject} lives in {value}",
        ),
        (
            rf"\b{_WHOSE} {_NOW}works (?P<at>at|for|as) {_VALUE}",
            "{subject} work {at}",
            "My {subject} works {at} {value}",
        ),
        (
            rf"\b(?:i|we)(?:'ve| have)? {_NOW}(?:live in|(?:just |recently"
            rf" )?moved (?:from \w+ )?to) (?=(?-i:[A-Z])|\w+\W*$){_VALUE}",
            "live",
            "I live in {value}",
        ),
        (rf"\bi {_NOW}work (?P<at>as) {_VALUE}", "job work as", "I work as {value}"),
        (
            rf"\bi {_NOW}(?:work|started working) (?:at|for) (?=(?-i:[A-Z])|an? |the ){_VALUE}",
            "work place",
            "I work at {value}",
        ),
        (
            rf"\b{_WHOSE} {_NOW}is {_NOW}(?:on |in )?(?=(?-i:[A-Z])|\d){_VALUE}",
            "{subject}",
            "My {subject} is {value}",
        ),
        (rf"\b(?:я )?(?:теперь )?(?:живу|переехала?) в {_VALUE}", "живу", "Я живу в {value}"),
        (rf"\bмо(?:ю|его|ей) (?P<subject>\w+) зовут {_VALUE}", "{subject} зовут", "{subject} зовут {value}"),
    )
]
_TAIL = re.compile(
    r" (?:now|these days|actually|not|and|but|so|because|last|this|by the way|btw|with|since|for|she|he"
    r"|[-–—]|теперь|а)\b.*",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"^(?:(?:no|sorry|oops|wait|actually|correction)\W+)+(?:(?:it|that|she|he)(?:'s| is)(?: called)?|i meant"
    rf"|h(?:er|is) name(?:'s| is)) {_NOW}(?=(?-i:[A-Z])|\d){_VALUE}",
    re.IGNORECASE,
)
_NOT = re.compile(r"(?P<value>(?:[A-ZА-Я]\w+ )*[\w-]+),? (?:not|а не) (?P<old>[^,;.!?]+)")


def read(line: str, known: Sequence[Fact], just_said: Fact | None) -> list[Fact]:
    """A correction may point to a `known` fact by its old value, or to the one `just_said` by a pronoun."""
    found = []
    for sentence in words.sentences(line.replace("’", "'")):
        if is_question(sentence) or re.search(r"\b(if|wish|maybe|might|used to)\b", sentence, re.IGNORECASE):
            continue
        sentence = sentence.rstrip(".! ")
        swap, correction = _NOT.search(sentence), _CORRECTION.search(sentence)
        meant = next((one for one in known if swap and words.names(swap["old"], one.value)), None)
        if stated := _stated(sentence):
            found.append(stated)
        elif swap and meant:
            found.append(_corrected(meant, swap["value"]))
        elif correction and just_said:
            found.append(_corrected(just_said, _TAIL.sub("", correction["value"])))
    return found


def _stated(sentence: str) -> Fact | None:
    for pattern, subject, text in _FORMS:
        if match := pattern.search(sentence):
            parts = match.groupdict() | {"value": _TAIL.sub("", match["value"]).strip()}
            if len(parts["value"].split()) > 5 or re.search(
                r"(?i)favou?rite|day$|\bpin\b|password|code",
                parts.get("subject", "").removesuffix("birthday"),
            ):
                return None
            if subject == "{subject}" and re.fullmatch(
                r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day.*", parts["value"]
            ):
                return None  # A plan, which the agenda keeps.
            named = (
                subject == "{subject}" and parts["value"].istitle() and not re.search(r"\d", parts["value"])
            )
            about = subject.format(**parts)
            return Fact(f"{about} name" if named else about, parts["value"], text.format(**parts))
    return None


def _corrected(fact: Fact, value: str) -> Fact:
    return Fact(fact.subject, value, value.join(fact.text.rsplit(fact.value, 1)))
