"""Adding the people and the constraints that the tagger misses to the reading of a message."""

import re
from dataclasses import replace

from core.actions.requests import SURE_OF_A_REMARK, Request
from core.conversation.fast_path.reading import Option, Part, Reading, read
from core.conversation.fast_path.talk import Recall, Talk
from core.features.beliefs import people, restrictions
from core.features.beliefs.requests import (
    AGE,
    WORTH_A_QUESTION,
    TellConstraint,
    TellFact,
    TellOthersConstraint,
    TellTastes,
    is_about_oneself,
)
from core.language import liking, words
from core.language.liking import Sign
from core.models import screen
from core.models.screen import Told
from core.models.tagger import Span
from core.userdata.requests import ForgetThis

LIKELY, LIKELY_ALLERGY = 0.5, 0.4
CERTAIN = 0.97  # From here on it is an allergy, even if the words are those of a dislike.
PIECES = 4  # Of a message, that are read again.

_ALLERGY = re.compile(r"al+[eé]rg|аллерг", re.IGNORECASE)
_DENIED = re.compile(
    r"(?:n['’]t|\b(?:not|never|nicht|keine|нет|никакой|pas|non|no soy|niet|geen))"
    rf" (?:\w+ )?\w*(?:{_ALLERGY.pattern})\w*",
    re.IGNORECASE,
)
_OUTGROWN = re.compile(
    r"\b(?:outgr[eo]wn?|gr[eo]wn? out of|no longer|got over|nicht mehr|перерос\w*|больше нет)"
    rf" (?:\w+ ){{,3}}\w*(?:{_ALLERGY.pattern})",
    re.IGNORECASE,
)
_BECAUSE_OF = re.compile(r"\b(?:because of|due to|wegen|aufgrund|из-за) (?:\w+ )?$", re.IGNORECASE)
_NAME_AND_AGE = rf"([^\W\d]+){AGE}(?:[^()]*\))?"
_HOUSEHOLD = re.compile(
    rf"(\w+)(?: are| sind)?[,:]?(?: [-–])? (?:{_NAME_AND_AGE}(?:,? (?:and|und|и|&) |, |(?=\W|$))){{2,}}"
)
_PEOPLE = ("who", "name")


def added_to(reading: Reading, found: list[Told]) -> Reading:
    """Put the screen's constraints in place of the tagger's, which sees only a message's main request."""
    if any(isinstance(request, ForgetThis) for request in reading.sure_requests):
        return reading
    reading = _with_household(reading)
    told = [part for stretch in found for part in _parts(reading, stretch)]
    if not told:
        return replace(reading, parts=[_doubted(part) for part in reading.parts])
    values = [value for part in told for value in _values(part.options[0].request)]
    names = [
        reading.text[span.start : span.end] for one in found for span in one.spans if span.slot in _PEOPLE
    ]
    others = (_beside(part, values, names) for part in reading.parts)
    # Facts come first, since they name the people. What is added to a constraint follows it.
    parts = sorted([*told, *filter(None, others)], key=lambda part: bool(_values(part.options[0].request)))
    return replace(reading, parts=parts)


def alone(reading: Reading) -> Reading:
    """Return the reading of its constraints, and of nothing else."""
    parts = [part for part in reading.parts if isinstance(part.options[0].request, TellConstraint)]
    return replace(reading, parts=parts)


def _with_household(reading: Reading) -> Reading:
    """Read a list of people with their ages, such as "three boys: Ben 9, Tom 6 and Sam 2"."""
    listed = next(
        (found for found in _HOUSEHOLD.finditer(reading.text) if people.is_relation(found[1])), None
    )
    if listed is None:
        return reading
    starts = {part.text: reading.text.find(part.text) for part in reading.parts}
    inside = [
        part
        for part in reading.parts
        if -len(part.text) < starts[part.text] - listed.start() < len(listed[0])
    ]
    if any(part.is_sure and part.options[0].request.is_order for part in inside) or "?" in reading.text:
        return reading
    relation = words.lemma(listed[1], reading.language if reading.language in ("de", "ru") else "en")
    relation = relation.capitalize() if reading.language == "de" else relation
    names = [name for name, _ in re.findall(_NAME_AND_AGE, listed[0])]
    naming = Part(listed[0], [Option(TellFact(kind="name", who=relation, value=names), chance=1)])
    return replace(reading, parts=[naming, *(part for part in reading.parts if part not in inside)])


def _parts(reading: Reading, told: Told) -> list[Part]:
    text, parts = reading.text, []
    for span in (span for span in told.spans if span.slot not in _PEOPLE):
        person = {one.slot: text[one.start : one.end] for one in _person(span, told.spans)}
        inside = re.search(r"([^\W\d]+) ?\([^()]*$", text[: span.start])  # "Ben (9, allergic to eggs)"
        if inside and (_HOUSEHOLD.search(text) or (not person and inside[1].istitle())):
            span, person = span._replace(slot=f"their_{span.slot.removeprefix('their_')}"), {"who": inside[1]}
        request = _request(reading, span.slot, text[span.start : span.end], person)
        if request.kind == "allergy" and _is_an_ailment(text, told, span):
            request = request.with_(kind="health")
        chance = _chance(reading, told, request)
        if request.kind == "allergy" and _OUTGROWN.search(_clause_at(text, span.start)):
            request, chance = request.with_(kind="lifted"), WORTH_A_QUESTION
        if chance >= WORTH_A_QUESTION:
            parts.append(Part(text[told.start : told.end], [Option(request, chance)]))
    return parts


def _request(reading: Reading, slot: str, value: str, person: dict[str, str]) -> TellConstraint:
    """Make the request for one value. Among several people, the tagger tells best whose it is."""
    fields = {"kind": slot.removeprefix("their_"), "value": value}
    is_theirs = slot.startswith("their_")
    for part in reading.parts:
        tagged = part.options[0].request
        if part.is_sure and isinstance(tagged, TellConstraint) and value in tagged.value:
            if fields["kind"] == "allergy" and tagged.kind == "diet" and not _ALLERGY.search(part.text):
                fields["kind"] = "diet"
            if tagged.who and tagged.value == [value] and not person.get("name"):
                return TellConstraint.model_validate(fields | {"who": tagged.who})
            if not tagged.who and person and person["who"] not in part.text and is_about_oneself(part.text):
                is_theirs = False
    if is_theirs:
        return TellOthersConstraint.model_validate(fields | person)
    return TellConstraint.model_validate(fields | {"who": "me"})


def _is_an_ailment(text: str, told: Told, span: Span) -> bool:
    """Say whether it is the reason for a ban that has nothing to do with food, medicine or an allergy."""
    said = text[told.start : told.end]
    return bool(_BECAUSE_OF.search(text[: span.start])) and not (
        restrictions.names_a_condition(said)
        or restrictions.named_in(text[span.start : span.end], health=False)
        or screen.stance(said).intake > screen.CERTAIN_INTAKE
    )


def _clause_at(text: str, place: int) -> str:
    cuts = [cut.start() for cut in re.finditer(r"[,;.!]|\b(?:but|and|aber|und|но|и)\b", text)]
    start = max((cut for cut in cuts if cut < place), default=0)
    return text[start : min((cut for cut in cuts if cut > place), default=len(text))]


def _chance(reading: Reading, told: Told, request: TellConstraint) -> float:
    """Weigh the screen's chance. An allergy is noted even in doubt, and a diet may be only a taste."""
    kind, value = request.kind, request.value[0]
    is_taste = any(isinstance(other, TellTastes) for other in reading.sure_requests)
    names = (
        other.value for other in reading.sure_requests if isinstance(other, TellFact) and other.kind == "name"
    )
    if any(value in values for values in names) and not restrictions.named_in(value, health=True):
        return 0
    if kind == "lifted":  # To lift one by mistake does harm, so that takes a second sign.
        is_denied = people.says(reading.text[told.start : told.end], "negation")
        is_agreed = any(request.kind == "lifted" for request in _tagged(reading))
        return told.chance if (is_denied or is_agreed) and told.chance >= SURE_OF_A_REMARK else 0
    if kind == "allergy":
        said = reading.text[told.start : told.end]
        if _DENIED.search(said) and not restrictions.names_a_condition(_DENIED.sub("", said)):
            return min(told.chance, WORTH_A_QUESTION)
        is_named = restrictions.names_a_condition(said)
        if is_taste and not is_named and told.chance < CERTAIN and liking.sign(said, value) is Sign.DISLIKED:
            return 0
        if is_named and told.chance >= LIKELY_ALLERGY:
            return 1
    elif told.chance < (screen.SURE if is_taste else LIKELY):
        return 0
    is_agreed = any(isinstance(other, TellConstraint) for other in reading.sure_requests)
    return told.chance if is_agreed or told.chance >= screen.SURE else min(told.chance, WORTH_A_QUESTION)


def _tagged(reading: Reading) -> list[TellConstraint]:
    """Return the constraints that the tagger finds likely."""
    options = (option for part in reading.parts for option in part.likely)
    return [request for request, _ in options if isinstance(request, TellConstraint)]


def _person(value: Span, spans: list[Span]) -> list[Span]:
    """Return the last `who` before the value, or else the first after it, and the name beside that."""
    whos = [span for span in spans if span.slot == "who"] or [span for span in spans if span.slot == "name"]
    who = next((span for span in reversed(whos) if span.start < value.start), whos[0] if whos else None)
    if who is None:
        return []
    following = spans[spans.index(who) + 1 :][:1]
    return [who._replace(slot="who"), *(span for span in following if span.slot == "name")]


def _values(request: Request) -> list[str]:
    return request.value if isinstance(request, TellConstraint) else []


def _doubted(part: Part) -> Part:
    """Make a question of a constraint that only the tagger sees. It takes "if I were" for "I am"."""
    request, chance = part.options[0]
    if isinstance(request, TellConstraint) and request.kind not in ("budget", "lifted"):
        return part._replace(options=[Option(request, min(chance, SURE_OF_A_REMARK / 2)), *part.options[1:]])
    return part


def _beside(part: Part, values: list[str], names: list[str]) -> Part | None:
    """Return what is left of one of the tagger's parts. An allergen is no taste, fact or status."""
    request, chance = part.options[0]

    def is_constraint(span: str) -> bool:
        return any(words.names(span, value) or words.names(value, span) for value in values)

    is_budget = isinstance(request, TellConstraint) and request.kind == "budget"
    if is_budget or (request.is_order and part.is_sure) or not is_constraint(part.text):
        return part
    if "?" in part.text or isinstance(request, Recall) or _asks(part) or _asks_beside(part, values):
        return part._replace(options=[Option(Talk(kind="question"), 1)])
    if isinstance(request, TellConstraint) and part.is_sure:
        # The tagger can take a name for an allergen, so a word with a capital has to be in the table.
        missed = [value for value in request.value if not is_constraint(value) and value not in names]
        known = [value for value in missed if value.islower() or restrictions.named_in(value, health=False)]
        return part._replace(options=[Option(request.model_copy(update={"value": known}), chance)])
    if isinstance(request, TellTastes) and part.is_sure:
        tastes = request.model_dump(exclude={"kind"})
        kept = {name: [one for one in spans if not is_constraint(one)] for name, spans in tastes.items()}
        return part._replace(options=[Option(request.model_copy(update=kept), chance)])
    if (
        part.is_sure
        and not isinstance(request, TellConstraint)
        and not any(map(is_constraint, request.spans))
    ):
        return part
    return None


def _asks(part: Part) -> bool:
    return any(isinstance(request, Talk) and request.kind != "remark" for request, _ in part.likely)


def _asks_beside(part: Part, values: list[str]) -> bool:
    """Say whether the words around the constraints are a question, once they are read by themselves."""
    pieces = re.split("|".join([r"[,.;!]| - ", *map(re.escape, values)]), part.text)
    others = [
        piece for piece in pieces if len(piece.split()) > 1 and not restrictions.names_a_condition(piece)
    ]
    return any(
        _asks(other) and other.is_sure for piece in others[:PIECES] for other in read(piece.strip()).parts
    )
