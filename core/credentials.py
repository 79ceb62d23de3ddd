"""Finding what looks like a credential, to keep it from models, the history and the log."""

import re
from collections.abc import Iterator
from itertools import pairwise

from core.language.text import Spans

HIDDEN = "•••"
SHORTEST_TOKEN = 20  # Characters in a row that count as a key even if nothing calls them one.
LONGEST_GAP = 12  # Words between "password" and its value.

_NAME = (
    r"pass(?:word|wd|code|phrase|key)s?|pwd?|pin|cv[vc]|puk|otp|2fa|tokens?|credentials?|log-?in"
    r"|(?:api|access|secret|private|licen[sc]e|recovery|wi-?fi|ssh)[ _-]?keys?|client[ _-]?secret"
    r"|(?:seed|recovery) (?:phrase|words)"
    r"|(?:access|alarm|backup|door|garage|gate|lock|one-time|recovery|safe|security|verification|wi-?fi)"
    r" codes?"
    r"|\w*(?:passwort|kennwort|geheimzahl|zugangscode|zugangsdaten|wachtwoord)|(?:api|wlan)-?schlüssel"
    r"|парол\w*|пин(?:-?код\w*)?|токен\w*|логин\w*|contraseña|clave|mot de passe|mdp|pincode"
)
_NAMED = re.compile(rf"(?<![^\W_])(?:{_NAME})(?![^\W_])", re.IGNORECASE)
# These are always secrets, so even a plain word after them is one. A token can be a gift, and a pin a brooch.
_SURELY_NAMED = re.compile(r"pass|pwd?$|kennwort|wachtwoord|парол|contraseña|mdp|phrase|words", re.IGNORECASE)
_IS = re.compile(r"[:=—–-]|is|are|was|to|now|ist|lautet|jetzt|это|теперь|es|est|è", re.IGNORECASE)
_OF = re.compile(
    r"for|of|at|on|für|fürs|vo[mn]|zu[mr]?|от|для|на|к|d[eiu]l?|pour|per|para|voor|van", re.IGNORECASE
)
_ENDS_AS_IS = re.compile(r"[:=]$|['’]s$")
# What people say of a password, in its place.
_REMARK = re.compile(
    r"not|never|too|very|so|really|still|always|the same|in|on|at|being|wrong|incorrect|weak|strong|long"
    r"|short|expir\w+|changed|reset|stolen|leaked|hacked|saved|stored|written|required|needed|due|gone|safe"
    r"|secure|what|nicht|zu|falsch|abgelaufen|weg|im|не|неверный|устарел|incorrecta?|expiré|sbagliata|verlopen|niet",
    re.IGNORECASE,
)
_NOT_A_SECRET = re.compile(
    r"\d{1,2}(?:[:.]\d\d)?(?:[ap]m|h|st|nd|rd|th)?|\d+[./-]\d+[./-]\d+|\w+://.*|\S+@\S+\.\w+|[^\W\d]+['’][^\W\d]+"
    r"|wi-fi|e-mail",
    re.IGNORECASE,
)
_WORD = re.compile(r"\S+")
_QUOTED = re.compile(r"[\"“„«]([^\"“”»\n]{1,200})[\"“”»]")
_PUNCTUATION = '.,;:?()"“”„«»'

# In each of these, the group is the secret.
_SHAPES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        r"://[^\s/:@]*:([^\s/]+)@",
        r"[?&#](?:[\w-]{0,30}(?:token|key|secret|password|signature)|pass|pwd?|auth|sig)=([^\s&#]+)",
        # Whoever has a calendar's private address can read it.
        r"\bwebcals?://[^\s/]+/(\S+)",
        r"\bhttps?://[^\s/]+/(?=\S{0,300}\.ics\b)(\S{0,300}?[\w-]{16}\S*)",
        r"/(?:bot(?=\d)|api/webhooks/|hooks\.slack\.com/services/)(\S{20,})",
        # A source's set-up, with its slash or without.
        r"\b(?:ca[lr]d?dav|home ?assistant)\b[^\n]{0,60}?\S\.?(?:://|\.\w)\S*[ \t]+"
        r"(?!off\b)(\S{1,400}[ \t]+[^\n]+)",
        r"\b(?:source +e?-?mail|imap)[ \t]+\S+@\S+[ \t]+([^\n]+)",
        r"\b(?:bearer|authorization: *basic) +([\w.~+/=-]{8,})",
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,30}-----|\Z))",
        r"(?<![\w+-])((?:[3-6]\d{3})(?:[ -]?\d{4}){3})(?![\w-])",  # A payment card.
        r"(?<![\w-])((?-i:[a-z]{4}(?:-[a-z]{4}){3}))(?![\w-])",  # Apple's app passwords.
    )
]
_RUN = re.compile(rf"\w{{1,16}}://\S+|\S{{1,64}}@\S+|(?P<run>[A-Za-z0-9_+/=.:-]{{{SHORTEST_TOKEN},}})")
# A commit's hash or a UUID names a thing, and opens nothing.
_IDENTIFIER = re.compile(r"[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def found_in(text: str) -> Spans:
    """Return where the credentials start and end, in order."""
    shaped = (match.span(1) for shape in _SHAPES for match in shape.finditer(text))
    spans: list[tuple[int, int]] = []
    for start, end in sorted([*shaped, *_keys(text), *_named(text)]):
        if spans and start <= spans[-1][1] + 1:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        elif text[start:end] != HIDDEN:
            spans.append((start, end))
    return spans


def redact(text: str) -> str:
    """Put three dots in place of each credential."""
    for start, end in reversed(found_in(text)):
        text = text[:start] + HIDDEN + text[end:]
    return text


def _keys(text: str) -> Iterator[tuple[int, int]]:
    """Find long runs of random characters, as all API keys and tokens are."""
    for match in _RUN.finditer(text):
        run = (match["run"] or "").rstrip(".:")
        if run and not _IDENTIFIER.fullmatch(run) and any(map(_is_random, re.split(r"[_+/=.:-]", run))):
            yield match.start(), match.start() + len(run)


def _is_random(characters: str) -> bool:
    """Say whether digits, capitals and small letters alternate too often for a name or a date."""
    stretches = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", characters)
    has_digits = not characters.isalpha()
    return len(characters) >= 12 and len(stretches) >= (4 if has_digits else len(characters) / 3)


def _named(text: str) -> Iterator[tuple[int, int]]:
    """Find the values that stand near a word such as "password"."""
    if not _NAMED.search(text):
        return
    words = list(_WORD.finditer(text))
    for place, word in enumerate(words):
        if "://" in word[0] or not (name := _name_ending_in(text, word)):
            continue
        if joined := re.match(r"[\"']?[:=][\"']?([^\s\"']+)", text[name.end() : word.end()]):
            yield name.end() + joined.start(1), name.end() + joined.end(1)
            continue
        before = words[max(place - 5, 0) : place]
        after = words[place + 1 : place + 1 + LONGEST_GAP]
        # In "hunter2 is my password", it comes first.
        leading = [one for one, following in pairwise(before) if _IS.fullmatch(following[0])]
        yield from (_bare(one) for one in [*leading, *after] if _is_odd(one[0]))
        if _SURELY_NAMED.search(name[0]) or _ENDS_AS_IS.search(word[0]):
            yield from _stated(text, [word, *after])


def _name_ending_in(text: str, word: re.Match[str]) -> re.Match[str] | None:
    """Find a credential's name, of up to three words, whose end is in this word."""
    names = _NAMED.finditer(text, max(word.start() - 20, 0), word.end())
    return next((name for name in names if name.end() > word.start()), None)


def _stated(text: str, words: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Find the value in "password for the bank is correct horse", which runs to the end of its clause."""
    goes_on = len(words) > 2 and not _ENDS_AS_IS.search(words[0][0])
    if goes_on and not (_IS.fullmatch(words[1][0]) or _OF.fullmatch(words[1][0])):
        return  # As in "password manager".
    for word, following in pairwise(words):
        if word[0].endswith((".", "?", "!", ",")):
            return
        if (_IS.fullmatch(word[0]) or _ENDS_AS_IS.search(word[0])) and not _IS.fullmatch(following[0]):
            value = re.match(
                r"(?:(?![.,;?]\s|[.?]$|[\"”»]| (?:and|but|und|aber|и|но) ).){1,200}",
                text[following.start() :],
            )
            if word[0].lower() == "to" and len(text[following.start() :].split()) > 1:
                continue  # "The password to the router is…"
            if quoted := _QUOTED.match(text, following.start()):
                yield quoted.span(1)
            elif _is_odd(following[0]):
                yield _bare(following)
            elif value and not _REMARK.fullmatch(following[0].strip(_PUNCTUATION)):
                yield following.start(), following.start() + value.end()
            return
    if len(words) == 2 and not re.search(r"\b(?:my|the|a|mein|das|mon|mi|mijn)\b", text[: words[0].start()]):
        yield from (_bare(word) for word in words[1:] if not _REMARK.fullmatch(word[0].strip(_PUNCTUATION)))


def _is_odd(word: str) -> bool:
    """Say whether it is no ordinary word, time or address: it has digits or symbols."""
    word = word.strip(_PUNCTUATION).removesuffix("!")
    return (
        len(word) > 3
        and not word.isalpha()
        and not _NOT_A_SECRET.fullmatch(word)
        and not _NAMED.fullmatch(word)
    )


def _bare(word: re.Match[str]) -> tuple[int, int]:
    start = word.end() - len(word[0].lstrip(_PUNCTUATION))
    return start, max(start, word.start() + len(word[0].rstrip(_PUNCTUATION)))
