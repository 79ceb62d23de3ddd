"""What to nudge about, and how: learned from the marks for preference and for communication."""

import random
from collections.abc import Sequence

import numpy as np

from core.memory.index import unpack
from core.models import Vector
from core.nudging.candidates import BRIEF, Length
from core.nudging.topics import Topic
from core.store.nudges import Nudge

# Each style's name, which is stored, and how it is asked for.
STYLES = {"plain": "", "warm": "Be warm and encouraging.", "direct": "Be direct, with no pleasantries."}

PRIOR_WEIGHT = 4  # A topic's prior counts as this many marks.
NOT_THIS = 0.5  # A tap on Not this counts as this much of a mark.
CAUTION = 4  # It narrows Thompson sampling's draws, since a person gets too few nudges for wide ones.
SAID_LATELY = 0.8  # The penalty on the last nudge's topic.
FADES = 0.6  # The share of that penalty that is left after each further nudge.

LENGTHS = np.array([10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 50, 60, 80])  # Words
USUAL_LENGTH = 45
LIKED_IF_SHORT = 0.9
LIKED_IF_LONG = 0.07


def pick_topic(
    options: dict[Topic, float], earlier: Sequence[Nudge], scene: Vector | None, rng: random.Random
) -> Topic:
    """`options` has each topic's chance of being liked before any rating, and `earlier` is newest first.

    A mark counts more the more its situation was like this one, and also for other topics of its kind.
    """

    def appeal(topic: Topic) -> float:
        likes = PRIOR_WEIGHT * options[topic]
        dislikes = PRIOR_WEIGHT * (1 - options[topic])
        penalty = 0.0
        for since, nudge in enumerate(earlier):
            same = nudge.decision.topic == str(topic)
            if same:
                penalty += SAID_LATELY * FADES**since
            liked = nudge.marks.get("preference", False if nudge.answer == "no" else None)
            if liked is not None and nudge.decision.topic_kind == topic.kind:
                vector = nudge.message.vector
                alike = max(float(scene @ unpack(vector)), 0) if vector and scene is not None else 0.5
                weight = (0.4 if topic.is_stated and not same else 1.5) * (1 + alike)
                weight *= 1 if "preference" in nudge.marks else NOT_THIS
                if liked:
                    likes += weight
                else:
                    dislikes += weight
        return rng.betavariate(CAUTION * likes, CAUTION * dislikes) - penalty

    return max(options, key=appeal)


def length(earlier: Sequence[Nudge], *, brief: bool = False) -> Length:
    """Estimate the length beyond which this person finds fault with a nudge, from a posterior on a grid."""
    log_posterior = -((np.log(LENGTHS / USUAL_LENGTH) / 0.7) ** 2) / 2
    for nudge in earlier:
        mark = nudge.marks.get("communication")
        if mark is not None and nudge.message.reason != "brief":
            liked = np.where(_words(nudge) <= LENGTHS, LIKED_IF_SHORT, LIKED_IF_LONG)
            log_posterior += np.log(liked if mark else 1 - liked)
    posterior = np.exp(log_posterior - np.logaddexp.reduce(log_posterior))
    safe, most = LENGTHS[np.searchsorted(posterior.cumsum(), [0.2, 0.5])].tolist()
    return min(Length(safe, most), BRIEF) if brief else Length(safe, most)


def pick_style(earlier: Sequence[Nudge], words: int, rng: random.Random) -> str:
    """The style stays plain until the ratings find a fault with it that length does not explain."""
    short = [nudge for nudge in earlier if _words(nudge) <= words]

    def appeal(style: str) -> float:
        marks = [one.marks.get("communication") for one in short if one.decision.style == style]
        likes, dislikes = (12, 0.5) if style == "plain" else (3, 3)
        return rng.betavariate(likes + 2 * marks.count(True), dislikes + 3 * marks.count(False))

    return max(STYLES, key=appeal)


def _words(nudge: Nudge) -> int:
    return len(nudge.wording.split())
