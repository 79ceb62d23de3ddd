"""The style and the length that a person likes, learned from their marks for communication.

Left to itself a model has one voice, so ratings could never show that another is liked. When they find fault,
other styles are tried. The night trains on the prompt without the style, so the adapter takes the voice on.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.models import Chat
from core.nudging.candidates import BRIEF, Length
from core.profile import Profile
from core.store.nudges import Nudge


class Style(NamedTuple):
    request: str
    words: int  # Its usual length.
    liked: float  # The chance that someone with no wish for a style likes it.


PLAIN = "plain"
STYLES = {  # The names are stored.
    PLAIN: Style("", 14, 0.8),
    "short": Style("Use as few words as you can.", 9, 0.7),
    "warm": Style("Be warm and encouraging.", 17, 0.45),
    "question": Style("Put it as a question.", 15, 0.45),
    "emoji": Style("Add one fitting emoji.", 15, 0.45),
    "chatty": Style("Write two full, chatty sentences.", 25, 0.45),
}
# A person has one wish, or none. Shortness is no wish, since it follows from their limit on the length.
WISHES = {None: 0.68, "warm": 0.09, "question": 0.085, "emoji": 0.075, "chatty": 0.07}
LIKED_IF_WISHED = 0.7
LIKED_IF_WRONG = 0.08  # If it is too long, or in another style than the one that they wish for.
CHANGE = 0.02  # The chance that their taste changes between two marks.

LIMITS = np.array([10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 50, 60, 80])  # Words
USUAL_LIMIT = 35
SHORT = Length(safe=10, most=12)


def pick(earlier: Sequence[Nudge], profile: Profile) -> tuple[str, Length]:
    """Return the style most likely to be liked, and the limits on length. `earlier` is newest first."""
    posterior = _posterior(earlier)
    length = Length(*LIMITS[np.searchsorted(posterior.sum(0).cumsum(), [0.2, 0.5])].tolist())
    # What they have asked for in words stands.
    ruled_out = {"warm": bool(profile.tone), "chatty": profile.brief}
    options = [name for name in STYLES if not ruled_out.get(name)]
    style = max(options, key=lambda name: (posterior * _chance(name, STYLES[name].words)).sum())
    if style == "short":
        return style, min(length, SHORT)
    return style, min(length, BRIEF) if profile.brief else length


def applied(prompt: Chat, style: str | None) -> Chat:
    """A small model follows examples far better than a request, so the worked examples change too."""
    if style not in STYLES or style == PLAIN:
        return prompt

    def restyled(role: str, content: str) -> str:
        if role == "user":
            return f"{STYLES[style].request}\n{content}"
        return _examples().get(content, {}).get(style, content)

    return [turn | {"content": restyled(**turn)} for turn in prompt]


def _posterior(earlier: Sequence[Nudge]) -> NDArray[np.float64]:
    """It has a row for each wish, and a column for each limit."""
    prior = np.outer(list(WISHES.values()), np.exp(-((np.log(LIMITS / USUAL_LIMIT) / 0.7) ** 2) / 2))
    prior /= prior.sum()
    posterior: NDArray[np.float64] = prior
    for nudge in reversed(earlier):
        mark = nudge.marks.get("communication")
        if mark is not None and nudge.message.reason != "brief":
            liked = _chance(nudge.decision.style or PLAIN, len(nudge.wording.split()))
            posterior = ((1 - CHANGE) * posterior + CHANGE * prior) * (liked if mark else 1 - liked)
            posterior = posterior / posterior.sum()
    return posterior


def _chance(style: str, words: int) -> NDArray[np.float64]:
    """The chance of a 👍, for each wish and each limit."""
    chances = {style: LIKED_IF_WISHED, None: STYLES.get(style, STYLES[PLAIN]).liked}
    by_wish = np.array([chances.get(wish, LIKED_IF_WRONG) for wish in WISHES])
    return np.where(words <= LIMITS, by_wish[:, None], LIKED_IF_WRONG)


@cache
def _examples() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("core.prompts").joinpath("styles.toml").read_text("utf-8"))
