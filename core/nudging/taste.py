"""What to nudge about, and how: learned from the marks for preference and for communication."""

import random
from collections.abc import Sequence

import numpy as np

from core.memory.index import unpack
from core.models import Vector
from core.nudging.candidates import Length
from core.nudging.topics import Topic
from core.store.nudges import Nudge

# Each style's name, which is stored, and how it is asked for.
STYLES = {"plain": "", "warm": "Be warm and encouraging.", "direct": "Be direct, with no pleasantries."}

PROMISE_WEIGHS = 4  # Marks.
CAUTION = 4  # Thompson sampling with narrowed draws: a person gets too few nudges for wide ones.
SAID_LATELY = 0.8  # The penalty on the last nudge's topic.
FADES = 0.6  # What is left of it after each further nudge.

LENGTHS = np.array([10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 50, 60, 80])  # Words
USUAL_LENGTH = 45
LIKED_IF_SHORT, LIKED_IF_LONG = 0.9, 0.07


def pick_topic(
    options: dict[Topic, float], earlier: Sequence[Nudge], scene: Vector | None, rng: random.Random
) -> Topic:
    """`options` has each topic's promise before any rating, and `earlier` is newest first.

    A mark counts more the more its situation was like this one, and also for other topics of its kind.
    """

    def appeal(topic: Topic) -> float:
        likes, dislikes = PROMISE_WEIGHS * options[topic], PROMISE_WEIGHS * (1 - options[topic])
        penalty = 0.0
        for since, nudge in enumerate(earlier):
            same = nudge.decision.topic == str(topic)
            penalty += same * SAID_LATELY * FADES**since
            if "preference" in nudge.marks and nudge.decision.topic_kind == topic.kind:
                vector = nudge.message.vector
                alike = max(float(scene @ unpack(vector)), 0) if vector and scene is not None else 0.5
                weight = (0.4 if topic.is_stated and not same else 1.5) * (1 + alike)
                likes += weight * nudge.marks["preference"]
                dislikes += weight * (not nudge.marks["preference"])
        return rng.betavariate(CAUTION * likes, CAUTION * dislikes) - penalty

    return max(options, key=appeal)


def wants_follow_up(earlier: Sequence[Nudge], rng: random.Random) -> bool:
    """It goes before any other topic, since it will not keep, until the ratings turn against its kind."""
    marks = [one.marks.get("preference") for one in earlier if one.decision.topic_kind == "follow-up"]
    return rng.betavariate(12 + 4 * marks.count(True), 1 + 8 * marks.count(False)) > 0.5


def length(earlier: Sequence[Nudge]) -> Length:
    """From a posterior over the length beyond which this person finds fault with a nudge."""
    belief = -((np.log(LENGTHS / USUAL_LENGTH) / 0.7) ** 2) / 2
    for nudge in earlier:
        if (mark := nudge.marks.get("communication")) is not None:
            liked = np.where(_words(nudge) <= LENGTHS, LIKED_IF_SHORT, LIKED_IF_LONG)
            belief += np.log(liked if mark else 1 - liked)
    posterior = np.exp(belief - np.logaddexp.reduce(belief))
    return Length(*LENGTHS[np.searchsorted(posterior.cumsum(), [0.2, 0.5])].tolist())


def pick_style(earlier: Sequence[Nudge], words: int, rng: random.Random) -> str:
    """Plain, until the ratings find a fault with it that length does not explain."""
    short = [nudge for nudge in earlier if _words(nudge) <= words]

    def appeal(style: str) -> float:
        marks = [one.marks.get("communication") for one in short if one.decision.style == style]
        likes, dislikes = (12, 0.5) if style == "plain" else (3, 3)
        return rng.betavariate(likes + 2 * marks.count(True), dislikes + 3 * marks.count(False))

    return max(STYLES, key=appeal)


def _words(nudge: Nudge) -> int:
    return len(nudge.message.text.split())
