"""Requests to forget something. Only a plain order that opens the message acts at once."""

import re
from dataclasses import replace

from core.actions import Action
from core.features.beliefs import beliefs
from core.features.beliefs.forgetting import target_described, target_of
from core.memory import stream, words
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn
from core.store.tables import Kind
from core.understanding.phrases.courtesy import OPENING
from core.userdata.forgetting import Forget, ProposeForgetting, preview

LAST = "that"  # In place of a thing: the user's last message.

_DROP = (
    r"(?:forgett?|unlearn|unremember|disregard|delete|erase|remove|wipe|scrub|scratch|strike|purge"
    r"|get rid of)"
)
_DONT_KEEP = r"(?:don'?t|do not) (?:remember|keep|store|save)"
_SAID = (
    r"(?:(?:what(?:ever)?|everything|anything|all|that|the (?:bit|thing|part|stuff))(?: that)? )?"
    r"(?:i(?:'ve| have)? (?:ever |just )?(?:said|told you|mentioned|wrote)|you know)"
)
_MEMORY = (
    r"(?:from|out of|off) (?:your (?:memory|records?|notes|files)|memory|my profile|the record"
    r"|what(?:ever)? you(?:'ve| have)?(?: got)? (?:know|saved|stored))"
)
# These can only be orders. `{verb}` is filled in below.
_PLAIN = (
    rf"{{verb}} (?:{_SAID}(?: that)?|my last message)\W*$",
    rf"{{verb}} {_SAID}(?: (?:about|that|on))? (?P<x>.+)",
    r"{verb} (?:everything|anything|all|the (?:bit|thing|part|stuff)) about (?P<x>.+)",
    rf"(?:{{verb}}|take|clear|drop) (?P<x>.+?) {_MEMORY}",
    r"forget (?:about )?(?:the fact )?(?:that (?=\w+ \w)|(?=(?:i|my|where|who)\b))(?P<x>.+)",
    r"забудь,? (?:все,? )?(?:(?:то,? )?что я (?:говорила?|писала?) (?:про|об?)|что|про|об?|где) (?P<x>.+)",
)
_LOOSE = (
    rf"{_DONT_KEEP} (?:about )?(?:the fact )?(?:that (?=\w+ \w)|(?=(?:i|my|where|who)\b))(?P<x>.+)",
    r"(?:pretend|act like) i never (?:told you|said|mentioned)(?: anything)?(?: about| that)? (?P<x>.+)",
    r"forget (?:all )?(?:about )?(?P<x>[^,]+)$",
)
_ORDERS = [re.compile(rf"^{OPENING}{one.replace('{verb}', _DROP)}", re.IGNORECASE) for one in _PLAIN]
# A bare "and" starts no order: in "I oversleep and forget my pills", it is I who forget.
_CLAUSE = rf"(?:^|, | but | so | and (?=please|can|could)){OPENING}"
_MAY_BE_ORDERS = [
    re.compile(_CLAUSE + one.replace("{verb}", f"(?:{_DROP}|{_DONT_KEEP})"), re.IGNORECASE)
    for one in (*_PLAIN, *_LOOSE)
]
_ABOUT_THEN_DROP = re.compile(rf"\babout (?P<x>[^,]+), {_DROP} (?:it|that)\b", re.IGNORECASE)
# With the name of something that Tact believes, any of these may ask for it to go.
_UNSAYS = re.compile(
    r"(?:^|[.,;!] |\byou |please )(?:just )?(?:forget|unlearn|unremember|disregard|erase|expunge|purge)\b"
    r"|\b(?:you never heard|i never told you|clean slate|off the record|no record|act like|pretend)\b"
    r"|\b(?:don'?t|do not|stop|rather you didn'?t)(?: want you(?: to)?)? (?:remember|keep|sav|stor|retain)\w*"
    r" (?:any|it|that|this|what|a record|track)|\byou not (?:remember|keep|store)\b"
    r"|\b(?:your|from) (?:memory|records)\b",
    re.IGNORECASE,
)
# A note to oneself leaves out the "I": "Forget my keys every morning".
_A_HABIT = re.compile(
    r"\b(?:always|often|sometimes|again|constantly|every|all the time|a lot|and|if|when)\b", re.I
)
_TRAIL = re.compile(
    r"(?:,| (?:please|pls|ok|thanks|earlier|yesterday|because|from your|would you)\b).*", re.IGNORECASE
)


def order(turn: Turn, text: str) -> Action | None:
    thing = ordered(text)
    if thing is None or (thing == LAST and _named_tastes(turn, text)):  # Then "that" may be the taste.
        return None
    return Forget(target=_target(turn, thing))


def proposal(turn: Turn, text: str) -> Action | None:
    """None unless something would go: "Don't remember where I parked" is then only chat."""
    thing, named = _thing([_ABOUT_THEN_DROP, *_MAY_BE_ORDERS], _sentences(text)), _named_tastes(turn, text)
    if named and (thing == LAST or (thing is None and _UNSAYS.search(text.replace("’", "'")))):
        target = named
    elif thing and (thing != LAST or re.search(r"said|told|wrote|mentioned|message", text)):
        target = _target(turn, thing)
    else:
        return None
    traces = preview(turn, target)
    return ProposeForgetting(target=target) if traces.removed or traces.kept else None


def ordered(text: str) -> str | None:
    """What the message's opening words order to be forgotten, or `LAST`."""
    opening = _sentences(text)[:1]
    thing = _thing(_ORDERS, opening)
    if thing is None:
        return None
    asks_you = re.search(r"\b(?:you|u|please)\b", opening[0], re.IGNORECASE)
    may_be_about_themselves = _A_HABIT.search(thing) or words.sentences(text)[0].endswith("?")
    return None if may_be_about_themselves and not asks_you else thing


def _sentences(text: str) -> list[str]:
    return [one.rstrip(".!? ") for one in words.sentences(text.replace("’", "'"))]


def _thing(forms: list[re.Pattern[str]], sentences: list[str]) -> str | None:
    for sentence in sentences:
        for match in filter(None, (form.search(sentence) for form in forms)):
            thing = _TRAIL.sub("", match.groupdict().get("x") or LAST)
            thing = re.sub(r"^the (.+) (?:thing|business|stuff)$", r"\1", thing)
            return LAST if thing.casefold() in ("it", "that", "this") else thing
    return None


def _named_tastes(turn: Turn, text: str) -> Target | None:
    named = [one for one in beliefs.held(turn, beliefs.TASTE) if words.mentions(text, one.subject)]
    return target_of(named[:1]) if named else None


def _target(turn: Turn, thing: str) -> Target:
    if thing != LAST:
        return target_described(turn, thing)
    last = [one.text for one in stream.since(turn, turn.at - DAY) if one.kind == Kind.HEARD][-1:]
    target = target_of([one for one in beliefs.held(turn) if any(text in last for _, text in one.evidence)])
    return replace(target, quotes=(*target.quotes, *last))
