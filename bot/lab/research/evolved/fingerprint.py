"""The 19 features of a person's turns. The word lists are English."""

import re
from itertools import pairwise
from statistics import fmean, pstdev

import numpy as np
from numpy.typing import NDArray

from bot.lab.research.evolved.dialogues import Dialogue

_WORD = re.compile(r"[\w']+")
_IDENTIFIER = re.compile(r"\d[\d:./-]*|(?<=[a-z,] )[A-Z][a-z]+|\S+@\S+")

# Each of these is the share of turns that match.
_MARKS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "politeness": r"\b(please|thanks?|thx|sorry|appreciate\w*|kindly|grateful)\b",
        "formality": (
            r"\b(would like|could you|regarding|however|assist\w*|provide|apologi[sz]e|inquir\w+"
            r"|additional\w*|ensure|requir\w+|sincerely|regards|dear)\b"
        ),
        "acknowledgements": (
            r"^\W*((ok(ay)?|yes|yeah|yep|yup|sure|fine|great|good|alright|all right|cool|perfect|no|nope"
            r"|got it|thanks|thank you|please|done)\W*)+$"
        ),
        "uncertainty": (
            r"\b(maybe|not sure|i think|i guess|probably|perhaps|might|don'?t (know|remember)|unsure|hmm+"
            r"|u+m+)\b"
        ),
        "certainty": r"\b(definitely|absolutely|certainly|of course|for sure|exactly|must|have to|really)\b",
        "pushback": (
            r"^\W*no\b.|\b(that'?s (not|wrong)|(doesn'?t|won'?t|does not|didn'?t) work|i (already"
            r"|just) (said|told)|are you sure|not what)\b"
        ),
        "clarifying questions": (
            r"\b(what do you mean|you mean|which one|what was that|say that again|clarify|explain|is that"
            r"|do i)\b.*\?|^\W*(what|huh)\?"
        ),
        "information seeking": (
            r"\b(what|when|where|how|which|who|is there|are there|does it|do (you|they)"
            r"|can you tell)\b[^.!]*\?"
        ),
        "emotion": (
            r"!|\b(ugh|oh no|wow|love|hate|worried|upset|angry|frustrat\w+|annoy\w+|excited|scared|awesome"
            r"|damn)\b|:[()]"
        ),
        "accusation": (
            r"\b(useless|stupid|your fault|you('re| are) (not|no|wrong)|you (didn'?t|never|don'?t|keep)"
            r"|why (can'?t|won'?t) you|ridiculous)\b"
        ),
        "change of strategy": (
            r"\b(instead|actually|never ?mind|how about|what about|let'?s try|on second thought"
            r"|changed? my mind|wait|forget (it|that))\b"
        ),
    }.items()
}
FEATURES = (
    "words a turn",
    "short turns",
    "variation in length",
    "repetition",
    "talking like the assistant",
    "words in the first two turns",
    "identifiers a turn",
    "length of the first turn",
    *_MARKS,
)


def fingerprint(dialogue: Dialogue) -> NDArray[np.float64]:
    """Return the dialogue's features, in the order of `FEATURES`."""
    turns = [" ".join(text.replace("’", "'").split()) for text in dialogue.said()]
    words = [_WORD.findall(text.casefold()) for text in turns]
    lengths = [len(one) for one in words]
    total = sum(lengths) or 1
    assistant_pairs: set[tuple[str, str]] = set()
    for text in dialogue.said("assistant"):
        assistant_pairs.update(pairwise(_WORD.findall(text.casefold())))
    pairs = [pair for one in words for pair in pairwise(one)]
    return np.array(
        [
            fmean(lengths),
            fmean(length <= 3 for length in lengths),
            pstdev(lengths) * len(lengths) / total,
            1 - len(set(pairs)) / len(pairs) if pairs else 0,
            fmean(pair in assistant_pairs for pair in pairs) if pairs else 0,
            sum(lengths[:2]) / total,
            fmean(len(_IDENTIFIER.findall(text)) for text in turns),
            lengths[0],
            *(fmean(bool(pattern.search(text)) for text in turns) for pattern in _MARKS.values()),
        ]
    )
