"""Celsius or Fahrenheit: showing a value in the user's scale, and finding a wish for one in a sentence."""

import re
from typing import Literal

from core.language.i18n import tr

Scale = Literal["Celsius", "Fahrenheit"]
MILE = 1.609344  # km

_SYSTEM = r"(?= (?:units?|system|measure|temperature))"
_SCALE = re.compile(
    rf"\b(?P<fahrenheit>fah?renh[ei]{{2}}t|фаренгейт\w*|imperial{_SYSTEM})"
    rf"|\b(?:cel[sc]ius|centigrade|цельси\w+|metric{_SYSTEM})"
    r"|(?:°|\b(?:degrees?|grad|temps in|temperatures? in) )(?:(?P<f>f)|c)\b"
)
_REJECTS = re.compile(
    r"(?:n't|\b(?:dont|not|no|never|stop|hate|from|instead|than|over|nicht|keine?|statt|anstelle|von"
    r"|не|вместо|хватит|с))\b(?: (?!(?:but|to|in|sondern|auf|а|на)\b)[\w']+){0,3} ?$"
)
_LASTING = re.compile(
    r"\b(?:use|using|prefer|rather|switch|change|set|stick|think|understand|instead|always|default|back"
    r"|now on|future|nutze?|benutze?|verwende|bevorzuge|lieber|stelle?|wechsle|wieder|immer|statt|künftig"
    r"|ab jetzt|использу\w+|предпочитаю|переключ\w+|поменяй|смени|верни|всегда|вместо|показывай|пиши)\b"
)
_OF_SCALES = re.compile(r"\b(?:temp(?:s|eratur\w*)|degrees|units?|grad|einheit\w*|температур\w+|градус\w*)\b")
_FILLER = re.compile(
    r"\b(?:i|d|would|want|like|need|please|pls|thanks|ok|not|in|only|ich|will|möchte|bitte|nicht"
    r"|я|хочу|пожалуйста|не|в|по|а)\b|\W"
)
_OF_A_THING = re.compile(r"(?:my|our|the|this|his|her|meine?|unsere?|der|das|мо[йя]|наша?) ")
_QUESTION = re.compile(
    r"\d|\b(?:what|whats|who|why|how|which|where|should|convert|was|wer|warum|wie|welche\w?|umrechnen"
    r"|что|кто|почему|как\w*|сколько)\b|^(?:do|does|did|is|are)\b"
)


def degrees(celsius: float, scale: Scale) -> int:
    return round(celsius * 9 / 5 + 32 if scale == "Fahrenheit" else celsius)


def symbol(scale: Scale) -> str:
    return f"°{scale[0]}"


def temperature(celsius: float, scale: Scale) -> str:
    return f"{degrees(celsius, scale)} {symbol(scale)}"


def speed(kmh: float, scale: Scale) -> str:
    """Word a speed. Who reads Fahrenheit reads miles."""
    return tr("{n} mph", n=round(kmh / MILE)) if scale == "Fahrenheit" else tr("{n} km/h", n=round(kmh))


def named(text: str) -> Scale | None:
    """Find the scale that a text asks for. To reject one is to ask for the other."""
    text = text.casefold().replace("’", "'")
    wanted = {
        bool(match["fahrenheit"] or match["f"]) != bool(_REJECTS.search(text[: match.start()][-60:]))
        for match in _SCALE.finditer(text)
    }
    if len(wanted) != 1:
        return None
    return "Fahrenheit" if wanted.pop() else "Celsius"


def wished(text: str) -> Scale | None:
    """Find the scale that a sentence wants from now on. A question or a conversion is no such wish."""
    folded = text.casefold()
    is_bare = not _FILLER.sub("", _SCALE.sub("", folded))
    is_wish = is_bare or _LASTING.search(folded) or _OF_SCALES.search(folded)
    is_other = _QUESTION.search(folded) or _OF_A_THING.match(folded)  # As in "my oven".
    return named(text) if is_wish and not is_other else None


def is_scale(word: str) -> bool:
    """Tell whether the word is a scale's name or letter, and nothing more."""
    return any(_SCALE.fullmatch(form) for form in (word.casefold(), f"°{word.casefold()}"))
