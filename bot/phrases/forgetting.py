"""Requests to forget something. They destroy data, so the wording has to be unmistakable."""

import re

from core.memory import words

LAST = "that"

_ASKS = (
    r"(?:^|, | but | so | and )(?:(?:please?|pl[sz]|plese|hey|yo|ok|okay|actually|also|now|oh|just|and)\W+)*"
    r"(?:(?:can|could|would|will) (?:you|u) (?:please |just )*|i(?:'d like| would like| want| need) you to )?"
)
_DROP = (
    r"(?:forgett?|unlearn|unremember|disregard|delete|erase|remove|wipe|scrub|scratch|strike|purge|get rid of"
    r"|(?:don'?t|do not) (?:remember|keep|store|save))"
)
_SAID = (
    r"(?:(?:what(?:ever)?|everything|anything|all|that|the (?:bit|thing|part|stuff))(?: that)? )?"
    r"(?:i(?:'ve| have)? (?:ever |just )?(?:said|told you|mentioned|wrote)|you know)"
)
_MEMORY = (
    r"(?:from|out of|off) (?:your (?:memory|records?|notes|files)|memory|my profile|the record"
    r"|what(?:ever)? you(?:'ve| have)?(?: got)? (?:know|saved|stored))"
)
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_ASKS}{_DROP} {_SAID}(?: (?:about|that|on))? (?P<x>.+)",
        rf"{_ASKS}{_DROP} (?:everything|anything|all|the (?:bit|thing|part|stuff)) about (?P<x>.+)",
        rf"\babout (?P<x>[^,]+), {_DROP} (?:it|that)\b",
        rf"{_ASKS}(?:{_DROP}|take|clear|drop) (?P<x>.+?) {_MEMORY}",
        rf"{_ASKS}(?:forget|(?:don'?t|do not) remember) (?:about )?(?:the fact )?(?:that (?=\w+ \w)|(?=(?:i"
        rf"|my|where|who)\b))(?P<x>.+)",
        rf"{_ASKS}(?:pretend|act like) i never (?:told you|said|mentioned)(?: anything)?(?: about"
        rf"| that)? (?P<x>.+)",
        r"(?:^|, )(?:пожалуйста,? )?забудь,? (?:все,? )?(?:(?:то,? )?что я (?:говорила?|писала?) (?:про|об?)"
        r"|что|про|об?|где) (?P<x>.+)",
    )
]
# With the name of something that Tact believes, any of these asks for it to go.
_UNSAYS = re.compile(
    r"(?<!n't )(?<!not )(?<!never )(?<!\bi )\b(?:forget|unlearn|unremember|disregard|erase|expunge|purge)\b"
    r"|\b(?:you never heard|i never told you|clean slate|off the record|no record|act like|pretend)\b"
    r"|\b(?:don'?t|do not|stop|rather you didn'?t)(?: want you(?: to)?)? (?:remember|keep|sav|stor|retain)\w*"
    r" (?:any|it|that|this|what|a record|track)|\byou not (?:remember|keep|store)\b"
    r"|\b(?:your|from) (?:memory|records)\b",
    re.IGNORECASE,
)
_LAST = re.compile(rf"{_ASKS}{_DROP} (?:{_SAID}(?: that)?|my last message)\W*$", re.IGNORECASE)
_LOOSE = re.compile(rf"{_ASKS}forget (?:all )?(?:about )?(?P<x>.+)", re.IGNORECASE)
_TRAIL = re.compile(
    r"(?:,| (?:please|pls|ok|thanks|earlier|yesterday|because|from your|would you)\b).*", re.IGNORECASE
)


def read(line: str) -> tuple[str, bool] | None:
    """What to forget, or `LAST`; and whether that is certain. "Forget the bus" may not mean it."""
    sentences = [one.rstrip(".!? ") for one in words.sentences(line.replace("’", "'"))]
    for sentence in sentences:
        if _LAST.search(sentence):
            return LAST, True
        for form in _FORMS:
            if match := form.search(sentence):
                thing = re.sub(r"^the (.+) (?:thing|business|stuff)$", r"\1", _TRAIL.sub("", match["x"]))
                return (LAST if thing.casefold() in ("it", "that", "this") else thing), True
    loose = next(filter(None, map(_LOOSE.search, sentences)), None)
    return (_TRAIL.sub("", loose["x"]), False) if loose else None


def unsays(line: str) -> bool:
    return bool(_UNSAYS.search(line.replace("’", "'")))
